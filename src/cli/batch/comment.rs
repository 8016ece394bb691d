//! Lines that start with `#`: nearly always comments, but some are headers, and some could be rows.

use super::cells::{RowCells, Separator};
use super::header::{Contents, Header, HeaderKind, SECOND_HEADER};
use super::headerless;
use super::lines::Line;
use super::purpose::Purpose;
use crate::cli::request::{AnswerKind, Expectation, Unit};
use crate::cli::stderr::{Refusal, excerpt};

/// The error values of English spreadsheets. Those of other languages are recognised by their shape.
const ENGLISH_ERRORS: [&str; 9] =
    ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"];

pub fn starts_with_hash(text: &str, separator: Option<Separator>) -> bool {
    // In a tab-separated file, a leading tab is an empty cell, not an indent.
    let is_indent = |next| next == ' ' || (next == '\t' && separator != Some(Separator::Mark('\t')));
    text.trim_start_matches(is_indent).starts_with('#')
}

/// Whether a space follows the `#`, so that the line is surely no row.
pub fn is_spaced(text: &str) -> bool {
    text.trim_start().trim_start_matches('#').starts_with(' ')
}

pub fn uncommented(text: &str) -> &str {
    // Commenting out a file's first line leaves its byte order mark after the #.
    text.trim_start().trim_start_matches('#').trim_start().trim_start_matches('\u{feff}')
}

/// Refuses a comment that could be a row, or that would rename the columns.
pub fn check(line: &Line, header: &Header, contents: Contents) -> Result<(), Refusal> {
    let (text, has_questions) = (line.text.trim_start(), contents.has_questions());
    let cells = || RowCells::of(text, Some(header.names.separator));
    let first = text.split(Separator::is_any).next().unwrap_or_default();
    // A row of rolls need not hold a number, so there the end of its first cell is evidence enough.
    let is_row = || (!has_questions && first.ends_with(['!', '?'])) || fills_a_row(&cells(), first, header);
    if ENGLISH_ERRORS.contains(&first) || (is_shaped_like_an_error(first) && is_row()) {
        let remedy = "fix the cell, or for a comment put a space after the #";
        return Err(
            line.refuse_cell(0, format_args!("'{}' is a spreadsheet error value; {remedy}", excerpt(first)))
        );
    }
    let is_header =
        || Header::read(cells(), header.kind, contents).is_some_and(|again| again.has_same_columns(header));
    if header.is_text(0) && !is_spaced(text) && cells().len() > 1 && !is_header() {
        let message = "this could be a comment or a row; for a row put the cell in quotes, for a comment put a space after the #";
        return Err(line.refuse_cell(0, message));
    }
    // Below a real header, a header in a comment is an ordinary comment.
    if !has_questions || header.kind == HeaderKind::Row {
        return Ok(());
    }
    let names = RowCells::of(uncommented(text), None);
    let differs = |other: Header| match header.kind {
        HeaderKind::Absent => !headerless::agrees_with(&other),
        _ => !other.has_same_columns(header),
    };
    if Header::read(names, HeaderKind::Comment, contents).is_some_and(differs) {
        return Err(line.refuse(SECOND_HEADER));
    }
    Ok(())
}

/// Whether `cell` looks like `#WERT!`, `#NV`, `#¡DIV/0!` or `#ИМЯ?`.
fn is_shaped_like_an_error(cell: &str) -> bool {
    let name = cell.strip_prefix('#').unwrap_or_default().trim_end_matches("/0!");
    let is_capital = |letter: char| letter.is_uppercase() || letter == char::REPLACEMENT_CHARACTER;
    name.contains(is_capital) && name.chars().all(|letter| is_capital(letter) || "/!?¡¿".contains(letter))
}

/// Whether `cells` are as many as the header's, start with `first`, and have a number after it.
fn fills_a_row(cells: &RowCells, first: &str, header: &Header) -> bool {
    let is_number = |cell| {
        [Unit::Count, Unit::Percent]
            .into_iter()
            .any(|unit| Expectation::parse(cell, AnswerKind::Unit(unit)).is_ok())
    };
    header.kind != HeaderKind::Absent
        && cells.get(0) == first
        && (cells.len()..=cells.width).contains(&header.purposes.len())
        && cells.iter().skip(1).any(is_number)
}

/// Refuses a comment that must not stand above questions without a header: an error value, or a line such as
/// `# dice faces target expcet`, whose checks would each be read as a modulus.
pub fn check_above_questions(line: &Line) -> Result<(), Refusal> {
    let names = RowCells::of(uncommented(&line.text), None);
    let fourth = names.get(3);
    if names.iter().take(3).map(Purpose::of).eq([Purpose::Dice, Purpose::Faces, Purpose::Target].map(Some))
        && (Purpose::suggested_by(fourth) == Some(Purpose::Expect) || Purpose::Expect.is_misspelt_as(fourth))
    {
        let message =
            "this looks like a header, but after a # every column name must be a known one; remove the #";
        return Err(line.refuse(message));
    }
    if is_spaced(&line.text) {
        Ok(())
    } else {
        check(line, &Header::absent(Separator::Spaces, &[]), Contents::Questions)
    }
}
