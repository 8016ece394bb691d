//! Turns syntax into the [resolved tree](super::tree).
//!
//! Each definition belongs to a *region*: the whole roll, a branch, a round of a loop, or a rule of a die.
//! All definitions of a region are evaluated once, so their written order and their brackets mean nothing.
//! They are collected, and placed when the region ends; see [`placement`].

mod joint;
mod placement;

use rustc_hash::FxHashMap;

use super::notation::Expression;
use super::notation::syntax::{
    Block, Function, NewValue, Node, PoolCall, PoolFunction, Syntax, WrittenLoop, WrittenRoll,
};
use super::tree::{
    Argument, Assignment, Binder, Case, Definition, Kind, Link, Loop, NameId, Number, Operator, PoolNode,
    Reader, Roll, Scoring, Site, StateName,
};
use placement::Unplaced;

/// Beyond this many unplaced definitions, a block places its own at once. Each may add a level to the tree.
const MOST_UNPLACED: usize = 128;

struct Resolver<'a> {
    /// The names in scope, outermost first.
    scope: Vec<(&'a str, Value)>,
    /// Each definition comes after those that it uses.
    unplaced: Vec<Unplaced>,
    /// The node of each kind, so that equal nodes are one.
    nodes: FxHashMap<Kind, Number>,
    /// Whether the dice of any pool are read. If not, every name is a number.
    reads_pools: bool,
}

#[derive(Clone)]
enum Value {
    Number(Number),
    Pool(PoolNode),
}

pub fn resolve(expression: &Expression) -> Number {
    let reads_pools = expression.reads_pools;
    Resolver { scope: Vec::new(), unplaced: Vec::new(), nodes: FxHashMap::default(), reads_pools }
        .region(&expression.tree)
}

impl<'a> Resolver<'a> {
    fn node(&mut self, kind: Kind) -> Number {
        self.nodes.entry(kind).or_insert_with_key(|kind| kind.clone().into()).clone()
    }

    fn region(&mut self, node: &'a Node) -> Number {
        let first = self.unplaced.len();
        let result = self.number(node);
        self.place(first, result)
    }

    fn number(&mut self, node: &'a Node) -> Number {
        let kind = match &node.kind {
            _ if let Some(value) = node.literal() => Kind::Constant(value),
            Syntax::Bracket(inner) => return self.number(inner),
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
                site: Site(node.position),
                subject: self.number(&case.subject),
                keys: case.keys.clone(),
                branches: case.arms.iter().map(|arm| self.region(&arm.value)).collect(),
            }),
            Syntax::Block(block) => {
                let (first, result) = (self.unplaced.len(), self.in_block(block, Self::number));
                return self.place_if_due(first, result);
            }
            Syntax::Loop(looping) => self.looping(Site(node.position), looping),
            Syntax::Again(values) => Kind::Again(values.iter().map(|set| self.assignment(set)).collect()),
            _ => {
                let value = self.value(node);
                return self.total(value);
            }
        };
        self.node(kind)
    }

    /// Resolves `node` to a pool if it is one.
    fn value(&mut self, node: &'a Node) -> Value {
        Value::Pool(match &node.kind {
            Syntax::Name(name) => return self.named(name).clone(),
            Syntax::Bracket(inner) => return self.value(inner),
            Syntax::Roll(roll, _) if roll.success_tests().is_none() => {
                let mut roll = Box::new(self.roll(roll));
                match roll.scoring.take() {
                    Some(Scoring::Select(selection)) => {
                        PoolNode::Kept(Box::new(PoolNode::Roll(roll)), selection)
                    }
                    _ => PoolNode::Roll(roll),
                }
            }
            Syntax::Group(members) => {
                PoolNode::Group(members.iter().map(|member| self.number(member)).collect())
            }
            Syntax::Reading(reading) => return self.reading(reading),
            Syntax::Chain(_, links) if links.iter().all(|link| link.operator == Operator::Plus) => {
                let terms = node.children().into_iter().map(|term| self.value(term)).collect();
                return self.joined(terms);
            }
            Syntax::Block(block) => match (self.unplaced.len(), self.in_block(block, Self::value)) {
                (first, Value::Number(result)) => return Value::Number(self.place_if_due(first, result)),
                (_, pool) => return pool,
            },
            _ => return Value::Number(self.number(node)),
        })
    }

    fn roll(&mut self, roll: &'a WrittenRoll) -> Roll {
        roll.map(self.number(&roll.count), &mut |node| self.argument(node))
    }

    fn argument(&mut self, node: &'a Node) -> Argument {
        Argument { value: self.region(node), site: Site(node.position) }
    }

    fn reading(&mut self, PoolCall { pool, reader }: &'a PoolCall) -> Value {
        let Value::Pool(pool) = self.value(pool) else { unreachable!("the parser lets only pools be read") };
        self.note_reading(&pool.named_pools());
        let reader = match reader {
            PoolFunction::Select(selection) => {
                let selection = selection.map(&mut |node| self.argument(node));
                return Value::Pool(PoolNode::Kept(Box::new(pool), selection));
            }
            PoolFunction::Successes(tests) => Reader::Successes(tests.map(&mut |node| self.argument(node))),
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

    fn named(&self, name: &str) -> &Value {
        &self.scope.iter().rfind(|(written, _)| *written == name).expect("the parser knows each name").1
    }

    fn in_block<T>(&mut self, block: &'a Block, body: fn(&mut Self, &'a Node) -> T) -> T {
        self.define(block);
        let body = body(self, &block.body);
        self.scope.pop();
        body
    }

    /// Brings the name of `block` into scope. A constant or another name stands for itself.
    fn define(&mut self, block: &'a Block) {
        let name = NameId::fresh();
        let value = if self.reads_pools {
            self.value(&block.value)
        } else {
            Value::Number(self.number(&block.value))
        };
        let value = match value {
            Value::Number(value) if !matches!(value.kind(), Kind::Constant(_) | Kind::Name(_)) => {
                self.unplaced.push(Unplaced::Number(Definition { binder: Binder::Name(name), value }));
                Value::Number(self.node(Kind::Name(name)))
            }
            Value::Pool(pool) if !matches!(pool, PoolNode::Name(_)) => {
                self.unplaced.push(Unplaced::pool(name, pool));
                Value::Pool(PoolNode::Name(name))
            }
            alias => alias,
        };
        self.scope.push((&block.name, value));
    }

    fn place_if_due(&mut self, first: usize, result: Number) -> Number {
        if self.unplaced.len() > MOST_UNPLACED { self.place(first, result) } else { result }
    }

    fn looping(&mut self, site: Site, looping: &'a WrittenLoop) -> Kind {
        let (first, outer) = (self.unplaced.len(), self.scope.len());
        let (mut state, mut result) = (Vec::new(), &looping.body);
        for block in looping.body.definitions() {
            if looping.is_state(&block.name) {
                let (name, start) = (NameId::fresh(), self.number(&block.value));
                self.unplaced
                    .push(Unplaced::Number(Definition { binder: Binder::State(name), value: start }));
                let value = Value::Number(self.node(Kind::Name(name)));
                self.scope.push((&block.name, value));
                state.push(StateName { name, written: block.name.as_str().into() });
            } else {
                self.define(block);
            }
            result = &block.body;
        }
        let result = self.number(result);
        self.scope.truncate(outer);
        Kind::Loop(Loop { site, body: self.place(first, result), state })
    }

    fn assignment(&mut self, set: &'a NewValue) -> Assignment {
        let Value::Number(state) = self.named(&set.name) else { unreachable!("a state name is a number") };
        Assignment { name: state.names()[0], value: self.number(&set.value) }
    }

    fn link(&mut self, operator: Operator, operand: &'a Node) -> Link {
        Link { operator, operand: self.number(operand), site: Site(operand.position) }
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
