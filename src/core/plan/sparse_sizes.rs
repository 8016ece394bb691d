//! How many sums dice can reach, and what a term of a sparse polynomial costs.

use super::sizes;
use crate::core::model::die::Run;
use crate::core::model::pool::Pool;
use crate::core::model::{Model, Window};

/// Finding or adding a term of a sparse polynomial.
pub const SPARSE_TERM: f64 = 70.0;
/// What a term takes in a sparse polynomial, beside its number.
const SPARSE_TERM_BYTES: f64 = 48.0;
/// Deriving the equation of one small polynomial.
pub const EQUATION_SETUP: f64 = 1500.0;
/// Dividing a big integer by a word, for each word of it.
pub const WORD_DIVISION: f64 = 3.5;

/// At most so many sums of `model` lie in `window`.
pub fn reachable(model: &Model, window: Window) -> f64 {
    model.pools().iter().map(|pool| reachable_in(pool, window.last)).product::<f64>().min(window.len() as f64)
}

pub fn reachable_in(pool: &Pool, last: u128) -> f64 {
    let positions = pool.reach().min(last / pool.step.max(1)) as f64 + 1.0;
    let (kept, runs) = (pool.kept() as f64, pool.die.runs());
    // Once it is fixed how many dice fall in each run, the sums lie close together.
    let widest_run = runs.iter().map(Run::len).max().unwrap_or(1) as f64;
    let by_runs = multisets(kept, runs.len() as f64) * (kept * (widest_run - 1.0) + 1.0);
    positions.min(by_runs).min(multisets(kept, pool.die.value_count() as f64))
}

/// C(size + kinds − 1, size), or infinity where that is more than can be counted.
pub fn multisets(size: f64, kinds: f64) -> f64 {
    let (few, many) = (size.min(kinds - 1.0), size.max(kinds - 1.0));
    if few > 128.0 {
        return f64::INFINITY;
    }
    (1..=few.ceil() as u32).map(|factor| many / f64::from(factor) + 1.0).product()
}

pub fn term_bytes(words: f64) -> f64 {
    SPARSE_TERM_BYTES + sizes::bytes(words)
}
