//! Prints an expression in its one canonical spelling, which parses back to the same tree.

use std::fmt::{Display, Formatter, Result};

use super::syntax::{Atom, Faces, Reroll, Roll, Scoring, Sum, Test};
use crate::core::model::pool::End;

impl Display for Sum {
    fn fmt(&self, out: &mut Formatter) -> Result {
        for (position, product) in self.0.iter().enumerate() {
            let mut operator = match (product.negative, position) {
                (true, _) => "-",
                (false, 0) => "",
                (false, _) => "+",
            };
            for factor in &product.factors {
                write!(out, "{operator}{factor}")?;
                operator = "*";
            }
        }
        Ok(())
    }
}

impl Display for Atom {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Number(number) => write!(out, "{number}"),
            Self::Roll(roll) => write!(out, "{roll}"),
            Self::Group(sum) => write!(out, "({sum})"),
        }
    }
}

impl Display for Roll {
    /// A count of 1 is printed too: on a command line, `-d4` would be a flag.
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}d{}", self.count, self.faces)?;
        match self.reroll {
            None => {}
            Some(Reroll::Once(test)) => write!(out, "ro{test}")?,
            Some(Reroll::Always(test)) => write!(out, "rr{test}")?,
        }
        let letter = |end| if end == End::Highest { 'h' } else { 'l' };
        match self.scoring {
            None => Ok(()),
            Some(Scoring::Keep(end, count)) => write!(out, "k{}{count}", letter(end)),
            Some(Scoring::Drop(end, count)) => write!(out, "d{}{count}", letter(end)),
            Some(Scoring::Successes(test)) => write!(out, "cs{test}"),
        }
    }
}

impl Display for Faces {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Numbered(faces) => write!(out, "{faces}"),
            Self::Fudge => write!(out, "F"),
            Self::Listed(ranges) => {
                for (position, range) in ranges.iter().enumerate() {
                    write!(out, "{}{}", if position == 0 { '{' } else { ',' }, range.start())?;
                    if range.end() != range.start() {
                        write!(out, "..{}", range.end())?;
                    }
                }
                write!(out, "}}")
            }
        }
    }
}

impl Display for Test {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Equal(face @ 0..) => write!(out, "{face}"),
            Self::Equal(face) => write!(out, "={face}"),
            Self::AtMost(face) => write!(out, "<={face}"),
            Self::AtLeast(face) => write!(out, ">={face}"),
        }
    }
}
