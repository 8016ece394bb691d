//! What a chart needs: where the distribution lies, and the chances of a few ranges of sums.

use std::ops::RangeInclusive;

use super::distribution::Distribution;
use super::moments::IndexMoments;
use super::ready;
use super::{Answer, Prepared, Query, Subject};
use crate::core::arith::natural::Natural;
use crate::core::cost::{Cost, Plan};
use crate::core::error::Error;
use crate::core::model::Window;
use crate::core::plan;

/// A selection that may hold many sums is taken to, if listing them would cost more than this.
const LISTING_NANOS: f64 = 50e6;

/// Where the sums of a selection lie.
pub struct Profile {
    pub mean: Answer,
    pub variance: Answer,
    /// From the first to the last sum that the selection could hold; none if it holds none.
    pub sums: Option<RangeInclusive<i128>>,
    /// Any two sums differ by a multiple of this.
    pub stride: u128,
    /// The reachable sums in the selection, if they are few.
    pub few_sums: Option<Vec<i128>>,
    /// The highest sum at or below the mean that the stride allows.
    pub centre: i128,
    /// The standard deviation, roughly.
    pub spread: f64,
}

impl Query<'_> {
    /// So many sums as `most` are few.
    pub(crate) fn prepare_profile(
        &self,
        sums: RangeInclusive<i128>,
        most: usize,
    ) -> Result<Prepared<Profile>, Error> {
        let distribution = match self.exact_subject()? {
            Subject::Finite(distribution) => distribution,
            Subject::Endless(dice) => return dice.profile(sums, most).map(ready),
        };
        let (model, window) = (distribution.model().clone(), distribution.window(sums));
        let listing =
            window.map_or(Plan::free(|| Ok(Some(Vec::new()))), |window| distribution.few_sums(window, most));
        Ok(IndexMoments::plan(&distribution.task(model.whole())).zip(listing, move |moments, listed| {
            Ok(Profile {
                mean: Answer::Exact(moments.mean_of_sum(&model)),
                variance: Answer::Exact(moments.variance_of_sum(&model)),
                sums: window.map(|window| model.sum_at(window.first)..=model.sum_at(window.last)),
                stride: model.stride(),
                few_sums: listed?,
                centre: model.sum_at(moments.centre()),
                spread: moments.spread() * model.stride() as f64,
            })
        }))
    }

    /// The chance of each of `ranges`, which may overlap, to be rounded to about so many digits.
    pub(crate) fn prepare_chances(
        &self,
        ranges: &[RangeInclusive<i128>],
        digits: usize,
    ) -> Result<Prepared<Vec<Answer>>, Error> {
        let distribution = match self.exact_subject()? {
            Subject::Finite(distribution) => distribution,
            Subject::Endless(dice) => return dice.chances(ranges).map(ready),
        };
        let windows = ranges.iter().map(|sums| distribution.window(sums.clone())).collect();
        Ok(distribution.chances(windows, digits))
    }
}

impl Distribution {
    /// The reachable sums in `window`, if there are no more than `most`.
    fn few_sums(&self, window: Window, most: usize) -> Prepared<Option<Vec<i128>>> {
        let model = self.model().clone();
        let few = move |sums: Vec<i128>| Some(sums).filter(|sums| sums.len() <= most);
        if !model.may_have_gaps() {
            let sums = (window.first..=window.last).take(most + 1).map(move |index| model.sum_at(index));
            return Plan::free(move || Ok(few(sums.collect())));
        }
        let streamed = plan::reachable(&self.task(window)).map(Cost::default(), move |stretches| {
            let indices = stretches.flat_map(|stretch| stretch.first..=stretch.last);
            Ok(few(indices.take(most + 1).map(|index| model.sum_at(index)).collect()))
        });
        if window.len() <= most as u128 {
            return self.or_probing(streamed, |dice| {
                let rows = dice.chance_rows(window, None, 1);
                Some(rows.map(Cost::default(), |rows| rows.map(|row| Ok(Some(row?.sum))).collect()))
            });
        }
        let may_be_many = self.task(window).most_sums() > most as f64;
        if may_be_many && streamed.cost.nanos > LISTING_NANOS { Plan::free(|| Ok(None)) } else { streamed }
    }

    /// Each window on its own, or all of them from the pieces that their ends cut the indices into.
    fn chances(&self, windows: Vec<Option<Window>>, digits: usize) -> Prepared<Vec<Answer>> {
        let mut cuts: Vec<u128> =
            windows.iter().flatten().flat_map(|window| [window.first, window.last + 1]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let pieces: Vec<Window> =
            cuts.windows(2).map(|cut| Window { first: cut[0], last: cut[1] - 1 }).collect();

        let distance =
            |window: &Window| (self.model().span() / 2).abs_diff(window.first.midpoint(window.last));
        let one_by_one = |dice: &Self| {
            let (typical, windows) =
                (windows.iter().flatten().copied().min_by_key(distance)?, windows.clone());
            Some(dice.probing(windows.len() as f64, typical, digits, move |distribution, progress| {
                let chances =
                    Plan::all(windows.into_iter().map(|window| distribution.chance(window, digits)));
                chances.run(progress).into_iter().collect()
            }))
        };
        let (distribution, all) = (self.clone(), windows.clone());
        let pieced = self.counts_of_pieces(&pieces).map(Cost::default(), move |counts| {
            let count = |window: Option<Window>| {
                let is_inside = |piece: &Window| {
                    window.is_some_and(|whole| (whole.first..=whole.last).contains(&piece.first))
                };
                let mut sum = Natural::default();
                pieces
                    .iter()
                    .zip(&counts)
                    .filter(|(piece, _)| is_inside(piece))
                    .for_each(|(_, count)| sum.add(count.view()));
                distribution.exact_answer(sum)
            };
            Ok(all.into_iter().map(count).collect())
        });
        self.or_probing(pieced, one_by_one)
    }

    /// The outer pieces are often long tails, which a stream need not go through.
    fn counts_of_pieces(&self, pieces: &[Window]) -> Plan<Vec<Natural>> {
        let streamed = self.counts_in(pieces.to_vec());
        let [low, inner @ .., high] = pieces else { return streamed };
        let tails = Plan::all([*low, *high].map(|tail| self.count(Some(tail))));
        streamed.or(tails.zip(self.counts_in(inner.to_vec()), |mut counts, inner| {
            counts.splice(1..1, inner);
            counts
        }))
    }
}
