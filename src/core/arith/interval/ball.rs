//! Ball arithmetic: complex numbers with a proved error. Each operation returns a disc that contains the
//! result for all operands in the input discs.
//!
//! The radius is kept between 2^24 and 2^25 units in the last place, so a ball tracks its own precision and
//! drops meaningless digits. The radius is a float. Its few roundings err by under 10^−6 units, and each
//! operation adds over half a unit of margin.
//!
//! Source: Johansson, "Arb: efficient arbitrary-precision midpoint-radius interval arithmetic", IEEE Trans.
//! Comput. 66 (2017).

use std::f64::consts::LOG10_2;
use std::ops::{Add, Mul, Neg, Sub};

use num_bigint::{BigInt, BigUint};

use super::bounds::Bounds;
use super::short_ball::{self, ShortBall, ShortComplex};
use crate::core::arith::squaring;

const RADIUS_BITS: u64 = 24;
/// Truncating the real and imaginary parts moves the centre by less than √2 units.
const ROUNDING: f64 = 2.0;

/// The numbers within `radius` · 2^`exponent` of (`re` + i · `im`) · 2^`exponent`.
#[derive(Clone, Debug)]
pub struct Ball {
    re: BigInt,
    im: BigInt,
    radius: f64,
    exponent: i128,
}

/// The arithmetic that long and short balls share.
pub trait Disc: Clone {
    /// An integer, to `bits` significant bits if the type has that many.
    fn lift(number: &BigUint, bits: u64) -> Self;
    fn plus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    /// The exponent must be 1 or more.
    fn pow(&self, exponent: u128) -> Self;
}

impl Ball {
    /// An integer, to `bits` significant bits.
    pub fn whole(number: impl Into<BigInt>, bits: u64) -> Self {
        let number = number.into();
        let exponent = i128::from(number.bits()) - i128::from(bits + RADIUS_BITS);
        let re = if exponent < 0 { number << -exponent } else { number >> exponent };
        Self { re, ..Self::around_zero(exponent + i128::from(RADIUS_BITS)) }
    }

    /// A positive float, to `bits` significant bits.
    pub fn float(number: f64, bits: u64) -> Self {
        let (mantissa, exponent, _) = num_traits::Float::integer_decode(number);
        Self::whole(mantissa, bits).shifted(exponent.into())
    }

    /// The ball of radius 2^`exponent` around 0.
    fn around_zero(exponent: i128) -> Self {
        let radius = two_to(RADIUS_BITS.into());
        Self { re: BigInt::ZERO, im: BigInt::ZERO, radius, exponent: exponent - i128::from(RADIUS_BITS) }
    }

    /// Drops about `cut` bits of the centre: as many as bring the radius back to its standard size. `radius`
    /// is in units of 2^(`exponent` + `cut`).
    fn trimmed(re: BigInt, im: BigInt, exponent: i128, cut: u64, radius: f64) -> Self {
        let more = i128::from((radius as u64).ilog2()) - i128::from(RADIUS_BITS);
        let cut = i128::from(cut) + more;
        let radius = radius * two_to(-more) + ROUNDING;
        Self { re: re >> cut, im: im >> cut, radius, exponent: exponent + cut }
    }

    /// The bit length of the largest of the real part, the imaginary part and the radius.
    fn length(&self) -> u64 {
        self.re.bits().max(self.im.bits()).max(RADIUS_BITS + 1)
    }

    /// The absolute value of the centre, in units in the last place, divided by 2^`cut`.
    fn modulus(&self, cut: u64) -> f64 {
        let (re, im) = (leading(self.re.magnitude(), cut), leading(self.im.magnitude(), cut));
        (re * re + im * im).sqrt()
    }

    /// (a ± α)(b ± β) = ab ± (|a|β + |b|α + αβ), where ab is `re` + i · `im`.
    fn product(&self, other: &Self, re: BigInt, im: BigInt) -> Self {
        let cut = self.length().max(other.length());
        let radius = self.modulus(cut) * other.radius
            + other.modulus(cut) * self.radius
            + self.radius * other.radius * two_to(-i128::from(cut));
        Self::trimmed(re, im, self.exponent + other.exponent, cut, radius)
    }

    pub fn squared(&self) -> Self {
        self.product(self, (&self.re + &self.im) * (&self.re - &self.im), (&self.re * &self.im) << 1u8)
    }

    /// 10^`exponent`, as tight for a huge exponent as for a small one.
    pub fn ten_to(exponent: i128) -> Self {
        // A power magnifies an error by its exponent, which has at most 128 bits.
        let ten = Self::whole(10, 192);
        match exponent {
            0 => Self::whole(1, 192),
            1.. => ten.pow(exponent.unsigned_abs()),
            _ => ten.inverse_modulus().pow(exponent.unsigned_abs()),
        }
    }

    /// Multiplies by 2^`bits`.
    pub fn shifted(self, bits: i128) -> Self {
        Self { exponent: self.exponent + bits, ..self }
    }

    pub fn times_i(self) -> Self {
        Self { re: -self.im, im: self.re, ..self }
    }

    pub fn real_part(self) -> Self {
        Self { im: BigInt::ZERO, ..self }
    }

    /// 1 / |z|. The ball must have 8 significant bits or more.
    pub fn inverse_modulus(&self) -> Self {
        let modulus = (&self.re * &self.re + &self.im * &self.im).sqrt();
        let length = modulus.bits();
        assert!(length >= RADIUS_BITS + 8, "a divisor is far from 0");
        // |z| = m ± e, so 1 / |z| = 1/m ± e / (m(m − e)).
        let (size, error) = (leading(modulus.magnitude(), length), self.radius + 1.0);
        let radius = error / (size * (size - error * two_to(-i128::from(length)))) + 1.0;
        let quotient = (BigInt::from(1) << (2 * length)) / modulus;
        Self::trimmed(quotient, BigInt::ZERO, -self.exponent - 2 * i128::from(length), 0, radius)
    }

    /// 1 / z. The ball must have 8 significant bits or more.
    pub fn inverse(&self) -> Self {
        &Self { im: -&self.im, ..self.clone() } * &self.inverse_modulus().squared()
    }

    /// A ball around 0 that contains every number no larger in magnitude than one in this ball.
    pub fn as_error(&self) -> Self {
        Self::around_zero(self.exponent + i128::from(self.length()) + 2)
    }

    /// A lower bound on log₂ of this ball's centre over the radius of `other`. The centre must be a positive
    /// real.
    pub fn bits_above_error_of(&self, other: &Self) -> i128 {
        self.exponent + i128::from(self.re.bits()) - other.exponent - i128::from(RADIUS_BITS + 3)
    }

    /// A short ball that contains this one, or its real part.
    pub fn shortened<const PARTS: usize>(&self) -> ShortBall<PARTS> {
        let cut = self.length().saturating_sub(short_ball::BITS.into());
        let part =
            |place: usize| i128::try_from([&self.re, &self.im][place] >> cut).expect("it was cut to fit");
        let radius = self.radius * two_to(-i128::from(cut)) + ROUNDING;
        ShortBall::new(std::array::from_fn(part), radius, self.exponent + i128::from(cut))
    }

    /// Decimal bounds on the value, which must be a non-negative real.
    pub fn to_bounds(&self) -> Bounds<BigUint> {
        // A power magnifies an error by its exponent, which has at most 128 bits.
        let ten = Self::whole(10, self.length() + 128);
        let (mut scaled, mut exponent) = (self.clone(), 0);
        // Scaling by any power of ten is valid. If the float misjudges a huge exponent, the next round
        // corrects it.
        while scaled.exponent.abs() > 8 {
            let places = (scaled.exponent as f64 * LOG10_2) as i128;
            let base = if places < 0 { &ten } else { &ten.inverse_modulus() };
            scaled = &scaled * &base.pow(places.unsigned_abs());
            exponent += places;
        }
        let radius = scaled.radius as u64 + 1;
        let floor = |end: BigInt| (end.to_biguint().unwrap_or_default() << (scaled.exponent + 8)) >> 8u8;
        Bounds { low: floor(&scaled.re - radius), high: floor(&scaled.re + radius) + 1u8, exponent }
    }
}

impl Disc for Ball {
    fn lift(number: &BigUint, bits: u64) -> Self {
        Self::whole(number.clone(), bits)
    }

    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn pow(&self, exponent: u128) -> Self {
        squaring::power(self, exponent, |a, b| if std::ptr::eq(a, b) { a.squared() } else { a * b })
    }
}

impl Mul for &Ball {
    type Output = Ball;

    fn mul(self, other: Self) -> Ball {
        let re = &self.re * &other.re - &self.im * &other.im;
        self.product(other, re, &self.re * &other.im + &self.im * &other.re)
    }
}

impl Add for &Ball {
    type Output = Ball;

    fn add(self, other: Self) -> Ball {
        let (coarse, fine) = if self.exponent < other.exponent { (other, self) } else { (self, other) };
        let gap = coarse.exponent.saturating_sub(fine.exponent).min(i128::from(fine.length()) + 64);
        let radius = coarse.radius + fine.radius * two_to(-gap) + ROUNDING;
        let (re, im) = ((&fine.re >> gap) + &coarse.re, (&fine.im >> gap) + &coarse.im);
        Ball::trimmed(re, im, coarse.exponent, 0, radius)
    }
}

impl Neg for Ball {
    type Output = Self;

    fn neg(self) -> Self {
        Self { re: -self.re, im: -self.im, ..self }
    }
}

impl Sub for &Ball {
    type Output = Ball;

    fn sub(self, other: Self) -> Ball {
        self + &-other.clone()
    }
}

/// Exactly 2^`exponent`, except that it is never below 2^−500, whose square is still a float.
#[inline]
pub fn two_to(exponent: i128) -> f64 {
    f64::from_bits(((exponent.max(-500) + 1023) as u64) << 52)
}

/// `number` / 2^`cut`, from its two leading words. The quotient must be small.
fn leading(number: &BigUint, cut: u64) -> f64 {
    let mut words = number.iter_u64_digits();
    let unit = two_to((64 * (words.len() as i64 - 1) - cut as i64).into());
    let mut word = || words.next_back().unwrap_or(0) as f64;
    (word() + word() * two_to(-64)) * unit
}

/// The repeated squares of a number, from which any of its powers takes a few products.
pub struct Squares<B = Ball> {
    one: B,
    squares: Vec<B>,
}

impl Squares {
    /// Prepares the powers of `base` with exponents below 2^`count`.
    pub fn of(base: Ball, count: u32, bits: u64) -> Self {
        let squares = std::iter::successors(Some(base), |square| Some(square.squared()));
        Self { one: Ball::whole(1, bits), squares: squares.take(count as usize).collect() }
    }

    /// Prepares all powers of e^(2πi / 2^`count`). `count` must be 2 or more.
    pub fn of_root_of_unity(count: u32, bits: u64) -> Self {
        let one = Ball::whole(1, bits);
        let mut squares = vec![-one.clone(), one.clone().times_i()];
        while squares.len() < count as usize {
            // For z on the unit circle, 1 + z has half the angle of z.
            let bisector = &one + &squares[squares.len() - 1];
            squares.push(&bisector * &bisector.inverse_modulus());
        }
        squares.reverse();
        Self { one, squares }
    }

    pub fn shortened(&self) -> Squares<ShortComplex> {
        Squares { one: self.one.shortened(), squares: self.squares.iter().map(Ball::shortened).collect() }
    }
}

impl<B: Disc> Squares<B> {
    /// The base to the power `exponent`, which is taken modulo 2^`count`.
    pub fn power(&self, exponent: u128) -> B {
        let factors = self.squares.iter().enumerate().filter(|(bit, _)| exponent >> bit & 1 == 1);
        factors.fold(self.one.clone(), |power, (_, square)| power.times(square))
    }
}

#[cfg(test)]
mod tests {
    use num_traits::Pow;

    use super::*;

    /// Whether the ball contains `re` + i · `im`, by exact arithmetic.
    fn holds(ball: &Ball, re: &BigInt, im: &BigInt) -> bool {
        let (up, down) = (ball.exponent.max(0), (-ball.exponent).max(0));
        let square = |centre: &BigInt, exact: &BigInt| ((centre << up) - (exact << down)).pow(2u8);
        square(&ball.re, re) + square(&ball.im, im) <= (BigInt::from(ball.radius as u64) << up).pow(2u8)
    }

    #[test]
    fn a_ball_holds_the_result_for_a_point_near_its_rim() {
        for bits in 10..90 {
            // The real part is off by 0.999 of the radius.
            let centre = BigInt::from(3) << 200u8;
            let (y_re, y_im): (BigInt, BigInt) =
                (&centre + (BigInt::from(999) << (202 - bits)) / 1000, BigInt::from(bits).pow(20u8));
            let y = &Ball::whole(centre, bits) + &Ball::whole(y_im.clone(), 300).times_i();
            let (mut ball, mut re, mut im) = (y.clone(), y_re.clone(), y_im.clone());
            for _ in 0..4 {
                ball = &(&ball.squared() * &y) - &y;
                (re, im) = (&re * &re - &im * &im, 2 * re * im);
                (re, im) = (&re * &y_re - &im * &y_im - &y_re, re * &y_im + im * &y_re - &y_im);
                assert!(holds(&ball, &re, &im), "{bits}");
            }
            let exact = &Ball::whole(y_re, 300) + &Ball::whole(y_im, 300).times_i();
            assert!(holds(&(&y.inverse() * &exact), &1.into(), &0.into()), "{bits}");
        }
    }
}
