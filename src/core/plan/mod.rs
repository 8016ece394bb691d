//! Estimates each way to answer before any work is done, and picks the cheapest.
//!
//! Every threshold between methods lives in this folder, as a named cost.

pub mod cost;
mod fair_costs;
pub mod printing;
mod product_costs;
mod sizes;

use super::arith::modulus::Modulus;
use super::dice::shape::{Shape, Window};
use super::method::Method;
use super::method::algorithm::{Algorithm, Classic};
use super::method::inclusion_exclusion::{InclusionExclusion, Summation};
use super::method::pass::Pass;
use cost::Cost;
use printing::Printing;
use sizes::Sizes;

/// A second thread pays for itself on streams that last longer than this.
const THREAD_NANOS: f64 = 2e6;
/// Adding a count to a running total: for the row, and for each of its words.
const FOLD_ROW: f64 = 8.0;
const FOLD_WORD: f64 = 0.8;
/// What a row takes while it is held for reversing, beside its digits; and the slack of a vector.
const HELD_ROW_BYTES: f64 = 24.0;
const HELD_SLACK: f64 = 1.5;
/// So much printed text may be held to save half the counting.
const HELD_TEXT_BYTES: f64 = 3e6;

#[derive(Clone, Copy, Debug)]
pub struct Planned {
    pub pass: Pass,
    pub cost: Cost,
}

/// One count: the sum of some passes, or the number of all rolls less that sum.
pub struct CountPlan {
    pub passes: Vec<Planned>,
    pub complement: bool,
    pub cost: Cost,
}

/// What will be done with the counts in a window.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// They are given out one by one.
    Rows,
    /// They are added up, in each of these parts.
    Sums(&'a [Window]),
    /// The totals up to so many of them are needed, each chosen after the one before.
    Search { probes: u32, around: Window },
}

pub struct Planner<'a> {
    shape: &'a Shape,
    modulus: Option<Modulus>,
    method: Method,
    sizes: Sizes,
}

impl<'a> Planner<'a> {
    pub fn new(shape: &'a Shape, modulus: Option<Modulus>, method: Method) -> Self {
        Self { shape, modulus, method, sizes: Sizes::of(shape) }
    }

    /// The sum of the counts in `window`: added up, or as all rolls less those on either side.
    pub fn count(&self, window: Option<Window>) -> CountPlan {
        let plan = |windows: &[Option<Window>], complement: bool| {
            let passes: Vec<Planned> =
                windows.iter().flatten().map(|&part| self.pass(part, Purpose::Sums(&[part]))).collect();
            let total = if complement { self.total() } else { Cost::default() };
            CountPlan {
                cost: passes.iter().map(|planned| planned.cost).sum::<Cost>() + total,
                passes,
                complement,
            }
        };
        let outside = window.map(|window| [window.below(), Window::new(window.last + 1, self.shape.span())]);
        match outside {
            Some([None, None]) => plan(&[], true),
            Some(outside) if window.is_some_and(|window| window.len() > 1) => {
                let (direct, complement) = (plan(&[window], false), plan(&outside, true));
                if complement.cost.is_better_than(direct.cost) { complement } else { direct }
            }
            _ => plan(&[window], false),
        }
    }

    /// The cheapest pass over `window` by the method that was asked for.
    pub fn pass(&self, window: Window, purpose: Purpose) -> Planned {
        let span = self.shape.span();
        let is_fair = self.shape.is_fair();
        let mut best: Option<Planned> = None;
        let mut consider = |algorithm: Algorithm, mirrored: bool, cost: Cost| {
            let streams = matches!(algorithm, Algorithm::Recurrence | Algorithm::ReturningRecurrence)
                && window.len() > 1;
            let threaded = streams && cost.nanos > THREAD_NANOS;
            if best.is_none_or(|best| cost.is_better_than(best.cost)) {
                best = Some(Planned {
                    pass: Pass { algorithm, window, modulus: self.modulus, mirrored, threaded },
                    cost,
                });
            }
        };
        let nearer_the_top = window.first > span - window.last;
        let mirror = (nearer_the_top && !is_fair).then(|| self.shape.mirrored());
        let from_the_top = mirror
            .as_ref()
            .map_or(Self { ..*self }, |mirror| Planner::new(mirror, self.modulus, self.method));
        for algorithm in self.algorithms() {
            if let Algorithm::InclusionExclusion(method) = algorithm {
                consider(algorithm, false, self.inclusion_exclusion(method, window, purpose));
                continue;
            }
            let folding = self.folding(window, purpose);
            consider(algorithm, false, self.streaming(algorithm, window) + folding);
            if nearer_the_top {
                let down = from_the_top.streaming(algorithm, window.mirrored(span));
                consider(algorithm, true, down + folding + self.holding(window, purpose));
                let may_return =
                    matches!((algorithm, purpose), (Algorithm::Recurrence, Purpose::Rows)) && is_fair;
                if may_return
                    && self.modulus.is_none()
                    && product_costs::fits_decimal_limbs(self.shape, window.last)
                {
                    consider(Algorithm::ReturningRecurrence, false, down + down);
                }
            }
        }
        best.expect("some algorithm takes any dice")
    }

    /// The algorithms that take these dice, within the method that was asked for.
    fn algorithms(&self) -> Vec<Algorithm> {
        let Some(uniform) = self.shape.uniform() else {
            return vec![Algorithm::Recurrence, Algorithm::SparseRecurrence, Algorithm::Pools];
        };
        let summations = match self.modulus {
            Some(modulus) => &[Summation::Modular(modulus)][..],
            None => &[Summation::Afresh, Summation::Splitting],
        };
        let direct = summations
            .iter()
            .map(|&summation| Algorithm::InclusionExclusion(InclusionExclusion { uniform, summation }));
        let classics = [Classic::Rolling, Classic::SlidingWindow, Classic::Convolution]
            .map(|classic| Algorithm::Classic(classic, uniform));
        let all = direct.chain([Algorithm::Recurrence]).chain(classics);
        all.filter(|algorithm| [Method::Auto, algorithm.method()].contains(&self.method)).collect()
    }

    /// Counting upward from index 0 to the end of `window`.
    fn streaming(&self, algorithm: Algorithm, window: Window) -> Cost {
        match algorithm {
            Algorithm::Classic(classic, uniform) => {
                fair_costs::classic(classic, uniform, window, self.sizes, self.modulus)
            }
            Algorithm::SparseRecurrence => product_costs::sparse_recurrence(self.shape, window, self.sizes),
            Algorithm::Pools => product_costs::pools(self.shape, window, self.sizes),
            _ => product_costs::recurrence(self.shape, window, self.sizes, self.modulus),
        }
    }

    fn inclusion_exclusion(&self, method: InclusionExclusion, window: Window, purpose: Purpose) -> Cost {
        let cost = |window: Window| fair_costs::inclusion_exclusion(method, window, self.sizes);
        let in_turn = |costs: &mut dyn Iterator<Item = Cost>| {
            costs.fold(Cost::default(), |sum, cost| {
                Cost::new(sum.nanos + cost.nanos, sum.memory.max(cost.memory))
            })
        };
        match purpose {
            Purpose::Sums(parts) => in_turn(&mut parts.iter().copied().map(cost)),
            Purpose::Search { probes, around } => {
                cost(Window { first: 0, last: around.first.midpoint(around.last) }).repeated(probes.into())
            }
            Purpose::Rows => {
                let samples = window.samples();
                let rows_each = window.len() as f64 / samples.len() as f64;
                in_turn(&mut samples.map(|index| cost(Window::at(index)))).repeated(rows_each)
            }
        }
    }

    fn folding(&self, window: Window, purpose: Purpose) -> Cost {
        match purpose {
            Purpose::Rows => Cost::default(),
            Purpose::Sums(_) | Purpose::Search { .. } => self.running_total(window),
        }
    }

    /// Counts that come from the top are held if they are wanted in order.
    fn holding(&self, window: Window, purpose: Purpose) -> Cost {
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
        let keeping = self.shape.pools().iter().filter(|pool| pool.keep.is_some());
        let cost = |pool| {
            product_costs::pool_polynomial(pool, u128::MAX)
                + sizes::power_digits(2.0 * Sizes::of_pools(std::slice::from_ref(pool)).total).repeated(6.0)
        };
        keeping.map(cost).sum()
    }

    /// Printing a row for each index in `window`: its count, or a sum of the counts in `summed`.
    pub fn printing_rows(&self, printing: Printing, window: Window, summed: Option<Window>) -> Cost {
        let words = self.words(summed.map_or(window, |summed| self.largest_in(summed)));
        let rows = self.row_count(window);
        let sum_digits = f64::from(self.shape.sum_at(window.last).unsigned_abs().max(1).ilog10());
        printing.cost(rows, words, self.sizes) + Cost { output: rows * sum_digits, ..Cost::default() }
    }

    /// Printing the sum of the counts in `window`.
    pub fn printing_count(&self, printing: Printing, window: Window) -> Cost {
        printing.cost(1.0, self.words(self.largest_in(window)), self.sizes)
    }

    /// Whether the upper half of the rows can be printed from the lower half's counts and held.
    pub fn can_hold_upper_rows(&self, printing: Printing) -> bool {
        let text = self.printing_rows(printing, self.shape.whole(), None).output;
        self.shape.is_fair() && printing.only_rounds() && text / 2.0 < HELD_TEXT_BYTES
    }

    /// What a pass costs until it gives its first count.
    pub fn until_first_row(&self, planned: Planned) -> Cost {
        let first = Window::at(planned.pass.window.first);
        match planned.pass.algorithm {
            Algorithm::InclusionExclusion(method) => self.inclusion_exclusion(method, first, Purpose::Rows),
            algorithm @ (Algorithm::Recurrence | Algorithm::SparseRecurrence) if !planned.pass.mirrored => {
                let early = self.streaming(algorithm, first)
                    + product_costs::equation(self.shape, planned.pass.window.last);
                if early.memory < planned.cost.memory { early } else { planned.cost }
            }
            _ => planned.cost,
        }
    }

    /// Roughly where the counts in `window` are longest.
    fn largest_in(&self, window: Window) -> Window {
        Window::at((self.shape.span() / 2).clamp(window.first, window.last))
    }

    fn row_count(&self, window: Window) -> f64 {
        product_costs::reachable(self.shape, window)
    }

    /// The mean length of the counts as they are given out.
    fn words(&self, window: Window) -> f64 {
        match self.modulus {
            Some(modulus) => f64::from(modulus.get().ilog2() + 1) / 64.0,
            None if self.shape.is_fair() || window.first <= self.shape.span() - window.last => {
                self.sizes.mean(window)
            }
            None => Sizes::of(&self.shape.mirrored()).mean(window.mirrored(self.shape.span())),
        }
    }
}
