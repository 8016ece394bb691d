//! Estimates the work of a sweep, from the number of values that each reading can have part of the way through.

use std::sync::Arc;

use super::circuit::{Circuit, FaceOrder, Feed, Hold, last_change};
use super::kind::Deck;
use super::load::{Load, loads};
use super::readout::{Measurement, Readout};
use super::sweep::{Axis, Route, decisive_places, joined_counts};
use crate::core::arith::integer::primes::is_prime;
use crate::core::arith::{Arithmetic, multisets};
use crate::core::cost::Cost;
use crate::core::facts::{Extent, PoolMeasure, Successes};
use crate::core::table::Size;

/// The number of evenly spaced faces at which the work is sampled.
const SAMPLED_FACES: f64 = 8.0;
/// The time to find a successor state, and the extra time for each number in that state.
const MOVE_NANOS: f64 = 45.0;
const NUMBER_NANOS: f64 = 2.0;
/// The time to look up the weights of one kind of die at one face.
const FACE_NANOS: f64 = 250.0;
const STATE_BYTES: f64 = 110.0;
const LONGEST_ROW: f64 = 1e7;

pub struct SweepEstimate {
    pub route: Route,
    pub cost: Cost,
    /// The number of different outcomes.
    pub outcomes: f64,
}

/// The sizes from which the cost of a sweep is estimated.
#[derive(Clone, Copy)]
pub struct SweepSizes<'a> {
    pub dice: &'a [Size],
    pub counts: &'a [u64],
    pub decks: &'a [Option<Arc<Deck>>],
    /// The leader of each kind; see [`super::leaders`].
    pub leaders: &'a [Option<usize>],
    /// The number of faces, or ranges of faces that score alike, that the sweep takes.
    pub faces: f64,
    /// The length of the exact total, in words.
    pub words: f64,
}

/// A sweep in one direction.
struct Pricing<'a> {
    sizes: SweepSizes<'a>,
    readout: &'a Readout,
    circuit: Circuit<'a>,
    /// The load of each part after all faces.
    last: &'a [Load],
    /// The number of placed dice after which no reading changes.
    places: f64,
}

/// The estimated number of values of a reading, and the length of the range in which they lie.
struct PartialValues {
    values: f64,
    span: f64,
}

/// The size of a sweep at one face.
struct Frontier {
    states: f64,
    /// The number of weights in the rows of all states.
    cells: f64,
}

/// What the channels of stage 0 add to a sweep at one face.
struct Counters {
    /// The number of values of counters that follow from the placed dice, and of all that does not.
    implied: f64,
    free: f64,
    /// The most combinations of widths that wait for the other kinds of dice on a face.
    waiting: f64,
    /// The number of different dice that a state holds.
    entries: f64,
}

impl SweepSizes<'_> {
    /// The estimate for the cheapest route.
    pub fn estimate(&self, readout: &Readout, arithmetic: Arithmetic) -> SweepEstimate {
        let last = &loads(readout, self.counts, self.known(), self.faces, &[]);
        let joined = SweepSizes { counts: &joined_counts(self.counts, self.leaders), ..*self };
        let pricings =
            [(*self, FaceOrder::Ascending), (joined, FaceOrder::Descending)].map(|(sizes, direction)| {
                let places = decisive_places(readout, sizes.counts, direction)
                    .map_or(f64::INFINITY, |places| places as f64);
                Pricing {
                    sizes,
                    readout,
                    circuit: Circuit::new(readout, sizes.counts, direction),
                    last,
                    places,
                }
            });
        let adds_up =
            |term: &Measurement| matches!(term.measure, PoolMeasure::Total | PoolMeasure::Successes(_));
        let sums = (0..readout.gauges.len())
            .filter(|&gauge| readout.gauges[gauge].terms().first().is_some_and(adds_up));
        let readings = pricings[0].readings(last, true);
        let widest = sums
            .filter(|&gauge| readings[gauge].span < LONGEST_ROW)
            .max_by_key(|&gauge| readings[gauge].span as u64);
        let outcomes = readings.iter().map(|reading| reading.values).product::<f64>();
        let estimates = pricings.iter().flat_map(|pricing| {
            let counts = pricing.sizes.counts;
            let largest = (0..counts.len()).max_by_key(|&kind| counts[kind]);
            let axes = largest.map(Axis::Placed).into_iter().chain(widest.map(Axis::Value));
            axes.map(move |axis| {
                pricing.along(
                    axis,
                    outcomes.min(pricing.sizes.hands(self.faces - 1.0, f64::INFINITY)),
                    arithmetic,
                )
            })
        });
        estimates.min_by(|one, other| one.cost.nanos.total_cmp(&other.cost.nanos)).expect("there is a die")
    }

    fn known(&self) -> Extent {
        Extent::hull_of(self.dice.iter().map(|die| die.shape.known)).unwrap_or(Extent::at(0))
    }

    /// The kinds that have dice.
    fn kinds(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.counts.len()).filter(|&kind| self.counts[kind] > 0)
    }

    /// How far the number of placed dice of a kind can vary.
    fn leeway(&self, kind: usize) -> f64 {
        self.decks[kind].as_ref().map_or(self.counts[kind], |deck| deck.fewer(self.counts[kind])) as f64
    }

    /// The number of sorted rolls in which each die shows one of `faces` faces or is still unplaced. At most
    /// `placed` dice of a kind are placed.
    fn hands(&self, faces: f64, placed: f64) -> f64 {
        let of_kind = |kind: usize| {
            let (dice, values) = (self.leeway(kind).min(placed), self.dice[kind].values);
            let runs = self.decks[kind].iter().flat_map(|deck| deck.runs());
            let bits = runs
                .map(|(cards, faces)| faces * (cards.min(dice) + 1.0).log2())
                .reduce(|all, run| all + run);
            let subsets = bits.map_or(f64::INFINITY, |bits| (bits * faces / self.faces).exp2());
            multisets(dice, values.min(faces + 1.0)).min(subsets)
        };
        self.kinds().map(of_kind).product()
    }

    /// The most cards that pass a test; infinite if dice are rolled too.
    fn scoring(&self, test: &Successes) -> f64 {
        let scoring = || test.parts(self.known()).filter(|&faces| test.score(faces) != Extent::at(0));
        let cards = |deck: &Arc<Deck>| scoring().map(|faces| deck.cards(faces) as f64).sum();
        self.decks.iter().map(|deck| deck.as_ref().map_or(f64::INFINITY, cards)).sum()
    }
}

impl Pricing<'_> {
    fn along(&self, axis: Axis, outcomes: f64, arithmetic: Arithmetic) -> SweepEstimate {
        let SweepSizes { faces, words, .. } = self.sizes;
        let (kinds, product) =
            (self.sizes.kinds().count() as f64, arithmetic.product(words / 2.0, words / 5.0));
        let numbers = 2.0 * kinds + 4.0 * (self.circuit.channels.len() + self.readout.gauges.len()) as f64;
        let (samples, mut cost) = (faces.min(SAMPLED_FACES), Cost::default());
        let (mut ending, face) = (0.0, Cost::time(kinds * FACE_NANOS));
        for sample in 0..samples as usize {
            let passed = (faces * (sample as f64 + 0.5) / samples).floor();
            let loads = self.loads(passed);
            let counters = self.counters(&loads);
            let Frontier { states, cells } = self.frontier(axis, &loads, &counters, passed);
            let moving = MOVE_NANOS + NUMBER_NANOS * (numbers + 8.0 * counters.entries);
            let (tries, growth) = self.tries(counters.waiting);
            let nanos = if passed + 1.0 == faces && kinds == 1.0 {
                (if let Axis::Placed(_) = axis { cells } else { states }) * 2.0 * moving + cells * product
            } else {
                tries * (states * moving + cells * product)
            };
            let held = arithmetic.holding((1.0 + growth) * cells, words / 2.0)
                + Cost::scattered(
                    (1.0 + growth) * states * (STATE_BYTES + 8.0 * kinds + 24.0 * counters.entries),
                );
            cost = cost.then((Cost::time(nanos) + face + held).repeated(faces / samples));
            ending = cells * counters.entries * moving;
        }
        let each = match arithmetic {
            // If a division fails, the binomials are worked out in whole numbers.
            Arithmetic::Residue(modulus)
                if !u64::try_from(modulus.get()).is_ok_and(|modulus| {
                    is_prime(modulus) && self.sizes.counts.iter().all(|&count| count < modulus)
                }) =>
            {
                300.0 + 4.0 * Arithmetic::Exact.product(words / 2.0, 1.0)
            }
            Arithmetic::Residue(_) => 300.0,
            _ => 20.0 + 4.0 * product,
        };
        let (binomials, rounds) = self.binomials();
        let tables = Cost::time(binomials * rounds * each) + arithmetic.holding(2.0 * binomials, words / 4.0);
        let cost = cost
            + tables
            + Cost::time(ending + self.rules_nanos())
            + Cost::scattered(outcomes * 2.0 * STATE_BYTES);
        SweepEstimate { route: Route { direction: self.circuit.direction, axis }, cost, outcomes }
    }

    /// The most numbers of dice of a kind that can show one face.
    fn choices(&self, kind: usize) -> f64 {
        let cards = |deck: &Arc<Deck>| {
            deck.cards(Extent::ALL) as f64 / self.sizes.dice[kind].values.min(self.sizes.faces)
        };
        let cards = self.sizes.decks[kind].as_ref().map_or(f64::INFINITY, cards);
        self.sizes.leeway(kind).min(self.places).min(2.0 * cards) + 1.0
    }

    /// The moves at one face for each state before it, and the factor by which the states multiply on the way,
    /// which is at most `waiting`.
    fn tries(&self, waiting: f64) -> (f64, f64) {
        let (mut tries, mut growth, mut next) = (0.0, 1.0, 1.0f64);
        for kind in self.sizes.kinds() {
            // A kind of dice takes part only at its own faces, which may be a small share of all faces.
            let share = (self.sizes.dice[kind].values / self.sizes.faces).min(1.0);
            let own = (self.choices(kind) + 1.0) / 2.0;
            growth = next.min(waiting);
            (tries, next) = (tries + growth * share * own, next * own.powf(share));
        }
        (tries, growth)
    }

    /// The number of binomials that are kept, and how often they are worked out.
    fn binomials(&self) -> (f64, f64) {
        let SweepSizes { counts, decks, faces, .. } = self.sizes;
        let of_kind = |kind: usize| match &decks[kind] {
            Some(_) => 2.0 * counts[kind] as f64,
            None => self.choices(kind) * if faces > 2.0 { self.choices(kind) / 2.0 } else { 1.0 },
        };
        let finishes_decks = self.places.is_finite() && decks.iter().any(Option::is_some);
        (self.sizes.kinds().map(of_kind).sum(), if finishes_decks { faces / 2.0 } else { 1.0 })
    }

    /// The time to evaluate the rules of `each`: once for each combination of widths, on each face.
    fn rules_nanos(&self) -> f64 {
        let nanos = |feed: &Feed| {
            let Feed::Each { channels, rule } = feed else { return 0.0 };
            let pools = channels.iter().map(|&channel| &self.last[self.circuit.channels[channel].part]);
            let cases =
                pools.map(|pool| pool.dice + 1.0).product::<f64>().min(self.sizes.hands(1.0, self.places));
            let faces = self.last[self.circuit.channels[channels[0]].part].different;
            rule.nanos() * cases * if rule.uses_the_face() { faces } else { 1.0 }
        };
        self.circuit.channels.iter().map(|channel| nanos(&channel.feed)).sum()
    }

    fn loads(&self, passed: f64) -> Vec<Load> {
        let known = self.sizes.known();
        let width = (known.len() * passed / self.sizes.faces).max(1.0);
        let behind = match self.circuit.direction {
            FaceOrder::Ascending => Extent::new(known.low, known.low + width as i128 - 1),
            FaceOrder::Descending => Extent::new(known.high - width as i128 + 1, known.high),
        };
        loads(self.readout, self.sizes.counts, behind, passed, self.last)
    }

    fn counters(&self, loads: &[Load]) -> Counters {
        let mut all = Counters { implied: 1.0, free: 1.0, waiting: 1.0, entries: 0.0 };
        let (channels, load) = (&self.circuit.channels, |of: usize| loads[self.circuit.channels[of].part]);
        for feed in channels.iter().map(|channel| &channel.feed) {
            let (inputs, values) = match *feed {
                Feed::Union { .. } => continue,
                Feed::Ranked { ref of, ranks } => (std::slice::from_ref(of), last_change(ranks) as f64 + 1.0),
                Feed::Each { ref channels, .. } => (&channels[..], 1.0),
                Feed::Pairs(ref sides) => (&sides[..], load(sides[0]).dice.max(load(sides[1]).dice) + 1.0),
                Feed::Held { ref of, .. } => (std::slice::from_ref(of), 1.0),
            };
            if *channels[inputs[0]].stages.start() > 0 {
                continue;
            } else if inputs.iter().all(|&of| load(of).is_plain) {
                all.implied = all.implied.max(values);
            } else {
                all.free *= half(values.min(load(inputs[0]).dice + 1.0));
            }
            match *feed {
                Feed::Each { .. } => {
                    all.waiting *= inputs.iter().map(|&of| half(load(of).dice + 1.0)).product::<f64>()
                }
                Feed::Pairs(_) => all.waiting *= half(values / 2.0),
                Feed::Held { of, hold } => {
                    let room = if let Hold::Keep(_, room) | Hold::Drop(_, room, _) = hold {
                        room as f64
                    } else {
                        f64::INFINITY
                    };
                    let held = load(of).part(room);
                    all.free *= half(if load(of).is_plain {
                        multisets(held.dice, held.different + 1.0)
                    } else {
                        held.hands
                    });
                    all.entries += held.dice.min(held.different) / 2.0;
                }
                _ => {}
            }
        }
        all
    }

    /// The size of the sweep after `passed` faces.
    fn frontier(&self, axis: Axis, loads: &[Load], counters: &Counters, passed: f64) -> Frontier {
        let leeways = self.sizes.kinds().map(|kind| self.sizes.leeway(kind) + 1.0);
        let most = multisets(self.places - 1.0, leeways.clone().count() as f64 + 1.0);
        let (placings, row) =
            (leeways.clone().product::<f64>().min(most), leeways.fold(1.0, f64::max).min(self.places));
        let readings = self.readings(loads, false);
        let values = counters.free * readings.iter().map(|reading| half(reading.values)).product::<f64>();
        let cells = (placings * values).min(self.sizes.hands(passed, self.places - 1.0));
        let Axis::Value(gauge) = axis else {
            return Frontier { states: cells.min(2.0 * values * placings / row * counters.implied), cells };
        };
        let states = cells.min(placings * values / half(readings[gauge].values));
        Frontier { states, cells: states * half(readings[gauge].span) }
    }

    /// The partial values of each reading. Unless the sweep `is_over`, those of later stages have just one.
    fn readings(&self, loads: &[Load], is_over: bool) -> Vec<PartialValues> {
        let mut channels = self.circuit.measured.iter().map(|&channel| &self.circuit.channels[channel]);
        let mut of_term = |term: &Measurement| {
            let (load, is_late) =
                (loads[term.part], channels.next().is_some_and(|own| *own.stages.start() > 0));
            let Load { dice, different, .. } = load;
            let span = match &term.measure {
                PoolMeasure::Hand if is_over => {
                    if load.is_plain {
                        multisets(dice, different + 1.0)
                    } else {
                        load.hands
                    }
                }
                // The dice of a hand are counted as held.
                PoolMeasure::Hand => 1.0,
                _ if is_late && !is_over => 1.0,
                // A row of totals that lie too far from 0 could overflow.
                PoolMeasure::Total if dice * self.last[term.part].faces.magnitude() as f64 >= 1e17 => {
                    return PartialValues { values: load.totals(), span: f64::INFINITY };
                }
                PoolMeasure::Total => return PartialValues { values: load.totals(), span: load.span },
                PoolMeasure::Successes(test) if load.is_plain => {
                    dice.min(self.sizes.scoring(test)) * (test.score(load.faces).len() - 1.0) + 1.0
                }
                PoolMeasure::Successes(test) => {
                    dice * (test.score(load.faces).hull(Extent::at(0)).len() - 1.0) + 1.0
                }
                PoolMeasure::Matching => dice.max(1.0),
                PoolMeasure::Sets(size) => different.min(dice / *size as f64) + 1.0,
                PoolMeasure::Straight if is_over => different.min(dice).max(1.0),
                PoolMeasure::Straight => different.min(dice).powi(2) / 3.0 + 1.0,
            };
            PartialValues { values: if load.is_plain { span } else { span.min(load.hands) }, span }
        };
        let sum = |sum: PartialValues, term: PartialValues| {
            let span = sum.span + term.span - 1.0;
            PartialValues { values: span.min(sum.values * term.values), span }
        };
        let gauges = self.readout.gauges.iter();
        gauges
            .map(|gauge| {
                gauge.terms().iter().map(&mut of_term).fold(PartialValues { values: 1.0, span: 1.0 }, sum)
            })
            .collect()
    }
}

/// On average only half of the dice are placed, so a counter has about half of its possible values.
fn half(values: f64) -> f64 {
    (values + 1.0) / 2.0
}
