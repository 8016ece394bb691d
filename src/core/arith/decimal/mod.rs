//! Rounding, and the decimal text of numbers.

pub mod digits;
pub mod padding;
pub mod rounded;
pub mod scaled;
pub mod short_rounding;
pub mod text;
