//! The faults that a roll may have, as far as its facts can tell.

use super::pass::{MOST_NAMES_BY_CASES, Pass};
use super::{Extent, Growth};
use crate::core::error::{Cause, Error};
use crate::core::tree::{NameId, Number, Site};

/// The most nested loops whose ending is analysed. Each multiplies the work.
const MOST_LOOPS: usize = 2;

/// What can make a roll meaningless.
#[derive(Clone, Copy)]
pub enum Fault {
    ZeroDivisor,
    NegativeDice,
    NoFaces,
    NegativeKeep,
    TooManyDropped,
    TooManyCards,
    EmptySets,
    NoBranch,
    EndlessExplosion,
    EndlessLoop,
    /// A loop reaches a state that was not explored, from which anything may happen.
    UnknownState,
}

/// A fault that is not ruled out.
#[derive(Clone, Copy)]
pub struct Risk {
    pub site: Site,
    pub fault: Fault,
}

#[derive(Default)]
pub struct Risks {
    /// The first risk in the whole node.
    pub any: Option<Risk>,
    /// The first risk of the node itself, given that its children have no fault.
    pub own: Option<Risk>,
    /// What each `again` of the enclosing loop sets.
    pub moves: Vec<Vec<NextValue>>,
    /// Bounds on the first value of each state name.
    pub(super) starts: Vec<(NameId, Extent)>,
}

/// What one `again` does to one name.
pub struct NextValue {
    pub name: NameId,
    pub value: Extent,
    pub(super) growth: Growth,
    /// Bounds on the new value minus the old.
    pub(super) step: Extent,
    /// Whether the old value has a lower limit, and an upper one, that is the same in every round.
    pub(super) is_limited: [bool; 2],
}

impl Risks {
    /// The risks of `node`, given bounds on each of its free names.
    pub fn of(node: &Number, names: impl Fn(NameId) -> Extent) -> Self {
        let mut pass = Pass::new(node, names, &|_, _| None);
        // Cases only tighten the bounds on a whole definition, and would multiply the work.
        (pass.names_by_cases, pass.loops_to_prove) = (MOST_NAMES_BY_CASES, MOST_LOOPS);
        pass.node(node);
        pass.risks
    }
}

/// Whether `node` may fault for some values of its names.
pub fn may_fault(node: &Number) -> bool {
    Risks::of(node, |_| Extent::ALL).any.is_some()
}

impl From<Risk> for Error {
    fn from(Risk { site: Site(position), fault }: Risk) -> Self {
        let event = match fault {
            Fault::ZeroDivisor => "the divisor is 0",
            Fault::NegativeDice => "the number of dice is negative",
            Fault::NoFaces => "the die has no faces",
            Fault::NegativeKeep => "the number to keep or drop is negative",
            Fault::TooManyDropped => "more dice are dropped than rolled",
            Fault::TooManyCards => "more cards are drawn than the deck holds",
            Fault::EmptySets => "the size of a set is below 1",
            Fault::NoBranch => "the case has no branch for its roll",
            Fault::EndlessExplosion => "the die explodes for ever",
            Fault::EndlessLoop => "the loop never ends",
            Fault::UnknownState => "the loop reaches a state in which it fails or never ends",
        };
        Self::Undecided { question: event.into(), position: Some(position), cause: Cause::PossibleFault }
    }
}
