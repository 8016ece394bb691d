//! Exact means and variances, along the tree, where no depth is needed.
//!
//! They are known for sums and products of independent rolls, for rolled numbers of dice (Wald), for
//! mixtures, for whatever has a table, and for an exploding die Y. That shows a face, and then
//! another Y if the face is in E; so with e the weight of E, and sums weighted over the faces,
//!
//! ```text
//! (w − e) E[Y] = Σ v        (w − e) E[Y²] = Σ v² + 2 E[Y] · (Σ v over E)
//! ```

use num_bigint::{BigInt, BigUint};
use num_traits::Zero;

use super::faces;
use super::outcome::{Outcome, Table};
use super::{Evaluator, Stop, names};
use crate::core::cost::Cost;
use crate::core::error::Error;
use crate::core::model::Model;
use crate::core::model::die::Die;
use crate::core::model::pool::Pool;
use crate::core::notation::syntax::{Extra, Faces, Function, Kind, Node, Operator, Roll, Scoring};

pub type Rational = num_rational::Ratio<BigInt>;

/// Keeping a few fractions in lowest terms, for each pair of their words.
const FRACTION_NANOS: f64 = 200.0;

#[derive(Clone)]
pub struct Moments {
    /// E[X].
    pub mean: Rational,
    /// E[X²].
    pub square: Rational,
}

impl Moments {
    fn of_number(number: i128) -> Self {
        let mean = Rational::from(BigInt::from(number));
        Self { square: &mean * &mean, mean }
    }

    /// The part that the faces of `die` have in the moments of a roll with this `total`.
    pub fn of_faces(die: &Die, total: &BigUint) -> Self {
        let (mut values, mut squares) = (BigInt::ZERO, BigInt::ZERO);
        for run in die.runs() {
            // Twice the run's mean, and twelve times its mean square.
            let (ends, length) = (i128::from(run.first + run.last), i128::from(run.len()));
            let weight = BigInt::from(&run.weight * run.len());
            squares += &weight * (3 * ends * ends + length * length - 1);
            values += weight * ends;
        }
        let total = BigInt::from(total.clone());
        Self { mean: Rational::new(values, &total * 2), square: Rational::new(squares, total * 12) }
    }

    pub fn variance(&self) -> Rational {
        &self.square - &self.mean * &self.mean
    }

    fn plus(self, other: Self) -> Self {
        let square = self.square + other.square + &self.mean * &other.mean * BigInt::from(2);
        Self { mean: self.mean + other.mean, square }
    }

    fn times(self, other: Self) -> Self {
        Self { mean: self.mean * other.mean, square: self.square * other.square }
    }

    /// Of the sum of `count` such rolls.
    fn repeated(self, count: Self) -> Self {
        let square = &count.mean * self.variance() + count.square * &self.mean * &self.mean;
        Self { mean: count.mean * self.mean, square }
    }
}

impl<'a> Evaluator<'a> {
    /// None if they depend on rolls that are in doubt.
    pub fn moments(&mut self, node: &'a Node) -> Result<Option<Moments>, Error> {
        match self.moments_of(node) {
            Ok(moments) => Ok(Some(moments)),
            Err(Stop::InDoubt) => Ok(None),
            Err(Stop::Refused(error)) => Err(error),
        }
    }

    fn moments_of(&mut self, node: &'a Node) -> Result<Moments, Stop> {
        let by_parts = match &node.kind {
            Kind::Bracket(inner) => return self.moments_of(inner),
            Kind::Negated(inner) => return Ok(self.moments_of(inner)?.times(Moments::of_number(-1))),
            Kind::Chain(first, links)
                if links
                    .iter()
                    .all(|link| !matches!(link.operator, Operator::Divide | Operator::Compare(_))) =>
            {
                self.moments_of(first).and_then(|first| {
                    links.iter().try_fold(first, |left, link| {
                        let right = self.moments_of(&link.operand)?;
                        self.charge_fraction(left.square.denom().bits() as f64 / 64.0)?;
                        Ok(match link.operator {
                            Operator::Plus => left.plus(right),
                            Operator::Minus => left.plus(right.times(Moments::of_number(-1))),
                            _ => left.times(right),
                        })
                    })
                })
            }
            Kind::Roll(roll) if !matches!(roll.scoring, Some(Scoring::Select(_))) => {
                self.moments_of_die(roll).and_then(|die| Ok(die.repeated(self.moments_of(&roll.count)?)))
            }
            Kind::Call(Function::If, arguments) => self.mixed_moments(&arguments[0], |evaluator, holds| {
                evaluator.moments_of(&arguments[2 - holds as usize])
            }),
            Kind::Block(block) if names::is_used_once(block) => {
                let value = self.evaluate(&block.value)?;
                return self.in_body(block, value, Self::moments_of);
            }
            Kind::Block(block) => self.mixed_moments(&block.value, |evaluator, value| {
                evaluator.in_body(block, Outcome::Number(value.into()), Self::moments_of)
            }),
            _ => Err(Stop::InDoubt),
        };
        let Err(Stop::InDoubt) = by_parts else {
            return by_parts;
        };
        match self.evaluate(node)? {
            Outcome::Number(number) => Ok(Moments::of_number(number)),
            Outcome::Known(model) => self.moments_of_model(&model),
            Outcome::Partial(_) => Err(Stop::InDoubt),
        }
    }

    fn moments_of_die(&mut self, roll: &'a Roll) -> Result<Moments, Stop> {
        let explosion = match (&roll.explosion, &roll.faces) {
            (None, Faces::Rolled(node)) if roll.is_bare() => return self.moments_of(node),
            (Some(explosion), _)
                if explosion.extra == Extra::Apart
                    || (explosion.extra == Extra::Joined && roll.scoring.is_none()) =>
            {
                explosion
            }
            _ => return Err(Stop::InDoubt),
        };
        let (die, successes) = (self.die(roll)?, self.successes(roll)?);
        let die = self.exploding(roll, explosion, die, successes)?;
        if die.whole.doubt.is_some() || self.work.is_sketching() {
            return Err(Stop::InDoubt);
        }
        let stopping = die.stopping.weight();
        let (all, again) =
            (Moments::of_faces(&die.whole.die, &stopping), Moments::of_faces(&die.again, &stopping));
        Ok(Moments { square: all.square + &all.mean * again.mean * BigInt::from(2), mean: all.mean })
    }

    fn mixed_moments(
        &mut self,
        decider: &'a Node,
        mut branch: impl FnMut(&mut Self, i64) -> Result<Moments, Stop>,
    ) -> Result<Moments, Stop> {
        let decider = self.tabulate(decider)?;
        let mut sum = Moments { mean: Rational::zero(), square: Rational::zero() };
        if decider.doubt.is_some() {
            return Err(Stop::InDoubt);
        }
        for (value, weight) in faces::values(&decider.die) {
            self.charge_fraction(decider.words() + sum.square.denom().bits() as f64 / 64.0)?;
            let chance = Rational::new(weight.clone().into(), decider.total.clone().into());
            let Moments { mean, square } = branch(self, value)?;
            sum = Moments { mean: sum.mean + mean * &chance, square: sum.square + square * chance };
        }
        Ok(sum)
    }

    fn moments_of_model(&mut self, model: &Model) -> Result<Moments, Stop> {
        model.pools().iter().try_fold(Moments::of_number(model.sum_at(0)), |sum, pool| {
            let (one, times) = match pool.keep {
                None => (Table::exact(pool.die.clone()), pool.count),
                Some(_) => (
                    self.table(Outcome::Known(Model::of_pools(vec![Pool {
                        step: 1,
                        times: 1,
                        ..pool.clone()
                    }])))?,
                    pool.times,
                ),
            };
            self.charge_fraction(one.words())?;
            let one = Moments::of_faces(&one.die, &one.total).times(Moments::of_number(pool.step as i128));
            Ok(sum.plus(one.repeated(Moments::of_number(times.into()))))
        })
    }

    /// A sketch goes no further.
    fn charge_fraction(&mut self, words: f64) -> Result<(), Stop> {
        self.work.charge(Cost::time(FRACTION_NANOS * (20.0 + words * words)))?;
        if self.work.is_sketching() { Err(Stop::InDoubt) } else { Ok(()) }
    }
}
