//! Estimates how many values a product of several dice has. They are far fewer than the rolls, since the order
//! of alike factors does not matter, and a product of numbers up to y has no prime factor above y.
//!
//! Source: Hildebrand and Tenenbaum, "On integers free of large prime factors", Trans. AMS 296 (1986).

use std::f64::consts::TAU;

use super::Size;
use crate::core::arith::integer::primes::odd_primes;
use crate::core::arith::multisets;

/// A product with fewer values than this is quicker to make than to estimate well.
const FEW_VALUES: f64 = 5e3;
/// Factors larger than this have too many primes to list, and their products seldom coincide.
const LARGEST_SMOOTH: i128 = 2000;
const BISECTIONS: usize = 12;

pub fn most_values(factors: &[Size]) -> f64 {
    let rolls: f64 = factors.iter().map(|size| size.values).product();
    if rolls < FEW_VALUES {
        return rolls;
    }
    let magnitude = |size: &Size| size.shape.known.map_or(0, |known| known.magnitude());
    let mut factors = Vec::from_iter(factors);
    factors.sort_by_key(|size| (magnitude(size), size.values as u64));
    let (mut values, mut log_largest, mut signs) = (1.0, 0.0, 1.0);
    for alike in
        factors.chunk_by(|one, other| (one.shape.known, one.values) == (other.shape.known, other.values))
    {
        let (count, largest) = (alike.len() as f64, magnitude(alike[0]).max(2));
        values *= multisets(count, alike[0].values);
        log_largest += count * (largest as f64).ln();
        signs = if alike[0].shape.known.is_some_and(|known| known.low < 0) { 2.0 } else { signs };
        if values > FEW_VALUES && largest <= LARGEST_SMOOTH {
            values = values.min(signs * smooth_numbers(log_largest, largest as u64));
        }
    }
    values
}

/// About how many numbers up to x have no prime factor above y. By the saddle-point method that is
/// x^a · ζ(a) / (a √(2π φ″(a))), where ζ is Euler's product over those primes, φ = ln ζ, and −φ′(a) = ln x.
fn smooth_numbers(log_x: f64, y: u64) -> f64 {
    let logs: Vec<f64> = [2].into_iter().chain(odd_primes(y)).map(|prime| (prime as f64).ln()).collect();
    let over_primes = |a: f64, term: fn(f64, f64) -> f64| {
        logs.iter().map(|&log| term(log, (a * log).exp_m1())).sum::<f64>()
    };
    let (mut low, mut a) = (0.0f64, 2.0);
    for _ in 0..BISECTIONS {
        let middle = low.midpoint(a);
        if over_primes(middle, |log, grown| log / grown) > log_x { low = middle } else { a = middle }
    }
    let log_zeta = over_primes(a, |_, grown| grown.recip().ln_1p());
    let curvature = over_primes(a, |log, grown| (log / grown).powi(2) * (grown + 1.0));
    (a * log_x + log_zeta).exp() / (a * (TAU * curvature).sqrt())
}
