//! Puts a request to the core, and prints the answer.

use anyhow::Result;

use super::output::stdout::Stdout;
use super::output::table::{Cell, Column, Table, TableKind};
use super::output::writer::Writer;
use super::progress::Bar;
use super::request::{Event, Question, Request, Selection};
use super::status::{self, Refusal, Status};
use super::{advice, chart, message, rows, stats, unit};
use crate::core::{Answer, Cost, Label, Prepared};
use crate::{Error, Query};

pub fn print(request: &Request, mut out: Stdout) -> Result<Status> {
    let bar = Bar::new();
    let asker = Asker { request, query: bar.watch(request.query()), bar: &bar };
    let (query, precision) = (&asker.query, request.settings.precision);
    match &request.question {
        Question::Rows(Selection { sums, cumulative }) => {
            let listing = asker.run(query.prepare_listing(sums.clone(), *cumulative, &request.forms()))?;
            bar.make_way_for_rows();
            rows::print(request, listing, out)?;
        }
        Question::Stats => {
            let summary = asker.run(query.prepare_summary())?;
            bar.clear();
            stats::print(request, &summary, out)?;
        }
        Question::Chart(selection) => {
            let histogram = chart::Histogram::of(&asker, selection)?;
            bar.clear();
            out.buffer().extend(chart::draw(&request.dice, &histogram, chart::Screen::detect())?.bytes());
            out.flush()?;
        }
        Question::Percentile { level, expectation } => {
            let sum = asker.run(query.prepare_percentile(level.clone()))?;
            bar.clear();
            let table = Table { kind: TableKind::OneRow, columns: vec![Column::Value("sum")] };
            let mut writer = Writer::new(request.settings.format.template(&table), out);
            writer.row([Ok(Cell::Integer(sum))].into_iter())?;
            status::ignore_closed_pipe(writer.finish())?;
            if let Some(expected) = expectation
                && let Some(mismatch) = expected.mismatch_of_sum(sum)?
            {
                message::say(mismatch);
                return Ok(Status::CheckFailed);
            }
        }
        Question::Count { event, expectation } => {
            let answer = asker.run(event.prepare(query, &request.forms()))?;
            bar.clear();
            // A reader that has left does not turn a failed check into a pass.
            status::ignore_closed_pipe(print_one(request, &answer, out))?;
            if let Some(expected) = expectation
                && let Some(mismatch) = expected.mismatch(&answer, precision)?
            {
                message::say(mismatch);
                return Ok(Status::CheckFailed);
            }
        }
    }
    Ok(Status::Answered)
}

/// Runs questions for one request, with `--explain` and a progress bar.
pub struct Asker<'a> {
    request: &'a Request,
    pub query: Query<'a>,
    bar: &'a Bar,
}

impl Asker<'_> {
    pub fn run<T: 'static>(&self, prepared: Result<Prepared<T>, Error>) -> Result<T, Refusal> {
        if let Ok(prepared) = &prepared
            && self.request.settings.explain
        {
            self.explain(prepared.kernel, prepared.cost);
        }
        self.run_unexplained(prepared)
    }

    /// For work that only leads up to the question.
    pub fn run_unexplained<T: 'static>(&self, prepared: Result<Prepared<T>, Error>) -> Result<T, Refusal> {
        let run = |prepared: Prepared<T>| {
            self.bar.expect(prepared.cost.nanos);
            self.query.run(prepared)
        };
        prepared.and_then(run).map_err(|error| advice::refusal(self.request, error))
    }

    fn explain(&self, kernel: Option<Label>, cost: Cost) {
        let (dice, sums) = (&self.request.dice, self.request.dice.sums());
        let method = match kernel {
            Some(Label { name, method }) => format!("{method}\nkernel: {name}"),
            None => "none, as the answer needs no counting".into(),
        };
        self.bar.say(format_args!(
            "dice: {dice}, with sums from {} to {}\nmethod: {method}\nestimate: {}, {}, {}",
            sums.start(),
            sums.end(),
            cost.work_text(),
            cost.memory_text(),
            cost.output_text()
        ));
    }
}

/// One count, with nothing on stderr.
pub fn count(request: &Request, event: &Event) -> Result<Answer, Refusal> {
    let query = request.query();
    let answer = event.prepare(&query, &request.forms()).and_then(|prepared| query.run(prepared));
    answer.map_err(|error| advice::refusal(request, error))
}

fn print_one(request: &Request, answer: &Answer, out: Stdout) -> Result<()> {
    let table = Table { kind: TableKind::OneRow, columns: unit::columns(&request.units).collect() };
    let mut writer = Writer::new(request.settings.format.template(&table), out);
    writer.row(request.units.iter().map(|unit| unit.cell(answer, request.settings.precision)))?;
    writer.finish()
}
