//! Decimal limbs as ASCII, eight digits to a register.

use super::decimal::LIMB_DIGITS;

const HALF_LIMB: u64 = 100_000_000;
const ASCII_ZEROS: u128 = u128::from_le_bytes([b'0'; LIMB_DIGITS]);

/// Appends one limb without its leading zeros.
#[inline]
pub fn write_trimmed(limb: u64, out: &mut Vec<u8>) {
    let digits = sixteen_digits(limb);
    let zeros = (digits.trailing_zeros() as usize / 8).min(LIMB_DIGITS - 1);
    // A copy of fixed size and a cut are cheaper than a copy of any size.
    out.extend_from_slice(&((digits | ASCII_ZEROS) >> (8 * zeros)).to_le_bytes());
    out.truncate(out.len() - zeros);
}

/// Appends all sixteen digits of every limb, from the last limb to the first.
pub fn write_padded(limbs: &[u64], out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + limbs.len() * LIMB_DIGITS, 0);
    let (places, _) = out[start..].as_chunks_mut::<LIMB_DIGITS>();
    for (place, &limb) in places.iter_mut().zip(limbs.iter().rev()) {
        *place = (sixteen_digits(limb) | ASCII_ZEROS).to_le_bytes();
    }
}

/// One digit a byte, the leading digit in the lowest.
#[inline]
fn sixteen_digits(limb: u64) -> u128 {
    u128::from(eight_digits(limb / HALF_LIMB)) | u128::from(eight_digits(limb % HALF_LIMB)) << 64
}

/// Splits 8 digits into 2 × 4, 4 × 2 and 8 × 1, dividing every lane with one product:
/// x / 100 = x · 10486 / 2^20 for x < 10^4, and x / 10 = x · 103 / 2^10 for x < 100.
#[inline]
fn eight_digits(value: u64) -> u64 {
    let fours = (value / 10_000) | ((value % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let twos = hundreds | ((fours - hundreds * 100) << 16);
    let tens = ((twos * 103) >> 10) & 0xf_000f_000f_000f;
    tens | ((twos - tens * 10) << 8)
}
