//! Builds the step for a joint's readings, once the numbers of dice are known.
//!
//! A [`Readout`] tells the sweep over the faces which parts of the pool to track, and what to measure in them.

use std::sync::Arc;

use super::each::Scorer;
use super::pools::{DiceBatch, Layout, PoolPiece, WantedSum, WantedTerm};
use super::{Depth, Lowered, Lowering, Stop, fault};
use crate::core::cost::Cost;
use crate::core::error::Error;
use crate::core::facts::{Alike, Extent, Lots, PoolMeasure, Ranks, Selected};
use crate::core::model::{End, MAX_NUMBER};
use crate::core::table::ranks::Kinds;
use crate::core::table::readings::readout::{Gauge, Measurement, Part, Readout};
use crate::core::table::readings::{self, Readings};
use crate::core::table::rules::Scored;
use crate::core::table::{Observed, Step, fits_a_table};
use crate::core::tree::{Reader, Site};

/// The cost of the readout for one guess.
const GUESS_NANOS: f64 = 3e3;
const GUESS_BYTES: f64 = 600.0;

/// Builds the readouts of some readings, once the numbers of dice are known.
pub struct Builder<'a> {
    layout: &'a Layout,
    kinds: Vec<DiceBatch>,
    /// For each piece, the indices of its own kinds; empty unless the piece is a union.
    kinds_of: Vec<Vec<usize>>,
}

/// A readout that is being built.
#[derive(Clone, Default)]
struct Draft {
    readout: Readout,
    /// For each piece, the index of its part, if one has been added.
    parts: Vec<Option<usize>>,
    /// The number of dice in each part.
    sizes: Vec<Extent>,
}

impl<'a> Builder<'a> {
    /// `batches` holds the dice of each source. Identical dice within one union are merged into one kind.
    pub fn new(layout: &'a Layout, batches: Vec<Vec<DiceBatch>>) -> Self {
        let mut kinds: Vec<DiceBatch> = Vec::new();
        let kinds_of = |piece: &PoolPiece| {
            let (PoolPiece::Union { sources, .. }, first) = (piece, kinds.len()) else { return Vec::new() };
            for mut batch in sources.iter().flat_map(|&source| &batches[source]).cloned() {
                // One card is a die.
                batch.deck.take_if(|_| batch.count == Extent::at(1));
                let is_alike = |kind: &DiceBatch| {
                    kind.deck.is_none() && batch.deck.is_none() && kind.die.is_same_table(&batch.die)
                };
                match kinds[first..].iter_mut().find(|kind| is_alike(kind)) {
                    Some(kind) => kind.count = kind.count + batch.count,
                    None => kinds.push(batch),
                }
            }
            (first..kinds.len()).collect()
        };
        let kinds_of = layout.pieces.iter().map(kinds_of).collect();
        Self { layout, kinds, kinds_of }
    }

    pub fn table(&self, lowering: &Lowering) -> Result<Lowered, Error> {
        let (start, outcomes) = (self.first_draft(lowering)?, self.layout.outcomes.clone());
        let overall = self.without_guesses(lowering, start.clone())?;
        let Some(counts) = self.kinds.iter().map(|kind| kind.count.value()).collect::<Option<Vec<_>>>()
        else {
            let outcome = overall.outcome_within(&self.lots());
            return match outcomes {
                Some(outcomes) => Ok(Lowered::Number(outcomes.number_of(outcome).into())),
                None => outcome[0].lowered(),
            };
        };
        if counts.iter().sum::<i128>() > MAX_NUMBER.into() {
            return Err(too_many_dice());
        }
        let mut counts: Vec<u64> = counts.into_iter().map(|count| count as u64).collect();
        let mut dice: Vec<Step> = self.kinds.iter().map(|kind| kind.die.clone()).collect();
        let mut decks: Vec<_> = self.kinds.iter().map(|kind| kind.deck.clone()).collect();
        let is_plain = overall.is_plain() && decks.iter().all(Option::is_none);
        if outcomes.is_none()
            && (is_plain || matches!(overall.gauges[0], Gauge::Fixed(_)))
            && let Some(lowered) = self.as_keep(lowering, &overall, &counts)?
        {
            return Ok(lowered);
        }
        let mut readouts = Vec::new();
        self.guess(lowering, start, &mut readouts)?;
        // A sweep needs at least one die, so an empty pool gets a dummy that no reading sees.
        if dice.is_empty() {
            (counts, dice, decks) = (vec![1], vec![lowering.step(Lowered::Number(0))?], vec![None]);
        }
        let open_face = if is_plain { lowering.cut_off(&mut dice, &readouts)? } else { None };
        let leaders = readings::leaders(&readouts[0], &dice, &decks);
        let readings =
            Readings { kinds: Kinds(counts), decks, leaders, readouts, overall, open_face, outcomes };
        lowering.operation(readings, dice).map(Lowered::Table)
    }

    /// Avoids the sweep where there is one reading, and it is a keep or a count of successes over all the
    /// dice. Such a reading is lowered like a plain roll, which the kernels may be able to count.
    fn as_keep(
        &self,
        lowering: &Lowering,
        readout: &Readout,
        counts: &[u64],
    ) -> Result<Option<Lowered>, Error> {
        let (measure, ranks) = match &readout.gauges[0] {
            Gauge::Fixed(observed) => return observed.lowered().map(Some),
            gauge if let [Measurement { part, measure, sign: 1 }] = gauge.terms() => {
                (measure, readout.overall_ranks(counts)[*part])
            }
            Gauge::Measured { .. } => return Ok(None),
        };
        let score = match (measure, ranks) {
            (PoolMeasure::Total, Some(_)) => None,
            (PoolMeasure::Successes(successes), Some(Ranks { below: 0, above: 0, .. })) => Some(successes),
            _ => return Ok(None),
        };
        let alike = |(kind, &count): (&DiceBatch, &u64)| {
            let scored = score.map(|score| lowering.operation(Scored(score.clone()), vec![kind.die.clone()]));
            Ok(Alike { each: scored.transpose()?.unwrap_or_else(|| kind.die.clone()), count })
        };
        let dice = self.kinds.iter().zip(counts).map(alike).collect::<Result<_, Error>>()?;
        ranks.map(|ranks| lowering.ranked(dice, ranks)).transpose()
    }

    fn lots(&self) -> Vec<Lots> {
        self.kinds.iter().map(|kind| Lots::of(kind.count, kind.die.shape().hull)).collect()
    }

    /// A draft that holds the named pools. An error in one of them is reported even if that pool is never
    /// read.
    fn first_draft(&self, lowering: &Lowering) -> Result<Draft, Error> {
        let mut draft = Draft { parts: vec![None; self.layout.pieces.len()], ..Draft::default() };
        for &(_, piece) in &self.layout.named {
            if let Err(Stop::Refused(error)) = self.part(lowering, &mut draft, piece) {
                return Err(error);
            }
        }
        Ok(draft)
    }

    /// Builds one readout that covers all guesses. Where a reading uses an earlier one, it sees only the
    /// range of that reading's possible values.
    fn without_guesses(&self, lowering: &Lowering, mut draft: Draft) -> Result<Readout, Error> {
        let mut lowering = lowering.clone();
        for wanted in &self.layout.wanted {
            self.add_gauge(&lowering, &mut draft, wanted)?;
            if wanted.is_guessed {
                lowering = lowering.binding(wanted.name, self.last_reading(&draft));
            }
        }
        Ok(draft.readout)
    }

    /// Completes `draft` for each combination of guesses of the remaining readings, and appends it to
    /// `readouts`.
    fn guess(&self, lowering: &Lowering, mut draft: Draft, readouts: &mut Vec<Readout>) -> Result<(), Error> {
        while let Some(wanted) = self.layout.wanted.get(draft.readout.gauges.len()) {
            self.add_gauge(lowering, &mut draft, wanted)?;
            if !wanted.is_guessed {
                continue;
            }
            let Some(Gauge::Measured { .. }) = draft.readout.gauges.last() else {
                let lowering = lowering.binding(wanted.name, self.last_reading(&draft));
                return self.guess(&lowering, draft, readouts);
            };
            // The guesses must cover every known roll, so the dice's tables are made first.
            let known = |kind: &DiceBatch| {
                let faces = lowering.made(kind.die.clone())?.shape().known;
                Ok(Lots::of(kind.count, faces.unwrap_or_default()))
            };
            let lots: Vec<Lots> = self.kinds.iter().map(known).collect::<Result<_, Error>>()?;
            let values = draft.readout.outcome_within(&lots).last().expect("it was just added").extent();
            let guesses = readouts.len() as f64 + values.len();
            lowering.budget().draw(Cost::new(values.len() * GUESS_NANOS, guesses * GUESS_BYTES))?;
            return values.sums().try_for_each(|value| {
                let mut draft = draft.clone();
                if let Some(Gauge::Measured { guess, .. }) = draft.readout.gauges.last_mut() {
                    *guess = Some(value);
                }
                self.guess(&lowering.binding(wanted.name, Extent::at(value)), draft, readouts)
            });
        }
        readouts.push(draft.readout);
        Ok(())
    }

    /// Bounds on the reading that was added last.
    fn last_reading(&self, draft: &Draft) -> Observed {
        draft.readout.outcome_within(&self.lots()).last().expect("a reading was added").clone()
    }

    fn add_gauge(&self, lowering: &Lowering, draft: &mut Draft, wanted: &WantedSum) -> Result<(), Error> {
        let measurement = |&WantedTerm { piece, ref reader, sign }: &WantedTerm| {
            let part = self.part(lowering, draft, piece)?;
            Ok(Measurement { part, measure: lowering.measure(reader)?, sign })
        };
        let terms: Result<_, Stop> = wanted.terms.iter().map(measurement).collect();
        draft.readout.gauges.push(match terms {
            Ok(terms) => Gauge::Measured { terms, guess: None },
            Err(Stop::InDoubt) => Gauge::Fixed(Observed::Number(Extent::ALL)),
            Err(Stop::Refused(Error::Notation { position, reason, .. })) => {
                Gauge::Fixed(Observed::Fault { position, reason: reason.into() })
            }
            Err(Stop::Refused(error)) => return Err(error),
        });
        Ok(())
    }

    /// The index of the part for `piece`, which is added to `draft` if it is new.
    fn part(&self, lowering: &Lowering, draft: &mut Draft, piece: usize) -> Result<usize, Stop> {
        if let Some(part) = draft.parts[piece] {
            return Ok(part);
        }
        let mut parts = |pieces: &[usize]| -> Result<Vec<usize>, Stop> {
            pieces.iter().map(|&piece| self.part(lowering, draft, piece)).collect()
        };
        let part = match &self.layout.pieces[piece] {
            PoolPiece::Union { pieces, .. } => {
                Part::Union { kinds: self.kinds_of[piece].clone(), parts: parts(pieces)? }
            }
            PoolPiece::Each(pieces, rule) => {
                Part::Each { parts: parts(pieces)?, rule: Arc::new(Scorer::new(lowering, rule)?) }
            }
            PoolPiece::Kept { of, selection } => {
                let (of, kept) = (self.part(lowering, draft, *of)?, lowering.kept(selection)?);
                draft.sizes[of].value().map(|rolled| kept.ranks(rolled as u64)).transpose()?;
                Part::Kept { of, selected: kept.selected, site: kept.site }
            }
            PoolPiece::Pairs(pieces) => {
                let sides = parts(pieces)?;
                Part::Pairs([
                    self.paired(draft, sides[0], sides[1])?,
                    self.paired(draft, sides[1], sides[0])?,
                ])
            }
        };
        let part = self.add_part(draft, part)?;
        Ok(*draft.parts[piece].insert(part))
    }

    /// The part that has those dice of the part `of` which may find a partner in the `other`.
    fn paired(&self, draft: &mut Draft, of: usize, other: usize) -> Result<usize, Error> {
        let most = draft.sizes[other].high;
        if draft.sizes[of].high <= most {
            return Ok(of);
        }
        let selected = Selected::Keep(End::Highest, Extent::at(most));
        self.add_part(draft, Part::Kept { of, selected, site: Site::default() })
    }

    fn add_part(&self, draft: &mut Draft, part: Part) -> Result<usize, Error> {
        let size = part.size(|kind| self.kinds[kind].count, &draft.sizes);
        if size.low > MAX_NUMBER.into() {
            return Err(too_many_dice());
        }
        draft.readout.parts.push(part);
        draft.sizes.push(size);
        Ok(draft.sizes.len() - 1)
    }
}

impl Lowering {
    pub(super) fn measure(&self, reader: &Reader) -> Result<PoolMeasure, Stop> {
        Ok(match reader {
            Reader::Total => PoolMeasure::Total,
            Reader::Successes(tests) => PoolMeasure::Successes(self.successes(tests)?),
            Reader::Matching => PoolMeasure::Matching,
            Reader::Straight => PoolMeasure::Straight,
            Reader::Hand => PoolMeasure::Hand,
            Reader::Sets(size) => match self.number(&size.value)? {
                ..1 => return Err(fault(size.site, "the size of a set must be 1 or more").into()),
                size => PoolMeasure::Sets(size.try_into().unwrap_or(u64::MAX)),
            },
        })
    }

    /// Caps every die at the lowest value in doubt, and returns that value. A die in doubt then affects only
    /// the totals that include it. Returns `None`, and leaves the dice alone, unless exact chances are wanted
    /// and the readings allow the cap.
    fn cut_off(&self, dice: &mut [Step], readouts: &[Readout]) -> Result<Option<i64>, Error> {
        let lowest = dice.iter().map(|die| die.shape().extent().low).min();
        let doubt = Extent::hull_of(dice.iter().map(|die| die.shape().doubt));
        let (Depth::Beyond { .. }, [readout], Some(Extent { low: cut, .. })) = (self.depth, readouts, doubt)
        else {
            return Ok(None);
        };
        let allows = |term: &Measurement| match &term.measure {
            PoolMeasure::Total => term.sign > 0,
            PoolMeasure::Successes(test) => test.score(Extent::at_least(cut)).value().is_some(),
            _ => false,
        };
        let has_guesses =
            readout.gauges.iter().any(|gauge| matches!(gauge, Gauge::Measured { guess: Some(_), .. }));
        if Some(cut) == lowest
            || !fits_a_table(Extent::at(cut))
            || has_guesses
            || !readout.measured().all(allows)
        {
            return Ok(None);
        }
        dice.iter_mut().try_for_each(|die| self.capped(die.clone(), cut).map(|capped| *die = capped))?;
        Ok(Some(cut as i64))
    }
}

pub fn too_many_dice() -> Error {
    fault(Site::default(), "a pool can have at most 10^18 dice")
}
