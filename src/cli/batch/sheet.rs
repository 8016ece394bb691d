//! Finds the questions in a file, among its header, titles, comments and empty rows.

use anyhow::Result;

use super::cells::{Cells, Separator};
use super::comment;
use super::header::{Field, Header};
use super::headerless;
use super::layout::{Layout, Origin, RowKind};
use super::lines::{Lines, Listener};
use super::place::Place;
use super::row::QuestionRow;
use crate::cli::status::Refusal;

/// So many titles are remembered, to be skipped again in files joined with `cat`.
const REMEMBERED_TITLES: usize = 4;

pub struct Sheet {
    lines: Lines,
    /// The row that was read last, and where it starts.
    text: String,
    place: Place,
    /// From a `sep=;` line.
    declared: Option<Separator>,
    titles: Vec<String>,
    /// What is wrong with the rows so far, should no header follow them.
    unless_header: Option<Refusal>,
    /// Known from the header or the first question on.
    layout: Option<Layout>,
    has_questions: bool,
}

impl Sheet {
    pub fn new(lines: Lines) -> Self {
        let place = Place { line: 1, ..lines.place.clone() };
        Self {
            lines,
            text: String::new(),
            place,
            declared: None,
            titles: Vec::new(),
            unless_header: None,
            layout: None,
            has_questions: false,
        }
    }

    pub fn next_row(&mut self, listener: &mut impl Listener) -> Result<Option<QuestionRow<'_>>> {
        while let Some(place) = self.lines.start_row(&mut self.text, listener)? {
            self.place = place;
            if self.read_row(listener)? == RowKind::Question {
                self.has_questions = true;
                return Ok(self.layout.as_ref().map(|layout| layout.row(&self.place)));
            }
        }
        let empty = || self.place.refuse("the file ends without a question; add a row of dice and a sum");
        if self.has_questions {
            Ok(None)
        } else {
            Err(self.unless_header.take().unwrap_or_else(empty).into())
        }
    }

    fn read_row(&mut self, listener: &mut impl Listener) -> Result<RowKind> {
        if self.text.chars().all(Separator::is_filler) {
            return Ok(RowKind::Aside);
        }
        if let Some(separator) = Separator::declared_by(&self.text) {
            self.declared = Some(separator);
            return Ok(RowKind::Aside);
        }
        let separator = self.layout.as_ref().map(Layout::separator).or(self.declared);
        if comment::is_marked(&self.text, separator) {
            self.read_comment(listener)?;
            return Ok(RowKind::Aside);
        }
        self.lines.close_quotes(&mut self.text, separator, &self.place, listener)?;
        if self.layout.is_none() {
            self.find_layout(listener)?;
        }
        let Some(layout) = &mut self.layout else { return Ok(RowKind::Aside) };
        let is_title_again = self.titles.contains(&self.text) && !layout.could_stand_alone(&self.text);
        Ok(if is_title_again { RowKind::Aside } else { layout.read(&self.text, &self.place, listener)? })
    }

    fn read_comment(&mut self, listener: &mut impl Listener) -> Result<(), Refusal> {
        comment::refuse_spreadsheet_error(&self.text, self.layout.as_ref(), &self.place)?;
        if let Some(layout) = &self.layout {
            return comment::check_among_rows(&self.text, layout, &self.place);
        }
        if let Some(comment::HeaderLine { header, cells, origin }) =
            comment::as_header(&self.text, self.declared, &self.place)?
        {
            return self.adopt(header, cells, origin, listener);
        }
        self.unless_header =
            self.unless_header.take().or_else(|| comment::misses_being_header(&self.text, &self.place));
        Ok(())
    }

    /// Takes the row as the header, as the first question, or as a title.
    fn find_layout(&mut self, listener: &mut impl Listener) -> Result<(), Refusal> {
        let cells = Cells::of(&self.text, self.declared);
        if let Some(header) = Header::read(&cells) {
            return self.adopt(header, cells, Origin::Header, listener);
        }
        if let Some(position) = headerless::first_word(&cells) {
            let slip = Header::naming(Field::Dice, &cells)
                .and_then(|header| header.check(&cells, &self.place).err());
            let not_a_question = || headerless::refuse_word(&cells, position, &self.place);
            self.unless_header = Some(slip.or(self.unless_header.take()).unwrap_or_else(not_a_question));
            if self.titles.len() < REMEMBERED_TITLES {
                self.titles.push(self.text.clone());
            }
        } else if cells.len() > 0 {
            if let Some(refusal) = self.unless_header.take() {
                return Err(refusal);
            }
            if self.declared.is_none() {
                headerless::refuse_two_readings(&self.text, &cells, &self.place)?;
            }
            self.layout = Some(Layout::without_header(cells));
        }
        Ok(())
    }

    fn adopt(
        &mut self,
        header: Header,
        cells: Cells,
        origin: Origin,
        listener: &mut impl Listener,
    ) -> Result<(), Refusal> {
        self.layout = Some(Layout::new(header, cells, origin, &self.place, listener)?);
        self.unless_header = None;
        Ok(())
    }
}
