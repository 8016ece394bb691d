//! Questions about dice. Each is planned, held against the limits, and only then answered.

pub mod count;
pub mod histogram;
mod moments;
pub mod row_pairs;
pub mod rows;
pub mod stats;

use std::fmt;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use super::arith::modulus::Modulus;
use super::dice::Dice;
use super::error::Error;
use super::method::Method;
use super::model::Window;
use super::plan::cost::{Cost, Estimate};
use super::plan::printing::Printing;
use super::plan::{Planned, Planner};
use super::progress::Progress;

/// Asks questions about some dice. Rolls are ordered: two six-sided dice make 3 in two ways.
///
/// A question that would take over 2 GiB of memory, about ten minutes of one core or 100 GB of
/// digits fails at once with [`Error::PastLimit`]. Long work may use a second thread.
///
/// ```
/// use dice_sum::{Dice, Modulus, Query};
///
/// let dice = Dice::new(30, 30)?;
/// let query = Query::new(&dice).modulus(Modulus::new(1_000_000_007)?);
/// assert_eq!(query.count(500..=500)?.to_u128(), Some(222_616_187));
/// # Ok::<(), dice_sum::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Query<'a> {
    dice: &'a Dice,
    modulus: Option<Modulus>,
    method: Method,
    limited: bool,
    progress: Progress,
    /// How the answer will be printed, where that is known.
    printing: Option<Printing>,
    on_estimate: Option<&'a (dyn Fn(Estimate) + Sync)>,
}

impl<'a> Query<'a> {
    /// Exact counts, by the fastest method, within the limits.
    pub fn new(dice: &'a Dice) -> Self {
        Self {
            dice,
            modulus: None,
            method: Method::Auto,
            limited: true,
            progress: Progress::default(),
            printing: None,
            on_estimate: None,
        }
    }

    /// Reduces every count. Chances and statistics then fail with [`Error::NeedsExactCounts`].
    pub fn modulus(self, modulus: Modulus) -> Self {
        Self { modulus: Some(modulus), ..self }
    }

    /// Counts by this method, whatever it costs within the limits.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Lifts the limits.
    ///
    /// ```
    /// use dice_sum::{Dice, Query};
    ///
    /// let dice = Dice::new(1_000_000, 6)?;
    /// assert!(Query::new(&dice).rows(..).is_err());
    /// assert_eq!(Query::new(&dice).no_limit().rows(..)?.next().unwrap().sum, 1_000_000);
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn no_limit(self) -> Self {
        Self { limited: false, ..self }
    }

    /// Has `report` called, often and perhaps from another thread, with the rough fraction of the
    /// work that is done, from 0 to 1.
    ///
    /// ```
    /// use dice_sum::{Dice, Query};
    ///
    /// let (sender, reports) = std::sync::mpsc::channel();
    /// let dice = Dice::new(100, 6)?;
    /// Query::new(&dice).on_progress(move |done| sender.send(done).unwrap()).count(350..=350)?;
    /// assert!(reports.iter().any(|done| done > 0.5));
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn on_progress(self, report: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self { progress: Progress::new(Arc::new(report)), ..self }
    }

    pub(crate) fn printing(self, printing: Printing) -> Self {
        Self { printing: Some(printing), ..self }
    }

    /// Has `report` called once a question is planned, whether or not it is then refused.
    pub(crate) fn on_estimate(self, report: &'a (dyn Fn(Estimate) + Sync)) -> Self {
        Self { on_estimate: Some(report), ..self }
    }

    fn planner(&self) -> Result<Planner<'a>, Error> {
        if self.method != Method::Auto && !self.dice.is_plain() {
            return Err(Error::MethodNeedsPlainDice);
        }
        Ok(Planner::new(self.dice.model(), self.modulus, self.method))
    }

    fn exact_planner(&self) -> Result<Planner<'a>, Error> {
        if self.modulus.is_some() { Err(Error::NeedsExactCounts) } else { self.planner() }
    }

    fn window(&self, sums: impl RangeBounds<i128>) -> Option<Window> {
        let end = |bound: Bound<&i128>, inward: i128, open: i128| match bound {
            Bound::Included(&sum) => sum,
            Bound::Excluded(sum) => sum.saturating_add(inward),
            Bound::Unbounded => open,
        };
        self.dice.model().window(end(sums.start_bound(), 1, i128::MIN)..=end(sums.end_bound(), -1, i128::MAX))
    }

    /// Holds `cost`, which includes that of the `passes`, against the limits.
    fn approve<'p>(
        &self,
        passes: impl IntoIterator<Item = &'p Planned>,
        cost: Cost,
    ) -> Result<Budget, Error> {
        let longest = passes.into_iter().max_by(|left, right| left.cost.nanos.total_cmp(&right.cost.nanos));
        if let Some(report) = self.on_estimate {
            let counted = longest.filter(|_| self.dice.model().span() > 0);
            report(Estimate { method: counted.map(|planned| planned.pass.algorithm.method()), cost });
        }
        if self.limited {
            cost.check_limits()?;
        }
        Ok(Budget { progress: self.progress.clone(), nanos: cost.nanos })
    }

    /// As [`Self::approve`], for work that needs all its memory before it answers.
    fn approve_whole<'p>(
        &self,
        passes: impl IntoIterator<Item = &'p Planned>,
        cost: Cost,
    ) -> Result<Budget, Error> {
        let budget = self.approve(passes, cost)?;
        cost.check_memory_exists()?;
        Ok(budget)
    }
}

impl fmt::Debug for Query<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("Query");
        fields
            .field("dice", self.dice)
            .field("modulus", &self.modulus)
            .field("method", &self.method)
            .finish_non_exhaustive()
    }
}

/// The approved work that is left, to be shared out as progress.
struct Budget {
    progress: Progress,
    nanos: f64,
}

impl Budget {
    fn take(&mut self, cost: Cost) -> Progress {
        let share = self.progress.take(cost.nanos / self.nanos.max(1.0));
        self.nanos -= cost.nanos;
        share
    }
}
