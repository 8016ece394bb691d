//! Has the kernels count a sum, where a table of it is needed.

use num_bigint::BigUint;

use super::Evaluator;
use super::extent::{Extent, OPEN};
use super::faces::{self, face};
use super::outcome::{self, Outcome, Table};
use super::work::{self, Size};
use crate::core::arith::powers::Powers;
use crate::core::cost::{Cost, Plan, units};
use crate::core::error::Error;
use crate::core::kernel::Task;
use crate::core::model::Model;
use crate::core::model::die::{Die, Run};
use crate::core::model::pool::Pool;
use crate::core::plan::Choice;
use crate::core::progress::Progress;

/// Looking for the cheapest kernel.
const PART_NANOS: f64 = 10e3;
/// So many tables of sums are remembered, each of so many bytes at most.
const MOST_REMEMBERED: usize = 32;
const REMEMBERED_BYTES: f64 = 1e6;

/// The counts of a sum by index, kept because a name may have it counted once for each of its values.
pub struct Remembered {
    pools: Vec<Pool>,
    counts: Die,
}

/// The task of counting those rolls of a normalised model that make one of `sums`.
fn task(model: &Model, sums: Extent) -> Option<Task> {
    let window = model.window(sums.sums())?;
    Some(Task::new(model.clone(), None, &Choice::ANY).within(window))
}

impl Evaluator<'_> {
    pub fn table(&mut self, outcome: Outcome) -> Result<Table, Error> {
        let sums = self.worth_counting(&outcome);
        self.table_within(outcome, sums)
    }

    /// Kept dice are dear to count, and of little use among sums that are in doubt anyway. If the
    /// doubt recedes as the depth grows, those are left to a greater depth.
    fn worth_counting(&self, outcome: &Outcome) -> Extent {
        let Outcome::Partial(outcome::Partial { known: Some(model), doubt, .. }) = outcome else {
            return Extent::ALL;
        };
        let keeps = model.pools().iter().any(|pool| pool.keep.is_some());
        if keeps && self.recedes(*doubt, outcome.extent()) {
            Extent::new(-OPEN, doubt.low - 1)
        } else if keeps && self.recedes(-*doubt, -outcome.extent()) {
            Extent::at_least(doubt.high + 1)
        } else {
            Extent::ALL
        }
    }

    /// Whether `doubt` lies at the top of `all`, and ever further from its bottom.
    pub(super) fn recedes(&self, doubt: Extent, all: Extent) -> bool {
        doubt.high == OPEN && all.low > -OPEN && doubt.low - all.low >= self.depth.into()
    }

    /// Rolls that make none of `sums` are left out of the die, so they must lie in the doubt.
    pub(super) fn table_within(&mut self, mut outcome: Outcome, sums: Extent) -> Result<Table, Error> {
        if let Outcome::Number(number) = outcome {
            work::check_values(Extent::at(number))?;
            return Ok(Table::constant(number as i64));
        }
        let (doubt, total) = (outcome.doubt(), outcome.take_total());
        let die = match outcome.into_known() {
            Some(model) => self.counts(&model.normalised(), sums)?,
            None => Die::from_iter([]),
        };
        Ok(Table::new(die, self.multiplied(&total.into_iter().collect())?, doubt))
    }

    /// In a sketch, only its length is right.
    pub fn multiplied(&mut self, powers: &Powers) -> Result<BigUint, Error> {
        let bits = powers.bits();
        self.work.charge(Cost::new(units::product_tree(bits / 64.0), units::bytes(bits / 16.0)))?;
        Ok(if self.work.is_sketching() { BigUint::ONE << bits as u64 } else { powers.to_biguint() })
    }

    fn counts(&mut self, model: &Model, sums: Extent) -> Result<Die, Error> {
        let Some(task) = task(model, sums) else {
            return Ok(Die::from_iter([]));
        };
        let (window, words) = (task.window, task.sizes.total);
        let extent = Extent::new(model.sum_at(window.first), model.sum_at(window.last));
        let remembered = self.remembered.iter().find(|remembered| remembered.pools == model.pools());
        let at_hand = match model.pools() {
            [pool] if pool.rolled() == 1 => Some(&pool.die),
            _ => remembered.map(|remembered| &remembered.counts),
        };
        if let Some(counts) = at_hand {
            let runs =
                if model.stride() == 1 { counts.runs().len() as f64 } else { counts.value_count() as f64 };
            let make =
                || Table::exact(by_sum(&counts.within(window.first as i64..=window.last as i64), model));
            return Ok(self
                .work
                .step(
                    Cost::time(runs * units::SPARSE_TERM),
                    Size { extent, values: counts.value_count() as f64, runs, words },
                    make,
                )?
                .die);
        }
        let size = Size::new(extent, task.most_sums(), words);
        let plan = task.stream().read_whole();
        let cost = plan.cost + units::conversion(task.words()).repeated(size.runs) + Cost::time(PART_NANOS);
        let is_kept = window == model.whole() && size.runs * units::bytes(words) < REMEMBERED_BYTES;
        work::check_values(Extent::at(window.last as i128 / 2))?;
        let make = || {
            let mut stream = plan.run(Progress::default());
            let next = || stream.next().map(|entry| face(entry.index as i64, entry.count.to_biguint()));
            let counts: Die = std::iter::from_fn(next).collect();
            let table = Table::exact(by_sum(&counts, model));
            if is_kept && !self.scope.is_empty() {
                self.remembered.truncate(MOST_REMEMBERED);
                self.remembered.push_front(Remembered { pools: model.pools().to_vec(), counts });
            }
            table
        };
        Ok(self.work.step(cost, size, make)?.die)
    }

    /// The weight of the rolls of `model` that make one of `sums`. In a sketch it is 1.
    pub fn count(&mut self, model: &Model, sums: Extent) -> Result<BigUint, Error> {
        let Some(task) = task(model, sums) else {
            return Ok(BigUint::ZERO);
        };
        let conversion = units::conversion(task.sizes.total) + Cost::time(PART_NANOS);
        let plan: Plan<BigUint> = task.sum().map(conversion, |count| count.view().to_biguint());
        self.work.charge(plan.cost)?;
        Ok(if self.work.is_sketching() { BigUint::ONE } else { plan.run(Progress::default()) })
    }
}

/// Moves counts from the indices of `model` to its sums.
fn by_sum(counts: &Die, model: &Model) -> Die {
    let sum = |index: i64| model.sum_at(index as u128) as i64;
    if model.stride() == 1 {
        let moved =
            |run: &Run| Run { first: sum(run.first), last: sum(run.last), weight: run.weight.clone() };
        counts.runs().iter().map(moved).collect()
    } else {
        faces::values(counts).map(|(index, weight)| face(sum(index), weight.clone())).collect()
    }
}
