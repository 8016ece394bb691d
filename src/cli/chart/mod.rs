//! Draws a histogram for people: a heading, a bar a bucket, and a summary.

mod histogram;
mod screen;

use super::message::shortened;
use crate::core::Powers;
use crate::{Cumulative, Dice, Error};
pub use histogram::Histogram;
use histogram::{BAR_DIGITS, Bucket};
pub use screen::Screen;

const PERCENT_DIGITS: usize = 3;
const SUMMARY_PLACES: usize = 2;
/// A number of rolls with more digits is shown as a power of ten.
const LONGEST_TOTAL: i128 = 18;
/// Labels give way until the bars have so many columns.
const SHORTEST_BAR: usize = 10;
const SHORTEST_LABEL: usize = 8;
const GAP: &str = " ";

pub fn draw(dice: &Dice, histogram: &Histogram, screen: Screen) -> Result<String, Error> {
    let cumulative = histogram.cumulative;
    let subject = match cumulative {
        None => "chance of each sum",
        Some(Cumulative::AtLeast) => "chance of at least each sum",
        Some(Cumulative::AtMost) => "chance of at most each sum",
    };
    let separator = screen.pick("  ·  ", "  |  ");
    let heading = screen.wrap(&[shortened(&dice.to_string(), 2 * screen.width), subject.into()], separator);
    let rows = if histogram.buckets.is_empty() {
        screen.wrap(&["No reachable sum is selected.".into()], "")
    } else {
        rows(dice, &histogram.buckets, cumulative, screen)?
    };
    let summary = [
        format!("mean {}", histogram.mean.places(SUMMARY_PLACES)?.plain_text()),
        format!("std dev {}", histogram.variance.root_places(SUMMARY_PLACES)?.plain_text()),
        format!("range {} to {}", dice.sums().start(), dice.sums().end()),
        dice.total().map_or("no count".into(), rolls),
    ];
    Ok([heading, rows, screen.wrap(&summary, separator)].map(|lines| lines.join("\n") + "\n").join("\n"))
}

fn rows(
    dice: &Dice,
    buckets: &[Bucket],
    cumulative: Option<Cumulative>,
    screen: Screen,
) -> Result<Vec<String>, Error> {
    let rounded = |digits| {
        buckets.iter().map(|bucket| bucket.chance.significant(digits)).collect::<Result<Vec<_>, _>>()
    };
    let percents = rounded(PERCENT_DIGITS)?.into_iter().map(|chance| chance.times_hundred().text() + "%");
    let percents = aligned_at_point(percents.collect());
    let axis = screen.pick("│", "|");
    let fixed = widest(&percents) + 3 * GAP.len() + 1;

    let room = screen.width.saturating_sub(fixed + SHORTEST_BAR).max(SHORTEST_LABEL);
    let labels = |terse| -> Vec<String> {
        buckets.iter().map(|bucket| label(dice, bucket, buckets, cumulative, terse, screen)).collect()
    };
    let labels = Some(labels(false)).filter(|full| widest(full) <= room).unwrap_or_else(|| labels(true));
    let label_width = widest(&labels).min(room);

    // Chances can lie far below the smallest float, so they are compared by their logarithms.
    let logs: Vec<f64> = rounded(BAR_DIGITS)?.iter().map(|chance| chance.log10()).collect();
    let longest = logs.iter().copied().fold(f64::MIN, f64::max);
    let columns = screen.width.saturating_sub(label_width + fixed) as f64;
    let row = |((label, percent), log): ((&String, &String), &f64)| {
        let bar = screen.bar(columns * 10f64.powf(log - longest));
        format!("{:>label_width$}{GAP}{GAP}{percent}{GAP}{axis}{bar}", shortened(label, label_width))
    };
    Ok(labels.iter().zip(&percents).zip(&logs).map(row).collect())
}

/// A `terse` label gives only where its bucket starts.
fn label(
    dice: &Dice,
    bucket: &Bucket,
    all: &[Bucket],
    cumulative: Option<Cumulative>,
    terse: bool,
    screen: Screen,
) -> String {
    let (first, last) = (*bucket.sums.start(), *bucket.sums.end());
    let at_least = format!("{} {first}", screen.pick("≥", ">="));
    let at_most = format!("{} {last}", screen.pick("≤", "<="));
    let width = |bucket: &Bucket| bucket.sums.end().abs_diff(*bucket.sums.start());
    let is_tail = width(bucket) > width(&all[all.len() / 2]);
    match cumulative {
        Some(Cumulative::AtLeast) => at_least,
        Some(Cumulative::AtMost) => at_most,
        None if first == last => first.to_string(),
        None if is_tail && first == *dice.sums().start() => at_most,
        None if is_tail && last == *dice.sums().end() => at_least,
        None if terse => format!("{first}.."),
        None => format!("{first}..{last}"),
    }
}

/// Pads numbers to one width, with their units' digits in one column.
fn aligned_at_point(numbers: Vec<String>) -> Vec<String> {
    let whole_digits = |number: &String| number.bytes().take_while(u8::is_ascii_digit).count();
    let most = numbers.iter().map(whole_digits).max().unwrap_or(0);
    let indented: Vec<String> =
        numbers.iter().map(|number| " ".repeat(most - whole_digits(number)) + number).collect();
    let width = widest(&indented);
    indented.iter().map(|number| format!("{number:width$}")).collect()
}

fn widest(texts: &[String]) -> usize {
    texts.iter().map(|text| text.chars().count()).max().unwrap_or(0)
}

fn rolls(total: &Powers) -> String {
    let exponent = total.digit_count() - 1;
    if exponent < LONGEST_TOTAL {
        let plural = if total.factors().is_empty() { "" } else { "s" };
        return format!("{} roll{plural}", total.digits());
    }
    format!("about {} rolls", total.roughly(PERCENT_DIGITS).scientific_text())
}
