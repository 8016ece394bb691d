//! Tables of a roll's values, in any kind of weight, and the operations that make them.
//!
//! Each operation has a file, which also holds its price. Operations avoid subtraction, so bounds stay tight.
//!
//! An explosion or a loop is followed only to some depth. The rolls that go deeper are *in doubt*, or
//! *doubtful*; the others are *known*. A table's *doubt* is the total weight of its doubtful rolls, with
//! bounds on their values.

pub mod comparison;
pub mod counting;
pub mod doubting;
pub mod explosion;
pub mod kept;
pub mod maximum;
pub mod merge;
pub mod moments;
pub mod pairs;
pub mod pools;
pub mod products;
pub mod ranges;
pub mod ranks;
pub mod readings;
pub mod renewal;
pub mod repeat;
pub mod rules;
pub mod size;
pub mod step;
pub mod sums;

use num_bigint::BigUint;

use super::arith::{Exact, Weights, gcd, log2};
use super::facts::{Extent, Matches};
use super::model::Run;
use merge::Merger;
pub use pools::Pools;
pub use ranges::Ranges;
pub use readings::outcomes::Observed;
pub use size::{Shape, Size, check_values, fits_a_table, only_face};
pub use step::{Apply, Describe, Job, Operation, Price, Step, TABLES, operands};

/// A greatest common divisor takes quadratic time, so longer weights are not reduced.
const LONGEST_REDUCED_BITS: u64 = 1 << 12;

#[derive(Clone)]
pub struct Table<W: Weights> {
    pub ring: W,
    /// The known values, ascending. No run has weight zero.
    pub runs: Vec<Run<W::Weight>>,
    pub doubt: Option<Doubt<W::Weight>>,
    /// The weight of all rolls, known or doubtful.
    pub total: W::Weight,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Doubt<Weight> {
    pub extent: Extent,
    pub weight: Weight,
}

/// The total weights of the known rolls and of the doubtful ones.
#[derive(Clone, PartialEq, Eq)]
pub struct Mass<Weight> {
    pub known: Weight,
    pub doubtful: Weight,
}

impl<W: Weights> Table<W> {
    /// Drops a doubt of weight zero, and turns a doubt with only one possible value into a known run.
    pub fn new(
        ring: W,
        runs: Vec<Run<W::Weight>>,
        doubt: Option<Doubt<W::Weight>>,
        total: W::Weight,
    ) -> Self {
        let doubt = doubt.filter(|doubt| !W::is_zero(&doubt.weight));
        let settled =
            |doubt: &Doubt<W::Weight>| Some(Run::at(only_face(doubt.extent)?, doubt.weight.clone()));
        match doubt.as_ref().and_then(settled) {
            Some(settled) => Self { ring, runs: Merger::of(ring, [runs, vec![settled]]), doubt: None, total },
            None => Self { ring, runs, doubt, total },
        }
    }

    /// A table with no doubt, whose total is the weight of `runs`.
    pub fn of_runs(ring: W, runs: Vec<Run<W::Weight>>) -> Self {
        Self { ring, total: weight_of(ring, &runs), runs, doubt: None }
    }

    /// A table in which every roll is in doubt.
    pub fn unknown(ring: W, extent: Extent) -> Self {
        Self::new(ring, Vec::new(), Some(Doubt { extent, weight: ring.one() }), ring.one())
    }

    pub fn known(&self) -> Option<Extent> {
        Some(Extent::new(self.runs.first()?.first.into(), self.runs.last()?.last.into()))
    }

    pub fn shape(&self) -> Shape {
        Shape::new(self.known(), self.doubt.as_ref().map(|doubt| doubt.extent))
    }

    /// The table's size. `words` is the length that its exact total would have.
    pub fn size(&self, words: f64) -> Size {
        let values = self.runs.iter().map(|run| run.len() as f64).sum();
        Size { shape: self.shape(), values, runs: self.runs.len() as f64, words }
    }

    pub fn doubtful(&self) -> W::Weight {
        self.doubt.as_ref().map(|doubt| doubt.weight.clone()).unwrap_or_default()
    }

    pub fn mass(&self) -> Mass<W::Weight> {
        let known = if self.doubt.is_some() { weight_of(self.ring, &self.runs) } else { self.total.clone() };
        Mass { known, doubtful: self.doubtful() }
    }

    /// Each known value with its weight, ascending.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = (i64, &W::Weight)> {
        self.runs.iter().flat_map(|run| (run.first..=run.last).map(|value| (value, &run.weight)))
    }

    pub fn within(&self, values: Extent) -> impl DoubleEndedIterator<Item = Run<W::Weight>> {
        let faces = values.faces();
        let start = self.runs.partition_point(|run| run.last < *faces.start());
        let end = self.runs.partition_point(|run| run.first <= *faces.end());
        self.runs[start..end.max(start)].iter().filter_map(move |run| run.within(&faces))
    }

    pub fn without(&self, values: Extent) -> impl Iterator<Item = Run<W::Weight>> {
        Extent::ALL.outside(values).into_iter().flatten().flat_map(|side| self.within(side))
    }

    pub fn matching(&self, faces: &Matches) -> impl Iterator<Item = Run<W::Weight>> {
        faces.inside(Extent::ALL).flat_map(|part| self.within(part))
    }

    pub fn not_matching(&self, faces: &Matches) -> impl Iterator<Item = Run<W::Weight>> {
        faces.outside(Extent::ALL).flat_map(|part| self.within(part))
    }

    pub fn negated(self) -> Self {
        let runs = self.runs.into_iter().rev().map(|run| Run { first: -run.last, last: -run.first, ..run });
        let doubt = self.doubt.map(|doubt| Doubt { extent: -doubt.extent, ..doubt });
        Self { runs: runs.collect(), doubt, ..self }
    }

    /// The same table, in another kind of weight.
    pub fn converted<Other: Weights>(
        &self,
        ring: Other,
        convert: impl Fn(&W::Weight) -> Other::Weight,
    ) -> Table<Other> {
        Table {
            ring,
            runs: self.runs.iter().map(|run| run.with(convert(&run.weight))).collect(),
            doubt: self.doubt.as_ref().map(|doubt| doubt.map(&convert)),
            total: convert(&self.total),
        }
    }
}

impl Table<Exact> {
    pub fn words(&self) -> f64 {
        log2(&self.total).max(0.0) / 64.0
    }

    /// Divides all weights by their greatest common divisor, unless they are too long.
    pub fn reduced(self) -> Self {
        let mut common = self.total.clone();
        for run in &self.runs {
            if common == BigUint::ONE || common.bits() > LONGEST_REDUCED_BITS {
                return self;
            }
            common = gcd(&common, &run.weight);
        }
        self.converted(Exact, |weight| weight / &common)
    }
}

impl<Weight> Doubt<Weight> {
    /// The same values, with another weight.
    pub fn map<Other>(&self, convert: impl Fn(&Weight) -> Other) -> Doubt<Other> {
        Doubt { extent: self.extent, weight: convert(&self.weight) }
    }
}

impl<Weight: Clone + Default> Mass<Weight> {
    /// The mass of two independent rolls. The pair is known only if both are.
    pub fn times<W: Weights<Weight = Weight>>(&self, ring: W, other: &Self) -> Self {
        let mut doubtful = ring.multiply(&self.known, &other.doubtful);
        ring.add_product(&mut doubtful, &self.doubtful, &other.known);
        ring.add_product(&mut doubtful, &self.doubtful, &other.doubtful);
        Self { known: ring.multiply(&self.known, &other.known), doubtful }
    }
}

/// The total weight of all faces in `runs`.
pub fn weight_of<W: Weights>(ring: W, runs: &[Run<W::Weight>]) -> W::Weight {
    sum_of(ring, runs, &|run| run_weight(ring, run))
}

pub fn run_weight<W: Weights>(ring: W, run: &Run<W::Weight>) -> W::Weight {
    if run.first == run.last {
        run.weight.clone()
    } else {
        ring.multiply(&run.weight, &ring.small(run.len()))
    }
}

/// Pairwise summation, so that bounds widen only with the logarithm of the number of terms.
pub fn sum_of<W: Weights, T>(ring: W, items: &[T], term: &impl Fn(&T) -> W::Weight) -> W::Weight {
    match items {
        [] => W::Weight::default(),
        [only] => term(only),
        _ => {
            let (left, right) = items.split_at(items.len() / 2);
            let mut sum = sum_of(ring, left, term);
            ring.add(&mut sum, &sum_of(ring, right, term));
            sum
        }
    }
}

/// Expands `runs` to one weight per value, from the lowest to the highest, with zeros in the gaps.
pub fn cells<Weight: Clone + Default>(runs: impl IntoIterator<Item = Run<Weight>>) -> Vec<Weight> {
    let (mut cells, mut lowest) = (Vec::new(), None);
    for run in runs {
        let lowest = *lowest.get_or_insert(run.first);
        cells.resize((run.first - lowest) as usize, Weight::default());
        cells.resize((run.last - lowest) as usize + 1, run.weight);
    }
    cells
}

/// Converts `cells`, the first of which has the value `lowest`, to runs.
pub fn runs<W: Weights>(cells: impl IntoIterator<Item = W::Weight>, lowest: i64) -> Vec<Run<W::Weight>> {
    let reached = (lowest..).zip(cells).filter(|(_, weight)| !W::is_zero(weight));
    reached.map(|(value, weight)| Run::at(value, weight)).collect()
}
