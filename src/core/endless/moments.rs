//! The mean and the variance: exact where the tree gives them, and otherwise by bounds.
//!
//! If the doubtful rolls have the chance m, Hölder's inequality bounds their part in a moment:
//! |E[X^k; doubt]| ≤ ‖X‖^k · m^(1 − k/p), where ‖X‖ is the p-norm, which the survey bounds.

use num_bigint::BigInt;
use num_traits::{Pow, Zero};

use super::{Endless, Verdict};
use crate::core::arith::enclosure::{Enclose, Interval};
use crate::core::arith::powers::log2;
use crate::core::arith::rounding::Scaled;
use crate::core::error::Error;
use crate::core::table::moments::{Moments, Rational};

/// p.
const NORM: f64 = 32.0;
/// More than floats and rough logarithms can be off by, in bits.
const SLACK: f64 = 3.0;

/// A mean or a variance that is known by bounds. Their precision counts places after the point.
pub enum Moment {
    Mean(Endless),
    Variance(Endless),
}

impl Endless {
    pub fn exact_moments(&self) -> Result<Option<Moments>, Error> {
        self.work(&self.deepest(), |evaluator| evaluator.moments(&self.expression.tree))
    }
}

impl Enclose for Moment {
    type Failure = Error;

    fn bounds(&self, precision: usize) -> Result<Interval, Error> {
        let (Self::Mean(endless) | Self::Variance(endless)) = self;
        let growth = endless.outline.growth;
        let norm_bits = growth.scale.log2() + growth.degree * NORM.log2();
        if !norm_bits.is_finite() {
            return Err(Error::Undecided { question: "the mean or the variance".into() });
        }
        endless.decide_by_table("the mean or the variance", |_, table| {
            let doubt_bits = log2(&table.doubtful_weight()) - log2(&table.total);
            // The variance is off by the part in E[X²], and by at most twice as much through E[X]².
            let error_bits = match self {
                Self::Mean(_) => norm_bits + doubt_bits * (1.0 - 1.0 / NORM),
                Self::Variance(_) => 2.0 * norm_bits + doubt_bits * (1.0 - 2.0 / NORM) + 2.0,
            } + SLACK;
            let lack = precision as f64 + error_bits * std::f64::consts::LOG10_2;
            if lack > 0.0 {
                return Ok(Verdict::Lacks(lack));
            }
            let known = Moments::of_faces(&table.die, &table.total);
            let centre = if let Self::Mean(_) = self { known.mean } else { known.variance() };
            let error =
                Rational::new(u8::from(table.doubt.is_some()).into(), Pow::pow(BigInt::from(10), precision));
            let mut low = &centre - &error;
            if let Self::Variance(_) = self {
                low = low.max(Rational::zero());
            }
            let end = |end: Rational| Scaled::new(end.numer().clone(), end.denom().clone());
            Ok(Verdict::Found(Interval { low: end(low), high: end(centre + error) }))
        })
    }
}
