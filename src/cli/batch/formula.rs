//! An expression beside `--batch`: the columns that it needs, by which the header is found.

use dice_sum::{Definitions, Error};

use super::cells::RowCells;
use super::header::Header;
use super::lines::Line;
use super::purpose::{is_misspelling, is_same_name, key};
use crate::cli::request::{Commented, RollFile, expression};
use crate::cli::stderr::{Refusal, excerpt};

pub struct Formula<'a> {
    text: &'a str,
    file: &'a RollFile,
    definitions: &'a Definitions,
    /// The [`key`] of each name that it can use.
    keys: Vec<String>,
}

impl<'a> Formula<'a> {
    pub fn new(text: &'a str, file: &'a RollFile) -> Result<Self, Refusal> {
        let (text, definitions) = (Commented::of(text).expression, &file.definitions);
        let names =
            definitions.names_in(text, |_| false).map_err(|error| expression::refusal(text, error))?;
        if names.is_empty() {
            return Err(Refusal::bad_input(
                "an expression beside --batch takes its names from the columns, but this one has none; use names, or put the rolls in the file's dice column",
            ));
        }
        Ok(Self { text, file, definitions, keys: names.iter().map(|name| key(name)).collect() })
    }

    /// Whether the roll can use a column that is called `column`.
    pub fn can_use(&self, column: &str) -> bool {
        self.keys.iter().any(|name| is_same_name(name, column))
    }

    /// The names that the roll uses under a header of `cells`, and that neither those nor `--for` give a value.
    fn unfilled(&self, cells: &RowCells) -> Vec<String> {
        let scans = self.file.scans.iter().map(|scan| &*scan.name);
        let is_given = |name: &str| scans.clone().chain(cells.iter()).any(|given| is_same_name(given, name));
        let mut names = self.definitions.names_in(self.text, is_given).unwrap_or_default();
        names.retain(|name| !is_given(name));
        names
    }

    pub fn is_header(&self, cells: &RowCells) -> bool {
        cells.iter().any(|cell| self.can_use(cell))
            && self.unfilled(cells).iter().all(|name| self.definitions.defines(name))
    }

    /// Refuses a column that was probably meant for a name, which would silently take its default.
    pub fn check(&self, header: &Header, line: &Line) -> Result<(), Refusal> {
        for name in self.unfilled(&header.names) {
            let is_slip = |column: &str| {
                is_misspelling(&name, column) && !self.can_use(column) && !self.definitions.defines(column)
            };
            if let Some(position) = header.names.iter().position(is_slip) {
                let column = excerpt(header.names.get(position));
                let message = format!(
                    "'{column}' looks like a slip for {name}; correct it, or give it a less similar name"
                );
                return Err(line.refuse_cell(position, message));
            }
        }
        Ok(())
    }

    /// Why none of `rows` is the header, and the index of the one that comes closest.
    pub fn missing(&self, mut rows: impl Iterator<Item = RowCells> + Clone) -> (String, Option<usize>) {
        let used = |cells: &RowCells| cells.iter().filter(|cell| self.can_use(cell)).count();
        let best = rows
            .clone()
            .enumerate()
            .min_by_key(|(_, cells)| std::cmp::Reverse(used(cells)))
            .filter(|(_, cells)| used(cells) > 0);
        let unfilled = self.unfilled(best.as_ref().map_or(&RowCells::of("", None), |(_, cells)| cells));
        let (optional, needed): (Vec<_>, Vec<_>) =
            unfilled.iter().partition(|name| self.definitions.defines(name));
        let as_typed = |name: &&String| {
            excerpt(expression::words(self.text).find(|word| is_same_name(word, name)).unwrap_or(name))
        };
        let listed = |names: &[&String], word| Vec::from_iter(names.iter().map(as_typed)).join(word);
        let mut message = match (&needed[..], &optional[..]) {
            ([], []) => "no header has a column for a name of the expression".into(),
            ([], _) => format!("no header has a column for {}", listed(&optional, " or ")),
            _ => format!(
                "no header has a column for {}; add one, or give a value with --for or --file",
                listed(&needed, " and ")
            ),
        };
        // The cause may be a slip such as `nd6`, which shows only once the names of the columns are known.
        let names = rows.find(RowCells::has_columns);
        let value =
            |name: &str| names.as_ref()?.iter().any(|column| is_same_name(column, name)).then(|| "1".into());
        if let Err(error) = self.definitions.parse(self.text, value)
            && matches!(&error, Error::Notation { reason, suggestions, .. } if !suggestions.is_empty() || reason.contains("function"))
        {
            message = expression::refusal(self.text, error).message;
        }
        (message, best.map(|(index, _)| index))
    }
}
