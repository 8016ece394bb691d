//! Proved bounds on a chance, from a few values of the dice's polynomial G on a circle.
//!
//! For any radius r, with z running over r times the K-th roots of unity,
//!
//! (1/K) Σ G(z) z^−n = a(n) + a(n ± K) r^±K + a(n ± 2K) r^±2K + ...
//!
//! With r at the saddle point and K some tens of standard deviations, the first term is nearly all,
//! and nearly all the G(z) are negligible. `docs/bounds.md` proves the bounds on what is left out.
//!
//! Cost: for b bits of a chance of d dice with f faces, about b points for each peak of |G|, each of
//! log(d · f) products of b + 3 log(d · f) bits. A further window nearby takes two products a point.

mod circle;
mod outline;
mod peaks;
mod split;
#[cfg(test)]
mod tests;
mod tilt;

use std::f64::consts::LOG2_10;

use num_bigint::BigUint;

use crate::core::arith::ball::Ball;
use crate::core::arith::bounds::Bounds;
use crate::core::model::pool::Pool;
use crate::core::model::{Model, Window};
use crate::core::progress::Progress;
use circle::Circle;
use outline::{Outline, product_nanos};
use split::{Split, Weights};
use tilt::Tilted;

/// No circle takes less.
const LEAST_NANOS: f64 = 150e3;
/// Choosing a circle, for each run of faces.
const RUN_NANOS: f64 = 15e3;
/// A plan this cheap is not worth improving on.
const CHEAP_NANOS: f64 = 3e6;
/// The floats that describe a die are accurate enough for weights up to this long.
const LONGEST_WEIGHT_BITS: u64 = 1 << 20;
/// A window in a trough of the distribution is far less likely than its circle expects, and is tried
/// again with so many more bits.
const DEEPER_BITS: [u64; 5] = [0, 128, 512, 2048, 8192];
/// A circle that was not planned may take this long, or else [`UNPLANNED_RATIO`] times the plan.
const UNPLANNED_NANOS: f64 = 1e9;
const UNPLANNED_RATIO: f64 = 8.0;
const KEPT_CIRCLES: usize = 3;

/// The chances of one model. It keeps its circles, so windows near an earlier one come cheaply.
pub struct Contour {
    split: Split,
    /// The first circle, until it is needed.
    planned: Option<Outline>,
    /// The newest first.
    circles: Vec<Circle>,
    planned_digits: usize,
    /// The estimate for the planned window.
    pub nanos: f64,
    /// The estimate for each further window near it.
    pub nearby_nanos: f64,
    pub bytes: f64,
}

impl Contour {
    /// Plans so many digits of the chance of `window`. None if a pool has a keep, or if it would take
    /// over `most_nanos`: pass the cost of counting exactly, and small dice are declined at once.
    pub fn plan(model: &Model, window: Window, digits: usize, most_nanos: f64) -> Option<Self> {
        if most_nanos < LEAST_NANOS {
            return None;
        }
        let pools = || model.pools().iter().filter(|pool| pool.step > 0);
        let runs = || pools().flat_map(|pool| pool.die.runs());
        let choosing_nanos = runs().count() as f64 * RUN_NANOS;
        if model.span() == 0
            || choosing_nanos > most_nanos
            || pools().any(|pool| pool.keep.is_some())
            || runs().any(|run| run.weight.bits() > LONGEST_WEIGHT_BITS)
        {
            return None;
        }
        let whole = Split::new(pools().cloned().collect::<Vec<Pool>>());
        let splits: Vec<Split> = std::iter::successors(Some(whole), Split::without_smallest).collect();
        // A cheap plan is sought first, since a search that fails spends all that it is allowed.
        let within = |most_nanos: f64| {
            splits.iter().find_map(|split| Self::with_split(split, window, digits, most_nanos))
        };
        let mut allowed = CHEAP_NANOS;
        while allowed < most_nanos.min(UNPLANNED_NANOS) {
            if let Some(contour) = within(allowed) {
                return Some(contour);
            }
            allowed *= 8.0;
        }
        within(most_nanos)
    }

    fn with_split(split: &Split, window: Window, digits: usize, most_nanos: f64) -> Option<Self> {
        let (terms, orders) = (split.term_count() as f64, split.degree as f64 + 1.0);
        let weighing_nanos = 100.0 * (terms * orders).powi(2);
        if weighing_nanos > most_nanos {
            return None;
        }
        let weights = ordered_weights(split, window);
        let planned = match weights.pieces.first() {
            Some(&piece) => Some(Outline::new(split, piece, bits_for(digits, &weights), most_nanos)?),
            None => None,
        };
        let (mut nanos, mut nearby_nanos, mut bytes) = (0.0, weighing_nanos, 0.0);
        if let Some(outline) = &planned {
            let reach = outline.below.edge..=outline.above.edge;
            let ends = weights.pieces.iter().filter(|piece| reach.contains(&piece.first)).count() + 1;
            let each_end = 3.0 * orders * outline.points.len() as f64 + 2.0 * f64::from(outline.order);
            let products = ends as f64 * each_end + weights.pieces.len() as f64 * f64::from(outline.order);
            nearby_nanos += products * product_nanos(outline.precision as f64);
            (nanos, bytes) = (outline.nanos, outline.bytes);
        }
        nanos += nearby_nanos;
        let (split, circles) = (split.clone(), Vec::new());
        (nanos <= most_nanos).then_some(Self {
            split,
            planned,
            circles,
            planned_digits: digits,
            nanos,
            nearby_nanos,
            bytes,
        })
    }

    /// Bounds on the chance of any window that differ by less than 10^−`digits` of it. None if that
    /// would take far longer than planned, as for a window that no roll reaches, in a gap between sums.
    pub fn bounds(&mut self, window: Window, digits: usize, progress: &Progress) -> Option<Bounds<BigUint>> {
        if let Some(outline) = self.planned.take() {
            self.circles.push(Circle::new(&self.split, outline, progress));
        }
        let weights = ordered_weights(&self.split, window);
        let mut total: Option<Ball> = None;
        for &piece in &weights.pieces {
            total = Some(self.plus_piece(total.as_ref(), &weights, piece, digits)?);
        }
        Some(total.map_or(Bounds::exact(BigUint::ZERO), |total| total.to_bounds()))
    }

    /// Adds the chance of a piece to `total`, from the first circle whose error is small beside the sum.
    fn plus_piece(
        &mut self,
        total: Option<&Ball>,
        weights: &Weights,
        piece: Window,
        digits: usize,
    ) -> Option<Ball> {
        let bits = bits_for(digits, weights);
        let tight_sum = |circle: &Circle| {
            let chance = circle.chance(weights, piece)?;
            let sum = total.map_or(chance.clone(), |total| total + &chance);
            (sum.bits_above_error_of(&chance) >= bits.into()).then_some(sum)
        };
        if let Some(sum) = self.circles.iter().find_map(tight_sum) {
            return Some(sum);
        }
        let growth = (digits as f64 / self.planned_digits as f64).max(1.0).powi(3);
        let most_nanos = (self.nanos * growth * UNPLANNED_RATIO).max(UNPLANNED_NANOS);
        for deeper in DEEPER_BITS {
            let outline = Outline::new(&self.split, piece, bits + deeper, most_nanos)?;
            let circle = Circle::new(&self.split, outline, &Progress::default());
            if let Some(sum) = tight_sum(&circle) {
                self.circles.insert(0, circle);
                self.circles.truncate(KEPT_CIRCLES);
                return Some(sum);
            }
        }
        None
    }
}

/// With the pieces nearest to the bulk's mean first, beside which the others are mostly negligible.
fn ordered_weights(split: &Split, window: Window) -> Weights {
    let mut weights = split.weights(window);
    if weights.pieces.len() > 1 {
        let centre = Tilted::new(&split.bulk, 0.0).centre();
        weights.pieces.sort_by_key(|piece| centre.clamp(piece.first, piece.last).abs_diff(centre));
    }
    weights
}

/// How far the error of each piece must lie below the sum.
fn bits_for(digits: usize, weights: &Weights) -> u64 {
    (digits as f64 * LOG2_10) as u64 + u64::from(weights.pieces.len().ilog2()) + 4
}
