//! What the methods for any dice cost: the recurrence, and the product of the pools.
//!
//! Everything is bounded from the pools' outlines; no polynomial is expanded here.

use super::cost::Cost;
use super::fair_costs::passes;
use super::keep_costs;
use super::outline::Outline;
use super::sizes::{self, Sizes, WORD_BYTES};
use super::sparse_sizes::{SPARSE_TERM, WORD_DIVISION, reachable, reachable_in, term_bytes};
use crate::core::arith::modulus::Modulus;
use crate::core::model::pool::Pool;
use crate::core::model::{Model, Window};

const MODULAR_ROW: f64 = 7.0;
const MODULAR_TERM: f64 = 1.7;
const DECIMAL_ROW: f64 = 25.0;
const DECIMAL_ROW_TERM: f64 = 4.0;
/// The division in a linear step, for a word of the count.
const DECIMAL_WORD: f64 = 3.0;
const DECIMAL_WORD_TERM: f64 = 0.5;

/// Deriving the recurrence.
pub fn equation(model: &Model, last: u128) -> Cost {
    Outline::new(model.pools(), last).setup
}

/// The recurrence over every index up to the end of `window`.
pub fn recurrence(model: &Model, window: Window, sizes: Sizes, modulus: Option<Modulus>) -> Cost {
    let outline = Outline::new(model.pools(), window.last);
    let rows = window.last as f64 + 1.0;
    let steps = match modulus {
        Some(modulus) if model.can_count_modulo(modulus) => {
            let passes = passes(modulus);
            Cost::new(
                passes * rows * (MODULAR_ROW + outline.terms * MODULAR_TERM),
                passes * 3.0 * outline.depth * WORD_BYTES,
            )
        }
        _ if outline.fits_decimal_limbs(model, window.last) => {
            let words = sizes.mean(Window { first: 0, ..window });
            let row = DECIMAL_ROW
                + words * DECIMAL_WORD
                + outline.terms * (DECIMAL_ROW_TERM + words * DECIMAL_WORD_TERM);
            sizes::power_digits(sizes.at(0))
                + Cost::time(rows * row)
                + Cost::scattered((outline.depth + 2.0) * sizes::bytes(1.5 * sizes.peak(window.last) + 2.0))
        }
        _ => return sparse_recurrence(model, window, sizes),
    };
    outline.setup + steps
}

/// The exact recurrence of fair dice from the top, down past `window` by its depth, and back up.
/// None if it cannot run on decimal limbs.
pub fn returning_recurrence(model: &Model, window: Window, sizes: Sizes) -> Option<Cost> {
    let outline = Outline::new(model.pools(), window.last);
    let way_down = Window { first: window.first.saturating_sub(outline.depth as u128), ..window };
    let one_way = recurrence(model, way_down.mirrored(model.span()), sizes, None);
    outline.fits_decimal_limbs(model, window.last).then_some(one_way + one_way)
}

pub fn sparse_recurrence(model: &Model, window: Window, sizes: Sizes) -> Cost {
    solution(model.pools(), window.last, sizes) + conversions(model, window, sizes)
}

/// The product of the pools' polynomials.
pub fn pools(model: &Model, window: Window, sizes: Sizes) -> Cost {
    let last = window.last;
    let mut cost = conversions(model, window, sizes);
    let (mut terms, mut span, mut words) = (1.0, 0.0, 0.0);
    for (position, pool) in model.pools().iter().enumerate() {
        let (pool_terms, pool_words) = (reachable_in(pool, last), Sizes::of_pool(pool).peak(last));
        cost = cost + pool_polynomial(pool, last);
        if position > 0 {
            cost.nanos += terms * pool_terms * (SPARSE_TERM + sizes::product(words, pool_words));
        }
        span += pool.reach() as f64 * pool.step as f64;
        terms = (terms * pool_terms).min(span.min(last as f64) + 1.0);
        words += pool_words;
    }
    cost + Cost::scattered(terms * term_bytes(sizes.peak(last)))
}

/// The polynomial of one pool.
pub fn pool_polynomial(pool: &Pool, last: u128) -> Cost {
    if let Some(keep) = pool.keep {
        return keep_costs::polynomial(pool, keep, last);
    }
    let last = last.min(pool.reach() * pool.step);
    let sizes = Sizes::of_pool(pool);
    let (words, sums) = (sizes.peak(last), reachable_in(pool, last));
    if pool.is_few() {
        let all_but_one = reachable_in(&Pool { count: pool.count - 1, ..pool.clone() }, last);
        let faces = reachable_in(&Pool { count: 1, ..pool.clone() }, last);
        return Cost::new(
            (all_but_one + 1.0) * faces * (SPARSE_TERM + sizes::product(words, 1.0)),
            (sums + faces) * term_bytes(words),
        );
    }
    solution(std::slice::from_ref(pool), last, sizes)
        + Cost::new(sums * SPARSE_TERM, sums * term_bytes(words))
}

/// The recurrence on sparse big integers.
fn solution(pools: &[Pool], last: u128, sizes: Sizes) -> Cost {
    let outline = Outline::new(pools, last);
    let rows = pools.iter().map(|pool| reachable_in(pool, last)).product::<f64>().min(last as f64 + 1.0);
    let words = sizes.mean(Window { first: 0, last });
    let term = SPARSE_TERM
        + 3.0 * sizes::product(1.0, 1.0)
        + sizes::product(words, outline.coefficient_bits / 64.0 + 1.0);
    let first = Cost::time(sizes::product_tree(sizes.at(0)));
    let pending = (outline.depth + 1.0).min(rows * outline.terms);
    outline.setup
        + first
        + Cost::new(
            rows * (outline.terms * term + words * WORD_DIVISION),
            pending * term_bytes(sizes.peak(last)),
        )
}

fn conversions(model: &Model, window: Window, sizes: Sizes) -> Cost {
    sizes::conversion(sizes.mean(window)).repeated(reachable(model, window))
}
