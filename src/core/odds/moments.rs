//! The mean and the variance: exact where the roll's formulas or tables are, and otherwise by bounds.

use std::f64::consts::LOG2_10;
use std::sync::Arc;

use super::quantity::FRACTION;
use super::{Bounded, Effort, Form, Found, Goal, Odds, Quantity, Verdict, beyond, undecided};
use crate::core::arith::{Arithmetic, FIRST_GUARD_DIGITS, Moments, Near};
use crate::core::cost::{Cost, Prepared};
use crate::core::error::{Cause, Error};
use crate::core::lowering::Depth;
use crate::core::table::moments::{self, NORM};

/// The extra decimal places that the depth aims for. Few are needed, as its error bound is generous.
const SPARE_PLACES: usize = 2;
/// Caps on log2 of the roll's norm, for choosing a depth where the facts bound it poorly. Rolls with loops
/// use the lower cap, since a bound on their norm takes a flow through each chain and is computed only on
/// demand.
const MOST_NORM_BITS: f64 = 200.0;
const TYPICAL_NORM_BITS: f64 = 20.0;
/// Bounds that lack more places than this are useless.
const MOST_LACKING_PLACES: f64 = 10e3;

/// What [`Query::plan_moment`](crate::Query::plan_moment) finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Moment {
    /// The average sum.
    Mean,
    /// The average square of the sum's distance from the mean.
    Variance,
}

impl Moment {
    fn of(self, moments: &Moments) -> &Near {
        if self == Self::Mean { &moments.mean } else { &moments.variance }
    }
}

impl Odds {
    /// The mean and the variance, to be given in `form`.
    pub fn moments(&self, form: Form) -> Result<Prepared<[Quantity; 2]>, Error> {
        self.moments_up_to(Moment::Variance, form)
    }

    /// One moment, to be given in `form`. The mean alone may cost much less.
    pub fn moment(&self, moment: Moment, form: Form) -> Result<Prepared<Quantity>, Error> {
        let both = self.moments_up_to(moment, form)?;
        Ok(both.map_ok(move |[mean, variance]| if moment == Moment::Mean { mean } else { variance }))
    }

    /// Both moments, of which the variance is meaningful only if it is the `last`.
    fn moments_up_to(&self, last: Moment, form: Form) -> Result<Prepared<[Quantity; 2]>, Error> {
        let (odds, places) = (self.clone(), form.digits());
        let found = match places {
            Some(places) => self.refine(self.effort_for(places), move |odds, effort| {
                Ok(odds.moments_at(effort, last)?.map_ok(Verdict::Proved))
            }),
            None => self.exact_moments(last),
        };
        Ok(found?.try_map(move |moments| {
            Ok([Moment::Mean, Moment::Variance].map(|moment| match (moment.of(&moments), places) {
                (near, Some(places)) if !near.error.is_zero() => {
                    let (own, bounds) = (odds.clone(), near.bounds(places + FIRST_GUARD_DIGITS));
                    let source = move |goal| own.closer(moment, goal);
                    Quantity::Bounded(Arc::new(Bounded::new(&odds.budget, bounds, places, source)))
                }
                (exact, _) => Quantity::Exact(exact.centre.to_ratio()),
            }))
        }))
    }

    fn closer(&self, moment: Moment, goal: Goal) -> Result<Prepared<Found>, Error> {
        let found = move |moments: &Moments, places| Found::Between(moment.of(moments).bounds(places));
        let Goal::Digits(places) = goal else {
            return Ok(self.exact_moments(moment)?.map_ok(move |moments| found(&moments, 0)));
        };
        let places = places + FIRST_GUARD_DIGITS;
        self.refine(self.effort_for(places), move |odds, effort| {
            let odds = odds.clone();
            Ok(odds.moments_at(effort, moment)?.try_map(move |moments| {
                let Depth::Negligible { bits } = effort.depth else {
                    unreachable!("no attempt asks for a reach")
                };
                match moment.of(&moments).error.log2() / LOG2_10 + places as f64 {
                    ..=0.0 => Ok(Verdict::Proved(found(&moments, places))),
                    // The bits of the depth also count those that the size of the values takes up.
                    lack @ ..MOST_LACKING_PLACES => {
                        let bits = bits + 2.0 * (lack + 1.0) * LOG2_10;
                        let arithmetic = Arithmetic::for_digits((bits / LOG2_10) as usize);
                        Ok(Verdict::Needs(Effort { depth: Depth::Negligible { bits }, arithmetic }))
                    }
                    _ => Err(moments::undecided()),
                }
            }))
        })
    }

    /// Plans the exact moments. The doubt may vanish at some depth, as it does for a bounded roll. Under a
    /// modulus, the results are valid only as residues.
    fn exact_moments(&self, last: Moment) -> Result<Prepared<Moments>, Error> {
        self.refine(Effort { depth: beyond(1), arithmetic: self.whole_arithmetic() }, move |odds, effort| {
            let judge = move |found: Result<Moments, Error>| match found {
                Ok(moments) if moments.mean.error.is_zero() && last.of(&moments).error.is_zero() => {
                    Ok(Verdict::Proved(moments))
                }
                Ok(_) | Err(Error::Undecided { cause: Cause::Endless, .. }) => {
                    Ok(Verdict::Unsure(undecided(FRACTION)))
                }
                Err(error) => Err(error),
            };
            Ok(match odds.moments_at(effort, last) {
                Ok(plan) => plan.map(Cost::default(), judge),
                Err(error) => Prepared::ready(judge(Err(error))?),
            })
        })
    }

    /// The effort that is expected to settle `places` decimal places of both moments.
    fn effort_for(&self, places: usize) -> Effort {
        let most = if self.dice.has_loops() { TYPICAL_NORM_BITS } else { MOST_NORM_BITS };
        let norm_bits =
            if self.dice.is_endless() { self.dice.facts().growth.norm_bits(NORM).min(most) } else { 0.0 };
        let bits = ((places + SPARE_PLACES) as f64 * LOG2_10 + 2.0 * norm_bits) / (1.0 - 2.0 / NORM);
        Effort { depth: Depth::Negligible { bits }, arithmetic: Arithmetic::for_digits(places) }
    }

    fn moments_at(&self, effort: Effort, last: Moment) -> Result<Prepared<Moments>, Error> {
        let lowering = self.lowering(effort).skipping_variance(last == Moment::Mean);
        match self.dice.finite() {
            Some(finite) => lowering.moments_of_model(&finite.pools.model),
            None => lowering.moments(self.dice.tree())?.ok_or_else(moments::undecided),
        }
    }
}
