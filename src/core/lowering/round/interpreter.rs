//! Interprets a compiled round: enumerates every move from a given state.

use super::evaluator::{Evaluator, TermValues};
use super::{FastPath, Path, Program, StateUpdate, Term};
use crate::core::chain::{Amounts, ChanceField, Destination, Move, Round, STATE_LIMIT, moments};
use crate::core::error::Error;
use crate::core::facts::Extent;
use crate::core::lowering::case::no_branch;
use crate::core::lowering::{Lowering, fault};
use crate::core::table::{Observed, check_values, only_face, sum_of};
use crate::core::tree::{Kind, StateName};

/// The time to follow one value of a roll, and to fetch the roll's values.
const VALUE_NANOS: f64 = 12.0;
const DRAW_NANOS: f64 = 25.0;

/// Runs a [`Program`] in one kind of weight.
pub struct Interpreter<'a, W: ChanceField> {
    ring: W,
    program: &'a Program,
    evaluator: Evaluator<'a, W>,
    amounts: Amounts,
    is_first_round: bool,
    /// The next state. A loop without state variables has one dummy variable here, which stays 0.
    next: Vec<i64>,
    one: W::Weight,
    /// Buffers for the values of rolls, kept for reuse.
    spare_lists: Vec<Vec<i64>>,
    nanos: f64,
    /// Whether a roll in doubt may lead to a state that no known roll does.
    pub may_leave_chain: bool,
}

/// The chance of the rolls made so far in a round, and the amount that they have added.
struct Prefix<'w, Weight> {
    /// `None` stands for 1, while nothing has been rolled.
    chance: Option<&'w Weight>,
    amount: Extent,
}

impl<'a, W: ChanceField> Interpreter<'a, W> {
    pub fn new(ring: W, program: &'a Program, lowering: &'a Lowering, amounts: Amounts) -> Self {
        Self {
            ring,
            program,
            evaluator: Evaluator::new(ring, program, lowering),
            amounts,
            is_first_round: true,
            next: vec![0; program.state.len().max(1)],
            one: ring.one(),
            spare_lists: Vec::new(),
            nanos: 0.0,
            may_leave_chain: false,
        }
    }

    /// An upper estimate of the length in words of the common denominator of a round's chances.
    pub fn words(&self) -> f64 {
        self.evaluator.words.iter().sum()
    }

    pub fn has_inexact_moments(&self) -> bool {
        self.evaluator.has_inexact_moments
    }

    /// Calls `take` with every move that `path` can lead to.
    fn follow(
        &mut self,
        path: &Path,
        prefix: &Prefix<W::Weight>,
        take: &mut impl FnMut(Move<W>),
    ) -> Result<(), Error> {
        match path {
            Path::Start { rest, .. } if !self.is_first_round => self.follow(rest, prefix, take),
            Path::Start { place, value, rest } => {
                let doubt = self.for_each_value(value, prefix, |run, number, prefix| {
                    run.evaluator.numbers[run.program.state_slots[*place]] = Some(number);
                    run.follow(rest, prefix, take)
                })?;
                doubt.map_or(Ok(()), |doubt| self.emit_doubt(doubt, Some(*place), prefix, take))
            }
            Path::Define { slots, value, rest } => {
                let is_joint = matches!(value.node.kind(), Kind::Joint(..));
                let doubt = self.for_each_value(value, prefix, |run, number, prefix| {
                    if is_joint {
                        run.evaluator.set_outcome(slots.clone(), number);
                    } else {
                        run.evaluator.numbers[slots.start] = Some(number);
                    }
                    run.follow(rest, prefix, take)
                })?;
                let Some(DoubtfulRolls { values, chance, .. }) = doubt else { return Ok(()) };
                self.evaluator.set(slots.start, &Observed::Number(values));
                self.follow(rest, &Prefix { chance: Some(&chance), ..*prefix }, take)
            }
            Path::Case { site, subject, keys, branches } => {
                let doubt = self.for_each_value(subject, prefix, |run, value, prefix| {
                    let branch = keys.branch(keys.section_of(value.into()));
                    run.follow(&branches[branch.ok_or_else(|| no_branch(*site, value.into()))?], prefix, take)
                })?;
                doubt.map_or(Ok(()), |doubt| self.emit_doubt(doubt, None, prefix, take))
            }
            Path::Add { amount, rest } => self.add(amount, rest, prefix, take),
            Path::Again(assignments) => {
                for (next, &slot) in self.next.iter_mut().zip(&self.program.state_slots) {
                    *next = self.evaluator.numbers[slot].expect("the state has plain values");
                }
                self.assign(assignments, prefix, take)
            }
            Path::End => self.emit(Destination::End, prefix, take),
        }
    }

    /// Sets the next state's variables to every combination of their values, and emits a move for each.
    fn assign(
        &mut self,
        assignments: &[StateUpdate],
        prefix: &Prefix<W::Weight>,
        take: &mut impl FnMut(Move<W>),
    ) -> Result<(), Error> {
        let [StateUpdate { place, value }, rest @ ..] = assignments else {
            self.check_counters()?;
            return self.emit(Destination::State(&self.next), prefix, take);
        };
        let next = |run: &mut Self, number, prefix: &Prefix<W::Weight>| {
            run.next[*place] = number;
            run.assign(rest, prefix, take)
        };
        let is_paged = self.program.moved == Some(*place) && matches!(value.fast_path, FastPath::Roll(..));
        let doubt = if is_paged && rest.is_empty() && self.program.counters.is_empty() {
            let drawn = self.draw(value)?;
            // Emit these moves as one batch, unless one is in doubt or adjacent equal values can be merged.
            if drawn.doubt.is_none()
                && prefix.amount.low == prefix.amount.high
                && drawn.values.is_sorted_by(|one, other| one != other)
            {
                let TermValues { roll, values, .. } = drawn;
                let to = Destination::States { state: &self.next, values: &values, chances: &roll.chances };
                self.emit(to, prefix, take)?;
                self.spare_lists.push(values);
                return Ok(());
            }
            self.for_each_drawn(drawn, prefix, next)?
        } else {
            self.for_each_value(value, prefix, next)?
        };
        doubt.map_or(Ok(()), |doubt| self.emit_doubt(doubt, Some(*place), prefix, take))
    }

    /// Fails if the next state differs from this one in counters alone. The same move can then be repeated
    /// for ever, and gives a new state each time.
    fn check_counters(&self) -> Result<(), Error> {
        let Program { counters, state_slots, .. } = self.program;
        if counters.is_empty() || self.is_first_round {
            return Ok(());
        }
        let mut changed = (0..state_slots.len())
            .filter(|&place| self.evaluator.numbers[state_slots[place]] != Some(self.next[place]));
        match changed.clone().next() {
            Some(place) if changed.all(|place| counters.contains(&place)) => Err(self.unbounded(place)),
            _ => Ok(()),
        }
    }

    /// The error for the state variable at `place`, which has infinitely many values.
    fn unbounded(&self, place: usize) -> Error {
        let name = &self.program.state[place].written;
        let estimate = format!("infinitely many states, because nothing bounds {name}");
        Error::past_fixed_limit(estimate, STATE_LIMIT)
    }

    /// Adds `amount` in the way that `self.amounts` prescribes, and goes on with `rest`.
    fn add(
        &mut self,
        amount: &Term,
        rest: &Path,
        prefix: &Prefix<W::Weight>,
        take: &mut impl FnMut(Move<W>),
    ) -> Result<(), Error> {
        let mut go_on = |run: &mut Self, added: Extent, chance: Option<&W::Weight>| {
            let amount = prefix.amount + added;
            amount.value().map_or(Ok(()), |_| check_values(amount))?;
            run.follow(rest, &Prefix { chance, amount }, take)
        };
        match self.amounts {
            Amounts::Ignored => go_on(self, Extent::at(0), prefix.chance),
            Amounts::Moments => {
                let polynomial = self.evaluator.moments(amount)?;
                let terms = polynomial.values.iter().zip(&polynomial.chances);
                terms
                    .take_while(|&(&key, _)| prefix.amount.low + i128::from(key) <= moments::LAST_KEY.into())
                    .try_for_each(|(&key, factor)| {
                        let product = prefix.chance.map(|chance| self.ring.multiply(chance, factor));
                        go_on(self, Extent::at(key), product.as_ref().or(Some(factor)))
                    })
            }
            Amounts::Ends => {
                let mut known = None;
                let doubt = self.for_each_value(amount, prefix, |_, number, _| {
                    known = Some(Extent::at(number).hull(known));
                    Ok(())
                })?;
                let mut ends: Vec<Extent> =
                    known.into_iter().flat_map(|known| [known.low, known.high]).map(Extent::at).collect();
                ends.dedup();
                ends.into_iter()
                    .chain(doubt.map(|doubt| doubt.values))
                    .try_for_each(|added| go_on(self, added, prefix.chance))
            }
            Amounts::Each => {
                let doubt = self.for_each_value(amount, prefix, |run, number, prefix| {
                    go_on(run, Extent::at(number), prefix.chance)
                })?;
                doubt.map_or(Ok(()), |doubt| go_on(self, doubt.values, Some(&doubt.chance)))
            }
        }
    }

    /// Calls `next` for each known value of `term`, merging adjacent equal values. Returns the rolls in
    /// doubt. If those all have the same value, it is passed to `next` instead.
    #[inline(always)]
    fn for_each_value(
        &mut self,
        term: &Term,
        prefix: &Prefix<W::Weight>,
        mut next: impl FnMut(&mut Self, i64, &Prefix<W::Weight>) -> Result<(), Error>,
    ) -> Result<Option<DoubtfulRolls<W::Weight>>, Error> {
        self.nanos += term.nanos;
        if let FastPath::Formula(formula) = &term.fast_path
            && let Some(number) = formula.value(&self.evaluator.numbers)
        {
            return next(self, number, prefix).map(|()| None);
        }
        let drawn = self.draw(term)?;
        self.for_each_drawn(drawn, prefix, next)
    }

    #[inline(always)]
    fn draw(&mut self, term: &Term) -> Result<TermValues<W>, Error> {
        let drawn = self.evaluator.draw(term, self.spare_lists.pop().unwrap_or_default())?;
        self.nanos += DRAW_NANOS + drawn.values.len() as f64 * term.nanos / 4.0;
        Ok(drawn)
    }

    /// As [`Self::for_each_value`], for values that have been drawn.
    #[inline(always)]
    fn for_each_drawn(
        &mut self,
        TermValues { roll, values, doubt }: TermValues<W>,
        prefix: &Prefix<W::Weight>,
        mut next: impl FnMut(&mut Self, i64, &Prefix<W::Weight>) -> Result<(), Error>,
    ) -> Result<Option<DoubtfulRolls<W::Weight>>, Error> {
        let (ring, mut chances) = (self.ring, &roll.chances[..]);
        self.nanos += values.len() as f64 * VALUE_NANOS;
        for equal in values.chunk_by(i64::eq) {
            let (own, later) = chances.split_at(equal.len());
            let sum = (own.len() > 1).then(|| sum_of(ring, own, &W::Weight::clone));
            let chance = sum.as_ref().unwrap_or(&own[0]);
            let product = prefix.chance.map(|before| ring.multiply(before, chance));
            next(self, equal[0], &Prefix { chance: product.as_ref().or(Some(chance)), ..*prefix })?;
            chances = later;
        }
        let doubt = doubt.zip(roll.doubt.as_ref()).map(|(doubted, doubt)| DoubtfulRolls {
            values: doubted,
            chance: prefix
                .chance
                .map_or_else(|| doubt.weight.clone(), |before| ring.multiply(before, &doubt.weight)),
            is_covered: doubted.len() <= values.len() as f64
                && doubted.sums().all(|value| values.contains(&(value as i64))),
        });
        self.spare_lists.push(values);
        match doubt {
            Some(doubt) if let Some(number) = only_face(doubt.values) => {
                next(self, number, &Prefix { chance: Some(&doubt.chance), ..*prefix }).map(|()| None)
            }
            doubt => Ok(doubt),
        }
    }

    /// Emits a move to an unknown destination. The doubt is in the value of the state variable at `place`, or
    /// in a condition if `place` is `None`.
    fn emit_doubt(
        &mut self,
        doubt: DoubtfulRolls<W::Weight>,
        place: Option<usize>,
        prefix: &Prefix<W::Weight>,
        take: &mut impl FnMut(Move<W>),
    ) -> Result<(), Error> {
        if let Some(place) = place.filter(|_| !doubt.values.is_closed()) {
            return Err(self.unbounded(place));
        }
        self.may_leave_chain |= !doubt.is_covered && !self.program.state.is_empty();
        let rest = if self.amounts == Amounts::Moments { Extent::at(0) } else { self.program.unknown_rest };
        let prefix = Prefix { chance: Some(&doubt.chance), amount: prefix.amount + rest };
        self.emit(Destination::Doubt, &prefix, take)
    }

    #[inline(always)]
    fn emit(
        &self,
        to: Destination<W>,
        prefix: &Prefix<W::Weight>,
        take: &mut impl FnMut(Move<W>),
    ) -> Result<(), Error> {
        take(Move { to, amount: prefix.amount, chance: prefix.chance.unwrap_or(&self.one) });
        Ok(())
    }
}

/// The rolls of a term that are in doubt.
struct DoubtfulRolls<Weight> {
    values: Extent,
    /// Their chance, times that of the round's earlier rolls.
    chance: Weight,
    /// Whether every value in `values` is also made by some known roll.
    is_covered: bool,
}

impl<W: ChanceField> Round<W> for Interpreter<'_, W> {
    fn moves(&mut self, state: Option<&[i64]>, take: &mut impl FnMut(Move<W>)) -> Result<f64, Error> {
        (self.is_first_round, self.nanos) = (state.is_none(), 0.0);
        for (&slot, &value) in self.program.state_slots.iter().zip(state.unwrap_or_default()) {
            self.evaluator.numbers[slot] = Some(value);
        }
        let program = self.program;
        self.follow(&program.path, &Prefix { chance: None, amount: Extent::at(0) }, take).map(|()| self.nanos)
    }

    fn never_ends(&self, state: &[i64]) -> Error {
        let value = |(name, value): (&StateName, &i64)| format!("{}={value}", name.written);
        let values: Vec<String> = self.program.state.iter().zip(state).map(value).collect();
        let from = if values.is_empty() { "" } else { " once it reaches " };
        fault(self.program.site, &format!("this loop never ends{from}{}", values.join(", ")))
    }
}
