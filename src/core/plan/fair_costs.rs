//! What the classic methods and inclusion-exclusion cost.

use super::cost::Cost;
use super::sizes::{self, Sizes, WORD_BYTES, binomial_words};
use crate::core::arith::modulus::Modulus;
use crate::core::kernel::algorithm::Classic;
use crate::core::kernel::inclusion_exclusion::series::{Difference, Series};
use crate::core::kernel::inclusion_exclusion::{InclusionExclusion, Summation};
use crate::core::model::{Uniform, Window};

const MODULAR_ADDITION: f64 = 1.0;
const MODULAR_PRODUCT: f64 = 2.2;
/// Beyond the cache, a pass over big counts waits for memory, so long for each word.
const CACHE_BYTES: f64 = 16e6;
const UNCACHED_WORD: f64 = 0.7;
/// Handing one stored count on.
const STORED_ROW: f64 = 30.0;
/// Splitting a modulus, and inverting once in it.
const MODULAR_SETUP: f64 = 700.0;
/// One word of factors above the line and one below, under a modulus.
const FACTOR_WORD: f64 = 2.5;
const WIDE_FACTOR_WORD: f64 = 20.0;
/// Cancelling the primes of one factor of a binomial.
const CANCELLED_FACTOR: f64 = 9.0;
/// One leaf of the splitting tree, with its share of the small products above it.
const SPLITTING_LEAF: f64 = 450.0;
/// Splitting multiplies, for each answer's length of factors, so many numbers of that length.
const SPLITTING_PRODUCTS: f64 = 6.0;

pub fn classic(
    classic: Classic,
    uniform: Uniform,
    window: Window,
    sizes: Sizes,
    modulus: Option<Modulus>,
) -> Cost {
    let (dice, cells) = (uniform.dice as f64, window.last as f64 + 1.0);
    let faces = (uniform.faces as f64).min(cells);
    let words = if modulus.is_some() { 0.0 } else { sizes.mean(Window { first: 0, ..window }) };
    // The array grows by f − 1 cells a die until it is full, and its counts grow with it.
    let growing_dice = dice.min(cells / (uniform.faces - 1) as f64);
    let updates = cells * (dice - growing_dice / 2.0);
    let addition = if modulus.is_some() { MODULAR_ADDITION } else { sizes::addition(0.75 * words) };
    let work = match classic {
        Classic::Rolling => updates * faces * addition,
        Classic::SlidingWindow if cells * words * WORD_BYTES > CACHE_BYTES => {
            updates * 2.0 * (addition + words * UNCACHED_WORD)
        }
        Classic::SlidingWindow => updates * 2.0 * addition,
        Classic::Convolution => {
            let product =
                if modulus.is_some() { MODULAR_PRODUCT } else { sizes::product(words / 2.0, words / 2.0) };
            // Levels that reach the last cell take half a square of products; the rest, a third in all.
            let full_levels = (dice / growing_dice).log2();
            cells * (cells * (full_levels / 2.0 + 1.0 / 3.0) + faces) * (product + addition)
        }
    };
    let (cell_bytes, conversion) = match modulus {
        Some(_) => (WORD_BYTES, Cost::default()),
        None => (sizes::bytes(1.5 * words), sizes::conversion(sizes.mean(window))),
    };
    let arrays = if matches!(classic, Classic::Convolution) { 2.0 } else { 1.0 };
    Cost::new(work, arrays * cells * cell_bytes)
        + (conversion + Cost::time(STORED_ROW)).repeated(window.len() as f64)
}

/// The sum of the counts in `window`.
pub fn inclusion_exclusion(method: InclusionExclusion, window: Window, sizes: Sizes) -> Cost {
    let Difference { whole, excess } = Difference::new(method.uniform, window);
    let cost = |series: Series| match method.summation {
        Summation::Afresh => afresh(series) + sizes::conversion(sizes.peak(series.index)),
        Summation::Splitting => splitting(series, sizes.peak(series.index)),
        Summation::Modular(modulus) => modular(series, modulus),
    };
    cost(whole) + excess.map(cost).unwrap_or_default()
}

/// C(a + b, a).
fn binomial(a: f64, b: f64) -> Cost {
    let (factors, words) = (a.min(b), binomial_words(a, b));
    Cost::new(
        factors * CANCELLED_FACTOR + sizes::product_tree(words),
        factors * 2.0 * WORD_BYTES + 4.0 * sizes::bytes(words),
    )
}

fn afresh(series: Series) -> Cost {
    let terms = series.last_term() as f64 + 1.0;
    let middle = series.last_term() / 2;
    let rest = (series.top(middle) - u128::from(series.degree)) as f64;
    let chosen = binomial_words(middle as f64, (series.dice - middle) as f64);
    let product = sizes::product(chosen, binomial_words(rest, series.degree as f64));
    (binomial(rest, series.degree as f64) + Cost::time(product + 2.0 * sizes::product(chosen, 1.0)))
        .repeated(terms)
}

fn splitting(series: Series, answer: f64) -> Cost {
    let (terms, width) = (series.last_term() as f64, series.width() as f64);
    let rest = series.top(series.last_term() / 2) as f64 - width;
    let leaf_words = binomial_words(rest, width) + (terms + 1.0).log2() / 64.0;
    let leaves = (binomial(rest, width).repeated(2.0) + Cost::time(SPLITTING_LEAF)).repeated(terms);
    let products = (terms * leaf_words / answer + 1.0) * SPLITTING_PRODUCTS;
    leaves
        + Cost::new(products * sizes::product(answer, answer), 20.0 * sizes::bytes(answer))
        + sizes::conversion(answer)
}

fn modular(series: Series, modulus: Modulus) -> Cost {
    let terms = series.last_term() as f64;
    let largest = series.top(0).max(series.dice.into());
    let last_width = (series.index % u128::from(series.faces)).min(series.degree.into()) as f64;
    let factors = terms * (series.width() as f64 + 1.0) + last_width;
    let per_factor = match 64 / (largest.ilog2() + 1) {
        0 => WIDE_FACTOR_WORD,
        per_word => FACTOR_WORD / f64::from(per_word) + 0.3,
    };
    Cost::time(MODULAR_SETUP + passes(modulus) * (factors * per_factor + terms * 2.0 * FACTOR_WORD))
}

/// About how many parts a modulus splits into: its small primes, and one for whatever is left.
pub fn passes(modulus: Modulus) -> f64 {
    let Ok(mut rest) = u64::try_from(modulus.get()) else {
        return 1.0;
    };
    let mut parts = 0.0;
    for prime in [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47] {
        parts += f64::from(rest.is_multiple_of(prime));
        while rest.is_multiple_of(prime) {
            rest /= prime;
        }
    }
    (parts + f64::from(rest > 1)).max(1.0)
}
