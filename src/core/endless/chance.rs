//! The chance of some sums: exact, or between the known rolls and those plus the doubtful ones.

use std::sync::{Arc, Mutex};

use num_bigint::BigUint;

use super::{Endless, Followed, Verdict, Weights, digits_lacking};
use crate::core::arith::enclosure::{Enclose, Interval};
use crate::core::arith::rounding::Scaled;
use crate::core::error::Error;
use crate::core::table::extent::{Extent, OPEN};

/// How many of the doubtful rolls make one of some sums.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    None,
    All,
    Unknown,
}

pub enum Told {
    /// At this depth the doubt lies wholly inside or outside the sums.
    Exact(Arc<Followed>),
    Bounded(Chance),
}

/// A chance that is known by bounds.
pub struct Chance {
    endless: Endless,
    sums: Extent,
    latest: Mutex<Counted>,
}

/// The known rolls that make the sums, at one depth.
#[derive(Clone)]
struct Counted {
    followed: Arc<Followed>,
    count: BigUint,
}

impl Weights {
    /// Whether so many known rolls show a chance to be neither 0 nor 1.
    pub fn tell_apart(&self, count: &BigUint) -> bool {
        *count > BigUint::ZERO && count + &self.doubtful < self.whole
    }
}

impl Followed {
    pub fn share(&self, sums: Extent) -> Overlap {
        match self.doubt {
            Some(doubt) if sums.contains(doubt) => Overlap::All,
            Some(_) if self.doubtful_sums(sums) > 0 => Overlap::Unknown,
            _ => Overlap::None,
        }
    }

    /// How many of `sums` a doubtful roll may make.
    pub(super) fn doubtful_sums(&self, sums: Extent) -> u128 {
        let Some(shared) = self.doubt.and_then(|doubt| doubt.overlap(sums)) else {
            return 0;
        };
        match self.known.as_ref().filter(|_| shared.magnitude() < OPEN) {
            Some(known) => {
                let steps = |sum: i128| (sum - known.sum_at(0)).div_euclid(self.stride as i128);
                steps(shared.high).abs_diff(steps(shared.low - 1))
            }
            None => shared.high.abs_diff(shared.low) + 1,
        }
    }

    /// How far the doubt has yet to recede to lie beyond `sums`, or wholly in their open end.
    pub(super) fn recession_lacking(&self, sums: Extent) -> Option<f64> {
        let upward = |doubt: Extent, sums: Extent| {
            let beyond = if sums.high == OPEN { sums.low } else { sums.high + 1 };
            (doubt.high == OPEN && doubt.low > -OPEN).then(|| beyond.abs_diff(doubt.low) as f64)
        };
        upward(self.doubt?, sums).or(upward(-self.doubt?, -sums))
    }

    /// How far the known sums have yet to spread to reach into `sums`, and out of them.
    pub(super) fn spread_lacking(&self, sums: Extent) -> f64 {
        let Some(known) = self.outcome.known_extent() else {
            return 0.0;
        };
        let (below, above) = (known.low.saturating_sub(sums.low), sums.high.saturating_sub(known.high));
        let to_reach = sums.low.saturating_sub(known.high).max(known.low.saturating_sub(sums.high));
        to_reach.max(below.min(above) + 1).max(0) as f64
    }
}

impl Endless {
    /// A depth at which the doubt leaves the chance of `sums` exact.
    pub fn settled(&self, sums: Extent) -> Result<Arc<Followed>, Error> {
        self.decide(super::FRACTION, |followed| {
            Ok(match followed.share(sums) {
                Overlap::Unknown => Verdict::Recedes(followed.recession_lacking(sums).unwrap_or(0.0)),
                _ => Verdict::Found(followed.clone()),
            })
        })
    }

    /// Goes on until the chance of `sums` is exact, or is known to be neither 0 nor 1.
    pub fn told_apart(&self, sums: Extent) -> Result<Told, Error> {
        self.decide("whether the chance is 0 or 1, or only very near", |followed| {
            if followed.share(sums) != Overlap::Unknown {
                return Ok(Verdict::Found(Told::Exact(followed.clone())));
            }
            let (recession, spread) = (followed.recession_lacking(sums), followed.spread_lacking(sums));
            if followed.notes.ample_depth.is_some() {
                return Ok(Verdict::Lacks(recession.unwrap_or(0.0)));
            }
            let is_below_one = followed.outcome.passes(sums);
            let count =
                if spread > 0.0 && !is_below_one { BigUint::ZERO } else { self.count(followed, sums)? };
            Ok(if (is_below_one && count > BigUint::ZERO) || self.weights(followed)?.tell_apart(&count) {
                Verdict::Found(Told::Bounded(self.chance(sums, followed.clone(), count)))
            } else {
                Verdict::MayLack(recession.unwrap_or(spread))
            })
        })
    }

    /// `count` is that of the known rolls that make `sums`.
    pub fn chance(&self, sums: Extent, followed: Arc<Followed>, count: BigUint) -> Chance {
        Chance { endless: self.clone(), sums, latest: Mutex::new(Counted { followed, count }) }
    }

    /// The greatest depth so far, with its table made.
    pub fn tabulated(&self) -> Result<Arc<Followed>, Error> {
        self.decide_by_table("the chance", |followed, _| Ok(Verdict::Found(followed.clone())))
    }

    /// The known rolls that make `sums`.
    pub fn count(&self, followed: &Followed, sums: Extent) -> Result<BigUint, Error> {
        if let Some(table) = followed.table.get() {
            // What the table leaves out lies where the doubt does.
            let left_out = table.doubtful_weight() - &self.weights(followed)?.doubtful;
            let share = followed.share(sums);
            if share != Overlap::Unknown || left_out == BigUint::ZERO {
                return Ok(
                    table.die.within(sums.faces()).weight() + left_out * u8::from(share == Overlap::All)
                );
            }
        }
        followed
            .known
            .as_ref()
            .map_or(Ok(BigUint::ZERO), |known| self.work(followed, |evaluator| evaluator.count(known, sums)))
    }
}

impl Enclose for Chance {
    type Failure = Error;

    fn bounds(&self, precision: usize) -> Result<Interval, Error> {
        let mut latest = self.latest.lock().expect("no holder panics");
        if let Verdict::Found(bounds) = self.judge(&latest, precision)? {
            return Ok(bounds);
        }
        self.endless.decide("the chance", |followed| {
            if followed.depth > latest.followed.depth {
                *latest =
                    Counted { count: self.endless.count(followed, self.sums)?, followed: followed.clone() };
            }
            self.judge(&latest, precision)
        })
    }
}

impl Chance {
    fn judge(
        &self,
        Counted { followed, count }: &Counted,
        precision: usize,
    ) -> Result<Verdict<Interval>, Error> {
        let Weights { whole, doubtful, .. } = self.endless.weights(followed)?;
        let between = |low: &BigUint, high: &BigUint| {
            let [low, high] = [low, high].map(|count| Scaled::new(count.clone(), whole.clone()));
            Verdict::Found(Interval { low, high })
        };
        let (most, lack) =
            (count + doubtful, digits_lacking(doubtful, count.max(&BigUint::ONE), precision as f64));
        Ok(match followed.share(self.sums) {
            Overlap::None => between(count, count),
            Overlap::All => between(&most, &most),
            Overlap::Unknown if lack <= 0.0 => between(count, &most),
            Overlap::Unknown => Verdict::Lacks(lack),
        })
    }
}
