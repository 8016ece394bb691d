//! Percentiles and the mode: from one stream of counts, or by asking for a few chances.

use num_bigint::BigUint;
use num_integer::Integer;

use super::distribution::Distribution;
use super::{Form, Prepared, mode};
use crate::core::arith::natural::{Natural, NaturalRef};
use crate::core::arith::rounding::Scaled;
use crate::core::cost::Cost;
use crate::core::error::Error;
use crate::core::model::Window;
use crate::core::plan;
use crate::core::progress::Progress;
use crate::core::stream::Counts;

/// Comparing a chance with a level seldom takes more digits than this.
const PROBE_DIGITS: usize = 12;

/// A chance above 0 and up to 1. Its percentile is the first index whose chance of "at most" reaches it.
#[derive(Clone)]
pub struct Level {
    pub numerator: BigUint,
    pub denominator: BigUint,
}

impl Level {
    pub fn percent(percent: u8) -> Self {
        Self { numerator: percent.into(), denominator: 100u8.into() }
    }
}

pub struct Landmarks<const N: usize> {
    pub percentiles: [u128; N],
    pub mode: u128,
}

impl Distribution {
    /// The mode, and the percentiles of ascending `levels`.
    pub fn landmarks<const N: usize>(&self, levels: [Level; N]) -> Prepared<Landmarks<N>> {
        let Some(mode) = mode::by_formula(self.model()) else {
            return self.scan(levels, |mut counts, thresholds| {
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
        };
        self.percentiles(levels)
            .map(Cost::default(), move |found| Ok(Landmarks { percentiles: found?, mode }))
    }

    /// The percentiles of ascending `levels`.
    pub fn percentiles<const N: usize>(&self, levels: [Level; N]) -> Prepared<[u128; N]> {
        let scan = self.scan(levels.clone(), |mut counts, thresholds| {
            let mut search = Search::new(thresholds);
            while let Some(entry) = counts.next().filter(|_| search.reached < N) {
                search.pass(entry.index, entry.count);
            }
            search.found
        });
        let whole = self.model().whole();
        let probes = N as f64 * f64::from(whole.len().ilog2() + 1);
        let typical = Window::up_to(whole.last / 2);
        scan.or(self.probing(probes, typical, PROBE_DIGITS, move |distribution, progress| {
            let mut found = [0; N];
            for (position, level) in levels.iter().enumerate() {
                found[position] = distribution.bisect(level)?;
                progress.report(position as u128 + 1, N as u128);
            }
            Ok(found)
        }))
    }

    /// Has `fold` go through all the counts, given the number of rolls that reaches each level.
    fn scan<const N: usize, T: 'static>(
        &self,
        levels: [Level; N],
        fold: fn(Counts, [Natural; N]) -> T,
    ) -> Prepared<T> {
        let (whole, total) = (self.task(self.model().whole()), self.total().clone());
        let cost = plan::adding_up(&whole) + plan::all_rolls(&whole).cost.repeated(N as f64);
        self.rows(whole.window, None).read_whole().map(cost, move |counts| {
            let total = total.to_biguint();
            Ok(fold(
                counts,
                levels.map(|level| Natural::from(&(&total * level.numerator).div_ceil(&level.denominator))),
            ))
        })
    }

    fn bisect(&self, level: &Level) -> Result<u128, Error> {
        let level = Scaled::new(level.numerator.clone(), level.denominator.clone());
        let Window { mut first, mut last } = self.model().whole();
        while first < last {
            let middle = first.midpoint(last);
            let chance = self.chance(Some(Window::up_to(middle)), PROBE_DIGITS).run(Progress::default());
            if chance.compare(Form::Fraction, &level)?.is_ge() {
                last = middle;
            } else {
                first = middle + 1;
            }
        }
        Ok(first)
    }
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
