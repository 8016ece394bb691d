//! Parses definitions and calls, and finds the definition that each name refers to.

use super::parser::{Expected, MAX_DEPTH, Parser};
use super::syntax::{Application, Function, Home, Name, Node, Syntax, WrittenDefinition};
use crate::core::error::Error;
use crate::core::tree::NameId;

const PARAMETER: &str = "a parameter must be a name, as in hits(n)=(n)d10cs>=8";
const KEYWORDS: [&str; 3] = ["if", "loop", "again"];
const OTHER_BUILT_INS: [&str; 9] =
    ["case", "matching", "sets", "straight", "each", "pairs", "draw", "loop", "again"];
/// The most names without a value in one definition of a file. Each holds an error that is slow to make.
const MOST_OPEN_NAMES: usize = 64;

/// A name in scope.
#[derive(Clone)]
pub(super) struct DefinedName {
    pub name: Name,
    /// `None` for a plain name.
    pub signature: Option<Signature>,
}

/// What the parser must know of a function to read a call.
#[derive(Clone, Copy)]
pub struct Signature {
    parameters: usize,
    has_dice: bool,
}

/// The first use of a name that is defined outside the text.
#[derive(Clone)]
pub struct Mention {
    pub position: usize,
    /// The error if the name is not given a value. `None` if it had one when it was parsed.
    pub missing: Option<Error>,
}

impl Parser<'_> {
    /// Advances past a word, any flat brackets after it, and an `=`. Returns whether all of that is there.
    pub(super) fn eat_head(&mut self) -> bool {
        if !self.scanner.peek().is_some_and(char::is_alphabetic) {
            return false;
        }
        self.scanner.position = self.scanner.end_of_word(self.scanner.position);
        if self.scanner.eat_spaced("(") {
            self.scanner.position +=
                self.scanner.ahead().iter().take_while(|next| !matches!(next, '(' | ')')).count();
            return self.scanner.eat(")") && self.scanner.eat_spaced("=");
        }
        self.scanner.eat_spaced("=")
    }

    /// Whether a definition comes next. Only a semicolon tells `r=20; ...` from `r=20`.
    pub(super) fn sees_definition(&mut self) -> bool {
        let start = self.scanner.position;
        let is_definition = self.eat_head()
            && self.scanner.next_separator().and_then(|end| self.scanner.at(end)) == Some(';');
        self.scanner.position = start;
        is_definition
    }

    /// Parses a definition with its semicolon. The name is not yet in scope afterwards.
    pub(super) fn definition(&mut self) -> Result<(WrittenDefinition, Option<Signature>), Error> {
        let (position, rolls) = (self.scanner.position, self.rolls);
        if self.scanner.sees("d(") {
            return Err(self.scanner.error(position, "d rolls dice, so a function cannot have that name"));
        }
        let name = self.new_name(PARAMETER)?;
        let (parameters, value) = if self.scanner.ahead_spaced().starts_with(&['(']) {
            if KEYWORDS.contains(&&*name.text) {
                let reason =
                    format!("{} is a part of the notation, so a function cannot have that name", name.text);
                return Err(self.scanner.error(position, &reason));
            }
            let outer = self.scope.len();
            self.bracketed(|parser| parser.parameters(outer))?;
            self.expect("=", Expected::Operator)?;
            self.defining.push(name.text.clone());
            let body = self.outside_loops(Self::condition)?;
            self.defining.pop();
            (Some(Vec::from_iter(self.scope.drain(outer..).map(|parameter| parameter.name))), body)
        } else {
            self.expect("=", Expected::Operator)?;
            (None, self.condition()?)
        };
        self.check_name_in_loop(position, &name.text)?;
        self.expect(";", Expected::Semicolon)?;
        // A function rolls its dice only when it is called.
        let signature = parameters.as_ref().map(|parameters| Signature {
            parameters: parameters.len(),
            has_dice: std::mem::replace(&mut self.rolls, rolls) > rolls,
        });
        Ok((WrittenDefinition { position, name, parameters, value }, signature))
    }

    /// Parses the name that is being defined. `missing` is the error if there is none.
    pub(super) fn new_name(&mut self, missing: &str) -> Result<Name, Error> {
        self.scanner.skip_spaces();
        let reason = if self.scope.len() >= MAX_DEPTH {
            "at most 64 names can be defined at once"
        } else if self.scanner.sees_dice() {
            "a name cannot start like dice, with d and then a digit or F; choose another, such as r1"
        } else if let Some(text) = self.scanner.word() {
            return Ok(Name { home: Home::Local(NameId::fresh()), text });
        } else {
            missing
        };
        Err(self.scanner.error(self.scanner.position, reason))
    }

    /// Brings a function's parameters into scope, from the index `first` on.
    fn parameters(&mut self, first: usize) -> Result<(), Error> {
        let mut goes_on = !self.scanner.ahead_spaced().starts_with(&[')']);
        while goes_on {
            self.scanner.skip_spaces();
            let (start, name) = (self.scanner.position, self.new_name(PARAMETER)?);
            if self.scope[first..].iter().any(|earlier| earlier.name.text == name.text) {
                return Err(self.scanner.error(start, "this parameter is named twice"));
            }
            self.scope.push(DefinedName { name, signature: None });
            goes_on = self.scanner.eat_spaced(",");
        }
        Ok(())
    }

    /// Calls `read` for a body or an argument, in which `again` cannot belong to a loop around it.
    fn outside_loops<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let outer = self.loop_scope.take();
        let inside = read(self);
        self.loop_scope = outer;
        inside
    }

    /// The innermost definition of `word` in the text.
    pub(super) fn local(&self, word: &str) -> Option<&DefinedName> {
        self.scope.iter().rfind(|defined| defined.name.text == word)
    }

    /// Whether `word` is a plain name with a value.
    pub(super) fn has_value(&self, word: &str) -> bool {
        self.local(word).map_or_else(|| self.outside.has_value(word), |local| local.signature.is_none())
    }

    /// The innermost function that is called `word`.
    fn function(&self, word: &str) -> Option<(Home, Signature)> {
        let mut local = self.scope.iter().rev().filter(|defined| defined.name.text == word);
        let local = local.find_map(|defined| Some((defined.name.home, defined.signature?)));
        local.or_else(|| Some((Home::OuterFunction, self.outside.glossary.signature(word)?)))
    }

    /// Parses the brackets after the `word` at `start`, if they call a defined function or roll a name afresh.
    pub(super) fn application(&mut self, start: usize, word: &str) -> Result<Option<Node>, Error> {
        let ['(', rest @ ..] = self.scanner.ahead_spaced() else { return Ok(None) };
        let (is_empty, end) = (rest.iter().find(|&&next| next != ' ') == Some(&')'), self.scanner.position);
        let is_plain = self.local(word).is_some_and(|local| local.signature.is_none());
        let is_keyword = matches!(word, "if" | "loop") || (word == "again" && self.loop_scope.is_some());
        let (name, signature) = match self.function(word).filter(|_| !(is_empty && is_plain)) {
            Some((home, signature)) => {
                (self.mentioned(start, Name { home, text: word.into() }, None), signature)
            }
            None if is_keyword || (is_built_in(word) && !(is_empty && self.has_value(word))) => {
                return Ok(None);
            }
            None if !is_plain && self.defining.iter().any(|function| function == word) => {
                let reason = "a function cannot call itself; repeat a roll with loop, as in loop(n=3; if(n=0, 0, d6+again(n=n-1)))";
                return Err(self.scanner.error(start, reason));
            }
            None if is_empty => {
                (self.plain_name(start, word.into())?, Signature { parameters: 0, has_dice: true })
            }
            None if self.has_value(word) && self.scanner.sees("(") => {
                let reason = format!(
                    "{word} is not a function, so it takes no arguments; {word}() rolls it afresh, and * multiplies"
                );
                return Err(self.scanner.error(start, &reason));
            }
            None => return Ok(None),
        };
        self.scanner.skip_spaces();
        if self.scanner.position > end {
            let reason = "no space may stand between a name and its brackets";
            return Err(self.scanner.suggesting(end..self.scanner.position, reason, &[""]));
        }
        let arguments = self
            .bracketed(|parser| if is_empty { Ok(Vec::new()) } else { parser.outside_loops(Self::list) })?;
        if arguments.len() != signature.parameters {
            let (wanted, given) = (signature.parameters, arguments.len());
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(self
                .scanner
                .error(start, &format!("{word} takes {wanted} argument{plural}, but is given {given}")));
        } else if self.scanner.sees_dice() {
            let reason = "a call that gives the number of dice must be in brackets";
            let bracketed = format!("({})", self.scanner.since(start));
            return Err(self.scanner.suggesting(start..self.scanner.position, reason, &[bracketed]));
        }
        self.rolls += usize::from(is_empty || signature.has_dice);
        Ok(Some(Node { position: start, kind: Syntax::Apply(Box::new(Application { name, arguments })) }))
    }

    /// The plain name `word`, which has just been read from `start`.
    pub(super) fn plain_name(&mut self, start: usize, word: String) -> Result<Name, Error> {
        if let Some(local) = self.local(&word).filter(|local| local.signature.is_none()) {
            return Ok(Name { home: local.name.home, text: word });
        }
        let (name, end) = (Name { home: Home::Outer, text: word }, self.scanner.position);
        let is_hidden = self.local(&name.text).is_some();
        if !is_hidden && (self.mentions.contains_key(&name) || self.outside.has_value(&name.text)) {
            return Ok(self.mentioned(start, name, None));
        }
        let missing = match self.function(&name.text) {
            Some((_, signature)) => {
                let reason = format!("{} is a function, and is always called with brackets", name.text);
                let empty = (signature.parameters == 0).then_some("()");
                self.scanner.rewriting(start, end..end, &reason, empty.as_slice())
            }
            None => {
                self.check_foreign_word(start).err().unwrap_or_else(|| self.unknown_name(start, &name.text))
            }
        };
        self.scanner.position = end;
        let has_arguments = matches!(self.scanner.ahead(), ['(', next, ..] if !matches!(next, ')' | ' '));
        let open_names = || self.mentions.values().filter(|mention| mention.missing.is_some()).count();
        let is_refused = is_hidden || has_arguments || name.text == "again";
        if !self.outside.is_open || is_refused || open_names() == MOST_OPEN_NAMES {
            return Err(missing);
        }
        Ok(self.mentioned(start, name, Some(missing)))
    }

    /// Records a use of `name`, if it is defined outside the text.
    fn mentioned(&mut self, position: usize, name: Name, missing: Option<Error>) -> Name {
        if !matches!(name.home, Home::Local(_)) && !self.mentions.contains_key(&name) {
            self.mentions.insert(name.clone(), Mention { position, missing });
        }
        name
    }

    /// Whether `word` already means something, so that `word=...` could be a comparison.
    pub(super) fn is_known(&self, word: &str) -> bool {
        self.has_value(word) || self.function(word).is_some() || is_built_in(word)
    }
}

fn is_built_in(word: &str) -> bool {
    OTHER_BUILT_INS.contains(&word) || Function::ALL.iter().any(|function| function.name() == word)
}
