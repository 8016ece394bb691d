//! The rows of fair dice from half their counts, as a(N − n) = a(n).
//!
//! The upper rows have to wait for their turn, so this is for rows that print short: chances.

use std::ops::RangeInclusive;

use super::Query;
use super::rows::{Cumulative, RowRef, Rows};
use crate::core::arith::natural::Natural;
use crate::core::error::Error;

pub struct RowPairs {
    lower_half: Rows,
    /// What a sum and its mirror image add up to.
    both_sums: i128,
    running: Option<Running>,
}

struct Running {
    direction: Cumulative,
    at_least: Natural,
    at_most: Natural,
}

pub struct RowPair<'a> {
    pub lower: RowRef<'a>,
    /// None for the row in the very middle.
    pub upper: Option<RowRef<'a>>,
}

impl Query<'_> {
    /// The rows of `sums` from both ends inward; none unless the planner finds that worthwhile.
    pub(crate) fn row_pairs(
        &self,
        sums: RangeInclusive<i128>,
        cumulative: Option<Cumulative>,
    ) -> Result<Option<RowPairs>, Error> {
        let (model, planner) = (self.dice.model(), self.planner()?);
        if self.window(sums) != Some(model.whole())
            || !self.printing.is_some_and(|printing| planner.can_hold_upper_rows(printing))
        {
            return Ok(None);
        }
        let lower_half = self.rows(..=model.sum_at(model.span() / 2))?;
        let running = cumulative.map(|direction| Running {
            direction,
            at_least: self.dice.total().digits().to_natural(),
            at_most: Natural::default(),
        });
        Ok(Some(RowPairs { lower_half, both_sums: model.sum_at(0) + model.sum_at(model.span()), running }))
    }
}

impl RowPairs {
    pub fn next(&mut self) -> Option<RowPair<'_>> {
        if let Some((running, passed)) = self.running.as_mut().zip(self.lower_half.last_count()) {
            running.at_least.subtract(passed);
        }
        let RowRef { sum, count } = self.lower_half.next_ref()?;
        // "At least" a sum is as likely as "at most" its mirror image.
        let [lower, upper] = match &mut self.running {
            None => [count, count],
            Some(Running { direction, at_least, at_most }) => {
                at_most.add(count);
                match direction {
                    Cumulative::AtLeast => [at_least.view(), at_most.view()],
                    Cumulative::AtMost => [at_most.view(), at_least.view()],
                }
            }
        };
        let upper = RowRef { sum: self.both_sums - sum, count: upper };
        Some(RowPair { lower: RowRef { sum, count: lower }, upper: (upper.sum != sum).then_some(upper) })
    }

    /// As [`Rows::must_wait`].
    pub fn must_wait(&self) -> bool {
        self.lower_half.must_wait()
    }
}
