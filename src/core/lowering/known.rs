//! Reads pools whose every die is known, because they are made of hands. That takes no table.

use super::each::Scorer;
use super::readouts::too_many_dice;
use super::steps::past_the_largest_sum;
use super::{Lowered, Lowering, Stop};
use crate::core::cost::Cost;
use crate::core::facts::{Alike, Extent, PoolMeasure};
use crate::core::model::MAX_NUMBER;
use crate::core::table::Observed;
use crate::core::table::readings::readout::FaceRule;
use crate::core::tree::{PoolNode, Reading, Site};

/// The time to pass the dice of one face on.
const FACE_NANOS: f64 = 40.0;

/// The dice of each face that shows, ascending.
type KnownHand = Vec<Alike<i64>>;

impl Lowering {
    /// The sum of `readings`, which roll no dice.
    pub(super) fn read_known(&self, readings: &[Reading]) -> Result<Lowered, Stop> {
        let mut sum = Extent::at(0);
        for Reading { pool, reader, sign } in readings {
            sum = sum + Extent::at(measured(&self.known(pool)?, &self.measure(reader)?) * i128::from(*sign));
        }
        Ok(Lowered::number(sum).ok_or_else(|| past_the_largest_sum(Site::default()))?)
    }

    fn known(&self, pool: &PoolNode) -> Result<KnownHand, Stop> {
        let all =
            |pools: &[PoolNode]| pools.iter().map(|pool| self.known(pool)).collect::<Result<Vec<_>, _>>();
        let mut hand = match pool {
            PoolNode::Name(name) => {
                let Observed::Hand(hand) = self.scope.value(*name) else { return Err(Stop::InDoubt) };
                hand.to_vec()
            }
            PoolNode::Joined(pools) => all(pools)?.concat(),
            PoolNode::Kept(pool, selection) => {
                let (mut hand, mut before) = (self.known(pool)?, 0);
                let ranks = self.kept(selection)?.ranks(hand.iter().map(|dice| dice.count).sum())?;
                for Alike { count, .. } in &mut hand {
                    (*count, before) = (ranks.kept_among(before, *count), before + *count);
                }
                hand
            }
            PoolNode::Each(pools, rule) => {
                let (hands, rule) = (all(pools)?, Scorer::new(self, rule)?);
                self.budget().draw(Cost::time(hands[0].len() as f64 * rule.nanos()))?;
                let scored = |&Alike { each: face, .. }| {
                    let width = |hand: &KnownHand| {
                        hand.binary_search_by_key(&face, |dice| dice.each)
                            .map_or(0, |place| hand[place].count as i64)
                    };
                    rule.dice(face, &Vec::from_iter(hands.iter().map(width)))
                };
                hands[0].iter().map(scored).collect::<Result<_, _>>()?
            }
            PoolNode::Pairs(pools) => paired(self.known(&pools[0])?, self.known(&pools[1])?),
            PoolNode::Roll(_) | PoolNode::Draw(_) | PoolNode::Group(_) => unreachable!("these count as dice"),
        };
        self.budget().draw(Cost::time(hand.len() as f64 * FACE_NANOS))?;
        if hand.iter().map(|dice| u128::from(dice.count)).sum::<u128>() > MAX_NUMBER.into() {
            return Err(too_many_dice().into());
        }
        hand.sort_unstable_by_key(|dice| dice.each);
        let merged =
            |alike: &[Alike<i64>]| Alike { count: alike.iter().map(|dice| dice.count).sum(), ..alike[0] };
        Ok(hand
            .chunk_by(|one, next| one.each == next.each)
            .map(merged)
            .filter(|dice| dice.count > 0)
            .collect())
    }
}

fn paired(mut left: KnownHand, mut right: KnownHand) -> Vec<Alike<i64>> {
    let mut pairs = Vec::new();
    while let (Some(ours), Some(theirs)) = (left.last_mut(), right.last_mut()) {
        let count = ours.count.min(theirs.count);
        pairs.push(Alike { each: (ours.each - theirs.each).signum(), count });
        (ours.count, theirs.count) = (ours.count - count, theirs.count - count);
        left.pop_if(|dice| dice.count == 0);
        right.pop_if(|dice| dice.count == 0);
    }
    pairs
}

fn measured(hand: &KnownHand, measure: &PoolMeasure) -> i128 {
    let sum =
        |score: &dyn Fn(i64) -> i128| hand.iter().map(|dice| score(dice.each) * i128::from(dice.count)).sum();
    match measure {
        PoolMeasure::Total => sum(&i128::from),
        PoolMeasure::Successes(test) => sum(&|face| test.score(Extent::at(face)).low),
        PoolMeasure::Matching => hand.iter().map(|dice| dice.count.into()).max().unwrap_or(0),
        PoolMeasure::Sets(size) => hand.iter().filter(|dice| dice.count >= *size).count() as i128,
        PoolMeasure::Straight => hand
            .chunk_by(|one, next| one.each + 1 == next.each)
            .map(|run| run.len() as i128)
            .max()
            .unwrap_or(0),
        PoolMeasure::Hand => unreachable!("only a joint reads a hand"),
    }
}
