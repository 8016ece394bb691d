//! Parses `loop` and `again`, and checks that one round leads to at most one more.

use super::parser::Parser;
use super::syntax::{Function, Home, Name, NewValue, Node, Operator, Syntax, WrittenLoop};
use crate::core::error::Error;

const MISPLACED: &str = "again must be the value of the loop's block, a branch of an if or a case, or one added term of a sum, as in 1+again";

impl Parser<'_> {
    /// Parses the brackets of the loop at `position`.
    pub(super) fn looping(&mut self, position: usize) -> Result<Node, Error> {
        let outer = self.loop_scope.replace(self.scope.len());
        let body = self.bracketed(Self::block)?;
        self.loop_scope = outer;
        self.rolls += 1;

        let mut set = Vec::new();
        self.check_places(&body, true, &mut set)?;
        let names =
            body.definitions().map(|block| &block.definition).filter(|defined| defined.parameters.is_none());
        let state: Vec<Name> = names
            .map(|defined| &defined.name)
            .filter(|&name| set.iter().any(|set| set.name == *name))
            .cloned()
            .collect();
        if let Some(NewValue { name: Name { text: name, .. }, value }) =
            set.iter().find(|set| !state.contains(&set.name))
        {
            let reason = format!(
                "again sets {name}, so its first value must be defined directly in the loop, as in loop({name}=0; ...)"
            );
            return Err(self.scanner.error(value.position, &reason));
        }
        Ok(Node { position, kind: Syntax::Loop(Box::new(WrittenLoop { body, state })) })
    }

    /// Parses what follows the `again` at `position`.
    pub(super) fn again(&mut self, position: usize) -> Result<Node, Error> {
        let has_values = self.scanner.ahead_spaced().starts_with(&['(']);
        let values = if has_values { self.bracketed(Self::new_values)? } else { Vec::new() };
        Ok(Node { position, kind: Syntax::Again(values) })
    }

    fn new_values(&mut self) -> Result<Vec<NewValue>, Error> {
        let mut values: Vec<NewValue> = Vec::new();
        while values.is_empty() || self.scanner.eat_spaced(",") {
            self.scanner.skip_spaces();
            let start = self.scanner.position;
            let Some(text) = self.scanner.word().filter(|_| self.scanner.eat_spaced("=")) else {
                return Err(self
                    .scanner
                    .error(start, "again takes names and their next values, as in again(x=x+d6)"));
            };
            let name = Name { home: self.local(&text).map_or(Home::Outer, |local| local.name.home), text };
            if values.iter().any(|earlier| earlier.name == name) {
                return Err(self.scanner.error(start, "this again sets that name twice"));
            }
            values.push(NewValue { name, value: self.condition()? });
        }
        Ok(values)
    }

    /// Inside a loop, refuses a definition of `again` or a second definition of `name`. It starts at `start`.
    pub(super) fn check_name_in_loop(&self, start: usize, name: &str) -> Result<(), Error> {
        let Some(first) = self.loop_scope else { return Ok(()) };
        let reason = if name == "again" {
            "again cannot be used as a name inside a loop".into()
        } else if let Some(earlier) = self.scope[first..].iter().find(|defined| defined.name.text == name) {
            if earlier.signature.is_some() || self.scanner.at(start + name.chars().count()) == Some('(') {
                return Err(self
                    .scanner
                    .error(start, "this name already has a value in the loop; choose another"));
            }
            let definition = self.scanner.since(start);
            format!(
                "this name already has a value in the loop; to change it for the next round, write again({definition})"
            )
        } else {
            return Ok(());
        };
        Err(self.scanner.error(start, &reason))
    }

    /// Refuses each misplaced `again` in `node`, and collects the assignments of the others in `set`.
    fn check_places<'a>(
        &self,
        node: &'a Node,
        is_allowed: bool,
        set: &mut Vec<&'a NewValue>,
    ) -> Result<(), Error> {
        let children = node.children();
        let mut allowed = vec![false; children.len()];
        match &node.kind {
            Syntax::Loop(_) => return Ok(()),
            Syntax::Again(_) if !is_allowed => return Err(self.scanner.error(node.position, MISPLACED)),
            Syntax::Again(values) => set.extend(values),
            Syntax::Bracket(_) => allowed[0] = true,
            Syntax::Block(_) | Syntax::Case(_) | Syntax::Call(Function::If, _) => allowed[1..].fill(true),
            Syntax::Chain(_, links) if links[0].operator.is_additive() => {
                if let Some(term) = children.iter().position(|term| term.goes_again()) {
                    allowed[term] = term == 0 || links[term - 1].operator == Operator::Plus;
                }
            }
            _ => {}
        }
        let mut places = children.into_iter().zip(allowed);
        places.try_for_each(|(child, here)| self.check_places(child, is_allowed && here, set))
    }
}
