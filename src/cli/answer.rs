//! Puts a request to the core, and prints the answer.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::output::stdout::Stdout;
use super::output::table::{Table, TableKind};
use super::output::writer::Writer;
use super::progress::Bar;
use super::request::{Question, Request, Selection};
use super::status::{self, Refusal, Status};
use super::unit::{self, Unit};
use super::{advice, chart, message, rows, stats};
use crate::core::arith::share::Share;
use crate::core::plan::cost::Estimate;
use crate::{Query, Ratio};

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
    let refused = |error| advice::refusal(request, error);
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
            let statistics = query.stats().map_err(refused)?;
            bar.clear();
            stats::print(request, &statistics, out)?;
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
            // A reader that has left does not turn a failed check into a pass.
            status::ignore_closed_pipe(printed)?;
            if let Some(mismatch) = expectation
                .as_ref()
                .and_then(|expected| expected.mismatch(count.magnitude(), settings.digits))
            {
                message::say(mismatch);
                return Ok(Status::CheckFailed);
            }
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
    ratio.map_err(|error| advice::refusal(request, error))
}

fn print_count(request: &Request, count: Share, out: Stdout) -> Result<()> {
    let table = Table { kind: TableKind::OneRow, columns: unit::columns(&request.units).collect() };
    let mut writer = Writer::new(request.settings.format.template(&table), out);
    writer.row(request.units.iter().map(|unit| unit.cell(count, request.settings.digits)))?;
    writer.finish()
}
