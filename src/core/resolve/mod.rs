//! Turns syntax into the [resolved tree](super::tree).
//!
//! Each definition belongs to a *region*: the whole roll, a branch, a round of a loop, or a rule of a die.
//! All definitions of a region are evaluated once, so their written order and their brackets mean nothing.
//! They are collected, and placed when the region ends; see [`placement`].

mod each;
mod joint;
mod names;
mod placement;

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::notation::syntax::{
    Function, NewValue, Node, PoolCall, PoolFunction, Syntax, WrittenLoop, WrittenRoll,
};
use super::notation::{Expression, Placed};
use super::tree::{
    Argument, Assignment, Case, Kind, Link, Loop, NameId, Number, Operator, PoolNode, Reader, Roll, Scoring,
    Site, StateName,
};
use names::{Binding, CallKey};
use placement::Unplaced;

/// Beyond this many unplaced definitions, a block places its own at once. Each may add a level to the tree.
const MOST_UNPLACED: usize = 128;

struct Resolver<'a> {
    /// The names in scope, outermost first.
    scope: Vec<Binding<'a>>,
    /// What is added to the positions in the current text.
    base: usize,
    /// Each definition comes after those that it uses.
    unplaced: Vec<Unplaced>,
    /// The node of each kind, so that equal nodes are one.
    nodes: FxHashSet<Interned>,
    /// The calls so far that depend on no outer roll.
    calls: FxHashMap<CallKey, Number>,
    /// The face of each `each` around the current node.
    faces: Vec<NameId>,
    /// Whether the dice of any pool are read. If not, every name is a number.
    reads_pools: bool,
}

/// A node that is compared and hashed by its kind.
struct Interned(Number);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Value {
    Number(Number),
    Pool(PoolNode),
}

pub fn resolve(expression: &Expression) -> Number {
    let mut resolver = Resolver {
        scope: Vec::new(),
        base: 0,
        unplaced: Vec::new(),
        // Enough for a short roll.
        nodes: FxHashSet::with_capacity_and_hasher(14, FxBuildHasher),
        calls: FxHashMap::default(),
        faces: Vec::new(),
        reads_pools: expression.findings.reads_pools,
    };
    for Placed { outer, base } in &expression.outer {
        resolver.base = *base;
        resolver.define(&outer.definition);
    }
    resolver.base = 0;
    let result = resolver.number(&expression.tree);
    resolver.unbind(0);
    resolver.place(0, result)
}

impl<'a> Resolver<'a> {
    fn node(&mut self, kind: Kind) -> Number {
        if let Some(Interned(known)) = self.nodes.get(&kind) {
            return known.clone();
        }
        let node = Number::from(kind);
        self.nodes.insert(Interned(node.clone()));
        node
    }

    fn site(&self, node: &Node) -> Site {
        Site(self.base + node.position)
    }

    fn resolved(&mut self, node: &'a Node, wants_a_pool: bool) -> Value {
        if wants_a_pool { self.value(node) } else { Value::Number(self.number(node)) }
    }

    fn region(&mut self, node: &'a Node) -> Number {
        let first = self.unplaced.len();
        let result = self.number(node);
        self.place(first, result)
    }

    fn number(&mut self, node: &'a Node) -> Number {
        let node = node.unbracketed();
        let kind = match &node.kind {
            _ if let Some(value) = node.literal() => Kind::Constant(value),
            Syntax::Negated(inner) => {
                let inner = self.number(inner);
                self.negated(inner)
            }
            Syntax::Roll(roll, _) => Kind::Roll(Box::new(self.roll(roll))),
            Syntax::Chain(first, links) => {
                let first = self.number(first);
                Kind::Chain(first, links.iter().map(|link| self.link(link.operator, &link.operand)).collect())
            }
            Syntax::Call(function, arguments) => self.call(*function, arguments),
            Syntax::Case(case) => Kind::Case(Case {
                site: self.site(node),
                subject: self.number(&case.subject),
                keys: case.keys.clone(),
                branches: case.arms.iter().map(|arm| self.region(&arm.value)).collect(),
            }),
            Syntax::Loop(looping) => self.looping(self.site(node), looping),
            Syntax::Again(values) => Kind::Again(values.iter().map(|set| self.assignment(set)).collect()),
            _ => {
                let value = match &node.kind {
                    Syntax::Block(block) => self.block(block, false),
                    Syntax::Apply(call) => self.apply(call, false),
                    _ => self.value(node),
                };
                return self.total(value);
            }
        };
        self.node(kind)
    }

    /// Resolves `node` to a pool if it is one.
    fn value(&mut self, node: &'a Node) -> Value {
        let node = node.unbracketed();
        Value::Pool(match &node.kind {
            Syntax::Name(name) => return self.named(name),
            Syntax::Roll(roll, _) if roll.success_tests().is_none() => {
                let mut roll = Box::new(self.roll(roll));
                match roll.scoring.take() {
                    Some(Scoring::Select(selection)) => {
                        PoolNode::Kept(Box::new(PoolNode::Roll(roll)), selection)
                    }
                    _ => PoolNode::Roll(roll),
                }
            }
            Syntax::Draw(roll) => PoolNode::Draw(Box::new(self.roll(roll))),
            Syntax::Group(members) => {
                PoolNode::Group(members.iter().map(|member| self.number(member)).collect())
            }
            Syntax::Reading(reading) => return self.reading(reading),
            Syntax::Chain(_, links) if links.iter().all(|link| link.operator == Operator::Plus) => {
                let terms = node.children().into_iter().map(|term| self.value(term)).collect();
                return self.joined(terms);
            }
            Syntax::Block(block) => return self.block(block, true),
            Syntax::Apply(call) => return self.apply(call, true),
            _ => return Value::Number(self.number(node)),
        })
    }

    fn roll(&mut self, roll: &'a WrittenRoll) -> Roll {
        Roll {
            site: Site(self.base + roll.site.0),
            ..roll.map(self.number(&roll.count), &mut |node| self.argument(node))
        }
    }

    fn argument(&mut self, node: &'a Node) -> Argument {
        Argument { value: self.region(node), site: self.site(node) }
    }

    /// Resolves a pool whose dice are read.
    fn pool(&mut self, node: &'a Node) -> PoolNode {
        let Value::Pool(pool) = self.value(node) else { unreachable!("the parser lets only pools be read") };
        self.note_reading(&pool.named_pools());
        pool
    }

    /// A `pool` that is made by reading all pools within it at once.
    fn read_together(&mut self, pool: PoolNode) -> Value {
        self.note_reading(&pool.named_pools());
        Value::Pool(pool)
    }

    fn reading(&mut self, PoolCall { pool, reader }: &'a PoolCall) -> Value {
        let pool = self.pool(pool);
        let reader = match reader {
            PoolFunction::Select(selection) => {
                let selection = selection.map(&mut |node| self.argument(node));
                return Value::Pool(PoolNode::Kept(Box::new(pool), selection));
            }
            PoolFunction::Successes(tests) => Reader::Successes(tests.map(&mut |node| self.argument(node))),
            PoolFunction::Each(written) => {
                let each = self.each(pool, written);
                return self.read_together(each);
            }
            PoolFunction::Pairs(other) => {
                let pairs = PoolNode::Pairs(Box::new([pool, self.pool(other)]));
                return self.read_together(pairs);
            }
            PoolFunction::Matching => Reader::Matching,
            PoolFunction::Sets(size) => Reader::Sets(self.argument(size)),
            PoolFunction::Straight => Reader::Straight,
        };
        Value::Number(self.node(pool.read(reader)))
    }

    /// The sum of `terms`, which is a pool if they all are.
    fn joined(&mut self, terms: Vec<Value>) -> Value {
        let pool = |term: &Value| if let Value::Pool(pool) = term { Some(pool.clone()) } else { None };
        if let Some(pools) = terms.iter().map(pool).collect() {
            return Value::Pool(PoolNode::Joined(pools));
        }
        let totals = terms.into_iter().map(|term| self.total(term)).collect();
        Value::Number(self.node(PoolNode::Group(totals).read(Reader::Total)))
    }

    fn total(&mut self, value: Value) -> Number {
        match value {
            Value::Number(number) => number,
            Value::Pool(pool) => self.node(pool.read(Reader::Total)),
        }
    }

    fn place_if_due(&mut self, first: usize, result: Value) -> Value {
        match result {
            Value::Number(result) if self.unplaced.len() > MOST_UNPLACED => {
                Value::Number(self.place(first, result))
            }
            other => other,
        }
    }

    fn looping(&mut self, site: Site, looping: &'a WrittenLoop) -> Kind {
        let (first, outer) = (self.unplaced.len(), self.scope.len());
        let (mut state, mut result) = (Vec::new(), &looping.body);
        for block in looping.body.definitions() {
            let definition = &block.definition;
            if looping.state.contains(&definition.name) {
                state.push(StateName {
                    name: self.define_state(definition),
                    written: definition.name.text[..].into(),
                });
            } else {
                self.define(definition);
            }
            result = &block.body;
        }
        let result = self.number(result);
        self.unbind(outer);
        Kind::Loop(Loop { site, body: self.place(first, result), state })
    }

    fn assignment(&mut self, set: &'a NewValue) -> Assignment {
        let Value::Number(state) = self.named(&set.name) else { unreachable!("a state name is a number") };
        Assignment { name: state.names()[0], value: self.number(&set.value) }
    }

    fn link(&mut self, operator: Operator, operand: &'a Node) -> Link {
        Link { operator, operand: self.number(operand), site: self.site(operand) }
    }

    fn negated(&mut self, number: Number) -> Kind {
        Kind::Chain(self.node(Kind::Constant(0)), vec![Link::new(Operator::Minus, number)])
    }

    /// The negation of a condition, by De Morgan's laws, so that the facts still see each comparison.
    fn opposite(&mut self, condition: &Number) -> Kind {
        match condition.kind() {
            Kind::Chain(first, links) if let Operator::Compare(comparison) = links[0].operator => {
                Kind::Chain(
                    first.clone(),
                    vec![Link { operator: Operator::Compare(comparison.negated()), ..links[0].clone() }],
                )
            }
            Kind::Chain(first, links) if links[0].operator.gives_a_condition() => {
                let operator = if links[0].operator == Operator::Max { Operator::Min } else { Operator::Max };
                let mut side = |side: &Number| {
                    let opposite = self.opposite(side);
                    self.node(opposite)
                };
                Kind::Chain(
                    side(first),
                    links.iter().map(|link| Link::new(operator, side(&link.operand))).collect(),
                )
            }
            _ => {
                Kind::Chain(self.node(Kind::Constant(1)), vec![Link::new(Operator::Minus, condition.clone())])
            }
        }
    }

    fn call(&mut self, function: Function, arguments: &'a [Node]) -> Kind {
        let first = self.number(&arguments[0]);
        let mut chain = |first, operator| {
            Kind::Chain(first, arguments[1..].iter().map(|argument| self.link(operator, argument)).collect())
        };
        match function {
            Function::Max => chain(first, Operator::Max),
            Function::Min => chain(first, Operator::Min),
            Function::Mod => chain(first, Operator::Mod),
            Function::Floor => chain(first, Operator::Divide),
            // ⌈a / b⌉ = −⌊−a / b⌋.
            Function::Ceil => {
                let dividend = self.negated(first);
                let quotient =
                    Kind::Chain(self.node(dividend), vec![self.link(Operator::Divide, &arguments[1])]);
                let quotient = self.node(quotient);
                self.negated(quotient)
            }
            Function::Abs => {
                Kind::Chain(first, vec![Link::new(Operator::Distance, self.node(Kind::Constant(0)))])
            }
            Function::If => {
                Kind::Case(Case::of_condition(first, [2, 1].map(|place| self.region(&arguments[place]))))
            }
            Function::Not => self.opposite(&first),
        }
    }
}

impl Borrow<Kind> for Interned {
    fn borrow(&self) -> &Kind {
        self.0.kind()
    }
}

impl PartialEq for Interned {
    fn eq(&self, other: &Self) -> bool {
        self.0.kind() == other.0.kind()
    }
}

impl Eq for Interned {}

impl Hash for Interned {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.kind().hash(state);
    }
}
