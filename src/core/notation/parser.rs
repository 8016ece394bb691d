//! Reads the arithmetic of an expression, and works out its model on the way.
//!
//! ```text
//! sum     = product { ("+"|"-") product }
//! product = ["+"|"-"] atom { "*" atom }
//! atom    = INT | roll | "(" sum ")"
//! ```

use super::refusal::{self, Expected};
use super::roll_parser;
use super::scanner::Scanner;
use super::syntax::{Atom, Product, Sum};
use crate::core::error::Error;
use crate::core::model::Model;

const MAX_CHARACTERS: usize = 100_000;
const MAX_DEPTH: usize = 64;
/// `2d6r<2` has a second fault behind its first.
const MOST_MENDS: u32 = 1;

/// A piece of an expression, and what it means.
pub struct Parsed<T> {
    pub syntax: T,
    pub model: Model,
}

/// A refusal suggests only expressions that can be read.
pub fn parse(text: &str) -> Result<Parsed<Sum>, Error> {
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

fn whole(text: &str) -> Result<Parsed<Sum>, Error> {
    let scanner = &mut Scanner::new(text);
    if scanner.len() > MAX_CHARACTERS {
        return Err(scanner.error(MAX_CHARACTERS, "an expression has 100,000 characters at most"));
    }
    let parsed = sum(scanner, 0)?;
    scanner.skip_spaces();
    if scanner.peek().is_some() {
        return Err(refusal::unexpected(scanner, Expected::Operator));
    }
    if !parsed.syntax.holds_dice() {
        return Err(scanner.error(0, "there are no dice here; three six-sided dice are written 3d6"));
    }
    Ok(parsed)
}

fn sum(scanner: &mut Scanner, depth: usize) -> Result<Parsed<Sum>, Error> {
    let mut products = Vec::new();
    let mut model = Model::constant(0);
    let mut negative = false;
    loop {
        let start = scanner.position;
        let product = product(scanner, negative, depth)?;
        products.push(product.syntax);
        model = model.plus(product.model).ok_or_else(|| too_large(scanner, start))?;
        negative = scanner.eat_spaced("-");
        if !negative && !scanner.eat_spaced("+") {
            return Ok(Parsed { syntax: Sum(products), model });
        }
    }
}

fn product(scanner: &mut Scanner, subtracted: bool, depth: usize) -> Result<Parsed<Product>, Error> {
    let signed = !scanner.eat_spaced("+") && scanner.eat_spaced("-");
    let negative = subtracted != signed;
    let mut factors = Vec::new();
    let mut dice: Option<Model> = None;
    let mut scale = Model::constant(if negative { -1 } else { 1 });
    loop {
        scanner.skip_spaces();
        let start = scanner.position;
        let atom = atom(scanner, depth)?;
        if !atom.syntax.holds_dice() {
            scale = scale.times(atom.model.sum_at(0)).ok_or_else(|| too_large(scanner, start))?;
        } else if dice.replace(atom.model).is_some() {
            return Err(
                scanner.error(start, "multiplying dice by dice is not offered; one factor may hold dice")
            );
        }
        factors.push(atom.syntax);
        if !scanner.eat_spaced("*") {
            let scaled = dice.unwrap_or(Model::constant(1)).times(scale.sum_at(0));
            let model = scaled.ok_or_else(|| too_large(scanner, start))?;
            return Ok(Parsed { syntax: Product { negative, factors }, model });
        }
    }
}

fn atom(scanner: &mut Scanner, depth: usize) -> Result<Parsed<Atom>, Error> {
    let start = scanner.position;
    if scanner.eat("(") {
        if depth == MAX_DEPTH {
            return Err(scanner.error(start, "brackets go 64 deep at most"));
        }
        let inner = sum(scanner, depth + 1)?;
        if !scanner.eat_spaced(")") {
            return Err(refusal::unexpected(scanner, Expected::Closing(')')));
        }
        return Ok(Parsed { syntax: Atom::Group(inner.syntax), model: inner.model });
    }
    let number = scanner.number()?;
    if scanner.eat("d") {
        let roll = roll_parser::roll(scanner, number.unwrap_or(1))?;
        let model = roll.model().ok_or_else(|| scanner.error(start, "this die is left with no faces"))?;
        return Ok(Parsed { syntax: Atom::Roll(roll), model });
    }
    let number = number.ok_or_else(|| refusal::unexpected(scanner, Expected::Operand))?;
    Ok(Parsed { syntax: Atom::Number(number), model: Model::constant(number.into()) })
}

fn too_large(scanner: &Scanner, position: usize) -> Error {
    scanner.error(position, "a sum could pass ±10^37 here, which is the limit")
}
