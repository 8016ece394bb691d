//! The smallest most likely index, where it can be found without going through the counts.

use std::cmp::Ordering;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::distribution::Distribution;
use super::search::{Probe, Whereabouts, first_passing};
use super::{Answer, Prepared};
use crate::core::arith::enclosure::{Enclose, Interval};
use crate::core::arith::rounding::Scaled;
use crate::core::cost::{Cost, Limits, Plan};
use crate::core::error::Error;
use crate::core::model::die::{Die, Run};
use crate::core::model::pool::{End, Pool};
use crate::core::model::{Model, Window};
use crate::core::progress::Progress;

pub fn by_formula(model: &Model) -> Option<u128> {
    let span = model.span();
    let pools = || model.pools().iter().filter(|pool| pool.step > 0);
    let Some(widest) = pools().max_by_key(|pool| pool.die.highest()) else { return Some(0) };
    // Fair dice rise strictly to the middle, unless one die outreaches all the others together: then
    // the counts are flat from where the others' sums end.
    if pools().all(|pool| pool.is_fair() && pool.step == 1) {
        return Some((span - widest.die.highest() as u128).min(span / 2));
    }
    if widest.rolled() == 1 && widest.step == 1 {
        // No count can exceed that of an index for which every roll of the others leaves this die
        // a heaviest face.
        let heaviest = widest.die.runs().iter().rev().max_by_key(|run| &run.weight)?;
        let others = span - widest.span();
        return (u128::from(heaviest.len()) > others).then_some(heaviest.first as u128 + others);
    }
    // Successes rise while n + 1 < (d + 1) · p.
    if pools().count() == 1 && widest.keep.is_none() && widest.die.highest() == 1 {
        let hits = widest.die.weight() - widest.die.lowest_weight();
        return ((hits * (widest.count + 1)).div_ceil(&widest.die.weight()) - 1u8).to_u128();
    }
    None
}

impl Distribution {
    /// The mode from a few counts or chances, for dice whose shape allows that.
    pub(super) fn mode_by_search(&self) -> Option<Prepared<u128>> {
        let pools: Vec<&Pool> = self.model().pools().iter().filter(|pool| pool.step > 0).collect();
        if let [pool] = pools[..]
            && let Some(keep) = pool.keep
            && pool.kept() == 1
        {
            return Some(self.mode_of_kept_die(&pool.die, keep.end));
        }
        let keeps_shape = |pool: &&Pool| pool.step == 1 && pool.keep.is_none() && is_log_concave(&pool.die);
        pools.iter().all(keeps_shape).then(|| self.mode_of_log_concave())
    }

    /// Within a run of faces, the counts of one kept die rise strictly towards the kept end.
    fn mode_of_kept_die(&self, die: &Die, end: End) -> Prepared<u128> {
        let best_of = |run: &Run| if end == End::Highest { run.last as u128 } else { run.first as u128 };
        // A face that is no heavier than one nearer the kept end is less likely than that one.
        let mut runs: Vec<&Run> = die.runs().iter().collect();
        if end == End::Highest {
            runs.reverse();
        }
        runs.dedup_by(|run, nearer| run.weight <= nearer.weight);
        let mut candidates: Vec<u128> = runs.into_iter().map(best_of).collect();
        if let [only] = candidates[..] {
            return Plan::free(move || Ok(only));
        }
        candidates.sort_unstable();
        let counts = Plan::all(candidates.iter().map(|&index| self.count(Some(Window::at(index)))));
        counts.map(Cost::default(), move |counts| {
            let best = (0..counts.len()).rev().max_by_key(|&place| counts[place].view());
            Ok(candidates[best.expect("a die has a run")])
        })
    }

    /// A sum of log-concave dice is log-concave: once its counts stop rising, they never rise again.
    fn mode_of_log_concave(&self) -> Prepared<u128> {
        let Whereabouts { centre, spread } = Whereabouts::of(self.model());
        let widest = self.model().pools().iter().map(|pool| pool.die.highest()).max().unwrap_or(0);
        // The mode is within about a die of the mean, and its neighbours differ from it by 1/σ².
        let probes = 6.0 + 4.0 * (widest as f64).log2();
        let digits = (2.0 * (spread + 1.0).log10()) as usize + 3;
        self.probing(probes, Window::at(centre), digits, move |distribution, _| {
            let whole = distribution.model().whole();
            let mode = first_passing(whole, centre, 0.5, |index| {
                Ok(Probe { passes: distribution.slope_after(index, digits)?.is_le(), residual: f64::NAN })
            })?;
            // One tie at the top is common. Two are a plateau, where it starts only exact counts can tell.
            if mode + 1 < whole.last && distribution.slope_after(mode + 1, digits)?.is_eq() {
                Limits::Enforced.check(distribution.tie_cost(Window::at(mode)))?;
            }
            Ok(mode)
        })
    }

    /// How the count after `index` compares with the count there.
    fn slope_after(&self, index: u128, digits: usize) -> Result<Ordering, Error> {
        if self.is_lower_half(Window::up_to(index)) {
            return Ok(Ordering::Equal);
        }
        let chance = |index| self.chance(Some(Window::at(index)), digits).run(Progress::default());
        Quotient { divisor: chance(index)?, dividend: chance(index + 1)? }.compare(&Scaled::new(1, 1))
    }
}

/// Whether no face is skipped, and no face's weight is below the geometric mean of its neighbours'.
fn is_log_concave(die: &Die) -> bool {
    // Two faces of a run show all that more would.
    let weights: Vec<&BigUint> = die
        .runs()
        .iter()
        .flat_map(|run| std::iter::repeat_n(&run.weight, run.len().min(2) as usize))
        .collect();
    die.value_count() > die.highest() as u64
        && weights.windows(3).all(|near| near[1] * near[1] >= near[0] * near[2])
}

/// Of two chances above 0.
struct Quotient {
    dividend: Answer,
    divisor: Answer,
}

impl Enclose for Quotient {
    type Failure = Error;

    fn bounds(&self, precision: usize) -> Result<Interval, Error> {
        let (dividend, divisor) = (self.dividend.bounds(precision)?, self.divisor.bounds(precision)?);
        Ok(Interval { low: dividend.low.over(divisor.high), high: dividend.high.over(divisor.low) })
    }

    fn exact(&self) -> Option<Scaled> {
        Some(self.dividend.exact()?.over(self.divisor.exact()?))
    }
}
