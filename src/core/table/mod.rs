//! Turns a tree into a model, so that no kernel ever sees a tree.
//!
//! Sums, scalings and numbers fold into one model. Any other node tabulates its children, combines
//! their tables, and is then a die like any other.

mod explosion;
pub mod extent;
pub mod faces;
mod kernels;
mod mixture;
pub mod moments;
pub mod outcome;
mod pairs;
mod placing;
mod ranks;
mod repeat;
mod roll;
pub mod survey;
mod work;

use std::collections::VecDeque;

use super::cost::{Cost, Limits};
use super::error::Error;
use super::model::pool::{End, Keep};
use super::notation::syntax::{Function, Kind, Node, Operator};
use extent::Extent;
use kernels::Remembered;
use outcome::{Outcome, Table};
use pairs::Pairwise;
use ranks::{Alike, Ranks};
use survey::Survey;
use work::Work;

/// Where following explosions starts.
pub const FIRST_DEPTH: u64 = 2;
/// So much work may be done before a refusal.
const REHEARSAL_NANOS: f64 = 150e6;
/// Visiting a node, for each value of a name.
const NODE_NANOS: f64 = 30.0;

pub struct Evaluator<'a> {
    /// How many explosions of a pool are followed.
    depth: u64,
    work: Work,
    scope: Vec<Named<'a>>,
    remembered: VecDeque<Remembered>,
    notes: Notes,
}

/// What an evaluation has found out about the rolls in doubt.
#[derive(Clone, Copy, Default)]
pub struct Notes {
    /// Whether one may yet divide by 0, or roll fewer than no dice.
    pub may_fault: bool,
    /// If most rolls of some pool are in doubt, a depth at which few would be.
    pub ample_depth: Option<u64>,
}

/// A name, and its value in the branch at hand: one number, unless it is in doubt.
struct Named<'a> {
    name: &'a str,
    value: Extent,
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
    let work = Work::new(limits, allowance);
    let mut evaluator =
        Evaluator { depth, work, scope: Vec::new(), remembered: VecDeque::new(), notes: Notes::default() };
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
                Ok(Outcome::unknown(named.expect("the parser knows each name").value))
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
                self.mix(value, |evaluator, value| {
                    evaluator.scope.push(Named { name: &block.name, value });
                    let body = evaluator.evaluate(&block.body);
                    evaluator.scope.pop();
                    body
                })
            }
        }
    }

    /// `place` is that of the right side.
    fn apply(
        &mut self,
        left: Outcome,
        operator: Operator,
        right: Outcome,
        place: &Node,
    ) -> Result<Outcome, Error> {
        let outcome = match (left, operator, right) {
            (left, Operator::Divide, right) => Some(self.divide(left, Pairwise::Quotient, right, place)?),
            (Outcome::Number(left), _, Outcome::Number(right)) => {
                Outcome::number(Extent::at(left).apply(operator, Extent::at(right)))
            }
            (left, Operator::Plus, right) => left.plus(right),
            (left, Operator::Minus, right) => left.plus(right.negated()),
            (dice, Operator::Times, Outcome::Number(factor))
            | (Outcome::Number(factor), Operator::Times, dice) => dice.times(factor),
            (left, Operator::Times, right) => Some(self.pairwise(Pairwise::Product, left, right)?),
            (left, Operator::Compare(comparison), right) => {
                self.compare(comparison, left, right)?.map(Outcome::from)
            }
        };
        outcome.ok_or_else(|| fault(place, "a sum could pass ±10^37 here, which is the limit"))
    }

    fn divide(
        &mut self,
        left: Outcome,
        operation: Pairwise,
        right: Outcome,
        place: &Node,
    ) -> Result<Outcome, Error> {
        let zero = Extent::at(0);
        self.notes.may_fault |= right.doubt().is_some_and(|doubt| doubt.contains(zero));
        if right.known_extent().is_some_and(|known| known.contains(zero))
            && self.table(right.clone())?.die.within(0..=0).value_count() > 0
        {
            return Err(fault(place, "this can divide by 0"));
        }
        match (&left, &right) {
            (Outcome::Number(_), Outcome::Number(_)) => {
                Ok(Outcome::Number(operation.extent(left.extent(), right.extent()).low))
            }
            _ => self.pairwise(operation, left, right),
        }
    }

    fn call(&mut self, function: Function, arguments: &'a [Node]) -> Result<Outcome, Error> {
        let one_of = |end| Ranks::keeping(Keep { end, count: 1 }, arguments.len() as u64);
        match function {
            Function::Max => self.group(arguments, one_of(End::Highest)),
            Function::Min => self.group(arguments, one_of(End::Lowest)),
            Function::Abs => match self.evaluate(&arguments[0])? {
                Outcome::Number(number) => Ok(Outcome::Number(number.abs())),
                outcome => self.abs(outcome),
            },
            Function::Mod | Function::Floor | Function::Ceil => {
                let (left, right) = (self.evaluate(&arguments[0])?, self.evaluate(&arguments[1])?);
                match function {
                    Function::Mod => self.divide(left, Pairwise::Remainder, right, &arguments[1]),
                    Function::Floor => self.divide(left, Pairwise::Quotient, right, &arguments[1]),
                    _ => Ok(self.divide(left.negated(), Pairwise::Quotient, right, &arguments[1])?.negated()),
                }
            }
            Function::If => {
                let condition = self.evaluate(&arguments[0])?;
                self.mix(condition, |evaluator, holds| match holds.value() {
                    Some(holds) => evaluator.evaluate(&arguments[2 - holds as usize]),
                    None => {
                        let mut survey = evaluator.survey();
                        Ok(Outcome::unknown(
                            survey.node(&arguments[1]).extent.hull(survey.node(&arguments[2]).extent),
                        ))
                    }
                })
            }
        }
    }

    fn group(&mut self, members: &'a [Node], ranks: Ranks) -> Result<Outcome, Error> {
        let members: Vec<Outcome> =
            members.iter().map(|member| self.evaluate(member)).collect::<Result<_, _>>()?;
        if members.iter().all(|member| matches!(member, Outcome::Number(_))) {
            let numbers: Vec<_> =
                members.iter().map(|member| Alike { each: member.extent(), count: 1 }).collect();
            if let Some(number) = Outcome::number(ranks.extent(&numbers)) {
                return Ok(number);
            }
        }
        let dice = members.into_iter().map(|member| Ok(Alike { each: self.table(member)?, count: 1 }));
        let dice = dice.collect::<Result<_, Error>>()?;
        self.ranked(dice, ranks)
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
        Survey::new(self.scope.iter().map(|named| (named.name, named.value)))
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
