//! Prints the answer to a request, and checks single answers against `--expect`.

mod advice;
mod asker;
mod chart;
mod grid;
mod rows;
mod side_by_side;
mod stats;

use anyhow::Result;
use dice_sum::{Answer, Error, Moment, Planned, Query};

use super::output::{Cell, Column, Stdout, TableKind, Writer};
use super::request::{Across, AskedEvent, Expectation, KeyedDice, Question, Request, unit};
use super::stderr::{Refusal, Status, message, status};
use asker::Asker;

pub fn print(request: &Request, out: Stdout) -> Result<Status> {
    let asker = Asker::new(request);
    let precision = request.settings.precision;
    let answered = |()| Status::Answered;
    match &request.question {
        Question::Rows(selection) => rows::print(&asker, selection, out).map(answered),
        Question::Stats => stats::print(&asker, out).map(answered),
        Question::Chart(selection) => chart::print(&asker, selection, out).map(answered),
        Question::Count(event) => print_checked(
            &asker,
            unit::columns(&request.units).collect(),
            out,
            |query| event.plan(query, &request.forms()),
            |answer| request.units.iter().map(|unit| unit.cell(answer, precision)).collect(),
            |expected, answer| expected.mismatch(answer, precision),
        ),
        Question::Moment(moment) => {
            let name = if *moment == Moment::Mean { "mean" } else { "variance" };
            print_checked(
                &asker,
                vec![Column::value(name)],
                out,
                |query| query.plan_moment(*moment, request.answer_kind().form(precision)),
                |answer| Ok(vec![request.answer_kind().cell(answer, precision)?]),
                |expected, answer| expected.mismatch(answer, precision),
            )
        }
        Question::Percentile { level } => print_checked(
            &asker,
            vec![Column::value("sum")],
            out,
            |query| query.plan_quantile(level),
            |&sum| Ok(vec![Cell::Integer(sum)]),
            |expected, &sum| expected.mismatch_of_sum(sum),
        ),
    }
}

/// Answers `event` for the request's only roll, without a progress bar or `--explain`.
pub fn count(request: &Request, event: &AskedEvent) -> Result<Answer, Refusal> {
    let dice = &request.lineup.rolls[0].dice;
    let answer =
        event.plan(&request.query(dice, &request.settings.budget()), &request.forms()).and_then(Planned::run);
    answer.map_err(|error| advice::refusal(request, dice, error))
}

/// Where single answers go.
enum Sink<'a> {
    Rows(Box<Writer>),
    /// A grid is laid out once all its cells are known.
    Grid(&'a Across, Vec<Cell>, Stdout),
}

/// Prints the `columns` of each roll's answer, and checks it against `--expect`.
fn print_checked<T: 'static>(
    asker: &Asker,
    columns: Vec<Column>,
    out: Stdout,
    plan: impl Fn(&Query) -> Result<Planned<T>, Error>,
    cells: impl Fn(&T) -> Result<Vec<Cell>, Error>,
    mismatch: impl Fn(&Expectation, &T) -> Result<Option<String>, Error>,
) -> Result<Status> {
    let (request, lineup) = (asker.request, &asker.request.lineup);
    let mut sink = match &request.layout.across {
        Some(across) => Sink::Grid(across, Vec::new(), out),
        None => Sink::Rows(Box::new(request.writer(TableKind::OneRow, columns, out)?)),
    };
    let checks = lineup.rolls.iter().filter(|roll| roll.expectation.is_some()).count();
    let mut failures = Vec::new();
    let answered = asker.ask(plan, |roll: &KeyedDice, answer| {
        let written = match &mut sink {
            Sink::Rows(writer) => {
                asker.bar.clear_if_rows_follow();
                writer.only_row(&roll.keys, cells(&answer)?)
            }
            Sink::Grid(_, answers, _) => {
                answers.extend(cells(&answer)?);
                Ok(())
            }
        };
        if let Some(expected) = &roll.expectation
            && let Some(mismatch) = mismatch(expected, &answer)?
        {
            failures.push(roll.about(mismatch));
        }
        // A closed pipe must not stop the checks, or a failure would go unnoticed.
        if checks > 0 { status::ignore_closed_pipe(written) } else { written }
    });
    asker.bar.clear();
    let finished = status::ignore_closed_pipe(match sink {
        Sink::Rows(writer) => writer.finish_after(answered),
        Sink::Grid(across, answers, out) => {
            answered.and_then(|()| grid::print(request, across, answers, out))
        }
    });
    failures.iter().for_each(message::say);
    finished?;
    if checks > 0 && lineup.rolls[0].place.is_some() {
        message::say(format_args!("{} passed, {} failed", checks - failures.len(), failures.len()));
    }
    Ok(if failures.is_empty() { Status::Answered } else { Status::CheckFailed })
}
