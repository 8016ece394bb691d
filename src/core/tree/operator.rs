//! Operations on two numbers.

use std::cmp::Ordering;

/// A condition is 0 or 1, so `and` is `Min` and `or` is `Max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    /// Floor division.
    Divide,
    /// The remainder of floor division.
    Mod,
    /// The absolute value of the difference.
    Distance,
    Max,
    Min,
    Compare(Comparison),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Operator {
    pub fn is_additive(self) -> bool {
        matches!(self, Self::Plus | Self::Minus)
    }

    pub fn divides(self) -> bool {
        matches!(self, Self::Divide | Self::Mod)
    }
}

impl Comparison {
    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}
