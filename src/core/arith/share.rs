//! A count as a share of all rolls: reduced, rounded or compared, without a long division.

use std::cmp::Ordering;

use num_bigint::BigUint;
use num_integer::Integer;

use super::bounds::{Bounds, Mantissa};
use super::natural::NaturalRef;
use super::powers::{Powers, SHORT_PRECISION};
use super::rounding::{Rounded, Scaled};

/// Up to so many digits, [`SHORT_PRECISION`] nearly always decides the rounding.
pub const SHORT_DIGITS: usize = 16;

/// `part` / `whole`.
#[derive(Clone, Copy)]
pub struct Share<'a> {
    pub part: NaturalRef<'a>,
    pub whole: &'a Powers,
}

impl Share<'_> {
    /// In lowest terms, as `7/432`; a whole number has no denominator.
    pub fn fraction(self) -> String {
        if self.part.is_zero() {
            return self.part.to_string();
        }
        let mut numerator = self.part.to_natural();
        let mut denominator = self.whole.digits().to_natural();
        // gcd(x, b·c) = g · gcd(x/g, c) with g = gcd(x, b), so the denominator's powers can be taken
        // a word at a time, until one has nothing in common with what is left.
        for power in self.whole.factors() {
            let mut left = power.exponent;
            while left > 0 {
                let taken = left.min((64 / power.base.bits()).max(1).into());
                let word = power.base.pow(taken as u32);
                let common = numerator.clone().divide(&word).gcd(&word);
                if common == BigUint::ONE {
                    break;
                }
                numerator.divide(&common);
                denominator.divide(&common);
                left -= taken;
            }
        }
        match denominator.view().to_u128() {
            Some(1) => numerator.view().to_string(),
            _ => format!("{}/{}", numerator.view(), denominator.view()),
        }
    }

    /// To so many significant digits, except that a share below 1 never rounds up to 1.
    pub fn rounded(self, digits: usize) -> Rounded {
        if self.part.is_zero() {
            return Rounded::ZERO;
        }
        let below_one = self.is_below_one();
        let capped = |rounded: Rounded| if below_one { rounded.below_one(digits) } else { rounded };
        let quick = || {
            let part = Bounds::leading(self.part, SHORT_PRECISION);
            agreed(part, self.whole.short_bounds(), |value| capped(Rounded::significant(value, digits)))
        };
        (digits <= SHORT_DIGITS).then(quick).flatten().unwrap_or_else(|| {
            self.decide(digits + SHORT_PRECISION, |value| capped(Rounded::significant(value, digits)))
        })
    }

    /// Compares with `numerator` / `denominator`, exactly.
    pub fn compare(self, numerator: &BigUint, denominator: &BigUint) -> Ordering {
        if self.part.is_zero() || *numerator == BigUint::ZERO {
            return (!self.part.is_zero()).cmp(&(*numerator != BigUint::ZERO));
        }
        self.decide(SHORT_PRECISION, |value| {
            let (left, right) = (value.numerator * denominator, value.denominator * numerator);
            // A power of ten that outweighs both sides need not be computed.
            let places = value.exponent.unsigned_abs().min(left.bits().max(right.bits()).into());
            let scale = BigUint::ten_to(places as usize);
            if value.exponent < 0 { left.cmp(&(right * scale)) } else { (left * scale).cmp(&right) }
        })
    }

    fn is_below_one(self) -> bool {
        // The whole is written out only if it is no longer than the part.
        (self.part.digit_count() as i128) < self.whole.digit_count() || self.part < self.whole.digits()
    }

    /// Takes ever more digits until they settle `verdict`, which must be monotonic. With all the
    /// digits the two bounds are one, so this ends.
    fn decide<V: PartialEq>(self, mut precision: usize, verdict: impl Fn(Scaled<BigUint>) -> V) -> V {
        loop {
            let part = Bounds::leading(self.part, precision);
            if let Some(settled) = agreed(part, &self.whole.bounds(precision), &verdict) {
                return settled;
            }
            precision *= 2;
        }
    }
}

/// The verdict on `part` / `whole`, if it is the same at both ends of their bounds.
fn agreed<T: Mantissa, V: PartialEq>(
    part: Bounds<T>,
    whole: &Bounds<T>,
    verdict: impl Fn(Scaled<T>) -> V,
) -> Option<V> {
    let exponent = part.exponent - whole.exponent;
    let lowest = verdict(Scaled { numerator: part.low, denominator: whole.high.clone(), exponent });
    let highest = verdict(Scaled { numerator: part.high, denominator: whole.low.clone(), exponent });
    (lowest == highest).then_some(lowest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::arith::natural::Natural;
    use crate::core::arith::powers::Power;

    #[test]
    fn the_last_of_many_digits_breaks_a_tie() {
        for places in 1..100 {
            let whole = Powers::from_iter([Power { base: 10u8.into(), exponent: places as u128 + 3 }]);
            let tie = BigUint::ten_to(places) * 125u8;
            for (part, rounded, order) in [
                (&tie - 1u8, "0.12", Ordering::Less),
                (tie.clone(), "0.12", Ordering::Equal),
                (tie + 1u8, "0.13", Ordering::Greater),
            ] {
                let part = Natural::from(&part);
                let share = Share { part: part.view(), whole: &whole };
                assert_eq!(share.rounded(2).text(), rounded, "{places}");
                assert_eq!(share.compare(&BigUint::ONE, &8u8.into()), order, "{places}");
            }
        }
    }
}
