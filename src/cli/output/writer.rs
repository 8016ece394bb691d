//! Streams rows of cells into a template.

use std::time::{Duration, Instant};

use anyhow::Result;
use dice_sum::{Listing, RowLayout};

use super::buffered::Buffered;
use super::{Cell, Format, Stdout, TableSchema, Template};

/// The buffer is flushed when it reaches this size.
const BUFFER_BYTES: usize = 1 << 19;
/// The buffer is also flushed at the end of a roll, if the last flush was this long ago.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

pub struct Writer {
    template: Template,
    out: Stdout,
    /// Takes the rows instead of `out`, if the table cannot be streamed.
    buffered: Option<Buffered>,
    /// The keys of the current roll, and the text for them that starts each of its rows.
    keys: Vec<Cell>,
    key_text: String,
    has_rows: bool,
    flushed: Instant,
}

impl Writer {
    pub fn new(format: Format, table: &TableSchema, mut out: Stdout) -> Self {
        let (template, buffered) = (format.template(table), Buffered::new(format, table));
        append(out.buffer(), if buffered.is_none() { &template.head } else { "" });
        let (keys, key_text) = Default::default();
        Self { template, out, buffered, keys, key_text, has_rows: false, flushed: Instant::now() }
    }

    /// The rows that follow start with `keys`.
    pub fn start_roll(&mut self, keys: &[Cell]) {
        let template = &self.template;
        let texts = keys.iter().map(|key| key.text(template.escape));
        self.keys = keys.to_vec();
        if let Some([opening, _]) = template.around_roll {
            append(self.out.buffer(), &(texts.map(|key| key + "\t").collect::<String>() + opening));
            self.has_rows = false;
        } else {
            let shown =
                texts.zip(&template.before_cells).filter_map(|(key, before)| Some(before.clone()? + &key));
            self.key_text = shown.collect();
        }
    }

    pub fn end_roll(&mut self) -> Result<()> {
        if let Some([_, closing]) = self.template.around_roll {
            append(self.out.buffer(), closing);
        }
        if self.flushed.elapsed() > LONGEST_WAIT { self.flush() } else { Ok(()) }
    }

    /// Writes a roll that has one row.
    pub fn only_row(&mut self, keys: &[Cell], cells: Vec<Cell>) -> Result<()> {
        self.start_roll(keys);
        self.row(cells)?;
        self.end_roll()
    }

    pub fn row(&mut self, cells: Vec<Cell>) -> Result<()> {
        if let Some(buffered) = &mut self.buffered {
            return buffered.row(&self.keys, cells);
        }
        let (template, text) = (&self.template, self.out.buffer());
        append(text, if self.has_rows { template.between_rows } else { "" });
        append(text, &self.key_text);
        for (cell, before) in cells.iter().zip(&template.before_cells[self.keys.len()..]) {
            if let Some(before) = before {
                append(text, before);
                write_cell(cell, template, text);
            }
        }
        append(text, template.row_end);
        self.has_rows = true;
        if text.len() >= BUFFER_BYTES { self.out.flush() } else { Ok(()) }
    }

    /// Writes rows of a sum and its values. `blanks` has an empty cell of each value's kind.
    pub fn listing(&mut self, listing: &mut Listing, blanks: &[Cell]) -> Result<()> {
        if let Some(buffered) = &mut self.buffered {
            return for_each_row(listing, blanks, |sum, values| {
                let values = values.into_iter().map(Cell::Number);
                buffered.row(&self.keys, [Cell::Integer(sum)].into_iter().chain(values).collect())
            });
        }
        let (layout, separator) = (self.layout(blanks), self.template.between_rows.len());
        loop {
            let (text, has_rows) = (self.out.buffer(), &mut self.has_rows);
            let start = text.len();
            let has_more = listing.write(&layout, text);
            if text.len() > start && !std::mem::replace(has_rows, true) {
                text.drain(start..start + separator);
            }
            if !has_more? {
                return if text.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) };
            }
            self.flush()?;
        }
    }

    /// The layout of any row but the first, which has no separator before it.
    fn layout(&self, blanks: &[Cell]) -> RowLayout {
        let template = &self.template;
        let (before_sum, before_values) =
            template.before_cells[self.keys.len()..].split_first().expect("there is a sum");
        let mut closing = "";
        let before = |(blank, before): (&Cell, &Option<String>)| {
            let [opening, next] = template.around(blank);
            [std::mem::replace(&mut closing, next), before.as_deref().unwrap_or_default(), opening].concat()
        };
        RowLayout {
            start: [template.between_rows, &self.key_text, before_sum.as_deref().unwrap_or_default()]
                .concat(),
            shows_sum: before_sum.is_some(),
            before_values: blanks.iter().zip(before_values).map(before).collect(),
            end: [closing, template.row_end].concat(),
        }
    }

    pub fn has_rows(&self) -> bool {
        self.has_rows
    }

    pub fn flush(&mut self) -> Result<()> {
        self.flushed = Instant::now();
        self.out.flush()
    }

    /// Closes the table, even after an error if some rows have already been written.
    pub fn finish_after(self, outcome: Result<()>) -> Result<()> {
        let finished = if outcome.is_ok() || self.has_rows { self.finish() } else { Ok(()) };
        outcome.and(finished)
    }

    pub fn finish(mut self) -> Result<()> {
        if let Some(buffered) = self.buffered {
            append(self.out.buffer(), &buffered.text(&self.keys));
        }
        append(self.out.buffer(), self.template.foot);
        self.out.flush()
    }
}

/// Calls `take` with the sum of each row, and its values as plain text. `blanks` is as for [`Writer::listing`].
pub fn for_each_row(
    listing: &mut Listing,
    blanks: &[Cell],
    mut take: impl FnMut(i128, Vec<String>) -> Result<()>,
) -> Result<()> {
    let before_values = vec!["\t".into(); blanks.len()];
    let layout = RowLayout { start: String::new(), shows_sum: true, before_values, end: "\n".into() };
    loop {
        let mut text = Vec::new();
        let has_more = listing.write(&layout, &mut text)?;
        for line in str::from_utf8(&text)?.lines() {
            let (sum, values) = line.split_once('\t').expect("a row has a value");
            // A blank cell shows as just its sign, if it has one.
            let values = values.split('\t').zip(blanks).map(|(value, blank)| format!("{value}{blank}"));
            take(sum.parse()?, values.collect())?;
        }
        if !has_more {
            return Ok(());
        }
    }
}

fn write_cell(cell: &Cell, template: &Template, text: &mut Vec<u8>) {
    let [opening, closing] = template.around(cell);
    append(text, opening);
    match cell {
        Cell::Integer(integer) => append(text, itoa::Buffer::new().format(*integer)),
        Cell::Number(number) | Cell::Percent(number) => append(text, number),
        Cell::Text(words) => append(text, words),
        Cell::NoNumber(words) => append(text, if template.quotes { "null" } else { words }),
        Cell::Typed(typed) => append(text, &(template.escape)(typed)),
    }
    append(text, closing);
}

fn append(text: &mut Vec<u8>, piece: &str) {
    text.extend_from_slice(piece.as_bytes());
}
