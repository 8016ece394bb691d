//! Says why an expression cannot be read at some place, and what may have been meant.

use super::scanner::Scanner;
use crate::core::error::Error;

/// What the parser needed next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Operand,
    Operator,
    Faces,
    Face,
    Closing(char),
}

/// Notation of other tools, by how it starts.
const NOT_OFFERED: [(&[&str], &str); 8] = [
    (
        &["!", "x", "e!"],
        "exploding dice are not offered, as their sums have no end; to scale a roll, write *",
    ),
    (&["/", "÷", "\\"], "division is not offered"),
    (&["^", "*"], "powers are not offered; write the number in plain digits"),
    (&["%"], "remainders are not offered"),
    (
        &["max", "min", "floor", "ceil", "round", "abs"],
        "functions such as max and min are not offered; the higher of two alike dice is 2d20kh",
    ),
    (&["adv", "dis"], "advantage by name is not offered; write 2d20kh, or 2d20kl for disadvantage"),
    (&["cf", "f"], "counting failures is not offered; count the faces you want with cs"),
    (&["#", "[", "\""], "labels and comments are not offered"),
];

/// The error for whatever stands next, where `expected` should.
pub fn unexpected(scanner: &mut Scanner, expected: Expected) -> Error {
    let spaces_start = scanner.position;
    scanner.skip_spaces();
    let here = scanner.position;
    let rest = scanner.rest();
    let after_value = matches!(expected, Expected::Operator | Expected::Closing(')'));
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| rest.starts_with(prefix));

    if let Some((_, reason)) = NOT_OFFERED
        .iter()
        .find(|(prefixes, _)| starts(prefixes))
        .filter(|_| after_value || expected == Expected::Operand)
    {
        return scanner.error(here, reason);
    }
    match (expected, scanner.peek()) {
        (Expected::Closing(bracket), None) => {
            scanner.suggesting(here..here, "a bracket is not closed", &[bracket.to_string()])
        }
        (Expected::Faces, Some('0'..='9')) => {
            scanner.suggesting(spaces_start..here, "no space may follow the d", &[""])
        }
        (Expected::Faces, Some('(')) => {
            scanner.error(here, "computed faces are not offered; list them, as in d[1,2,3]")
        }
        (Expected::Faces, _) => scanner
            .error(here, "the faces are missing: write d6, d%, dF or d[1,2,3], or put d{1,2,3} in quotes"),
        (Expected::Face, _) => scanner.error(here, "a whole number is missing"),
        (Expected::Operand, Some('+' | '-')) => {
            scanner.error(here, "a sign stands only at the start of a product, as in -2*d6")
        }
        (Expected::Operand, _) => scanner.error(here, "a number or dice such as 2d6 are missing"),
        (Expected::Closing(bracket), _) if !after_value => {
            scanner.error(here, &format!("a comma, .. or {bracket} is missing"))
        }
        (_, next) => after_complete_value(scanner, next),
    }
}

fn after_complete_value(scanner: &mut Scanner, next: Option<char>) -> Error {
    let here = scanner.position;
    match next {
        Some('r') => {
            let reason = "r rerolls once in Foundry, but until it stops in Roll20; write ro for once, rr for until it stops";
            scanner.suggesting(here..here + 1, reason, &["ro", "rr"])
        }
        Some('<' | '>' | '=' | '≤' | '≥') => bare_comparison(scanner),
        Some('d') if scanner.text(0..here).ends_with(')') => {
            scanner.error(here, "a computed number of dice is not offered")
        }
        Some('0'..='9' | 'd' | '(') => missing_operator(scanner),
        Some('k' | 'c') => {
            scanner.error(here, "a modifier follows its dice directly, as in 4d6k3, 4d6kh3 or 5d10cs>=8")
        }
        Some('.' | ',' | '_' | 'e') => {
            scanner.error(here, "numbers in an expression are whole, and in plain digits")
        }
        Some(')' | ']' | '}') => scanner.suggesting(here..here + 1, "this bracket was never opened", &[""]),
        _ => scanner.error(here, "this is not dice notation; +, - or * would go on, as in 2d6+1d8-3"),
    }
}

fn missing_operator(scanner: &Scanner) -> Error {
    let here = scanner.position;
    if let Some(listed) = unexpanded(&scanner.text(0..scanner.len())) {
        let reason =
            "an operator is missing. A shell makes this of d{1,2,3}: put that in quotes, or write d[1,2,3]";
        return Error::Notation { position: here, reason: reason.into(), suggestions: vec![listed] };
    }
    let before = scanner.text(0..here);
    let before = before.trim_end();
    // `1 d8` and `4d6kh 3` are likely one word; `2d6 3` is not.
    let joins = scanner.peek() == Some('d') || before.ends_with(['h', 'l']);
    let reason = "an operator is missing; if a shell has changed the expression, put it in quotes";
    scanner.suggesting(before.chars().count()..here, reason, if joins { &["", "+"] } else { &["+", "*"] })
}

/// `2d[1,2,3]` for `2d1 2d2 2d3`.
fn unexpanded(text: &str) -> Option<String> {
    let (count, _) = text.trim_start().split_once('d')?;
    let face = |word: &str| {
        word.strip_prefix(count)?.strip_prefix('d')?.parse::<i64>().ok().map(|face| face.to_string())
    };
    let faces: Vec<String> = text.split_whitespace().map(face).collect::<Option<_>>()?;
    Some(format!("{count}d[{}]", faces.join(",")))
}

/// `5d10>=8`.
fn bare_comparison(scanner: &mut Scanner) -> Error {
    let here = scanner.position;
    let rest = scanner.rest();
    let operand = rest.trim_start_matches(['<', '>', '=', '≤', '≥', ' ']);
    let is_strict = !rest[..rest.len() - operand.len()].contains(['=', '≤', '≥']);
    let (flag, outward) = match scanner.peek() {
        Some('>' | '≥') => ("--at-least", 1),
        Some('<' | '≤') => ("--at-most", -1),
        _ => ("--target", 0),
    };
    let limit = operand
        .trim_end()
        .parse::<i64>()
        .map_or("N".into(), |limit| (i128::from(limit) + outward * i128::from(is_strict)).to_string());
    let reason = format!(
        "a comparison tests each die in Roll20, but the total in AnyDice; count dice with cs, or leave it out and ask for the total with {flag} {limit}"
    );
    scanner.suggesting(here..here, &reason, &["cs"])
}

/// Refuses the comparisons that tools read differently, or that nobody reads.
pub fn check_test(scanner: &mut Scanner) -> Result<(), Error> {
    let start = scanner.position;
    for (written, meant) in [("=<", "<="), ("=>", ">="), ("==", "="), ("< =", "<="), ("> =", ">=")] {
        if scanner.eat_spaced(written) {
            return Err(scanner.suggesting(start..scanner.position, "a test is =, <= or >=", &[meant]));
        }
    }
    for (written, outward) in [("<", -1), (">", 1)] {
        if scanner.eat_spaced(written) && scanner.peek() != Some('=') {
            scanner.skip_spaces();
            let meanings = match scanner.number()? {
                Some(face) => {
                    vec![format!("{written}={face}"), format!("{written}={}", face as i64 + outward)]
                }
                None => vec![format!("{written}=")],
            };
            let reason =
                format!("{written} includes the number in Roll20, but not in Foundry; write {written}=");
            return Err(scanner.suggesting(start..scanner.position, &reason, &meanings));
        }
        scanner.position = start;
    }
    Ok(())
}
