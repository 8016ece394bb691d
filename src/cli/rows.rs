//! Prints the rows of `--all` as they come.

use anyhow::Result;

use super::output::stdout::Stdout;
use super::output::table::{Cell, Column, Table, TableKind};
use super::output::writer::Writer;
use super::request::Request;
use super::unit;
use crate::Rows;
use crate::core::arith::share::Share;
use crate::core::query::row_pairs::{RowPair, RowPairs};
use crate::core::query::rows::RowRef;

pub fn print(request: &Request, mut rows: Rows, out: Stdout) -> Result<()> {
    let mut writer = writer(request, out);
    loop {
        // Only residues come as words, and the one unit that goes with a modulus is the count.
        if let Some(words) = rows.next_words() {
            writer.word_rows(&words)?;
        } else if let Some(row) = rows.next_ref() {
            writer.row(cells(request, row))?;
        } else {
            return writer.finish();
        }
        if rows.must_wait() {
            writer.flush()?;
        }
    }
}

pub fn print_pairs(request: &Request, mut pairs: RowPairs, out: Stdout) -> Result<()> {
    let mut writer = writer(request, out);
    while let Some(RowPair { lower, upper }) = pairs.next() {
        writer.row(cells(request, lower))?;
        if let Some(upper) = upper {
            writer.row_from_the_end(cells(request, upper));
        }
        if pairs.must_wait() {
            writer.flush()?;
        }
    }
    writer.finish()
}

fn writer(request: &Request, out: Stdout) -> Writer {
    let columns = [Column::Key("sum")].into_iter().chain(unit::columns(&request.units)).collect();
    Writer::new(request.settings.format.template(&Table { kind: TableKind::Rows, columns }), out)
}

#[inline]
fn cells<'a>(request: &'a Request, row: RowRef<'a>) -> impl Iterator<Item = Cell<'a>> {
    let count = Share { part: row.count, whole: request.dice.total() };
    let values = request.units.iter().map(move |unit| unit.cell(count, request.settings.digits));
    std::iter::once(Cell::Integer(row.sum)).chain(values)
}
