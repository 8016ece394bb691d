//! Products of polynomials under any modulus. Coefficients are residues, lowest degree first.
//!
//! This is the overlap-save method. The shorter factor, of s coefficients, is transformed once. Its product
//! modulo x^size − 1 with a segment of the longer factor is wrong only in the first s − 1 coefficients, so
//! overlapping segments give the whole product. The cheapest size is chosen, and short factors use schoolbook
//! multiplication. [`integers`] multiplies long integers by the same transforms.
//!
//! Cost: about n log s for n coefficients.

mod cyclic;
mod effort;
mod integers;
#[cfg(test)]
mod tests;
mod transform;

use crate::core::arith::{Modulus, Residues};
pub use cyclic::Multiplier;
use cyclic::prime_count;
use effort::{ProductCost, SET_UP, levels};
pub use integers::{Positions, Signed, sums_of_products};

/// Nanoseconds per term and per coefficient of a schoolbook product.
pub const TERM: f64 = 0.8;
pub const COEFFICIENT: f64 = 6.0;

/// The first `length` coefficients of `left` · `right`, with zeros past its degree. Passing one slice
/// twice saves a third of the time.
pub fn product(left: &[u64], right: &[u64], length: usize, modulus: Modulus) -> Vec<u64> {
    let (left, right) = (&left[..left.len().min(length)], &right[..right.len().min(length)]);
    let (short, long) = if left.len() <= right.len() { (left, right) } else { (right, left) };
    let mut product = Vec::with_capacity(length);
    if !short.is_empty() {
        let length = length.min(short.len() + long.len() - 1);
        match cheapest(short.len() as f64, long.len() as f64, length as f64, modulus).size {
            None => by_schoolbook(short, long, length, modulus, &mut product),
            Some(size) => by_transforms(short, long, length, size as usize, modulus, &mut product),
        }
    }
    product.resize(length, 0);
    product
}

/// The effort of [`product`] for factors of `left` and `right` coefficients. The lengths are floats, since
/// they may be astronomical.
pub fn effort(left: f64, right: f64, length: f64, modulus: Modulus) -> ProductCost {
    let effort = cheapest(left, right, length, modulus).effort;
    ProductCost { bytes: effort.bytes + 8.0 * length, ..effort }
}

/// A way to multiply, with its effort.
struct Algorithm {
    /// The transform size, or `None` for schoolbook multiplication.
    size: Option<f64>,
    effort: ProductCost,
}

fn cheapest(left: f64, right: f64, length: f64, modulus: Modulus) -> Algorithm {
    // Coefficients past `length` do not affect the result.
    let (short, long) = (left.min(right).min(length), left.max(right).min(length));
    let whole = short + long - 1.0;
    let length = length.min(whole).max(0.0);
    let terms = short * long - (whole - length).powi(2) / 2.0;
    let nanoseconds = TERM * terms + COEFFICIENT * length;
    let mut best = Algorithm { size: None, effort: ProductCost { nanoseconds, bytes: 0.0 } };
    if nanoseconds < SET_UP {
        return best;
    }
    let primes = prime_count(short, modulus);
    for levels in levels(short)..=levels(whole).min(levels(short) + 8) {
        let size = 2f64.powi(levels);
        let segments = if whole <= size { 1.0 } else { (length / (size - short + 1.0)).ceil() };
        let effort = ProductCost::cyclic(levels, segments, length, primes);
        if effort.nanoseconds < best.effort.nanoseconds {
            best = Algorithm { size: Some(size), effort };
        }
    }
    best
}

fn by_schoolbook(short: &[u64], long: &[u64], length: usize, modulus: Modulus, product: &mut Vec<u64>) {
    let residues = Residues::new(modulus);
    product.extend((0..length).map(|n| {
        let (first, last) = (n.saturating_sub(long.len() - 1), n.min(short.len() - 1));
        residues.dot(short[first..=last].iter().zip(long[n - last..=n - first].iter().rev()))
    }));
}

fn by_transforms(
    short: &[u64],
    long: &[u64],
    length: usize,
    size: usize,
    modulus: Modulus,
    product: &mut Vec<u64>,
) {
    let multiplier = Multiplier::new(short, size, modulus);
    let overlap = short.len() - 1;
    if long.len() + overlap <= size {
        if std::ptr::eq(short, long) {
            return multiplier.square(0..length, product);
        }
        return multiplier.times(long, 0..length, product);
    }
    for first in (0..length).step_by(size - overlap) {
        let end = length.min(first + size - overlap);
        let start = first.saturating_sub(overlap);
        multiplier.times(&long[start..end.min(long.len())], first - start..end - start, product);
    }
}
