//! Unlike dice, multiplied into one array by a vectorised pass or two each.
//!
//! A fair die with f faces and step s is (1 − x^(sf)) / (1 − x^s): one pass down the array, and one
//! up. Any other die takes two taps for each run of faces, or one for each face. Nothing is divided,
//! so any modulus works, and [`exact`] counts come from their residues. The [`schedule`] leaves out
//! the cells that cannot matter.
//!
//! Cost: up to dice · last · taps additions, 16 or 8 to an instruction, and `last` + 1 residues in
//! memory. Exact counts take that for every 31 bits.

mod exact;
mod lanes;
mod pass;
mod product;
mod schedule;

use super::Task;
use crate::core::arith::modulus::Modulus;
use crate::core::arith::natural::Natural;
use crate::core::cost::{Cost, Plan, units};
use crate::core::progress::Progress;
use crate::core::stream::{Counted, Counts};
use exact::Basis;
use lanes::{Lanes, Narrow, Wide};
use schedule::{Divisions, Schedule};

/// For one cell of 32 bits; those of 64 bits take so many times as long.
const ADDITION_NANOS: f64 = 0.04;
const PRODUCT_NANOS: f64 = 0.15;
const WIDE_ADDITION: f64 = 2.0;
const WIDE_PRODUCT: f64 = 6.0;
/// An addition takes so many times as long once the array is larger than the caches.
const CACHE_BYTES: f64 = 24e6;
const UNCACHED_ADDITION: f64 = 3.0;
/// Touching a fresh byte of memory.
const BYTE_NANOS: f64 = 0.5;

pub fn plan_stream(task: &Task) -> Option<Plan<Counts>> {
    let job = Job::new(task)?;
    let (first, rows) = (task.window.first, task.window.len() as f64);
    let handing_on = match task.modulus {
        Some(_) => Cost::new(rows * 12.0 * BYTE_NANOS, rows * 12.0),
        None => {
            let residues = rows * job.primes * size_of::<u32>() as f64;
            Cost::new(residues * BYTE_NANOS, residues) + exact::number_cost(job.primes).repeated(rows)
        }
    };
    Some(Plan::new(job.cost + handing_on, move |progress| {
        let schedule = job.schedule();
        let Some(modulus) = job.task.modulus else {
            let basis = Basis::new(job.primes as usize);
            let residues = for_each_prime(&schedule, &basis, progress, |_, counts| counts.to_vec());
            let counts = (0..residues[0].len()).map(move |row| Counted {
                index: first + row as u128,
                count: basis.number(residues.iter().map(|counts| counts[row])),
            });
            return Counts::each(counts.filter(|counted| !counted.count.view().is_zero()));
        };
        let counts = match Narrow::new(modulus) {
            Some(lanes) => product::counts(&schedule, lanes, 1, &progress, words),
            None => product::counts(&schedule, Wide::new(modulus), 1, &progress, words),
        };
        Counts::of_words(first, counts)
    }))
}

pub fn plan_total(task: &Task) -> Option<Plan<Natural>> {
    let job = Job::new(task)?;
    Some(Plan::new(job.cost, move |progress| {
        let schedule = job.schedule();
        let Some(modulus) = job.task.modulus else {
            let basis = Basis::new(job.primes as usize);
            return basis.number(for_each_prime(&schedule, &basis, progress, sum).into_iter());
        };
        let total = match Narrow::new(modulus) {
            Some(lanes) => product::counts(&schedule, lanes, 1, &progress, sum).into(),
            None => product::counts(&schedule, Wide::new(modulus), 1, &progress, sum),
        };
        u128::from(total).into()
    }))
}

/// The cheaper way to fill the array.
struct Job {
    task: Task,
    divisions: Divisions,
    /// How often it is filled: once under a modulus.
    primes: f64,
    cost: Cost,
}

impl Job {
    fn new(task: &Task) -> Option<Self> {
        if task.model.pools().iter().any(|pool| pool.keep.is_some()) {
            return None;
        }
        let with_each_die = Schedule::new(&task.model, task.window, Divisions::WithEachDie);
        let (mut divisions, mut once) = (Divisions::WithEachDie, cost(&with_each_die, task.modulus));
        if with_each_die.stages.iter().any(|stage| stage.pool.step == 1 && stage.degree > 2) {
            let at_the_end =
                cost(&Schedule::new(&task.model, task.window, Divisions::AtTheEnd), task.modulus);
            if at_the_end.nanos < once.nanos {
                (divisions, once) = (Divisions::AtTheEnd, at_the_end);
            }
        }
        if task.modulus.is_some() {
            return Some(Self { task: task.clone(), divisions, primes: 1.0, cost: once });
        }
        let primes = exact::prime_count(&with_each_die);
        Some(Self {
            task: task.clone(),
            divisions,
            primes,
            cost: once.repeated(primes) + exact::basis_cost(primes),
        })
    }

    fn schedule(&self) -> Schedule<'_> {
        Schedule::new(&self.task.model, self.task.window, self.divisions)
    }
}

/// Filling the array once.
fn cost(schedule: &Schedule, modulus: Option<Modulus>) -> Cost {
    let work = schedule.work();
    let (cell_bytes, addition, product) = match modulus.map(Narrow::new) {
        Some(None) => (8.0, ADDITION_NANOS * WIDE_ADDITION, PRODUCT_NANOS * WIDE_PRODUCT),
        _ => (4.0, ADDITION_NANOS, PRODUCT_NANOS),
    };
    let bytes = (schedule.window.last as f64 + 1.0) * cell_bytes;
    let addition = if bytes > CACHE_BYTES { addition * UNCACHED_ADDITION } else { addition };
    let setup = units::MODULAR_SETUP + work.terms * 3.0 * units::SPARSE_TERM + bytes * BYTE_NANOS;
    Cost::new(setup + work.additions * addition + work.products * product, bytes)
}

/// What `read` makes of the scaled counts modulo each prime.
fn for_each_prime<T>(
    schedule: &Schedule,
    basis: &Basis,
    mut progress: Progress,
    read: fn(Narrow, &[u32]) -> T,
) -> Vec<T> {
    let primes = basis.primes.iter().enumerate().map(|(done, prime)| {
        let progress = progress.take(1.0 / (basis.primes.len() - done) as f64);
        product::counts(schedule, prime.lanes, prime.scale, &progress, read)
    });
    primes.collect()
}

fn words<L: Lanes>(_: L, counts: &[L::Cell]) -> Vec<u64> {
    counts.iter().map(|&count| count.into()).collect()
}

fn sum<L: Lanes>(lanes: L, counts: &[L::Cell]) -> L::Cell {
    counts.iter().fold(L::Cell::default(), |sum, &count| lanes.plus(sum, count))
}
