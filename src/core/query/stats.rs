//! Statistics of the sum: moments from formulas, the mode and percentiles from counts.

use num_bigint::BigUint;
use num_integer::Integer;

use super::Query;
use super::count::Count;
use super::moments::Moments;
use crate::core::arith::natural::Natural;
use crate::core::arith::ratio::Ratio;
use crate::core::error::Error;
use crate::core::kernel::algorithm::Algorithm;
use crate::core::kernel::inclusion_exclusion::InclusionExclusion;
use crate::core::model::{Uniform, Window};
use crate::core::plan::Purpose;
use crate::core::progress::Progress;
use crate::core::stream::Cursor;

const PERCENTS: [u8; 5] = [5, 25, 50, 75, 95];

/// Exact statistics of the sum; see [`Query::stats`].
///
/// A percentile is the smallest sum whose chance of "at most" reaches it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stats {
    /// The smallest sum.
    pub min: i128,
    /// The largest sum.
    pub max: i128,
    /// The number of all rolls.
    pub total: Count,
    /// The mean.
    pub mean: Ratio,
    /// The variance; [`Stats::stddev`] gives its root.
    pub variance: Ratio,
    /// The smallest of the most likely sums.
    pub mode: i128,
    /// The 5th percentile.
    pub p5: i128,
    /// The 25th percentile.
    pub p25: i128,
    /// The 50th percentile.
    pub median: i128,
    /// The 75th percentile.
    pub p75: i128,
    /// The 95th percentile.
    pub p95: i128,
}

impl Stats {
    /// The standard deviation, rounded as [`Ratio::to_places`] rounds.
    pub fn stddev(&self, places: u16) -> String {
        self.variance.root_to_places(places)
    }
}

impl Query<'_> {
    /// The statistics of the sum.
    ///
    /// ```
    /// use dice_sum::{Dice, Query};
    ///
    /// let stats = Query::new(&Dice::new(10, 6)?).stats()?;
    /// assert_eq!((stats.p5, stats.median, stats.p95), (26, 35, 44));
    /// assert_eq!(stats.variance.to_string(), "175/6");
    /// assert_eq!(stats.stddev(3), "5.401");
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn stats(&self) -> Result<Stats, Error> {
        let planner = self.exact_planner()?;
        let model = self.dice.model();
        let around = model.uniform().map_or(model.whole(), central_window);
        let probes = PERCENTS.len() as u32 * (around.len().ilog2() + 1);
        let planned = planner.pass(Window { first: 0, ..around }, Purpose::Search { probes, around });
        let totals = planner.total().repeated(1.0 + PERCENTS.len() as f64);
        let mut budget = self.approve_whole([&planned], planner.moments() + totals + planned.cost)?;

        let moments = Moments::new(model, &budget.take(planner.moments()));
        let total = self.dice.total().to_biguint();
        let thresholds =
            PERCENTS.map(|percent| Natural::from(&(&total * percent).div_ceil(&BigUint::from(100u8))));
        let progress = budget.take(totals + planned.cost);
        let mut mode = model.uniform().map(mode_of);
        let [p5, p25, median, p75, p95] = match planned.pass.algorithm {
            Algorithm::InclusionExclusion(method) => bisect(method, around, &thresholds, probes, &progress),
            _ => scan(planned.pass.counts(model, progress), &thresholds, &mut mode),
        }
        .map(|index| model.sum_at(index));
        Ok(Stats {
            min: model.sum_at(0),
            max: model.sum_at(model.span()),
            total: Count(Natural::from(&total)),
            mean: moments.mean_of_sum(model),
            variance: moments.variance_of_sum(model),
            mode: model.sum_at(mode.unwrap_or_default()),
            p5,
            p25,
            median,
            p75,
            p95,
        })
    }
}

/// Two or more fair dice rise strictly to the middle; one is flat.
fn mode_of(uniform: Uniform) -> u128 {
    if uniform.dice == 1 { 0 } else { uniform.span() / 2 }
}

/// Holds all five percentiles: f · √d is over √12 standard deviations, beyond which Chebyshev's
/// inequality leaves 1/24 at most on each side.
fn central_window(uniform: Uniform) -> Window {
    let radius = u128::from(uniform.faces) * u128::from(uniform.dice.isqrt() + 1);
    let middle = uniform.span() / 2;
    Window { first: middle.saturating_sub(radius), last: uniform.span().min(middle + radius) }
}

/// Where the running total first reaches each threshold. Finds the mode too, if it is not known.
fn scan(mut counts: Cursor, thresholds: &[Natural; 5], mode: &mut Option<u128>) -> [u128; 5] {
    let seeks_mode = mode.is_none();
    let mut percentiles = [0; 5];
    let mut found = 0;
    let (mut running, mut largest) = (Natural::default(), Natural::default());
    while let Some(entry) = counts.next().filter(|_| seeks_mode || found < thresholds.len()) {
        running.add(entry.count);
        while thresholds.get(found).is_some_and(|threshold| running.view() >= threshold.view()) {
            percentiles[found] = entry.index;
            found += 1;
        }
        if seeks_mode && entry.count > largest.view() {
            largest = entry.count.to_natural();
            *mode = Some(entry.index);
        }
    }
    percentiles
}

/// The same indices, by halving `around`.
fn bisect(
    method: InclusionExclusion,
    around: Window,
    thresholds: &[Natural; 5],
    probes: u32,
    progress: &Progress,
) -> [u128; 5] {
    let mut probed = 0;
    thresholds.each_ref().map(|threshold| {
        let Window { mut first, mut last } = around;
        while first < last {
            let middle = first.midpoint(last);
            if method.count(Window { first: 0, last: middle }, Progress::default()).view() >= threshold.view()
            {
                last = middle;
            } else {
                first = middle + 1;
            }
            probed += 1;
            progress.report(probed, probes.into());
        }
        first
    })
}
