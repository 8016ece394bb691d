//! Prices each step before it is taken.
//!
//! A step's price is known only once the tables before it are, and those may be much work. So an
//! evaluation is rehearsed: past a small allowance, each step gives a sketch of its table's size
//! instead of the table. What is too large is thus refused at once, and what is small is done once.

use num_bigint::BigUint;

use super::extent::Extent;
use super::faces::face;
use super::outcome::Table;
use crate::core::cost::{Cost, Limits, units};
use crate::core::error::Error;
use crate::core::model::MAX_NUMBER;
use crate::core::model::die::Run;

/// A table's faces are held while it is built, and again as runs.
const COPIES: f64 = 2.0;
const VALUE_LIMIT: &str = "10^18";

pub struct Budget {
    pub spent: Cost,
    limits: Limits,
    /// In nanoseconds.
    allowance: f64,
}

/// Upper bounds on a table that has yet to be made.
#[derive(Clone, Copy)]
pub struct Size {
    pub extent: Extent,
    pub values: f64,
    pub runs: f64,
    /// The length of its total.
    pub words: f64,
}

impl Budget {
    pub fn new(limits: Limits, allowance: f64) -> Self {
        Self { spent: Cost::default(), limits, allowance }
    }

    pub fn is_sketching(&self) -> bool {
        self.spent.nanos > self.allowance
    }

    pub fn charge(&mut self, cost: Cost) -> Result<(), Error> {
        self.spent = self.spent.then(cost);
        self.limits.check(Cost { first_memory: cost.first_memory, ..self.spent })
    }

    /// The table that `make` makes at this `cost`, or else a sketch of it.
    pub fn step(&mut self, cost: Cost, size: Size, make: impl FnOnce() -> Table) -> Result<Table, Error> {
        let runs = size.runs.min(size.extent.len());
        self.charge(
            cost + Cost::new(
                runs * (units::SPARSE_TERM + units::addition(size.words)),
                COPIES * runs * units::bytes(size.words),
            ),
        )?;
        check_values(size.extent)?;
        Ok(if self.is_sketching() { size.sketch() } else { make() })
    }
}

impl Size {
    /// Each value is taken to be a run of its own.
    pub fn new(extent: Extent, values: f64, words: f64) -> Self {
        Self { extent, values, runs: values, words }
    }

    fn sketch(self) -> Table {
        let (faces, values) = (self.extent.faces(), self.values.clamp(1.0, self.extent.len()));
        let weight = BigUint::ONE << (64.0 * self.words - values.log2()).max(0.0) as u64;
        let last = (faces.start() + values as i64 - 2).min(faces.end() - 1);
        let lower = Run { first: *faces.start(), last, weight: weight.clone() };
        Table::exact(
            [lower, face(*faces.end(), weight)].into_iter().filter(|run| run.first <= run.last).collect(),
        )
    }
}

pub fn check_values(extent: Extent) -> Result<(), Error> {
    if extent.magnitude() <= MAX_NUMBER.into() {
        return Ok(());
    }
    let estimate = format!("a table of values as large as {:.0e}", extent.magnitude() as f64);
    Err(Error::PastLimit { estimate, limit: VALUE_LIMIT.into() })
}

impl Error {
    /// Whether this is the limit on a table's values, which cannot be lifted.
    pub(crate) fn is_past_value_limit(&self) -> bool {
        matches!(self, Self::PastLimit { limit, .. } if limit == VALUE_LIMIT)
    }
}
