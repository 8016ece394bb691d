//! Joins the arguments that make up an expression, before clap sees them.
//!
//! `dice-sum 2d6 + 3` and `dice-sum d20 -1d4` need no quotes, but words on both sides of a flag are
//! never joined: in `30d30 -m 10^9 + 7`, the `+ 7` was meant for the modulus.

use std::ffi::OsString;

use clap::{Arg, Command};

use super::expression::mentions_dice;
use super::message::{excerpt, for_shell};
use super::status::Refusal;

/// Neighbouring words that are no flag and no flag's value.
struct Group {
    text: String,
    /// The flag just before them, if it has a value.
    after: Option<Valued>,
}

struct Valued {
    long_name: String,
    value: String,
}

/// The flags as they were, then the whole expression as one last argument.
pub fn join_expression(
    command: &Command,
    arguments: impl IntoIterator<Item = OsString>,
) -> Result<Vec<OsString>, Refusal> {
    let mut arguments = arguments.into_iter();
    let mut flags: Vec<OsString> = arguments.next().into_iter().collect();
    let mut groups: Vec<Group> = Vec::new();
    let mut last_valued = None;
    let (mut in_group, mut flags_ended) = (false, false);
    while let Some(argument) = arguments.next() {
        let word = argument.to_string_lossy().into_owned();
        if word == "--" && !flags_ended {
            flags_ended = true;
        } else if flags_ended || !is_flag(&word) {
            match groups.last_mut().filter(|_| in_group) {
                Some(group) => group.text.extend([" ", &word]),
                None => groups.push(Group { text: word, after: last_valued.take() }),
            }
            in_group = true;
        } else {
            in_group = false;
            flags.push(argument);
            last_valued = awaiting_value(command, &word).and_then(|flag| {
                flags.push(arguments.next()?);
                Some(Valued {
                    long_name: flag.get_long()?.into(),
                    value: flags.last()?.to_string_lossy().into(),
                })
            });
        }
    }

    let lacks_dice = |group: &Group| !mentions_dice(&group.text);
    match &groups[..] {
        [] => {}
        [stray] if stray.after.is_some() && lacks_dice(stray) => return Err(cut_off(None, stray)),
        [expression] => flags.extend(["--".into(), expression.text.clone().into()]),
        [stray, expression, ..] if stray.after.is_some() && lacks_dice(stray) => {
            return Err(cut_off(Some(expression), stray));
        }
        [expression, stray, ..] => return Err(cut_off(Some(expression), stray)),
    }
    Ok(flags)
}

/// `-d4` is a flag; `-`, `-1d4` and `-(d4)` are not.
fn is_flag(word: &str) -> bool {
    word.strip_prefix('-')
        .is_some_and(|rest| rest.starts_with(|next: char| next == '-' || next.is_ascii_alphabetic()))
}

/// The flag in `word` whose value is the next argument, if there is one.
fn awaiting_value<'a>(command: &'a Command, word: &str) -> Option<&'a Arg> {
    let valued = || command.get_arguments().filter(|flag| flag.get_action().takes_values());
    if let Some(name) = word.strip_prefix("--") {
        return valued()
            .find(|flag| flag.get_long_and_visible_aliases().is_some_and(|names| names.contains(&name)));
    }
    // In a cluster such as `-pt`, the first letter that takes a value takes the rest as that.
    let (position, flag) = word.char_indices().find_map(|(position, letter)| {
        Some((position, valued().find(|flag| flag.get_short() == Some(letter))?))
    })?;
    (position + 1 == word.len()).then_some(flag)
}

fn cut_off(expression: Option<&Group>, stray: &Group) -> Refusal {
    let joined = |start: &str| for_shell(&format!("{start} {}", stray.text));
    let as_value = stray.after.iter().map(|flag| format!("--{} {}", flag.long_name, joined(&flag.value)));
    let remedies: Vec<String> =
        as_value.chain(expression.map(|expression| joined(&expression.text))).collect();
    Refusal::bad_input(format!(
        "'{}' is cut off from any dice by a flag; put what belongs together in quotes: {}",
        excerpt(&stray.text),
        remedies.join(" or ")
    ))
}
