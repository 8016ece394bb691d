//! `--across`: single answers with a column for each value of one `--for`, as a table or as a picture.

use anyhow::Result;

use super::chart::lines;
use crate::cli::output::{Cell, Column, Format, Stdout, TableKind};
use crate::cli::request::{Across, Request};

pub struct GridRow {
    /// The keys of its rolls, without the one that goes across.
    pub keys: Vec<Cell>,
    /// An answer for each value.
    pub cells: Vec<Cell>,
}

/// Prints `answers`, which has one cell for each roll of the request.
pub fn print(request: &Request, across: &Across, answers: Vec<Cell>, mut out: Stdout) -> Result<()> {
    let (mut columns, mut rows) = (request.lineup.keys.clone(), Vec::<GridRow>::new());
    let key = columns.len() - 1 - across.later_scans;
    columns.remove(key);
    // The rolls come in blocks of all the values, in which each value is kept for `run` rolls.
    let (run, block) = (across.run, across.run * across.scan.values.len());
    for (index, (roll, cell)) in request.lineup.rolls.iter().zip(answers).enumerate() {
        if index % block < run {
            rows.push(GridRow {
                keys: [&roll.keys[..key], &roll.keys[key + 1..]].concat(),
                cells: Vec::new(),
            });
        }
        rows[index / block * run + index % run].cells.push(cell);
    }
    if request.settings.format == Format::Svg {
        out.buffer().extend(lines::draw(request, &across.scan, &columns, &rows)?.bytes());
        return out.flush();
    }
    let values =
        across.scan.values.iter().map(|value| Column::value(&format!("{}={value}", across.scan.name)));
    let mut writer = request.writer_with_keys(TableKind::Grid, &columns, values.collect(), out)?;
    let written = rows.into_iter().try_for_each(|row| writer.only_row(&row.keys, row.cells));
    writer.finish_after(written)
}
