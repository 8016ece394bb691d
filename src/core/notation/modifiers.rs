//! Parses the modifiers of a roll: rerolls, explosions, clamps, keeps and successes.

use super::parser::{COMPARISONS, Expected, Parser};
use super::syntax::{
    Clamp, Comparison, Explosion, Extra, Inner, Node, Reroll, Scoring, Selection, SuccessTests, Syntax, Test,
};
use crate::core::error::Error;
use crate::core::model::End;

/// One `kh2` or `dl1`.
pub(super) struct KeepOrDrop {
    pub keeps: bool,
    pub end: End,
    pub count: Inner,
}

impl Parser<'_> {
    pub(super) fn reroll(&mut self) -> Result<Option<Reroll<Inner>>, Error> {
        Ok(if self.scanner.eat_spaced("ro") {
            Some(Reroll::Once(self.test()?))
        } else if self.scanner.eat_spaced("rr") {
            Some(Reroll::Always(self.test()?))
        } else {
            None
        })
    }

    pub(super) fn explosion(&mut self, roll_start: usize) -> Result<Option<Explosion<Inner>>, Error> {
        self.check_unequal(roll_start)?;
        if !self.scanner.eat("!") {
            return Ok(None);
        }
        self.check_unequal(roll_start)?;
        let extra = if self.scanner.eat("!") {
            Extra::Joined
        } else if self.scanner.eat("o") {
            Extra::Once
        } else {
            Extra::Apart
        };
        let has_test = match self.scanner.peek() {
            Some('0'..='9' | '(' | '{') => true,
            // A `[` starts a list of faces, unless a letter follows: that is a label.
            Some('[') => !self.scanner.ahead()[1..]
                .iter()
                .find(|&&next| next != ' ')
                .is_some_and(|next| next.is_alphabetic()),
            Some('<' | '>' | '=' | '≤' | '≥') => self.is_test_after_explosion(roll_start)?,
            _ => false,
        };
        Ok(Some(Explosion { extra, test: if has_test { Some(self.test()?) } else { None } }))
    }

    pub(super) fn clamp(&mut self) -> Result<Clamp, Error> {
        let start = self.scanner.position;
        let min = if self.scanner.eat_spaced("min") { Some(self.signed()?) } else { None };
        let max = if self.scanner.eat_spaced("max") { Some(self.signed()?) } else { None };
        if min.zip(max).is_some_and(|(min, max)| min > max) {
            return Err(self.scanner.error(start, "this min is greater than the max, so no face is left"));
        }
        Ok(Clamp { min, max })
    }

    /// Parses a keep, a drop or a count of successes. `rolled` is the number of dice, if it is a literal.
    pub(super) fn scoring(&mut self, rolled: Option<i64>) -> Result<Option<Scoring<Inner>>, Error> {
        if !self.scanner.eat_spaced("cs") {
            return Ok(self.selection(rolled)?.map(Scoring::Select));
        }
        let success = self.test()?;
        let failure = if self.scanner.eat("f") { Some(self.test()?) } else { None };
        Ok(Some(Scoring::Successes(SuccessTests { success, failure })))
    }

    fn selection(&mut self, rolled: Option<i64>) -> Result<Option<Selection<Inner>>, Error> {
        let start = self.scanner.position;
        let Some(first) = self.keep_or_drop()? else {
            return Ok(None);
        };
        let second_start = self.scanner.position;
        let other = match self.keep_or_drop()? {
            None if first.keeps => return Ok(Some(Selection::Keep(first.end, first.count))),
            None => Box::new(Node { position: first.count.position, kind: Syntax::Omitted }),
            Some(second) if !first.keeps && !second.keeps && first.end != second.end => second.count,
            Some(second) => return Err(self.two_selections(start, second_start, rolled, [first, second])),
        };
        let (highest, lowest) =
            if first.end == End::Highest { (first.count, other) } else { (other, first.count) };
        Ok(Some(Selection::Drop { highest, lowest }))
    }

    fn keep_or_drop(&mut self) -> Result<Option<KeepOrDrop>, Error> {
        const SPELLINGS: [(&str, (bool, End)); 4] = [
            ("kh", (true, End::Highest)),
            ("kl", (true, End::Lowest)),
            ("dh", (false, End::Highest)),
            ("dl", (false, End::Lowest)),
        ];
        let start = self.scanner.position;
        if let Some((keeps, end)) = self.scanner.eat_one_of(&SPELLINGS) {
            let count = Box::new(self.amount()?.unwrap_or(Node::number(start, 1)));
            return Ok(Some(KeepOrDrop { keeps, end, count }));
        }
        let keeps = self.scanner.eat("k");
        if !keeps && !self.scanner.eat("d") {
            return Ok(None);
        }
        let Some(count) = self.amount()? else {
            let reason = "this needs a number of dice, or h for the highest or l for the lowest";
            let spelled_out = if keeps { ["kh", "kl"] } else { ["dl", "dh"] };
            return Err(self.scanner.suggesting(start..start + 1, reason, &spelled_out));
        };
        let end = if keeps { End::Highest } else { End::Lowest };
        Ok(Some(KeepOrDrop { keeps, end, count: Box::new(count) }))
    }

    /// Parses digits, or a bracket without dice, if either comes next.
    pub(super) fn amount(&mut self) -> Result<Option<Node>, Error> {
        let start = self.scanner.position;
        if !self.scanner.sees("(") {
            return Ok(self.scanner.digits()?.map(|number| Node::number(start, number)));
        }
        let reason = "these brackets cannot contain dice; name the roll first, as in k=d4; 6d6kh(k)";
        self.without_dice(Self::bracket, reason).map(Some)
    }

    /// Calls `read`, and fails with `reason` if the result contains dice.
    pub(super) fn without_dice(
        &mut self,
        read: fn(&mut Self) -> Result<Node, Error>,
        reason: &str,
    ) -> Result<Node, Error> {
        let rolls = self.rolls;
        let node = read(self)?;
        if self.rolls > rolls { Err(self.scanner.error(node.position, reason)) } else { Ok(node) }
    }

    /// Parses a list of faces, after its opening bracket.
    fn listed_test(&mut self) -> Result<Test<Inner>, Error> {
        let mut ranges = vec![self.range()?];
        while !self.scanner.eat_spaced("]") {
            self.expect(",", Expected::MoreFaces(']'))?;
            ranges.push(self.range()?);
        }
        Ok(Test::Listed(ranges.into()))
    }

    fn test(&mut self) -> Result<Test<Inner>, Error> {
        let start = self.scanner.position;
        if self.scanner.eat("[") || self.scanner.eat("=[") {
            return self.listed_test();
        } else if self.scanner.eat("{") {
            let list = self.closing_bracket().map(|end| format!("[{}]", self.scanner.text(start + 1..end)));
            let reason =
                "write a list of faces in a test in square brackets, because a shell would expand braces";
            return Err(self.scanner.suggesting(start..self.scanner.position, reason, list.as_slice()));
        }
        let sign = self.scanner.eat_one_of(&COMPARISONS);
        if let Some(comparison) = sign {
            self.check_test(start, comparison)?;
        } else if !matches!(self.scanner.peek(), Some('0'..='9' | '+' | '-' | '(')) {
            let reason = "a test such as >=5 is missing; a shell treats < and > as redirections, so put the expression in quotes";
            let is_spaced = matches!(self.scanner.ahead_spaced(), ['0'..='9', ..]);
            return Err(self.scanner.suggesting(start..start, reason, is_spaced.then_some("=").as_slice()));
        }
        self.check_test_number()?;
        let number = match self.amount()? {
            Some(number) => number,
            None => Node::number(self.scanner.position, self.signed()?),
        };
        Ok(Test::Compared(sign.unwrap_or(Comparison::Equal), Box::new(number)))
    }
}
