//! Estimates each way to answer before any work is done, and picks the cheapest.
//!
//! Every threshold between methods lives in this folder, as a named cost.

pub mod cost;
mod fair_costs;
mod fold_costs;
mod keep_costs;
mod outline;
pub mod printing;
mod product_costs;
mod sizes;
mod sparse_sizes;

use super::arith::modulus::Modulus;
use super::kernel::algorithm::{Algorithm, Classic};
use super::kernel::inclusion_exclusion::{InclusionExclusion, Summation};
use super::kernel::pass::Pass;
use super::method::Method;
use super::model::{Model, Window};
use cost::Cost;
use sizes::Sizes;

/// A second thread pays for itself on streams that last longer than this.
const THREAD_NANOS: f64 = 2e6;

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
    model: &'a Model,
    modulus: Option<Modulus>,
    method: Method,
    sizes: Sizes,
}

impl<'a> Planner<'a> {
    pub fn new(model: &'a Model, modulus: Option<Modulus>, method: Method) -> Self {
        Self { model, modulus, method, sizes: Sizes::of(model) }
    }

    /// The sum of the counts in `window`: added up, or as all rolls less those on either side.
    pub fn count(&self, window: Option<Window>) -> CountPlan {
        let Some(window) = window.filter(|window| window.len() > 1 || self.model.span() == 0) else {
            return self.sum_of(&[window], false);
        };
        let complement =
            self.sum_of(&[window.below(), Window::new(window.last + 1, self.model.span())], true);
        if complement.passes.is_empty() {
            return complement;
        }
        let direct = self.sum_of(&[Some(window)], false);
        if complement.cost.is_better_than(direct.cost) { complement } else { direct }
    }

    /// As [`Self::count`], for a count that is the whole answer: a named method must really run.
    pub fn single_count(&self, window: Option<Window>) -> CountPlan {
        let needs_no_method = window == Some(self.model.whole());
        if needs_no_method && self.method != Method::Auto {
            self.sum_of(&[window], false)
        } else {
            self.count(window)
        }
    }

    fn sum_of(&self, windows: &[Option<Window>], complement: bool) -> CountPlan {
        let passes: Vec<Planned> =
            windows.iter().flatten().map(|&part| self.pass(part, Purpose::Sums(&[part]))).collect();
        let total = if complement { self.total() } else { Cost::default() };
        CountPlan {
            cost: passes.iter().map(|planned| planned.cost).sum::<Cost>() + total,
            passes,
            complement,
        }
    }

    /// The cheapest pass over `window` by the method that was asked for.
    pub fn pass(&self, window: Window, purpose: Purpose) -> Planned {
        let algorithms = self.algorithms();
        let upward = algorithms.iter().map(|&algorithm| self.upward(algorithm, window, purpose));
        let is_nearer_the_top = window.first > self.model.span() - window.last;
        let downward =
            if is_nearer_the_top { self.downward(&algorithms, window, purpose) } else { Vec::new() };
        let better =
            |best: Planned, other: Planned| if other.cost.is_better_than(best.cost) { other } else { best };
        upward.chain(downward).reduce(better).expect("some algorithm takes any dice")
    }

    fn upward(&self, algorithm: Algorithm, window: Window, purpose: Purpose) -> Planned {
        let cost = match algorithm {
            Algorithm::InclusionExclusion(method) => self.inclusion_exclusion(method, window, purpose),
            _ => self.streaming(algorithm, window) + self.folding(window, purpose),
        };
        self.planned(algorithm, window, false, cost)
    }

    /// The passes that start from the highest sum. Inclusion-exclusion finds the nearer end itself.
    fn downward(&self, algorithms: &[Algorithm], window: Window, purpose: Purpose) -> Vec<Planned> {
        let mirror = (!self.model.is_fair()).then(|| self.model.mirrored());
        let from_the_top = Planner::new(mirror.as_ref().unwrap_or(self.model), self.modulus, self.method);
        let way_down = |algorithm| from_the_top.streaming(algorithm, window.mirrored(self.model.span()));
        let afterwards = self.folding(window, purpose) + self.holding(window, purpose);
        let streams =
            algorithms.iter().filter(|algorithm| !matches!(algorithm, Algorithm::InclusionExclusion(_)));
        let mut passes: Vec<Planned> = streams
            .map(|&algorithm| self.planned(algorithm, window, true, way_down(algorithm) + afterwards))
            .collect();

        // Rather than hold the rows, the exact recurrence can turn around and go the same way back.
        let can_return = matches!(purpose, Purpose::Rows)
            && self.modulus.is_none()
            && self.model.is_fair()
            && self.allows(Algorithm::Recurrence);
        if can_return && let Some(cost) = product_costs::returning_recurrence(self.model, window, self.sizes)
        {
            passes.push(self.planned(Algorithm::ReturningRecurrence, window, false, cost));
        }
        passes
    }

    fn planned(&self, algorithm: Algorithm, window: Window, mirrored: bool, cost: Cost) -> Planned {
        let streams =
            matches!(algorithm, Algorithm::Recurrence | Algorithm::ReturningRecurrence) && window.len() > 1;
        let threaded = streams && cost.nanos > THREAD_NANOS;
        Planned { pass: Pass { algorithm, window, modulus: self.modulus, mirrored, threaded }, cost }
    }

    fn allows(&self, algorithm: Algorithm) -> bool {
        [Method::Auto, algorithm.method()].contains(&self.method)
    }

    /// The algorithms that take these dice, within the method that was asked for.
    fn algorithms(&self) -> Vec<Algorithm> {
        let Some(uniform) = self.model.uniform() else {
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
        all.filter(|&algorithm| self.allows(algorithm)).collect()
    }

    /// Counting upward from index 0 to the end of `window`.
    fn streaming(&self, algorithm: Algorithm, window: Window) -> Cost {
        match algorithm {
            Algorithm::Classic(classic, uniform) => {
                fair_costs::classic(classic, uniform, window, self.sizes, self.modulus)
            }
            Algorithm::SparseRecurrence => product_costs::sparse_recurrence(self.model, window, self.sizes),
            Algorithm::Pools => product_costs::pools(self.model, window, self.sizes),
            _ => product_costs::recurrence(self.model, window, self.sizes, self.modulus),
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
}
