//! Sorts the components of a chain topologically, bounds its results, and proves that it always ends.

use std::ops::Range;

use num_integer::Integer;

use super::components::each_component;
use super::meter::Meter;
use super::runs::{RunFolds, RunPart, SHORT_RUN, split_run};
use super::{Added, Chain, Cycle, Move, Outline, RollsId, Round};
use crate::core::error::Error;
use crate::core::facts::{Extent, OPEN};

/// A flow takes as long for a long run as for this many single states.
const LONG_RUN_MOVES: f64 = 12.0;
/// The memory for the place of a state in the order, in the moves and in a flow.
const STATE_BYTES: f64 = 16.0;

/// What lies ahead of a state.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed(4))]
struct Future {
    /// Bounds on the amount that is still to be added. The ends of `i64` stand for no bound.
    low: i64,
    high: i64,
    /// The number of states on the longest path of components from here.
    depth: u32,
}

/// The futures of the states whose components are finished.
struct Futures {
    each: Vec<Future>,
    of_runs: RunFolds<Future>,
}

/// A summary of the moves from the states of one strongly connected component.
#[derive(Default)]
struct ComponentSummary {
    /// What lies ahead of the moves that leave; `None` if there is no exit.
    exits: Option<Future>,
    /// Whether some exit has a destination that is not in doubt.
    has_known_exit: bool,
    /// Bounds on the amounts of the internal moves; `None` if the component has no cycle.
    inner: Option<Extent>,
    /// The hull of 0 and the internal amounts that are not in doubt.
    certain: Extent,
    /// The same hull for self-loops only.
    self_loops: Extent,
    /// The number of internal moves, with one for each amount.
    moves: f64,
    /// The number of internal moves that can add 0.
    zero_moves: f64,
}

impl Chain {
    /// Sorts the components topologically, and completes the outline from the last component to the first.
    /// Fails if some component has no exit.
    pub(super) fn arrange(&mut self, round: &impl Round, meter: &mut Meter) -> Result<(), Error> {
        let (count, start) = (self.moves_of.len(), self.states.len() as u32);
        let (mut outline, mut order) = (std::mem::take(&mut self.outline), vec![0; count]);
        for alike in self.moves.chunk_by(|one, other| (one.amount, one.rolls) == (other.amount, other.rolls))
        {
            outline.note_moves(alike, round.added(alike[0].rolls));
        }
        let mut futures = Futures { each: vec![Future::default(); count], of_runs: RunFolds::new() };
        let (mut end, mut cycles) = (count, Vec::new());
        let successors = |state| self.moves_from(state).iter().filter_map(|next| Some(next.to?.numbers()));
        // A search that starts where the moves lead stays shallow, and leaves the states in order.
        let rises = |state| successors(state).map(|run| i64::from(run.start.cmp(&state) as i8)).sum::<i64>();
        let is_rising = (0..start).step_by(1 + count / 100).map(rises).sum::<i64>() > 0;
        let roots =
            (0..start + 1).map(|root| if is_rising && root < start { start - 1 - root } else { root });
        each_component(roots, successors, meter, |members| {
            members.sort_unstable();
            let places = end - members.len()..end;
            order[places.clone()].copy_from_slice(members);
            end = places.start;
            let component = self.summarise(members, round, &mut futures);
            let Some(exits) = component.exits else {
                let state = self.states.each().find(|(number, _)| *number == members[0]);
                return Err(round.never_ends(&state.unwrap_or_default().1));
            };
            let mut future = Future { depth: exits.depth + members.len() as u32, ..exits };
            if let Some(amounts) = component.inner {
                future = future.after(Extent::NATURALS * amounts);
                cycles.push(outline.note_cycle(places, amounts, &component));
            }
            members.iter().for_each(|&state| futures.each[state as usize] = future);
            outline.may_never_end |= !component.has_known_exit;
            Ok(())
        })?;
        cycles.reverse();
        let of_start = futures.each[start as usize];
        outline.results = of_start.amounts();
        outline.future = futures.each.into_iter().fold(Future::default(), Future::or).amounts();
        (outline.work.states, outline.work.depth) = (count as f64, of_start.depth.into());
        outline.work.bytes =
            size_of_val(&self.moves[..]) as f64 + count as f64 * STATE_BYTES + self.states.bytes();
        (self.outline, self.order, self.cycles) = (outline, order, cycles);
        Ok(())
    }

    /// Summarises the component of the ascending `members`. All later components must have their `futures`.
    fn summarise(&self, members: &[u32], round: &impl Round, futures: &mut Futures) -> ComponentSummary {
        let mut all = ComponentSummary::default();
        for (own, &state) in members.iter().enumerate() {
            for next in self.moves_from(state) {
                let added = round.added(next.rolls);
                let mut leave = |future: Future| {
                    let future = future.before(next, added);
                    all.exits = Some(all.exits.map_or(future, |exits| exits.or(future)));
                    all.has_known_exit |= !added.is_lost;
                };
                let Some(run) = next.to else {
                    leave(Future::default());
                    continue;
                };
                split_run(
                    run.numbers(),
                    members,
                    #[inline(always)]
                    |part| match part {
                        RunPart::Outside(run) => leave(futures.of_runs.fold(run, &futures.each, Future::or)),
                        RunPart::Member(member) => {
                            let known = added.known.map(|known| known + Extent::at(next.amount));
                            all.inner = Some(next.amounts(added).hull(all.inner));
                            all.certain = all.certain.hull(known);
                            all.self_loops = all.self_loops.hull(known.filter(|_| member == own));
                            all.moves += added.values;
                            all.zero_moves +=
                                f64::from(known.is_some_and(|known| known.contains(Extent::at(0))));
                        }
                    },
                );
            }
        }
        all
    }
}

impl Move {
    /// Bounds on all that the move adds, given what its rolls have `added`.
    #[inline]
    fn amounts(&self, added: &Added) -> Extent {
        let own = Extent::at(self.amount);
        if self.rolls == RollsId::default() {
            own
        } else {
            Extent::hull_of([added.known, added.doubt]).map_or(own, |rolled| rolled + own)
        }
    }
}

impl Future {
    #[inline]
    fn or(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            depth: self.depth.max(other.depth),
        }
    }

    fn amounts(self) -> Extent {
        let long =
            |end: i64| if end.abs() == i64::MAX { OPEN * i128::from(end.signum()) } else { end.into() };
        Extent { low: long(self.low), high: long(self.high) }
    }

    /// The future of a move that leads to this one.
    #[inline(always)]
    fn before(self, next: &Move, added: &Added) -> Self {
        // An amount is at most 10^18, so bounds of up to 2^62 can neither be open nor become so.
        if next.rolls == RollsId::default() && self.low.unsigned_abs() | self.high.unsigned_abs() < 1 << 62 {
            Self { low: self.low + next.amount, high: self.high + next.amount, ..self }
        } else {
            self.after(next.amounts(added))
        }
    }

    /// The future of a move that adds `amounts` and leads to this one.
    #[inline(never)]
    fn after(self, amounts: Extent) -> Self {
        let Extent { low, high } = self.amounts() + amounts;
        let short = |end: i128| end.clamp((-i64::MAX).into(), i64::MAX.into()) as i64;
        Self { low: short(low).min(i64::MAX - 1), high: short(high).max(1 - i64::MAX), ..self }
    }
}

impl Outline {
    /// Records some `moves` that all add the same.
    #[inline]
    fn note_moves(&mut self, moves: &[Move], added: &Added) {
        let (amount, work, mut goes_on) = (Extent::at(moves[0].amount), &mut self.work, false);
        for run in moves.iter().map(|next| next.to.map(|run| run.len.get())) {
            let len = run.unwrap_or(1);
            work.moves +=
                if len as usize > SHORT_RUN && !added.is_uneven { LONG_RUN_MOVES } else { len.into() };
            work.longest_run = work.longest_run.max(len);
            *(if run.is_some() { &mut work.added_values } else { &mut work.end_values }) += added.values;
            goes_on |= run.is_some();
        }
        if let Some(doubt) = added.doubt {
            self.doubt = Some((doubt + amount).hull(self.doubt));
            self.has_lost_moves |= added.is_lost;
            self.is_open = [0, 1].map(|side| self.is_open[side] || added.is_open[side]);
        }
        if goes_on {
            self.added = self.added.hull(moves[0].amounts(added));
            let ends =
                added.known.iter().flat_map(|known| [known.low, known.high]).filter(|_| self.stride != 1);
            self.stride = ends.fold(self.stride, |stride, end| stride.gcd(&(end + amount.low)));
        }
    }

    /// Records a cyclic component, whose internal moves add `amounts`, and estimates the work of eliminating
    /// it.
    fn note_cycle(&mut self, places: Range<usize>, amounts: Extent, component: &ComponentSummary) -> Cycle {
        let Self { is_open, added_on_cycles, work, state, .. } = self;
        // Every internal move lies on a cycle. If the amounts have one sign, any nonzero one makes the result
        // unbounded. With both signs a cycle may add up to 0, so only a self-loop is taken as proof.
        let proved =
            if amounts.low >= 0 || amounts.high <= 0 { component.certain } else { component.self_loops };
        *is_open = [is_open[0] || proved.low < 0, is_open[1] || proved.high > 0];
        *added_on_cycles = added_on_cycles.hull(amounts);
        work.stored_moves = work.stored_moves.max(component.moves);
        if component.zero_moves > 0.0 {
            // Nested dissection: a grid of n states in d dimensions has a separator of about n^(1 − 1/d)
            // states, which elimination connects fully.
            let (states, degree) = (places.len() as f64, component.zero_moves / places.len() as f64);
            let dimensions = state.iter().filter(|values| values.len() > 4.0).count().max(1) as f64;
            let cut = (states.powf(1.0 - 1.0 / dimensions) * degree / 2.0).min(states);
            work.eliminating += states * (degree / 2.0 + 1.0).powi(2) + cut.powi(3);
            work.fill += states * degree + cut * cut * (states / cut).log2().max(1.0);
        }
        Cycle { places, amounts: amounts.hull(Extent::at(0)) }
    }
}
