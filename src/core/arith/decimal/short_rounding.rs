//! Fast rounding of chances from short balls, for tables with millions of rows.
//!
//! The ball is multiplied by a power of ten. If all of it is then less than 1/2 from one integer, so is the
//! chance. All other cases, including ties, are left to the caller.

use std::f64::consts::LOG10_2;

use super::digits::{WORD_ROOM, write_word};
use super::text::{DecimalText, Notation, write_tiny};
use crate::core::arith::interval::ball::two_to;
use crate::core::arith::{Ball, ShortReal};

/// A short ball never settles more digits than this.
const MOST_DIGITS: usize = 35;
/// The number of powers of ten in each of the three caches.
const KEPT: i64 = 64;
/// log10(2) · 2^64.
const FIXED_LOG10_2: i128 = 5_553_023_288_523_357_132;
/// Just below 1/2. The difference covers the roundings of the floats that are compared with it.
const HALF: f64 = 0.5 - 8.0 * f64::EPSILON;

const POWERS_OF_TEN: [i128; MOST_DIGITS + 1] = {
    let mut powers = [1; MOST_DIGITS + 1];
    let mut exponent = 1;
    while exponent <= MOST_DIGITS {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// The correctly rounded number `mantissa` · 10^`exponent`.
#[derive(Clone, Copy, Debug)]
pub struct ShortRounded {
    mantissa: i128,
    exponent: i64,
}

/// The numbers within `radius` of `whole` + `excess`, where the excess is from −1/2 to 1/2.
struct NearWhole {
    whole: i128,
    excess: f64,
    radius: f64,
}

impl ShortRounded {
    pub fn times_hundred(self) -> Self {
        Self { exponent: self.exponent + 2, ..self }
    }

    #[inline(always)]
    pub fn write(self, notation: Notation, out: &mut Vec<u8>) {
        match (notation, u64::try_from(self.mantissa)) {
            (Notation::General, Ok(word @ 1..)) if self.exponent < -30 => {
                write_tiny(word, self.exponent, out)
            }
            _ => self.write_any(notation, out),
        }
    }

    #[inline(never)]
    fn write_any(self, notation: Notation, out: &mut Vec<u8>) {
        let (mut room, mut long_room) = ([0; WORD_ROOM], itoa::Buffer::new());
        let digits = match u64::try_from(self.mantissa).map(|word| write_word(word, &mut room)) {
            Ok(length) => &room[..length],
            Err(_) => long_room.format(self.mantissa).as_bytes(),
        };
        let exponent = (self.exponent + digits.len() as i64 - 1).into();
        let text = match digits.iter().rposition(|&digit| digit != b'0') {
            Some(last) => DecimalText { digits: &digits[..=last], exponent },
            None => DecimalText { digits: &[], exponent: 0 },
        };
        text.write(notation, out);
    }
}

/// Rounds chances. It caches powers of ten, so it is fastest on chances that change gradually.
pub struct Rounder {
    /// The caches for exponents below 64, for multiples of 64 below 4096, and for any multiples of 64.
    ones: PowerCache,
    sixty_fours: PowerCache,
    products: PowerCache,
    /// The latest power whose exponent is a multiple of 4096.
    far: PowerOfTen,
    /// The latest power of all.
    latest: PowerOfTen,
}

type PowerCache = [PowerOfTen; KEPT as usize];

#[derive(Clone, Copy)]
struct PowerOfTen {
    exponent: i64,
    value: ShortReal,
}

impl PowerOfTen {
    /// Returns 10^`exponent`, calling `work` only if it is not the cached power.
    #[inline(always)]
    fn get(&mut self, exponent: i64, work: impl FnOnce(i64) -> ShortReal) -> ShortReal {
        if self.exponent != exponent {
            self.set(exponent, work);
        }
        self.value
    }

    #[inline(never)]
    fn set(&mut self, exponent: i64, work: impl FnOnce(i64) -> ShortReal) {
        *self = Self { exponent, value: work(exponent) };
    }
}

impl Default for Rounder {
    fn default() -> Self {
        let one = PowerOfTen { exponent: 0, value: ShortReal::ONE };
        let powers = [one; KEPT as usize];
        Self { ones: powers, sixty_fours: powers, products: powers, far: one, latest: one }
    }
}

impl Rounder {
    /// Rounds to `digits` significant digits, but never up to 1. Any chance but [`ShortReal::ONE`] is assumed
    /// to be below 1. `None` for that one, or if the ball does not settle the digits.
    #[inline(always)]
    pub fn significant(&mut self, chance: ShortReal, digits: usize) -> Option<ShortRounded> {
        let (least, most) = (*POWERS_OF_TEN.get(digits - 1)?, *POWERS_OF_TEN.get(digits)?);
        if chance == ShortReal::ONE {
            return None;
        }
        let mut exponent = rough_decimal_exponent(chance)? - (digits as i64 - 1);
        let scaled = loop {
            match NearWhole::of(chance.short_product(self.ten_to(-exponent)))? {
                scaled if scaled.whole > most => exponent += 1,
                scaled => break scaled,
            }
        };
        let mantissa = scaled.nearest()?;
        // Just below a power of ten, the last digit is worth a tenth as much. So a lower bound rounds up to
        // that power only from within 0.05 units; 0.04 leaves a margin.
        if mantissa < least + i128::from(scaled.excess - scaled.radius < -0.04) {
            return None;
        }
        let first_digit = exponent + digits as i64 - i64::from(mantissa < most);
        let nines = ShortRounded { mantissa: most - 1, exponent: -(digits as i64) };
        Some(if first_digit < 0 { ShortRounded { mantissa, exponent } } else { nines })
    }

    /// Rounds to `places` decimal places. `None` if the ball does not settle the digits.
    #[inline]
    pub fn places(&mut self, chance: ShortReal, places: usize) -> Option<ShortRounded> {
        let mantissa = NearWhole::of(chance.short_product(self.ten_to(places as i64)))?.nearest()?;
        Some(ShortRounded { mantissa, exponent: -(places as i64) })
    }

    #[inline(always)]
    fn ten_to(&mut self, exponent: i64) -> ShortReal {
        let afresh = |exponent: i64| Ball::ten_to(exponent.into()).shortened();
        self.latest.get(exponent, |exponent| {
            let (low, middle) = (exponent.rem_euclid(KEPT), exponent.div_euclid(KEPT).rem_euclid(KEPT));
            let product = self.products[middle as usize].get(exponent - low, |rest| {
                self.sixty_fours[middle as usize].get(middle * KEPT, afresh)
                    * self.far.get(rest - middle * KEPT, afresh)
            });
            product.short_product(self.ones[low as usize].get(low, afresh))
        })
    }
}

impl NearWhole {
    /// `None` if the ball's unit is 1 or more.
    #[inline(always)]
    fn of(ShortReal { centre: [centre], radius, exponent }: ShortReal) -> Option<Self> {
        let fraction_bits = match -exponent {
            ..1 => return None,
            bits @ ..128 => bits as u32,
            // The centre and the radius are each below a quarter.
            _ => return Some(Self { whole: 0, excess: 0.0, radius: 0.0 }),
        };
        // With a sign, the leading word of the fraction is the distance to the nearest integer.
        let excess = (centre << (i128::BITS - fraction_bits) >> 64) as i64;
        let whole = (centre >> fraction_bits) + i128::from(excess < 0);
        Some(Self {
            whole,
            excess: excess as f64 * two_to(-64),
            radius: radius * two_to(-i128::from(fraction_bits)),
        })
    }

    /// The integer that is less than 1/2 from all the numbers, if there is one.
    #[inline(always)]
    fn nearest(&self) -> Option<i128> {
        (self.excess.abs() + self.radius < HALF).then_some(self.whole)
    }
}

/// ⌊log10⌋ of a tight ball, or occasionally one less; `None` if the exponent is too large.
#[inline(always)]
fn rough_decimal_exponent(ball: ShortReal) -> Option<i64> {
    // A float's bits, read as a fixed-point number, are a little below its binary logarithm.
    const STEP: i64 = (LOG10_2 * (1u64 << 32) as f64) as i64;
    let logarithm = ((ball.centre[0] >> 64) as i64 as f64).to_bits() as i64 - ((1023 - 64) << 52);
    let fraction = i128::from(logarithm >> 20) * i128::from(STEP);
    let whole = i128::from(i64::try_from(ball.exponent).ok()?) * FIXED_LOG10_2;
    Some(((whole + fraction) >> 64) as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(rounded: Option<ShortRounded>, notation: Notation) -> Option<String> {
        let mut text = Vec::new();
        rounded?.write(notation, &mut text);
        String::from_utf8(text).ok()
    }

    /// The standard library prints floats correctly rounded.
    #[test]
    fn chances_round_as_floats_do() {
        let (mut rounder, mut unsettled) = (Rounder::default(), 0);
        for n in 1..3000 {
            let (mantissa, exponent) =
                ((f64::from(n) * 0.618_033_988_749).fract() * 0.45 + 0.45, -(n % 7) * (n % 150));
            let (chance, float) =
                (ShortReal::between(mantissa, mantissa, exponent.into()), mantissa * 2f64.powi(exponent));
            let digits = 1 + n as usize % 30;
            let figures =
                |text: &str| text.split('e').next().unwrap().replace('.', "").trim_matches('0').to_owned();
            let parsed = |text: String| (figures(&text), text.parse::<f64>().unwrap());
            match text(rounder.significant(chance, digits), Notation::General) {
                Some(text) => assert_eq!(parsed(text), parsed(format!("{float:.0$e}", digits - 1))),
                None => unsettled += 1,
            }
            match text(rounder.places(chance, digits), Notation::Padded(digits)) {
                Some(text) => assert_eq!(text, format!("{float:.digits$}")),
                None => unsettled += 1,
            }
        }
        assert!(unsettled < 50, "{unsettled}");
    }

    #[test]
    fn ties_and_certainty_are_left_to_the_caller() {
        let mut rounder = Rounder::default();
        let mut two_digits =
            |low, high| text(rounder.significant(ShortReal::between(low, high, 0), 2), Notation::General);
        assert_eq!(two_digits(0.125, 0.125), None);
        assert_eq!(two_digits(1.0, 1.0), None);
        assert_eq!(two_digits(0.0, 0.001), None);
        assert_eq!(two_digits(0.0993, 0.1001), None);
        assert_eq!(two_digits(0.09999, 0.1001).unwrap(), "0.1");
        assert_eq!(two_digits(0.9999, 1.0001).unwrap(), "0.99");
        assert_eq!(two_digits(0.998, 0.999).unwrap(), "0.99");
    }
}
