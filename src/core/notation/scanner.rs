//! A cursor over the text of an expression, and errors that point into that text.

use std::ops::Range;

use crate::core::error::Error;
use crate::core::model::MAX_NUMBER;

const TOO_LARGE: &str = "a number in an expression can be at most 10^18";
/// Text of more bytes than this gets no suggestions, because each is a copy that must be parsed.
const LONGEST_REWRITTEN: usize = 100_000;

pub struct Scanner<'a> {
    given: &'a str,
    /// The text with spaces for its comments, normalised one character for one, so that positions match the
    /// original.
    characters: Vec<char>,
    pub position: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(given: &'a str) -> Self {
        let (mut characters, mut kind) = (Vec::with_capacity(given.len()), TextKind::Notation);
        characters.extend(split_comment(given).0.chars().map(|character| {
            kind = kind.after(character);
            if kind == TextKind::Comment { ' ' } else { plain_twin(character) }
        }));
        Self { given, characters, position: 0 }
    }

    pub fn len(&self) -> usize {
        self.characters.len()
    }

    pub fn peek(&self) -> Option<char> {
        self.ahead().first().copied()
    }

    pub fn ahead(&self) -> &[char] {
        &self.characters[self.position..]
    }

    /// The rest of the text, after any spaces.
    pub fn ahead_spaced(&self) -> &[char] {
        let ahead = self.ahead();
        &ahead[ahead.iter().take_while(|&&character| character == ' ').count()..]
    }

    /// Whether the text outside `place` is only spaces.
    pub fn is_whole(&self, place: &Range<usize>) -> bool {
        self.characters[..place.start].iter().chain(&self.characters[place.end..]).all(|&other| other == ' ')
    }

    /// The text in `range` on one line, with its capitals. This takes linear time, so it is for errors only.
    pub fn text(&self, range: Range<usize>) -> String {
        let shown = |(position, given): (usize, char)| match self.at(position) {
            Some(' ') => ' ',
            _ if given.is_ascii_uppercase() => given,
            _ => plain_twin(given),
        };
        self.given.chars().enumerate().take(range.end).skip(range.start).map(shown).collect()
    }

    /// The text from `start` to the cursor.
    pub fn since(&self, start: usize) -> String {
        self.text(start..self.position)
    }

    pub fn sees(&self, word: &str) -> bool {
        let mut ahead = self.ahead().iter();
        word.chars().all(|wanted| ahead.next() == Some(&wanted))
    }

    /// Consumes `word` if it comes next.
    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.sees(word);
        self.position += if found { word.chars().count() } else { 0 };
        found
    }

    /// As [`Self::eat`], but spaces may come first.
    pub fn eat_spaced(&mut self, word: &str) -> bool {
        let start = self.position;
        self.skip_spaces();
        let found = self.eat(word);
        if !found {
            self.position = start;
        }
        found
    }

    /// As [`Self::eat_spaced`], unless `word` is only the start of a longer word.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let goes_on = self.ahead_spaced().get(word.len()).is_some_and(|&next| continues_a_word(next));
        !goes_on && self.eat_spaced(word)
    }

    /// Consumes the first of `words` that comes next, and returns its value.
    pub fn eat_one_of<T: Copy>(&mut self, words: &[(&str, T)]) -> Option<T> {
        let next = *self.ahead_spaced().first()?;
        let mut likely = words.iter().filter(|(word, _)| word.starts_with(next));
        likely.find(|(word, _)| self.eat_spaced(word)).map(|&(_, meaning)| meaning)
    }

    /// Advances past the next semicolon outside brackets, or else to the end. Returns whether there is one.
    pub fn skip_statement(&mut self) -> bool {
        while let Some(separator) = self.next_separator() {
            self.position = separator + 1;
            if self.at(separator) == Some(';') {
                return true;
            }
        }
        self.position = self.len();
        false
    }

    /// The position after the letters, digits and underscores from `start` on.
    pub fn end_of_word(&self, start: usize) -> usize {
        start + self.characters[start..].iter().take_while(|&&next| continues_a_word(next)).count()
    }

    pub fn skip_spaces(&mut self) {
        self.position = self.len() - self.ahead_spaced().len();
    }

    /// Whether a `d` and its faces come next.
    pub fn sees_dice(&self) -> bool {
        starts_dice(self.ahead())
    }

    /// Whether some word in `place` starts like dice.
    pub fn holds_dice(&self, place: Range<usize>) -> bool {
        let starts_word = |start: usize| !matches!(self.characters[..start], [.., 'a'..='z' | '_']);
        place.into_iter().any(|start| starts_word(start) && starts_dice(&self.characters[start..]))
    }

    /// Parses the name of a value or a function, if one comes next.
    pub fn word(&mut self) -> Option<String> {
        if self.sees_dice() || !self.peek()?.is_alphabetic() {
            return None;
        }
        let length = self.end_of_word(self.position) - self.position;
        let word = self.ahead()[..length].iter().flat_map(|letter| letter.to_lowercase().next()).collect();
        self.position += length;
        Some(word)
    }

    /// Parses plain digits, if any come next.
    pub fn digits(&mut self) -> Result<Option<i64>, Error> {
        let start = self.position;
        let mut value: u64 = 0;
        while let Some(digit) = self.peek().and_then(|character| character.to_digit(10)) {
            value = value * 10 + u64::from(digit);
            if value > MAX_NUMBER {
                return Err(self.error(start, TOO_LARGE));
            }
            self.position += 1;
        }
        Ok((self.position > start).then_some(value as i64))
    }

    /// As [`Self::digits`], but an exponent may follow.
    pub fn number(&mut self) -> Result<Option<i64>, Error> {
        let start = self.position;
        let digits = self.digits()?;
        let (Some(mantissa), ['e', '0'..='9', ..]) = (digits, self.ahead()) else {
            return Ok(digits);
        };
        self.position += 1;
        let exponent = self.digits()?.unwrap_or(0).min(19);
        let value = i128::from(mantissa) * 10i128.pow(exponent as u32);
        if value > MAX_NUMBER.into() { Err(self.error(start, TOO_LARGE)) } else { Ok(Some(value as i64)) }
    }

    /// The position of the next comma, semicolon or closing bracket at the current level of nesting.
    pub fn next_separator(&self) -> Option<usize> {
        let (mut depth, mut in_label) = (0, false);
        let offset = self.ahead().iter().position(|&character| {
            match character {
                '[' | ']' => in_label = character == '[',
                _ if in_label => {}
                ',' | ';' | ')' | '}' if depth == 0 => return true,
                '(' | '{' => depth += 1,
                ')' | '}' => depth -= 1,
                _ => {}
            }
            false
        });
        offset.map(|offset| self.position + offset)
    }

    pub fn at(&self, position: usize) -> Option<char> {
        self.characters.get(position).copied()
    }

    pub fn error(&self, position: usize, reason: &str) -> Error {
        self.suggesting(position..position, reason, &[""; 0])
    }

    /// An error at the start of `place`, with one suggestion for each replacement of that text.
    pub fn suggesting(&self, place: Range<usize>, reason: &str, replacements: &[impl AsRef<str>]) -> Error {
        self.rewriting(place.start, place, reason, replacements)
    }

    /// As [`Self::suggesting`], but the error points at `position`.
    pub fn rewriting(
        &self,
        position: usize,
        place: Range<usize>,
        reason: &str,
        replacements: &[impl AsRef<str>],
    ) -> Error {
        let splice =
            |replacement: &str| self.text(0..place.start) + replacement + &self.text(place.end..usize::MAX);
        let replacements = if self.given.len() > LONGEST_REWRITTEN { &[] } else { replacements };
        let suggestions =
            replacements.iter().map(|replacement| splice(replacement.as_ref()).trim().into()).collect();
        Error::Notation { position, reason: reason.into(), suggestions }
    }
}

/// What a character is a part of. A comment runs from a `#` outside a label to the end of its line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TextKind {
    Notation,
    /// Just after a `[`, which opens a label if a letter follows, and else a list of faces.
    Opening,
    Label,
    Comment,
}

impl TextKind {
    fn after(self, character: char) -> Self {
        match (self, plain_twin(character)) {
            (Self::Comment, _) if is_line_end(character) => Self::Notation,
            (Self::Label, ']') => Self::Notation,
            (Self::Comment | Self::Label, _) | (Self::Opening, ' ') => self,
            (_, '#') => Self::Comment,
            (_, '[') => Self::Opening,
            (Self::Opening, first) if first.is_alphabetic() => Self::Label,
            _ => Self::Notation,
        }
    }
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Splits dice notation at the `#` of a comment on its last line that is not blank, which names the roll.
/// Without such a comment, the second part is empty.
pub fn split_comment(text: &str) -> (&str, &str) {
    if !text.contains(['#', '＃']) {
        return (text, "");
    }
    let (mut kind, mut hash) = (TextKind::Notation, None);
    for (offset, character) in text.trim_end().char_indices() {
        kind = kind.after(character);
        let here = offset..offset + character.len_utf8();
        hash = (kind == TextKind::Comment).then(|| hash.unwrap_or(here));
    }
    hash.map_or((text, ""), |hash| (&text[..hash.start], &text[hash.end..]))
}

pub(super) fn continues_a_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn starts_dice(text: &[char]) -> bool {
    match text {
        ['d', '0'..='9' | '%' | 'f' | '(', ..] => true,
        ['d', rest @ ..] => matches!(rest.iter().find(|&&next| next != ' '), Some('[' | '{')),
        _ => false,
    }
}

/// The character that dice notation takes this one for. ASCII capitals, full-width forms, typographic signs and
/// whitespace become plain lower-case ASCII.
pub fn plain_twin(character: char) -> char {
    match character {
        '−' | '–' => '-',
        '×' => '*',
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8).to_ascii_lowercase(),
        _ if character.is_whitespace() => ' ',
        _ => character.to_ascii_lowercase(),
    }
}
