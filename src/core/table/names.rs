//! Finds the names that can stand for their dice, and so need no mixture.

use crate::core::notation::syntax::{Block, Faces, Kind, Node, Reroll, Roll, Scoring, Selection};

/// Whether the name has one use, and that is as a term and not in the rules of a roll.
pub fn is_used_once(block: &Block) -> bool {
    uses(&block.name, &block.body) == 1
}

/// A use in the rules of a roll counts twice, as it may serve many dice.
fn uses(name: &str, node: &Node) -> usize {
    let among = |nodes: &mut dyn Iterator<Item = &Node>| nodes.map(|node| uses(name, node)).sum::<usize>();
    let in_rules = |rules: Vec<&Node>| 2 * among(&mut rules.into_iter()).min(1);
    match &node.kind {
        Kind::Number(_) => 0,
        Kind::Name(used) => usize::from(used == name),
        Kind::Roll(roll) => in_rules(rules(roll)),
        Kind::Group(members, selection) => among(&mut members.iter()) + in_rules(amounts(selection)),
        Kind::Bracket(inner) | Kind::Negated(inner) => uses(name, inner),
        Kind::Chain(first, links) => uses(name, first) + among(&mut links.iter().map(|link| &link.operand)),
        Kind::Call(_, arguments) => among(&mut arguments.iter()),
        Kind::Block(block) if block.name == name => uses(name, &block.value),
        Kind::Block(block) => uses(name, &block.value) + uses(name, &block.body),
    }
}

fn rules(Roll { count, faces, reroll, explosion, clamp: _, scoring }: &Roll) -> Vec<&Node> {
    let mut rules = vec![count];
    if let Faces::Numbered(node) | Faces::Rolled(node) = faces {
        rules.push(node);
    }
    rules.extend(reroll.iter().map(|(Reroll::Once(test) | Reroll::Always(test))| &test.number));
    rules.extend(explosion.iter().flat_map(|explosion| &explosion.test).map(|test| &test.number));
    match scoring {
        None => {}
        Some(Scoring::Select(selection)) => rules.extend(amounts(selection)),
        Some(Scoring::Successes { success, failure }) => {
            rules.extend(failure.iter().chain([success]).map(|test| &test.number));
        }
    }
    rules
}

fn amounts(selection: &Selection) -> Vec<&Node> {
    match selection {
        Selection::Keep(_, amount) | Selection::Drop(_, amount) => vec![amount],
        Selection::DropBoth { highest, lowest } => vec![highest, lowest],
    }
}
