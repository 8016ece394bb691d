//! The facts of a loop, from one round of it and, if that has been explored, from its Markov chain.

use super::pass::Pass;
use super::risks::Fault;
use super::{Extent, Facts, Growth, Lattice};
use crate::core::tree::{Kind, Loop, NameId, Number, Roll};

/// What exploring a loop's states has proved.
#[derive(Clone)]
pub struct Explored {
    /// Bounds on the result.
    pub extent: Extent,
    /// Whether the result is proved to be unbounded below, and above.
    pub is_open: [bool; 2],
    /// Bounds on each state name.
    pub state: Vec<Extent>,
    /// The same over only the listed states. Any other state comes straight after one of those.
    pub listed: Vec<Extent>,
    /// An upper bound on the mean number of rounds, from any state.
    pub rounds: f64,
}

/// Bounds on a state name in every round but the first.
#[derive(Clone, Copy)]
pub struct StateBounds {
    pub extent: Extent,
    growth: Growth,
}

/// A name defined outside a loop, and the facts of its value.
pub struct Outer<'a> {
    pub name: NameId,
    pub values: &'a Facts,
}

/// Explores a loop for all values of the outer names; returns `None` if that fails or takes too long. A roll
/// that rerolls or explodes counts as a loop without state.
pub type Explorer<'a> = &'a dyn Fn(&Number, &[Outer]) -> Option<Explored>;

impl Explored {
    /// The facts of a loop of which only bounds on the `state` are known.
    pub fn unknown(state: Vec<Extent>) -> Self {
        Self { extent: Extent::ALL, is_open: [false; 2], listed: state.clone(), state, rounds: f64::INFINITY }
    }

    /// The facts that hold for both explorations.
    pub fn or(self, other: Self) -> Self {
        let hull = |one: Vec<Extent>, other| {
            one.into_iter().zip::<Vec<_>>(other).map(|(one, other)| one.hull(other)).collect()
        };
        Self {
            extent: self.extent.hull(other.extent),
            is_open: [0, 1].map(|side| self.is_open[side] && other.is_open[side]),
            state: hull(self.state, other.state),
            listed: hull(self.listed, other.listed),
            rounds: self.rounds.max(other.rounds),
        }
    }
}

impl Facts {
    /// The facts of a loop's state name that starts at this value, and is bounded by `later` afterwards.
    ///
    /// The first round is always rolled, so the initial value is a witness. It is not used for an unbounded
    /// state, through which a later round could take back all that the first round added.
    pub(super) fn as_state(&self, later: Option<StateBounds>) -> Self {
        let extent = self.extent.hull(later.map(|later| later.extent));
        let growth = later.map_or(self.growth, |later| self.growth.plus(later.growth)).given();
        let witnesses = self.witnesses.into_iter().filter(|_| extent.is_closed());
        Self::new(extent, witnesses, Lattice::ANY, growth)
    }
}

impl Pass<'_> {
    fn explored(&self, node: &Number) -> Option<Explored> {
        let outer: Vec<Outer> =
            node.names().iter().map(|&name| Outer { name, values: &self.named(name).value }).collect();
        (self.explorer)(node, &outer)
    }

    /// A bound on the mean number of tries of `roll`'s reroll, and of its explosion. `die` is the growth of
    /// the die that is tried.
    pub(super) fn tries(&self, roll: &Roll, die: Growth) -> f64 {
        die.tries().unwrap_or_else(|| {
            let node = Kind::Roll(Box::new(roll.clone())).into();
            self.explored(&node).map_or(f64::INFINITY, |explored| explored.rounds)
        })
    }

    /// Sets the bounds on each state name. One `growth` serves for all that are unbounded.
    pub(super) fn bound_state(&mut self, looping: &Loop, extents: &[Extent], growth: Option<Growth>) {
        let bounds = |&extent: &Extent| StateBounds {
            extent,
            growth: growth.unwrap_or(Growth::among(1.0)).within(extent),
        };
        self.state.extend(looping.state.iter().map(|state| state.name).zip(extents.iter().map(bounds)));
    }

    pub(super) fn looping(&mut self, node: &Number, looping: &Loop) -> Facts {
        let outer_names = std::mem::replace(&mut self.outer_names, self.scope.len());
        let outer_moves = std::mem::take(&mut self.risks.moves);
        let loops_to_prove = self.loops_to_prove;
        self.loops_to_prove = loops_to_prove.saturating_sub(1);
        let explored = self.explored(node).unwrap_or_else(|| {
            let unbounded = vec![Extent::ALL; looping.state.len()];
            let state = if loops_to_prove > 0 { self.invariant(looping) } else { unbounded };
            Explored::unknown(state)
        });
        let mut growth = None;
        if explored.state != explored.listed {
            self.bound_state(looping, &explored.listed, None);
            let moves = self.risks_of(&looping.body).moves;
            let listed = explored.listed.iter().map(|&values| Growth::among(1.0).within(values));
            growth = moves.iter().flatten().map(|next| next.growth).chain(listed).reduce(Growth::plus);
        }
        self.bound_state(looping, &explored.state, growth);
        // The facts of one round, in which `again` counts as 0.
        let Facts { mut extent, mut lattice, growth, witnesses: of_a_round, .. } = self.node(&looping.body);
        let ends = loops_to_prove > 0 && self.is_sure_to_end(looping);
        self.suspect(!ends, looping.site, Fault::EndlessLoop);
        (self.outer_names, self.risks.moves, self.loops_to_prove) =
            (outer_names, outer_moves, loops_to_prove);
        if looping.body.traits().adds_and_goes_again {
            (extent, lattice) = (Extent::at_least(1) * extent, lattice.repeated(Lattice::ANY));
        }
        let witnesses = [-Extent::INFINITY, Extent::INFINITY].into_iter().zip(explored.is_open);
        // If one round is unbounded, so is the loop, because every state has a finite path to the end.
        let witnesses =
            witnesses.filter_map(|(open, is_open)| (is_open || of_a_round.contains(&open)).then_some(open));
        Facts::new(extent.clamped(explored.extent), witnesses, lattice, growth.over_rounds(explored.rounds))
    }
}
