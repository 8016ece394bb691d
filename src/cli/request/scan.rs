//! `--for NAME=VALUES`: a name of the notation, and the values that it takes in turn.

use super::number;
use crate::cli::stderr::excerpt;

pub const MAX_ROLLS: usize = 10_000;
pub const TOO_MANY: &str = "a command takes 10,000 rolls at most; for more, use --batch";

/// A name, and its value in one roll.
pub type Given<'a> = (&'a str, i64);

#[derive(Clone)]
pub struct Scan {
    pub name: String,
    /// Never empty.
    pub values: Vec<i64>,
}

impl Scan {
    pub fn parse(text: &str) -> Result<Self, String> {
        let Some((name, items)) = text.split_once('=').filter(|(name, _)| !name.trim().is_empty()) else {
            return Err("give a name and its values, as in n=1..10 or f=4,6,8".into());
        };
        let mut values = Vec::new();
        for item in items.split(',') {
            let (first, last) = item.split_once("..").unwrap_or((item, item));
            let (first, last) = (value(first)?, value(last)?);
            if first > last {
                return Err(format!("the range is reversed; write {last}..{first}"));
            }
            values.extend((first..=last).take(MAX_ROLLS + 1));
            if values.len() > MAX_ROLLS {
                return Err(TOO_MANY.into());
            }
        }
        Ok(Self { name: name.trim().into(), values })
    }
}

fn value(text: &str) -> Result<i64, String> {
    let text = text.trim();
    if text.len() == 3 && text.starts_with('0') {
        return Err("commas separate values here, so write a thousand as 1000".into());
    }
    number::constant(text).map_err(|error| format!("'{}': {error}", excerpt(text)))
}

/// The value that `given` has for `name`, which is in lower case.
pub fn value_of(given: &[Given], name: &str) -> Option<String> {
    given
        .iter()
        .find(|given| given.0.chars().flat_map(char::to_lowercase).eq(name.chars()))
        .map(|given| given.1.to_string())
}

/// How many ways there are to give every name a value.
pub fn combinations(scans: &[Scan]) -> usize {
    scans.iter().fold(1, |product, scan| product.saturating_mul(scan.values.len()))
}

/// The combination at `position`, where the last name varies fastest.
pub fn combination(scans: &[Scan], position: usize) -> Vec<Given<'_>> {
    let value = |index: usize| {
        scans[index].values[position / combinations(&scans[index + 1..]) % scans[index].values.len()]
    };
    scans.iter().enumerate().map(|(index, scan)| (&*scan.name, value(index))).collect()
}
