//! Searches a roll for faults, among its doubtful rolls too.
//!
//! The search descends only where the facts leave a risk. There it makes the table of whatever decides: a
//! divisor, a condition, a name. A known value that leads to a fault proves that fault. The doubt is followed
//! as a range of values, and a risk that remains there is neither shown nor excluded at this depth.

use super::loops::ExploredLoop;
use super::{Lowering, fault};
use crate::core::arith::Floats;
use crate::core::cost::Cost;
use crate::core::error::Error;
use crate::core::facts::risks::{Fault, NextValue, Risk, Risks};
use crate::core::facts::{Extent, Facts, OPEN};
use crate::core::table::{Observed, Table, fits_a_table};
use crate::core::tree::{Binder, Case, Definition, Kind, Link, Loop, NameId, Number, Role};

/// The time to find the risks of one node.
const NODE_NANOS: f64 = 300.0;

/// An error for a fault that some roll has; otherwise a risk that remains, if any does.
pub type Finding = Result<Option<Risk>, Error>;

#[derive(Clone)]
struct FaultSearch<'a> {
    lowering: Lowering,
    /// The loop whose round is searched.
    round: Option<&'a SearchedLoop<'a>>,
    /// Whether the way here led through a doubt. If not, the loop's exploration has been here.
    is_in_doubt: bool,
}

struct SearchedLoop<'a> {
    looping: &'a Loop,
    explored: &'a ExploredLoop,
    /// A round after the first, and the lowering outside the loop.
    later_round: Number,
    outside: &'a Lowering,
    /// Bounds on each state variable.
    state: Vec<Extent>,
}

impl Lowering {
    pub fn find_fault(&self, node: &Number) -> Finding {
        FaultSearch { lowering: self.clone(), round: None, is_in_doubt: false }.node(node)
    }

    /// Searches what the exploration of a loop has left out. The loop is sound if each doubtful roll leads,
    /// without a fault, to the end or to an explored state, and known rolls lead from each of those to the end.
    pub(super) fn find_fault_in_loop(
        &self,
        node: &Number,
        looping: &Loop,
        explored: &ExploredLoop,
    ) -> Finding {
        let (is_in_doubt, outline) = (self.scope.has_doubt(node), &explored.chain.outline);
        if outline.may_never_end {
            return Ok(Some(Risk { site: looping.site, fault: Fault::EndlessLoop }));
        }
        let (later_round, state) = (looping.later_round(), explored.state());
        let searched = SearchedLoop { looping, explored, later_round, outside: self, state };
        let search = FaultSearch { lowering: self.clone(), round: Some(&searched), is_in_doubt };
        let (mut risk, round) = (search.node(&looping.body)?, &searched.later_round);
        if search.is_explored(round)
            || searched.state.is_empty()
            || search.with(searched.at(&searched.state)).risk(round)?.is_none()
        {
            return Ok(risk);
        }
        for state in explored.chain.states() {
            risk = risk.or(search
                .with(searched.at(&Vec::from_iter(state.into_iter().map(Extent::at))))
                .node(round)?);
        }
        for states in &explored.records.run_ahead {
            risk =
                risk.or(FaultSearch { is_in_doubt: true, ..search.with(searched.at(states)) }.node(round)?);
        }
        Ok(risk)
    }
}

impl SearchedLoop<'_> {
    /// The lowering in which the state variables lie within these bounds.
    fn at(&self, state: &[Extent]) -> Lowering {
        let names = self.looping.state.iter().zip(state);
        names.fold(self.outside.clone(), |lowering, (state, &values)| lowering.binding(state.name, values))
    }

    /// Bounds on the state after a move that sets `next`, from a round that has this `lowering`.
    fn after(&self, next: &[NextValue], lowering: &Lowering) -> Vec<Extent> {
        let value = |name: NameId| match next.iter().find(|next| next.name == name) {
            Some(next) => next.value,
            None => lowering.scope.get(name).map_or(Extent::ALL, Observed::extent),
        };
        self.looping.state.iter().map(|state| value(state.name)).collect()
    }

    /// Whether each of these `states` is in the chain, or leads without a fault to the end or into the chain.
    fn covers(&self, states: &[Extent]) -> Result<bool, Error> {
        let chain = &self.explored.chain;
        if chain.holds_all(states) {
            return Ok(true);
        } else if self.state.len() < states.len()
            || self.state.iter().zip(states).any(|(all, own)| !all.contains(*own))
        {
            return Ok(false);
        }
        let lowering = self.at(states);
        let Risks { any, moves, .. } = lowering.risks(&self.later_round)?;
        if any.is_none() && moves.iter().all(|next| chain.holds_all(&self.after(next, &lowering))) {
            return Ok(true);
        }
        let widest = (0..states.len()).max_by_key(|&place| states[place].len() as u128).unwrap_or(0);
        let (Extent { low, high }, mut half) = (states[widest], states.to_vec());
        // An open range is cut ever further out.
        let middle = match states[widest].closed_ends() {
            [true, false] => low + low.abs().max(1),
            [false, true] => high - high.abs().max(1),
            _ => low.midpoint(high).min(high - 1),
        };
        let mut covers = |values: Extent| {
            half[widest] = values;
            self.covers(&half)
        };
        let [nearer, farther] = if low == -OPEN {
            [(middle + 1, high), (low, middle)]
        } else {
            [(low, middle), (middle + 1, high)]
        };
        let can_cut = low < high && fits_a_table(Extent::at(middle));
        Ok(can_cut && covers(Extent::new(nearer.0, nearer.1))? && covers(Extent::new(farther.0, farther.1))?)
    }
}

impl Lowering {
    fn risks(&self, node: &Number) -> Result<Risks, Error> {
        self.budget().draw(Cost::time(node.traits().size_of_path as f64 * NODE_NANOS))?;
        Ok(Risks::of(node, |name| self.scope.value(name).extent()))
    }
}

impl FaultSearch<'_> {
    fn with(&self, lowering: Lowering) -> Self {
        Self { lowering, ..*self }
    }

    fn is_explored(&self, node: &Number) -> bool {
        self.round.is_some() && !self.is_in_doubt && !node.traits().is_endless
    }

    /// The first risk in `node` that its facts leave.
    fn risk(&self, node: &Number) -> Finding {
        let Risks { any, moves, .. } = self.lowering.risks(node)?;
        let Some(round) = self.round.filter(|round| any.is_none() && round.explored.records.may_leave_chain)
        else {
            return Ok(any);
        };
        for next in moves {
            if !round.covers(&round.after(&next, &self.lowering))? {
                return Ok(Some(Risk { site: round.looping.site, fault: Fault::UnknownState }));
            }
        }
        Ok(None)
    }

    /// Whether `node` needs no search.
    fn is_clear(&self, node: &Number) -> Result<bool, Error> {
        let has_failed = |&name: &NameId| matches!(self.lowering.scope.value(name), Observed::Fault { .. });
        Ok(self.is_explored(node) || (!node.names().iter().any(has_failed) && self.risk(node)?.is_none()))
    }

    fn table(&self, node: &Number) -> Result<Table<Floats>, Error> {
        self.lowering.step(self.lowering.lower(node)?)?.in_floats(Extent::ALL, self.lowering.budget())
    }

    /// Bounds on the doubtful values in the `table` of `node`.
    fn doubt(&self, node: &Number, table: &Table<Floats>) -> Option<Extent> {
        table.doubt.as_ref().and_then(|doubt| self.lowering.facts(node).possible(doubt.extent))
    }

    fn node(&self, node: &Number) -> Finding {
        if self.is_clear(node)? {
            return Ok(None);
        }
        match node.kind() {
            Kind::Constant(_) | Kind::Name(_) => self.lowering.lower(node).map(|_| None),
            Kind::Chain(first, links) => {
                links.iter().try_fold(self.node(first)?, |risk, link| Ok(risk.or(self.link(link)?)))
            }
            Kind::Case(case) => self.branches(case),
            Kind::Let(definition, body) => self.definition(definition, body),
            Kind::Roll(_) | Kind::Read(..) | Kind::Joint(..) => self.dice(node),
            Kind::Again(_) => {
                let (risk, search, bounded) = self.operands(node)?;
                Ok(risk.or(if search.is_in_doubt { search.risk(&bounded)? } else { None }))
            }
            Kind::Loop(looping) => match self.lowering.explored_loop(node, looping) {
                Ok(explored) => self.lowering.find_fault_in_loop(node, looping, &explored),
                Err(Error::PastLimit { .. }) if self.lowering.scope.has_doubt(node) => self.risk(node),
                Err(error) => Err(error),
            },
        }
    }

    fn link(&self, Link { operator, operand, site }: &Link) -> Finding {
        let (risk, zero) = (self.node(operand)?, Extent::at(0));
        if !operator.divides() || self.lowering.facts(operand).possible(zero).is_none() {
            return Ok(risk);
        }
        let divisor = self.table(operand)?;
        if divisor.within(zero).next().is_some() {
            return Err(fault(*site, "this can divide by 0"));
        }
        let may_be_zero = divisor.doubt.is_some_and(|doubt| doubt.extent.contains(zero));
        Ok(risk.or(may_be_zero.then_some(Risk { site: *site, fault: Fault::ZeroDivisor })))
    }

    fn branches(&self, case: &Case) -> Finding {
        let mut risk = self.node(&case.subject)?;
        let table = self
            .lowering
            .step(self.lowering.section(case)?)?
            .in_floats(Extent::ALL, self.lowering.budget())?;
        let subject = table.doubt.as_ref().map(|_| self.lowering.facts(&case.subject));
        for section in table.shape().hull.sums() {
            let (is_known, here) = (table.within(Extent::at(section)).next().is_some(), Extent::at(section));
            let may_be_rolled =
                |subject: &Facts| subject.possible(case.keys.values(section as usize).into()).is_some();
            let is_doubtful = table.doubt.as_ref().is_some_and(|doubt| doubt.extent.contains(here))
                && subject.as_ref().is_some_and(may_be_rolled);
            let Some(branch) = case.branch(section as usize) else {
                risk =
                    risk.or(
                        (is_known || is_doubtful).then_some(Risk { site: case.site, fault: Fault::NoBranch })
                    );
                continue;
            };
            if is_known {
                risk = risk.or(self.node(branch)?);
            } else if is_doubtful {
                // The branch may never be taken, so a fault in it is only a risk.
                risk = risk.or(match (Self { is_in_doubt: true, ..self.clone() }).node(branch) {
                    Err(fault @ Error::Notation { .. }) => Some(self.risk(branch)?.ok_or(fault)?),
                    finding => finding?,
                });
            }
        }
        Ok(risk)
    }

    fn definition(&self, Definition { binder, value }: &Definition, body: &Number) -> Finding {
        let (mut risk, table) = (self.node(value)?, self.table(value)?);
        let given =
            |values: Extent| self.lowering.defining(binder, values).map(|lowering| self.with(lowering));
        // The facts may clear many values at once, so ranges are halved only where they do not.
        let mut ranges = Vec::from_iter(table.known());
        while let Some(range) = ranges.pop() {
            let (middle, mut runs) =
                (range.low.midpoint(range.high).min(range.high - 1), table.within(range));
            if runs.next().is_none() {
                continue;
            } else if range.value().is_some() {
                let search = given(range)?;
                let has_doubt = search.lowering.scope.has_doubt(body);
                risk = risk.or(Self { is_in_doubt: self.is_in_doubt || has_doubt, ..search }.node(body)?);
            } else if matches!(binder, Binder::Outcome(_)) || !given(range)?.is_clear(body)? {
                ranges.extend([Extent::new(middle + 1, range.high), Extent::new(range.low, middle)]);
            }
        }
        let Some(doubt) = self.doubt(value, &table) else { return Ok(risk) };
        Ok(risk.or(Self { is_in_doubt: true, ..given(doubt)? }.node(body)?))
    }

    /// Searches the children of `node`. Returns their risk, and the node with each rolled operand replaced by
    /// a name that is bound to the range of its table.
    fn operands(&self, node: &Number) -> Result<(Option<Risk>, Self, Number), Error> {
        let (mut risk, mut search, mut failure) = (None, self.clone(), Ok(()));
        let mut replace = |child: &Number, role: Role| {
            if role == Role::Face {
                return Ok(child.clone());
            }
            // An argument that uses a reading of its own joint is evaluated by the sweep over the faces.
            if child.names().iter().any(|&name| !node.uses_any(&[name])) {
                let is_swept = !node.traits().is_endless && !self.lowering.scope.has_doubt(node);
                risk = risk.or(Risks::of(child, |_| Extent::ALL).any.filter(|_| !is_swept));
                return Ok(child.clone());
            }
            risk = risk.or(self.node(child)?);
            if role != Role::Operand || child.literal().is_some() {
                return Ok(child.clone());
            }
            let (name, table) = (NameId::fresh(), self.table(child)?);
            let values = Extent::hull_of([table.known(), self.doubt(child, &table)]).unwrap_or(Extent::ALL);
            search.is_in_doubt |= table.doubt.is_some();
            search.lowering = search.lowering.binding(name, values);
            Ok(Kind::Name(name).into())
        };
        let bounded = node.map_children(|child, role| {
            let replaced = failure.clone().and_then(|()| replace(child, role));
            replaced.map_err(|error| failure = Err(error)).unwrap_or_else(|()| child.clone())
        });
        failure.map(|()| (risk, search, bounded))
    }

    fn dice(&self, node: &Number) -> Finding {
        let (risk, search, bounded) = self.operands(node)?;
        // Only the sweep over the faces evaluates the rule of an `each`.
        let (risks, has_each) =
            (search.lowering.risks(&bounded)?, !node.kind().clone().face_names().is_empty());
        let own = if has_each { risks.any } else { risks.own };
        if own.is_none() && !has_each {
            return Ok(risk);
        }
        let has_doubt = node.traits().is_endless || self.lowering.scope.has_doubt(node);
        // Making the table shows any fault of the known rolls.
        match self.table(node) {
            Err(error) if !(has_doubt && error.is_out_of_reach()) => Err(error),
            _ => Ok(risk.or(own.filter(|_| has_doubt))),
        }
    }
}
