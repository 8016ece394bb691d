//! Units: each turns a count into one typed cell. A new one is a file here and an arm below.

mod count;
mod fraction;
mod percent;
mod probability;

use clap::ValueEnum;

use super::output::table::{Cell, Column};
use crate::core::arith::share::Share;
use crate::core::plan::printing::{Printing, Work};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Unit {
    Count,
    Fraction,
    Probability,
    Percent,
}

/// What a bare number means in a unit, when `--expect` gives one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Count,
    Chance,
    Percent,
}

struct Definition {
    name: &'static str,
    scale: Scale,
    /// What the planner reckons for a cell.
    work: Work,
    /// The cell for a count out of all rolls, given `--digits`.
    cell: fn(Share<'_>, u16) -> Cell<'_>,
}

impl Unit {
    #[inline]
    fn definition(self) -> &'static Definition {
        match self {
            Self::Count => &count::UNIT,
            Self::Fraction => &fraction::UNIT,
            Self::Probability => &probability::UNIT,
            Self::Percent => &percent::UNIT,
        }
    }

    pub fn name(self) -> &'static str {
        self.definition().name
    }

    pub fn scale(self) -> Scale {
        self.definition().scale
    }

    #[inline]
    pub fn cell(self, count: Share<'_>, digits: u16) -> Cell<'_> {
        (self.definition().cell)(count, digits)
    }
}

pub fn columns(units: &[Unit]) -> impl Iterator<Item = Column> {
    units.iter().map(|unit| Column::Value(unit.name()))
}

/// The work of printing a row in `units`.
pub fn printing(units: &[Unit], digits: u16) -> Printing {
    Printing::new(units.iter().map(|unit| unit.definition().work), digits)
}
