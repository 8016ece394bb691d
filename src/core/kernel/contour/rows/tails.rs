//! Cumulative rows. Each block of rows is added up in the direction in which the tail grows, starting from
//! the chance of everything beyond the block. Nothing is subtracted, so even tiny tails have tight bounds.

use super::{IndexedChance, IndexedChances, WindowChances};
use crate::core::arith::ShortReal;
use crate::core::model::Window;
use crate::core::stream::Cumulative;

/// Blocks start short, so that the first row comes soon, and grow by this factor.
const GROWTH: usize = 16;
pub const LONGEST_BLOCK: usize = GROWTH.pow(4);

/// Turns the chances of single indices into cumulative ones.
pub fn cumulative(
    mut pointwise: IndexedChances,
    mut windows: WindowChances,
    direction: Cumulative,
) -> IndexedChances {
    let mut block_length = GROWTH;
    let next_block = move || {
        block_length = LONGEST_BLOCK.min(block_length * GROWTH);
        let mut rows = Vec::with_capacity(block_length);
        rows.extend(pointwise.by_ref().take(block_length));
        let (first, last) = (rows.first()?.index, rows.last()?.index);
        let span = windows.model.span();
        let (beyond, certain) = match direction {
            Cumulative::AtMost => (Window::at(first).below(), span),
            Cumulative::AtLeast => (Window::new(last + 1, span), 0),
        };
        let start = beyond.map_or(Some(ShortReal::ZERO), |beyond| windows.chance(beyond));
        let mut total = start.unwrap_or(ShortReal::UP_TO_ONE);
        let add = |row: &mut IndexedChance| {
            total = total + row.chance;
            row.chance = if row.index == certain { ShortReal::ONE } else { total };
        };
        match direction {
            Cumulative::AtMost => rows.iter_mut().for_each(add),
            Cumulative::AtLeast => rows.iter_mut().rev().for_each(add),
        }
        Some(rows)
    };
    Box::new(std::iter::from_fn(next_block).flatten())
}
