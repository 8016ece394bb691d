//! The facts of a pool's dice, and of what is read from them.

use super::lots::Lot;
use super::pass::{NameFacts, Pass, number_facts};
use super::risks::Fault;
use super::roll::Score;
use super::{Extent, Facts, Growth, Lattice, Lots, PoolMeasure, Selected};
use crate::core::tree::{
    EachRule, NameId, NamedPool, NamedSum, Number, Operator, PoolNode, Reader, Reading, Roll,
};

#[derive(Clone)]
pub struct PoolFacts {
    /// Bounds on the dice in every roll.
    pub lots: Lots,
    /// Two sets of bounds that some roll is sure to meet: one with low faces, and one with high faces.
    pub witnesses: [Lots; 2],
    /// The lattice of the faces.
    pub lattice: Lattice,
    /// Bounds the number of dice and the sum of their absolute values, and so every reading.
    pub growth: Growth,
}

impl PoolFacts {
    /// The facts of a pool of `count` copies of `die`.
    pub fn of(count: &Facts, die: &Facts) -> Self {
        let witness = |side: usize| {
            let faces = die.witnesses[side];
            Lots::of(count.witnesses[if faces.low >= 0 { side } else { 1 - side }], faces)
        };
        Self {
            lots: Lots::of(count.extent, die.extent),
            witnesses: [0, 1].map(witness),
            lattice: die.lattice,
            growth: die.growth.repeated(count.growth, count.extent.high),
        }
    }

    /// The facts of a pool of which no particular roll is known.
    fn within(lots: Lots, lattice: Lattice, growth: Growth) -> Self {
        Self { witnesses: [lots.clone(), lots.clone()], lots, lattice, growth }
    }

    /// The facts of the union of one or more pools.
    pub fn union(pools: &[Self]) -> Self {
        Self {
            lots: Lots::union(pools.iter().map(|pool| &pool.lots)),
            witnesses: [0, 1].map(|side| Lots::union(pools.iter().map(|pool| &pool.witnesses[side]))),
            lattice: pools[1..].iter().fold(pools[0].lattice, |lattice, pool| lattice.or(pool.lattice)),
            growth: pools[1..].iter().fold(pools[0].growth, |growth, pool| growth.plus(pool.growth)),
        }
    }

    pub fn kept(&self, selected: Selected) -> Self {
        Self {
            lots: self.lots.kept(selected),
            witnesses: self.witnesses.each_ref().map(|witness| witness.kept(selected)),
            ..*self
        }
    }

    pub fn total(&self) -> Facts {
        let lattice = self.lattice.repeated(Lattice::of(self.lots.count()));
        self.read(|lots| lots.measured(&PoolMeasure::Total), lattice)
    }

    fn read(&self, read: impl Fn(&Lots) -> Extent, lattice: Lattice) -> Facts {
        Facts::new(read(&self.lots), self.witnesses.each_ref().map(&read), lattice, self.growth)
    }
}

impl Facts {
    /// As [`Self::of`], where some names are pools, with bounds on their dice.
    pub fn with_hands(
        node: &Number,
        names: impl Fn(NameId) -> Extent,
        hands: impl Fn(NameId) -> Option<Lots>,
    ) -> Self {
        let mut pass = Pass::new(node, names, &|_, _| None);
        for named in &mut pass.scope {
            named.dice =
                hands(named.name).map(|lots| PoolFacts::within(lots, Lattice::ANY, Growth::among(1.0)));
        }
        pass.node(node)
    }
}

impl Pass<'_> {
    fn pool(&mut self, pool: &PoolNode) -> PoolFacts {
        match pool {
            PoolNode::Roll(roll) => self.dice(roll),
            PoolNode::Group(members) => {
                let dice = members.iter().map(|member| PoolFacts::of(&number_facts(1), &self.node(member)));
                PoolFacts::union(&dice.collect::<Vec<_>>())
            }
            PoolNode::Kept(pool, selection) => {
                let pool = self.pool(pool);
                pool.kept(self.selected(selection, &Facts::within(pool.lots.count())))
            }
            PoolNode::Name(name) => self.named(*name).dice.clone().unwrap_or_else(|| {
                PoolFacts::of(&Facts::within(Extent::NATURALS), &Facts::within(Extent::ALL))
            }),
            PoolNode::Joined(pools) => {
                PoolFacts::union(&pools.iter().map(|pool| self.pool(pool)).collect::<Vec<_>>())
            }
            PoolNode::Draw(roll) => self.cards(roll),
            PoolNode::Each(pools, rule) => {
                let pools: Vec<PoolFacts> = pools.iter().map(|pool| self.pool(pool)).collect();
                self.each(&pools, rule)
            }
            PoolNode::Pairs(pools) => {
                let [left, right] = pools.each_ref().map(|pool| self.pool(pool));
                PoolFacts {
                    lots: left.lots.paired(&right.lots),
                    witnesses: [0, 1].map(|side| left.witnesses[side].paired(&right.witnesses[1 - side])),
                    lattice: Lattice::ANY,
                    growth: left.growth.after(right.growth),
                }
            }
        }
    }

    /// Cards are bounded as dice are, but they cannot all show one face.
    fn cards(&mut self, roll: &Roll) -> PoolFacts {
        let PoolFacts { lots, lattice, growth, .. } = self.dice(roll);
        self.suspect(lots.count().high > roll.cards().into(), roll.site, Fault::TooManyCards);
        PoolFacts::within(lots, lattice, growth)
    }

    fn each(&mut self, pools: &[PoolFacts], rule: &EachRule) -> PoolFacts {
        let (pool, is_by_cases) = (&pools[0], self.start_cases());
        let mut lots: Vec<&Lots> = pools.iter().map(|pool| &pool.lots).collect();
        // A single lot takes one pass over the rule, so nested rules do not multiply the work.
        let merged = Lots::of(pool.lots.count(), pool.lots.faces());
        lots[0] = if is_by_cases { lots[0] } else { &merged };
        let mut facts = self.each_within(pools, &lots, rule);
        for side in (0..2).filter(|_| is_by_cases) {
            let witnesses: Vec<&Lots> = pools.iter().map(|pool| &pool.witnesses[side]).collect();
            facts.witnesses[side] = self.case(|pass| pass.each_within(pools, &witnesses, rule)).lots;
        }
        self.end_cases(is_by_cases);
        facts
    }

    /// The facts of an `each` over the rolls in which its `pools` lie within these `lots`.
    fn each_within(&mut self, pools: &[PoolFacts], lots: &[&Lots], rule: &EachRule) -> PoolFacts {
        let mut all: Option<(Lattice, Growth)> = None;
        let lots = Lots::each(lots, |faces, widths| {
            let face = Facts::new(faces, [], pools[0].lattice, pools[0].growth.given());
            let width = |(&width, pool): (&Extent, &PoolFacts)| {
                Facts::new(width, [], Lattice::ANY, pool.growth.given())
            };
            let (outer, values) =
                (self.scope.len(), [face].into_iter().chain(widths.iter().zip(pools).map(width)));
            self.scope.extend(rule.names().zip(values).map(|(name, value)| NameFacts {
                name,
                value,
                dice: None,
            }));
            let (value, count) = (self.node(&rule.value), self.node(&rule.count));
            self.scope.truncate(outer);
            let own = (value.lattice, value.growth.times(count.growth));
            all = Some(all.map_or(own, |(lattice, growth)| (lattice.or(own.0), growth.or(own.1))));
            Lot { count: count.extent.larger(Extent::at(0)), faces: value.extent }
        });
        // No more faces show than the pool has dice.
        let (lattice, of_face) = all.expect("the rule is bounded at least once");
        let dice = pools[0].growth.within(pools[0].lots.count());
        let growth = pools[1..].iter().fold(dice, |growth, pool| growth.after(pool.growth));
        PoolFacts::within(lots, lattice, growth.times(of_face))
    }

    /// The facts of the sum of `readings`.
    pub(super) fn readings(&mut self, readings: &[Reading]) -> Facts {
        readings.iter().fold(number_facts(0), |sum, reading| {
            let term = self.reading(reading);
            self.apply(sum, if reading.sign > 0 { Operator::Plus } else { Operator::Minus }, term)
        })
    }

    fn reading(&mut self, Reading { pool, reader, .. }: &Reading) -> Facts {
        let pool = self.pool(pool);
        let each_die_adds = |score: Extent| pool.read(|lots| lots.count() * score, Lattice::ANY);
        let measure = match reader {
            Reader::Total => return pool.total(),
            Reader::Successes(tests) => match self.score(Some(tests)) {
                Score::Successes(successes) => PoolMeasure::Successes(successes),
                Score::Within(scores) => return each_die_adds(scores),
                Score::Value => PoolMeasure::Total,
            },
            Reader::Sets(size) => {
                match self.at_least(1, size, Fault::EmptySets).extent.value().map(u64::try_from) {
                    Some(Ok(size)) => PoolMeasure::Sets(size),
                    _ => return each_die_adds(Extent::new(0, 1)),
                }
            }
            Reader::Matching => PoolMeasure::Matching,
            Reader::Straight => PoolMeasure::Straight,
            Reader::Hand => PoolMeasure::Hand,
        };
        pool.read(|lots| lots.measured(&measure), Lattice::ANY)
    }

    /// The facts of `body` in the scope of `pools` and `sums`. As with a definition, the body is analysed
    /// again for each witness.
    pub(super) fn joint(
        &mut self,
        pools: &[NamedPool],
        sums: &[NamedSum],
        body: impl Fn(&mut Self) -> Facts,
    ) -> Facts {
        let given = |pass: &mut Self, side: Option<usize>| {
            let outer = pass.scope.len();
            let rolled = pass.define(pools, sums, side);
            let body = body(pass);
            pass.scope.truncate(outer);
            Facts { growth: body.growth.after(rolled), ..body }
        };
        let is_by_cases = !pools.is_empty() && self.start_cases();
        let Facts { extent, witnesses, lattice, growth, .. } = given(self, None);
        let sides = (0..2).filter(|_| is_by_cases);
        let cases: Vec<Extent> =
            sides.flat_map(|side| self.case(|pass| given(pass, Some(side))).witnesses).collect();
        self.end_cases(is_by_cases);
        Facts::new(extent, witnesses.into_iter().chain(cases), lattice, growth)
    }

    /// Brings the pools and the sums into scope, with bounds for every roll or for the witness on one
    /// `side`. Returns a growth that carries the rarity of all their dice.
    fn define(&mut self, pools: &[NamedPool], sums: &[NamedSum], side: Option<usize>) -> Growth {
        let mut rolled = Growth::among(1.0);
        for NamedPool { name, pool } in pools {
            let pool = self.pool(pool);
            let lots = side.map_or(&pool.lots, |side| &pool.witnesses[side]).clone();
            rolled = rolled.after(pool.growth);
            let dice = Some(PoolFacts::within(lots, pool.lattice, pool.growth.given()));
            self.scope.push(NameFacts { name: *name, value: Facts::within(Extent::ALL), dice });
        }
        // A hand has the same name as its pool, and must not shadow it.
        for NamedSum { name, readings } in sums.iter().filter(|sum| sum.readings[0].reader != Reader::Hand) {
            let Facts { extent, lattice, growth, .. } = self.readings(readings);
            rolled = rolled.after(growth);
            let value = Facts::new(extent, [], lattice, growth.given());
            self.scope.push(NameFacts { name: *name, value, dice: None });
        }
        rolled
    }
}
