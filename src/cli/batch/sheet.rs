//! Finds the questions or rolls below a file's header, among comments and repeated headers and titles.

use std::collections::{HashSet, VecDeque};

use anyhow::Result;
use dice_sum::Definitions;

use super::cells::RowCells;
use super::header::{Contents, Header, HeaderKind, SECOND_HEADER};
use super::lines::{Line, Lines, Listener};
use super::purpose::{Purpose, is_same_name};
use super::row::{SheetRow, has_digit, is_blank};
use super::search::{self, Preamble};
use super::{comment, headerless};
use crate::cli::request::{has_a_die, number};
use crate::cli::stderr::{Refusal, excerpt};

pub struct Sheet<'a> {
    pub lines: Lines,
    pub header: Header,
    contents: Contents<'a>,
    /// Rows that were read in the search for the header. They come before any new line.
    ahead: VecDeque<Line>,
    /// The rows above the header, which files joined with `cat` repeat.
    titles: HashSet<String>,
}

impl<'a> Sheet<'a> {
    pub fn new(
        mut lines: Lines,
        contents: Contents<'a>,
        definitions: &Definitions,
        listener: &mut impl Listener,
    ) -> Result<Self> {
        let Preamble { titles, header, rows } =
            search::find_header(&mut lines, contents, definitions, listener)?;
        let mut sheet = Self { lines, header, contents, ahead: rows.into(), titles: HashSet::new() };
        for title in titles.into_iter().filter(|title| !comment::starts_with_hash(&title.text, None)) {
            if sheet.is_misplaced_row(&title.text) {
                let message =
                    "this looks like a row, but is above the header; move it below, or start it with #";
                listener.bad_row(title.refuse(message))?;
                continue;
            }
            let may_be_a_roll = !sheet.contents.has_questions() && search::is_dice(&title.text);
            if may_be_a_roll || sheet.looks_like_a_row(&title.text) {
                let shown = excerpt(&title.text);
                listener
                    .notice(format!("{title}: '{shown}' is above the header, so it is skipped as a title"));
            }
            sheet.titles.insert(title.text);
        }
        Ok(sheet)
    }

    pub fn next_row(&mut self, listener: &mut impl Listener) -> Result<Option<SheetRow<'_>>> {
        let separator = Some(self.header.names.separator);
        loop {
            let ahead = self.ahead.pop_front().map(|line| Ok(Some(line)));
            let Some(line) = ahead.unwrap_or_else(|| self.lines.next(separator, listener))? else {
                return Ok(None);
            };
            if comment::starts_with_hash(&line.text, separator) {
                comment::check(&line, &self.header, self.contents)
                    .or_else(|refusal| listener.bad_row(refusal))?;
                continue;
            }
            let cells = self.split(&line.text);
            if self.header.kind == HeaderKind::Absent && self.contents.has_questions() {
                self.header.purposes.splice(.., headerless::columns(&cells).iter().copied().map(Some));
            }
            let is_title_again = self.titles.contains(&line.text) && !self.looks_like_a_row(&line.text);
            if cells.is_aside() || is_title_again || self.is_header_again(&line, &cells)? {
                continue;
            }
            self.check_spanned_lines(&line, listener)?;
            match SheetRow::check(&self.header, &line, &cells) {
                Ok(()) => return Ok(Some(SheetRow::new(&self.header, line, cells))),
                Err(refusal) => listener.bad_row(refusal)?,
            }
        }
    }

    fn split(&self, text: &str) -> RowCells {
        RowCells::of(text, Some(self.header.names.separator))
    }

    /// Whether `line` repeats the header. A different header is refused.
    fn is_header_again(&self, line: &Line, cells: &RowCells) -> Result<bool, Refusal> {
        let dice = self.dice(cells);
        let is_named = self.contents.column().is_some_and(|column| is_same_name(column, dice));
        // This rules out most rows quickly. It also lets a roll be called "Dice".
        if !is_named && (has_digit(dice) || has_a_die(dice)) {
            return Ok(false);
        }
        match Header::read(self.split(&line.text), HeaderKind::Row, self.contents) {
            None => Ok(false),
            Some(again) if self.header.kind != HeaderKind::Absent && again.has_same_columns(&self.header) => {
                Ok(true)
            }
            Some(_) if !self.contents.has_questions() && is_blank(dice) => Ok(false),
            Some(_) => Err(line.refuse(SECOND_HEADER)),
        }
    }

    /// Looks for rows inside a quoted cell. A ditto mark (") opens one, which runs to the next such mark.
    fn check_spanned_lines(&self, line: &Line, listener: &mut impl Listener) -> Result<(), Refusal> {
        let Some((first, rest)) = line.text.split_once('\n') else { return Ok(()) };
        let separates = |next| self.header.names.separator.matches(next);
        let mark = |text: &str| {
            text.split(separates).position(|cell| cell.trim() == "\"").filter(|_| text.contains(separates))
        };
        if let Some(position) =
            mark(first).filter(|&position| rest.lines().last().and_then(mark) == Some(position))
        {
            let message = "this quote looks like a ditto mark, but would join rows; write the cell out";
            return Err(line.refuse_cell(position, message));
        }
        if self.looks_like_a_row(first) && rest.lines().any(|spanned| self.looks_like_a_row(spanned)) {
            listener.notice(format!(
                "{line}: a quoted cell spans lines that look like rows; they are not answered"
            ));
        }
        Ok(())
    }

    fn cell<'c>(&self, cells: &'c RowCells, purpose: Purpose) -> &'c str {
        self.header.position(purpose).map_or("", |position| cells.get(position))
    }

    /// The cell of dice. For a formula, it is the value that looks most like one.
    fn dice<'c>(&self, cells: &'c RowCells) -> &'c str {
        let Contents::Values(formula) = self.contents else { return self.cell(cells, Purpose::Dice) };
        let values = cells.iter().zip(self.header.names.iter()).filter(|(_, name)| formula.can_use(name));
        values
            .map(|(cell, _)| cell)
            .max_by_key(|cell| (has_digit(cell) && has_a_die(cell), has_digit(cell), !is_blank(cell)))
            .unwrap_or_default()
    }

    /// Whether `text` looks like a question or a roll, once its quotes are removed.
    fn looks_like_a_row(&self, text: &str) -> bool {
        let cells = self.split(&text.replace('"', ""));
        let is_number = |purpose| number::sum(self.cell(&cells, purpose)).is_ok();
        let dice = self.dice(&cells);
        (number::sum(dice).is_ok() || (has_a_die(dice) && (!dice.contains(' ') || search::is_dice(dice))))
            && (!self.contents.has_questions() || Purpose::SUMS.into_iter().any(is_number))
    }

    /// Whether a line above the header is a row, as in a file that was sorted. `d20` and `Year,2024` are more
    /// likely titles.
    fn is_misplaced_row(&self, text: &str) -> bool {
        let cells = self.split(text);
        self.looks_like_a_row(text)
            && cells.len() >= self.header.names.len().min(2)
            && (self.contents.has_questions()
                || has_a_die(self.dice(&cells))
                || has_digit(self.cell(&cells, Purpose::Expect)))
    }
}
