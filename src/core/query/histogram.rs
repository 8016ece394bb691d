//! A distribution in few enough rows to draw.

use std::ops::RangeInclusive;

use super::Query;
use super::moments::Moments;
use super::rows::Cumulative;
use crate::core::arith::decimal::Decimal;
use crate::core::arith::ratio::Ratio;
use crate::core::arith::tally::Tally;
use crate::core::dice::shape::{Shape, Window};
use crate::core::error::Error;
use crate::core::plan::cost::Cost;
use crate::core::plan::{Planned, Planner, Purpose};

pub const MAX_BUCKETS: usize = 60;
/// Buckets cover 3.5 standard deviations on each side; further out a bar would not show.
const HALF_DEVIATIONS: u32 = 7;

pub struct Histogram {
    pub buckets: Vec<Bucket>,
    pub mean: Ratio,
    pub variance: Ratio,
}

/// The rolls whose sums lie in `sums`; if cumulative, those beyond one end too.
pub struct Bucket {
    pub sums: RangeInclusive<i128>,
    pub count: Decimal,
}

impl Query<'_> {
    /// A bucket for each reachable sum in `sums`, or else equal buckets between two tails.
    pub(crate) fn histogram(
        &self,
        sums: RangeInclusive<i128>,
        cumulative: Option<Cumulative>,
    ) -> Result<Histogram, Error> {
        let planner = self.exact_planner()?;
        let shape = self.dice.shape();
        let selection = self.window(sums);
        let start = planner.count(
            selection.zip(cumulative).and_then(|(window, direction)| direction.start(window, shape.span())),
        );

        // Fair dice have free moments, so their real buckets can be planned. Other dice are
        // streamed, at a cost that does not depend on the buckets.
        let early_moments = shape.uniform().map(|_| Moments::new(shape, &Default::default()));
        let jobs = selection.map_or(Vec::new(), |selection| match &early_moments {
            Some(moments) => Job::for_fair_dice(&planner, layout(shape, selection, moments)),
            None => vec![Job::new(&planner, vec![selection])],
        });
        let probe = selection
            .filter(|_| shape.may_have_gaps())
            .map(|selection| planner.pass(selection, Purpose::Rows));
        let passes = || jobs.iter().map(|job| &job.planned).chain(&probe);
        let cost = passes().map(|planned| planned.cost).sum::<Cost>() + start.cost + planner.moments();
        let mut budget = self.approve_whole(passes().chain(&start.passes), cost)?;

        let moments = early_moments.unwrap_or_else(|| Moments::new(shape, &budget.take(planner.moments())));
        let mut buckets = Vec::new();
        let bucket = |window: Window, count| Bucket {
            sums: shape.sum_at(window.first)..=shape.sum_at(window.last),
            count,
        };
        if let Some(probe) = probe {
            let mut counts = probe.pass.counts(shape, budget.take(probe.cost));
            while let Some(entry) = counts.next().filter(|_| buckets.len() <= MAX_BUCKETS) {
                buckets.push(bucket(Window::at(entry.index), entry.count.to_decimal()));
            }
        }
        if probe.is_none() || buckets.len() > MAX_BUCKETS {
            buckets.clear();
            for Job { planned, parts } in jobs {
                let parts = if shape.uniform().is_some() {
                    parts
                } else {
                    layout(shape, planned.pass.window, &moments)
                };
                let counts = planned.pass.sums(shape, &parts, budget.take(planned.cost));
                buckets.extend(parts.into_iter().zip(counts).map(|(part, count)| bucket(part, count)));
            }
        }
        if let Some(direction) = cumulative {
            accumulate(&mut buckets, direction, self.run_count(&start, &mut budget));
        }
        Ok(Histogram { buckets, mean: moments.mean_of_sum(shape), variance: moments.variance_of_sum(shape) })
    }
}

/// Neighbouring buckets that one pass adds up.
struct Job {
    planned: Planned,
    parts: Vec<Window>,
}

impl Job {
    fn new(planner: &Planner, parts: Vec<Window>) -> Self {
        let hull = Window { first: parts[0].first, last: parts[parts.len() - 1].last };
        Self { planned: planner.pass(hull, Purpose::Sums(&parts)), parts }
    }

    /// A stream that stops before the upper tail has half the way to go, and that tail is one count.
    fn for_fair_dice(planner: &Planner, parts: Vec<Window>) -> Vec<Self> {
        let (rest, tail) = parts.split_at(parts.len() - 1);
        [rest, tail]
            .into_iter()
            .filter(|parts| !parts.is_empty())
            .map(|parts| Self::new(planner, parts.to_vec()))
            .collect()
    }
}

/// Splits `selection` into at most [`MAX_BUCKETS`] windows.
fn layout(shape: &Shape, selection: Window, moments: &Moments) -> Vec<Window> {
    if selection.len() <= MAX_BUCKETS as u128 {
        return (selection.first..=selection.last).map(Window::at).collect();
    }
    let centre = moments.centre().clamp(selection.first, selection.last);
    let radius = moments.half_deviations(HALF_DEVIATIONS) + 1;
    let first = selection.first.max(centre.saturating_sub(radius));
    let last = selection.last.min(centre + radius);
    // Two rows are for the tails, and one may be lost to alignment.
    let width = round_width((last - first + 1).div_ceil(MAX_BUCKETS as u128 - 3));
    let misalignment =
        (shape.sum_at(first).div_euclid(shape.stride() as i128)).rem_euclid(width as i128) as u128;
    let first = selection.first.max(first.saturating_sub(misalignment));

    let starts =
        std::iter::successors(Some(first), |start| Some(start + width)).take_while(|&start| start <= last);
    let mut windows: Vec<Window> = Window::at(first)
        .below()
        .and_then(|below| Window::new(selection.first, below.last))
        .into_iter()
        .collect();
    windows.extend(starts.map(|start| Window { first: start, last: selection.last.min(start + width - 1) }));
    windows.extend(Window::new(windows[windows.len() - 1].last + 1, selection.last));
    windows
}

/// The first of 1, 2, 5, 10, 20, 50, ... that is `width` or more.
fn round_width(width: u128) -> u128 {
    let unit = 10u128.pow(width.ilog10());
    [1, 2, 5].map(|factor| factor * unit).into_iter().find(|&round| round >= width).unwrap_or(10 * unit)
}

fn accumulate(buckets: &mut [Bucket], direction: Cumulative, mut running: Tally) {
    for bucket in buckets {
        if direction == Cumulative::AtMost {
            running.add(bucket.count.view());
        }
        let own = std::mem::replace(&mut bucket.count, running.view().to_decimal());
        if direction == Cumulative::AtLeast {
            running.subtract(own.view());
        }
    }
}
