//! Keeping one die of n. The best is v or worse just when all of them are, so a window of faces holds
//!
//! ```text
//! W(its best face or worse)^n − W(worse than its worst face)^n
//! ```
//!
//! rolls, where W is the weight of those faces. Cost: two powers.

use num_bigint::BigUint;

use crate::core::arith::natural::Natural;
use crate::core::arith::powers::{Power, Powers, log2};
use crate::core::arith::tally::Tally;
use crate::core::cost::{Cost, Plan, units};
use crate::core::kernel::Task;
use crate::core::model::pool::End;

/// A power under a modulus, and looking through one run of the die.
const MODULAR_POWER_NANOS: f64 = 4e3;
const RUN_NANOS: f64 = 100.0;

pub fn plan(task: &Task) -> Option<Plan<Natural>> {
    let roll = task.model.kept_roll().filter(|roll| roll.keep.count == 1)?;
    let (first, last, modulus) = (task.window.first as i64, task.window.last as i64, task.modulus);
    let all_in = |faces| {
        let (base, exponent): (BigUint, _) = (roll.die.within(faces).weight(), roll.rolled.into());
        let power = match modulus {
            Some(_) => Cost::time(MODULAR_POWER_NANOS),
            None => units::power_digits(exponent as f64 * log2(&base).max(0.0) / 64.0),
        };
        let rolls = Powers::from_iter([Power { base, exponent }]);
        Plan::new(power + Cost::time(RUN_NANOS * roll.die.runs().len() as f64), move |_| match modulus {
            Some(modulus) => rolls.reduce(modulus.get()).into(),
            None => rolls.digits().to_natural(),
        })
    };
    let (or_worse, worse) = match roll.keep.end {
        End::Highest => (all_in(0..=last), all_in(0..=first - 1)),
        End::Lowest => (all_in(first..=i64::MAX), all_in(last + 1..=i64::MAX)),
    };
    Some(or_worse.zip(worse, move |or_worse, worse| Tally::difference(or_worse, &worse, modulus)))
}
