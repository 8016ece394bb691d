//! Proves that a loop ends without listing its states, so that one proof covers all values of the outer names.
//!
//! A name *advances* if every `again` moves it the same way, and only while it is within a limit. It can then
//! change only finitely often. Suppose that every other name has finitely many values, and that in each state
//! some roll ends the loop or advances a name. Then one of those happens in every round with a chance that is
//! bounded away from 0, so the loop ends.

use super::pass::Pass;
use super::risks::{NextValue, Risks};
use super::{Extent, Facts, OPEN};
use crate::core::tree::{Binder, Definition, Kind, Link, Loop, NameId, Number, Operator};

/// A bound that keeps moving jumps to the next of these. A countdown usually stops at 1 or 0.
const STOPS: [i128; 3] = [1, 0, -OPEN];
const MOST_WIDENINGS: usize = 8;
/// The most nodes in a definition that is written out.
const LARGEST_FORMULA: usize = 64;

impl Pass<'_> {
    /// Bounds on each state name that hold in every round, by interval analysis with widening (Cousot).
    pub(super) fn invariant(&mut self, looping: &Loop) -> Vec<Extent> {
        looping.state.iter().for_each(|state| _ = self.state.remove(&state.name));
        let mut state = self.reached(looping);
        for _ in 0..MOST_WIDENINGS {
            self.bound_state(looping, &state, None);
            let next = self.reached(looping);
            if state.iter().zip(&next).all(|(state, next)| state.contains(*next)) {
                return next;
            }
            let widened = |old: i128, new: i128| {
                if new < old { STOPS.into_iter().find(|&stop| stop <= new) } else { None }
            };
            for (state, next) in state.iter_mut().zip(next) {
                state.low = widened(state.low, next.low).unwrap_or(state.low);
                state.high = widened(-state.high, -next.high).map_or(state.high, |stop| -stop);
            }
        }
        vec![Extent::ALL; looping.state.len()]
    }

    /// Bounds on the first and the next values of each state name, given the present bounds on the state.
    fn reached(&mut self, looping: &Loop) -> Vec<Extent> {
        let risks = self.risks_of(&looping.body);
        let moves = risks.moves.iter().flatten().map(|next| (next.name, next.value));
        let all = moves.chain(risks.starts.iter().copied());
        let of_name =
            |name| Extent::hull_of(all.clone().map(|(own, values)| (own == name).then_some(values)));
        looping.state.iter().map(|state| of_name(state.name).unwrap_or(Extent::ALL)).collect()
    }

    /// Whether the loop is proved to end, given the present bounds on its state.
    pub(super) fn is_sure_to_end(&mut self, looping: &Loop) -> bool {
        let names: Vec<NameId> = looping.state.iter().map(|state| state.name).collect();
        let looping = Loop { body: written_out(&looping.body, &names), ..looping.clone() };
        let (risks, mut advancing) = (self.risks_of(&looping.body), Vec::new());
        for name in names {
            let moves = || {
                risks.moves.iter().flatten().filter(|next| next.name == name && next.step != Extent::at(0))
            };
            if moves().all(|NextValue { step, is_limited, .. }| step.low >= 0 && is_limited[1]) {
                advancing.push((name, Operator::Plus));
            } else if moves().all(|NextValue { step, is_limited, .. }| step.high <= 0 && is_limited[0]) {
                advancing.push((name, Operator::Minus));
            } else if !self.state[&name].extent.is_closed() {
                return false;
            }
        }
        let values =
            |name| self.state.get(&name).map_or_else(|| self.named(name).value.extent, |state| state.extent);
        Facts::of(&progress(&looping.later_round(), &advancing), values).witnesses[1].low > 0
    }

    pub(super) fn risks_of(&mut self, node: &Number) -> Risks {
        let outer = std::mem::take(&mut self.risks);
        self.node(node);
        std::mem::replace(&mut self.risks, outer)
    }
}

/// `value` minus `name`, with the name cancelled within sums, clamps and branches: `max(0, x-d4)` gives
/// `max(-x, -d4)`.
pub(super) fn step(value: &Number, name: NameId) -> Number {
    let mut terms = value.terms().unwrap_or_default();
    let holds_name = |term: &&mut Link| term.operator == Operator::Plus && term.operand.uses_any(&[name]);
    match value.kind() {
        Kind::Name(own) if *own == name => Number::constant(0),
        Kind::Case(case) => Kind::Case(case.map_branches(|branch| step(branch, name))).into(),
        Kind::Chain(_, links) if matches!(links[0].operator, Operator::Max | Operator::Min) => {
            value.map_children(|operand, _| step(operand, name))
        }
        _ if let Some(term) = terms.iter_mut().find(holds_name) => {
            term.operand = step(&term.operand, name);
            Number::sum(terms)
        }
        _ => Kind::Chain(value.clone(), vec![Link::new(Operator::Minus, Kind::Name(name).into())]).into(),
    }
}

/// The same round, with each short definition that uses the `state` written out, so that steps and limits
/// show: `y=x+d4; again(x=y)` becomes `r=d4; again(x=x+r)`.
fn written_out(round: &Number, state: &[NameId]) -> Number {
    let mut rolls = Vec::new();
    match round.kind() {
        _ if !round.traits().goes_again => round.clone(),
        Kind::Let(Definition { binder: Binder::Name(name), value }, body)
            if value.uses_any(state)
                && let formula = with_named_rolls(value, state, &mut rolls)
                && !formula.traits().has_dice
                && formula.traits().size <= LARGEST_FORMULA =>
        {
            let body = written_out(&substituted(body, *name, &formula), state);
            rolls.into_iter().fold(body, |body, roll| Kind::Let(roll, body).into())
        }
        _ => round.map_children(|child, _| written_out(child, state)),
    }
}

/// `node`, with a new name for each operand whose dice do not depend on the `state`. Those are added to `rolls`.
fn with_named_rolls(node: &Number, state: &[NameId], rolls: &mut Vec<Definition>) -> Number {
    match node.kind() {
        _ if node.traits().has_dice && !node.uses_any(state) => {
            let name = NameId::fresh();
            rolls.push(Definition { binder: Binder::Name(name), value: node.clone() });
            Kind::Name(name).into()
        }
        Kind::Chain(..) | Kind::Case(_) => {
            node.map_children(|child, _| with_named_rolls(child, state, rolls))
        }
        _ => node.clone(),
    }
}

fn substituted(node: &Number, name: NameId, formula: &Number) -> Number {
    match node.kind() {
        _ if !node.uses_any(&[name]) => node.clone(),
        Kind::Name(_) => formula.clone(),
        _ => node.map_children(|child, _| substituted(child, name, formula)),
    }
}

/// The roll that is 1 where `round` ends the loop, and otherwise how far it advances the names. Each of those
/// comes with the sign of its direction.
fn progress(round: &Number, advancing: &[(NameId, Operator)]) -> Number {
    match round.kind() {
        _ if !round.traits().goes_again => Number::constant(1),
        Kind::Again(assignments) => {
            let steps = advancing.iter().filter_map(|&(name, sign)| {
                Some(Link::new(sign, step(&assignments.iter().find(|set| set.name == name)?.value, name)))
            });
            Number::sum(steps.collect())
        }
        Kind::Let(definition, body) => Kind::Let(definition.clone(), progress(body, advancing)).into(),
        Kind::Case(case) => Kind::Case(case.map_branches(|branch| progress(branch, advancing))).into(),
        _ => {
            let again = round.terms().into_iter().flatten().find(|term| term.operand.traits().goes_again);
            progress(&again.expect("it goes again").operand, advancing)
        }
    }
}
