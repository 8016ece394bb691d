//! The counting, with no I/O. A question flows down this list, and no module imports from above.
//!
//! | Module | Job |
//! |---|---|
//! | [`query`] | Questions, as folds over a stream of counts |
//! | [`plan`] | Estimates costs, picks a method, applies the limits |
//! | [`kernel`] | The algorithms |
//! | [`stream`] | Counts on their way from a method to a fold |
//! | [`dice`] | What is rolled |
//! | [`arith`] | Numbers |

pub mod arith;
pub mod dice;
pub mod error;
pub mod kernel;
pub mod method;
pub mod model;
pub mod notation;
pub mod plan;
pub mod progress;
pub mod query;
pub mod stream;
