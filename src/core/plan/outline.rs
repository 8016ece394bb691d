//! The size of a recurrence, bounded without deriving it.

use super::cost::Cost;
use super::keep_costs;
use super::sizes::{self, Sizes};
use super::sparse_sizes::{EQUATION_SETUP, SPARSE_TERM, reachable_in, term_bytes};
use crate::core::arith::linear_step::{DIVISOR_LIMIT, FACTOR_LIMIT};
use crate::core::arith::powers::log2;
use crate::core::model::Model;
use crate::core::model::pool::Pool;

/// Deriving an equation multiplies, and holds, about so many polynomials for each factor.
const EQUATION_POLYNOMIALS: f64 = 4.0;

/// Bounds on the polynomial D of an [`Equation`](crate::core::kernel::recurrence::equation::Equation),
/// or on one pool's share of it. The recurrence has a term for each of D's.
#[derive(Clone, Copy, Default)]
pub struct Outline {
    pub terms: f64,
    /// The degree, which is how far back the recurrence reaches.
    pub depth: f64,
    pub coefficient_bits: f64,
    lead_bits: f64,
    /// Deriving the equation.
    pub setup: Cost,
}

impl Outline {
    pub fn new(pools: &[Pool], last: u128) -> Self {
        let mut outline = Self { terms: 1.0, ..Self::default() };
        let mut differenced_step = None;
        for pool in pools {
            outline = outline.times(Self::of_pool(pool, last), last);
            // Pools with one step share their factor 1 − x^step.
            if pool.keep.is_none()
                && pool.die.is_shorter_differenced()
                && differenced_step.replace(pool.step) != Some(pool.step)
            {
                let difference = Self { terms: 2.0, depth: pool.step as f64, ..Self::default() };
                outline = outline.times(difference, last);
            }
        }
        outline
    }

    fn of_pool(pool: &Pool, last: u128) -> Self {
        let step = pool.step as f64;
        if let Some(keep) = pool.keep {
            let bits = 64.0 * Sizes::of_pool(pool).total;
            let (terms, depth) = (reachable_in(pool, last), pool.reach() as f64 * step);
            return Self {
                terms,
                depth,
                coefficient_bits: bits,
                lead_bits: 0.0,
                setup: keep_costs::polynomial(pool, keep, last),
            };
        }
        // Terms past the last index are dropped, which leaves nothing of a huge die's 1 − x^f.
        let ends =
            pool.die.runs().iter().flat_map(|run| [run.first, run.last + 1]).map(|face| face as f64 * step);
        let depth = if pool.die.is_shorter_differenced() {
            ends.filter(|&lag| lag <= last as f64).fold(0.0, f64::max)
        } else {
            pool.die.highest() as f64 * step
        };
        let terms = pool.die.term_count() as f64;
        let heaviest = pool.die.runs().iter().map(|run| log2(&run.weight)).fold(0.0, f64::max);
        let lead_bits = log2(pool.die.lowest_weight());
        Self {
            terms,
            depth,
            coefficient_bits: heaviest + terms.log2() / 2.0,
            lead_bits,
            setup: Cost::time(EQUATION_SETUP),
        }
    }

    fn times(self, factor: Self, last: u128) -> Self {
        let depth = (self.depth + factor.depth).min(last as f64);
        let terms = (self.terms * factor.terms).min(depth + 1.0);
        let coefficient_bits = self.coefficient_bits + factor.coefficient_bits;
        let product =
            SPARSE_TERM + sizes::product(self.coefficient_bits / 64.0, factor.coefficient_bits / 64.0);
        let nanos = self.setup.nanos
            + factor.setup.nanos
            + EQUATION_POLYNOMIALS * self.terms * factor.terms * product;
        let memory = factor.setup.memory
            + self.setup.memory.max(EQUATION_POLYNOMIALS * terms * term_bytes(coefficient_bits / 64.0));
        Self {
            terms,
            depth,
            coefficient_bits,
            lead_bits: self.lead_bits + factor.lead_bits,
            setup: Cost::new(nanos, memory),
        }
    }

    /// The factors of a step are a few times D's coefficients times the span.
    pub fn fits_decimal_limbs(&self, model: &Model, last: u128) -> bool {
        self.coefficient_bits + (4.0 * model.span() as f64 + self.depth).log2()
            < f64::from(FACTOR_LIMIT.ilog2())
            && self.lead_bits + (last as f64).log2() < f64::from(DIVISOR_LIMIT.ilog2())
    }
}
