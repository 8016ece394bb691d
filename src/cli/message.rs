//! Writing to stderr, and quoting what the user gave.

use std::fmt::Display;
use std::io::{self, Write};

/// Longer text loses its middle in a message.
const LONGEST_QUOTE: usize = 120;

/// Writes a line to stderr, at one go. Unlike `eprintln!`, it cannot panic.
pub fn say(line: impl Display) {
    // There is nowhere to report that stderr failed.
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// `text`, short enough for a message, and unable to steer a terminal.
pub fn excerpt(text: &str) -> String {
    escaped(&shortened(text, LONGEST_QUOTE))
}

pub fn escaped(text: &str) -> String {
    let shown = |character: char| match character {
        '\'' | '"' | '\\' => character.to_string(),
        _ => character.escape_debug().to_string(),
    };
    text.chars().map(shown).collect()
}

/// At most `width` characters, with dots for what is cut from the middle.
pub fn shortened(text: &str, width: usize) -> String {
    let length = text.chars().count();
    if length <= width {
        return text.into();
    }
    let kept = width.saturating_sub(3);
    let (start, end) = (text.chars().take(kept - kept / 2), text.chars().skip(length - kept / 2));
    start.chain("...".chars()).chain(end).collect()
}

/// `word`, ready to paste into a shell as one argument.
pub fn for_shell(word: &str) -> String {
    let is_safe = |character: char| character.is_ascii_alphanumeric() || "+-_.,%/".contains(character);
    let word = escaped(word);
    if word.chars().all(is_safe) { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
