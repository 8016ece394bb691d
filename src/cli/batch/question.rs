//! Makes the same request of a row in a file of questions that flags would.

use std::ops::RangeInclusive;
use std::rc::Rc;

use clap::ValueEnum;
use dice_sum::Dice;

use super::names::RollReader;
use super::purpose::{Purpose, is_same_name};
use super::row::{self, SheetRow};
use crate::cli::request::{
    self, AnswerKind, AskedEvent, DEFAULT_FACES, Expectation, Layout, Lineup, Question, QuestionFile,
    Request, Unit, expression, number,
};
use crate::cli::stderr::{Refusal, excerpt};

pub fn request(row: &SheetRow, file: &QuestionFile, reader: &mut RollReader) -> Result<Request, Refusal> {
    let (unit, dice) = (unit(row, file)?, dice(row, file, reader)?);
    let unit = unit.unwrap_or(if dice.has_counts() { Unit::Count } else { Unit::Probability });
    row.refuse_lookalike(|purpose| match purpose {
        Purpose::Modulus => file.modulus.is_none() && unit.is_whole(),
        Purpose::Unit => file.unit.is_none(),
        _ => purpose == Purpose::Expect,
    })?;
    let modulus = row.number(Purpose::Modulus, number::modulus)?;
    if modulus.is_some() && !unit.is_whole() {
        let message =
            format!("a {} needs exact counts; leave the modulus empty, or ask for a residue", unit.name());
        return Err(row.bad(Purpose::Modulus, message));
    }
    let modulus = modulus.or(file.modulus).filter(|_| unit.is_whole());
    if modulus.is_none() && unit == Unit::Residue {
        return Err(row.bad(Purpose::Unit, "a residue needs a modulus; give the row one, or give --modulus"));
    }
    let question = Question::Count(AskedEvent::SumIn(sums(row)?));
    let mut lineup = Lineup::alone(dice);
    if let Some(text) = row.cell(Purpose::Expect) {
        let expected = Expectation::parse(text, AnswerKind::Unit(unit));
        lineup.rolls[0].expectation =
            Some(Rc::new(expected.map_err(|refusal| refusal.at(row.place_of(Purpose::Expect)))?));
    }
    Ok(Request {
        lineup,
        question,
        units: vec![unit],
        modulus,
        settings: file.settings,
        layout: Layout::default(),
    })
}

/// The row's unit; none if neither the row nor a flag names one.
fn unit(row: &SheetRow, file: &QuestionFile) -> Result<Option<Unit>, Refusal> {
    if let Some(unit) = file.unit.filter(|unit| !unit.is_whole())
        && file.modulus.is_some()
        && row.header.position(Purpose::Unit).is_none()
    {
        return Err(Refusal::bad_input(format!(
            "--modulus has no effect, as every row is a {}; leave it out, or use --as residue",
            unit.name()
        )));
    }
    let Some(name) = row.cell(Purpose::Unit) else { return Ok(file.unit) };
    row::unit(name).map(Some).ok_or_else(|| {
        let names: Vec<&str> = Unit::value_variants().iter().map(|unit| unit.name()).collect();
        let (name, names) = (excerpt(name), names.join(", "));
        row.bad(Purpose::Unit, format!("'{name}' is not a unit; write one of {names}"))
    })
}

fn dice(row: &SheetRow, file: &QuestionFile, reader: &mut RollReader) -> Result<Dice, Refusal> {
    let has_names = |text: &str| {
        expression::has_a_word(text) && row.cell(Purpose::Faces).is_none() && number::dice(text).is_err()
    };
    if let Some(text) =
        row.cell(Purpose::Dice).filter(|text| expression::mentions_dice(text) || has_names(text))
    {
        let dice = reader.parse(row, text, &[]).map_err(|fault| fault.refusal)?;
        let dice = expression::refuse_constant(text, dice)
            .map_err(|refusal| refusal.at(row.place_of(Purpose::Dice)))?;
        return row.refuse_faces().map(|()| dice);
    }
    let empty =
        "the cell is empty; give a number of dice or an expression, or start the line with # to skip it";
    let count = row.number(Purpose::Dice, number::dice)?.ok_or_else(|| row.bad(Purpose::Dice, empty))?;
    let faces = row.number(Purpose::Faces, number::faces)?.or(file.faces);
    if faces.is_none() {
        row.refuse_lookalike(|purpose| purpose == Purpose::Faces)?;
        if row.header.names.iter().any(|name| is_same_name(name, "expression")) {
            let message = format!(
                "this may be a number of dice or a constant; write {count}d{DEFAULT_FACES} for the dice, or d[{count}] for the constant"
            );
            return Err(row.bad(Purpose::Dice, message));
        }
    }
    Ok(Dice::new(count, faces.unwrap_or(DEFAULT_FACES))?)
}

fn sums(row: &SheetRow) -> Result<RangeInclusive<i128>, Refusal> {
    let [target, at_least, at_most] = Purpose::SUMS.map(|purpose| row.number(purpose, number::sum));
    match (target?, at_least?, at_most?) {
        (None, None, None) => {
            let first = Purpose::SUMS.into_iter().find(|&purpose| row.header.position(purpose).is_some());
            Err(row.bad(first.unwrap_or(Purpose::Target), "the row asks nothing; give a sum here"))
        }
        (Some(_), at_least, at_most) if at_least.or(at_most).is_some() => Err(row.bad(
            Purpose::Target,
            "a target beside at-least or at-most is a second question; leave one empty",
        )),
        (target, at_least, at_most) => Ok(request::sums(target, at_least, at_most)),
    }
}
