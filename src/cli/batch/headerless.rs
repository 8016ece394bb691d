//! Questions in a file without a header: `dice faces target [modulus]`, or `expression target`.

use dice_sum::Definitions;

use super::cells::{RowCells, Separator};
use super::header::{Contents, Header, HeaderKind};
use super::lines::Line;
use super::purpose::Purpose;
use crate::cli::request::number::{self, NumberError};
use crate::cli::request::{expression, has_a_die};
use crate::cli::stderr::{Refusal, excerpt};

const NUMBERED: [Purpose; 4] = [Purpose::Dice, Purpose::Faces, Purpose::Target, Purpose::Modulus];
const EXPRESSION: [Purpose; 2] = [Purpose::Dice, Purpose::Target];
const BOTH_FORMS: &str = "a header names dice and one of target, at-least, at-most; without one, a row is 'dice faces target [modulus]' or 'expression target'";
const NO_QUESTION: &str = "this header has no column named target, at-least or at-most; add one, or ask a question of every roll on the command line, as in --batch FILE --mean";
const PROSE: &str = "a header that is split at spaces may have only known names; separate its cells by commas, or make this line a comment with #";

pub fn columns(cells: &RowCells) -> &'static [Purpose] {
    let is_named = cells.len() == EXPRESSION.len() && expression::has_a_word(cells.get(0));
    if is_named || expression::mentions_dice(cells.get(0)) { &EXPRESSION } else { &NUMBERED }
}

/// Whether rows without a header are read the way `header` says.
pub fn agrees_with(header: &Header) -> bool {
    let is_same = |form: &[Purpose]| form.iter().copied().map(Some).eq(header.purposes.iter().copied());
    is_same(&NUMBERED) || is_same(&NUMBERED[..3]) || is_same(&EXPRESSION)
}

/// The position of the first cell that shows the row is not a question, and so may be a title: a cell that is
/// neither a number nor dice, dice after the first column, or a missing or extra cell after an expression.
pub fn first_bad_cell(cells: &RowCells, definitions: &Definitions) -> Option<usize> {
    let is_text = |cell: &str| {
        !cell.is_empty() && !matches!(number::sum(cell), Ok(_) | Err(NumberError::OutOfRange(_)))
    };
    let word =
        cells.iter().position(|cell| is_text(cell) && expression::parse(cell, definitions, &[]).is_err());
    let later_dice = (1..cells.len()).find(|&position| is_text(cells.get(position)));
    let wrong_length =
        (is_text(cells.get(0)) && cells.len() != EXPRESSION.len()).then(|| cells.len().min(EXPRESSION.len()));
    word.or(later_dice).or(wrong_length)
}

/// Refuses `titles`, which need a header below them. One that is nearly a header is the likeliest cause.
pub fn refuse_titles(
    titles: &[Line],
    declared: Option<Separator>,
    definitions: &Definitions,
) -> Result<(), Refusal> {
    for line in titles {
        let cells = RowCells::of(&line.text, declared);
        let Some(header) = Header::naming_dice(cells, HeaderKind::Row, Contents::Questions) else { continue };
        header.check(Contents::Questions, line)?;
        if header.asks() || header.names.has_columns() {
            return Err(line.refuse(if header.asks() { PROSE } else { NO_QUESTION }));
        }
    }
    let Some(line) = titles.first() else { return Ok(()) };
    let cells = RowCells::of(&line.text, declared);
    let position = first_bad_cell(&cells, definitions).unwrap_or_default();
    let cell = cells.get(position);
    let mut reason = match (expression::parse(cell, definitions, &[]), number::sum(cell)) {
        _ if cell.is_empty() => "a target is missing".into(),
        (_, Ok(_)) => format!("'{}' lies past the last column", excerpt(cell)),
        (Err(refusal), _)
            if position == 0
                && (has_a_die(cell) || (expression::has_a_word(cell) && cell.contains(['*', '+', '(']))) =>
        {
            refusal.message
        }
        (_, Err(not_a_number)) => format!("'{}': {not_a_number}", excerpt(cell)),
    };
    if cells.separator == Separator::Mark(',') {
        reason += "\n  the row is split at commas, so a cell that holds one needs quotes";
    }
    Err(line.refuse_cell(position, format_args!("{reason}\n  {BOTH_FORMS}")))
}

/// Refuses a first row that is one question as `cells`, but a different one when split at spaces.
pub fn refuse_two_readings(line: &Line, cells: &RowCells, definitions: &Definitions) -> Result<(), Refusal> {
    let is_question = |cells: &RowCells| {
        let lengths = if columns(cells) == EXPRESSION { 2..=2 } else { 3..=4 };
        lengths.contains(&cells.len()) && first_bad_cell(cells, definitions).is_none()
    };
    let by_spaces = RowCells::of(&line.text, Some(Separator::Spaces));
    if is_question(cells) && is_question(&by_spaces) && !cells.iter().eq(by_spaces.iter()) {
        let marks = if cells.separator == Separator::Mark('\t') { "tabs" } else { "commas" };
        return Err(line.refuse(format!("this row means one thing if split at {marks}, and another if split at spaces; use one separator, once between cells, or add a header")));
    }
    Ok(())
}
