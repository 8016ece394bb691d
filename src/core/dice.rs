//! What is rolled: as it was written, and as the kernels need it.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::arith::powers::Powers;
use super::error::Error;
use super::model::{MAX_NUMBER, Model};
use super::notation;
use super::notation::syntax::{Roll, Sum};

/// What is rolled: alike dice, or any expression in dice notation.
///
/// Two values are equal if they print the same.
///
/// ```
/// use dice_sum::Dice;
///
/// assert_eq!(Dice::new(3, 6)?, "3D6".parse()?);
///
/// let ability: Dice = "4d6d1 + 2".parse()?;
/// assert_eq!(ability.to_string(), "4d6dl1+2");
/// assert_eq!(ability.sums(), 5..=20);
/// # Ok::<(), dice_sum::Error>(())
/// ```
#[derive(Clone)]
pub struct Dice {
    syntax: Sum,
    model: Model,
    total: Arc<Powers>,
}

impl Dice {
    /// `count` dice, from 0 to 10^18, with faces numbered 1 to `faces`, at most 10^18.
    pub fn new(count: u64, faces: u64) -> Result<Self, Error> {
        if count > MAX_NUMBER {
            return Err(Error::DiceOutOfRange);
        }
        if !(1..=MAX_NUMBER).contains(&faces) {
            return Err(Error::FacesOutOfRange);
        }
        let roll = Roll::plain(count, faces);
        let model = notation::lowering::roll(&roll).ok_or(Error::FacesOutOfRange)?;
        Ok(Self::from_parts(roll.into(), model))
    }

    fn from_parts(syntax: Sum, model: Model) -> Self {
        let model = model.normalised();
        Self { syntax, total: Arc::new(model.total()), model }
    }

    /// From the smallest sum to the largest. Not every sum between need be reachable.
    pub fn sums(&self) -> std::ops::RangeInclusive<i128> {
        self.model.sum_at(0)..=self.model.sum_at(self.model.span())
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    /// The number of all rolls.
    pub(crate) fn total(&self) -> &Arc<Powers> {
        &self.total
    }
}

impl FromStr for Dice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        notation::parse(text).map(|(syntax, model)| Self::from_parts(syntax, model))
    }
}

impl fmt::Display for Dice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.syntax.to_string())
    }
}

impl fmt::Debug for Dice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Dice({self})")
    }
}

impl PartialEq for Dice {
    fn eq(&self, other: &Self) -> bool {
        self.syntax.to_string() == other.syntax.to_string()
    }
}

impl Eq for Dice {}
