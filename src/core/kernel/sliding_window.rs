//! Sliding-window dynamic programming.
//!
//! One more die turns a(n) into the sum of the f counts that end at n. With the prefix sums
//! s(n) = a(0) + ... + a(n), that window is s(n) − s(n − f).
//!
//! Cost: up to d · last additions and as many subtractions, and `last` + 1 counts in memory.

use crate::core::arith::ring::Ring;
use crate::core::model::Uniform;
use crate::core::progress::Progress;

/// a(0) to a(`last`).
pub fn counts<R: Ring>(ring: &R, uniform: Uniform, last: usize, progress: &Progress) -> Vec<R::Element> {
    let window = uniform.faces.min(last as u64 + 1) as usize;
    let mut counts = Vec::with_capacity(last + 1);
    counts.push(ring.one());
    for rolled in 1..=uniform.dice {
        counts.resize((counts.len() + window - 1).min(last + 1), R::Element::default());
        for n in 1..counts.len() {
            let (below, from_n) = counts.split_at_mut(n);
            ring.add(&mut from_n[0], &below[n - 1]);
        }
        for n in (window..counts.len()).rev() {
            let (below, from_n) = counts.split_at_mut(n);
            ring.subtract(&mut from_n[0], &below[n - window]);
        }
        progress.report(rolled.into(), uniform.dice.into());
    }
    counts
}
