//! A file's separator and columns.

use std::collections::HashMap;

use super::cells::{RowCells, Separator};
use super::formula::Formula;
use super::lines::{Line, encoding_advice};
use super::purpose::{Purpose, is_same_name, key};
use crate::cli::request::has_a_die;
use crate::cli::stderr::{Refusal, excerpt};

pub const SECOND_HEADER: &str =
    "this header differs from the columns of the rows above; a file has one order of columns";
/// In a file of rolls these have no purpose of their own, so that the dice can use them as names.
const SHORT_NAMES: [&str; 7] = ["d", "n", "f", "k", "t", "sum", "mod"];

/// What the rows of a file hold, which decides what its columns are called.
#[derive(Clone, Copy)]
pub enum Contents<'a> {
    /// Dice and a question about them.
    Questions,
    /// Dice alone, in the `column` of that name if one is given.
    Rolls { column: Option<&'a str> },
    /// Values for the names of one roll.
    Values(&'a Formula<'a>),
}

impl<'a> Contents<'a> {
    pub fn has_questions(self) -> bool {
        matches!(self, Self::Questions)
    }

    pub fn column(self) -> Option<&'a str> {
        if let Self::Rolls { column } = self { column } else { None }
    }

    /// Whether the column of dice is named by a number, which any row of data may hold too.
    pub fn is_column_a_number(self) -> bool {
        self.column().is_some_and(|name| !name.contains(char::is_alphabetic))
    }

    fn purpose(self, name: &str) -> Option<Purpose> {
        let is_read = |purpose: &Purpose| matches!(purpose, Purpose::Faces | Purpose::Expect | Purpose::Text);
        match self {
            Self::Values(formula) => Purpose::of(name).filter(|purpose| {
                matches!(purpose, Purpose::Expect | Purpose::Text) && !formula.can_use(name)
            }),
            Self::Rolls { column: Some(column) } if is_same_name(column, name) => Some(Purpose::Dice),
            Self::Rolls { .. } if SHORT_NAMES.iter().any(|short| is_same_name(short, name)) => None,
            Self::Rolls { column: Some(_) } => Purpose::of(name).filter(is_read),
            _ => Purpose::of(name),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HeaderKind {
    Row,
    Comment,
    /// A row is one roll, or a question whose first cell tells its columns.
    Absent,
}

pub struct Header {
    pub kind: HeaderKind,
    /// The names as they were written; none if the header is absent.
    pub names: RowCells,
    pub purposes: Vec<Option<Purpose>>,
    /// The columns of each name, by its [`key`].
    pub by_name: HashMap<String, Vec<usize>>,
    /// The columns without a purpose, whose names suggest one that the header lacks.
    pub lookalikes: Vec<(usize, Purpose)>,
}

impl Header {
    pub fn absent(separator: Separator, purposes: &[Purpose]) -> Self {
        let (names, purposes) =
            (RowCells::of("", Some(separator)), purposes.iter().copied().map(Some).collect());
        Self { kind: HeaderKind::Absent, names, purposes, by_name: HashMap::new(), lookalikes: Vec::new() }
    }

    /// Reads `names` as a header, if one of them names the dice, or if they give a formula its values.
    pub fn naming_dice(names: RowCells, kind: HeaderKind, contents: Contents) -> Option<Self> {
        match contents {
            Contents::Values(formula) => formula.is_header(&names).then_some(())?,
            _ => names.iter().find(|name| contents.purpose(name) == Some(Purpose::Dice)).map(drop)?,
        }
        let mut by_name = HashMap::<_, Vec<_>>::new();
        names
            .iter()
            .enumerate()
            .for_each(|(position, name)| by_name.entry(key(name)).or_default().push(position));
        let purposes: Vec<_> = names.iter().map(|name| contents.purpose(name)).collect();
        let unread = names.iter().enumerate().filter(|&(position, _)| purposes[position].is_none());
        let suggested = unread.filter_map(|(position, name)| Some((position, Purpose::suggested_by(name)?)));
        let lookalikes = suggested.filter(|&(_, purpose)| !purposes.contains(&Some(purpose))).collect();
        Some(Self { kind, names, purposes, by_name, lookalikes })
    }

    /// Reads `names` as a header, if they name all that a row needs.
    pub fn read(names: RowCells, kind: HeaderKind, contents: Contents) -> Option<Self> {
        let is_read = |name| Purpose::of(name).is_some_and(|purpose| purpose != Purpose::Text);
        match contents {
            // Any comment may mention dice and a sum, so every word must name a column that is read.
            Contents::Questions if kind == HeaderKind::Comment && !names.iter().all(is_read) => None,
            Contents::Questions => {
                Self::naming_dice(names, kind, contents).filter(|header| header.asks() && !header.is_prose())
            }
            _ if contents.is_column_a_number() && names.iter().any(has_a_die) => None,
            _ => Self::naming_dice(names, kind, contents),
        }
    }

    pub fn position(&self, purpose: Purpose) -> Option<usize> {
        self.purposes.iter().position(|&given| given == Some(purpose))
    }

    pub fn asks(&self) -> bool {
        Purpose::SUMS.into_iter().any(|purpose| self.position(purpose).is_some())
    }

    /// Whether this could be a sentence: it is split at spaces, and has a word that is no known name.
    pub fn is_prose(&self) -> bool {
        self.names.separator == Separator::Spaces && self.purposes.contains(&None)
    }

    /// Whether the column may hold any text.
    pub fn is_text(&self, position: usize) -> bool {
        matches!(self.purposes.get(position), Some(None | Some(Purpose::Text)))
    }

    pub fn has_same_columns(&self, other: &Self) -> bool {
        let agrees = |position: usize| {
            self.purposes[position].is_some()
                || is_same_name(self.names.get(position), other.names.get(position))
        };
        self.purposes == other.purposes && (0..self.purposes.len()).all(agrees)
    }

    /// Refuses a column that is named twice, and one that would be ignored though it was meant to count.
    pub fn check(&self, contents: Contents, line: &Line) -> Result<(), Refusal> {
        let has_questions = contents.has_questions();
        let is_guarded = |purpose| purpose == Purpose::Expect || (has_questions && purpose != Purpose::Text);
        let missing =
            Purpose::ALL.into_iter().filter(|&lost| is_guarded(lost) && self.position(lost).is_none());
        let missing: Vec<Purpose> = missing.collect();
        for (position, name) in self.names.iter().enumerate() {
            let fault = match self.purposes[position] {
                Some(Purpose::Text) => continue,
                Some(purpose) if self.position(purpose) != Some(position) => {
                    format!("names the {} column a second time; remove one", purpose.name())
                }
                Some(Purpose::Dice | Purpose::Faces | Purpose::Expect) => continue,
                Some(_) if !has_questions => "is for rows that ask their own questions; leave out the question on the command line, or ignore this column with --column dice".into(),
                None if matches!(contents, Contents::Values(formula) if formula.can_use(name)) => continue,
None if let Some(meant) = missing.iter().find(|purpose| purpose.is_misspelt_as(name)) => {
                    format!("looks like a slip for {}; correct it, or give it a less similar name", meant.name())
                }
                _ => continue,
            };
            let advice = encoding_advice(name).unwrap_or_default();
            return Err(line.refuse_cell(position, format_args!("'{}' {fault}{advice}", excerpt(name))));
        }
        if let Contents::Values(formula) = contents { formula.check(self, line) } else { Ok(()) }
    }
}
