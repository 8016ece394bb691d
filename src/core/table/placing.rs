//! Ranks unlike dice, or drops at both ends, by going through the values in ascending order.
//!
//! A state says how many dice of each kind show the values so far, and holds the ways by kept sum.
//! If j of a kind's r other dice show the next value, which has the weight w, that happens in
//! C(r, j) · w^j ways, and they take the next j places. Once the last kept place is taken, the dice
//! that are left may show anything that has not been passed.
//!
//! Cost: values × states × choices of j × kept sums.

use std::collections::{BTreeMap, HashMap};

use num_bigint::BigUint;
use num_traits::Pow;

use super::Evaluator;
use super::extent::Extent;
use super::faces::{self, face};
use super::outcome::Table;
use super::ranks::{Alike, Ranks};
use super::work::Size;
use crate::core::arith::binomial::multisets;
use crate::core::cost::{Cost, units};
use crate::core::error::Error;

type Sums = BTreeMap<i128, BigUint>;

struct Placing {
    ranks: Ranks,
    /// By how many dice of each kind have yet to be placed.
    states: HashMap<Vec<u64>, Sums>,
    /// For each kind, the weight of the faces that have not been passed.
    ahead: Vec<BigUint>,
    finished: Sums,
}

impl Evaluator<'_> {
    /// Some dice are kept, and none is in doubt.
    pub(super) fn place(&mut self, dice: &[Alike], ranks: Ranks) -> Result<Table, Error> {
        let extents: Vec<_> = dice.iter().map(Alike::extent).collect();
        let width = Extent::hull_of(extents.iter().map(|alike| Some(alike.each))).map_or(1.0, Extent::len);
        let sum_over = |of: fn(&Alike) -> f64| dice.iter().map(of).sum::<f64>();
        let (values, words) = (
            sum_over(|alike| alike.each.values()),
            sum_over(|alike| alike.each.words() * alike.count as f64),
        );
        let (places, kinds) = ((ranks.below + ranks.kept) as f64, dice.len() as f64);
        let states = dice
            .iter()
            .map(|alike| alike.count as f64 + 1.0)
            .product::<f64>()
            .min(multisets(places - 1.0, kinds + 1.0));
        let choices = (sum_over(|alike| alike.count as f64) / kinds).min(places) / 2.0 + 1.0;
        let sums = |kept: f64| multisets(kept, values.min(width)).min(kept * width + 1.0);
        let (open_sums, all_sums) = (1.0 + sums(ranks.kept as f64 - 1.0) / 6.0, sums(ranks.kept as f64));
        let term = units::SPARSE_TERM + units::product(words / 3.0, words / 3.0);
        let state = choices * (open_sums + 3.0) * term + kinds * units::product_tree(words / kinds);
        let cost = Cost::new(values * states * state, 4.0 * states * open_sums * units::term_bytes(words));
        self.work.step(cost, Size::new(ranks.extent(&extents), all_sums, words), || place(dice, ranks))
    }
}

fn place(dice: &[Alike], ranks: Ranks) -> Table {
    let states =
        HashMap::from([(dice.iter().map(|alike| alike.count).collect(), Sums::from([(0, BigUint::ONE)]))]);
    let ahead = dice.iter().map(|alike| alike.each.total.clone()).collect();
    let mut placing = Placing { ranks, states, ahead, finished: Sums::new() };
    for stretch in faces::stretches(&dice.iter().map(|alike| &alike.each.die).collect::<Vec<_>>()) {
        for value in stretch.faces {
            let shown = stretch.weights.iter().enumerate().filter(|(_, weight)| ***weight != BigUint::ZERO);
            shown.for_each(|(kind, weight)| placing.pass(kind, value, weight));
        }
    }
    Table::exact(placing.finished.into_iter().map(|(sum, ways)| face(sum as i64, ways)).collect())
}

impl Placing {
    /// Places those dice of one `kind` that show `value`.
    fn pass(&mut self, kind: usize, value: i64, weight: &BigUint) {
        let ranks = self.ranks;
        self.ahead[kind] -= weight;
        let beyond = &self.ahead[kind];
        for (mut left, sums) in std::mem::take(&mut self.states) {
            let (free, needed) = (left[kind], left.iter().sum::<u64>() - ranks.above);
            let placed = ranks.below + ranks.kept - needed;
            let add = |into: &mut Sums, shown: u64, ways: &BigUint| {
                let kept = i128::from(value) * i128::from(ranks.kept_among(placed, shown));
                sums.iter().for_each(|(sum, before)| *into.entry(sum + kept).or_default() += before * ways);
            };
            let (mut ways, mut too_few) = (BigUint::ONE, BigUint::ZERO);
            for shown in 0..needed.min(free + 1) {
                left[kind] = free - shown;
                if left[kind] == 0 || *beyond != BigUint::ZERO {
                    add(self.states.entry(left.clone()).or_default(), shown, &ways);
                }
                too_few = too_few * beyond + &ways;
                ways = ways * (free - shown) / (shown + 1) * weight;
            }
            if free >= needed {
                left[kind] = 0;
                let enough = Pow::pow(beyond + weight, free) - too_few * Pow::pow(beyond, free - needed + 1);
                let others: BigUint =
                    self.ahead.iter().zip(left).map(|(ahead, left)| Pow::pow(ahead, left)).product();
                add(&mut self.finished, needed, &(enough * others));
            }
        }
    }
}
