//! The exact sum by binary splitting, modulo a power of two just above the answer: for many dice.
//!
//! Each term is 2^v times an odd number, and Kummer's theorem gives v. The odd numbers of
//! neighbours are in a ratio of small odd numbers, and those can be divided by modulo 2^bits. So no
//! product grows past the answer, and there is one division, at the end.

use num_bigint::{BigInt, BigUint};

use super::series::Series;
use crate::core::arith::binomial::{Choose, binomial, twos_in_binomial};
use crate::core::arith::natural::Natural;
use crate::core::cost::{Cost, Plan, binomial_words, units};
use crate::core::kernel::Task;
use crate::core::model::Window;
use crate::core::progress::Progress;

/// A stretch of terms is split in a tree until its products have this share of the answer's bits.
const STRETCHES_PER_ANSWER: u64 = 2;
/// One leaf of the splitting tree, with its share of the small products above it.
const LEAF_NANOS: f64 = 450.0;
/// For each answer's length of factors, so many numbers of that length are multiplied.
const PRODUCTS_PER_ANSWER: f64 = 6.0;

/// A stretch of terms, relative to the odd part of the term just after it.
struct Stretch {
    /// Over the denominator: the odd part of the stretch's first term.
    numerator: BigInt,
    denominator: BigInt,
    /// Over the denominator: the sum of its terms.
    sum: BigInt,
}

pub fn plan(task: &Task) -> Option<Plan<Natural>> {
    if task.modulus.is_some() {
        return None;
    }
    super::plan(task, |series| {
        let (terms, width) = (series.last_term() as f64, series.width() as f64);
        let answer = task.sizes.peak(Window::up_to(series.index));
        let rest = series.top(series.last_term() / 2) as f64 - width;
        let leaf_words = binomial_words(rest, width) + (terms + 1.0).log2() / 64.0;
        let leaves =
            (super::binomial_cost(rest, width).repeated(2.0) + Cost::time(LEAF_NANOS)).repeated(terms);
        let products = (terms * leaf_words / answer + 1.0) * PRODUCTS_PER_ANSWER;
        let cost = leaves
            + Cost::new(products * units::product(answer, answer), 20.0 * units::bytes(answer))
            + units::conversion(answer);
        Plan::new(cost, move |progress| Natural::from(&sum(series, &progress)))
    })
}

fn sum(series: Series, progress: &Progress) -> BigUint {
    let bits = series.bit_bound() as u64;
    let mask = (BigInt::ONE << bits) - 1;
    let last_term = series.last_term();
    let choose = Choose::new(series.width());
    let bits_per_term = (series.width() + 1).saturating_mul((series.top(0).max(1).ilog2() + 1).into());
    let stride = (bits / STRETCHES_PER_ANSWER / bits_per_term).max(1);

    let (mut sum, mut denominator) = (BigInt::ZERO, BigInt::ONE);
    for first in (0..last_term).step_by(stride as usize) {
        let stretch = stretch(series, &choose, first, last_term.min(first + stride));
        sum = (sum * stretch.numerator + stretch.sum * &denominator) & &mask;
        denominator = (denominator * stretch.denominator) & &mask;
        progress.report(first.into(), last_term.into());
    }

    let last = binomial(series.dice.into(), last_term) * binomial(series.top(last_term), series.degree);
    let last = if last_term.is_multiple_of(2) { BigInt::from(last) } else { -BigInt::from(last) };
    let before_last = ((sum * inverse_of_odd(&denominator, bits)) & &mask) * odd_part(last.clone());
    ((before_last + last) & mask).into_parts().1
}

/// The terms `first..end`.
fn stretch(series: Series, choose: &Choose, first: u64, end: u64) -> Stretch {
    if end - first == 1 {
        let step = series.step(end);
        let numerator = -odd_part((choose.of(step.above) * end).into());
        let denominator = odd_part((choose.of(step.below) * (series.dice - first)).into());
        let twos = twos_in_binomial(series.dice.into(), first) + twos_in_binomial(step.above, series.degree);
        return Stretch { sum: &numerator << twos, numerator, denominator };
    }
    let middle = first.midpoint(end);
    let (early, late) = (stretch(series, choose, first, middle), stretch(series, choose, middle, end));
    Stretch {
        sum: early.sum * &late.numerator + late.sum * &early.denominator,
        numerator: early.numerator * late.numerator,
        denominator: early.denominator * late.denominator,
    }
}

fn odd_part(number: BigInt) -> BigInt {
    let twos = number.trailing_zeros().unwrap_or(0);
    number >> twos
}

/// Modulo 2^`bits`, by Newton's iteration, which doubles the right bits.
fn inverse_of_odd(odd: &BigInt, bits: u64) -> BigInt {
    if bits <= 1 {
        return BigInt::ONE;
    }
    let mask = (BigInt::ONE << bits) - 1;
    let odd = odd & &mask;
    let rough = inverse_of_odd(&odd, bits.div_ceil(2));
    (((2 - odd * &rough) & &mask) * rough) & mask
}
