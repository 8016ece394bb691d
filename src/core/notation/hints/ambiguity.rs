//! Refuses notation that other tools interpret in different ways, and suggests a spelling for each meaning.

use std::ops::Range;

use crate::core::error::Error;
use crate::core::model::End;
use crate::core::notation::modifiers::KeepOrDrop;
use crate::core::notation::parser::{COMPARISONS, Parser};
use crate::core::notation::syntax::{Comparison, Extra, Faces, Node, Selection, Syntax, WrittenRoll};

impl Parser<'_> {
    /// Refuses the ambiguous comparisons `5d10>=8` and `d20>15`, after both sides have been parsed.
    pub fn check_comparison(
        &self,
        left: &Node,
        left_end: usize,
        comparison: Comparison,
        right: &Node,
    ) -> Result<(), Error> {
        let (Syntax::Roll(roll, _), Some(number), false) = (&left.kind, right.literal(), self.in_condition)
        else {
            return Ok(());
        };
        let has_several_dice = counted_dice(roll).is_none_or(|counted| counted > 1);
        if !has_several_dice && !matches!(comparison, Comparison::Less | Comparison::Greater) {
            return Ok(());
        }
        let sign = (left_end..).find(|&position| self.scanner.at(position) != Some(' ')).unwrap_or(left_end);
        let (dice, test) = (self.scanner.text(left.position..left_end), self.scanner.since(left_end));
        let (reason, readings) = if has_several_dice {
            let reason = "a comparison tests each die in Roll20, but the total in AnyDice; cs counts dice, and brackets compare the total";
            let mut readings = vec![format!("({dice}){test}")];
            if roll.scoring.is_none() {
                let test = match comparison {
                    Comparison::Less | Comparison::Greater => format!("{comparison}={number}"),
                    _ => test.trim_start().replace("==", "="),
                };
                readings.insert(0, format!("{dice}cs{test}"));
            }
            (reason.into(), readings)
        } else {
            // Without a space, a sign after an explosion would be parsed as its test.
            let space = if roll.explosion.is_some() { " " } else { "" };
            let readings = inclusive(comparison, number).map(|test| format!("{dice}{space}{test}"));
            (strict_reason(comparison), readings.into())
        };
        Err(self.scanner.rewriting(sign, left.position..self.scanner.position, &reason, &readings))
    }

    /// Refuses a mistyped sign such as `=<` at `start`.
    pub fn check_sign(&mut self, start: usize) -> Result<(), Error> {
        let end = std::mem::replace(&mut self.scanner.position, start);
        let slips = [("=<", "<="), ("=>", ">="), ("< =", "<="), ("> =", ">="), ("<>", " !=")];
        if let Some(meant) = self.scanner.eat_one_of(&slips) {
            let reason = format!("this sign is written {}", meant.trim());
            return Err(self.scanner.suggesting(start..self.scanner.position, &reason, &[meant]));
        }
        self.scanner.position = end;
        Ok(())
    }

    /// Refuses any sign in a test other than `=`, `<=` and `>=`. The sign starts at `start`.
    pub fn check_test(&mut self, start: usize, comparison: Comparison) -> Result<(), Error> {
        self.check_sign(start)?;
        let sign = start..self.scanner.position;
        match comparison {
            Comparison::Equal if self.scanner.at(sign.end - 2) == Some('=') => {
                Err(self.scanner.suggesting(sign, "the sign of a test must be =, <= or >=", &["="]))
            }
            Comparison::Unequal => Err(self.scanner.error(start, "the sign of a test must be =, <= or >=")),
            Comparison::Less | Comparison::Greater => {
                self.check_strict_successes(start)?;
                let readings = if let Ok(number) = self.signed() {
                    inclusive(comparison, number).into()
                } else if let Some(bound) = self.name_or_bracket(sign.end) {
                    let step = if comparison == Comparison::Less { '-' } else { '+' };
                    vec![format!("{comparison}={bound}"), format!("{comparison}=({bound}{step}1)")]
                } else {
                    Vec::new()
                };
                let place = start..self.scanner.position;
                Err(self.scanner.suggesting(place, &strict_reason(comparison), &readings))
            }
            _ => Ok(()),
        }
    }

    /// Parses the name or the bracket at `start`, and returns it in brackets.
    fn name_or_bracket(&mut self, start: usize) -> Option<String> {
        self.scanner.position = start;
        if self.scanner.eat_spaced("(") {
            return self.closing_bracket().map(|_| self.scanner.since(start).trim().into());
        }
        self.scanner.skip_spaces();
        self.scanner.word().map(|_| format!("({})", self.scanner.since(start).trim()))
    }

    /// Refuses a second sign, as in `2<=x<=4`. The `middle` is repeated in a suggestion unless it `has_dice`.
    pub fn check_chain(&self, middle: &Node, has_dice: bool) -> Result<(), Error> {
        let end = self.scanner.position;
        if !matches!(self.scanner.ahead_spaced(), ['<' | '>' | '=' | '≤' | '≥' | '≠', ..] | ['!', '=', ..])
        {
            return Ok(());
        }
        let is_named = !has_dice && middle.any(&|node| matches!(node.kind, Syntax::Name(_)));
        let repeated = is_named.then(|| format!(" and {}", self.scanner.since(middle.position)));
        let reason =
            "comparisons do not chain; name the roll and join two of them, as in r=d20; r>=5 and r<=15";
        Err(self.scanner.suggesting(end..end, reason, repeated.as_slice()))
    }

    /// Refuses `!=` directly after the roll that starts at `start`.
    pub fn check_unequal(&mut self, start: usize) -> Result<(), Error> {
        let mark = self.scanner.position;
        if !self.scanner.eat("!=") {
            return Ok(());
        }
        let dice = self.scanner.text(start..mark);
        let mut readings = vec![format!("({dice})!=")];
        let mut place = start..self.scanner.position;
        if self.scanner.sees("=") {
            readings = vec![format!("({dice}!)=")];
        } else if self.amount().is_ok_and(|face| face.is_some()) && !self.scanner.sees_dice() {
            readings.insert(0, format!("{dice}!"));
        } else if self.scanner.position == place.end
            && !self.scanner.sees_dice()
            && self.scanner.word().is_some()
        {
            let name = self.scanner.since(place.end);
            if !self.scanner.sees("(") {
                place.end = self.scanner.position;
                readings = vec![format!("{dice}!({name})"), format!("({dice})!={name}")];
            }
        }
        let reason =
            "!= directly after a roll may explode or compare; d6!5 explodes on 5, and (d6)!=5 compares";
        Err(self.scanner.rewriting(mark, place, reason, &readings))
    }

    /// Whether the next sign starts an explosion's test rather than a comparison. The roll starts at `start`.
    pub fn is_test_after_explosion(&mut self, start: usize) -> Result<bool, Error> {
        let sign = self.scanner.position;
        self.scanner.eat_one_of(&COMPARISONS);
        let sign_end = self.scanner.position;
        self.sign();
        let operand = self.scanner.position;
        let compares = self.scanner.sees_dice() || self.scanner.sees("{");
        let is_name = self.scanner.word().is_some();
        let operand_end = self.scanner.position;
        let mut holds_dice = false;
        if self.scanner.eat("(") {
            // Only scan the brackets: parsing them twice would double the work at each level of nesting.
            let end = self.closing_bracket().unwrap_or(operand_end);
            holds_dice = self.scanner.holds_dice(operand_end..end);
        } else {
            self.scanner.number()?;
        }
        if compares || !(is_name || holds_dice || self.scanner.sees_dice()) {
            self.scanner.position = sign;
            return Ok(!compares);
        }
        let (dice, written) = (self.scanner.text(start..sign), self.scanner.text(sign..sign_end));
        let name = self.scanner.text(sign_end..operand_end);
        let mut readings = vec![format!("({dice}){written}{name}")];
        if operand_end > operand && operand_end == self.scanner.position {
            readings.insert(0, format!("{dice}{written}({})", name.trim()));
        }
        let reason = "a sign directly after ! may test each die or compare the total; d10!>=(n) explodes on n or more, and (d10!)>=n compares";
        Err(self.scanner.rewriting(sign, start..operand_end, reason, &readings))
    }

    /// Refuses a keep or a drop after `!` or `!o`, as in `2d6!kh1`. The explosion is at `place`.
    pub fn check_kept_explosion(&self, roll: &WrittenRoll, place: Range<usize>) -> Result<(), Error> {
        let (Some(explosion), Some(_)) = (&roll.explosion, roll.selection()) else {
            return Ok(());
        };
        let reason = "in Roll20 an extra die counts by itself, but in AnyDice it adds to the die that exploded; only AnyDice's kind can be kept or dropped here";
        match explosion.extra {
            Extra::Joined => Ok(()),
            Extra::Apart => Err(self.scanner.suggesting(place.start..place.start + 1, reason, &["!!"])),
            Extra::Once => Err(self.scanner.error(place.start, &format!("{reason}, as in 2d(d6!o)kh1"))),
        }
    }

    /// The error for two keeps in a row, as in `3d20kh2kl1`.
    pub fn two_selections(
        &self,
        start: usize,
        second_start: usize,
        rolled: Option<i64>,
        selections: [KeepOrDrop; 2],
    ) -> Error {
        let as_drops = || {
            let (mut highest, mut lowest) = (0, 0);
            for KeepOrDrop { keeps, end, count } in &selections {
                let (left, count) = (rolled? - highest - lowest, count.literal()?);
                let (end, dropped) =
                    if *keeps { (end.opposite(), (left - count).max(0)) } else { (*end, count) };
                *(if end == End::Highest { &mut highest } else { &mut lowest }) += dropped;
            }
            Some(match (highest, lowest) {
                (0, _) => format!("dl{lowest}"),
                (_, 0) => format!("dh{highest}"),
                _ => format!("dh{highest}dl{lowest}"),
            })
        };
        let reason = "tools disagree on what two keeps mean; to apply one after the other, use brackets, as in (3d6kh2)kl1, or drop from each end with dh and dl";
        self.scanner.rewriting(second_start, start..self.scanner.position, reason, as_drops().as_slice())
    }

    /// Refuses the ambiguous `2d(1d6)`, after it has been parsed.
    pub fn check_rolled_size(&self, roll: &WrittenRoll, faces_end: usize) -> Result<(), Error> {
        let Faces::Rolled(die) = &roll.faces else { return Ok(()) };
        let Node { position, kind: Syntax::Bracket(inner) } = &**die else { return Ok(()) };
        let Some(faces) = lone_die(inner) else { return Ok(()) };
        let place = roll.count.position..self.scanner.position;
        let (before, after) = (self.scanner.text(place.start..*position), self.scanner.since(faces_end));
        let mut name = String::from("n");
        while self.is_known(&name) {
            name.push('n');
        }
        let sized =
            format!("{name}={}; {before}({name}){after}", self.scanner.text(position + 1..faces_end - 1));
        let sized = if self.scanner.is_whole(&place) { sized } else { format!("({sized})") };
        let reason = "d(d6) rolls the number of faces in Foundry, but is just d6 in AnyDice; to roll the number of faces, name that roll first";
        Err(self.scanner.rewriting(*position, place, reason, &[sized, format!("{before}{faces}{after}")]))
    }

    /// Refuses `d[0:0,25,1:0,75]`, in which every face has a weight if commas are read as decimal points. The
    /// scanner is at the first face.
    pub fn check_decimal_commas(&self) -> Result<(), Error> {
        let (start, ahead) = (self.scanner.position, self.scanner.ahead());
        let list = &ahead[..ahead.iter().take_while(|next| !matches!(next, ']' | '}')).count()];
        if !list.windows(3).any(|three| matches!(three, ['0', ',', '0'..='9'])) || !list.contains(&':') {
            return Ok(());
        }
        let written = String::from_iter(list);
        let (mut as_chances, mut as_faces, mut weight) = (String::new(), String::new(), None);
        for item in written.split(',') {
            let is_decimals = matches!(weight, Some("0" | "1"))
                && item.starts_with(|first: char| first.is_ascii_digit())
                && !item.contains([':', '.']);
            weight = item.split_once(':').map(|(_, weight)| weight.trim_start());
            if !is_decimals && weight.is_none() {
                return Ok(());
            }
            as_chances.extend([if is_decimals { "." } else { "," }, item]);
            as_faces.extend([if is_decimals { ", " } else { "," }, item]);
        }
        if !as_chances.replace(' ', "").contains(":0.") || as_faces[1..] == written {
            return Ok(());
        }
        let reason = "a comma after a weight of 0 may be a decimal comma, or come before another face; write a point, or put a space after the comma";
        Err(self.scanner.suggesting(start..start + list.len(), reason, &[&as_chances[1..], &as_faces[1..]]))
    }

    /// The error for a group of one member, such as `{4d6+3d8}`, which starts at `start`.
    pub fn group_of_one(&self, start: usize) -> Error {
        let end = self.scanner.position;
        let pool = format!("({})", self.scanner.text(start + 1..end - 1));
        let reason = "a group needs two or more members, and keeps whole totals; to keep single dice, as Roll20 does here, use round brackets";
        self.scanner.suggesting(start..end, reason, &[pool])
    }
}

/// The faces, if `node` is a single plain die such as `1d6`.
pub(super) fn lone_die(node: &Node) -> Option<&Node> {
    let Syntax::Roll(roll, _) = &node.kind else { return None };
    let Faces::Numbered(faces) = &roll.faces else { return None };
    (roll.is_bare() && roll.count.literal() == Some(1)).then_some(faces)
}

/// An upper bound on the number of kept dice. `None` if the roll's literal numbers give none.
fn counted_dice(roll: &WrittenRoll) -> Option<i64> {
    let rolled = roll.count.literal();
    match roll.selection() {
        None => rolled,
        Some(Selection::Keep(_, kept)) => [rolled, kept.literal()].into_iter().flatten().min(),
        Some(Selection::Drop { highest, lowest }) => Some(rolled? - highest.literal()? - lowest.literal()?),
    }
}

fn strict_reason(sign: Comparison) -> String {
    format!("{sign} includes the number in Roll20, but not in Foundry or Avrae; write {sign}=")
}

/// The two meanings of a strict sign: `>=7` and `>=8` for `>7`.
fn inclusive(sign: Comparison, number: i64) -> [String; 2] {
    let next = if sign == Comparison::Less { number - 1 } else { number + 1 };
    [number, next].map(|number| format!("{sign}={number}"))
}
