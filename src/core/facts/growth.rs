//! Bounds on the moments of a roll. They limit what its rarest values can add to a mean or a variance.

use super::Extent;

/// For every p ≥ 1, the norm E[|X|^p]^(1/p) is at most `scale` · p^`degree`.
#[derive(Clone, Copy)]
pub struct Growth {
    scale: f64,
    degree: f64,
    /// Every way to roll X has a chance of at least 1 / `rarity`.
    rarity: f64,
}

impl Growth {
    /// The bound for one of `ways` equally likely values of unknown size.
    pub fn among(ways: f64) -> Self {
        Self { scale: f64::INFINITY, degree: 0.0, rarity: ways }
    }

    /// Tightens the bound if `extent` is finite: no norm exceeds the largest absolute value.
    pub fn within(self, extent: Extent) -> Self {
        let bounded = Self { scale: (extent.magnitude() as f64).max(1.0), degree: 0.0, ..self };
        if extent.is_closed() { bounded } else { self }
    }

    /// The bound for a use of a named roll. That is already rolled, so it adds no rarity.
    pub fn given(self) -> Self {
        Self { rarity: 1.0, ..self }
    }

    /// The bound for a value that is evaluated after `earlier` was rolled: their rarities multiply.
    pub fn after(self, earlier: Self) -> Self {
        Self { rarity: self.rarity * earlier.rarity, ..self }
    }

    /// The bound for any value of at most |X| + |Y|, by Minkowski's inequality.
    pub fn plus(self, other: Self) -> Self {
        Self { scale: self.scale + other.scale, degree: self.degree.max(other.degree), ..self.after(other) }
    }

    /// The bound for one of two rolls, chosen by a third whose rarity is left out.
    pub fn or(self, other: Self) -> Self {
        Self { rarity: self.rarity.max(other.rarity), ..self.plus(other) }
    }

    /// The bound for a product. By Cauchy–Schwarz, its p-norm is at most the product of the 2p-norms.
    pub fn times(self, other: Self) -> Self {
        let degree = self.degree + other.degree;
        let doubling = if self.degree.min(other.degree) > 0.0 { degree.exp2() } else { 1.0 };
        Self { scale: self.scale * other.scale * doubling, degree, ..self.after(other) }
    }

    /// The bound for the sum of `count` such rolls, where `count` is at most `most`.
    pub fn repeated(self, count: Self, most: i128) -> Self {
        Self { rarity: self.rarity.powf(most as f64), ..self }.times(count)
    }

    /// A bound on the mean number of tries until any possible event happens; `None` for an endless roll.
    pub fn tries(self) -> Option<f64> {
        self.rarity.is_finite().then_some(self.rarity)
    }

    /// The bound for the roll conditioned on an event, whose chance is at least 1 / `tries`.
    pub fn conditioned(self, tries: f64) -> Self {
        Self { scale: self.scale * tries, ..self }
    }

    /// The bound for the roll as an exploding die. The number of rolls is geometric, so its p-th moment is at
    /// most p! / s^p, where the chance s to stop is at least 1 / `tries`.
    pub fn exploded(self, tries: f64) -> Self {
        self.times(Self { scale: tries, degree: 1.0, rarity: f64::INFINITY })
    }

    /// The bound for the sum over a loop's rounds, whose mean number is at most `rounds` from any state.
    ///
    /// By Markov's inequality, each stretch of 3 · `rounds` rounds ends the loop with a chance of 1/2 or more.
    /// By Cauchy and Schwarz, round i then adds at most its 2p-norm times P(round i is rolled)^(1/2p) to the
    /// p-norm, and those factors sum to less than 12 · `rounds` · p.
    pub fn over_rounds(self, rounds: f64) -> Self {
        self.times(Self { scale: 12.0 * rounds.max(1.0), degree: 1.0, rarity: f64::INFINITY })
    }

    /// The binary logarithm of the bound on the p-norm; infinite if there is none.
    pub fn norm_bits(self, p: f64) -> f64 {
        self.scale.log2() + self.degree * p.log2()
    }
}
