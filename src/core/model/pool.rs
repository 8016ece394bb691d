//! Alike dice, rolled together.

use super::die::Die;
use crate::core::arith::powers::Power;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    Lowest,
    Highest,
}

impl End {
    pub fn opposite(self) -> Self {
        match self {
            Self::Lowest => Self::Highest,
            Self::Highest => Self::Lowest,
        }
    }
}

/// Only the `count` dice at one `end` add to the sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Keep {
    pub end: End,
    pub count: u64,
}

/// Adds `step` times the faces of its kept dice.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pool {
    /// Normalised: its faces start at 0.
    pub die: Die,
    /// 0 if the die shows only 0.
    pub step: u128,
    /// Some but not all of the dice.
    pub keep: Option<Keep>,
    pub count: u64,
}

impl Pool {
    pub fn kept(&self) -> u64 {
        self.keep.map_or(self.count, |keep| keep.count)
    }

    /// The largest sum of its kept faces.
    pub fn reach(&self) -> u128 {
        u128::from(self.kept()) * self.die.highest() as u128
    }

    /// Whether multiplying its dice out beats a recurrence, which has a term for each lone face.
    pub fn is_few(&self) -> bool {
        self.count == 1 || (self.count <= 3 && !self.die.is_shorter_differenced())
    }

    /// The number of its rolls.
    pub fn total(&self) -> Power {
        Power { base: self.die.weight(), exponent: self.count.into() }
    }

    /// Adds `reach − sum` steps where this pool adds `sum`.
    pub fn mirrored(&self) -> Self {
        let keep = self.keep.map(|keep| Keep { end: keep.end.opposite(), ..keep });
        Self { die: self.die.mirrored(), keep, ..*self }
    }

    /// Has as many rolls, but adds nothing.
    pub fn blank(&self) -> Self {
        Self { die: self.die.blank(), step: 0, keep: None, count: self.count }
    }
}
