//! What a single answer is about.

use std::ops::RangeBounds;

use super::{Answer, Form, Prepared, Query, inclusive};
use crate::core::error::Error;

/// What is counted: a range of sums such as `7..=7`, `15..` or `..`, or else [`LandOn`].
pub trait Event: sealed::Event {}

impl<E: sealed::Event> Event for E {}

/// Rolling again and again, the running total is ever this. Every sum of the dice must be positive.
///
/// Its count is that of the sequences of rolls, of any length, that make the total.
///
/// ```
/// use dice_sum::{Dice, LandOn, Query};
///
/// let die = Dice::new(1, 6)?;
/// assert_eq!(Query::new(&die).count(LandOn(3))?, 4);
/// assert_eq!(Query::new(&die).chance(LandOn(4))?.to_string(), "343/1296");
/// # Ok::<(), dice_sum::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LandOn(pub i128);

mod sealed {
    use std::ops::RangeInclusive;

    pub enum Kind {
        Sums(RangeInclusive<i128>),
        Landing(i128),
    }

    pub trait Event {
        fn kind(self) -> Kind;
    }
}

impl<R: RangeBounds<i128>> sealed::Event for R {
    fn kind(self) -> sealed::Kind {
        sealed::Kind::Sums(inclusive(self))
    }
}

impl sealed::Event for LandOn {
    fn kind(self) -> sealed::Kind {
        sealed::Kind::Landing(self.0)
    }
}

impl Query<'_> {
    pub(super) fn prepare(&self, event: impl Event, form: Form) -> Result<Prepared<Answer>, Error> {
        match event.kind() {
            sealed::Kind::Sums(sums) => self.prepare_count(sums, &[form]),
            sealed::Kind::Landing(total) => self.prepare_landing(total, &[form]),
        }
    }
}
