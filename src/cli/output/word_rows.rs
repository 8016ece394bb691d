//! The quick way to write rows of a sum and a one-word count, which come by the million.
//!
//! Every copy here has a fixed size and may write too much; the next one writes over the excess.

use super::table::Template;
use super::writer::Keys;
use crate::core::{WORD_ROOM, WordRows, write_word};

const PIECE_ROOM: usize = 16;
const ROW_ROOM: usize = 3 * PIECE_ROOM + 2 * WORD_ROOM;
/// So many rows are put together in the first-level cache.
const ROWS_AT_ONCE: usize = 64;

/// The text around the two numbers of any row but the first.
pub struct WordTemplate {
    before_sum: Piece,
    shows_sum: bool,
    before_count: Piece,
    after_count: Piece,
}

struct Piece {
    bytes: [u8; PIECE_ROOM],
    length: usize,
}

impl Piece {
    fn new(parts: &[&str]) -> Option<Self> {
        let text = parts.concat();
        let mut bytes = [0; PIECE_ROOM];
        bytes.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        Some(Self { bytes, length: text.len() })
    }

    #[inline(always)]
    fn write(&self, room: &mut [u8]) -> usize {
        room[..PIECE_ROOM].copy_from_slice(&self.bytes);
        self.length
    }
}

#[inline(always)]
fn number(word: u64, room: &mut [u8]) -> usize {
    write_word(word, room.first_chunk_mut().expect("every row has room"))
}

impl WordTemplate {
    /// None for a template that has other columns, or much text between them.
    pub fn new(template: &Template, keys: &Keys) -> Option<Self> {
        let [before_sum, Some(before_count)] = &template.before_cells[keys.columns..] else { return None };
        let quote = if template.quotes { "\"" } else { "" };
        Some(Self {
            before_sum: Piece::new(&[
                template.between_rows,
                &keys.text,
                before_sum.as_deref().unwrap_or_default(),
            ])?,
            shows_sum: before_sum.is_some(),
            before_count: Piece::new(&[before_count, quote])?,
            after_count: Piece::new(&[quote, template.row_end])?,
        })
    }

    /// Writes nothing, and returns false, unless all the sums are words too.
    pub fn write(&self, rows: &WordRows, out: &mut Vec<u8>) -> bool {
        let last_sum = rows.first_sum + rows.stride * (rows.counts.len() as i128 - 1);
        let (Ok(mut sum), Ok(_)) = (u64::try_from(rows.first_sum), u64::try_from(last_sum)) else {
            return false;
        };

        let mut text = [0; ROWS_AT_ONCE * ROW_ROOM];
        for counts in rows.counts.chunks(ROWS_AT_ONCE) {
            let mut end = 0;
            for &count in counts {
                end += self.before_sum.write(&mut text[end..]);
                end += if self.shows_sum { number(sum, &mut text[end..]) } else { 0 };
                end += self.before_count.write(&mut text[end..]);
                end += number(count, &mut text[end..]);
                end += self.after_count.write(&mut text[end..]);
                sum = sum.wrapping_add(rows.stride as u64);
            }
            out.extend_from_slice(&text[..end]);
        }
        true
    }
}
