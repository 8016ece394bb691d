//! Checks `--across` and `--title`.

use super::Args;
use super::usage::refuse_if;
use crate::cli::output::Format;
use crate::cli::request::{Across, Layout, Question, Unit, scan};
use crate::cli::stderr::{Refusal, excerpt, printable};

pub fn check(args: &Args, question: &Question, units: &[Unit]) -> Result<Layout, Refusal> {
    let across = args.across.as_deref().map(|name| across(args, name.trim(), question, units)).transpose()?;
    let is_drawn = matches!(question, Question::Chart(_)) || args.format == Some(Format::Svg);
    let title = args.title.as_deref().map(|title| printable(title.trim()));
    refuse_if(
        title.is_some() && !is_drawn,
        "--title heads a chart or a picture, and this is neither; leave it out",
    )?;
    refuse_if(title.as_deref() == Some(""), "--title needs some text")?;
    Ok(Layout { across, title })
}

fn across(args: &Args, name: &str, question: &Question, units: &[Unit]) -> Result<Across, Refusal> {
    let Some(index) = args.scans.iter().position(|scan| scan.name.to_lowercase() == name.to_lowercase())
    else {
        let name = excerpt(name);
        return Err(Refusal::bad_input(format!(
            "--across takes the name of a --for, as in --for {name}=1..10 --across {name}"
        )));
    };
    refuse_if(
        !question.has_one_answer(),
        "--across lays out single answers; ask with --mean, --target, --at-least or --at-most alone",
    )?;
    refuse_if(units.len() > 1, "--across shows one unit; name only one with --as")?;
    refuse_if(
        matches!(args.format, Some(Format::Json | Format::Jsonl | Format::List)),
        "--across takes --format text, csv, markdown or svg; leave it out for a row for each answer",
    )?;
    refuse_if(
        args.format == Some(Format::Svg)
            && (args.modulus.is_some() || matches!(units, [Unit::Fraction | Unit::Residue])),
        "a picture of --across shows no fractions or residues; leave out --as, and any modulus",
    )?;
    let later = &args.scans[index + 1..];
    Ok(Across { scan: args.scans[index].clone(), later_scans: later.len(), run: scan::combinations(later) })
}
