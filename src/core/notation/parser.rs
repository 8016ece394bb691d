//! Reads the arithmetic of an expression into a tree.
//!
//! ```text
//! sum     = product { ("+"|"-") product }
//! product = ["+"|"-"] atom { "*" atom }
//! atom    = INT | roll | "(" sum ")"
//! ```

use super::refusal::{self, Expected};
use super::scanner::Scanner;
use super::syntax::{Atom, Product, Sum};
use super::{lowering, roll_parser};
use crate::core::error::Error;
use crate::core::model::Model;

const MAX_CHARACTERS: usize = 100_000;
const MAX_DEPTH: usize = 64;
/// `2d6r<2` has a second fault behind its first.
const MOST_MENDS: u32 = 1;

/// A refusal suggests only expressions that can be read.
pub fn parse(text: &str) -> Result<(Sum, Model), Error> {
    whole(text).map_err(|mut error| {
        if let Error::Notation { suggestions, .. } = &mut error {
            *suggestions =
                suggestions.drain(..).flat_map(|suggestion| mended(suggestion, MOST_MENDS)).collect();
        }
        error
    })
}

/// `text` if it can be read, or else what its own refusal suggests.
fn mended(text: String, mends: u32) -> Vec<String> {
    match whole(&text) {
        Ok(_) => vec![text],
        Err(Error::Notation { suggestions, .. }) if mends > 0 => {
            suggestions.into_iter().flat_map(|next| mended(next, mends - 1)).collect()
        }
        Err(_) => Vec::new(),
    }
}

fn whole(text: &str) -> Result<(Sum, Model), Error> {
    let scanner = &mut Scanner::new(text);
    if scanner.len() > MAX_CHARACTERS {
        return Err(scanner.error(MAX_CHARACTERS, "an expression has 100,000 characters at most"));
    }
    let tree = sum(scanner, 0)?;
    scanner.skip_spaces();
    if scanner.peek().is_some() {
        return Err(refusal::unexpected(scanner, Expected::Operator));
    }
    if !tree.holds_dice() {
        return Err(scanner.error(0, "there are no dice here; three six-sided dice are written 3d6"));
    }
    lowering::sum(&tree).map(|model| (tree, model))
}

fn sum(scanner: &mut Scanner, depth: usize) -> Result<Sum, Error> {
    let mut products = vec![product(scanner, false, depth)?];
    loop {
        let negative = scanner.eat_spaced("-");
        if !negative && !scanner.eat_spaced("+") {
            return Ok(Sum(products));
        }
        products.push(product(scanner, negative, depth)?);
    }
}

fn product(scanner: &mut Scanner, subtracted: bool, depth: usize) -> Result<Product, Error> {
    let position = scanner.position;
    let signed = !scanner.eat_spaced("+") && scanner.eat_spaced("-");
    let mut factors = vec![atom(scanner, depth)?];
    while scanner.eat_spaced("*") {
        factors.push(atom(scanner, depth)?);
    }
    Ok(Product { position, negative: subtracted != signed, factors })
}

fn atom(scanner: &mut Scanner, depth: usize) -> Result<Atom, Error> {
    scanner.skip_spaces();
    if scanner.eat("(") {
        if depth == MAX_DEPTH {
            return Err(scanner.error(scanner.position - 1, "brackets go 64 deep at most"));
        }
        let inner = sum(scanner, depth + 1)?;
        if !scanner.eat_spaced(")") {
            return Err(refusal::unexpected(scanner, Expected::Closing(')')));
        }
        return Ok(Atom::Group(inner));
    }
    let number = scanner.number()?;
    if scanner.eat("d") {
        return roll_parser::roll(scanner, number.unwrap_or(1)).map(Atom::Roll);
    }
    number.map(Atom::Number).ok_or_else(|| refusal::unexpected(scanner, Expected::Operand))
}
