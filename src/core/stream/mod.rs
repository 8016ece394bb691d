//! Counts on their way from a method to a fold, a block at a time.

pub mod adapters;
pub mod prefetch;

use super::arith::natural::{NaturalList, NaturalRef};

/// Large enough that waking the other thread once a block costs little.
const BLOCK_BYTES: usize = 1 << 19;

/// Yields the counts of reachable indices, ascending.
pub trait Source: Send {
    /// Adds the next counts to an empty block: one or more, unless there are no more.
    fn fill(&mut self, block: &mut Block);
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub index: u128,
    pub count: NaturalRef<'a>,
}

/// Counts at neighbouring indices, each in one word.
#[derive(Clone, Copy)]
pub struct WordRun<'a> {
    pub first: u128,
    pub counts: &'a [u64],
}

/// Holds counts of any length, or else one run of words: a source fills it in only one way.
#[derive(Default)]
pub struct Block {
    indices: Vec<u128>,
    counts: NaturalList,
    first_word: u128,
    words: Vec<u64>,
}

impl Block {
    pub fn push(&mut self, index: u128, count: NaturalRef) {
        self.indices.push(index);
        self.counts.push(count);
    }

    pub fn push_word(&mut self, index: u128, count: u64) {
        self.indices.push(index);
        self.counts.push_word(count);
    }

    /// `run` must go on from the words that are here.
    pub fn extend_run(&mut self, run: WordRun) {
        self.first_word = run.first - self.words.len() as u128;
        self.words.extend_from_slice(run.counts);
    }

    pub fn is_full(&self) -> bool {
        size_of_val(&self.indices[..]) + self.counts.bytes() + size_of_val(&self.words[..]) >= BLOCK_BYTES
    }

    fn len(&self) -> usize {
        self.indices.len() + self.words.len()
    }

    #[inline]
    fn get(&self, position: usize) -> Option<Entry<'_>> {
        self.indices.get(position).map(|&index| Entry { index, count: self.counts.get(position) })
    }

    /// Replaces the counts with the next ones from `source`.
    fn refill(&mut self, source: &mut dyn Source) {
        self.indices.clear();
        self.counts.clear();
        self.words.clear();
        source.fill(self);
    }

    /// Turns the run of words into counts that [`Self::get`] can give.
    fn spell_out_run(&mut self) {
        self.indices.extend((self.first_word..).take(self.words.len()));
        self.words.drain(..).for_each(|count| self.counts.push_word(count));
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
        if self.read >= self.block.indices.len() {
            self.refill_if_read();
            self.block.spell_out_run();
        }
        let entry = self.block.get(self.read).filter(|entry| entry.index <= last)?;
        self.read += 1;
        Some(entry)
    }

    /// Many counts at once, if the next ones come as a run of words.
    #[inline]
    pub fn next_run(&mut self) -> Option<WordRun<'_>> {
        self.refill_if_read();
        self.read += self.block.words.len();
        (!self.block.words.is_empty())
            .then_some(WordRun { first: self.block.first_word, counts: &self.block.words })
    }

    /// Waits until the next count, if there is one, is at hand.
    #[inline]
    pub fn refill_if_read(&mut self) {
        if self.must_wait() {
            self.block.refill(&mut *self.source);
            self.read = 0;
        }
    }
}
