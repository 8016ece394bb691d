//! The sum of those among some dice that rank in a stretch of places: keeps, groups, `max` and `min`.

use super::Evaluator;
use super::extent::{Extent, OPEN};
use super::faces::Overlay;
use super::outcome::{Outcome, Table};
use super::work;
use crate::core::arith::powers::Power;
use crate::core::error::Error;
use crate::core::model::Model;
use crate::core::model::pool::{End, Keep};

/// How many dice are dropped `below` and `above` those that are kept.
#[derive(Clone, Copy)]
pub struct Ranks {
    pub below: u64,
    pub kept: u64,
    pub above: u64,
}

/// Dice that are alike.
#[derive(Clone)]
pub struct Alike<T = Table> {
    pub each: T,
    pub count: u64,
}

impl Ranks {
    pub fn keeping(keep: Keep, rolled: u64) -> Self {
        let kept = keep.count.min(rolled);
        let highest = Self { below: rolled - kept, kept, above: 0 };
        if keep.end == End::Highest { highest } else { highest.turned() }
    }

    pub fn turned(self) -> Self {
        Self { below: self.above, above: self.below, ..self }
    }

    /// How many of the `count` places that follow the lowest `before` are kept.
    pub fn kept_among(self, before: u64, count: u64) -> u64 {
        (before + count).min(self.below + self.kept).saturating_sub(before.max(self.below))
    }

    /// The sum rises with each die, so it is least where they all are.
    pub fn extent(self, dice: &[Alike<Extent>]) -> Extent {
        let least = |ranks: Self, mut dice: Vec<Alike<Extent>>| {
            dice.sort_by_key(|alike| alike.each.low);
            let (mut sum, mut before) = (Extent::at(0), 0);
            for Alike { each, count } in dice {
                sum = sum + each * Extent::at(ranks.kept_among(before, count));
                before += count;
            }
            sum.low
        };
        let negated = dice.iter().map(|alike| Alike { each: -alike.each, ..*alike }).collect();
        Extent::new(least(self, dice.to_vec()), -least(self.turned(), negated))
    }
}

impl Alike {
    pub fn negated(&self) -> Self {
        Self { each: self.each.negated(), ..*self }
    }

    pub fn extent(&self) -> Alike<Extent> {
        Alike { each: self.each.extent(), count: self.count }
    }
}

impl Evaluator<'_> {
    pub(super) fn ranked(&mut self, dice: Vec<Alike>, ranks: Ranks) -> Result<Outcome, Error> {
        let Some(doubt) = Extent::hull_of(dice.iter().map(|alike| alike.each.doubt)) else {
            return Ok(self.ranked_known(dice, ranks)?.map_or(Outcome::Number(0), Outcome::Known));
        };
        let extents: Vec<_> = dice.iter().map(Alike::extent).collect();
        let (all, mut extent) =
            (extents.iter().fold(doubt, |all, alike| all.hull(alike.each)), ranks.extent(&extents));
        if ranks.kept == 0 {
            return Ok(Outcome::Number(0));
        } else if ranks.below > 0 && doubt.high < all.high && doubt.low == all.low {
            return Ok(self.ranked(dice.iter().map(Alike::negated).collect(), ranks.turned())?.negated());
        }
        let total =
            dice.iter().map(|alike| Power { base: alike.each.total.clone(), exponent: alike.count.into() });
        let total: Vec<Power> = total.collect();
        // Where the sum lies if a doubtful die, or one beyond it, is kept.
        let with_doubt = doubt + all * Extent::at(ranks.kept - 1);
        let is_doubt_highest = doubt.low > all.low && doubt.high == all.high;
        if ranks.above == 0 || is_doubt_highest {
            extent.low = with_doubt.low.clamp(extent.low, extent.high);
        }
        if ranks.below == 0 {
            extent.high = with_doubt.high.clamp(extent.low, extent.high);
        }
        if ranks.above == 0 || !is_doubt_highest {
            return Ok(Outcome::partial(self.ranked_known(dice, ranks)?, total, extent));
        }

        // A doubtful die may be dropped. With its least value standing in, the lower sums come out true.
        work::check_values(Extent::at(doubt.low))?;
        let stand_in = |Alike { each, count }: Alike| Alike {
            each: Table::new(each.die, each.total, Some(Extent::at(doubt.low))),
            count,
        };
        let lower = self.ranked_known(dice.iter().cloned().map(stand_in).collect(), ranks)?;
        let upper = if self.recedes(doubt, all) { None } else { self.ranked_known(dice, ranks)? };
        let mut sums = Overlay::default();
        for (model, part) in
            [(lower, Extent::new(-OPEN, extent.low - 1)), (upper, Extent::at_least(extent.low))]
        {
            if let Some(model) = model {
                sums.add_die(&self.table_within(Outcome::Known(model), part)?.die, &1u8.into());
            }
        }
        Ok(Table::new(sums.into_die(), self.multiplied(&total.into_iter().collect())?, Some(extent)).into())
    }

    /// Over the rolls in which no die is in doubt, if there are any.
    fn ranked_known(&mut self, mut dice: Vec<Alike>, ranks: Ranks) -> Result<Option<Model>, Error> {
        if dice.iter().any(|alike| alike.each.known_extent().is_none()) {
            return Ok(None);
        }
        let is_few = dice.len() > 1 && ranks.kept == 1;
        if !is_few {
            dice.sort_by(|left, right| left.each.die.cmp(&right.each.die));
            dice.dedup_by(|alike, joined| {
                let joins = alike.each.die == joined.each.die;
                joined.count += if joins { alike.count } else { 0 };
                joins
            });
        }
        let end = if ranks.above == 0 { End::Highest } else { End::Lowest };
        let is_at_an_end = ranks.above == 0 || ranks.below == 0;
        if ranks.kept == 0 || ranks.above + ranks.below == 0 || (is_at_an_end && dice.len() == 1) {
            let pool = |alike: Alike| {
                Model::pool(alike.count, alike.each.die, Some(Keep { end, count: ranks.kept }))
            };
            return Ok(dice.into_iter().map(pool).try_fold(Model::constant(0), |sum, pool| sum.plus(pool?)));
        }
        let mut dice: Vec<Alike> =
            dice.into_iter().map(|alike| Alike { each: Table::exact(alike.each.die), ..alike }).collect();
        // The running totals find the highest die, and placing starts from the nearer end.
        let by_running_totals = is_few && is_at_an_end;
        let is_turned = (ranks.above < ranks.below) != by_running_totals;
        if is_turned {
            dice = dice.iter().map(Alike::negated).collect();
        }
        let table = if by_running_totals {
            dice[1..]
                .iter()
                .try_fold(dice[0].each.clone(), |larger, next| self.larger(&larger, &next.each))?
        } else {
            self.place(&dice, if is_turned { ranks.turned() } else { ranks })?
        };
        Ok(Model::pool(1, if is_turned { table.negated().die } else { table.die }, None))
    }
}
