//! Prints `--stats`.

use anyhow::Result;

use super::output::stdout::Stdout;
use super::output::table::{Cell, Column, Table, TableKind};
use super::output::writer::Writer;
use super::request::Request;
use super::unit::{Precision, Unit};
use crate::core::{Answer, Summary};

pub fn print(request: &Request, summary: &Summary, out: Stdout) -> Result<()> {
    let precision = request.settings.precision;
    let (places, padding) = match precision {
        Precision::Digits(places) => (places, 0),
        Precision::Places(places) => (places, places),
    };
    let moment = |moment| match request.units[..] {
        [Unit::Fraction] => Unit::Fraction.cell(moment, precision),
        _ => Answer::places(moment, places).map(|rounded| Cell::Number(rounded.padded_text(padding))),
    };
    let total = match &summary.total {
        Some(total) if total.is_too_long_to_write() => Cell::Text(total.to_string().into()),
        Some(total) => Cell::Count(total.digits()),
        None => Cell::Number("null".into()),
    };
    let [p5, p25, median, p75, p95] = summary.percentiles.map(Cell::Integer);
    let named_cells = [
        ("min", Cell::Integer(summary.min)),
        ("max", Cell::Integer(summary.max)),
        ("total", total),
        ("mean", moment(&summary.mean)?),
        ("variance", moment(&summary.variance)?),
        ("stddev", Cell::Number(summary.variance.root_places(places)?.padded_text(padding))),
        ("mode", Cell::Integer(summary.mode)),
        ("p5", p5),
        ("p25", p25),
        ("median", median),
        ("p75", p75),
        ("p95", p95),
    ];
    let columns = named_cells.iter().map(|&(name, _)| Column::Value(name)).collect();
    let mut writer =
        Writer::new(request.settings.format.template(&Table { kind: TableKind::Properties, columns }), out);
    writer.row(named_cells.into_iter().map(|(_, cell)| Ok(cell)))?;
    writer.finish()
}
