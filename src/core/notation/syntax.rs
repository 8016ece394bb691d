//! A dice expression as it was written.

use std::ops::RangeInclusive;

use crate::core::model::pool::End;

#[derive(Clone, Debug)]
pub struct Sum(pub Vec<Product>);

#[derive(Clone, Debug)]
pub struct Product {
    pub position: usize,
    pub negative: bool,
    pub factors: Vec<Atom>,
}

#[derive(Clone, Debug)]
pub enum Atom {
    Number(u64),
    Roll(Roll),
    Group(Sum),
}

/// `4d6rr1kh3`.
#[derive(Clone, Debug)]
pub struct Roll {
    pub count: u64,
    pub faces: Faces,
    pub reroll: Option<Reroll>,
    pub scoring: Option<Scoring>,
}

#[derive(Clone, Debug)]
pub enum Faces {
    Numbered(u64),
    Fudge,
    Listed(Vec<RangeInclusive<i64>>),
}

#[derive(Clone, Copy, Debug)]
pub enum Reroll {
    Once(Test),
    Always(Test),
}

/// What counts, if not the sum of all the dice.
#[derive(Clone, Copy, Debug)]
pub enum Scoring {
    Keep(End, u64),
    /// No more than were rolled.
    Drop(End, u64),
    Successes(Test),
}

#[derive(Clone, Copy, Debug)]
pub enum Test {
    Equal(i64),
    AtMost(i64),
    AtLeast(i64),
}

impl Test {
    pub fn matching(self) -> RangeInclusive<i64> {
        match self {
            Self::Equal(face) => face..=face,
            Self::AtMost(face) => i64::MIN..=face,
            Self::AtLeast(face) => face..=i64::MAX,
        }
    }
}

impl Roll {
    pub fn plain(count: u64, faces: u64) -> Self {
        Self { count, faces: Faces::Numbered(faces), reroll: None, scoring: None }
    }
}

impl Atom {
    pub fn holds_dice(&self) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Roll(_) => true,
            Self::Group(sum) => sum.holds_dice(),
        }
    }
}

impl Product {
    fn holds_dice(&self) -> bool {
        self.factors.iter().any(Atom::holds_dice)
    }
}

impl Sum {
    pub fn holds_dice(&self) -> bool {
        self.0.iter().any(Product::holds_dice)
    }
}

impl From<Roll> for Sum {
    fn from(roll: Roll) -> Self {
        Self(vec![Product { position: 0, negative: false, factors: vec![Atom::Roll(roll)] }])
    }
}
