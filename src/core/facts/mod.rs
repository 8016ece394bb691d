//! Static analysis: what one pass over a roll's tree proves, without computing any table.
//!
//! Interval arithmetic gives outer bounds on the values. To prove that a bound is reached, or that there is
//! none, takes a *witness*: an interval in which some roll is sure to land. The witness of an exploding die
//! is a sequence of rolls that tends to infinity.
//!
//! Witnesses follow the same arithmetic, because the dice of two operands are independent. Two uses of a name
//! are not, so the body of a definition is analysed again for each witness of the name.

mod affine;
mod case;
mod ending;
pub mod extent;
mod growth;
mod lattice;
pub mod loops;
pub mod lots;
pub mod matches;
mod pass;
mod pool;
pub mod risks;
mod roll;
pub mod rules;

use affine::Affine;
pub use extent::{Extent, OPEN};
pub use growth::Growth;
pub use lattice::Lattice;
use loops::Explorer;
pub use lots::{Lots, PoolMeasure};
pub use matches::{Matches, Successes};
pub use risks::may_fault;
pub use rules::{Alike, Ranks, Selected};

use super::tree::{NameId, Number};

#[derive(Clone)]
pub struct Facts {
    /// Bounds on the value.
    pub extent: Extent,
    /// The lowest witness and the highest.
    witnesses: [Extent; 2],
    pub lattice: Lattice,
    pub growth: Growth,
    /// The value in terms of names; `None` if it uses none, or is not affine in them.
    form: Option<Affine>,
}

/// One end of a roll's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// Some roll makes this value, and none goes beyond it.
    At(i128),
    /// The values are unbounded on this side.
    Open,
    Unknown,
}

impl Facts {
    /// The facts of `node`, given bounds on each of its free names.
    pub fn of(node: &Number, names: impl Fn(NameId) -> Extent) -> Self {
        Self::exploring(node, names, &|_, _| None)
    }

    /// As [`Self::of`], with tighter facts for loops from `explorer`.
    pub fn exploring(node: &Number, names: impl Fn(NameId) -> Extent, explorer: Explorer) -> Self {
        pass::Pass::new(node, names, explorer).node(node)
    }

    pub fn lowest(&self) -> Edge {
        match edge(-self.extent, -self.witnesses[0]) {
            Edge::At(value) => Edge::At(-value),
            other => other,
        }
    }

    pub fn highest(&self) -> Edge {
        edge(self.extent, self.witnesses[1])
    }

    /// Whether some roll is proved to make a value outside `sums`.
    pub fn can_miss(&self, sums: Extent) -> bool {
        self.witnesses.iter().any(|witness| witness.overlap(sums).is_none())
    }

    /// The part of `values` that the facts do not rule out.
    pub fn possible(&self, values: Extent) -> Option<Extent> {
        self.lattice.within(values.overlap(self.extent)?)
    }

    /// The facts of an unknown constant in `extent`.
    fn within(extent: Extent) -> Self {
        Self::new(extent, [], Lattice::ANY, Growth::among(1.0))
    }

    /// Keeps only the lowest and the highest of `witnesses`. The whole extent is always a witness.
    fn new(
        extent: Extent,
        witnesses: impl IntoIterator<Item = Extent>,
        lattice: Lattice,
        growth: Growth,
    ) -> Self {
        let [mut lowest, mut highest] = [extent; 2];
        for witness in witnesses.into_iter().map(|witness| witness.clamped(extent)) {
            lowest = if witness.high < lowest.high { witness } else { lowest };
            highest = if witness.low > highest.low { witness } else { highest };
        }
        let lattice = if extent.value().is_some() { Lattice::of(extent) } else { lattice };
        Self { extent, witnesses: [lowest, highest], lattice, growth: growth.within(extent), form: None }
    }

    /// The facts of a function of this value. The result must be bounded, or no larger than the value.
    fn map(&self, function: impl Fn(Extent) -> Extent) -> Self {
        Self::new(function(self.extent), self.witnesses.map(&function), Lattice::ANY, self.growth)
    }

    /// The facts of a function of two independent values.
    fn zip(
        &self,
        other: &Self,
        function: impl Fn(Extent, Extent) -> Extent,
        lattice: Lattice,
        growth: Growth,
    ) -> Self {
        let pairs = self.witnesses.map(|ours| other.witnesses.map(|theirs| function(ours, theirs)));
        Self::new(function(self.extent, other.extent), pairs.into_iter().flatten(), lattice, growth)
    }

    /// The same facts, given that the value also lies in `bounds`.
    fn narrowed(self, bounds: Extent) -> Self {
        let facts = Self::new(self.extent.clamped(bounds), self.witnesses, self.lattice, self.growth);
        Self { form: self.form, ..facts }
    }
}

/// The upper edge, given the highest witness.
fn edge(extent: Extent, witness: Extent) -> Edge {
    match witness.low {
        OPEN => Edge::Open,
        reached if reached == extent.high => Edge::At(reached),
        _ => Edge::Unknown,
    }
}
