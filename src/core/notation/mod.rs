//! Dice notation: its syntax tree, parser and printer.
//!
//! The grammar is in `docs/notation.md`. Nothing here evaluates a roll.

mod atoms;
mod case;
mod check;
mod children;
mod expression;
mod functions;
mod glossary;
mod hands;
mod hints;
mod loops;
mod modifiers;
mod parser;
mod passage;
mod pools;
mod printer;
mod roll_parser;
pub mod scanner;
pub mod syntax;
mod weights;

pub use check::ResultKind;
pub use expression::{Constants, Expression, Placed, outer_names};
pub use glossary::Glossary;
pub use hints::vetted;
pub use parser::{MAX_BYTES, MAX_DEPTH, Outside};
