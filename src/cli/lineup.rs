//! The rolls that one command asks about, and the keys that tell them apart.

use std::collections::HashSet;

use super::expression;
use super::message::{excerpt, for_shell, printable};
use super::output::table::{Cell, Column};
use super::status::{Refusal, Status};
use crate::Dice;
use crate::core::plain_twin;

pub const MAX_ROLLS: usize = 10_000;

pub struct Lineup {
    /// What each row starts with; none for a roll that stands alone.
    pub keys: Vec<Column>,
    /// One or more.
    pub rolls: Vec<KeyedDice>,
    /// What the keys do not say: the expression, if there is only one.
    pub subject: Option<String>,
}

pub struct KeyedDice {
    pub dice: Dice,
    pub keys: Vec<Cell<'static>>,
    /// The keys in a phrase that is safe to print: `2d6`, `n=3`, `d8 n=3`.
    pub title: String,
}

/// An expression, and the `# comment` that names it.
#[derive(Clone, Copy)]
struct Commented<'a> {
    expression: &'a str,
    comment: &'a str,
}

impl Lineup {
    pub fn alone(dice: Dice) -> Self {
        Self {
            keys: Vec::new(),
            rolls: vec![KeyedDice { dice, keys: Vec::new(), title: String::new() }],
            subject: None,
        }
    }

    /// One roll if `words` make one expression, or else a roll for each.
    pub fn of_words(words: &[String]) -> Result<Self, Refusal> {
        let apart: Vec<Commented> = words.iter().map(|word| Commented::of(word)).collect();
        let expression = apart.iter().map(|word| word.expression).collect::<Vec<_>>().join(" ");
        let could_be_several = apart.len() > 1 && apart.iter().all(|word| has_a_die(word.expression));
        match expression::parse_argument(&expression) {
            Ok(dice) => {
                let comment = apart.iter().map(|word| word.comment).find(|comment| !comment.is_empty());
                Ok(Self { subject: comment.map(printable), ..Self::alone(dice) })
            }
            Err(refusal) if refusal.status == Status::BadInput && could_be_several => {
                refuse_a_shells_doing(words)?;
                Self::of_expressions(&apart)
            }
            Err(refusal) => Err(refusal),
        }
    }

    fn of_expressions(expressions: &[Commented]) -> Result<Self, Refusal> {
        if expressions.len() > MAX_ROLLS {
            return Err(Refusal::bad_input("a command takes 10,000 rolls at most; for more, use --batch"));
        }
        let roll = |word: &Commented| {
            let (keys, title) = (vec![Cell::Typed(word.name().into())], printable(word.name()));
            Ok(KeyedDice { dice: expression::parse(word.expression)?, keys, title })
        };
        let rolls = expressions.iter().map(roll).collect::<Result<_, Refusal>>()?;
        Ok(Self { keys: vec![Column::key("dice")], rolls, subject: None })
    }
}

impl KeyedDice {
    /// Says which roll `message` is about, if there are several.
    pub fn about(&self, message: String) -> String {
        if self.keys.is_empty() { message } else { format!("{}: {message}", excerpt(&self.title)) }
    }
}

impl<'a> Commented<'a> {
    fn of(word: &'a str) -> Self {
        let mut in_label = false;
        let starts_the_comment = |character| {
            let character = plain_twin(character);
            in_label = character == '[' || (in_label && character != ']');
            character == '#' && !in_label
        };
        let (expression, comment) = word.split_once(starts_the_comment).unwrap_or((word, ""));
        Self { expression, comment: comment.trim() }
    }

    fn name(self) -> &'a str {
        if self.comment.is_empty() { self.expression.trim() } else { self.comment }
    }
}

/// Whether `word` has a `d` with faces after it. Its other faults are then best shown in it alone.
fn has_a_die(word: &str) -> bool {
    let word: String = word.chars().map(plain_twin).collect();
    word.split('d')
        .skip(1)
        .any(|faces| faces.starts_with(|first: char| first.is_ascii_digit() || "%f([{".contains(first)))
}

/// A shell makes several words of `d{1,2,2}` and of `{d12,d10}kh1`, which are each one roll.
fn refuse_a_shells_doing(words: &[String]) -> Result<(), Refusal> {
    let mut seen = HashSet::new();
    if let Some(word) = words.iter().find(|word| !seen.insert(*word)) {
        return Err(Refusal::bad_input(format!(
            "'{}' is named twice. A shell makes that of faces such as d{{1,2,2}}: put them in quotes, or write d[1,2,2]",
            excerpt(word)
        )));
    }
    let (dice, keeps): (Vec<&str>, HashSet<&str>) =
        words.iter().map_while(|word| single_die_and_keep(word)).unzip();
    if dice.len() == words.len()
        && let [keep] = Vec::from_iter(keeps)[..]
    {
        let group = for_shell(&format!("{{{}}}{keep}", dice.join(",")));
        return Err(Refusal::bad_input(format!(
            "each of these keeps or drops among one die. A shell makes that of a group: put it in quotes, as in {group}"
        )));
    }
    Ok(())
}

/// `d12` and `kh2`, of `d12kh2`.
fn single_die_and_keep(word: &str) -> Option<(&str, &str)> {
    let faces = word.strip_prefix('1').unwrap_or(word).strip_prefix(['d', 'D'])?;
    let keep =
        faces.trim_start_matches(|character: char| character.is_ascii_digit() || "%fF!".contains(character));
    keep.starts_with(['k', 'K', 'd', 'D']).then(|| word.split_at(word.len() - keep.len()))
}
