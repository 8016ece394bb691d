//! Picks the cheaper way to compute a rounded chance: an exact count, or proved bounds from the contour
//! kernel.

use std::sync::{Arc, Mutex, MutexGuard};

use super::kernels::CONTOUR;
use super::{Choice, PLANNING_NANOS, reachable};
use crate::core::arith::fraction::share::FloatShares;
use crate::core::arith::{FIRST_GUARD_DIGITS, FloatBounds, Interval, Natural, Powers};
use crate::core::cost::{Budget, Cost, Label, Plan, Prepared};
use crate::core::error::Error;
use crate::core::kernel::contour::{self, Contour, IndexedChance, IndexedChances};
use crate::core::kernel::{Planner, Task};
use crate::core::model::Window;

/// Floating-point bounds nearly always settle this many digits.
pub const FLOAT_DIGITS: usize = 11;
/// Listing the reachable sums is always worth this much time, because it can prove that a chance is 0.
const QUICK_LISTING_NANOS: f64 = 2e6;
/// Planning one more pool takes as long as planning this many more runs of faces.
const RUNS_PER_POOL: usize = 100;
/// The time to turn a count into bounds on its chance, and to rescale when the counts change length.
const SHARE_NANOS: f64 = 30.0;
const SCALE_NANOS: f64 = 5e3;

/// Computes the chances of one model. Clones share one contour once it has been planned.
#[derive(Clone)]
pub struct Chances {
    pub whole: Task,
    /// The allowed kernels. At least one of them must accept the model.
    pub choice: Choice,
    pub budget: Budget,
    contour: Arc<Mutex<Option<Contour>>>,
}

pub enum CountOrBounds {
    Counted(Natural),
    /// Bounds on a chance that is strictly between 0 and 1.
    Enclosed(Interval),
}

impl CountOrBounds {
    /// Floating-point bounds on the chance. `total` is the total number of rolls.
    pub fn in_floats(&self, total: &Powers) -> FloatBounds {
        match self {
            Self::Counted(count) => FloatShares::of(total).share(count.view()),
            Self::Enclosed(bounds) => bounds.into(),
        }
    }
}

impl Chances {
    pub fn new(whole: Task, choice: Choice, budget: Budget) -> Self {
        Self { whole, choice, budget, contour: Arc::default() }
    }

    pub fn count(&self, window: Window) -> Plan<Natural> {
        self.choice.total(&self.whole.within(window))
    }

    /// Plans the chance of `window`, for rounding to `digits` digits.
    pub fn plan(&self, window: Window, digits: usize) -> Prepared<CountOrBounds> {
        let counted = self.counted(window);
        let Some([start, each]) =
            self.contour_costs(window, digits, counted.cost).filter(|_| window != self.whole.window)
        else {
            return counted;
        };
        let (chances, cost) = (self.clone(), start + each);
        counted.or(Prepared::drawing(cost, move || chances.enclosed(window, digits, cost)).by(Some(CONTOUR)))
    }

    /// The cost and the kernel for `chances` chances that each cost about as much as that of `typical`. The
    /// contour is planned only if it might also beat `rival`.
    pub fn price(&self, chances: f64, typical: Window, digits: usize, rival: Cost) -> (Cost, Option<Label>) {
        let (sample, all) = (self.count(typical), |each: Cost| (each + self.planning()).repeated(chances));
        let counted = all(sample.cost);
        let rival = if rival.is_within_limits() && rival.nanos < counted.nanos { rival } else { counted };
        let may_win = chances * contour::LEAST_NEARBY_NANOS < rival.nanos || !rival.is_within_limits();
        let costs = may_win.then(|| self.contour_costs(typical, digits, rival)).flatten();
        match costs.map(|[start, each]| start + all(each)) {
            Some(enclosed) if enclosed.nanos < counted.nanos || !counted.is_within_limits() => {
                (enclosed, Some(CONTOUR))
            }
            _ => (counted, sample.kernel),
        }
    }

    /// The cost of planning one chance and bounding it. Kernels inspect every run of faces to price a task.
    fn planning(&self) -> Cost {
        let pools = self.whole.model.pools();
        let runs: usize =
            pools.iter().filter(|_| pools.len() > 1).map(|pool| pool.die.runs().len() + RUNS_PER_POOL).sum();
        Cost::time(SCALE_NANOS + runs as f64 * PLANNING_NANOS)
    }

    fn counted(&self, window: Window) -> Prepared<CountOrBounds> {
        self.budget.metered(self.count(window).map(Cost::default(), CountOrBounds::Counted))
    }

    /// The contour's set-up cost and its cost per window. `None` if it cannot beat `rival`.
    fn contour_costs(&self, window: Window, digits: usize, rival: Cost) -> Option<[Cost; 2]> {
        let most_nanos = if rival.is_within_limits() { rival.nanos } else { f64::INFINITY };
        if most_nanos < contour::LEAST_NEARBY_NANOS || self.choice != Choice::ANY {
            return None;
        }
        let mut shared = self.contour();
        if let Some(contour) = &*shared {
            return Some([Cost::default(), contour.nearby]);
        }
        let contour =
            shared.insert(Contour::plan(&self.whole.model, window, digits + FIRST_GUARD_DIGITS, most_nanos)?);
        Some([contour.cost, contour.nearby])
    }

    fn enclosed(&self, window: Window, digits: usize, cost: Cost) -> Result<CountOrBounds, Error> {
        // Bounds cannot prove that a window is unreachable. Most gaps lie near the ends, where listing the
        // reachable sums is quick.
        let listing = self.whole.model.may_have_gaps().then(|| reachable(&self.whole.within(window)));
        if let Some(listing) =
            listing.filter(|listing| listing.cost.nanos < cost.nanos.max(QUICK_LISTING_NANOS))
            && self.budget.run(listing)?.next().is_none()
        {
            return Ok(CountOrBounds::Counted(Natural::default()));
        }
        let progress = self.budget.draw(cost)?;
        let precision = digits + FIRST_GUARD_DIGITS;
        let bounds = self.contour().as_mut().and_then(|contour| contour.bounds(window, precision, &progress));
        match bounds {
            None => self.counted(window).finish(),
            Some(bounds) if bounds.high.bits() == 0 => Ok(CountOrBounds::Counted(Natural::default())),
            Some(bounds) => Ok(CountOrBounds::Enclosed(bounds.into())),
        }
    }

    fn contour(&self) -> MutexGuard<'_, Option<Contour>> {
        self.contour.lock().expect("no work on a contour panics")
    }
}

/// Floating-point bounds on the chance of each reachable index in the task's window.
pub fn rows(task: &Task, choice: Choice) -> Plan<IndexedChances<FloatBounds>> {
    let (total, rows) = (task.model.total(), task.most_sums());
    let sharing = Cost::time(rows * SHARE_NANOS + rows.min(2.0 * task.sizes.total + 1.0) * SCALE_NANOS);
    let counted = choice.any_rows(task).map(sharing, move |mut counts| -> IndexedChances<FloatBounds> {
        let mut shares = FloatShares::of(&total);
        Box::new(std::iter::from_fn(move || {
            counts.next().map(|entry| IndexedChance { index: entry.index, chance: shares.share(entry.count) })
        }))
    });
    let most_nanos = if counted.cost.is_within_limits() { counted.cost.nanos } else { f64::INFINITY };
    let bounded =
        (choice == Choice::ANY).then(|| contour::plan_rows(task, None, FLOAT_DIGITS + 2, most_nanos));
    counted.or(bounded.flatten().map(|plan| {
        plan.map(Cost::default(), |rows| -> IndexedChances<FloatBounds> {
            Box::new(rows.map(|row| IndexedChance { index: row.index, chance: row.chance.into() }))
        })
    }))
}
