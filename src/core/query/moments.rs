//! The mean and the variance, exactly. Both add up over independent dice.

use num_bigint::{BigInt, BigUint};
use num_traits::{Pow, ToPrimitive};

use crate::core::arith::powers::Power;
use crate::core::arith::ratio::Ratio;
use crate::core::kernel::pools;
use crate::core::model::Model;
use crate::core::model::die::Die;
use crate::core::model::pool::Pool;
use crate::core::progress::Progress;

/// The moments of the index.
pub struct Moments {
    /// Over `denominator`.
    mean: BigInt,
    /// Over `denominator` squared.
    variance: BigInt,
    denominator: BigInt,
    denominator_factors: Vec<Power>,
}

/// The sums of weight · value and weight · value² over all outcomes.
#[derive(Default)]
struct PowerSums {
    values: BigInt,
    squares: BigInt,
}

impl Moments {
    pub fn new(model: &Model, progress: &Progress) -> Self {
        let mut moments = Self {
            mean: BigInt::ZERO,
            variance: BigInt::ZERO,
            denominator: BigInt::ONE,
            denominator_factors: Vec::new(),
        };
        for pool in model.pools() {
            match pool.keep {
                None => moments.add(
                    PowerSums::of_die(&pool.die, pool.step),
                    Power { exponent: 1, ..pool.total() },
                    pool.count,
                ),
                Some(_) => moments.add(PowerSums::of_pool(pool, progress), pool.total(), 1),
            }
        }
        moments
    }

    /// Adds `times` independent rolls that fall in `outcomes` ways each.
    fn add(&mut self, sums: PowerSums, outcomes: Power, times: u64) {
        let weight = BigInt::from(Pow::pow(&outcomes.base, outcomes.exponent));
        let variance = sums.squares * &weight - &sums.values * &sums.values;
        self.variance =
            &self.variance * &weight * &weight + variance * times * &self.denominator * &self.denominator;
        self.mean = &self.mean * &weight + sums.values * times * &self.denominator;
        self.denominator *= weight;
        self.denominator_factors.push(outcomes);
    }

    pub fn mean_of_sum(&self, model: &Model) -> Ratio {
        let numerator = &self.mean * model.stride() + &self.denominator * model.sum_at(0);
        Ratio::signed(&numerator, self.denominator_factors.iter().cloned().collect())
    }

    pub fn variance_of_sum(&self, model: &Model) -> Ratio {
        let squared = self
            .denominator_factors
            .iter()
            .map(|power| Power { exponent: 2 * power.exponent, ..power.clone() });
        Ratio::signed(&(&self.variance * model.stride() * model.stride()), squared.collect())
    }

    /// The mean index, rounded down.
    pub fn centre(&self) -> u128 {
        (&self.mean / &self.denominator).to_u128().unwrap_or_default()
    }

    /// `halves` / 2 standard deviations of the index, rounded down.
    pub fn half_deviations(&self, halves: u32) -> u128 {
        let square = &self.variance * halves.pow(2) / (&self.denominator * &self.denominator * 4u8);
        BigUint::sqrt(square.magnitude()).to_u128().unwrap_or(u128::MAX)
    }
}

impl PowerSums {
    fn of_die(die: &Die, step: u128) -> Self {
        // The sums of k and of k² for k below n.
        let values_below = |n: &BigInt| n * (n - 1) / 2;
        let squares_below = |n: &BigInt| n * (n - 1) * (2 * n - 1) / 6;
        let mut sums = Self::default();
        for run in die.runs() {
            let (start, end, weight) =
                (run.first.into(), (run.last + 1).into(), BigInt::from(run.weight.clone()));
            sums.values += (values_below(&end) - values_below(&start)) * &weight * step;
            sums.squares += (squares_below(&end) - squares_below(&start)) * weight * step * step;
        }
        sums
    }

    fn of_pool(pool: &Pool, progress: &Progress) -> Self {
        let mut sums = Self::default();
        for term in pools::polynomial(pool, u128::MAX, progress).into_terms() {
            let weighted = term.coefficient * term.exponent;
            sums.squares += &weighted * term.exponent;
            sums.values += weighted;
        }
        sums
    }
}
