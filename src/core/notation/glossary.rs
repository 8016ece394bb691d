//! Files of definitions. Each is parsed once, and any number of rolls then share its trees.
//!
//! A name in a file is looked up only when a roll uses it, so that a given value can replace it, or supply it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::functions::Signature;
use super::hints::vetted;
use super::parser::{MAX_BYTES, Mentions, Outside, Parser};
use super::passage::Passage;
use super::scanner::Scanner;
use super::syntax::{Home, WrittenDefinition};
use crate::core::error::Error;

#[derive(Clone, Default)]
pub struct Glossary {
    by_name: FxHashMap<String, Arc<OuterDefinition>>,
    /// The expression with which the last file ends.
    pub ending: Option<Passage>,
}

/// A definition from outside the text of a roll.
pub struct OuterDefinition {
    pub definition: WrittenDefinition,
    pub(super) signature: Option<Signature>,
    pub(super) mentions: Mentions,
    /// `None` for a number that is given.
    pub passage: Option<Passage>,
    /// Its place among the definitions of the files; `None` if it is given.
    pub rank: Option<usize>,
    /// Whether it was given as a stat block, whose mean must be checked.
    pub is_stat_block: bool,
}

impl Glossary {
    pub(super) fn get(&self, word: &str) -> Option<&Arc<OuterDefinition>> {
        self.by_name.get(word)
    }

    pub(super) fn signature(&self, word: &str) -> Option<Signature> {
        self.get(word)?.signature
    }

    /// Whether `word` is a plain name of the files.
    pub fn has_value(&self, word: &str) -> bool {
        self.get(word).is_some_and(|outer| outer.signature.is_none())
    }

    /// Adds the definitions in `text`, the contents of the file that is called `file`.
    pub fn read(&mut self, file: &str, text: &str) -> Result<(), Error> {
        let whole =
            Passage { origin: file.into(), whole: text.into(), bytes: 0..text.len(), is_in_file: true };
        let refuse = |passage: &Passage, reason| Err(passage.locate(Scanner::new("").error(0, reason)));
        if let Some(ending) = &self.ending {
            return refuse(ending, "only the last file may end in a roll");
        } else if text.len() > MAX_BYTES {
            return refuse(&whole, "a file of definitions can be at most 16 MiB long");
        }
        let (mut scanner, mut offsets) = (Scanner::new(text), text.char_indices().enumerate().peekable());
        let mut offset_of = |position: usize| {
            while offsets.next_if(|&(passed, _)| passed < position).is_some() {}
            offsets.peek().map_or(text.len(), |&(_, (offset, _))| offset)
        };
        while !scanner.ahead_spaced().is_empty() {
            scanner.skip_spaces();
            let (start, is_ended) = (offset_of(scanner.position), scanner.skip_statement());
            self.add(Passage { bytes: start..offset_of(scanner.position), ..whole.clone() }, is_ended)?;
        }
        Ok(())
    }

    /// Adds one statement. If it `is_ended` by a semicolon, it must be a definition.
    fn add(&mut self, passage: Passage, is_ended: bool) -> Result<(), Error> {
        let outside = Outside { glossary: self, values: &|_| None, is_open: true };
        let mut parser = Parser::new(passage.text(), outside);
        let is_new = !parser.scanner.word().is_some_and(|word| parser.is_known(&word));
        let starts_as_dice = parser.scanner.position == 0;
        parser.scanner.position = 0;
        if !is_ended && (!is_new || starts_as_dice || !parser.eat_head()) {
            let read = |text: &str| Parser::new(text, outside).whole().map(drop);
            read(passage.text()).map_err(|error| passage.locate(vetted(error, &read)))?;
            self.ending = Some(passage);
            return Ok(());
        }
        let read = |text: &str| {
            let mut parser = Parser::new(text, outside);
            if !parser.eat_head() {
                let reason = "this is not a definition, such as ac=15; or hit()=d20>=ac; a roll can only end the file, without a semicolon";
                return Err(parser.scanner.error(0, reason));
            }
            parser.scanner.position = 0;
            Ok((parser.definition()?, parser.mentions))
        };
        let ((mut definition, signature), mentions) = read(passage.text())
            .map_err(|error| passage.locate(vetted(error, &|text| read(text).map(drop))))?;
        let word = definition.name.text.clone();
        if let Some(earlier) = self.get(&word).and_then(|earlier| earlier.passage.as_ref()) {
            let reason = format!("{word} is already defined, at {}:{}", earlier.origin, earlier.line_at(0).0);
            return Err(passage.locate(parser.scanner.error(0, &reason)));
        }
        definition.name.home = if signature.is_some() { Home::OuterFunction } else { Home::Outer };
        let (passage, rank) = (Some(passage), Some(self.by_name.len()));
        self.by_name.insert(
            word,
            Arc::new(OuterDefinition {
                definition,
                signature,
                mentions,
                passage,
                rank,
                is_stat_block: false,
            }),
        );
        Ok(())
    }
}
