//! The facts of a `case` or an `if`. Each branch is analysed under what its key implies of the names.

use rustc_hash::FxHashMap;

use super::affine::Constraint;
use super::pass::Pass;
use super::risks::Fault;
use super::{Extent, Facts};
use crate::core::tree::{Case, Kind, Link, Number, Operator};

/// With more branches than this, those that are equal are analysed once, without their keys.
const MOST_CONSTRAINED: usize = 64;

impl Pass<'_> {
    pub(super) fn branches(&mut self, case: &Case) -> Facts {
        let (subject, implied) = self.condition(&case.subject);
        let sections = case.keys.sections_of(subject.extent.sums());
        let is_constrained = sections.end() - sections.start() < MOST_CONSTRAINED;
        // Some roll lands in each witness of the subject, and then takes one of the branches that it overlaps.
        let landings = [subject.witnesses[0], subject.witnesses[1], subject.extent];
        let (mut all, mut witnesses) = (None::<Facts>, [[None; 2]; 3]);
        let mut analysed = FxHashMap::default();
        for section in sections {
            let key = Extent::from(case.keys.values(section));
            let Some(values) = subject.possible(key) else { continue };
            let Some(branch) = case.branch(section) else {
                self.suspect(true, case.site, Fault::NoBranch);
                continue;
            };
            let own = if is_constrained {
                let own = subject.form.clone().map(|form| form.constraint(values));
                let sides =
                    implied.iter().zip([values.high <= 0, values.low >= 1]).filter(|(_, holds)| *holds);
                &self.given(sides.flat_map(|(side, _)| side.clone()).chain(own), branch)
            } else {
                analysed.entry(branch).or_insert_with(|| self.node(branch))
            };
            for (landing, ends) in landings.iter().zip(&mut witnesses) {
                if landing.overlap(key).is_some() {
                    *ends = [0, 1].map(|side| Some(own.witnesses[side].hull(ends[side])));
                }
            }
            all = Some(all.map_or_else(|| own.clone(), |all| all.or(own)));
        }
        // Facts hold for the rolls without a fault. Here there are none, so any bounds do.
        let Some(all) = all else { return Facts::within(Extent::at(0)) };
        let witnesses = witnesses.into_iter().flatten().flatten();
        Facts {
            form: all.form,
            ..Facts::new(all.extent, witnesses, all.lattice, all.growth.after(subject.growth))
        }
    }

    fn given(&mut self, constraints: impl Iterator<Item = Constraint>, branch: &Number) -> Facts {
        let outer = self.constraints.len();
        self.constraints.extend(constraints);
        let facts = self.node(branch);
        self.constraints.truncate(outer);
        facts
    }

    /// The facts of a subject, and what its comparisons imply if it is at most 0, and if it is at least 1.
    fn condition(&mut self, node: &Number) -> (Facts, [Vec<Constraint>; 2]) {
        let Kind::Chain(first, links) = node.kind() else { return (self.node(node), Default::default()) };
        match &links[..] {
            [Link { operator: Operator::Compare(comparison), operand, .. }] => {
                let (left, right) = (self.node(first), self.node(operand));
                let difference = self.apply(left, Operator::Minus, right);
                let constraints = |holds: bool| {
                    let signs = [Extent::at_most(-1), Extent::at(0), Extent::at_least(1)].into_iter();
                    let signs = signs.filter(|sign| comparison.holds(sign.low.cmp(&0)) == holds);
                    let signs = Extent::hull_of(signs.map(|sign| sign.overlap(difference.extent)));
                    let known = difference.form.clone().zip(signs);
                    Vec::from_iter(known.map(|(form, signs)| form.constraint(signs)))
                };
                let verdict = difference.map(|difference| difference.compared(*comparison, Extent::at(0)));
                (verdict, [false, true].map(constraints))
            }
            // Every side of an `or` that fails is 0, and every side of an `and` that holds is 1.
            [Link { operator: operator @ (Operator::Max | Operator::Min), .. }, ..] => {
                let (value, (mut all, mut constraints)) =
                    (usize::from(*operator == Operator::Min), self.condition(first));
                constraints[1 - value].clear();
                for link in links {
                    let (side, mut more) = self.condition(&link.operand);
                    constraints[value].append(&mut more[value]);
                    all = self.apply(all, *operator, side);
                }
                (all, constraints)
            }
            _ => (self.node(node), Default::default()),
        }
    }
}

impl Facts {
    /// The facts of a value that is either of two, apart from its witnesses.
    fn or(self, other: &Self) -> Self {
        let (extent, lattice) = (self.extent.hull(other.extent), self.lattice.or(other.lattice));
        Self { extent, lattice, growth: self.growth.or(other.growth), form: None, ..self }
    }
}
