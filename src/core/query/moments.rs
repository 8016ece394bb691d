//! The mean and the variance, exactly. Both add up over independent rolls.

use std::collections::BTreeMap;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{Pow, ToPrimitive};

use crate::core::arith::powers::{Power, Powers};
use crate::core::arith::ratio::Ratio;
use crate::core::cost::{Cost, Plan, units};
use crate::core::kernel::{Task, operand};
use crate::core::model::Model;
use crate::core::model::die::Die;
use crate::core::model::pool::Pool;
use crate::core::stream::Counts;

/// The moments of the index.
pub struct Moments {
    mean: Quotient,
    variance: Quotient,
}

struct Quotient {
    numerator: BigInt,
    denominator: BigInt,
    factors: Vec<Power>,
}

/// The sums of weight · value and weight · value² over all outcomes of one roll.
#[derive(Default)]
struct PowerSums {
    values: BigInt,
    squares: BigInt,
}

impl Moments {
    pub fn plan(task: &Task) -> Plan<Self> {
        let of_pool = |pool: &Pool| {
            let Some(_) = pool.keep else {
                let die = pool.die.clone();
                return Plan::new(Cost::time(2e3 * die.runs().len() as f64), move |_| {
                    PowerSums::of_die(&die)
                });
            };
            let roll = task.about(Model::of_pools(vec![Pool { step: 1, ..operand::base(pool) }]));
            let cost = units::conversion(roll.words()).repeated(roll.reachable())
                + units::power_digits(2.0 * roll.sizes.total).repeated(4.0);
            roll.stream().read_whole().map(cost, PowerSums::of_counts)
        };
        let model = task.model.clone();
        Plan::all(model.pools().iter().map(of_pool))
            .by(None)
            .map(Cost::default(), move |sums| Self::new(&model, sums))
    }

    fn new(model: &Model, sums: Vec<PowerSums>) -> Self {
        let (mut means, mut variances) = (Vec::new(), Vec::new());
        for (pool, PowerSums { values, squares }) in model.pools().iter().zip(sums) {
            let (outcomes, times) = (operand::base(pool).total(), operand::exponent(pool));
            let weight = BigInt::from(Pow::pow(&outcomes.base, outcomes.exponent));
            let squared = Power { exponent: 2 * outcomes.exponent, ..outcomes.clone() };
            variances.push((squared, (squares * weight - &values * &values) * times * pool.step * pool.step));
            means.push((outcomes, values * times * pool.step));
        }
        Self { mean: Quotient::sum(means), variance: Quotient::sum(variances) }
    }

    pub fn mean_of_sum(&self, model: &Model) -> Ratio {
        let Quotient { numerator, denominator, .. } = &self.mean;
        Ratio::signed(&(numerator * model.stride() + denominator * model.sum_at(0)), self.mean.powers())
    }

    pub fn variance_of_sum(&self, model: &Model) -> Ratio {
        Ratio::signed(&(&self.variance.numerator * model.stride() * model.stride()), self.variance.powers())
    }

    /// The mean index, rounded down.
    pub fn centre(&self) -> u128 {
        (&self.mean.numerator / &self.mean.denominator).to_u128().unwrap_or_default()
    }

    /// The standard deviation of the index, to within 2^-32.
    pub fn spread(&self) -> f64 {
        let scaled = (&self.variance.numerator << 64u8) / &self.variance.denominator;
        scaled.to_f64().unwrap_or_default().sqrt() / 2f64.powi(32)
    }
}

impl Quotient {
    /// Adds numerators over their denominators. Short ones are cancelled first, which leaves
    /// thousands of unlike fair dice only a few denominators.
    fn sum(terms: Vec<(Power, BigInt)>) -> Self {
        let mut by_denominator: BTreeMap<Power, BigInt> = BTreeMap::new();
        for (mut denominator, mut numerator) in terms {
            if denominator.exponent <= 2 {
                let whole: BigUint = Pow::pow(&denominator.base, denominator.exponent);
                let common = whole.gcd(numerator.magnitude());
                numerator /= BigInt::from(common.clone());
                denominator = Power { base: whole / common, exponent: 1 };
            }
            *by_denominator.entry(denominator).or_default() += numerator;
        }
        let mut sum = Self { numerator: BigInt::ZERO, denominator: BigInt::ONE, factors: Vec::new() };
        for (power, numerator) in by_denominator {
            let denominator = BigInt::from(Pow::pow(&power.base, power.exponent));
            sum.numerator = sum.numerator * &denominator + numerator * &sum.denominator;
            sum.denominator *= denominator;
            sum.factors.push(power);
        }
        sum
    }

    fn powers(&self) -> Powers {
        self.factors.iter().cloned().collect()
    }
}

impl PowerSums {
    fn of_die(die: &Die) -> Self {
        // The sums of k and of k² for k below n.
        let values_below = |n: &BigInt| n * (n - 1) / 2;
        let squares_below = |n: &BigInt| n * (n - 1) * (2 * n - 1) / 6;
        let mut sums = Self::default();
        for run in die.runs() {
            let (start, end, weight) =
                (run.first.into(), (run.last + 1).into(), BigInt::from(run.weight.clone()));
            sums.values += (values_below(&end) - values_below(&start)) * &weight;
            sums.squares += (squares_below(&end) - squares_below(&start)) * weight;
        }
        sums
    }

    fn of_counts(mut counts: Counts) -> Self {
        let mut sums = Self::default();
        while let Some(entry) = counts.next() {
            let weighted = BigInt::from(entry.count.to_biguint()) * entry.index;
            sums.squares += &weighted * entry.index;
            sums.values += weighted;
        }
        sums
    }
}
