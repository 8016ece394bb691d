//! Dice notation: its syntax tree, and the parser and printer around it.

pub mod lowering;
mod parser;
mod printer;
mod refusal;
mod roll_parser;
pub mod scanner;
pub mod syntax;

pub use parser::parse;
