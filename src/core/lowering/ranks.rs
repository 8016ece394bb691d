//! Lowers sums of order statistics: keeps, drops, groups, `max` and `min`.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Depth, Lowered, Lowering, Stop, fault};
use crate::core::error::Error;
use crate::core::facts::{Alike, Extent, OPEN, Ranks, Selected};
use crate::core::table::counting::CountedSum;
use crate::core::table::doubting::{CountedBelow, Doubted};
use crate::core::table::maximum::Largest;
use crate::core::table::ranks::{self, Kinds};
use crate::core::table::readings::Readings;
use crate::core::table::{Step, fits_a_table};
use crate::core::tree::{Argument, Number, Selection, Site};

/// A keep or a drop with known numbers, and its position in the text.
#[derive(Clone, Copy)]
pub struct KnownSelection {
    pub selected: Selected,
    pub site: Site,
}

impl KnownSelection {
    pub fn ranks(self, rolled: u64) -> Result<Ranks, Error> {
        let too_many = || fault(self.site, &format!("this drops more dice than the {rolled} rolled"));
        self.selected.ranks(rolled).ok_or_else(too_many)
    }
}

impl Lowering {
    pub(super) fn kept(&self, selection: &Selection) -> Result<KnownSelection, Stop> {
        let amount = |amount: &Argument| match self.number(&amount.value)? {
            ..0 => Err(Stop::from(fault(amount.site, "the number of dice to keep or drop can be negative"))),
            amount => Ok(Extent::at(amount)),
        };
        let (selected, site) = match selection {
            Selection::Keep(end, kept) => (Selected::Keep(*end, amount(kept)?), kept.site),
            Selection::Drop { highest, lowest } => {
                (Selected::Drop { highest: amount(highest)?, lowest: amount(lowest)? }, highest.site)
            }
        };
        Ok(KnownSelection { selected, site })
    }

    /// The sum of those `members` of a group that `ranks` keeps.
    pub(super) fn members<'a>(
        &self,
        members: impl IntoIterator<Item = &'a Number>,
        ranks: Ranks,
    ) -> Result<Lowered, Error> {
        let mut counts: IndexMap<&Number, u64, FxBuildHasher> = IndexMap::default();
        members.into_iter().for_each(|member| *counts.entry(member).or_default() += 1);
        let lowered =
            counts.into_iter().map(|(member, count)| Ok(Alike { each: self.lower(member)?, count }));
        let members: Vec<Alike<Lowered>> = lowered.collect::<Result<_, Error>>()?;
        let hulls =
            members.iter().map(|member| Alike { each: member.each.shape().hull, count: member.count });
        if members.iter().all(|member| matches!(member.each, Lowered::Number(_)))
            && let Some(number) = Lowered::number(ranks.extent(hulls))
        {
            return Ok(number);
        }
        let mut dice: Vec<Alike<Step>> = Vec::new();
        // The positions in `dice` of the tables that are made, by their runs.
        let mut positions = BTreeMap::new();
        for Alike { each, count } in members {
            let each = self.step(each)?;
            let known = each.made().map(|table| *positions.entry(table.runs.clone()).or_insert(dice.len()));
            match known.and_then(|known| dice.get_mut(known)).filter(|alike| alike.each.is_same_table(&each))
            {
                Some(alike) => alike.count += count,
                None => dice.push(Alike { each, count }),
            }
        }
        self.ranked(dice, ranks)
    }

    /// The table of min(`die`, `limit`).
    pub(super) fn capped(&self, die: Step, limit: i128) -> Result<Step, Error> {
        let pair = [die, self.step(Lowered::Number(limit))?].map(|each| Alike { each, count: 1 });
        self.step(self.ranked_if_known(pair.into(), Ranks { below: 0, kept: 1, above: 1 })?)
    }

    /// The sum of the dice that `ranks` keeps.
    ///
    /// A doubtful die does not matter if it is dropped. So if exact values are wanted and the doubt lies at a
    /// dropped end, each die is capped where its doubt starts. Sums that keep no capped die are then exact.
    pub(super) fn ranked(&self, mut dice: Vec<Alike<Step>>, ranks: Ranks) -> Result<Lowered, Error> {
        let shapes: Vec<_> =
            dice.iter().map(|alike| Alike { each: alike.each.shape(), count: alike.count }).collect();
        let doubt = Extent::hull_of(shapes.iter().map(|alike| alike.each.doubt));
        let Some(doubt) = doubt.filter(|_| matches!(self.depth, Depth::Beyond { .. }) && ranks.kept > 0)
        else {
            return self.ranked_if_known(dice, ranks);
        };
        let all = shapes.iter().fold(doubt, |all, alike| all.hull(alike.each.hull));
        if ranks.below > 0 && doubt.high < all.high && doubt.low == all.low {
            let negated = |Alike { each, count }| Ok(Alike { each: self.multiple(each, -1)?, count });
            let dice = dice.into_iter().map(negated).collect::<Result<_, Error>>()?;
            return Ok(self.ranked(dice, ranks.turned())?.negated());
        }
        let first_doubted = (Extent::at(doubt.low) + all * Extent::at(ranks.kept - 1)).low;
        if ranks.above == 0
            || doubt.low == all.low
            || first_doubted == -OPEN
            || !fits_a_table(Extent::at(doubt.low))
        {
            return self.ranked_if_known(dice, ranks);
        }
        for die in dice.iter_mut().map(|alike| &mut alike.each).filter(|die| die.shape().doubt.is_some()) {
            *die = self.capped(die.clone(), doubt.low)?;
        }
        let sums = self.ranked_if_known(dice, ranks)?;
        let Some(doubted) = ranks::shape(&shapes, ranks).hull.overlap(Extent::at_least(first_doubted)) else {
            return Ok(sums);
        };
        let pools = sums.clone().into_pools().filter(|pools| pools.doubt.is_none());
        let table = match pools.filter(|pools| pools.known().overlap(doubted).is_some()) {
            Some(pools) => {
                let counted = CountedSum(pools.normalised());
                self.operation(CountedBelow { counted, doubted: Doubted(doubted) }, Vec::new())
            }
            None => self.operation(Doubted(doubted), vec![self.step(sums)?]),
        };
        table.map(Lowered::Table)
    }

    /// As [`Self::ranked`], but a roll is in doubt if any of its dice is, even a dropped one.
    fn ranked_if_known(&self, dice: Vec<Alike<Step>>, ranks: Ranks) -> Result<Lowered, Error> {
        if ranks.kept == 0 || ranks.above + ranks.below == 0 {
            let mut pools = dice.into_iter().map(|alike| self.pool(alike.count, alike.each));
            let sum = pools.try_fold(Lowered::Number(0), |sum, pool| {
                sum.plus(pool?).ok_or_else(|| super::steps::past_the_largest_sum(Site::default()))
            })?;
            return Ok(if ranks.kept == 0 { Lowered::Number(0).beside(sum) } else { sum });
        }
        if dice.len() != 1 || ranks.above.min(ranks.below) > 0 {
            return self.ranked_table(dice, ranks).map(Lowered::Table);
        }
        let die = dice[0].each.clone();
        match die.made() {
            Some(made) => Ok(Lowered::pool(made, ranks)),
            None => self.pool_or(die, ranks, self.ranked_table(dice, ranks)?),
        }
    }

    /// As [`Self::ranked_if_known`], by a table operation. Some dice must be kept, and some dropped.
    pub(super) fn ranked_table(&self, dice: Vec<Alike<Step>>, ranks: Ranks) -> Result<Step, Error> {
        let (counts, tables): (Vec<u64>, Vec<Step>) =
            dice.into_iter().map(|alike| (alike.count, alike.each)).unzip();
        if ranks.kept > 1 || ranks.above.min(ranks.below) > 0 {
            return self.operation(Readings::kept(Kinds(counts), &tables, ranks), tables);
        }
        // The lowest die is the highest of the negated dice.
        let sign = if ranks.above == 0 { 1 } else { -1 };
        let tables = tables.into_iter().map(|table| self.multiple(table, sign)).collect::<Result<_, _>>()?;
        self.multiple(self.operation(Largest(Kinds(counts)), tables)?, sign)
    }

    /// Chooses between `table` and the equivalent pool of `die`, which the kernels may count faster.
    pub(super) fn pool_or(&self, die: Step, ranks: Ranks, table: Step) -> Result<Lowered, Error> {
        let pool = || Ok(Lowered::pool(self.made(die.clone())?.made().expect("it was just made"), ranks));
        let pool =
            self.by_kernels(std::slice::from_ref(&die), self.rival_cost(&table), pool, Self::table_cost)?;
        Ok(pool.unwrap_or(Lowered::Table(table)))
    }
}
