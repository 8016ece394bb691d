//! The recurrence under any modulus, in linear time, for equations whose lead is coprime to it.
//!
//! The divisions by n become products with inverses, found a block at a time with one inversion.
//! A prime p that divides both the modulus and some n ≤ L has no inverse, so its part p^e of the
//! modulus is run on its own, modulo p^(e + g) with g = ⌊log_p L⌋, dividing p out exactly.
//!
//! The digits lost that way do not add up. The computed series is P · C with C′ ≡ 0 modulo
//! p^(e + g), so n · C(n) ≡ 0, and C(n) ≡ 0 modulo p^e for every n from 1 to L.

use super::equation::Equation;
use super::lane::{self, Advance};
use crate::core::arith::modulus::{Modulus, Part};
use crate::core::arith::ring::{Residues, Ring};
use crate::core::model::Window;
use crate::core::progress::Progress;
use crate::core::stream::{Block, Source, WordRun};

/// Small enough that a block's inverses and counts stay in the first-level cache.
const BLOCK_ROWS: u64 = 1024;
/// Centuries of rows; it keeps p^(e + g) within 128 bits.
const LAST_REACHABLE: u128 = 1 << 62;

pub struct ModularRecurrence {
    residues: Residues,
    lanes: Vec<WeightedLane>,
    combined: Vec<u64>,
    first: u128,
    next: u64,
    last: u64,
    progress: Progress,
}

struct WeightedLane {
    lane: Box<dyn Advance>,
    /// In the Chinese remainder theorem; none where the lane's residues are the answer already.
    weight: Option<u64>,
}

impl ModularRecurrence {
    pub fn new(equation: &Equation, modulus: Modulus, window: Window, progress: Progress) -> Self {
        let last = window.last.min(LAST_REACHABLE);
        let lane = |part: Part| {
            let guard = part
                .prime
                .map_or(1, |prime| u128::from(prime.value).pow(last.max(1).ilog(prime.value.into())));
            let is_whole = part.prime.is_none() && part.value == modulus.get();
            WeightedLane {
                lane: lane::new(equation, part, part.value * guard, last),
                weight: (!is_whole).then(|| modulus.weight_of(part)),
            }
        };
        let lanes = modulus.parts(last).into_iter().map(lane).collect();
        Self {
            residues: Residues::new(modulus),
            lanes,
            combined: Vec::new(),
            first: window.first,
            next: 0,
            last: last as u64,
            progress,
        }
    }
}

impl Source for ModularRecurrence {
    fn fill(&mut self, block: &mut Block) {
        while self.next <= self.last && !block.is_full() {
            let rows = BLOCK_ROWS.min(self.last + 1 - self.next);
            self.combined.clear();
            self.combined.resize(rows as usize, 0);
            for WeightedLane { lane, weight } in &mut self.lanes {
                let counts = lane.advance(self.next, rows as usize);
                let Some(weight) = weight else {
                    self.combined.copy_from_slice(counts);
                    continue;
                };
                for (sum, count) in self.combined.iter_mut().zip(counts) {
                    self.residues.add(sum, &self.residues.multiply(count, weight));
                }
            }
            let skipped = self.first.saturating_sub(self.next.into()).min(rows.into()) as u64;
            block.extend_run(WordRun {
                first: (self.next + skipped).into(),
                counts: &self.combined[skipped as usize..],
            });
            self.next += rows;
            self.progress.report(self.next.into(), self.last.into());
        }
    }
}
