//! Views a pool as a power of one base polynomial: that of its die, or of one roll if it has a keep.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::Task;
use crate::core::arith::{Modulus, Monomial, Polynomial, Ring};
use crate::core::cost::{Cost, Plan, most_sums_of, units};
use crate::core::model::{Model, Pool, Spelling, Window};

pub struct Operand {
    pub pool: Pool,
    /// The counts of one roll by the sum of its kept faces, if the pool drops dice.
    kept_roll: Option<Polynomial>,
}

/// What the cost of counting a roll depends on.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PriceKey {
    roll: Pool,
    last: u128,
    modulus: Option<Modulus>,
}

/// A cache of the costs of counting rolls with a keep. Many kernels ask for the same rolls from both ends,
/// and planning them each time would take longer than counting them.
#[derive(Clone, Default)]
pub struct KeptPrices(Arc<Mutex<BTreeMap<PriceKey, Cost>>>);

impl KeptPrices {
    fn get_or(&self, key: PriceKey, price: impl FnOnce() -> Cost) -> Cost {
        let prices = || self.0.lock().expect("nothing panics under this lock");
        let known = prices().get(&key).copied();
        let cost = known.unwrap_or_else(price);
        prices().insert(key, cost);
        cost
    }
}

/// Plans the operands of the task's pools, which counts each roll with a keep up to the end of the window.
/// `None` if the task is just one such roll, which the kernels in [`super::keep`] handle.
pub fn plan(task: &Task) -> Option<Plan<Vec<Operand>>> {
    if task.model.kept_roll().is_some() {
        return None;
    }
    let count = |pool: &Pool| {
        let roll = task.about(one_roll(pool));
        let roll = roll.within(Window::up_to(roll.window.last.min(task.window.last / pool.step)));
        let key =
            PriceKey { roll: roll.model.pools()[0].clone(), last: roll.window.last, modulus: task.modulus };
        let counting = task.kept_prices.get_or(key, || roll.stream().cost.read_whole());
        let term = units::conversion(roll.words()).nanos + units::SPARSE_TERM;
        let holding = Cost::new(roll.most_sums() * term, roll.most_sums() * units::term_bytes(roll.words()));
        Plan::new(counting + holding, move |progress| roll.stream().run(progress).into_polynomial())
    };
    let model = task.model.clone();
    let kept_rolls = Plan::all(model.pools().iter().filter(|pool| pool.keep.is_some()).map(count));
    Some(kept_rolls.map(Cost::default(), move |rolls| {
        let mut rolls = rolls.into_iter();
        let operand =
            |pool: &Pool| Operand { pool: pool.clone(), kept_roll: pool.keep.and_then(|_| rolls.next()) };
        model.pools().iter().map(operand).collect()
    }))
}

/// The base of `pool`: one die, or one roll with its keep.
pub fn base(pool: &Pool) -> Pool {
    Pool { count: if pool.keep.is_some() { pool.count } else { 1 }, times: 1, ..pool.clone() }
}

/// The base of `pool` as a model of its own, with a step of 1.
pub fn one_roll(pool: &Pool) -> Model {
    Model::of_pools(vec![Pool { step: 1, ..base(pool) }])
}

/// An upper bound on the number of terms in the base polynomial, up to the index `last`.
pub fn base_terms(pool: &Pool, last: u128) -> f64 {
    most_sums_of(&base(pool), last)
}

/// The power of the base that gives `pool`.
pub fn exponent(pool: &Pool) -> u64 {
    if pool.keep.is_some() { pool.times } else { pool.count }
}

impl Operand {
    /// The base polynomial in x^`step`, up to x^`last`.
    pub fn base(&self, step: u128, last: u128) -> Polynomial {
        match &self.kept_roll {
            None => self.pool.die.up_to(last / step).polynomial(step, Spelling::Plain),
            Some(roll) => roll.terms().map(|(face, ways)| Monomial::new(face * step, ways.clone())).collect(),
        }
    }

    /// The coefficients of the base polynomial, up to x^`last`.
    pub fn dense_base<R: Ring>(&self, ring: &R, last: u128) -> Vec<R::Element> {
        let mut cells = vec![R::Element::default(); base(&self.pool).reach().min(last) as usize + 1];
        for (&face, ways) in self.base(1, last).terms().take_while(|&(&face, _)| face <= last) {
            cells[face as usize] = ring.lift(ways.magnitude());
        }
        cells
    }
}
