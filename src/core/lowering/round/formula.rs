//! Arithmetic on a loop's names and rolls. Where all are plain numbers, it runs in machine words.

use num_integer::Integer;

use super::Branches;
use crate::core::tree::{NameId, Number, Operator, Site};

pub enum Formula {
    Number(i64),
    /// The value of a name, by its slot.
    Slot(usize),
    /// Operations that are applied from left to right.
    Chain(Box<Formula>, Vec<Operation>),
    /// The same, where some operand has a leaf or a rolled name, and so is never plain.
    RolledChain(Box<Formula>, Vec<Operation>),
    Case(Box<Branches<Formula>>),
    /// Defines the name in this slot by the first formula, and then evaluates the second.
    Let(usize, Box<[Formula; 2]>),
    Leaf(Box<Leaf>),
}

pub struct Operation {
    pub operator: Operator,
    pub operand: Formula,
    pub site: Site,
}

/// A part of a formula that is lowered as a whole. Each number in it that uses names is a parameter.
pub struct Leaf {
    /// It differs for each leaf of a program, as each rolls its own dice.
    pub id: LeafId,
    pub node: Number,
    pub parameters: Vec<(NameId, Formula)>,
    /// The number of faces, if it is one plain die. That needs no table.
    pub faces: Option<Formula>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LeafId(pub u32);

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
    /// The value; `None` if it needs a leaf or a name that is not a plain number, or if an operation fails.
    #[inline(always)]
    pub fn plain(&self, slots: &[Option<i64>]) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Slot(slot) => slots[*slot],
            Self::RolledChain(..) | Self::Let(..) | Self::Leaf(_) => None,
            Self::Chain(..) | Self::Case(_) => self.plain_nested(slots),
        }
    }

    fn plain_nested(&self, slots: &[Option<i64>]) -> Option<i64> {
        match self {
            Self::Chain(first, rest) => rest.iter().try_fold(first.plain(slots)?, |left, next| {
                apply(left, next.operator, next.operand.plain(slots)?)
            }),
            Self::Case(case) => {
                let section = case.keys.section_of(case.subject.plain(slots)?.into());
                case.branches[case.keys.branch(section)?].plain(slots)
            }
            _ => self.plain(slots),
        }
    }
}
