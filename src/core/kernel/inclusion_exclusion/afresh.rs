//! The exact sum, with each term's large binomial computed on its own.

use num_bigint::BigUint;

use super::series::Series;
use crate::core::arith::binomial::Choose;
use crate::core::progress::Progress;

pub fn sum(series: Series, progress: &Progress) -> BigUint {
    let spread = Choose::new(series.degree);
    let last_term = series.last_term();
    let mut chosen = BigUint::ONE;
    let (mut included, mut excluded) = (BigUint::ZERO, BigUint::ZERO);
    for k in 0..=last_term {
        let side = if k.is_multiple_of(2) { &mut included } else { &mut excluded };
        *side += spread.of(series.top(k)) * &chosen;
        chosen = chosen * (series.dice - k) / (k + 1);
        progress.report(k.into(), last_term.into());
    }
    included - excluded
}
