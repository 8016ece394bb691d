//! Rounding half to even, and the text of rounded numbers.

use std::cmp::Ordering;

use num_bigint::BigUint;
use num_integer::Integer;

use super::bounds::Mantissa;

/// Below 10 to this power, a number is printed with an exponent.
const LOWEST_PLAIN_EXPONENT: i128 = -4;

/// `numerator` / `denominator` · 10^`exponent`.
pub struct Scaled<T> {
    pub numerator: T,
    pub denominator: T,
    pub exponent: i128,
}

/// A number to so many significant digits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rounded {
    /// Without trailing zeros, so none for 0.
    digits: String,
    /// The power of ten of the first digit.
    exponent: i128,
}

impl Rounded {
    pub const ZERO: Self = Self { digits: String::new(), exponent: 0 };

    /// The quotient in `value` must be positive, and 10 at most.
    pub fn significant<T: Mantissa>(value: Scaled<T>, digits: usize) -> Self {
        let Scaled { mut numerator, denominator, mut exponent } = value;
        while numerator < denominator {
            numerator = numerator * T::from(10);
            exponent -= 1;
        }
        let mantissa = nearest(numerator * T::ten_to(digits - 1), denominator);
        Self::new(&mantissa, exponent - (digits as i128 - 1))
    }

    /// `mantissa` · 10^`exponent`.
    fn new(mantissa: &impl Mantissa, exponent: i128) -> Self {
        let mut digits = mantissa.to_string();
        let exponent = exponent + digits.len() as i128 - 1;
        digits.truncate(digits.trim_end_matches('0').len());
        Self { digits, exponent }
    }

    /// `numerator` / `denominator`, to so many places after the point.
    pub fn to_places(numerator: BigUint, denominator: BigUint, places: usize) -> Self {
        Self::new(&nearest(numerator * BigUint::ten_to(places), denominator), -(places as i128))
    }

    /// The square root of `numerator` / `denominator`, to so many places after the point.
    pub fn root_to_places(numerator: BigUint, denominator: BigUint, places: usize) -> Self {
        let (square, rest) = (numerator * BigUint::ten_to(2 * places) * 4u8).div_rem(&denominator);
        // The root is `halves` / 2 exactly, or else rounds as a quarter more than that does.
        let halves = square.sqrt();
        let inexact = rest != BigUint::ZERO || &halves * &halves != square;
        Self::new(&nearest(halves * 2u8 + u8::from(inexact), 4u8.into()), -(places as i128))
    }

    /// Turns 1 or more into the largest number below 1 with so many digits.
    pub fn below_one(self, digits: usize) -> Self {
        if self.exponent < 0 { self } else { Self { digits: "9".repeat(digits), exponent: -1 } }
    }

    pub fn times_hundred(self) -> Self {
        Self { exponent: self.exponent + 2, ..self }
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    /// For drawing only.
    pub fn log10(&self) -> f64 {
        format!("0.{}", self.digits).parse().map_or(f64::NEG_INFINITY, f64::log10)
            + (self.exponent + 1) as f64
    }

    /// `0.25`, and `2.5e-05` where the zeros would be hard to count.
    pub fn text(&self) -> String {
        if self.is_zero() || self.exponent >= LOWEST_PLAIN_EXPONENT {
            return self.plain_text();
        }
        self.scientific_text()
    }

    /// Always with an exponent. The number must not be 0.
    pub fn scientific_text(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        let sign = if self.exponent < 0 { "-" } else { "" };
        format!("{first}{point}{rest}e{sign}{:02}", self.exponent.abs())
    }

    /// Never with an exponent.
    pub fn plain_text(&self) -> String {
        let zeros = |count: usize| "0".repeat(count);
        match usize::try_from(self.exponent) {
            _ if self.is_zero() => zeros(1),
            Err(_) => ["0.", &zeros((-1 - self.exponent) as usize), &self.digits].concat(),
            Ok(exponent) => match self.digits.split_at_checked(exponent + 1) {
                Some((whole, fraction)) if !fraction.is_empty() => [whole, fraction].join("."),
                _ => self.digits.clone() + &zeros(exponent + 1 - self.digits.len()),
            },
        }
    }
}

/// The whole number nearest to the quotient; of two, the even one.
fn nearest<T: Mantissa>(numerator: T, denominator: T) -> T {
    let (quotient, remainder) = numerator.div_rem(&denominator);
    let up = match (remainder * T::from(2)).cmp(&denominator) {
        Ordering::Less => false,
        Ordering::Equal => quotient.is_odd(),
        Ordering::Greater => true,
    };
    quotient + T::from(up.into())
}
