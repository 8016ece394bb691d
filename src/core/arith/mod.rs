//! Integer, modular and interval arithmetic. Nothing here knows about dice.
//!
//! Which number type, when:
//!
//! | Type | Holds | Use it for |
//! |---|---|---|
//! | `BigUint`, `BigInt` | A whole number in binary | Products and quotients; [`integer::long`] when they are long |
//! | [`Natural`] | A whole number in decimal limbs | A count that will be added up or printed |
//! | [`Count`] | A `Natural` | The library's answers |
//! | [`Powers`] | A product of powers | A number of rolls, which may be too long to write |
//! | [`Share`] | A borrowed `Natural` over `Powers` | Rounding or comparing a chance, without a copy |
//! | [`Ratio`] | An owned `Share` with a sign | The library's answers |
//! | [`LowestTerms`] | Two coprime `Natural`s | Printing a `Share` as a fraction |
//! | [`Rational`] | A `BigInt` over powers | Sums and products of moments, with no long gcd |
//! | [`Scaled`] | A quotient times 10^e | The input of rounding, for any e |
//! | [`Rounded`] | Decimal digits times 10^e | The output of rounding |
//! | [`Residues`] | Arithmetic on `u64` | Any modulus; [`modular::word_ring`] in hot loops |
//! | [`FloatBounds`] | Two floats times 2^e | Up to 11 proved digits, in nanoseconds |
//! | [`ShortReal`], [`ShortComplex`] | A 126-bit centre and a radius | Up to some 30 proved digits, in nanoseconds |
//! | [`LongFloat`] | Two binary floats of any length | A table that `FloatBounds` miss by a digit |
//! | [`Ball`] | A complex centre and a radius | Any number of proved digits |
//! | [`Bounds`] | Two integers times 10^e | The leading digits of a long number |
//! | [`Interval`] | Two `Scaled` | Rounding a number that is only bounded |
//! | [`Near`] | A `Rational` and its error | A moment of an endless roll |

pub mod decimal;
pub mod fraction;
pub mod integer;
pub mod interval;
pub mod modular;
pub mod polynomial;
pub mod sorting;
pub mod squaring;
pub mod weights;

pub use decimal::digits::LIMB_DIGITS;
pub use decimal::rounded::Rounded;
pub use decimal::scaled::Scaled;
pub use decimal::text::Notation;
pub use fraction::lowest_terms::LowestTerms;
pub use fraction::ratio::Ratio;
pub use fraction::rational::Rational;
pub use integer::binomial::{binomial, multisets};
pub use integer::count::Count;
pub use integer::gcd::gcd;
pub use integer::natural::{Natural, NaturalRef};
pub use integer::powers::{Power, Powers, SHORT_PRECISION, log2};
pub use integer::tally::Tally;
pub use interval::ball::{Ball, Disc, Squares};
pub use interval::bounds::{Bounds, Mantissa};
pub use interval::enclosure::{FIRST_GUARD_DIGITS, Interval, TIE_DIGITS};
pub use interval::float_bounds::FloatBounds;
pub use interval::long_float::{LongFloat, LongFloats};
pub use interval::moments::{Moments, Near, PowerSums};
pub use interval::short_ball::{ShortComplex, ShortReal};
pub use modular::crt::CoprimePart;
pub use modular::modulus::Modulus;
pub use modular::ring::{Integers, Residues, Ring};
pub use modular::shoup::ShoupFactor;
pub use polynomial::convolve::Convolve;
pub use polynomial::differences::{Monomial, Polynomial};
pub use weights::{Arithmetic, Bounding, Exact, Floats, Modular, Residue, Weights};
