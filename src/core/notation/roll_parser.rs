//! Reads one roll, from just after its `d`.
//!
//! ```text
//! roll    = [INT] "d" faces [reroll] [scoring]
//! faces   = INT | "%" | "F" | "{" items "}" | "[" items "]"
//! items   = item { "," item }            item = SIGNED [".." SIGNED]
//! reroll  = ("ro"|"rr") test             test = ["="|"<="|">="] SIGNED
//! scoring = ("kh"|"kl"|"dh"|"dl") [INT] | ("k"|"d") INT | "cs" test
//! ```

use std::ops::RangeInclusive;

use super::refusal::{self, Expected};
use super::scanner::Scanner;
use super::syntax::{Faces, Reroll, Roll, Scoring, Test};
use crate::core::error::Error;
use crate::core::model::pool::End;

pub fn roll(scanner: &mut Scanner, count: u64) -> Result<Roll, Error> {
    let faces = faces(scanner)?;
    let reroll = reroll(scanner)?;
    let scoring_start = scanner.position;
    let scoring = scoring(scanner)?;
    if matches!(scoring, Some(Scoring::Drop(_, dropped)) if dropped > count) {
        return Err(scanner.error(scoring_start, &format!("this drops more dice than the {count} rolled")));
    }
    let end = scanner.position;
    if self::reroll(scanner)?.is_some() {
        if reroll.is_some() {
            return Err(scanner.error(end, "a roll takes one reroll; ro<=2 matches both 1 and 2"));
        }
        let swapped = scanner.text(end..scanner.position) + &scanner.text(scoring_start..end);
        let reason = "a reroll comes before keeping, dropping or counting";
        return Err(scanner.suggesting(scoring_start..scanner.position, reason, &[swapped]));
    }
    if self::scoring(scanner)?.is_some() {
        return Err(scanner.suggesting(
            end..scanner.position,
            "a roll takes one of kh, kl, dh, dl and cs",
            &[""],
        ));
    }
    Ok(Roll { count, faces, reroll, scoring })
}

fn faces(scanner: &mut Scanner) -> Result<Faces, Error> {
    if let Some(faces) = scanner.number()? {
        Ok(Faces::Numbered(faces))
    } else if scanner.eat("%") {
        Ok(Faces::Numbered(100))
    } else if scanner.eat("f") {
        Ok(Faces::Fudge)
    } else if scanner.eat_spaced("{") {
        listed(scanner, "}")
    } else if scanner.eat_spaced("[") {
        listed(scanner, "]")
    } else {
        Err(refusal::unexpected(scanner, Expected::Faces))
    }
}

fn listed(scanner: &mut Scanner, closing: &str) -> Result<Faces, Error> {
    let mut items = Vec::new();
    while !scanner.eat_spaced(closing) {
        if !items.is_empty() && !scanner.eat_spaced(",") {
            let closing = if closing == "}" { '}' } else { ']' };
            return Err(refusal::unexpected(scanner, Expected::Closing(closing)));
        }
        items.push(item(scanner)?);
    }
    Ok(Faces::Listed(items))
}

fn item(scanner: &mut Scanner) -> Result<RangeInclusive<i64>, Error> {
    scanner.skip_spaces();
    let start = scanner.position;
    let first = listed_face(scanner)?;
    let last = if scanner.eat_spaced("..") { listed_face(scanner)? } else { first };
    if first > last {
        let reason = "this range has no faces; ranges ascend";
        return Err(scanner.suggesting(start..scanner.position, reason, &[format!("{last}..{first}")]));
    }
    Ok(first..=last)
}

fn listed_face(scanner: &mut Scanner) -> Result<i64, Error> {
    scanner.skip_spaces();
    let start = scanner.position;
    let face = signed(scanner)?;
    let written = scanner.text(start..scanner.position);
    let digits = written.trim_start_matches(['+', '-', ' ']);
    if digits.len() > 1 && digits.starts_with('0') {
        let reason = "a face with a leading zero looks like a thousands separator; commas separate faces, so write 1000";
        return Err(scanner.error(start, reason));
    }
    Ok(face)
}

fn signed(scanner: &mut Scanner) -> Result<i64, Error> {
    let negative = !scanner.eat("+") && scanner.eat("-");
    scanner.skip_spaces();
    let magnitude = scanner.number()?.ok_or_else(|| refusal::unexpected(scanner, Expected::Face))? as i64;
    Ok(if negative { -magnitude } else { magnitude })
}

fn reroll(scanner: &mut Scanner) -> Result<Option<Reroll>, Error> {
    Ok(if scanner.eat_spaced("ro") {
        Some(Reroll::Once(test(scanner)?))
    } else if scanner.eat_spaced("rr") {
        Some(Reroll::Always(test(scanner)?))
    } else {
        None
    })
}

fn scoring(scanner: &mut Scanner) -> Result<Option<Scoring>, Error> {
    let start = scanner.position;
    Ok(if scanner.eat_spaced("cs") {
        Some(Scoring::Successes(test(scanner)?))
    } else if scanner.eat_spaced("kh") {
        Some(Scoring::Keep(End::Highest, scanner.number()?.unwrap_or(1)))
    } else if scanner.eat_spaced("kl") {
        Some(Scoring::Keep(End::Lowest, scanner.number()?.unwrap_or(1)))
    } else if scanner.eat_spaced("dh") {
        Some(Scoring::Drop(End::Highest, scanner.number()?.unwrap_or(1)))
    } else if scanner.eat_spaced("dl") {
        Some(Scoring::Drop(End::Lowest, scanner.number()?.unwrap_or(1)))
    } else if scanner.eat("k") {
        Some(Scoring::Keep(End::Highest, required_count(scanner, start, ["kh", "kl"])?))
    } else if scanner.eat("d") {
        Some(Scoring::Drop(End::Lowest, required_count(scanner, start, ["dl", "dh"])?))
    } else {
        None
    })
}

fn required_count(scanner: &mut Scanner, letter: usize, spelled_out: [&str; 2]) -> Result<u64, Error> {
    let reason = "this needs a number of dice, or h or l to say which one";
    scanner.number()?.ok_or_else(|| scanner.suggesting(letter..letter + 1, reason, &spelled_out))
}

fn test(scanner: &mut Scanner) -> Result<Test, Error> {
    refusal::check_test(scanner)?;
    let test: fn(i64) -> Test = if scanner.eat_spaced("<=") || scanner.eat_spaced("≤") {
        Test::AtMost
    } else if scanner.eat_spaced(">=") || scanner.eat_spaced("≥") {
        Test::AtLeast
    } else if scanner.eat_spaced("=") || matches!(scanner.peek(), Some('0'..='9' | '+' | '-')) {
        Test::Equal
    } else {
        let reason = "a test such as >=5 is missing; a shell takes < and > for itself, so put the expression in quotes";
        return Err(scanner.suggesting(scanner.position..scanner.position, reason, &["=", ">=5"]));
    };
    scanner.skip_spaces();
    signed(scanner).map(test)
}
