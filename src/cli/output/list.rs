//! `[1, 2, 3, 2, 1]`: the values alone, on one line for each roll.

use super::table::{Role, Table, Template};

pub fn template(table: &Table) -> Template {
    Template {
        between_rows: ", ",
        around_roll: Some(["[", "]\n"]),
        ..table.separated(", ", |role| role == Role::Value)
    }
}
