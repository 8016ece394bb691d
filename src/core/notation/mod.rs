//! Dice notation: its syntax tree, parser and printer.
//!
//! The grammar is in `docs/notation.md`. Nothing here evaluates a roll.

mod atoms;
mod case;
mod children;
mod hints;
mod loops;
mod modifiers;
mod parser;
mod pools;
mod printer;
mod roll_parser;
pub mod scanner;
pub mod syntax;
mod weights;

pub use hints::vetted;
pub use parser::{Constants, Expression, Given, MAX_BYTES, MAX_DEPTH, parse};
