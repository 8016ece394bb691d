//! Parses readings of a pool's dice.

use super::parser::Parser;
use super::syntax::{Node, PoolCall, PoolFunction, Scoring, Syntax};
use crate::core::error::Error;

const MODIFIERS: [&str; 5] = ["kh", "kl", "dh", "dl", "cs"];
const SETS: &str = "sets takes a pool and a number of dice, as in sets(5d6, 2)";

impl Parser<'_> {
    /// Whether `kh`, `kl`, `dh`, `dl` or `cs` comes next, and does not start a defined name.
    pub(super) fn sees_pool_modifier(&mut self) -> bool {
        if !matches!(self.scanner.ahead_spaced(), ['k' | 'd', 'h' | 'l', ..] | ['c', 's', ..]) {
            return false;
        }
        let start = self.scanner.position;
        self.scanner.skip_spaces();
        let word = self.scanner.word();
        self.scanner.position = start;
        !word.is_some_and(|word| self.has_value(&word))
    }

    /// Parses the keep or the count after `pool`, if there is one. `rolled` is its number of dice, if known.
    pub(super) fn modified(&mut self, pool: Node, rolled: Option<i64>) -> Result<Node, Error> {
        let position = pool.position;
        let Some(scoring) = self.scoring(rolled)? else { return Ok(pool) };
        if self.sees_pool_modifier() {
            let reason = "a pool takes one keep or one count; to apply several, use brackets";
            let (end, bracketed) = (self.scanner.position, format!("({})", self.scanner.since(position)));
            return Err(self.scanner.rewriting(end, position..end, reason, &[bracketed]));
        }
        let reader = match scoring {
            Scoring::Select(selection) => PoolFunction::Select(selection),
            Scoring::Successes(tests) => PoolFunction::Successes(tests),
        };
        Ok(reading(position, pool, reader))
    }

    /// Parses the arguments of `matching`, `sets` or `straight`, if `word` is one of those and a bracket
    /// follows.
    pub(super) fn pattern(&mut self, position: usize, word: &str) -> Result<Option<Node>, Error> {
        if !matches!((word, self.scanner.ahead_spaced()), ("matching" | "sets" | "straight", ['(', ..])) {
            return Ok(None);
        }
        let PoolCall { pool, reader } = self.bracketed(|parser| {
            let pool = parser.block()?;
            let reader = match (word, parser.scanner.eat_spaced(",")) {
                ("sets", true) => PoolFunction::Sets(parser.without_dice(Self::block, SETS)?),
                ("sets", false) => return Err(parser.scanner.error(position, SETS)),
                (_, true) => {
                    let reason =
                        format!("{word} takes one pool; join different dice with +, as in {word}(d4+2d6)");
                    let comma = parser.scanner.position - 1;
                    return Err(parser.scanner.suggesting(comma..comma + 1, &reason, &["+"]));
                }
                ("matching", _) => PoolFunction::Matching,
                _ => PoolFunction::Straight,
            };
            Ok(PoolCall { pool, reader })
        })?;
        Ok(Some(reading(position, pool, reader)))
    }

    /// The error for `pkh1`, if the unknown `word` at `start` is a name followed by a modifier.
    pub(super) fn unspaced_modifier(&self, start: usize, word: &str) -> Option<Error> {
        let is_modifier = |rest: &str| MODIFIERS.iter().any(|modifier| rest.starts_with(modifier));
        let end = start + self.leading_name(word, is_modifier)?.chars().count();
        Some(self.scanner.suggesting(end..end, "put a space between a name and its modifier", &[" "]))
    }

    /// The error for a keep or a pattern of the roll at `position`, which explodes with `!` or `!o`.
    pub(super) fn extra_dice(&mut self, position: usize) -> Error {
        self.scanner.position = position;
        while self.scanner.peek().is_some_and(|next| next != '!') {
            let is_bracket = self.scanner.sees("(");
            self.scanner.position += 1;
            if is_bracket {
                self.closing_bracket();
            }
        }
        let mark = self.scanner.position;
        let reason = "in Roll20 an extra die counts by itself, but in AnyDice it adds to the die that exploded; keeps, patterns, each and pairs need AnyDice's kind, written !!";
        self.scanner.suggesting(mark..mark + 1 + usize::from(self.scanner.sees("!o")), reason, &["!!"])
    }

    pub(super) fn group_without_keep(&mut self, position: usize) -> Error {
        self.scanner.position = position + 1;
        self.closing_bracket();
        let end = self.scanner.position;
        let reason = "this group needs a keep or a drop: kh1 keeps the highest, kl1 the lowest";
        self.scanner.suggesting(end..end, reason, &["kh1", "kl1"])
    }
}

fn reading(position: usize, pool: Node, reader: PoolFunction) -> Node {
    Node { position, kind: Syntax::Reading(Box::new(PoolCall { pool, reader })) }
}
