//! The separator and columns of a file, once they are known, and the rows that follow.

use super::cells::{Cells, Separator};
use super::header::{self, ColumnName, Field, Header};
use super::headerless;
use super::lines::Listener;
use super::place::Place;
use super::row::QuestionRow;
use crate::cli::message::excerpt;
use crate::cli::status::Refusal;

pub const SECOND_HEADER: &str =
    "this header differs from the columns of the rows above; a file has one order of columns";

pub struct Layout {
    pub header: Header,
    pub origin: Origin,
    cells: Cells,
    /// Columns without a name that have not been reported, as they have been empty so far.
    unnamed: Vec<usize>,
    /// The position of the column called `name`.
    row_names: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Header,
    Comment,
    /// No header: each row's first cell tells its columns.
    Positions,
}

#[derive(PartialEq, Eq)]
pub enum RowKind {
    Question,
    /// An empty row, a comment, a title or a header.
    Aside,
}

impl Layout {
    /// `cells` are the header's own.
    pub fn new(
        header: Header,
        cells: Cells,
        origin: Origin,
        place: &Place,
        listener: &mut impl Listener,
    ) -> Result<Self, Refusal> {
        header.check(&cells, place)?;
        let mut unnamed = Vec::new();
        for (position, name) in cells.iter().enumerate() {
            match header.columns[position] {
                ColumnName::Known(_) => {}
                ColumnName::Ignored(_) if name.is_empty() => unnamed.push(position),
                ColumnName::Ignored(_) => {
                    listener.notice(format!("{place}: ignoring column {}, '{}'", position + 1, excerpt(name)))
                }
            }
        }
        let row_names = cells.iter().position(|name| header::is_same_name(name, "name"));
        Ok(Self { header, origin, cells, unnamed, row_names })
    }

    pub fn without_header(cells: Cells) -> Self {
        Self {
            header: headerless::columns(&cells),
            origin: Origin::Positions,
            cells,
            unnamed: Vec::new(),
            row_names: None,
        }
    }

    pub fn separator(&self) -> Separator {
        self.cells.separator
    }

    /// The row that was read last.
    pub fn row<'a>(&'a self, place: &'a Place) -> QuestionRow<'a> {
        let name = self.row_names.map_or("", |position| self.cells.get(position));
        QuestionRow { name, cells: &self.cells, header: &self.header, place }
    }

    pub fn read(
        &mut self,
        text: &str,
        place: &Place,
        listener: &mut impl Listener,
    ) -> Result<RowKind, Refusal> {
        // A lone " that means "as above" opens a quoted cell, which the next such mark closes.
        if text.contains('\n') && text.lines().filter(|line| self.could_stand_alone(line)).count() > 1 {
            listener.notice(format!(
                "{place}: a quoted cell takes in lines that look like rows; they are not answered"
            ));
        }
        let Self { cells, header, origin, unnamed, .. } = self;
        cells.split(text);
        if let Some(position) = cells.stray.filter(|&position| !header.is_text(position)) {
            return Err(
                place.refuse_cell(position, "text follows a closing quote; put the whole cell in quotes")
            );
        }
        // A spreadsheet quotes a comment that holds a comma.
        if cells.len() == 0 || (cells.len() == 1 && cells.get(0).starts_with("# ")) {
            return Ok(RowKind::Aside);
        }
        if *origin == Origin::Positions {
            *header = headerless::columns(cells);
        }
        // No name of a column has a digit, so most rows need no closer look.
        if !has_digit(cells.get(header.position(Field::Dice).unwrap_or_default()))
            && let Some(again) = Header::read(cells)
        {
            let is_repeat = again == *header && *origin != Origin::Positions;
            return if is_repeat { Ok(RowKind::Aside) } else { Err(place.refuse(SECOND_HEADER)) };
        }
        for position in unnamed.extract_if(.., |position| !cells.get(*position).is_empty()) {
            listener.notice(format!("{place}: ignoring column {}, which has no name", position + 1));
        }
        Ok(RowKind::Question)
    }

    /// Whether `line` looks like a question, its quotes aside.
    pub fn could_stand_alone(&mut self, line: &str) -> bool {
        self.cells.split(&line.replace('"', ""));
        let is_filled =
            |field| self.header.position(field).is_some_and(|position| has_digit(self.cells.get(position)));
        is_filled(Field::Dice) && Field::SUMS.into_iter().any(is_filled)
    }
}

fn has_digit(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
}
