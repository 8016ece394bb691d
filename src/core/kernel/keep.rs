//! Keeping the best k of n dice, without enumerating rolls.
//!
//! Fix v, the worst kept face, and j < k, the number of dice that beat it. Those j are a pool over
//! the better faces, with polynomial B(v). Of the other m = n − j, which show v or worse, at most
//! r = n − k may show worse; let that happen in G(v, m) ways. Then
//!
//! ```text
//! P = sum over j and v of  C(n, j) · G(v, n − j) · x^((k − j) v) · B(v)^j
//! ```
//!
//! A run of faces is two terms over 1 − x, so B(v)^j is a short polynomial over (1 − x)^j, and
//! Horner's rule over j pays all those divisions with k prefix sums.
//!
//! Cost for a fair die with f faces: about f · k² small multiplications and as many additions.

use num_bigint::{BigInt, BigUint};
use num_traits::Pow;

use super::recurrence::sparse;
use crate::core::arith::binomial::binomial;
use crate::core::arith::polynomial::{Monomial, Polynomial};
use crate::core::model::die::Die;
use crate::core::model::pool::{End, Keep};
use crate::core::progress::Progress;

/// The counts by the sum of the kept faces, as far as `last`.
pub fn polynomial(die: &Die, rolled: u64, keep: Keep, last: u128, progress: &Progress) -> Polynomial {
    let differenced = die.is_shorter_differenced();
    let dropped = rolled - keep.count;
    let mut faces = worst_kept_faces(die, keep, dropped, last);
    let mut choices_of_dropped = BigUint::ONE;
    let mut choices_of_better = binomial(rolled.into(), keep.count - 1);
    let mut sum = Polynomial::default();
    for better in (0..keep.count).rev() {
        for (done, face) in faces.iter_mut().enumerate() {
            face.add_die(&choices_of_dropped);
            let shift = u128::from(keep.count - better) * face.value as u128;
            if shift <= last {
                let ways = BigInt::from(&choices_of_better * &face.ways);
                let better_faces = die.within(face.beaten_by(keep.end)).polynomial(1, differenced);
                sum.extend(sparse::scaled_power(Monomial::new(shift, ways), &better_faces, better, last));
            }
            let steps = |dice: u64| u128::from(dice) * u128::from(die.value_count());
            progress.report(steps(keep.count - 1 - better) + done as u128, steps(keep.count));
        }
        if differenced && better > 0 {
            sum = sum.partial_sums(last);
        }
        let others = rolled - better;
        choices_of_dropped = choices_of_dropped * others / (others - dropped);
        choices_of_better = choices_of_better * better / (others + 1);
    }
    sum
}

/// One value of v, with G(v, m) as m grows from r.
struct WorstKept {
    value: i64,
    /// e: the weight of v.
    equal: BigUint,
    /// e + w, where w is the weight of the worse faces.
    equal_or_worse: BigUint,
    /// G(v, m).
    ways: BigUint,
    /// w^(r + 1) · e^(m − r).
    one_too_many: BigUint,
}

impl WorstKept {
    /// G(v, m + 1) = (e + w) · G(v, m) − C(m, r) · w^(r + 1) · e^(m − r): the new die may show
    /// anything, unless it is the (r + 1)th that is worse.
    fn add_die(&mut self, choices_of_dropped: &BigUint) {
        self.ways = &self.ways * &self.equal_or_worse - choices_of_dropped * &self.one_too_many;
        self.one_too_many *= &self.equal;
    }

    fn beaten_by(&self, best: End) -> std::ops::RangeInclusive<i64> {
        match best {
            End::Highest => self.value + 1..=i64::MAX,
            End::Lowest => 0..=self.value - 1,
        }
    }
}

/// Every v that can be part of a sum up to `last`, at m = r.
fn worst_kept_faces(die: &Die, keep: Keep, dropped: u64, last: u128) -> Vec<WorstKept> {
    let total = die.weight();
    let mut below = BigUint::ZERO;
    let mut faces = Vec::new();
    for run in die.up_to(last).runs() {
        for value in run.first..=run.last {
            let worse = match keep.end {
                End::Highest => below.clone(),
                End::Lowest => &total - &below - &run.weight,
            };
            let equal_or_worse = &worse + &run.weight;
            let (ways, one_too_many) = (Pow::pow(&equal_or_worse, dropped), Pow::pow(worse, dropped + 1));
            faces.push(WorstKept { value, equal: run.weight.clone(), equal_or_worse, ways, one_too_many });
            below += &run.weight;
        }
    }
    faces
}
