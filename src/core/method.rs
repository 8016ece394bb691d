//! The names by which a caller can choose among the kernels.

use std::fmt;

use super::arith::padding::pad_whole;

/// A way to count. All give the same answers, at very different costs.
///
/// ```
/// use dice_sum::{Dice, Method, Query};
///
/// let dice = Dice::new(3, 6)?;
/// assert_eq!(Query::new(&dice).method(Method::Rolling).count(10..=10)?.to_string(), "27");
/// assert_eq!(Method::SlidingWindow.to_string(), "sliding-window");
/// # Ok::<(), dice_sum::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Whichever is estimated to be fastest. It takes any dice.
    #[default]
    Auto,
    /// Dynamic programming in one array, for any sum of fair dice: about d²f² additions for d dice with f faces.
    Rolling,
    /// The same with a running sum: about d²f additions.
    SlidingWindow,
    /// Squares the distribution of half the dice, for any dice but one roll with a keep.
    Convolution,
    /// An alternating sum of at most d binomials for each count, for alike fair dice.
    InclusionExclusion,
    /// Each count from a few earlier ones, for any dice but one roll with a keep.
    Recurrence,
}

impl Method {
    pub(crate) const NAMED: [Self; 5] =
        [Self::Rolling, Self::SlidingWindow, Self::Convolution, Self::InclusionExclusion, Self::Recurrence];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Rolling => "rolling",
            Self::SlidingWindow => "sliding-window",
            Self::Convolution => "convolution",
            Self::InclusionExclusion => "inclusion-exclusion",
            Self::Recurrence => "recurrence",
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        pad_whole(formatter, self.name())
    }
}
