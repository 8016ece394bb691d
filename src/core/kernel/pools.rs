//! Unlike dice: each pool's own polynomial, and the convolution of them all.
//!
//! Cost: one multiplication for each pair of sums, so this wins where the pools are few or their
//! sums lie far apart.

use super::keep;
use super::recurrence::equation::{Equation, Factor};
use super::recurrence::sparse::Solution;
use crate::core::arith::polynomial::{Monomial, Polynomial};
use crate::core::model::pool::Pool;
use crate::core::progress::Progress;

/// The counts of all the pools together, as far as index `last`.
pub fn product(pools: &[Pool], last: u128, mut progress: Progress) -> Polynomial {
    let polynomials = pools.iter().enumerate().map(|(position, pool)| {
        polynomial(pool, last, &progress.take(1.0 / (pools.len() - position) as f64))
    });
    polynomials.reduce(|product, next| product.times(&next, last)).unwrap_or_else(Polynomial::one)
}

/// The counts of one pool, as far as index `last`.
pub fn polynomial(pool: &Pool, last: u128, progress: &Progress) -> Polynomial {
    let last = last.min(pool.reach() * pool.step);
    if pool.keep.is_none() && pool.is_few() {
        let die = pool.die.up_to(last / pool.step.max(1)).polynomial(pool.step, false);
        return (0..pool.count).fold(Polynomial::one(), |product, _| product.times(&die, last));
    }
    let Some(keep) = pool.keep else {
        let solution = Solution::new(Equation::of_product(&factors_of(pool, last), last), last);
        return solution.inspect(|term| progress.report(term.exponent, last)).collect();
    };
    let unscaled = keep::polynomial(&pool.die, pool.count, keep, last / pool.step, progress);
    unscaled.into_terms().map(|term| Monomial::new(term.exponent * pool.step, term.coefficient)).collect()
}

/// The same product, left as powers of short polynomials for the recurrence.
pub fn factors(pools: &[Pool], last: u128) -> Vec<Factor> {
    pools.iter().flat_map(|pool| factors_of(pool, last)).collect()
}

fn factors_of(pool: &Pool, last: u128) -> Vec<Factor> {
    if pool.keep.is_some() {
        return vec![Factor { base: polynomial(pool, last, &Progress::default()), exponent: 1 }];
    }
    let differenced = pool.die.is_shorter_differenced();
    let exponent = i128::from(pool.count);
    let mut factors = vec![Factor { base: pool.die.polynomial(pool.step, differenced), exponent }];
    if differenced {
        let base = Polynomial::from_iter([Monomial::new(0, 1), Monomial::new(pool.step, -1)]);
        factors.push(Factor { base, exponent: -exponent });
    }
    factors
}
