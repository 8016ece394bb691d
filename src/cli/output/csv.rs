//! `2,1`: commas between cells, under a header.

use super::table::{Table, Template};

pub fn template(table: &Table) -> Template {
    let names: Vec<&str> = table.columns.iter().map(|column| column.name()).collect();
    let before_cells = table.separated(",", |_| true, |_| String::new());
    Template { head: names.join(",") + "\n", before_cells, row_end: "\n", ..Template::default() }
}
