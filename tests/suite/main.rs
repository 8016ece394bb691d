//! All integration tests, in one program so that they link once.

mod agreement;
mod batch;
mod batch_dialects;
mod chart;
mod command_line;
mod enumeration;
mod expect;
mod games;
mod huge_pools;
mod known_values;
mod landing;
mod library;
mod limits;
mod manual;
mod notation;
mod oracle;
mod pipes;
mod primes;
mod progress;
mod questions;
mod rounding;
mod several_rolls;
mod support;
mod whole_numbers;
