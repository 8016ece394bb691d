//! What a format is given, and what it gives back.

use std::borrow::Cow;
use std::fmt;

use crate::core::NaturalRef;

/// No cell holds a character that any format would have to escape.
pub enum Cell<'a> {
    Integer(i128),
    Count(NaturalRef<'a>),
    /// A decimal.
    Number(String),
    /// A decimal that people read with a `%`.
    Percent(String),
    Text(Cow<'static, str>),
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(out),
            Self::Count(count) => count.fmt(out),
            Self::Number(number) => number.fmt(out),
            Self::Percent(number) => write!(out, "{number}%"),
            Self::Text(text) => text.fmt(out),
        }
    }
}

pub struct Table {
    pub kind: TableKind,
    pub columns: Vec<Column>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableKind {
    OneRow,
    /// One row, whose cells make no sense without their names.
    Properties,
    Rows,
}

/// A column's name, and how much it matters.
#[derive(Clone, Copy)]
pub enum Column {
    /// The answer.
    Value(&'static str),
    /// What the answer is for.
    Key(&'static str),
    /// Of use only beside a header.
    Detail(&'static str),
}

impl Column {
    pub fn name(self) -> &'static str {
        let (Self::Value(name) | Self::Key(name) | Self::Detail(name)) = self;
        name
    }
}

/// The text around the cells of a table.
#[derive(Default)]
pub struct Template {
    pub head: String,
    /// For each column, what comes before its cell; none leaves the column out.
    pub before_cells: Vec<Option<String>>,
    pub row_end: &'static str,
    pub between_rows: &'static str,
    pub foot: &'static str,
    /// Whether counts and text stand in double quotes.
    pub quotes: bool,
    pub percent_sign: bool,
}

impl Table {
    /// [`Template::before_cells`] for the columns that are `shown`, with `separator` between them
    /// and each after its `label`.
    pub fn separated(
        &self,
        separator: &str,
        shown: fn(Column) -> bool,
        label: fn(Column) -> String,
    ) -> Vec<Option<String>> {
        let mut lead = "";
        let before = |&column: &Column| {
            shown(column).then(|| std::mem::replace(&mut lead, separator).to_owned() + &label(column))
        };
        self.columns.iter().map(before).collect()
    }
}
