//! Text that stands outside a roll, and errors that say where in it they lie.

use std::ops::Range;
use std::sync::Arc;

use crate::core::error::Error;

/// A statement of a file, or the expression that a name is given.
#[derive(Clone)]
pub struct Passage {
    /// What the file is called, or the name.
    pub origin: Arc<str>,
    pub whole: Arc<str>,
    pub bytes: Range<usize>,
    pub is_in_file: bool,
}

impl Passage {
    pub fn text(&self) -> &str {
        &self.whole[self.bytes.clone()]
    }

    /// The number of the line that holds the character at `position`, that line, and the position in it.
    pub fn line_at(&self, position: usize) -> (usize, &str, usize) {
        let offset = self
            .text()
            .char_indices()
            .nth(position)
            .map_or(self.text().trim_end().len(), |(offset, _)| offset);
        let before = &self.whole[..self.bytes.start + offset];
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        let line = self.whole[start..].lines().next().unwrap_or_default();
        (1 + before.matches('\n').count(), line, before[start..].chars().count())
    }

    /// Adds the place to an `error` whose position counts from the start of the passage.
    pub fn locate(&self, mut error: Error) -> Error {
        let Some(position) = error.position_mut() else { return error };
        let (number, line, column) = self.line_at(*position);
        *position = column;
        if let Error::Notation { suggestions, .. } = &mut error {
            // They have a space for each character of a comment.
            suggestions.iter_mut().for_each(|text| *text = Vec::from_iter(text.split_whitespace()).join(" "));
        }
        let (origin, text) = (self.origin[..].into(), line.into());
        Error::InDefinition { origin, line: self.is_in_file.then_some(number), text, error: Box::new(error) }
    }
}
