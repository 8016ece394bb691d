//! The exact recurrence on decimal limbs, whose rows print in linear time.

use std::collections::VecDeque;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::equation::{Equation, Term};
use crate::core::arith::linear_step::{DIVISOR_LIMIT, FACTOR_LIMIT, Multiple, linear_step};
use crate::core::arith::natural::{Natural, NaturalRef};
use crate::core::model::Window;
use crate::core::progress::Progress;
use crate::core::stream::{Block, Source};

pub struct LimbRecurrence {
    lead: u64,
    terms: Vec<Term<usize, i64>>,
    depth: usize,
    /// a(next), then the counts before it, as far back as the depth.
    history: VecDeque<Natural>,
    spare: Natural,
    first: u64,
    next: u64,
    last: u64,
    progress: Progress,
}

impl LimbRecurrence {
    /// None if a factor or a divisor in `window` or before it is too large for [`linear_step`].
    pub fn new(equation: &Equation, window: Window, progress: Progress) -> Option<Self> {
        let Window { first, last } = window;
        let largest_factor = |term: &Term| term.constant.abs() + term.slope.abs() * last;
        let factors: BigInt = equation.terms.iter().map(largest_factor).sum();
        if factors >= FACTOR_LIMIT.into() || &equation.lead * last >= DIVISOR_LIMIT.into() {
            return None;
        }
        let narrow = |term: &Term| {
            Some(Term {
                lag: term.lag.to_usize()?,
                constant: term.constant.to_i64()?,
                slope: term.slope.to_i64()?,
            })
        };
        Some(Self {
            lead: equation.lead.to_u64()?,
            terms: equation.terms.iter().map(narrow).collect::<Option<_>>()?,
            depth: equation.depth().to_usize()?,
            history: VecDeque::from([equation.first.digits().to_natural()]),
            spare: Natural::default(),
            first: first as u64,
            next: 0,
            last: last as u64,
            progress,
        })
    }

    /// Starts at the window instead of 0, given its first count and those before it, latest first.
    pub fn resume(&mut self, history: VecDeque<Natural>) {
        self.next = self.first;
        self.history = history;
    }

    /// Computes a(next), for the `next` that was just advanced.
    fn step(&mut self) {
        let n = self.next;
        let multiple = |term: &Term<usize, i64>| Multiple {
            factor: term.constant + term.slope * n as i64,
            number: self.history.get(term.lag - 1).map_or(NaturalRef::default(), Natural::view),
        };
        match &self.terms[..] {
            // Fair dice: with the length known, the loop over the terms unrolls.
            [a, b, c] => linear_step(&[a, b, c].map(multiple), self.lead * n, &mut self.spare),
            terms => {
                linear_step(&terms.iter().map(multiple).collect::<Vec<_>>(), self.lead * n, &mut self.spare)
            }
        }
        let oldest = if self.history.len() >= self.depth { self.history.pop_back() } else { None };
        self.history.push_front(std::mem::replace(&mut self.spare, oldest.unwrap_or_default()));
    }
}

impl Source for LimbRecurrence {
    fn fill(&mut self, block: &mut Block) {
        while self.next <= self.last && !block.is_full() {
            let count = self.history[0].view();
            if self.next >= self.first && !count.is_zero() {
                block.push(self.next.into(), count);
            }
            self.progress.report(self.next.into(), self.last.into());
            self.next += 1;
            if self.next <= self.last {
                self.step();
            }
        }
    }
}
