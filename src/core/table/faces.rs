//! Walking through dice and building them, a run of faces at a time.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::extent::Extent;
use crate::core::model::die::{Die, Run};

/// A greatest common divisor takes time that is quadratic in this.
const LONGEST_REDUCED_BITS: u64 = 1 << 14;

/// A die in the making. Runs may come in any order, and their weights add where they overlap.
#[derive(Default)]
pub struct Overlay {
    /// How much more each face weighs than the one below it.
    changes: BTreeMap<i64, BigInt>,
}

impl Overlay {
    pub fn add(&mut self, faces: RangeInclusive<i64>, weight: BigUint) {
        if !faces.is_empty() {
            let weight = BigInt::from(weight);
            *self.changes.entry(faces.end() + 1).or_default() -= &weight;
            *self.changes.entry(*faces.start()).or_default() += weight;
        }
    }

    pub fn add_die(&mut self, die: &Die, factor: &BigUint) {
        die.runs().iter().for_each(|run| self.add(run.first..=run.last, &run.weight * factor));
    }

    pub fn scale(&mut self, factor: BigUint) {
        let factor = BigInt::from(factor);
        self.changes.values_mut().for_each(|change| *change *= &factor);
    }

    pub fn len(&self) -> usize {
        self.changes.len()
    }

    pub fn into_die(self) -> Die {
        let mut weight = BigInt::ZERO;
        let mut changes = self.changes.into_iter().peekable();
        let next_run = || {
            let (first, change) = changes.next()?;
            weight += change;
            Some(Run { first, last: changes.peek()?.0 - 1, weight: weight.magnitude().clone() })
        };
        std::iter::from_fn(next_run).collect()
    }
}

/// Faces on which no die's weight changes.
pub struct Stretch<'a> {
    pub faces: RangeInclusive<i64>,
    /// One for each die.
    pub weights: Vec<&'a BigUint>,
}

/// The stretches on which some die has faces, ascending.
pub fn stretches<'a>(dice: &[&'a Die]) -> impl Iterator<Item = Stretch<'a>> + use<'a> {
    static NONE: BigUint = BigUint::ZERO;
    let mut ahead: Vec<&[Run]> = dice.iter().map(|die| die.runs()).collect();
    let mut next = i64::MIN;
    std::iter::from_fn(move || {
        let runs = || ahead.iter().filter_map(|runs| runs.first());
        let first = runs().map(|run| run.first).min()?.max(next);
        let last = runs().map(|run| if run.first <= first { run.last } else { run.first - 1 }).min()?;
        let weight =
            |runs: &&'a [Run]| runs.first().filter(|run| run.first <= first).map_or(&NONE, |run| &run.weight);
        let weights = ahead.iter().map(weight).collect();
        for runs in &mut ahead {
            *runs = &runs[usize::from(runs.first().is_some_and(|run| run.last == last))..];
        }
        next = last + 1;
        Some(Stretch { faces: first..=last, weights })
    })
}

pub fn face(value: i64, weight: BigUint) -> Run {
    Run { first: value, last: value, weight }
}

/// Each value with its weight, ascending.
pub fn values(die: &Die) -> impl DoubleEndedIterator<Item = (i64, &BigUint)> {
    die.runs().iter().flat_map(|run| (run.first..=run.last).map(|value| (value, &run.weight)))
}

/// None for a die with no faces.
pub fn extent(die: &Die) -> Option<Extent> {
    Some(Extent::new(die.runs().first()?.first.into(), die.highest().into()))
}

pub fn negated(die: &Die) -> Die {
    die.runs()
        .iter()
        .rev()
        .map(|run| Run { first: -run.last, last: -run.first, weight: run.weight.clone() })
        .collect()
}

/// The same chances, from weights that share no factor. Very long weights are left as they are.
pub fn reduced(die: &Die) -> Die {
    let mut common = die.weight();
    for run in die.runs() {
        if common == BigUint::ONE || common.bits() > LONGEST_REDUCED_BITS {
            return die.clone();
        }
        common = common.gcd(&(&run.weight % &common));
    }
    die.runs().iter().map(|run| Run { weight: &run.weight / &common, ..*run }).collect()
}
