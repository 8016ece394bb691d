//! Lowers the dice of pools: their kinds, the number of each kind, and which pool contains which.
//!
//! A rolled number of dice becomes a mixture over that number. A roll with `!` or `!o` becomes a mixture over
//! the number of explosions. Once that is fixed, the dice that explode and those that stop are two kinds of
//! plain dice.

use std::sync::Arc;

use super::explosion::ExplodingFaces;
use super::readouts::Builder;
use super::{Lowered, Lowering, Stop, fault};
use crate::core::error::Error;
use crate::core::facts::{Edge, Extent, Successes};
use crate::core::model::{MAX_NUMBER, Run};
use crate::core::table::explosion::Rule;
use crate::core::table::readings::kind::Deck;
use crate::core::table::readings::outcomes::Outcomes;
use crate::core::table::rules::Scored;
use crate::core::table::{Observed, Step};
use crate::core::tree::{EachRule, Explosion, Extra, Faces, NameId, PoolNode, Reader, Roll, Selection};

/// The structure of some pools and of their readings, before their numbers of dice are known.
#[derive(Default)]
pub struct Layout {
    pub pieces: Vec<PoolPiece>,
    sources: Vec<DiceSource>,
    /// The named pools and their pieces, in order of definition.
    pub named: Vec<(NameId, usize)>,
    pub wanted: Vec<WantedSum>,
    /// The list that numbers the outcomes of a joint; `None` if a single sum is wanted.
    pub outcomes: Option<Outcomes>,
}

/// One reading or a signed sum of readings, before its arguments are evaluated.
pub struct WantedSum {
    pub name: NameId,
    pub terms: Vec<WantedTerm>,
    /// Whether a later reading uses its value. Each possible value is then *guessed*: it gets a readout of
    /// its own, which counts only the rolls in which the guess is right.
    pub is_guessed: bool,
}

pub struct WantedTerm {
    pub piece: usize,
    pub reader: Reader,
    pub sign: i64,
}

/// One pool in a layout. It refers to sources and to earlier pieces by index.
pub enum PoolPiece {
    /// All dice of these sources and pieces.
    Union {
        sources: Vec<usize>,
        pieces: Vec<usize>,
    },
    Kept {
        of: usize,
        selection: Selection,
    },
    Each(Vec<usize>, EachRule),
    Pairs([usize; 2]),
}

/// One roll, one draw, or one member of a group.
struct DiceSource {
    count: Lowered,
    /// The die. With `!` or `!o`, only its stopping faces, or `None` if it has none.
    die: Option<Step>,
    extra: Option<ExtraDice>,
    deck: Option<Arc<Deck>>,
}

struct ExtraDice {
    /// The faces that explode.
    exploding: Step,
    rule: ExtraRule,
}

enum ExtraRule {
    /// `!`: the exploding faces, each scored as 1, so that the sum of the explosions is their number.
    Always(ExplodingFaces),
    /// `!o`: `explodes` is 1 on the exploding faces and 0 on the others, and `whole` is the extra die.
    Once { explodes: Step, whole: Step },
}

/// Identical dice, or the cards from one deck. Their number is a range if it is in doubt.
#[derive(Clone)]
pub struct DiceBatch {
    pub die: Step,
    pub count: Extent,
    pub deck: Option<Arc<Deck>>,
}

impl Layout {
    /// The number of sources and pieces.
    pub fn size(&self) -> usize {
        self.sources.len() + self.pieces.len()
    }

    fn add(&mut self, piece: PoolPiece) -> usize {
        self.pieces.push(piece);
        self.pieces.len() - 1
    }

    /// Adds `pool`, and returns the index of its piece.
    pub fn pool(&mut self, lowering: &Lowering, pool: &PoolNode) -> Result<usize, Stop> {
        let (mut sources, mut pieces) = (Vec::new(), Vec::new());
        self.terms(lowering, pool, &mut sources, &mut pieces)?;
        Ok(match (&sources[..], &pieces[..]) {
            ([], &[only]) => only,
            _ => self.add(PoolPiece::Union { sources, pieces }),
        })
    }

    /// Adds each term of `pool`, and appends its index to `sources` or `pieces`.
    fn terms(
        &mut self,
        lowering: &Lowering,
        pool: &PoolNode,
        sources: &mut Vec<usize>,
        pieces: &mut Vec<usize>,
    ) -> Result<(), Stop> {
        let mut add_source = |source| {
            sources.push(self.sources.len());
            self.sources.push(source);
        };
        match pool {
            PoolNode::Roll(roll) => add_source(lowering.source(roll)?),
            PoolNode::Draw(roll) => add_source(lowering.draw(roll)?),
            PoolNode::Each(pools, rule) => {
                let of = pools.iter().map(|pool| self.pool(lowering, pool)).collect::<Result<_, _>>()?;
                pieces.push(self.add(PoolPiece::Each(of, EachRule::clone(rule))));
            }
            PoolNode::Pairs(pools) => {
                let of = [self.pool(lowering, &pools[0])?, self.pool(lowering, &pools[1])?];
                pieces.push(self.add(PoolPiece::Pairs(of)));
            }
            PoolNode::Kept(pool, selection) => {
                let of = self.pool(lowering, pool)?;
                pieces.push(self.add(PoolPiece::Kept { of, selection: selection.clone() }));
            }
            PoolNode::Group(members) => {
                for member in members {
                    let die = lowering.step(lowering.lower(member)?)?;
                    add_source(DiceSource::plain(Lowered::Number(1), die));
                }
            }
            PoolNode::Name(name)
                if let Some(&(_, piece)) = self.named.iter().find(|(own, _)| own == name) =>
            {
                pieces.push(piece)
            }
            PoolNode::Name(name) => {
                let Observed::Hand(hand) = lowering.scope.value(*name) else {
                    return Err(Stop::InDoubt);
                };
                for dice in hand.iter() {
                    let die = lowering.step(Lowered::Number(dice.each.into()))?;
                    add_source(DiceSource::plain(Lowered::Number(dice.count.into()), die));
                }
            }
            PoolNode::Joined(pools) => {
                pools.iter().try_for_each(|term| self.terms(lowering, term, sources, pieces))?
            }
        }
        Ok(())
    }
}

impl DiceSource {
    fn plain(count: Lowered, die: Step) -> Self {
        Self { count, die: Some(die), extra: None, deck: None }
    }

    /// The source's dice, given its initial `count` of dice and its number of `explosions`.
    fn batches(&self, count: Extent, explosions: Extent) -> Vec<DiceBatch> {
        let batch = |die: &Step, count| DiceBatch { die: die.clone(), count, deck: self.deck.clone() };
        let (stopping, extra) = match &self.extra {
            None => (count, Vec::new()),
            Some(ExtraDice { exploding, rule: ExtraRule::Always(_) }) => {
                (count, vec![batch(exploding, explosions)])
            }
            Some(ExtraDice { exploding, rule: ExtraRule::Once { whole, .. } }) => (
                (count - explosions).larger(Extent::at(0)),
                vec![batch(exploding, explosions), batch(whole, explosions)],
            ),
        };
        let stopping = self.die.iter().map(|die| batch(die, stopping));
        stopping.chain(extra).filter(|batch| batch.count != Extent::at(0)).collect()
    }
}

impl Lowering {
    fn source(&self, roll: &Roll) -> Result<DiceSource, Stop> {
        let count = self.count(roll)?;
        let for_die = self.among(count.shape().known.map_or(1, |counts| counts.high));
        let die = for_die.die(roll)?;
        match &roll.explosion {
            None => Ok(DiceSource::plain(count, die)),
            Some(explosion) if explosion.extra == Extra::Joined => {
                let rule = self.explosion_rule(roll, explosion, &die, None)?;
                let die = for_die.step(for_die.exploded(&self.exploding(die, rule)?, 1)?)?;
                Ok(DiceSource::plain(count, die))
            }
            Some(explosion) => self.source_with_extra_dice(roll, explosion, count, self.made(die)?),
        }
    }

    fn draw(&self, roll: &Roll) -> Result<DiceSource, Stop> {
        let die = self.die(roll)?;
        let deck = Deck::new(die.made().expect("listed faces need no work").clone());
        let cards = deck.cards(Extent::ALL);
        let misdrawn = || fault(roll.site, &format!("this can draw more cards than the {cards} in the deck"));
        let negative = || fault(roll.site, "this can draw a negative number of cards");
        let count = self.guarded(self.lower(&roll.count)?, Extent::at_most(-1), negative)?;
        let count = self.guarded(count, Extent::at_least(cards + 1), misdrawn)?;
        Ok(DiceSource { deck: Some(Arc::new(deck)), ..DiceSource::plain(count, die) })
    }

    fn source_with_extra_dice(
        &self,
        roll: &Roll,
        explosion: &Explosion,
        count: Lowered,
        die: Step,
    ) -> Result<DiceSource, Stop> {
        if let Faces::Rolled(faces) = &roll.faces
            && die.shape().doubt.is_some_and(|doubt| !doubt.is_closed())
            && let facts = self.facts(&faces.value)
            && [facts.lowest(), facts.highest()].contains(&Edge::Open)
        {
            let reason =
                "a pool cannot hold extra dice of a die with endless faces; !! adds them into one die";
            return Err(fault(faces.site, reason).into());
        }
        let Rule { matching, never_stops, .. } = self.explosion_rule(roll, explosion, &die, None)?;
        let table = die.made().filter(|table| table.doubt.is_none()).ok_or(Stop::InDoubt)?;
        let part = |runs: Vec<Run>| (!runs.is_empty()).then(|| Step::of_runs(runs));
        let (stopping, exploding) =
            (part(table.not_matching(&matching).collect()), part(table.matching(&matching).collect()));
        let Some(exploding) = exploding else { return Ok(DiceSource::plain(count, die)) };
        let score = Successes { success: matching.clone(), failure: None };
        let rule = if explosion.extra == Extra::Once {
            ExtraRule::Once { explodes: self.operation(Scored(score), vec![die.clone()])?, whole: die }
        } else {
            let die = self.exploding(die, Rule { matching, score: Some(score), never_stops })?;
            ExtraRule::Always(die.again.ok_or(Stop::InDoubt)?)
        };
        Ok(DiceSource { count, die: stopping, extra: Some(ExtraDice { exploding, rule }), deck: None })
    }

    /// The mixture of the layout's readings over all possible numbers of dice.
    ///
    /// `numbers` holds those fixed so far, two for each source: its initial dice, then its explosions.
    pub(super) fn joint_mixture(
        &self,
        layout: Arc<Layout>,
        mut numbers: Vec<Extent>,
    ) -> Result<Lowered, Error> {
        while let Some(source) = layout.sources.get(numbers.len() / 2) {
            let first_dice =
                numbers.get(numbers.len() / 2 * 2).map(|count| count.value().map(|count| count as u64));
            let next = match (first_dice, source.extra.as_ref().map(|extra| &extra.rule)) {
                (None, _) => source.count.clone(),
                (_, None) | (Some(Some(0)), _) => Lowered::Number(0),
                (Some(None), _) => Lowered::unknown(Extent::NATURALS),
                (Some(Some(count)), Some(ExtraRule::Always(again))) => self.explosions(again, count)?,
                (Some(Some(count)), Some(ExtraRule::Once { explodes, .. })) => {
                    self.pool(count, explodes.clone())?
                }
            };
            if let Lowered::Number(number) = next {
                numbers.push(Extent::at(number));
                continue;
            }
            let hull =
                if layout.outcomes.is_some() { Extent::new(0, MAX_NUMBER.into()) } else { Extent::ALL };
            // The price samples numbers that the guards may rule out.
            let cards = source.deck.as_ref().map(|deck| Extent::new(0, deck.cards(Extent::ALL).into()));
            return self.mix(next, self.outlook(hull, 1), move |lowering, number| {
                let numbers = [&numbers[..], &[number.clamped(cards.unwrap_or(Extent::NATURALS))]].concat();
                lowering.joint_mixture(layout.clone(), numbers)
            });
        }
        let sources = layout.sources.iter().zip(numbers.chunks(2));
        let batches = sources.map(|(source, numbers)| source.batches(numbers[0], numbers[1]));
        Builder::new(&layout, batches.collect()).table(self)
    }
}
