//! Shared code for the operations that rank dice.

use super::{Mass, Shape, Size, Step, Table};
use crate::core::arith::squaring::power;
use crate::core::arith::{Power, Weights};
use crate::core::facts::{Alike, Extent, Ranks};
use crate::core::model::Run;

/// The number of dice of each *kind*: one for each input table.
pub struct Kinds(pub Vec<u64>);

/// The ranges of values on which every table's weight is constant and some table has values, ascending.
pub fn stretches<Weight>(mut ahead: Vec<&[Run<Weight>]>) -> impl Iterator<Item = Run<()>> {
    let mut next = i64::MIN;
    std::iter::from_fn(move || {
        let runs = || ahead.iter().filter_map(|runs| runs.first());
        let first = runs().map(|run| run.first).min()?.max(next);
        let last = runs().map(|run| if run.first <= first { run.last } else { run.first - 1 }).min()?;
        for runs in &mut ahead {
            *runs = &runs[usize::from(runs.first().is_some_and(|run| run.last == last))..];
        }
        next = last + 1;
        Some(Run { first, last, weight: () })
    })
}

/// The shape of the sum of the kept dice, which is in doubt if any die is.
pub fn shape(dice: &[Alike<Shape>], ranks: Ranks) -> Shape {
    let each = |part: fn(Shape) -> Option<Extent>| {
        dice.iter()
            .map(|alike| Some(Alike { each: part(alike.each)?, count: alike.count }))
            .collect::<Option<Vec<_>>>()
    };
    let with_doubt = |(kind, alike): (usize, &Alike<Shape>)| {
        let doubtful = Alike { each: alike.each.doubt?, count: 1 };
        let mut others = each(|shape| Some(shape.extent()))?;
        others[kind].count -= 1;
        Some(ranks.extent(others.into_iter().chain([doubtful])))
    };
    Shape {
        hull: each(|shape| Some(shape.hull)).map_or(Extent::ALL, |hulls| ranks.extent(hulls)),
        known: each(|shape| shape.known).map(|known| ranks.extent(known)),
        doubt: Extent::hull_of(dice.iter().enumerate().map(with_doubt)),
    }
}

impl Kinds {
    pub fn words(&self, inputs: &[Size]) -> f64 {
        inputs.iter().zip(&self.0).map(|(size, &count)| size.words * count as f64).sum()
    }

    pub fn rolls(&self, inputs: &[Step]) -> Option<Vec<Power>> {
        let mut rolls = Vec::new();
        for (input, &count) in inputs.iter().zip(&self.0) {
            for Power { base, exponent } in input.rolls()? {
                rolls.push(Power { base, exponent: exponent.checked_mul(count.into())? });
            }
        }
        Some(rolls)
    }

    /// The mass of all the dice together. A roll is in doubt if any die is.
    pub fn mass<W: Weights>(&self, ring: W, dice: &[Table<W>]) -> Mass<W::Weight> {
        let join = |left: &Mass<W::Weight>, right: &Mass<W::Weight>| left.times(ring, right);
        let masses = dice.iter().zip(&self.0).map(|(die, &count)| power(&die.mass(), count, join));
        masses.reduce(|all, mass| join(&all, &mass)).expect("there is a die")
    }
}
