//! `38.0172%`: 100 times the probability.

use super::{Cell, Definition, Scale, Work};

pub const UNIT: Definition = Definition {
    name: "percent",
    scale: Scale::Percent,
    work: Work::Rounding,
    cell: |count, digits| Cell::Percent(count.rounded(digits.into()).times_hundred().text()),
};
