//! Starts the algorithm that was planned, in the right arithmetic, as a source of counts.

use super::inclusion_exclusion::InclusionExclusion;
use super::recurrence::decimal::LimbRecurrence;
use super::recurrence::equation::Equation;
use super::recurrence::modular::ModularRecurrence;
use super::recurrence::sparse::Solution;
use super::{convolution, pools, rolling, sliding_window};
use crate::core::arith::modulus::Modulus;
use crate::core::arith::natural::Natural;
use crate::core::arith::polynomial::Monomial;
use crate::core::arith::ring::{Integers, Residues, Ring};
use crate::core::method::Method;
use crate::core::model::{Model, Uniform, Window};
use crate::core::progress::Progress;
use crate::core::stream::adapters::{Counted, Each, Reduced};
use crate::core::stream::{Cursor, Source};

#[derive(Clone, Copy, Debug)]
pub enum Algorithm {
    Classic(Classic, Uniform),
    InclusionExclusion(InclusionExclusion),
    /// Visits every index.
    Recurrence,
    /// The recurrence on mirrored dice as far as the window, then back up through it. For exact
    /// counts of fair dice.
    ReturningRecurrence,
    /// Visits only the indices near reachable ones.
    SparseRecurrence,
    Pools,
}

#[derive(Clone, Copy, Debug)]
pub enum Classic {
    Rolling,
    SlidingWindow,
    Convolution,
}

/// The counts that an algorithm is to produce.
pub struct Task<'a> {
    pub model: &'a Model,
    pub window: Window,
    pub modulus: Option<Modulus>,
    pub progress: Progress,
}

impl Algorithm {
    pub fn method(self) -> Method {
        match self {
            Self::Classic(Classic::Rolling, _) => Method::Rolling,
            Self::Classic(Classic::SlidingWindow, _) => Method::SlidingWindow,
            Self::Classic(Classic::Convolution, _) | Self::Pools => Method::Convolution,
            Self::InclusionExclusion(_) => Method::InclusionExclusion,
            Self::Recurrence | Self::ReturningRecurrence | Self::SparseRecurrence => Method::Recurrence,
        }
    }

    pub fn start(self, task: Task) -> Box<dyn Source> {
        let Task { model, window, .. } = task;
        match (self, task.modulus) {
            (Self::Classic(classic, uniform), None) => classic.start(Integers, uniform, task),
            (Self::Classic(classic, uniform), Some(modulus)) => {
                classic.start(Residues::new(modulus), uniform, task)
            }
            (Self::InclusionExclusion(method), _) => each_on_its_own(method, window, task.progress),
            (Self::Recurrence, Some(modulus)) if model.can_count_modulo(modulus) => Box::new(
                ModularRecurrence::new(&equation(model, window.last), modulus, window, task.progress),
            ),
            (_, Some(modulus)) => {
                let exact = Cursor::new(self.start(Task { modulus: None, ..task }));
                Box::new(Reduced { exact, residues: Residues::new(modulus) })
            }
            (Self::Pools, None) => {
                from_terms(pools::product(model.pools(), window.last, task.progress).into_terms(), window)
            }
            (Self::Recurrence | Self::ReturningRecurrence | Self::SparseRecurrence, None) => {
                self.exact_recurrence(task)
            }
        }
    }

    fn exact_recurrence(self, task: Task) -> Box<dyn Source> {
        let Task { model, window, mut progress, .. } = task;
        let equation = equation(model, window.last);
        let returns = matches!(self, Self::ReturningRecurrence);
        let way_there = progress.take(if returns { 0.5 } else { 0.0 });
        let on_limbs = LimbRecurrence::new(&equation, window, progress.clone());
        let Some(mut recurrence) = on_limbs.filter(|_| !matches!(self, Self::SparseRecurrence)) else {
            let solution = Solution::new(equation, window.last);
            return from_terms(
                solution.inspect(move |term| progress.report(term.exponent, window.last)),
                window,
            );
        };
        if returns {
            // Fair dice are their own mirror image, so this yields a(first), a(first − 1), ...
            let before = Window { first: window.first.saturating_sub(equation.depth()), last: window.first };
            let task =
                Task { model, window: before.mirrored(model.span()), modulus: None, progress: way_there };
            let mut seeds = Cursor::new(Self::Recurrence.start(task));
            recurrence.resume(std::iter::from_fn(|| Some(seeds.next()?.count.to_natural())).collect());
        }
        Box::new(recurrence)
    }
}

impl Classic {
    fn start<R: Ring>(self, ring: R, uniform: Uniform, task: Task) -> Box<dyn Source> {
        let counts = match self {
            Self::Rolling => rolling::counts,
            Self::SlidingWindow => sliding_window::counts,
            Self::Convolution => convolution::counts,
        };
        let Window { first, last } = task.window;
        let counts = counts(&ring, uniform, last as usize, &task.progress).into_iter().skip(first as usize);
        let to_natural: fn(R::Element) -> Natural = R::to_natural;
        Box::new(Each(
            (first..).zip(counts).map(move |(index, count)| Counted { index, count: to_natural(count) }),
        ))
    }
}

fn each_on_its_own(method: InclusionExclusion, window: Window, progress: Progress) -> Box<dyn Source> {
    Box::new(Each((window.first..=window.last).map(move |index| {
        progress.report(index - window.first, window.len());
        Counted { index, count: method.count(Window::at(index), Progress::default()) }
    })))
}

fn equation(model: &Model, last: u128) -> Equation {
    Equation::of_product(&pools::factors(model.pools(), last), last)
}

fn from_terms(terms: impl Iterator<Item = Monomial> + Send + 'static, window: Window) -> Box<dyn Source> {
    let wanted = terms.skip_while(move |term| term.exponent < window.first);
    Box::new(Each(
        wanted.map(|term| Counted { index: term.exponent, count: term.coefficient.magnitude().into() }),
    ))
}
