//! Answers about exploding dice in which no depth shows.
//!
//! At each depth some rolls are counted, and the rest are in doubt: only their weight and an extent
//! of their values are known. If that extent lies wholly inside or outside a question, the answer is
//! exact. Otherwise their weight bounds the error, and it shrinks as the depth grows.

mod chance;
mod landmarks;
mod moments;

use std::sync::{Arc, Mutex, OnceLock};

use num_bigint::BigUint;

pub use chance::{Overlap, Told};
pub use moments::Moment;

use super::arith::natural::Natural;
use super::arith::powers::{Powers, log2};
use super::cost::Limits;
use super::error::Error;
use super::model::Model;
use super::notation::Expression;
use super::table::extent::Extent;
use super::table::outcome::{Outcome, Table};
use super::table::outline::Surveyed;
use super::table::survey::Survey;
use super::table::{self, Aim, Evaluated, Evaluator, FIRST_DEPTH, Notes};

pub const FRACTION: &str = "an exact fraction";
/// A search that shows no progress ends at the first depth that takes more than this.
const PATIENCE_NANOS: f64 = 20e6;
const MOST_PATIENT_DEPTH: u64 = 1 << 13;
/// So much work is done only to learn a price.
const PRICING_NANOS: f64 = 1e6;
/// The depth grows at most so many times in a step, until progress is seen to be steady.
const MOST_GROWTH: f64 = 4.0;
const LEAST_GROWTH: f64 = 1.25;

/// Dice with an explosion, and the deepest that they have been followed. Cheap to clone.
#[derive(Clone)]
pub struct Endless {
    expression: Arc<Expression>,
    outline: Surveyed,
    pub limits: Limits,
    deepest: Arc<Mutex<Arc<Followed>>>,
}

/// The dice, followed to one depth.
pub struct Followed {
    depth: u64,
    outcome: Outcome,
    /// The rolls that are not in doubt, normalised.
    pub known: Option<Model>,
    /// The weight of all rolls.
    pub total: Arc<Powers>,
    pub doubt: Option<Extent>,
    /// Any two sums differ by a multiple of this.
    pub stride: u128,
    notes: Notes,
    weights: OnceLock<Weights>,
    table: OnceLock<Table>,
    /// What work at this depth has been priced at so far.
    nanos: Mutex<f64>,
}

/// The weights of all rolls and of the doubtful ones, written out.
pub struct Weights {
    whole: BigUint,
    doubtful: BigUint,
    pub doubtful_count: Natural,
}

/// What a search makes of one depth.
pub enum Verdict<T> {
    Found(T),
    /// Enough depth is sure to do. So much is lacking, in any measure that falls about evenly.
    Lacks(f64),
    /// The same, except that the measure may never reach 0. If it stops falling, the search ends.
    MayLack(f64),
    /// The same again, for how far the doubt has yet to recede to leave an answer exact.
    Recedes(f64),
}

impl Endless {
    pub fn new(expression: Arc<Expression>, limits: Limits) -> Result<Self, Error> {
        let outline = Survey::new([]).node(&expression.tree);
        let deepest =
            Arc::new(Mutex::new(Followed::new(&expression, outline, FIRST_DEPTH, Aim::Bounds, limits)?));
        let endless = Self { expression, outline, limits, deepest };
        // A roll far out may divide by 0, which is better refused than left in the doubt.
        endless.search(|followed| {
            Ok(if followed.notes.may_fault { Verdict::MayLack(0.0) } else { Verdict::Found(()) })
        })?;
        Ok(endless)
    }

    fn deepest(&self) -> Arc<Followed> {
        self.deepest.lock().expect("no holder panics").clone()
    }

    /// The outcome, if it turns out to leave nothing in doubt.
    pub fn finite(&self) -> Option<Outcome> {
        Some(self.deepest().outcome.clone()).filter(|outcome| outcome.doubt().is_none())
    }

    /// Goes deeper until `judge` finds what it looks for; None if it cannot.
    pub fn search<T>(
        &self,
        mut judge: impl FnMut(&Arc<Followed>) -> Result<Verdict<T>, Error>,
    ) -> Result<Option<T>, Error> {
        let mut followed = self.deepest();
        // The depth and the lack before this one, and how fast it fell on the way there.
        let (mut last_depth, mut last_lack, mut last_rate) = (0.0, f64::NAN, f64::NAN);
        loop {
            let verdict = judge(&followed)?;
            let is_sure = matches!(verdict, Verdict::Lacks(_));
            let (lack, aim) = match verdict {
                Verdict::Found(found) => return Ok(Some(found)),
                Verdict::Lacks(lack) | Verdict::MayLack(lack) => (lack, Aim::Bounds),
                Verdict::Recedes(lack) => (lack, Aim::Exactness),
            };
            let depth = followed.depth as f64;
            let rate = (last_lack - lack) / (depth - last_depth);
            let ample = followed.notes.ample_depth.map(|ample| (ample as f64).max(2.0 * depth));
            let next = if rate > 0.0 {
                let enough = (depth + lack / rate).max(LEAST_GROWTH * depth);
                let is_steady = (rate / last_rate - 1.0).abs() < 0.1;
                enough.min(if is_steady { ample.unwrap_or(f64::INFINITY) } else { MOST_GROWTH * depth })
            } else if is_sure && (lack == 0.0 || !last_lack.is_nan()) {
                ample.unwrap_or(2.0 * depth)
            } else if is_sure && ample.is_none() && followed.is_past_patience() {
                // A short step is enough to learn the rate.
                LEAST_GROWTH * depth
            } else if last_lack.is_nan() || !followed.is_past_patience() {
                2.0 * depth
            } else {
                return Ok(None);
            };
            (last_depth, last_lack, last_rate) = (depth, lack, rate);
            followed = Followed::new(
                &self.expression,
                self.outline,
                next.ceil().min(1e18) as u64,
                aim,
                self.limits,
            )?;
            if aim == Aim::Bounds {
                *self.deepest.lock().expect("no holder panics") = followed.clone();
            }
        }
    }

    /// As [`Self::search`], where an answer to `question` is needed.
    fn decide<T>(
        &self,
        question: &str,
        judge: impl FnMut(&Arc<Followed>) -> Result<Verdict<T>, Error>,
    ) -> Result<T, Error> {
        self.search(judge)?.ok_or_else(|| Error::Undecided { question: question.into() })
    }

    /// Has `job` done at the depth of `followed`, within the limits.
    fn work<'a, T>(
        &self,
        followed: &Followed,
        job: impl Fn(&mut Evaluator<'a>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let done = table::run(followed.depth, self.limits, job)?;
        *followed.nanos.lock().expect("no holder panics") += done.cost.nanos;
        Ok(done.result)
    }

    /// As [`Self::decide`], from tables. None is made of rolls that are mostly in doubt.
    fn decide_by_table<T>(
        &self,
        question: &str,
        mut judge: impl FnMut(&Arc<Followed>, &Table) -> Result<Verdict<T>, Error>,
    ) -> Result<T, Error> {
        self.decide(question, |followed| {
            let Some(depth) = followed.notes.ample_depth else {
                return judge(followed, self.table(followed)?);
            };
            // That depth may be much work to reach, so its table is priced first.
            table::rehearse(depth, self.limits, PRICING_NANOS, |evaluator| {
                evaluator.tabulate(&self.expression.tree)
            })?;
            Ok(Verdict::Lacks(0.0))
        })
    }

    pub fn weights<'f>(&self, followed: &'f Followed) -> Result<&'f Weights, Error> {
        if let Some(weights) = followed.weights.get() {
            return Ok(weights);
        }
        let [whole, known] = self.work(followed, |evaluator| {
            let known =
                followed.known.as_ref().map(|known| evaluator.multiplied(&known.total())).transpose()?;
            Ok([evaluator.multiplied(&followed.total)?, known.unwrap_or_default()])
        })?;
        let doubtful = &whole - known;
        Ok(followed.weights.get_or_init(|| Weights {
            whole,
            doubtful_count: Natural::from(&doubtful),
            doubtful,
        }))
    }

    /// It may leave more in doubt than `followed` does.
    fn table<'f>(&self, followed: &'f Followed) -> Result<&'f Table, Error> {
        if let Some(table) = followed.table.get() {
            return Ok(table);
        }
        let table = self.work(followed, |evaluator| evaluator.table(followed.outcome.clone()))?;
        Ok(followed.table.get_or_init(|| table))
    }
}

impl Followed {
    fn new(
        expression: &Expression,
        outline: Surveyed,
        depth: u64,
        aim: Aim,
        limits: Limits,
    ) -> Result<Arc<Self>, Error> {
        let Evaluated { result: outcome, cost, notes } = table::run(depth, limits, |evaluator| {
            evaluator.aim = aim;
            evaluator.evaluate(&expression.tree)
        })?;
        let known = outcome.clone().into_known().map(Model::normalised);
        let stride = match &known {
            Some(known) if outcome.keeps_stride() => known.stride(),
            _ => table::stride::of(&expression.tree),
        };
        Ok(Arc::new(Self {
            depth,
            known,
            stride,
            total: Arc::new(outcome.clone().take_total().into_iter().collect()),
            doubt: outcome.doubt().map(|doubt| doubt.overlap(outline.extent).unwrap_or(doubt)),
            outcome,
            notes,
            weights: OnceLock::new(),
            table: OnceLock::new(),
            nanos: Mutex::new(cost.nanos),
        }))
    }

    fn is_past_patience(&self) -> bool {
        self.depth >= MOST_PATIENT_DEPTH || *self.nanos.lock().expect("no holder panics") > PATIENCE_NANOS
    }
}

/// How many more decimal digits `small` must fall to lie so many `digits` below `large`.
fn digits_lacking(small: &BigUint, large: &BigUint, digits: f64) -> f64 {
    // Each logarithm may be a bit off.
    digits + (log2(small) - log2(large) + 1.0) * std::f64::consts::LOG10_2
}
