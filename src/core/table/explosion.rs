//! Exploding dice, followed to a depth.
//!
//! Let S be the faces that stop a die and E those that explode, over a total of w. A pool of n dice
//! shows n faces of S, and k of E in C(n + k − 1, k) orders:
//!
//! ```text
//! (S / (w − E))^n = (S/w)^n · sum over k of C(n + k − 1, k) (E/w)^k
//! ```
//!
//! So it is a plain pool plus a rolled number of dice. Rolls with k past the depth are in doubt.

use num_bigint::BigUint;

use super::extent::{Extent, OPEN};
use super::faces::{self, Overlay, face};
use super::outcome::{Outcome, Partial, Table};
use super::roll::Successes;
use super::work::Size;
use super::{Evaluator, Stop, fault};
use crate::core::arith::powers::{Power, log2};
use crate::core::cost::{Cost, binomial_words, units};
use crate::core::error::Error;
use crate::core::model::Model;
use crate::core::model::die::Die;
use crate::core::notation::syntax::{Explosion, Extra, Roll};

/// Few pools explode so many standard deviations more often than their mean.
const AMPLE_DEVIATIONS: f64 = 8.0;

/// A die that explodes. Its faces are what they score.
pub struct Exploding {
    pub whole: Table,
    /// S.
    pub stopping: Die,
    /// E.
    pub again: Die,
}

impl<'a> Evaluator<'a> {
    pub(super) fn exploding(
        &mut self,
        roll: &Roll,
        explosion: &'a Explosion,
        die: Table,
        successes: Option<Successes>,
    ) -> Result<Exploding, Stop> {
        let matching = match &explosion.test {
            Some(test) => self.matching(test)?,
            None if die.known_extent().is_some_and(|known| known.high == die.extent().high) => {
                Extent::at(die.die.highest())
            }
            None if die.extent().high < OPEN
                || self.scope.iter().any(|name| name.value.known_extent().is_none()) =>
            {
                return Err(Stop::InDoubt);
            }
            None => {
                return Err(fault(
                    &roll.count,
                    "this die has no highest face; say which faces explode, as in !>=10",
                )
                .into());
            }
        };
        if explosion.extra != Extra::Once && matching.contains(die.extent()) {
            return Err(fault(&roll.count, "every face of this die explodes, so it never ends").into());
        }
        let (stopping, again) = (die.die.without(&matching.faces()), die.die.within(matching.faces()));
        Ok(match successes {
            None => Exploding { whole: die, stopping, again },
            // Scores do not tell whether a doubtful face explodes, so it stays in doubt.
            Some(score) => {
                let whole = Table {
                    die: score.of(&die.die),
                    doubt: die.doubt.map(|doubt| score.extent(doubt)),
                    ..die
                };
                Exploding { whole, stopping: score.of(&stopping), again: score.of(&again) }
            }
        })
    }

    pub(super) fn explode(&mut self, die: &Exploding, count: u64) -> Result<Outcome, Error> {
        // An explosion that adds nothing is a reroll, and leaves no doubt.
        let again = die.again.without(&(0..=0));
        let total = &die.whole.total - die.again.within(0..=0).weight();
        let (Some(extra), 1..) = (faces::extent(&again), count) else {
            let doubt = die.whole.doubt.map(|doubt| doubt + Extent::at_least(0) * die.whole.extent());
            return Ok(Table { die: die.stopping.clone(), total, doubt }.rolled(count));
        };
        let depth = self.depth;
        // k has the mean n·e/s and the variance n·e·w/s², where e and s are the weights of E and S.
        let odds = (log2(&again.weight()) - log2(&(&total - again.weight()))).exp2();
        let mean = count as f64 * odds;
        if mean > depth as f64 {
            self.notes.ample_depth = self
                .notes
                .ample_depth
                .max(Some((mean + AMPLE_DEVIATIONS * (mean * (1.0 + odds)).sqrt()) as u64));
        }
        let deeper = faces::extent(&die.stopping)
            .map(|stops| stops * Extent::at(count) + Extent::at_least(depth + 1) * extra);
        let doubtful_face =
            die.whole.doubt.map(|doubt| doubt + Extent::at_least(count - 1) * die.whole.extent());
        let doubt = Extent::hull_of([deeper, doubtful_face]).unwrap_or(Extent::ALL);

        let words = binomial_words(depth as f64, count as f64);
        let size = Size::new(Extent::new(0, depth.into()), depth as f64 + 1.0, words);
        let orders =
            self.work.step(Cost::time(size.runs * 2.0 * units::product(words, 4.0)), size, || {
                let mut ways = BigUint::ONE;
                let next = |extra: u64| {
                    let more = &ways * (count + extra) / (extra + 1);
                    face(extra as i64, std::mem::replace(&mut ways, more))
                };
                Table::exact((0..=depth).map(next).collect())
            })?;
        let extras = self.repeat(&orders.die, &again, &total)?;
        let Some(known) = Model::pool(count, die.stopping.clone(), None)
            .zip(extras)
            .and_then(|(stops, extras)| stops.plus(extras))
        else {
            return Ok(Outcome::unknown(Extent::at_least(count) * die.whole.extent()));
        };
        let total = vec![Power { base: total, exponent: u128::from(count + depth) }];
        Ok(Outcome::Partial(Partial {
            known: Some(known),
            total,
            doubt,
            keeps_stride: doubtful_face.is_none(),
        }))
    }

    /// S · w + E · (S + E), over w².
    pub(super) fn explode_once(&mut self, die: Exploding) -> Result<Table, Error> {
        let Exploding { whole, stopping, again } = die;
        let mut faces = Overlay::default();
        faces.add_die(&stopping, &whole.total);
        let [first, second] = [again, whole.die.clone()].map(|die| Model::pool(1, die, None));
        if let Some(both) = first.zip(second).and_then(|(first, second)| first.plus(second)) {
            faces.add_die(&self.table(Outcome::Known(both))?.die, &BigUint::ONE);
        }
        let doubt = whole.doubt.map(|doubt| doubt.hull(doubt + whole.extent()));
        Ok(Table::new(faces.into_die(), &whole.total * &whole.total, doubt))
    }
}
