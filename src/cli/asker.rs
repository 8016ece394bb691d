//! Puts one question to every roll of a request, with `--explain`, the limits and a progress bar.

use std::time::Instant;

use anyhow::Result;

use super::advice;
use super::lineup::KeyedDice;
use super::message::range_text;
use super::progress::Bar;
use super::request::Request;
use super::status::Refusal;
use crate::core::{Cost, Label, Limits, Prepared};
use crate::{Dice, Error, Query};

pub struct Asker<'a> {
    pub request: &'a Request,
    pub bar: Bar,
    /// Whether estimates are written to stderr.
    pub explains: bool,
}

impl<'a> Asker<'a> {
    pub fn new(request: &'a Request) -> Self {
        Self { request, bar: Bar::new(), explains: request.settings.explain }
    }

    /// Prices the question for all the rolls, and only then answers it for each in turn.
    pub fn ask<T: 'static>(
        &self,
        prepare: impl Fn(&Query) -> Result<Prepared<T>, Error>,
        mut take: impl FnMut(&KeyedDice, T) -> Result<()>,
    ) -> Result<()> {
        let (request, rolls) = (self.request, &self.request.lineup.rolls);
        let refuse = |roll: &KeyedDice, error| {
            let Refusal { status, message } = advice::refusal(request, &roll.dice, error);
            Refusal { status, message: roll.about(message) }
        };
        let limits = if request.settings.no_limit { Limits::Lifted } else { Limits::Enforced };
        let price = |roll: &KeyedDice| {
            let started = roll.dice.needs_tables().then(|| self.start_tables());
            let prepared = prepare(&request.query(&roll.dice))?;
            if self.explains {
                let tables = started.map(|started| Cost::time(started.elapsed().as_nanos() as f64));
                self.explain(&roll.dice, prepared.kernel, prepared.cost, tables);
            }
            limits.check(prepared.cost).map(|()| prepared)
        };
        let plans = rolls.iter().map(|roll| price(roll).map_err(|error| refuse(roll, error)));
        let plans = plans.collect::<Result<Vec<_>, Refusal>>()?;
        let whole = plans.iter().map(|plan| plan.cost).fold(Cost::default(), Cost::then);
        limits.check(whole).map_err(|error| {
            let last = &rolls[rolls.len() - 1].dice;
            advice::refusal(request, last, error).at(format_args!("all {} rolls", rolls.len()))
        })?;

        self.bar.expect(whole.nanos);
        let mut done = 0.0;
        for (roll, plan) in rolls.iter().zip(plans) {
            let start = done;
            done += plan.cost.nanos / whole.nanos.max(1.0);
            let answer = self.bar.watch(request.query(&roll.dice), start..done).run(plan);
            // Rounding an answer can fail too.
            let taken = take(roll, answer.map_err(|error| refuse(roll, error))?);
            taken.map_err(|error| {
                error.downcast().map_or_else(|other| other, |error| refuse(roll, error).into())
            })?;
        }
        Ok(())
    }

    /// Each table is priced only once those before it are made, so their length is not known ahead.
    fn start_tables(&self) -> Instant {
        self.bar.expect(f64::INFINITY);
        if self.explains {
            self.bar.say("tables: these come first, and each is held against the limits in turn");
        }
        Instant::now()
    }

    /// `tables` is the work that preparing the question took.
    fn explain(&self, dice: &Dice, kernel: Option<Label>, cost: Cost, tables: Option<Cost>) {
        let cost = cost + tables.unwrap_or_default();
        let method = match kernel {
            Some(Label { name, method }) => format!("{method}\nkernel: {name}"),
            None if tables.is_some() => "none beyond the tables".into(),
            None => "none, as the answer needs no counting".into(),
        };
        self.bar.say(format_args!(
            "dice: {dice}, with sums from {}\nmethod: {method}\nestimate: {}, {}, {}",
            range_text(&dice.sums()),
            cost.work_text(),
            cost.memory_text(),
            cost.output_text()
        ));
    }
}
