//! What the condition of an `if` tells of the names in its branches: under `a>b`, `a-b` is positive.

use std::collections::BTreeMap;

use super::extent::Extent;
use crate::core::notation::syntax::{Kind, Link, Node, Operator};

/// A sum of names and numbers.
#[derive(Clone, Default)]
pub struct Linear {
    /// How many times each name is added, by its place in the scope.
    names: BTreeMap<usize, i128>,
    constant: i128,
}

/// In some branch, `sum` lies `within` this.
pub struct Fact {
    sum: Linear,
    within: Extent,
}

/// Gives the place of a name in the scope.
pub type Places<'a> = &'a dyn Fn(&str) -> Option<usize>;

impl Linear {
    pub fn of(node: &Node, places: Places) -> Option<Self> {
        match &node.kind {
            Kind::Number(number) => Some(Self { constant: (*number).into(), ..Self::default() }),
            Kind::Name(name) => Some(Self { names: [(places(name)?, 1)].into(), constant: 0 }),
            Kind::Bracket(inner) => Self::of(inner, places),
            Kind::Negated(inner) => Some(Self::default().plus(-1, &Self::of(inner, places)?)),
            Kind::Chain(first, links) => {
                links.iter().try_fold(Self::of(first, places)?, |sum, link| sum.linked(link, places))
            }
            _ => None,
        }
    }

    pub fn linked(self, link: &Link, places: Places) -> Option<Self> {
        let sign = match link.operator {
            Operator::Plus => 1,
            Operator::Minus => -1,
            _ => return None,
        };
        Some(self.plus(sign, &Self::of(&link.operand, places)?))
    }

    fn plus(mut self, sign: i128, other: &Self) -> Self {
        for (&name, times) in &other.names {
            *self.names.entry(name).or_default() += sign * times;
        }
        self.names.retain(|_, times| *times != 0);
        Self { constant: self.constant + sign * other.constant, ..self }
    }
}

impl Fact {
    /// What is known where `condition` has this `verdict`.
    pub fn of(condition: &Node, verdict: bool, places: Places) -> Option<Self> {
        let (left, Link { operator: Operator::Compare(comparison), operand }) = (match &condition.kind {
            Kind::Bracket(inner) => return Self::of(inner, verdict, places),
            Kind::Chain(left, links) if links.len() == 1 => (left, &links[0]),
            _ => return None,
        }) else {
            return None;
        };
        let differences = [-Extent::at_least(1), Extent::at(0), Extent::at_least(1)];
        let possible = differences.into_iter().filter(|part| comparison.holds(part.low.cmp(&0)) == verdict);
        Some(Self {
            sum: Linear::of(left, places)?.plus(-1, &Linear::of(operand, places)?),
            within: possible.reduce(Extent::hull)?,
        })
    }

    /// Where `sum` lies, if it has the same names as this fact, or their negatives.
    pub fn bound(&self, sum: &Linear) -> Option<Extent> {
        [1, -1].into_iter().find_map(|sign| {
            let rest = sum.clone().plus(-sign, &self.sum);
            rest.names.is_empty().then(|| self.within * Extent::at(sign) + Extent::at(rest.constant))
        })
    }
}
