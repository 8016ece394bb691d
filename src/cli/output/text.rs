//! `2<TAB>1`: tabs between cells, and no header except for a grid.

use super::{ColumnRole, TableKind, TableSchema, Template};

pub fn template(table: &TableSchema) -> Template {
    let head = if table.kind == TableKind::Grid {
        Vec::from_iter(table.names()).join("\t") + "\n"
    } else {
        String::new()
    };
    Template {
        head,
        row_end: "\n",
        percent_sign: true,
        ..table.separated("\t", |role| role != ColumnRole::Detail)
    }
}
