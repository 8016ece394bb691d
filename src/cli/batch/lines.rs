//! The lines of a file, whatever its encoding and line ends.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs::WINDOWS_1252;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::place::Place;
use crate::cli::message::escaped;

const MAX_ROW_BYTES: usize = 16 << 20;
const READ_BYTES: usize = 1 << 16;

/// Told what happens while rows are read.
pub trait Listener {
    /// The next read may wait. `done` is the share of the file that is behind, or 0 if unknown.
    fn before_reading(&mut self, done: f64) -> Result<()>;
    /// Something that people should know, though it is no error.
    fn notice(&mut self, line: String);
}

pub struct Lines {
    reader: BufReader<Box<dyn Read>>,
    /// Of the line that was read last.
    pub place: Place,
    bytes: Vec<u8>,
    /// A CR ends its line at once, without waiting to see whether an LF follows.
    after_cr: bool,
    ended: bool,
    bytes_read: u64,
    size: Option<u64>,
}

impl Lines {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".into() } else { escaped(&path.to_string_lossy()) };
        let file = (!is_stdin).then(|| File::open(path)).transpose().with_context(|| cannot_read(&name))?;
        let size = file
            .as_ref()
            .and_then(|file| file.metadata().ok())
            .map(|metadata| metadata.len())
            .filter(|&size| size > 0);
        let raw: Box<dyn Read> = match file {
            Some(file) => Box::new(file),
            None => Box::new(io::stdin()),
        };
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(raw);
        Ok(Self {
            reader: BufReader::with_capacity(READ_BYTES, Box::new(decoded)),
            place: Place { file: name.into(), line: 0 },
            bytes: Vec::new(),
            after_cr: false,
            ended: false,
            bytes_read: 0,
            size,
        })
    }

    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Adds the next line, without its end, to the row that starts at `start`. False if there is none.
    pub fn append(&mut self, row: &mut String, start: &Place, listener: &mut impl Listener) -> Result<bool> {
        self.bytes.clear();
        let mut complete = false;
        while !complete && !self.ended {
            if self.reader.buffer().is_empty() {
                listener
                    .before_reading(self.size.map_or(0.0, |size| self.bytes_read as f64 / size as f64))?;
            }
            let chunk = match self.reader.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                other => other.with_context(|| cannot_read(&self.place.file))?,
            };
            self.ended = chunk.is_empty();
            let skipped = usize::from(self.after_cr && chunk.first() == Some(&b'\n'));
            let chunk = &chunk[skipped..];
            let end = chunk.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            self.bytes.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            self.after_cr = end.is_some_and(|end| chunk[end] == b'\r');
            complete = end.is_some();
            let used = skipped + end.map_or(chunk.len(), |end| end + 1);
            self.reader.consume(used);
            self.bytes_read += used as u64;
            if row.len() + self.bytes.len() > MAX_ROW_BYTES {
                return Err(start
                    .refuse("this row is over 16 MiB; is a quote left open, or is this no text file?")
                    .into());
            }
        }
        self.place.line += 1;
        // Files joined with `cat` have byte order marks inside them.
        match str::from_utf8(&self.bytes) {
            Ok(text) => row.push_str(text.trim_start_matches('\u{feff}')),
            Err(_) => row.push_str(&WINDOWS_1252.decode_without_bom_handling(&self.bytes).0),
        }
        Ok(complete || !self.bytes.is_empty())
    }
}

fn cannot_read(name: &str) -> String {
    format!("--batch: cannot read {name}")
}
