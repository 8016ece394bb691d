//! Exact counts from their residues modulo enough primes of 31 bits.
//!
//! With M the product of the primes and y(p) ≡ a / (M/p) modulo p, the Chinese remainder theorem gives
//!
//! ```text
//! a = sum of y(p) · M/p − q · M,   where q = sum of y(p)/p − a/M
//! ```
//!
//! As a < M/2, even a rough sum shows the whole number q. The passes give y(p) itself, by starting
//! from the inverse of M/p instead of 1.

use machine_prime::is_prime;
use num_modular::ModularUnaryOps;

use super::lanes::Narrow;
use super::schedule::Schedule;
use crate::core::arith::linear_step::{Multiple, linear_step};
use crate::core::arith::modulus::Modulus;
use crate::core::arith::natural::Natural;
use crate::core::arith::powers::log2;
use crate::core::cost::{Cost, units};
use crate::core::model::die::Run;
use crate::core::model::pool::Pool;

/// The first four million primes below 2^31 have more bits than this.
const BITS_PER_PRIME: f64 = 30.9;
const LIMBS_PER_PRIME: f64 = 0.6;
/// M > 2a takes one; the others cover the rounding in [`bits`].
const SPARE_BITS: f64 = 4.0;

pub struct Basis {
    pub primes: Vec<Prime>,
    product: Natural,
}

pub struct Prime {
    value: u64,
    pub lanes: Narrow,
    /// The inverse of `others`, modulo this prime.
    pub scale: u64,
    /// The product of all other primes.
    others: Natural,
}

impl Basis {
    pub fn new(prime_count: usize) -> Self {
        let candidates = (0..u64::from(Narrow::LARGEST)).rev();
        let values: Vec<u64> = candidates.filter(|&value| is_prime(value)).take(prime_count).collect();
        let product = values.iter().fold(Natural::from(1), |product, &value| {
            sum_of(&[Multiple { factor: value as i64, number: product.view() }])
        });
        let prime = |value: u64| {
            let mut others = product.clone();
            others.divide(value);
            let residue = others.clone().divide(value);
            let lanes = Modulus::new(value.into()).ok().and_then(Narrow::new).expect("the primes are small");
            Prime { value, lanes, scale: residue.invm(&value).expect("the primes differ"), others }
        };
        Self { primes: values.into_iter().map(prime).collect(), product }
    }

    /// The number with these scaled residues, one for each prime.
    pub fn number(&self, residues: impl Iterator<Item = u32>) -> Natural {
        let mut multiples = Vec::with_capacity(self.primes.len() + 1);
        let mut wraps = 0.25;
        for (residue, prime) in residues.zip(&self.primes) {
            wraps += f64::from(residue) / prime.value as f64;
            multiples.push(Multiple { factor: residue.into(), number: prime.others.view() });
        }
        multiples.push(Multiple { factor: -(wraps as i64), number: self.product.view() });
        sum_of(&multiples)
    }
}

fn sum_of(multiples: &[Multiple]) -> Natural {
    let mut sum = Natural::default();
    linear_step(multiples, 1, &mut sum);
    sum
}

pub fn basis_cost(primes: f64) -> Cost {
    let limbs = primes * primes * LIMBS_PER_PRIME;
    Cost::new(primes * units::MODULAR_SETUP + 4.0 * limbs * units::WORD_DIVISION, limbs * units::WORD_BYTES)
}

/// Of one call of [`Basis::number`].
pub fn number_cost(primes: f64) -> Cost {
    Cost::time(2.0 * units::STREAMED_ROW + (primes + 4.0) * (primes * LIMBS_PER_PRIME + 4.0))
}

/// How many primes hold the sum of all counts up to the window's end.
pub fn prime_count(schedule: &Schedule) -> f64 {
    // Any decay gives a bound, and the bound is convex in it.
    let mut least = bits(schedule, 0.0);
    let mut decay = 1.0 / (schedule.window.last + 1) as f64;
    loop {
        let next = bits(schedule, decay);
        if next > least - 1.0 {
            return ((least + SPARE_BITS) / BITS_PER_PRIME).ceil();
        }
        (least, decay) = (next, 4.0 * decay);
    }
}

/// Chernoff's bound: for r = e^(−`decay`), the counts up to n add up to at most P(r) / r^n.
fn bits(schedule: &Schedule, decay: f64) -> f64 {
    let of_pool = |pool: &Pool| {
        let decay = decay * pool.step as f64;
        let of_run = |run: &Run| {
            let len = run.len() as f64;
            let faces = if decay == 0.0 { len } else { (-decay * len).exp_m1() / (-decay).exp_m1() };
            log2(&run.weight) + faces.log2() - decay * run.first as f64 * std::f64::consts::LOG2_E
        };
        let add = |left: f64, right: f64| {
            left.max(right) + (-(left - right).abs()).exp2().ln_1p() * std::f64::consts::LOG2_E
        };
        pool.count as f64 * pool.die.runs().iter().map(of_run).reduce(add).unwrap_or(0.0)
    };
    let active: f64 = schedule.stages.iter().map(|stage| of_pool(stage.pool)).sum();
    let idle: f64 = schedule.idle.iter().map(|pool| pool.count as f64 * log2(pool.die.lowest_weight())).sum();
    active + idle + decay * schedule.window.last as f64 * std::f64::consts::LOG2_E
}
