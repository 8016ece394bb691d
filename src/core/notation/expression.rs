//! A whole expression: its tree, and the definitions from outside its text that it uses.

use std::sync::Arc;

use indexmap::IndexSet;

use super::check::{Findings, check, too_large};
use super::functions::Mention;
use super::glossary::OuterDefinition;
use super::hints::vetted;
use super::parser::{MAX_BYTES, Mentions, Outside, Parser};
use super::passage::Passage;
use super::scanner::Scanner;
use super::syntax::{Home, Name, Node, WrittenDefinition};
use crate::core::error::Error;
use crate::core::model::MAX_NUMBER;

const MOST_GIVEN: usize = 64;
/// The limit on the outer definitions of one roll.
const MOST_OUTER: usize = 1000;

#[derive(Clone)]
pub struct Expression {
    pub tree: Node,
    /// Each comes after those that it uses.
    pub outer: Vec<Placed>,
    /// The mean in a stat block: the 16 of `16 (3d8+3)`.
    pub stated_mean: Option<i64>,
    pub findings: Findings,
    /// Where the text stands, if it ends a file.
    pub passage: Option<Passage>,
}

/// An outer definition in one roll. Its text is numbered as if it followed that of the roll.
#[derive(Clone)]
pub struct Placed {
    pub outer: Arc<OuterDefinition>,
    /// What is added to the positions in its tree.
    pub base: usize,
}

/// Whether an expression without dice is accepted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constants {
    Refused,
    /// Accepts a number, or arithmetic on outer names. `1-6` is still refused: it may mean a range of damage.
    Allowed,
}

/// Collects the outer definitions of a roll.
struct Linker<'a> {
    outside: Outside<'a>,
    linked: Vec<Arc<OuterDefinition>>,
    /// The names whose definitions are being linked, outermost first.
    path: Vec<Name>,
    given: usize,
}

impl Expression {
    pub fn parse(text: &str, outside: Outside, constants: Constants) -> Result<Self, Error> {
        if text.len() > MAX_BYTES {
            return Err(Scanner::new("").error(0, "an expression can be at most 16 MiB long"));
        }
        let mut parser = Parser::new(text, outside);
        let (tree, stated_mean) = parser.whole()?;
        let mut linker = Linker { outside, linked: Vec::new(), path: Vec::new(), given: 0 };
        linker.link(&parser.mentions, None)?;
        let mut next = text.len() + 1;
        let place = |outer: Arc<OuterDefinition>| {
            let base = next;
            next += outer.passage.as_ref().map_or(0, |passage| passage.bytes.len()) + 1;
            Placed { outer, base }
        };
        let outer = linker.in_order().into_iter().map(place).collect();
        let mut expression = Self { tree, outer, stated_mean, findings: Findings::default(), passage: None };
        expression.findings = check(&expression, text, next).map_err(|error| expression.explain(error))?;
        let is_plain_number = expression.tree.literal().is_some() || !expression.outer.is_empty();
        if expression.findings.is_constant && !(is_plain_number && constants == Constants::Allowed) {
            return Err(parser
                .scanner
                .error(0, "there are no dice here; three six-sided dice are written 3d6"));
        }
        Ok(expression)
    }

    /// Whether the plain name `word` has a value from outside the text and the files.
    pub fn is_given(&self, word: &str) -> bool {
        self.outer
            .iter()
            .any(|Placed { outer, .. }| outer.rank.is_none() && outer.definition.name.text == word)
    }

    /// The outer text that holds `position`, and its base.
    pub(super) fn passage_at(&self, position: usize) -> Option<(&Passage, usize)> {
        let placed = self.outer.iter().rfind(|placed| placed.base <= position)?;
        Some((placed.outer.passage.as_ref()?, placed.base))
    }

    /// Adds to a fault of the roll which definition it lies in, and which names may have caused it.
    pub fn explain(&self, mut error: Error) -> Error {
        if let Error::Notation { position, reason, .. } = &mut error
            && (reason.contains("never ends") || reason.contains("no faces"))
            && let Some(names) = self.findings.rolled_once.get(position)
        {
            let (verb, afresh) = (if names.len() == 1 { "is" } else { "are" }, names.join("() or "));
            *reason += &format!(
                "; {} {verb} rolled only once, so to roll afresh each time, write {afresh}()",
                names.join(" and ")
            );
        }
        let Some(position) = error.position_mut() else { return error };
        let Some((passage, base)) = self.passage_at(*position) else { return error };
        *position -= base;
        passage.locate(error)
    }
}

/// The plain names that `text` needs from outside, directly or through the files. The file's definition of a
/// name that `is_given` is not followed.
pub fn outer_names(
    text: &str,
    outside: Outside,
    is_given: impl Fn(&str) -> bool,
) -> Result<Vec<String>, Error> {
    let mut parser = Parser::new(text, outside);
    parser.whole()?;
    let (mut names, mut next) = (IndexSet::<&Name>::from_iter(parser.mentions.keys()), 0);
    while let Some(&name) = names.get_index(next) {
        let is_replaced = name.home == Home::Outer && is_given(&name.text);
        let outer =
            outside.glossary.get(&name.text).filter(|outer| !is_replaced && outer.definition.name == *name);
        names.extend(outer.into_iter().flat_map(|outer| outer.mentions.keys()));
        next += 1;
    }
    Ok(names.into_iter().filter(|name| name.home == Home::Outer).map(|name| name.text.clone()).collect())
}

impl Linker<'_> {
    /// Links the names that a text `mentions`. That text is the `passage`, or else the roll's own.
    fn link(&mut self, mentions: &Mentions, passage: Option<&Passage>) -> Result<(), Error> {
        let here = |error| passage.into_iter().fold(error, |error, passage| passage.locate(error));
        for (name, Mention { position, missing }) in mentions {
            let refuse = |reason: &str| here(Scanner::new("").error(*position, reason));
            let given = (name.home == Home::Outer).then(|| (self.outside.values)(&name.text)).flatten();
            if let (None, Some(missing)) = (&given, missing) {
                return Err(here(missing.clone()));
            } else if self.linked.iter().any(|outer| outer.definition.name == *name) {
                continue;
            } else if let Some(first) = self.path.iter().position(|user| user == name) {
                let circle = Vec::from_iter(self.path[first..].iter().chain([name]).map(|name| &*name.text));
                return Err(refuse(&format!("these names go round in a circle: {}", circle.join(" uses "))));
            } else if self.linked.len() + self.path.len() == MOST_OUTER {
                return Err(too_large("more definitions", "1,000 for one roll"));
            }
            self.given += usize::from(given.is_some());
            let number = given.as_ref().and_then(|text| text.parse::<i64>().ok());
            if self.given > MOST_GIVEN || number.is_some_and(|number| number.unsigned_abs() > MAX_NUMBER) {
                return Err(refuse("at most 64 names can be given a value, from -10^18 to 10^18"));
            }
            let outer = match (number, given) {
                (Some(number), _) => {
                    given_definition(name, Node::number(0, number), Mentions::default(), None).into()
                }
                (_, Some(text)) => self.given_dice(name, &text)?,
                _ => self
                    .outside
                    .glossary
                    .get(&name.text)
                    .ok_or_else(|| refuse("this name has no value"))?
                    .clone(),
            };
            self.path.push(name.clone());
            self.link(&outer.mentions, outer.passage.as_ref())?;
            self.path.pop();
            self.linked.push(outer);
        }
        Ok(())
    }

    fn given_dice(&self, name: &Name, text: &str) -> Result<Arc<OuterDefinition>, Error> {
        let passage = Passage {
            origin: name.text[..].into(),
            whole: text.into(),
            bytes: 0..text.len(),
            is_in_file: false,
        };
        let read = |text: &str| {
            let mut parser = Parser::new(text, self.outside);
            Ok((parser.whole()?, parser.mentions))
        };
        let ((value, stated_mean), mentions) =
            read(text).map_err(|error| passage.locate(vetted(error, &|text| read(text).map(drop))))?;
        Ok(Arc::new(OuterDefinition {
            is_stat_block: stated_mean.is_some(),
            ..given_definition(name, value, mentions, Some(passage))
        }))
    }

    /// The definitions, in the order of their files unless given dice come between them.
    fn in_order(mut self) -> Vec<Arc<OuterDefinition>> {
        if self.linked.iter().all(|outer| outer.rank.is_some() || outer.mentions.is_empty()) {
            self.linked.sort_by_key(|outer| outer.rank);
        }
        self.linked
    }
}

fn given_definition(
    name: &Name,
    value: Node,
    mentions: Mentions,
    passage: Option<Passage>,
) -> OuterDefinition {
    let definition = WrittenDefinition { position: 0, name: name.clone(), parameters: None, value };
    OuterDefinition { definition, signature: None, mentions, passage, rank: None, is_stat_block: false }
}
