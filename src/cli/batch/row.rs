//! Turns the cells of a row into the request that flags would make.

use clap::ValueEnum;

use super::cells::{Cells, Separator};
use super::header::{Field, Header};
use super::place::Place;
use crate::Dice;
use crate::cli::expect::Expectation;
use crate::cli::expression;
use crate::cli::message::excerpt;
use crate::cli::number::{self, NumberError};
use crate::cli::request::{self, Batch, Question, Request};
use crate::cli::status::Refusal;
use crate::cli::unit::Unit;

const NUMBERED: [Field; 4] = [Field::Dice, Field::Faces, Field::Target, Field::Modulus];
const EXPRESSION: [Field; 2] = [Field::Dice, Field::Target];
const WITHOUT_HEADER: &str =
    "without a header, a row is 'dice faces target [modulus]' or 'expression target'";

pub struct Row<'a> {
    pub cells: &'a Cells,
    pub header: &'a Header,
    pub place: &'a Place,
}

impl Row<'_> {
    pub fn request(&self, batch: &Batch) -> Result<Request, Refusal> {
        self.check_length()?;
        let unit = self.unit(batch)?;
        let modulus = self.number(Field::Modulus, number::modulus)?;
        if modulus.is_some() && unit != Unit::Count {
            return Err(self.bad(
                Field::Modulus,
                format!("a {} needs exact counts; leave the modulus empty", unit.name()),
            ));
        }
        let dice = self.dice(batch)?;
        let expectation = self.cell(Field::Expect).map(|text| Expectation::parse(text, unit));
        Ok(Request {
            dice,
            question: Question::Count {
                sums: self.sums()?,
                expectation: expectation.transpose().map_err(|slip| self.refuse(Field::Expect, slip))?,
            },
            units: vec![unit],
            modulus: modulus.or(batch.modulus).filter(|_| unit == Unit::Count),
            settings: batch.settings,
        })
    }

    /// Puts the file, the line and the column of `field` before `refusal`.
    pub fn refuse(&self, field: Field, refusal: Refusal) -> Refusal {
        let column = self.header.position(field).unwrap_or_default() + 1;
        refusal.at(format_args!("{}: column {column} ({})", self.place, field.names()[0]))
    }

    fn bad(&self, field: Field, message: impl Into<String>) -> Refusal {
        self.refuse(field, Refusal::bad_input(message))
    }

    /// None if the column is missing or the cell is empty.
    fn cell(&self, field: Field) -> Option<&str> {
        self.header.position(field).map(|position| self.cells.get(position)).filter(|cell| !cell.is_empty())
    }

    fn number<T>(
        &self,
        field: Field,
        read: fn(&str) -> Result<T, NumberError>,
    ) -> Result<Option<T>, Refusal> {
        let read =
            |cell| read(cell).map_err(|error| self.bad(field, format!("'{}': {error}", excerpt(cell))));
        self.cell(field).map(read).transpose()
    }

    fn check_length(&self) -> Result<(), Refusal> {
        let columns = self.header.columns.len();
        let Some(position) =
            (columns..self.cells.len()).find(|&position| !self.cells.get(position).is_empty())
        else {
            return Ok(());
        };
        let names: Vec<&str> = (0..columns).map(|position| self.header.name(position)).collect();
        let (cell, names) = (excerpt(self.cells.get(position)), excerpt(&names.join(", ")));
        Err(self.place.refuse_cell(
            position,
            format_args!(
                "'{cell}' lies past the last column ({names}); a cell that holds the separator needs quotes"
            ),
        ))
    }

    fn unit(&self, batch: &Batch) -> Result<Unit, Refusal> {
        if batch.modulus.is_some() && batch.unit != Unit::Count && self.header.position(Field::Unit).is_none()
        {
            let unit = batch.unit.name();
            return Err(Refusal::bad_input(format!(
                "--modulus has no effect, as every row is a {unit}; leave it out"
            )));
        }
        self.cell(Field::Unit).map_or(Ok(batch.unit), |name| {
            Unit::from_str(name, true).map_err(|_| {
                let names: Vec<&str> = Unit::value_variants().iter().map(|unit| unit.name()).collect();
                self.bad(
                    Field::Unit,
                    format!("'{}' is no unit; write one of {}", excerpt(name), names.join(", ")),
                )
            })
        })
    }

    fn dice(&self, batch: &Batch) -> Result<Dice, Refusal> {
        if let Some(text) = self.cell(Field::Dice).filter(|text| expression::mentions_dice(text)) {
            let dice = expression::parse(text).map_err(|refusal| self.refuse(Field::Dice, refusal))?;
            return match self.cell(Field::Faces) {
                Some(faces) => Err(self.bad(
                    Field::Faces,
                    format!(
                        "'{}' stands beside an expression, which has its own faces; leave it empty",
                        excerpt(faces)
                    ),
                )),
                None => Ok(dice),
            };
        }
        let count = self.number(Field::Dice, number::dice)?;
        let count = count.ok_or_else(|| self.bad(Field::Dice, "the cell is empty; give a number of dice or an expression, or start the line with # to skip it"))?;
        Ok(Dice::new(count, self.number(Field::Faces, number::faces)?.unwrap_or(batch.faces))?)
    }

    fn sums(&self) -> Result<std::ops::RangeInclusive<i128>, Refusal> {
        const FIELDS: [Field; 3] = [Field::Target, Field::AtLeast, Field::AtMost];
        let [target, at_least, at_most] = FIELDS.map(|field| self.number(field, number::sum));
        match (target?, at_least?, at_most?) {
            (None, None, None) => {
                let first = FIELDS.into_iter().find(|&field| self.header.position(field).is_some());
                Err(self.bad(first.unwrap_or(Field::Target), "the row asks nothing; give a sum here"))
            }
            (Some(_), at_least, at_most) if at_least.or(at_most).is_some() => Err(self.bad(
                Field::Target,
                "a target beside at-least or at-most is a second question; leave one empty",
            )),
            (target, at_least, at_most) => Ok(request::sums(target, at_least, at_most)),
        }
    }
}

/// The columns of a row in a file without a header.
pub fn positional_header(cells: &Cells) -> Header {
    Header::of_fields(if expression::mentions_dice(cells.get(0)) { &EXPRESSION } else { &NUMBERED })
}

/// Whether a file without a header would be read the way `header` says.
pub fn is_positional(header: &Header) -> bool {
    [&NUMBERED[..], &NUMBERED[..3], &EXPRESSION].iter().any(|fields| *header == Header::of_fields(fields))
}

/// Whether the cells are numbers or dice, as many as a question without a header has.
pub fn is_question(cells: &Cells) -> bool {
    let lengths = if expression::mentions_dice(cells.get(0)) { 2..=2 } else { 3..=4 };
    lengths.contains(&cells.len()) && first_word(cells).is_none()
}

/// The first cell that is filled, but with neither a number nor dice.
pub fn first_word(cells: &Cells) -> Option<usize> {
    let is_number = |cell| matches!(number::sum(cell), Ok(_) | Err(NumberError::OutOfRange(_)));
    cells.iter().position(|cell| !cell.is_empty() && !is_number(cell) && cell.parse::<Dice>().is_err())
}

/// Why a row that no header follows is no question, given its [`first_word`].
pub fn refuse_title(cells: &Cells, position: usize, place: &Place) -> Refusal {
    let cell = cells.get(position);
    let reason = if cell.contains('\0') {
        "this looks like UTF-16 without a byte order mark, or like no text at all; save the file as UTF-8"
            .into()
    } else if position == 0
        && cell.contains(|character: char| character.is_ascii_digit())
        && expression::mentions_dice(cell)
    {
        expression::parse(cell).err().map(|refusal| refusal.message).unwrap_or_default()
    } else {
        let reason = number::sum(cell).err().map(|error| error.to_string()).unwrap_or_default();
        let split = if cells.separator == Separator::COMMA && cell.contains(' ') {
            " (a row with a comma is split at commas)"
        } else {
            ""
        };
        format!("'{}': {reason}{split}", excerpt(cell))
    };
    place.refuse_cell(
        position,
        format_args!(
            "{reason}\n  a header names dice and one of target, at-least, at-most; {WITHOUT_HEADER}"
        ),
    )
}
