//! Prints the rows of `--all` as they come.

use anyhow::Result;

use super::output::stdout::Stdout;
use super::output::table::{Cell, Column, Table, TableKind};
use super::output::writer::Writer;
use super::request::Request;
use super::unit;
use crate::core::{Answer, Listing, RowSink, WordRows};

struct Printer<'a> {
    request: &'a Request,
    writer: Writer,
}

pub fn print(request: &Request, listing: Listing, out: Stdout) -> Result<()> {
    let columns = [Column::Key("sum")].into_iter().chain(unit::columns(&request.units)).collect();
    let writer =
        Writer::new(request.settings.format.template(&Table { kind: TableKind::Rows, columns }), out);
    let mut printer = Printer { request, writer };
    if let Some(last) = listing.cuts.last.or(listing.cuts.first) {
        super::message::say(format_args!("stopped at {last}"));
    }
    listing.pour(&mut printer)?;
    printer.writer.finish()
}

impl RowSink for Printer<'_> {
    type Error = anyhow::Error;

    #[inline]
    fn row(&mut self, sum: i128, answer: &Answer) -> Result<()> {
        let values = self.request.units.iter().map(|unit| unit.cell(answer, self.request.settings.precision));
        self.writer.row(std::iter::once(Ok(Cell::Integer(sum))).chain(values))
    }

    fn word_rows(&mut self, rows: &WordRows) -> Result<()> {
        self.writer.word_rows(rows)
    }

    fn pause(&mut self) -> Result<()> {
        self.writer.flush()
    }
}
