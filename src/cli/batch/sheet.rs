//! Finds the questions in a file, among its header, titles, comments and empty rows.

use anyhow::Result;

use super::cells::{Cells, Quoting, Separator};
use super::header::{Column, Field, Header};
use super::lines::{Lines, Listener};
use super::place::Place;
use super::row::{self, Row};
use crate::cli::message::excerpt;
use crate::cli::status::Refusal;

pub struct Sheet {
    lines: Lines,
    /// The row that was read last, and where it starts.
    text: String,
    place: Place,
    /// From a `sep=;` line.
    declared: Option<Separator>,
    /// The first row that was neither header nor question: a title if a header follows.
    first_title: Option<Refusal>,
    /// Known from the header or the first question on.
    layout: Option<Layout>,
    has_questions: bool,
}

struct Layout {
    cells: Cells,
    header: Header,
    origin: Origin,
    /// Columns without a name that have not been reported, as they have been empty so far.
    unnamed: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Header,
    Comment,
    /// No header: each row's first cell tells its columns.
    Positions,
}

impl Sheet {
    pub fn new(lines: Lines) -> Self {
        let place = lines.place.clone();
        Self {
            lines,
            text: String::new(),
            place,
            declared: None,
            first_title: None,
            layout: None,
            has_questions: false,
        }
    }

    pub fn next_row(&mut self, listener: &mut impl Listener) -> Result<Option<Row<'_>>> {
        while !self.read_question(listener)? {
            if self.lines.has_ended() {
                let empty = || {
                    self.place
                        .refuse("the file ends without a question; a row is 'dice faces target', as in 2 6 7")
                };
                return if self.has_questions {
                    Ok(None)
                } else {
                    Err(self.first_title.take().unwrap_or_else(empty).into())
                };
            }
        }
        self.has_questions = true;
        Ok(self.layout.as_ref().map(|Layout { cells, header, .. }| Row { cells, header, place: &self.place }))
    }

    /// Reads one row, and tells whether it is a question.
    fn read_question(&mut self, listener: &mut impl Listener) -> Result<bool> {
        self.text.clear();
        self.place.line = self.lines.place.line + 1;
        if !self.lines.append(&mut self.text, &self.place, listener)? || self.text.chars().all(is_filler) {
            return Ok(false);
        }
        if let Some(separator) = declared_separator(&self.text) {
            self.declared = Some(separator);
            return Ok(false);
        }
        // A tab at the start may stand for an empty cell.
        let is_indent = |character| {
            character == ' ' || (character == '\t' && self.separator() != Some(Separator::Mark(b'\t')))
        };
        if let Some(comment) = self.text.trim_start_matches(is_indent).strip_prefix('#') {
            self.read_comment(&comment.to_owned(), listener)?;
            return Ok(false);
        }
        self.read_to_closing_quote(listener)?;
        if self.layout.is_none() && !self.find_layout(listener)? {
            return Ok(false);
        }
        let Some(layout) = &mut self.layout else { return Ok(false) };
        Ok(layout.read(&self.text, &self.place, listener)?)
    }

    fn separator(&self) -> Option<Separator> {
        self.layout.as_ref().map(|layout| layout.cells.separator).or(self.declared)
    }

    fn cells_of(&self, text: &str) -> Cells {
        Cells::of(text, self.separator().unwrap_or_else(|| Separator::of(text)))
    }

    /// Adds lines to the row while a quote is open.
    fn read_to_closing_quote(&mut self, listener: &mut impl Listener) -> Result<()> {
        if !self.text.contains('"') {
            return Ok(());
        }
        let (mut quoting, mut walked) = (Quoting::CellStart, 0);
        loop {
            for character in self.text[walked..].chars() {
                quoting = quoting.after(character, self.separator());
                // An open quote that another row's quote closes would swallow the rows between.
                if quoting == Quoting::Stray && walked > 0 {
                    return Err(self.unclosed_quote().into());
                }
            }
            if quoting != Quoting::Quoted {
                return Ok(());
            }
            walked = self.text.len();
            self.text.push('\n');
            if !self.lines.append(&mut self.text, &self.place, listener)? {
                return Err(self.unclosed_quote().into());
            }
        }
    }

    fn unclosed_quote(&self) -> Refusal {
        let first_line = self.text.lines().next().unwrap_or_default();
        let position = self.cells_of(&format!("{first_line}.")).len().saturating_sub(1);
        self.place.refuse_cell(
            position,
            "a quote opens here and never closes; close it, and double any quote inside a quoted cell",
        )
    }

    fn read_comment(&mut self, comment: &str, listener: &mut impl Listener) -> Result<(), Refusal> {
        let Some(layout) = &self.layout else {
            // In `#,dice,target` the `#` is the name of a column of row numbers.
            let (text, origin) = if comment.starts_with([',', ';']) {
                (&self.text[..], Origin::Header)
            } else {
                (comment.trim_start(), Origin::Comment)
            };
            let cells = self.cells_of(text);
            let header =
                if origin == Origin::Header { Header::read(&cells) } else { Header::read_commented(&cells) };
            return header.map_or(Ok(()), |header| self.adopt(header, cells, origin, listener));
        };
        let is_spaced = comment.trim_start_matches('#').chars().next().is_none_or(|next| next == ' ');
        if layout.header.is_text(0) && !is_spaced {
            let cells = self.cells_of(&self.text);
            let could_be_a_row =
                layout.header.position(Field::Dice).is_some_and(|dice| !cells.get(dice).is_empty());
            if could_be_a_row && Header::read(&cells).as_ref() != Some(&layout.header) {
                let message = "this could be a comment or a row; for a row put the cell in quotes, for a comment put a space after the #";
                return Err(self.place.refuse_cell(0, message));
            }
        }
        // Where only a comment or nothing named the columns, a comment that names others is no aside.
        let renames = |header: Header| match layout.origin {
            Origin::Header => false,
            Origin::Comment => header != layout.header,
            Origin::Positions => !row::is_positional(&header),
        };
        if comment.len() < 100
            && Header::read_commented(&self.cells_of(comment.trim_start())).is_some_and(renames)
        {
            return Err(self.place.refuse(SECOND_HEADER));
        }
        Ok(())
    }

    /// Takes the row as the header, the first question or a title; true for a question.
    fn find_layout(&mut self, listener: &mut impl Listener) -> Result<bool, Refusal> {
        let cells = self.cells_of(&self.text);
        if let Some(header) = Header::read(&cells) {
            return self.adopt(header, cells, Origin::Header, listener).map(|()| false);
        }
        if let Some(position) = row::first_word(&cells) {
            self.first_title.get_or_insert_with(|| row::refuse_title(&cells, position, &self.place));
            return Ok(false);
        }
        if cells.len() == 0 {
            return Ok(false);
        }
        if let Some(bad_row) = self.first_title.take() {
            return Err(bad_row);
        }
        if cells.separator == Separator::COMMA && self.declared.is_none() {
            let by_spaces = Cells::of(&self.text, Separator::Spaces);
            if row::is_question(&cells) && row::is_question(&by_spaces) {
                return Err(self.place.refuse("this row reads one way by commas and another by spaces; leave out the separators inside numbers, or add a header"));
            }
        }
        self.layout = Some(Layout {
            header: row::positional_header(&cells),
            cells,
            origin: Origin::Positions,
            unnamed: Vec::new(),
        });
        Ok(true)
    }

    fn adopt(
        &mut self,
        header: Header,
        cells: Cells,
        origin: Origin,
        listener: &mut impl Listener,
    ) -> Result<(), Refusal> {
        header.check(&cells, &self.place)?;
        let mut unnamed = Vec::new();
        for (position, _) in
            header.columns.iter().enumerate().filter(|(_, column)| matches!(column, Column::Ignored(_)))
        {
            match cells.get(position) {
                "" => unnamed.push(position),
                name => listener.notice(format!(
                    "{}: ignoring column {}, '{}'",
                    self.place,
                    position + 1,
                    excerpt(name)
                )),
            }
        }
        self.first_title = None;
        self.layout = Some(Layout { cells, header, origin, unnamed });
        Ok(())
    }
}

const SECOND_HEADER: &str =
    "this header differs from the columns of the rows above; a file has one order of columns";

impl Layout {
    /// Splits a row, and tells whether it is a question.
    fn read(&mut self, text: &str, place: &Place, listener: &mut impl Listener) -> Result<bool, Refusal> {
        let Self { cells, header, origin, unnamed } = self;
        cells.split(text);
        if let Some(position) = cells.stray.filter(|&position| !header.is_text(position)) {
            return Err(
                place.refuse_cell(position, "text follows a closing quote; put the whole cell in quotes")
            );
        }
        if cells.len() == 0 {
            return Ok(false);
        }
        if *origin == Origin::Positions {
            *header = row::positional_header(cells);
        }
        // Dice always have a digit or are `d%` or `dF`, so most rows need no closer look.
        let dice = cells.get(header.position(Field::Dice).unwrap_or_default());
        if !dice.contains(|character: char| character.is_ascii_digit())
            && let Some(again) = Header::read(cells)
        {
            return if again == *header && *origin != Origin::Positions {
                Ok(false)
            } else {
                Err(place.refuse(SECOND_HEADER))
            };
        }
        for position in unnamed.extract_if(.., |position| !cells.get(*position).is_empty()) {
            listener.notice(format!("{place}: ignoring column {}, which has no name", position + 1));
        }
        Ok(true)
    }
}

/// A line of only these is empty. DOS ends a file with Ctrl-Z.
fn is_filler(character: char) -> bool {
    Separator::is_any(character) || character.is_whitespace() || character == '\u{1a}'
}

/// The separator that Excel's `sep=;` line declares.
fn declared_separator(line: &str) -> Option<Separator> {
    let (keyword, rest) = line.trim_start_matches([' ', '"']).split_at_checked(4)?;
    let mark = *rest
        .as_bytes()
        .first()
        .filter(|mark| keyword.eq_ignore_ascii_case("sep=") && b";,|\t ".contains(mark))?;
    let is_alone = rest[1..].chars().all(|character| character == '"' || is_filler(character));
    is_alone.then_some(if mark == b' ' { Separator::Spaces } else { Separator::Mark(mark) })
}
