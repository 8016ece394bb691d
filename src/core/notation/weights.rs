//! Parses the weights of listed faces: whole numbers, or chances that add up to 1.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{One, Zero};

use super::parser::Parser;
use super::syntax::{FaceStyle, Faces, Inner, Item};
use crate::core::error::Error;

/// The common denominator is at most 10^`MAX_PLACES`, which bounds the work for each face.
const MAX_PLACES: u32 = 100;
const TOO_FINE: &str =
    "the chances of a die can have at most 100 places after the point, or a common denominator up to 10^100";

pub type FaceChance = num_rational::Ratio<BigUint>;

/// An item as it was written. If it has a `chance`, that replaces its weight.
pub(super) struct WrittenItem {
    pub item: Item,
    pub chance: Option<Box<FaceChance>>,
}

impl Parser<'_> {
    /// Parses a decimal, a fraction or a percentage, if one comes next.
    pub(super) fn chance(&mut self) -> Result<Option<FaceChance>, Error> {
        let start = self.scanner.position;
        let sign = self.sign();
        let ahead = self.scanner.ahead();
        let whole = ahead.iter().take_while(|next| matches!(next, '0'..='9' | ' ' | 'e')).count();
        let has_negative_exponent = ahead[..whole].ends_with(&['e']) && ahead.get(whole) == Some(&'-');
        if !has_negative_exponent && !matches!(ahead.get(whole), Some('.' | '/' | '%')) {
            self.scanner.position = start;
            return Ok(None);
        }
        if sign < 0 {
            return Err(self.scanner.error(start, "a chance must be 0 or more"));
        }
        let mut chance = self.decimal()?;
        if self.scanner.eat_spaced("/") {
            let divisor = self.decimal()?;
            if divisor.is_zero() {
                return Err(self.scanner.error(start, "this chance divides by 0"));
            }
            chance /= divisor;
        }
        Ok(Some(if self.scanner.eat_spaced("%") { chance / ten_to(2) } else { chance }))
    }

    /// Parses `3`, `0.25`, `.25` or `2.5e-7`.
    fn decimal(&mut self) -> Result<FaceChance, Error> {
        self.scanner.skip_spaces();
        let start = self.scanner.position;
        let whole = self.digit_run()?;
        let fraction = if self.scanner.eat(".") { self.digit_run()? } else { String::new() };
        let Ok(digits) = (whole + &fraction).parse::<BigUint>() else {
            return Err(self.scanner.error(start, "a chance is written as 0.25, 1/4 or 25%"));
        };
        let exponent = if self.scanner.eat("e") { self.signed()? } else { 0 };
        if exponent.abs() > MAX_PLACES.into() {
            return Err(self.scanner.error(start, TOO_FINE));
        }
        let (up, down) = (exponent.max(0) as u32, (-exponent).max(0) as u32 + fraction.len() as u32);
        Ok(FaceChance::new(digits * ten_to(up), ten_to(down)))
    }

    fn digit_run(&mut self) -> Result<String, Error> {
        let digits: String = self.scanner.ahead().iter().take_while(|next| next.is_ascii_digit()).collect();
        // 10^100 itself has 101 digits.
        if digits.len() > MAX_PLACES as usize + 1 {
            return Err(self.scanner.error(self.scanner.position, TOO_FINE));
        }
        self.scanner.position += digits.len();
        Ok(digits)
    }

    /// The faces of the list that starts at `start`. Chances become whole weights over their least common
    /// denominator.
    pub(super) fn weighted(
        &mut self,
        start: usize,
        written: Vec<WrittenItem>,
    ) -> Result<(Faces<Inner>, FaceStyle), Error> {
        let mut chances = written.iter().filter_map(|written| written.chance.as_ref()).peekable();
        if chances.peek().is_none() {
            let items = written.into_iter().map(|written| written.item).collect();
            return Ok((Faces::Listed(items), FaceStyle::Ways));
        }
        let finest = ten_to(MAX_PLACES);
        let denominator = chances
            .try_fold(BigUint::ONE, |common, chance| {
                Some(common.lcm(chance.denom())).filter(|lcm| *lcm <= finest)
            })
            .ok_or_else(|| self.scanner.error(start, TOO_FINE))?;
        let over_denominator = |WrittenItem { item, chance }| {
            let chance = chance.map_or_else(|| FaceChance::from(item.weight), |chance| *chance);
            Item { weight: chance.numer() * &denominator / chance.denom(), ..item }
        };
        let items: Vec<Item> = written.into_iter().map(over_denominator).collect();
        let sum = FaceChance::new(total(&items), denominator);
        if !sum.is_one() {
            let has_ranges = items.iter().any(|item| item.first < item.last);
            let ranges = if has_ranges { ", counting each face of a range" } else { "" };
            let sum = chance_text(&sum);
            let reason = format!("the chances of a die must add up to 1; these add up to {sum}{ranges}");
            return Err(self.scanner.error(start, &reason));
        }
        Ok((Faces::Listed(items.into()), FaceStyle::Chances))
    }
}

/// The total weight of all faces.
pub fn total(items: &[Item]) -> BigUint {
    items.iter().map(|item| &item.weight * (item.first.abs_diff(item.last) + 1)).sum()
}

/// Formats a chance as a decimal if that is exact, and else as a fraction. 1 is `1.0`, so that it does not
/// parse as a whole weight.
pub fn chance_text(chance: &FaceChance) -> String {
    let (digits, rest) = (chance.numer() * ten_to(MAX_PLACES)).div_rem(chance.denom());
    if !rest.is_zero() {
        return format!("{}/{}", chance.numer(), chance.denom());
    }
    let digits = format!("{digits:0width$}", width = MAX_PLACES as usize + 1);
    let (whole, fraction) = digits.split_at(digits.len() - MAX_PLACES as usize);
    format!("{whole}.{:0<1}", fraction.trim_end_matches('0'))
}

fn ten_to(exponent: u32) -> BigUint {
    BigUint::from(10u8).pow(exponent)
}
