//! One count: the rolls that make a sum, or any sum in a range.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{RangeBounds, RangeInclusive};

use super::{Answer, Form, Prepared, Query, Subject, inclusive};
use crate::core::arith::natural::Natural;
use crate::core::arith::ratio::Ratio;
use crate::core::error::Error;

/// A number of rolls, of any length. It displays all its digits, in linear time.
///
/// ```
/// use dice_sum::{Dice, Query};
///
/// let count = Query::new(&Dice::new(30, 30)?).count(500..=500)?;
/// assert_eq!(count.to_string(), "1319186227454333254490768998141738589030871");
/// assert_eq!(count.to_u128(), None);
/// # Ok::<(), dice_sum::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Count(pub(crate) Natural);

impl Count {
    /// The count, if it fits. One under a modulus always does.
    pub fn to_u128(&self) -> Option<u128> {
        self.0.view().to_u128()
    }
}

impl Ord for Count {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.view().cmp(&other.0.view())
    }
}

impl PartialOrd for Count {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.view().fmt(formatter)
    }
}

impl fmt::Debug for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Count({self})")
    }
}

impl Query<'_> {
    /// The number of rolls whose sum lies in `sums`; 0 if none can.
    ///
    /// ```
    /// use dice_sum::{Dice, Query};
    ///
    /// let dice = Dice::new(3, 6)?;
    /// assert_eq!(Query::new(&dice).count(10..=10)?.to_u128(), Some(27));
    /// assert_eq!(Query::new(&dice).count(..=12)?.to_u128(), Some(160));
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn count(&self, sums: impl RangeBounds<i128>) -> Result<Count, Error> {
        self.run(self.prepare_count(inclusive(sums), &[Form::Count])?)
            .map(|answer| Count(answer.into_count()))
    }

    /// The chance that the sum lies in `sums`.
    ///
    /// ```
    /// use dice_sum::{Dice, Query};
    ///
    /// let attack: Dice = "2d20kh+5".parse()?;
    /// assert_eq!(Query::new(&attack).chance(15..)?.to_string(), "319/400");
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn chance(&self, sums: impl RangeBounds<i128>) -> Result<Ratio, Error> {
        self.run(self.prepare_count(inclusive(sums), &[Form::Fraction])?)?.into_ratio()
    }

    /// The rolls whose sum lies in `sums`, to be given in each of `forms`.
    pub(crate) fn prepare_count(
        &self,
        sums: RangeInclusive<i128>,
        forms: &[Form],
    ) -> Result<Prepared<Answer>, Error> {
        match self.subject(forms)? {
            Subject::Finite(dice) => dice.answer(dice.window(sums), forms),
            Subject::Endless(dice) => dice.answer(sums),
        }
    }
}
