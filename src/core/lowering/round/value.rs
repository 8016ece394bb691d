//! Evaluates a formula over ranges of rolls.
//!
//! Each leaf that has been rolled is a *variable*, which holds some piece of its values. A value that is linear
//! in one variable is known exactly, so a comparison finds where its verdict changes, and asks for a cut
//! there. Any other value is only bounded, and its variable is halved until the bounds are enough.

use num_integer::Integer;

use super::Branches;
use super::formula::{Formula, Leaf, LeafId, Operation, apply};
use super::interpreter::Interpreter;
use super::rolls::{Piece, RollId};
use crate::core::error::Error;
use crate::core::facts::Extent;
use crate::core::lowering::case::no_branch;
use crate::core::lowering::fault;
use crate::core::lowering::steps::past_the_largest_sum;
use crate::core::model::{MAX_NUMBER, MAX_SUM};
use crate::core::table::Observed;
use crate::core::tree::{Operator, Site};

/// A variable of at most this many values is taken value by value, rather than halved.
const FEW_VALUES: f64 = 16.0;
const OPERATION_NANOS: f64 = 15.0;

#[derive(Clone, Copy)]
pub struct Variable {
    leaf: LeafId,
    pub roll: RollId,
    pub piece: Piece,
    /// How many times its value has been added to the loop's result.
    pub added: i64,
}

#[derive(Clone, Copy)]
pub enum Value {
    Number(i64),
    Line(Line),
    /// Only bounds are known. They tighten if the variable is narrowed; without one, the value is in doubt,
    /// or too large for a `Number`.
    Within(Extent, Option<usize>),
}

/// `offset` + `slope` times a variable, which is given by its index.
#[derive(Clone, Copy)]
pub struct Line {
    pub offset: i64,
    pub slope: i64,
    pub variable: usize,
}

/// Why a step of the round must stop. After a cut or a split it starts again, for each part.
pub enum Halt {
    /// The variable must be cut just below this value, or else parted from its doubt.
    Cut(usize, i128),
    /// The variable must be split into its single values, or else parted from its doubt.
    Split(usize),
    /// A round that is run ahead tells apart the states that it was to stand for.
    Differs,
    Failed(Box<Error>),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

impl Line {
    #[inline(always)]
    pub fn at(self, value: i64) -> i128 {
        i128::from(self.offset) + i128::from(self.slope) * i128::from(value)
    }

    /// The first value of the variable at which the line has crossed from below `threshold`, or to below it.
    #[inline(always)]
    pub fn crossing(self, threshold: i128) -> i128 {
        let (lead, slope) = (i128::from(self.offset) - threshold, i128::from(self.slope).abs());
        let steps = if slope == 1 { lead } else { Integer::div_floor(&lead, &slope) };
        if self.slope > 0 { -steps } else { steps + 1 }
    }
}

impl Value {
    pub fn within(values: Extent, cause: Option<usize>) -> Self {
        values
            .value()
            .and_then(|number| number.try_into().ok())
            .map_or(Self::Within(values, cause), Self::Number)
    }

    #[inline(always)]
    fn linear(offset: i64, slope: i64, variable: usize) -> Self {
        if slope == 0 { Self::Number(offset) } else { Self::Line(Line { offset, slope, variable }) }
    }

    /// A sum or a difference by `operation`, if it is linear and does not overflow.
    #[inline(always)]
    fn join(self, operation: fn(i64, i64) -> Option<i64>, other: Self) -> Option<Self> {
        let (left, right) = match (self, other) {
            (Self::Number(offset), Self::Line(line)) => (Line { offset, slope: 0, ..line }, line),
            (Self::Line(line), Self::Number(offset)) => (line, Line { offset, slope: 0, ..line }),
            (Self::Line(left), Self::Line(right)) if left.variable == right.variable => (left, right),
            _ => return None,
        };
        Some(Self::linear(
            operation(left.offset, right.offset)?,
            operation(left.slope, right.slope)?,
            left.variable,
        ))
    }

    #[inline(always)]
    fn times(self, other: Self) -> Option<Self> {
        let ((Self::Line(line), Self::Number(factor)) | (Self::Number(factor), Self::Line(line))) =
            (self, other)
        else {
            return None;
        };
        Some(Self::linear(line.offset.checked_mul(factor)?, line.slope.checked_mul(factor)?, line.variable))
    }
}

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn value(&mut self, formula: &Formula) -> Result<Value, Halt> {
        match (formula.plain(&self.numbers[self.frame..]), formula) {
            (Some(number), _) => Ok(Value::Number(number)),
            (None, Formula::Slot(slot)) if let Ok(value) = &self.slots[self.frame + slot] => {
                Ok(self.settled(*value))
            }
            (None, Formula::Chain(first, operations) | Formula::RolledChain(first, operations)) => {
                self.chain(first, operations)
            }
            (None, Formula::Leaf(leaf)) => self.leaf(leaf),
            _ => self.rare_value(formula),
        }
    }

    fn chain(&mut self, first: &Formula, operations: &[Operation]) -> Result<Value, Halt> {
        let mut left = self.value(first)?;
        for next in operations {
            let right = self.value(&next.operand)?;
            let linear = match (left, next.operator, right) {
                (Value::Number(left), operator, Value::Number(right)) => {
                    apply(left, operator, right).map(Value::Number)
                }
                (_, Operator::Plus, _) => left.join(i64::checked_add, right),
                (_, Operator::Minus, _) => left.join(i64::checked_sub, right),
                (_, Operator::Times, _) => left.times(right),
                (_, Operator::Divide | Operator::Mod, _) => self.divided(left, next.operator, right),
                (_, operator, _) => self.by_sign(left, operator, right)?,
            };
            left = linear.map_or_else(|| self.bounded(left, next.operator, right, next.site), Ok)?;
            self.nanos += OPERATION_NANOS;
        }
        Ok(left)
    }

    #[inline(never)]
    fn rare_value(&mut self, formula: &Formula) -> Result<Value, Halt> {
        match formula {
            Formula::Let(slot, parts) => {
                let value = self.linear(&parts[0])?;
                self.set(self.frame + slot, value);
                self.value(&parts[1])
            }
            Formula::Case(case) => {
                let subject = self.value(&case.subject)?;
                match self.branch(case, subject)? {
                    Some(branch) => self.value(branch),
                    None => self.any_branch(case, self.extent(subject)),
                }
            }
            Formula::Slot(slot)
                if let Err(Observed::Fault { position, reason }) = &self.slots[self.frame + slot] =>
            {
                Err(fault(Site(*position), reason).into())
            }
            _ => unreachable!("only a leaf reads a hand"),
        }
    }

    /// `value`, as a number if its variable has only one value left.
    #[inline(always)]
    fn settled(&self, value: Value) -> Value {
        match value {
            Value::Line(line)
                if let Piece::Known(low, high) = self.variables[line.variable].piece
                    && low == high =>
            {
                line.at(low)
                    .try_into()
                    .map_or_else(|_| Value::Within(self.extent(value), None), Value::Number)
            }
            _ => value,
        }
    }

    /// Bounds on the values of a variable.
    pub(super) fn range(&self, variable: usize) -> Extent {
        let Variable { roll, piece, .. } = self.variables[variable];
        Extent::hull_of(self.records.tables.bounds(roll, piece)).expect("a piece has some roll")
    }

    #[inline(always)]
    pub(super) fn extent(&self, value: Value) -> Extent {
        match value {
            Value::Number(number) => Extent { low: number.into(), high: number.into() },
            Value::Within(values, _) => values,
            Value::Line(line) if let Piece::Known(low, high) = self.variables[line.variable].piece => {
                let (low, high) = if line.slope > 0 { (low, high) } else { (high, low) };
                Extent { low: line.at(low), high: line.at(high) }
            }
            Value::Line(line) => self.range(line.variable) * Extent::at(line.slope) + Extent::at(line.offset),
        }
    }

    /// The variable whose narrowing tells more of `value`.
    #[inline(always)]
    pub(super) fn cause(&self, value: Value) -> Option<usize> {
        match value {
            Value::Number(_) => None,
            Value::Line(line) => {
                Some(line.variable).filter(|&variable| self.variables[variable].piece != Piece::Doubt)
            }
            Value::Within(_, cause) => cause,
        }
    }

    /// Narrows the variable of `value`, if it has one.
    pub(super) fn narrow(&self, value: Value) -> Result<(), Halt> {
        let Some(variable) = self.cause(value) else { return Ok(()) };
        let values = self.range(variable);
        Err(if values.len() <= FEW_VALUES {
            Halt::Split(variable)
        } else {
            Halt::Cut(variable, values.low.midpoint(values.high) + 1)
        })
    }

    /// The value of `formula` as a number or a line, unless it is in doubt.
    #[inline(always)]
    pub(super) fn linear(&mut self, formula: &Formula) -> Result<Value, Halt> {
        let value = self.value(formula)?;
        if let Value::Within(..) = value {
            self.narrow(value)?;
        }
        Ok(value)
    }

    /// The value of `formula`, which is a single number unless it is in doubt.
    pub(super) fn exact(&mut self, formula: &Formula) -> Result<Extent, Halt> {
        let value = self.linear(formula)?;
        self.cause(value).map_or_else(|| Ok(self.extent(value)), |variable| Err(Halt::Split(variable)))
    }

    /// Bounds on the result of an operation that is not linear.
    #[inline(never)]
    fn bounded(&self, left: Value, operator: Operator, right: Value, site: Site) -> Result<Value, Halt> {
        let [one, other] = [left, right].map(|side| self.extent(side));
        if operator.divides() && other.contains(Extent::at(0)) {
            other
                .value()
                .map_or_else(|| self.narrow(right), |_| Err(fault(site, "this can divide by 0").into()))?;
        }
        let values = one.apply(operator, other);
        if one.value().and(other.value()).is_some()
            && values.value().is_none_or(|value| value.abs() > MAX_SUM)
        {
            return Err(past_the_largest_sum(site).into());
        }
        let causes = [left, right].into_iter().filter_map(|side| self.cause(side));
        Ok(Value::within(values, causes.min_by_key(|&variable| self.range(variable).len() as u64)))
    }

    /// A quotient or a remainder, if the quotient is the same throughout.
    fn divided(&self, left: Value, operator: Operator, right: Value) -> Option<Value> {
        let (Extent { low, high }, Value::Number(divisor)) = (self.extent(left), right) else { return None };
        let [quotient, other] = [low, high].map(|end| apply(end.try_into().ok()?, Operator::Divide, divisor));
        let quotient = quotient.filter(|_| quotient == other)?;
        match operator {
            Operator::Divide => Some(Value::Number(quotient)),
            _ => left.join(i64::checked_sub, Value::Number(quotient.checked_mul(divisor)?)),
        }
    }

    /// An operation that depends on the sign of `left` − `right`, if that is settled.
    #[inline(always)]
    fn by_sign(&self, left: Value, operator: Operator, right: Value) -> Result<Option<Value>, Halt> {
        let difference = left
            .join(i64::checked_sub, right)
            .unwrap_or_else(|| Value::Within(self.extent(left) - self.extent(right), None));
        let Extent { low, high } = self.extent(difference);
        let threshold = match operator {
            Operator::Compare(comparison) => {
                let [below, at, above] = [-1, 0, 1].map(|sign: i8| comparison.holds(sign.cmp(&0)));
                match (low < 0 && high >= 0 && below != at, low <= 0 && high > 0 && at != above) {
                    (false, false) => return Ok(Some(Value::Number(comparison.holds(low.cmp(&0)).into()))),
                    (changes_at_0, _) => i128::from(!changes_at_0),
                }
            }
            _ if low < 0 && high > 0 => 0,
            Operator::Distance if low >= 0 => return Ok(difference.times(Value::Number(1))),
            Operator::Distance => return Ok(difference.times(Value::Number(-1))),
            _ => return Ok(Some(if (low >= 0) == (operator == Operator::Max) { left } else { right })),
        };
        match difference {
            Value::Line(line) if self.cause(difference).is_some() => {
                Err(Halt::Cut(line.variable, line.crossing(threshold)))
            }
            _ => Ok(None),
        }
    }

    /// The branch that `case` takes for this `subject`; `None` if that is in doubt.
    pub(super) fn branch<'c, T>(&self, case: &'c Branches<T>, subject: Value) -> Result<Option<&'c T>, Halt> {
        let values = self.extent(subject);
        let (first, last) = case.keys.sections_of(values.sums()).into_inner();
        match (subject, case.keys.branch(first), values.value()) {
            (_, Some(branch), _) if first == last => Ok(Some(&case.branches[branch])),
            (_, _, Some(value)) => Err(no_branch(case.site, value).into()),
            (Value::Line(line), ..) if first < last && self.cause(subject).is_some() => Err(Halt::Cut(
                line.variable,
                line.crossing(*case.keys.values(first.midpoint(last) + 1).start()),
            )),
            _ => self.narrow(subject).map(|()| None),
        }
    }

    /// Bounds on all branches that a `subject` in doubt may take. Their faults are left to the search for faults.
    fn any_branch(&mut self, case: &Branches<Formula>, subject: Extent) -> Result<Value, Halt> {
        let mut values = None;
        for branch in case.keys.sections_of(subject.sums()).filter_map(|section| case.keys.branch(section)) {
            self.nanos += OPERATION_NANOS;
            match self.value(&case.branches[branch]) {
                Ok(value) => values = Some(self.extent(value).hull(values)),
                Err(Halt::Failed(error)) if matches!(*error, Error::Notation { .. }) => {}
                Err(halt) => return Err(halt),
            }
        }
        Ok(Value::within(values.unwrap_or(Extent::ALL), None))
    }

    /// The variable of `leaf`, which is rolled if this step has not done so yet.
    fn leaf(&mut self, leaf: &Leaf) -> Result<Value, Halt> {
        let rolled = (self.first_of_step..self.variables.len())
            .find(|&variable| self.variables[variable].leaf == leaf.id);
        if rolled.is_none() {
            let roll = match leaf.faces.as_ref().and_then(|faces| faces.plain(&self.numbers[self.frame..])) {
                Some(faces) if (1..=MAX_NUMBER as i64).contains(&faces) => RollId::Die(faces),
                _ => self.table_of(leaf)?,
            };
            let piece = match self.records.tables.parts(roll) {
                (Some((low, high)), None) => Piece::Known(low, high),
                (known, _) => known.map_or(Piece::Doubt, |_| Piece::Whole),
            };
            self.variables.push(Variable { leaf: leaf.id, roll, piece, added: 0 });
        }
        let variable = rolled.unwrap_or(self.variables.len() - 1);
        Ok(self.settled(Value::Line(Line { offset: 0, slope: 1, variable })))
    }

    #[inline(never)]
    fn table_of(&mut self, leaf: &Leaf) -> Result<RollId, Halt> {
        let mut values = std::mem::take(&mut self.parameters);
        values.clear();
        for (_, parameter) in &leaf.parameters {
            values.push(match parameter {
                Formula::Slot(slot)
                    if self.numbers[self.frame + slot].is_none()
                        && let Err(other) = &self.slots[self.frame + slot] =>
                {
                    other.clone()
                }
                // A fault counts only if the leaf uses the parameter.
                _ => match self.exact(parameter) {
                    Ok(values) => Observed::Number(values),
                    Err(Halt::Failed(error)) => match *error {
                        Error::Notation { position, reason, .. } => {
                            Observed::Fault { position, reason: reason.into() }
                        }
                        other => return Err(other.into()),
                    },
                    Err(halt) => return Err(halt),
                },
            });
        }
        let index = self.finder.find(leaf, &values, &mut self.records.tables, self.lowering)?;
        self.nanos += (2 + values.len()) as f64 * OPERATION_NANOS;
        self.parameters = values;
        Ok(RollId::Table(index))
    }
}
