//! `{"sum":2,"count":"1"}`: an object a line.
//!
//! Counts are strings, because most readers round numbers past 2^53.

use super::table::{Table, Template};

pub fn template(table: &Table) -> Template {
    let mut before_cells = table.separated(",", |_| true, |column| format!("\"{}\":", column.name()));
    if let Some(Some(first)) = before_cells.first_mut() {
        first.insert(0, '{');
    }
    Template { before_cells, row_end: "}\n", quotes: true, ..Template::default() }
}
