//! The recurrence under any modulus, in linear time, for equations whose lead is 1.
//!
//! The divisions by n become products with inverses, found a block at a time with one inversion.
//! A prime p that divides both the modulus and some n ≤ L has no inverse, so its part p^e of the
//! modulus is run on its own, modulo p^(e + g) with g = ⌊log_p L⌋, dividing p out exactly.
//!
//! The digits lost that way do not add up. The computed series is P · C with (C)′ ≡ 0 modulo
//! p^(e + g), so n · C(n) ≡ 0, and C(n) ≡ 0 modulo p^e for every n from 1 to L.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use super::equation::{Equation, Term};
use crate::core::arith::modulus::{Modulus, Part, Stripped};
use crate::core::arith::ring::{Residues, Ring};
use crate::core::arith::word_ring::{InRing, WordRing, in_ring};
use crate::core::dice::shape::Window;
use crate::core::progress::Progress;
use crate::core::stream::{Block, Source};

/// Small enough that a block's inverses and counts stay in the first-level cache.
const BLOCK_ROWS: u64 = 1024;
/// The products of a batch inversion run in so many chains, which the processor overlaps.
const CHAINS: usize = 4;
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
            let working_modulus = part.value * guard;
            let is_whole = part.prime.is_none() && part.value == modulus.get();
            WeightedLane {
                lane: in_ring(working_modulus, NewLane { equation, part, working_modulus, last }),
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
            block.push_words((self.next + skipped).into(), &self.combined[skipped as usize..]);
            self.next += rows;
            self.progress.report(self.next.into(), self.last.into());
        }
    }
}

/// A [`Lane`] in any ring.
trait Advance: Send {
    /// Words congruent to the next `rows` counts, which start at index `first`.
    fn advance(&mut self, first: u64, rows: usize) -> &[u64];
}

/// The recurrence modulo one part of the modulus.
struct Lane<R: WordRing> {
    ring: R,
    part: Part,
    /// `constant` moves on by `slope` with each row. The nearest count comes last, as it is ready last.
    terms: Vec<Term<usize, R::Word>>,
    /// The latest counts, as far back as the longest lag at least.
    counts: Vec<R::Word>,
    divisors: Vec<Stripped<u64>>,
    inverses: Vec<R::Word>,
    words: Vec<u64>,
}

struct NewLane<'a> {
    equation: &'a Equation,
    part: Part,
    working_modulus: u128,
    last: u128,
}

impl InRing for NewLane<'_> {
    type Output = Box<dyn Advance>;

    fn run<R: WordRing>(self, ring: R) -> Box<dyn Advance> {
        let modulus = BigInt::from(self.working_modulus);
        let reduce = |number: &BigInt| ring.reduce(number.mod_floor(&modulus).to_u128().unwrap_or_default());
        let reached = self.equation.terms.iter().rev().filter(|term| term.lag <= self.last);
        let terms = reached.map(|term| Term {
            lag: term.lag as usize,
            constant: reduce(&term.constant),
            slope: reduce(&term.slope),
        });
        Box::new(Lane {
            ring,
            part: self.part,
            terms: terms.collect(),
            counts: vec![reduce(&self.equation.first)],
            divisors: Vec::new(),
            inverses: Vec::new(),
            words: Vec::new(),
        })
    }
}

impl<R: WordRing> Advance for Lane<R> {
    fn advance(&mut self, first: u64, rows: usize) -> &[u64] {
        let depth = self.terms.first().map_or(1, |term| term.lag);
        if self.counts.len() / 2 > depth {
            self.counts.drain(..self.counts.len() - depth);
        }
        // a(0) is given, not computed.
        let indices = first.max(1)..first + rows as u64;
        self.divisors.clear();
        self.divisors.extend(indices.map(|n| self.part.strip(n)));
        self.invert_divisors();
        self.solve_rows();

        let narrow = |&count: &R::Word| {
            u64::try_from(count.into()).unwrap_or_else(|_| (count.into() % self.part.value) as u64)
        };
        self.words.clear();
        self.words.extend(self.counts[self.counts.len() - rows..].iter().map(narrow));
        &self.words
    }
}

impl<R: WordRing> Lane<R> {
    /// With the products of those before it, 1/u = (product before u) / (product up to u).
    fn invert_divisors(&mut self) {
        let ring = self.ring;
        self.inverses.resize(self.divisors.len(), R::Word::zero());
        let mut products = [ring.scaled(1); CHAINS];
        for (inverses, divisors) in self.inverses.chunks_mut(CHAINS).zip(self.divisors.chunks(CHAINS)) {
            for ((before, divisor), product) in inverses.iter_mut().zip(divisors).zip(&mut products) {
                *before = *product;
                *product = ring.multiply(*product, divisor.unit.into());
            }
        }
        let mut reciprocals = products.map(|product| ring.reciprocal(product));
        for (inverses, divisors) in self.inverses.chunks_mut(CHAINS).zip(self.divisors.chunks(CHAINS)).rev() {
            for ((inverse, divisor), reciprocal) in inverses.iter_mut().zip(divisors).zip(&mut reciprocals) {
                *inverse = ring.multiply(*inverse, *reciprocal);
                *reciprocal = ring.multiply(*reciprocal, divisor.unit.into());
            }
        }
    }

    fn solve_rows(&mut self) {
        let ring = self.ring;
        let prime = self.part.prime.map_or(1, |prime| prime.value);
        for (divisor, &inverse) in self.divisors.iter().zip(&self.inverses) {
            let mut sum = R::Word::zero();
            for term in &mut self.terms {
                term.constant = ring.add(term.constant, term.slope);
                if let Some(&earlier) = self.counts.get(self.counts.len().wrapping_sub(term.lag)) {
                    sum = ring.add(sum, ring.multiply(term.constant, earlier));
                }
            }
            self.counts.push(ring.divide_out(ring.multiply(sum, inverse), prime, divisor.exponent));
        }
    }
}
