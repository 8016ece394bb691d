//! Chooses a circle's radius and points, and prices it, using only floats.

use super::allowance::Allowance;
use super::bulk::Bulk;
use super::choosing_nanos;
use super::generating::Generating;
use super::peaks::{self, Point};
use super::tilt::{Reach, Tilted};
use super::trough;
use crate::core::cost::{Cost, units};
use crate::core::model::Window;

/// Extra precision that lets one circle serve windows about five standard deviations away, and covers the
/// small factors in the error bound.
const SPARE_BITS: u64 = 30;
/// Extra precision for the rounding errors of a sum over all the points.
const GUARD_BITS: u64 = 32;
/// The limit on |t| · K, which keeps the exponent of r^K well inside an `i128`.
const LARGEST_LOGARITHM: f64 = 1e30;
const MOST_POINTS: f64 = 1e6;

pub struct CirclePlan {
    /// The tilt t: the logarithm of the radius, to a float's precision.
    pub tilt: f64,
    pub below: Reach,
    pub above: Reach,
    /// The circle has K = 2^`order` points. Every index within reach is less than K from every index that the
    /// circle serves.
    pub order: u32,
    /// |φ| ≤ 2^−`depth` everywhere except at the `points`.
    pub depth: u64,
    pub points: Vec<Point>,
    /// The working precision, in bits.
    pub precision: u64,
    pub cost: Cost,
    /// The part of that which each point takes.
    pub point_nanos: f64,
}

/// The requirements for a circle.
pub struct CircleRequest {
    pub tilt: f64,
    /// The neglected points and indices must be below 2^−`depth`, relative to G(r).
    pub depth: u64,
    /// The indices that the circle must serve. `None` means all those within reach.
    pub served: Option<Window>,
}

impl CirclePlan {
    /// Plans a circle that gives `bits` bits of the chance of `piece`. `None` if its points would take over
    /// `most_nanos`, or the allowance runs out.
    pub fn new(
        bulk: &Bulk,
        piece: Window,
        bits: u64,
        most_nanos: f64,
        allowance: &mut Allowance,
    ) -> Option<Self> {
        allowance.spend(choosing_nanos(&bulk.pools))?;
        let tilt = bulk.saddle_point(piece);
        // One index near the tilted mean has a chance of about 1/σ, and its weight may be only 1.
        let deviation = Tilted::new(&bulk.pools, tilt).variance.sqrt();
        let depth = bits + SPARE_BITS + (deviation + 1.0).log2() as u64 + bulk.rolls_set_apart.bits();
        let plan = Self::tilted(bulk, CircleRequest { tilt, depth, served: None }, most_nanos, allowance)?;
        let Some(angle) = trough::second_peak(&plan.points, plan.order) else { return Some(plan) };
        allowance.spend(2.0 * choosing_nanos(&bulk.pools))?;
        match trough::depth(&bulk.pools, tilt, piece, angle) {
            shallow if shallow < SPARE_BITS / 2 => Some(plan),
            deep => {
                let shape = CircleRequest { tilt, depth: depth + deep + deep / 16, served: None };
                Self::tilted(bulk, shape, most_nanos, allowance)
            }
        }
    }

    pub fn tilted(
        bulk: &Bulk,
        shape: CircleRequest,
        most_nanos: f64,
        allowance: &mut Allowance,
    ) -> Option<Self> {
        let CircleRequest { tilt, depth, served } = shape;

        let (below, above) = (bulk.reach(tilt, -1.0, depth), bulk.reach(tilt, 1.0, depth));
        let reach = Window::new(below.edge, above.edge)?;
        let served = served.unwrap_or(reach);
        let farthest = reach.last.saturating_sub(served.first).max(served.last.saturating_sub(reach.first));
        let order = (farthest + 1).next_power_of_two().ilog2().max(2);

        if tilt.abs() * 2f64.powi(order as i32) > LARGEST_LOGARITHM {
            return None;
        }

        // G magnifies a rounding error by up to the span, and so may each division by z − 1.
        let orders = bulk.degree as u64 + 1;
        let precision = depth + (orders + 1) * u64::from(bulk.span.ilog2() + 3) + GUARD_BITS;
        let mut plan = Self {
            tilt,
            below,
            above,
            order,
            depth,
            points: Vec::new(),
            precision,
            cost: Cost::default(),
            point_nanos: 0.0,
        };
        let products = Generating::new(&bulk.pools).products() + 16.0 + 4.0 * orders as f64;
        let point_nanos = products * product_nanos(plan.mean_precision());
        let most_points = (most_nanos / point_nanos).min(MOST_POINTS) as usize;
        plan.points = peaks::points(&bulk.pools, tilt, order, depth, most_points, allowance)?;

        let points = plan.points.len() as f64;
        let start = 2.0 * products + 20.0 * f64::from(order) + 3.0 * f64::from(bulk.span.ilog2());
        let nanos = points * point_nanos + start * product_nanos(precision as f64);
        let each_value = 2.0 * units::bytes(plan.mean_precision() / 64.0 + 2.0);
        plan.point_nanos = point_nanos;
        plan.cost = Cost::new(nanos, points * orders as f64 * each_value);
        Some(plan)
    }

    /// The mean precision over the points. Those where |G| is small need fewer bits.
    pub fn mean_precision(&self) -> f64 {
        (self.precision - self.depth / 3) as f64
    }
}

/// The time of one product of two complex balls.
pub fn product_nanos(bits: f64) -> f64 {
    let words = bits / 64.0 + 1.0;
    4.0 * (units::product(words, words) + 6.0 * units::addition(words))
}
