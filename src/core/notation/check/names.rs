//! The check's view of names, calls and loops.
//!
//! One stack serves as the scope of all calls. Each definition has an id of its own and no function calls
//! itself, so the latest binding of an id is always the one that is meant.

use super::{Checker, Readability, Seen, Usability};
use crate::core::error::Error;
use crate::core::notation::glossary::OuterDefinition;
use crate::core::notation::syntax::{
    Application, Block, Name, Node, WrittenDefinition, WrittenEach, WrittenLoop,
};

/// The further levels that a loop counts as, because the passes over it take more of the stack.
const LOOP_LEVELS: usize = 2;

pub(super) struct Binding<'a> {
    name: &'a Name,
    meaning: Meaning<'a>,
    last_use: Option<Use<'a>>,
}

#[derive(Clone, Copy)]
enum Meaning<'a> {
    /// A function, and the base of its text.
    Function(&'a WrittenDefinition, usize),
    /// Another name for the binding at this index.
    Alias(usize),
    /// The state of a loop, or the face of an `each`.
    State,
    Value(Summary<'a>),
}

/// What the definition of a plain name holds, and so what rolling it afresh does.
#[derive(Clone, Copy)]
struct Summary<'a> {
    usability: Usability,
    is_rolled: bool,
    nodes: usize,
    levels: usize,
    /// A use of the roll of a name that is defined outside it.
    outer_roll: Option<Use<'a>>,
    /// The position of the name; `None` for a parameter.
    position: Option<usize>,
}

/// A use of the one roll of a name.
#[derive(Clone, Copy)]
struct Use<'a> {
    name: &'a str,
    position: usize,
    /// The number of such uses before it.
    serial: usize,
}

impl<'a> Checker<'a> {
    /// The index of the binding that `name` stands for.
    fn index_of(&self, name: &Name) -> usize {
        let index =
            self.scope.iter().rposition(|bound| bound.name == name).expect("the parser knows each name");
        if let Meaning::Alias(other) = self.scope[index].meaning { other } else { index }
    }

    pub(super) fn named(&mut self, name: &'a Name, position: usize) -> Usability {
        let index = self.index_of(name);
        let Meaning::Value(summary) = self.scope[index].meaning else { return Usability::default() };
        if summary.is_rolled {
            let (position, serial) = (self.base + position, self.seen.rolled_names);
            self.scope[index].last_use = Some(Use { name: &name.text, position, serial });
            self.seen.rolled_names += 1;
        }
        summary.usability.readability.into()
    }

    /// The last use since `before` of each of the first `outer` bindings.
    fn uses(&self, outer: usize, before: Seen) -> impl Iterator<Item = Use<'a>> {
        let outer = if self.seen.rolled_names > before.rolled_names { outer } else { 0 };
        self.scope[..outer]
            .iter()
            .filter_map(move |bound| bound.last_use.filter(|last| last.serial >= before.rolled_names))
    }

    /// Records that what stands at `position` depends on those [uses](Self::uses).
    pub(super) fn note_rolled_once(&mut self, position: usize, outer: usize, before: Seen) {
        for Use { name, .. } in Vec::from_iter(self.uses(outer, before)) {
            let names = self.findings.rolled_once.entry(position).or_default();
            names.extend((!names.iter().any(|known| known == name)).then(|| name.into()));
        }
    }

    fn define(&mut self, definition: &'a WrittenDefinition) -> Result<(), Error> {
        let WrittenDefinition { position, name, parameters, value } = definition;
        if parameters.is_none() {
            return self.bind(name, value, Some(self.base + position));
        }
        self.scope.push(Binding { name, meaning: Meaning::Function(definition, self.base), last_use: None });
        Ok(())
    }

    fn bind(&mut self, name: &'a Name, value: &'a Node, position: Option<usize>) -> Result<(), Error> {
        let meaning = if let Some(other) = value.lone_name() {
            Meaning::Alias(self.index_of(other))
        } else {
            let (before, nodes, deepest) = (self.seen, self.nodes, std::mem::take(&mut self.deepest));
            let usability = self.node(value, true)?;
            let (nodes, levels) = (self.nodes - nodes, self.deepest - self.level);
            self.deepest = self.deepest.max(deepest);
            let outer_roll = self.uses(self.scope.len(), before).min_by_key(|outer| outer.serial);
            Meaning::Value(Summary {
                usability,
                is_rolled: self.seen != before,
                nodes,
                levels,
                outer_roll,
                position,
            })
        };
        self.scope.push(Binding { name, meaning, last_use: None });
        Ok(())
    }

    /// The number of bindings from the index `first` on that may each add a level to the tree.
    fn rolled_from(&self, first: usize) -> usize {
        let is_rolled = |bound: &&Binding| matches!(bound.meaning, Meaning::Value(value) if value.is_rolled || value.nodes > 1);
        self.scope[first..].iter().filter(is_rolled).count()
    }

    pub(super) fn define_outer(&mut self, outer: &'a OuterDefinition) -> Result<(), Error> {
        self.has_grown |= outer.passage.is_some();
        let first = self.scope.len();
        self.define(&outer.definition)?;
        self.level += self.rolled_from(first);
        let is_rolled = || matches!(self.scope[self.index_of(&outer.definition.name)].meaning, Meaning::Value(value) if value.is_rolled);
        if outer.rank.is_none() && outer.passage.is_some() && !is_rolled() {
            return Err(self.error(self.base, "this is neither a whole number nor dice such as 2d6"));
        }
        Ok(())
    }

    pub(super) fn block(&mut self, block: &'a Block, is_named_or_read: bool) -> Result<Usability, Error> {
        self.define(&block.definition)?;
        self.body(&block.body, self.scope.len() - 1, is_named_or_read)
    }

    /// Checks the `body` of the bindings from the index `first` on, and then drops those.
    fn body(&mut self, body: &'a Node, first: usize, is_named_or_read: bool) -> Result<Usability, Error> {
        let usability = self.node(body, is_named_or_read)?;
        if is_named_or_read && usability.readability != Readability::NoPool {
            self.names_in_pools += self.rolled_from(first);
        }
        self.scope.truncate(first);
        Ok(usability)
    }

    pub(super) fn apply(
        &mut self,
        call: &'a Application,
        position: usize,
        is_named_or_read: bool,
    ) -> Result<Usability, Error> {
        self.has_grown = true;
        self.seen.rolls += usize::from(call.arguments.is_empty());
        match self.scope[self.index_of(&call.name)].meaning {
            Meaning::Function(function, base) => {
                let (first, level) = (self.scope.len(), self.level);
                for (parameter, argument) in function.parameters.iter().flatten().zip(&call.arguments) {
                    self.bind(parameter, argument, None)?;
                }
                self.nodes += call.arguments.len();
                self.level += self.rolled_from(first);
                let caller = std::mem::replace(&mut self.base, base);
                let usability = self.body(&function.value, first, is_named_or_read);
                (self.base, self.level) = (caller, level);
                usability
            }
            Meaning::Value(Summary { outer_roll: Some(outer), position: defined, .. }) => {
                Err(self.kept_or_rolled_again(&call.name.text, self.base + position, outer, defined))
            }
            Meaning::Value(Summary { usability, nodes, levels, .. }) => {
                self.grow(nodes, levels).map(|()| usability)
            }
            Meaning::State | Meaning::Alias(_) => {
                let reason = "this name holds the state of a loop, which is a plain number and cannot be rolled afresh";
                Err(self.error(self.base + position, reason))
            }
        }
    }

    /// The error for `name()` at `position`, whose definition at `defined` uses an `outer` roll.
    fn kept_or_rolled_again(&self, name: &str, position: usize, outer: Use, defined: Option<usize>) -> Error {
        let roll = outer.name;
        let keeping = match defined {
            Some(_) => format!("or define {name}()=... to keep it"),
            None => "or pass it by itself to keep it".into(),
        };
        let reason = format!(
            "{name}() rolls {name} again, but that uses the roll of {roll}, which could be kept or rolled again too; write {roll}() there to roll it again, {keeping}"
        );
        let is_own = |position: &usize| self.expression.passage_at(*position).is_none();
        let Some(defined) = defined.filter(|defined| {
            *defined < outer.position && [*defined, outer.position, position].iter().all(is_own)
        }) else {
            return self.error(position, &reason);
        };
        self.hint(position, |parser, position| {
            let scanner = &parser.scanner;
            let with_brackets = |start: usize| {
                let end = scanner.end_of_word(start);
                scanner.text(0..end) + "()" + &scanner.text(end..usize::MAX)
            };
            scanner.rewriting(position, 0..usize::MAX, &reason, &[outer.position, defined].map(with_brackets))
        })
    }

    /// Checks the value and the count of an `each`. They roll nothing, so an `if` in them leaves the counts.
    pub(super) fn rule(&mut self, each: &'a WrittenEach) -> Result<(), Error> {
        let lacks_counts = self.findings.lacks_counts;
        self.scope.push(Binding { name: &each.name, meaning: Meaning::State, last_use: None });
        self.numbers([&each.value].into_iter().chain(&each.count))?;
        self.scope.pop();
        self.findings.lacks_counts = lacks_counts;
        Ok(())
    }

    pub(super) fn looping(&mut self, looping: &'a WrittenLoop, position: usize) -> Result<Usability, Error> {
        let (position, outer, level, mut rest) =
            (self.base + position, self.scope.len(), self.level, &looping.body);
        self.level += LOOP_LEVELS;
        for Block { definition, body } in looping.body.definitions() {
            let before = self.seen;
            if looping.state.contains(&definition.name) {
                self.node(&definition.value, true)?;
                self.scope.push(Binding { name: &definition.name, meaning: Meaning::State, last_use: None });
            } else {
                self.define(definition)?;
                self.note_rolled_once(position, outer, before);
            }
            (rest, self.level) = (body, self.level + 1);
        }
        let before = self.seen;
        self.node(rest, false)?;
        self.note_rolled_once(position, outer, before);
        self.scope.truncate(outer);
        (self.level, self.findings.lacks_counts) = (level, true);
        self.seen.rolls += 1;
        Ok(Usability::default())
    }
}
