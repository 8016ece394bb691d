//! Supplies the static pass with what a loop's chain proves: bounds on its result, its state and its rounds.

use crate::core::arith::Floats;
use crate::core::chain::Outline;
use crate::core::chain::flow::Cutoff;
use crate::core::cost::Cost;
use crate::core::facts::loops::{Explored, Outer};
use crate::core::facts::{Extent, Facts, Growth};
use crate::core::lowering::{Depth, Lowering};
use crate::core::tree::{Kind, Number};

/// The time allowed for proving a loop's facts over all values of the outer names.
const FACTS_NANOS: f64 = 300e6;
/// The least time that exploring a loop takes.
const CHAIN_NANOS: f64 = 25e3;
const FACTS_DEPTH: Depth = Depth::Negligible { bits: 40.0 };

/// What is to be proved of a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FactsWanted {
    /// Bounds on its result and its state.
    Ends,
    /// Those bounds, and one on its expected number of rounds.
    Rounds,
}

impl Lowering {
    /// The facts of `node`, with the bounds that the chains of its loops prove.
    pub fn explored_facts(&self, node: &Number) -> Facts {
        self.facts_with_chains(node, FactsWanted::Ends)
    }

    /// A bound on the moments of `node`. This runs a flow through each chain whose result is unbounded.
    pub(in crate::core::lowering) fn explored_growth(&self, node: &Number) -> Growth {
        self.facts_with_chains(node, FactsWanted::Rounds).growth
    }

    fn facts_with_chains(&self, node: &Number, wanted: FactsWanted) -> Facts {
        let deadline = self.budget().spent().nanos + FACTS_NANOS;
        Facts::exploring(node, |name| self.scope.value(name).extent(), &|node, outer| {
            let is_fixed = outer.iter().all(|name| name.values.extent.value().is_some());
            let allowance = if is_fixed { f64::INFINITY } else { deadline - self.budget().spent().nanos };
            self.budget().within(allowance, || self.for_rounds(FACTS_DEPTH).loop_facts(node, outer, wanted))
        })
    }

    /// The facts of the loop `node` that hold for all values of the `outer` names; `None` if exploring fails.
    fn loop_facts(&self, node: &Number, outer: &[Outer], wanted: FactsWanted) -> Option<Explored> {
        let Some((first, others)) = outer.split_first() else {
            let looping = match node.kind() {
                Kind::Loop(looping) => looping,
                Kind::Roll(roll) if wanted == FactsWanted::Rounds => {
                    return Some(Explored {
                        rounds: self.tries(roll).ok()?,
                        ..Explored::unknown(Vec::new())
                    });
                }
                _ => return None,
            };
            let explored = self.explored_loop(node, looping).ok()?;
            let Outline { results, is_open, state: mut listed, .. } = explored.chain.outline.clone();
            let mut state = explored.state();
            let is_complete = !explored.records.may_leave_chain
                || matches!(self.find_fault_in_loop(node, looping, &explored), Ok(None));
            for bounds in [&mut state, &mut listed] {
                bounds.resize(looping.state.len(), Extent::at(0));
                if !is_complete {
                    bounds.fill(Extent::ALL);
                }
            }
            let needs_rounds = wanted == FactsWanted::Rounds && !results.is_closed() && is_complete;
            let lowering = self.for_rounds(explored.depth);
            let bits = || explored.flow(Floats, Cutoff::Ignored, &lowering, self.budget())?.rounds_bits();
            let rounds = needs_rounds.then(bits).and_then(Result::ok).map_or(f64::INFINITY, f64::exp2);
            return Some(Explored { extent: results, is_open, state, listed, rounds });
        };
        let values = first.values.possible(Extent::ALL).filter(|values| values.is_closed())?;
        let stride = first.values.lattice.stride();
        let chains = ((values.len() - 1.0) / stride as f64).floor() + 1.0;
        self.budget().draw(Cost::time(chains * CHAIN_NANOS)).ok()?;
        let mut all = std::iter::successors(Some(values.low), |value| value.checked_add(stride))
            .take_while(|&value| value <= values.high)
            .map(|value| self.binding(first.name, Extent::at(value)).loop_facts(node, others, wanted));
        let lowest = all.next()??;
        all.try_fold(lowest, |all, next| Some(all.or(next?)))
    }
}
