//! Each pool's own polynomial, and the product of them all, term by term.
//!
//! Cost: one multiplication for each pair of reachable sums, so this wins where the dice are few or
//! their sums lie far apart.

use super::Task;
use super::operand::{self, Operand};
use super::recurrence::equation::Equation;
use super::recurrence::sparse::{self, Solution};
use crate::core::arith::polynomial::Polynomial;
use crate::core::cost::{Cost, Plan, Sizes, most_sums, most_sums_of, units};
use crate::core::model::Window;
use crate::core::model::die::Spelling;
use crate::core::model::pool::Pool;
use crate::core::stream::Counts;

/// For so many pools the terms of the product so far are estimated afresh.
const POOLS_JOINED: usize = 32;

pub fn plan(task: &Task) -> Option<Plan<Counts>> {
    if task.modulus.is_some() {
        return None;
    }
    let Window { first, last } = task.window;
    Some(operand::plan(task)?.then(cost(task), move |operands, progress| {
        let mut product = Polynomial::one();
        for (done, operand) in operands.iter().enumerate() {
            let factor = power(operand, last);
            product = if done == 0 { factor } else { product.times(&factor, last) };
            progress.report(done as u128 + 1, operands.len() as u128);
        }
        Counts::of_terms(product.into_terms(), first)
    }))
}

/// Whether multiplying the dice out beats a recurrence, which has a term for each lone face.
fn is_few(pool: &Pool) -> bool {
    let dice = operand::exponent(pool);
    dice == 1 || (dice <= 3 && (pool.keep.is_some() || pool.die.shorter_spelling() == Spelling::Plain))
}

/// The counts of one pool, as far as index `last`.
fn power(operand: &Operand, last: u128) -> Polynomial {
    let pool = &operand.pool;
    let last = last.min(pool.span());
    if !is_few(pool) {
        return Solution::new(Equation::of(std::slice::from_ref(operand), last), last).collect();
    }
    let base = operand.base(pool.step, last);
    (1..operand::exponent(pool)).fold(base.clone(), |power, _| power.times(&base, last))
}

fn cost(task: &Task) -> Cost {
    let (pools, below) = (task.model.pools(), Window::up_to(task.window.last));
    let (longest, all_terms) = (task.sizes.peak(below), most_sums(pools, below));
    let mut cost =
        (units::conversion(task.words()) + Cost::time(units::STREAMED_ROW)).repeated(task.most_sums());
    let (mut terms, mut words) = (1.0, 0.0);
    for (position, pool) in pools.iter().enumerate() {
        let (own_terms, own_words) =
            (most_sums_of(pool, below.last), Sizes::of(&pools[position..=position]).total);
        let pair = units::SPARSE_TERM + units::product(longest.min(words), longest.min(own_words));
        cost = cost.then(power_cost(pool, below.last)) + Cost::time(terms * own_terms * pair);
        words += own_words;
        // Joining the estimate at every pool would take quadratic time.
        terms = if position < POOLS_JOINED {
            most_sums(&pools[..=position], below)
        } else {
            all_terms.min(terms * own_terms)
        };
    }
    cost + Cost::scattered(2.0 * all_terms * units::term_bytes(longest))
}

fn power_cost(pool: &Pool, last: u128) -> Cost {
    let (pools, last) = (std::slice::from_ref(pool), last.min(pool.span()));
    if !is_few(pool) {
        return sparse::cost(pools, last);
    }
    let faces = operand::base_terms(pool, last);
    let pairs = match operand::exponent(pool) {
        1 => faces,
        2 => faces * faces,
        _ => faces * most_sums_of(pool, last).min(faces * faces),
    };
    let words = Sizes::of(pools).peak(Window::up_to(last));
    Cost::time(pairs * (units::SPARSE_TERM + units::product(words / 2.0, words / 2.0)))
}
