//! Exact and modular arithmetic behind one trait, for the kernels that are generic over both.
//!
//! Residues are reduced as in Möller and Granlund, "Improved division by invariant integers", IEEE Trans.
//! Comput. 60 (2011).

use num_bigint::BigUint;
use num_modular::Normalized2by1Divisor;

use super::modulus::Modulus;
use crate::core::arith::squaring;

/// A ring of counts: addition, subtraction and multiplication, but no division.
pub trait Ring: Send + 'static {
    type Element: Clone + Default + Send + 'static;

    fn lift(&self, number: &BigUint) -> Self::Element;
    fn add(&self, sum: &mut Self::Element, term: &Self::Element);
    /// Exact counts are unsigned, so for them `term` must not exceed `sum`.
    fn subtract(&self, sum: &mut Self::Element, term: &Self::Element);
    fn multiply(&self, left: &Self::Element, right: &Self::Element) -> Self::Element;

    fn one(&self) -> Self::Element {
        self.lift(&BigUint::ONE)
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

/// Arithmetic modulo any m from 1 to 2^64. Operands must be reduced unless a method says otherwise.
#[derive(Clone, Copy, Debug)]
pub struct Residues {
    modulus: Modulus,
    /// m shifted to fill a word, with its reciprocal. `None` for 2^64, where products simply wrap.
    divisor: Option<Normalized2by1Divisor<u64>>,
}

impl Residues {
    pub fn new(modulus: Modulus) -> Self {
        let normalized = u64::try_from(modulus.get()).ok().map(|word| word << word.leading_zeros());
        Self { modulus, divisor: normalized.map(Normalized2by1Divisor::<u64>::new) }
    }

    pub fn modulus(self) -> Modulus {
        self.modulus
    }

    #[inline(always)]
    pub fn plus(self, left: u64, right: u64) -> u64 {
        self.minus(left, self.modulus.low_word().wrapping_sub(right))
    }

    #[inline(always)]
    pub fn minus(self, left: u64, right: u64) -> u64 {
        let (difference, borrowed) = left.overflowing_sub(right);
        difference.wrapping_add(std::hint::select_unpredictable(borrowed, self.modulus.low_word(), 0))
    }

    /// Only `right` needs to be reduced.
    #[inline(always)]
    pub fn times(self, left: u64, right: u64) -> u64 {
        let Some(divisor) = self.divisor else {
            return left.wrapping_mul(right);
        };
        let shift = self.modulus.low_word().leading_zeros();
        let (_, remainder) = divisor.div_rem_2by1(u128::from(left) * u128::from(right << shift));
        remainder >> shift
    }

    /// The sum of the products of `pairs`, which is reduced only once.
    #[inline(always)]
    pub fn dot<'a>(self, pairs: impl Iterator<Item = (&'a u64, &'a u64)>) -> u64 {
        let modulus = self.modulus.low_word();
        let Some(divisor) = self.divisor.filter(|_| !modulus.is_power_of_two()) else {
            let sum = pairs.fold(0u64, |sum, (left, &right)| sum.wrapping_add(left.wrapping_mul(right)));
            return sum & modulus.wrapping_sub(1);
        };
        let (sum, carries) = pairs.fold((0u128, 0u64), |(sum, carries), (&left, &right)| {
            let (sum, carry) = sum.overflowing_add(u128::from(left) * u128::from(right));
            (sum, carries + u64::from(carry))
        });
        // The divisor is a multiple of the modulus, and is above 2^63, which `carries` is not.
        let append = |high: u64, low: u64| divisor.div_rem_2by1(u128::from(high) << 64 | u128::from(low)).1;
        self.times(append(append(carries, (sum >> 64) as u64), sum as u64), 1)
    }

    /// (−1)^`exponent` · `value`.
    #[inline(always)]
    pub fn signed(self, value: u64, exponent: u64) -> u64 {
        if exponent % 2 == 1 { self.minus(0, value) } else { value }
    }

    pub fn power(self, base: u64, exponent: u64) -> u64 {
        if exponent == 0 { self.one() } else { squaring::power(&base, exponent, |&a, &b| self.times(a, b)) }
    }

    /// The modular inverse of `unit`, which must be coprime to the modulus.
    pub fn inverse(self, unit: u64) -> u64 {
        self.modulus.inverse(unit.into()).expect("a unit has an inverse")
    }

    /// The residue of the number with these `digits` in `base`, lowest first.
    pub(in crate::core::arith) fn reduce_digits(
        self,
        digits: impl DoubleEndedIterator<Item = u64>,
        base: u64,
    ) -> u64 {
        let one = self.one();
        digits.rev().fold(0, |residue, digit| self.plus(self.times(base, residue), self.times(digit, one)))
    }
}

impl Ring for Residues {
    type Element = u64;

    fn lift(&self, number: &BigUint) -> u64 {
        self.reduce_digits(number.iter_u32_digits().map(u64::from), 1 << 32)
    }

    fn one(&self) -> u64 {
        u64::from(self.modulus.get() != 1)
    }

    #[inline]
    fn add(&self, sum: &mut u64, term: &u64) {
        *sum = self.plus(*sum, *term);
    }

    #[inline]
    fn subtract(&self, sum: &mut u64, term: &u64) {
        *sum = self.minus(*sum, *term);
    }

    #[inline]
    fn multiply(&self, left: &u64, right: &u64) -> u64 {
        self.times(*left, *right)
    }
}
