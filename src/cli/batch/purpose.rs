//! What a column can be for, and the names that say so.

/// Typos are detected only for names this long; shorter ones resemble too many ordinary words.
const SHORTEST_GUARDED_NAME: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Dice,
    Faces,
    Target,
    AtLeast,
    AtMost,
    Modulus,
    Unit,
    Expect,
    /// Text for people. Any number of columns may hold it.
    Text,
}

use std::collections::BTreeSet;

use dice_sum::plain_twin;

use Purpose::{AtLeast, AtMost, Dice, Expect, Faces, Modulus, Target, Text, Unit};

impl Purpose {
    pub const ALL: [Self; 9] = [Dice, Faces, Target, AtLeast, AtMost, Modulus, Unit, Expect, Text];
    /// The columns that ask a question.
    pub const SUMS: [Self; 3] = [Target, AtLeast, AtMost];

    /// The names of the column, the usual one first.
    fn names(self) -> &'static [&'static str] {
        match self {
            Dice => &["dice", "d", "n", "expression"],
            Faces => &["faces", "f", "k", "sides"],
            Target => &["target", "t", "sum"],
            AtLeast => &["at-least"],
            AtMost => &["at-most"],
            Modulus => &["modulus", "mod"],
            Unit => &["as"],
            Expect => &["expect", "expected"],
            Text => &["name", "note", "notes", "comment"],
        }
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// The purpose of a column that is called `name`.
    pub fn of(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|purpose| purpose.names().iter().any(|known| is_same_name(known, name)))
    }

    pub fn is_misspelt_as(self, name: &str) -> bool {
        self.names().iter().any(|known| is_one_edit_from(known, name))
    }

    /// The purpose that a name such as `die size` suggests. It may as well mean something else, so it is
    /// never taken for granted.
    pub fn suggested_by(name: &str) -> Option<Self> {
        let letters = key(name).replace(|character: char| !character.is_alphabetic(), "");
        let has_any = |parts: &[&str]| parts.iter().any(|part| letters.contains(part));
        let of_a_die = ["dice", "die"].into_iter().find_map(|die| letters.strip_prefix(die));
        match (letters.as_str(), of_a_die) {
            _ if letters.starts_with("expect") || letters.ends_with("expected") => Some(Expect),
            ("die" | "size" | "face" | "side" | "f" | "k", _)
            | (_, Some("size" | "type" | "face" | "side")) => Some(Faces),
            _ if has_any(&["faces", "facecount", "sides", "sidecount", "sided"]) => Some(Faces),
            ("m" | "modm" | "modp" | "prime", _) => Some(Modulus),
            _ if has_any(&["modulo", "modulus"]) => Some(Modulus),
            ("unit" | "units", _) => Some(Unit),
            _ => None,
        }
    }
}

/// Whether `name` is one edit from `known`, or is the same but for bytes that did not decode.
fn is_one_edit_from(known: &str, name: &str) -> bool {
    let (known, given) = (key(known), key(name));
    (known.len() >= SHORTEST_GUARDED_NAME && strsim::osa_distance(&known, &given) == 1)
        || (known != given && known == given.replace(char::REPLACEMENT_CHARACTER, ""))
}

/// Whether `column` is a likely typo of a user's `name`. In a short name, only a letter that is swapped, doubled
/// or not doubled counts. Names that differ by a number, as `bonus2` does, are meant to differ.
pub fn is_misspelling(name: &str, column: &str) -> bool {
    let (name, column) = (key(name), key(column));
    let letters = |word: &str| BTreeSet::from_iter(word.chars());
    let has_same_letters =
        name.len() > 2 && letters(&name) == letters(&column) && strsim::osa_distance(&name, &column) == 1;
    let stem = |word: &str| word.replace(char::is_numeric, "");
    let is_undecoded = column.contains(char::REPLACEMENT_CHARACTER)
        && strsim::levenshtein(&name, &column) <= column.matches(char::REPLACEMENT_CHARACTER).count();
    (is_one_edit_from(&name, &column) || has_same_letters || is_undecoded) && stem(&name) != stem(&column)
}

pub fn is_same_name(left: &str, right: &str) -> bool {
    key_letters(left).eq(key_letters(right))
}

/// A name in lower case, without its hyphens, underscores and spaces.
pub fn key(name: &str) -> String {
    key_letters(name).collect()
}

fn key_letters(name: &str) -> impl Iterator<Item = char> {
    let lower = |letter: char| {
        if letter.is_ascii() { letter } else { letter.to_lowercase().next().unwrap_or(letter) }
    };
    name.chars().map(plain_twin).map(lower).filter(|letter| !matches!(letter, '-' | '_' | ' '))
}
