//! The library's exact ratio: a chance, a mean or a variance.

use std::fmt;
use std::sync::Arc;

use num_bigint::{BigInt, Sign};

use super::enclosure::Enclose;
use super::fraction::Fraction;
use super::natural::Natural;
use super::powers::Powers;
use super::rounding::Rounded;
use super::share::Share;

/// An exact ratio of whole numbers. It displays in lowest terms, and rounds only when asked.
///
/// ```
/// use dice_sum::{Dice, Query};
///
/// let chance = Query::new(&Dice::new(8, 6)?).chance(30..)?;
/// assert_eq!(chance.to_string(), "638543/1679616");
/// assert_eq!(chance.to_significant(6), "0.380172");
/// assert_eq!(chance.to_percent(3), "38");
/// assert_eq!(chance.to_places(4), "0.3802");
/// # Ok::<(), dice_sum::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ratio {
    negative: bool,
    numerator: Natural,
    denominator: Arc<Powers>,
}

impl Ratio {
    pub(crate) fn new(numerator: Natural, denominator: Arc<Powers>) -> Self {
        Self { negative: false, numerator, denominator }
    }

    pub(crate) fn signed(numerator: &BigInt, denominator: Powers) -> Self {
        Self {
            negative: numerator.sign() == Sign::Minus,
            ..Self::new(numerator.magnitude().into(), denominator.into())
        }
    }

    /// Rounded half to even at so many significant digits (at least one), without trailing zeros.
    ///
    /// Below 0.0001 it has an exponent: `2.73511e-16`. A ratio below 1 never rounds up to 1, so
    /// that only a certain event prints as certain.
    pub fn to_significant(&self, digits: u16) -> String {
        self.with_sign(self.magnitude().rounded(digits.max(1).into())).text()
    }

    /// As [`Self::to_significant`], on 100 times the ratio; without a `%`.
    pub fn to_percent(&self, digits: u16) -> String {
        self.with_sign(self.magnitude().rounded(digits.max(1).into())).times_hundred().text()
    }

    /// Rounded half to even at so many places after the point, without trailing zeros.
    pub fn to_places(&self, places: u16) -> String {
        let Ok(rounded) = self.magnitude().places(places.into());
        self.with_sign(rounded).plain_text()
    }

    pub(crate) fn magnitude(&self) -> Share<'_> {
        Share { part: self.numerator.view(), whole: &self.denominator }
    }

    pub(crate) fn numerator_mut(&mut self) -> &mut Natural {
        &mut self.numerator
    }

    pub(crate) fn with_sign(&self, magnitude: Rounded) -> Rounded {
        if self.negative { magnitude.negated() } else { magnitude }
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.negative { "-" } else { "" };
        formatter.pad(&format!("{sign}{}", Fraction::in_lowest_terms(self.magnitude())))
    }
}
