//! `638543`: all the digits.

use super::{Cell, Definition, Scale, Work};

pub const UNIT: Definition = Definition {
    name: "count",
    scale: Scale::Count,
    work: Work::Count,
    cell: |count, _| Cell::Count(count.part),
};
