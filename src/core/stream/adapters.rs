//! Sources made from iterators, and from other sources.

use std::time::{Duration, Instant};

use super::{Block, Cursor, Source};
use crate::core::arith::natural::Natural;
use crate::core::arith::ring::Residues;

/// Slow counts are handed on after this long, even if their block is not full.
const LONGEST_WAIT: Duration = Duration::from_millis(20);
/// The clock is read once for so many quick counts.
const COUNTS_PER_LOOK: usize = 16;

pub struct Counted {
    pub index: u128,
    pub count: Natural,
}

/// The counts of an iterator.
pub struct Each<I>(pub I);

impl<I: Iterator<Item = Counted> + Send> Source for Each<I> {
    fn fill(&mut self, block: &mut Block) {
        let start = Instant::now();
        for Counted { index, count } in &mut self.0 {
            block.push(index, count.view());
            let looks = block.len() < COUNTS_PER_LOOK || block.len().is_multiple_of(COUNTS_PER_LOOK);
            if block.is_full() || (looks && start.elapsed() > LONGEST_WAIT) {
                break;
            }
        }
    }
}

/// Exact counts, reduced on their way out.
pub struct Reduced {
    pub exact: Cursor,
    pub residues: Residues,
}

impl Source for Reduced {
    fn fill(&mut self, block: &mut Block) {
        while let Some(entry) = self.exact.next() {
            block.push_word(entry.index, self.residues.reduce(entry.count));
            if self.exact.must_wait() {
                break;
            }
        }
    }
}

/// The counts of mirrored dice, held until they can be given in the order of the dice themselves.
pub struct Unmirrored {
    held: Block,
    left: usize,
}

impl Unmirrored {
    pub fn new(mut mirrored: Cursor, span: u128) -> Self {
        let mut held = Block::default();
        while let Some(entry) = mirrored.next() {
            held.push(span - entry.index, entry.count);
        }
        Self { left: held.len(), held }
    }
}

impl Source for Unmirrored {
    fn fill(&mut self, block: &mut Block) {
        while let Some(entry) =
            self.left.checked_sub(1).and_then(|last| self.held.get(last)).filter(|_| !block.is_full())
        {
            block.push(entry.index, entry.count);
            self.left -= 1;
        }
    }
}
