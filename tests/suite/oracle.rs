//! Expected values, by the plainest means and with no code from the crate.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{Pow, Signed, Zero};

/// How many rolls make each sum.
#[derive(Clone, Debug)]
pub struct Distribution(pub BTreeMap<i128, BigUint>);

impl Distribution {
    pub fn constant(value: i128) -> Self {
        Self(BTreeMap::from([(value, 1u8.into())]))
    }

    /// Goes through every roll of `count` dice with these faces.
    pub fn enumerate(count: u32, faces: &[i128], score: impl Fn(&mut [i128]) -> i128) -> Self {
        let mut counts = BTreeMap::new();
        for number in 0..faces.len().pow(count) {
            let mut roll: Vec<i128> =
                (0..count).map(|die| faces[number / faces.len().pow(die) % faces.len()]).collect();
            *counts.entry(score(&mut roll)).or_default() += 1u8;
        }
        Self(counts)
    }

    /// Adds one die at a time, for more dice than can be enumerated.
    pub fn repeated(count: u64, faces: &[i128]) -> Self {
        let die = Self::enumerate(1, faces, |roll| roll[0]);
        (0..count).fold(Self::constant(0), |sum, _| sum.plus(&die))
    }

    pub fn fair(count: u64, faces: u64) -> Self {
        Self::repeated(count, &(1..=faces.into()).collect::<Vec<_>>())
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut counts = BTreeMap::new();
        for (left, left_ways) in &self.0 {
            for (right, right_ways) in &other.0 {
                *counts.entry(left + right).or_default() += left_ways * right_ways;
            }
        }
        Self(counts)
    }

    pub fn times(&self, factor: i128) -> Self {
        let mut counts = BTreeMap::new();
        for (sum, ways) in &self.0 {
            *counts.entry(sum * factor).or_default() += ways;
        }
        Self(counts)
    }

    pub fn count(&self, sums: impl RangeBounds<i128>) -> BigUint {
        self.0.iter().filter(|(sum, _)| sums.contains(sum)).map(|(_, ways)| ways).sum()
    }

    pub fn chance(&self, sums: impl RangeBounds<i128>) -> Fraction {
        Fraction(self.count(sums).into(), self.count(..).into())
    }

    pub fn min(&self) -> i128 {
        *self.0.keys().next().unwrap()
    }

    pub fn max(&self) -> i128 {
        *self.0.keys().next_back().unwrap()
    }

    fn moment(&self, power: u32) -> BigInt {
        self.0.iter().map(|(&sum, ways)| BigInt::from(sum).pow(power) * BigInt::from(ways.clone())).sum()
    }

    pub fn mean(&self) -> Fraction {
        Fraction(self.moment(1), self.moment(0))
    }

    pub fn variance(&self) -> Fraction {
        Fraction(self.moment(2) * self.moment(0) - self.moment(1).pow(2u8), self.moment(0).pow(2u8))
    }

    pub fn mode(&self) -> i128 {
        *self.0.iter().rev().max_by_key(|(_, ways)| *ways).unwrap().0
    }

    pub fn percentile(&self, percent: u8) -> i128 {
        let (mut running, wanted) = (BigUint::zero(), self.count(..) * percent);
        let reaches = |ways: &BigUint| {
            running += ways * 100u8;
            running >= wanted
        };
        *self.0.keys().nth(self.0.values().position(reaches).unwrap()).unwrap()
    }
}

/// Numerator and denominator.
#[derive(Clone, Debug)]
pub struct Fraction(pub BigInt, pub BigInt);

fn ten_to(exponent: usize) -> BigInt {
    Pow::pow(BigInt::from(10), exponent)
}

/// `digits` / 10^`places`, without trailing zeros.
fn with_point(digits: &BigInt, places: usize) -> String {
    let padded = format!("{:0>1$}", digits.abs().to_string(), places + 1);
    let (whole, fraction) = padded.split_at(padded.len() - places);
    let sign = if digits.is_negative() { "-" } else { "" };
    format!("{sign}{whole}.{}", fraction.trim_end_matches('0')).trim_end_matches('.').into()
}

impl Fraction {
    pub fn lowest_terms(&self) -> String {
        let common = self.0.gcd(&self.1);
        format!("{}/{}", &self.0 / &common, &self.1 / common).trim_end_matches("/1").into()
    }

    /// Times 10^`places`, rounded half to even.
    fn nearest(&self, places: usize) -> BigInt {
        let doubled: BigInt = &self.0 * ten_to(places) * 2 + &self.1;
        let (up, rest) = doubled.div_mod_floor(&(&self.1 * 2));
        if rest.is_zero() && up.is_odd() { up - 1 } else { up }
    }

    pub fn places(&self, places: usize) -> String {
        with_point(&self.nearest(places), places)
    }

    pub fn root_places(&self, places: usize) -> String {
        let scaled = &self.0 * ten_to(2 * places);
        let floor = (&scaled / &self.1).sqrt();
        let past_half: BigInt = scaled * 4 - (&floor * 2u8 + 1u8).pow(2u8) * &self.1;
        let up = past_half.is_positive() || (past_half.is_zero() && floor.is_odd());
        with_point(&(floor + u8::from(up)), places)
    }

    /// A chance as the manual says to print it, times 10^`shift`.
    pub fn significant(&self, digits: usize, shift: usize) -> String {
        if self.0.is_zero() || self.0 == self.1 {
            return (&self.0 / &self.1 * ten_to(shift)).to_string();
        }
        let places = (digits..).find(|&places| &self.0 * ten_to(places + 1 - digits) >= self.1).unwrap();
        let mantissa = self.nearest(places).min(ten_to(places) - 1) * ten_to(shift);
        let length = mantissa.to_string().len();
        if length + 3 >= places {
            return with_point(&mantissa, places);
        }
        format!("{}e-{:02}", with_point(&mantissa, length - 1), places + 1 - length)
    }
}
