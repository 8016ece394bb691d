//! Reads a row's cells by their purposes, and its dice with the names that other columns give them.

use std::collections::BTreeMap;

use clap::ValueEnum;
use dice_sum::{Dice, Error, plain_twin};
use rustc_hash::FxHashMap;

use super::cells::RowCells;
use super::header::Header;
use super::lines::{Line, encoding_advice};
use super::purpose::{Purpose, key};
use crate::cli::request::number::{self, NumberError};
use crate::cli::request::{Commented, Given, KeyedDice, Unit, expression, has_a_die};
use crate::cli::stderr::{Refusal, excerpt};

/// The most names that a roll may take from columns, which is the notation's limit on names.
const MOST_NAMES: usize = 64;

/// The dice of earlier rows, by their expression. Rows that repeat one share its trees and tables.
pub type KnownDice = FxHashMap<String, Dice>;

pub struct SheetRow<'a> {
    pub header: &'a Header,
    pub line: Line,
    pub cells: RowCells,
    /// The words of the dice that are also the names of columns, with the positions of those.
    mentioned: BTreeMap<String, &'a [usize]>,
}

impl<'a> SheetRow<'a> {
    /// Refuses a cell past the last column, and one that is read but did not decode.
    pub fn check(header: &Header, line: &Line, cells: &RowCells) -> Result<(), Refusal> {
        for (position, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            if position >= header.purposes.len() {
                let name = |position: usize| {
                    header.purposes[position].map_or(header.names.get(position), |known| known.name())
                };
                let names = excerpt(&(0..header.purposes.len()).map(name).collect::<Vec<_>>().join(", "));
                let remedy = "a cell that holds the separator needs quotes";
                let message = format!("'{}' lies past the last column ({names}); {remedy}", excerpt(cell));
                return Err(line.refuse_cell(position, message));
            } else if !header.is_text(position) {
                decoded(line, cells, position)?;
            }
        }
        Ok(())
    }

    pub fn new(header: &'a Header, line: Line, cells: RowCells) -> Self {
        let mut row = Self { header, line, cells, mentioned: BTreeMap::new() };
        if let Some(dice) = row.cell(Purpose::Dice).filter(|_| !header.by_name.is_empty()) {
            let text = lower_case(Commented::of(dice).expression);
            let words = text
                .split(|next| !continues_a_word(next))
                .filter(|word| word.starts_with(char::is_alphabetic));
            let named = words
                .filter_map(|word| header.by_name.get(&key(word)).map(|columns| (word.into(), &columns[..])));
            row.mentioned = named.collect();
        }
        row
    }

    /// None if the column is missing or the cell is empty.
    pub fn cell(&self, purpose: Purpose) -> Option<&str> {
        self.header.position(purpose).map(|position| self.cells.get(position)).filter(|cell| !cell.is_empty())
    }

    /// The position of the cell under `name`, if it is filled.
    pub fn name_position(&self) -> Option<usize> {
        let position = self.header.by_name.get("name")?[0];
        (self.header.is_text(position) && !self.cells.get(position).is_empty()).then_some(position)
    }

    pub fn number<T>(
        &self,
        purpose: Purpose,
        read: fn(&str) -> Result<T, NumberError>,
    ) -> Result<Option<T>, Refusal> {
        let read =
            |cell| read(cell).map_err(|error| self.bad(purpose, format!("'{}': {error}", excerpt(cell))));
        self.cell(purpose).map(read).transpose()
    }

    /// `cases.csv:7: column 2 (dice)`.
    pub fn place_of(&self, purpose: Purpose) -> String {
        match self.header.position(purpose) {
            Some(position) => format!("{}: column {} ({})", self.line, position + 1, purpose.name()),
            None => self.line.to_string(),
        }
    }

    pub fn bad(&self, purpose: Purpose, message: impl Into<String>) -> Refusal {
        Refusal::bad_input(message).at(self.place_of(purpose))
    }

    /// Whether the cell at `position` is filled, and nothing reads it.
    pub fn ignores(&self, position: usize) -> bool {
        self.header.purposes[position].is_none()
            && !self.cells.get(position).is_empty()
            && !self.mentioned.values().any(|columns| columns.contains(&position))
    }

    /// Refuses an ignored cell whose name and value both suggest a purpose that the row `lacks`.
    pub fn refuse_lookalike(&self, lacks: impl Fn(Purpose) -> bool) -> Result<(), Refusal> {
        for &(position, purpose) in &self.header.lookalikes {
            let cell = self.cells.get(position);
            let is_numeric = || has_digit(cell) || has_a_die(cell);
            let is_value = if purpose == Purpose::Unit { unit(cell).is_some() } else { is_numeric() };
            if is_value && self.ignores(position) && lacks(purpose) {
                let (name, meant) = (excerpt(self.header.names.get(position)), purpose.name());
                let message = format!(
                    "'{name}' is not read, but looks like the {meant} column; call it {meant}, or give it a less similar name"
                );
                return Err(self.line.refuse_cell(position, message));
            }
        }
        Ok(())
    }

    /// Parses `expression`, the row's dice. Its names take their values from `scanned`, or else from columns.
    pub fn parse(&self, expression: &str, scanned: &[Given], known: &mut KnownDice) -> Result<Dice, Refusal> {
        if !(scanned.is_empty() && self.mentioned.is_empty()) {
            return self.parse_afresh(expression, scanned);
        } else if let Some(dice) = known.get(expression) {
            return Ok(dice.clone());
        }
        self.parse_afresh(expression, &[]).inspect(|dice| _ = known.insert(expression.into(), dice.clone()))
    }

    fn parse_afresh(&self, expression: &str, scanned: &[Given]) -> Result<Dice, Refusal> {
        if self.mentioned.len() > MOST_NAMES {
            return Err(self.bad(Purpose::Dice, "a roll can take at most 64 names from columns"));
        } else if self.mentioned.contains_key("df") && self.value("df").is_ok() {
            let message = "dF is a Fudge die, but also a column; write 1dF for the die, or rename the column";
            return Err(self.bad(Purpose::Dice, message));
        }
        let is_free = |name: &&String| !scanned.iter().any(|given| given.0.to_lowercase() == **name);
        let from_columns =
            self.mentioned.keys().filter(is_free).filter_map(|name| Some((&**name, self.value(name).ok()?)));
        let given: Vec<Given> = scanned.iter().copied().chain(from_columns).collect();
        Dice::parse_with(expression, &given).map_err(|error| {
            // A bad cell matters only if its name is what the parser missed. The word may be a label.
            let at_fault = word_at(expression, &error)
                .filter(|word| self.mentioned.contains_key(word) && is_free(&word));
            at_fault.and_then(|name| self.value(&name).err()).unwrap_or_else(|| {
                let refusal = expression::refusal(expression, error);
                let title = (!scanned.is_empty()).then(|| excerpt(&KeyedDice::title(None, scanned)));
                title.into_iter().fold(refusal, Refusal::at).at(self.place_of(Purpose::Dice))
            })
        })
    }

    /// The whole number in the column called `name`, which the dice mention.
    fn value(&self, name: &str) -> Result<i64, Refusal> {
        let columns = self.mentioned[name];
        let position = columns[columns.len() - 1];
        let cell = self.cells.get(position);
        let fault = match (self.header.purposes[position], number::constant(cell)) {
            (Some(purpose), _) => {
                format!("that names the {} column; rename it in the header and in the dice", purpose.name())
            }
            _ if columns.len() > 1 => "two columns have that name; rename one".into(),
            (_, Ok(value)) => return Ok(value),
            _ if cell.is_empty() => "its cell is empty; give a whole number, such as 0".into(),
            (_, Err(error)) => {
                format!("its cell holds '{}': {error}", excerpt(decoded(&self.line, &self.cells, position)?))
            }
        };
        Err(self.line.refuse_cell(position, format_args!("the dice use {}, but {fault}", excerpt(name))))
    }

    /// Refuses a filled `faces` cell, in a row whose dice are an expression.
    pub fn refuse_faces(&self) -> Result<(), Refusal> {
        let Some(faces) = self.cell(Purpose::Faces).map(excerpt) else { return Ok(()) };
        let message = format!(
            "'{faces}' does not go with an expression, which has its own faces; leave this cell empty"
        );
        Err(self.bad(Purpose::Faces, message))
    }
}

/// The cell at `position`, unless it did not decode.
pub fn decoded<'a>(line: &Line, cells: &'a RowCells, position: usize) -> Result<&'a str, Refusal> {
    let cell = cells.get(position);
    let refuse =
        |advice| line.refuse_cell(position, format_args!("'{}' did not decode{advice}", excerpt(cell)));
    encoding_advice(cell).map(refuse).map_or(Ok(cell), Err)
}

/// The whole word at which `error` points, unless it is called as a function.
fn word_at(expression: &str, error: &Error) -> Option<String> {
    let Error::Notation { position, .. } = *error else { return None };
    let text = lower_case(expression);
    let (before, rest) = text.split_at(text.char_indices().nth(position)?.0);
    let (word, after) = rest.split_at(rest.find(|next| !continues_a_word(next)).unwrap_or(rest.len()));
    (!before.ends_with(continues_a_word) && !after.starts_with('(')).then(|| word.into())
}

fn continues_a_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn lower_case(text: &str) -> String {
    text.chars().map(plain_twin).flat_map(|letter| letter.to_lowercase().next()).collect()
}

pub fn unit(cell: &str) -> Option<Unit> {
    Unit::from_str(&number::normalised(cell), false).ok()
}

/// Whether a cell is empty or a lone dash.
pub fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "‐" | "‑" | "‒" | "–" | "—" | "―" | "−" | "－")
}

pub fn has_digit(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
}
