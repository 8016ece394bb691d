//! The syntax tree of a dice expression.

use std::ops::RangeInclusive;

use crate::core::tree::NameId;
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
    Name(Name),
    /// A call of a defined function, or a plain name that is rolled afresh.
    Apply(Box<Application>),
    Roll(Box<WrittenRoll>, FaceStyle),
    /// `draw(5, [1..13:4])`, as a roll of listed faces.
    Draw(Box<WrittenRoll>),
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

/// A name, with the definition that it refers to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Name {
    pub home: Home,
    /// In lower case.
    pub text: String,
}

/// Where a name is defined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home {
    /// In the same text, by the definition or the parameter with this id.
    Local(NameId),
    /// By a value that is given, or else as a plain name of a file.
    Outer,
    OuterFunction,
}

/// `name(arguments)`.
#[derive(Clone)]
pub struct Application {
    pub name: Name,
    pub arguments: Vec<Node>,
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
    pub state: Vec<Name>,
}

#[derive(Clone)]
pub struct WrittenLink {
    pub operator: Operator,
    pub operand: Node,
}

/// `definition; body`.
#[derive(Clone)]
pub struct Block {
    pub definition: WrittenDefinition,
    pub body: Node,
}

/// `name=value` or `name(parameters)=value`.
#[derive(Clone)]
pub struct WrittenDefinition {
    pub position: usize,
    pub name: Name,
    /// `None` for a plain name.
    pub parameters: Option<Vec<Name>>,
    pub value: Node,
}

#[derive(Clone)]
pub struct NewValue {
    pub name: Name,
    pub value: Node,
}

/// A number or a pool that is read from the dice of a pool: `p kh1`, `matching(5d6)`.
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
    Each(Box<WrittenEach>),
    /// The other pool.
    Pairs(Node),
}

/// `each(name in pool, value, count)`, without the pool.
#[derive(Clone)]
pub struct WrittenEach {
    pub name: Name,
    pub value: Node,
    pub count: Option<Node>,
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

    /// The node inside any brackets.
    pub fn unbracketed(&self) -> &Self {
        if let Syntax::Bracket(inner) = &self.kind { inner.unbracketed() } else { self }
    }

    /// The name that the node is, inside any brackets.
    pub fn lone_name(&self) -> Option<&Name> {
        if let Syntax::Name(name) = &self.unbracketed().kind { Some(name) } else { None }
    }

    /// Whether the outermost operation of the result is a comparison, `and`, `or`, `not`, or a call, which is
    /// checked when it is written out.
    pub fn may_be_condition(&self) -> bool {
        match &self.result().kind {
            Syntax::Chain(_, links) => links[0].operator.gives_a_condition(),
            kind => matches!(kind, Syntax::Call(Function::Not, _) | Syntax::Apply(_)),
        }
    }

    /// The definitions with which the node starts.
    pub fn definitions(&self) -> impl Iterator<Item = &Block> {
        fn block(node: &Node) -> Option<&Block> {
            if let Syntax::Block(block) = &node.kind { Some(block) } else { None }
        }
        std::iter::successors(block(self), |outer| block(&outer.body))
    }
}
