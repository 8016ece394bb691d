//! Proved bounds on a chance, from Cauchy's integral of the dice's polynomial G around a circle, by the
//! trapezoidal rule.
//!
//! For any radius r, with z running over r times the K-th roots of unity,
//!
//! (1/K) Σ G(z) z^−n = a(n) + a(n ± K) r^±K + a(n ± 2K) r^±2K + ...
//!
//! With r at the saddle point and K a few dozen standard deviations, the first term dominates and nearly all
//! the G(z) are negligible. `docs/bounds.md` proves the error bounds.
//!
//! Throughout, the *tilt* is t = ln r, the *tilted* distribution is a(n) r^n / G(r), and φ = G(z) / G(r) is
//! its characteristic function. A *trough* is an index that is far less likely than its neighbours.
//!
//! Cost: b bits of a chance of d dice with f faces take about b points for each peak of |G|. A point takes
//! log(d · f) products of b + 3 log(d · f) bits. Another window nearby takes two products per point.
//!
//! Source of the rule and its radius: Bornemann, "Accuracy and stability of computing high-order derivatives
//! of analytic functions by Cauchy integrals", Found. Comput. Math. 11 (2011).
//!
//! | File | Job |
//! |---|---|
//! | `scales` | Separates pools whose steps are far apart |
//! | `circle_cache` | Adds up a window's pieces, each from a suitable circle |
//! | `bulk` | Sets a few wide dice apart, as weights on those pieces |
//! | `circle_plan`, `tilt`, `peaks`, `trough` | Choose and price a circle, in floats |
//! | `allowance` | Limits the time spent planning |
//! | `generating`, `samples`, `circle` | Evaluate a circle, in ball arithmetic |
//! | `rows/` | Computes the chance of every index of a long window, in machine words |

mod allowance;
mod bulk;
mod circle;
mod circle_cache;
mod circle_plan;
mod generating;
mod peaks;
mod rows;
mod samples;
mod scales;
#[cfg(test)]
mod tests;
mod tilt;
mod trough;

use std::f64::consts::LOG2_10;

use num_bigint::BigUint;

use crate::core::arith::{Ball, Bounds};
use crate::core::cost::Cost;
use crate::core::model::{Model, Pool, Window};
use crate::core::progress::Progress;
use allowance::Allowance;
use bulk::Bulk;
pub use rows::{IndexedChance, IndexedChances, MOST_ROW_DIGITS, plan_rows};
pub use tilt::Tilted;

/// The least cost of a circle.
const LEAST_NANOS: f64 = 500e3;
/// The least cost of using a circle again.
pub const LEAST_NEARBY_NANOS: f64 = 50e3;
/// The time to choose a circle, per run of faces.
pub const RUN_NANOS: f64 = 15e3;
/// Time limits to try in turn. A failed search uses its whole allowance, so cheap plans are sought first.
const ALLOWED_NANOS: [f64; 3] = [1e7, 1e8, 1e9];
/// The longest weight for which the floats that describe a die are accurate enough.
const LONGEST_WEIGHT_BITS: u64 = 1 << 20;

/// Bounds the chances of one model. It caches its circles, so a window near an earlier one is cheap.
pub struct Contour {
    source: Box<dyn BoundsSource>,
    /// The cost of the planned window.
    pub cost: Cost,
    /// The cost of each further window near it.
    pub nearby: Cost,
}

/// The window, precision and time limit to plan for.
#[derive(Clone, Copy)]
struct Aim {
    window: Window,
    bits: u64,
    most_nanos: f64,
}

/// The error for work that would take far longer than planned.
struct Declined;

trait BoundsSource: Send + Sync {
    /// The chance of `window`, with a relative error of at most 2^−`bits`. `None` if it is exactly 0.
    fn chance(&mut self, window: Window, bits: u64, progress: &Progress) -> Result<Option<Ball>, Declined>;
}

impl Contour {
    /// Plans `digits` digits of the chance of `window`. `None` if a pool has a keep, or if it would take over
    /// `most_nanos`, the cost of counting exactly. Planning takes at most a third of that, and at most about
    /// a second.
    pub fn plan(model: &Model, window: Window, digits: usize, most_nanos: f64) -> Option<Self> {
        Self::of_model(model, Aim { window, bits: bits_in(digits), most_nanos })
    }

    fn of_model(model: &Model, Aim { window, bits, most_nanos }: Aim) -> Option<Self> {
        if most_nanos < LEAST_NANOS {
            return None;
        }
        let pools = plain_pools(model, most_nanos)?;
        let cheaper = ALLOWED_NANOS.into_iter().take_while(|&nanos| 4.0 * nanos < most_nanos);
        cheaper.chain([most_nanos]).find_map(|most_nanos| {
            Self::of(&pools, Aim { window, bits, most_nanos }, &mut Allowance::for_work(most_nanos))
        })
    }

    /// The first plan that is cheap enough: all dice on one circle, then with dice set apart, then split by
    /// scale.
    fn of(pools: &[Pool], aim: Aim, allowance: &mut Allowance) -> Option<Self> {
        let is_cheap = |contour: &Self| contour.cost.nanos <= aim.most_nanos;
        let mut next = Some(Bulk::new(pools.to_vec()));
        while let Some(bulk) = next {
            if let Some(contour) = circle_cache::plan(&bulk, aim, allowance).filter(is_cheap) {
                return Some(contour);
            }
            next = bulk.without_smallest(allowance);
        }
        scales::plan(pools, aim, allowance).filter(is_cheap)
    }

    /// Bounds on the chance of any window, with a relative width below 10^−`digits`. `None` if that would
    /// take far longer than planned, as it may for an unreachable window.
    pub fn bounds(&mut self, window: Window, digits: usize, progress: &Progress) -> Option<Bounds<BigUint>> {
        let chance = self.source.chance(window, bits_in(digits), progress).ok()?;
        Some(chance.map_or(Bounds::exact(BigUint::ZERO), |chance| chance.to_bounds()))
    }
}

/// The pools that are not blank. `None` if there are none, if one has a keep or a huge weight, or if they
/// have too many runs of faces to plan for within `most_nanos`.
fn plain_pools(model: &Model, most_nanos: f64) -> Option<Vec<Pool>> {
    let pools = || model.pools().iter().filter(|pool| !pool.is_blank());
    let is_plain = |pool: &Pool| {
        pool.keep.is_none() && pool.die.runs().iter().all(|run| run.weight.bits() <= LONGEST_WEIGHT_BITS)
    };
    let is_quick = choosing_nanos(model.pools()) <= Allowance::for_work(most_nanos).left();
    (model.span() > 0 && is_quick && pools().all(is_plain)).then(|| pools().cloned().collect())
}

/// The time to choose one circle's radius and number of points.
fn choosing_nanos(pools: &[Pool]) -> f64 {
    pools.iter().map(|pool| pool.die.runs().len() as f64).sum::<f64>() * RUN_NANOS
}

/// The bits needed for `digits` digits, plus three because bounds are two-sided and rounded outwards.
fn bits_in(digits: usize) -> u64 {
    (digits as f64 * LOG2_10) as u64 + 3
}
