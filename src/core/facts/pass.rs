//! The facts of names, operators and functions.

use rustc_hash::FxHashMap;

use super::affine::{Affine, Constraint};
use super::loops::{Explorer, StateBounds};
use super::pool::PoolFacts;
use super::risks::{Fault, NextValue, Risk, Risks};
use super::{Extent, Facts, Growth, Selected, ending};
use crate::core::tree::{
    Argument, Assignment, Binder, Definition, Kind, NameId, Number, Operator, Selection, Site,
};

/// A name's values beyond ±`FAR_OUT` are analysed separately, which shows that `r*(r<9)` is bounded.
const FAR_OUT: i128 = 1 << 40;
/// The most nested names that are analysed case by case. Each multiplies the work.
pub const MOST_NAMES_BY_CASES: usize = 3;

pub struct Pass<'a> {
    pub(super) scope: Vec<NameFacts>,
    /// The constraints from the conditions around the current node.
    pub(super) constraints: Vec<Constraint>,
    pub(super) names_by_cases: usize,
    /// The number of nodes around the current one, itself included.
    depth: usize,
    pub(super) risks: Risks,
    /// How many more nested loops may be analysed for their [ending](super::ending).
    pub(super) loops_to_prove: usize,
    /// The length of the scope at the start of the innermost loop.
    pub(super) outer_names: usize,
    pub(super) explorer: Explorer<'a>,
    /// Bounds on each state name of a loop, over all rounds.
    pub(super) state: FxHashMap<NameId, StateBounds>,
}

pub(super) struct NameFacts {
    pub name: NameId,
    pub value: Facts,
    /// The facts of the name's dice, if it names a pool whose dice are known.
    pub dice: Option<PoolFacts>,
}

impl<'a> Pass<'a> {
    /// A pass over `node`, given bounds on its free `names`.
    pub fn new(node: &Number, names: impl Fn(NameId) -> Extent, explorer: Explorer<'a>) -> Self {
        let free = |&name: &NameId| NameFacts { name, value: Facts::within(names(name)), dice: None };
        Self {
            scope: node.names().iter().map(free).collect(),
            constraints: Vec::new(),
            names_by_cases: 0,
            depth: 0,
            risks: Risks::default(),
            loops_to_prove: 0,
            outer_names: 0,
            explorer,
            state: FxHashMap::default(),
        }
    }

    fn name(&self, name: NameId) -> Facts {
        let place = self.place_of(name);
        let value = self.scope[place].value.clone();
        let form = value.extent.value().is_none().then(|| Affine::of_name(place));
        self.with_form(value, form)
    }

    pub fn node(&mut self, node: &Number) -> Facts {
        self.depth += 1;
        let facts = match node.kind() {
            Kind::Constant(number) => number_facts((*number).into()),
            Kind::Name(name) => self.name(*name),
            Kind::Roll(roll) => self.roll(roll),
            Kind::Read(pools, readings) => self.joint(pools, &[], |pass| pass.readings(readings)),
            Kind::Joint(pools, sums) => {
                self.joint(pools, sums, |_| Facts::within(Extent::new(0, u64::MAX.into())))
            }
            Kind::Loop(looping) => self.looping(node, looping),
            Kind::Again(assignments) => {
                let next = assignments.iter().map(|set| self.next_value(set)).collect();
                self.risks.moves.push(next);
                number_facts(0)
            }
            Kind::Chain(first, links) => links.iter().fold(self.node(first), |left, link| {
                let right = self.node(&link.operand);
                if link.operator.divides() {
                    self.forbid(&right, Extent::at(0), link.site, Fault::ZeroDivisor);
                    // Facts hold for the rolls without a fault. If there are none, any bounds do.
                    if right.extent == Extent::at(0) {
                        return right;
                    }
                }
                self.apply(left, link.operator, right)
            }),
            Kind::Case(case) => self.branches(case),
            Kind::Let(definition, body) => match definition.value.kind() {
                Kind::Joint(pools, sums) => self.joint(pools, sums, |pass| pass.node(body)),
                _ => self.definition(definition, body),
            },
        };
        self.depth -= 1;
        facts
    }

    fn next_value(&mut self, Assignment { name, value }: &Assignment) -> NextValue {
        let (next, now, place) = (self.node(value), self.name(*name), self.place_of(*name));
        // An outer name is the same in every round, so it only shifts a limit.
        let varying = |place: usize| {
            if place < self.outer_names { Extent::at(0) } else { self.scope[place].value.extent }
        };
        let limits = self.constraints.iter().map(|known| known.limits(place, varying));
        let is_limited =
            limits.fold(now.extent.closed_ends(), |all, one| [all[0] || one[0], all[1] || one[1]]);
        let (extent, growth, mut step) =
            (next.extent, next.growth, self.apply(next, Operator::Minus, now).extent);
        // A second pass over nested loops would multiply the work.
        if !value.traits().has_loops {
            step = step.clamped(self.node(&ending::step(value, *name)).extent);
        }
        NextValue { name: *name, value: extent, growth, step, is_limited }
    }

    pub(super) fn named(&self, name: NameId) -> &NameFacts {
        &self.scope[self.place_of(name)]
    }

    fn place_of(&self, name: NameId) -> usize {
        self.scope.iter().rposition(|named| named.name == name).expect("each name is defined")
    }

    /// Whether one more name may be analysed case by case. The result must be passed to [`Self::end_cases`].
    pub(super) fn start_cases(&mut self) -> bool {
        let is_allowed = self.names_by_cases < MOST_NAMES_BY_CASES;
        self.names_by_cases += usize::from(is_allowed);
        is_allowed
    }

    pub(super) fn end_cases(&mut self, was_allowed: bool) {
        self.names_by_cases -= usize::from(was_allowed);
    }

    /// Analyses one case of what has been analysed as a whole. A witness need not be a value, so what it
    /// suggests of faults is ignored.
    pub(super) fn case<T>(&mut self, analyse: impl FnOnce(&mut Self) -> T) -> T {
        let risks = std::mem::take(&mut self.risks);
        let facts = analyse(self);
        self.risks = risks;
        facts
    }

    /// What `selection` keeps of a pool with `rolled` dice.
    pub(super) fn selected(&mut self, selection: &Selection, rolled: &Facts) -> Selected {
        let mut amount = |amount: &Argument| self.at_least(0, amount, Fault::NegativeKeep);
        match selection {
            Selection::Keep(end, kept) => Selected::Keep(*end, amount(kept).extent),
            Selection::Drop { highest, lowest } => {
                let dropped = [amount(highest), amount(lowest)];
                let selected = Selected::Drop { highest: dropped[0].extent, lowest: dropped[1].extent };
                let left = dropped
                    .into_iter()
                    .fold(rolled.clone(), |left, dropped| self.apply(left, Operator::Minus, dropped));
                self.forbid(&left, Extent::at_most(-1), highest.site, Fault::TooManyDropped);
                selected
            }
        }
    }

    /// The facts of an `argument` that is a `fault` if it is below `least`.
    pub(super) fn at_least(&mut self, least: i128, argument: &Argument, fault: Fault) -> Facts {
        let value = self.node(&argument.value);
        self.forbid(&value, Extent::at_most(least - 1), argument.site, fault);
        value.narrowed(Extent::at_least(least))
    }

    fn forbid(&mut self, value: &Facts, forbidden: Extent, site: Site, fault: Fault) {
        self.suspect(value.possible(forbidden).is_some(), site, fault);
    }

    /// Notes a fault, if it `is_possible`.
    pub(super) fn suspect(&mut self, is_possible: bool, site: Site, fault: Fault) {
        let risk = is_possible.then_some(Risk { site, fault });
        self.risks.any = self.risks.any.or(risk);
        self.risks.own = self.risks.own.or(risk.filter(|_| self.depth == 1));
    }

    /// Attaches the affine `form` to `value`, and tightens the bounds with it.
    fn with_form(&self, value: Facts, form: Option<Affine>) -> Facts {
        let Some(form) = form else { return value };
        let bounds = form.extent(|place| self.scope[place].value.extent, &self.constraints);
        Facts { form: Some(form), ..value }.narrowed(bounds)
    }

    fn negated(&self, value: Facts) -> Facts {
        self.apply(value, Operator::Times, number_facts(-1))
    }

    pub(super) fn apply(&self, left: Facts, operator: Operator, right: Facts) -> Facts {
        let lattice = left.lattice.apply(operator, right.lattice);
        match operator {
            Operator::Compare(comparison) => {
                let difference = self.apply(left, Operator::Minus, right);
                difference.map(|difference| difference.compared(comparison, Extent::at(0)))
            }
            Operator::Distance => match self.apply(left, Operator::Minus, right) {
                difference if difference.extent.low >= 0 => difference,
                difference if difference.extent.high <= 0 => self.negated(difference),
                difference => Facts { lattice, ..difference.map(Extent::abs) },
            },
            Operator::Max => self.larger(left, right),
            Operator::Min => self.negated(self.larger(self.negated(left), self.negated(right))),
            _ => {
                let growth = if operator == Operator::Times { Growth::times } else { Growth::plus };
                let growth = growth(left.growth, right.growth);
                let value = left.zip(&right, |left, right| left.apply(operator, right), lattice, growth);
                let is_named = left.form.is_some() || right.form.is_some();
                self.with_form(value, is_named.then(|| joined_form(left, operator, right)).flatten())
            }
        }
    }

    fn larger(&self, left: Facts, right: Facts) -> Facts {
        let growth = left.growth.plus(right.growth);
        match self.apply(left.clone(), Operator::Minus, right.clone()).extent {
            Extent { low: 0.., .. } => Facts { growth: left.growth.after(right.growth), ..left },
            Extent { high: ..=0, .. } => Facts { growth: right.growth.after(left.growth), ..right },
            _ => left.zip(&right, Extent::larger, left.lattice.or(right.lattice), growth),
        }
    }

    fn definition(&mut self, Definition { binder, value }: &Definition, body: &Number) -> Facts {
        let (name, mut value) = (binder.names()[0], self.node(value));
        if let Binder::State(name) = binder {
            self.risks.starts.push((*name, value.extent));
            value = value.as_state(self.state.get(name).copied());
        }
        let is_by_cases = value.extent.value().is_none() && self.start_cases();
        let given = |pass: &mut Self, extent: Extent| {
            let value = Facts::new(extent, [], value.lattice, value.growth.given());
            pass.scope.push(NameFacts { name, value, dice: None });
            let body = pass.node(body);
            pass.scope.pop();
            body
        };
        let Facts { mut extent, witnesses, lattice, growth, .. } = given(self, value.extent);
        let mut witnesses = witnesses.to_vec();
        let mut case = |extent: Extent| self.case(|pass| given(pass, extent));
        if is_by_cases {
            witnesses.extend(value.witnesses.into_iter().flat_map(|witness| case(witness).witnesses));
        }
        if is_by_cases && !extent.is_closed() {
            let near = Extent::new(-FAR_OUT, FAR_OUT);
            let parts = value.extent.outside(near).into_iter().chain([value.extent.overlap(near)]);
            extent =
                extent.clamped(Extent::hull_of(parts.map(|part| Some(case(part?).extent))).unwrap_or(extent));
        }
        self.end_cases(is_by_cases);
        Facts::new(extent, witnesses, lattice, growth.after(value.growth))
    }
}

pub fn number_facts(number: i128) -> Facts {
    Facts::within(Extent::at(number))
}

/// The affine form of a binary operation; `None` if the operation is not linear.
fn joined_form(left: Facts, operator: Operator, right: Facts) -> Option<Affine> {
    let form = |value: Facts| value.form.unwrap_or(Affine::of_values(value.extent));
    match (left.extent.value(), operator, right.extent.value()) {
        (_, Operator::Plus, _) => form(left).plus(form(right)),
        (_, Operator::Minus, _) => form(left).plus(form(right).times(-1)?),
        (_, Operator::Times, Some(factor)) => form(left).times(factor),
        (Some(factor), Operator::Times, _) => form(right).times(factor),
        (_, Operator::Divide, Some(divisor)) if divisor != 0 => {
            form(left).times(divisor.signum())?.quotient(divisor.abs())
        }
        _ => None,
    }
}
