//! Parses operands: numbers, names, brackets, groups and calls.

use super::parser::{Expected, Parser};
use super::syntax::{Function, Node, Syntax};
use crate::core::error::Error;

impl Parser<'_> {
    pub(super) fn label(&mut self) -> Result<(), Error> {
        if !self.scanner.eat_spaced("[") {
            return Ok(());
        }
        let start = self.scanner.position;
        if !self.scanner.ahead_spaced().first().is_some_and(|first| first.is_alphabetic()) {
            return Err(self.scanner.error(start, "a label starts with a letter, as in 2d6[fire]"));
        }
        self.scanner.position +=
            self.scanner.ahead().iter().take_while(|next| !matches!(next, '[' | ']')).count();
        // Otherwise `d8[fire + 2d6[cold]` would lose its second roll.
        if self.scanner.sees("[") {
            return Err(self.scanner.error(start - 1, "this label is not closed before the next one opens"));
        }
        self.expect("]", Expected::Closing(']'))
    }

    pub(super) fn atom(&mut self) -> Result<Node, Error> {
        self.scanner.skip_spaces();
        let position = self.scanner.position;
        if self.scanner.sees_dice() {
            return self.roll(Node::number(position, 1));
        } else if let Some(word) = self.scanner.word() {
            return self.name_or_call(position, word);
        } else if self.scanner.sees("{") {
            return self.group();
        }
        let value = match self.scanner.number()? {
            Some(number) => Node::number(position, number),
            None if self.scanner.sees("(") => self.bracket()?,
            None => return Err(self.unexpected(Expected::Operand)),
        };
        if matches!(value.kind, Syntax::Bracket(_)) && self.sees_pool_modifier() {
            return self.modified(value, None);
        } else if !self.scanner.sees("d") {
            self.check_after_value(&value)?;
            return Ok(value);
        }
        self.roll(value)
    }

    /// Parses from a `(` to its `)`.
    pub(super) fn bracket(&mut self) -> Result<Node, Error> {
        let position = self.scanner.position;
        let inner = self.nested(Self::block)?;
        self.check_comma(position)?;
        self.expect(")", Expected::Closing(')'))?;
        Ok(Node { position, kind: Syntax::Bracket(Box::new(inner)) })
    }

    /// Parses a comma-separated list of blocks.
    pub(super) fn list(&mut self) -> Result<Vec<Node>, Error> {
        let mut blocks = vec![self.block()?];
        while self.scanner.eat_spaced(",") {
            blocks.push(self.block()?);
        }
        Ok(blocks)
    }

    fn group(&mut self) -> Result<Node, Error> {
        let position = self.scanner.position;
        let members = self.nested(Self::list)?;
        self.expect("}", Expected::Closing('}'))?;
        self.check_group_test()?;
        if members.len() == 1 {
            return Err(self.group_of_one(position));
        }
        let rolled = Some(members.len() as i64);
        self.modified(Node { position, kind: Syntax::Group(members) }, rolled)
    }

    fn name_or_call(&mut self, position: usize, word: String) -> Result<Node, Error> {
        let function = Function::ALL.into_iter().find(|function| function.name() == word);
        if let Some(call) = self.application(position, &word)? {
            return self.perhaps_modified(call);
        } else if let (Some(function), ['(', ..]) = (function, self.scanner.ahead_spaced()) {
            let arguments = self.bracketed(|parser| parser.arguments(function))?;
            self.check_arguments(position, function, arguments.len())?;
            return Ok(Node { position, kind: Syntax::Call(function, arguments) });
        } else if let Some(pattern) = self.pattern(position, &word)? {
            return Ok(pattern);
        } else if let Some(pool) = self.hand(position, &word)? {
            return self.perhaps_modified(pool);
        } else if word == "case" && self.scanner.ahead_spaced().starts_with(&['(']) {
            return self.case(position);
        } else if word == "loop" && self.scanner.ahead_spaced().starts_with(&['(']) {
            return self.looping(position);
        } else if word == "again" && self.loop_scope.is_some() {
            return self.again(position);
        }
        let name = self.plain_name(position, word)?;
        self.perhaps_modified(Node { position, kind: Syntax::Name(name) })
    }

    fn perhaps_modified(&mut self, pool: Node) -> Result<Node, Error> {
        if self.sees_pool_modifier() { self.modified(pool, None) } else { Ok(pool) }
    }

    fn arguments(&mut self, function: Function) -> Result<Vec<Node>, Error> {
        match function {
            Function::Floor | Function::Ceil => {
                let dividend = self.product()?;
                self.expect("/", Expected::Division)?;
                let divisor = self.factor()?;
                if matches!(self.scanner.ahead_spaced(), ['+' | '-' | '*' | '/', ..]) {
                    return Err(self.unexpected(Expected::Division));
                }
                Ok(vec![dividend, divisor])
            }
            Function::If | Function::Not => {
                let outer = std::mem::replace(&mut self.in_condition, true);
                let mut arguments = vec![self.block()?];
                self.in_condition = outer;
                self.check_condition(function, &arguments[0])?;
                if self.scanner.eat_spaced(",") {
                    arguments.extend(self.list()?);
                }
                Ok(arguments)
            }
            Function::Max | Function::Min | Function::Abs | Function::Mod => self.list(),
        }
    }
}
