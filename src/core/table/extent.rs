//! Interval arithmetic on whole numbers, with open ends.

use std::ops::{Add, Mul, Neg, RangeInclusive};

use num_integer::Integer;

use crate::core::model::MAX_SUM;
use crate::core::notation::syntax::{Comparison, Operator};

/// With its negative, an open end.
pub const OPEN: i128 = i128::MAX;
/// Bounds beyond this are moved outward, so that saturating arithmetic keeps an open end open.
const FAR: i128 = 2 * MAX_SUM;

/// Holds every value of something; never empty. Operations on single values are exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub low: i128,
    pub high: i128,
}

impl Extent {
    pub const ALL: Self = Self { low: -OPEN, high: OPEN };

    pub fn new(low: i128, high: i128) -> Self {
        Self {
            low: if low < -FAR { -OPEN } else { low.min(FAR) },
            high: if high > FAR { OPEN } else { high.max(-FAR) },
        }
    }

    pub fn at(value: impl Into<i128>) -> Self {
        let value = value.into();
        Self::new(value, value)
    }

    pub fn at_least(low: impl Into<i128>) -> Self {
        Self::new(low.into(), OPEN)
    }

    pub fn value(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// The largest absolute value.
    pub fn magnitude(self) -> i128 {
        self.high.max(-self.low)
    }

    pub fn len(self) -> f64 {
        self.high.abs_diff(self.low) as f64 + 1.0
    }

    /// Open ends are the least and the greatest `i128`.
    pub fn sums(self) -> RangeInclusive<i128> {
        (if self.low == -OPEN { i128::MIN } else { self.low })..=self.high
    }

    /// The part that a die could show.
    pub fn faces(self) -> RangeInclusive<i64> {
        let face = |end: i128| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        face(self.low)..=face(self.high)
    }

    pub fn hull(self, other: impl Into<Option<Self>>) -> Self {
        let other = other.into().unwrap_or(self);
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn hull_of(parts: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        parts.into_iter().flatten().reduce(Self::hull)
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (low <= high).then_some(Self { low, high })
    }

    pub fn contains(self, other: Self) -> bool {
        self.overlap(other) == Some(other)
    }

    pub fn abs(self) -> Self {
        Self { low: self.low.max(-self.high).max(0), high: self.magnitude() }
    }

    pub fn apply(self, operator: Operator, other: Self) -> Self {
        match operator {
            Operator::Plus => self + other,
            Operator::Minus => self + -other,
            Operator::Times => self * other,
            Operator::Divide => self.by_sign(other, Self::over_positive, |quotient| quotient),
            Operator::Compare(comparison) => self.compared(comparison, other),
        }
    }

    pub fn modulo(self, divisor: Self) -> Self {
        self.by_sign(divisor, Self::modulo_positive, Self::neg)
    }

    /// Divides by the positive divisors, and by the negative ones with both signs turned; never by 0.
    fn by_sign(self, divisor: Self, divide: fn(Self, Self) -> Self, turn_back: fn(Self) -> Self) -> Self {
        let positive = divisor.overlap(Self::at_least(1)).map(|divisor| divide(self, divisor));
        let negative = (-divisor).overlap(Self::at_least(1)).map(|divisor| turn_back(divide(-self, divisor)));
        Self::hull_of([positive, negative]).unwrap_or(Self::ALL)
    }

    fn over_positive(self, divisor: Self) -> Self {
        let over = |end: i128, divisor: i128| if end.abs() == OPEN { end } else { end.div_euclid(divisor) };
        Self {
            low: over(self.low, divisor.low).min(over(self.low, divisor.high)),
            high: over(self.high, divisor.low).max(over(self.high, divisor.high)),
        }
    }

    fn modulo_positive(self, divisor: Self) -> Self {
        match divisor.value().filter(|_| self.over_positive(divisor).value().is_some()) {
            Some(divisor) => Self { low: self.low.mod_floor(&divisor), high: self.high.mod_floor(&divisor) },
            None => Self::new(0, (divisor.high - 1).min(if self.low >= 0 { self.high } else { OPEN })),
        }
    }

    fn compared(self, comparison: Comparison, other: Self) -> Self {
        let Self { low, high } = self + -other;
        let verdicts = (low.signum()..=high.signum()).map(|sign| Self::at(comparison.holds(sign.cmp(&0))));
        verdicts.reduce(Self::hull).unwrap_or(Self::ALL)
    }
}

impl Neg for Extent {
    type Output = Self;

    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl Add for Extent {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.low.saturating_add(other.low), self.high.saturating_add(other.high))
    }
}

impl Mul for Extent {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let scaled = |end: i128| {
            Self::at(end.saturating_mul(other.low)).hull(Self::at(end.saturating_mul(other.high)))
        };
        scaled(self.low).hull(scaled(self.high))
    }
}
