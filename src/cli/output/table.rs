//! Cells, tables, and the template that a format makes for a table.

use std::borrow::Cow;
use std::fmt;
use std::ops::RangeInclusive;

use crate::cli::stderr::printable;

#[derive(Clone)]
pub enum Cell {
    Integer(i128),
    /// A decimal.
    Number(String),
    /// A decimal that people read with a `%`.
    Percent(String),
    /// Text that no format needs to escape, such as a count.
    Text(Cow<'static, str>),
    /// What the user typed, which can be anything.
    Typed(String),
    /// A missing or infinite value, which is `null` in JSON.
    NoNumber(&'static str),
}

impl Cell {
    /// A sum that may be an open end.
    pub fn sum(sum: i128) -> Self {
        match sum {
            i128::MIN => Self::NoNumber("-inf"),
            i128::MAX => Self::NoNumber("inf"),
            _ => Self::Integer(sum),
        }
    }

    /// The cell as people read it, with `escape` applied to what the user typed.
    pub fn text(&self, escape: fn(&str) -> String) -> String {
        if let Self::Typed(typed) = self { escape(typed) } else { self.to_string() }
    }
}

/// `2 to 12`, or `2 to inf` for dice that explode.
pub fn range_text(sums: &RangeInclusive<i128>) -> String {
    format!("{} to {}", Cell::sum(*sums.start()), Cell::sum(*sums.end()))
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(out),
            Self::Number(number) => number.fmt(out),
            Self::Percent(number) => write!(out, "{number}%"),
            Self::Text(text) => text.fmt(out),
            Self::NoNumber(text) => text.fmt(out),
            Self::Typed(text) => printable(text).fmt(out),
        }
    }
}

pub struct TableSchema {
    pub kind: TableKind,
    pub columns: Vec<Column>,
    /// The number of leading columns that identify a roll.
    pub keys: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableKind {
    /// One row for each roll.
    OneRow,
    /// One row for each roll, whose cells need their names beside them, as in `--stats`.
    Properties,
    /// A row for each combination of keys, under a header in every format.
    Grid,
    Rows,
}

#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub role: ColumnRole,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColumnRole {
    /// The answer.
    Value,
    /// A key that identifies the row.
    Key,
    /// Shown only by formats that name their columns.
    Detail,
}

impl Column {
    pub fn value(name: &str) -> Self {
        Self { name: name.into(), role: ColumnRole::Value }
    }

    pub fn key(name: &str) -> Self {
        Self { name: name.into(), role: ColumnRole::Key }
    }

    pub fn detail(name: &str) -> Self {
        Self { name: name.into(), role: ColumnRole::Detail }
    }
}

/// The text around the cells of a table.
pub struct Template {
    pub head: String,
    /// For each column, what comes before its cell; none leaves the column out.
    pub before_cells: Vec<Option<String>>,
    pub row_end: &'static str,
    pub between_rows: &'static str,
    pub foot: &'static str,
    /// Whether counts and text are in double quotes, and missing values are `null`.
    pub quotes: bool,
    pub percent_sign: bool,
    /// Escapes the user's text for a cell.
    pub escape: fn(&str) -> String,
    /// The text before and after all the rows of a roll. If it is set, the roll's keys are written once,
    /// before it.
    pub around_roll: Option<[&'static str; 2]>,
}

impl Template {
    /// The text before and after what `cell` holds.
    pub fn around(&self, cell: &Cell) -> [&'static str; 2] {
        match cell {
            Cell::Text(_) if self.quotes => ["\""; 2],
            Cell::Percent(_) if self.percent_sign => ["", "%"],
            _ => [""; 2],
        }
    }
}

impl TableSchema {
    /// A template with `separator` between the columns that are `shown`, and nothing else.
    pub fn separated(&self, separator: &str, shown: fn(ColumnRole) -> bool) -> Template {
        let mut lead = "";
        let before =
            |column: &Column| shown(column.role).then(|| std::mem::replace(&mut lead, separator).into());
        Template {
            head: String::new(),
            before_cells: self.columns.iter().map(before).collect(),
            row_end: "",
            between_rows: "",
            foot: "",
            quotes: false,
            percent_sign: false,
            escape: printable,
            around_roll: None,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }
}
