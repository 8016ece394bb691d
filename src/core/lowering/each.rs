//! Evaluates the rule of an `each` for the sweep, which asks for the dice of one face at a time.

use super::steps::past_the_largest_sum;
use super::{Lowered, Lowering, Stop};
use crate::core::error::Error;
use crate::core::facts::lots::Lot;
use crate::core::facts::{Alike, Extent, Facts, Lattice, Lots};
use crate::core::table::readings::readout::FaceRule;
use crate::core::table::{Observed, check_values};
use crate::core::tree::{EachRule, Kind, NameId, Number, Site};

/// The time to evaluate one node of a rule.
const NODE_NANOS: f64 = 120.0;

/// A rule, with the values of its outer names.
pub struct Scorer {
    lowering: Lowering,
    rule: EachRule,
}

impl Scorer {
    pub fn new(lowering: &Lowering, rule: &EachRule) -> Result<Self, Stop> {
        let scorer = Self { lowering: lowering.clone(), rule: rule.clone() };
        let has_doubt = scorer.names().filter_map(|name| lowering.scope.get(name)).any(Observed::is_in_doubt);
        if has_doubt { Err(Stop::InDoubt) } else { Ok(scorer) }
    }

    fn names(&self) -> impl Iterator<Item = NameId> {
        [&self.rule.value, &self.rule.count].into_iter().flat_map(Number::names).copied()
    }

    /// The facts of a part of the rule. Missing `widths` are unknown.
    fn facts(&self, node: &Number, faces: Extent, widths: &[Extent]) -> Facts {
        let (scope, own) =
            (&self.lowering.scope, || self.rule.names().zip([&faces].into_iter().chain(widths)));
        let value = |name| match own().find(|&(own, _)| own == name) {
            Some((_, values)) => *values,
            // Bounds need hold only for the faces without a fault.
            None if matches!(scope.get(name), Some(Observed::Fault { .. })) => Extent::at(0),
            None => scope.get(name).map_or(Extent::ALL, Observed::extent),
        };
        let hand = |name| {
            let Observed::Hand(hand) = scope.get(name)? else { return None };
            let lot = |dice: &Alike<i64>| Lot { count: Extent::at(dice.count), faces: Extent::at(dice.each) };
            Some(Lots::from_iter(hand.iter().map(lot)))
        };
        Facts::with_hands(node, value, hand)
    }
}

impl FaceRule for Scorer {
    fn dice(&self, face: i64, widths: &[i64]) -> Result<Alike<i64>, Error> {
        let own = self.rule.names().zip([&face].into_iter().chain(widths));
        let lowering = own.fold(self.lowering.clone(), |lowering, (name, &value)| {
            lowering.binding(name, Extent::at(value))
        });
        let count = lowering.evaluate(&self.rule.count)?.max(0);
        let value = if count > 0 { lowering.evaluate(&self.rule.value)? } else { 0 };
        check_values(Extent::at(count).hull(Extent::at(value)))?;
        Ok(Alike { each: value as i64, count: count as u64 })
    }

    fn bounds(&self, faces: Extent, widths: &[Extent]) -> Lot {
        let count = self.facts(&self.rule.count, faces, widths).extent.larger(Extent::at(0));
        Lot { count, faces: self.facts(&self.rule.value, faces, widths).extent }
    }

    fn stride(&self) -> f64 {
        self.facts(&self.rule.value, Extent::ALL, &[]).lattice.repeated(Lattice::ANY).stride() as f64
    }

    fn nanos(&self) -> f64 {
        let nodes = self.rule.value.traits().size_of_path + self.rule.count.traits().size_of_path;
        (nodes + 1) as f64 * NODE_NANOS
    }

    fn uses_the_face(&self) -> bool {
        self.names().any(|name| name == self.rule.face)
    }

    fn keeps_the_face(&self) -> bool {
        *self.rule.value.kind() == Kind::Name(self.rule.face)
    }
}

impl Lowering {
    /// The value of a node that rolls no dice, and none of whose names is in doubt.
    fn evaluate(&self, node: &Number) -> Result<i128, Error> {
        match self.lower(node)? {
            Lowered::Number(number) => Ok(number),
            other => self
                .made(self.step(other)?)?
                .shape()
                .hull
                .value()
                .ok_or_else(|| past_the_largest_sum(Site::default())),
        }
    }
}
