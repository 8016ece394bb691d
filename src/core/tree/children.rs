//! The children of a node, and what a node inherits from them.

use std::sync::Arc;

use super::{
    Argument, Binder, Faces, Kind, NameId, Number, PoolNode, Reader, Reading, Roll, Subtree, Traits,
};

/// How often a child is evaluated each time that its parent is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Exactly once.
    Operand,
    /// At most once.
    Branch,
    /// Any number of times: it is in the rules of a die or a reading, or is the body of a loop.
    Rule,
    /// Once for each face of a pool, by the sweep over the faces: it is in the rule of an `each`.
    Face,
}

type Visit<'a> = &'a mut dyn FnMut(&mut Number, Role);

impl Kind {
    pub fn each_child(&mut self, visit: Visit) {
        match self {
            Self::Constant(_) | Self::Name(_) => {}
            Self::Chain(first, links) => {
                visit(first, Role::Operand);
                links.iter_mut().for_each(|link| visit(&mut link.operand, Role::Operand));
            }
            Self::Case(case) => {
                visit(&mut case.subject, Role::Operand);
                case.branches.iter_mut().for_each(|branch| visit(branch, Role::Branch));
            }
            Self::Let(definition, body) => {
                let is_state = matches!(definition.binder, Binder::State(_));
                visit(&mut definition.value, if is_state { Role::Branch } else { Role::Operand });
                visit(body, Role::Operand);
            }
            Self::Roll(roll) => roll.each_child(visit),
            Self::Loop(looping) => visit(&mut looping.body, Role::Rule),
            Self::Again(assignments) => {
                assignments.iter_mut().for_each(|set| visit(&mut set.value, Role::Operand));
            }
            Self::Read(..) | Self::Joint(..) => {
                self.each_pool(&mut |pool| pool.each_own_child(visit));
                self.readings().for_each(|reading| reading.reader.each_child(visit));
            }
        }
    }

    /// Calls `visit` on each pool that the node itself defines or reads, and on the pools within those.
    pub fn each_pool(&mut self, visit: &mut impl FnMut(&mut PoolNode)) {
        if let Self::Read(pools, _) | Self::Joint(pools, _) = self {
            pools.iter_mut().for_each(|named| named.pool.each_part(visit));
            self.readings().for_each(|reading| reading.pool.each_part(visit));
        }
    }

    fn readings(&mut self) -> impl Iterator<Item = &mut Reading> {
        let (readings, sums) = match self {
            Self::Read(_, readings) => (&mut readings[..], &mut [][..]),
            Self::Joint(_, sums) => (&mut [][..], &mut sums[..]),
            _ => Default::default(),
        };
        readings.iter_mut().chain(sums.iter_mut().flat_map(|sum| &mut sum.readings))
    }

    /// Calls `visit` on each name that the node uses by itself, and not through a child.
    pub fn each_own_name(&mut self, visit: &mut impl FnMut(NameId)) {
        match self {
            Self::Name(name) => visit(*name),
            Self::Again(assignments) => assignments.iter().for_each(|set| visit(set.name)),
            _ => self.each_pool(&mut |pool| {
                if let PoolNode::Name(name) = pool {
                    visit(*name);
                }
            }),
        }
    }

    /// The names that the rules of its `each` define.
    pub fn face_names(&mut self) -> Vec<NameId> {
        let mut names = Vec::new();
        self.each_pool(&mut |pool| {
            if let PoolNode::Each(_, rule) = pool {
                names.extend(rule.names());
            }
        });
        names
    }

    fn defines(&self, name: NameId) -> bool {
        match self {
            Self::Let(definition, _) => definition.binder.names().contains(&name),
            Self::Read(pools, _) => pools.iter().any(|pool| pool.name == name),
            Self::Joint(pools, sums) => {
                pools.iter().any(|pool| pool.name == name) || sums.iter().any(|sum| sum.name == name)
            }
            _ => false,
        }
    }
}

impl PoolNode {
    /// Leaves out the children of the pools within this one.
    fn each_own_child(&mut self, visit: Visit) {
        match self {
            Self::Roll(roll) | Self::Draw(roll) => roll.each_child(visit),
            Self::Each(_, rule) => {
                [&mut rule.value, &mut rule.count].into_iter().for_each(|part| visit(part, Role::Face))
            }
            Self::Group(members) => members.iter_mut().for_each(|member| visit(member, Role::Operand)),
            Self::Kept(_, selection) => *selection = selection.map(&mut as_rule(visit)),
            Self::Name(_) | Self::Joined(_) | Self::Pairs(_) => {}
        }
    }
}

impl Roll {
    fn each_child(&mut self, visit: Visit) {
        visit(&mut self.count, Role::Operand);
        let is_bare = self.is_bare();
        match &mut self.faces {
            // The usual roll is visited in place.
            Faces::Numbered(faces) | Faces::Rolled(faces) if is_bare => visit(&mut faces.value, Role::Rule),
            _ => *self = self.map(self.count.clone(), &mut as_rule(visit)),
        }
    }
}

impl Reader {
    fn each_child(&mut self, visit: Visit) {
        match self {
            Self::Successes(tests) => *tests = tests.map(&mut as_rule(visit)),
            Self::Sets(size) => visit(&mut size.value, Role::Rule),
            Self::Total | Self::Matching | Self::Straight | Self::Hand => {}
        }
    }
}

/// Gives each argument as `visit` leaves it.
fn as_rule(visit: Visit) -> impl FnMut(&Argument) -> Argument {
    move |argument| {
        let mut argument = argument.clone();
        visit(&mut argument.value, Role::Rule);
        argument
    }
}

impl Number {
    /// A copy of the node, with each child replaced by `replace`.
    pub fn map_children(&self, mut replace: impl FnMut(&Self, Role) -> Self) -> Self {
        let mut kind = self.kind().clone();
        kind.each_child(&mut |child, role| *child = replace(child, role));
        kind.into()
    }
}

impl From<Kind> for Number {
    fn from(mut kind: Kind) -> Self {
        let (mut names, mut traits) =
            (Vec::new(), Traits { size: 1, size_of_path: 1, height: 1, ..Traits::default() });
        let mut note = |name| names.extend((!names.contains(&name)).then_some(name));
        kind.each_own_name(&mut note);
        kind.each_child(&mut |child, _| {
            child.names().iter().copied().for_each(&mut note);
            traits.include(child.traits());
        });
        let face_names = kind.face_names();
        names.retain(|name| !kind.defines(*name) && !face_names.contains(name));
        kind.each_pool(&mut |pool| {
            traits.size += 1;
            traits.has_dice |= matches!(pool, PoolNode::Roll(_) | PoolNode::Draw(_) | PoolNode::Group(_));
            traits.is_endless |= matches!(pool, PoolNode::Roll(roll) if roll.endless_explosion().is_some());
        });
        match &kind {
            Kind::Roll(roll) => {
                traits.has_dice = true;
                traits.is_endless |= roll.endless_explosion().is_some();
            }
            Kind::Case(case) => {
                let largest = case.branches.iter().map(|branch| branch.traits().size_of_path).max();
                traits.size_of_path = case.subject.traits().size_of_path.saturating_add(largest.unwrap_or(0));
            }
            Kind::Again(_) => traits.goes_again = true,
            Kind::Chain(..) => traits.adds_and_goes_again = traits.goes_again,
            Kind::Loop(_) => {
                traits.is_endless |= traits.adds_and_goes_again;
                (traits.has_dice, traits.has_loops) = (true, true);
                (traits.goes_again, traits.adds_and_goes_again) = (false, false);
            }
            _ => {}
        }
        Self(Arc::new(Subtree { kind, names, traits, is_repeated: false.into() }))
    }
}

impl Traits {
    fn include(&mut self, child: &Self) {
        self.has_dice |= child.has_dice;
        self.has_loops |= child.has_loops;
        self.is_endless |= child.is_endless;
        self.goes_again |= child.goes_again;
        self.adds_and_goes_again |= child.adds_and_goes_again;
        self.size = self.size.saturating_add(child.size);
        self.size_of_path = self.size_of_path.saturating_add(child.size_of_path);
        self.height = self.height.max(child.height + 1);
    }
}
