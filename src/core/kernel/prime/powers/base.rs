//! Splits a power of a polynomial B modulo p^e. By Fermat's little theorem, E = B(x)^p − B(x^p) is a multiple
//! of p, so E^e = 0. With N = pq + r and 0 ≤ r < p, the binomial theorem gives B(x)^N = F · B(x^p)^(q − e + 1):
//!
//! ```text
//! F = B(x)^r · sum over j < e of C(q, j) · E^j · B(x^p)^(e − 1 − j)
//! ```
//!
//! Nothing is divided, so any weights will do. If B(0) = 1, the same holds for a negative N, in power series.
//! For 0 ≤ N < pe, F is the whole power.
//!
//! Cost: F has at most pe · deg B terms. The e polynomials in the sum take 3e products, once.

use std::cell::OnceCell;
use std::iter::{successors, zip};

use num_bigint::BigInt;
use num_integer::Integer;

use super::PrimePower;
use super::section::spread;
use crate::core::arith::polynomial::ntt;
use crate::core::arith::{Residues, Ring, squaring};
use crate::core::cost::{Cost, units};

/// The time to compute one C(q, j) and reduce it.
const BINOMIAL_NANOS: f64 = 250.0;

impl PrimePower {
    /// The exponent of B(x^p) that is left of B(x)^`exponent`.
    pub(super) fn held_back(self, exponent: i128) -> i128 {
        let rest = exponent.div_euclid(self.prime.into()) - i128::from(self.exponent - 1);
        if exponent < 0 { rest } else { rest.max(0) }
    }

    /// The first `cells` terms of a product.
    fn product(self, left: &[u64], right: &[u64], cells: usize) -> Vec<u64> {
        ntt::product(left, right, cells.min(left.len() + right.len() - 1), self.modulus())
    }

    fn product_cost(self, left: f64, right: f64, cells: f64) -> Cost {
        let cells_of = |length: f64| units::Cells { cells: length.min(cells), words: 1.0 };
        units::convolution(cells_of(left), cells_of(right), cells, Some(self.modulus()))
    }

    fn power_cost(self, degree: f64, exponent: f64, cells: f64) -> Cost {
        let (half, cut_squarings) =
            (degree * exponent / 2.0 + 1.0, (degree * exponent / cells).log2().max(0.0));
        let step = || self.product_cost(half, half, cells).then(self.product_cost(half, degree + 1.0, cells));
        if exponent < 2.0 { Cost::default() } else { step().repeated(1.5 + cut_squarings) }
    }
}

pub struct Base {
    terms: Vec<u64>,
    /// No more terms than this are needed of any F.
    cells: usize,
    modulus: PrimePower,
    /// E^j · B(x^p)^(e − 1 − j) for each j < e. All have the same length.
    summands: OnceCell<Vec<Vec<u64>>>,
}

impl Base {
    pub fn new(terms: Vec<u64>, cells: usize, modulus: PrimePower) -> Self {
        Self { terms, cells, modulus, summands: OnceCell::new() }
    }

    /// F for B^`exponent`, up to its first `cells` terms.
    pub fn leading(&self, exponent: i128, cells: usize) -> Vec<u64> {
        if self.modulus.held_back(exponent) == 0 {
            return self.power(exponent as u128, cells);
        }
        let (quotient, digit) = exponent.div_mod_floor(&self.modulus.prime.into());
        let (ring, summands) =
            (Residues::new(self.modulus.modulus()), self.summands.get_or_init(|| self.expand()));
        let (mut choices, modulus) = (BigInt::ONE, BigInt::from(ring.modulus().get()));
        let next_binomial = |j: i128| {
            let residue = ring.lift(choices.mod_floor(&modulus).magnitude());
            choices = &choices * (quotient - j) / (j + 1);
            residue
        };
        let binomials: Vec<u64> = (0..self.modulus.exponent.into()).map(next_binomial).collect();
        let term = |n: usize| ring.dot(zip(&binomials, summands.iter().map(|summand| &summand[n])));
        let sum: Vec<u64> = (0..summands[0].len().min(cells)).map(term).collect();
        self.modulus.product(&sum, &self.power(digit as u128, cells), cells)
    }

    fn power(&self, exponent: u128, cells: usize) -> Vec<u64> {
        if exponent == 0 {
            return vec![1];
        }
        squaring::power(&self.terms, exponent, |left, right| self.modulus.product(left, right, cells))
    }

    fn expand(&self) -> Vec<Vec<u64>> {
        let (PrimePower { prime, exponent }, cells) = (self.modulus, self.cells);
        if exponent == 1 {
            return vec![vec![1]];
        }
        let (ring, stretched) =
            (Residues::new(self.modulus.modulus()), spread(&self.terms, prime as usize, cells));
        let mut excess = self.power(prime.into(), cells);
        zip(&mut excess, &stretched).for_each(|(term, other)| ring.subtract(term, other));
        let times = |left: &[u64], right: &[u64]| self.modulus.product(left, right, cells);
        let powers = |base| successors(Some(vec![1]), move |power| Some(times(power, base)));
        let mut summands: Vec<Vec<u64>> = powers(&stretched).take(exponent as usize).collect();
        summands.reverse();
        zip(&mut summands, powers(&excess)).for_each(|(summand, power)| *summand = times(summand, &power));
        summands
    }
}

/// The length of F for a base of this `degree`, and the cost of [`Base::leading`] once it is set up.
pub fn cost(degree: f64, exponent: i128, cells: f64, modulus: PrimePower) -> (f64, Cost) {
    let length = |exponent: f64| cells.min(degree * exponent + 1.0);
    if modulus.held_back(exponent) == 0 {
        return (length(exponent as f64), modulus.power_cost(degree, exponent as f64, cells));
    }
    let (digit, summands) = (exponent.rem_euclid(modulus.prime.into()) as f64, f64::from(modulus.exponent));
    let expanded = modulus.prime as f64 * (summands - 1.0);
    let summing = summands * BINOMIAL_NANOS + length(expanded) * (summands * ntt::TERM + ntt::COEFFICIENT);
    let multiplying = modulus.product_cost(length(expanded), length(digit), cells);
    (
        length(expanded + digit),
        Cost::time(summing) + modulus.power_cost(degree, digit, cells).then(multiplying),
    )
}

/// The cost of making a base, with the polynomials of the sum if it `is_expanded`.
pub fn setup_cost(degree: f64, is_expanded: bool, cells: f64, modulus: PrimePower) -> Cost {
    let terms = cells.min(degree + 1.0);
    let reading = Cost::new(terms * units::SPARSE_TERM, terms * units::term_bytes(1.0));
    if !is_expanded || modulus.exponent == 1 {
        return reading;
    }
    let (prime, summands) = (modulus.prime as f64, f64::from(modulus.exponent));
    let length = cells.min(degree * prime * summands);
    let products = modulus.product_cost(length / 2.0, length / 2.0, cells).repeated(2.0 * summands);
    let holding = Cost::new(0.0, (summands + 3.0) * length * units::WORD_BYTES);
    reading.then(modulus.power_cost(degree, prime, cells)).then(products + holding)
}
