//! A position in the text of an expression, and errors that point at one.

use std::ops::Range;

use crate::core::error::Error;
use crate::core::model::MAX_NUMBER;

pub struct Scanner {
    /// One for each character given, so that positions hold.
    characters: Vec<char>,
    pub position: usize,
}

impl Scanner {
    pub fn new(text: &str) -> Self {
        Self { characters: text.chars().map(plain_twin).collect(), position: 0 }
    }

    pub fn len(&self) -> usize {
        self.characters.len()
    }

    pub fn peek(&self) -> Option<char> {
        self.characters.get(self.position).copied()
    }

    pub fn text(&self, range: Range<usize>) -> String {
        self.characters[range].iter().collect()
    }

    pub fn rest(&self) -> String {
        self.text(self.position..self.len())
    }

    /// Steps over `word` if it comes next.
    pub fn eat(&mut self, word: &str) -> bool {
        let mut ahead = self.characters[self.position..].iter();
        let found = word.chars().all(|wanted| ahead.next() == Some(&wanted));
        self.position += if found { word.chars().count() } else { 0 };
        found
    }

    /// As [`Self::eat`], for a word that spaces may stand before.
    pub fn eat_spaced(&mut self, word: &str) -> bool {
        let start = self.position;
        self.skip_spaces();
        let found = self.eat(word);
        if !found {
            self.position = start;
        }
        found
    }

    pub fn skip_spaces(&mut self) {
        while self.eat(" ") {}
    }

    /// Reads plain digits, if any come next.
    pub fn number(&mut self) -> Result<Option<u64>, Error> {
        let start = self.position;
        let mut value: u64 = 0;
        while let Some(digit) = self.peek().and_then(|character| character.to_digit(10)) {
            value = value * 10 + u64::from(digit);
            if value > MAX_NUMBER {
                return Err(self.error(start, "a number in an expression is 10^18 at most"));
            }
            self.position += 1;
        }
        Ok((self.position > start).then_some(value))
    }

    pub fn error(&self, position: usize, reason: &str) -> Error {
        self.suggesting(position..position, reason, &[""; 0])
    }

    /// An error at the start of `place`, which suggests each replacement for it.
    pub fn suggesting(&self, place: Range<usize>, reason: &str, replacements: &[impl AsRef<str>]) -> Error {
        let splice =
            |replacement: &str| self.text(0..place.start) + replacement + &self.text(place.end..self.len());
        let suggestions =
            replacements.iter().map(|replacement| splice(replacement.as_ref()).trim().into()).collect();
        Error::Notation { position: place.start, reason: reason.into(), suggestions }
    }
}

/// The lower-case ASCII character that `character` stands for, if there is one.
pub fn plain_twin(character: char) -> char {
    match character {
        '−' | '–' => '-',
        '×' => '*',
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8).to_ascii_lowercase(),
        _ if character.is_whitespace() => ' ',
        _ => character.to_ascii_lowercase(),
    }
}
