//! Affine arithmetic: tracks how a value depends on named rolls, where that is nearly linear.
//!
//! Intervals alone cannot show that `a-100*(a//100)` is below 100, or that `a-b` is positive where `a>b`.

use std::collections::BTreeMap;

use num_integer::Integer;

use super::Extent;
use crate::core::model::MAX_NUMBER;

/// An affine form: `denominator` · value = Σ slope · name + r, for some r in `rest`.
#[derive(Clone)]
pub struct Affine {
    /// The slope of each name, keyed by its index in the scope.
    slopes: BTreeMap<usize, i128>,
    denominator: i128,
    rest: Extent,
}

/// What is implied in one branch of a `case`: Σ slope · name lies in `within`.
#[derive(Clone)]
pub struct Constraint {
    slopes: BTreeMap<usize, i128>,
    within: Extent,
}

impl Affine {
    pub fn of_name(place: usize) -> Self {
        Self { slopes: [(place, 1)].into(), denominator: 1, rest: Extent::at(0) }
    }

    pub fn of_values(rest: Extent) -> Self {
        Self { slopes: BTreeMap::new(), denominator: 1, rest }
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let denominator = self.denominator.lcm(&other.denominator);
        let scaled = |form: Self| {
            let factor = denominator / form.denominator;
            form.times(factor)
        };
        let (mut sum, other) = (scaled(self)?, scaled(other)?);
        other.slopes.into_iter().for_each(|(name, slope)| *sum.slopes.entry(name).or_default() += slope);
        Self { denominator, rest: sum.rest + other.rest, ..sum }.checked()
    }

    pub fn times(mut self, factor: i128) -> Option<Self> {
        for slope in self.slopes.values_mut() {
            *slope = slope.checked_mul(factor)?;
        }
        Self { rest: self.rest * Extent::at(factor), ..self }.checked()
    }

    /// Floor division by d > 0: d times the quotient is the value minus a remainder from 0 to d − 1.
    pub fn quotient(self, divisor: i128) -> Option<Self> {
        let rest = self.rest - Extent::new(0, divisor - 1) * Extent::at(self.denominator);
        Self { denominator: self.denominator.checked_mul(divisor)?, rest, ..self }.checked()
    }

    /// Drops zero slopes; `None` if the coefficients are so large that a product could overflow.
    fn checked(mut self) -> Option<Self> {
        self.slopes.retain(|_, slope| *slope != 0);
        let largest = self.slopes.values().map(|slope| slope.unsigned_abs()).max().unwrap_or(0);
        (largest.max(self.denominator.unsigned_abs()) <= MAX_NUMBER.into()).then_some(self)
    }

    /// The constraint on the names, given that the value lies in `within`.
    pub fn constraint(self, within: Extent) -> Constraint {
        Constraint { within: within * Extent::at(self.denominator) - self.rest, slopes: self.slopes }
    }

    /// Bounds on the value, given bounds on each name.
    pub fn extent(&self, name: impl Fn(usize) -> Extent, constraints: &[Constraint]) -> Extent {
        let terms = self.slopes.iter().map(|(&place, &slope)| name(place) * Extent::at(slope));
        let bounds = constraints.iter().filter_map(|constraint| constraint.bound(&self.slopes));
        let multiple = bounds.fold(terms.sum(), Extent::clamped) + self.rest;
        // The value is an integer, so both ends are rounded inward.
        let denominator = Extent::at(self.denominator);
        let (low, high) = (-(-multiple).quotient(denominator).high, multiple.quotient(denominator).high);
        Extent { low: low.min(high), high }
    }
}

impl Constraint {
    /// Whether this bounds the name at `place` from below, and from above, given bounds on each other name.
    pub fn limits(&self, place: usize, name: impl Fn(usize) -> Extent) -> [bool; 2] {
        let others = self.slopes.iter().filter(|&(&other, _)| other != place);
        let within = self.within - others.map(|(&other, &slope)| name(other) * Extent::at(slope)).sum();
        self.slopes
            .get(&place)
            .map_or([false; 2], |slope| (within * Extent::at(slope.signum())).closed_ends())
    }

    /// Bounds on Σ slope · name, if `slopes` is a multiple of the constraint's slopes.
    fn bound(&self, slopes: &BTreeMap<usize, i128>) -> Option<Extent> {
        let factor = slopes.values().next()? / self.slopes.values().next()?;
        let multiples = self.slopes.iter().map(|(&name, &slope)| (name, slope * factor));
        multiples.eq(slopes.clone()).then(|| self.within * Extent::at(factor))
    }
}
