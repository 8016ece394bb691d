//! What it costs to turn counts into text.

use super::cost::Cost;
use super::sizes::{self, DIGITS_PER_WORD, Sizes};
use crate::core::arith::share::SHORT_DIGITS;

const ROW: f64 = 12.0;
const DIGIT: f64 = 0.2;
/// Reducing a fraction, for each word of its denominator.
const FRACTION_WORD: f64 = 25.0;
const SHORT_ROUNDING: f64 = 300.0;
/// Rounding on big integers, in conversions of a number with as many digits.
const CONVERSIONS_PER_ROUNDING: f64 = 6.0;
/// What stands around a cell: a tab, or a name in quotes.
const CELL_BYTES: f64 = 8.0;

/// What it takes to make one cell.
#[derive(Clone, Copy)]
pub enum Work {
    Count,
    Fraction,
    Rounding,
}

/// The cells in each row of an answer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Printing {
    counts: u8,
    fractions: u8,
    roundings: u8,
    /// In each rounding.
    digits: u16,
}

impl Printing {
    pub const COUNT: Self = Self { counts: 1, fractions: 0, roundings: 0, digits: 0 };
    pub const FRACTION: Self = Self { counts: 0, fractions: 1, roundings: 0, digits: 0 };

    pub fn new(cells: impl Iterator<Item = Work>, digits: u16) -> Self {
        let mut printing = Self { digits, ..Self::default() };
        for cell in cells {
            match cell {
                Work::Count => printing.counts += 1,
                Work::Fraction => printing.fractions += 1,
                Work::Rounding => printing.roundings += 1,
            }
        }
        printing
    }

    pub fn only_rounds(self) -> bool {
        self.counts + self.fractions == 0
    }

    /// `rows` rows whose counts are `words` long. What the counts of weighted dice share with
    /// the total is cancelled a word at a time.
    pub fn cost(self, rows: f64, words: f64, sizes: Sizes) -> Cost {
        let digits = f64::from(self.digits);
        let rounding = match usize::from(self.digits) {
            ..=SHORT_DIGITS => SHORT_ROUNDING,
            _ => {
                4.0 * SHORT_ROUNDING
                    + CONVERSIONS_PER_ROUNDING * sizes::conversion(digits / DIGITS_PER_WORD).nanos
            }
        };
        let cell = |times: u8, nanos: f64, length: f64| {
            Cost { nanos: nanos + length * DIGIT, memory: 0.0, output: length + CELL_BYTES }
                .repeated(times.into())
        };
        let row = cell(self.counts, 0.0, words * DIGITS_PER_WORD)
            + cell(
                self.fractions,
                SHORT_ROUNDING + sizes.total * FRACTION_WORD * (1.0 + sizes.shared),
                (words + sizes.total) * DIGITS_PER_WORD,
            )
            + cell(self.roundings, rounding, digits)
            + Cost::time(ROW);
        let total = if self.fractions > 0 { sizes::power_digits(sizes.total) } else { Cost::default() };
        Cost { memory: 3.0 * row.output, ..row }.repeated(rows) + total
    }
}
