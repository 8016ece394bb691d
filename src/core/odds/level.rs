//! The roll at one depth and in one kind of weight. It is held as a sum of pools for the kernels to count, or
//! as two tables, its *halves*, whose sum is the roll.

use std::sync::{Arc, OnceLock};

use super::read::{AnyHalves, Halves, Inside, Read};
use super::{ChanceSource, Counter, Effort};
use crate::core::arith::{Arithmetic, Bounding, FloatBounds, Floats, LongFloats, Powers};
use crate::core::cost::{Cost, Label, Prepared};
use crate::core::dice::{Dice, Finite};
use crate::core::error::Error;
use crate::core::facts::Extent;
use crate::core::lowering::{Depth, Lowered, Lowering, SMALL_NANOS};
use crate::core::model::{Run, Window};
use crate::core::plan::chances::FLOAT_DIGITS;
use crate::core::plan::{self, Choice};
use crate::core::table::{
    Apply, Doubt, Operation, Pools, Shape, Size, Step, TABLES, Table, fits_a_table, ranges,
};

/// The time to turn a chance from a table into decimal bounds.
const READING_NANOS: f64 = 8e3;

pub struct Level {
    dice: Dice,
    lowering: Lowering,
    lowered: Lowered,
    choice: Choice,
    /// Set once every table has been made; it holds `None` if all rolls are in doubt.
    counter: OnceLock<Option<Counter>>,
    /// The steps of the two halves, unless the roll was handed to the kernels.
    halves: Option<[Step; 2]>,
    made_halves: OnceLock<Box<dyn AnyHalves>>,
    /// One table of the whole roll, paired with the constant 0.
    whole: OnceLock<Box<Halves<Floats>>>,
    /// See [`Self::rolls`].
    rolls: OnceLock<Option<Arc<Powers>>>,
}

/// A range of consecutive sums, each of which has this chance.
#[derive(Clone, Copy)]
pub struct ChanceRun {
    pub sums: Extent,
    pub chance: FloatBounds,
}

/// The chances of the known sums in a window, ascending, and the doubt.
pub struct ChanceRuns {
    pub runs: Box<dyn Iterator<Item = ChanceRun> + Send>,
    pub doubt: Option<Doubt<FloatBounds>>,
}

impl Level {
    pub fn new(dice: &Dice, lowering: Lowering, choice: Choice) -> Result<Self, Error> {
        let (dice, lowered) = (dice.clone(), Lowered::Number(0));
        let (counter, halves, made_halves, whole, rolls) = Default::default();
        let mut level = Self { dice, lowering, lowered, choice, counter, halves, made_halves, whole, rolls };
        if let Some(finite) = level.dice.finite() {
            level.lowered = Pools::clone(&finite.pools).into();
            level.counter = level.counter_of(None)?.into();
            return Ok(level);
        }
        let lowering = &level.lowering;
        level.lowered = lowering.lower(level.dice.tree())?;
        match level.lowered.clone().into_sum() {
            None => {
                level.halves =
                    Some([lowering.step(level.lowered.clone())?, lowering.step(Lowered::Number(0))?])
            }
            Some(sum) if sum.terms.is_empty() || choice != Choice::ANY => {
                level.lowered = lowering.forced(sum)?
            }
            Some(sum) => {
                let halves = lowering.halves(sum.clone())?;
                let rival = lowering.rival_cost(&halves[0]) + lowering.rival_cost(&halves[1]);
                let price = |_: &Lowering, forced: &Lowered| {
                    let counter = level.counter_of(Some(forced.clone()))?;
                    Ok(counter.map_or(rival, |counter| {
                        counter.chance(Some(Window::up_to(counter.model().span() / 2 + 1)), FLOAT_DIGITS).cost
                    }))
                };
                match lowering.by_kernels(&sum.tables(), rival, || lowering.forced(sum.clone()), price)? {
                    Some(forced) if !forced.is_unknown() => level.lowered = forced,
                    _ => level.halves = Some(halves),
                }
            }
        }
        if level.halves.is_none() {
            level.counter = level.counter_of(Some(level.lowered.clone()))?.into();
        }
        Ok(level)
    }

    /// The counter for `forced`, or for the dice's own finite model if `forced` is `None`.
    fn counter_of(&self, forced: Option<Lowered>) -> Result<Option<Counter>, Error> {
        let Some(Finite { pools, total }) =
            forced.map_or(self.dice.finite().cloned(), |forced| forced.into_pools().map(Finite::of))
        else {
            return Ok(None);
        };
        Counter::new(pools, total, self.choice, self.lowering.budget().clone()).map(Some)
    }

    pub fn effort(&self) -> Effort {
        Effort { depth: self.lowering.depth(), arithmetic: self.lowering.arithmetic() }
    }

    pub fn bits(&self) -> Option<f64> {
        if let Depth::Negligible { bits } = self.effort().depth { Some(bits) } else { None }
    }

    /// Whether this level can stand in for one of this effort.
    pub fn serves(&self, Effort { depth, arithmetic }: Effort) -> bool {
        let is_deep_enough = match (self.effort().depth, depth) {
            (Depth::Negligible { bits }, Depth::Negligible { bits: wanted }) => bits >= wanted,
            (Depth::Beyond { reach }, Depth::Beyond { reach: wanted }) => reach >= wanted,
            _ => false,
        };
        let is_exact = |arithmetic| !matches!(arithmetic, Arithmetic::Residue(_));
        let is_alike = arithmetic == self.lowering.arithmetic()
            || (self.halves.is_none() && is_exact(arithmetic) && is_exact(self.lowering.arithmetic()));
        is_alike && (is_deep_enough || !self.dice.is_endless())
    }

    /// The shape of the roll. It is only a prediction until the tables are made.
    pub fn shape(&self) -> Shape {
        let halves =
            self.whole.get().map(|whole| whole.shape()).or_else(|| Some(self.made_halves.get()?.shape()));
        self.counter().map(|counter| counter.pools.shape()).or(halves).unwrap_or_else(|| self.lowered.shape())
    }

    /// Plans to make the tables, so that the shape is no longer a prediction.
    pub fn true_shape(self: &Arc<Self>, source: ChanceSource) -> Prepared<Shape> {
        match self.counter() {
            Some(counter) => Prepared::ready(counter.pools.shape()),
            None => self.read(Extent::ALL, 1, source).map_ok(|read| read.shape),
        }
    }

    /// The counter; `None` while tables remain to be made, or if all rolls are in doubt.
    pub fn counter(&self) -> Option<&Counter> {
        self.counter.get()?.as_ref()
    }

    /// Plans to make all tables in whole numbers, and then gives the counter; `None` if all rolls are in
    /// doubt.
    pub fn forced(self: &Arc<Self>) -> Prepared<Option<Counter>> {
        let (None, Some(sum)) = (self.counter(), self.lowered.clone().into_sum()) else {
            return Prepared::ready(self.counter().cloned());
        };
        let (level, cost) =
            (self.clone(), sum.tables().iter().map(|table| self.lowering.whole_cost(table)).sum());
        let work = move || {
            let counter = level.counter_of(Some(level.lowering.forced(sum)?))?;
            Ok(level.counter.get_or_init(|| counter).clone())
        };
        Prepared::drawing(cost, work).by(Some(TABLES))
    }

    /// The predicted size of the whole roll's table.
    pub fn size(&self) -> Result<Size, Error> {
        Ok(self.lowering.dry().step(self.lowered.clone())?.size())
    }

    /// The number of all rolls, if the dice have counts and it is known without making a table.
    pub fn rolls(&self) -> Result<Option<Arc<Powers>>, Error> {
        let rolls = match (self.rolls.get(), self.counter()) {
            _ if !self.dice.has_counts() => None,
            (Some(rolls), _) => rolls.clone(),
            (None, Some(counter)) => Some(counter.total.clone()),
            (None, None) => self.table()?.rolls().map(|rolls| Arc::new(rolls.into_iter().collect())),
        };
        Ok(self.rolls.get_or_init(|| rolls).clone())
    }

    /// The step that makes the whole roll's table.
    pub fn table(&self) -> Result<Step, Error> {
        self.lowering.step(self.lowered.clone())
    }

    /// Plans one table of the whole roll, from which chances can be read; `None` if no table can hold its
    /// values.
    pub fn whole_table(self: &Arc<Self>) -> Option<Prepared<()>> {
        if self.whole.get().is_some() {
            return Some(Prepared::ready(()));
        }
        let (level, known) = (self.clone(), self.shape().known.filter(|&known| fits_a_table(known))?);
        let rows = self
            .counter()
            .map_or(0.0, |counter| counter.task(counter.model().whole()).most_sums().min(known.len()));
        let runs = self.runs(Extent::ALL).ok()?.read_whole();
        Some(runs.and_then(Arithmetic::Bounds.holding(2.5 * rows, 0.0), move |ChanceRuns { runs, doubt }| {
            let runs = runs.map(|ChanceRun { sums, chance }| Run {
                first: sums.low as i64,
                last: sums.high as i64,
                weight: chance,
            });
            let table = Table { ring: Floats, runs: runs.collect(), doubt, total: FloatBounds::ONE };
            level.whole.get_or_init(|| {
                Box::new(Halves::new([table, Table::of_runs(Floats, vec![Run::at(0, FloatBounds::ONE)])]))
            });
            Ok(())
        }))
    }

    /// The chance of each known sum in `window`.
    pub fn runs(self: &Arc<Self>, window: Extent) -> Result<Prepared<ChanceRuns>, Error> {
        let of_table = move |table: &Table<Floats>| {
            let chance = |run: Run<FloatBounds>| ChanceRun {
                sums: Extent::new(run.first.into(), run.last.into()),
                chance: run.weight / table.total,
            };
            let doubt =
                table.doubt.as_ref().map(|doubt| Doubt { weight: doubt.weight / table.total, ..*doubt });
            let runs: Vec<ChanceRun> = table.within(window).map(chance).collect();
            ChanceRuns { runs: Box::new(runs.into_iter()), doubt }
        };
        if let Some(whole) = self.whole.get() {
            return Ok(Prepared::ready(of_table(&whole.wide.table)));
        }
        let budget = self.lowering.budget().clone();
        let by_table = |table: Step| {
            let cost = table.cost_within(window, self.floats())
                + Arithmetic::Bounds.holding(2.0 * table.size().within(window).runs, 0.0);
            let budget = budget.clone();
            Prepared::drawing(cost, move || Ok(of_table(&table.in_floats(window, &budget)?))).by(Some(TABLES))
        };
        let Some(counter) = self.counter().filter(|_| self.halves.is_none()) else {
            return self.table().map(by_table);
        };
        let (model, chances) = (counter.model().clone(), counter.pools.chances());
        let doubt = counter.pools.doubt.map(|extent| Doubt { extent, weight: chances.doubtful });
        let Some(indices) = counter.window(window) else {
            return Ok(Prepared::ready(ChanceRuns { runs: Box::new(std::iter::empty()), doubt }));
        };
        let by_kernels =
            plan::chances::rows(&counter.task(indices), self.choice).map(Cost::default(), move |rows| {
                let runs = rows.map(move |row| ChanceRun {
                    sums: Extent::at(model.sum_at(row.index)),
                    chance: row.chance * chances.known,
                });
                ChanceRuns { runs: Box::new(runs), doubt }
            });
        // The kernels count a keep only exactly, so a table in floats may be cheaper.
        let is_slow_keep = by_kernels.cost.nanos > SMALL_NANOS && counter.model().kept_roll().is_some();
        let rival = (is_slow_keep && self.choice == Choice::ANY).then(|| self.table().ok()).flatten();
        Ok(budget.metered(by_kernels).or(rival.filter(Step::fits).map(by_table)))
    }

    /// Plans the chance of `sums`, accurate enough to round to about `digits` digits.
    pub fn read(self: &Arc<Self>, sums: Extent, digits: usize, source: ChanceSource) -> Prepared<Read> {
        let level = self.clone();
        if let ChanceSource::FromTable = source
            && let Some(table) = self.whole_table()
        {
            return table.and_then(Cost::time(READING_NANOS), move |()| {
                level.whole.get().expect("it was just made").read(sums)
            });
        }
        let by_kernels = move |counter: &Counter| {
            let (shape, chances) = (counter.pools.shape(), counter.pools.chances());
            let read = move |found| {
                Ok(Read { shape, inside: Inside::Counted(found, chances.known), doubt: chances.doubtful })
            };
            counter.chance(counter.window(sums), digits).try_map(read)
        };
        match (self.counter(), &self.halves) {
            (Some(counter), None) => by_kernels(counter),
            _ if !self.lowering.arithmetic().is_bounds() && !self.lowered.is_unknown() => {
                self.forced().try_map(move |counter| {
                    let nothing = || Read {
                        shape: Shape { known: None, ..level.shape() },
                        inside: Inside::Floats(FloatBounds::ZERO),
                        doubt: FloatBounds::ONE,
                    };
                    counter.map_or_else(|| Ok(nothing()), |counter| by_kernels(&counter).finish())
                })
            }
            _ => {
                let each = self.halves_reading();
                Prepared::drawing(self.halves_cost() + each, move || {
                    let halves = level.make_halves()?;
                    level.lowering.budget().draw(each).and_then(|_| halves.read(sums))
                })
                .by(Some(TABLES))
            }
        }
    }

    /// The cost of computing `chances` chances, each for a range like `typical`, and the kernel that would
    /// run. The cost of a whole table is not included.
    pub fn price(
        &self,
        chances: f64,
        typical: Extent,
        digits: usize,
        source: ChanceSource,
    ) -> (Cost, Option<Label>) {
        match (source, self.counter().filter(|_| self.halves.is_none())) {
            (ChanceSource::FromTable, _) => (Cost::time(chances * READING_NANOS), None),
            (ChanceSource::OneByOne { rival }, Some(counter)) => {
                let typical = counter.window(typical).unwrap_or(Window::at(0));
                counter.chances.price(chances, typical, digits, rival.unwrap_or(Cost::time(f64::INFINITY)))
            }
            (_, None) => (self.halves_cost() + self.halves_reading().repeated(chances), Some(TABLES)),
        }
    }

    /// The cost of making the halves; 0 once they are made.
    fn halves_cost(&self) -> Cost {
        let halves = self.halves.iter().flatten().filter(|_| self.made_halves.get().is_none());
        halves.map(|half| half.cost(self.floats()) + self.floats().holding(half.size().runs, 0.0)).sum()
    }

    /// The cost of reading one chance from the halves.
    fn halves_reading(&self) -> Cost {
        let Some([wide, narrow]) = self.halves.as_ref().map(|halves| halves.each_ref().map(Step::size))
        else {
            return Cost::default();
        };
        let each = ranges::nanos(wide.runs.max(narrow.runs), self.floats().addition(0.0));
        Cost::time(READING_NANOS + narrow.values.min(wide.values) * each)
    }

    /// The floats in which tables are made.
    fn floats(&self) -> Arithmetic {
        let arithmetic = self.lowering.arithmetic();
        if arithmetic.is_bounds() { arithmetic } else { Arithmetic::Bounds }
    }

    fn make_halves(&self) -> Result<&dyn AnyHalves, Error> {
        if let Some(halves) = self.made_halves.get() {
            return Ok(&**halves);
        }
        let halves: Box<dyn AnyHalves> = match self.floats() {
            Arithmetic::Long { bits } => Box::new(self.halves_in(LongFloats { bits })?),
            _ => Box::new(self.halves_in(Floats)?),
        };
        Ok(&**self.made_halves.get_or_init(|| halves))
    }

    fn halves_in<W: Bounding>(&self, ring: W) -> Result<Halves<W>, Error>
    where
        dyn Operation: Apply<W>,
    {
        let [one, other] = self.halves.as_ref().expect("a level without a counter has halves");
        let table = |half: &Step| half.tabulate(ring, Extent::ALL, self.lowering.budget());
        Ok(Halves::new([table(one)?, table(other)?]))
    }
}
