//! One count, or the sum of all counts up to it, by inclusion-exclusion.
//!
//! Share n among d dice freely, then correct for the k dice that got f or more:
//!
//! ```text
//! a(n)              = sum over k ≤ n/f of (−1)^k · C(d, k) · C(n − kf + d − 1, d − 1)
//! a(0) + ... + a(n) = sum over k ≤ n/f of (−1)^k · C(d, k) · C(n − kf + d, d)
//! ```
//!
//! Cost: n/f terms, and about 2 · min(f, d) small factors to get from one to the next.

mod afresh;
mod modular;
pub mod series;
mod splitting;

use crate::core::arith::modulus::Modulus;
use crate::core::arith::natural::Natural;
use crate::core::arith::tally::Tally;
use crate::core::model::{Uniform, Window};
use crate::core::progress::Progress;
use series::{Difference, Series};

/// How the terms are added up.
#[derive(Clone, Copy, Debug)]
pub enum Summation {
    /// Exactly, each binomial on its own: for few dice or many faces.
    Afresh,
    /// Exactly, from the ratios of neighbouring terms: for many dice.
    Splitting,
    Modular(Modulus),
}

#[derive(Clone, Copy, Debug)]
pub struct InclusionExclusion {
    pub uniform: Uniform,
    pub summation: Summation,
}

impl InclusionExclusion {
    /// The sum of the counts in `window`.
    pub fn count(self, window: Window, mut progress: Progress) -> Natural {
        let Difference { whole, excess } = Difference::new(self.uniform, window);
        let Some(excess) = excess else {
            return self.evaluate(whole, progress);
        };
        let mut count = Tally::new(match self.summation {
            Summation::Modular(modulus) => Some(modulus),
            Summation::Afresh | Summation::Splitting => None,
        });
        count.add(self.evaluate(whole, progress.take(0.5)).view());
        count.subtract(self.evaluate(excess, progress).view());
        count.into_natural()
    }

    fn evaluate(self, series: Series, progress: Progress) -> Natural {
        match self.summation {
            Summation::Afresh => Natural::from(&afresh::sum(series, &progress)),
            Summation::Splitting => Natural::from(&splitting::sum(series, &progress)),
            Summation::Modular(modulus) => u128::from(modular::sum(series, modulus, progress)).into(),
        }
    }
}
