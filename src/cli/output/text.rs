//! `2<TAB>1`: tabs between cells, no header.

use super::table::{Column, Table, TableKind, Template};

pub fn template(table: &Table) -> Template {
    let shown = |column| !matches!(column, Column::Detail(_));
    let before_cells = match table.kind {
        TableKind::Properties => table.separated("\n", shown, |column| format!("{}\t", column.name())),
        TableKind::OneRow | TableKind::Rows => table.separated("\t", shown, |_| String::new()),
    };
    Template { before_cells, row_end: "\n", percent_sign: true, ..Template::default() }
}
