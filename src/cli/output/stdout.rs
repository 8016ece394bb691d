//! Standard output, behind a buffer that is written only when asked.

use std::io::{self, Write};

use anyhow::{Context, Result};

pub const FAILURE: &str = "cannot write to standard output";

pub struct Stdout {
    sink: Box<dyn Write>,
    buffer: Vec<u8>,
}

impl Stdout {
    pub fn open() -> Result<Self> {
        Ok(Self { sink: sink().context(FAILURE)?, buffer: Vec::new() })
    }

    #[inline]
    pub fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.buffer
    }

    pub fn flush(&mut self) -> Result<()> {
        let written = self.sink.write_all(&self.buffer).and_then(|()| self.sink.flush());
        self.buffer.clear();
        written.context(FAILURE)
    }
}

/// The standard library's own handle reports success on a descriptor that is not open for writing.
#[cfg(unix)]
fn sink() -> io::Result<Box<dyn Write>> {
    use std::os::fd::AsFd;
    Ok(Box::new(std::fs::File::from(io::stdout().as_fd().try_clone_to_owned()?)))
}

#[cfg(not(unix))]
fn sink() -> io::Result<Box<dyn Write>> {
    Ok(Box::new(io::stdout()))
}
