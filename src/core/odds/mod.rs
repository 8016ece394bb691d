//! The probability distribution of one roll, finite or endless. Every question is answered through [`Odds`].
//!
//! A *level* is the roll with its explosions and loops followed to one depth, in one kind of weight. The
//! rolls that go deeper are its *doubt*: only their total weight and bounds on their sums are known. If those
//! bounds lie wholly inside or outside a question's range, the answer is exact. Otherwise the doubt's weight
//! bounds the error, and a deeper level makes it smaller. A finite roll has no doubt, so its first level
//! serves.
//!
//! Each question says what a level proves, and [`refine`] finds a level that proves enough.

mod bounded;
mod chance;
mod counter;
mod ends;
mod exact;
mod form;
mod level;
mod moments;
pub mod printing;
mod quantity;
mod read;
mod refine;

use std::f64::consts::LOG2_10;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

pub use bounded::{Bounded, Found, Goal};
pub use counter::Counter;
pub use form::{Form, Rounding};
pub use level::{ChanceRun, ChanceRuns, Level};
pub use moments::Moment;
pub use quantity::{Quantity, fraction};
pub use refine::{Effort, Verdict};

use super::arith::{Arithmetic, FIRST_GUARD_DIGITS, Modulus};
use super::cost::{Budget, Cost, Prepared};
use super::dice::Dice;
use super::error::{Cause, Error};
use super::facts::{Extent, Facts, may_fault};
use super::lowering::{Depth, Lowering, Store};
use super::method::Method;
use super::plan::Choice;
use super::table::Shape;

/// Work that is quicker than this is not worth planning an alternative for.
pub const QUICK_NANOS: f64 = 500e3;

/// A roll and the levels that have been made of it. It is cheap to clone, and clones share their levels.
#[derive(Clone)]
pub struct Odds {
    pub dice: Dice,
    pub modulus: Option<Modulus>,
    choice: Choice,
    pub budget: Budget,
    pub source: ChanceSource,
    cache: Arc<Cache>,
}

/// What the clones of some odds have worked out.
#[derive(Default)]
struct Cache {
    /// The deepest level so far, for each kind of depth and of weight.
    levels: Mutex<Vec<Arc<Level>>>,
    store: Arc<Store>,
    /// The facts of a roll with loops, tightened by exploring the loops' Markov chains.
    explored: OnceLock<Facts>,
}

/// How rounded chances are found.
#[derive(Clone, Copy)]
pub enum ChanceSource {
    /// From one table of the whole roll.
    FromTable,
    /// By a separate computation for each chance. `rival` is the cost of the alternative. Pricing a contour
    /// integral takes time, so that is skipped where the integral cannot be cheaper.
    OneByOne { rival: Option<Cost> },
}

/// How many of the rolls in doubt have their sum in a given range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    None,
    All,
    Unknown,
}

impl Odds {
    /// Fails for an endless roll that is not proved to be free of faults, so no question need think of them.
    pub fn new(dice: Dice, modulus: Option<Modulus>, method: Method, budget: Budget) -> Result<Self, Error> {
        let (choice, source) = (Choice::Method(method), ChanceSource::OneByOne { rival: None });
        let odds = Self { dice, modulus, choice, budget, source, cache: Arc::default() };
        if odds.dice.is_endless() && may_fault(odds.dice.tree()) {
            let search = odds.refine(Effort::first(), |odds, effort| {
                let risk = odds.lowering(effort).find_fault(odds.dice.tree())?;
                Ok(Prepared::ready(risk.map_or(Verdict::Proved(()), |risk| Verdict::Unsure(risk.into()))))
            });
            search?.finish()?;
        }
        Ok(odds)
    }

    /// Plans to rule out faults in a finite roll, for an answer that would make none of its tables.
    pub fn checked(&self) -> Result<Prepared<()>, Error> {
        if self.dice.is_endless() || !self.dice.needs_tables() || !may_fault(self.dice.tree()) {
            return Ok(Prepared::ready(()));
        }
        Ok(self.first_level()?.true_shape(self.source).map_ok(|_| ()))
    }

    pub fn facts(&self) -> &Facts {
        if !self.dice.has_loops() {
            return self.dice.facts();
        }
        self.cache
            .explored
            .get_or_init(|| self.lowering(Effort::first().at(beyond(0))).explored_facts(self.dice.tree()))
    }

    /// Plans `question`, which asks for many chances, in the cheaper way: from one table, or chance by
    /// chance.
    pub fn by_cheaper_source<T: 'static>(
        &self,
        question: impl Fn(&Self) -> Result<Prepared<T>, Error>,
    ) -> Result<Prepared<T>, Error> {
        let (table, asking) =
            (self.first_level()?.whole_table(), |source| question(&Self { source, ..self.clone() }));
        let Some(table) = table else { return asking(ChanceSource::OneByOne { rival: None }) };
        let tabled = table.and(asking(ChanceSource::FromTable)?).map_ok(|((), answer)| answer);
        if tabled.cost.nanos < QUICK_NANOS {
            return Ok(tabled);
        }
        let one_by_one = asking(ChanceSource::OneByOne { rival: Some(tabled.cost) })?;
        Ok(tabled.or(one_by_one))
    }

    pub fn first_level(&self) -> Result<Arc<Level>, Error> {
        self.level(Effort::first())
    }

    /// A level of at least this `effort`, from the cache if possible.
    pub fn level(&self, effort: Effort) -> Result<Arc<Level>, Error> {
        if let Some(level) = self.kept_level(effort) {
            return Ok(level);
        }
        let level = Arc::new(Level::new(&self.dice, self.lowering(effort), self.choice)?);
        let mut levels = self.levels();
        levels.retain(|older| !level.serves(older.effort()));
        levels.push(level.clone());
        Ok(level)
    }

    fn kept_level(&self, effort: Effort) -> Option<Arc<Level>> {
        self.levels().iter().find(|level| level.serves(effort)).cloned()
    }

    fn levels(&self) -> MutexGuard<'_, Vec<Arc<Level>>> {
        self.cache.levels.lock().expect("nothing panics under this lock")
    }

    fn lowering(&self, Effort { depth, arithmetic }: Effort) -> Lowering {
        Lowering::new(
            self.budget.clone(),
            arithmetic,
            depth,
            self.dice.has_counts(),
            self.cache.store.clone(),
        )
    }

    /// The arithmetic for exact answers: residues if there is a modulus, and otherwise whole numbers.
    pub fn whole_arithmetic(&self) -> Arithmetic {
        self.modulus.map_or(Arithmetic::Exact, Arithmetic::Residue)
    }

    /// How many of the rolls in doubt in `shape` have their sum in `sums`.
    pub fn overlap(&self, shape: Shape, sums: Extent) -> Overlap {
        match shape.doubt.and_then(|doubt| self.facts().possible(doubt)) {
            Some(doubt) if sums.contains(doubt) => Overlap::All,
            Some(doubt) if doubt.overlap(sums).and_then(|shared| self.facts().possible(shared)).is_some() => {
                Overlap::Unknown
            }
            _ => Overlap::None,
        }
    }

    /// Searches for roughly the least `depth(n)` at which the roll's predicted shape `is_enough`. The search
    /// uses dry runs, which make only small tables. They do explore loops, so it gives up once that gets slow.
    pub fn least_depth(&self, depth: fn(i128) -> Depth, is_enough: impl Fn(Shape) -> bool) -> Option<Depth> {
        const GROWTH: i128 = 4;
        const HALVINGS: usize = 6;
        // A dry run may take this long, plus this many times what the shallowest one took.
        const DRY_NANOS: f64 = 100e6;
        const SLOWDOWN: f64 = 20.0;
        let passes = |size: i128| {
            Some(is_enough(
                self.lowering(Effort::first().at(depth(size))).dry().lower(self.dice.tree()).ok()?.shape(),
            ))
        };
        let (before, mut high) = (self.budget.spent().nanos, GROWTH);
        let mut is_found = !self.dice.is_endless() || passes(high)?;
        let allowance = DRY_NANOS + SLOWDOWN * (self.budget.spent().nanos - before);
        while !is_found {
            high = Some(high * GROWTH).filter(|&higher| higher < i64::MAX.into())?;
            is_found = self.budget.within(allowance, || passes(high))?;
        }
        let mut low = high / GROWTH;
        for _ in 0..if high > GROWTH * GROWTH { HALVINGS } else { 0 } {
            let middle = low.midpoint(high);
            if passes(middle) == Some(true) { high = middle } else { low = middle }
        }
        Some(depth(high))
    }
}

/// The bits of relative precision that are needed to round a chance to `digits` digits, with guard digits.
pub fn bits_for(digits: usize) -> f64 {
    (digits + FIRST_GUARD_DIGITS) as f64 * LOG2_10
}

/// The depth at which the doubt's chance is about 2^−`bits`.
pub fn negligible(bits: i128) -> Depth {
    Depth::Negligible { bits: bits as f64 }
}

/// The depth at which explosions and loops are followed until they add more than `reach`.
pub fn beyond(reach: i128) -> Depth {
    Depth::Beyond { reach }
}

pub fn undecided(question: &str) -> Error {
    Error::undecided(question, Cause::Endless)
}
