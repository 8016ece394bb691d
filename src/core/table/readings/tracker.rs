//! Updates the readings of one roll as its dice are placed, face by face.
//!
//! The slots of a state hold the placed dice of each kind, the counters of each channel, and the partial value
//! of each reading.

use std::cmp::Reverse;

use super::circuit::{Circuit, FaceOrder, Feed, Hold, last_change};
use super::outcomes::{Observed, Outcome};
use super::readout::{FaceRule, Gauge, Readout};
use super::state::{ByNumbers, SweepState};
use crate::core::error::Error;
use crate::core::facts::{Alike, Extent, PoolMeasure};

/// The layout of a sweep's states, and the rules that update them.
pub struct Tracker<'a> {
    readout: &'a Readout,
    circuit: Circuit<'a>,
    /// The first slot of each channel. A keep counts the dice that it has seen, and `each` those of each of its
    /// pools on the current face, with a spare slot. For `pairs`, see [`Self::pair_off`].
    counters: Vec<usize>,
    /// The channels that gather dice before they pass any on.
    gathering: Vec<usize>,
    terms: Vec<TrackedTerm<'a>>,
    /// The first slot of each gauge.
    starts: Vec<usize>,
    /// The number of slots. If any channel gathers, the last holds 1 + the index of the roll's fault, or 0.
    slots: usize,
    /// The face that stands for itself and all higher ones.
    open_face: Option<i64>,
    /// The current face.
    face: i64,
    /// Whether the previous face differs from the current one by 1.
    is_adjacent: bool,
    /// How many of the dice being poured pass through each channel.
    shown: Vec<u64>,
    /// The dice that the rule of each channel has given, by the widths; or a fault's index. In a later stage, which
    /// passes each face many times, the key ends in the face.
    scored: Vec<ByNumbers<Result<Alike<i64>, usize>>>,
    /// The faults that rules have met, each with its part. They count only if a whole roll has them.
    faults: Vec<(usize, Error)>,
}

/// One term of a gauge, prepared for the sweep.
struct TrackedTerm<'a> {
    channel: usize,
    measure: &'a PoolMeasure,
    sign: i64,
    /// The slot of the gauge's partial value.
    start: usize,
    /// What a die adds to a total or to a count of successes: on the current face, and on −1, 0 and 1, which
    /// `pairs` gives.
    score: i64,
    sign_scores: [i64; 3],
}

/// Where dice enter the circuit.
#[derive(Clone, Copy)]
enum Inlet {
    Kind(usize),
    Channel(usize),
}

/// The offset of a gauge's second number. For a total, it is 1 if the total includes the open face; for a
/// pattern, it counts the dice on the current face.
const EXTRA: usize = 1;
/// The offset of a straight's third number: the length of the run that ends at the last face.
const RUN: usize = 2;

impl TrackedTerm<'_> {
    fn score_of(&self, face: i64) -> i64 {
        let PoolMeasure::Successes(test) = self.measure else { return self.sign * face };
        self.sign * test.score(Extent::at(face)).low as i64
    }
}

impl<'a> Tracker<'a> {
    pub fn new(readout: &'a Readout, counts: &[u64], direction: FaceOrder, open_face: Option<i64>) -> Self {
        let (circuit, mut slots) = (Circuit::new(readout, counts, direction), counts.len());
        let (mut counters, mut gathering) = (Vec::new(), Vec::new());
        for (index, channel) in circuit.channels.iter().enumerate() {
            let (own, gathers) = match &channel.feed {
                Feed::Union { .. } => (0, false),
                Feed::Ranked { .. } => (1, false),
                Feed::Held { hold, .. } => (0, matches!(hold, Hold::Keep(..) | Hold::Drop(..))),
                Feed::Each { channels, .. } => (channels.len() + 1, true),
                Feed::Pairs(_) => (3, true),
            };
            counters.push(slots);
            gathering.extend(gathers.then_some(index));
            slots += own;
        }
        let (mut terms, mut starts) = (Vec::new(), Vec::new());
        for gauge in &readout.gauges {
            starts.push(slots);
            for term in gauge.terms() {
                let (channel, measure) = (circuit.measured[terms.len()], &term.measure);
                let term = terms.push_mut(TrackedTerm {
                    channel,
                    measure,
                    sign: term.sign,
                    start: slots,
                    score: 0,
                    sign_scores: [0; 3],
                });
                term.sign_scores = [-1, 0, 1].map(|sign| term.score_of(sign));
            }
            let last = |measure: &PoolMeasure| if let PoolMeasure::Straight = measure { RUN } else { EXTRA };
            slots += gauge.terms().first().map_or(0, |term| 1 + last(&term.measure));
        }
        Self {
            readout,
            slots: slots + usize::from(!gathering.is_empty()),
            shown: vec![0; counters.len()],
            scored: counters.iter().map(|_| ByNumbers::default()).collect(),
            circuit,
            counters,
            gathering,
            terms,
            starts,
            open_face,
            face: i64::MIN,
            is_adjacent: false,
            faults: Vec::new(),
        }
    }

    pub fn first_state(&self) -> SweepState {
        SweepState::new(self.slots)
    }

    /// The slot of a gauge's partial value.
    pub fn place_of_value(&self, gauge: usize) -> usize {
        self.starts[gauge]
    }

    /// Moves on to the next face. It may stand for a range of faces that all score alike.
    pub fn turn_to(&mut self, face: i64) {
        self.show(face);
        for &index in &self.gathering {
            if matches!(self.circuit.channels[index].feed, Feed::Each { rule, .. } if rule.uses_the_face()) {
                self.scored[index].map.clear();
            }
        }
    }

    fn show(&mut self, face: i64) {
        (self.is_adjacent, self.face) = (face.abs_diff(self.face) == 1, face);
        self.terms.iter_mut().for_each(|term| term.score = term.score_of(face));
    }

    /// Updates `state` for a number of `dice` of one `kind` that show the current face.
    #[inline]
    pub fn place(&mut self, state: &mut SweepState, kind: usize, dice: u64, closes_the_face: bool) {
        self.pour(state, Inlet::Kind(kind), self.face, dice);
        self.settle(state, closes_the_face);
    }

    /// Sends `dice` dice that show `value` through the circuit, as far as the channels that gather them.
    #[inline]
    fn pour(&mut self, state: &mut SweepState, inlet: Inlet, value: i64, dice: u64) {
        if dice == 0 {
            return;
        }
        let (shown, mut first) = (&mut self.shown[..], 0);
        if let Inlet::Channel(channel) = inlet {
            shown[..channel].fill(0);
            (shown[channel], first) = (dice, channel + 1);
        }
        for (index, (channel, &slot)) in
            self.circuit.channels.iter().zip(&self.counters).enumerate().skip(first)
        {
            let mut gather = |channels: &[usize]| {
                state[slot..].iter_mut().zip(channels).for_each(|(count, &of)| *count += shown[of] as i64);
                0
            };
            shown[index] = match channel.feed {
                Feed::Each { ref channels, .. } => gather(channels),
                Feed::Pairs(ref channels) => gather(channels),
                Feed::Union { kinds, ref channels } => {
                    let own =
                        if matches!(inlet, Inlet::Kind(kind) if kinds.contains(&kind)) { dice } else { 0 };
                    own + channels.iter().map(|&of| shown[of]).sum::<u64>()
                }
                Feed::Ranked { of, ranks } => {
                    let seen = state[slot] as u64;
                    state[slot] = (seen + shown[of]).min(last_change(ranks)) as i64;
                    ranks.kept_among(seen, shown[of])
                }
                Feed::Held { of, .. } => {
                    if shown[of] > 0 {
                        state.hold(index, value, shown[of]);
                    }
                    0
                }
            };
        }
        for term in self.terms.iter().filter(|term| shown[term.channel] > 0) {
            let (shown, start) = (shown[term.channel] as i64, term.start);
            match term.measure {
                // Only the final total is known to fit, and it comes out right even if a partial one wraps.
                PoolMeasure::Total | PoolMeasure::Successes(_) => {
                    let score = match value {
                        _ if value == self.face => term.score,
                        -1..=1 => term.sign_scores[(value + 1) as usize],
                        _ => term.score_of(value),
                    };
                    state[start] = state[start].wrapping_add(score.wrapping_mul(shown));
                }
                _ => state[start + EXTRA] += shown,
            }
            if self.open_face == Some(value) && matches!(term.measure, PoolMeasure::Total) {
                state[start + EXTRA] = 1;
            }
        }
    }

    /// Passes on what the channels have gathered. `each` and the patterns wait until all dice of the face are
    /// placed.
    #[inline]
    pub fn settle(&mut self, state: &mut SweepState, closes_the_face: bool) {
        for place in 0..self.gathering.len() {
            let index = self.gathering[place];
            match self.circuit.channels[index].feed {
                Feed::Pairs(_) => self.pair_off(state, index, closes_the_face),
                Feed::Each { ref channels, rule } if closes_the_face => {
                    self.score(state, index, rule, channels.len())
                }
                Feed::Held { hold: Hold::Keep(end, room), .. } => {
                    while state.evict(index, end, room).is_some() {}
                }
                Feed::Held { hold: Hold::Drop(end, room, _), .. } => {
                    while let Some(dice) = state.evict(index, end, room) {
                        self.pour(state, Inlet::Channel(index), dice.each, dice.count);
                    }
                }
                _ => {}
            }
        }
        for &TrackedTerm { measure, start, .. } in self.terms.iter().filter(|_| closes_the_face) {
            if matches!(measure, PoolMeasure::Total | PoolMeasure::Successes(_)) {
                continue;
            }
            let shown = std::mem::take(&mut state[start + EXTRA]);
            match measure {
                PoolMeasure::Matching => state[start] = state[start].max(shown),
                PoolMeasure::Sets(size) => state[start] += i64::from(shown as u64 >= *size),
                PoolMeasure::Straight => {
                    let before = if self.is_adjacent { state[start + RUN] } else { 0 };
                    state[start + RUN] = if shown > 0 { before + 1 } else { 0 };
                    state[start] = state[start].max(state[start + RUN]);
                }
                _ => {}
            }
        }
    }

    /// Pairs the dice of two pools. The slots count the unpaired dice of each on the current face, and then the
    /// *lead*: the unpaired dice on higher faces, which is negative if they are the second pool's.
    #[inline]
    fn pair_off(&mut self, state: &mut SweepState, channel: usize, closes_the_face: bool) {
        let slots: &mut [i64; 3] =
            state[self.counters[channel]..].first_chunk_mut().expect("it has three slots");
        let [left, right, lead] = *slots;
        // The change in the lead: minus the wins, or plus the losses.
        let paired = (-lead).clamp(-right, left);
        let (left, right, lead) = (left - paired.max(0), right + paired.min(0), lead + paired);
        let ties = left.min(right);
        *slots =
            if closes_the_face { [0, 0, lead + left - right] } else { [left - ties, right - ties, lead] };
        self.pour(state, Inlet::Channel(channel), -paired.signum(), paired.unsigned_abs());
        self.pour(state, Inlet::Channel(channel), 0, ties as u64);
    }

    /// Applies the `rule` of an `each` over so many `pools` to the current face.
    #[inline]
    fn score(&mut self, state: &mut SweepState, channel: usize, rule: &dyn FaceRule, pools: usize) {
        let key = &mut state[self.counters[channel]..][..=pools];
        key[pools] = if self.circuit.channels[channel].stages.contains(&0) { 0 } else { self.face };
        let scored = match key[0] {
            0 => Ok(Alike { each: 0, count: 0 }),
            _ => self.scored[channel]
                .get_or_insert(key, || {
                    let part = self.circuit.channels[channel].part;
                    rule.dice(self.face, &key[..pools])
                        .map_err(|error| number_in(&mut self.faults, (part, error)))
                })
                .clone(),
        };
        key.fill(0);
        match scored {
            Ok(dice) => self.pour(state, Inlet::Channel(channel), dice.each, dice.count),
            Err(fault) => self.fail(state, fault),
        }
    }

    fn fault(&self, state: &[i64]) -> Option<&(usize, Error)> {
        let number = self.gathering.first().and_then(|_| (state[self.slots - 1] as usize).checked_sub(1))?;
        Some(&self.faults[number])
    }

    /// Records a fault in `state`, unless an earlier part has one, which may be its cause.
    fn fail(&self, state: &mut [i64], fault: usize) {
        if self.fault(state).is_none_or(|earlier| earlier.0 > self.faults[fault].0) {
            state[self.slots - 1] = fault as i64 + 1;
        }
    }

    /// Runs the later stages on a final state.
    fn release(&mut self, state: &mut SweepState) {
        let last = self.circuit.channels.iter().map(|channel| *channel.stages.end()).max().unwrap_or(0);
        let mut due = Vec::new();
        for stage in 1..=last {
            for (index, channel) in self.circuit.channels.iter().enumerate() {
                if matches!(channel.feed, Feed::Held { hold: Hold::All | Hold::Keep(..), .. })
                    && *channel.stages.end() == stage
                {
                    due.extend(state.held(index).map(|dice| (dice, index)));
                }
            }
            due.sort_unstable_by_key(|(dice, _)| Reverse(dice.each));
            for alike in due.chunk_by(|one, next| one.0.each == next.0.each) {
                self.show(alike[0].0.each);
                alike.iter().for_each(|(dice, index)| {
                    self.pour(state, Inlet::Channel(*index), dice.each, dice.count)
                });
                self.settle(state, true);
            }
            due.clear();
        }
        for index in 0..self.circuit.channels.len() {
            if let Feed::Held { hold: Hold::Drop(_, room, site), .. } = self.circuit.channels[index].feed
                && state.held(index).map(|dice| dice.count).sum::<u64>() < room
            {
                let reason = "this can drop more dice than the pool has".into();
                let fault = number_in(
                    &mut self.faults,
                    (
                        self.circuit.channels[index].part,
                        Error::Notation { position: site.0, reason, suggestions: Vec::new() },
                    ),
                );
                self.fail(state, fault);
            }
        }
    }

    /// The values of the readings in a final state; `None` if one of them differs from its guess.
    pub fn outcome(&mut self, state: &mut SweepState) -> Result<Option<Outcome>, Error> {
        self.release(state);
        let (fault, gauges) = (self.fault(state), self.readout.gauges.iter().zip(&self.starts));
        // A fault spoils the readings of its part and of later ones. A wrong guess at any other excuses it.
        let is_wrong = |(gauge, &start): (&Gauge, &usize)| {
            matches!(gauge, Gauge::Measured { guess: Some(guess), .. } if *guess != state[start].into())
                && fault.is_none_or(|(part, _)| gauge.terms().iter().all(|term| term.part < *part))
        };
        if gauges.clone().any(is_wrong) {
            return Ok(None);
        }
        let observed = |(gauge, &start): (&Gauge, &usize)| match gauge {
            Gauge::Fixed(observed) => observed.clone(),
            _ if gauge.is_hand() => {
                let term = self.terms.iter().find(|term| term.start == start).expect("the gauge has a term");
                Observed::Hand(state.held(term.channel).collect())
            }
            _ if state[start + EXTRA] == 1 => Observed::Number(Extent::at_least(state[start])),
            _ => Observed::Number(Extent::at(state[start])),
        };
        fault.map_or_else(|| Ok(Some(gauges.map(observed).collect())), |(_, error)| Err(error.clone()))
    }
}

/// The index of `fault` among `faults`, to which it is added if it is new.
fn number_in(faults: &mut Vec<(usize, Error)>, fault: (usize, Error)) -> usize {
    faults.iter().position(|known| *known == fault).unwrap_or_else(|| {
        faults.push(fault);
        faults.len() - 1
    })
}
