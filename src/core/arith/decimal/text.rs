//! Formats a rounded, non-negative number as decimal text.

use super::digits::{WORD_ROOM, append_word, write_word};

/// Below 10 to this power, a number is printed with an exponent.
const LOWEST_PLAIN_EXPONENT: i128 = -4;

#[derive(Clone, Copy)]
pub struct DecimalText<'a> {
    /// The significant digits in ASCII, without trailing zeros. The number 0 has none.
    pub digits: &'a [u8],
    /// The power of ten of the first digit. It is 0 for the number 0.
    pub exponent: i128,
}

#[derive(Clone, Copy)]
pub enum Notation {
    /// `0.25`, and `2.5e-05` where the zeros would be hard to count.
    General,
    /// Always with an exponent. The number must not be 0.
    Scientific,
    /// Never with an exponent, and padded with zeros to this many decimal places.
    Padded(usize),
}

impl DecimalText<'_> {
    #[inline]
    pub fn write(self, notation: Notation, out: &mut Vec<u8>) {
        match notation {
            Notation::General if self.exponent >= LOWEST_PLAIN_EXPONENT => self.write_padded(0, out),
            Notation::General | Notation::Scientific => self.write_scientific(out),
            Notation::Padded(places) => self.write_padded(places, out),
        }
    }

    #[inline]
    fn write_scientific(self, out: &mut Vec<u8>) {
        out.push(self.digits[0]);
        if self.digits.len() > 1 {
            out.push(b'.');
            out.extend_from_slice(&self.digits[1..]);
        }
        out.push(b'e');
        if self.exponent < 0 {
            out.push(b'-');
        }
        match u64::try_from(self.exponent.unsigned_abs()) {
            Ok(digit @ ..10) => out.extend([b'0', b'0' + digit as u8]),
            Ok(word) => append_word(word, out),
            Err(_) => out.extend(self.exponent.unsigned_abs().to_string().bytes()),
        }
    }

    fn write_padded(self, places: usize, out: &mut Vec<u8>) {
        let (whole_digits, zeros) =
            ((self.exponent + 1).max(0) as usize, (-1 - self.exponent).max(0) as usize);
        let (whole, fraction) = self.digits.split_at(whole_digits.min(self.digits.len()));
        let pad = |count: usize, out: &mut Vec<u8>| out.resize(out.len() + count, b'0');
        out.extend_from_slice(whole);
        pad(whole_digits.max(1) - whole.len(), out);
        if !fraction.is_empty() || places > 0 {
            out.push(b'.');
        }
        pad(zeros, out);
        out.extend_from_slice(fraction);
        pad(places.saturating_sub(zeros + fraction.len()), out);
    }
}

/// Writes `word` · 10^`exponent` as [`DecimalText`] does, but in place, since nearly every row of a long table
/// is such a number. It must be above 0 and below 10^−9.
#[inline(always)]
pub fn write_tiny(word: u64, exponent: i64, out: &mut Vec<u8>) {
    const ROOM: usize = 2 * WORD_ROOM + 8;
    let start = out.len();
    out.extend_from_slice(&[0; ROOM]);
    let room: &mut [u8; ROOM] = out.last_chunk_mut().expect("it was just added");
    let put = |word, room: &mut [u8]| write_word(word, room.first_chunk_mut().expect("two words fit"));
    let length = put(word, &mut room[1..]);
    [room[0], room[1]] = [room[1], b'.'];
    let last = room[..=length].iter().rposition(|&byte| byte > b'0').unwrap_or(0);
    [room[last + 1], room[last + 2]] = *b"e-";
    let end = last + 3 + put((exponent + length as i64 - 1).unsigned_abs(), &mut room[last + 3..]);
    out.truncate(start + end);
}
