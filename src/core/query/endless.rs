//! The same questions about exploding dice, each put to a depth that is enough for it.
//!
//! That depth is found as the question is prepared, and each step on the way is held against the limits.

use std::ops::RangeInclusive;
use std::sync::Arc;

use num_bigint::BigUint;

use super::distribution::Distribution;
use super::rows::{AnswerRow, Cuts};
use super::{Answer, Form, Listing, Prepared, Profile, Row, Summary, printing, ready};
use crate::core::arith::bounds::Mantissa;
use crate::core::arith::enclosure::FIRST_GUARD_DIGITS;
use crate::core::arith::fraction::Fraction;
use crate::core::arith::modulus::Modulus;
use crate::core::arith::natural::Natural;
use crate::core::arith::powers::Power;
use crate::core::arith::ratio::Ratio;
use crate::core::arith::ring::Residues;
use crate::core::arith::rounding::Scaled;
use crate::core::cost::{Cost, Plan};
use crate::core::endless::{Endless, Followed, Moment, Overlap, Told};
use crate::core::error::Error;
use crate::core::method::Method;
use crate::core::progress::Progress;
use crate::core::stream::Cumulative;
use crate::core::table::extent::{Extent, OPEN};
use crate::core::table::moments::Rational;

const USUAL_PLACES: usize = 6;

/// Exploding dice, and the forms in which their chances are wanted.
#[derive(Clone)]
pub struct EndlessQuery {
    endless: Endless,
    /// For a residue.
    modulus: Option<Modulus>,
    /// The most that a form is rounded to; none if some form is exact.
    digits: Option<usize>,
}

impl EndlessQuery {
    pub fn new(endless: Endless, modulus: Option<Modulus>, forms: &[Form]) -> Result<Self, Error> {
        Ok(Self { endless, modulus: Form::modulus_for(forms, modulus)?, digits: Form::rounded_digits(forms) })
    }

    pub fn answer(&self, sums: RangeInclusive<i128>) -> Result<Prepared<Answer>, Error> {
        let Some(sums) = extent(&sums) else {
            return Ok(ready(self.exact(Ratio::share(Natural::default(), Arc::default()))?));
        };
        let followed = match self.digits {
            None => self.endless.settled(sums)?,
            Some(_) => match self.endless.told_apart(sums)? {
                Told::Exact(followed) => followed,
                Told::Bounded(chance) => return Ok(ready(Answer::Bounded(Arc::new(chance)))),
            },
        };
        let count = match self.known(&followed)? {
            Some(known) => {
                let (window, form) =
                    (known.window(sums.sums()), self.digits.map_or(Form::Fraction, Form::Significant));
                known.count(window).plus(
                    window.map(|window| printing::count(&known.task(window), &[form])).unwrap_or_default(),
                )
            }
            None => Plan::free(Natural::default),
        };
        let dice = self.clone();
        Ok(count.map(Cost::default(), move |count| dice.complete(sums, &followed, count)))
    }

    /// The chance of `sums`, which so many known rolls make.
    fn complete(&self, sums: Extent, followed: &Arc<Followed>, mut count: Natural) -> Result<Answer, Error> {
        match followed.share(sums) {
            Overlap::None => {}
            Overlap::All => count.add(self.endless.weights(followed)?.doubtful_count.view()),
            Overlap::Unknown => {
                let count = count.view().to_biguint();
                if self.endless.weights(followed)?.tell_apart(&count) {
                    return Ok(Answer::Bounded(Arc::new(self.endless.chance(sums, followed.clone(), count))));
                }
                return self.answer(sums.sums())?.run(Progress::default());
            }
        }
        self.exact(Ratio::share(count, followed.total.clone()))
    }

    /// The total of rolls that are not equally likely means nothing, so a residue is that of the lowest terms.
    fn exact(&self, chance: Ratio) -> Result<Answer, Error> {
        let Some(modulus) = self.modulus else {
            return Ok(Answer::Exact(chance));
        };
        let Fraction { numerator, denominator } = Fraction::in_lowest_terms(chance.magnitude());
        let residue = Residues::new(modulus).reduce(denominator.view()).into();
        Ok(Answer::reduced(numerator, modulus, modulus.inverse(residue)?))
    }

    /// One table serves them all.
    pub fn chances(&self, ranges: &[RangeInclusive<i128>]) -> Result<Vec<Answer>, Error> {
        self.endless.closed(Extent::ALL)?;
        let followed = self.endless.tabulated()?;
        let chance = |sums| match extent(sums) {
            Some(sums) => {
                self.complete(sums, &followed, Natural::from(&self.endless.count(&followed, sums)?))
            }
            None => self.exact(Ratio::share(Natural::default(), Arc::default())),
        };
        ranges.iter().map(chance).collect()
    }

    pub fn listing(
        self,
        sums: RangeInclusive<i128>,
        cumulative: Option<Cumulative>,
        forms: &[Form],
    ) -> Result<Prepared<Listing>, Error> {
        let nothing = || Ok(ready(Listing::of(std::iter::empty(), Cuts::default())));
        let Some(asked) = extent(&sums) else { return nothing() };
        let Some(listed) = self.endless.closed(asked)? else { return nothing() };
        let followed =
            self.endless.listable(listed, self.digits.map(|digits| digits + FIRST_GUARD_DIGITS))?;
        let Some(known) = self.known(&followed)? else { return nothing() };
        let reach = self.endless.reach(&followed, asked).unwrap_or(listed);
        let cuts = Cuts {
            first: (reach.low < listed.low).then_some(listed.low),
            last: (reach.high > listed.high).then_some(listed.high),
        };
        let complete = move |Row { sum, count }| {
            let sums = match cumulative {
                None => Extent::at(sum),
                Some(Cumulative::AtLeast) => Extent::at_least(sum),
                Some(Cumulative::AtMost) => Extent::new(-OPEN, sum),
            };
            Ok(AnswerRow { sum, answer: self.complete(sums, &followed, count.0)? })
        };
        Ok(known
            .counted_rows(listed.sums(), cumulative, forms)
            .map(Cost::default(), move |rows| Ok(Listing::of(rows.map(complete), cuts))))
    }

    /// Finite dice that are the same up to `highest`.
    pub fn capped(&self, highest: i128) -> Result<Distribution, Error> {
        let model = self.endless.capped(highest)?.normalised();
        Distribution::new(&model, &Arc::new(model.total()), self.modulus, Method::Auto, self.endless.limits)
    }

    /// The rolls that are not in doubt, as a share of all.
    fn known(&self, followed: &Followed) -> Result<Option<Distribution>, Error> {
        let of = |known| Distribution::new(known, &followed.total, None, Method::Auto, self.endless.limits);
        followed.known.as_ref().map(of).transpose()
    }

    pub fn percentile(&self, level: &Scaled) -> Result<i128, Error> {
        let ten_to = |exponent: i128| BigUint::ten_to(exponent.max(0) as usize);
        let numerator = level.numerator.magnitude() * ten_to(level.exponent);
        self.endless.percentile(&numerator, &(level.denominator.magnitude() * ten_to(-level.exponent)))
    }

    pub fn summary(&self, levels: [Scaled; 5]) -> Result<Summary, Error> {
        // Bounds on the variance need the greatest depth, which then serves all the rest.
        let [mean, variance] = self.moments()?;
        variance.places(USUAL_PLACES)?;
        let mut percentiles = [0; 5];
        for (found, level) in percentiles.iter_mut().zip(&levels) {
            *found = self.percentile(level)?;
        }
        let (mode, (min, max)) = (self.endless.mode()?, self.endless.ends()?.sums().into_inner());
        Ok(Summary { min, max, total: None, mean, variance, mode, percentiles })
    }

    fn moments(&self) -> Result<[Answer; 2], Error> {
        let exact = |moment: Rational| {
            let denominator = Power { base: moment.denom().magnitude().clone(), exponent: 1 };
            Answer::Exact(Ratio::signed(moment.numer(), [denominator].into_iter().collect()))
        };
        Ok(match self.endless.exact_moments()? {
            Some(moments) => [moments.mean.clone(), moments.variance()].map(exact),
            None => [Moment::Mean, Moment::Variance]
                .map(|moment| Answer::Bounded(Arc::new(moment(self.endless.clone())))),
        })
    }

    pub fn profile(&self, sums: RangeInclusive<i128>, most: usize) -> Result<Profile, Error> {
        let asked = extent(&sums);
        let listed = asked.map(|asked| self.endless.closed(asked)).transpose()?.flatten();
        let [mean, variance] = self.moments()?;
        let [centre, spread] =
            [mean.places(0)?, variance.root_places(2)?].map(|rounded| rounded.plain_text());
        let (centre, spread): (i128, f64) = (centre.parse().unwrap_or(0), spread.parse().unwrap_or(0.0));
        let mut profile =
            Profile { mean, variance, sums: None, stride: 1, few_sums: Some(Vec::new()), centre, spread };
        let Some((asked, listed)) = asked.zip(listed) else {
            return Ok(profile);
        };
        let (followed, reached) = self.endless.first_reached(listed, most + 1)?;
        let Some(&first) = reached.first() else {
            return Ok(profile);
        };
        let (stride, reach) =
            (followed.stride as i128, self.endless.reach(&followed, asked).unwrap_or(listed));
        let aligned =
            |sum: i128| if sum.abs() == OPEN { sum } else { sum - (sum - first).rem_euclid(stride) };
        profile.few_sums = Some(reached).filter(|reached| reached.len() <= most && listed.contains(reach));
        profile.sums =
            Some(Extent::new(if reach.low == -OPEN { -OPEN } else { first }, aligned(reach.high)).sums());
        Ok(Profile { stride: stride as u128, centre: aligned(centre), ..profile })
    }
}

fn extent(sums: &RangeInclusive<i128>) -> Option<Extent> {
    (!sums.is_empty()).then(|| Extent::new(*sums.start(), *sums.end()))
}
