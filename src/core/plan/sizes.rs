//! How long the counts are, and what arithmetic on numbers of that length costs.
//!
//! Lengths are in 64-bit words and times in nanoseconds, as in all of the planner. The times were
//! measured with `cargo bench --bench methods`.

use num_bigint::BigUint;
use num_integer::Integer;

use super::cost::Cost;
use crate::core::arith::powers::log2;
use crate::core::model::pool::Pool;
use crate::core::model::{Model, Window};

pub const WORD_BYTES: f64 = 8.0;
pub const DIGITS_PER_WORD: f64 = 19.27;
/// A number's header, and what the allocator adds.
const NUMBER_BYTES: f64 = 56.0;
const ALLOCATION: f64 = 20.0;
const WORD_PRODUCT: f64 = 0.85;
const WORD_SUM: f64 = 0.35;
/// Products are quadratic up to this length, and then grow with [`FAST_PRODUCT_EXPONENT`].
const SCHOOLBOOK_WORDS: f64 = 32.0;
const FAST_PRODUCT_EXPONENT: f64 = 1.56;
/// Writing a number in decimal, in products of its length.
const PRODUCTS_PER_CONVERSION: f64 = 2.5;

/// Upper bounds on the length of the counts of some dice.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// The length of the number of all rolls.
    pub total: f64,
    /// The length of the factor that all counts have in common.
    pub shared: f64,
    /// The length of a(0).
    first: f64,
    /// How much longer a count can be than fair dice would make it, for each index.
    growth: f64,
    dice: f64,
    /// The span, if the counts are symmetric.
    symmetric_over: Option<u128>,
}

impl Sizes {
    pub fn of(model: &Model) -> Self {
        Self { symmetric_over: model.is_fair().then_some(model.span()), ..Self::of_pools(model.pools()) }
    }

    pub fn of_pool(pool: &Pool) -> Self {
        Self::of_pools(std::slice::from_ref(pool))
    }

    pub fn of_pools(pools: &[Pool]) -> Self {
        let mut sizes =
            Self { total: 0.0, shared: 0.0, first: 0.0, growth: 0.0, dice: 0.0, symmetric_over: None };
        for pool in pools {
            let (count, die) = (pool.count as f64, log2(&pool.die.weight()) / 64.0);
            sizes.total += count * die;
            sizes.dice += count;
            if !pool.die.is_fair() || pool.keep.is_some() {
                sizes.first +=
                    count * if pool.keep.is_some() { die } else { log2(pool.die.lowest_weight()) / 64.0 };
                let common =
                    pool.die.runs().iter().fold(BigUint::ZERO, |common, run| common.gcd(&run.weight));
                sizes.shared += count * log2(&common) / 64.0;
                sizes.growth = sizes.growth.max(die);
            }
        }
        sizes
    }

    /// A die's polynomial is at most its lowest weight over 1 − weight · x, so that
    /// a(n) ≤ a(0) · weight^n · C(n + d, n).
    pub fn at(self, index: u128) -> f64 {
        let n = self.symmetric_over.map_or(index, |span| index.min(span - index)) as f64;
        self.total.min(self.first + n * self.growth + binomial_words(n, self.dice)).max(1.0)
    }

    pub fn mean(self, window: Window) -> f64 {
        window.samples().map(|index| self.at(index)).sum::<f64>() / window.samples().len() as f64
    }

    /// The longest count up to `last`.
    pub fn peak(self, last: u128) -> f64 {
        self.at(self.symmetric_over.map_or(last, |span| last.min(span / 2)))
    }
}

/// The length of C(a + b, a).
pub fn binomial_words(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 {
        return 0.0;
    }
    (a * (b / a).ln_1p() + b * (a / b).ln_1p()) / (64.0 * std::f64::consts::LN_2)
}

pub fn bytes(words: f64) -> f64 {
    NUMBER_BYTES + WORD_BYTES * words
}

/// Adding in place.
pub fn addition(words: f64) -> f64 {
    5.0 + WORD_SUM * words
}

pub fn product(left: f64, right: f64) -> f64 {
    let (short, long) = (left.min(right).max(1.0), left.max(right));
    let effective = if short <= SCHOOLBOOK_WORDS {
        short
    } else {
        SCHOOLBOOK_WORDS * (short / SCHOOLBOOK_WORDS).powf(FAST_PRODUCT_EXPONENT - 1.0)
    };
    ALLOCATION + WORD_PRODUCT * effective * long
}

/// Raising to a power, or multiplying in a tree, with a result of this length.
pub fn product_tree(words: f64) -> f64 {
    2.0 * product(words / 2.0, words / 2.0)
}

/// Writing a big integer in decimal.
pub fn conversion(words: f64) -> Cost {
    Cost::new(PRODUCTS_PER_CONVERSION * product(words, words), 10.0 * WORD_BYTES * words)
}

/// Computing a power and its digits.
pub fn power_digits(words: f64) -> Cost {
    Cost::time(product_tree(words)) + conversion(words)
}
