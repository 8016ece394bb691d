//! Recursive convolution, for any sum of dice.
//!
//! The counts for d dice are those for d/2 dice convolved with themselves, and with one more die if d is odd:
//! P(d) = P(d/2)² · P(d mod 2). A list of different pools is split in two, and the halves are convolved.
//!
//! Cost: log d convolutions of up to n counts each, for n indices. One takes about n log n steps under a
//! modulus, by transforms, and n² big products for exact counts.

use super::Task;
use super::dense;
use super::operand::{self, Operand};
use crate::core::arith::{Convolve, Integers, Residues};
use crate::core::cost::{Cost, Plan, Sizes, units};
use crate::core::model::{Pool, Window};
use crate::core::progress::Progress;
use crate::core::stream::Counts;

pub fn plan(task: &Task) -> Option<Plan<Counts>> {
    let operands = operand::plan(task)?;
    let cost = cost(task, task.model.pools()) + dense::cost(task).then(dense::cost(task));
    let (Window { first, last }, modulus) = (task.window, task.modulus);
    Some(operands.then(cost, move |operands, progress| {
        let cells = last as usize + 1;
        match modulus.map(Residues::new) {
            None => dense::stream_exact(product(&Integers, &operands, cells, progress), first),
            Some(ring) => dense::stream_reduced(product(&ring, &operands, cells, progress), first),
        }
    }))
}

/// The first `cells` counts of the sum of all the pools.
fn product<R: Convolve>(
    ring: &R,
    operands: &[Operand],
    cells: usize,
    mut progress: Progress,
) -> Vec<R::Element> {
    if let [operand] = operands {
        return pool(ring, operand, cells, progress);
    }
    let (left, right) = operands.split_at(operands.len() / 2);
    let left = product(ring, left, cells, progress.take(0.25));
    let right = product(ring, right, cells, progress.take(0.33));
    ring.convolve(&left, &right, cells, &progress)
}

/// The first `cells` counts of one pool. It is counted with a step of 1, and then spread out to its own step.
fn pool<R: Convolve>(ring: &R, operand: &Operand, cells: usize, progress: Progress) -> Vec<R::Element> {
    let (step, last) = (operand.pool.step, cells as u128 - 1);
    let die = operand.dense_base(ring, last / step);
    let counts = power(ring, &die, operand::exponent(&operand.pool), (last / step) as usize + 1, progress);
    let mut spread = vec![R::Element::default(); operand.pool.span().min(last) as usize + 1];
    let cells = spread.iter_mut().step_by(step.min(last + 1) as usize);
    cells.zip(counts).for_each(|(cell, count)| *cell = count);
    spread
}

fn power<R: Convolve>(
    ring: &R,
    die: &[R::Element],
    dice: u64,
    cells: usize,
    mut progress: Progress,
) -> Vec<R::Element> {
    if dice == 1 {
        return die.to_vec();
    }
    let half = power(ring, die, dice / 2, cells, progress.take(0.3));
    let square = ring.convolve(&half, &half, cells, &progress);
    if dice.is_multiple_of(2) { square } else { ring.convolve(&square, die, cells, &Progress::default()) }
}

/// The cost of [`product`] and [`power`], by the same recursion.
fn cost(task: &Task, pools: &[Pool]) -> Cost {
    let last = task.window.last;
    let words = Sizes::of(pools).total.min(task.sizes.peak(task.with_all_below().window));
    if let [pool] = pools {
        let (dice, cells) = (operand::exponent(pool), (last / pool.step) as f64 + 1.0);
        let reach = |dice: u64| cells.min(dice as f64 * operand::base(pool).reach() as f64 + 1.0);
        let level = |halvings: u32| {
            let rolled = dice >> halvings;
            let half =
                units::Cells { cells: reach(rolled / 2), words: words / 2f64.powi(halvings as i32 + 1) };
            let odd_die = units::Cells { cells: reach(1), words: 1.0 };
            let odd =
                units::convolution(half, odd_die, cells, task.modulus).repeated((rolled % 2 * 2) as f64);
            units::convolution(half, half, cells, task.modulus).then(odd)
        };
        let bytes = operand::base_terms(pool, last) * units::term_bytes(1.0);
        let die = Cost::new(reach(1) * units::SPARSE_TERM, bytes);
        return (0..dice.ilog2()).map(level).fold(die, Cost::then);
    }
    let (left, right) = pools.split_at(pools.len() / 2);
    let series = |pools: &[Pool]| units::Cells {
        cells: pools.iter().map(Pool::span).sum::<u128>().min(last) as f64 + 1.0,
        words: Sizes::of(pools).total.min(words),
    };
    let join = units::convolution(series(left), series(right), last as f64 + 1.0, task.modulus);
    cost(task, left).then(cost(task, right)).then(join)
}
