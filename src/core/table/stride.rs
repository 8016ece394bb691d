//! A step that all values of an expression keep to, however far its dice explode.

use num_integer::Integer;

use crate::core::model::MAX_NUMBER;
use crate::core::notation::syntax::{Function, Kind, Node, Operator};

/// Any two values of `node` differ by a multiple of this.
pub fn of(node: &Node) -> u128 {
    Progression::of(node).step.max(1) as u128
}

/// `base` plus any multiple of `step`.
#[derive(Clone, Copy)]
struct Progression {
    base: i128,
    step: i128,
}

impl Progression {
    const ANY: Self = Self { base: 0, step: 1 };

    /// Both numbers stay small enough to be multiplied.
    fn new(base: i128, step: i128) -> Self {
        if base.abs().max(step) <= MAX_NUMBER.into() { Self { base, step } } else { Self::ANY }
    }

    fn of(node: &Node) -> Self {
        let one_of = |nodes: &[Node]| nodes.iter().map(Self::of).reduce(Self::or).unwrap_or(Self::ANY);
        match &node.kind {
            Kind::Number(number) => Self::new((*number).into(), 0),
            Kind::Bracket(inner) => Self::of(inner),
            Kind::Block(block) => Self::of(&block.body),
            Kind::Negated(inner) => Self::new(0, 0).apply(Operator::Minus, Self::of(inner)),
            Kind::Chain(first, links) => links
                .iter()
                .fold(Self::of(first), |left, link| left.apply(link.operator, Self::of(&link.operand))),
            Kind::Call(Function::If, arguments) => one_of(&arguments[1..]),
            Kind::Call(Function::Max | Function::Min, arguments) => one_of(arguments),
            _ => Self::ANY,
        }
    }

    fn or(self, other: Self) -> Self {
        Self::new(self.base, self.step.gcd(&other.step).gcd(&(self.base - other.base)))
    }

    fn apply(self, operator: Operator, other: Self) -> Self {
        match operator {
            Operator::Plus => Self::new(self.base + other.base, self.step.gcd(&other.step)),
            Operator::Minus => Self::new(self.base - other.base, self.step.gcd(&other.step)),
            Operator::Times => {
                let step =
                    (self.step * other.step).gcd(&(self.step * other.base)).gcd(&(self.base * other.step));
                Self::new(self.base * other.base, step)
            }
            Operator::Divide | Operator::Compare(_) => Self::ANY,
        }
    }
}
