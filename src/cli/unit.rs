//! Units: what the core is to make of an answer, and the cell that shows it.

use clap::ValueEnum;

use super::output::table::{Cell, Column};
use crate::Error;
use crate::core::{Answer, Figure, Form};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Unit {
    Count,
    Fraction,
    Probability,
    Percent,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Fraction => "fraction",
            Self::Probability => "probability",
            Self::Percent => "percent",
        }
    }

    #[inline]
    pub fn form(self, digits: u16) -> Form {
        match self {
            Self::Count => Form::Count,
            Self::Fraction => Form::Fraction,
            Self::Probability | Self::Percent => Form::Significant(digits.into()),
        }
    }

    #[inline]
    pub fn cell(self, answer: &Answer, digits: u16) -> Result<Cell<'_>, Error> {
        Ok(match answer.figure(self.form(digits))? {
            Figure::Count(count) => Cell::Count(count),
            Figure::Residue(residue) => Cell::Text(residue.to_string().into()),
            Figure::Fraction(fraction) => Cell::Text(fraction.into()),
            Figure::Rounded(chance) if self == Self::Percent => Cell::Percent(chance.times_hundred().text()),
            Figure::Rounded(chance) => Cell::Number(chance.text()),
        })
    }
}

pub fn columns(units: &[Unit]) -> impl Iterator<Item = Column> {
    units.iter().map(|unit| Column::Value(unit.name()))
}
