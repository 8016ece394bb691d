//! Suggests the right flag when a user guesses a wrong one, such as `--mean` for `--average`.

use clap::Command;
use clap::error::{ContextKind, ContextValue, Error, ErrorKind};

/// Each flag, and other words for it. clap finds misspellings by itself.
const SYNONYMS: [(&str, &str); 20] = [
    ("--dice", "n num number pool"),
    ("--for", "scan sweep vary"),
    ("--target", "sum total exactly equals eq"),
    ("--at-least", "dc ac tn difficulty threshold min minimum over above ge gte"),
    ("--at-most", "max maximum under below le lte"),
    ("--all", "table distribution dist pmf"),
    ("--mean", "average avg ev expected-value"),
    ("--variance", "var"),
    ("--stats", "median mode stddev stdev std sd summary"),
    ("--chart", "plot graph histogram"),
    ("--batch", "input sheet"),
    ("--file", "include import definitions"),
    ("--across", "pivot grid"),
    ("--title", "caption heading"),
    ("--column", "col field"),
    ("--encoding", "charset codepage"),
    ("--probability", "chance odds"),
    ("--as percent", "percentage pct"),
    ("--digits", "precision round"),
    ("--places", "decimals"),
];

/// Gives the error for an unknown flag a tip, if the flag is a synonym or another flag's value.
pub fn with_tip(mut error: Error, command: &Command) -> Error {
    if error.kind() == ErrorKind::UnknownArgument
        && let Some(ContextValue::String(typed)) = error.get(ContextKind::InvalidArg)
        && let Some(ours) = meant_by(&typed.trim_start_matches('-').to_lowercase(), command)
    {
        error.remove(ContextKind::SuggestedArg);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![format!("use '{ours}'").into()]));
    }
    error
}

fn meant_by(word: &str, command: &Command) -> Option<String> {
    if let Some((ours, _)) = SYNONYMS.iter().find(|(_, others)| others.split(' ').any(|other| other == word))
    {
        return Some(ours.to_string());
    }
    let flag = command
        .get_arguments()
        .find(|flag| flag.get_possible_values().iter().any(|value| value.matches(word, false)))?;
    Some(format!("--{} {word}", flag.get_long()?))
}
