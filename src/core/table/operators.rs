//! Operators and functions: which of them fold into a sum, and which need tables.

use super::extent::Extent;
use super::outcome::Outcome;
use super::pairs::Pairwise;
use super::ranks::{Alike, Ranks};
use super::{Evaluator, fault};
use crate::core::error::Error;
use crate::core::model::pool::{End, Keep};
use crate::core::notation::syntax::{Function, Node, Operator};

impl<'a> Evaluator<'a> {
    /// `place` is that of the right side.
    pub(super) fn apply(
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

    pub(super) fn call(&mut self, function: Function, arguments: &'a [Node]) -> Result<Outcome, Error> {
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
                        let [_, then, otherwise] = evaluator.survey().branches(arguments);
                        Ok(Outcome::unknown(then.extent.hull(otherwise.extent)))
                    }
                })
            }
        }
    }

    pub(super) fn group(&mut self, members: &'a [Node], ranks: Ranks) -> Result<Outcome, Error> {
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
}
