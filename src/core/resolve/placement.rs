//! Places the definitions of a region, each at the smallest subtree that holds all uses of its name.
//!
//! The body of a definition is evaluated once for each value of the name, so nested definitions multiply the
//! work. Once placed, a chain of names, each used only by the next, takes one small step per name. The
//! definitions are first sorted by their first use, so the tree does not depend on their written order.

use super::Resolver;
use super::joint::gather;
use crate::core::facts::may_fault;
use crate::core::tree::{Binder, Definition, Kind, Link, NameId, Number, Operator, PoolNode, Reader, Role};

/// The limit on the tree's height when a definition is moved, because every pass over the tree recurses.
const MOST_HEIGHT: usize = 200;

/// A definition that is not in the tree yet.
pub enum Unplaced {
    Number(Definition),
    Pool {
        name: NameId,
        /// The node that reads the pool's hand, and so holds its arguments.
        whole: Number,
        /// The pools with which this one is read, itself included. Empty if its dice are never read.
        partners: Vec<NameId>,
    },
}

impl Unplaced {
    pub fn pool(name: NameId, pool: PoolNode) -> Self {
        Self::Pool { name, whole: pool.hand(), partners: Vec::new() }
    }

    pub fn names(&self) -> &[NameId] {
        match self {
            Self::Number(definition) => definition.binder.names(),
            Self::Pool { name, .. } => std::slice::from_ref(name),
        }
    }

    pub fn value(&self) -> &Number {
        let (Self::Number(Definition { value, .. }) | Self::Pool { whole: value, .. }) = self;
        value
    }
}

/// The pool whose hand `whole` reads.
pub fn pool_of(whole: &Number) -> &PoolNode {
    let Kind::Read(_, hand) = whole.kind() else { unreachable!("it reads the pool's hand") };
    &hand[0].pool
}

impl Resolver<'_> {
    /// Records that the dice of these `pools` are read together, and so are those that they are made of.
    pub(super) fn note_reading(&mut self, pools: &[NameId]) {
        let mut inner = Vec::new();
        for entry in &mut self.unplaced {
            if let Unplaced::Pool { name, whole, partners } = entry
                && pools.contains(name)
            {
                inner.extend(partners.is_empty().then(|| pool_of(whole).named_pools()));
                for partner in pools {
                    partners.extend((!partners.contains(partner)).then_some(partner));
                }
            }
        }
        inner.iter().for_each(|pools| self.note_reading(pools));
    }

    /// Places the definitions from the index `first` on in `result`.
    pub(super) fn place(&mut self, first: usize, result: Number) -> Number {
        if self.unplaced.len() == first {
            return result;
        }
        let mut entries: Vec<Unplaced> = Vec::new();
        for mut entry in self.unplaced.split_off(first) {
            // A pool whose dice are never read is just its total.
            if let Unplaced::Pool { name, whole, partners } = &entry
                && partners.is_empty()
            {
                let value = pool_of(whole).clone().read(Reader::Total).into();
                entry = Unplaced::Number(Definition { binder: Binder::Name(*name), value });
            }
            // A pool that merely selects from outer pools is left to their region, and joins their joint.
            let is_selection = matches!(&entry, Unplaced::Pool { whole, .. } if !whole.traits().has_dice);
            let uses_region = |value: &Number| {
                value.uses_any(&self.faces) || entries.iter().any(|entry| value.uses_any(entry.names()))
            };
            if is_selection && !uses_region(entry.value()) && !may_fault(entry.value()) {
                self.unplaced.push(entry);
            } else {
                entries.push(entry);
            }
        }
        let mut sorted = Vec::new();
        sort_by_use(&result, &mut entries, &mut sorted);
        let (definitions, result) = gather(sorted.into_iter().chain(entries).collect(), result);
        // A joint reports the fault of a reading only where the reading's name is used.
        let fallible = definitions
            .iter()
            .filter(|joint| matches!(joint.binder, Binder::Outcome(_)) && may_fault(&joint.value));
        let fallible: Vec<NameId> = fallible.flat_map(|joint| joint.binder.names()).copied().collect();
        definitions.into_iter().rev().fold(result, |body, definition| match definition.binder {
            Binder::State(_) => Kind::Let(definition, body).into(),
            Binder::Name(_) if !body.uses_any(definition.binder.names()) => beside(body, definition.value),
            _ => {
                let room = MOST_HEIGHT.saturating_sub(definition.value.traits().height);
                sink(&definition, &body, room, &fallible)
            }
        })
    }
}

/// Moves the `entries` that `node` needs to `sorted`, each after those that it needs in turn.
fn sort_by_use(node: &Number, entries: &mut Vec<Unplaced>, sorted: &mut Vec<Unplaced>) {
    for name in node.names() {
        if let Some(place) = entries.iter().position(|entry| entry.names().contains(name)) {
            let entry = entries.remove(place);
            sort_by_use(entry.value(), entries, sorted);
            sorted.push(entry);
        }
    }
}

/// `node + ignored*0`. The dice of `ignored` still multiply the counts, and its faults are still faults.
fn beside(node: Number, ignored: Number) -> Number {
    let blank = Kind::Chain(ignored, vec![Link::new(Operator::Times, Number::constant(0))]);
    Kind::Chain(node, vec![Link::new(Operator::Plus, blank.into())]).into()
}

/// Inserts `definition` into `node`, at most `room` levels down. A single use is replaced by the value. Using
/// one of the `fallible` names may be a fault.
fn sink(definition: &Definition, node: &Number, room: usize, fallible: &[NameId]) -> Number {
    let (names, mut kind) = (definition.binder.names(), node.kind().clone());
    if let (Kind::Name(_), Binder::Name(_)) = (&kind, &definition.binder) {
        return definition.value.clone();
    }
    let mut uses = Vec::new();
    kind.each_own_name(&mut |name| uses.extend(names.contains(&name).then_some(Role::Rule)));
    kind.each_child(&mut |child, role| uses.extend(child.uses_any(names).then_some(role)));
    let inside = || {
        let place = |child: &Number| sink(definition, child, room - 1, fallible);
        node.map_children(|child, _| if child.uses_any(names) { place(child) } else { child.clone() })
    };
    match uses[..] {
        _ if room == 0 => {}
        [Role::Operand] if let Some(placed) = Some(inside()).filter(keeps_its_joint) => return placed,
        [Role::Branch] if !definition.value.uses_any(fallible) && !may_fault(&definition.value) => {
            return inside();
        }
        // A fault counts even if the branch is not taken.
        [Role::Branch] if !node.traits().goes_again => return beside(inside(), definition.value.clone()),
        _ if let Some(terms) = node.terms().filter(|terms| uses.len() < terms.len()) => {
            let (using, mut others): (Vec<Link>, _) =
                terms.into_iter().partition(|term| term.operand.uses_any(names));
            others.push(Link::new(Operator::Plus, Kind::Let(definition.clone(), Number::sum(using)).into()));
            return Number::sum(others);
        }
        _ => {}
    }
    Kind::Let(definition.clone(), node.clone()).into()
}

/// The names of an outcome get their meaning from a joint, so no definition may come between the two.
fn keeps_its_joint(node: &Number) -> bool {
    let Kind::Let(Definition { binder: Binder::Outcome(_), value }, _) = node.kind() else { return true };
    matches!(value.kind(), Kind::Joint(..))
}
