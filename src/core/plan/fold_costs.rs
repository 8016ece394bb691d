//! What it costs to do something with the counts that a pass gives: add, hold or print them.

use super::cost::Cost;
use super::printing::Printing;
use super::sizes::{self, Sizes};
use super::{Planned, Planner, Purpose, product_costs, sparse_sizes};
use crate::core::kernel::algorithm::Algorithm;
use crate::core::model::Window;

/// Adding a count to a running total: for the row, and for each of its words.
const FOLD_ROW: f64 = 8.0;
const FOLD_WORD: f64 = 0.8;
/// What a row takes while it is held for reversing, beside its digits; and the slack of a vector.
const HELD_ROW_BYTES: f64 = 24.0;
const HELD_SLACK: f64 = 1.5;
/// So much memory may go to printed rows, to save half the counting; each has its own allocation.
const HELD_TEXT_BYTES: f64 = 4e6;
const HELD_TEXT_ROW_BYTES: f64 = 64.0;

impl Planner<'_> {
    pub(super) fn folding(&self, window: Window, purpose: Purpose) -> Cost {
        match purpose {
            Purpose::Rows => Cost::default(),
            Purpose::Sums(_) | Purpose::Search { .. } => self.running_total(window),
        }
    }

    /// Counts that come from the top are held if they are wanted in order.
    pub(super) fn holding(&self, window: Window, purpose: Purpose) -> Cost {
        match purpose {
            Purpose::Sums(_) => Cost::default(),
            Purpose::Rows | Purpose::Search { .. } => {
                let bytes = self.row_count(window)
                    * (HELD_ROW_BYTES + self.words(window) * sizes::WORD_BYTES)
                    * HELD_SLACK;
                Cost::new(bytes / 2.0, bytes)
            }
        }
    }

    pub fn running_total(&self, window: Window) -> Cost {
        Cost::time(self.row_count(window) * (FOLD_ROW + self.words(window) * FOLD_WORD))
    }

    /// Computing the number of all rolls.
    pub fn total(&self) -> Cost {
        if self.modulus.is_some() { Cost::default() } else { sizes::power_digits(self.sizes.total) }
    }

    /// The mean and the variance. Pools that keep only some dice have no formula.
    pub fn moments(&self) -> Cost {
        let keeping = self.model.pools().iter().filter(|pool| pool.keep.is_some());
        let cost = |pool| {
            product_costs::pool_polynomial(pool, u128::MAX)
                + sizes::power_digits(2.0 * Sizes::of_pool(pool).total).repeated(6.0)
        };
        keeping.map(cost).sum()
    }

    /// Printing a row for each index in `window`: its count, or a sum of the counts in `summed`.
    pub fn printing_rows(&self, printing: Printing, window: Window, summed: Option<Window>) -> Cost {
        let words = self.words(summed.map_or(window, |summed| self.largest_in(summed)));
        let rows = self.row_count(window);
        let sum_digits = f64::from(self.model.sum_at(window.last).unsigned_abs().max(1).ilog10());
        printing.cost(rows, words, self.sizes) + Cost { output: rows * sum_digits, ..Cost::default() }
    }

    /// Printing the sum of the counts in `window`.
    pub fn printing_count(&self, printing: Printing, window: Window) -> Cost {
        printing.cost(1.0, self.words(self.largest_in(window)), self.sizes)
    }

    /// Whether the upper half of the rows can be printed from the lower half's counts and held.
    pub fn can_hold_upper_rows(&self, printing: Printing) -> bool {
        let text = self.printing_rows(printing, self.model.whole(), None).output;
        // Half the text is held, and then copied once to be written.
        let held = text + self.row_count(self.model.whole()) / 2.0 * HELD_TEXT_ROW_BYTES;
        self.model.is_fair() && printing.only_rounds() && held < HELD_TEXT_BYTES
    }

    /// What a pass costs until it gives its first count.
    pub fn until_first_row(&self, planned: Planned) -> Cost {
        let first = Window::at(planned.pass.window.first);
        match planned.pass.algorithm {
            Algorithm::InclusionExclusion(method) => self.inclusion_exclusion(method, first, Purpose::Rows),
            algorithm @ (Algorithm::Recurrence | Algorithm::SparseRecurrence) if !planned.pass.mirrored => {
                let early = self.streaming(algorithm, first)
                    + product_costs::equation(self.model, planned.pass.window.last);
                if early.memory < planned.cost.memory { early } else { planned.cost }
            }
            _ => planned.cost,
        }
    }

    /// Roughly where the counts in `window` are longest.
    fn largest_in(&self, window: Window) -> Window {
        Window::at((self.model.span() / 2).clamp(window.first, window.last))
    }

    fn row_count(&self, window: Window) -> f64 {
        sparse_sizes::reachable(self.model, window)
    }

    /// The mean length of the counts as they are given out.
    fn words(&self, window: Window) -> f64 {
        match self.modulus {
            Some(modulus) => f64::from(modulus.get().ilog2() + 1) / 64.0,
            None if self.model.is_fair() || window.first <= self.model.span() - window.last => {
                self.sizes.mean(window)
            }
            None => Sizes::of(&self.model.mirrored()).mean(window.mirrored(self.model.span())),
        }
    }
}
