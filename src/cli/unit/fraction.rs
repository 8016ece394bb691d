//! `638543/1679616`: the chance in lowest terms.

use super::{Cell, Definition, Scale, Work};

pub const UNIT: Definition = Definition {
    name: "fraction",
    scale: Scale::Chance,
    work: Work::Fraction,
    cell: |count, _| {
        Cell::Text(crate::core::arith::fraction::Fraction::in_lowest_terms(count).to_string().into())
    },
};
