//! Products, quotients and remainders of two tables, and the absolute value of one.
//!
//! Cost: one step for each pair of values; in a division, a run of dividends counts as one value.

use super::merge::{self, Merger};
use super::{Apply, Describe, Job, Price, Shape, Size, Table, operands, run_weight};
use crate::core::arith::{Arithmetic, Weights};
use crate::core::cost::Cost;
use crate::core::error::Error;
use crate::core::facts::Extent;
use crate::core::model::Run;
use crate::core::tree::Operator;

/// The most pieces into which a division splits one run.
const PIECES: f64 = 3.0;
const DIVISION_NANOS: f64 = 15.0;

pub struct Product {
    /// An estimate of how many values it has, from its factors; see [`super::products`].
    pub most_values: f64,
}

/// [`Operator::Divide`] or [`Operator::Mod`]. No known divisor may be 0.
#[derive(Clone, Copy)]
pub struct Division(pub Operator);

pub struct Absolute;

/// The price of combining `pairs` pairs into runs, which form one ascending list per value of the right
/// input.
fn pairwise_price(inputs: &[Size], pairs: f64, most_values: f64, arithmetic: Arithmetic) -> Price {
    let [left, right] = [inputs[0], inputs[1]];
    let (values, words) = (most_values.min(left.values * right.values), left.words + right.words);
    let runs = values.min(2.0 * pairs);
    let nanos = pairs * arithmetic.product(left.words, right.words)
        + merge::nanos(pairs, right.values, runs, words, arithmetic);
    let work = Cost::time(nanos) + arithmetic.holding(runs.min(pairs), words);
    Price { values, runs, words, work, ..Price::default() }
}

impl Describe for Product {
    fn shape(&self, inputs: &[Size]) -> Shape {
        inputs[0].shape.zip(inputs[1].shape, |left, right| left * right)
    }

    fn price(&self, inputs: &[Size], window: Extent, arithmetic: Arithmetic) -> Price {
        // About n · ln n pairs of positive integers have a product of at most n.
        let (largest, values) = (window.magnitude() as f64, inputs[0].values + inputs[1].values);
        let pairs = (inputs[0].values * inputs[1].values).min(2.0 * largest * (largest + 2.0).ln() + values);
        let price = pairwise_price(inputs, pairs, window.len().min(self.most_values), arithmetic);
        Price { runs: price.runs.min(pairs), ..price }
    }

    fn takes_a_window(&self) -> bool {
        true
    }
}

impl<W: Weights> Apply<W> for Product {
    fn apply(&self, inputs: Vec<Table<W>>, job: &Job<W>) -> Result<Table<W>, Error> {
        let ([left, right], ring) = (operands(inputs), job.ring);
        let (turned, mut products) = (left.clone().negated(), Merger::new(ring));
        for (done, (factor, weight)) in right.values().enumerate() {
            let (side, size) = (if factor < 0 { &turned } else { &left }, factor.abs());
            if size == 0 {
                let zero = job.window.contains(Extent::at(0)).then(|| super::weight_of(ring, &left.runs));
                products.add(Run::at(0, ring.multiply(&zero.unwrap_or_default(), weight)));
                continue;
            }
            let highest = |window: Extent| window.quotient(Extent::at(size)).high;
            let wanted = Extent::new(-highest(-job.window), highest(job.window));
            for run in side.within(wanted) {
                let weight = ring.multiply(&run.weight, weight);
                (run.first..=run.last).for_each(|value| products.add(Run::at(value * size, weight.clone())));
            }
            job.progress.report(done as u128, job.inputs[1].values as u128);
        }
        Ok(job.joint(products.finish(), &left, &right))
    }
}

impl Division {
    /// Divides the faces of `run` by a positive `divisor`, and adds them to `results`. Remainders are
    /// multiplied by `sign`.
    fn add<W: Weights>(self, ring: W, results: &mut Merger<W>, run: Run<W::Weight>, divisor: i64, sign: i64) {
        // A block pairs every quotient in one range with every remainder in another.
        let mut add_block = |quotients: [i64; 2], remainders: [i64; 2]| {
            let (kept, dropped) =
                if self.0 == Operator::Divide { (quotients, remainders) } else { (remainders, quotients) };
            let [first, last] = if sign < 0 && self.0 == Operator::Mod { [-kept[1], -kept[0]] } else { kept };
            if dropped[0] <= dropped[1] {
                let dropped = Run { first: dropped[0], last: dropped[1], weight: run.weight.clone() };
                results.add(Run { first, last, weight: run_weight(ring, &dropped) });
            }
        };
        let (lowest, highest) = (run.first.div_euclid(divisor), run.last.div_euclid(divisor));
        let (start, end) = (run.first.rem_euclid(divisor), run.last.rem_euclid(divisor));
        if lowest == highest {
            return add_block([lowest, lowest], [start, end]);
        }
        add_block([lowest, lowest], [start, divisor - 1]);
        add_block([lowest + 1, highest - 1], [0, divisor - 1]);
        add_block([highest, highest], [0, end]);
    }
}

impl Describe for Division {
    fn shape(&self, inputs: &[Size]) -> Shape {
        inputs[0].shape.zip(inputs[1].shape, |dividend, divisor| dividend.apply(self.0, divisor))
    }

    fn price(&self, inputs: &[Size], window: Extent, arithmetic: Arithmetic) -> Price {
        let pairs = inputs[0].values.min(PIECES * inputs[0].runs) * inputs[1].values;
        let price = pairwise_price(inputs, pairs, window.len(), arithmetic);
        Price { work: price.work + Cost::time(pairs * DIVISION_NANOS), ..price }
    }
}

impl<W: Weights> Apply<W> for Division {
    fn apply(&self, inputs: Vec<Table<W>>, job: &Job<W>) -> Result<Table<W>, Error> {
        let ([left, right], ring) = (operands(inputs), job.ring);
        // Negating both operands keeps the quotient and negates the remainder.
        let turned = right.runs.first().filter(|run| run.first < 0).map(|_| left.clone().negated());
        let mut results = Merger::new(ring);
        for (done, (divisor, weight)) in right.values().enumerate() {
            for run in &turned.as_ref().filter(|_| divisor < 0).unwrap_or(&left).runs {
                let run = run.with(ring.multiply(&run.weight, weight));
                self.add(ring, &mut results, run, divisor.abs(), divisor.signum());
            }
            job.progress.report(done as u128, job.inputs[1].values as u128);
        }
        Ok(job.joint(results.finish(), &left, &right))
    }
}

impl Describe for Absolute {
    fn shape(&self, inputs: &[Size]) -> Shape {
        inputs[0].shape.map(Extent::abs)
    }

    fn price(&self, inputs: &[Size], _: Extent, arithmetic: Arithmetic) -> Price {
        let Size { values, runs, words, .. } = inputs[0];
        let work = arithmetic.holding(2.0 * runs, words);
        Price { values, runs: runs + 1.0, words, work, ..Price::default() }
    }
}

impl<W: Weights> Apply<W> for Absolute {
    fn apply(&self, inputs: Vec<Table<W>>, job: &Job<W>) -> Result<Table<W>, Error> {
        let [table] = operands(inputs);
        let upper = table.within(Extent::NATURALS).collect();
        let turned = table.negated();
        let runs = Merger::of(job.ring, [upper, turned.within(Extent::at_least(1)).collect()]);
        Ok(job.table(runs, turned.doubtful(), turned.total))
    }
}
