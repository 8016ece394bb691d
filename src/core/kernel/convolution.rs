//! Recursive convolution.
//!
//! The counts for d dice are those for d/2 dice convolved with themselves, and with one more die
//! if d is odd: P(d) = P(d/2)² · P(d mod 2). The recursion is log d deep.
//!
//! Cost: about last² / 2 multiplications at each level that reaches `last`, and 2 · `last` counts
//! in memory.

use crate::core::arith::ring::Ring;
use crate::core::model::Uniform;
use crate::core::progress::Progress;

/// a(0) to a(`last`).
pub fn counts<R: Ring>(ring: &R, uniform: Uniform, last: usize, progress: &Progress) -> Vec<R::Element> {
    let die = vec![ring.one(); uniform.faces.min(last as u64 + 1) as usize];
    power(ring, &die, uniform.dice, last, progress.clone())
}

fn power<R: Ring>(
    ring: &R,
    die: &[R::Element],
    dice: u64,
    last: usize,
    mut progress: Progress,
) -> Vec<R::Element> {
    if dice == 1 {
        return die.to_vec();
    }
    // Half as many dice reach half as far, which is a quarter of the products.
    let half = power(ring, die, dice / 2, last, progress.take(0.25));
    let square = convolve(ring, &half, &half, last, &progress);
    if dice.is_multiple_of(2) { square } else { convolve(ring, &square, die, last, &Progress::default()) }
}

/// The counts of a sum of two rolls: i from the one and j from the other make i + j.
fn convolve<R: Ring>(
    ring: &R,
    left: &[R::Element],
    right: &[R::Element],
    last: usize,
    progress: &Progress,
) -> Vec<R::Element> {
    let mut sums = vec![R::Element::default(); (left.len() + right.len() - 1).min(last + 1)];
    for (i, ways_left) in left.iter().enumerate() {
        for (sum, ways_right) in sums[i..].iter_mut().zip(right) {
            ring.add(sum, &ring.multiply(ways_left, ways_right));
        }
        progress.report(i as u128, left.len() as u128);
    }
    sums
}
