//! `--batch`: a question for each row of a file, answered in order and in constant memory.
//! If the question is on the command line, each row holds only a roll: see [`rolls`].
//!
//! ```text
//! bytes -> lines -> cells -> search (the header) -> sheet (the rows) -> row -> question -> request
//!                                                                           -> rolls -> lineup
//! ```

mod cells;
mod comment;
pub mod definitions;
mod formula;
mod header;
mod headerless;
mod lines;
mod names;
mod purpose;
mod question;
pub mod rolls;
mod row;
mod search;
mod sheet;

use anyhow::Result;

use super::answer;
use super::output::{Cell, Column, Stdout, TableKind, TableSchema, Writer};
use super::request::{Expectation, Question, QuestionFile};
use super::stderr::{Bar, Refusal, Status, excerpt, status};
use header::Contents;
use lines::{Lines, Listener};
use names::RollReader;
use purpose::Purpose;
use row::SheetRow;
use sheet::Sheet;

pub fn run(file: &QuestionFile, out: Stdout) -> Result<Status> {
    let lines = Lines::open(&file.source)?;
    let columns = vec![Column::detail("line"), Column::detail("unit"), Column::value("value")];
    let writer =
        Writer::new(file.settings.format, &TableSchema { kind: TableKind::Rows, keys: 0, columns }, out);
    let mut answerer = Answerer {
        file,
        writer,
        bar: Bar::start(),
        passed: 0,
        failed: 0,
        has_checks: false,
        is_pipe_closed: false,
    };
    answerer.bar.clear_if_rows_follow();

    let answered = answerer.answer_all(lines);
    let Answerer { writer, bar, passed, failed, .. } = answerer;
    drop(bar);
    // The answers so far are valid, so the table is closed even after an error.
    let closed = writer.finish();
    status::ignore_closed_pipe(answered)?;
    status::ignore_closed_pipe(closed)?;
    if passed + failed > 0 {
        super::stderr::message::say(format_args!("{passed} passed, {failed} failed"));
    }
    Ok(if failed > 0 { Status::CheckFailed } else { Status::Answered })
}

struct Answerer<'a> {
    file: &'a QuestionFile,
    writer: Writer,
    bar: Bar,
    passed: u64,
    failed: u64,
    /// Whether the file has a column of checks.
    has_checks: bool,
    is_pipe_closed: bool,
}

impl Answerer<'_> {
    fn answer_all(&mut self, lines: Lines) -> Result<()> {
        let mut sheet = Sheet::new(lines, Contents::Questions, &self.file.definitions, self)?;
        self.has_checks = sheet.header.position(Purpose::Expect).is_some();
        let (mut unreported, mut is_empty) = (Vec::from_iter(0..sheet.header.names.len()), true);
        let mut reader = RollReader::new(&self.file.definitions, true);
        while let Some(row) = sheet.next_row(self)? {
            is_empty = false;
            if self.is_pipe_closed && row.cell(Purpose::Expect).is_none() {
                continue;
            }
            if self.is_pipe_closed {
                let message = "standard output was closed with checks still to run; to keep only their status, redirect it to /dev/null";
                return Err(Refusal { status: Status::Io, message: message.into() }.at(row.line).into());
            }
            let request = question::request(&row, self.file, &mut reader)?;
            for position in unreported.extract_if(.., |position| row.ignores(*position)) {
                let name = excerpt(row.header.names.get(position));
                self.notice(format!("{}: ignoring column {}, '{name}'", row.line, position + 1));
            }
            let Question::Count(event) = &request.question else { unreachable!("a row asks for one count") };
            let count =
                answer::count(&request, event).map_err(|refusal| refusal.at(row.place_of(Purpose::Dice)))?;

            let (unit, precision) = (request.units[0], request.settings.precision);
            let (line, name) = (Cell::Integer(row.line.number.into()), Cell::Text(unit.name().into()));
            let written = self.writer.row(vec![line, name, unit.cell(&count, precision)?]);
            self.note_closed_pipe(written)?;
            let check = |expected: &Expectation| expected.mismatch(&count, precision);
            match request.lineup.rolls[0].expectation.as_deref().map(check).transpose()? {
                None => {}
                Some(None) => self.passed += 1,
                Some(Some(mismatch)) => {
                    self.failed += 1;
                    self.flush()?;
                    self.bar.say(format_args!("{}: {mismatch}", title(&row)));
                }
            }
        }
        if is_empty { Err(search::no_question(&sheet.lines).into()) } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let written = self.writer.flush();
        self.note_closed_pipe(written)
    }

    /// Ignores a closed pipe if the file has checks: reading goes on, and fails only if another check
    /// follows.
    fn note_closed_pipe(&mut self, written: Result<()>) -> Result<()> {
        if self.has_checks && written.as_ref().is_err_and(status::is_closed_pipe) {
            self.is_pipe_closed = true;
            return Ok(());
        }
        written
    }
}

/// `cases.csv:7`, or `cases.csv:7: fireball kills`.
fn title(row: &SheetRow) -> String {
    let name = row.name_position().map(|position| format!(": {}", excerpt(row.cells.get(position))));
    format!("{}{}", row.line, name.unwrap_or_default())
}

impl Listener for Answerer<'_> {
    fn before_reading(&mut self, done: Option<f64>) -> Result<()> {
        if let Some(done) = done {
            self.bar.set(done);
        }
        // Do not flush before the first row: until then it is unknown whether a closed pipe would skip
        // checks.
        if self.writer.has_rows() { self.flush() } else { Ok(()) }
    }

    fn notice(&mut self, line: String) {
        self.bar.say(line);
    }

    fn bad_row(&mut self, refusal: Refusal) -> Result<(), Refusal> {
        Err(refusal)
    }
}
