//! Reads a file row by row, with any line ends. A row is one line, or several if a quoted cell spans them.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cells::{Quoting, RowCells, Separator};
use super::comment;
use crate::cli::request::InputFile;
use crate::cli::stderr::{Refusal, escaped};

const MAX_ROW_BYTES: usize = 16 << 20;
const READ_BYTES: usize = 1 << 16;

/// Receives the events of reading a file.
pub trait Listener {
    /// Is called before a read that may block. `done` is the share of the file read so far, if known.
    fn before_reading(&mut self, done: Option<f64>) -> Result<()>;
    /// Takes a note for the user that is not an error.
    fn notice(&mut self, line: String);
    /// Takes the error of a row that cannot be read. Returning an error stops the reading.
    fn bad_row(&mut self, refusal: Refusal) -> Result<(), Refusal>;
}

/// The text of a row, and where it starts. It is displayed as its place: `cases.csv:7`.
pub struct Line {
    pub text: String,
    pub file: Rc<str>,
    /// From 1.
    pub number: u64,
}

impl Line {
    pub fn refuse(&self, message: impl Into<String>) -> Refusal {
        Refusal::bad_input(message).at(self)
    }

    /// `cases.csv:7: column 2: ...`, for the cell at `position`.
    pub fn refuse_cell(&self, position: usize, message: impl fmt::Display) -> Refusal {
        self.refuse(format!("column {}: {message}", position + 1))
    }
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.number)
    }
}

/// The remedies, if `text` did not decode. UTF-16 that is taken for UTF-8 is full of NULs.
pub fn encoding_advice(text: &str) -> Option<&'static str> {
    text.contains([char::REPLACEMENT_CHARACTER, '\0']).then_some(
        "\n  save the file as UTF-8, or name its encoding, as in --encoding windows-1252 or --encoding utf-16",
    )
}

pub struct Lines {
    reader: BufReader<Box<dyn Read>>,
    pub file: Rc<str>,
    flag: &'static str,
    /// The separator that a `sep=;` line declared.
    pub declared: Option<Separator>,
    lines_read: u64,
    bytes_read: u64,
    size: Option<u64>,
    /// Whether the last line ended in CR. An LF may follow, but waiting for it could block on a pipe.
    after_cr: bool,
    ended: bool,
}

impl Lines {
    pub fn open(InputFile { path, encoding, flag }: &InputFile) -> Result<Self> {
        let (name, raw, size): (String, Box<dyn Read>, Option<u64>) = if path == Path::new("-") {
            ("<stdin>".into(), Box::new(io::stdin()), None)
        } else {
            let name = escaped(&path.to_string_lossy());
            let file = File::open(path).with_context(|| cannot_read(flag, &name))?;
            let size = file.metadata().ok().map(|metadata| metadata.len()).filter(|&size| size > 0);
            (name, Box::new(file), size)
        };
        let decoded = DecodeReaderBytesBuilder::new().encoding(*encoding).bom_override(true).build(raw);
        Ok(Self {
            reader: BufReader::with_capacity(READ_BYTES, Box::new(decoded)),
            file: name.into(),
            flag,
            declared: None,
            lines_read: 0,
            bytes_read: 0,
            size,
            after_cr: false,
            ended: false,
        })
    }

    /// The next row or comment that is not empty. `separator` is the file's, once that is known.
    pub fn next(
        &mut self,
        separator: Option<Separator>,
        listener: &mut impl Listener,
    ) -> Result<Option<Line>> {
        let mut row = Line { text: String::new(), file: self.file.clone(), number: self.lines_read + 1 };
        while self.append(&mut row, |done| listener.before_reading(done))? {
            if let Some(declared) = Separator::declared_by(&row.text) {
                self.declared = Some(declared);
            } else if !is_empty_or_a_rule(&row.text) {
                let separator = separator.or(self.declared);
                if row.text.contains('"') && !comment::starts_with_hash(&row.text, separator) {
                    self.close_quotes(&mut row, separator, listener)?;
                }
                return Ok(Some(row));
            }
            row.text.clear();
            row.number += 1;
        }
        Ok(None)
    }

    /// All the text, with a line feed after each line. It stops soon after the limit on a row.
    pub fn all(&mut self) -> Result<String> {
        let mut text = String::new();
        let mut line = Line { text: String::new(), file: self.file.clone(), number: 1 };
        while text.len() <= MAX_ROW_BYTES && self.append(&mut line, |_| Ok(()))? {
            text.extend(line.text.drain(..).chain(['\n']));
            line.number += 1;
        }
        Ok(text)
    }

    /// Adds lines to `row` while a quote is open.
    fn close_quotes(
        &mut self,
        row: &mut Line,
        separator: Option<Separator>,
        listener: &mut impl Listener,
    ) -> Result<()> {
        let (mut quoting, mut opening, mut walked) = (Quoting::CellStart, 0, 0);
        'lines: loop {
            for (offset, character) in row.text[walked..].char_indices() {
                if quoting == Quoting::CellStart {
                    opening = walked + offset;
                }
                quoting = quoting.after(character, separator);
                // A closing quote on a later line, with text after it, probably belongs to another row.
                if quoting == Quoting::Stray && opening < walked {
                    break 'lines;
                }
            }
            if quoting != Quoting::Quoted {
                return Ok(());
            }
            walked = row.text.len();
            row.text.push('\n');
            if !self.append(row, |done| listener.before_reading(done))? {
                break;
            }
        }
        let position = RowCells::of(&row.text[..=opening], separator).width - 1;
        let message =
            "a quote opens here and never closes at the end of a cell; close it, and double any quote inside";
        Err(row.refuse_cell(position, message).into())
    }

    /// Appends the next line to `row`, without its line end. Returns false at the end of the file.
    fn append(
        &mut self,
        row: &mut Line,
        mut before_reading: impl FnMut(Option<f64>) -> Result<()>,
    ) -> Result<bool> {
        let (mut bytes, mut complete) = (Vec::new(), false);
        while !complete && !self.ended {
            if self.reader.buffer().is_empty() {
                before_reading(self.size.map(|size| self.bytes_read as f64 / size as f64))?;
            }
            let chunk = match self.reader.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                other => other.with_context(|| cannot_read(self.flag, &self.file))?,
            };
            self.ended = chunk.is_empty();
            let skipped = usize::from(self.after_cr && chunk.first() == Some(&b'\n'));
            let chunk = &chunk[skipped..];
            let end = chunk.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            bytes.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            self.after_cr = end.is_some_and(|end| chunk[end] == b'\r');
            complete = end.is_some();
            let used = skipped + end.map_or(chunk.len(), |end| end + 1);
            self.reader.consume(used);
            self.bytes_read += used as u64;
            if row.text.len() + bytes.len() > MAX_ROW_BYTES {
                let message = "this row is over 16 MiB; is a quote left open, or is this not a text file?";
                return Err(row.refuse(message).into());
            }
        }
        self.lines_read += 1;
        // Files joined with `cat` have byte order marks inside them, and DOS ends a file with Ctrl-Z.
        row.text += String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim_end_matches('\x1a');
        Ok(complete || !bytes.is_empty())
    }
}

/// Whether `text` has only separators, or is a rule such as Markdown's `|---|--:|` and its code fence.
fn is_empty_or_a_rule(text: &str) -> bool {
    let marks = || text.chars().filter(|&mark| !Separator::is_filler(mark));
    marks().all(|mark| "-=+:`".contains(mark)) && marks().count() != 1
}

fn cannot_read(flag: &str, name: &str) -> String {
    format!("{flag}: cannot read {name}")
}
