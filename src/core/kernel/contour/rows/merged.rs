//! Rows of chances when a few dice are set apart, as in `1000000d6 + 1000000 * d6`.
//!
//! Widely spaced values of those dice would leave deep troughs on a single circle. Instead, each value shifts
//! a copy of the bulk's rows, and the copies are merged. With no dice set apart, there is one copy.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::super::Aim;
use super::super::allowance::Allowance;
use super::super::bulk::Bulk;
use super::pointwise::PointwiseRows;
use super::{IndexedChance, IndexedChances, price};
use crate::core::arith::{Ball, Disc, ShortReal};
use crate::core::cost::{Cost, Plan, most_sums};
use crate::core::model::reachable::Reachable;
use crate::core::model::{Model, Window};
use crate::core::progress::Progress;

/// The time to merge one row of one copy.
const MERGE_NANOS: f64 = 40.0;

/// One value of the dice set apart.
struct Shift {
    by: u128,
    chance: ShortReal,
    /// The indices of the bulk that this value shifts into the window.
    window: Window,
}

struct Shifted {
    shift: Shift,
    rows: PointwiseRows,
    /// The chance of this copy's row in the queue.
    waiting: ShortReal,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Queued {
    index: u128,
    copy: usize,
}

/// Plans the rows of `window`. `None` if the sums of the dice set apart are not listed, or if it would take
/// over `most_nanos`.
pub fn plan(
    bulk: &Bulk,
    Aim { window, bits, most_nanos }: Aim,
    allowance: &mut Allowance,
) -> Option<Plan<IndexedChances>> {
    let (stride, rolls_set_apart) = (bulk.stride, Ball::whole(bulk.rolls_set_apart.clone(), 128));
    let one_roll: ShortReal = rolls_set_apart.inverse_modulus().shortened();
    let shifts = bulk.values_set_apart()?.filter_map(|(&by, ways)| {
        let (first, last) =
            (window.first.saturating_sub(by).div_ceil(stride), window.last.checked_sub(by)? / stride);
        let window = Window::new(first, last.min(bulk.span))?;
        Some(Shift { by, chance: ShortReal::lift(ways.magnitude(), bits) * one_roll, window })
    });
    let shifts: Vec<Shift> = shifts.collect();
    let Some(longest) = shifts.iter().map(|shift| shift.window).max_by_key(|window| window.len()) else {
        return Some(Plan::free(|| Box::new(std::iter::empty()) as IndexedChances));
    };

    let mut pools = bulk.pools.clone();
    pools.sort();
    let (model, copies) = (Model::of_pools(pools), shifts.len() as f64);
    let rows = most_sums(model.pools(), longest);
    let is_whole = bulk.values_set_apart()?.count() == 1 && stride == 1;
    let mut each = price::pointwise(
        bulk,
        Aim { window: longest, bits, most_nanos: most_nanos / copies },
        rows,
        allowance,
    )?;
    each.nanos += if is_whole { 0.0 } else { rows * MERGE_NANOS };
    if model.may_have_gaps() {
        let all = Window { first: shifts[shifts.len() - 1].window.first, last: shifts[0].window.last };
        let search = Reachable::new(&model, all);
        each = each + Cost::new(search.nanos, search.bytes);
    }

    let (bulk, cost) = (bulk.clone(), Cost::new(copies * each.nanos, copies * each.memory));
    let work = move |progress: Progress| -> IndexedChances {
        if is_whole {
            return Box::new(PointwiseRows::new(bulk, model, longest, bits, progress));
        }
        let rows_of =
            |window| PointwiseRows::new(bulk.clone(), model.clone(), window, bits, Progress::default());
        let copy = |shift: Shift| Shifted { rows: rows_of(shift.window), shift, waiting: ShortReal::ZERO };
        let merged = merge(shifts.into_iter().map(copy).collect(), stride);
        Box::new(merged.enumerate().map(move |(done, row)| {
            if done.is_multiple_of(1 << 12) {
                progress.report(row.index - window.first, window.len());
            }
            row
        }))
    };
    (cost.nanos <= most_nanos).then(|| Plan::new(cost, work))
}

impl Shifted {
    /// Advances to the next row and returns its index.
    fn advance(&mut self, stride: u128) -> Option<u128> {
        let IndexedChance { index, chance } = self.rows.next()?;
        self.waiting = chance * self.shift.chance;
        Some(index * stride + self.shift.by)
    }
}

/// Adds up the rows of the `copies`, by ascending index.
fn merge(mut copies: Vec<Shifted>, stride: u128) -> impl Iterator<Item = IndexedChance> {
    let queued =
        |(copy, rows): (_, &mut Shifted)| Some(Reverse(Queued { index: rows.advance(stride)?, copy }));
    let mut queue: BinaryHeap<_> = copies.iter_mut().enumerate().filter_map(queued).collect();
    std::iter::from_fn(move || {
        let mut row = IndexedChance { index: queue.peek()?.0.index, chance: ShortReal::ZERO };
        while let Some(mut first) = queue.peek_mut().filter(|first| first.0.index == row.index) {
            let copy = &mut copies[first.0.copy];
            row.chance = row.chance + copy.waiting;
            match copy.advance(stride) {
                Some(index) => first.0.index = index,
                None => drop(PeekMut::pop(first)),
            }
        }
        Some(row)
    })
}
