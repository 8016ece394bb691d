//! What the methods for any dice cost: the recurrence, and the product of the pools.
//!
//! Everything is bounded from the pools' outlines; no polynomial is expanded here.

use super::cost::Cost;
use super::fair_costs::passes;
use super::sizes::{self, Sizes, WORD_BYTES, binomial_words};
use crate::core::arith::linear_step::{DIVISOR_LIMIT, FACTOR_LIMIT};
use crate::core::arith::modulus::Modulus;
use crate::core::arith::powers::log2;
use crate::core::dice::pool::{End, Keep, Pool};
use crate::core::dice::shape::{Shape, Window};

/// Finding or adding a term of a sparse polynomial.
const SPARSE_TERM: f64 = 70.0;
/// What a term takes in a sparse polynomial, beside its number.
const SPARSE_TERM_BYTES: f64 = 48.0;
/// Deriving the equation of one small polynomial.
const EQUATION_SETUP: f64 = 1500.0;
/// Deriving an equation multiplies, and holds, about so many polynomials for each factor.
const EQUATION_POLYNOMIALS: f64 = 4.0;
const MODULAR_ROW: f64 = 7.0;
const MODULAR_TERM: f64 = 1.7;
const DECIMAL_ROW: f64 = 25.0;
const DECIMAL_ROW_TERM: f64 = 4.0;
/// The division in a linear step, for a word of the count.
const DECIMAL_WORD: f64 = 3.0;
const DECIMAL_WORD_TERM: f64 = 0.5;
/// Dividing a big integer by a word, for each word of it.
const WORD_DIVISION: f64 = 3.5;

/// Bounds on the polynomial D of an [`Equation`](crate::core::method::recurrence::equation::Equation),
/// or on one pool's share of it. The recurrence has a term for each of D's.
#[derive(Clone, Copy)]
struct Outline {
    terms: f64,
    /// The degree, which is how far back the recurrence reaches.
    depth: f64,
    coefficient_bits: f64,
    lead_bits: f64,
    /// Deriving the equation.
    setup: Cost,
}

impl Outline {
    fn new(pools: &[Pool], last: u128) -> Self {
        let mut outline =
            Self { terms: 1.0, depth: 0.0, coefficient_bits: 0.0, lead_bits: 0.0, setup: Cost::default() };
        let mut differenced_step = None;
        for pool in pools {
            outline = outline.times(Self::of_pool(pool, last), last);
            // Pools with one step share their factor 1 − x^step.
            if pool.keep.is_none()
                && pool.die.is_shorter_differenced()
                && differenced_step.replace(pool.step) != Some(pool.step)
            {
                let difference = Self {
                    terms: 2.0,
                    depth: pool.step as f64,
                    coefficient_bits: 0.0,
                    lead_bits: 0.0,
                    setup: Cost::default(),
                };
                outline = outline.times(difference, last);
            }
        }
        outline
    }

    fn of_pool(pool: &Pool, last: u128) -> Self {
        let step = pool.step as f64;
        if pool.keep.is_some() {
            let bits = 64.0 * Sizes::of_pool(pool).total;
            let (terms, depth) = (reachable_in(pool, last), pool.reach() as f64 * step);
            return Self {
                terms,
                depth,
                coefficient_bits: bits,
                lead_bits: 0.0,
                setup: pool_polynomial(pool, last),
            };
        }
        // Terms past the last index are dropped, which leaves nothing of a huge die's 1 − x^f.
        let ends =
            pool.die.runs().iter().flat_map(|run| [run.first, run.last + 1]).map(|face| face as f64 * step);
        let depth = match pool.die.is_shorter_differenced() {
            true => ends.filter(|&lag| lag <= last as f64).fold(0.0, f64::max),
            false => pool.die.highest() as f64 * step,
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
    fn fits_decimal_limbs(&self, shape: &Shape, last: u128) -> bool {
        self.coefficient_bits + (4.0 * shape.span() as f64 + self.depth).log2()
            < f64::from(FACTOR_LIMIT.ilog2())
            && self.lead_bits + (last as f64).log2() < f64::from(DIVISOR_LIMIT.ilog2())
    }
}

/// Whether the exact recurrence can run on decimal limbs as far as `last`.
pub fn fits_decimal_limbs(shape: &Shape, last: u128) -> bool {
    Outline::new(shape.pools(), last).fits_decimal_limbs(shape, last)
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
        Some(modulus) if shape.can_count_modulo(modulus) => {
            let passes = passes(modulus);
            Cost::new(
                passes * rows * (MODULAR_ROW + outline.terms * MODULAR_TERM),
                passes * 3.0 * outline.depth * WORD_BYTES,
            )
        }
        _ if outline.fits_decimal_limbs(shape, window.last) => {
            let words = sizes.mean(Window { first: 0, ..window });
            let row = DECIMAL_ROW
                + words * DECIMAL_WORD
                + outline.terms * (DECIMAL_ROW_TERM + words * DECIMAL_WORD_TERM);
            sizes::power_digits(sizes.at(0))
                + Cost::time(rows * row)
                + Cost::scattered((outline.depth + 2.0) * sizes::bytes(1.5 * sizes.peak(window.last) + 2.0))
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
    let alone = std::slice::from_ref(pool);
    let last = last.min(pool.reach() * pool.step);
    let sizes = Sizes::of_pools(alone);
    let (words, sums) = (sizes.peak(last), reachable_in(pool, last));
    if pool.keep.is_none() && pool.is_few() {
        let all_but_one = reachable_in(&Pool { count: pool.count - 1, ..pool.clone() }, last);
        let faces = reachable_in(&Pool { count: 1, ..pool.clone() }, last);
        return Cost::new(
            (all_but_one + 1.0) * faces * (SPARSE_TERM + sizes::product(words, 1.0)),
            (sums + faces) * term_bytes(words),
        );
    }
    let Some(keep) = pool.keep else {
        return solution(alone, last, sizes) + Cost::new(sums * SPARSE_TERM, sums * term_bytes(words));
    };
    keeping(pool, keep, last, words)
}

fn keeping(pool: &Pool, keep: Keep, last: u128, words: f64) -> Cost {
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
