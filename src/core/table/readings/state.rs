//! A state of a sweep as one list of numbers, so that it hashes quickly: a fixed number of *slots*, and then the
//! dice that channels hold.

use std::ops::{Deref, DerefMut};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::core::facts::Alike;
use crate::core::model::End;

/// The numbers in an entry of held dice: the channel, the value, and how many dice show it.
const ENTRY: usize = 3;

/// A map whose keys are short lists of numbers. A sweep mostly asks for them in the order in which it added them.
pub struct ByNumbers<T> {
    pub map: IndexMap<Box<[i64]>, T, FxBuildHasher>,
    /// The index that was found last.
    last: usize,
}

impl<T> Default for ByNumbers<T> {
    fn default() -> Self {
        Self { map: IndexMap::default(), last: 0 }
    }
}

impl<T> ByNumbers<T> {
    /// The value for `key`, which is made if it is new. The last key and the next are tried before any hashing.
    #[inline]
    pub fn get_or_insert(&mut self, key: &[i64], make: impl FnOnce() -> T) -> &mut T {
        let is_key =
            |&index: &usize| self.map.get_index(index).is_some_and(|(known, _)| known.iter().eq(key));
        let found = (self.last..self.last + 2).find(is_key).or_else(|| self.map.get_index_of(key));
        self.last = found.unwrap_or_else(|| self.map.insert_full(key.into(), make()).0);
        &mut self.map[self.last]
    }
}

pub struct SweepState {
    /// The entries are sorted, so equal states have equal lists.
    numbers: Vec<i64>,
    slots: usize,
}

impl SweepState {
    pub fn new(slots: usize) -> Self {
        Self { numbers: vec![0; slots], slots }
    }

    #[inline]
    pub fn load(&mut self, numbers: &[i64]) {
        self.numbers.clear();
        self.numbers.extend_from_slice(numbers);
    }

    fn entries(&self) -> &[[i64; ENTRY]] {
        self.numbers[self.slots..].as_chunks().0
    }

    /// The index of the first entry that is not below this channel and value.
    fn find(&self, channel: usize, value: i64) -> usize {
        self.entries().partition_point(|entry| (entry[0], entry[1]) < (channel as i64, value))
    }

    /// The dice that `channel` holds, ascending.
    pub fn held(&self, channel: usize) -> impl Iterator<Item = Alike<i64>> {
        let own = self.entries().iter().filter(move |entry| entry[0] == channel as i64);
        own.map(|entry| Alike { each: entry[1], count: entry[2] as u64 })
    }

    pub fn hold(&mut self, channel: usize, value: i64, count: u64) {
        let start = self.slots + ENTRY * self.find(channel, value);
        if self.numbers[start..].starts_with(&[channel as i64, value]) {
            self.numbers[start + 2] += count as i64;
        } else {
            self.numbers.extend([channel as i64, value, count as i64]);
            self.numbers[start..].rotate_right(ENTRY);
        }
    }

    /// Removes some alike dice from those that `channel` holds beyond the `room` dice at one `end`. They are the
    /// furthest from that end.
    pub fn evict(&mut self, channel: usize, end: End, room: u64) -> Option<Alike<i64>> {
        let held: u64 = self.held(channel).map(|dice| dice.count).sum();
        let surplus = held.checked_sub(room).filter(|&surplus| surplus > 0)?;
        let index = match end {
            End::Highest => self.find(channel, i64::MIN),
            End::Lowest => self.find(channel, i64::MAX) - 1,
        };
        let ([_, each, count], start) = (self.entries()[index], self.slots + ENTRY * index);
        if surplus < count as u64 {
            self.numbers[start + 2] -= surplus as i64;
        } else {
            self.numbers.drain(start..start + ENTRY);
        }
        Some(Alike { each, count: surplus.min(count as u64) })
    }
}

impl Deref for SweepState {
    type Target = [i64];

    #[inline]
    fn deref(&self) -> &[i64] {
        &self.numbers
    }
}

impl DerefMut for SweepState {
    #[inline]
    fn deref_mut(&mut self) -> &mut [i64] {
        &mut self.numbers
    }
}
