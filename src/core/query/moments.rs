//! The mean and the variance, exactly. Both add up over independent rolls.

use std::collections::BTreeMap;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{Pow, ToPrimitive};

use crate::core::arith::polynomial::differences;
use crate::core::arith::powers::{Power, Powers};
use crate::core::arith::ratio::Ratio;
use crate::core::cost::{Cost, Plan, Sizes, units};
use crate::core::kernel::{Task, operand};
use crate::core::model::Model;
use crate::core::model::die::Run;
use crate::core::model::pool::{End, Pool};
use crate::core::stream::Counts;

/// The moments of the index.
pub struct IndexMoments {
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

impl IndexMoments {
    pub fn plan(task: &Task) -> Plan<Self> {
        let of_pool = |pool: &Pool| {
            if pool.keep.is_none_or(|keep| keep.count == 1) {
                return PowerSums::of_one_die(operand::base(pool));
            }
            let roll = task.about(operand::one_roll(pool));
            let cost = units::conversion(roll.words()).repeated(roll.most_sums())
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
    /// For a die, or for the best of some dice. Along a run of faces, the rolls whose best is v are a
    /// polynomial in v, so a few faces of each run give the whole of it.
    fn of_one_die(pool: Pool) -> Plan<Self> {
        let points = |run: &Run| run.len().min(pool.count + 2) as f64;
        let words = Sizes::of(std::slice::from_ref(&pool)).total + 2.0;
        let of_run = |run: &Run| {
            points(run) * (8.0 * units::product_tree(words) + 2.0 * points(run) * units::addition(words))
        };
        let cost = Cost::time(pool.die.runs().iter().map(of_run).sum())
            + units::power_digits(2.0 * words).repeated(4.0);
        Plan::new(cost, move |_| {
            let (mut sums, mut worse) = (Self::default(), BigInt::ZERO);
            let mut runs: Vec<&Run> = pool.die.runs().iter().collect();
            let from_the_top = pool.keep.is_some_and(|keep| keep.end == End::Lowest);
            if from_the_top {
                runs.reverse();
            }
            for run in runs {
                let weight = BigInt::from(run.weight.clone());
                let no_better = |faces: u64| Pow::pow(&worse + &weight * faces, pool.count);
                let value = |position: u64| {
                    if from_the_top { run.last - position as i64 } else { run.first + position as i64 }
                };
                let positions = 0..run.len().min(pool.count + 2);
                let values: Vec<BigInt> =
                    positions.clone().map(|at| (no_better(at + 1) - no_better(at)) * value(at)).collect();
                sums.squares += polynomial_sum(
                    positions.zip(&values).map(|(at, sum)| sum * value(at)).collect(),
                    run.len(),
                );
                sums.values += polynomial_sum(values, run.len());
                worse += weight * run.len();
            }
            sums
        })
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

/// The sum of a polynomial at 0 to `length` − 1, given its first values: more of them than its degree,
/// or all. By Newton's formula it is the sum of the ith difference at 0 times C(length, i + 1).
fn polynomial_sum(values: Vec<BigInt>, length: u64) -> BigInt {
    if values.len() as u64 == length {
        return values.into_iter().sum();
    }
    let (mut sum, mut choices) = (BigInt::ZERO, BigInt::ONE);
    for (order, difference) in (0..).zip(differences(values)) {
        choices = choices * (length - order) / (order + 1);
        sum += difference * &choices;
    }
    sum
}
