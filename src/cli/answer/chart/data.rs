//! What a chart shows, whether it is drawn in a terminal or as a picture.

use std::ops::RangeInclusive;

use dice_sum::Cumulative;

pub struct Chart {
    /// The text of `--title`.
    pub heading: Option<String>,
    /// The roll, or the expression that all the rolls share.
    pub title: Option<String>,
    /// What the sums are: `sum`, or `number of successes`.
    pub noun: &'static str,
    pub cumulative: Option<Cumulative>,
    /// Ascending, and shared by all the series.
    pub bins: Vec<Bin>,
    /// One for each roll.
    pub series: Vec<Series>,
}

#[derive(Clone)]
pub struct Bin {
    pub sums: RangeInclusive<i128>,
    pub kind: BinKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BinKind {
    /// One sum, or one of the equal ranges.
    Body,
    /// All the sums below the body.
    LowerTail,
    UpperTail,
    /// A tail that the selection cuts short.
    CutTail,
}

pub struct Series {
    pub name: String,
    /// One for each bin.
    pub chances: Vec<BinChance>,
    pub mean: String,
    pub deviation: String,
    /// Further facts for the caption, shown only if this is the only roll.
    pub details: Vec<String>,
}

pub struct BinChance {
    /// The chance as a percentage, with its `%`.
    pub percent: String,
    /// The logarithm of the chance, which itself may be too small for a float.
    pub log10: f64,
}

impl BinChance {
    pub fn is_possible(&self) -> bool {
        self.log10.is_finite()
    }
}

impl Chart {
    pub fn subject(&self) -> String {
        let side = match self.cumulative {
            None => "",
            Some(Cumulative::AtLeast) => "at least ",
            Some(Cumulative::AtMost) => "at most ",
        };
        format!("chance of {side}each {}", self.noun)
    }
}

impl Series {
    pub fn moments(&self) -> [String; 2] {
        [format!("mean {}", self.mean), format!("std dev {}", self.deviation)]
    }
}
