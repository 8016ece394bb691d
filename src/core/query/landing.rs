//! Landing on a total: the sequences of rolls that make it exactly, and the chance that one does.

use std::sync::Arc;

use num_bigint::BigUint;

use super::distribution::Distribution;
use super::{Answer, Form, Prepared, Query, Subject};
use crate::core::arith::bounds::{Bounds, Mantissa};
use crate::core::arith::enclosure::{Enclose, FIRST_GUARD_DIGITS, Interval};
use crate::core::arith::natural::Natural;
use crate::core::arith::powers::{Power, Powers};
use crate::core::arith::ratio::Ratio;
use crate::core::arith::rounding::Scaled;
use crate::core::cost::{Cost, Limits, Plan, units};
use crate::core::error::Error;
use crate::core::kernel::landing::{FixedPoint, Lengths, Walk};
use crate::core::method::Method;
use crate::core::progress::Progress;

/// Bounds are tried with room for so many zeros after the point, one after another.
const LEADING_ZEROS: [usize; 3] = [20, 200, 2000];

/// A walk, and the number of ways in which one of its rolls can fall.
#[derive(Clone)]
struct Landing {
    walk: Walk,
    rolls: Arc<Powers>,
    words_of_rolls: f64,
    limits: Limits,
}

/// A chance of landing that has fewer than `zeros` zeros after its point.
struct LandingChance {
    landing: Landing,
    zeros: usize,
    first_precision: usize,
    first_bounds: Interval,
}

impl Query<'_> {
    /// The sequences of rolls whose running total is ever `total`, to be given in each of `forms`.
    pub(crate) fn prepare_landing(&self, total: i128, forms: &[Form]) -> Result<Prepared<Answer>, Error> {
        if self.method != Method::Auto {
            return Err(Error::MethodNeedsPlainDice);
        }
        match self.subject(forms)? {
            Subject::Finite(dice) => dice.landing(total, forms),
            Subject::Endless(dice) => dice.capped(total)?.landing(total, forms),
        }
    }
}

impl Distribution {
    fn landing(&self, total: i128, forms: &[Form]) -> Result<Prepared<Answer>, Error> {
        let roll = self.task(self.model().whole());
        if roll.model.sum_at(0) <= 0 {
            return Err(Error::SumsNotPositive);
        }
        let (modulus, wants_count) = (Form::modulus_for(forms, roll.modulus)?, forms.contains(&Form::Count));
        let over_rolls = match modulus {
            Some(modulus) if forms.contains(&Form::Residue) => {
                Some(modulus.inverse(self.total().reduce(modulus.get()))?)
            }
            _ => None,
        };
        let known = move |count: u128| match modulus {
            Some(modulus) => Answer::reduced((count % modulus.get()).into(), modulus, 1),
            None => Answer::Exact(Ratio::share(count.into(), Arc::default())),
        };
        let Some(walk) = Walk::new(&roll, total) else {
            return Ok(Plan::free(move || Ok(known(u128::from(total == 0)))));
        };
        let landing = Landing {
            walk,
            rolls: self.total().clone(),
            words_of_rolls: roll.sizes.total,
            limits: self.limits,
        };
        let reduced = |modulus, over_rolls| {
            landing.walk.plan_reduced(modulus, over_rolls).map(Cost::default(), u128::from)
        };

        let chance = match (modulus, over_rolls) {
            // A roll with one sum is certain to land where it can.
            _ if forms == [Form::Count] || roll.model.span() == 0 => Plan::free(move || Ok(known(1))),
            (Some(modulus), Some(over_rolls)) => {
                reduced(modulus, over_rolls).map(Cost::default(), move |chance| Ok(known(chance)))
            }
            _ => landing.chance(forms),
        };
        let count = match modulus {
            _ if !wants_count => return Ok(chance),
            Some(modulus) => reduced(modulus, 1).map(Cost::default(), Natural::from),
            None => landing.count(),
        };
        Ok(count.zip(chance, |count, chance| Ok(Answer::Apart { count, chance: Box::new(chance?) })))
    }
}

impl Landing {
    fn count(&self) -> Plan<Natural> {
        let words = self.walk.count_words();
        let whole = || FixedPoint { one: BigUint::ONE, divisor: BigUint::ONE };
        let printing =
            units::conversion(words) + Cost { output: words * units::DIGITS_PER_WORD, ..Cost::default() };
        self.walk.plan(Lengths::Growing(words), whole).map(printing, |count| Natural::from(&count))
    }

    fn chance(&self, forms: &[Form]) -> Prepared<Answer> {
        let exact = self.exact_chance().map(Cost::default(), |chance| Ok(Answer::Exact(chance)));
        let digits = forms.iter().map(|form| form.digits().unwrap_or(0)).max().unwrap_or(0);
        if forms.contains(&Form::Fraction) {
            return exact;
        }
        let (landing, precision) = (self.clone(), digits + FIRST_GUARD_DIGITS);
        let sample = self.bounds(precision + LEADING_ZEROS[0]);
        exact.or(Plan::new(sample.cost, move |progress| landing.bounded_chance(precision, progress))
            .by(sample.kernel))
    }

    /// In units of 1 / W^k, where no sequence has more than k rolls.
    fn exact_chance(&self) -> Plan<Ratio> {
        let (rolls, most_rolls) = (self.rolls.clone(), self.walk.most_rolls());
        let raised =
            |power: &Power| Power { exponent: power.exponent.saturating_mul(most_rolls), ..power.clone() };
        let all_sequences: Arc<Powers> = Arc::new(rolls.factors().iter().map(raised).collect());
        let (words, denominator) = (most_rolls as f64 * self.words_of_rolls, all_sequences.clone());
        let numbers = move || FixedPoint { one: all_sequences.to_biguint(), divisor: rolls.to_biguint() };
        let plan = self.walk.plan(Lengths::Fixed(words), numbers);
        plan.map(units::power_digits(words).repeated(3.0), |chance| {
            Ratio::share(Natural::from(&chance), denominator)
        })
    }

    /// Bounds that are less than 10^-`places` apart.
    fn bounds(&self, places: usize) -> Plan<Bounds<BigUint>> {
        let (error, rolls) = (self.walk.rounding_error(), self.rolls.clone());
        let places = places + error.to_string().len() + rolls.digit_count() as usize + 1;
        let numbers = move || FixedPoint { one: BigUint::ten_to(places), divisor: rolls.to_biguint() };
        let lengths = Lengths::Fixed(places as f64 / units::DIGITS_PER_WORD);
        let rolls = self.rolls.clone();
        self.walk.plan(lengths, numbers).map(Cost::default(), move |low| Bounds {
            high: &low + error * rolls.to_biguint(),
            low,
            exponent: -(places as i128),
        })
    }

    fn bounded_chance(self, precision: usize, progress: Progress) -> Result<Answer, Error> {
        for zeros in LEADING_ZEROS {
            let bounds = Interval::from(self.bounds(precision + zeros).run(progress.clone()));
            if bounds.low.compare(&Scaled { exponent: -(zeros as i128), ..Scaled::new(1, 1) }).is_gt() {
                let chance =
                    LandingChance { landing: self, zeros, first_precision: precision, first_bounds: bounds };
                return Ok(Answer::Bounded(Arc::new(chance)));
            }
        }
        // Only exact counts tell so small a chance from 0.
        let exact = self.exact_chance();
        self.limits.check(exact.cost)?;
        Ok(Answer::Exact(exact.run(progress)))
    }
}

impl Enclose for LandingChance {
    type Failure = Error;

    fn bounds(&self, precision: usize) -> Result<Interval, Error> {
        if precision <= self.first_precision {
            return Ok(self.first_bounds.clone());
        }
        Ok(self.landing.bounds(precision + self.zeros).run(Progress::default()).into())
    }

    fn exact(&self) -> Option<Scaled> {
        let exact = Some(self.landing.exact_chance()).filter(|plan| plan.cost.is_within_limits())?;
        exact.run(Progress::default()).magnitude().exact()
    }
}
