//! A roll whose value decides what is rolled next: a name, a condition or a number of dice.
//!
//! Each value has its own table. They are added up, each by its value's weight, over their least
//! common total.

use num_bigint::BigUint;
use num_integer::Integer;

use super::Evaluator;
use super::extent::Extent;
use super::faces::{self, Overlay};
use super::outcome::{Outcome, Table};
use super::work::Size;
use crate::core::cost::{Cost, units};
use crate::core::error::Error;

struct Mixture {
    faces: Overlay,
    common_total: BigUint,
    doubt: Option<Extent>,
    size: Option<Size>,
}

impl Evaluator<'_> {
    /// `branch` gives what follows each value of `decider`, and what follows its doubtful ones.
    pub(super) fn mix(
        &mut self,
        decider: Outcome,
        mut branch: impl FnMut(&mut Self, Extent) -> Result<Outcome, Error>,
    ) -> Result<Outcome, Error> {
        // One branch needs no table, so a sum stays a sum.
        if decider.extent().value().is_some() || decider.known_extent().is_none() {
            let outcome = branch(self, decider.extent())?;
            return Ok(match decider {
                Outcome::Known(rolls) => {
                    rolls.times(0).and_then(|blank| outcome.plus(Outcome::Known(blank))).expect("0 is added")
                }
                _ => outcome,
            });
        }
        let decider = self.table(decider)?;
        let mut mixture =
            Mixture { faces: Overlay::default(), common_total: BigUint::ONE, doubt: None, size: None };
        let mut follow = |evaluator: &mut Self, value: Extent, weight: &BigUint| {
            let outcome = branch(evaluator, value)?;
            let table = evaluator.table(outcome)?;
            evaluator.work.charge(mixture.cost(&table, decider.words()))?;
            mixture.grow(&table);
            if !evaluator.work.is_sketching() {
                mixture.add(&table, weight);
            }
            Ok::<(), Error>(())
        };
        if let Some(doubt) = decider.doubt {
            follow(self, doubt, &decider.doubtful_weight())?;
        }
        // The highest value is often the dearest, so it is priced first.
        for (done, (value, weight)) in faces::values(&decider.die).rev().enumerate() {
            let before = self.work.spent.nanos;
            follow(self, Extent::at(value), weight)?;
            if self.work.is_sketching() {
                let left = decider.values() - (done + 1) as f64;
                self.work.charge(Cost::time(self.work.spent.nanos - before).repeated(left))?;
                break;
            }
        }
        let size = mixture.size.unwrap_or(Size::new(Extent::at(0), 0.0, 0.0));
        let make =
            || Table::new(mixture.faces.into_die(), mixture.common_total * &decider.total, mixture.doubt);
        Ok(self
            .work
            .step(Cost::default(), Size { words: size.words + decider.words(), ..size }, make)?
            .into())
    }
}

impl Mixture {
    fn cost(&self, branch: &Table, weight_words: f64) -> Cost {
        let words = branch.words().max(self.common_total.bits() as f64 / 64.0) + weight_words;
        let run = 2.0 * (units::SPARSE_TERM + units::addition(words))
            + units::product(branch.words(), words - branch.words());
        Cost::new((branch.runs() + 1.0) * run, self.faces.len() as f64 * units::term_bytes(words))
    }

    fn grow(&mut self, branch: &Table) {
        let Some(extent) = branch.known_extent() else {
            return;
        };
        let words = branch.words().max(self.common_total.bits() as f64 / 64.0);
        let runs = self.faces.len() as f64 + branch.runs();
        let values = runs.max(branch.values()).max(self.size.map_or(0.0, |size| size.values));
        self.size =
            Some(Size { extent: extent.hull(self.size.map(|size| size.extent)), values, runs, words });
    }

    fn add(&mut self, branch: &Table, weight: &BigUint) {
        let (mut share, rest) = self.common_total.div_rem(&branch.total);
        if rest != BigUint::ZERO {
            let missing = &branch.total / (&branch.total % &rest).gcd(&rest);
            self.common_total *= &missing;
            self.faces.scale(missing);
            share = &self.common_total / &branch.total;
        }
        self.faces.add_die(&branch.die, &(share * weight));
        self.doubt = Extent::hull_of([self.doubt, branch.doubt]);
    }
}
