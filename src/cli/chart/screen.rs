//! How wide the chart may be, and which characters it may use.

use std::{env, io};

const WIDTH_IN_A_PIPE: usize = 80;
/// Longer bars are harder to follow, not easier.
const WIDEST: usize = 140;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

#[derive(Clone, Copy)]
pub struct Screen {
    pub width: usize,
    pub unicode: bool,
}

impl Screen {
    pub fn detect() -> Self {
        let width = terminal_size::terminal_size_of(io::stdout())
            .map_or(WIDTH_IN_A_PIPE, |(width, _)| width.0.into());
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
            .iter()
            .filter_map(|name| env::var(name).ok())
            .find(|value| !value.is_empty());
        let unicode = locale
            .map_or(cfg!(windows), |locale| locale.to_ascii_lowercase().replace('-', "").contains("utf8"));
        Self { width: width.min(WIDEST), unicode }
    }

    pub fn pick(self, unicode: &'static str, ascii: &'static str) -> &'static str {
        if self.unicode { unicode } else { ascii }
    }

    /// A bar so many columns long.
    pub fn bar(self, columns: f64) -> String {
        if !self.unicode {
            return "#".repeat(columns.round() as usize);
        }
        let eighths = (8.0 * columns).round() as usize;
        "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
    }

    /// `pieces` on as few lines as hold them; one that is too long for a line is broken.
    pub fn wrap(self, pieces: &[String], separator: &str) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for piece in pieces {
            let joined = lines.last().map(|line| [line, separator, piece].concat());
            if let Some(joined) = joined.filter(|joined| joined.chars().count() <= self.width) {
                lines.pop();
                lines.push(joined);
            } else {
                lines.extend(piece.chars().collect::<Vec<_>>().chunks(self.width).map(String::from_iter));
            }
        }
        lines
    }
}
