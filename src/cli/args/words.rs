//! Gathers the words that name the dice, before clap sees them.
//!
//! `dice-sum 2d6 + 3` and `dice-sum d20 -1d4` need no quotes, but words on both sides of a flag are
//! never joined: in `30d30 -m 10^9 + 7`, the `+ 7` was meant for the modulus.

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{Arg, Command};

use crate::cli::request::expression::{has_a_word, mentions_dice};
use crate::cli::request::number;
use crate::cli::stderr::{Refusal, excerpt, for_shell};

/// Adjacent arguments that are neither flags nor flags' values.
struct Group {
    words: Vec<String>,
    /// The flag just before them, if it has a value.
    after: Option<FlagWithValue>,
}

struct FlagWithValue {
    long_name: String,
    /// None until the next argument supplies it.
    value: Option<String>,
}

/// Reorders the arguments: the flags, then `--` and the words that name the dice.
pub fn gather(
    command: &Command,
    arguments: impl IntoIterator<Item = OsString>,
) -> Result<Vec<OsString>, Refusal> {
    let mut arguments = arguments.into_iter();
    let mut flags: Vec<OsString> = arguments.next().into_iter().collect();
    let mut flag_words: Vec<OsString> = Vec::new();
    let mut groups: Vec<Group> = Vec::new();
    let mut last_valued: Option<FlagWithValue> = None;
    let (mut in_group, mut flags_ended) = (false, false);
    for argument in arguments {
        let word = argument.to_string_lossy().into_owned();
        if let Some(FlagWithValue { value: awaited @ None, .. }) = &mut last_valued {
            *awaited = Some(word);
            flags.push(argument);
        } else if word == "--" && !flags_ended {
            flags_ended = true;
        } else if flags_ended || !is_flag(&word) {
            match groups.last_mut().filter(|_| in_group) {
                Some(group) => group.words.push(word),
                None => groups.push(Group { words: vec![word], after: last_valued.take() }),
            }
            in_group = true;
        } else {
            in_group = false;
            last_valued = FlagWithValue::of(command, &word);
            flag_words.push(argument.clone());
            flags.push(argument);
        }
    }
    // Let clap report a flag that lacks its value.
    if matches!(last_valued, Some(FlagWithValue { value: None, .. })) {
        return Ok(flags);
    }
    // With a file, a roll may be made of names alone.
    let reads_names = flag_words.iter().any(|flag| {
        ["--file", "--batch"].contains(&flag.to_string_lossy().split('=').next().unwrap_or_default())
    });
    match sole_group(&groups, reads_names) {
        Ok(None) => {}
        Ok(Some(group)) => {
            flags.extend(["--".into()].into_iter().chain(group.words.iter().map(OsString::from)))
        }
        // Let clap report an unknown flag too, since its value would look like a stray word.
        Err(stray) => {
            let mut alone = flag_words.into_iter().map(|flag| vec![flags[0].clone(), flag]);
            return alone.find(|arguments| has_unknown_flag(command, arguments)).ok_or(stray);
        }
    }
    Ok(flags)
}

fn has_unknown_flag(command: &Command, arguments: &[OsString]) -> bool {
    let matches = command.clone().try_get_matches_from(arguments);
    matches.is_err_and(|error| error.kind() == ErrorKind::UnknownArgument)
}

/// `-d4` is a flag; `-`, `-1d4` and `-(d4)` are not.
fn is_flag(word: &str) -> bool {
    word.strip_prefix('-')
        .is_some_and(|rest| rest.starts_with(|next: char| next == '-' || next.is_ascii_alphabetic()))
}

impl FlagWithValue {
    /// The flag in `word` that takes a value, if there is one.
    fn of(command: &Command, word: &str) -> Option<Self> {
        let valued = || command.get_arguments().filter(|flag| flag.get_action().takes_values());
        let new = |flag: &Arg, value: Option<&str>| {
            Some(Self { long_name: flag.get_long()?.into(), value: value.map(String::from) })
        };
        if let Some(long) = word.strip_prefix("--") {
            let (name, value) =
                long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
            let is_named =
                |flag: &&Arg| flag.get_long_and_visible_aliases().is_some_and(|names| names.contains(&name));
            return new(valued().find(is_named)?, value);
        }
        // In a cluster such as `-pt7`, the text after the first flag that takes a value is its value.
        word.char_indices().find_map(|(position, letter)| {
            let flag = valued().find(|flag| flag.get_short() == Some(letter))?;
            let rest = &word[position + 1..];
            new(flag, (!rest.is_empty()).then(|| rest.trim_start_matches('=')))
        })
    }
}

fn sole_group(groups: &[Group], reads_names: bool) -> Result<Option<&Group>, Refusal> {
    let is_stray = |group: &&Group| {
        let may_be_a_roll = mentions_dice(&group.text()) || (reads_names && has_a_word(&group.text()));
        group.as_value().is_some() || (group.after.is_some() && !may_be_a_roll)
    };
    let Some(stray) = groups.iter().find(is_stray).or(groups.get(1)) else {
        return Ok(groups.first());
    };
    let expression = groups.iter().find(|group| !std::ptr::eq(*group, stray));
    let joined = expression.map(|expression| format!("{} {}", expression.text(), stray.text()));
    let as_dice = joined.filter(|text| text.parse::<dice_sum::Dice>().is_ok()).map(|text| for_shell(&text));
    let remedies: Vec<String> = stray.as_value().into_iter().chain(as_dice).collect();
    let advice = if remedies.is_empty() {
        "name the dice in one place, and give each other number its flag, as in -d 30 -f 30 -t 500".into()
    } else {
        format!("put what belongs together in quotes: {}", remedies.join(" or "))
    };
    let stray = excerpt(&stray.text());
    Err(Refusal::bad_input(format!("'{stray}' is separated from the dice by a flag; {advice}")))
}

impl Group {
    fn text(&self) -> String {
        self.words.join(" ")
    }

    /// Suggests `--modulus '10^9 + 7'`, if this group's first words could continue the flag's value.
    fn as_value(&self) -> Option<String> {
        let FlagWithValue { long_name, value: Some(value) } = self.after.as_ref()? else { return None };
        let text = self.text();
        let words: Vec<&str> = text.split(' ').take(4).collect();
        let mut continued =
            (1..=words.len()).rev().map(|taken| format!("{value} {}", words[..taken].join(" ")));
        continued
            .find(|whole| number::sum(whole).is_ok())
            .map(|whole| format!("--{long_name} {}", for_shell(&whole)))
    }
}
