//! A dense vector of weights over a range of indices, which grows at either end as terms are added.

use std::ops::Range;

use crate::core::arith::{Arithmetic, Weights};

pub struct DenseRow<W: Weights> {
    first: i64,
    weights: Vec<W::Weight>,
}

/// A borrowed slice of a row, and the index of its first weight.
pub struct RowSlice<'a, W: Weights> {
    pub first: i64,
    weights: &'a [W::Weight],
}

impl<W: Weights> Default for DenseRow<W> {
    fn default() -> Self {
        Self { first: 0, weights: Vec::new() }
    }
}

impl<W: Weights> DenseRow<W> {
    /// The row that has this `weight` at the index 0.
    pub fn of(weight: W::Weight) -> Self {
        Self { first: 0, weights: vec![weight] }
    }

    pub fn indices(&self) -> Range<i64> {
        self.first..self.first + self.weights.len() as i64
    }

    pub fn part(&self, Range { start, end }: Range<i64>) -> RowSlice<'_, W> {
        RowSlice {
            first: start,
            weights: &self.weights[(start - self.first) as usize..(end - self.first) as usize],
        }
    }

    /// Each index whose weight is not zero, with that weight.
    pub fn into_cells(self) -> impl Iterator<Item = (i64, W::Weight)> {
        (self.first..).zip(self.weights).filter(|(_, weight)| !W::is_zero(weight))
    }

    /// Adds each of `cells` times its factor, at its own index plus `shift`.
    #[inline]
    pub fn add<'a>(
        &mut self,
        ring: W,
        cells: RowSlice<W>,
        shift: i64,
        factors: impl Iterator<Item = &'a W::Weight>,
    ) {
        let first = cells.first + shift;
        if self.weights.is_empty() {
            self.first = first;
        } else if first < self.first {
            self.weights.splice(..0, vec![W::Weight::default(); (self.first - first) as usize]);
            self.first = first;
        }
        let start = (first - self.first) as usize;
        self.weights.resize(self.weights.len().max(start + cells.weights.len()), W::Weight::default());
        for ((sum, term), factor) in self.weights[start..].iter_mut().zip(cells.weights).zip(factors) {
            // Floats skip a zero by themselves, outside their usual path.
            if ring.arithmetic() == Arithmetic::Bounds || !W::is_zero(term) {
                ring.add_product(sum, term, factor);
            }
        }
    }
}
