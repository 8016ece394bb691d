//! Parses `each`, `pairs` and `draw`.

use super::functions::DefinedName;
use super::parser::Parser;
use super::syntax::{FaceStyle, Node, PoolCall, PoolFunction, Roll, Site, Syntax, WrittenEach};
use crate::core::error::Error;
use crate::core::model::MAX_NUMBER;

const EACH: &str =
    "each takes a name, a pool, a value and perhaps a number of dice, as in each(f in 5d6, f*f)";
const ROLLED_RULE: &str = "the value and the number of dice of each cannot roll dice; name the roll first, as in k=d4; each(f in 3d6, f+k)";
const PAIRS: &str = "pairs takes two pools, as in pairs(3d6, 2d6)";
const DRAW: &str = "draw takes a number of cards and a list of faces, as in draw(5, [1..13:4])";

impl Parser<'_> {
    /// Parses the arguments of `each`, `pairs` or `draw`, if `word` is one of those and a bracket follows.
    pub(super) fn hand(&mut self, position: usize, word: &str) -> Result<Option<Node>, Error> {
        let (read, usage): (fn(&mut Self, usize) -> _, _) = match (word, self.scanner.ahead_spaced()) {
            ("each", ['(', ..]) => (Self::each, EACH),
            ("pairs", ['(', ..]) => (Self::pairs, PAIRS),
            ("draw", ['(', ..]) => (Self::draw, DRAW),
            _ => return Ok(None),
        };
        let kind = self.bracketed(|parser| {
            let kind = read(parser, position)?;
            let is_last = !parser.scanner.ahead_spaced().starts_with(&[',']);
            parser.needed(is_last, usage).map(|()| kind)
        })?;
        Ok(Some(Node { position, kind }))
    }

    /// Fails with the `usage` of a function unless what it needs `is_there`.
    fn needed(&mut self, is_there: bool, usage: &str) -> Result<(), Error> {
        self.scanner.skip_spaces();
        if is_there { Ok(()) } else { Err(self.scanner.error(self.scanner.position, usage)) }
    }

    /// Parses an argument that is not the last, and its comma.
    fn leading_argument(&mut self, usage: &str) -> Result<Node, Error> {
        let (argument, goes_on) = (self.block()?, self.scanner.eat_spaced(","));
        self.needed(goes_on, usage).map(|()| argument)
    }

    fn each(&mut self, _: usize) -> Result<Syntax, Error> {
        let name = self.new_name(EACH)?;
        let has_in = self.scanner.eat_word("in");
        self.needed(has_in, EACH)?;
        let pool = self.leading_argument(EACH)?;
        self.scope.push(DefinedName { name: name.clone(), signature: None });
        let value = self.without_dice(Self::block, ROLLED_RULE)?;
        let count =
            self.scanner.eat_spaced(",").then(|| self.without_dice(Self::block, ROLLED_RULE)).transpose()?;
        self.scope.pop();
        let reader = PoolFunction::Each(Box::new(WrittenEach { name, value, count }));
        Ok(Syntax::Reading(Box::new(PoolCall { pool, reader })))
    }

    fn pairs(&mut self, _: usize) -> Result<Syntax, Error> {
        let pool = self.leading_argument(PAIRS)?;
        Ok(Syntax::Reading(Box::new(PoolCall { pool, reader: PoolFunction::Pairs(self.block()?) })))
    }

    fn draw(&mut self, position: usize) -> Result<Syntax, Error> {
        let count = self.leading_argument(DRAW)?;
        let (start, closing) = (self.scanner.position, self.scanner.eat_one_of(&[("[", "]"), ("{", "}")]));
        let (faces, style) = self.listed(closing.ok_or_else(|| self.scanner.error(start, DRAW))?)?;
        let roll = Roll::plain(Site(position), count, faces);
        self.rolls += 1;
        let reason = match roll.cards() {
            _ if style == FaceStyle::Chances => "a deck has a whole number of each card, and no chances",
            0 => "this deck has no cards",
            1..=MAX_NUMBER => return Ok(Syntax::Draw(Box::new(roll))),
            _ => "a deck can have at most 10^18 cards",
        };
        Err(self.scanner.error(start, reason))
    }
}
