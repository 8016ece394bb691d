//! Works out a [repeated](Number::is_repeated) node once, however often it occurs.
//!
//! Each occurrence is still priced in full, because the plan that comes first may be the one that is dropped.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::FxHashMap;

use super::{Depth, Lowered, Lowering};
use crate::core::arith::{Arithmetic, Moments, Power, Weights};
use crate::core::cost::Prepared;
use crate::core::error::Error;
use crate::core::facts::Extent;
use crate::core::table::{Apply, Describe, Job, Operation, Price, Shape, Size, Step, Table};
use crate::core::tree::Number;

/// What is known of each repeated node: its lowered form, its tables and its moments.
#[derive(Default)]
pub struct Repeats(Mutex<FxHashMap<Number, Vec<KnownResult>>>);

struct KnownResult {
    depth: Depth,
    arithmetic: Arithmetic,
    result: Box<dyn Any + Send>,
}

/// One occurrence of a repeated node.
struct Occurrence {
    node: Number,
    depth: Depth,
    repeats: Arc<Repeats>,
}

/// The table of an occurrence: that of its `step`, unless an earlier occurrence has made it.
struct SharedTable {
    occurrence: Occurrence,
    step: Step,
}

impl Occurrence {
    fn find<T: Any + Clone>(&self, arithmetic: Arithmetic) -> Option<T> {
        let results = self.results();
        let alike = results
            .get(&self.node)?
            .iter()
            .filter(|known| (known.depth, known.arithmetic) == (self.depth, arithmetic));
        alike.filter_map(|known| known.result.downcast_ref()).next().cloned()
    }

    fn keep<T: Any + Clone + Send>(&self, arithmetic: Arithmetic, result: &T) {
        let known = KnownResult { depth: self.depth, arithmetic, result: Box::new(result.clone()) };
        self.results().entry(self.node.clone()).or_default().push(known);
    }

    fn once<T: Any + Clone + Send>(
        &self,
        arithmetic: Arithmetic,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.find(arithmetic).map_or_else(|| work().inspect(|result| self.keep(arithmetic, result)), Ok)
    }

    fn results(&self) -> MutexGuard<'_, FxHashMap<Number, Vec<KnownResult>>> {
        self.repeats.0.lock().expect("nothing panics under this lock")
    }
}

impl Lowering {
    fn occurrence(&self, node: &Number) -> Occurrence {
        Occurrence { node: node.clone(), depth: self.depth, repeats: self.shared.repeats.clone() }
    }

    /// Calls `lower` for a repeated `node`, unless its tables have already been made.
    pub(super) fn lowered_once(
        &self,
        node: &Number,
        lower: impl FnOnce() -> Result<Lowered, Error>,
    ) -> Result<Lowered, Error> {
        let occurrence = self.occurrence(node);
        if let Some(known) = occurrence.find(self.arithmetic()) {
            return Ok(known);
        }
        // A step that is not made may hold this lowering, so keeping it here would be a cycle.
        Ok(match lower()? {
            Lowered::Table(step) if step.made().is_none() => {
                Lowered::Table(self.waiting(SharedTable { occurrence, step }, Vec::new()))
            }
            Lowered::Sum(sum) if !sum.terms.is_empty() => Lowered::Sum(sum),
            made => {
                occurrence.keep(self.arithmetic(), &made);
                made
            }
        })
    }

    /// The `plan` for the moments of a repeated `node`, which runs only if no other occurrence has run.
    pub(super) fn moments_once(&self, node: &Number, plan: Prepared<Moments>) -> Prepared<Moments> {
        let (occurrence, arithmetic, kernel) = (self.occurrence(node), self.arithmetic(), plan.kernel);
        Prepared::drawing(plan.cost, move || occurrence.once(arithmetic, || plan.finish())).by(kernel)
    }
}

impl Describe for SharedTable {
    fn shape(&self, _: &[Size]) -> Shape {
        self.step.shape()
    }

    fn price(&self, _: &[Size], _: Extent, arithmetic: Arithmetic) -> Price {
        let Size { values, runs, words, .. } = self.step.size();
        Price { values, runs, words, nested: self.step.cost(arithmetic), ..Price::default() }
    }

    fn rolls(&self, _: &[Step]) -> Option<Vec<Power>> {
        self.step.rolls()
    }

    fn samples(&self, _: &[Size]) -> Vec<i64> {
        self.step.samples()
    }
}

impl<W: Weights> Apply<W> for SharedTable
where
    dyn Operation: Apply<W>,
{
    fn apply(&self, _: Vec<Table<W>>, job: &Job<W>) -> Result<Table<W>, Error> {
        self.occurrence.once(job.ring.arithmetic(), || self.step.tabulate(job.ring, Extent::ALL, job.budget))
    }
}
