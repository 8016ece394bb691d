//! The rolls that one command asks about, and the keys that tell them apart.

use std::rc::Rc;

use dice_sum::{Definitions, Dice};

use super::roll_word::{Commented, has_a_die, refuse_brace_expansion};
use super::{Expectation, Given, Scan, expression, scan};
use crate::cli::output::{Cell, Column};
use crate::cli::stderr::{Refusal, Status, excerpt, printable};

pub struct Lineup {
    /// The columns that identify a roll; empty if there is a single roll.
    pub keys: Vec<Column>,
    /// Never empty.
    pub rolls: Vec<KeyedDice>,
    /// The expression as typed, or its comment, if all the rolls share one.
    pub subject: Option<String>,
}

pub struct KeyedDice {
    pub dice: Dice,
    pub keys: Vec<Cell>,
    /// The keys as one printable phrase: `2d6`, `n=3`, `d8 n=3`.
    pub title: String,
    /// The file and line, if the roll came from a batch file.
    pub place: Option<String>,
    /// The expected answer, if there is a check.
    pub expectation: Option<Rc<Expectation>>,
}

impl Lineup {
    pub fn alone(dice: Dice) -> Self {
        Self { keys: Vec::new(), rolls: vec![KeyedDice::new(dice, None, &[])], subject: None }
    }

    /// Reads `words` as one expression if they make one, or else as one expression each. Every expression
    /// gives a roll for each combination of the values in `scans`.
    pub fn of_words(words: &[String], files: Option<&Definitions>, scans: &[Scan]) -> Result<Self, Refusal> {
        let none = Definitions::default();
        let definitions = files.unwrap_or(&none);
        let apart: Vec<Commented> = words.iter().map(|word| Commented::of(word)).collect();
        let joined = Commented {
            expression: &apart.iter().map(|word| word.expression).collect::<Vec<_>>().join(" "),
            comment: apart.iter().find_map(|word| word.comment),
        };
        let is_a_roll =
            |text: &str| has_a_die(text) || (files.is_some() && text.starts_with(char::is_alphabetic));
        let could_be_several = apart.len() > 1 && apart.iter().all(|word| is_a_roll(word.expression));
        let parse = |text: &str, given: &[Given]| expression::parse(text, definitions, given);
        match expression::parse_argument(joined.expression, definitions, &scan::combination(scans, 0)) {
            Err(refusal) if refusal.status == Status::BadInput && could_be_several => {
                refuse_brace_expansion(words)?;
                Self::of_expressions(&apart, scans, parse)
            }
            dice if scans.is_empty() => {
                Ok(Self { subject: Some(printable(joined.name())), ..Self::alone(dice?) })
            }
            _ => Self::of_expressions(&[joined], scans, parse),
        }
    }

    /// The rolls of the expression with which the last file ends. They are called `name`.
    pub fn of_ending(name: &str, definitions: &Definitions, scans: &[Scan]) -> Result<Self, Refusal> {
        Self::of_expressions(&[Commented { expression: "", comment: Some(name) }], scans, |_, given| {
            let missing = "no dice were named; give an expression, or end the last --file with one, without a semicolon";
            match definitions.parse_ending(|name| scan::value_of(given, name)) {
                Some(Err(error)) => Err(expression::refusal("", error)),
                Some(Ok(dice)) if !dice.is_constant() => Ok(dice),
                _ => Err(Refusal::bad_input(missing)),
            }
        })
    }

    fn of_expressions(
        expressions: &[Commented],
        scans: &[Scan],
        parse: impl Fn(&str, &[Given]) -> Result<Dice, Refusal>,
    ) -> Result<Self, Refusal> {
        let combinations = scan::combinations(scans);
        if combinations.saturating_mul(expressions.len()) > scan::MAX_ROLLS {
            return Err(Refusal::bad_input(scan::TOO_MANY));
        }
        let are_several = expressions.len() > 1;
        let mut rolls = Vec::new();
        for written in expressions {
            for position in 0..combinations {
                let name = are_several.then(|| written.name());
                let given = scan::combination(scans, position);
                let title =
                    || Some(excerpt(&KeyedDice::title(name, &given))).filter(|title| !title.is_empty());
                let dice = parse(written.expression, &given)
                    .map_err(|refusal| title().into_iter().fold(refusal, Refusal::at))?;
                rolls.push(KeyedDice::new(dice, name, &given));
            }
        }
        check_names(scans, &rolls)?;
        let names = are_several.then_some("dice").into_iter().chain(scans.iter().map(|scan| &*scan.name));
        let subject = (!are_several).then(|| printable(expressions[0].name()));
        Ok(Self { keys: names.map(Column::key).collect(), rolls, subject })
    }
}

/// Refuses a name of `--for` that is given twice, or never used.
pub fn check_names(scans: &[Scan], rolls: &[KeyedDice]) -> Result<(), Refusal> {
    for Scan { name, .. } in scans {
        let fault = if scans.iter().filter(|scan| scan.name.to_lowercase() == name.to_lowercase()).count() > 1
        {
            "is given values twice; join them with commas"
        } else if !rolls.iter().any(|roll| roll.dice.uses(name)) {
            "is not used in any expression; as a number of dice or faces, a name needs brackets, as in '(n)d(f)'"
        } else {
            continue;
        };
        return Err(Refusal::bad_input(format!("--for: '{}' {fault}", excerpt(name))));
    }
    Ok(())
}

impl KeyedDice {
    pub fn new(dice: Dice, name: Option<&str>, given: &[Given]) -> Self {
        let values = given.iter().map(|&(_, value)| Cell::Integer(value.into()));
        let keys = name.map(|name| Cell::Typed(name.into())).into_iter().chain(values).collect();
        Self { dice, keys, title: Self::title(name, given), place: None, expectation: None }
    }

    pub fn title(name: Option<&str>, given: &[Given]) -> String {
        let settings = given.iter().map(|(name, value)| format!("{name}={value}"));
        printable(&name.map(String::from).into_iter().chain(settings).collect::<Vec<_>>().join(" "))
    }

    /// Prefixes `message` with the roll's title, if there are several rolls.
    pub fn about(&self, message: String) -> String {
        match &self.place {
            Some(place) => format!("{place}: {}: {message}", excerpt(&self.title)),
            None if self.keys.is_empty() => message,
            None => format!("{}: {message}", excerpt(&self.title)),
        }
    }
}
