//! Gathers all readings of a named pool in one [joint](Kind::Joint), which rolls the pool once. Each reading
//! is replaced by a name that the joint defines.
//!
//! Pools that share dice, or are read together, go into the same joint. A reading can be gathered only if its
//! arguments are known where the pool is rolled, or follow from other readings. Otherwise the joint reads the
//! pool's whole hand, and the reading stays in place.

use rustc_hash::FxHashMap;

use super::placement::{Unplaced, pool_of};
use crate::core::facts::may_fault;
use crate::core::tree::{
    Binder, Definition, Kind, Link, NameId, NamedPool, NamedSum, Number, Operator, PoolNode, Reader, Reading,
    Role,
};

/// The most nodes in a formula that is substituted for a name.
const LARGEST_FORMULA: usize = 64;

/// One joint that is being built.
#[derive(Default)]
struct Gathering {
    pools: Vec<NamedPool>,
    /// The names of `pools`.
    members: Vec<NameId>,
    sums: Vec<NamedSum>,
    /// The name of each sum that rolls no dice of its own, by its terms as they were resolved.
    shared: FxHashMap<Vec<Link>, NameId>,
    /// The names that are defined only after the joint.
    later: Vec<NameId>,
    /// The formulas of those `later` names that are plain arithmetic on other names.
    formulas: FxHashMap<NameId, Number>,
    /// Whether some gathered reading could fail in a roll that never uses it, as in a branch not taken.
    may_fault_unused: bool,
    /// The same, for the joints before this one.
    may_use_a_fault: bool,
    /// The members that hold the dice of an `each`.
    scored: Vec<NameId>,
    /// The pools that are made of members, but only once some reading is known. Each use spells them out.
    derived: Vec<NamedPool>,
}

/// Replaces the pools among `entries` by joints, and their readings there and in `result` by names.
pub fn gather(mut entries: Vec<Unplaced>, mut result: Number) -> (Vec<Definition>, Number) {
    let mut may_use_a_fault = false;
    while let Some(first) = entries.iter().position(|entry| matches!(entry, Unplaced::Pool { .. })) {
        let (mut joint, mut late) = (Gathering { may_use_a_fault, ..Gathering::default() }, Vec::new());
        for mut entry in entries.split_off(first) {
            let (Unplaced::Number(Definition { value, .. }) | Unplaced::Pool { whole: value, .. }) =
                &mut entry;
            *value = joint.spelled_out(value);
            if joint.takes(&entry) || joint.derives(&entry) {
                continue;
            } else if entry.value().uses_any(&joint.members) || entry.value().uses_any(&joint.later) {
                late.push(joint.rewrite_entry(entry));
            } else {
                entries.push(entry);
            }
        }
        result = joint.rewrite(&joint.spelled_out(&result), Role::Operand);
        may_use_a_fault |= joint.may_fault_unused;
        let rest: Vec<&Number> = late.iter().map(Unplaced::value).chain([&result]).collect();
        entries.push(Unplaced::Number(joint.finish(&rest)));
        entries.extend(late);
    }
    let definition = |entry| if let Unplaced::Number(definition) = entry { Some(definition) } else { None };
    (entries.into_iter().filter_map(definition).collect(), result)
}

impl Gathering {
    /// Adds `entry` to the joint's pools, if it belongs there and its arguments are known in time.
    fn takes(&mut self, entry: &Unplaced) -> bool {
        let Unplaced::Pool { name, whole, partners } = entry else { return false };
        let belongs = self.members.is_empty()
            || whole.uses_any(&self.members)
            || partners.iter().any(|partner| self.members.contains(partner));
        let is_taken = belongs && self.is_in_time(whole);
        if is_taken {
            self.scored.extend(self.has_each(whole).then_some(name));
            self.members.push(*name);
            self.pools.push(NamedPool { name: *name, pool: pool_of(whole).clone() });
        }
        is_taken
    }

    /// Adds `entry` to the derived pools, if it is small, rolls nothing and has no fault.
    fn derives(&mut self, entry: &Unplaced) -> bool {
        let Unplaced::Pool { name, whole, .. } = entry else { return false };
        let is_small = !whole.traits().has_dice && whole.traits().size <= LARGEST_FORMULA;
        let is_derived = is_small && whole.uses_any(&self.members) && !may_fault(whole);
        self.derived.extend(is_derived.then(|| NamedPool { name: *name, pool: pool_of(whole).clone() }));
        is_derived
    }

    /// Replaces the names of the derived pools by those pools.
    fn spelled_out(&self, node: &Number) -> Number {
        let derived = |name: &NameId| {
            self.derived.iter().find(|named| named.name == *name).map(|named| named.pool.clone())
        };
        match (node.kind(), node.names().iter().find_map(derived)) {
            (_, None) => node.clone(),
            (Kind::Name(_), Some(pool)) => pool.read(Reader::Total).into(),
            _ => {
                let mut kind = node.map_children(|child, _| self.spelled_out(child)).kind().clone();
                kind.each_pool(&mut |part| {
                    if let PoolNode::Name(name) = part
                        && let Some(pool) = derived(name)
                    {
                        *part = pool;
                    }
                });
                kind.into()
            }
        }
    }

    fn has_each(&self, reading: &Number) -> bool {
        reading.uses_any(&self.scored) || !reading.kind().clone().face_names().is_empty()
    }

    /// Whether the reading `node` needs nothing that is known only after the joint.
    fn is_in_time(&self, node: &Number) -> bool {
        let mut is_in_time = !node.uses_any(&self.later);
        node.kind().clone().each_child(&mut |argument, _| is_in_time &= !argument.uses_any(&self.members));
        is_in_time
    }

    fn rewrite_entry(&mut self, entry: Unplaced) -> Unplaced {
        match entry {
            Unplaced::Number(definition) => {
                Unplaced::Number(self.rewrite_definition(&definition, Role::Operand))
            }
            Unplaced::Pool { name, whole, partners } => {
                self.later.push(name);
                Unplaced::Pool { name, whole: self.rewrite_children(&whole, Role::Operand), partners }
            }
        }
    }

    fn rewrite_definition(&mut self, Definition { binder, value }: &Definition, role: Role) -> Definition {
        let value = self.rewrite(value, if let Binder::State(_) = binder { Role::Branch } else { role });
        if let Binder::Name(name) = binder
            && !value.traits().has_dice
            && !value.uses_any(&self.members)
        {
            let formula = self.expanded(&value);
            self.formulas.extend((formula.traits().size <= LARGEST_FORMULA).then_some((*name, formula)));
        }
        self.later.extend(binder.names());
        Definition { binder: binder.clone(), value }
    }

    /// Replaces the readings in `node` that can be gathered. `role` says how often `node` is evaluated for
    /// each roll of the pools.
    fn rewrite(&mut self, node: &Number, role: Role) -> Number {
        match node.kind() {
            _ if !node.uses_any(&self.members) => node.clone(),
            Kind::Name(_) | Kind::Read(..) => {
                self.rewrite_sum(vec![Link::new(Operator::Plus, node.clone())], role)
            }
            Kind::Let(definition, body) => {
                Kind::Let(self.rewrite_definition(definition, role), self.rewrite(body, role)).into()
            }
            _ if let Some(terms) = node.terms() => self.rewrite_sum(terms, role),
            _ => self.rewrite_children(node, role),
        }
    }

    fn rewrite_children(&mut self, node: &Number, role: Role) -> Number {
        self.later.extend(node.kind().clone().face_names());
        match node.kind() {
            Kind::Read(pools, _) => self.later.extend(pools.iter().map(|pool| pool.name)),
            Kind::Joint(pools, sums) => {
                self.later.extend(pools.iter().map(|pool| pool.name).chain(sums.iter().map(|sum| sum.name)));
            }
            _ => {}
        }
        node.map_children(|child, own| self.rewrite(child, if own == Role::Operand { role } else { own }))
    }

    /// Rewrites the terms of a sum. Its totals, keeps and counts are merged, as their sum has fewer outcomes
    /// than their tuple.
    fn rewrite_sum(&mut self, terms: Vec<Link>, role: Role) -> Number {
        let (mut others, mut merged) = (Vec::new(), Vec::new());
        let mut times: FxHashMap<Number, usize> = FxHashMap::default();
        terms.iter().for_each(|term| *times.entry(term.operand.clone()).or_default() += 1);
        for term in terms {
            // A repeated reading gets one name, so that the facts see it cancel.
            let is_single = times[&term.operand] == 1 || term.operand.traits().has_dice;
            match self.gathered(&term.operand, role) {
                Ok(reading)
                    if is_single && matches!(reading.reader, Reader::Total | Reader::Successes(_)) =>
                {
                    merged.push((term, reading));
                }
                Ok(reading) => others.push(self.named_sum(vec![(term, reading)])),
                Err(operand) => others.push(Link { operand, ..term }),
            }
        }
        others.extend((!merged.is_empty()).then(|| self.named_sum(merged)));
        Number::sum(others)
    }

    /// The reading that the joint takes over from `node`, or else the rewritten node.
    fn gathered(&mut self, node: &Number, role: Role) -> Result<Reading, Number> {
        match node.kind() {
            Kind::Name(name) if self.members.contains(name) => {
                return Ok(Reading { pool: PoolNode::Name(*name), reader: Reader::Total, sign: 1 });
            }
            Kind::Read(..) if node.uses_any(&self.members) => {}
            _ => return Err(self.rewrite(node, role)),
        }
        let rewritten = self.rewrite_children(node, role);
        let expanded = self.expanded(&rewritten);
        let uses_sums = self.sums.iter().any(|sum| expanded.uses_any(&[sum.name]));
        // Dice of its own must be rolled exactly once, and before any reading is known.
        let can_roll = !expanded.traits().has_dice || (role == Role::Operand && !uses_sums);
        // The sweep fails at any fault of an `each`, even in a roll that does not use it.
        let may_fail_early = || {
            role != Role::Operand
                && self.has_each(&expanded)
                && (self.may_use_a_fault || self.may_fault_unused || may_fault(&expanded))
        };
        match expanded.kind() {
            Kind::Read(pools, readings)
                if let ([], [reading]) = (&pools[..], &readings[..])
                    && expanded.uses_any(&self.members)
                    && can_roll
                    && !may_fail_early()
                    && self.is_in_time(&expanded) =>
            {
                self.may_fault_unused |= role != Role::Operand && may_fault(&expanded);
                Ok(reading.clone())
            }
            _ => Err(rewritten),
        }
    }

    /// Replaces names by their formulas.
    fn expanded(&self, node: &Number) -> Number {
        match node.kind() {
            _ if !node.names().iter().any(|name| self.formulas.contains_key(name)) => node.clone(),
            Kind::Name(name) => self.formulas[name].clone(),
            _ => node.map_children(|child, _| self.expanded(child)),
        }
    }

    /// The term that stands for the sum of `terms`, which is added to the joint if it is new.
    fn named_sum(&mut self, terms: Vec<(Link, Reading)>) -> Link {
        // A single reading leaves its sign outside, so that it is shared whether it is added or subtracted.
        let operator = if let [(only, _)] = &terms[..] { only.operator } else { Operator::Plus };
        let signed = |(term, reading): (Link, Reading)| {
            let (operator, sign) =
                if term.operator == operator { (Operator::Plus, 1) } else { (Operator::Minus, -1) };
            (Link { operator, ..term }, Reading { sign: sign * reading.sign, ..reading })
        };
        let (terms, readings): (Vec<Link>, Vec<Reading>) = terms.into_iter().map(signed).unzip();
        let name = self.shared.get(&terms).copied().unwrap_or_else(|| {
            let name = NameId::fresh();
            self.sums.push(NamedSum { name, readings });
            if !terms.iter().any(|term| term.operand.traits().has_dice) {
                self.shared.insert(terms, name);
            }
            name
        });
        Link::new(operator, Kind::Name(name).into())
    }

    /// The definition of the joint. Each pool that the `rest` still mentions gets a hand.
    fn finish(mut self, rest: &[&Number]) -> Definition {
        for &name in self.members.iter().filter(|&&name| rest.iter().any(|node| node.uses_any(&[name]))) {
            let hand = Reading { pool: PoolNode::Name(name), reader: Reader::Hand, sign: 1 };
            self.sums.push(NamedSum { name, readings: vec![hand] });
        }
        let [NamedSum { name, readings }] = &self.sums[..] else { return self.into_outcome() };
        if self.may_fault_unused || self.members.contains(name) {
            return self.into_outcome();
        }
        // A single sum is an ordinary number, and a pool that is read once needs no name.
        let value = match (&self.pools[..], &readings[..]) {
            ([named], [Reading { pool, reader, sign: 1 }]) if pool.named_pools() == [named.name] => {
                let (mut pool, mention) = (pool.clone(), PoolNode::Name(named.name));
                pool.each_part(&mut |part| {
                    if *part == mention {
                        part.clone_from(&named.pool)
                    }
                });
                pool.read(reader.clone())
            }
            _ => Kind::Read(self.pools, readings.clone()),
        };
        Definition { binder: Binder::Name(*name), value: value.into() }
    }

    fn into_outcome(self) -> Definition {
        let binder = Binder::Outcome(self.sums.iter().map(|sum| sum.name).collect());
        Definition { binder, value: Kind::Joint(self.pools, self.sums).into() }
    }
}
