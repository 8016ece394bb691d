//! Splits a row into cells.
//!
//! The csv crate's parser does the splitting. It accepts a quote that never closes and text after
//! one that has, and misses a quote behind a space, so each row is first walked for those.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder, Terminator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// An ASCII character.
    Mark(u8),
    /// Runs of spaces or tabs.
    Spaces,
}

impl Separator {
    pub const COMMA: Self = Self::Mark(b',');
    pub const TAB: Self = Self::Mark(b'\t');
    /// In the order in which a row is searched for them.
    const MARKS: [u8; 3] = *b"\t;,";

    /// The first of tab, semicolon and comma that stands outside quotes and brackets; or spaces.
    fn of(row: &str) -> Self {
        let (mut quoting, mut depth) = (Quoting::CellStart, 0u32);
        let mut seen = [false; Self::MARKS.len()];
        for character in row.trim().chars() {
            quoting = quoting.after(character, None);
            match character {
                _ if quoting == Quoting::Quoted => {}
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                _ if depth > 0 => {}
                _ => seen
                    .iter_mut()
                    .zip(Self::MARKS)
                    .for_each(|(seen, mark)| *seen |= character == mark.into()),
            }
        }
        seen.iter().position(|&seen| seen).map_or(Self::Spaces, |found| Self::Mark(Self::MARKS[found]))
    }

    /// Whether `character` could separate cells in some file.
    pub fn is_any(character: char) -> bool {
        character == ' ' || Self::MARKS.map(char::from).contains(&character)
    }

    /// A line of only these is empty.
    pub fn is_filler(character: char) -> bool {
        Self::is_any(character) || character.is_whitespace()
    }

    /// The separator that Excel's `sep=;` line declares.
    pub fn declared_by(line: &str) -> Option<Self> {
        let (keyword, rest) = line.trim_start_matches([' ', '"']).split_at_checked(4)?;
        let mark = *rest
            .as_bytes()
            .first()
            .filter(|mark| keyword.eq_ignore_ascii_case("sep=") && b";,|\t ".contains(mark))?;
        let is_alone = rest[1..].chars().all(|character| character == '"' || Self::is_filler(character));
        is_alone.then_some(if mark == b' ' { Self::Spaces } else { Self::Mark(mark) })
    }

    fn matches(self, character: char) -> bool {
        match self {
            Self::Mark(mark) => character == mark.into(),
            Self::Spaces => matches!(character, ' ' | '\t'),
        }
    }

    fn byte(self) -> u8 {
        match self {
            Self::Mark(mark) => mark,
            Self::Spaces => b' ',
        }
    }
}

/// Where a character stands in its cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// Before anything but spaces.
    CellStart,
    Bare,
    Quoted,
    /// Just after a quote that either closes the cell or is the first of two.
    AtQuote,
    /// In spaces after the closing quote.
    Closed,
    /// In text after the closing quote.
    Stray,
}

impl Quoting {
    /// Without a `separator`, any that a file could have ends a cell.
    pub fn after(self, character: char, separator: Option<Separator>) -> Self {
        let separates =
            separator.map_or_else(|| Separator::is_any(character), |separator| separator.matches(character));
        match (self, character) {
            (Self::Quoted, '"') => Self::AtQuote,
            (Self::Quoted, _) | (Self::CellStart | Self::AtQuote, '"') => Self::Quoted,
            _ if separates => Self::CellStart,
            (Self::CellStart, _) if character.is_whitespace() => Self::CellStart,
            (Self::CellStart | Self::Bare, _) => Self::Bare,
            (Self::AtQuote | Self::Closed, _) if character.is_whitespace() => Self::Closed,
            (Self::AtQuote | Self::Closed | Self::Stray, _) => Self::Stray,
        }
    }
}

/// The cells of the row that was split last.
pub struct Cells {
    pub separator: Separator,
    parser: Reader,
    /// The row without the spaces that would hide a quote.
    tidy: String,
    text: Vec<u8>,
    ends: Vec<usize>,
    /// The first cell with text after its closing quote.
    pub stray: Option<usize>,
}

impl Cells {
    /// Without a `separator`, the row's own is found.
    pub fn of(row: &str, separator: Option<Separator>) -> Self {
        let separator = separator.unwrap_or_else(|| Separator::of(row));
        let parser =
            ReaderBuilder::new().delimiter(separator.byte()).terminator(Terminator::Any(b'\r')).build();
        let mut cells =
            Self { separator, parser, tidy: String::new(), text: Vec::new(), ends: Vec::new(), stray: None };
        cells.split(row);
        cells
    }

    /// A quote that is left open ends with the row.
    pub fn split(&mut self, row: &str) {
        let most_cells = self.tidy_up(row) + 1;
        self.text.resize(self.tidy.len(), 0);
        self.ends.resize(most_cells + 1, 0);
        let (outcome, _, _, count) =
            self.parser.read_record(self.tidy.as_bytes(), &mut self.text, &mut self.ends);
        self.ends.truncate(if outcome == ReadRecordResult::Record { count } else { 0 });
        while self.len() > 0 && self.get(self.len() - 1).is_empty() {
            self.ends.pop();
        }
    }

    /// Returns the number of separators.
    fn tidy_up(&mut self, row: &str) -> usize {
        self.tidy.clear();
        self.stray = None;
        let (mut quoting, mut separators) = (Quoting::CellStart, 0);
        for character in row.chars() {
            let before = quoting;
            quoting = before.after(character, Some(self.separator));
            let repeats_a_space = self.separator == Separator::Spaces && before == Quoting::CellStart;
            match quoting {
                Quoting::CellStart if self.separator.matches(character) && !repeats_a_space => {
                    self.tidy.push(self.separator.byte().into());
                    separators += 1;
                }
                Quoting::CellStart | Quoting::Closed => {}
                Quoting::Stray => self.stray = self.stray.or(Some(separators)),
                Quoting::Bare | Quoting::Quoted | Quoting::AtQuote => self.tidy.push(character),
            }
        }
        // Lines hold no CR, so it is free to end the record.
        self.tidy.push_str(if quoting == Quoting::Quoted { "\"\r" } else { "\r" });
        separators
    }

    /// Up to the last cell that is filled.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Without surrounding spaces; empty past the end of the row.
    pub fn get(&self, position: usize) -> &str {
        let Some(&end) = self.ends.get(position) else { return "" };
        let start = position.checked_sub(1).map_or(0, |before| self.ends[before]);
        // Only ASCII was taken out of the text, so this cannot fail.
        str::from_utf8(&self.text[start..end]).unwrap_or_default().trim()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|position| self.get(position))
    }
}
