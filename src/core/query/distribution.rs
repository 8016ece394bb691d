//! The distribution of one model, which every question about it is planned on, by index.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::bounded::{CONTOUR, Price, SharedContour};
use super::{Answer, Form, Prepared, printing};
use crate::core::arith::modulus::Modulus;
use crate::core::arith::natural::Natural;
use crate::core::arith::powers::Powers;
use crate::core::arith::ratio::Ratio;
use crate::core::arith::tally::Tally;
use crate::core::cost::{Cost, Limits, Plan};
use crate::core::error::Error;
use crate::core::kernel::{Planner, Task, contour};
use crate::core::method::Method;
use crate::core::model::{Model, Window};
use crate::core::plan::{self, Choice};
use crate::core::progress::Progress;
use crate::core::stream::{Counts, Cumulative};

const QUICK_NANOS: f64 = 500e3;

/// Cheap to clone.
#[derive(Clone)]
pub struct Distribution {
    whole: Task,
    /// The number of all rolls.
    total: Arc<Powers>,
    /// It takes these dice.
    choice: Choice,
    /// What a plan by probing has to beat. Planning bounds takes time too, in proportion to this.
    rival: Option<Cost>,
    pub(super) limits: Limits,
    pub(super) contour: SharedContour,
}

impl Distribution {
    pub fn new(
        model: &Model,
        total: &Arc<Powers>,
        modulus: Option<Modulus>,
        method: Method,
        limits: Limits,
    ) -> Result<Self, Error> {
        let (whole, choice) = (Task::new(model.clone(), modulus, &Choice::ANY), Choice::Method(method));
        if choice != Choice::ANY && choice.sum(&whole.within(Window::at(0))).is_none() {
            return Err(Error::MethodNeedsPlainDice);
        }
        Ok(Self {
            whole,
            total: total.clone(),
            choice,
            rival: None,
            limits,
            contour: SharedContour::default(),
        })
    }

    pub fn model(&self) -> &Model {
        &self.whole.model
    }

    /// Whether no method was named.
    pub fn takes_any_kernel(&self) -> bool {
        self.choice == Choice::ANY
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
    pub fn answer(&self, window: Option<Window>, forms: &[Form]) -> Result<Prepared<Answer>, Error> {
        let blank = self.blank_answer(forms)?;
        let known = |numerator, denominator| Plan::free(move || Ok(Answer::fraction(numerator, denominator)));
        let Some(window) = window else {
            return Ok(if self.whole.modulus.is_none() { known(0, 1) } else { Plan::free(|| Ok(blank)) });
        };
        if self.whole.modulus.is_none() && !forms.contains(&Form::Count) && self.takes_any_kernel() {
            if window == self.whole.window {
                return Ok(known(1, 1));
            }
            if self.is_lower_half(window) || self.is_lower_half(window.mirrored(self.model().span())) {
                return Ok(known(1, 2));
            }
        }
        let counted = self.counted(window, forms, blank);
        let bounded =
            Form::rounded_digits(forms).and_then(|digits| self.bounded(window, digits, counted.cost));
        Ok(counted.or(bounded))
    }

    fn counted(&self, window: Window, forms: &[Form], mut blank: Answer) -> Prepared<Answer> {
        self.count(Some(window)).map(printing::count(&self.task(window), forms), |count| {
            blank.set_count(count.view());
            Ok(blank)
        })
    }

    /// Whether the distribution is its own mirror image, and `window` is the lower half of it.
    pub(super) fn is_lower_half(&self, window: Window) -> bool {
        if window.first > 0 || 2 * window.last + 1 != self.model().span() {
            return false;
        }
        let mut mirrored = self.model().mirrored().pools().to_vec();
        mirrored.sort();
        mirrored == self.model().pools()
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
        Answer::Exact(Ratio::share(count, self.total.clone()))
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
    pub fn chance(&self, window: Option<Window>, digits: usize) -> Prepared<Answer> {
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
        let sample =
            self.counted(typical, &[Form::Significant(digits)], self.exact_answer(Natural::default()));
        let all = |each: Cost| (each + Cost::time(plan::PLANNING_NANOS)).repeated(probes);
        let counted = all(sample.cost);
        let rival = self.rival.filter(|rival| rival.nanos < counted.nanos).unwrap_or(counted);
        let has_time = probes * contour::LEAST_NEARBY_NANOS < rival.nanos || !rival.is_within_limits();
        let price = if has_time { self.price_bounds(typical, digits, rival) } else { None };
        let bounded = price.map(|Price { start, each }| start + all(each));
        let (cost, kernel) = match bounded {
            Some(bounded) if bounded.nanos < counted.nanos || !counted.is_within_limits() => {
                (bounded, Some(CONTOUR))
            }
            _ => (counted, sample.kernel),
        };
        let distribution = self.clone();
        Plan::new(cost, move |progress| work(&distribution, progress)).by(kernel)
    }

    /// `plan`, or one by probing if that is cheaper. A quick plan is not worth the time to make another.
    pub fn or_probing<T: 'static>(
        &self,
        plan: Plan<T>,
        probing: impl FnOnce(&Self) -> Option<Plan<T>>,
    ) -> Plan<T> {
        let runs: usize = self.model().pools().iter().map(|pool| pool.die.runs().len()).sum();
        let planning = QUICK_NANOS.max(runs as f64 * contour::RUN_NANOS);
        if plan.cost.nanos < planning {
            return plan;
        }
        let rival = Some(plan.cost).filter(|cost| cost.is_within_limits());
        plan.or(probing(&Self { rival, ..self.clone() }))
    }
}
