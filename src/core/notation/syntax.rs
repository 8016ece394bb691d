//! The syntax tree of a dice expression.

use std::ops::RangeInclusive;

pub use crate::core::tree::{
    Clamp, Comparison, Explosion, Extra, Faces, Item, Keys, Operator, Reroll, Roll, Scoring, Selection, Site,
    SuccessTests, Test,
};

/// A number in the rules of a roll.
pub type Inner = Box<Node>;
pub type WrittenRoll = Roll<Node, Inner>;

#[derive(Clone)]
pub struct Node {
    /// The number of characters before the node.
    pub position: usize,
    pub kind: Syntax,
}

#[derive(Clone)]
pub enum Syntax {
    Number(i64),
    /// The 0 dice that `dl1` drops from the other end.
    Omitted,
    Name(String),
    Roll(Box<WrittenRoll>, FaceStyle),
    /// `{d8,d6}`: a pool whose dice are the totals of its members.
    Group(Vec<Node>),
    Reading(Box<PoolCall>),
    Bracket(Box<Node>),
    Negated(Box<Node>),
    /// A sum, a product or a condition, evaluated from the left. A list keeps a long one from making the tree
    /// deep. `and` is [`Operator::Min`], and `or` is [`Operator::Max`].
    Chain(Box<Node>, Vec<WrittenLink>),
    Call(Function, Vec<Node>),
    Case(Box<WrittenCase>),
    Block(Box<Block>),
    Loop(Box<WrittenLoop>),
    /// Starts the next round of the nearest loop, with these new values of its state.
    Again(Vec<NewValue>),
}

/// `case(subject, key: value, ...)`.
#[derive(Clone)]
pub struct WrittenCase {
    pub subject: Node,
    pub arms: Vec<Arm>,
    pub keys: Keys,
}

#[derive(Clone)]
pub struct Arm {
    pub position: usize,
    /// `None` for `else`. An open range reaches the end of `i128`.
    pub key: Option<RangeInclusive<i128>>,
    pub value: Node,
}

/// `loop(body)`.
#[derive(Clone)]
pub struct WrittenLoop {
    pub body: Node,
    /// The names that an `again` sets, in the order in which the body defines them.
    pub state: Vec<String>,
}

#[derive(Clone)]
pub struct WrittenLink {
    pub operator: Operator,
    pub operand: Node,
}

/// `name=value; body`.
#[derive(Clone)]
pub struct Block {
    pub name: String,
    pub value: Node,
    pub body: Node,
}

#[derive(Clone)]
pub struct NewValue {
    pub name: String,
    pub value: Node,
}

/// A number that is read from the dice of a pool: `p kh1`, `matching(5d6)`.
#[derive(Clone)]
pub struct PoolCall {
    pub pool: Node,
    pub reader: PoolFunction,
}

#[derive(Clone)]
pub enum PoolFunction {
    /// The kept dice form a pool in turn.
    Select(Selection<Inner>),
    Successes(SuccessTests<Inner>),
    Matching,
    Sets(Node),
    Straight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Max,
    Min,
    Abs,
    Mod,
    If,
    Not,
    /// The arguments are a dividend and a divisor.
    Floor,
    /// The arguments are a dividend and a divisor.
    Ceil,
}

/// How the faces of a die were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaceStyle {
    /// With no weights or whole ones, so that rolls can be counted.
    Ways,
    Fudge,
    /// With chances. A face's chance is its weight divided by the total weight.
    Chances,
}

impl WrittenLoop {
    pub fn is_state(&self, name: &str) -> bool {
        self.state.iter().any(|state| state == name)
    }
}

impl Operator {
    pub fn gives_a_condition(self) -> bool {
        matches!(self, Self::Compare(_) | Self::Min | Self::Max)
    }
}

impl Function {
    pub const ALL: [Self; 8] =
        [Self::Max, Self::Min, Self::Abs, Self::Mod, Self::If, Self::Not, Self::Floor, Self::Ceil];
}

impl Node {
    pub fn number(position: usize, number: i64) -> Self {
        Self { position, kind: Syntax::Number(number) }
    }

    pub fn roll(roll: WrittenRoll, style: FaceStyle) -> Self {
        Self { position: roll.site.0, kind: Syntax::Roll(Box::new(roll), style) }
    }

    /// The value of a literal number, with or without a sign.
    pub fn literal(&self) -> Option<i64> {
        match &self.kind {
            Syntax::Number(number) => Some(*number),
            Syntax::Omitted => Some(0),
            Syntax::Negated(inner) => inner.literal().map(|number| -number),
            _ => None,
        }
    }

    /// The node that gives the value, inside any brackets and after any definitions.
    pub fn result(&self) -> &Self {
        match &self.kind {
            Syntax::Bracket(inner) => inner.result(),
            Syntax::Block(block) => block.body.result(),
            _ => self,
        }
    }

    /// Whether the outermost operation of the result is a comparison, `and`, `or` or `not`.
    pub fn is_condition(&self) -> bool {
        match &self.result().kind {
            Syntax::Chain(_, links) => links[0].operator.gives_a_condition(),
            kind => matches!(kind, Syntax::Call(Function::Not, _)),
        }
    }

    /// The definitions with which the node starts.
    pub fn definitions(&self) -> impl Iterator<Item = &Block> {
        fn block(node: &Node) -> Option<&Block> {
            if let Syntax::Block(block) = &node.kind { Some(block) } else { None }
        }
        std::iter::successors(block(self), |outer| block(&outer.body))
    }

    /// Whether this counts successes, perhaps of several rolls and with numbers added.
    pub fn counts_successes(&self) -> bool {
        match &self.result().kind {
            Syntax::Roll(roll, _) => roll.success_tests().is_some(),
            Syntax::Reading(reading) => matches!(reading.reader, PoolFunction::Successes(_)),
            Syntax::Chain(first, links) if links[0].operator.is_additive() => {
                let terms = links.iter().map(|link| &link.operand).chain([&**first]);
                let mut rolled = terms.filter(|term| term.literal().is_none()).peekable();
                rolled.peek().is_some() && rolled.all(Self::counts_successes)
            }
            _ => false,
        }
    }
}
