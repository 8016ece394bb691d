//! A recursive-descent parser for definitions, conditions and arithmetic.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::functions::{DefinedName, Mention};
use super::glossary::Glossary;
use super::scanner::Scanner;
use super::syntax::{Block, Comparison, Name, Node, Operator, Syntax, WrittenLink};
use crate::core::error::Error;

pub const MAX_BYTES: usize = 16 << 20;
/// The limit on nested brackets, and on names in scope, in the text as it is typed.
pub const MAX_DEPTH: usize = 64;

pub(super) const COMPARISONS: [(&str, Comparison); 10] = [
    ("==", Comparison::Equal),
    ("=", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("≠", Comparison::Unequal),
    ("<=", Comparison::AtMost),
    ("≤", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("≥", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

/// The outer names that a text uses, in the order of their first use.
pub(super) type Mentions = IndexMap<Name, Mention, FxBuildHasher>;

/// What a text may use besides its own definitions.
#[derive(Clone, Copy)]
pub struct Outside<'a> {
    pub glossary: &'a Glossary,
    /// The value that a name is given: a whole number, or an expression with dice.
    pub values: &'a dyn Fn(&str) -> Option<String>,
    /// Whether a name without a value is accepted, as it may be given one later.
    pub is_open: bool,
}

pub(super) struct Parser<'a> {
    pub scanner: Scanner<'a>,
    pub outside: Outside<'a>,
    pub scope: Vec<DefinedName>,
    pub mentions: Mentions,
    /// The functions whose bodies are being parsed.
    pub defining: Vec<String>,
    depth: usize,
    pub in_condition: bool,
    /// The index in `scope` at which the names of the innermost loop start.
    pub loop_scope: Option<usize>,
    /// The number of rolls so far. Comparing two counts shows whether the text between them has dice.
    pub rolls: usize,
}

/// What the parser needed next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expected {
    Operand,
    Operator,
    Semicolon,
    Faces,
    Number,
    Division,
    Closing(char),
    MoreFaces(char),
}

impl Outside<'_> {
    pub(super) fn has_value(&self, word: &str) -> bool {
        self.glossary.has_value(word) || (self.values)(word).is_some()
    }
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, outside: Outside<'a>) -> Self {
        Self {
            scanner: Scanner::new(text),
            outside,
            scope: Vec::new(),
            mentions: Mentions::default(),
            defining: Vec::new(),
            depth: 0,
            in_condition: false,
            loop_scope: None,
            rolls: 0,
        }
    }

    /// Parses all the text. Returns its tree, and the mean that it states if it is a stat block.
    pub fn whole(&mut self) -> Result<(Node, Option<i64>), Error> {
        let stated_mean = self.stated_mean()?;
        let tree = self.block()?;
        if !self.scanner.ahead_spaced().is_empty() {
            return Err(self.unexpected(Expected::Operator));
        }
        match tree.kind {
            Syntax::Bracket(dice) if stated_mean.is_some() => Ok((*dice, stated_mean)),
            _ => Ok((tree, stated_mean)),
        }
    }

    /// Parses the 16 of `16 (3d8+3)`, if the whole text has that form.
    fn stated_mean(&mut self) -> Result<Option<i64>, Error> {
        self.scanner.skip_spaces();
        let number = self.scanner.digits()?;
        let end = self.scanner.position;
        if number.is_some() && self.scanner.sees(" ") && self.scanner.eat_spaced("(") {
            let closing = self.closing_bracket();
            if closing.is_some_and(|closing| self.scanner.is_whole(&(0..closing + 1))) {
                self.scanner.position = end;
                return Ok(number);
            }
        }
        self.scanner.position = 0;
        Ok(None)
    }

    /// Advances past the bracket that closes the current one, and returns its position.
    pub fn closing_bracket(&mut self) -> Option<usize> {
        loop {
            let separator = self.scanner.next_separator()?;
            self.scanner.position = separator + 1;
            if matches!(self.scanner.at(separator), Some(')' | '}')) {
                return Some(separator);
            }
        }
    }

    pub fn block(&mut self) -> Result<Node, Error> {
        self.scanner.skip_spaces();
        if !self.sees_definition() {
            return self.condition();
        }
        let (definition, signature) = self.definition()?;
        self.scope.push(DefinedName { name: definition.name.clone(), signature });
        let body = self.block()?;
        self.scope.pop();
        Ok(Node { position: definition.position, kind: Syntax::Block(Box::new(Block { definition, body })) })
    }

    pub fn condition(&mut self) -> Result<Node, Error> {
        self.joined("or", Operator::Max, |parser| parser.joined("and", Operator::Min, Self::comparison))
    }

    /// Parses one or more of `side`, separated by `word`.
    fn joined(
        &mut self,
        word: &str,
        operator: Operator,
        side: fn(&mut Self) -> Result<Node, Error>,
    ) -> Result<Node, Error> {
        let (first, mut links) = (side(self)?, Vec::new());
        while self.scanner.eat_word(word) {
            if links.is_empty() {
                self.check_side(word, &first)?;
            }
            let operand = side(self)?;
            self.check_side(word, &operand)?;
            links.push(WrittenLink { operator, operand });
        }
        Ok(chain(first, links))
    }

    fn comparison(&mut self) -> Result<Node, Error> {
        let left = self.sum()?;
        let left_end = self.scanner.position;
        let Some(comparison) = self.scanner.eat_one_of(&COMPARISONS) else {
            return Ok(left);
        };
        self.check_sign(left_end)?;
        let rolls = self.rolls;
        let right = self.sum()?;
        self.check_chain(&right, self.rolls > rolls)?;
        self.check_comparison(&left, left_end, comparison, &right)?;
        Ok(chain(left, vec![WrittenLink { operator: Operator::Compare(comparison), operand: right }]))
    }

    fn sum(&mut self) -> Result<Node, Error> {
        let first = self.undivided_product()?;
        let mut links = Vec::new();
        while let Some(operator) = self.scanner.eat_one_of(&[("+", Operator::Plus), ("-", Operator::Minus)]) {
            let operand =
                self.undivided_product().map_err(|error| self.offer_scaled_sum(first.position, error))?;
            links.push(WrittenLink { operator, operand });
        }
        Ok(chain(first, links))
    }

    fn undivided_product(&mut self) -> Result<Node, Error> {
        let product = self.product()?;
        self.check_division(product.position)?;
        Ok(product)
    }

    pub fn product(&mut self) -> Result<Node, Error> {
        let first = self.factor()?;
        let mut links = Vec::new();
        while let Some(operator) =
            self.scanner.eat_one_of(&[("*", Operator::Times), ("//", Operator::Divide)])
        {
            links.push(WrittenLink { operator, operand: self.factor()? });
        }
        Ok(chain(first, links))
    }

    pub fn factor(&mut self) -> Result<Node, Error> {
        self.scanner.skip_spaces();
        let position = self.scanner.position;
        let negative = !self.scanner.eat("+") && self.scanner.eat("-");
        let atom = self.atom()?;
        self.label()?;
        Ok(if negative { Node { position, kind: Syntax::Negated(Box::new(atom)) } } else { atom })
    }

    /// Skips an opening bracket and calls `read`, within the limit on nesting.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if self.depth == MAX_DEPTH {
            return Err(self.scanner.error(self.scanner.position, "brackets can be nested at most 64 deep"));
        }
        self.scanner.position += 1;
        self.depth += 1;
        let inside = read(self);
        self.depth -= 1;
        inside
    }

    /// Parses a `(`, which comes next but for spaces, then what `read` takes, and the `)`.
    pub fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        self.scanner.skip_spaces();
        let inside = self.nested(read)?;
        self.expect(")", Expected::Closing(')')).map(|()| inside)
    }

    pub fn expect(&mut self, word: &str, expected: Expected) -> Result<(), Error> {
        if self.scanner.eat_spaced(word) { Ok(()) } else { Err(self.unexpected(expected)) }
    }
}

fn chain(first: Node, links: Vec<WrittenLink>) -> Node {
    if links.is_empty() {
        first
    } else {
        Node { position: first.position, kind: Syntax::Chain(Box::new(first), links) }
    }
}
