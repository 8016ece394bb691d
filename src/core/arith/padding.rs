//! Text in a format's width, never cut short.

use std::fmt::{Alignment, Formatter, Result};

/// As [`Formatter::pad`], which would cut `text` at the precision: `4d6kh3` is not `4d6`.
pub fn pad_whole(formatter: &mut Formatter, text: &str) -> Result {
    let missing = formatter.width().unwrap_or(0).saturating_sub(text.chars().count());
    let before = match formatter.align() {
        None | Some(Alignment::Left) => 0,
        Some(Alignment::Center) => missing / 2,
        Some(Alignment::Right) => missing,
    };
    let fill = formatter.fill().to_string();
    write!(formatter, "{}{text}{}", fill.repeat(before), fill.repeat(missing - before))
}

/// A decimal, with the format's sign, zeros and width as a float would take them.
pub fn pad_number(formatter: &mut Formatter, text: &str) -> Result {
    formatter.pad_integral(!text.starts_with('-'), "", text.trim_start_matches('-'))
}
