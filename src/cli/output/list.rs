//! `[1, 2, 3, 2, 1]`: the values alone, on one line.

use super::table::{Column, Table, Template};

pub fn template(table: &Table) -> Template {
    let before_cells = table.separated(", ", |column| matches!(column, Column::Value(_)), |_| String::new());
    Template { head: "[".into(), before_cells, between_rows: ", ", foot: "]\n", ..Template::default() }
}
