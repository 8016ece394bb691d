//! Binds names, and writes calls out.
//!
//! A call is its body, with its parameters defined as names, and `x()` is the definition of `x` once more.
//! Calls that depend on no outer roll and have equal arguments share one node.

use std::ops::Range;

use super::placement::Unplaced;
use super::{Resolver, Value};
use crate::core::facts::{Extent, Facts, may_fault};
use crate::core::model::MAX_NUMBER;
use crate::core::notation::syntax::{Application, Block, Name, Node, WrittenDefinition};
use crate::core::tree::{Binder, Definition, Kind, NameId, Number, PoolNode};

/// One entry of the scope. As in the check of the syntax, the latest binding of a name is the one meant.
pub struct Binding<'a> {
    name: &'a Name,
    meaning: Meaning<'a>,
    /// The unplaced definitions that it made.
    entries: Range<usize>,
    usage: Usage,
}

enum Meaning<'a> {
    /// Another name for the binding at this index.
    Alias(usize),
    Defined {
        id: NameId,
        recipe: Recipe<'a>,
        /// `None` for a function.
        value: Option<Value>,
    },
}

/// What brackets after a name roll.
#[derive(Clone, Copy)]
struct Recipe<'a> {
    parameters: &'a [Name],
    body: &'a Node,
    /// What is added to the positions in the body.
    base: usize,
}

/// How a name has been used so far. One that is used only with brackets is not itself rolled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Unused,
    WithBrackets,
    Bare,
}

#[derive(PartialEq, Eq, Hash)]
pub struct CallKey {
    function: NameId,
    arguments: Vec<Value>,
    wants_a_pool: bool,
}

impl<'a> Resolver<'a> {
    fn index_of(&self, name: &Name) -> usize {
        let index =
            self.scope.iter().rposition(|bound| bound.name == name).expect("the parser knows each name");
        if let Meaning::Alias(other) = self.scope[index].meaning { other } else { index }
    }

    /// Records a use of `name`, and returns what it stands for.
    fn used(&mut self, name: &Name, usage: Usage) -> &Meaning<'a> {
        let index = self.index_of(name);
        let binding = &mut self.scope[index];
        binding.usage = binding.usage.max(usage);
        &binding.meaning
    }

    pub(super) fn named(&mut self, name: &Name) -> Value {
        let Meaning::Defined { value: Some(value), .. } = self.used(name, Usage::Bare) else {
            unreachable!("a function is always called")
        };
        value.clone()
    }

    /// Resolves a block to a number, or to a pool if it is one and the caller `wants_a_pool`.
    pub(super) fn block(&mut self, block: &'a Block, wants_a_pool: bool) -> Value {
        let (first, outer) = (self.unplaced.len(), self.scope.len());
        self.define(&block.definition);
        let result = self.resolved(&block.body, wants_a_pool);
        self.unbind(outer);
        self.place_if_due(first, result)
    }

    pub(super) fn apply(&mut self, call: &'a Application, wants_a_pool: bool) -> Value {
        let &Meaning::Defined { id, recipe, .. } = self.used(&call.name, Usage::WithBrackets) else {
            unreachable!("an alias is followed")
        };
        let (first, outer) = (self.unplaced.len(), self.scope.len());
        let bound =
            recipe.parameters.iter().zip(&call.arguments).map(|(name, argument)| self.bind(name, argument));
        let arguments: Option<Vec<Value>> = Vec::from_iter(bound).into_iter().collect();
        let key = arguments.map(|arguments| CallKey { function: id, arguments, wants_a_pool });
        if let Some(known) = key.as_ref().and_then(|key| self.calls.get(key)).cloned() {
            known.mark_repeated();
            self.scope.truncate(outer);
            self.unplaced.truncate(first);
            return Value::Number(known);
        }
        let caller = std::mem::replace(&mut self.base, recipe.base);
        let result = self.resolved(recipe.body, wants_a_pool);
        self.base = caller;
        self.unbind(outer);
        match (key, result) {
            (Some(key), Value::Number(result)) if self.is_closed(first, &result) => {
                let result = self.place(first, result);
                self.calls.insert(key, result.clone());
                Value::Number(result)
            }
            (_, result) => self.place_if_due(first, result),
        }
    }

    /// Whether `result` needs no names but those that the unplaced definitions define from the index `first` on.
    fn is_closed(&self, first: usize, result: &Number) -> bool {
        let entries = &self.unplaced[first..];
        let mut names = entries.iter().map(Unplaced::value).chain([result]).flat_map(Number::names);
        names.all(|name| entries.iter().any(|entry| entry.names().contains(name)))
    }

    pub(super) fn define(&mut self, definition: &'a WrittenDefinition) {
        match &definition.parameters {
            Some(parameters) => {
                self.push(&definition.name, NameId::fresh(), parameters, &definition.value, None, 0..0)
            }
            None => _ = self.bind(&definition.name, &definition.value),
        }
    }

    /// Defines the state name of a loop, and returns its id.
    pub(super) fn define_state(
        &mut self,
        WrittenDefinition { name, value, .. }: &'a WrittenDefinition,
    ) -> NameId {
        let (id, start) = (NameId::fresh(), self.number(value));
        self.unplaced.push(Unplaced::Number(Definition { binder: Binder::State(id), value: start }));
        self.define_number(name, id, value);
        id
    }

    /// Brings into scope a name that a loop or an `each` gives its values. It is written beside `node`.
    pub(super) fn define_number(&mut self, name: &'a Name, id: NameId, node: &'a Node) {
        let value = Value::Number(self.node(Kind::Name(id)));
        self.push(name, id, &[], node, Some(value), 0..0);
    }

    /// Brings a plain name into scope. A constant or another name stands for itself. Returns the value of the
    /// definition, if that alone tells it from any other.
    fn bind(&mut self, name: &'a Name, node: &'a Node) -> Option<Value> {
        if let Some(other) = node.lone_name() {
            let index = self.index_of(other);
            self.scope.push(Binding {
                name,
                meaning: Meaning::Alias(index),
                entries: 0..0,
                usage: Usage::Unused,
            });
            let Binding { meaning: Meaning::Defined { value, .. }, entries, .. } = &self.scope[index] else {
                return None;
            };
            let is_constant =
                |value: &Value| matches!(value, Value::Number(number) if number.literal().is_some());
            return value.clone().filter(|value| is_constant(value) && entries.is_empty());
        }
        let (id, first) = (NameId::fresh(), self.unplaced.len());
        let definition = match self.resolved(node, self.reads_pools) {
            Value::Number(number) => Value::Number(self.folded(number)),
            pool => pool,
        };
        let mut is_closed = self.unplaced.len() == first;
        let value = match definition.clone() {
            Value::Number(value) if !matches!(value.kind(), Kind::Constant(_) | Kind::Name(_)) => {
                is_closed &= value.names().is_empty();
                self.unplaced.push(Unplaced::Number(Definition { binder: Binder::Name(id), value }));
                Value::Number(self.node(Kind::Name(id)))
            }
            Value::Pool(pool) if !matches!(pool, PoolNode::Name(_)) => {
                is_closed &= self.unplaced.push_mut(Unplaced::pool(id, pool)).value().names().is_empty();
                Value::Pool(PoolNode::Name(id))
            }
            other => {
                is_closed &= matches!(&other, Value::Number(number) if number.literal().is_some());
                other
            }
        };
        self.push(name, id, &[], node, Some(value), first..self.unplaced.len());
        is_closed.then_some(definition)
    }

    fn push(
        &mut self,
        name: &'a Name,
        id: NameId,
        parameters: &'a [Name],
        body: &'a Node,
        value: Option<Value>,
        entries: Range<usize>,
    ) {
        let meaning = Meaning::Defined { id, recipe: Recipe { parameters, body, base: self.base }, value };
        self.scope.push(Binding { name, meaning, entries, usage: Usage::Unused });
    }

    /// The constant that arithmetic on constants comes to, so that `f(2+1)` is the same call as `f(3)`.
    fn folded(&mut self, number: Number) -> Number {
        if number.literal().is_some()
            || number.traits().has_dice
            || !number.names().is_empty()
            || may_fault(&number)
        {
            return number;
        }
        let value = Facts::of(&number, |_| Extent::ALL)
            .extent
            .value()
            .filter(|value| value.unsigned_abs() <= MAX_NUMBER.into());
        value.map_or(number, |value| self.node(Kind::Constant(value as i64)))
    }

    /// Ends the scope of the bindings from the index `outer` on.
    pub(super) fn unbind(&mut self, outer: usize) {
        for binding in self.scope.drain(outer..).rev().filter(|binding| binding.usage == Usage::WithBrackets)
        {
            self.unplaced.drain(binding.entries);
        }
    }
}
