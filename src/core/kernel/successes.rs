//! Dice with two values, such as counts of successes. With weights q for a miss and p for a hit,
//!
//! ```text
//! a(k) = C(n, k) · p^k · q^(n − k)        a(k + 1) / a(k) = (n − k) p / ((k + 1) q)
//! ```
//!
//! Exactly, a window is its first count times a sum of products of those ratios, which binary
//! splitting adds up. Under a modulus q may have no inverse, so the binomials come from n fair coins
//! and the weights are only multiplied in.

use std::ops::Range;

use num_bigint::BigUint;
use num_traits::Pow;

use super::Task;
use crate::core::arith::binomial::binomial;
use crate::core::arith::natural::{Natural, NaturalRef};
use crate::core::arith::powers::log2;
use crate::core::arith::ring::{Residues, Ring};
use crate::core::cost::{Cost, Plan, units};
use crate::core::model::Model;
use crate::core::model::die::Die;
use crate::core::stream::Counts;

/// Cancelling the primes of one factor of a binomial; and one leaf of the splitting tree.
const FACTOR_NANOS: f64 = 12.0;
const LEAF_NANOS: f64 = 250.0;
/// The powers of q fall along the rows, so they are made in tables of this length.
const TABLE_POWERS: u64 = 1024;

#[derive(Clone)]
struct Trials {
    dice: u64,
    miss: BigUint,
    hit: BigUint,
}

/// Some ratios: their product is `numerator` / `denominator`, and the products of the first one,
/// two, ... of them add up to `sum` / `denominator`.
struct Ratios {
    numerator: BigUint,
    denominator: BigUint,
    sum: BigUint,
}

pub fn plan_exact(task: &Task) -> Option<Plan<Natural>> {
    let trials = Trials::of(task).filter(|_| task.modulus.is_none())?;
    let (first, last) = (task.window.first as u64, task.window.last as u64);
    let (answer, ratios) = (task.sizes.peak(task.window), (last - first) as f64);
    let tree = ratios * ((trials.dice as f64).log2() + log2(&trials.hit).max(log2(&trials.miss))) / 64.0;
    let factors = first.min(trials.dice - first) as f64;
    let nanos = factors * FACTOR_NANOS
        + ratios * LEAF_NANOS
        + 4.0 * units::product_tree(tree)
        + 3.0 * units::product(tree, answer);
    let cost = Cost::new(nanos, (factors + 10.0 * tree) * units::WORD_BYTES) + units::power_digits(answer);
    Some(Plan::new(cost, move |_| {
        let Trials { dice, miss, hit } = &trials;
        let count = binomial((*dice).into(), first) * Pow::pow(hit, first) * Pow::pow(miss, dice - first);
        if first == last {
            return Natural::from(&count);
        }
        let Ratios { denominator, sum, .. } = trials.ratios(first..last);
        Natural::from(&(count * (sum + &denominator) / denominator))
    }))
}

/// One count under a modulus.
pub fn plan_modular(task: &Task) -> Option<Plan<Natural>> {
    let trials = Trials::of(task).filter(|_| task.window.len() == 1)?;
    let (residues, hits) = (Residues::new(task.modulus?), task.window.first as u64);
    Some(trials.coins(task)?.sum().map(Cost::time(units::MODULAR_SETUP), move |choices| {
        let power = |weight, exponent| residues.power(residues.lift(weight), exponent);
        let weight = residues.multiply(&power(&trials.hit, hits), &power(&trials.miss, trials.dice - hits));
        u128::from(residues.multiply(&choices.view().to_word(), &weight)).into()
    }))
}

/// Rows under a modulus.
pub fn plan_stream(task: &Task) -> Option<Plan<Counts>> {
    let (trials, residues) = (Trials::of(task)?, Residues::new(task.modulus?));
    let rows = task.window.len() as f64 + TABLE_POWERS as f64;
    let first = task.window.first as u64;
    Some(trials.coins(task)?.stream().map(Cost::time(rows * 6.0 * units::MODULAR_PRODUCT), move |choices| {
        let (hit, miss) = (residues.lift(&trials.hit), residues.lift(&trials.miss));
        let (mut of_hits, mut of_misses) = (residues.power(hit, first), Vec::new());
        choices.adapted(move |entry, block| {
            if of_misses.is_empty() {
                let misses = trials.dice - entry.index as u64;
                let lowest = residues.power(miss, misses.saturating_sub(TABLE_POWERS));
                let powers =
                    std::iter::successors(Some(lowest), |power| Some(residues.multiply(power, &miss)));
                of_misses.extend(powers.take(misses.min(TABLE_POWERS) as usize + 1));
            }
            let weight = residues.multiply(&of_hits, &of_misses.pop().unwrap_or_default());
            block.push(
                entry.index,
                NaturalRef::of_word(residues.multiply(&entry.count.to_word(), &weight), &mut [0; 2]),
            );
            of_hits = residues.multiply(&of_hits, &hit);
        })
    }))
}

impl Trials {
    fn of(task: &Task) -> Option<Self> {
        let [pool] = task.model.pools() else { return None };
        let runs =
            (pool.keep.is_none() && pool.step == 1 && pool.die.highest() == 1).then(|| pool.die.runs())?;
        Some(Self {
            dice: pool.count,
            miss: runs[0].weight.clone(),
            hit: runs[runs.len() - 1].weight.clone(),
        })
    }

    /// The same task for as many fair coins; none if it is that already.
    fn coins(&self, task: &Task) -> Option<Task> {
        let coins = Model::pool(self.dice, Die::fair(0..=1), None).filter(|_| !task.model.is_fair())?;
        Some(task.about(coins).within(task.window))
    }

    /// a(k + 1) / a(k) for each k in `hits`.
    fn ratios(&self, hits: Range<u64>) -> Ratios {
        if hits.end - hits.start == 1 {
            let numerator = &self.hit * (self.dice - hits.start);
            return Ratios { sum: numerator.clone(), numerator, denominator: &self.miss * hits.end };
        }
        let middle = hits.start.midpoint(hits.end);
        let (early, late) = (self.ratios(hits.start..middle), self.ratios(middle..hits.end));
        Ratios {
            sum: early.sum * &late.denominator + late.sum * &early.numerator,
            numerator: early.numerator * late.numerator,
            denominator: early.denominator * late.denominator,
        }
    }
}
