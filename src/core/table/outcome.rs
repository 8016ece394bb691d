//! What a part of an expression comes to: as a sum that is left to the kernels, or as a table.
//!
//! An exploding die is followed only so far. The rolls that go further are *in doubt*: they are
//! missing from the counts but not from the total, and their values are known only by an extent.

use num_bigint::BigUint;

use super::extent::{Extent, OPEN};
use super::faces::{self, Overlay};
use crate::core::arith::powers::{Power, log2};
use crate::core::model::die::Die;
use crate::core::model::pool::Pool;
use crate::core::model::{MAX_SUM, Model};

#[derive(Clone)]
pub enum Outcome {
    /// No dice were rolled.
    Number(i128),
    Known(Model),
    Partial(Partial),
}

#[derive(Clone)]
pub struct Partial {
    /// The rolls that are not in doubt, if there are any.
    pub known: Option<Model>,
    /// The weight of all rolls, which is more than theirs.
    pub total: Vec<Power>,
    pub doubt: Extent,
    /// Whether this is a sum of plainly exploding pools and finite rolls. Then the doubtful sums keep
    /// to the stride of the known ones, and truly go on without end where `doubt` is open.
    pub keeps_stride: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Table {
    pub die: Die,
    pub total: BigUint,
    /// Some if `total` is more than the die's weight.
    pub doubt: Option<Extent>,
}

impl Outcome {
    pub fn partial(known: Option<Model>, total: Vec<Power>, doubt: Extent) -> Self {
        Self::Partial(Partial { known, total, doubt, keeps_stride: false })
    }

    pub fn unknown(doubt: Extent) -> Self {
        doubt.value().map_or(Self::partial(None, Vec::new(), doubt), Self::Number)
    }

    pub fn keeps_stride(&self) -> bool {
        !matches!(self, Self::Partial(Partial { keeps_stride: false, .. }))
    }

    /// Whether some roll is sure to lie beyond `sums`, however far out.
    pub fn passes(&self, sums: Extent) -> bool {
        let passes_above = |doubt: Extent, sums: Extent| doubt.high == OPEN && sums.high < OPEN;
        self.keeps_stride()
            && self.doubt().is_some_and(|doubt| passes_above(doubt, sums) || passes_above(-doubt, -sums))
    }

    pub fn doubt(&self) -> Option<Extent> {
        if let Self::Partial(partial) = self { Some(partial.doubt) } else { None }
    }

    pub fn known_extent(&self) -> Option<Extent> {
        match self {
            Self::Number(number) => Some(Extent::at(*number)),
            Self::Known(model) => Some(extent(model)),
            Self::Partial(partial) => partial.known.as_ref().map(extent),
        }
    }

    pub fn extent(&self) -> Extent {
        Extent::hull_of([self.known_extent(), self.doubt()]).unwrap_or(Extent::ALL)
    }

    pub fn into_known(self) -> Option<Model> {
        match self {
            Self::Number(number) => Some(Model::constant(number)),
            Self::Known(model) => Some(model),
            Self::Partial(partial) => partial.known,
        }
    }

    /// Takes the total out of an outcome that is about to be used up.
    pub fn take_total(&mut self) -> Vec<Power> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Known(model) => model.total().factors().to_vec(),
            Self::Partial(partial) => std::mem::take(&mut partial.total),
        }
    }

    /// None if a sum could pass [`MAX_SUM`].
    pub fn number(value: Extent) -> Option<Self> {
        (value.magnitude() <= MAX_SUM).then_some(Self::Number(value.low))
    }

    /// None if a sum could pass [`MAX_SUM`].
    pub fn plus(mut self, mut other: Self) -> Option<Self> {
        let ours = self.doubt().map(|doubt| doubt + other.extent());
        let Some(doubt) = Extent::hull_of([ours, other.doubt().map(|doubt| doubt + self.extent())]) else {
            return self.into_known()?.plus(other.into_known()?).map(Self::Known);
        };
        let (mut total, keeps_stride) = (self.take_total(), self.keeps_stride() && other.keeps_stride());
        total.extend(other.take_total());
        let known = match self.into_known().zip(other.into_known()) {
            Some((ours, theirs)) => Some(ours.plus(theirs)?),
            None => None,
        };
        Some(Self::Partial(Partial { known, total, doubt, keeps_stride }))
    }

    /// None if a sum could pass [`MAX_SUM`].
    pub fn times(self, factor: i128) -> Option<Self> {
        match self {
            Self::Number(number) => Self::number(Extent::at(number.checked_mul(factor)?)),
            Self::Known(model) => model.times(factor).map(Self::Known),
            Self::Partial(_) if factor == 0 => Some(Self::Number(0)),
            Self::Partial(Partial { known, total, doubt, keeps_stride }) => {
                let known = match known {
                    Some(model) => Some(model.times(factor)?),
                    None => None,
                };
                Some(Self::Partial(Partial { known, total, doubt: doubt * Extent::at(factor), keeps_stride }))
            }
        }
    }

    pub fn negated(self) -> Self {
        self.times(-1).expect("the limit on sums is the same on both sides")
    }
}

impl Table {
    pub fn exact(die: Die) -> Self {
        Self { total: die.weight(), die, doubt: None }
    }

    pub fn constant(value: i64) -> Self {
        Self::exact(Die::fair(value..=value))
    }

    /// Whatever `die` lacks of `total` lies in `doubt`. If that is one value, it is no doubt.
    pub fn new(die: Die, total: BigUint, doubt: Option<Extent>) -> Self {
        let table = Self { doubt: doubt.filter(|_| die.weight() < total), die, total };
        let Some(value) =
            table.doubt.filter(|doubt| doubt.value().is_some() && super::work::check_values(*doubt).is_ok())
        else {
            return table;
        };
        let mut settled = Overlay::default();
        settled.add_die(&table.die, &BigUint::ONE);
        settled.add(value.faces(), table.doubtful_weight());
        Self { die: settled.into_die(), doubt: None, ..table }
    }

    pub fn doubtful_weight(&self) -> BigUint {
        &self.total - self.die.weight()
    }

    pub fn known_extent(&self) -> Option<Extent> {
        faces::extent(&self.die)
    }

    pub fn extent(&self) -> Extent {
        Extent::hull_of([self.known_extent(), self.doubt]).unwrap_or(Extent::ALL)
    }

    pub fn words(&self) -> f64 {
        log2(&self.total) / 64.0
    }

    pub fn values(&self) -> f64 {
        self.die.value_count() as f64
    }

    pub fn runs(&self) -> f64 {
        self.die.runs().len() as f64
    }

    pub fn negated(&self) -> Self {
        Self {
            die: faces::negated(&self.die),
            total: self.total.clone(),
            doubt: self.doubt.map(|doubt| -doubt),
        }
    }

    /// The sum of `count` such dice.
    pub fn rolled(self, count: u64) -> Outcome {
        let others = self.extent() * Extent::at(count.saturating_sub(1));
        let known = Model::pool(count, self.die, None);
        match (known, self.doubt) {
            _ if count == 0 => Outcome::Number(0),
            (Some(model), None) => Outcome::Known(model),
            (known, doubt) => {
                let total = vec![Power { base: self.total, exponent: count.into() }];
                Outcome::partial(known, total, doubt.unwrap_or(Extent::ALL) + others)
            }
        }
    }
}

impl From<Table> for Outcome {
    fn from(table: Table) -> Self {
        table.rolled(1)
    }
}

pub fn extent(model: &Model) -> Extent {
    Extent::new(model.sum_at(0), model.sum_at(model.span()))
}

/// The same chances from the least weights, for a model that is not yet normalised.
pub fn reduced(model: &Model) -> Model {
    let pools = model.pools().iter().map(|pool| Pool { die: faces::reduced(&pool.die), ..pool.clone() });
    Model::of_pools(pools.collect()).plus(Model::constant(model.sum_at(0))).expect("it has the same sums")
}
