//! Percentiles and the mode: from one stream of counts, or by asking for a few chances.

use std::f64::consts::LN_10;

use super::distribution::Distribution;
use super::ready;
use super::search::{Probe, Whereabouts, first_passing};
use super::{Answer, Form, Prepared, Query, Subject, mode};
use crate::core::arith::enclosure::TIE_DIGITS;
use crate::core::arith::natural::{Natural, NaturalRef};
use crate::core::arith::rounding::Scaled;
use crate::core::cost::{Cost, Limits, Plan, units};
use crate::core::error::Error;
use crate::core::model::Window;
use crate::core::plan;
use crate::core::progress::Progress;
use crate::core::stream::Counts;

/// Comparing a chance with a level seldom takes more digits than this, unless the sums spread wider.
const PROBE_DIGITS: usize = 11;
/// As many as a float holds.
const FLOAT_DIGITS: usize = 16;

pub struct Landmarks<const N: usize> {
    pub percentiles: [u128; N],
    pub mode: u128,
}

impl Query<'_> {
    /// The smallest sum whose chance of "at most" reaches `level`, which is above 0 and up to 1.
    pub(crate) fn prepare_percentile(&self, level: Scaled) -> Result<Prepared<i128>, Error> {
        let distribution = match self.exact_subject()? {
            Subject::Finite(distribution) => distribution,
            Subject::Endless(dice) => return dice.percentile(&level).map(ready),
        };
        let model = distribution.model().clone();
        if level.compare(&Scaled::new(1, 1)).is_ge() {
            return Ok(Plan::free(move || Ok(model.sum_at(model.span()))));
        }
        Ok(distribution.percentiles([level]).map(Cost::default(), move |found| Ok(model.sum_at(found?[0]))))
    }
}

/// The percentile of a level is the first index whose chance of "at most" reaches it.
impl Distribution {
    /// The mode, and the percentiles of ascending `levels`.
    pub fn landmarks<const N: usize>(&self, levels: [Scaled; N]) -> Prepared<Landmarks<N>> {
        let with_mode = |mode: Prepared<u128>| {
            mode.zip(self.percentiles(levels.clone()), |mode, found| {
                Ok(Landmarks { mode: mode?, percentiles: found? })
            })
        };
        if let Some(mode) = mode::by_formula(self.model()) {
            return with_mode(Plan::free(move || Ok(mode)));
        }
        let scan = self.scan(levels.clone(), |mut counts, thresholds| {
            let (mut mode, mut largest) = (0, Natural::default());
            let mut search = Search::new(thresholds);
            while let Some(entry) = counts.next() {
                search.pass(entry.index, entry.count);
                if entry.count > largest.view() {
                    largest.set(entry.count);
                    mode = entry.index;
                }
            }
            Landmarks { percentiles: search.found, mode }
        });
        self.or_probing(scan, |dice| dice.mode_by_search().map(with_mode))
    }

    /// The percentiles of ascending `levels`.
    pub fn percentiles<const N: usize>(&self, levels: [Scaled; N]) -> Prepared<[u128; N]> {
        let scan = self.scan(levels.clone(), |mut counts, thresholds| {
            let mut search = Search::new(thresholds);
            while let Some(entry) = counts.next().filter(|_| search.reached < N) {
                search.pass(entry.index, entry.count);
            }
            search.found
        });
        self.or_probing(scan, |dice| Some(dice.percentiles_by_search(levels)))
    }

    pub(super) fn percentiles_by_search<const N: usize>(&self, levels: [Scaled; N]) -> Prepared<[u128; N]> {
        let whereabouts = Whereabouts::of(self.model());
        let spread = whereabouts.spread + 1.0;
        let digits = PROBE_DIGITS.max(spread.log10() as usize + 2);
        let probes = N as f64 * (4.0 + spread.log2() / 2.0);
        self.probing(probes, Window::up_to(whereabouts.centre), digits, move |distribution, progress| {
            let mut found = [0; N];
            for (position, level) in levels.iter().enumerate() {
                found[position] = distribution.search(level, whereabouts, digits)?;
                progress.report(position as u128 + 1, N as u128);
            }
            Ok(found)
        })
    }

    fn search(
        &self,
        level: &Scaled,
        Whereabouts { centre, spread }: Whereabouts,
        digits: usize,
    ) -> Result<u128, Error> {
        let target = log_odds(level.clone());
        // Roughly where a normal distribution has those odds: in its middle, or in its tails.
        let deviations = (target.abs() / 1.7).min((2.0 * target.abs()).sqrt()).min(1e9).copysign(target);
        let guess = centre.saturating_add_signed((deviations * spread) as i128);
        let at_most = |index| self.chance(Some(Window::up_to(index)), digits).run(Progress::default());
        let mut first_tie = u128::MAX;
        let found = first_passing(self.model().whole(), guess, spread / 16.0, |index| {
            let chance = at_most(index)?;
            self.refuse_long_ties(&chance, Window::up_to(index), level)?;
            let order = chance.compare(Form::Fraction, level)?;
            if order.is_eq() && matches!(chance, Answer::Bounded(_)) {
                first_tie = first_tie.min(index);
            }
            Ok(Probe { passes: order.is_ge(), residual: log_odds(chance.bounds(FLOAT_DIGITS)?.low) - target })
        })?;
        // Between two far-apart peaks, a whole stretch of sums looks like a tie. Only exact counts
        // can tell which of them is the first.
        if found == first_tie && at_most(found + 1)?.compare(Form::Fraction, level)?.is_eq() {
            Limits::Enforced.check(self.tie_cost(Window::up_to(found)))?;
        }
        Ok(found)
    }

    /// A probe that bounds cannot tell from its level is counted exactly, and between two far-apart
    /// peaks so is every later probe. That work was not planned, so it is held against the limits here.
    fn refuse_long_ties(&self, chance: &Answer, window: Window, level: &Scaled) -> Result<(), Error> {
        let straddles = |digits| {
            chance
                .bounds(digits)
                .map(|ends| ends.low.compare(level).is_le() && ends.high.compare(level).is_ge())
        };
        if matches!(chance, Answer::Bounded(_)) && straddles(FLOAT_DIGITS)? && straddles(TIE_DIGITS)? {
            let (tie, probes) = (self.tie_cost(window), f64::from(2 * self.model().whole().len().ilog2()));
            if tie.is_within_limits() {
                self.limits.check(tie.repeated(probes))?;
            }
        }
        Ok(())
    }

    /// Has `fold` go through all the counts, given the number of rolls that reaches each level.
    fn scan<const N: usize, T: 'static>(
        &self,
        levels: [Scaled; N],
        fold: fn(Counts, [Natural; N]) -> T,
    ) -> Prepared<T> {
        let (whole, total) = (self.task(self.model().whole()), self.total().clone());
        let cost = plan::adding_up(&whole) + units::power_digits(whole.sizes.total).repeated(N as f64);
        self.rows(whole.window, None).read_whole().map(cost, move |counts| {
            let per_roll = Scaled::new(1, total.to_biguint());
            Ok(fold(
                counts,
                levels.map(|level| Natural::from(level.over(per_roll.clone()).ceiling().magnitude())),
            ))
        })
    }
}

/// ln(p / (1 − p)), which is nearly straight in the index.
fn log_odds(chance: Scaled) -> f64 {
    let logarithm = chance.significant(FLOAT_DIGITS).log10() * LN_10;
    logarithm - (-logarithm.exp_m1()).max(f64::EPSILON).ln()
}

/// Finds where a running total first reaches each threshold.
struct Search<const N: usize> {
    thresholds: [Natural; N],
    running: Natural,
    found: [u128; N],
    /// How many thresholds are behind.
    reached: usize,
}

impl<const N: usize> Search<N> {
    fn new(thresholds: [Natural; N]) -> Self {
        Self { thresholds, running: Natural::default(), found: [0; N], reached: 0 }
    }

    fn pass(&mut self, index: u128, count: NaturalRef) {
        self.running.add(count);
        while self.thresholds.get(self.reached).is_some_and(|next| self.running.view() >= next.view()) {
            self.found[self.reached] = index;
            self.reached += 1;
        }
    }
}
