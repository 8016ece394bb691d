//! The arithmetic of the kernels that are written once for exact and modular counts.

use num_bigint::BigUint;
use num_modular::Normalized2by1Divisor;

use super::modulus::Modulus;
use super::natural::{BASE, NaturalRef};
use super::ntt;
use crate::core::progress::Progress;

/// Addition, subtraction and multiplication; never division.
pub trait Ring: Send + 'static {
    type Element: Clone + Default + Send + 'static;

    fn lift(&self, number: &BigUint) -> Self::Element;
    fn add(&self, sum: &mut Self::Element, term: &Self::Element);
    /// Exact counts are never negative, so there `term` must not be the larger.
    fn subtract(&self, sum: &mut Self::Element, term: &Self::Element);
    fn multiply(&self, left: &Self::Element, right: &Self::Element) -> Self::Element;

    fn one(&self) -> Self::Element {
        self.lift(&BigUint::ONE)
    }

    /// The counts of a sum of two rolls, in `cells` cells at most: i from the one and j from the
    /// other make i + j.
    fn convolve(
        &self,
        left: &[Self::Element],
        right: &[Self::Element],
        cells: usize,
        progress: &Progress,
    ) -> Vec<Self::Element> {
        let mut sums = vec![Self::Element::default(); (left.len() + right.len() - 1).min(cells)];
        for (i, ways_left) in left.iter().enumerate() {
            for (sum, ways_right) in sums[i..].iter_mut().zip(right) {
                self.add(sum, &self.multiply(ways_left, ways_right));
            }
            progress.report(i as u128, left.len() as u128);
        }
        sums
    }
}

/// Exact counts.
pub struct Integers;

impl Ring for Integers {
    type Element = BigUint;

    fn lift(&self, number: &BigUint) -> BigUint {
        number.clone()
    }

    fn add(&self, sum: &mut BigUint, term: &BigUint) {
        *sum += term;
    }

    fn subtract(&self, sum: &mut BigUint, term: &BigUint) {
        *sum -= term;
    }

    fn multiply(&self, left: &BigUint, right: &BigUint) -> BigUint {
        left * right
    }
}

/// Counts modulo any m from 1 to 2^64.
#[derive(Clone, Copy, Debug)]
pub struct Residues {
    /// m, with 0 for 2^64.
    modulus: u64,
    /// m shifted to fill a word, and its reciprocal; none for 2^64, where products wrap.
    divisor: Option<Normalized2by1Divisor<u64>>,
}

impl Residues {
    pub fn new(modulus: Modulus) -> Self {
        let modulus = modulus.get() as u64;
        let normalized = modulus.checked_shl(modulus.leading_zeros());
        Self { modulus, divisor: normalized.map(Normalized2by1Divisor::<u64>::new) }
    }

    pub fn modulus(&self) -> Modulus {
        Modulus::new(u128::from(self.modulus.wrapping_sub(1)) + 1).expect("it was made from one")
    }

    pub fn reduce(&self, number: NaturalRef) -> u64 {
        self.reduce_digits(number.limbs.iter().copied(), BASE)
    }

    /// `base` must be reduced.
    pub fn power(&self, base: u64, exponent: u64) -> u64 {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(self.one(), |power, bit| {
            let square = self.multiply(&power, &power);
            if exponent >> bit & 1 == 1 { self.multiply(&square, &base) } else { square }
        })
    }

    /// The digits come lowest first.
    fn reduce_digits(&self, digits: impl DoubleEndedIterator<Item = u64>, base: u64) -> u64 {
        let one = self.one();
        digits.rev().fold(0, |residue, digit| {
            let mut next = self.multiply(&base, &residue);
            self.add(&mut next, &self.multiply(&digit, &one));
            next
        })
    }
}

impl Ring for Residues {
    type Element = u64;

    fn lift(&self, number: &BigUint) -> u64 {
        self.reduce_digits(number.iter_u32_digits().map(u64::from), 1 << 32)
    }

    fn one(&self) -> u64 {
        u64::from(self.modulus != 1)
    }

    #[inline]
    fn add(&self, sum: &mut u64, term: &u64) {
        let room = self.modulus.wrapping_sub(*term);
        self.subtract(sum, &room);
    }

    #[inline]
    fn subtract(&self, sum: &mut u64, term: &u64) {
        let (difference, borrowed) = sum.overflowing_sub(*term);
        *sum = difference.wrapping_add(std::hint::select_unpredictable(borrowed, self.modulus, 0));
    }

    /// Only `right` needs to be reduced.
    #[inline]
    fn multiply(&self, left: &u64, right: &u64) -> u64 {
        let Some(divisor) = self.divisor else {
            return left.wrapping_mul(*right);
        };
        let shift = self.modulus.leading_zeros();
        let (_, remainder) = divisor.div_rem_2by1(u128::from(*left) * u128::from(right << shift));
        remainder >> shift
    }

    fn convolve(&self, left: &[u64], right: &[u64], cells: usize, progress: &Progress) -> Vec<u64> {
        let sums = ntt::product(left, right, (left.len() + right.len() - 1).min(cells), self.modulus());
        progress.report(1, 1);
        sums
    }
}
