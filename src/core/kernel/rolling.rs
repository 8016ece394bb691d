//! Rolling-array dynamic programming.
//!
//! One more die turns a(n) into a(n) + a(n − 1) + ... + a(n − f + 1). Going down from the top,
//! the cells on the right still hold the old counts, so one array is enough.
//!
//! Cost: up to d · last · f additions, and `last` + 1 counts in memory.

use crate::core::arith::ring::Ring;
use crate::core::model::Uniform;
use crate::core::progress::Progress;

/// a(0) to a(`last`).
pub fn counts<R: Ring>(ring: &R, uniform: Uniform, last: usize, progress: &Progress) -> Vec<R::Element> {
    let reach_of_die = (uniform.faces - 1).min(last as u64) as usize;
    let mut counts = Vec::with_capacity(last + 1);
    counts.push(ring.one());
    for rolled in 1..=uniform.dice {
        counts.resize((counts.len() + reach_of_die).min(last + 1), R::Element::default());
        for n in (1..counts.len()).rev() {
            let (below, from_n) = counts.split_at_mut(n);
            for earlier in &below[n.saturating_sub(reach_of_die)..] {
                ring.add(&mut from_n[0], earlier);
            }
        }
        progress.report(rolled.into(), uniform.dice.into());
    }
    counts
}
