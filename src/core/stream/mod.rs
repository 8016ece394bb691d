//! Counts on their way from a method to a fold, a block at a time.

pub mod adapters;
pub mod prefetch;

use super::arith::decimal::{DecimalList, DecimalRef};

/// Large enough to make handing a block over free, small enough to stay in the cache.
const BLOCK_BYTES: usize = 1 << 17;

/// Yields the counts of reachable indices, ascending.
pub trait Source: Send {
    /// Adds the next counts to an empty block: one or more, unless there are no more.
    fn fill(&mut self, block: &mut Block);
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub index: u128,
    pub count: DecimalRef<'a>,
}

#[derive(Default)]
pub struct Block {
    indices: Vec<u128>,
    counts: DecimalList,
}

impl Block {
    pub fn push(&mut self, index: u128, count: DecimalRef) {
        self.indices.push(index);
        self.counts.push(count);
    }

    /// Adds counts at neighbouring indices.
    pub fn push_words(&mut self, first: u128, counts: &[u64]) {
        self.indices.extend((0..counts.len()).map(|position| first + position as u128));
        counts.iter().for_each(|&count| self.counts.push_word(count));
    }

    pub fn is_full(&self) -> bool {
        size_of_val(&self.indices[..]) + self.counts.bytes() >= BLOCK_BYTES
    }

    fn len(&self) -> usize {
        self.indices.len()
    }

    #[inline]
    fn get(&self, position: usize) -> Option<Entry<'_>> {
        self.indices.get(position).map(|&index| Entry { index, count: self.counts.get(position) })
    }

    /// Replaces the counts with the next ones from `source`.
    fn refill(&mut self, source: &mut dyn Source) {
        self.indices.clear();
        self.counts.clear();
        source.fill(self);
    }
}

/// Reads a source one count at a time.
pub struct Cursor {
    source: Box<dyn Source>,
    block: Block,
    /// How many of the block's counts have been read.
    read: usize,
}

impl Cursor {
    pub fn new(source: Box<dyn Source>) -> Self {
        Self { source, block: Block::default(), read: 0 }
    }

    /// Whether the next count has yet to come from the source.
    #[inline]
    pub fn must_wait(&self) -> bool {
        self.read == self.block.len()
    }

    /// The count that was read last.
    #[inline]
    pub fn current(&self) -> Option<Entry<'_>> {
        self.block.get(self.read.checked_sub(1)?)
    }

    #[inline]
    pub fn next(&mut self) -> Option<Entry<'_>> {
        self.next_up_to(u128::MAX)
    }

    /// The next count, unless its index is past `last`.
    #[inline]
    pub fn next_up_to(&mut self, last: u128) -> Option<Entry<'_>> {
        if self.must_wait() {
            self.block.refill(&mut *self.source);
            self.read = 0;
        }
        let entry = self.block.get(self.read).filter(|entry| entry.index <= last)?;
        self.read += 1;
        Some(entry)
    }
}
