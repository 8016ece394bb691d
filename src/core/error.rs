//! Everything that can go wrong in the library.

use std::fmt;

use super::cost::Estimate;

/// Why dice could not be made, or a question was not answered.
///
/// ```
/// use dice_sum::{Dice, Error};
///
/// let refusal = "d6r1".parse::<Dice>().unwrap_err();
/// assert!(matches!(refusal, Error::Notation { position: 2, .. }));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// More than 10^18 dice.
    #[error("the number of dice must be from 0 to 10^18")]
    DiceOutOfRange,

    /// No faces, or more than 10^18; or a listed face or weight beyond ±10^18.
    #[error("the number of faces must be from 1 to 10^18")]
    FacesOutOfRange,

    /// A modulus of 0, or over 2^64.
    #[error("the modulus must be from 1 to 2^64")]
    ModulusOutOfRange,

    /// Text that is not a dice expression, or could mean two things.
    #[error("at character {}: {reason}{}", position + 1, Suggestions(suggestions))]
    #[non_exhaustive]
    Notation {
        /// The number of characters before the fault.
        position: usize,
        /// What is wrong there, for people to read.
        reason: String,
        /// Whole expressions that may have been meant.
        suggestions: Vec<String>,
    },

    /// An error outside the text of the roll: in a file of [`Definitions`](crate::Definitions), or in the value
    /// that a name was given.
    #[error("{origin}{}: {error}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    #[non_exhaustive]
    InDefinition {
        /// What the file is called, or the name that was given the value.
        origin: Box<str>,
        /// The number of the line in the file, from 1. `None` for a value.
        line: Option<usize>,
        /// That line.
        text: Box<str>,
        /// The error, whose position counts from the start of the line.
        error: Box<Error>,
    },

    /// The chosen [`Method`](crate::Method) cannot count these dice.
    #[error("the chosen method cannot count these dice")]
    MethodNeedsPlainDice,

    /// A chance or statistics were asked for under a modulus.
    #[error("chances and statistics need exact counts, not a modulus")]
    NeedsExactCounts,

    /// A count was asked for, but the rolls are not equally likely: the dice have an explosion, an `if`, a
    /// loop, faces with chances, a rolled number of dice or faces, or an `rr` whose test uses a named roll.
    #[error("these rolls are not equally likely, so they have chances but no counts")]
    NoCounts,

    /// No answer could be proved, so none is given.
    #[error("bounds cannot determine {}{question}{cause}", position.map(|position| format!("whether, at character {}, ", position + 1)).unwrap_or_default())]
    #[non_exhaustive]
    Undecided {
        /// What could not be determined, for people to read.
        question: String,
        /// If the question is whether a fault occurs: the number of characters before its place.
        position: Option<usize>,
        /// What stood in the way.
        cause: Cause,
    },

    /// A residue was asked for without a modulus, or under a modulus in which its denominator has no inverse.
    #[error("a residue needs a modulus that shares no factor with the number of rolls")]
    NoResidue,

    /// The chance of landing on a total was asked for, but the dice can make 0 or less.
    #[error("to land on a total, every sum of the dice must be positive")]
    SumsNotPositive,

    /// A percentile of 0 or less, or over 100.
    #[error("a percentile must be above 0, and 100 at most")]
    PercentileOutOfRange,

    /// The 100th percentile of dice whose sums rise without end.
    #[error("these dice have no largest sum, so no 100th percentile")]
    NoLargestSum,

    /// Text that is not the number or the method that it was parsed as.
    #[error("this is not {expected}")]
    #[non_exhaustive]
    Unreadable {
        /// What was needed, for people to read.
        expected: &'static str,
    },

    /// An [`Answer`](crate::Answer) was asked for in a form that it was not planned for.
    #[error("the question was not planned for this form of answer")]
    NotPlanned,

    /// The question's [`Budget`](crate::Budget) was cancelled.
    #[error("the question was cancelled")]
    Cancelled,

    /// The estimated work, memory or output exceeds a limit. The step that would exceed it has not been
    /// started.
    #[error("this would take {estimate}, and the limit is {limit}")]
    #[non_exhaustive]
    PastLimit {
        /// What it would take, for people to read.
        estimate: String,
        /// What is allowed, for people to read.
        limit: String,
        /// At least what it would take, as numbers. `None` if the limit is one that cannot be lifted.
        needs: Option<Estimate>,
    },

    /// The system cannot allocate the estimated memory.
    #[error("this would take {estimate}, more than the system can allocate")]
    #[non_exhaustive]
    OutOfMemory {
        /// What it would take, for people to read.
        estimate: String,
    },
}

/// Why a question is [undecided](Error::Undecided).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// An explosion or a loop can go on without end, and the rolls that were not followed could change the
    /// answer.
    Endless,
    /// Two numbers agree to many digits, and their exact values are out of reach.
    NearTie,
    /// Rounding errors swamp the bounds, at every precision that was tried.
    WideBounds,
    /// A very rare roll may divide by 0, never end or have some other fault.
    PossibleFault,
}

impl Error {
    pub(crate) fn undecided(question: impl Into<String>, cause: Cause) -> Self {
        Self::Undecided { question: question.into(), position: None, cause }
    }

    /// The position in a text at which the error lies.
    pub(crate) fn position_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::Notation { position, .. } => Some(position),
            Self::Undecided { position, .. } => position.as_mut(),
            _ => None,
        }
    }

    /// Names the `question` that a near tie left undecided. Any other error stays as it is.
    pub(crate) fn about_a_tie(self, question: &str) -> Self {
        let is_a_tie = matches!(self, Self::Undecided { cause: Cause::NearTie, .. });
        if is_a_tie { Self::undecided(question, Cause::NearTie) } else { self }
    }

    /// The error for work that no setting allows.
    pub(crate) fn past_fixed_limit(estimate: impl Into<String>, limit: &str) -> Self {
        Self::PastLimit { estimate: estimate.into(), limit: limit.into(), needs: None }
    }

    /// Whether the question is sound, but its answer is out of reach.
    pub(crate) fn is_out_of_reach(&self) -> bool {
        matches!(self, Self::Undecided { .. } | Self::PastLimit { .. } | Self::OutOfMemory { .. })
    }
}

/// The end of a sentence that says what is undecided.
impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Endless => ", however far explosions and loops are followed",
            Self::NearTie => ": it is too near a tie, and exact counts are out of reach",
            Self::WideBounds => ": their rounding errors grow too large",
            Self::PossibleFault => {
                " in a very rare roll; rule that out by bounding a value, as in max(1, ...) or min(..., 1000)"
            }
        })
    }
}

struct Suggestions<'a>(&'a [String]);

impl fmt::Display for Suggestions<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() { Ok(()) } else { write!(formatter, "; try {}", self.0.join(" or ")) }
    }
}
