//! Checks the flags against each other. One that contradicts another, or would have no effect, is
//! refused with what to type instead.

use std::path::Path;

use dice_sum::{Definitions, Dice, Method, Moment};

use super::{Args, layout};
use crate::cli::batch::definitions;
use crate::cli::output::Format;
use crate::cli::request::{
    self, AskedEvent, DEFAULT_FACES, InputFile, Inquiry, Invocation, Lineup, Precision, Question,
    QuestionFile, RollFile, RowRange, Settings, Unit,
};
use crate::cli::stderr::{Refusal, excerpt};

const DEFAULT_DIGITS: u16 = 6;
const HOLDS: Question = Question::Count(AskedEvent::SumIn(1..=1));
const QUESTIONS: [&str; 8] =
    ["--target", "--land-on", "--percentile", "--mean", "--variance", "--all", "--stats", "--chart"];

pub fn check(args: Args) -> Result<Invocation, Refusal> {
    let settings = Settings {
        method: args.method.unwrap_or_default(),
        no_limit: args.no_limit,
        explain: args.explain,
        precision: args
            .places
            .map_or(Precision::Digits(args.digits.unwrap_or(DEFAULT_DIGITS)), Precision::Places),
        format: args.format.unwrap_or(Format::Text),
    };
    let units = units(&args)?;
    let from_stdin = args.files.iter().chain(&args.batch).filter(|&path| path == Path::new("-"));
    refuse_if(
        from_stdin.count() > 1,
        "standard input can be read only once; give - to one of --file and --batch",
    )?;
    refuse_if(
        !args.files.is_empty() && args.expression.iter().any(|word| word.ends_with(".dice")),
        "--file takes one path; repeat it for each file",
    )?;
    let definitions = definitions::read(&args.files, args.encoding)?;
    if let Some(path) = args.batch.clone() {
        let source = InputFile { path, encoding: args.encoding, flag: "--batch" };
        refuse_if(
            args.dice.is_some(),
            "--dice does not go with --batch; put the numbers in the file's dice column",
        )?;
        if questions(&args).is_empty() && args.expression.is_empty() {
            check_batch(&args, &units)?;
            let (Args { faces, modulus, .. }, unit) = (args, units.first().copied());
            return Ok(Invocation::Batch(QuestionFile {
                source,
                definitions,
                faces,
                modulus,
                unit,
                settings,
            }));
        }
        return roll_file(args, source, definitions, units, settings);
    }
    refuse_if(args.column.is_some(), "--column names a column of a file; give the file with --batch")?;
    refuse_if(
        args.encoding.is_some() && args.files.is_empty(),
        "--encoding says how to read a file; give the file with --batch or --file",
    )?;
    let lineup = lineup(&args, &definitions)?;
    let are_conditions = lineup.rolls.iter().all(|roll| roll.dice.is_condition());
    // A unit alone asks for the chance that a condition holds.
    let question = if are_conditions && !units.is_empty() && questions(&args).is_empty() {
        HOLDS
    } else {
        question(&args)?
    };
    let inquiry = inquiry(&args, question, units, settings)?;
    if !lineup.keys.is_empty() {
        check_side_by_side(&inquiry)?;
    }
    Ok(Invocation::Flags(Box::new(inquiry.about(lineup)?)))
}

fn roll_file(
    args: Args,
    source: InputFile,
    definitions: Definitions,
    units: Vec<Unit>,
    settings: Settings,
) -> Result<Invocation, Refusal> {
    let formula = (!args.expression.is_empty()).then(|| args.expression.join(" "));
    if let (Some(_), Some(flag)) = (&formula, args.given(&["--column", "--faces"]).first()) {
        return Err(Refusal::bad_input(format!(
            "{flag} does not go with an expression, which is the roll of every row; leave one out"
        )));
    }
    let is_unnamed = |name: &str| name.trim_matches([' ', '-', '_']).is_empty();
    refuse_if(args.column.as_deref().is_some_and(is_unnamed), "--column needs the name of a column")?;
    let needs_conditions = !units.is_empty() && questions(&args).is_empty();
    let inquiry =
        Box::new(inquiry(&args, if needs_conditions { HOLDS } else { question(&args)? }, units, settings)?);
    check_side_by_side(&inquiry)?;
    let (has_files, Args { column, faces, scans, .. }) = (!args.files.is_empty(), args);
    let column = column.map(|name| name.trim().into());
    Ok(Invocation::Rolls(
        Box::new(RollFile {
            source,
            definitions,
            has_files,
            formula,
            needs_conditions,
            column,
            faces,
            scans,
        }),
        inquiry,
    ))
}

fn inquiry(
    args: &Args,
    question: Question,
    mut units: Vec<Unit>,
    settings: Settings,
) -> Result<Inquiry, Refusal> {
    let layout = layout::check(args, &question, &units)?;
    check_printing(args, &question, &units)?;
    // Like a chart, a picture shows chances unless counts are asked for.
    if settings.format == Format::Svg
        && matches!(question, Question::Count(_))
        && units.is_empty()
        && args.expect.is_none()
    {
        units.push(Unit::Probability);
    }
    Ok(Inquiry { question, units, modulus: args.modulus, expect: args.expect.clone(), settings, layout })
}

fn check_side_by_side(Inquiry { question, units, settings, .. }: &Inquiry) -> Result<(), Refusal> {
    refuse_if(
        matches!(question, Question::Rows(_)) && settings.format == Format::Markdown && units.len() > 1,
        "a Markdown table of several rolls shows one unit; name only one with --as, or use --format csv",
    )
}

pub(super) fn refuse_if(wrong: bool, message: &str) -> Result<(), Refusal> {
    if wrong { Err(Refusal::bad_input(message)) } else { Ok(()) }
}

/// The units that were named; empty for the default.
fn units(args: &Args) -> Result<Vec<Unit>, Refusal> {
    let Some(units) = &args.units else {
        return Ok(if args.probability { vec![Unit::Probability] } else { Vec::new() });
    };
    refuse_if(
        args.probability,
        "--probability is short for --as probability; give one list, as in --as count,probability",
    )?;
    match (0..units.len()).find(|&position| units[..position].contains(&units[position])) {
        Some(repeat) => {
            Err(Refusal::bad_input(format!("--as names {} twice; name each unit once", units[repeat].name())))
        }
        None => Ok(units.clone()),
    }
}

fn lineup(args: &Args, definitions: &Definitions) -> Result<Lineup, Refusal> {
    if let (Some(last), []) = (args.files.last(), &args.expression[..]) {
        if let Some(flag) = args.given(&["--dice", "--faces"]).first() {
            return Err(Refusal::bad_input(format!(
                "{flag} does not go with --file; give an expression that uses its names"
            )));
        }
        return Lineup::of_ending(
            &last.file_stem().unwrap_or_default().to_string_lossy(),
            definitions,
            &args.scans,
        );
    } else if args.expression.is_empty() {
        refuse_if(
            !args.scans.is_empty(),
            "--for needs an expression that uses its name, as in '(n)d6' --for n=1..10",
        )?;
        let missing =
            || Refusal::bad_input("no dice were named; give --dice N, or an expression such as 3d6");
        let (count, faces) = (args.dice.ok_or_else(missing)?, args.faces.unwrap_or(DEFAULT_FACES));
        return Ok(Lineup::alone(Dice::new(count, faces)?));
    }
    if let Some(flag) = args.given(&["--dice", "--faces"]).first() {
        return Err(Refusal::bad_input(format!(
            "{flag} does not go with the expression '{}'; name the dice one way, as -d 3 -f 8 or as 3d8. To subtract a die, write -1d4, as -d4 is the flag",
            excerpt(&args.expression.join(" "))
        )));
    }
    Lineup::of_words(&args.expression, (!args.files.is_empty()).then_some(definitions), &args.scans)
}

/// The question flags that were given. `--at-least` with `--at-most` counts as one.
fn questions(args: &Args) -> Vec<&'static str> {
    let mut questions = args.given(&QUESTIONS);
    if !args.all && !args.chart {
        questions.extend(args.given(&["--at-least", "--at-most"]).first());
    }
    questions
}

fn question(args: &Args) -> Result<Question, Refusal> {
    let questions = questions(args);
    if let [first, second, ..] = questions[..] {
        return Err(Refusal::bad_input(format!("{first} and {second} are two questions; leave one out")));
    }
    let sums = request::sums(args.target, args.at_least, args.at_most);
    let selection = RowRange { sums: sums.clone(), cumulative: args.cumulative };
    Ok(if args.all {
        Question::Rows(selection)
    } else if args.stats {
        Question::Stats
    } else if args.chart || questions.is_empty() {
        Question::Chart(selection)
    } else if args.mean || args.variance {
        Question::Moment(if args.mean { Moment::Mean } else { Moment::Variance })
    } else if let Some(percentile) = &args.percentile {
        percentile.second_reading().map_or(Ok(()), |both| Err(Refusal::bad_input(both)))?;
        Question::Percentile { level: percentile.level.clone() }
    } else {
        Question::Count(args.land_on.map_or(AskedEvent::SumIn(sums), AskedEvent::LandingOn))
    })
}

fn check_printing(args: &Args, question: &Question, units: &[Unit]) -> Result<(), Refusal> {
    let is_list = args.format == Some(Format::List);
    let has_rows = matches!(question, Question::Rows(_) | Question::Chart(_));
    refuse_if(
        args.cumulative.is_some() && !has_rows,
        "--cumulative needs rows; use it with --all or --chart, or leave it out",
    )?;
    let is_single = question.has_one_answer();
    refuse_if(
        args.expect.is_some() && !is_single,
        "--expect checks a single answer; ask with --mean, --target, --at-least or --at-most alone",
    )?;
    refuse_if(
        is_list && is_single,
        "--format list is for the rows of --all; use text, csv, json, jsonl or markdown",
    )?;
    refuse_if(
        args.format == Some(Format::Svg) && !matches!(question, Question::Chart(_)) && args.across.is_none(),
        "--format svg draws the chart, or the answers of --across; leave out the question, or use --chart to select rows",
    )?;
    match question {
        Question::Count(_) => {}
        Question::Percentile { .. } => {
            if let Some(flag) = args.given(&["--modulus", "--as", "--probability"]).first() {
                return Err(Refusal::bad_input(format!(
                    "a percentile is a sum, with no unit or modulus; leave out {flag}"
                )));
            }
        }
        Question::Moment(_) => {
            refuse_if(
                args.method.is_some_and(|method| method != Method::Auto),
                "--method has no effect on a mean or a variance, which need no counts; leave it out",
            )?;
            refuse_if(
                !matches!(units, [] | [Unit::Fraction | Unit::Residue]),
                "a mean or a variance takes only --as fraction or --as residue; leave out the unit for a decimal",
            )?;
            refuse_if(
                args.modulus.is_some() != (units == [Unit::Residue]),
                "a mean or a variance modulo M needs both --as residue and --modulus, as in --as residue -m 998244353",
            )?;
        }
        Question::Rows(_) => refuse_if(
            is_list && units.len() > 1,
            "--format list prints one unit; name only one with --as, or use --format csv",
        )?,
        Question::Stats => {
            refuse_if(args.modulus.is_some(), "--stats needs exact counts; leave out --modulus")?;
            refuse_if(
                is_list,
                "--format list does not go with --stats; use text, csv, json, jsonl or markdown",
            )?;
            if let Some(flag) = args.given(&["--as", "--probability"]).first()
                && units != [Unit::Fraction]
            {
                return Err(Refusal::bad_input(format!(
                    "--stats takes only --as fraction, but {flag} asks for a {}",
                    units[units.len() - 1].name()
                )));
            }
        }
        Question::Chart(_) => {
            refuse_if(
                args.format.is_some_and(|format| format != Format::Svg),
                "a chart takes only --format svg; ask for every sum with --all, or for one with -t (--target)",
            )?;
            if let Some(flag) = args.given(&["--modulus", "--as", "--probability"]).first() {
                return Err(Refusal::bad_input(format!(
                    "{flag} has no effect on a chart; ask for every sum with --all, or for one with -t (--target)"
                )));
            }
        }
    }
    if args.modulus.is_some()
        && let Some(unit) = units.iter().find(|unit| !unit.is_whole())
    {
        let (unit, flag) = (unit.name(), if args.probability { "--probability" } else { "--as" });
        return Err(Refusal::bad_input(format!(
            "a {unit} needs exact counts; leave out --modulus or {flag}, or ask for the chance modulo M with --as residue"
        )));
    }
    refuse_if(
        args.modulus.is_none() && units.contains(&Unit::Residue),
        "a residue is a chance modulo M; give --modulus, as in -m 998244353",
    )
}

/// Checks the flags for a file whose rows ask their own questions.
fn check_batch(args: &Args, units: &[Unit]) -> Result<(), Refusal> {
    let mut flags =
        args.given(&["--column", "--for", "--expect", "--cumulative", "--explain", "--across", "--title"]);
    flags.extend(match args.format {
        Some(Format::List) => Some("--format list"),
        Some(Format::Svg) => Some("--format svg"),
        _ => None,
    });
    if let Some(flag) = flags.first() {
        return Err(Refusal::bad_input(format!(
            "{flag} goes with --batch only if the command line asks a question, such as --mean, --all or --chart"
        )));
    }
    refuse_if(
        units.len() > 1,
        "--as takes one unit with --batch; a column named as can give each row its own",
    )
}
