//! Bounds on a roll: on its values, on its moments, and on how rare a way to roll it can be.

use super::extent::{Extent, OPEN};
use crate::core::notation::syntax::Operator;

#[derive(Clone, Copy)]
pub struct Surveyed {
    pub extent: Extent,
    pub growth: Growth,
    /// No way to roll it has a chance below 1 over this.
    pub rarity: f64,
}

/// For every p ≥ 1, the norm E[|X|^p]^(1/p) is at most `scale` · p^`degree`.
#[derive(Clone, Copy)]
pub struct Growth {
    pub scale: f64,
    pub degree: f64,
}

impl Growth {
    pub const UNKNOWN: Self = Self { scale: f64::INFINITY, degree: 0.0 };

    /// Minkowski's inequality.
    fn plus(self, other: Self) -> Self {
        Self { scale: self.scale + other.scale, degree: self.degree.max(other.degree) }
    }

    /// Cauchy and Schwarz: the p-norm of a product is at most the product of the 2p-norms.
    pub fn times(self, other: Self) -> Self {
        let degree = self.degree + other.degree;
        let doubling = if self.degree.min(other.degree) > 0.0 { degree.exp2() } else { 1.0 };
        Self { scale: self.scale * other.scale * doubling, degree }
    }
}

impl From<Extent> for Surveyed {
    fn from(extent: Extent) -> Self {
        Self::new(extent, Growth::UNKNOWN, 1.0)
    }
}

impl Surveyed {
    pub fn new(extent: Extent, growth: Growth, rarity: f64) -> Self {
        let bound = Growth { scale: (extent.magnitude() as f64).max(1.0), degree: 0.0 };
        Self { extent, growth: if extent.magnitude() < OPEN { bound } else { growth }, rarity }
    }

    /// Something that is no larger than its `parts` together.
    pub fn of_parts(extent: Extent, parts: &[Self]) -> Self {
        let growth = parts.iter().map(|part| part.growth).reduce(Growth::plus).unwrap_or(Growth::UNKNOWN);
        Self::new(extent, growth, parts.iter().map(|part| part.rarity).product())
    }

    pub fn apply(self, operator: Operator, other: Self) -> Self {
        let extent = self.extent.apply(operator, other.extent);
        match operator {
            Operator::Times => Self::new(extent, self.growth.times(other.growth), self.rarity * other.rarity),
            _ => Self::of_parts(extent, &[self, other]),
        }
    }
}
