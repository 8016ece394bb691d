//! The distribution of one model, which every question about it is planned on, by index.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Answer, Form, printing};
use crate::core::arith::modulus::Modulus;
use crate::core::arith::natural::Natural;
use crate::core::arith::powers::Powers;
use crate::core::arith::ratio::Ratio;
use crate::core::arith::tally::Tally;
use crate::core::cost::{Cost, Plan};
use crate::core::error::Error;
use crate::core::kernel::{Planner, Task};
use crate::core::method::Method;
use crate::core::model::{Model, Window};
use crate::core::plan::{self, Choice};
use crate::core::progress::Progress;
use crate::core::stream::{Counts, Cumulative};

/// Cheap to clone.
#[derive(Clone)]
pub struct Distribution {
    whole: Task,
    /// The number of all rolls.
    total: Arc<Powers>,
    /// It takes these dice.
    choice: Choice,
}

impl Distribution {
    pub fn new(
        model: &Model,
        total: &Arc<Powers>,
        modulus: Option<Modulus>,
        method: Method,
    ) -> Result<Self, Error> {
        let (whole, choice) = (Task::new(model.clone(), modulus, &Choice::ANY), Choice::Method(method));
        if choice != Choice::ANY && choice.sum(&whole.within(Window::at(0))).is_none() {
            return Err(Error::MethodNeedsPlainDice);
        }
        Ok(Self { whole, total: total.clone(), choice })
    }

    pub fn model(&self) -> &Model {
        &self.whole.model
    }

    pub fn total(&self) -> &Arc<Powers> {
        &self.total
    }

    pub fn window(&self, sums: RangeInclusive<i128>) -> Option<Window> {
        self.model().window(sums)
    }

    pub fn task(&self, window: Window) -> Task {
        self.whole.within(window)
    }

    /// The rolls in `window`.
    pub fn count(&self, window: Option<Window>) -> Plan<Natural> {
        window.map_or_else(|| Plan::free(Natural::default), |window| self.choice.total(&self.task(window)))
    }

    /// The same, in whatever way serves all of `forms` best.
    pub fn answer(&self, window: Option<Window>, forms: &[Form]) -> Result<Plan<Answer>, Error> {
        let mut answer = self.blank_answer(forms)?;
        let is_chance = self.whole.modulus.is_none() && !forms.contains(&Form::Count);
        // A chance of 0 or 1 needs no digits of the number of all rolls.
        let certainty =
            |chance: u128| Plan::free(move || Answer::Exact(Ratio::new(chance.into(), Arc::default())));
        Ok(match window {
            None if self.whole.modulus.is_none() => certainty(0),
            None => Plan::free(|| answer),
            Some(window) if is_chance && window == self.whole.window && self.choice == Choice::ANY => {
                certainty(1)
            }
            Some(window) => {
                self.count(Some(window)).map(printing::count(&self.task(window), forms), |count| {
                    answer.set_count(count.view());
                    answer
                })
            }
        })
    }

    /// An answer of no rolls, which can be given any other count.
    pub fn blank_answer(&self, forms: &[Form]) -> Result<Answer, Error> {
        let Some(modulus) = Form::modulus_for(forms, self.whole.modulus)? else {
            return Ok(self.exact_answer(Natural::default()));
        };
        let over_total = if forms.contains(&Form::Residue) {
            modulus.inverse(self.total.reduce(modulus.get()))?
        } else {
            0
        };
        Ok(Answer::reduced(Natural::default(), modulus, over_total))
    }

    pub fn exact_answer(&self, count: Natural) -> Answer {
        Answer::Exact(Ratio::new(count, self.total.clone()))
    }

    /// The count of each reachable index in `window`, or the running total there.
    pub fn rows(&self, window: Window, cumulative: Option<Cumulative>) -> Plan<Counts> {
        let task = self.task(window);
        let rows = self.choice.rows(&task).expect("the method takes these dice");
        let Some(direction) = cumulative else { return rows };
        let start = match direction {
            Cumulative::AtMost => self.count(window.below()),
            Cumulative::AtLeast if window.first == 0 => plan::all_rolls(&self.whole),
            Cumulative::AtLeast => self.count(Some(Window { first: window.first, ..self.whole.window })),
        };
        let accumulate = move |start, counts: Counts| {
            counts.accumulated(direction, Tally::starting_at(start, task.modulus))
        };
        start.zip(rows.plus(plan::adding_up(&self.task(window))), accumulate)
    }

    /// The rolls in each of `parts`, which are neighbours in ascending order, from one stream.
    pub fn counts_in(&self, parts: Vec<Window>) -> Plan<Vec<Natural>> {
        let (Some(first), Some(last)) = (parts.first(), parts.last()) else { return Plan::free(Vec::new) };
        let task = self.task(Window { first: first.first, last: last.last });
        self.choice.stream(&task).read_whole().map(plan::adding_up(&task), move |mut counts| {
            parts.iter().map(|part| counts.sum_up_to(part.last, task.modulus)).collect()
        })
    }

    /// The chance of `window`, to be rounded to about so many digits.
    pub fn chance(&self, window: Option<Window>, digits: usize) -> Plan<Answer> {
        self.answer(window, &[Form::Significant(digits)]).expect("chances are planned without a modulus")
    }

    /// Work that asks for so many chances, none of which costs much more than that of `typical`.
    pub fn probing<T: 'static>(
        &self,
        probes: f64,
        typical: Window,
        digits: usize,
        work: impl FnOnce(&Self, Progress) -> T + Send + 'static,
    ) -> Plan<T> {
        let (sample, distribution) = (self.chance(Some(typical), digits), self.clone());
        let cost = (sample.cost + Cost::time(plan::PLANNING_NANOS)).repeated(probes);
        Plan::new(cost, move |progress| work(&distribution, progress)).by(sample.kernel)
    }
}
