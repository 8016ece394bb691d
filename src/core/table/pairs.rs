//! Products, quotients, remainders, comparisons and the larger of two independent rolls.

use std::cmp::Ordering;

use num_bigint::BigUint;

use super::extent::{Extent, OPEN};
use super::faces::{self, Overlay, Stretch, face};
use super::outcome::{Outcome, Table};
use super::work::Size;
use super::{Aim, Evaluator};
use crate::core::cost::{Cost, units};
use crate::core::error::Error;
use crate::core::model::die::{Die, Run};
use crate::core::notation::syntax::{Comparison, Operator};

/// A remainder or a quotient makes so many runs of one.
const PIECES: f64 = 3.0;

/// An operation that takes each value on its right by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pairwise {
    Product,
    Quotient,
    Remainder,
}

impl Pairwise {
    pub fn extent(self, left: Extent, right: Extent) -> Extent {
        match self {
            Self::Product => left * right,
            Self::Quotient => left.apply(Operator::Divide, right),
            Self::Remainder => left.modulo(right),
        }
    }

    /// Adds what the faces of `run` give with `right`, which for a division is not 0.
    fn add(self, into: &mut Overlay, run: Run, right: i64) {
        if self == Self::Product {
            let products = (run.first..=run.last).map(|left| left * right);
            return products.for_each(|product| into.add(product..=product, run.weight.clone()));
        }
        // Turning both signs keeps the quotient, and turns the remainder.
        let (first, last) = if right > 0 { (run.first, run.last) } else { (-run.last, -run.first) };
        let divisor = right.abs();
        let mut add_block = |quotients: [i64; 2], remainders: [i64; 2]| {
            let length = |[first, last]: [i64; 2]| (last - first + 1).max(0) as u64;
            match self {
                Self::Quotient => into.add(quotients[0]..=quotients[1], &run.weight * length(remainders)),
                _ if right > 0 => into.add(remainders[0]..=remainders[1], &run.weight * length(quotients)),
                _ => into.add(-remainders[1]..=-remainders[0], &run.weight * length(quotients)),
            }
        };
        let (lowest, highest) = (first.div_euclid(divisor), last.div_euclid(divisor));
        let (start, end) = (first.rem_euclid(divisor), last.rem_euclid(divisor));
        if lowest == highest {
            add_block([lowest, lowest], [start, end]);
        } else {
            add_block([lowest, lowest], [start, divisor - 1]);
            add_block([lowest + 1, highest - 1], [0, divisor - 1]);
            add_block([highest, highest], [0, end]);
        }
    }
}

impl Evaluator<'_> {
    /// Cost: one step for each pair of values; for a division, a run on the left counts as one.
    pub(super) fn pairwise(
        &mut self,
        operation: Pairwise,
        left: Outcome,
        right: Outcome,
    ) -> Result<Outcome, Error> {
        let (left, right) = (self.table(left)?, self.table(right)?);
        let doubt = Extent::hull_of([
            left.doubt.map(|doubt| operation.extent(doubt, right.extent())),
            right.doubt.map(|doubt| operation.extent(left.extent(), doubt)),
        ]);
        let known = left.known_extent().zip(right.known_extent());
        let mut extent = known.map_or(Extent::at(0), |(left, right)| operation.extent(left, right));
        let pieces = if operation == Pairwise::Product {
            left.values()
        } else {
            left.values().min(PIECES * left.runs())
        };
        let mut pairs = pieces * right.values();
        // Of the products of positive numbers, about n · ln n are at most n.
        let are_positive = operation == Pairwise::Product && left.extent().low > 0 && right.extent().low > 0;
        let most = doubt
            .filter(|doubt| self.aim == Aim::Exactness && are_positive && doubt.high == OPEN)
            .map(|doubt| doubt.low);
        if let Some(most) = most {
            extent.high = most.clamp(extent.low, extent.high);
            pairs = pairs.min(most as f64 * ((most as f64).ln() + 1.0));
        }
        let size = Size {
            extent,
            values: left.values() * right.values(),
            runs: pairs,
            words: left.words() + right.words(),
        };
        let pair = 2.0 * units::SPARSE_TERM + units::product(left.words(), right.words());
        self.work
            .step(Cost::time(size.runs * pair), size, || {
                let mut results = Overlay::default();
                for (value, weight) in faces::values(&right.die).take_while(|_| known.is_some()) {
                    let highest = most.map_or(OPEN, |most| most / i128::from(value));
                    for run in left.die.within(Extent::new(-OPEN, highest).faces()).runs() {
                        operation.add(&mut results, Run { weight: &run.weight * weight, ..*run }, value);
                    }
                }
                Table::new(results.into_die(), &left.total * &right.total, doubt)
            })
            .map(Outcome::from)
    }

    pub(super) fn abs(&mut self, outcome: Outcome) -> Result<Outcome, Error> {
        let table = self.table(outcome)?;
        let extent = table.known_extent().map_or(Extent::at(0), Extent::abs);
        let size = Size { extent, values: table.values(), runs: table.runs() + 1.0, words: table.words() };
        self.work
            .step(Cost::time(2.0 * size.runs * units::SPARSE_TERM), size, || {
                let mut results = Overlay::default();
                results.add_die(&table.die.within(0..=i64::MAX), &BigUint::ONE);
                results.add_die(&faces::negated(&table.die.within(i64::MIN..=-1)), &BigUint::ONE);
                Table::new(results.into_die(), table.total.clone(), table.doubt.map(Extent::abs))
            })
            .map(Outcome::from)
    }

    /// The larger is v if one shows v and the other no more. Cost: linear, by running totals.
    pub(super) fn larger(&mut self, left: &Table, right: &Table) -> Result<Table, Error> {
        let (ours, theirs) = (left.extent(), right.extent());
        let shared = ours.overlap(theirs).map_or(0.0, Extent::len).min(left.values()).min(right.values());
        let extent = Extent::new(ours.low.max(theirs.low), ours.high.max(theirs.high));
        let size = Size {
            extent,
            values: left.values() + right.values(),
            runs: left.runs() + right.runs() + shared,
            words: left.words() + right.words(),
        };
        self.work.step(running_totals(size.runs, left, right), size, || {
            let mut runs = Vec::new();
            walk(&left.die, &right.die, |Stretch { faces, weights }, below| {
                let both = weights[0] * weights[1];
                let mut weight = weights[0] * &below[1] + weights[1] * &below[0] + &both;
                if both == BigUint::ZERO {
                    return runs.push(Run { first: *faces.start(), last: *faces.end(), weight });
                }
                let rise = both * 2u8;
                for value in faces.clone() {
                    runs.push(face(value, weight.clone()));
                    weight += &rise;
                }
            });
            Table::exact(runs.into_iter().collect())
        })
    }

    /// Two tables are compared by running totals, and any other rolls by one count of their
    /// difference. None if that could pass the limit on sums.
    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        left: Outcome,
        right: Outcome,
    ) -> Result<Option<Table>, Error> {
        let verdicts =
            |hits: BigUint, known: BigUint| Die::from_iter([face(0, known - &hits), face(1, hits)]);
        let size = |words| Size::new(Extent::new(0, 1), 2.0, words);
        if is_table(&left) && is_table(&right) {
            let (left, right) = (self.table(left)?, self.table(right)?);
            let cost = running_totals(left.runs() + right.runs(), &left, &right);
            let make = || {
                Table::exact(verdicts(
                    hits_between(comparison, &left.die, &right.die),
                    &left.total * &right.total,
                ))
            };
            return self.work.step(cost, size(left.words() + right.words()), make).map(Some);
        }
        let Some(mut difference) = left.plus(right.negated()) else {
            return Ok(None);
        };
        let doubt = difference.doubt().map(|doubt| doubt.apply(Operator::Compare(comparison), Extent::at(0)));
        let total = self.multiplied(&difference.take_total().into_iter().collect())?;
        let (counted, opposite) = match comparison {
            Comparison::Equal | Comparison::Unequal => (Extent::at(0), Comparison::Unequal),
            Comparison::AtLeast | Comparison::Less => (Extent::at_least(0), Comparison::Less),
            Comparison::Greater | Comparison::AtMost => (Extent::at_least(1), Comparison::AtMost),
        };
        let [mut count, mut known] = [BigUint::ZERO; 2];
        if let Some(model) = difference.into_known() {
            known = if doubt.is_some() { self.multiplied(&model.total())? } else { total.clone() };
            count = self.count(&model.normalised(), counted)?;
        }
        let size = size(total.bits() as f64 / 64.0);
        let make = || {
            Table::new(
                verdicts(if comparison == opposite { &known - count } else { count }, known),
                total,
                doubt,
            )
        };
        self.work.step(Cost::default(), size, make).map(Some)
    }
}

/// Whether its table is there to be read.
fn is_table(outcome: &Outcome) -> bool {
    let is_one_die = match outcome {
        Outcome::Number(_) => true,
        Outcome::Known(model) => {
            matches!(model.pools(), [pool] if pool.rolled() == 1 && (pool.step == 1 || !pool.die.is_fair()))
        }
        Outcome::Partial(_) => false,
    };
    is_one_die && super::work::check_values(outcome.extent()).is_ok()
}

fn hits_between(comparison: Comparison, left: &Die, right: &Die) -> BigUint {
    let mut hits = BigUint::ZERO;
    walk(left, right, |Stretch { faces, weights }, below| {
        let length = u128::from(faces.end().abs_diff(*faces.start())) + 1;
        let both = weights[0] * weights[1];
        let beats = |winner: usize| {
            weights[winner] * &below[1 - winner] * length + &both * (length * (length - 1) / 2)
        };
        for order in [Ordering::Less, Ordering::Equal, Ordering::Greater] {
            match order {
                _ if !comparison.holds(order) => {}
                Ordering::Less => hits += beats(1),
                Ordering::Equal => hits += &both * length,
                Ordering::Greater => hits += beats(0),
            }
        }
    });
    hits
}

/// Visits each stretch of two dice, with the weight that each die has below it.
fn walk(left: &Die, right: &Die, mut visit: impl FnMut(&Stretch, &[BigUint; 2])) {
    let mut below = [BigUint::ZERO; 2];
    for stretch in faces::stretches(&[left, right]) {
        visit(&stretch, &below);
        let length = stretch.faces.end().abs_diff(*stretch.faces.start()) + 1;
        below.iter_mut().zip(stretch.weights).for_each(|(below, weight)| *below += weight * length);
    }
}

fn running_totals(stretches: f64, left: &Table, right: &Table) -> Cost {
    Cost::time(stretches * 4.0 * units::product(left.words(), right.words()))
}
