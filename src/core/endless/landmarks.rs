//! Sums that stand out: the ends, the mode, percentiles, and where a list of rows may stop.

use std::sync::Arc;

use num_bigint::BigUint;
use num_integer::Integer;

use super::{Endless, Followed, Verdict, digits_lacking};
use crate::core::arith::enclosure::Enclose;
use crate::core::arith::rounding::Scaled;
use crate::core::error::Error;
use crate::core::model::die::Die;
use crate::core::model::{MAX_NUMBER, Model};
use crate::core::table::Aim;
use crate::core::table::extent::{Extent, OPEN};
use crate::core::table::faces;
use crate::core::table::outcome::Table;

/// A list of rows leaves out less than one part in this of what was asked for, at each open end.
const LEFT_OUT: u64 = 2_000_000_000;
/// Two chances that agree to so many digits are taken for a tie.
const TIE_DIGITS: f64 = 106.0;
/// A percentile is sought by bounds only once the doubt is so many digits below its chance.
const PERCENTILE_DIGITS: f64 = 6.0;

impl Endless {
    /// From the smallest sum to the largest; either may be open.
    pub fn ends(&self) -> Result<Extent, Error> {
        Ok(Extent::new(-self.highest(|extent| -extent)?, self.highest(|extent| extent)?))
    }

    /// The upper end, once every extent is `turned`.
    fn highest(&self, turned: fn(Extent) -> Extent) -> Result<i128, Error> {
        // Where a greater depth would be long work, a lesser one shows whether the end rises.
        let (deepest, mut before) = (self.deepest(), None);
        if deepest.is_past_patience() && deepest.doubt.is_some_and(|doubt| turned(doubt).high == OPEN) {
            let lesser = Followed::new(
                &self.expression,
                self.outline,
                deepest.depth.div_ceil(2),
                Aim::Bounds,
                self.limits,
            )?;
            before = lesser.outcome.known_extent().map(|known| turned(known).high);
        }
        self.decide("the smallest or the largest sum", |followed| {
            let Some(known) = followed.outcome.known_extent().map(|known| turned(known).high) else {
                return Ok(Verdict::Lacks(0.0));
            };
            let doubt = followed.doubt.map_or(known, |doubt| turned(doubt).high);
            let has_risen = before.replace(known).is_some_and(|before| before < known);
            Ok(match doubt {
                _ if doubt <= known => Verdict::Found(known),
                OPEN if has_risen => Verdict::Found(OPEN),
                OPEN => Verdict::MayLack(0.0),
                _ => Verdict::MayLack(doubt.abs_diff(known) as f64),
            })
        })
    }

    /// The smallest of the most likely sums.
    pub fn mode(&self) -> Result<i128, Error> {
        self.decide_by_table("the mode", |_, table| {
            let runs = table.die.runs();
            let Some(best) = runs.iter().rev().max_by_key(|run| &run.weight) else {
                return Ok(Verdict::Lacks(0.0));
            };
            let (doubtful, doubt) = (table.doubtful_weight(), table.doubt.map(Extent::faces));
            let lack = |digits| digits_lacking(&doubtful, &best.weight, digits);
            // The first sum that the doubtful rolls could make a rival of the best.
            let rival = runs.iter().filter(|run| &run.weight + &doubtful >= best.weight).find_map(|run| {
                let doubt = doubt.as_ref()?;
                (run.first.max(*doubt.start())..=run.last.min(*doubt.end())).find(|&sum| sum != best.first)
            });
            Ok(match rival {
                _ if doubtful >= best.weight => Verdict::Lacks(lack(1.0)),
                None => Verdict::Found(best.first.into()),
                Some(rival) if lack(TIE_DIGITS) <= 0.0 => Verdict::Found(rival.min(best.first).into()),
                // Most rivals are soon beaten, so the depth of a tie is not aimed for.
                Some(_) => Verdict::Lacks(0.0),
            })
        })
    }

    /// The smallest sum whose chance of "at most" reaches `numerator` / `denominator`. For a chance of 1
    /// that is the upper end, which may be open.
    pub fn percentile(&self, numerator: &BigUint, denominator: &BigUint) -> Result<i128, Error> {
        if numerator == denominator {
            return self.highest(|extent| extent);
        }
        let (followed, Extent { mut low, mut high }) =
            self.decide_by_table("the percentile", |followed, table| {
                let (needed, doubtful) =
                    ((&table.total * numerator).div_ceil(denominator), table.doubtful_weight());
                let lack = digits_lacking(
                    &doubtful,
                    (&needed).min(&(&table.total - &needed + 1u8)),
                    PERCENTILE_DIGITS,
                );
                let latest = reaching(&table.die, &needed);
                let earliest = match table.doubt {
                    Some(doubt) if latest.is_none_or(|latest| doubt.low < latest) => {
                        (lack <= 0.0).then(|| reaching(&table.die, &(needed - doubtful))).flatten()
                    }
                    _ => latest,
                };
                Ok(earliest.zip(latest).map_or(Verdict::Lacks(lack), |(low, high)| {
                    Verdict::Found((followed.clone(), Extent::new(low, high)))
                }))
            })?;
        let level = Scaled::new(numerator.clone(), denominator.clone());
        while low < high {
            let sums = Extent::new(-OPEN, low + (high - low) / 2);
            let chance = self.chance(sums, followed.clone(), self.count(&followed, sums)?);
            if chance.compare(&level)?.is_ge() { high = sums.high } else { low = sums.high + 1 }
        }
        Ok(low)
    }

    /// `sums`, without what lies beyond the ends, and with any open end cut off where little is left.
    pub fn closed(&self, sums: Extent) -> Result<Option<Extent>, Error> {
        let Some(sums) = sums.overlap(self.outline.extent) else {
            return Ok(None);
        };
        if sums.magnitude() < OPEN {
            return Ok(Some(sums));
        }
        self.decide_by_table("whether any of these sums can be rolled", |followed, table| {
            let (selected, doubtful) = (table.die.within(sums.faces()), table.doubtful_weight());
            let doubt = table.doubt.and_then(|doubt| doubt.overlap(sums));
            let Some(known) = faces::extent(&selected) else {
                let lack = followed.recession_lacking(sums).unwrap_or(followed.spread_lacking(sums));
                return Ok(if doubt.is_none() { Verdict::Found(None) } else { Verdict::MayLack(lack) });
            };
            let (Some(doubt), weight) = (doubt, selected.weight()) else {
                return Ok(Verdict::Found(Some(known)));
            };
            let lack = digits_lacking(&(&doubtful * LEFT_OUT), &weight, 0.3);
            if lack > 0.0 {
                return Ok(Verdict::Lacks(lack));
            }
            let needed = &weight + doubtful + 1u8 - &weight / LEFT_OUT;
            let end = |die: &Die, doubt: i128, known: i128| {
                if doubt < OPEN { doubt.max(known) } else { reaching(die, &needed).unwrap_or(known) }
            };
            let low = -end(&faces::negated(&selected), -doubt.low, -known.low);
            Ok(Verdict::Found(Some(Extent::new(low, end(&selected, doubt.high, known.high)))))
        })
    }

    /// Holds those of `sums` that can be rolled.
    pub fn reach(&self, followed: &Followed, sums: Extent) -> Option<Extent> {
        Extent::hull_of([followed.outcome.known_extent(), followed.doubt])?.overlap(sums)
    }

    /// A die with the true chances up to `highest`, and all the rest on the next sum. Or else one
    /// that shows a sum of 0 or less, as these dice do.
    pub fn capped(&self, highest: i128) -> Result<Model, Error> {
        let highest = highest.max(0);
        self.decide(super::FRACTION, |followed| {
            let sums = Extent::new(-OPEN, highest);
            if let Some(lowest) =
                followed.outcome.known_extent().map(|known| known.low).filter(|&lowest| lowest <= 0)
            {
                return Ok(Verdict::Found(Model::constant(lowest)));
            } else if followed.doubtful_sums(sums) > 0 {
                return Ok(Verdict::Recedes(followed.recession_lacking(sums).unwrap_or(0.0)));
            }
            let table = self.table(followed)?;
            let die = table.die.within(sums.faces());
            let rest = faces::face(highest.min(MAX_NUMBER.into()) as i64 + 1, &table.total - die.weight());
            let die = die.runs().iter().cloned().chain([rest]).collect();
            Ok(Verdict::Found(Model::pool(1, faces::reduced(&die), None).expect("its weight is the total")))
        })
    }

    /// Up to `most` of `sums` that are known to be rolled, from the lowest. A sum that bounds cannot
    /// tell from an impossible one is left out.
    pub fn first_reached(&self, sums: Extent, most: usize) -> Result<(Arc<Followed>, Vec<i128>), Error> {
        let followed =
            match self.listable(Extent::new(sums.low, sums.high.min(sums.low + most as i128)), Some(0)) {
                Err(Error::Undecided { .. }) => self.deepest(),
                followed => followed?,
            };
        let reached = self.table(&followed)?.die.within(sums.faces());
        let reached = faces::values(&reached).take(most).map(|(sum, _)| sum.into()).collect();
        Ok((followed, reached))
    }

    /// A depth at which it is known which of `sums` can be rolled, and at which their chances are
    /// known to about so many `digits`, or else exactly.
    pub fn listable(&self, sums: Extent, digits: Option<usize>) -> Result<Arc<Followed>, Error> {
        let mut before = None;
        self.decide(
            if digits.is_some() { "which of these sums can be rolled" } else { super::FRACTION },
            |followed| {
                if followed.doubtful_sums(sums) == 0 {
                    return Ok(Verdict::Found(followed.clone()));
                }
                // A doubt that recedes needs no table.
                if let Some(lack) = followed
                    .recession_lacking(sums)
                    .filter(|&lack| before.replace(lack).is_none_or(|before| lack < before))
                {
                    return Ok(Verdict::Recedes(lack));
                }
                let (Some(digits), Some(doubt)) =
                    (digits, followed.doubt.and_then(|doubt| doubt.overlap(sums)))
                else {
                    return Ok(Verdict::MayLack(before.unwrap_or(0.0)));
                };
                let lack = followed
                    .spread_lacking(Extent::at(doubt.low))
                    .max(followed.spread_lacking(Extent::at(doubt.high)));
                if followed.notes.ample_depth.is_some() {
                    return Ok(Verdict::Lacks(0.0));
                }
                let Table { die, .. } = self.table(followed)?;
                let reached = die.within(doubt.faces());
                let least = reached.runs().iter().map(|run| &run.weight).min();
                Ok(
                    match least.filter(|_| u128::from(reached.value_count()) == followed.doubtful_sums(sums))
                    {
                        None => Verdict::MayLack(lack),
                        Some(least) => {
                            match digits_lacking(&self.weights(followed)?.doubtful, least, digits as f64) {
                                ..=0.0 => Verdict::Found(followed.clone()),
                                lack => Verdict::Lacks(lack),
                            }
                        }
                    },
                )
            },
        )
    }
}

/// The first face at which the running total reaches `weight`, which is not 0.
fn reaching(die: &Die, weight: &BigUint) -> Option<i128> {
    let mut left = weight.clone();
    for run in die.runs() {
        let whole = &run.weight * run.len();
        if left <= whole {
            return Some(i128::from(run.first) + i128::try_from(left.div_ceil(&run.weight)).ok()? - 1);
        }
        left -= whole;
    }
    None
}
