//! Prints `--stats`.

use anyhow::Result;

use super::output::stdout::Stdout;
use super::output::table::{Cell, Column, Table, TableKind};
use super::output::writer::Writer;
use super::request::Request;
use super::unit::Unit;
use crate::{Ratio, Stats};

pub fn print(request: &Request, stats: &Stats, out: Stdout) -> Result<()> {
    let places = request.settings.digits;
    let moment = |ratio: &Ratio| match request.units[..] {
        [Unit::Fraction] => Cell::Text(ratio.to_string().into()),
        _ => Cell::Number(ratio.to_places(places)),
    };
    let named_cells = [
        ("min", Cell::Integer(stats.min)),
        ("max", Cell::Integer(stats.max)),
        ("total", Cell::Count(stats.total.0.view())),
        ("mean", moment(&stats.mean)),
        ("variance", moment(&stats.variance)),
        ("stddev", Cell::Number(stats.stddev(places))),
        ("mode", Cell::Integer(stats.mode)),
        ("p5", Cell::Integer(stats.p5)),
        ("p25", Cell::Integer(stats.p25)),
        ("median", Cell::Integer(stats.median)),
        ("p75", Cell::Integer(stats.p75)),
        ("p95", Cell::Integer(stats.p95)),
    ];
    let columns = named_cells.iter().map(|&(name, _)| Column::Value(name)).collect();
    let mut writer =
        Writer::new(request.settings.format.template(&Table { kind: TableKind::Properties, columns }), out);
    writer.row(named_cells.into_iter().map(|(_, cell)| cell))?;
    writer.finish()
}
