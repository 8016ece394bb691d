//! Proved bounds on real numbers.

pub mod ball;
pub mod bounds;
pub mod enclosure;
pub mod float_bounds;
pub mod long_float;
pub mod moments;
pub mod short_ball;
