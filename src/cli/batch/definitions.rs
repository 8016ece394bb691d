//! `--file`: reads files of definitions, as the text of any batch file is read.

use std::path::PathBuf;

use dice_sum::{Definitions, Error};
use encoding_rs::Encoding;

use super::lines::{Lines, encoding_advice};
use crate::cli::request::{InputFile, expression};
use crate::cli::stderr::{Refusal, Status};

pub fn read(paths: &[PathBuf], encoding: Option<&'static Encoding>) -> Result<Definitions, Refusal> {
    let mut definitions = Definitions::default();
    let unreadable = |error: anyhow::Error| {
        error.downcast().unwrap_or_else(|error| Refusal { status: Status::Io, message: format!("{error:#}") })
    };
    for path in paths {
        let mut lines =
            Lines::open(&InputFile { path: path.clone(), encoding, flag: "--file" }).map_err(unreadable)?;
        let text = lines.all().map_err(unreadable)?;
        definitions.read(&lines.file, &text).map_err(|error| {
            let is_sheet = path.extension().is_some_and(|ending| ending == "csv" || ending == "tsv");
            let advice = match &error {
                Error::InDefinition { text, .. } if let Some(advice) = encoding_advice(text) => advice,
                _ if is_sheet => "\n  --file reads definitions; a sheet goes with --batch",
                _ => "",
            };
            let refusal = expression::refusal("", error);
            Refusal { message: refusal.message + advice, ..refusal }
        })?;
    }
    Ok(definitions)
}
