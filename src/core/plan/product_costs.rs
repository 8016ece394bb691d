//! What the methods for any dice cost: the recurrence, and the product of the pools.
//!
//! Everything is bounded from the pools' outlines; no polynomial is expanded here.

use super::cost::Cost;
use super::fair_costs::passes;
use super::sizes::{self, Sizes, WORD_BYTES, binomial_words};
use crate::core::arith::linear_step::{DIVISOR_LIMIT, FACTOR_LIMIT};
use crate::core::arith::modulus::Modulus;
use crate::core::arith::powers::log2;
use crate::core::dice::pool::Pool;
use crate::core::dice::shape::{Shape, Window};

/// Finding or adding a term of a sparse polynomial.
const SPARSE_TERM: f64 = 70.0;
/// What a term takes in a sparse polynomial, beside its number.
const SPARSE_TERM_BYTES: f64 = 48.0;
/// Deriving the equation of one small polynomial.
const EQUATION_SETUP: f64 = 1500.0;
const MODULAR_ROW: f64 = 7.0;
const MODULAR_TERM: f64 = 1.7;
const DECIMAL_ROW: f64 = 25.0;
const DECIMAL_ROW_TERM: f64 = 4.0;
/// The division in a linear step, for a word of the count.
const DECIMAL_WORD: f64 = 3.0;
const DECIMAL_WORD_TERM: f64 = 0.5;
/// Dividing a big integer by a word, for each word of it.
const WORD_DIVISION: f64 = 3.5;

/// Bounds on the recurrence of some pools.
struct Outline {
    terms: f64,
    depth: f64,
    /// Of the coefficients that do not depend on n.
    factor_bits: f64,
    lead_bits: f64,
    setup: Cost,
}

impl Outline {
    fn new(pools: &[Pool], last: u128) -> Self {
        let cells = last as f64 + 1.0;
        let mut outline =
            Self { terms: 1.0, depth: 0.0, factor_bits: 0.0, lead_bits: 0.0, setup: Cost::default() };
        let mut differenced_steps: Vec<u128> = Vec::new();
        for pool in pools {
            let step = pool.step as f64;
            let (mut terms, mut degree) = (pool.die.term_count() as f64, pool.die.highest() as f64 * step);
            if pool.keep.is_some() {
                (terms, degree) = (reachable_in(pool, last), pool.reach() as f64 * step);
                outline.factor_bits += 64.0 * Sizes::of_pools(std::slice::from_ref(pool)).total;
                outline.setup = outline.setup + pool_polynomial(pool, last);
            } else {
                let heaviest = pool.die.runs().iter().map(|run| log2(&run.weight)).fold(0.0, f64::max);
                outline.factor_bits += heaviest + terms.log2() / 2.0;
                outline.lead_bits += log2(&pool.die.runs()[0].weight);
            }
            if pool.keep.is_none() && pool.die.is_shorter_differenced() {
                degree += step;
                if differenced_steps.last() != Some(&pool.step) {
                    differenced_steps.push(pool.step);
                    (terms, degree) = (2.0 * terms, degree + step);
                }
            }
            let words = outline.factor_bits / 64.0;
            let products = 3.0 * outline.terms * terms * (SPARSE_TERM + sizes::product(words, 1.0));
            outline.setup = outline.setup + Cost::time(EQUATION_SETUP + products);
            // Lags past the last index are dropped, which leaves only the 1 of 1 − x for huge dice.
            outline.depth += if pool.die.is_fair() && pool.keep.is_none() && degree > cells + 2.0 * step {
                step
            } else {
                degree
            };
            outline.depth = outline.depth.min(cells);
            outline.terms = (outline.terms * terms).min(outline.depth + 1.0);
        }
        let first = sizes::power_digits(Sizes::of_pools(pools).at(0));
        outline.setup = outline.setup
            + first
            + Cost::new(0.0, 4.0 * outline.terms * term_bytes(outline.factor_bits / 64.0));
        outline
    }

    fn fits_decimal_limbs(&self, pools: &[Pool], last: u128) -> bool {
        let span: f64 = pools.iter().map(|pool| pool.reach() as f64 * pool.step as f64).sum();
        self.factor_bits + (4.0 * span + self.depth).log2() < f64::from(FACTOR_LIMIT.ilog2())
            && self.lead_bits + (last as f64).log2() < f64::from(DIVISOR_LIMIT.ilog2())
    }
}

/// Whether the exact recurrence can run on decimal limbs as far as `last`.
pub fn fits_decimal_limbs(shape: &Shape, last: u128) -> bool {
    Outline::new(shape.pools(), last).fits_decimal_limbs(shape.pools(), last)
}

/// Deriving the recurrence.
pub fn equation(shape: &Shape, last: u128) -> Cost {
    Outline::new(shape.pools(), last).setup
}

/// The recurrence over every index up to the end of `window`.
pub fn recurrence(shape: &Shape, window: Window, sizes: Sizes, modulus: Option<Modulus>) -> Cost {
    let outline = Outline::new(shape.pools(), window.last);
    let rows = window.last as f64 + 1.0;
    let steps = match modulus {
        Some(modulus) if shape.is_fair() => {
            let passes = passes(modulus);
            Cost::new(
                passes * rows * (MODULAR_ROW + outline.terms * MODULAR_TERM),
                passes * 3.0 * outline.depth * WORD_BYTES,
            )
        }
        _ if outline.fits_decimal_limbs(shape.pools(), window.last) => {
            let words = sizes.mean(Window { first: 0, ..window });
            let row = DECIMAL_ROW
                + words * DECIMAL_WORD
                + outline.terms * (DECIMAL_ROW_TERM + words * DECIMAL_WORD_TERM);
            Cost::new(rows * row, (outline.depth + 20.0) * sizes::bytes(1.5 * sizes.peak(window.last) + 2.0))
        }
        _ => return sparse_recurrence(shape, window, sizes),
    };
    outline.setup + steps
}

pub fn sparse_recurrence(shape: &Shape, window: Window, sizes: Sizes) -> Cost {
    solution(shape.pools(), window.last, sizes) + conversions(shape, window, sizes)
}

/// The product of the pools' polynomials.
pub fn pools(shape: &Shape, window: Window, sizes: Sizes) -> Cost {
    let last = window.last;
    let mut cost = conversions(shape, window, sizes);
    let (mut terms, mut span, mut words) = (1.0, 0.0, 0.0);
    for (position, pool) in shape.pools().iter().enumerate() {
        let (pool_terms, pool_words) =
            (reachable_in(pool, last), Sizes::of_pools(std::slice::from_ref(pool)).peak(last));
        cost = cost + pool_polynomial(pool, last);
        if position > 0 {
            cost.nanos += terms * pool_terms * (SPARSE_TERM + sizes::product(words, pool_words));
        }
        span += pool.reach() as f64 * pool.step as f64;
        terms = (terms * pool_terms).min(span.min(last as f64) + 1.0);
        words += pool_words;
    }
    cost + Cost::new(0.0, terms * term_bytes(sizes.peak(last)))
}

/// The polynomial of one pool.
pub fn pool_polynomial(pool: &Pool, last: u128) -> Cost {
    let alone = std::slice::from_ref(pool);
    let last = last.min(pool.reach() * pool.step);
    let sizes = Sizes::of_pools(alone);
    let (words, sums) = (sizes.peak(last), reachable_in(pool, last));
    let Some(keep) = pool.keep else {
        return solution(alone, last, sizes) + Cost::new(sums * SPARSE_TERM, sums * term_bytes(words));
    };
    let (kept, die_terms) = (keep.count as f64, pool.die.term_count() as f64);
    let faces = (pool.die.value_count() as f64).min((last / pool.step) as f64 + 1.0);
    let power_terms = multisets(kept / 2.0, die_terms).min(sums / 2.0 + kept);
    let power_term = die_terms * (SPARSE_TERM + sizes::product(words, 1.0)) + words * WORD_DIVISION;
    let weights = 2.0 * sizes::product(words, binomial_words(kept, (pool.count - keep.count) as f64));
    let power = EQUATION_SETUP / 4.0 * die_terms + weights + power_terms * power_term;
    let prefix_sums = kept * sums * (SPARSE_TERM + sizes::addition(words));
    Cost::new(
        faces * (2.0 * sizes::product_tree(words) + kept * power) + prefix_sums,
        2.0 * (sums + faces) * term_bytes(words),
    )
}

/// At most so many sums of `shape` lie in `window`.
pub fn reachable(shape: &Shape, window: Window) -> f64 {
    shape.pools().iter().map(|pool| reachable_in(pool, window.last)).product::<f64>().min(window.len() as f64)
}

/// The recurrence on sparse big integers.
fn solution(pools: &[Pool], last: u128, sizes: Sizes) -> Cost {
    let outline = Outline::new(pools, last);
    let rows = pools.iter().map(|pool| reachable_in(pool, last)).product::<f64>().min(last as f64 + 1.0);
    let words = sizes.mean(Window { first: 0, last });
    let term = SPARSE_TERM
        + 3.0 * sizes::product(1.0, 1.0)
        + sizes::product(words, outline.factor_bits / 64.0 + 1.0);
    let pending = (outline.depth + 1.0).min(rows * outline.terms);
    outline.setup
        + Cost::new(
            rows * (outline.terms * term + words * WORD_DIVISION),
            pending * term_bytes(sizes.peak(last)),
        )
}

fn conversions(shape: &Shape, window: Window, sizes: Sizes) -> Cost {
    sizes::conversion(sizes.mean(window)).repeated(reachable(shape, window))
}

fn reachable_in(pool: &Pool, last: u128) -> f64 {
    let positions = pool.reach().min(last / pool.step.max(1)) as f64 + 1.0;
    positions.min(multisets(pool.kept() as f64, pool.die.value_count() as f64))
}

/// C(size + kinds − 1, size), or infinity where that is more than can be counted.
fn multisets(size: f64, kinds: f64) -> f64 {
    let (few, many) = (size.min(kinds - 1.0), size.max(kinds - 1.0));
    if few > 128.0 {
        return f64::INFINITY;
    }
    (1..=few.ceil() as u32).map(|factor| many / f64::from(factor) + 1.0).product()
}

fn term_bytes(words: f64) -> f64 {
    SPARSE_TERM_BYTES + sizes::bytes(words)
}
