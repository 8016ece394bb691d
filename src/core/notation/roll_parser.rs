//! Parses one roll: its faces, then its modifiers in order.

use std::ops::RangeInclusive;

use super::parser::{Expected, Parser};
use super::syntax::{FaceStyle, Faces, Inner, Item, Node, Roll, Site};
use super::weights::WrittenItem;
use crate::core::error::Error;

impl Parser<'_> {
    /// Parses a roll of `count` dice. The scanner is at its `d`.
    pub(super) fn roll(&mut self, count: Node) -> Result<Node, Error> {
        let position = count.position;
        self.scanner.position += 1;
        let (faces, style) = self.faces()?;
        let mut roll = Roll::plain(Site(position), count, faces);
        let faces_end = self.scanner.position;

        if matches!(self.scanner.ahead_spaced(), [next, ..] if *next == '!' || next.is_alphabetic()) {
            roll.reroll = self.reroll()?;
            let reroll_end = self.scanner.position;
            roll.explosion = self.explosion(position)?;
            if roll.explosion.is_none() {
                roll.clamp = self.clamp()?;
            }
            let scoring_start = self.scanner.position;
            roll.scoring = self.scoring(roll.count.literal())?;
            self.check_kept_explosion(&roll, reroll_end..scoring_start)?;
            self.check_foreign_modifier(&roll)?;
            self.check_further_modifier(&roll)?;
        }
        self.check_rolled_size(&roll, faces_end)?;
        self.rolls += 1;
        Ok(Node::roll(roll, style))
    }

    fn faces(&mut self) -> Result<(Faces<Inner>, FaceStyle), Error> {
        let position = self.scanner.position;
        let faces =
            if let Some(faces) = self.scanner.digits()?.or_else(|| self.scanner.eat("%").then_some(100)) {
                Faces::Numbered(Box::new(Node::number(position, faces)))
            } else if self.scanner.eat("f") {
                let faces = Faces::Listed([Item { first: -1, last: 1, weight: 1u8.into() }].into());
                return Ok((faces, FaceStyle::Fudge));
            } else if self.scanner.sees("(") {
                let rolls = self.rolls;
                let bracket = Box::new(self.bracket()?);
                if self.rolls == rolls { Faces::Numbered(bracket) } else { Faces::Rolled(bracket) }
            } else if let Some(closing) = self.scanner.eat_one_of(&[("{", "}"), ("[", "]")]) {
                return self.listed(closing);
            } else {
                self.check_missing_faces()?;
                return Err(self.unexpected(Expected::Faces));
            };
        Ok((faces, FaceStyle::Ways))
    }

    pub(super) fn listed(&mut self, closing: &str) -> Result<(Faces<Inner>, FaceStyle), Error> {
        self.check_decimal_commas()?;
        let (start, mut items) = (self.scanner.position - 1, Vec::new());
        while !self.scanner.eat_spaced(closing) {
            if !items.is_empty() {
                self.expect(",", Expected::MoreFaces(if closing == "}" { '}' } else { ']' }))?;
            }
            items.push(self.item()?);
        }
        self.weighted(start, items)
    }

    /// Parses a listed face, or a range of faces.
    pub(super) fn range(&mut self) -> Result<RangeInclusive<i64>, Error> {
        self.scanner.skip_spaces();
        let start = self.scanner.position;
        let first = self.listed_number()?;
        let last = if self.scanner.eat_spaced("..") { self.listed_number()? } else { first };
        if first > last {
            let (place, reason) =
                (start..self.scanner.position, "this range has no faces; write the lower end first");
            return Err(self.scanner.suggesting(place, reason, &[format!("{last}..{first}")]));
        }
        Ok(first..=last)
    }

    fn item(&mut self) -> Result<WrittenItem, Error> {
        let (first, last) = self.range()?.into_inner();
        let colon = self.scanner.position;
        let has_weight = self.scanner.eat_spaced(":");
        let chance = if has_weight { self.chance()?.map(Box::new) } else { None };
        let weight = if has_weight && chance.is_none() { self.listed_number()? } else { 1 };
        let weight = u64::try_from(weight)
            .map_err(|_| self.scanner.error(colon, "a face's weight must be 0 or more"))?;
        Ok(WrittenItem { item: Item { first, last, weight: weight.into() }, chance })
    }

    fn listed_number(&mut self) -> Result<i64, Error> {
        self.scanner.skip_spaces();
        let start = self.scanner.position;
        let sign = self.sign();
        if matches!(self.scanner.ahead(), ['0', '0'..='9', ..]) {
            let reason = "a face with a leading zero looks like a thousands separator; commas separate faces, so write 1000, or 0.05 for a chance";
            return Err(self.scanner.error(start, reason));
        }
        Ok(sign * self.scanner.number()?.ok_or_else(|| self.unexpected(Expected::Number))?)
    }

    /// Parses digits with an optional sign.
    pub(super) fn signed(&mut self) -> Result<i64, Error> {
        let sign = self.sign();
        Ok(sign * self.scanner.digits()?.ok_or_else(|| self.unexpected(Expected::Number))?)
    }

    pub(super) fn sign(&mut self) -> i64 {
        let sign = self.scanner.eat_one_of(&[("+", 1), ("-", -1)]);
        self.scanner.skip_spaces();
        sign.unwrap_or(1)
    }
}
