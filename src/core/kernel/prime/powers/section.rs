//! Evenly spaced terms of a product H(x) · F(x^s).
//!
//! Cost: one dot product for each term that is wanted, or one product by transforms for all terms.

use crate::core::arith::polynomial::ntt;
use crate::core::arith::{Modulus, Residues};
use crate::core::cost::{Cost, units};
use crate::core::progress::checkpoint;

/// The time to set up one product.
const SETUP_NANOS: f64 = 300.0;

/// The terms of H(x) · F(x^`step`) whose exponents are `last`, `last − stride`, `last − 2 · stride` and so on.
#[derive(Clone, Copy)]
pub struct Section {
    pub step: u128,
    pub last: u128,
    pub stride: u128,
}

impl Section {
    /// The number of terms of F that can affect these.
    pub fn cells(self) -> usize {
        usize::try_from(self.last / self.step + 1).unwrap_or(usize::MAX)
    }

    /// The terms in ascending order, as far as the product's degree. There may be none.
    pub fn of(self, held: &[u64], factor: &[u64], ring: Residues) -> Vec<u64> {
        let (step, stride) = (self.step as usize, self.stride as usize);
        let length =
            (self.last + 1).min(held.len() as u128 + self.step * (factor.len() as u128 - 1)) as usize;
        let wanted = ((self.last % self.stride) as usize..length).step_by(stride);
        let [by_terms, by_transforms] = self.ways(held.len() as f64, factor.len() as f64, ring.modulus());
        if by_transforms.nanos < by_terms.nanos {
            let product = ntt::product(held, &spread(factor, step, length), length, ring.modulus());
            return wanted.map(|n| product[n]).collect();
        }
        let term = |n: usize| {
            checkpoint();
            let first = (n + 1).saturating_sub(held.len()).div_ceil(step);
            let facing = held[..(n + 1).saturating_sub(first * step)].iter().rev().step_by(step);
            ring.dot(factor[first..].iter().zip(facing))
        };
        wanted.map(term).collect()
    }

    /// The number of terms and their cost, for an H of `held` terms and an F of `terms`.
    pub fn cost(self, held: f64, terms: f64, modulus: Modulus) -> (f64, Cost) {
        let [by_terms, by_transforms] = self.ways(held, terms, modulus);
        let cost = if by_transforms.nanos < by_terms.nanos { by_transforms } else { by_terms };
        let wanted = (self.length(held, terms) / self.stride as f64).ceil();
        (wanted, cost + Cost::new(SETUP_NANOS, (held + terms + wanted) * units::WORD_BYTES))
    }

    fn length(self, held: f64, terms: f64) -> f64 {
        (self.last as f64 + 1.0).min(held + self.step as f64 * (terms - 1.0))
    }

    fn ways(self, held: f64, terms: f64, modulus: Modulus) -> [Cost; 2] {
        let (length, width) = (self.length(held, terms), self.step as f64 * (terms - 1.0) + 1.0);
        let by_terms = (held * terms * ntt::TERM + 2.0 * length * ntt::COEFFICIENT) / self.stride as f64;
        let effort = ntt::effort(held, width, length, modulus);
        let by_transforms = Cost::new(effort.nanoseconds + width, effort.bytes + width * units::WORD_BYTES);
        [Cost::time(by_terms), by_transforms]
    }
}

/// At most the first `cells` terms of F(x^`step`).
pub fn spread(terms: &[u64], step: usize, cells: usize) -> Vec<u64> {
    let mut spread = vec![0; cells.min((terms.len() - 1).saturating_mul(step) + 1)];
    spread.iter_mut().step_by(step).zip(terms).for_each(|(cell, &term)| *cell = term);
    spread
}
