//! How dice flow from the kinds to the readings, for one direction of the sweep.
//!
//! A *channel* carries the dice of one pool. It is *sorted* if its dice pass in the order of the sweep, as
//! keeps, patterns, `each` and `pairs` need. The dice of `pairs`, and most of those of `each`, are not. Where
//! their order matters they are *held* in the state, and released in order by a later *stage*: a sweep of its
//! own, from the highest value down, that each final state gets. A keep or a drop holds only as many dice as it
//! names.

use std::ops::RangeInclusive;

use super::readout::{FaceRule, Part, Readout};
use crate::core::facts::{Extent, PoolMeasure, Ranks, Selected};
use crate::core::model::{End, MAX_NUMBER};
use crate::core::tree::Site;

/// The order in which a sweep takes the faces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FaceOrder {
    Ascending,
    Descending,
}

pub struct Circuit<'a> {
    /// Each refers only to earlier ones.
    pub channels: Vec<Channel<'a>>,
    /// The channel that each term of the readout measures.
    pub measured: Vec<usize>,
    pub direction: FaceOrder,
}

pub struct Channel<'a> {
    pub feed: Feed<'a>,
    /// The part of the readout that it serves.
    pub part: usize,
    /// The stages in which dice pass. The sweep itself is stage 0.
    pub stages: RangeInclusive<usize>,
    is_sorted: bool,
}

pub enum Feed<'a> {
    Union {
        kinds: &'a [usize],
        channels: Vec<usize>,
    },
    /// The dice with these ranks, which count from the first die to pass.
    Ranked {
        of: usize,
        ranks: Ranks,
    },
    Held {
        of: usize,
        hold: Hold,
    },
    Each {
        channels: Vec<usize>,
        rule: &'a dyn FaceRule,
    },
    Pairs([usize; 2]),
}

/// Which dice are held, and what becomes of them.
#[derive(Clone, Copy)]
pub enum Hold {
    /// All dice, which are then read as a hand.
    Hand,
    /// All dice, until their stage.
    All,
    /// So many dice from one end, until their stage. The others are discarded.
    Keep(End, u64),
    /// So many dice from one end, for good. The others pass at once.
    Drop(End, u64, Site),
}

impl FaceOrder {
    /// Turns `ranks` so that `below` counts the dice that the sweep places first.
    pub fn oriented(self, ranks: Ranks) -> Ranks {
        if self == Self::Ascending { ranks } else { ranks.turned() }
    }
}

impl<'a> Circuit<'a> {
    pub fn new(readout: &'a Readout, counts: &[u64], direction: FaceOrder) -> Self {
        let mut circuit = Self { channels: Vec::new(), measured: Vec::new(), direction };
        let (sizes, mut of_part) = (readout.sizes(counts), Vec::with_capacity(readout.parts.len()));
        for (part, pool) in readout.parts.iter().enumerate() {
            let channels = |parts: &[usize]| parts.iter().map(|&part| of_part[part]).collect();
            of_part.push(match pool {
                Part::Union { kinds, parts } => circuit.union(part, kinds, channels(parts)),
                Part::Kept { of, selected, site } => {
                    circuit.kept(part, of_part[*of], sizes[*of], *selected, *site)
                }
                Part::Each { parts, rule } => {
                    let (channels, stage) = circuit.in_step(channels(parts), 0);
                    circuit.add(Feed::Each { channels, rule: &**rule }, part, stage, rule.keeps_the_face())
                }
                Part::Pairs(parts) => {
                    let earliest = usize::from(direction == FaceOrder::Ascending);
                    let (channels, stage) = circuit.in_step(channels(parts), earliest);
                    circuit.add(Feed::Pairs([channels[0], channels[1]]), part, stage, false)
                }
            });
        }
        for term in readout.measured() {
            let of = of_part[term.part];
            let channel = match term.measure {
                PoolMeasure::Total | PoolMeasure::Successes(_) => of,
                PoolMeasure::Hand => circuit.held(of, Hold::Hand, 0),
                _ => circuit.in_step(vec![of], 0).0[0],
            };
            circuit.measured.push(channel);
        }
        circuit
    }

    fn add(&mut self, feed: Feed<'a>, part: usize, stage: usize, is_sorted: bool) -> usize {
        self.channels.push(Channel { feed, part, stages: stage..=stage, is_sorted });
        self.channels.len() - 1
    }

    fn held(&mut self, of: usize, hold: Hold, stage: usize) -> usize {
        self.add(Feed::Held { of, hold }, self.channels[of].part, stage, true)
    }

    fn union(&mut self, part: usize, kinds: &'a [usize], channels: Vec<usize>) -> usize {
        let members = || channels.iter().map(|&channel| &self.channels[channel]);
        let ends = members().flat_map(|member| [*member.stages.start(), *member.stages.end()]);
        let ends = ends.chain(kinds.first().map(|_| 0));
        let (first, last) = (ends.clone().min().unwrap_or(0), ends.max().unwrap_or(0));
        let is_sorted = first == last && members().all(|member| member.is_sorted);
        self.channels.push(Channel {
            feed: Feed::Union { kinds, channels },
            part,
            stages: first..=last,
            is_sorted,
        });
        self.channels.len() - 1
    }

    /// Sorted channels with the dice of `channels`, and their common stage, which is `earliest` or later.
    fn in_step(&mut self, channels: Vec<usize>, earliest: usize) -> (Vec<usize>, usize) {
        let ready = |channel: &Channel| channel.stages.end() + usize::from(!channel.is_sorted);
        let stage = channels.iter().map(|&channel| ready(&self.channels[channel])).fold(earliest, usize::max);
        let delayed = |of: usize| {
            if *self.channels[of].stages.end() == stage { of } else { self.held(of, Hold::All, stage) }
        };
        (channels.into_iter().map(delayed).collect(), stage)
    }

    /// Adds the channel that selects from the channel `of`, which has `size` dice.
    fn kept(&mut self, part: usize, of: usize, size: Extent, selected: Selected, site: Site) -> usize {
        let Channel { is_sorted, ref stages, .. } = self.channels[of];
        let (stages, stage) = (stages.clone(), *stages.end());
        let direction = if stage == 0 { self.direction } else { FaceOrder::Descending };
        let amount = |amount: Extent| amount.low.min(MAX_NUMBER.into()) as u64;
        let ranks = match selected {
            _ if let Some(ranks) = size.value().and_then(|size| selected.ranks(size as u64)) => {
                Some(direction.oriented(ranks))
            }
            // The dice that pass first can be kept without knowing how many follow.
            Selected::Keep(end, kept) if (end == End::Highest) == (direction == FaceOrder::Descending) => {
                Some(Ranks { below: 0, kept: amount(kept), above: 1 })
            }
            _ => None,
        };
        match (ranks.filter(|_| is_sorted), selected) {
            (Some(ranks), _) => self.add(Feed::Ranked { of, ranks }, part, stage, true),
            (None, Selected::Keep(end, kept)) => self.held(of, Hold::Keep(end, amount(kept)), stage + 1),
            (None, Selected::Drop { highest, lowest }) => {
                let ends = [(End::Highest, amount(highest)), (End::Lowest, amount(lowest))];
                ends.into_iter().filter(|&(_, dropped)| dropped > 0).fold(of, |of, (end, dropped)| {
                    let feed = Feed::Held { of, hold: Hold::Drop(end, dropped, site) };
                    self.channels.push(Channel { feed, part, stages: stages.clone(), is_sorted: false });
                    self.channels.len() - 1
                })
            }
        }
    }
}

/// The number of dice after which a keep treats all further ones alike, in the order of the sweep.
pub fn last_change(ranks: Ranks) -> u64 {
    if ranks.above == 0 { ranks.below } else { ranks.below + ranks.kept }
}
