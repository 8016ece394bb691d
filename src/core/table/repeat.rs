//! The sum of a rolled number of dice, by Horner's rule.
//!
//! If k dice are rolled in u(k) ways, up to m of them, and the die is P over a total of w, then
//!
//! ```text
//! w^m · sum over k of u(k) (P/w)^k = (... (u(m) P + u(m − 1) w) P + u(m − 2) w²) P + ...
//! ```
//!
//! Cost: m products with P, each two additions for every sum and run of faces.

use std::collections::VecDeque;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::Pow;

use super::Evaluator;
use super::extent::Extent;
use super::faces::{self, face};
use super::outcome::Table;
use super::work::Size;
use crate::core::arith::binomial::multisets;
use crate::core::arith::powers::log2;
use crate::core::cost::{Cost, units};
use crate::core::error::Error;
use crate::core::model::Model;
use crate::core::model::die::{Die, Run};

/// Counting each number of dice by itself pays only if no more than one sum in so many is reachable.
const SPARSENESS: f64 = 50.0;

impl Evaluator<'_> {
    /// The left side of the formula, where u is `counts`, P is `die` and w is `total`. None if
    /// either die has no faces.
    pub(super) fn repeat(
        &mut self,
        counts: &Die,
        die: &Die,
        total: &BigUint,
    ) -> Result<Option<Model>, Error> {
        let (Some(numbers), Some(faces)) = (faces::extent(counts), faces::extent(die)) else {
            return Ok(None);
        };
        let (most, die_words, count_words) =
            (numbers.high as f64, log2(total) / 64.0, log2(&counts.weight()) / 64.0);
        let (extent, words) = (numbers * faces, most * die_words + count_words);
        let step = units::product(words, die_words.max(count_words)) + words * units::WORD_DIVISION;
        let scales = Cost::time(counts.value_count() as f64 * step + units::product_tree(words));

        let width = extent.hull(Extent::at(0)).len();
        let reachable = multisets(most, die.value_count() as f64 + 1.0).min(most * most * faces.len());
        if faces.value().is_none() && width < SPARSENESS * reachable {
            let runs = if die.is_fair() { 0.0 } else { die.runs().len() as f64 };
            let sum =
                2.0 * units::addition(0.7 * words) + 3.0 * runs * units::product(0.7 * words, die_words);
            let (cost, size) =
                (Cost::time(most * width / 2.0 * sum) + scales, Size::new(extent, width, words));
            let table = self.work.step(cost, size, || Table::exact(horner(counts, die, total)))?;
            return Ok(Model::pool(1, table.die, None));
        }

        let size = Size::new(numbers, counts.value_count() as f64, words);
        let numbers =
            self.work.step(scales, size, || Table::exact(by_number(counts, &die.weight(), total)))?;
        if let Some(value) = faces.value() {
            return Ok(Model::pool(1, numbers.die, None).and_then(|model| model.times(value)));
        }
        // Each number's weight is a multiple of its dice's total, so the mixture's excess divides out.
        let rolled = |_: &mut Self, count: Extent| Ok(Table::exact(die.clone()).rolled(count.low as u64));
        let sums = self.mix(numbers.clone().into(), rolled)?;
        let sums = self.table(sums)?;
        let excess = (&sums.total / &numbers.total).max(BigUint::ONE);
        let runs = sums.die.runs().iter().map(|run| Run { weight: run.weight.div_ceil(&excess), ..*run });
        Ok(Model::pool(1, runs.collect(), None))
    }
}

/// Weighs each k by u(k) · weight^k · total^(m − k).
fn by_number(counts: &Die, weight: &BigUint, total: &BigUint) -> Die {
    let mut scale = Pow::pow(total, counts.highest() as u64);
    let mut reached = 0;
    let weigh = |(count, ways): (i64, &BigUint)| {
        let more = (count - std::mem::replace(&mut reached, count)) as u64;
        scale = &scale / Pow::pow(total, more) * Pow::pow(weight, more);
        face(count, &scale * ways)
    };
    faces::values(counts).map(weigh).collect()
}

fn horner(counts: &Die, die: &Die, total: &BigUint) -> Die {
    let lowest_face = die.runs()[0].first;
    let mut counts = faces::values(counts).rev().peekable();
    let most = counts.peek().map_or(0, |&(count, _)| count);
    let (mut sums, mut lowest_sum) = (VecDeque::new(), 0);
    let mut scale = BigUint::ONE;
    for count in (0..=most).rev() {
        if let Some((_, ways)) = counts.next_if(|&(next, _)| next == count) {
            while lowest_sum > 0 {
                sums.push_front(BigUint::ZERO);
                lowest_sum -= 1;
            }
            sums.resize(sums.len().max(1 + -lowest_sum as usize), BigUint::ZERO);
            sums[-lowest_sum as usize] += ways * &scale;
        }
        if count > 0 {
            sums.resize(sums.len() + (die.highest() - lowest_face) as usize, BigUint::ZERO);
            multiply(sums.make_contiguous(), die);
            lowest_sum += lowest_face;
            scale *= total;
        }
    }
    (lowest_sum..).zip(sums).map(|(sum, ways)| face(sum, ways)).collect()
}

/// Multiplies by the die over x^(its lowest face). A run adds a difference of two running totals.
fn multiply(sums: &mut [BigUint], die: &Die) {
    for index in 1..sums.len() {
        let (before, rest) = sums.split_at_mut(index);
        rest[0] += &before[index - 1];
    }
    if die.is_fair() {
        let faces = die.value_count() as usize;
        for index in (faces..sums.len()).rev() {
            let (before, rest) = sums.split_at_mut(index);
            rest[0] -= &before[index - faces];
        }
        return;
    }
    let (lowest, none) = (die.runs()[0].first, BigUint::ZERO);
    for index in (0..sums.len()).rev() {
        let total =
            |face: i64| index.checked_sub((face - lowest) as usize).map_or(&none, |index| &sums[index]);
        sums[index] =
            die.runs().iter().map(|run| (total(run.first) - total(run.last + 1)) * &run.weight).sum();
    }
}
