//! The sum under any modulus, in constant memory.
//!
//! Numerator and denominator are carried apart, and inverted once. A prime that the modulus shares
//! with the factors has its own pass, in which its exponent is counted instead of multiplied in.

use super::series::{Series, Step};
use crate::core::arith::modulus::{Modulus, Part, Stripped};
use crate::core::arith::ring::{Residues, Ring};
use crate::core::arith::word_ring::{InRing, WordRing, in_ring};
use crate::core::progress::Progress;

/// Progress is reported after about so many factors.
const FACTORS_PER_REPORT: u64 = 1 << 20;

pub fn sum(series: Series, modulus: Modulus, mut progress: Progress) -> u64 {
    let residues = Residues::new(modulus);
    let largest_factor = series.top(0).max(series.dice.into());
    let parts = modulus.parts(largest_factor);
    let mut sum = 0;
    for (position, &part) in parts.iter().enumerate() {
        let progress = progress.take(1.0 / (parts.len() - position) as f64);
        let residue =
            in_ring(part.value, Pass { series, part, factor_bits: largest_factor.ilog2() + 1, progress });
        residues.add(&mut sum, &residues.multiply(&residue, &modulus.weight_of(part)));
    }
    sum
}

/// The sum modulo one part of the modulus.
struct Pass {
    series: Series,
    part: Part,
    factor_bits: u32,
    progress: Progress,
}

/// `numerator` / `denominator` · prime^`exponent`.
#[derive(Clone, Copy)]
struct Fraction<W> {
    numerator: W,
    denominator: W,
    exponent: i64,
}

impl InRing for Pass {
    type Output = u64;

    fn run<R: WordRing>(self, ring: R) -> u64 {
        let Series { dice, degree, .. } = self.series;
        let powers = self.prime_powers(ring);
        let numerator_of = |term: Fraction<R::Word>| match powers.get(term.exponent as usize) {
            _ if term.exponent == 0 => term.numerator,
            Some(&power) => ring.multiply(term.numerator, power),
            None => ring.reduce(0),
        };
        let one = Fraction { numerator: ring.scaled(1), denominator: ring.scaled(1), exponent: 0 };

        let last_term = self.series.last_term();
        let chosen = self.times(ring, one, binomial(dice.into(), last_term));
        let mut term = self.times(ring, chosen, binomial(self.series.top(last_term), degree));
        // The terms from k on, over the denominator of term k, signed as if that one were positive.
        let mut sum = numerator_of(term);
        let terms_per_report = (FACTORS_PER_REPORT / (self.series.width() + 1)).next_power_of_two();
        for k in (1..=last_term).rev() {
            let chosen =
                self.times(ring, one, Step { above: k.into(), below: (dice - k + 1).into(), width: 1 });
            let ratio = self.times(ring, chosen, self.series.step(k));
            term.numerator = ring.multiply(term.numerator, ratio.numerator);
            term.denominator = ring.multiply(term.denominator, ratio.denominator);
            term.exponent += ratio.exponent;
            sum = ring.subtract(numerator_of(term), ring.multiply(sum, ratio.denominator));
            if k & (terms_per_report - 1) == 0 {
                self.progress.report((last_term - k).into(), last_term.into());
            }
        }
        let scaled_sum = ring.multiply(sum, ring.reciprocal(term.denominator));
        ring.multiply(scaled_sum, 1.into()).into() as u64
    }
}

impl Pass {
    /// The powers of the part's prime that are not 0 modulo the part.
    fn prime_powers<R: WordRing>(&self, ring: R) -> Vec<R::Word> {
        let Some(prime) = self.part.prime else {
            return Vec::new();
        };
        let powers = std::iter::successors(Some(1), |power: &u64| power.checked_mul(prime.value));
        powers
            .take_while(|&power| u128::from(power) < self.part.value)
            .map(|power| ring.scaled(power))
            .collect()
    }

    /// Multiplies by `step`, packing as many factors into a word as fit.
    #[inline(always)]
    fn times<R: WordRing>(&self, ring: R, mut fraction: Fraction<R::Word>, step: Step) -> Fraction<R::Word> {
        let per_word = u64::from(64 / self.factor_bits).max(1);
        let mut done = 0;
        while done < step.width {
            let count = per_word.min(step.width - done);
            let above = self.word(ring, step.above - u128::from(done), count);
            let below = self.word(ring, step.below - u128::from(done), count);
            fraction.numerator = ring.multiply(fraction.numerator, above.unit);
            fraction.denominator = ring.multiply(fraction.denominator, below.unit);
            fraction.exponent += i64::from(above.exponent) - i64::from(below.exponent);
            done += count;
        }
        fraction
    }

    /// The product of `count` factors from `top` down with the part's prime stripped.
    #[inline(always)]
    fn word<R: WordRing>(&self, ring: R, top: u128, count: u64) -> Stripped<R::Word> {
        if self.factor_bits > 64 {
            let Stripped { unit, exponent } = self.part.strip_wide(top);
            return Stripped { unit: ring.reduce(unit), exponent };
        }
        let product = (1..count).fold(top as u64, |product, below| product * (top as u64 - below));
        let Stripped { unit, exponent } = self.part.strip(product);
        Stripped { unit: unit.into(), exponent }
    }
}

/// C(top, k), from its smaller side.
fn binomial(top: u128, k: u64) -> Step {
    let width = (top - u128::from(k)).min(k.into());
    Step { above: top, below: width, width: width as u64 }
}
