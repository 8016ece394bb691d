//! Finds the first index that passes a test, with few tests. Floats only choose where to look.

use crate::core::error::Error;
use crate::core::kernel::contour::Tilted;
use crate::core::model::{Model, Window};

/// After so many tests, secants have done what they can.
const SECANT_PROBES: u32 = 12;
/// A secant through two points that are close together may point anywhere.
const LONGEST_SECANT_RATIO: f64 = 8.0;

/// Roughly where the indices lie.
#[derive(Clone, Copy)]
pub struct Whereabouts {
    pub centre: u128,
    pub spread: f64,
}

impl Whereabouts {
    pub fn of(model: &Model) -> Self {
        if model.pools().iter().any(|pool| pool.keep.is_some()) {
            return Self { centre: model.span() / 2, spread: model.span() as f64 / 8.0 };
        }
        let level = Tilted::new(model.pools(), 0.0);
        Self { centre: level.centre().min(model.span()), spread: level.variance.sqrt() }
    }
}

/// The outcome of a test.
pub struct Probe {
    pub passes: bool,
    /// A smooth function of the index that is 0 about where the tests begin to pass; or not a number.
    pub residual: f64,
}

/// The first index that passes. All later ones must pass too, and the last of `window` is taken to.
///
/// It steps from `guess` along secants, or else by doubling `step`, which turns into bisection once
/// it has gone too far: so it takes at most about twice as many tests as the indices have bits.
pub fn first_passing(
    window: Window,
    guess: u128,
    mut step: f64,
    mut test: impl FnMut(u128) -> Result<Probe, Error>,
) -> Result<u128, Error> {
    let Window { mut first, mut last } = window;
    let (mut index, mut probes) = (guess, 0);
    let mut residual_before = f64::NAN;
    while first < last {
        index = index.clamp(first, last - 1);
        let Probe { passes, residual } = test(index)?;
        if passes {
            last = index
        } else {
            first = index + 1
        }
        probes += 1;

        let secant = (step * residual / (residual - residual_before)).abs();
        let length = last - first + 1;
        let moved = if probes < SECANT_PROBES && secant < (length as f64).min(LONGEST_SECANT_RATIO * step) {
            secant.ceil() as u128
        } else {
            ((2.0 * step) as u128).min(length / 2)
        };
        let moved = moved.max(1);
        index = if passes { index.saturating_sub(moved) } else { index + moved };
        (step, residual_before) = (moved as f64, residual);
    }
    Ok(first)
}
