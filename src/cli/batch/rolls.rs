//! `--batch` with a question on the command line: the rows are read as rolls, and answered side by side.

use std::rc::Rc;

use anyhow::Result;
use dice_sum::Dice;

use super::cells::Separator;
use super::formula::Formula;
use super::header::{Contents, HeaderKind};
use super::lines::{Lines, Listener};
use super::names::{RollReader, RowFault};
use super::purpose::Purpose;
use super::row::{SheetRow, decoded, is_blank};
use super::sheet::Sheet;
use crate::cli::answer;
use crate::cli::output::{Column, Stdout};
use crate::cli::request::{
    Commented, DEFAULT_FACES, Expectation, Inquiry, KeyedDice, Lineup, Question, Request, RollFile,
    expression, lineup, number, scan,
};
use crate::cli::stderr::{Refusal, Status, message, printable, status};

const MAX_ROLLS: usize = 100_000;
const TOO_MANY: &str = "a question on the command line takes 100,000 rolls at most; split the file, or let each row ask its own question";
/// A limit on the text of all the rolls. They are in memory at once, and a tree is many times larger than its
/// text.
const MAX_BYTES: usize = 32 << 20;
const TOO_LONG: &str = "the rolls so far exceed 32 MiB of text, counted once for each value of --for; split the file, or use --no-limit";
/// The most line numbers in the note on skipped rows.
const LISTED_LINES: usize = 10;

/// A row's check. It stays as text at first, since its unit depends on all the rolls.
struct Check {
    text: String,
    place: String,
}

/// The rolls of a file so far, and the rows that gave none.
#[derive(Default)]
struct Gathered {
    rolls: Vec<KeyedDice>,
    /// One for each row that has rolls.
    checks: Vec<Option<Check>>,
    bad_rows: usize,
    skipped_rows: usize,
    first_skipped_lines: Vec<String>,
}

pub fn run(file: &RollFile, inquiry: Inquiry, out: Stdout) -> Result<Status> {
    let mut gathered = Gathered::default();
    let formula = file.formula.as_deref().map(|text| Formula::new(text, file)).transpose()?;
    let contents =
        formula.as_ref().map_or(Contents::Rolls { column: file.column.as_deref() }, Contents::Values);
    let mut sheet = Sheet::new(Lines::open(&file.source)?, contents, &file.definitions, &mut gathered)?;
    gathered.read(&mut sheet, file, &inquiry)?;
    let (name, has_header) = (sheet.lines.file, sheet.header.kind != HeaderKind::Absent);
    gathered.note_skipped_rows(&name, if formula.is_some() { "with an empty cell" } else { "without dice" });
    if file.needs_conditions && !gathered.rolls.iter().all(|roll| roll.dice.is_condition()) {
        let message = "a unit needs a question, such as --at-least 10, unless the roll is a comparison";
        return Err(Refusal::bad_input(message).into());
    }

    let is_single = inquiry.question.has_one_answer();
    if !is_single && gathered.checks.drain(..).any(|check| check.is_some()) {
        message::say(format_args!(
            "{name}: the expect column is not checked, as the question has more than one answer"
        ));
    }
    let is_bare = is_single && !has_header && file.scans.is_empty();
    let dice = if is_bare { Column::detail("dice") } else { Column::key("dice") };
    let keys = [dice].into_iter().chain(file.scans.iter().map(|scan| Column::key(&scan.name))).collect();
    let subject = file.formula.as_deref().map(|text| printable(Commented::of(text).name()));
    let mut request = inquiry.about(Lineup { keys, rolls: std::mem::take(&mut gathered.rolls), subject })?;
    gathered.add_checks(&mut request)?;

    let answered = if request.lineup.rolls.is_empty() {
        Err(Refusal::bad_input("there is no roll to answer").at(&name).into())
    } else {
        lineup::check_names(&file.scans, &request.lineup.rolls)?;
        answer::print(&request, out)
    };
    if gathered.bad_rows == 0 {
        // The process is about to end, and freeing thousands of rolls would take a tenth of its time.
        std::mem::forget(request);
        return answered;
    }
    if !request.lineup.rolls.is_empty() {
        status::ignore_closed_pipe(answered.map(drop))?;
    }
    let mut message = format!("{name}: {} could not be read", rows_text(gathered.bad_rows));
    if !has_header {
        message += "; each line is a roll, unless a header has dice, expression or the name in --column";
    }
    Err(Refusal::bad_input(message).into())
}

impl Gathered {
    fn read(&mut self, sheet: &mut Sheet, file: &RollFile, inquiry: &Inquiry) -> Result<()> {
        let (per_row, mut bytes) = (scan::combinations(&file.scans), 0usize);
        let (is_single, mut reader) =
            (inquiry.question.has_one_answer(), RollReader::new(&file.definitions, false));
        let prints_counts = matches!(inquiry.question, Question::Count(_) | Question::Rows(_))
            && inquiry.units.iter().all(|unit| unit.is_whole());
        while let Some(row) = sheet.next_row(self)? {
            let cell = file.formula.as_deref().or(row.cell(Purpose::Dice)).unwrap_or_default();
            let check = row.cell(Purpose::Expect).filter(|text| !is_blank(text));
            if !is_blank(cell) && self.rolls.len().saturating_add(per_row) > MAX_ROLLS {
                return Err(row.line.refuse(TOO_MANY).into());
            }
            bytes = bytes.saturating_add(cell.len().saturating_mul(per_row));
            if bytes > MAX_BYTES && !inquiry.settings.no_limit {
                return Err(Refusal { status: Status::PastLimit, ..row.line.refuse(TOO_LONG) }.into());
            }
            let rolls = if is_blank(cell) { Ok(Vec::new()) } else { rolls(&row, cell, file, &mut reader) };
            let names_its_dice = file.column.is_some() || file.formula.is_some();
            row.refuse_lookalike(|purpose| match purpose {
                Purpose::Faces => file.faces.is_none() && bare_number(&row, cell).is_some(),
                _ if rolls.is_err() => false,
                Purpose::Expect => is_single && inquiry.expect.is_none(),
                Purpose::Modulus => prints_counts && !names_its_dice && inquiry.modulus.is_none(),
                _ => prints_counts && !names_its_dice && inquiry.units.is_empty(),
            })?;
            match rolls {
                Ok(rolls) if !rolls.is_empty() => {
                    // What a roll takes from files and cells is in memory with it.
                    if file.has_files || file.formula.is_some() {
                        let added = rolls[0].dice.to_string().len().saturating_sub(cell.len());
                        bytes = bytes.saturating_add(added.saturating_mul(per_row));
                    }
                    self.rolls.extend(rolls);
                    let place = || row.place_of(Purpose::Expect);
                    self.checks.push(check.map(|text| Check { text: text.into(), place: place() }));
                }
                Err(fault) if !fault.is_blank || file.formula.is_none() => self.bad_row(fault.refusal)?,
                Err(fault) if is_single && check.is_some() => self.bad_row(fault.refusal)?,
                _ if is_single && check.is_some() => {
                    let message = "this row has a check but no dice; give it dice, or empty its check";
                    self.bad_row(row.bad(Purpose::Dice, message))?;
                }
                _ => {
                    self.skipped_rows += 1;
                    self.first_skipped_lines
                        .extend((self.skipped_rows <= LISTED_LINES).then(|| row.line.number.to_string()));
                }
            }
        }
        Ok(())
    }

    /// Gives each row its own check, in place of `--expect`. A row whose check cannot be read is left out.
    fn add_checks(&mut self, request: &mut Request) -> Result<(), Refusal> {
        let (kind, rolls) = (request.answer_kind(), &mut request.lineup.rolls);
        let Some(per_row) = rolls.len().checked_div(self.checks.len()) else { return Ok(()) };
        let mut unchecked = std::mem::take(rolls).into_iter();
        let read = |Check { text, place }| {
            Expectation::parse(&text, kind).map(Rc::new).map_err(|refusal| refusal.at(place))
        };
        for check in std::mem::take(&mut self.checks) {
            let of_row: Vec<KeyedDice> = unchecked.by_ref().take(per_row).collect();
            match check.map(read).transpose() {
                Ok(own) => {
                    let checked =
                        |roll: KeyedDice| KeyedDice { expectation: own.clone().or(roll.expectation), ..roll };
                    rolls.extend(of_row.into_iter().map(checked));
                }
                Err(refusal) => self.bad_row(refusal)?,
            }
        }
        Ok(())
    }

    fn note_skipped_rows(&self, file: &str, cause: &str) {
        let (rows, lines) = (rows_text(self.skipped_rows), self.first_skipped_lines.join(", "));
        let lines = match self.skipped_rows {
            0 => return,
            1 => format!("line {lines}"),
            2..=LISTED_LINES => format!("lines {lines}"),
            _ => format!("lines {lines}, ..."),
        };
        message::say(format_args!("{file}: skipped {rows} {cause}, on {lines}"));
    }
}

impl Listener for Gathered {
    fn before_reading(&mut self, _done: Option<f64>) -> Result<()> {
        Ok(())
    }

    fn notice(&mut self, line: String) {
        message::say(line);
    }

    fn bad_row(&mut self, refusal: Refusal) -> Result<(), Refusal> {
        self.bad_rows += 1;
        message::say(format_args!("error: {refusal}"));
        Ok(())
    }
}

/// The rolls of `row`, whose dice are in `cell`: one for each combination of the values of `--for`.
fn rolls(
    row: &SheetRow,
    cell: &str,
    file: &RollFile,
    reader: &mut RollReader,
) -> Result<Vec<KeyedDice>, RowFault> {
    let text = match bare_number(row, cell) {
        None => row.refuse_faces().map(|()| cell.into())?,
        Some(constant) if file.faces.is_none() && row.header.position(Purpose::Faces).is_none() => {
            constant.to_string()
        }
        Some(count) => {
            row.number(Purpose::Dice, number::dice)?;
            let faces = row.number(Purpose::Faces, number::faces)?.or(file.faces);
            format!("{count}d{}", faces.unwrap_or(DEFAULT_FACES))
        }
    };
    let written = Commented::of(&text);
    let scanned = |combination| scan::combination(&file.scans, combination);
    let all_dice = (0..scan::combinations(&file.scans))
        .map(|combination| reader.parse(row, written.expression, &scanned(combination)));
    let all_dice: Vec<Dice> = all_dice.collect::<Result<_, _>>()?;
    let name = match (name_position(row), &file.formula) {
        (first, Some(_)) if row.name_position().is_none() => name_beside_values(row, first)?,
        (position, _) => {
            position.map_or(Ok(written.name()), |position| decoded(&row.line, &row.cells, position))?.into()
        }
    };
    let roll = |(combination, dice)| KeyedDice {
        place: Some(row.line.to_string()),
        ..KeyedDice::new(dice, Some(&name), &scanned(combination))
    };
    Ok(all_dice.into_iter().enumerate().map(roll).collect())
}

/// The name of a row that gives a formula its values: its `first` cell, unless that is a value and another cell is
/// unread text. Failing both, it is its values.
fn name_beside_values(row: &SheetRow, first: Option<usize>) -> Result<String, Refusal> {
    let is_value = |position: &usize| row.read_as_names.borrow().contains(position);
    let positions = || 0..row.cells.len();
    let text = || {
        positions().find(|&position| row.ignores(position) && expression::has_a_word(row.cells.get(position)))
    };
    Ok(match first.filter(|first| !is_value(first)).or_else(text).or(first) {
        Some(position) => decoded(&row.line, &row.cells, position)?.into(),
        None => {
            Vec::from_iter(positions().filter(is_value).map(|position| row.cells.get(position))).join(" ")
        }
    })
}

fn bare_number(row: &SheetRow, cell: &str) -> Option<i64> {
    // On a line of its own, `30 100 500` is more likely three cells than one number.
    let may_be_cells = row.cells.separator == Separator::None && cell.contains([' ', ',']);
    (!may_be_cells && !expression::mentions_dice(cell)).then(|| number::constant(cell).ok()).flatten()
}

/// Where the roll's name is: under `name`, or else in the first column, if that is filled and holds text.
fn name_position(row: &SheetRow) -> Option<usize> {
    // Skip an empty margin, such as the edge of a Markdown table.
    let is_filled = |position: usize| !row.cells.get(position).is_empty();
    let first = (0..row.cells.len())
        .find(|&position| is_filled(position) || !row.header.names.get(position).is_empty());
    row.name_position().or(first.filter(|&first| row.header.is_text(first) && is_filled(first)))
}

fn rows_text(count: usize) -> String {
    format!("{count} row{}", if count == 1 { "" } else { "s" })
}
