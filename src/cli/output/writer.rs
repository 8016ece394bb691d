//! Streams rows of cells into a template.

use anyhow::Result;

use super::stdout::Stdout;
use super::table::{Cell, Template};
use super::word_rows::WordTemplate;
use crate::Error;
use crate::core::{Natural, WordRows, append_word};

/// Output is written once so much has gathered, if nothing has flushed it before.
const BUFFER_BYTES: usize = 1 << 19;

pub struct Writer {
    template: Template,
    out: Stdout,
    has_rows: bool,
}

impl Writer {
    pub fn new(template: Template, mut out: Stdout) -> Self {
        append(out.buffer(), &template.head);
        Self { template, out, has_rows: false }
    }

    #[inline]
    pub fn row<'a>(&mut self, cells: impl Iterator<Item = Result<Cell<'a>, Error>>) -> Result<()> {
        let (template, text) = (&self.template, self.out.buffer());
        let start = text.len();
        append(text, if self.has_rows { template.between_rows } else { "" });
        for (cell, before) in cells.zip(&template.before_cells) {
            // A row is written whole or not at all.
            let cell = cell.inspect_err(|_| text.truncate(start))?;
            if let Some(before) = before {
                append(text, before);
                write_cell(&cell, template, text);
            }
        }
        append(text, template.row_end);
        self.has_rows = true;
        if text.len() >= BUFFER_BYTES { self.out.flush() } else { Ok(()) }
    }

    /// Rows of a sum and a count.
    pub fn word_rows(&mut self, rows: &WordRows) -> Result<()> {
        let quick = WordTemplate::new(&self.template);
        let mut done = 0;
        while let Some(&count) = rows.counts.get(done) {
            let first_sum = rows.first_sum + rows.stride * done as i128;
            let rest = WordRows { first_sum, counts: &rows.counts[done..], ..*rows };
            if self.has_rows && quick.as_ref().is_some_and(|quick| quick.write(&rest, self.out.buffer())) {
                break;
            }
            self.row(
                [Cell::Integer(first_sum), Cell::Count(Natural::from(u128::from(count)).view())]
                    .into_iter()
                    .map(Ok),
            )?;
            done += 1;
        }
        Ok(())
    }

    pub fn has_rows(&self) -> bool {
        self.has_rows
    }

    pub fn flush(&mut self) -> Result<()> {
        self.out.flush()
    }

    pub fn finish(mut self) -> Result<()> {
        append(self.out.buffer(), self.template.foot);
        self.out.flush()
    }
}

#[inline(always)]
fn write_cell(cell: &Cell, template: &Template, text: &mut Vec<u8>) {
    let quote = if template.quotes && matches!(cell, Cell::Count(_) | Cell::Text(_)) { "\"" } else { "" };
    append(text, quote);
    match cell {
        Cell::Integer(integer) => match u64::try_from(*integer) {
            Ok(word) => append_word(word, text),
            Err(_) => append(text, itoa::Buffer::new().format(*integer)),
        },
        Cell::Count(count) => count.write(text),
        Cell::Number(number) => append(text, number),
        Cell::Percent(number) => {
            append(text, number);
            append(text, if template.percent_sign { "%" } else { "" });
        }
        Cell::Text(words) => append(text, words),
    }
    append(text, quote);
}

/// Most pieces are empty or one byte, and a call to copy those would double the cost of a row.
#[inline(always)]
fn append(text: &mut Vec<u8>, piece: &str) {
    match piece.as_bytes() {
        [] => {}
        [byte] => text.push(*byte),
        bytes => text.extend_from_slice(bytes),
    }
}
