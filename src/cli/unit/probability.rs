//! `0.380172`: the chance to so many significant digits.

use super::{Cell, Definition, Scale, Work};

pub const UNIT: Definition = Definition {
    name: "probability",
    scale: Scale::Chance,
    work: Work::Rounding,
    cell: |count, digits| Cell::Number(count.rounded(digits.into()).text()),
};
