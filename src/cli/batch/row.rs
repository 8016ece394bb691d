//! Reads a row's cells by their purposes.

use std::cell::RefCell;

use clap::ValueEnum;

use super::cells::RowCells;
use super::header::Header;
use super::lines::{Line, encoding_advice};
use super::purpose::Purpose;
use crate::cli::request::number::{self, NumberError};
use crate::cli::request::{Unit, has_a_die};
use crate::cli::stderr::{Refusal, excerpt};

pub struct SheetRow<'a> {
    pub header: &'a Header,
    pub line: Line,
    pub cells: RowCells,
    /// The columns that have given a name of the roll its value.
    pub read_as_names: RefCell<Vec<usize>>,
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
        Self { header, line, cells, read_as_names: RefCell::default() }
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
            && !self.read_as_names.borrow().contains(&position)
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
