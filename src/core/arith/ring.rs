//! The arithmetic of the classic methods, which are written once for exact and modular counts.

use num_bigint::BigUint;
use num_modular::Normalized2by1Divisor;

use super::modulus::Modulus;
use super::natural::{BASE, Natural, NaturalRef};

/// Addition, subtraction and multiplication; never division.
pub trait Ring {
    type Element: Clone + Default + Send + 'static;

    fn one(&self) -> Self::Element;
    fn add(&self, sum: &mut Self::Element, term: &Self::Element);
    /// Exact counts are never negative, so there `term` must not be the larger.
    fn subtract(&self, sum: &mut Self::Element, term: &Self::Element);
    fn multiply(&self, left: &Self::Element, right: &Self::Element) -> Self::Element;
    fn to_natural(element: Self::Element) -> Natural;
}

/// Exact counts.
pub struct Integers;

impl Ring for Integers {
    type Element = BigUint;

    fn one(&self) -> BigUint {
        BigUint::ONE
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

    fn to_natural(element: BigUint) -> Natural {
        Natural::from(&element)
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

    pub fn reduce(&self, number: NaturalRef) -> u64 {
        let one = self.one();
        number.limbs.iter().rev().fold(0, |residue, limb| {
            let mut next = self.multiply(&BASE, &residue);
            self.add(&mut next, &self.multiply(limb, &one));
            next
        })
    }
}

impl Ring for Residues {
    type Element = u64;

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

    fn to_natural(element: u64) -> Natural {
        u128::from(element).into()
    }
}
