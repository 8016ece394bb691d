//! The joint distribution of the *readings* of a pool: its totals, keeps, counts of successes and patterns.
//!
//! One [`sweep`] over the faces serves all readings. If a reading depends on another, as in `p cs(h)`, there
//! is one sweep for each *guess* at the other's value, which keeps only the rolls in which the guess is
//! right.

mod circuit;
pub mod kind;
mod load;
pub mod outcomes;
mod price;
pub mod readout;
mod row;
mod state;
mod sweep;
mod tracker;

use std::sync::Arc;

use circuit::FaceOrder;
use kind::Deck;
use outcomes::{Observed, Outcome, Outcomes};
use price::SweepSizes;
use readout::{Gauge, Measurement, Part, Readout};
use sweep::Sweep;

use super::merge::Merger;
use super::ranks::{Kinds, stretches};
use super::{Apply, Describe, Doubt, Job, Mass, Price, Ranges, Shape, Size, Step, Table};
use crate::core::arith::squaring::power;
use crate::core::arith::{Arithmetic, Power, Weights};
use crate::core::error::Error;
use crate::core::facts::lots::Lot;
use crate::core::facts::{Alike, Extent, Lots, OPEN, PoolMeasure, Ranks, Selected};
use crate::core::model::{MAX_NUMBER, Run};
use crate::core::tree::Site;

/// The most different faces of one kind of die in a sample hand.
const TYPICAL_FACES: u64 = 6;

/// The step that makes the table of a pool's readings. Its inputs are the tables of the kinds of dice.
pub struct Readings {
    pub kinds: Kinds,
    /// The deck of each kind that is drawn, and not rolled.
    pub decks: Vec<Option<Arc<Deck>>>,
    /// See [`leaders`].
    pub leaders: Vec<Option<usize>>,
    /// One readout for each guess. Every roll matches exactly one of them.
    pub readouts: Vec<Readout>,
    /// A readout without guesses, whose bounds cover the outcomes of all the `readouts`.
    pub overall: Readout,
    /// The face that stands for itself and all higher ones, if the dice were cut off there.
    pub open_face: Option<i64>,
    /// If present, the table's values are outcome numbers in this list. Otherwise they are the values of the
    /// only reading.
    pub outcomes: Option<Outcomes>,
}

/// The *leader* of each kind of `dice`, if it has one: another kind in the same pool with the same weights up
/// to this kind's highest face, as a d10 has for a d8. A descending sweep merges a kind into its leader.
///
/// There are no leaders if the sweep takes several faces at a time, and none among cards.
pub fn leaders(readout: &Readout, dice: &[Step], decks: &[Option<Arc<Deck>>]) -> Vec<Option<usize>> {
    let mut leaders = vec![None; dice.len()];
    if readout.only_counts_successes() {
        return leaders;
    }
    for part in &readout.parts {
        let Part::Union { kinds, .. } = part else { continue };
        let tables = kinds
            .iter()
            .filter(|&&kind| decks[kind].is_none())
            .filter_map(|&kind| Some((kind, dice[kind].made().filter(|table| table.doubt.is_none())?)));
        let mut tables: Vec<_> = tables.collect();
        tables.sort_by_key(|(_, table)| std::cmp::Reverse(table.shape().hull.high));
        for (place, &(kind, table)) in tables.iter().enumerate() {
            let lower = Extent::at_most(table.shape().hull.high);
            let leader =
                tables[..place].iter().find(|(_, other)| other.within(lower).eq(table.runs.iter().cloned()));
            leaders[kind] = leader.map(|&(leader, _)| leader);
        }
    }
    leaders
}

impl Readings {
    /// The step for the sum of the dice that have these `ranks`.
    pub fn kept(kinds: Kinds, dice: &[Step], ranks: Ranks) -> Self {
        let selected = Selected::Drop { highest: Extent::at(ranks.above), lowest: Extent::at(ranks.below) };
        let all = Part::Union { kinds: (0..kinds.0.len()).collect(), parts: Vec::new() };
        let total = Measurement { part: 1, measure: PoolMeasure::Total, sign: 1 };
        let gauges = vec![Gauge::Measured { terms: vec![total], guess: None }];
        let overall =
            Readout { parts: vec![all, Part::Kept { of: 0, selected, site: Site::default() }], gauges };
        let decks = vec![None; dice.len()];
        let (leaders, readouts) = (leaders(&overall, dice, &decks), vec![overall.clone()]);
        Self { kinds, decks, leaders, readouts, overall, open_face: None, outcomes: None }
    }

    /// Bounds on each kind of dice, given its range of faces; `None` if some kind has no faces.
    fn lots(&self, faces: impl Iterator<Item = Option<Extent>>) -> Option<Vec<Lots>> {
        faces.zip(&self.kinds.0).map(|(faces, &count)| Some(Lots::of(Extent::at(count), faces?))).collect()
    }

    /// `faces`, made unbounded above if it reaches the open face.
    fn opened(&self, faces: Extent) -> Extent {
        if self.open_face.is_some_and(|open| faces.high >= open.into()) {
            Extent { high: OPEN, ..faces }
        } else {
            faces
        }
    }

    /// Bounds on the outcomes of the rolls with no die in doubt. `open_face` is taken as an ordinary face.
    fn known_outcome(&self, inputs: &[Size]) -> Option<Outcome> {
        Some(self.overall.outcome_within(&self.lots(inputs.iter().map(|die| die.shape.known))?))
    }

    /// Bounds on the outcomes of the rolls in which some die is in doubt.
    fn doubtful_outcome(&self, inputs: &[Size]) -> Option<Outcome> {
        let with_doubt = |kind: usize| {
            let (die, others) = (inputs[kind].shape, Extent::at(self.kinds.0[kind] - 1));
            let one = Lot { count: Extent::at(1), faces: self.opened(die.doubt?) };
            let mut lots = self.lots(inputs.iter().map(|die| Some(self.opened(die.shape.extent()))))?;
            lots[kind] = Lots::from_iter([one, Lot { count: others, faces: self.opened(die.extent()) }]);
            Some(self.overall.outcome_within(&lots))
        };
        (0..inputs.len()).filter_map(with_doubt).reduce(outcomes::hull)
    }

    /// A typical outcome in doubt, if any is expected. A total that includes the open face is in doubt.
    fn expected_doubt(&self, inputs: &[Size]) -> Option<Outcome> {
        let Some(open) = self.open_face else { return self.doubtful_outcome(inputs) };
        let parts = self.overall.lots(&self.lots(inputs.iter().map(|die| die.shape.known))?);
        let mut outcome = self.known_outcome(inputs)?.to_vec();
        let mut has_a_total = false;
        for (observed, gauge) in outcome.iter_mut().zip(&self.overall.gauges) {
            if let Some(total) = gauge.terms().iter().find(|term| matches!(term.measure, PoolMeasure::Total))
            {
                let raised = Extent::at_least(open) - Extent::at(parts[total.part].faces().low);
                (*observed, has_a_total) = (Observed::Number(observed.extent() + raised), true);
            }
        }
        has_a_total.then(|| outcome.into())
    }

    /// The ranges of faces that score alike, ascending; `None` if each face must be taken by itself.
    fn classes(&self, readout: &Readout, inputs: &[Size]) -> Option<Vec<Extent>> {
        let mut classes =
            vec![Extent::hull_of(inputs.iter().map(|die| die.shape.known)).filter(|_| readout.is_plain())?];
        for term in readout.measured() {
            let PoolMeasure::Successes(successes) = &term.measure else { return None };
            classes = classes.into_iter().flat_map(|faces| successes.parts(faces)).collect();
        }
        classes.sort_by_key(|faces| faces.low);
        Some(classes)
    }

    /// The number of dice of each kind, and its deck.
    fn counts(&self) -> impl Iterator<Item = (u64, Option<&Deck>)> {
        self.kinds.0.iter().copied().zip(self.decks.iter().map(Option::as_deref))
    }

    /// The mass of all the dice together. A roll is in doubt if any die is.
    fn mass<W: Weights>(&self, ring: W, dice: &[Table<W>]) -> Mass<W::Weight> {
        let join = |left: &Mass<W::Weight>, right: &Mass<W::Weight>| left.times(ring, right);
        let masses = dice.iter().zip(self.counts()).map(|(die, (count, deck))| match deck {
            Some(deck) => Mass { known: deck.hands(ring, count), doubtful: Default::default() },
            None => power(&die.mass(), count, join),
        });
        masses.reduce(|all, mass| join(&all, &mass)).expect("there is a die")
    }

    fn sizes<'a>(&'a self, readout: &Readout, inputs: &'a [Size]) -> SweepSizes<'a> {
        let width = Extent::hull_of(inputs.iter().map(|die| die.shape.known)).map_or(1.0, Extent::len);
        let values = inputs.iter().map(|die| die.values).sum::<f64>().clamp(1.0, width);
        let faces = self.classes(readout, inputs).map_or(values, |classes| values.min(classes.len() as f64));
        let words = |(die, (count, deck)): (&Size, _)| {
            Option::map_or(deck, die.words * count as f64, |deck: &Deck| deck.words(count))
        };
        let words = inputs.iter().zip(self.counts()).map(words).sum();
        SweepSizes {
            dice: inputs,
            counts: &self.kinds.0,
            decks: &self.decks,
            leaders: &self.leaders,
            faces,
            words,
        }
    }
}

impl Describe for Readings {
    fn shape(&self, inputs: &[Size]) -> Shape {
        if self.outcomes.is_some() {
            let numbers = Extent::new(0, MAX_NUMBER.into());
            return Shape { hull: numbers, known: Some(numbers), doubt: None };
        }
        let all = self.lots(inputs.iter().map(|die| Some(self.opened(die.shape.hull))));
        let only = |outcome: Outcome| outcome[0].extent();
        Shape {
            hull: all.map_or(Extent::ALL, |lots| only(self.overall.outcome_within(&lots))),
            known: self.known_outcome(inputs).map(only),
            doubt: self.expected_doubt(inputs).map(only),
        }
    }

    fn price(&self, inputs: &[Size], _: Extent, arithmetic: Arithmetic) -> Price {
        let readout = &self.readouts[self.readouts.len() / 2];
        let sizes = self.sizes(readout, inputs);
        let price::SweepEstimate { cost, outcomes, .. } = sizes.estimate(readout, arithmetic);
        let work = cost.repeated(self.readouts.len() as f64);
        Price { values: outcomes, runs: outcomes, words: sizes.words, work, ..Price::default() }
    }

    fn rolls(&self, inputs: &[Step]) -> Option<Vec<Power>> {
        let rolls = inputs.iter().zip(self.counts()).map(|(die, (count, deck))| match deck {
            Some(deck) => Some(vec![deck.rolls(count)?]),
            None => Kinds(vec![count]).rolls(std::slice::from_ref(die)),
        });
        Some(rolls.collect::<Option<Vec<_>>>()?.concat())
    }

    /// Typical outcomes: every reading at its lowest, middle and highest value, and one outcome in doubt.
    fn samples(&self, inputs: &[Size]) -> Vec<i64> {
        let Some(outcomes) = &self.outcomes else { return Vec::new() };
        // A typical hand shows several faces.
        let shown = |(die, &count): (&Size, &u64)| {
            let faces =
                die.shape.known.into_iter().flat_map(Extent::sums).take(count.min(TYPICAL_FACES) as usize);
            faces.map(move |face| Alike { each: face as i64, count: count.div_ceil(TYPICAL_FACES) })
        };
        let hand: Vec<_> = inputs.iter().zip(&self.kinds.0).flat_map(shown).collect();
        let sample = |known: &Outcome, pick: fn(Extent) -> i128| -> Outcome {
            let observed = |(observed, gauge): (&Observed, &Gauge)| match gauge {
                _ if gauge.is_hand() => Observed::Hand(hand[..].into()),
                Gauge::Measured { .. } => Observed::Number(Extent::at(pick(observed.extent()))),
                Gauge::Fixed(_) => observed.clone(),
            };
            known.iter().zip(&self.readouts[0].gauges).map(observed).collect()
        };
        let picks = [
            |values: Extent| values.low,
            |values: Extent| values.low.midpoint(values.high),
            |values: Extent| values.high,
        ];
        let known =
            self.known_outcome(inputs).into_iter().flat_map(|known| picks.map(|pick| sample(&known, pick)));
        let mut numbers: Vec<i64> =
            known.chain(self.expected_doubt(inputs)).map(|outcome| outcomes.number_of(outcome)).collect();
        numbers.dedup();
        numbers
    }
}

impl<W: Weights> Apply<W> for Readings {
    fn apply(&self, inputs: Vec<Table<W>>, job: &Job<W>) -> Result<Table<W>, Error> {
        let (ring, mass) = (job.ring, self.mass(job.ring, &inputs));
        let (mut runs, mut doubt) = (Merger::new(ring), None::<Doubt<W::Weight>>);
        let mut add = |outcome: Outcome, weight: W::Weight| match &self.outcomes {
            Some(outcomes) => runs.add(Run::at(outcomes.number_of(outcome), weight)),
            None if outcome[0].is_in_doubt() => {
                let doubt =
                    doubt.get_or_insert(Doubt { extent: outcome[0].extent(), weight: Default::default() });
                doubt.extent = doubt.extent.hull(outcome[0].extent());
                ring.add(&mut doubt.weight, &weight);
            }
            None => runs.add(Run::at(outcome[0].extent().low as i64, weight)),
        };
        if let Some(lots) = self.lots(inputs.iter().map(Table::known)) {
            let stretches = stretches(inputs.iter().map(|die| &die.runs[..]).collect());
            let stretches: Vec<Extent> =
                stretches.map(|run| Extent::new(run.first.into(), run.last.into())).collect();
            let dice: Vec<Ranges<W>> = inputs.iter().cloned().map(Ranges::new).collect();
            for (done, readout) in self.readouts.iter().enumerate() {
                readout.check_values(&lots)?;
                let sizes = self.sizes(readout, job.inputs);
                let route = sizes.estimate(readout, ring.arithmetic()).route;
                let mut faces = self.classes(readout, job.inputs).unwrap_or_else(|| {
                    stretches.iter().flat_map(|stretch| stretch.sums().map(Extent::at)).collect()
                });
                if route.direction == FaceOrder::Descending {
                    faces.reverse();
                }
                let mut sweep = Sweep::new(self, readout, &dice, route);
                let share = |passed: usize| {
                    (done as f64 + passed as f64 / faces.len() as f64) / self.readouts.len() as f64
                };
                for (passed, &face) in faces.iter().enumerate() {
                    sweep.pass(face, &job.progress.part(share(passed)..share(passed + 1)));
                }
                sweep.finish(&mut add)?;
            }
        }
        let mut total = mass.known;
        ring.add(&mut total, &mass.doubtful);
        if let Some(outcome) = self.doubtful_outcome(job.inputs) {
            add(outcome, mass.doubtful);
        }
        Ok(Table::new(ring, runs.finish(), doubt, total))
    }
}
