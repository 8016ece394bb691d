//! Describes what is read from some kinds of dice: which dice form each pool, and how each pool is measured.

use std::sync::Arc;

use super::outcomes::{Observed, Outcome};
use crate::core::error::Error;
use crate::core::facts::lots::Lot;
use crate::core::facts::{Alike, Extent, Lots, PoolMeasure, Ranks, Selected};
use crate::core::table::check_values;
use crate::core::tree::Site;

/// A pool. It refers to earlier parts by their indices in [`Readout::parts`].
#[derive(Clone)]
pub enum Part {
    /// All the dice of these kinds and of these parts.
    Union { kinds: Vec<usize>, parts: Vec<usize> },
    /// The dice that a keep selects from the part `of`.
    Kept { of: usize, selected: Selected, site: Site },
    /// The dice that `rule` gives for each face that shows in the first of `parts`.
    Each { parts: Vec<usize>, rule: Arc<dyn FaceRule> },
    /// A die for each pair: the sign of the first part's die minus the second's.
    Pairs([usize; 2]),
}

/// The rule of an `each`. It sees one face, and its *width* in each pool: the number of dice that show it.
pub trait FaceRule: Send + Sync {
    fn dice(&self, face: i64, widths: &[i64]) -> Result<Alike<i64>, Error>;
    fn bounds(&self, faces: Extent, widths: &[Extent]) -> Lot;
    /// A common divisor of the values of all its dice.
    fn stride(&self) -> f64;
    /// The time that [`Self::dice`] takes.
    fn nanos(&self) -> f64;
    fn uses_the_face(&self) -> bool;
    /// Whether the dice show the face itself.
    fn keeps_the_face(&self) -> bool;
}

/// One measure of one part, as a signed term of a [`Gauge`].
#[derive(Clone)]
pub struct Measurement {
    pub part: usize,
    pub measure: PoolMeasure,
    /// 1, or −1 if it is subtracted.
    pub sign: i64,
}

/// One value in an outcome: a reading, or a sum of readings.
#[derive(Clone)]
pub enum Gauge {
    /// The sum of `terms`. There are several only if each is a total or a count of successes. With a `guess`,
    /// only the rolls in which the sum has that value count, because later readings assume it.
    Measured { terms: Vec<Measurement>, guess: Option<i128> },
    /// A value that does not depend on the dice.
    Fixed(Observed),
}

/// The pools that some dice form, and the values to be read from them.
#[derive(Clone, Default)]
pub struct Readout {
    pub parts: Vec<Part>,
    pub gauges: Vec<Gauge>,
}

impl Part {
    /// Bounds on its number of dice, from those of the kinds and of the earlier parts.
    pub fn size(&self, count: impl Fn(usize) -> Extent, sizes: &[Extent]) -> Extent {
        match self {
            Self::Union { kinds, parts } => {
                kinds.iter().map(|&kind| count(kind)).chain(parts.iter().map(|&part| sizes[part])).sum()
            }
            Self::Kept { of, selected, .. } => selected.kept(sizes[*of]),
            Self::Each { .. } => Extent::NATURALS,
            Self::Pairs([left, right]) => sizes[*left].smaller(sizes[*right]),
        }
    }
}

impl Gauge {
    pub fn terms(&self) -> &[Measurement] {
        if let Self::Measured { terms, .. } = self { terms } else { &[] }
    }

    pub fn is_hand(&self) -> bool {
        matches!(self.terms(), [Measurement { measure: PoolMeasure::Hand, .. }])
    }
}

impl Readout {
    /// Bounds on the dice of each part, from bounds on those of each kind.
    pub fn lots(&self, kinds: &[Lots]) -> Vec<Lots> {
        let mut lots: Vec<Lots> = Vec::with_capacity(self.parts.len());
        for part in &self.parts {
            lots.push(match part {
                Part::Union { kinds: own, parts } => Lots::union(
                    own.iter().map(|&kind| &kinds[kind]).chain(parts.iter().map(|&part| &lots[part])),
                ),
                Part::Kept { of, selected, .. } => lots[*of].kept(*selected),
                Part::Each { parts, rule } => {
                    let pools: Vec<&Lots> = parts.iter().map(|&part| &lots[part]).collect();
                    Lots::each(&pools, |faces, widths| rule.bounds(faces, widths))
                }
                Part::Pairs([left, right]) => lots[*left].paired(&lots[*right]),
            });
        }
        lots
    }

    /// Bounds on the outcome of any roll, from bounds on the dice of each kind.
    pub fn outcome_within(&self, kinds: &[Lots]) -> Outcome {
        let lots = self.lots(kinds);
        let observed = |gauge: &Gauge| match gauge {
            Gauge::Measured { guess: Some(guess), .. } => Observed::Number(Extent::at(*guess)),
            Gauge::Measured { terms, .. } => {
                let value = |term: &Measurement| lots[term.part].measured(&term.measure);
                Observed::Number(terms.iter().map(|term| value(term) * Extent::at(term.sign)).sum())
            }
            Gauge::Fixed(observed) => observed.clone(),
        };
        self.gauges.iter().map(observed).collect()
    }

    /// Fails unless all numbers in a sweep over these `kinds` fit a table.
    pub fn check_values(&self, kinds: &[Lots]) -> Result<(), Error> {
        if !self.is_plain() {
            self.lots(kinds).iter().try_for_each(|lots| check_values(lots.count().hull(lots.faces())))?;
        }
        let bounds = self.outcome_within(kinds);
        let mut numbers = self
            .gauges
            .iter()
            .zip(&*bounds)
            .filter(|(gauge, _)| !gauge.terms().is_empty() && !gauge.is_hand());
        numbers.try_for_each(|(_, observed)| check_values(observed.extent()))
    }

    /// The terms of all readings.
    pub fn measured(&self) -> impl Iterator<Item = &Measurement> {
        self.gauges.iter().flat_map(Gauge::terms)
    }

    /// Whether every pool holds only dice as they were rolled: there is no `each` and no `pairs`.
    pub fn is_plain(&self) -> bool {
        self.parts.iter().all(|part| matches!(part, Part::Union { .. } | Part::Kept { .. }))
    }

    pub fn only_counts_successes(&self) -> bool {
        self.is_plain() && self.measured().all(|term| matches!(term.measure, PoolMeasure::Successes(_)))
    }

    /// Bounds on the number of dice in each part.
    pub fn sizes(&self, counts: &[u64]) -> Vec<Extent> {
        let mut sizes = Vec::with_capacity(self.parts.len());
        self.parts.iter().for_each(|part| sizes.push(part.size(|kind| Extent::at(counts[kind]), &sizes)));
        sizes
    }

    /// For each part, the ranks that it keeps when all the dice are sorted together; `None` unless the part
    /// is known to be one such range of ranks.
    pub fn overall_ranks(&self, counts: &[u64]) -> Vec<Option<Ranks>> {
        let (parts, all) = (self.parts.len(), counts.iter().sum::<u64>());
        // A fault of `each` can come at any face, even if no reading sees it.
        if !self.is_plain() {
            return vec![None; parts];
        }
        let sizes = self.sizes(counts);
        // Call a union simple if each of its parts is a simple union that no earlier union contains. A simple
        // union holds no die twice, so if its size is the number of all dice, it is the whole pool.
        let (mut is_simple, mut is_held) = (vec![false; parts], vec![false; parts]);
        let mut overall: Vec<Option<Ranks>> = Vec::with_capacity(parts);
        for (place, part) in self.parts.iter().enumerate() {
            overall.push(match part {
                Part::Union { parts, .. } => {
                    let held = parts
                        .iter()
                        .map(|&part| is_simple[part] & !std::mem::replace(&mut is_held[part], true));
                    is_simple[place] = held.fold(true, |all, is_simple| all & is_simple);
                    (is_simple[place] && sizes[place] == Extent::at(all)).then_some(Ranks {
                        below: 0,
                        kept: all,
                        above: 0,
                    })
                }
                Part::Kept { of, selected, .. } => overall[*of].and_then(|outer| {
                    let own = selected.ranks(outer.kept)?;
                    Some(Ranks { below: outer.below + own.below, above: outer.above + own.above, ..own })
                }),
                Part::Each { .. } | Part::Pairs(_) => None,
            });
        }
        overall
    }
}
