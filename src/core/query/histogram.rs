//! A distribution in few enough rows to draw.

use std::ops::RangeInclusive;

use super::moments::Moments;
use super::rows::Cumulative;
use super::{Budget, Query};
use crate::core::arith::natural::Natural;
use crate::core::arith::ratio::Ratio;
use crate::core::arith::tally::Tally;
use crate::core::error::Error;
use crate::core::model::{Model, Window};
use crate::core::plan::cost::Cost;
use crate::core::plan::{Planned, Planner, Purpose};
use crate::core::progress::Progress;

const MAX_BUCKETS: usize = 60;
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
    pub count: Natural,
}

impl Query<'_> {
    /// A bucket for each reachable sum in `sums`, or else equal buckets between two tails.
    pub(crate) fn histogram(
        &self,
        sums: RangeInclusive<i128>,
        cumulative: Option<Cumulative>,
    ) -> Result<Histogram, Error> {
        let planner = self.exact_planner()?;
        let model = self.dice.model();
        let selection = self.window(sums);
        let start = planner.count(
            selection.zip(cumulative).and_then(|(window, direction)| direction.start(window, model.span())),
        );

        let passes = selection.map_or(Vec::new(), |selection| plan_buckets(&planner, model, selection));
        // Sums that lie far apart may be few, however wide the selection.
        let listing = selection
            .filter(|_| model.may_have_gaps())
            .map(|selection| planner.pass(selection, Purpose::Rows));
        let all_passes = || passes.iter().chain(&listing);
        let cost = all_passes().map(|planned| planned.cost).sum::<Cost>() + start.cost + planner.moments();
        let mut budget = self.approve_whole(all_passes().chain(&start.passes), cost)?;

        let moments = Moments::new(model, &budget.take(planner.moments()));
        let mut buckets =
            listing.and_then(|listing| few_sums(model, listing, &mut budget)).unwrap_or_else(|| {
                let windows = selection.map_or(Vec::new(), |selection| layout(model, selection, &moments));
                passes.iter().flat_map(|&planned| add_up(model, planned, &windows, &mut budget)).collect()
            });
        if let Some(direction) = cumulative {
            accumulate(&mut buckets, direction, self.run_count(&start, &mut budget));
        }
        Ok(Histogram { buckets, mean: moments.mean_of_sum(model), variance: moments.variance_of_sum(model) })
    }
}

impl Bucket {
    fn new(model: &Model, window: Window, count: Natural) -> Self {
        Self { sums: model.sum_at(window.first)..=model.sum_at(window.last), count }
    }
}

/// Passes that cover `selection` in order, and end only where buckets do.
fn plan_buckets(planner: &Planner, model: &Model, selection: Window) -> Vec<Planned> {
    let pass = |parts: &[Window]| {
        Some(
            planner
                .pass(Window { first: parts.first()?.first, last: parts.last()?.last }, Purpose::Sums(parts)),
        )
    };
    // Unlike dice are streamed whatever the buckets, and their moments may be work in themselves.
    if model.uniform().is_none() {
        return pass(&[selection]).into_iter().collect();
    }
    // A stream that stops before the upper tail has half the way to go, and that tail is one count.
    let windows = layout(model, selection, &Moments::new(model, &Progress::default()));
    let (rest, tail) = windows.split_at(windows.len() - 1);
    [rest, tail].into_iter().filter_map(pass).collect()
}

/// A bucket for each reachable sum, unless that would be too many.
fn few_sums(model: &Model, listing: Planned, budget: &mut Budget) -> Option<Vec<Bucket>> {
    let mut counts = listing.pass.counts(model, budget.take(listing.cost));
    let next =
        || counts.next().map(|entry| Bucket::new(model, Window::at(entry.index), entry.count.to_natural()));
    Some(std::iter::from_fn(next).take(MAX_BUCKETS + 1).collect::<Vec<_>>())
        .filter(|buckets| buckets.len() <= MAX_BUCKETS)
}

/// A bucket for each of `windows` that `planned` covers.
fn add_up(model: &Model, planned: Planned, windows: &[Window], budget: &mut Budget) -> Vec<Bucket> {
    let Window { first, last } = planned.pass.window;
    let covered: Vec<Window> =
        windows.iter().copied().filter(|window| (first..=last).contains(&window.first)).collect();
    let counts = planned.pass.sums(model, &covered, budget.take(planned.cost));
    covered.into_iter().zip(counts).map(|(window, count)| Bucket::new(model, window, count)).collect()
}

/// Splits `selection` into at most [`MAX_BUCKETS`] windows.
fn layout(model: &Model, selection: Window, moments: &Moments) -> Vec<Window> {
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
        (model.sum_at(first).div_euclid(model.stride() as i128)).rem_euclid(width as i128) as u128;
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
        let own = std::mem::replace(&mut bucket.count, running.view().to_natural());
        if direction == Cumulative::AtLeast {
            running.subtract(own.view());
        }
    }
}
