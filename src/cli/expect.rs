//! An expected answer, and its exact comparison with the real one.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};

use super::message::{escaped, excerpt};
use super::number::{self, MAX_EXPONENT, NumberError};
use super::status::Refusal;
use super::unit::{Scale, Unit};
use crate::core::arith::bounds::Mantissa;
use crate::core::arith::enclosure::Enclose;
use crate::core::arith::rounding::Scaled;
use crate::core::arith::share::Share;

pub struct Expectation {
    /// As it was typed.
    text: String,
    unit: Unit,
    wanted: Wanted,
}

enum Wanted {
    Exactly(Value),
    Between { low: Option<Value>, high: Option<Value> },
}

/// A count, over 1; or a chance.
struct Value {
    numerator: BigInt,
    denominator: BigUint,
}

#[derive(Debug, thiserror::Error)]
enum Slip {
    #[error("a range has two dots, as in 35%..40%")]
    ThreeDots,
    #[error("a range needs at least one end, as in 10.. or ..20")]
    NoEnds,
    #[error("the range is reversed; put the lower end first")]
    Reversed,
    #[error(transparent)]
    NotWhole(NumberError),
    #[error(
        "the answer is a count, so this must be a whole number, or a range such as 5..7; a chance needs a unit such as probability"
    )]
    NotACount,
    #[error("a chance is written as 0.38, 2.7e-16, 1/6 or 38%")]
    NotAChance,
    #[error("a chance lies from 0 to 1, or 0% to 100%; a percentage needs its %")]
    OutsideZeroToOne,
    #[error("an exponent lies from -10^6 to 10^6")]
    HugeExponent,
}

impl Expectation {
    pub fn parse(text: &str, unit: Unit) -> Result<Self, Refusal> {
        let text = text.trim();
        match Wanted::parse(&number::plain_twin(text), unit.scale()) {
            Ok(wanted) => Ok(Self { text: text.into(), unit, wanted }),
            Err(slip) => Err(Refusal::bad_input(format!("'{}': {slip}", excerpt(text)))),
        }
    }

    /// Both values in a line, if `answer` is not what was expected.
    pub fn mismatch(&self, answer: Share, digits: u16) -> Option<String> {
        let scale = self.unit.scale();
        let compare = |value: &Value| match scale {
            Scale::Count => BigInt::from(answer.part.to_biguint()).cmp(&value.numerator),
            Scale::Chance | Scale::Percent => {
                let Ok(order) =
                    answer.compare(&Scaled::new(value.numerator.clone(), value.denominator.clone()));
                order
            }
        };
        if self.wanted.admits(compare) {
            return None;
        }
        let printed = self.unit.cell(answer, digits).to_string();
        let printed_passes =
            Value::parse(&printed, scale).is_ok_and(|shown| self.wanted.admits(|value| shown.compare(value)));
        let remark = match self.wanted {
            Wanted::Exactly(_) if printed_passes => return None,
            Wanted::Between { .. } if printed_passes => ", which lies outside before it is rounded",
            _ => "",
        };
        Some(format!("expected {}, got {printed}{remark}", escaped(&self.text)))
    }
}

impl Wanted {
    /// `compare` orders an answer against a value.
    fn admits(&self, compare: impl Fn(&Value) -> Ordering) -> bool {
        match self {
            Self::Exactly(value) => compare(value).is_eq(),
            Self::Between { low, high } => {
                low.iter().all(|low| compare(low).is_ge()) && high.iter().all(|high| compare(high).is_le())
            }
        }
    }

    fn parse(text: &str, scale: Scale) -> Result<Self, Slip> {
        if text.contains("...") {
            return Err(Slip::ThreeDots);
        }
        let Some((low, high)) = text.split_once("..") else {
            return Value::parse(text, scale).map(Self::Exactly);
        };
        let end = |text: &str| {
            Some(text.trim())
                .filter(|text| !text.is_empty())
                .map(|text| Value::parse(text, scale))
                .transpose()
        };
        match (end(low)?, end(high)?) {
            (None, None) => Err(Slip::NoEnds),
            (Some(low), Some(high)) if low.compare(&high).is_gt() => Err(Slip::Reversed),
            (low, high) => Ok(Self::Between { low, high }),
        }
    }
}

impl Value {
    fn parse(text: &str, scale: Scale) -> Result<Self, Slip> {
        if scale == Scale::Count {
            let numerator = number::unbounded(text).map_err(|error| match error {
                NumberError::NotANumber | NumberError::Fractional | NumberError::LostSuperscript(_) => {
                    Slip::NotACount
                }
                other => Slip::NotWhole(other),
            });
            return Ok(Self { numerator: numerator?, denominator: BigUint::ONE });
        }
        let chance = if let Some((numerator, denominator)) = text.split_once('/') {
            let whole = |text| number::unbounded(text).map_err(|_| Slip::NotAChance);
            let denominator =
                whole(denominator)?.to_biguint().filter(|denominator| *denominator != BigUint::ZERO);
            Self { numerator: whole(numerator)?, denominator: denominator.ok_or(Slip::NotAChance)? }
        } else if let Some(percentage) = text.strip_suffix('%') {
            Self::decimal(percentage.trim_end(), -2)?
        } else {
            Self::decimal(text, if scale == Scale::Percent { -2 } else { 0 })?
        };
        let in_range =
            chance.numerator.sign() != Sign::Minus && *chance.numerator.magnitude() <= chance.denominator;
        if in_range { Ok(chance) } else { Err(Slip::OutsideZeroToOne) }
    }

    /// A decimal, with a point or a comma, times 10^`shift`.
    fn decimal(text: &str, shift: i64) -> Result<Self, Slip> {
        let sign = if text.starts_with('-') { Sign::Minus } else { Sign::Plus };
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once('e').unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
        let digits = number::plain_digits(&[whole, fraction].concat()).ok_or(Slip::NotAChance)?;
        let size = number::plain_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent))
            .ok_or(Slip::NotAChance)?;
        let exponent: i64 =
            exponent.parse().ok().filter(|_| size <= MAX_EXPONENT.into()).ok_or(Slip::HugeExponent)?;

        let exponent = exponent + shift - fraction.len() as i64;
        let ten_to = |exponent: i64| BigUint::ten_to(exponent.max(0) as usize);
        Ok(Self {
            numerator: BigInt::from_biguint(sign, digits * ten_to(exponent)),
            denominator: ten_to(-exponent),
        })
    }

    fn compare(&self, other: &Self) -> Ordering {
        let scaled = |value: &Self, by: &Self| &value.numerator * BigInt::from(by.denominator.clone());
        scaled(self, other).cmp(&scaled(other, self))
    }
}
