//! Goes through the faces in order, and decides how many dice of each kind show each (icepool's method).
//!
//! One component of the state, the [`Axis`], changes only by additions that do not depend on its value. So it
//! is left out of the hash key, and each state holds a dense row of weights indexed by it, which saves most
//! lookups.
//!
//! Once the last rank that any reading keeps is filled, the other dice may show any face still ahead. When a
//! descending sweep reaches the face 8, the unplaced d10s behave like d8s, so the two kinds are merged.
//!
//! Cost: faces × states × row length × the numbers of dice that can show a face.

use std::iter::repeat;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Readings;
use super::circuit::FaceOrder;
use super::kind::{DiceKind, Ways};
use super::outcomes::Outcome;
use super::readout::Readout;
use super::row::{DenseRow, RowSlice};
use super::state::{ByNumbers, SweepState};
use super::tracker::Tracker;
use crate::core::arith::Weights;
use crate::core::error::Error;
use crate::core::facts::Extent;
use crate::core::progress::{Progress, checkpoint};
use crate::core::table::Ranges;

/// The direction and the axis of a sweep.
#[derive(Clone, Copy)]
pub struct Route {
    pub direction: FaceOrder,
    pub axis: Axis,
}

/// The component of the state that indexes the rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    /// The number of placed dice of this kind.
    Placed(usize),
    /// The partial value of this gauge, which must be a sum of its dice's scores.
    Value(usize),
}

/// A sweep in progress: the weight of each partial state, after some of the faces.
pub struct Sweep<'a, W: Weights> {
    ring: W,
    tracker: Tracker<'a>,
    route: Route,
    kinds: Vec<DiceKind<'a, W>>,
    /// The number of placed dice after which no reading changes; `u64::MAX` if that takes all the dice.
    places: u64,
    states: ByNumbers<DenseRow<W>>,
    /// The states in which no reading can change any more.
    finished: ByNumbers<DenseRow<W>>,
}

/// The number of placed dice after which no reading changes; `None` if that takes all the dice.
pub fn decisive_places(readout: &Readout, counts: &[u64], direction: FaceOrder) -> Option<u64> {
    let overall = readout.overall_ranks(counts);
    let mut ranks = readout.measured().map(|term| overall[term.part].map(|ranks| direction.oriented(ranks)));
    let places = ranks.try_fold(1, |most, ranks| ranks.map(|ranks| (ranks.below + ranks.kept).max(most)))?;
    (places < counts.iter().sum()).then_some(places)
}

/// The number of dice of each kind, once all have joined their `leaders`.
pub fn joined_counts(counts: &[u64], leaders: &[Option<usize>]) -> Vec<u64> {
    let mut joined = vec![0; counts.len()];
    for (kind, (count, leader)) in counts.iter().zip(leaders).enumerate() {
        joined[leader.unwrap_or(kind)] += count;
    }
    joined
}

impl<'a, W: Weights> Sweep<'a, W> {
    pub fn new(step: &'a Readings, readout: &'a Readout, dice: &'a [Ranges<W>], route: Route) -> Self {
        let (direction, counts) = (route.direction, &step.kinds.0);
        let (ring, tracker) = (dice[0].table.ring, Tracker::new(readout, counts, direction, step.open_face));
        let places = decisive_places(readout, counts, direction).unwrap_or(u64::MAX);
        let kind = |kind: usize| {
            let leader = step.leaders[kind].filter(|_| direction == FaceOrder::Descending);
            DiceKind::new(&dice[kind], step.decks[kind].as_deref(), counts[kind], leader, places)
        };
        let mut states = ByNumbers::default();
        states.get_or_insert(&tracker.first_state(), || DenseRow::of(ring.one()));
        Self {
            ring,
            route,
            kinds: (0..dice.len()).map(kind).collect(),
            places,
            states,
            finished: ByNumbers::default(),
            tracker,
        }
    }

    /// Places the dice that show `faces`, which come next in the order of the sweep.
    pub fn pass(&mut self, faces: Extent, progress: &Progress) {
        let further = if self.route.direction == FaceOrder::Ascending {
            Extent::at_least(faces.high + 1)
        } else {
            Extent::at_most(faces.low - 1)
        };
        let weight = |kind: &DiceKind<W>| {
            if kind.count == 0 { W::Weight::default() } else { kind.die.weight_in(faces) }
        };
        let mut weights: Vec<W::Weight> = self.kinds.iter().map(weight).collect();
        for (kind, weight) in weights.iter_mut().enumerate() {
            if let Some(leader) = self.kinds[kind].leader.filter(|_| !W::is_zero(weight)) {
                let count = std::mem::take(&mut self.kinds[kind].count);
                self.kinds[leader].join(count);
                *weight = W::Weight::default();
            }
        }
        let Some(last) = weights.iter().rposition(|weight| !W::is_zero(weight)) else { return };
        self.tracker.turn_to(faces.low as i64);
        for (kind, weight) in weights.into_iter().enumerate().filter(|(_, weight)| !W::is_zero(weight)) {
            let placed =
                self.states.map.iter().map(|(state, row)| self.placed(kind, state, self.cells(row).end - 1));
            let most_placed = placed.max().unwrap_or(0);
            self.kinds[kind].turn_to(faces, weight, further, most_placed);
            self.place(kind, kind == last, progress);
        }
    }

    /// Calls `add` on each outcome and its weight, once all faces are passed. An outcome may come more than once.
    pub fn finish(mut self, mut add: impl FnMut(Outcome, W::Weight)) -> Result<(), Error> {
        let mut last = self.tracker.first_state();
        for (state, row) in self.finished.map.into_iter().chain(self.states.map) {
            checkpoint();
            for (index, weight) in row.into_cells() {
                last.load(&state);
                if let Axis::Value(gauge) = self.route.axis {
                    last[self.tracker.place_of_value(gauge)] = index;
                }
                if let Some(outcome) = self.tracker.outcome(&mut last)? {
                    add(outcome, weight);
                }
            }
        }
        Ok(())
    }

    /// The numbers of placed dice that index `row`; `0..1` if the axis is a value.
    fn cells(&self, row: &DenseRow<W>) -> Range<u64> {
        let Range { start, end } = row.indices();
        if let Axis::Placed(_) = self.route.axis { start as u64..end as u64 } else { 0..1 }
    }

    /// The part of `row` for these numbers of placed dice; the whole row if the axis is a value.
    fn part<'r>(&self, row: &'r DenseRow<W>, cells: Range<u64>) -> RowSlice<'r, W> {
        row.part(if let Axis::Placed(_) = self.route.axis {
            cells.start as i64..cells.end as i64
        } else {
            row.indices()
        })
    }

    /// How many dice of `kind` are placed in the `cell` of a state.
    fn placed(&self, kind: usize, state: &[i64], cell: u64) -> u64 {
        if self.route.axis == Axis::Placed(kind) { cell } else { state[kind] as u64 }
    }

    /// Tries each number of dice of one `kind` on the current face.
    fn place(&mut self, kind: usize, closes_the_face: bool, progress: &Progress) {
        let DiceKind { count, fit_here, fit_ahead, .. } = self.kinds[kind];
        let (mut after, mut tails, is_axis) =
            (self.tracker.first_state(), FxHashMap::default(), self.route.axis == Axis::Placed(kind));
        let earlier = std::mem::take(&mut self.states).map;
        let states = earlier.len();
        for (done, (state, row)) in earlier.into_iter().enumerate() {
            // `room` more dice fill the last rank that affects a reading. The state's own counts leave out
            // the dice on the axis, so cell c has `room` − c ranks left.
            let (room, all) =
                (self.places - state[..self.kinds.len()].iter().sum::<i64>() as u64, self.cells(&row));
            let free = |cell: u64| count - self.placed(kind, &state, cell);
            let least = free(all.end - 1).saturating_sub(fit_ahead).min(room - (all.end - 1));
            let most = free(all.start).min(room - all.start).min(fit_here);
            for shown in least..=most {
                checkpoint();
                let shift = self.advance(&state, &mut after, kind, shown, closes_the_face);
                let mut open = all.start..all.end.min(room - shown);
                if is_axis {
                    open.end = open.end.min(count - shown + 1);
                    open.start = open.start.max((count - shown).saturating_sub(fit_ahead));
                }
                let leaves_dice_out = !is_axis && count - after[kind] as u64 > fit_ahead;
                if !open.is_empty() && !leaves_dice_out {
                    let cells = self.part(&row, open);
                    self.add(&after, kind, shown, state[kind], cells, shift);
                }
                // In the cell `last`, the `shown` dice fill the last rank that affects a reading. Further
                // dice change nothing, so all rolls with at least `shown` dice on this face are finished at
                // once.
                let last = room - shown;
                if all.contains(&last) && self.placed(kind, &state, last) + shown <= count {
                    let (free, dice) = (count - self.placed(kind, &state, last), &self.kinds[kind]);
                    let tail = tails.entry([shown, free]).or_insert_with(|| dice.at_least(shown, free));
                    let ways = self.ring.multiply(tail, &self.ways_ahead(kind, &state, last));
                    let cells = self.part(&row, last..last + 1);
                    if !closes_the_face {
                        self.tracker.settle(&mut after, true);
                    }
                    after[..self.kinds.len()].fill(0);
                    let shift = if let Axis::Placed(_) = self.route.axis { -cells.first } else { shift };
                    let finished = self.finished.get_or_insert(&after, DenseRow::default);
                    finished.add(self.ring, cells, shift, repeat(&ways));
                }
            }
            if done % 1024 == 0 {
                progress.report(done as u128, states as u128);
            }
        }
    }

    /// Writes into `after` the state that follows when `shown` dice of `kind` show the current face. Returns
    /// the shift along the axis.
    fn advance(
        &mut self,
        state: &[i64],
        after: &mut SweepState,
        kind: usize,
        shown: u64,
        closes_the_face: bool,
    ) -> i64 {
        after.load(state);
        after[kind] += shown as i64;
        self.tracker.place(after, kind, shown, closes_the_face);
        std::mem::take(match self.route.axis {
            Axis::Placed(kind) => &mut after[kind],
            Axis::Value(gauge) => &mut after[self.tracker.place_of_value(gauge)],
        })
    }

    /// Adds `cells` to the new `state`, times the number of ways for `shown` more dice of `kind` to
    /// show the current face. `placed` counts that kind's earlier dice, and is ignored if that kind is the
    /// axis.
    fn add(&mut self, state: &[i64], kind: usize, shown: u64, placed: i64, cells: RowSlice<W>, shift: i64) {
        let (ring, row) = (self.ring, self.states.get_or_insert(state, DenseRow::default));
        match self.kinds[kind].ways(shown) {
            Ways::Same(ways) => row.add(ring, cells, shift, repeat(&*ways)),
            Ways::ByPlaced(ways) if self.route.axis == Axis::Placed(kind) => {
                let ways = &ways[cells.first as usize..];
                row.add(ring, cells, shift, ways.iter());
            }
            Ways::ByPlaced(ways) => row.add(ring, cells, shift, repeat(&ways[placed as usize])),
        }
    }

    /// The number of ways for the unplaced dice of every kind except `but` to show faces still ahead.
    fn ways_ahead(&self, but: usize, state: &[i64], cell: u64) -> W::Weight {
        let others = self.kinds.iter().enumerate().filter(|&(kind, _)| kind != but);
        others.fold(self.ring.one(), |ways, (kind, dice)| {
            self.ring.multiply(&ways, &dice.ways_ahead(dice.count - self.placed(kind, state, cell)))
        })
    }
}
