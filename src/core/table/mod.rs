//! Turns a tree into a model, so that no kernel ever sees a tree.
//!
//! Sums, scalings and numbers fold into one model. Any other node tabulates its children, combines
//! their tables, and is then a die like any other.

mod conditions;
mod counting;
mod explosion;
pub mod extent;
pub mod faces;
mod mixture;
pub mod moments;
mod names;
mod operators;
pub mod outcome;
pub mod outline;
mod pairs;
mod placing;
mod ranks;
mod repeat;
mod roll;
pub mod stride;
pub mod survey;
mod work;

use std::collections::VecDeque;

use super::cost::{Cost, Limits};
use super::error::Error;
use super::notation::syntax::{Block, Kind, Node};
use counting::Remembered;
use extent::Extent;
use outcome::{Outcome, Table};
use survey::Survey;
use work::Budget;

/// Where following explosions starts.
pub const FIRST_DEPTH: u64 = 2;
/// So much work may be done before a refusal.
const REHEARSAL_NANOS: f64 = 150e6;
/// Visiting a node, for each value of a name.
const NODE_NANOS: f64 = 30.0;

pub struct Evaluator<'a> {
    /// How many explosions of a pool are followed.
    depth: u64,
    pub aim: Aim,
    work: Budget,
    scope: Vec<Named<'a>>,
    remembered: VecDeque<Remembered>,
    notes: Notes,
}

/// What the depth is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// Every roll that is counted brings the bounds closer.
    Bounds,
    /// Only sums that lie below the doubt are of use.
    Exactness,
}

/// What an evaluation has found out about the rolls in doubt.
#[derive(Clone, Copy, Default)]
pub struct Notes {
    /// Whether one may yet divide by 0, or roll fewer than no dice.
    pub may_fault: bool,
    /// If most rolls of some pool are in doubt, a depth at which few would be.
    pub ample_depth: Option<u64>,
}

/// A name, and its value in the branch at hand: one number, unless it is in doubt or used only once.
struct Named<'a> {
    name: &'a str,
    value: Outcome,
}

/// Why a roll has no outcome of its own.
enum Stop {
    /// A number in it is in doubt, so that only a survey can tell anything.
    InDoubt,
    Refused(Error),
}

/// What came of some work with an evaluator.
pub struct Evaluated<T> {
    pub result: T,
    pub cost: Cost,
    pub notes: Notes,
}

/// Does `job` if it takes no more than `allowance` nanoseconds. Otherwise it only prices it, and
/// refuses it if it is past the limits.
pub fn rehearse<'a, T>(
    depth: u64,
    limits: Limits,
    allowance: f64,
    job: impl FnOnce(&mut Evaluator<'a>) -> Result<T, Error>,
) -> Result<Evaluated<Option<T>>, Error> {
    let work = Budget::new(limits, allowance);
    let mut evaluator = Evaluator {
        depth,
        aim: Aim::Bounds,
        work,
        scope: Vec::new(),
        remembered: VecDeque::new(),
        notes: Notes::default(),
    };
    let (result, is_sketch) = (job(&mut evaluator), evaluator.work.is_sketching());
    let result = match result {
        // A sketch has values that the true table may not.
        Ok(_) | Err(Error::Notation { .. }) if is_sketch => None,
        result => Some(result?),
    };
    Ok(Evaluated { result, cost: evaluator.work.spent, notes: evaluator.notes })
}

/// Does `job`, unless a rehearsal shows that it is past the limits.
pub fn run<'a, T>(
    depth: u64,
    limits: Limits,
    job: impl Fn(&mut Evaluator<'a>) -> Result<T, Error>,
) -> Result<Evaluated<T>, Error> {
    let mut allowance = if limits == Limits::Enforced { REHEARSAL_NANOS } else { f64::INFINITY };
    loop {
        if let Evaluated { result: Some(result), cost, notes } = rehearse(depth, limits, allowance, &job)? {
            return Ok(Evaluated { result, cost, notes });
        }
        allowance = f64::INFINITY;
    }
}

impl<'a> Evaluator<'a> {
    pub fn evaluate(&mut self, node: &'a Node) -> Result<Outcome, Error> {
        if !self.scope.is_empty() {
            self.work.spent.nanos += NODE_NANOS;
        }
        match &node.kind {
            Kind::Number(number) => Ok(Outcome::Number((*number).into())),
            Kind::Name(name) => {
                let named = self.scope.iter().rfind(|named| named.name == name);
                Ok(named.expect("the parser knows each name").value.clone())
            }
            Kind::Roll(roll) => Stop::or_unknown(self.roll(roll), || self.survey().node(node).extent),
            Kind::Group(members, selection) => {
                let ranks = self.ranks(selection, members.len() as u64);
                let outcome = ranks.and_then(|ranks| Ok(self.group(members, ranks)?));
                Stop::or_unknown(outcome, || self.survey().node(node).extent)
            }
            Kind::Bracket(inner) => self.evaluate(inner),
            Kind::Negated(inner) => Ok(self.evaluate(inner)?.negated()),
            Kind::Chain(first, links) => links.iter().try_fold(self.evaluate(first)?, |left, link| {
                let right = self.evaluate(&link.operand)?;
                self.apply(left, link.operator, right, &link.operand)
            }),
            Kind::Call(function, arguments) => self.call(*function, arguments),
            Kind::Block(block) => {
                let value = self.evaluate(&block.value)?;
                if names::is_used_once(block) {
                    return self.in_body(block, value, Self::evaluate);
                }
                self.mix(value, |evaluator, value| {
                    evaluator.in_body(block, Outcome::unknown(value), Self::evaluate)
                })
            }
        }
    }

    /// Does `job` on the body of `block`, where its name has this `value`.
    fn in_body<T>(&mut self, block: &'a Block, value: Outcome, job: fn(&mut Self, &'a Node) -> T) -> T {
        self.scope.push(Named { name: &block.name, value });
        let result = job(self, &block.body);
        self.scope.pop();
        result
    }

    pub fn tabulate(&mut self, node: &'a Node) -> Result<Table, Error> {
        let outcome = self.evaluate(node)?;
        self.table(outcome)
    }

    /// The value of a node that holds no dice.
    fn number(&mut self, node: &'a Node) -> Result<i128, Stop> {
        self.evaluate(node)?.extent().value().ok_or(Stop::InDoubt)
    }

    fn survey(&self) -> Survey<'a> {
        Survey::new(self.scope.iter().map(|named| (named.name, named.value.extent())))
    }
}

impl Stop {
    fn or_unknown(outcome: Result<Outcome, Self>, extent: impl FnOnce() -> Extent) -> Result<Outcome, Error> {
        match outcome {
            Ok(outcome) => Ok(outcome),
            Err(Self::InDoubt) => Ok(Outcome::unknown(extent())),
            Err(Self::Refused(error)) => Err(error),
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

fn fault(place: &Node, reason: &str) -> Error {
    Error::Notation { position: place.position, reason: reason.into(), suggestions: Vec::new() }
}
