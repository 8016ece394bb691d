//! Puts a request to the core, and prints the answer.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::output::stdout::Stdout;
use super::output::table::{Cell, Column, Table, TableKind};
use super::output::writer::Writer;
use super::progress::Bar;
use super::request::{Question, Request, Selection};
use super::status::{self, Refusal, Status};
use super::unit::{self, Unit};
use super::{chart, message, rows};
use crate::core::arith::share::Share;
use crate::core::plan::cost::Estimate;
use crate::{Dice, Error, Method, Modulus, Query, Ratio, Stats};

/// A failed check does not keep the answer from being printed.
pub fn print(request: &Request, mut out: Stdout) -> Result<Status> {
    let Request { dice, settings, .. } = request;
    let bar = Bar::new();
    let on_estimate = |estimate: Estimate| {
        if settings.explain {
            message::say(format_args!(
                "dice: {dice}, with sums from {} to {}\n{estimate}",
                dice.sums().start(),
                dice.sums().end()
            ));
        }
        bar.expect(estimate.cost.nanos);
    };
    let query = bar.watch(query(request).on_estimate(&on_estimate));
    let refused = |error| refusal(request, error);
    match &request.question {
        Question::Rows(Selection { sums, cumulative }) => {
            match query.row_pairs(sums.clone(), *cumulative).map_err(refused)? {
                Some(pairs) => {
                    bar.make_way_for_rows();
                    rows::print_pairs(request, pairs, out)?;
                }
                None => {
                    let mut rows = query.rows_in(sums.clone(), *cumulative).map_err(refused)?;
                    rows.prepare();
                    bar.make_way_for_rows();
                    rows::print(request, rows, out)?;
                }
            }
        }
        Question::Stats => {
            let stats = query.stats().map_err(refused)?;
            bar.clear();
            print_stats(request, &stats, out)?;
        }
        Question::Chart(Selection { sums, cumulative }) => {
            let histogram = query.histogram(sums.clone(), *cumulative).map_err(refused)?;
            bar.clear();
            out.buffer().extend(chart::draw(dice, &histogram, *cumulative, chart::Screen::detect()).bytes());
            out.flush()?;
        }
        Question::Count { sums, expectation } => {
            let count = count(request, &query, sums.clone())?;
            bar.clear();
            let printed = print_count(request, count.magnitude(), out);
            let mismatch = expectation
                .as_ref()
                .and_then(|expected| expected.mismatch(count.magnitude(), settings.digits));
            mismatch.iter().for_each(message::say);
            // A reader that has left does not turn a failed check into a pass.
            if mismatch.is_some() && printed.as_ref().map_or_else(status::is_closed_pipe, |()| true) {
                return Ok(Status::CheckFailed);
            }
            printed?;
        }
    }
    Ok(Status::Answered)
}

pub fn query(request: &Request) -> Query<'_> {
    let Request { dice, units, modulus, settings, .. } = request;
    let query = Query::new(dice).method(settings.method).printing(unit::printing(units, settings.digits));
    let query = modulus.iter().fold(query, |query, &modulus| query.modulus(modulus));
    if settings.no_limit { query.no_limit() } else { query }
}

/// One count, over the number of all rolls. If no unit shows the count itself, any equal ratio does.
pub fn count(request: &Request, query: &Query, sums: RangeInclusive<i128>) -> Result<Ratio, Refusal> {
    let ratio = if request.units.contains(&Unit::Count) {
        query.count(sums).map(|count| Ratio::new(count.0, request.dice.total().clone()))
    } else {
        query.chance(sums)
    };
    ratio.map_err(|error| refusal(request, error))
}

/// Adds what would help, in the terms of the command line.
fn refusal(request: &Request, error: Error) -> Refusal {
    let Request { dice, question, units, modulus, settings } = request;
    let advice = match error {
        Error::MethodNeedsPlainDice => format!(
            "--method {} cannot count {}; use --method auto",
            settings.method,
            message::excerpt(&dice.to_string())
        ),
        Error::PastLimit { .. } | Error::OutOfMemory { .. } => {
            let (is_rows, is_count) =
                (matches!(question, Question::Rows(_)), matches!(question, Question::Count { .. }));
            let could_reduce = (is_rows || is_count)
                && modulus.is_none()
                && units == &[Unit::Count]
                && modulus_would_help(dice);
            let remedies = [
                (settings.method != Method::Auto).then_some("--method auto"),
                could_reduce.then_some("a modulus (-m 1e9+7)"),
                is_rows.then_some("fewer rows (--at-least, --at-most)"),
                Some("fewer dice or faces"),
                (!settings.no_limit).then_some("--no-limit"),
            ];
            format!("what would help: {}", remedies.into_iter().flatten().collect::<Vec<_>>().join(", "))
        }
        _ => return error.into(),
    };
    let refusal = Refusal::from(error);
    Refusal { message: format!("{}\n  {advice}", refusal.message), ..refusal }
}

/// Counts of a word or two gain nothing from a modulus.
fn modulus_would_help(dice: &Dice) -> bool {
    let has_long_counts = dice.total().digit_count() > i128::from(u128::MAX.ilog10());
    has_long_counts && Modulus::new(1_000_000_007).is_ok_and(|prime| dice.shape().can_count_modulo(prime))
}

fn print_count(request: &Request, count: Share, out: Stdout) -> Result<()> {
    let table = Table { kind: TableKind::OneRow, columns: unit::columns(&request.units).collect() };
    let mut writer = Writer::new(request.settings.format.template(&table), out);
    writer.row(request.units.iter().map(|unit| unit.cell(count, request.settings.digits)))?;
    writer.finish()
}

fn print_stats(request: &Request, stats: &Stats, out: Stdout) -> Result<()> {
    let places = request.settings.digits;
    let moment = |ratio: &Ratio| match request.units[..] {
        [Unit::Fraction] => Cell::Text(ratio.to_string().into()),
        _ => Cell::Number(ratio.to_places(places)),
    };
    let named_cells = [
        ("min", Cell::Integer(stats.min)),
        ("max", Cell::Integer(stats.max)),
        ("total", Cell::Count(stats.total.0.view())),
        ("mean", moment(&stats.mean)),
        ("variance", moment(&stats.variance)),
        ("stddev", Cell::Number(stats.stddev(places))),
        ("mode", Cell::Integer(stats.mode)),
        ("p5", Cell::Integer(stats.p5)),
        ("p25", Cell::Integer(stats.p25)),
        ("median", Cell::Integer(stats.median)),
        ("p75", Cell::Integer(stats.p75)),
        ("p95", Cell::Integer(stats.p95)),
    ];
    let columns = named_cells.iter().map(|&(name, _)| Column::Value(name)).collect();
    let mut writer =
        Writer::new(request.settings.format.template(&Table { kind: TableKind::Properties, columns }), out);
    writer.row(named_cells.into_iter().map(|(_, cell)| cell))?;
    writer.finish()
}
