//! Dropping the lowest r of n dice, as a few pools that drop nothing.
//!
//! Fix v, the best dropped face, with weight e; the faces below it weigh w. Let A be the polynomial of
//! the faces from v up, and B that of the faces above v. If s < r dice lie below v, the others are a
//! pool A^(n − s) of which r − s are dropped at v. That also counts the rolls in which fewer than r
//! dice show v or less, and those are taken off again:
//!
//! ```text
//! P = sum over v and s < r of  C(n, s) · x^(−(r − s) v) · (w^s A^(n − s) − (w + e)^s B^(n − s))
//! ```
//!
//! Cost: 2 · f · r plain pools. A roll that drops its highest dice is this one from the other end.

use num_bigint::BigUint;
use num_traits::{Pow, Zero};

use super::ways;
use crate::core::arith::binomial::binomial;
use crate::core::arith::natural::{Natural, NaturalRef};
use crate::core::arith::powers::log2;
use crate::core::arith::tally::Tally;
use crate::core::cost::{Cost, Plan, units};
use crate::core::kernel::Task;
use crate::core::model::Model;
use crate::core::model::pool::{End, KeptRoll};
use crate::core::stream::{Counted, Counts};

/// With fewer kept dice for each dropped one, the general formula has no more terms than this one.
const LEAST_KEPT_PER_DROPPED: u64 = 4;
/// Making a pool, planning its count and holding it.
const TERM_NANOS: f64 = 10e3;
const TERM_BYTES: f64 = 500.0;
/// The blocks of one open stream.
const STREAM_BYTES: f64 = 2e6;

/// `factor` times the counts of a pool, whose sums less `shift` are the roll's indices.
struct Term {
    factor: BigUint,
    shift: i128,
    pool: Task,
}

/// The two halves of the formula. Adding all of the one first keeps every partial sum positive.
#[derive(Clone, Copy)]
enum Half {
    FromFace,
    AboveFace,
}

pub fn plan_total(task: &Task) -> Option<Plan<Natural>> {
    let Sample { terms: count, each } = sampled(task, 1.0, |pool| pool.sum().cost)?;
    let cost = each.repeated(count) + Cost::new(0.0, count * TERM_BYTES);
    let task = task.clone();
    Some(Plan::new(cost, move |mut progress| {
        let mut sum = Tally::new(task.modulus);
        let terms: Vec<_> = terms(&task).collect();
        for (left, (half, term)) in (1..=terms.len()).rev().zip(terms) {
            let count = term.pool.sum().run(progress.take(1.0 / left as f64));
            half.apply(&mut sum, &term.factor, count.view());
        }
        sum.into_natural()
    }))
}

/// Reads the streams of all the pools side by side.
pub fn plan_stream(task: &Task) -> Option<Plan<Counts>> {
    let Sample { terms: count, each } =
        sampled(task, task.window.len() as f64 / 2.0, |pool| pool.stream().cost)?;
    let cost = Cost::new(count * each.nanos, count * (each.memory + STREAM_BYTES));
    let task = task.clone();
    Some(Plan::new(cost, move |progress| {
        let open = |(half, term): (Half, Term)| (half, term.pool.stream().run(Default::default()), term);
        let mut streams: Vec<_> = terms(&task).map(open).collect();
        let Task { window, modulus, .. } = task;
        Counts::each((window.first..=window.last).filter_map(move |index| {
            let mut sum = Tally::new(modulus);
            for (half, counts, Term { factor, shift, pool }) in &mut streams {
                let own = pool.model.window(i128::MIN..=index as i128 + *shift);
                if let Some(entry) = own.and_then(|own| counts.next_up_to(own.last)) {
                    half.apply(&mut sum, factor, entry.count);
                }
            }
            progress.report(index - window.first, window.len());
            (modulus.is_some() || !sum.view().is_zero()).then(|| Counted { index, count: sum.into_natural() })
        }))
    }))
}

fn roll(task: &Task) -> Option<KeptRoll<'_>> {
    task.model.kept_roll().filter(|roll| roll.keep.end == End::Highest)
}

/// The terms that reach into the window.
fn terms(task: &Task) -> impl Iterator<Item = (Half, Term)> {
    let roll = roll(task).expect("it was planned as one");
    let runs = ways::worst_kept_faces(roll, task.window.last).runs().to_vec();
    [Half::FromFace, Half::AboveFace].into_iter().flat_map(move |half| {
        let faces = runs.clone().into_iter().flat_map(|run| run.first..=run.last);
        let pairs = faces.flat_map(move |face| (0..roll.dropped()).map(move |below| (face, below)));
        pairs.filter_map(move |(face, below)| Some((half, half.term(task, roll, face, below)?)))
    })
}

impl Half {
    /// The term for v = `face` and s = `below`, unless it adds nothing to the window.
    fn term(self, task: &Task, roll: KeptRoll, face: i64, below: u64) -> Option<Term> {
        let lowest = match self {
            Self::FromFace => face,
            Self::AboveFace => face + 1,
        };
        let model = Model::pool(roll.rolled - below, roll.die.within(lowest..=i64::MAX), None)?.normalised();
        let shift = i128::from(roll.dropped() - below) * i128::from(face);
        let window = model.window(task.window.first as i128 + shift..=task.window.last as i128 + shift)?;
        let others = Pow::pow(roll.die.within(0..=lowest - 1).weight(), below);
        let factor = binomial(roll.rolled.into(), below) * others;
        (!factor.is_zero()).then(|| Term { factor, shift, pool: task.about(model).within(window) })
    }

    fn apply(self, sum: &mut Tally, factor: &BigUint, count: NaturalRef) {
        let multiple = sum.multiple(count, factor);
        match self {
            Self::FromFace => sum.add(multiple.view()),
            Self::AboveFace => sum.subtract(multiple.view()),
        }
    }
}

/// The number of terms, and the mean of `price` over those of a few faces; none unless the roll
/// drops its lowest dice, and keeps many more.
fn sampled(task: &Task, rows: f64, price: impl Fn(&Task) -> Cost) -> Option<Sample> {
    let roll =
        roll(task).filter(|roll| roll.keep.count >= LEAST_KEPT_PER_DROPPED.saturating_mul(roll.dropped()))?;
    let faces = ways::worst_kept_faces(roll, task.window.last);
    let of_face =
        |face| Half::FromFace.term(task, roll, face, 0).map(|term| price(&term.pool)).unwrap_or_default();
    let mean = ways::for_each(&faces, of_face).repeated(1.0 / faces.value_count() as f64);

    let factor_words =
        (roll.dropped() - 1) as f64 * (log2(&roll.die.weight()) + (roll.rolled as f64).log2()) / 64.0;
    let multiple = multiple_nanos(task, factor_words);
    let own = Cost::new(
        TERM_NANOS + units::product_tree(factor_words) + rows * multiple,
        units::bytes(factor_words),
    );
    Some(Sample { terms: 2.0 * faces.value_count() as f64 * roll.dropped() as f64, each: mean + own })
}

struct Sample {
    terms: f64,
    each: Cost,
}

/// [`Tally::multiple`], and adding it.
fn multiple_nanos(task: &Task, factor_words: f64) -> f64 {
    let words = task.words();
    let long =
        if task.modulus.is_none() && factor_words > 0.9 { 2.0 * units::conversion(words).nanos } else { 0.0 };
    2.0 * units::STREAMED_ROW + (words + factor_words) * units::WORD_DIVISION + long
}
