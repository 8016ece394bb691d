//! The resolved tree: what a roll means, apart from how it was written.
//!
//! It has no brackets, no text and one kind of operator. Names are ids, and numbers and pools are different
//! types. Nodes are immutable and shared.

mod arguments;
mod case;
mod children;
mod dice;
mod operator;

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

pub use case::{Case, Keys};
pub use children::Role;
pub use dice::{
    Clamp, EachRule, Explosion, Extra, Faces, Item, NamedPool, NamedSum, PoolNode, Reader, Reading, Reroll,
    Roll, Scoring, Selection, SuccessTests, Test,
};
pub use operator::{Comparison, Operator};

/// One definition. No two definitions share an id, so moving one never shadows another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameId(u64);

/// The number of characters before a part of the text. It serves only messages, so all sites are equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site(pub usize);

/// A node whose value is a number. The handle is the node's id: it compares and hashes by identity, and the
/// resolver gives equal nodes one handle. Each occurrence of a node rolls its own dice.
#[derive(Clone)]
pub struct Number(Arc<Subtree>);

struct Subtree {
    kind: Kind,
    /// The free names, in the order of their first use.
    names: Vec<NameId>,
    traits: Traits,
    is_repeated: AtomicBool,
}

/// What holds of a whole subtree.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub has_dice: bool,
    pub has_loops: bool,
    /// Whether something can add without end: `!`, `!!`, or a loop whose rounds add up.
    pub is_endless: bool,
    /// Whether it holds an `again` of the enclosing loop.
    pub goes_again: bool,
    /// Whether such an `again` is a term of a sum.
    pub adds_and_goes_again: bool,
    /// The number of nodes.
    pub size: usize,
    /// The number of nodes, if only the largest branch of each `case` is counted.
    pub size_of_path: usize,
    pub height: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(i64),
    /// The value of a name. For a pool, that is the sum of its dice.
    Name(NameId),
    /// Operations that are applied from the left. A list keeps a long sum from making the tree deep. The
    /// operators of one chain are `+` and `-`, or `*` and `//`, or all the same.
    Chain(Number, Vec<Link>),
    Case(Case),
    Let(Definition, Number),
    Roll(Box<Roll>),
    /// The sum of some readings, which may share these named pools.
    Read(Vec<NamedPool>, Vec<Reading>),
    /// A *joint*: named pools with all their readings, which depend on the same dice. Its value is the number
    /// of an outcome, which holds a value for each sum. A sum's arguments may use the names of earlier sums.
    Joint(Vec<NamedPool>, Vec<NamedSum>),
    Loop(Loop),
    /// Starts the next round of the nearest loop, with these new values of its state.
    Again(Vec<Assignment>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Link {
    pub operator: Operator,
    pub operand: Number,
    pub site: Site,
}

/// A number, and where to point if its value is out of range.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Argument {
    pub value: Number,
    pub site: Site,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Definition {
    pub binder: Binder,
    pub value: Number,
}

/// What a definition's value is bound to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Binder {
    Name(NameId),
    /// A name that an `again` sets. The definition gives only its first value.
    State(NameId),
    /// The names of a joint's sums.
    Outcome(Arc<[NameId]>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Loop {
    pub site: Site,
    pub body: Number,
    pub state: Vec<StateName>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StateName {
    pub name: NameId,
    /// The name as the user wrote it, for messages.
    pub written: Arc<str>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Assignment {
    pub name: NameId,
    pub value: Number,
}

impl NameId {
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Binder {
    pub fn names(&self) -> &[NameId] {
        match self {
            Self::Name(name) | Self::State(name) => std::slice::from_ref(name),
            Self::Outcome(names) => names,
        }
    }
}

impl Loop {
    /// A round after the first, in which the names of the state are free.
    pub fn later_round(&self) -> Number {
        fn without_state(node: &Number) -> Number {
            match node.kind() {
                _ if !node.traits().goes_again => node.clone(),
                Kind::Let(Definition { binder: Binder::State(_), .. }, body) => without_state(body),
                _ => node.map_children(|child, _| without_state(child)),
            }
        }
        without_state(&self.body)
    }
}

impl Link {
    /// An operation that cannot fail.
    pub fn new(operator: Operator, operand: Number) -> Self {
        Self { operator, operand, site: Site::default() }
    }
}

impl Number {
    pub fn constant(value: i64) -> Self {
        Kind::Constant(value).into()
    }

    /// The sum of `terms`, each of which is added or subtracted.
    pub fn sum(mut terms: Vec<Link>) -> Self {
        let starts_with_plus = terms.first().is_some_and(|first| first.operator == Operator::Plus);
        let first = if starts_with_plus { terms.remove(0).operand } else { Self::constant(0) };
        if terms.is_empty() { first } else { Kind::Chain(first, terms).into() }
    }

    /// The terms of the node, if it is a sum.
    pub fn terms(&self) -> Option<Vec<Link>> {
        let Kind::Chain(first, links) = self.kind() else { return None };
        let first = Link::new(Operator::Plus, first.clone());
        links[0].operator.is_additive().then(|| [first].into_iter().chain(links.iter().cloned()).collect())
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub fn traits(&self) -> &Traits {
        &self.0.traits
    }

    /// The free names, in the order of their first use.
    pub fn names(&self) -> &[NameId] {
        &self.0.names
    }

    pub fn uses_any(&self, names: &[NameId]) -> bool {
        self.names().iter().any(|name| names.contains(name))
    }

    /// Whether the node uses no names and is known to occur several times, so that its results are worth keeping.
    pub fn is_repeated(&self) -> bool {
        self.0.is_repeated.load(Ordering::Relaxed)
    }

    /// Marks a node that uses no names as repeated, and the operands too, as a sum has no table of its own.
    pub fn mark_repeated(&self) {
        if !self.0.is_repeated.swap(true, Ordering::Relaxed)
            && let Kind::Chain(first, links) = self.kind()
        {
            links.iter().map(|link| &link.operand).chain([first]).for_each(Self::mark_repeated);
        }
    }

    pub fn literal(&self) -> Option<i64> {
        if let Kind::Constant(value) = self.kind() { Some(*value) } else { None }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl PartialEq for Site {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Site {}

impl Hash for Site {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
