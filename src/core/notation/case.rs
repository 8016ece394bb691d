//! Parses the keys and branches of `case`.

use std::ops::RangeInclusive;

use super::parser::{Expected, Parser};
use super::syntax::{Arm, Keys, Node, Syntax, WrittenCase};
use crate::core::error::Error;

const FORM: &str =
    "case takes a roll, and then keys with their values, as in case(2d6, ..6: 0, 7: d4, else: d8)";

impl Parser<'_> {
    /// Parses the brackets of the `case` at `position`.
    pub(super) fn case(&mut self, position: usize) -> Result<Node, Error> {
        let (subject, arms) = self.bracketed(|parser| Ok((parser.block()?, parser.arms()?)))?;
        let keys = self.keys(&arms)?;
        Ok(Node { position, kind: Syntax::Case(Box::new(WrittenCase { subject, arms, keys })) })
    }

    fn arms(&mut self) -> Result<Vec<Arm>, Error> {
        let mut arms: Vec<Arm> = Vec::new();
        while self.scanner.eat_spaced(",") {
            self.scanner.skip_spaces();
            let position = self.scanner.position;
            if arms.last().is_some_and(|last| last.key.is_none()) {
                return Err(self.scanner.error(position, "else must be the last branch of a case"));
            }
            let key = if self.scanner.eat_word("else") { None } else { Some(self.key()?) };
            if !self.scanner.eat_spaced(":") {
                return Err(self
                    .scanner
                    .error(self.scanner.position, &format!("a colon is missing; {FORM}")));
            }
            arms.push(Arm { position, key, value: self.block()? });
        }
        if arms.is_empty() && self.scanner.ahead_spaced().starts_with(&[')']) {
            return Err(self.scanner.error(self.scanner.position, FORM));
        }
        Ok(arms)
    }

    fn key(&mut self) -> Result<RangeInclusive<i128>, Error> {
        let start = self.scanner.position;
        let first = self.key_end()?;
        let last = if self.scanner.eat_spaced("..") { self.key_end()? } else { first };
        let place = start..self.scanner.position;
        match (first, last, self.scanner.ahead_spaced()) {
            (None, None, _) => {
                Err(self.scanner.error(start, &format!("a key is a whole number or a range; {FORM}")))
            }
            (Some(first), Some(last), _) if first > last => {
                let reason = "this range is empty; write the lower end first";
                Err(self.scanner.suggesting(place, reason, &[format!("{last}..{first}")]))
            }
            (Some(first), _, ['-' | '+', ..]) if last == Some(first) => {
                self.sign();
                let (place, reason) =
                    (start..self.scanner.position, "a range of keys is written with two dots");
                Err(self.scanner.suggesting(place, reason, &[format!("{first}..")]))
            }
            _ => Ok(first.unwrap_or(i128::MIN)..=last.unwrap_or(i128::MAX)),
        }
    }

    /// Parses a signed number, if one comes next.
    fn key_end(&mut self) -> Result<Option<i128>, Error> {
        if !matches!(self.scanner.ahead_spaced(), ['+' | '-' | '0'..='9', ..]) {
            return Ok(None);
        }
        let sign = self.sign();
        let number = self.scanner.number()?.ok_or_else(|| self.unexpected(Expected::Number))?;
        Ok(Some((sign * number).into()))
    }

    /// Sorts the keys, and refuses any that overlap.
    fn keys(&self, arms: &[Arm]) -> Result<Keys, Error> {
        let mut keys =
            Vec::from_iter(arms.iter().zip(0..).filter_map(|(arm, place)| Some((arm.key.clone()?, place))));
        keys.sort_by_key(|(values, _)| *values.start());
        for [(lower, one), (upper, other)] in keys.array_windows() {
            if upper.start() <= lower.end() {
                let shared =
                    if *upper.start() == i128::MIN { lower.end().min(upper.end()) } else { upper.start() };
                let reason = format!("two keys of this case hold {shared}");
                return Err(self.scanner.error(arms[*one.max(other)].position, &reason));
            }
        }
        Ok(Keys::new(keys, arms.iter().position(|arm| arm.key.is_none())))
    }
}
