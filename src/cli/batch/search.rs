//! Looks for a file's header.
//!
//! The search ends at a row that must be the header, or at a question, which a pipe may be waiting to have
//! answered. A row that could as well be a title is the header only if no better one follows.

use anyhow::Result;
use dice_sum::{Definitions, Dice};

use super::cells::{RowCells, Separator};
use super::header::{Contents, Header, HeaderKind};
use super::lines::{Line, Lines, Listener, encoding_advice};
use super::purpose::Purpose;
use super::{comment, headerless};
use crate::cli::request::has_a_die;
use crate::cli::request::scan::MAX_ROLLS;
use crate::cli::stderr::{Refusal, excerpt};

/// The most text that is read ahead in search of a header.
const MAX_BYTES: usize = 32 << 20;
/// The most cells of a row that a message lists.
const LISTED_CELLS: usize = 40;

pub struct Preamble {
    /// The rows above the header.
    pub titles: Vec<Line>,
    pub header: Header,
    /// The rows below the header that have already been read.
    pub rows: Vec<Line>,
}

pub fn find_header(
    lines: &mut Lines,
    contents: Contents,
    definitions: &Definitions,
    listener: &mut impl Listener,
) -> Result<Preamble> {
    let has_questions = contents.has_questions();
    let (mut rows, mut candidates, mut bytes) = (Vec::new(), Vec::new(), 0);
    let (mut question, mut checked_comments) = (None, Ok(()));
    while rows.len() <= MAX_ROLLS
        && bytes <= MAX_BYTES
        && let Some(line) = lines.next(None, listener)?
    {
        let cells = || RowCells::of(&line.text, lines.declared);
        let is_comment = comment::starts_with_hash(&line.text, lines.declared);
        if let Some(header) = as_header(&line, lines.declared, contents)? {
            let is_plain = header.kind == HeaderKind::Row && header.names.len() > 1 && !header.is_prose();
            if has_questions || is_plain {
                return Ok(accept(rows, &line, header, lines, contents)?);
            }
            candidates.push((rows.len(), header));
        } else if is_comment && has_questions {
            checked_comments = checked_comments.and_then(|()| comment::check_above_questions(&line));
            continue;
        } else if (is_comment && comment::is_spaced(&line.text)) || cells().is_aside() {
            continue;
        } else if has_questions && headerless::first_bad_cell(&cells(), definitions).is_none() {
            question = Some((cells(), line));
            break;
        }
        bytes += line.text.len();
        rows.push(line);
    }
    let fits = |(index, header): &(usize, Header)| fits(header, rows.get(index + 1), lines.declared);
    if let Some((index, header)) = candidates.into_iter().find(fits) {
        let (below, line) = (rows.split_off(index + 1), rows.remove(index));
        return Ok(Preamble { rows: below, ..accept(rows, &line, header, lines, contents)? });
    }
    if !has_questions {
        refuse_a_table(&rows, lines, contents)?;
        let header = Header::absent(Separator::None, &[Purpose::Dice]);
        return Ok(Preamble { titles: Vec::new(), header, rows });
    }
    checked_comments?;
    headerless::refuse_titles(&rows, lines.declared, definitions)
        .map_err(|refusal| with_advice(refusal, &rows))?;
    let (cells, line) = question.ok_or_else(|| no_question(lines))?;
    if lines.declared.is_none() {
        headerless::refuse_two_readings(&line, &cells, definitions)?;
    }
    let header = Header::absent(cells.separator, headerless::columns(&cells));
    Ok(Preamble { titles: Vec::new(), header, rows: vec![line] })
}

pub fn no_question(lines: &Lines) -> Refusal {
    Refusal::bad_input("the file ends without a question; add a row of dice and a sum").at(&lines.file)
}

fn as_header(
    line: &Line,
    declared: Option<Separator>,
    contents: Contents,
) -> Result<Option<Header>, Refusal> {
    let read = |separator| Header::read(RowCells::of(&line.text, Some(separator)), HeaderKind::Row, contents);
    let as_row = || {
        // A column's name may have spaces in it, and the comment of a roll may name a column.
        let separator = RowCells::of(&line.text, declared).separator;
        let whole = (separator == Separator::Spaces).then_some(Separator::None);
        whole.into_iter().chain([separator]).find_map(read).filter(|_| !is_dice(&line.text))
    };
    if !comment::starts_with_hash(&line.text, declared) {
        return Ok(as_row());
    }
    // In `#,name,dice` the # is a column's name.
    let is_cell = line.text.trim_start()[1..].trim_start_matches(' ').starts_with(Separator::is_any);
    let numbered = is_cell
        .then(as_row)
        .flatten()
        .filter(|header| header.names.get(0) == "#" && header.names.has_columns());
    let commented =
        Header::read(RowCells::of(comment::uncommented(&line.text), declared), HeaderKind::Comment, contents);
    match (commented.filter(|header| header.names.len() > 1), numbered) {
        // If the # of `#<tab>d<tab>t` is a column, each row has a cell too many, as a target is never empty.
        (Some(header), Some(_)) if contents.has_questions() => {
            let message =
                "this # could start a comment or name a column; remove it, or give the column a name";
            let is_safe = header.purposes.last() == Some(&Some(Purpose::Target));
            if is_safe { Ok(Some(header)) } else { Err(line.refuse_cell(0, message)) }
        }
        (commented, numbered) => Ok(numbered.or(commented)),
    }
}

/// Whether a single cell, a sentence or a comment can serve as the header of the row `below` it.
fn fits(header: &Header, below: Option<&Line>, declared: Option<Separator>) -> bool {
    header.names.len() == 1
        || below.is_some_and(|Line { text, .. }| {
            let cells = RowCells::of(text, declared);
            cells.separator == header.names.separator
                && (2..=header.names.len()).contains(&cells.len())
                && !is_dice(text)
        })
}

pub fn is_dice(text: &str) -> bool {
    text.parse::<Dice>().is_ok()
}

/// Accepts the `header` on `line`, unless it has a fault or may be a row of data.
fn accept(
    titles: Vec<Line>,
    line: &Line,
    header: Header,
    lines: &Lines,
    contents: Contents,
) -> Result<Preamble, Refusal> {
    let is_data = |Line { text, .. }: &Line| {
        let cells = RowCells::of(text, Some(header.names.separator));
        has_a_die(text) && cells.len() >= header.names.len().min(2) && !comment::starts_with_hash(text, None)
    };
    if contents.is_column_a_number() && titles.iter().any(is_data) {
        refuse_a_table(&titles, lines, contents)?;
    }
    header.check(contents, line)?;
    Ok(Preamble { titles, header, rows: Vec::new() })
}

/// Refuses a file of rolls without a header if `--column` or a formula was given, or if its rows clearly form a table.
fn refuse_a_table(rows: &[Line], lines: &Lines, contents: Contents) -> Result<(), Refusal> {
    let split = |row: &Line| RowCells::of(&row.text, lines.declared);
    let shown: Vec<&Line> = rows.iter().filter(|row| !row.text.starts_with("# ")).collect();
    let names = shown.iter().take_while(|row| !has_a_die(&row.text)).position(|row| split(row).has_columns());
    let mut names = names.filter(|&names| shown.get(names + 1).is_some_and(|row| split(row).has_columns()));
    let mut message = match contents.column() {
        _ if let Contents::Values(formula) = contents => {
            let (message, closest) = formula.missing(shown.iter().map(|row| split(row)));
            names = closest.or(names);
            message
        }
        Some(column) => format!("no header has a column named '{}'", excerpt(column)),
        None if names.is_some() => "no column is named dice or expression; name one with --column".into(),
        None => return Ok(()),
    };
    if contents.is_column_a_number() {
        message += "; --column takes a name, not a position, so put a header above the rows of dice";
    }
    // The first row may be a title.
    for row in shown.first().into_iter().chain(names.filter(|&names| names > 0).map(|names| &shown[names])) {
        let cells = split(row);
        let listed: Vec<String> =
            cells.iter().take(LISTED_CELLS).map(|cell| format!("'{}'", excerpt(cell))).collect();
        let more = if cells.len() > LISTED_CELLS { ", ..." } else { "" };
        message += &format!("\n  line {} has {}{more}", row.number, listed.join(", "));
    }
    Err(with_advice(Refusal::bad_input(message).at(&lines.file), rows))
}

/// Adds the remedies to the error for a missing header, if that may be among `rows` that did not decode.
fn with_advice(mut refusal: Refusal, rows: &[Line]) -> Refusal {
    let advice = rows.iter().find_map(|row| encoding_advice(&row.text));
    refusal.message.extend(advice.filter(|advice| !refusal.message.ends_with(advice)));
    refusal
}
