//! A distribution in few enough rows to draw.

use std::ops::RangeInclusive;

use crate::Cumulative;
use crate::cli::answer::Asker;
use crate::cli::request::Selection;
use crate::cli::status::Refusal;
use crate::core::{Answer, Profile};

const MAX_BUCKETS: usize = 60;
/// Buckets cover so many standard deviations on each side; further out a bar would not show.
const DEVIATIONS: f64 = 3.5;
/// Bars are drawn from so many digits of their chances.
pub const BAR_DIGITS: usize = 4;

pub struct Histogram {
    pub buckets: Vec<Bucket>,
    pub cumulative: Option<Cumulative>,
    pub mean: Answer,
    pub variance: Answer,
}

/// The chance that the sum lies in `sums`; if cumulative, that it lies there or beyond one end.
pub struct Bucket {
    pub sums: RangeInclusive<i128>,
    pub chance: Answer,
}

impl Histogram {
    pub fn of(asker: &Asker, Selection { sums, cumulative }: &Selection) -> Result<Self, Refusal> {
        let profile = asker.run_unexplained(asker.query.prepare_profile(sums.clone(), MAX_BUCKETS))?;
        let rows = layout(&profile);
        let counted = |sums: &RangeInclusive<i128>| match cumulative {
            None => sums.clone(),
            Some(Cumulative::AtLeast) => *sums.start()..=i128::MAX,
            Some(Cumulative::AtMost) => i128::MIN..=*sums.end(),
        };
        let ranges: Vec<_> = rows.iter().map(counted).collect();
        let chances = asker.run(asker.query.prepare_chances(&ranges, BAR_DIGITS))?;
        let buckets = rows.into_iter().zip(chances).map(|(sums, chance)| Bucket { sums, chance }).collect();
        Ok(Self { buckets, cumulative: *cumulative, mean: profile.mean, variance: profile.variance })
    }
}

/// A row for each reachable sum, or else equal buckets between two tails.
fn layout(profile: &Profile) -> Vec<RangeInclusive<i128>> {
    let (None, Some(sums)) = (&profile.few_sums, &profile.sums) else {
        return profile.few_sums.iter().flatten().map(|&sum| sum..=sum).collect();
    };
    let (lowest, highest, stride) = (*sums.start(), *sums.end(), profile.stride as i128);
    let centre = profile.centre.clamp(lowest, highest);
    let radius = ((DEVIATIONS * profile.spread) as i128 / stride + 1) * stride;
    let (first, last) = (lowest.max(centre - radius), highest.min(centre + radius));
    // Two rows are for the tails, and one may be lost to alignment.
    let sums_a_row =
        round_width((last.abs_diff(first) / profile.stride + 1).div_ceil(MAX_BUCKETS as u128 - 3));
    let first = first - first.div_euclid(stride).rem_euclid(sums_a_row) * stride;

    let width = sums_a_row * stride;
    let mut starts = vec![lowest];
    let aligned = std::iter::successors(Some(first), |&start| (start <= last).then(|| start + width));
    starts.extend(aligned.filter(|&start| lowest < start && start <= highest));
    let ends = starts[1..].iter().map(|next| next - stride).chain([highest]);
    starts.iter().zip(ends).map(|(&start, end)| start..=end).collect()
}

/// The first of 1, 2, 5, 10, 20, 50, ... that is `width` or more.
fn round_width(width: u128) -> i128 {
    let unit = 10u128.pow(width.ilog10());
    [1, 2, 5].map(|factor| factor * unit).into_iter().find(|&round| round >= width).unwrap_or(10 * unit)
        as i128
}
