//! What a question gives, and the forms in which it can be read off.

use std::cmp::Ordering;

use crate::core::arith::enclosure::Enclose;
use crate::core::arith::natural::{Natural, NaturalRef};
use crate::core::arith::ratio::Ratio;
use crate::core::arith::rounding::{Rounded, Scaled};
use crate::core::error::Error;

/// A number of rolls out of all of them; or a mean or a variance.
#[derive(Clone)]
pub enum Answer {
    /// If a count was asked for, that is the numerator.
    Exact(Ratio),
    /// A count under a modulus.
    Reduced(Natural),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Count,
    /// In lowest terms.
    Fraction,
    /// To so many significant digits; a chance below 1 never rounds up to 1.
    Significant(usize),
    /// To so many places after the point.
    #[expect(dead_code)]
    Places(usize),
}

/// An answer in one form.
pub enum Figure<'a> {
    Count(NaturalRef<'a>),
    Fraction(String),
    Rounded(Rounded),
}

impl Answer {
    /// `form` must be one of those that the question was prepared for.
    #[inline]
    pub fn figure(&self, form: Form) -> Result<Figure<'_>, Error> {
        Ok(match form {
            Form::Count => Figure::Count(self.count()),
            Form::Fraction => Figure::Fraction(self.ratio()?.to_string()),
            Form::Significant(digits) => Figure::Rounded(self.significant(digits)?),
            Form::Places(places) => Figure::Rounded(self.places(places)?),
        })
    }

    pub fn significant(&self, digits: usize) -> Result<Rounded, Error> {
        Ok(self.ratio()?.magnitude().rounded(digits))
    }

    pub fn places(&self, places: usize) -> Result<Rounded, Error> {
        let ratio = self.ratio()?;
        let Ok(rounded) = ratio.magnitude().places(places);
        Ok(ratio.with_sign(rounded))
    }

    /// The square root of a variance.
    pub fn root_places(&self, places: usize) -> Result<Rounded, Error> {
        let Ok(rounded) = self.ratio()?.magnitude().root_places(places);
        Ok(rounded)
    }

    /// Orders the unrounded number that `form` shows against `other`.
    pub fn compare(&self, form: Form, other: &Scaled) -> Result<Ordering, Error> {
        if form == Form::Count {
            return Ok(Scaled::new(self.count().to_biguint(), 1).compare(other));
        }
        let Ok(order) = self.ratio()?.magnitude().compare(other);
        Ok(order)
    }

    fn ratio(&self) -> Result<&Ratio, Error> {
        match self {
            Self::Exact(ratio) => Ok(ratio),
            Self::Reduced(_) => Err(Error::NeedsExactCounts),
        }
    }

    pub(super) fn into_ratio(self) -> Result<Ratio, Error> {
        self.ratio().cloned()
    }

    #[inline]
    fn count(&self) -> NaturalRef<'_> {
        match self {
            Self::Exact(ratio) => ratio.magnitude().part,
            Self::Reduced(count) => count.view(),
        }
    }

    pub(super) fn into_count(self) -> Natural {
        self.count().to_natural()
    }

    #[inline]
    pub(super) fn set_count(&mut self, count: NaturalRef) {
        match self {
            Self::Exact(ratio) => ratio.numerator_mut().set(count),
            Self::Reduced(old) => old.set(count),
        }
    }
}
