//! What it costs to keep only some of a pool's dice.

use super::cost::Cost;
use super::sizes::{self, Sizes, binomial_words};
use super::sparse_sizes::{EQUATION_SETUP, SPARSE_TERM, WORD_DIVISION, multisets, reachable_in, term_bytes};
use crate::core::model::pool::{End, Keep, Pool};

pub fn polynomial(pool: &Pool, keep: Keep, last: u128) -> Cost {
    let last = last.min(pool.reach() * pool.step);
    let words = Sizes::of_pool(pool).peak(last);
    let (kept, sums) = (keep.count as f64, reachable_in(pool, last));
    let differenced = pool.die.is_shorter_differenced();
    let weights = 2.0 * sizes::product(words, binomial_words(kept, (pool.count - keep.count) as f64));
    let mut runs = pool.die.runs().to_vec();
    if keep.end == End::Highest {
        runs.reverse();
    }
    // From the best run to the worst, the polynomial of the better faces grows.
    let (mut cost, mut better_terms) = (Cost::default(), 1.0);
    for run in runs {
        better_terms += if differenced { 1.0 } else { run.len() as f64 };
        let power_terms = multisets(kept / 2.0, better_terms).min(sums / 2.0 + kept);
        let power_term = better_terms * (SPARSE_TERM + sizes::product(words, 1.0)) + words * WORD_DIVISION;
        let power = EQUATION_SETUP / 4.0 * better_terms + weights + power_terms * power_term;
        let faces = (last / pool.step + 1).saturating_sub(run.first as u128).min(run.len().into()) as f64;
        cost = cost
            + Cost::new(
                faces * (2.0 * sizes::product_tree(words) + kept * power),
                faces * 2.0 * term_bytes(words),
            );
    }
    cost + Cost::new(kept * sums * (SPARSE_TERM + sizes::addition(words)), 2.0 * sums * term_bytes(words))
}
