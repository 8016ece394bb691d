//! One die, such as a table: its weights are the counts.
//!
//! Cost: one conversion to decimal for each run of faces.

use super::Task;
use crate::core::arith::natural::Natural;
use crate::core::cost::{Cost, Plan, units};
use crate::core::model::Window;
use crate::core::stream::{Counted, Counts};

pub fn plan(task: &Task) -> Option<Plan<Counts>> {
    let [pool] = task.model.pools() else { return None };
    if pool.rolled() != 1 || pool.step != 1 || task.modulus.is_some() {
        return None;
    }
    let (model, Window { first, last }) = (task.model.clone(), task.window);
    let start = pool.die.runs().partition_point(|run| (run.last as u128) < first);
    let end = pool.die.runs().partition_point(|run| run.first as u128 <= last);
    let cost = units::conversion(task.sizes.total).repeated((end - start) as f64)
        + Cost::time(task.most_sums() * 2.0 * units::STREAMED_ROW);
    Some(Plan::new(cost, move |progress| {
        Counts::each((start..end).flat_map(move |position| {
            progress.report((position - start) as u128, (end - start) as u128);
            let run = &model.pools()[0].die.runs()[position];
            let count = Natural::from(&run.weight);
            let indices = first.max(run.first as u128)..=last.min(run.last as u128);
            indices.map(move |index| Counted { index, count: count.clone() })
        }))
    }))
}
