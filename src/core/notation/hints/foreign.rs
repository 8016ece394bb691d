//! Recognises other tools' spellings, and suggests ours.
//!
//! Most are rows of [`SPELLINGS`]. Those whose translation depends on the roll are functions here.

use super::ambiguity::lone_die;
use super::spellings::{Context, SPELLINGS, TIMES};
use crate::core::error::Error;
use crate::core::notation::parser::Parser;
use crate::core::notation::syntax::{Faces, Node, Syntax, WrittenRoll};

impl Parser<'_> {
    /// Refuses any spelling from the table that applies in `context` and starts at `start`.
    fn check_spelling(&mut self, context: Context, start: usize) -> Result<(), Error> {
        let resume = std::mem::replace(&mut self.scanner.position, start);
        for spelling in SPELLINGS.iter().filter(|spelling| spelling.context == context) {
            let Some(captures) = self.scanner.eat_pattern(spelling.theirs) else { continue };
            let place = start..self.scanner.position;
            let ours: Vec<String> =
                spelling.ours.iter().map(|ours| captures.fill(ours, &self.scanner)).collect();
            let is_letter = |&position: &usize| self.scanner.at(position).is_some_and(char::is_alphabetic);
            let caret = place.clone().find(is_letter).unwrap_or(start);
            return Err(self.scanner.rewriting(caret, place, spelling.reason, &ours));
        }
        self.scanner.position = resume;
        Ok(())
    }

    /// Refuses other tools' modifiers after those of `roll`.
    pub fn check_foreign_modifier(&mut self, roll: &WrittenRoll) -> Result<(), Error> {
        let end = self.scanner.position;
        self.check_exponent(roll)?;
        if roll.success_tests().is_some() {
            let is_cs =
                |&start: &usize| [start, start + 1].map(|at| self.scanner.at(at)) == [Some('c'), Some('s')];
            if let Some(start) = (roll.count.position..end).rfind(is_cs) {
                self.check_spelling(Context::Successes, start)?;
            }
        }
        if roll.reroll.is_none() && !roll.is_bare() {
            self.check_spelling(Context::ModifiedRoll, end)?;
        }
        if roll.explosion.is_some() {
            self.check_spelling(Context::ExplodingRoll, end)?;
        }
        self.check_spelling(Context::Roll, end)
    }

    /// Refuses `cs>7` and `cs<7`, if the sign at position `sign` follows the `cs` of a roll.
    pub fn check_strict_successes(&mut self, sign: usize) -> Result<(), Error> {
        match self.scanner.text(0..sign).to_lowercase().strip_suffix("cs") {
            // After a name or a bracket, `cs` cannot be Roll20's.
            Some(dice) if dice.ends_with(|last: char| last.is_ascii_digit() || "%f!".contains(last)) => {
                self.check_spelling(Context::Successes, sign - 2)
            }
            _ => Ok(()),
        }
    }

    /// Refuses `2dn` and GURPS's `3d+2`. The scanner is just past the `d`.
    pub fn check_missing_faces(&mut self) -> Result<(), Error> {
        let end = self.scanner.position;
        self.check_bare_name(end, str::is_empty)?;
        let last_of_count = end.checked_sub(2).and_then(|last| self.scanner.at(last));
        if last_of_count.is_some_and(|last| last.is_ascii_digit()) {
            self.check_spelling(Context::Faces, end)?;
        }
        Ok(())
    }

    /// Refuses `output 3d6` and `4d6-L`. The word at `start` is not a defined name.
    pub fn check_foreign_word(&mut self, start: usize) -> Result<(), Error> {
        let before = self.scanner.text(0..start).to_lowercase();
        if let Some(minuend) = before.trim_end().strip_suffix('-').map(str::trim_end)
            && let Some(term) = minuend.rsplit(|mark| "+-*/({,; ".contains(mark)).next()
            && let Some((count, _)) = term.rsplit('=').find_map(|piece| piece.split_once('d'))
            && count.parse::<u64>().is_ok_and(|count| count > 1)
        {
            self.check_spelling(Context::SubtractedWord, minuend.chars().count())?;
        }
        self.check_spelling(Context::Word, start)
    }

    /// Refuses Roll20's `{5d6!!}>8`. The scanner is just past the group.
    pub fn check_group_test(&mut self) -> Result<(), Error> {
        self.check_spelling(Context::Group, self.scanner.position)
    }

    /// Refuses `d1e6`, where 6 is too high to be an exploding face and so must be an exponent.
    fn check_exponent(&self, roll: &WrittenRoll) -> Result<(), Error> {
        let (Faces::Numbered(faces), ['e', rest @ ..]) = (&roll.faces, self.scanner.ahead()) else {
            return Ok(());
        };
        let power = String::from_iter(rest.iter().take_while(|next| next.is_ascii_digit())).parse().ok();
        if roll.is_bare() && faces.literal().zip(power).is_some_and(|(faces, power): (_, i64)| power > faces)
        {
            let reason =
                "the faces cannot have an exponent, because e means explode in Avrae; write all the digits";
            return Err(self.scanner.error(faces.position, reason));
        }
        Ok(())
    }

    /// Adds the suggestion `(2d6+3)*10` to an error at the `x` of `2d6+3 x 10`, because rule books scale the
    /// whole sum. The sum starts at `start`.
    pub fn offer_scaled_sum(&self, start: usize, mut error: Error) -> Error {
        if let Error::Notation { position, suggestions, .. } = &mut error
            && !suggestions.is_empty()
            && let Some(factor) = self.scanner.text(*position..usize::MAX).trim_start().strip_prefix('x')
            && factor.starts_with(|next: char| next == ' ' || next.is_ascii_digit())
        {
            let (before, sum) = (self.scanner.text(0..start), self.scanner.text(start..*position));
            suggestions.insert(0, format!("{before}({})*{}", sum.trim_end(), factor.trim()));
        }
        error
    }

    /// Refuses `6x4d6`, `6(4d6)` and `(2d6)ro1`. `value` is the number or the bracket that was just parsed.
    pub fn check_after_value(&mut self, value: &Node) -> Result<(), Error> {
        let (start, end) = (value.position, self.scanner.position);
        match (&value.kind, self.scanner.ahead_spaced()) {
            (
                Syntax::Bracket(inner),
                ['r', ..] | ['!'] | ['!', '!' | 'o' | '0'..='9' | '<' | '>' | '+' | '-' | ' ', ..],
            ) => {
                let reason =
                    "to reroll or explode a whole roll, make it a die by putting d before its brackets";
                // Around a name, `d(p)` would be a die with p faces, so only a roll gets the suggestion.
                let rolls =
                    |node: &Node| matches!(node.kind, Syntax::Roll(..) | Syntax::Loop(_) | Syntax::Apply(_));
                let die = inner.any(&rolls).then(|| as_die(inner, &self.scanner.text(start + 1..end - 1)));
                Err(self.scanner.rewriting(end, start..end, reason, die.as_slice()))
            }
            (Syntax::Bracket(_), ['x', ..]) => {
                self.scanner.eat_spaced("x");
                Err(self.scanner.suggesting(end..self.scanner.position, TIMES, &["*"]))
            }
            (Syntax::Number(_), ['(', ..]) if self.scanner.sees(" ") => {
                let reason = "this bracket may be a factor, a remark or another roll; put an operator before it, or leave one part out";
                Err(self.scanner.error(end + 1, reason))
            }
            (Syntax::Number(number), ['x' | '(', ..]) => {
                self.scanner.eat_spaced("x");
                let rolls = self.rolls;
                // `2x2x2x...` counts as nesting, so that it cannot overflow the stack.
                self.scanner.position -= 1;
                let repeated = self.nested(Self::factor)?;
                let text = self.scanner.since(repeated.position);
                let (inner, text) = match &repeated.kind {
                    Syntax::Bracket(inner) if text.ends_with(')') => (&**inner, &text[1..text.len() - 1]),
                    _ => (&repeated, &text[..]),
                };
                let readings = [format!("{number}{}", as_die(inner, text)), format!("{number}*({text})")];
                let reason =
                    "this may add up several rolls, as 3d(...) does, or multiply one, as 3*(...) does";
                let (reason, readings) =
                    if self.rolls == rolls { (TIMES, &readings[1..]) } else { (reason, &readings[..]) };
                Err(self.scanner.rewriting(end, start..self.scanner.position, reason, readings))
            }
            (Syntax::Number(_), [next, ..]) if next.is_alphabetic() => {
                self.check_spelling(Context::Number, end)
            }
            _ => Ok(()),
        }
    }

    /// Refuses Avrae's `(d8,d6)kh1`, whose opening bracket is at `start`.
    pub fn check_comma(&mut self, start: usize) -> Result<(), Error> {
        let comma = self.scanner.position;
        if !self.scanner.eat_spaced(",") {
            return Ok(());
        }
        let group = self.closing_bracket().map(|end| format!("{{{}}}", self.scanner.text(start + 1..end)));
        let reason = "a group of rolls is written in braces, as in {d8,d6}kh1";
        Err(self.scanner.rewriting(comma, start..self.scanner.position, reason, group.as_slice()))
    }

    /// Refuses `8d6/2` and `3d6%2`, whose left operand starts at `start`.
    pub fn check_division(&mut self, start: usize) -> Result<(), Error> {
        let end = self.scanner.position;
        let Some(sign) = self.scanner.eat_one_of(&[("/", '/'), ("÷", '/'), ("%", '%')]) else {
            return Ok(());
        };
        let mark = self.scanner.position - 1;
        let rolls = self.rolls;
        if self.factor().is_err() || self.rolls > rolls {
            let reason = "this sign may divide, or stand between two rolls; give one roll, or divide with floor(a/b), ceil(a/b) or mod(a,b)";
            return Err(self.scanner.error(mark, reason));
        }
        let (left, right) = (self.scanner.text(start..end), self.scanner.since(mark + 1));
        let (place, right) = (start..self.scanner.position, right.trim());
        let (reason, readings) = if sign == '%' {
            ("a remainder is written with mod", vec![format!("mod({left},{right})")])
        } else {
            let reason = "/ gives a real number in Roll20 and Foundry, but truncates in AnyDice; write // to round down, or ceil to round up";
            (reason, vec![format!("{left}//{right}"), format!("ceil({left}/{right})")])
        };
        Err(self.scanner.rewriting(mark, place, reason, &readings))
    }
}

/// The text of a die that rolls `node`, which was written as `text`.
fn as_die(node: &Node, text: &str) -> String {
    lone_die(node).map_or_else(|| format!("d({text})"), |faces| format!("d{faces}"))
}
