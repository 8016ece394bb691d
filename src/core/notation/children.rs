//! Traversal of the syntax tree, for checks that treat most kinds of node alike.

use super::syntax::{Node, PoolFunction, Syntax};

impl Node {
    /// The direct children. A group that is read is replaced by its members.
    pub fn children(&self) -> Vec<&Self> {
        match &self.kind {
            Syntax::Number(_) | Syntax::Omitted | Syntax::Name(_) => Vec::new(),
            Syntax::Bracket(inner) | Syntax::Negated(inner) => vec![inner],
            Syntax::Chain(first, links) => {
                [&**first].into_iter().chain(links.iter().map(|link| &link.operand)).collect()
            }
            Syntax::Call(_, arguments) | Syntax::Group(arguments) => arguments.iter().collect(),
            Syntax::Case(case) => {
                [&case.subject].into_iter().chain(case.arms.iter().map(|arm| &arm.value)).collect()
            }
            Syntax::Apply(call) => call.arguments.iter().collect(),
            Syntax::Block(block) => vec![&block.definition.value, &block.body],
            Syntax::Loop(looping) => vec![&looping.body],
            Syntax::Again(values) => values.iter().map(|set| &set.value).collect(),
            Syntax::Reading(reading) => {
                let is_group = matches!(reading.pool.kind, Syntax::Group(_));
                let mut children = if is_group { reading.pool.children() } else { vec![&reading.pool] };
                match &reading.reader {
                    PoolFunction::Select(selection) => _ = selection.map(&mut |amount| children.push(amount)),
                    PoolFunction::Successes(tests) => _ = tests.map(&mut |number| children.push(number)),
                    PoolFunction::Sets(other) | PoolFunction::Pairs(other) => children.push(other),
                    PoolFunction::Each(each) => children.extend([&each.value].into_iter().chain(&each.count)),
                    PoolFunction::Matching | PoolFunction::Straight => {}
                }
                children
            }
            Syntax::Roll(roll, _) | Syntax::Draw(roll) => {
                let mut children = vec![&roll.count];
                roll.map((), &mut |argument| children.push(argument));
                children
            }
        }
    }

    /// Whether `test` holds for this node or any descendant.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }

    /// Whether the subtree contains an `again` of the enclosing loop.
    pub fn goes_again(&self) -> bool {
        match self.kind {
            Syntax::Again(_) => true,
            Syntax::Loop(_) => false,
            _ => self.children().into_iter().any(Self::goes_again),
        }
    }
}
