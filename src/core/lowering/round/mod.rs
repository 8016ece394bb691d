//! One round of a loop, compiled so that it can be run for each of millions of states.
//!
//! The control flow up to each `again` becomes a [`Path`]. Each number on it is a [`Term`]: either a
//! [`Formula`], which has no dice, or one roll followed by some arithmetic. That roll is lowered like any
//! other, and its table is cached by the values of the formulas within it.

mod evaluator;
mod formula;
pub mod interpreter;

use std::ops::Range;
use std::sync::Mutex;

use formula::Formula;
use rustc_hash::FxHashMap;

use crate::core::facts::{Extent, Facts};
use crate::core::table::{Observed, Step};
use crate::core::tree::{Keys, Kind, Link, Loop, NameId, Number, Operator, Site, StateName};

/// A comparison of a roll with more values than this is lowered as a table, not applied value by value.
const MOST_COMPARED: f64 = 256.0;
/// The same limit for any other arithmetic on a roll.
const MOST_MAPPED: f64 = 1e5;

/// A compiled round. The value of each name lives in a numbered *slot*.
pub struct Program {
    site: Site,
    /// The name of each slot. The names outside the loop come first.
    names: Vec<NameId>,
    /// The values of the names outside the loop.
    outer: Vec<Observed>,
    /// Bounds on the loop's result from any state, even an unexplored one.
    unknown_rest: Extent,
    state: Vec<StateName>,
    /// The slot of each state variable.
    state_slots: Vec<usize>,
    /// The index of a state variable that `again` sets by a roll, if there is one.
    pub moved: Option<usize>,
    /// The indices of the state variables that only have amounts added to them, and decide nothing.
    counters: Vec<usize>,
    path: Path,
    /// The number of terms.
    terms: usize,
}

/// The rest of a round, from some point in its control flow.
enum Path {
    /// Defines one name, or a name for each reading of a pool.
    Define {
        slots: Range<usize>,
        value: Term,
        rest: Box<Path>,
    },
    /// Initialises the state variable at `place`. Only the first round runs this.
    Start {
        place: usize,
        value: Term,
        rest: Box<Path>,
    },
    Case {
        site: Site,
        subject: Term,
        keys: Keys,
        branches: Vec<Path>,
    },
    /// Adds an amount to the loop's result.
    Add {
        amount: Term,
        rest: Box<Path>,
    },
    /// Starts the next round. The assignments without dice come first.
    Again(Vec<StateUpdate>),
    End,
}

/// Sets the state variable at `place` for the next round.
struct StateUpdate {
    place: usize,
    value: Term,
}

/// An expression that a round evaluates.
struct Term {
    /// The tree, which is lowered in full whenever the fast path fails.
    node: Number,
    /// The slots that it uses.
    slots: Vec<usize>,
    fast_path: FastPath,
    /// Its index among the program's terms, which keys the caches.
    number: usize,
    /// The estimated time of one evaluation.
    nanos: f64,
}

/// The fast path for evaluating a term.
enum FastPath {
    Formula(Formula),
    /// A roll, and the operations to apply to its value, in order.
    Roll(Box<ParametricRoll>, Vec<RollOp>),
    /// The term reads a hand, which is no number and so no parameter.
    None,
}

/// A roll in which each formula that uses names is replaced by a parameter.
struct ParametricRoll {
    node: Number,
    parameters: Vec<Parameter>,
    /// A cache of the roll's small tables, by the values of the parameters.
    tables: Mutex<FxHashMap<Box<[i64]>, Step>>,
}

struct Parameter {
    name: NameId,
    value: Formula,
}

/// An operation between a roll and a formula.
struct RollOp {
    operator: Operator,
    other: Formula,
    is_roll_on_the_left: bool,
}

impl Program {
    /// Compiles a loop, given the outer `names` that it uses, and their values.
    pub fn new(looping: &Loop, names: &[NameId], outer: Vec<Observed>, unknown_rest: Extent) -> Self {
        let mut program = Self {
            site: looping.site,
            names: names.to_vec(),
            outer,
            unknown_rest,
            state: looping.state.clone(),
            state_slots: vec![0; looping.state.len()],
            moved: None,
            counters: Vec::new(),
            path: Path::End,
            terms: 0,
        };
        program.path = program.path(&looping.body);
        program.counters =
            (0..program.state.len()).filter(|&place| program.only_counts(place, &program.path)).collect();
        program
    }

    /// Whether the state variable at `place` is a mere counter on `path`: it is used only in its own
    /// increment, as in `again(n=n+1)`, and in amounts that are added to the loop's result.
    fn only_counts(&self, place: usize, path: &Path) -> bool {
        let (name, ignores) =
            ([self.state[place].name], |term: &Term| !term.slots.contains(&self.state_slots[place]));
        let is_increment = |node: &Number| {
            let own: Vec<Link> =
                node.terms().into_iter().flatten().filter(|term| term.operand.uses_any(&name)).collect();
            matches!(&own[..], [Link { operator: Operator::Plus, operand, .. }] if matches!(operand.kind(), Kind::Name(_)))
        };
        match path {
            Path::Define { value, rest, .. } | Path::Start { value, rest, .. } => {
                ignores(value) && self.only_counts(place, rest)
            }
            Path::Case { subject, branches, .. } => {
                ignores(subject) && branches.iter().all(|branch| self.only_counts(place, branch))
            }
            Path::Add { rest, .. } => self.only_counts(place, rest),
            Path::Again(assignments) => assignments.iter().all(|set| {
                if set.place == place { is_increment(&set.value.node) } else { ignores(&set.value) }
            }),
            Path::End => true,
        }
    }

    fn place_in_state(&self, name: NameId) -> Option<usize> {
        self.state.iter().position(|state| state.name == name)
    }

    fn path(&mut self, node: &Number) -> Path {
        match node.kind() {
            _ if !node.traits().goes_again => {
                Path::Add { amount: self.term(node), rest: Box::new(Path::End) }
            }
            Kind::Let(definition, body) => {
                let (value, first) = (self.term(&definition.value), self.names.len());
                self.names.extend(definition.binder.names());
                let slots = first..self.names.len();
                let place =
                    self.place_in_state(self.names[first]).inspect(|&place| self.state_slots[place] = first);
                let rest = Box::new(self.path(body));
                match place {
                    Some(place) => Path::Start { place, value, rest },
                    None => Path::Define { slots, value, rest },
                }
            }
            Kind::Case(case) => Path::Case {
                site: case.site,
                subject: self.term(&case.subject),
                keys: case.keys.clone(),
                branches: case.branches.iter().map(|branch| self.path(branch)).collect(),
            },
            Kind::Again(values) => {
                let mut assignments = Vec::new();
                for set in values {
                    let place = self.place_in_state(set.name).expect("the parser knows the state");
                    assignments.push(StateUpdate { place, value: self.term(&set.value) });
                }
                let is_rolled = |set: &StateUpdate| matches!(set.value.fast_path, FastPath::Roll(..));
                assignments.sort_by_key(is_rolled);
                self.moved =
                    self.moved.or(assignments.last().filter(|set| is_rolled(set)).map(|set| set.place));
                Path::Again(assignments)
            }
            _ => {
                let terms = node.terms().expect("what is left is a sum");
                let (again, others): (Vec<_>, _) =
                    terms.into_iter().partition(|term| term.operand.traits().goes_again);
                let amount = self.term(&Number::sum(others));
                Path::Add { amount, rest: Box::new(self.path(&again[0].operand)) }
            }
        }
    }

    fn term(&mut self, node: &Number) -> Term {
        const NODE_NANOS: f64 = 2.0;
        let slots = (0..self.names.len()).filter(|&slot| node.uses_any(&[self.names[slot]])).collect();
        let fast_path = Formula::of(node, &self.names).map_or_else(|| self.rolled(node), FastPath::Formula);
        self.terms += 1;
        let nodes = if let FastPath::Roll(_, maps) = &fast_path {
            maps.len() + 2
        } else {
            node.traits().size_of_path
        };
        let (number, nanos) = (self.terms - 1, NODE_NANOS * nodes as f64);
        Term { node: node.clone(), slots, fast_path, number, nanos }
    }

    /// The fast path of a term that is no formula.
    fn rolled(&self, node: &Number) -> FastPath {
        let mut maps = Vec::new();
        let mut roll = self.roll_within(node, &mut maps);
        let compares = maps.iter().any(|map| matches!(map.operator, Operator::Compare(_)));
        let is_wide = |values: Extent| {
            values.is_closed() && values.len() > if compares { MOST_COMPARED } else { MOST_MAPPED }
        };
        if !maps.is_empty() && is_wide(Facts::of(&roll, |_| Extent::ALL).extent) {
            (roll, maps) = (node.clone(), Vec::new());
        }
        let mut parameters = Vec::new();
        let node = self.with_parameters(&roll, &mut parameters);
        if node.uses_any(&self.names) {
            return FastPath::None;
        }
        FastPath::Roll(Box::new(ParametricRoll { node, parameters, tables: Mutex::default() }), maps)
    }

    /// Returns the smallest part of `node` that holds all its dice, and appends to `maps` the operations that
    /// turn that part into `node`.
    fn roll_within(&self, node: &Number, maps: &mut Vec<RollOp>) -> Number {
        let (Kind::Chain(first, links), [_, ..]) = (node.kind(), node.names()) else { return node.clone() };
        let map = |operator, first: &Number, links: &[Link], is_roll_on_the_left| {
            let other = Formula::chain(first, links, &self.names).expect("they hold no dice");
            RollOp { operator, other, is_roll_on_the_left }
        };
        let is_rolled = |operand: &Number| Formula::of(operand, &self.names).is_none();
        let operands = [first].into_iter().chain(links.iter().map(|link| &link.operand));
        let mut rolled = operands.enumerate().filter(|(_, operand)| is_rolled(operand));
        let (Some((place, only)), None) = (rolled.next(), rolled.next()) else {
            let terms = node.terms().into_iter().flatten();
            let (rolled, fixed): (Vec<_>, Vec<_>) = terms.partition(|term| is_rolled(&term.operand));
            if fixed.is_empty() {
                return node.clone();
            }
            maps.push(map(Operator::Plus, &Number::sum(fixed), &[], true));
            return Number::sum(rolled);
        };
        let roll = self.roll_within(only, maps);
        maps.extend(links[..place].split_last().map(|(own, before)| map(own.operator, first, before, false)));
        maps.extend(links[place..].iter().map(|link| map(link.operator, &link.operand, &[], true)));
        roll
    }

    /// Replaces each formula in `node` that uses names by a parameter.
    fn with_parameters(&self, node: &Number, parameters: &mut Vec<Parameter>) -> Number {
        if !node.uses_any(&self.names) {
            return node.clone();
        }
        let Some(value) = Formula::of(node, &self.names) else {
            return node.map_children(|child, _| self.with_parameters(child, parameters));
        };
        Kind::Name(parameters.push_mut(Parameter { name: NameId::fresh(), value }).name).into()
    }
}
