//! Prints an expression in its one canonical spelling, which parses back to the same dice.

use std::fmt::{self, Display, Formatter, Result};
use std::ops::RangeInclusive;

use num_bigint::BigUint;

use super::expression::Expression;
use super::syntax::{
    Arm, Comparison, Extra, FaceStyle, Faces, Function, Inner, Item, Name, NewValue, Node, Operator,
    PoolCall, PoolFunction, Reroll, Scoring, Selection, SuccessTests, Syntax, Test, WrittenDefinition,
    WrittenLink, WrittenRoll,
};
use super::weights::{self, FaceChance, chance_text};
use crate::core::model::End;

impl Display for Node {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match &self.kind {
            Syntax::Number(number) => write!(out, "{number}"),
            Syntax::Name(name) => write!(out, "{name}"),
            Syntax::Apply(call) => write!(out, "{}({})", call.name, with_commas(&call.arguments)),
            Syntax::Omitted => Ok(()),
            Syntax::Roll(roll, style) => write_roll(out, roll, *style),
            Syntax::Draw(roll) => {
                let Faces::Listed(items) = &roll.faces else { unreachable!("a deck is a list") };
                write!(out, "draw({},[{}])", roll.count, face_list(items, None))
            }
            Syntax::Group(members) => write!(out, "{{{}}}", with_commas(members)),
            Syntax::Reading(reading) => write!(out, "{reading}"),
            Syntax::Bracket(inner) => write!(out, "({inner})"),
            Syntax::Negated(inner) => write!(out, "-{inner}"),
            Syntax::Chain(first, links) => {
                write!(out, "{first}")?;
                links.iter().try_for_each(|link| write!(out, "{link}"))
            }
            Syntax::Call(function @ (Function::Floor | Function::Ceil), arguments) => {
                write!(out, "{}({}/{})", function.name(), arguments[0], arguments[1])
            }
            Syntax::Call(function, arguments) => {
                write!(out, "{}({})", function.name(), with_commas(arguments))
            }
            Syntax::Case(case) => write!(out, "case({},{})", case.subject, with_commas(&case.arms)),
            Syntax::Block(block) => write!(out, "{}{}", block.definition, block.body),
            Syntax::Loop(looping) => write!(out, "loop({})", looping.body),
            Syntax::Again(values) if values.is_empty() => write!(out, "again"),
            Syntax::Again(values) => write!(out, "again({})", with_commas(values)),
        }
    }
}

impl Display for Expression {
    fn fmt(&self, out: &mut Formatter) -> Result {
        self.outer.iter().try_for_each(|placed| write!(out, "{}", placed.outer.definition))?;
        write!(out, "{}", self.tree)
    }
}

impl Display for WrittenDefinition {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}", self.name)?;
        self.parameters.iter().try_for_each(|parameters| write!(out, "({})", with_commas(parameters)))?;
        // Only a value that is given can start with definitions and have no brackets.
        match self.value.kind {
            Syntax::Block(_) => write!(out, "=({}); ", self.value),
            _ => write!(out, "={}; ", self.value),
        }
    }
}

impl Display for Name {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(&self.text)
    }
}

impl Display for Arm {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self.key.clone().map(RangeInclusive::into_inner) {
            None => write!(out, "else"),
            Some((i128::MIN, last)) => write!(out, "..{last}"),
            Some((first, i128::MAX)) => write!(out, "{first}.."),
            Some((first, last)) => write!(out, "{}", range(first..=last)),
        }?;
        write!(out, ":{}", self.value)
    }
}

impl Display for NewValue {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}={}", self.name, self.value)
    }
}

impl Display for PoolCall {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let pool = &self.pool;
        let space = if matches!(pool.kind, Syntax::Name(_)) { " " } else { "" };
        match &self.reader {
            PoolFunction::Select(selection) => write!(out, "{pool}{space}{selection}"),
            PoolFunction::Successes(tests) => write!(out, "{pool}{space}{tests}"),
            PoolFunction::Matching => write!(out, "matching({pool})"),
            PoolFunction::Sets(size) => write!(out, "sets({pool},{size})"),
            PoolFunction::Straight => write!(out, "straight({pool})"),
            PoolFunction::Pairs(other) => write!(out, "pairs({pool},{other})"),
            PoolFunction::Each(each) => {
                let rule = [&each.value].into_iter().chain(&each.count);
                write!(out, "each({} in {pool},{})", each.name.text, with_commas(rule))
            }
        }
    }
}

impl Display for WrittenLink {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let operand = &self.operand;
        // Fold a negated term's sign into the operator: `a+-b` prints as `a-b`.
        match (self.operator, without_minus(operand)) {
            (Operator::Plus | Operator::Minus, Some((first, links))) => {
                write!(out, "{}{first}", if self.operator == Operator::Plus { '-' } else { '+' })?;
                links.iter().try_for_each(|link| write!(out, "{link}"))
            }
            (Operator::Plus, None) => write!(out, "+{operand}"),
            (Operator::Minus, None) => write!(out, "-{operand}"),
            (Operator::Times, _) => write!(out, "*{operand}"),
            (Operator::Divide, _) => write!(out, "//{operand}"),
            // The space keeps the sign from being read as part of a roll.
            (Operator::Compare(comparison), _) => write!(out, " {comparison} {operand}"),
            (Operator::Min, _) => write!(out, " and {operand}"),
            (Operator::Max, _) => write!(out, " or {operand}"),
            (Operator::Mod | Operator::Distance, _) => unreachable!("these are written as functions"),
        }
    }
}

/// The factors of a negated term, without the minus; `None` if the term divides, as -7//2 is not -(7//2).
fn without_minus(term: &Node) -> Option<(&Node, &[WrittenLink])> {
    let (first, links) = match &term.kind {
        Syntax::Chain(first, links) => (&**first, &links[..]),
        _ => (term, &[][..]),
    };
    let Syntax::Negated(first) = &first.kind else { return None };
    links.iter().all(|link| link.operator != Operator::Divide).then_some((first, links))
}

impl Display for Comparison {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(match self {
            Self::Equal => "=",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        })
    }
}

impl Function {
    pub fn name(self) -> &'static str {
        match self {
            Self::Max => "max",
            Self::Min => "min",
            Self::Abs => "abs",
            Self::Mod => "mod",
            Self::If => "if",
            Self::Not => "not",
            Self::Floor => "floor",
            Self::Ceil => "ceil",
        }
    }
}

/// A count of 1 is printed too: on a command line, `-d4` would be a flag.
fn write_roll(out: &mut Formatter, roll: &WrittenRoll, style: FaceStyle) -> Result {
    write!(out, "{}d", roll.count)?;
    match &roll.faces {
        Faces::Numbered(node) | Faces::Rolled(node) => write!(out, "{node}")?,
        Faces::Listed(_) if style == FaceStyle::Fudge => write!(out, "F")?,
        Faces::Listed(items) => {
            let total = (style == FaceStyle::Chances).then(|| weights::total(items));
            write!(out, "{{{}}}", face_list(items, total.as_ref()))?;
        }
    }
    match &roll.reroll {
        None => {}
        Some(Reroll::Once(test)) => write!(out, "ro{test}")?,
        Some(Reroll::Always(test)) => write!(out, "rr{test}")?,
    }
    if let Some(explosion) = &roll.explosion {
        out.write_str(match explosion.extra {
            Extra::Apart => "!",
            Extra::Joined => "!!",
            Extra::Once => "!o",
        })?;
        explosion.test.iter().try_for_each(|test| write!(out, "{test}"))?;
    }
    roll.clamp.min.iter().try_for_each(|min| write!(out, "min{min}"))?;
    roll.clamp.max.iter().try_for_each(|max| write!(out, "max{max}"))?;
    match &roll.scoring {
        None => Ok(()),
        Some(Scoring::Select(selection)) => write!(out, "{selection}"),
        Some(Scoring::Successes(tests)) => write!(out, "{tests}"),
    }
}

impl Display for SuccessTests<Inner> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "cs{}", self.success)?;
        self.failure.iter().try_for_each(|failure| write!(out, "f{failure}"))
    }
}

impl Display for Selection<Inner> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Keep(End::Highest, kept) => write!(out, "kh{kept}"),
            Self::Keep(End::Lowest, kept) => write!(out, "kl{kept}"),
            Self::Drop { highest, lowest } => match (&highest.kind, &lowest.kind) {
                (Syntax::Omitted, _) => write!(out, "dl{lowest}"),
                (_, Syntax::Omitted) => write!(out, "dh{highest}"),
                _ => write!(out, "dh{highest}dl{lowest}"),
            },
        }
    }
}

fn face_list(items: &[Item], total: Option<&BigUint>) -> String {
    // Without the space, `0:0,25` could be a decimal comma.
    with_commas(items.iter().map(|item| listed(item, total))).to_string().replace(":0,", ":0, ")
}

/// Prints one item of a list of faces. With a `total`, its weight is printed as a chance.
fn listed(item: &Item, total: Option<&BigUint>) -> impl Display {
    fmt::from_fn(move |out| {
        write!(out, "{}", range(item.first..=item.last))?;
        match total {
            Some(total) => {
                write!(out, ":{}", chance_text(&FaceChance::new(item.weight.clone(), total.clone())))
            }
            None if item.weight != BigUint::ONE => write!(out, ":{}", item.weight),
            None => Ok(()),
        }
    })
}

impl Display for Test<Inner> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Compared(Comparison::Equal, number) if number.literal().is_none_or(|face| face >= 0) => {
                write!(out, "{number}")
            }
            Self::Compared(comparison, number) => write!(out, "{comparison}{number}"),
            Self::Listed(ranges) => write!(out, "[{}]", with_commas(ranges.iter().cloned().map(range))),
        }
    }
}

fn range(faces: RangeInclusive<impl Display + PartialEq>) -> impl Display {
    let (first, last) = faces.into_inner();
    fmt::from_fn(
        move |out| if first == last { write!(out, "{first}") } else { write!(out, "{first}..{last}") },
    )
}

fn with_commas(items: impl IntoIterator<Item: Display> + Clone) -> impl Display {
    fmt::from_fn(move |out| {
        let mut items = items.clone().into_iter();
        items.next().map_or(Ok(()), |first| write!(out, "{first}"))?;
        items.try_for_each(|item| write!(out, ",{item}"))
    })
}
