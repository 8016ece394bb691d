//! One pass over an expression as if its calls were written out. It checks what depends on the arguments of a
//! call: that only pools are read, that conditions are conditions, and that the whole is not too large. It
//! builds nothing, so a refusal takes little memory.

mod names;

use std::ptr;

use rustc_hash::FxHashMap;

use super::expression::{Expression, Placed};
use super::parser::{Outside, Parser};
use super::syntax::{
    Extra, FaceStyle, Faces, Function, Node, Operator, PoolCall, PoolFunction, Reroll, Syntax, Test,
    WrittenLink, WrittenRoll,
};
use crate::core::error::Error;
use names::Binding;

/// The limit on the nodes that calls add to an expression.
const MOST_NODES: usize = 2_000_000;
/// The limit on the depth of an expression with calls or files. It bounds every recursion over the tree.
const MOST_LEVELS: usize = 200;
/// The limit on definitions inside pools. The resolver moves them out, and each then adds a level to the tree.
const MOST_NAMES_IN_POOLS: usize = 128;

/// What the pass finds out about an expression.
#[derive(Clone, Default)]
pub struct Findings {
    /// Whether it rolls no dice.
    pub is_constant: bool,
    /// Whether some rolls are likelier than others, so that they cannot be counted.
    pub lacks_counts: bool,
    /// Whether the dice of any pool but a group are read. If not, every name is a number.
    pub reads_pools: bool,
    pub result: ResultKind,
    /// The names of rolls that a loop or a number of faces depends on, by the position of that loop or roll.
    pub rolled_once: FxHashMap<usize, Vec<String>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ResultKind {
    /// The outermost operation is a comparison, `and`, `or` or `not`.
    Condition,
    /// A count of successes, perhaps of several rolls and with numbers added.
    Successes,
    #[default]
    Other,
}

/// Which readings a node allows.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Readability {
    Pool,
    /// Only a count of successes, because the roll at this position has extra dice from `!` or `!o`.
    WithExtraDice(usize),
    #[default]
    NoPool,
}

/// What a node can be used as.
#[derive(Clone, Copy, Default)]
struct Usability {
    readability: Readability,
    result: ResultKind,
}

/// Running counts of what has been passed. Comparing two snapshots shows what lies between them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Seen {
    rolls: usize,
    /// Uses of the one roll of a name.
    rolled_names: usize,
}

struct Checker<'a> {
    expression: &'a Expression,
    text: &'a str,
    scope: Vec<Binding<'a>>,
    /// What is added to the positions in the current text.
    base: usize,
    seen: Seen,
    nodes: usize,
    most_nodes: usize,
    level: usize,
    /// The greatest level since the current definition began.
    deepest: usize,
    /// Whether anything has been written out. Until then, the limits on the typed text suffice.
    has_grown: bool,
    names_in_pools: usize,
    findings: Findings,
}

/// Checks an `expression` that was parsed from `text`. With its outer definitions, it is `bytes` long.
pub fn check(expression: &Expression, text: &str, bytes: usize) -> Result<Findings, Error> {
    let mut checker = Checker {
        expression,
        text,
        scope: Vec::new(),
        base: 0,
        seen: Seen::default(),
        nodes: 0,
        most_nodes: MOST_NODES + bytes,
        level: 0,
        deepest: 0,
        has_grown: false,
        names_in_pools: 0,
        findings: Findings::default(),
    };
    for Placed { outer, base } in &expression.outer {
        checker.base = *base;
        checker.define_outer(outer)?;
    }
    checker.base = 0;
    let result = checker.node(&expression.tree, false)?.result;
    if checker.findings.reads_pools && checker.names_in_pools > MOST_NAMES_IN_POOLS {
        return Err(checker.error(0, "at most 128 names can be defined inside the brackets of pools"));
    }
    Ok(Findings { is_constant: checker.seen.rolls == 0, result, ..checker.findings })
}

/// The error for definitions that take `more` than the `limit` when they are written out.
pub fn too_large(more: &str, limit: &str) -> Error {
    Error::past_fixed_limit(
        format!("{more} than are allowed once functions and names are written out"),
        limit,
    )
}

impl<'a> Checker<'a> {
    /// Checks a subtree. A group without a keep is an error unless it `is_named_or_read`.
    fn node(&mut self, node: &'a Node, is_named_or_read: bool) -> Result<Usability, Error> {
        self.grow(1, 1)?;
        self.level += 1;
        let node = node.unbracketed();
        let usability = match &node.kind {
            Syntax::Number(_) | Syntax::Omitted => Usability::default(),
            Syntax::Name(name) => self.named(name, node.position),
            Syntax::Apply(application) => self.apply(application, node.position, is_named_or_read)?,
            Syntax::Block(block) => self.block(block, is_named_or_read)?,
            Syntax::Loop(looping) => self.looping(looping, node.position)?,
            Syntax::Chain(first, links) => self.chain(first, links, is_named_or_read)?,
            Syntax::Roll(roll, style) => self.roll(roll, *style)?,
            Syntax::Reading(reading) => self.reading(node, reading)?,
            Syntax::Draw(roll) => self.roll(roll, FaceStyle::Ways)?,
            Syntax::Group(_) if !is_named_or_read => {
                return Err(
                    self.hint(self.base + node.position, |parser, start| parser.group_without_keep(start))
                );
            }
            Syntax::Group(members) => self.numbers(members).map(|_| Readability::Pool.into())?,
            Syntax::Call(Function::Not, arguments) => self.condition(&arguments[0])?,
            Syntax::Call(Function::If, arguments) => {
                self.findings.lacks_counts = true;
                self.condition(&arguments[0])?;
                self.numbers(&arguments[1..])?
            }
            kind => {
                self.findings.lacks_counts |= matches!(kind, Syntax::Case(_));
                self.numbers(node.children())?
            }
        };
        self.level -= 1;
        Ok(usability)
    }

    /// Accounts for a subtree of so many `nodes` and `levels`, below the current level.
    fn grow(&mut self, nodes: usize, levels: usize) -> Result<(), Error> {
        (self.nodes, self.deepest) = (self.nodes + nodes, self.deepest.max(self.level + levels));
        match self.has_grown {
            true if self.nodes > self.most_nodes => Err(too_large("more terms", "2 million")),
            true if self.level + levels > MOST_LEVELS => Err(too_large("more levels of nesting", "200")),
            _ => Ok(()),
        }
    }

    fn numbers(&mut self, nodes: impl IntoIterator<Item = &'a Node>) -> Result<Usability, Error> {
        nodes.into_iter().try_for_each(|node| self.node(node, false).map(drop)).map(|()| Usability::default())
    }

    /// Checks a node that must be a condition. The parser has refused any other, except for a call.
    fn condition(&mut self, node: &'a Node) -> Result<Usability, Error> {
        let usability = self.node(node, false)?;
        if usability.result == ResultKind::Condition {
            return Ok(usability);
        }
        let reason = "a condition is needed here, but this call does not give a comparison; compare it, as in hits()>0";
        Err(self.error(self.base + node.result().position, reason))
    }

    fn chain(
        &mut self,
        first: &'a Node,
        links: &'a [WrittenLink],
        is_named_or_read: bool,
    ) -> Result<Usability, Error> {
        let (operator, is_sum) =
            (links[0].operator, links.iter().all(|link| link.operator == Operator::Plus));
        let (mut readability, mut are_successes) =
            (if is_sum { Readability::Pool } else { Readability::NoPool }, None);
        for term in [first].into_iter().chain(links.iter().map(|link| &link.operand)) {
            let usability = match operator {
                Operator::Min | Operator::Max => self.condition(term)?,
                _ => self.node(term, is_sum && is_named_or_read)?,
            };
            readability = readability.max(usability.readability);
            if term.literal().is_none() {
                are_successes =
                    Some(are_successes != Some(false) && usability.result == ResultKind::Successes);
            }
        }
        let result = match are_successes {
            _ if operator.gives_a_condition() => ResultKind::Condition,
            Some(true) if operator.is_additive() => ResultKind::Successes,
            _ => ResultKind::Other,
        };
        Ok(Usability { readability, result })
    }

    fn roll(&mut self, roll: &'a WrittenRoll, style: FaceStyle) -> Result<Usability, Error> {
        let (position, before, mut arguments) = (self.base + roll.site.0, self.seen, Vec::new());
        self.node(&roll.count, false)?;
        self.findings.lacks_counts |=
            self.seen != before || roll.explosion.is_some() || style == FaceStyle::Chances;
        roll.map((), &mut |argument| arguments.extend(argument.literal().is_none().then_some(argument)));
        for argument in arguments {
            let before = self.seen;
            self.node(argument, false)?;
            // A rolled name must not decide how many faces the die has, or is left with.
            let decides_faces = match (&roll.faces, &roll.reroll) {
                (Faces::Numbered(faces), _) | (Faces::Rolled(faces), Some(Reroll::Always(_)))
                    if ptr::eq(faces, argument) =>
                {
                    true
                }
                (_, reroll) => {
                    matches!(reroll, Some(Reroll::Always(Test::Compared(_, face))) if ptr::eq(face, argument))
                }
            };
            if decides_faces && self.seen.rolled_names > before.rolled_names {
                self.findings.lacks_counts = true;
                self.note_rolled_once(position, self.scope.len(), before);
            }
        }
        self.seen.rolls += 1;
        Ok(match &roll.explosion {
            _ if roll.success_tests().is_some() => ResultKind::Successes.into(),
            Some(explosion) if explosion.extra != Extra::Joined => {
                Readability::WithExtraDice(position).into()
            }
            _ => Readability::Pool.into(),
        })
    }

    fn reading(
        &mut self,
        node: &'a Node,
        PoolCall { pool, reader }: &'a PoolCall,
    ) -> Result<Usability, Error> {
        // The children of a reading start with its pool, or with the members of its group.
        let of_pool = if let Syntax::Group(members) = &pool.kind { members.len() } else { 1 };
        self.pool(pool, reader)?;
        match reader {
            PoolFunction::Pairs(other) => self.pool(other, reader)?,
            PoolFunction::Each(each) => self.rule(each)?,
            _ => _ = self.numbers(node.children().into_iter().skip(of_pool))?,
        }
        Ok(match reader {
            PoolFunction::Select(_) | PoolFunction::Each(_) | PoolFunction::Pairs(_) => {
                Readability::Pool.into()
            }
            PoolFunction::Successes(_) => ResultKind::Successes.into(),
            _ => Usability::default(),
        })
    }

    /// Checks a `pool` that `reader` reads.
    fn pool(&mut self, pool: &'a Node, reader: &PoolFunction) -> Result<(), Error> {
        if let Syntax::Group(members) = &pool.kind {
            return self.numbers(members).map(drop);
        }
        self.findings.reads_pools = true;
        match (self.node(pool, true)?.readability, reader) {
            (Readability::Pool, _) | (Readability::WithExtraDice(_), PoolFunction::Successes(_)) => Ok(()),
            (Readability::WithExtraDice(roll), _) => {
                Err(self.hint(roll, |parser, start| parser.extra_dice(start)))
            }
            (Readability::NoPool, _) => {
                let reason = "this is a number, with no dice to read; a pool is a roll without cs, a group, or a sum of pools";
                Err(self.error(self.base + pool.position, reason))
            }
        }
    }

    fn error(&self, position: usize, reason: &str) -> Error {
        Error::Notation { position, reason: reason.into(), suggestions: Vec::new() }
    }

    /// The error that `make` gives for `position`, with a parser of the text that holds it.
    fn hint(&self, position: usize, make: impl FnOnce(&mut Parser, usize) -> Error) -> Error {
        let (text, base) = self
            .expression
            .passage_at(position)
            .map_or((self.text, 0), |(passage, base)| (passage.text(), base));
        let outside = Outside { glossary: &Default::default(), values: &|_| None, is_open: false };
        let mut error = make(&mut Parser::new(text, outside), position - base);
        error.position_mut().into_iter().for_each(|position| *position += base);
        error
    }
}

impl From<Readability> for Usability {
    fn from(readability: Readability) -> Self {
        Self { readability, ..Self::default() }
    }
}

impl From<ResultKind> for Usability {
    fn from(result: ResultKind) -> Self {
        Self { result, ..Self::default() }
    }
}
