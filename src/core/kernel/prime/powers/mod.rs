//! The total of a window of any sum of pools modulo p^e, digit by digit in base p.
//!
//! The counts are the coefficients of a product of factors B(x^s)^N. For each, [`base`] gives a short
//! polynomial F and an exponent M near N/p with
//!
//! ```text
//! B(x)^N = F(x) · B(x^p)^M   (mod p^e)
//! ```
//!
//! Let the answer be the coefficient of x^n in H times the product, with H = 1 at first. Every F is multiplied
//! into H. What is left of the product is a function of x^p, so only those terms of H matter whose exponent
//! is n modulo p, and n becomes ⌊n/p⌋. A factor whose step s is a multiple of p needs no F.
//!
//! A fair die is two factors, (1 − x^f)^N · (1 − x)^(−N), whose F have about pe terms whatever f is. One more
//! factor 1 / (1 − x) gives running totals.
//!
//! Cost: for each of the log n / log p digits and each factor, one product of length pe · D, where D is the
//! sum of the degrees of all B(x^s).
//!
//! Source: H is a state of the automaton in Rowland and Yassawi, "Automatic congruences for diagonals of
//! rational functions", J. Théor. Nombres Bordeaux 27 (2015), with a lower power of B held back.

mod base;
mod section;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use crate::core::arith::{Modulus, Residues, Ring};
use crate::core::cost::{Cost, Plan};
use crate::core::kernel::Task;
use crate::core::kernel::operand::{self, Operand};
use crate::core::model::Pool;
use crate::core::progress::Progress;
use base::Base;
use section::Section;

/// The modulus p^e.
#[derive(Clone, Copy)]
pub struct PrimePower {
    pub prime: u64,
    pub exponent: u32,
}

impl PrimePower {
    fn modulus(self) -> Modulus {
        Modulus::new(u128::from(self.prime).pow(self.exponent)).expect("it divides a modulus")
    }
}

/// B(x^`step`)^`exponent`.
#[derive(Clone, Copy)]
struct Factor {
    step: u128,
    /// The pool whose base polynomial is B, or `None` for B = 1 − x. Only that has negative exponents.
    pool: Option<usize>,
    degree: u128,
    exponent: i128,
}

/// The work for one coefficient.
struct Descent {
    power: PrimePower,
    /// Each factor whose F multiplies H, in turn, with the terms of that product to keep.
    products: Vec<(Factor, Section)>,
    /// The factors whose step came to exceed the index, so that only their constant term matters.
    constants: Vec<Factor>,
}

/// `None` if the task is a single roll with a keep.
pub fn plan(task: &Task, power: PrimePower) -> Option<Plan<u64>> {
    let (operands, window) = (operand::plan(task)?, task.window);
    let mut factors: Vec<Factor> = task.model.pools().iter().enumerate().flat_map(Factor::of_pool).collect();
    let is_range = window.len() > 1;
    factors.extend(is_range.then(|| Factor::binomial(1, -1)));
    let descent = |index| Descent::new(factors.clone(), index, power);
    let (whole, excess) =
        (descent(window.last), window.first.checked_sub(1).filter(|_| is_range).map(descent));
    let [cost, more] = [Some(&whole), excess.as_ref()].map(|end| end.map(Descent::cost).unwrap_or_default());
    Some(operands.then(cost.then(more), move |operands, mut progress| {
        let ring = Residues::new(power.modulus());
        let whole =
            whole.coefficient(&operands, progress.take(cost.nanos / (cost.nanos + more.nanos).max(1.0)));
        let total = ring.minus(whole, excess.map_or(0, |excess| excess.coefficient(&operands, progress)));
        // A die with one run is a fair die times that run's weight.
        let flat = operands.iter().map(|operand| &operand.pool).filter(|pool| is_flat(pool));
        flat.fold(total, |total, pool| {
            ring.times(total, ring.power(ring.lift(pool.die.lowest_weight()), pool.count))
        })
    }))
}

fn is_flat(pool: &Pool) -> bool {
    pool.keep.is_none() && pool.die.runs().len() == 1
}

impl Factor {
    fn binomial(step: u128, exponent: i128) -> Self {
        Self { step, pool: None, degree: 1, exponent }
    }

    fn of_pool((position, pool): (usize, &Pool)) -> Vec<Self> {
        let (step, exponent) = (pool.step, operand::exponent(pool).into());
        if is_flat(pool) {
            let faces = u128::from(pool.die.value_count());
            return vec![Self::binomial(step * faces, exponent), Self::binomial(step, -exponent)];
        }
        vec![Self { step, pool: Some(position), degree: operand::base(pool).reach(), exponent }]
    }
}

impl Descent {
    fn new(mut factors: Vec<Factor>, mut index: u128, power: PrimePower) -> Self {
        let (prime, mut products, mut constants) = (u128::from(power.prime), Vec::new(), Vec::new());
        loop {
            factors.sort_by_key(|factor| (factor.step * factor.degree, factor.pool));
            factors.dedup_by(|factor, joined| {
                let is_alike = (factor.step, factor.pool) == (joined.step, joined.pool);
                joined.exponent += if is_alike { factor.exponent } else { 0 };
                is_alike
            });
            constants.extend(factors.extract_if(.., |factor| factor.step > index || factor.exponent == 0));
            if index == 0 {
                return Self { power, products, constants };
            }
            let mut due = Vec::new();
            for factor in &mut factors {
                if factor.step.is_multiple_of(prime) {
                    factor.step /= prime;
                } else {
                    due.push(*factor);
                    factor.exponent = power.held_back(factor.exponent);
                }
            }
            // The widest factor comes last, where only every p-th term of the product is needed.
            let widest = due.pop().unwrap_or(Factor::binomial(1, 0));
            let product =
                |factor: Factor, stride| (factor, Section { step: factor.step, last: index, stride });
            products.extend(due.into_iter().map(|factor| product(factor, 1)).chain([product(widest, prime)]));
            index /= prime;
        }
    }

    /// The most terms that are ever needed of each base and its powers.
    fn cells(&self) -> BTreeMap<Option<usize>, usize> {
        let mut cells = BTreeMap::new();
        for (factor, section) in &self.products {
            let most = cells.entry(factor.pool).or_default();
            *most = section.cells().max(*most);
        }
        cells
    }

    fn cost(&self) -> Cost {
        let (power, cells) = (self.power, self.cells());
        let (mut held, mut cost, mut bases) = (1.0, Cost::default(), BTreeMap::new());
        for &(Factor { pool, degree, exponent, .. }, section) in &self.products {
            let is_expanded = power.held_back(exponent) != 0;
            bases
                .entry((pool, is_expanded))
                .or_insert_with(|| base::setup_cost(degree as f64, is_expanded, cells[&pool] as f64, power));
            let (terms, making) = base::cost(degree as f64, exponent, section.cells() as f64, power);
            let (length, multiplying) = section.cost(held, terms, power.modulus());
            (held, cost) = (length, cost.then(making.then(multiplying)));
        }
        cost + bases.into_values().sum()
    }

    fn coefficient(&self, operands: &[Operand], progress: Progress) -> u64 {
        let ring = Residues::new(self.power.modulus());
        let base = |(pool, cells): (Option<usize>, usize)| {
            let terms = pool.map(|pool| operands[pool].dense_base(&ring, cells as u128 - 1));
            (pool, Base::new(terms.unwrap_or_else(|| vec![1, ring.minus(0, 1)]), cells, self.power))
        };
        let (mut held, bases) = (vec![1], BTreeMap::from_iter(self.cells().into_iter().map(base)));
        for (done, (factor, section)) in (1..).zip(&self.products) {
            held = section.of(&held, &bases[&factor.pool].leading(factor.exponent, section.cells()), ring);
            if held.is_empty() {
                return 0;
            }
            progress.report(done, self.products.len() as u128);
        }
        let constant = |factor: &Factor| {
            Some(ring.power(operands[factor.pool?].dense_base(&ring, 0)[0], factor.exponent as u64))
        };
        self.constants.iter().filter_map(constant).fold(held[0], |product, next| ring.times(product, next))
    }
}
