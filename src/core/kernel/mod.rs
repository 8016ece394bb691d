//! The algorithms, one a file. Each streams counts by index, and knows no question.
//!
//! Throughout, a(n) is the count at index n: for d dice with f faces, the coefficient of x^n in
//! P = ((1 − x^f) / (1 − x))^d, from n = 0 to N = d(f − 1).

pub mod algorithm;
mod convolution;
pub mod inclusion_exclusion;
mod keep;
pub mod pass;
pub mod pools;
pub mod recurrence;
mod rolling;
mod sliding_window;
