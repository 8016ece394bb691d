//! The counting, with no I/O. A question flows down this list, and no module imports from above.
//!
//! | Module | Job |
//! |---|---|
//! | [`query`] | Questions, as folds over counts and chances |
//! | [`odds`] | Chances, ends and moments of any roll, at the depth and precision that they need |
//! | [`dice`] | The library's dice: a tree with its facts |
//! | [`lowering`] | A tree to priced work: a sum of pools, and tables |
//! | [`chain`] | The states of a loop, and the chances of passing through them |
//! | [`table`] | The operations on tables, in any kind of weight |
//! | [`resolve`] | Syntax to a tree, with each definition in its place |
//! | [`facts`] | What can be proved of a tree without a table |
//! | [`notation`], [`tree`] | Text to syntax and back; what a roll means |
//! | [`plan`] | The list of kernels, and the cheapest way to use them |
//! | [`kernel`] | The algorithms, each with its price |
//! | [`cost`] | Unit costs, priced work, and the limits |
//! | [`model`], [`stream`] | Dice and pools; streams of counts from the kernels |
//! | [`arith`] | Numbers |
//!
//! The modules are private. The crate exports only the names below.

mod arith;
mod chain;
mod cost;
mod dice;
mod error;
mod facts;
mod kernel;
mod lowering;
mod method;
mod model;
mod notation;
mod odds;
mod plan;
mod progress;
mod query;
mod resolve;
mod stream;
mod table;
mod tree;

pub use arith::{Count, Modulus, Ratio, Rounded};
pub use cost::{Budget, Estimate, Notice};
pub use dice::{Definitions, Dice};
pub use error::{Cause, Error};
pub use method::Method;
pub use notation::scanner::{plain_twin, split_comment};
pub use odds::{Form, Moment};
pub use query::{
    Answer, ChanceRow, Event, LandOn, Listing, Planned, Profile, Query, Row, RowLayout, Rows, Stats, Summary,
    Total,
};
pub use stream::Cumulative;
