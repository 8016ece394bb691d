//! Errors for text that does not parse: what is wrong, and what may have been meant.

use crate::core::error::Error;
use crate::core::notation::parser::{Expected, Parser};
use crate::core::notation::scanner::{Scanner, continues_a_word};
use crate::core::notation::syntax::{Function, Node, Syntax, WrittenRoll};

const LONGEST_QUOTED_NAME: usize = 100;

impl Parser<'_> {
    /// The error for finding something other than `expected` next.
    pub fn unexpected(&mut self, expected: Expected) -> Error {
        let spaces_start = self.scanner.position;
        self.scanner.skip_spaces();
        let here = self.scanner.position;
        let is_unended =
            expected == Expected::Semicolon && (self.scanner.peek().is_none() || self.eat_head());
        self.scanner.position = here;
        let scanner = &self.scanner;
        let reason = match (expected, scanner.ahead()) {
            _ if is_unended => return scanner.error(spaces_start, "a semicolon must end this definition"),
            (Expected::Closing(_) | Expected::MoreFaces(_), []) => "a bracket is not closed",
            (Expected::Faces, ['0'..='9' | '(', ..]) => {
                return scanner.suggesting(spaces_start..here, "no space may follow the d", &[""]);
            }
            (Expected::MoreFaces(_), ['.' | '/' | '%', ..]) => {
                "a face must be a whole number; its chance follows a colon and uses a decimal point, as in d[0:92.5%, 1:0.075]"
            }
            (Expected::MoreFaces(bracket), _) => &format!("a comma, .. or {bracket} is missing"),
            (Expected::Faces, _) => {
                "the faces are missing: write d6, d%, dF or d[1,2,3], or put d{1,2,3} in quotes"
            }
            (Expected::Number, _) => "a whole number is missing",
            (Expected::Division, _) => "floor and ceil take one division, as in ceil((2d6+1)/2)",
            (_, ['^' | '*', ..]) => {
                "powers are not supported; write the number in plain digits, or as in 1e9"
            }
            (Expected::Operand, ['+' | '-', ..]) => "one sign is enough",
            (Expected::Operand, _) => "a number or dice such as 2d6 are missing",
            (_, ['a', 'd', 'v', ..] | ['d', 'i', 's', ..]) => ADVANTAGE,
            (_, ['a'..='z', ..]) if let Some(error) = self.bare_label(spaces_start) => return error,
            (_, ['0'..='9' | 'd' | '(', ..]) => return self.missing_operator(spaces_start),
            (_, [sign @ ('&' | '|'), second, rest @ ..]) if second == sign => {
                let end = here + 2 + rest.iter().take_while(|&&next| next == ' ').count();
                let word = if *sign == '&' { " and " } else { " or " };
                return scanner.rewriting(here, spaces_start..end, "conditions are joined by words", &[word]);
            }
            (_, ['&' | '|', ..]) => "give one roll, or join conditions with and/or, as in r=2d6; r=7 or r=11",
            (_, ['k' | 'c' | 'r' | '!', rest @ ..]) if !matches!(rest, [_, 'a'..='z', ..]) => {
                "this modifier must follow a roll directly, as in 4d6k3, 3d6! or 5d10cs>=8; a name or a bracket takes only kh, kl, dh, dl and cs"
            }
            (_, [';', ..]) => "a semicolon can only end the definition of a name, as in r=d20; r+r",
            (_, ['.' | ',' | '_' | 'e', ..]) => {
                "numbers in an expression must be whole, and written in plain digits"
            }
            (Expected::Closing(_), [')' | ']' | '}', ..]) => {
                "this bracket does not match the one that is open"
            }
            (_, [')' | ']' | '}', ..]) => "this bracket was never opened",
            _ => "this is not dice notation; expected an operator such as +, - or *, as in 2d6+1d8-3",
        };
        scanner.error(here, reason)
    }

    /// The error for `1d8 slashing`, if a kind of damage comes next. Other words may change the roll, as in
    /// `1d6 per level`, so they are not offered as labels.
    fn bare_label(&self, value_end: usize) -> Option<Error> {
        let ahead =
            String::from_iter(self.scanner.ahead().iter().take_while(|next| matches!(next, 'a'..='z' | ' ')));
        let is_damage = |word| DAMAGE.split(' ').any(|known| known == word);
        let (start, end) = (self.scanner.position, self.scanner.position + ahead.trim_end().len());
        let label = || format!("[{}]", self.scanner.text(start..end));
        let reason = "a word after a roll is a label, and goes in square brackets";
        let names_damage = ahead.split_whitespace().all(is_damage);
        names_damage.then(|| self.scanner.rewriting(start, value_end..end, reason, &[label()]))
    }

    fn missing_operator(&self, value_end: usize) -> Error {
        let (scanner, here) = (&self.scanner, self.scanner.position);
        // `1 d8` and `4d6kh 3` are probably one roll; `2d6 3` and `4d6 d4` are not.
        let before = scanner.text(0..value_end).to_lowercase();
        let follows_count = !before
            .trim_end_matches(|last: char| last.is_ascii_digit())
            .ends_with(|last: char| last.is_alphabetic() || "%]}!=".contains(last));
        let joins = if scanner.sees("d") { follows_count } else { before.ends_with(['h', 'l']) };
        if joins {
            let reason = "a space splits this roll, or else an operator is missing";
            return scanner.suggesting(value_end..here, reason, &["", "+"]);
        }
        scanner.error(here, "an operator is missing; if a shell has changed the expression, put it in quotes")
    }

    /// The error for an undefined `word`, which starts at `start`.
    pub fn unknown_name(&mut self, start: usize, word: &str) -> Error {
        let (written, end) = (self.scanner.since(start), self.scanner.position);
        let shown = if end - start > LONGEST_QUOTED_NAME { "NAME" } else { &written };
        let before = self.scanner.text(0..start);
        self.scanner.position = start;
        let is_head = self.eat_head() && !self.scanner.sees("=");
        self.scanner.position = end;
        let reason = match word {
            _ if is_head
                && word != "d"
                && (before.trim_end().is_empty() || before.trim_end().ends_with(';')) =>
            {
                Some("this defines a name, but nothing follows; add a semicolon and the roll to count")
            }
            _ if is_head && !self.defining.is_empty() && before.trim_end().ends_with('=') => {
                Some("a function's own names go in brackets with its value, as in swing()=(r=d20; r+r)")
            }
            "d" => return self.unexpected(Expected::Faces),
            "adv" | "advantage" | "dis" | "disadvantage" => Some(ADVANTAGE),
            "not" => Some("not takes its condition in brackets, as in r=d6; not(r=1 or r=2)"),
            "again" => Some(
                "again can only be used inside a loop, in the same function or argument, as in loop(r=d6; if(r=1, again, r))",
            ),
            _ if self.scanner.sees("(") && !self.scanner.sees("()") => Some(&*format!(
                "{shown} is not a function; define it first, as in {shown}(n)=(n)d6; ... The built-in {FUNCTIONS}"
            )),
            _ => None,
        };
        if let Some(error) = reason
            .map(|reason| self.scanner.error(start, reason))
            .or_else(|| self.unspaced_modifier(start, word))
        {
            return error;
        }
        let is_die = |rest: &str| {
            Scanner::new(rest).sees_dice()
                || rest.strip_prefix('d').is_some_and(|faces| self.has_value(faces))
        };
        if let Err(error) = self.check_bare_name(start, is_die) {
            return error;
        } else if word.starts_with('d')
            && let Err(error) = self.check_bare_name(start + 1, str::is_empty)
        {
            return error;
        }
        let uses_names = self.outside.is_open || !self.scope.is_empty() || !self.mentions.is_empty();
        let reason = if uses_names || self.scanner.holds_dice(0..self.scanner.len()) {
            format!("the name {shown} has no value; define it first, as in {shown}=3; ...")
        } else {
            format!("{shown} is not dice such as 2d6, and has no value as a name")
        };
        self.scanner.error(start, &reason)
    }

    /// Refuses `nd6` and `2dn`: a defined name at `start`, if the rest of its word `may_follow` it.
    pub fn check_bare_name(&self, start: usize, may_follow: impl Fn(&str) -> bool) -> Result<(), Error> {
        let letters =
            (start..).map_while(|position| self.scanner.at(position).filter(|&next| continues_a_word(next)));
        let word = String::from_iter(letters.take(2 * LONGEST_QUOTED_NAME)).to_lowercase();
        let Some(name) = self.leading_name(&word, may_follow) else { return Ok(()) };
        let place = start..self.scanner.len().min(start + name.chars().count());
        let reason = "a name that gives the number of dice or of faces must be in brackets";
        Err(self.scanner.suggesting(place, reason, &[format!("({name})")]))
    }

    /// The longest name with a value that starts `word`, if the rest of the word `may_follow` it.
    pub fn leading_name<'w>(&self, word: &'w str, may_follow: impl Fn(&str) -> bool) -> Option<&'w str> {
        let ends = (1..=word.len().min(LONGEST_QUOTED_NAME)).rev().filter(|&end| word.is_char_boundary(end));
        ends.filter(|&end| may_follow(&word[end..])).map(|end| &word[..end]).find(|name| self.has_value(name))
    }

    /// Refuses `cs>=tn` and `cs>= (tn)`. The scanner is just past the sign.
    pub fn check_test_number(&mut self) -> Result<(), Error> {
        let start = self.scanner.position;
        self.scanner.skip_spaces();
        let reason = "a name in a test must be in brackets, with no space before them";
        if self.scanner.position > start && self.scanner.sees("(") {
            return Err(self.scanner.suggesting(start..self.scanner.position, reason, &[""]));
        }
        if self.scanner.word().is_some() {
            let bracketed = format!("({})", self.scanner.since(start).trim());
            return Err(self.scanner.suggesting(start..self.scanner.position, reason, &[bracketed]));
        }
        Ok(())
    }

    /// Refuses a repeated or misordered modifier after those of `roll`.
    pub fn check_further_modifier(&mut self, roll: &WrittenRoll) -> Result<(), Error> {
        let end = self.scanner.position;
        self.check_unequal(roll.count.position)?;
        let reason = if self.reroll()?.is_some() {
            "a roll takes only one reroll; to match several faces, write ro<=2 or ro[1,6]"
        } else if self.scanner.sees("!") || self.clamp()? != Default::default() {
            "tools disagree on what this order means; a roll takes either one ! or min/max (min first), before any keep. For another order use brackets, as in d(d6min2)!"
        } else if self.scoring(None)?.is_some() {
            "a roll takes one of kh, kl, dh, dl and cs, or both dh and dl; for more, use brackets, as in (4d6kh3)cs>=4"
        } else {
            return Ok(());
        };
        Err(self.scanner.error(end, reason))
    }

    pub fn check_arguments(&self, position: usize, function: Function, given: usize) -> Result<(), Error> {
        let wanted = match function {
            Function::Max | Function::Min if given < 2 => {
                "two or more values; the highest die of a roll is 4d6kh1"
            }
            Function::Abs if given != 1 => "one value",
            Function::Not if given != 1 => "one condition",
            Function::Mod if given != 2 => "two values, as in mod(3d6,2)",
            Function::If if given != 3 => "a comparison and two values, as in if(d20>=13, 2d6, 0)",
            _ => return Ok(()),
        };
        Err(self.scanner.error(position, &format!("{} takes {wanted}", function.name())))
    }

    /// Refuses an operand of `and` or `or` that is not a condition.
    pub fn check_side(&self, word: &str, side: &Node) -> Result<(), Error> {
        if side.may_be_condition() {
            return Ok(());
        }
        let reason = format!("each side of \"{word}\" must be a comparison, as in r=2d6; r=7 or r=11");
        Err(self.scanner.error(side.position, &reason))
    }

    /// Refuses a first argument of `if` or `not` that is not a condition.
    pub fn check_condition(&self, function: Function, condition: &Node) -> Result<(), Error> {
        let (place, example) = match function {
            Function::Not => ("argument of not", "not(d20>=13)"),
            _ => ("first argument of if", "if(d20>=13, 2d6, 0)"),
        };
        let mut reason =
            format!("the {place} must be a comparison, or several joined by and/or, as in {example}");
        if condition.may_be_condition() {
            return Ok(());
        } else if matches!(&condition.result().kind, Syntax::Roll(roll, _) if roll.explosion.is_some()) {
            reason += "; d8!>=4 says which faces explode, and (d8!)>=4 compares";
        }
        Err(self.scanner.error(condition.position, &reason))
    }
}

const FUNCTIONS: &str = "functions are max, min, abs, mod, if, case, not, floor, ceil, matching, sets, straight, each, pairs, draw and loop";
const ADVANTAGE: &str = "there is no keyword for advantage; write 2d20kh, or 2d20kl for disadvantage";
const DAMAGE: &str = "acid bashing bleed bludgeoning cold crushing cutting damage electric electricity energy fire force \
    healing holy ice impaling lightning magic magical mental necrotic physical piercing poison psychic radiant \
    slashing sonic thunder";
