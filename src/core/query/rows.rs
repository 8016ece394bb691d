//! A row for each reachable sum, streamed.

use std::fmt;
use std::ops::RangeBounds;

use super::Query;
use super::count::Count;
use crate::core::arith::natural::NaturalRef;
use crate::core::arith::tally::Tally;
use crate::core::error::Error;
use crate::core::model::Window;
use crate::core::plan::Purpose;
use crate::core::plan::cost::Cost;
use crate::core::plan::printing::Printing;
use crate::core::stream::Cursor;
use crate::core::stream::adapters::Each;

/// Which rolls a cumulative row counts; see [`Query::cumulative_rows`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cumulative {
    /// Those that make its sum or more.
    AtLeast,
    /// Those that make its sum or less.
    AtMost,
}

/// A reachable sum and its count; see [`Query::rows`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The sum.
    pub sum: i128,
    /// The rolls that make it.
    pub count: Count,
}

/// A [`Row`] that is valid until the next one is read.
#[derive(Clone, Copy)]
pub struct RowRef<'a> {
    pub sum: i128,
    pub count: NaturalRef<'a>,
}

/// Rows whose sums rise evenly, and whose counts are one word each.
pub struct WordRows<'a> {
    pub first_sum: i128,
    pub stride: i128,
    pub counts: &'a [u64],
}

/// Rows by ascending sum, computed as they are read; see [`Query::rows`].
#[must_use]
pub struct Rows {
    counts: Cursor,
    offset: i128,
    stride: u128,
    running: Option<Running>,
}

struct Running {
    direction: Cumulative,
    total: Tally,
}

impl Query<'_> {
    /// A row for each reachable sum in `sums`, even if its count reduces to 0.
    ///
    /// ```
    /// use dice_sum::{Dice, Query};
    ///
    /// let dice = Dice::new(2, 3)?;
    /// let rows: Vec<_> = Query::new(&dice).rows(..)?.map(|row| format!("{}:{}", row.sum, row.count)).collect();
    /// assert_eq!(rows, ["2:1", "3:2", "4:3", "5:2", "6:1"]);
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn rows(&self, sums: impl RangeBounds<i128>) -> Result<Rows, Error> {
        self.rows_in(sums, None)
    }

    /// As [`Self::rows`], but each row counts all rolls that make at least, or at most, its sum.
    ///
    /// ```
    /// use dice_sum::{Cumulative, Dice, Query};
    ///
    /// let dice = Dice::new(3, 6)?;
    /// let rows = Query::new(&dice).cumulative_rows(16..=17, Cumulative::AtLeast)?;
    /// assert!(rows.map(|row| row.count.to_u128()).eq([Some(10), Some(4)]));
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn cumulative_rows(
        &self,
        sums: impl RangeBounds<i128>,
        direction: Cumulative,
    ) -> Result<Rows, Error> {
        self.rows_in(sums, Some(direction))
    }

    pub(crate) fn rows_in(
        &self,
        sums: impl RangeBounds<i128>,
        cumulative: Option<Cumulative>,
    ) -> Result<Rows, Error> {
        let planner = self.planner()?;
        let model = self.dice.model();
        let rows =
            |counts, running| Rows { counts, offset: model.sum_at(0), stride: model.stride(), running };
        let Some(window) = self.window(sums) else {
            self.approve([], Cost::default())?;
            return Ok(rows(Cursor::new(Box::new(Each(std::iter::empty()))), None));
        };
        let planned = planner.pass(window, Purpose::Rows);
        let start = planner.count(cumulative.and_then(|direction| direction.start(window, model.span())));
        let folding = cumulative.map(|_| planner.running_total(window)).unwrap_or_default();
        let printing = self.printing.unwrap_or(Printing::COUNT);
        let summed = cumulative.map(|direction| match direction {
            Cumulative::AtLeast => Window { last: model.span(), ..window },
            Cumulative::AtMost => Window { first: 0, ..window },
        });

        let streaming = planned.cost + folding + planner.printing_rows(printing, window, summed);
        let mut budget = self.approve(start.passes.iter().chain([&planned]), start.cost + streaming)?;
        // A reader may leave long before a stream has grown to its peak, so only its start counts.
        let first_row =
            planner.until_first_row(planned) + planner.printing_count(printing, Window::at(window.first));
        (start.cost + first_row).check_memory_exists()?;

        let running =
            cumulative.map(|direction| Running { direction, total: self.run_count(&start, &mut budget) });
        Ok(rows(planned.pass.counts(model, budget.take(streaming)), running))
    }
}

impl Cumulative {
    /// The counts that a running total holds before the first row of `window` is read.
    pub(super) fn start(self, window: Window, span: u128) -> Option<Window> {
        match self {
            Self::AtLeast => Some(Window { first: window.first, last: span }),
            Self::AtMost => window.below(),
        }
    }
}

impl Rows {
    #[inline]
    pub(crate) fn next_ref(&mut self) -> Option<RowRef<'_>> {
        if let Some(Running { direction: Cumulative::AtLeast, total }) = &mut self.running
            && let Some(passed) = self.counts.current()
        {
            total.subtract(passed.count);
        }
        let entry = self.counts.next()?;
        let count = match &mut self.running {
            None => entry.count,
            Some(Running { direction, total }) => {
                if *direction == Cumulative::AtMost {
                    total.add(entry.count);
                }
                total.view()
            }
        };
        Some(RowRef { sum: self.offset + (self.stride * entry.index) as i128, count })
    }

    /// The count of the sum that was read last, not cumulative.
    pub(super) fn last_count(&self) -> Option<NaturalRef<'_>> {
        self.counts.current().map(|entry| entry.count)
    }

    /// Many rows at once, if the next ones come that way, as residues do.
    #[inline]
    pub(crate) fn next_words(&mut self) -> Option<WordRows<'_>> {
        let run = if self.running.is_none() { self.counts.next_run() } else { None }?;
        let first_sum = self.offset + (self.stride * run.first) as i128;
        Some(WordRows { first_sum, stride: self.stride as i128, counts: run.counts })
    }

    /// Does the work that comes before the next row.
    pub(crate) fn prepare(&mut self) {
        self.counts.refill_if_read();
    }

    /// Whether the next row has yet to be computed, which makes this the time to flush output.
    #[inline]
    pub(crate) fn must_wait(&self) -> bool {
        self.counts.must_wait()
    }
}

impl Iterator for Rows {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        self.next_ref().map(|row| Row { sum: row.sum, count: Count(row.count.to_natural()) })
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Rows").finish_non_exhaustive()
    }
}
