//! Mixtures: one roll, the *decider*, chooses what is rolled next. It is a name, the section of a `case` or a
//! number of dice.
//!
//! Each value of the decider has a branch, which is lowered on demand. The branches' tables are weighted by
//! those values and added over a common denominator. The cost is estimated from a sample of the branches.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Depth, Lowered, Lowering, fault};
use crate::core::arith::{Arithmetic, Power, Weights};
use crate::core::cost::Cost;
use crate::core::error::Error;
use crate::core::facts::Extent;
use crate::core::model::Run;
use crate::core::table::merge::{self, Merger};
use crate::core::table::{
    Apply, Describe, Doubt, Job, Operation, Price, Shape, Size, Step, Table, check_values, only_face,
    operands,
};
use crate::core::tree::{Binder, Definition, Number, Site};

/// The number of branches sampled, indexed by the nesting depth of the mixture. Deeper mixtures sample one.
const SAMPLES: [usize; 2] = [18, 4];
/// The cost of lowering one branch, and the further cost of each node in it.
const BRANCH_NANOS: f64 = 120.0;
const NODE_NANOS: f64 = 45.0;
/// The time limit on making a roll's tables in whole numbers so that many branches can share them.
const SHARED_NANOS: f64 = 20e6;

/// Lowers the branch for one value of the decider, or for the range of its doubtful values.
type Branches = Box<dyn Fn(&Lowering, Extent) -> Result<Lowered, Error> + Send + Sync>;

struct Mixture {
    lowering: Lowering,
    branches: Branches,
    hull: Extent,
    /// The time to lower one branch, excluding any tables computed on the way.
    branch_nanos: f64,
    /// By the decider's value, in ascending order. A sample for the doubtful values comes last.
    samples: IndexMap<Extent, Sample, FxBuildHasher>,
}

struct Sample {
    /// A number or a table.
    branch: Lowered,
    /// The time that lowering the branch drew from the budget.
    drawn_nanos: f64,
    /// Whether its cost is extrapolated to the unsampled branches. With three or more samples, the first and
    /// the last are excluded, as they are often atypical.
    is_typical: bool,
}

/// What is known of a mixture's branches before any is lowered.
pub(super) struct Outlook {
    pub hull: Extent,
    pub nodes: usize,
    pub most_samples: usize,
    /// If the decider is a joint: the number of the outcome that represents all doubtful outcomes.
    pub doubtful: Option<i64>,
}

impl Lowering {
    /// Lowers a definition and its body. `node` is the whole.
    pub(super) fn definition(
        &self,
        node: &Number,
        definition: &Definition,
        body: &Number,
    ) -> Result<Lowered, Error> {
        let (binder, mut value) = (definition.binder.clone(), self.lower(&definition.value)?);
        // The hull costs a pass over the tree, and only a keep at `Depth::Beyond` uses it.
        let needs_hull = matches!(self.depth, Depth::Beyond { .. }) && !matches!(value, Lowered::Number(_));
        let hull = if needs_hull { self.facts(node).extent } else { Extent::ALL };
        let (mut outlook, body) = (self.outlook(hull, body.traits().size_of_path), body.clone());
        if let Binder::Outcome(_) = binder {
            let outcomes = self.step(value)?;
            (outlook.doubtful, value) = (self.doubtful_outcome(&outcomes), Lowered::Table(outcomes));
        }
        self.mix(value, outlook, move |lowering, value| lowering.defining(&binder, value)?.lower(&body))
    }

    /// The lowering in which the names of `binder` are bound, given the `value` of their definition.
    pub(super) fn defining(&self, binder: &Binder, value: Extent) -> Result<Self, Error> {
        match binder {
            Binder::Name(name) | Binder::State(name) => Ok(self.binding(*name, value)),
            Binder::Outcome(names) => self.binding_outcome(names, value),
        }
    }

    /// Prepares a roll for use in many branches, by making its tables now if that is cheap.
    pub(super) fn shareable(&self, value: Lowered) -> Result<Lowered, Error> {
        let is_made = matches!(&value, Lowered::Number(_))
            || matches!(&value, Lowered::Table(table) if table.made().is_some());
        let Some(sum) = (!is_made).then(|| value.clone().into_sum()).flatten() else { return Ok(value) };
        let cost: Cost = sum.terms.iter().map(|term| self.whole_cost(&term.table)).sum();
        if !self.is_dry && cost.nanos < SHARED_NANOS && self.budget().admit(cost).is_ok() {
            self.forced(sum)
        } else {
            Ok(value)
        }
    }

    /// The mixture of `pool(n)` over each value n of `count`. `extent` bounds the sums for a range of n.
    pub(super) fn each_count(
        &self,
        count: Lowered,
        extent: impl Fn(Extent) -> Extent + Send + Sync + 'static,
        pool: impl Fn(&Self, u64) -> Result<Lowered, Error> + Send + Sync + 'static,
    ) -> Result<Lowered, Error> {
        if let Lowered::Number(count) = count {
            return pool(self, count as u64);
        }
        let extent = move |count: Extent| extent(count.clamped(Extent::NATURALS));
        let outlook = self.outlook(extent(count.shape().hull), 1);
        let negative = |_| fault(Site::default(), "this can roll a negative number of dice");
        self.mix(count, outlook, move |lowering, count| match count.value() {
            Some(count) => pool(lowering, count.try_into().map_err(negative)?),
            None => Ok(Lowered::unknown(extent(count))),
        })
    }

    pub(super) fn outlook(&self, hull: Extent, nodes: usize) -> Outlook {
        Outlook { hull, nodes, most_samples: SAMPLES.get(self.nesting).copied().unwrap_or(1), doubtful: None }
    }

    pub(super) fn mix(
        &self,
        decider: Lowered,
        outlook: Outlook,
        branches: impl Fn(&Self, Extent) -> Result<Lowered, Error> + Send + Sync + 'static,
    ) -> Result<Lowered, Error> {
        // A single branch needs no table, so a sum stays in the form that the kernels count.
        let values = decider.shape().hull;
        if let Lowered::Number(_) = decider {
            return branches(self, values);
        } else if values.value().is_some() || decider.is_unknown() {
            return Ok(branches(self, values)?.beside(decider));
        }
        let (decider, lowering) = (self.step(decider)?, self.for_branches());
        let branch_nanos = BRANCH_NANOS + outlook.nodes as f64 * NODE_NANOS;
        let (branches, hull) = (Box::new(branches), outlook.hull);
        let mut mixture = Mixture { lowering, branches, hull, branch_nanos, samples: IndexMap::default() };
        let values = sampled_values(&decider, outlook.most_samples);
        let doubtful = decider.shape().doubt.or(outlook.doubtful.map(Extent::at));
        for (place, &value) in values.iter().chain(&doubtful).enumerate() {
            let before = self.budget().spent().nanos;
            let branch = match mixture.branch(value) {
                Ok(branch) => branch,
                // The value may be impossible, if the decider is not made yet or the value is doubtful.
                Err(Error::Notation { .. }) if decider.made().is_none() || place == values.len() => continue,
                Err(error) => return Err(error),
            };
            let is_typical =
                place < values.len() && (values.len() < 3 || (place > 0 && place + 1 < values.len()));
            let drawn_nanos = self.budget().spent().nanos - before;
            mixture.samples.insert(value, Sample { branch, drawn_nanos, is_typical });
        }
        self.operation(mixture, vec![decider]).map(Lowered::Table)
    }
}

/// Up to `most` values of `decider`, evenly spread from the lowest to the highest; the middle one if `most`
/// is 1. If `decider` supplies its own samples, those are returned instead.
pub fn sampled_values(decider: &Step, most: usize) -> Vec<Extent> {
    let (Some(known), samples) = (decider.shape().known, decider.samples()) else { return Vec::new() };
    if !samples.is_empty() {
        return samples.into_iter().map(Extent::at).collect();
    } else if let Some(table) = decider.made().filter(|_| decider.size().values <= most as f64) {
        return table.values().map(|(value, _)| Extent::at(value)).collect();
    }
    let last = decider.made().map_or(known.len(), |_| decider.size().values) - 1.0;
    let place =
        |sample: usize| if most == 1 { last / 2.0 } else { last * sample as f64 / (most - 1) as f64 } as i128;
    let value = |mut place: i128| {
        let Some(table) = decider.made() else { return known.low.saturating_add(place).min(known.high) };
        for run in &table.runs {
            if place < run.len().into() {
                return i128::from(run.first) + place;
            }
            place -= i128::from(run.len());
        }
        known.high
    };
    let mut values: Vec<Extent> = (0..most).map(|sample| Extent::at(value(place(sample)))).collect();
    values.dedup();
    values
}

impl Mixture {
    /// Lowers the branch for `value` to a number or a table.
    fn branch(&self, value: Extent) -> Result<Lowered, Error> {
        if let Some(sample) = self.samples.get(&value) {
            return Ok(sample.branch.clone());
        }
        match (self.branches)(&self.lowering, value)? {
            number @ Lowered::Number(_) => Ok(number),
            other => self.lowering.step(other).map(Lowered::Table),
        }
    }

    /// The cost of lowering a branch and adding its table to a sum that has `runs` runs.
    fn merging(&self, branch: &Size, runs: f64, words: f64, arithmetic: Arithmetic) -> Cost {
        let scaling = branch.runs * arithmetic.product(branch.words, words - branch.words);
        let nanos =
            self.branch_nanos + scaling + merge::nanos(branch.runs, 1.0, branch.runs, words, arithmetic);
        Cost::new(nanos, arithmetic.holding(2.0 * runs, words).memory)
    }
}

fn size(branch: &Lowered) -> Size {
    match branch {
        Lowered::Table(step) => step.size(),
        number => Size { shape: number.shape(), values: 1.0, runs: 1.0, words: 0.0 },
    }
}

impl Describe for Mixture {
    fn shape(&self, _: &[Size]) -> Shape {
        let over = |part: fn(Shape) -> Option<Extent>| {
            Extent::hull_of(self.samples.values().map(|sample| part(sample.branch.shape())))
        };
        Shape { hull: self.hull, known: over(|shape| shape.known), doubt: over(|shape| shape.doubt) }
    }

    fn price(&self, inputs: &[Size], _: Extent, arithmetic: Arithmetic) -> Price {
        let typical = self.samples.values().filter(|sample| sample.is_typical).count();
        let others = self
            .samples
            .iter()
            .filter(|(value, sample)| !sample.is_typical && value.value().is_some())
            .count();
        let stands_for = (inputs[0].values - others as f64).max(0.0) / typical.max(1) as f64;
        let words = self.samples.values().map(|sample| size(&sample.branch).words).fold(0.0, f64::max)
            + inputs[0].words;
        let mut price = Price { words, ..Price::default() };
        for Sample { branch, drawn_nanos, is_typical, .. } in self.samples.values() {
            let (size, times) = (size(branch), if *is_typical { stands_for } else { 1.0 });
            let table =
                if let Lowered::Table(step) = branch { step.cost(arithmetic) } else { Cost::default() };
            let each = table + self.merging(&size, 0.0, words, arithmetic);
            let lowering = Cost::time(drawn_nanos * (times - 1.0).max(0.0));
            price.nested = price.nested.then(each.repeated(times) + lowering);
            price.values += times * size.values;
            price.runs += times * (size.runs + 1.0).min(size.values);
        }
        price
    }

    /// Representative values for pricing: the samples of the last sampled branch that is a table, and the
    /// values of the constant branches after it. Empty if that table supplies no samples.
    fn samples(&self, _: &[Size]) -> Vec<i64> {
        let mut numbers = Vec::new();
        for sample in self.samples.values().rev() {
            match &sample.branch {
                Lowered::Table(step) => {
                    let samples = step.samples();
                    return if samples.is_empty() { samples } else { [samples, numbers].concat() };
                }
                number => numbers.extend(only_face(number.shape().hull)),
            }
        }
        Vec::new()
    }

    /// In an expression that has counts, all branches have the same number of rolls, so only the first is
    /// asked.
    fn rolls(&self, inputs: &[Step]) -> Option<Vec<Power>> {
        let branch = if let Lowered::Table(step) = &self.samples.first()?.1.branch {
            step.rolls()?
        } else {
            Vec::new()
        };
        Some([inputs[0].rolls()?, branch].concat())
    }
}

impl<W: Weights> Apply<W> for Mixture
where
    dyn Operation: Apply<W>,
{
    fn apply(&self, inputs: Vec<Table<W>>, job: &Job<W>) -> Result<Table<W>, Error> {
        let ([decider], ring) = (operands(inputs), job.ring);
        let (mut runs, mut doubtful, mut doubt) = (Merger::new(ring), W::Weight::default(), None);
        // The common denominator. Where there are counts, every branch has the same total as the first.
        let (mut common, mut words) = (None::<W::Weight>, 0.0);
        let known = decider.values().map(|(value, weight)| (Extent::at(value), weight));
        for (value, weight) in known.chain(decider.doubt.iter().map(|doubt| (doubt.extent, &doubt.weight))) {
            let branch = self.branch(value)?;
            let table = match &branch {
                Lowered::Table(step) => step.tabulate(ring, Extent::ALL, job.budget)?,
                number => {
                    check_values(number.shape().hull)?;
                    Table::of_runs(ring, vec![Run::at(number.shape().hull.low as i64, ring.one())])
                }
            };
            words = size(&branch).words.max(words);
            let size = Size { runs: table.runs.len() as f64, ..size(&branch) };
            let all_words = words + job.inputs[0].words;
            job.budget.draw(self.merging(&size, runs.len() as f64, all_words, ring.arithmetic()))?;
            let common = common.get_or_insert_with(|| table.total.clone());
            let mut share = weight.clone();
            // Equal bounds do not prove that two totals are equal.
            if *common != table.total || (ring.arithmetic().is_bounds() && table.total != ring.one()) {
                if let Some(missing) = ring.missing_factor(common, &table.total) {
                    job.budget.draw(Cost::time(runs.len() as f64 * ring.arithmetic().product(words, 1.0)))?;
                    (*common, doubtful) =
                        (ring.multiply(common, &missing), ring.multiply(&doubtful, &missing));
                    runs.scale(&missing);
                }
                share = ring.multiply(weight, &ring.divide(common, &table.total)?);
            }
            table.runs.iter().for_each(|run| runs.add(run.with(ring.multiply(&run.weight, &share))));
            if let Some(Doubt { extent, weight }) = table.doubt {
                ring.add_product(&mut doubtful, &weight, &share);
                doubt = Some(extent.hull(doubt));
            }
        }
        let total = ring.multiply(&common.expect("a decider has some roll"), &decider.total);
        Ok(Table::new(ring, runs.finish(), doubt.map(|extent| Doubt { extent, weight: doubtful }), total))
    }
}
