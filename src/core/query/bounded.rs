//! Chances that come as proved bounds, where those cost less than an exact count.

use std::sync::{Arc, Mutex, MutexGuard};

use super::distribution::Distribution;
use super::{Answer, Prepared};
use crate::core::arith::enclosure::{Enclose, FIRST_GUARD_DIGITS, Interval};
use crate::core::arith::rounding::Scaled;
use crate::core::cost::{Cost, Label, Plan};
use crate::core::error::Error;
use crate::core::kernel::contour::{self, Contour};
use crate::core::method::Method;
use crate::core::model::Window;
use crate::core::plan;
use crate::core::progress::Progress;

pub const CONTOUR: Label = Label { name: "contour", method: Method::Auto };
const QUICK_LISTING_NANOS: f64 = 2e6;

/// The contour that all the chances of one distribution share, once one has been planned.
#[derive(Clone, Default)]
pub struct SharedContour(Arc<Mutex<Option<Contour>>>);

impl SharedContour {
    fn lock(&self) -> MutexGuard<'_, Option<Contour>> {
        self.0.lock().expect("no work on a contour panics")
    }
}

/// What bounds on chances cost.
#[derive(Clone, Copy)]
pub struct Price {
    /// Once, if there was no contour yet.
    pub start: Cost,
    pub each: Cost,
}

/// A chance above 0 and below 1.
struct BoundedChance {
    distribution: Distribution,
    window: Window,
    first_precision: usize,
    first_bounds: Interval,
}

impl Distribution {
    /// Plans bounds for chances like that of `window`, unless they cannot beat `rival`.
    pub(super) fn price_bounds(&self, window: Window, digits: usize, rival: Cost) -> Option<Price> {
        let most_nanos = if rival.is_within_limits() { rival.nanos } else { f64::INFINITY };
        if most_nanos < contour::LEAST_NEARBY_NANOS || !self.takes_any_kernel() {
            return None;
        }
        let mut shared = self.contour.lock();
        if let Some(contour) = &*shared {
            return Some(Price { start: Cost::default(), each: contour.nearby });
        }
        let contour =
            shared.insert(Contour::plan(self.model(), window, digits + FIRST_GUARD_DIGITS, most_nanos)?);
        Some(Price { start: contour.cost, each: contour.nearby })
    }

    /// The chance of `window`, which must not hold all the indices, if bounds can beat `rival`.
    pub(super) fn bounded(&self, window: Window, digits: usize, rival: Cost) -> Option<Prepared<Answer>> {
        let Price { start, each } = self.price_bounds(window, digits, rival)?;
        let (distribution, first_precision) = (self.clone(), digits + FIRST_GUARD_DIGITS);
        let work = move |progress: Progress| {
            if distribution.is_quickly_found_empty(window, start + each) {
                return Ok(Answer::fraction(0, 1));
            }
            match distribution.bounds(window, first_precision, &progress) {
                None => distribution.exact_chance(window, progress),
                Some(bounds) if bounds.high.numerator.bits() == 0 => Ok(Answer::fraction(0, 1)),
                Some(first_bounds) => Ok(Answer::Bounded(Arc::new(BoundedChance {
                    distribution,
                    window,
                    first_precision,
                    first_bounds,
                }))),
            }
        };
        Some(Plan::new(start + each, work).by(Some(CONTOUR)))
    }

    /// Bounds cannot show that no roll reaches a window. Near the ends, where gaps mostly are, the
    /// reachable sums are soon listed.
    fn is_quickly_found_empty(&self, window: Window, rival: Cost) -> bool {
        if !self.model().may_have_gaps() {
            return false;
        }
        let stretches = plan::reachable(&self.task(window));
        stretches.cost.nanos < rival.nanos.max(QUICK_LISTING_NANOS)
            && stretches.run(Progress::default()).next().is_none()
    }

    fn bounds(&self, window: Window, precision: usize, progress: &Progress) -> Option<Interval> {
        Some(self.contour.lock().as_mut()?.bounds(window, precision, progress)?.into())
    }

    /// For when bounds fail after all. This work was not planned, so it is held against the limits here.
    fn exact_chance(&self, window: Window, progress: Progress) -> Result<Answer, Error> {
        let count = self.count(Some(window));
        self.limits.check(count.cost)?;
        Ok(self.exact_answer(count.run(progress)))
    }

    /// Settling a tie takes the count of `window` and that of all rolls.
    pub(super) fn tie_cost(&self, window: Window) -> Cost {
        self.count(Some(window)).cost + self.count(Some(self.model().whole())).cost
    }
}

impl Enclose for BoundedChance {
    type Failure = Error;

    fn bounds(&self, precision: usize) -> Result<Interval, Error> {
        if precision <= self.first_precision {
            return Ok(self.first_bounds.clone());
        }
        match self.distribution.bounds(self.window, precision, &Progress::default()) {
            Some(bounds) => Ok(bounds),
            None => self.distribution.exact_chance(self.window, Progress::default())?.bounds(precision),
        }
    }

    /// Only within the limits, lifted or not, since no tie may hang.
    fn exact(&self) -> Option<Scaled> {
        if !self.distribution.tie_cost(self.window).is_within_limits() {
            return None;
        }
        self.distribution.exact_chance(self.window, Progress::default()).ok()?.exact()
    }
}
