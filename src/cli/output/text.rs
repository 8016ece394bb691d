//! `2<TAB>1`: tabs between cells, no header.

use super::table::{Role, Table, Template};

pub fn template(table: &Table) -> Template {
    Template { row_end: "\n", percent_sign: true, ..table.separated("\t", |role| role != Role::Detail) }
}
