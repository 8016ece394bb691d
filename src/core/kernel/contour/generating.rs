//! Evaluates the generating function G(z) = Σ a(n) z^n at one point, in ball arithmetic.
//!
//! With y = z^step, a die is a sum over its runs of weight · y^first · (1 + y + ... + y^(length − 1)). Pools
//! with equal steps share these powers and geometric sums, and each is computed from the previous one.

use num_bigint::BigUint;

use crate::core::arith::{Disc, sorting, squaring};
use crate::core::model::{Pool, Run};

#[derive(Clone)]
pub struct Generating {
    groups: Vec<EqualSteps>,
}

/// Pools with equal steps.
#[derive(Clone)]
struct EqualSteps {
    pools: Vec<Pool>,
    /// The distinct run lengths above 1, ascending.
    lengths: Vec<u64>,
    /// The distinct distances between the starts of consecutive runs, ascending.
    gaps: Vec<u64>,
}

/// The sum 1 + y + ... + y^(length − 1), with the power y^length.
#[derive(Clone)]
struct GeometricSum<B> {
    sum: B,
    power: B,
}

impl Generating {
    /// `pools` must not be empty.
    pub fn new(pools: &[Pool]) -> Self {
        let mut pools = pools.to_vec();
        sorting::sort_by_key(&mut pools, |pool| pool.step);
        Self { groups: pools.chunk_by(|left, right| left.step == right.step).map(EqualSteps::new).collect() }
    }

    pub fn at<B: Disc>(&self, z: &B, bits: u64) -> B {
        product(self.groups.iter().map(|group| group.at(z, bits)))
    }

    /// The work of one evaluation, measured in products of balls.
    pub fn products(&self) -> f64 {
        self.groups.iter().map(EqualSteps::products).sum()
    }
}

impl EqualSteps {
    fn new(pools: &[Pool]) -> Self {
        let dice = || pools.iter().map(|pool| pool.die.runs());
        let lengths = dice().flatten().map(Run::len).filter(|&length| length > 1);
        let gaps = dice().flat_map(|runs| runs.windows(2).map(gap));
        Self { pools: pools.to_vec(), lengths: distinct(lengths), gaps: distinct(gaps) }
    }

    fn at<B: Disc>(&self, z: &B, bits: u64) -> B {
        let y = z.pow(self.pools[0].step);
        let unit = GeometricSum { sum: B::lift(&BigUint::ONE, bits), power: y.clone() };
        let series = running(increments(&self.lengths).map(|more| unit.repeated(more)), GeometricSum::then);
        let powers = running(increments(&self.gaps).map(|more| y.pow(more.into())), B::times);
        let of_run = |run: &Run| match self.lengths.binary_search(&run.len()) {
            Ok(place) if run.weight == BigUint::ONE => series[place].sum.clone(),
            Ok(place) => series[place].sum.times(&B::lift(&run.weight, bits)),
            Err(_) => B::lift(&run.weight, bits),
        };
        product(self.pools.iter().map(|pool| {
            // Horner's rule, down to the first face, which is 0.
            let runs = pool.die.runs();
            let die = runs.windows(2).rev().fold(of_run(&runs[runs.len() - 1]), |higher, pair| {
                let power = &powers[self.gaps.partition_point(|&other| other < gap(pair))];
                of_run(&pair[0]).plus(&higher.times(power))
            });
            die.pow(pool.count.into())
        }))
    }

    fn products(&self) -> f64 {
        let power = |exponent: u128| f64::from(exponent.ilog2() + exponent.count_ones() - 1);
        let series: f64 = increments(&self.lengths).map(|more| 2.5 * (power(more.into()) + 1.0)).sum();
        let powers: f64 = increments(&self.gaps).map(|more| power(more.into()) + 1.0).sum();
        let pools =
            self.pools.iter().map(|pool| 2.5 * pool.die.runs().len() as f64 + power(pool.count.into()));
        power(self.pools[0].step) + series + powers + pools.sum::<f64>()
    }
}

impl<B: Disc> GeometricSum<B> {
    /// Concatenates two geometric sums, adding their lengths.
    fn then(&self, next: &Self) -> Self {
        Self { sum: self.sum.plus(&self.power.times(&next.sum)), power: self.power.times(&next.power) }
    }

    /// Multiplies the length by `times`, by doubling. The closed form is no use, because y may be too near 1
    /// to divide by 1 − y.
    fn repeated(&self, times: u64) -> Self {
        squaring::power(self, times, Self::then)
    }
}

fn gap(neighbours: &[Run]) -> u64 {
    neighbours[1].first.abs_diff(neighbours[0].first)
}

fn distinct(numbers: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut numbers: Vec<u64> = numbers.collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// The differences between consecutive numbers, starting from 0.
fn increments(ascending: &[u64]) -> impl Iterator<Item = u64> {
    ascending.iter().scan(0, |before, &number| Some(number - std::mem::replace(before, number)))
}

/// The prefix products of `items` under `join`.
fn running<T>(items: impl Iterator<Item = T>, join: impl Fn(&T, &T) -> T) -> Vec<T> {
    let mut joined: Vec<T> = Vec::new();
    for item in items {
        joined.push(if let Some(before) = joined.last() { join(before, &item) } else { item });
    }
    joined
}

fn product<B: Disc>(factors: impl Iterator<Item = B>) -> B {
    factors.reduce(|product, factor| product.times(&factor)).expect("there is a pool")
}
