//! Dice-free arithmetic on a loop's names. It runs in machine words, as a round may run millions of times.

use num_integer::Integer;

use crate::core::tree::{Keys, Kind, Link, NameId, Number, Operator};

/// A compiled expression without dice.
pub enum Formula {
    Number(i64),
    /// The value of a name, by its slot.
    Slot(usize),
    /// Operations that are applied from left to right.
    Chain(Box<Formula>, Vec<(Operator, Formula)>),
    Case(Box<Formula>, Keys, Vec<Formula>),
}

/// The result; `None` on division by 0 or overflow.
#[inline(always)]
pub fn apply(left: i64, operator: Operator, right: i64) -> Option<i64> {
    let divides = || (right != 0 && left != i64::MIN).then_some(());
    match operator {
        Operator::Plus => left.checked_add(right),
        Operator::Minus => left.checked_sub(right),
        Operator::Times => left.checked_mul(right),
        Operator::Divide => divides().map(|()| Integer::div_floor(&left, &right)),
        Operator::Mod => divides().map(|()| left.mod_floor(&right)),
        Operator::Distance => left.checked_sub(right)?.checked_abs(),
        Operator::Max => Some(left.max(right)),
        Operator::Min => Some(left.min(right)),
        Operator::Compare(comparison) => Some(comparison.holds(left.cmp(&right)).into()),
    }
}

impl Formula {
    /// Compiles `node`, given the name in each slot; `None` if it holds dice, or needs a name that has no slot.
    pub fn of(node: &Number, slots: &[NameId]) -> Option<Self> {
        match node.kind() {
            _ if node.traits().has_dice => None,
            Kind::Constant(number) => Some(Self::Number(*number)),
            Kind::Name(name) => slots.iter().position(|known| known == name).map(Self::Slot),
            Kind::Case(case) => {
                let branches =
                    case.branches.iter().map(|branch| Self::of(branch, slots)).collect::<Option<_>>()?;
                Some(Self::Case(Box::new(Self::of(&case.subject, slots)?), case.keys.clone(), branches))
            }
            Kind::Chain(first, links) => Self::chain(first, links, slots),
            _ => None,
        }
    }

    pub fn chain(first: &Number, links: &[Link], slots: &[NameId]) -> Option<Self> {
        let rest = links.iter().map(|link| Some((link.operator, Self::of(&link.operand, slots)?)));
        let (first, rest): (Self, Vec<_>) = (Self::of(first, slots)?, rest.collect::<Option<_>>()?);
        Some(if rest.is_empty() { first } else { Self::Chain(Box::new(first), rest) })
    }

    /// Evaluates the formula; `None` if a name is not a plain number, or an operation fails.
    #[inline(always)]
    pub fn value(&self, slots: &[Option<i64>]) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Slot(slot) => slots[*slot],
            _ => self.nested_value(slots),
        }
    }

    fn nested_value(&self, slots: &[Option<i64>]) -> Option<i64> {
        match self {
            Self::Chain(first, rest) => {
                rest.iter().try_fold(first.value(slots)?, |left, (operator, right)| {
                    apply(left, *operator, right.value(slots)?)
                })
            }
            Self::Case(subject, keys, branches) => {
                branches[keys.branch(keys.section_of(subject.value(slots)?.into()))?].value(slots)
            }
            Self::Number(_) | Self::Slot(_) => self.value(slots),
        }
    }
}
