//! Works out a chart of one roll or several, and has it drawn.

mod bins;
mod data;
pub mod lines;
mod screen;
mod svg;
mod terminal;
mod text;

use anyhow::Result;
use dice_sum::{Answer, Cumulative, Error, Form, Profile, Total};

use super::asker::Asker;
use crate::cli::output::{Format, Stdout, range_text};
use crate::cli::request::{KeyedDice, Lineup, Precision, RowRange};
use data::{Bin, BinChance, Chart, Series};
use screen::Screen;

const TERMINAL_BINS: u16 = 60;
const PICTURE_BINS: u16 = 240;
const PERCENT_DIGITS: u16 = 3;
/// The significant digits of the chances from which bars are drawn.
const BAR_DIGITS: u16 = 6;
const SUMMARY_PLACES: u16 = 2;
/// A number of rolls with more digits is shown as a power of ten.
const LONGEST_TOTAL: f64 = 18.0;

pub fn print(asker: &Asker, selection: &RowRange, mut out: Stdout) -> Result<()> {
    let is_picture = asker.request.settings.format == Format::Svg;
    let chart = work_out(asker, selection, if is_picture { PICTURE_BINS } else { TERMINAL_BINS })?;
    asker.bar.clear();
    let drawn = if is_picture { svg::draw(&chart)? } else { terminal::draw(&chart, Screen::detect()) };
    out.buffer().extend(drawn.bytes());
    out.flush()
}

fn work_out(asker: &Asker, RowRange { sums, cumulative }: &RowRange, most_bins: u16) -> Result<Chart> {
    let lineup = &asker.request.lineup;
    let mut profiles = Vec::new();
    asker.ask(
        |query| query.plan_profile(sums.clone(), most_bins, SUMMARY_PLACES, BAR_DIGITS),
        |_, profile| {
            profiles.push(profile);
            Ok(())
        },
    )?;

    let mut bins = bins::layout(&profiles, most_bins);
    // "At least -inf" and "at most inf" say nothing.
    bins.retain(|bin| match cumulative {
        None => true,
        Some(Cumulative::AtLeast) => *bin.sums.start() != i128::MIN,
        Some(Cumulative::AtMost) => *bin.sums.end() != i128::MAX,
    });
    let range = |Bin { sums, .. }: &Bin| match cumulative {
        None => sums.clone(),
        Some(Cumulative::AtLeast) => *sums.start()..=i128::MAX,
        Some(Cumulative::AtMost) => i128::MIN..=*sums.end(),
    };
    let ranges: Vec<_> = bins.iter().map(range).collect();
    let (mut all_series, mut unpriced) = (Vec::new(), profiles.iter());
    // The estimate for the profiles has covered their chances.
    asker.ask_unexplained(
        |_| unpriced.next().expect("each roll has a profile").plan_chances(&ranges, BAR_DIGITS),
        |roll, chances| {
            let is_compared = profiles.len() > 1;
            let name = if is_compared { roll.title.clone() } else { full_name(lineup, roll) };
            all_series.push(series(name, &profiles[all_series.len()], &chances, is_compared)?);
            Ok(())
        },
    )?;

    let title = match &lineup.rolls[..] {
        [only] => Some(full_name(lineup, only)),
        _ => lineup.subject.clone(),
    };
    let counts_successes = lineup.rolls.iter().all(|roll| roll.dice.counts_successes());
    let noun = if counts_successes { "number of successes" } else { "sum" };
    Ok(Chart {
        heading: asker.request.layout.title.clone(),
        title,
        noun,
        cumulative: *cumulative,
        bins,
        series: all_series,
    })
}

/// The roll as typed, with the values of any `--for`.
fn full_name(lineup: &Lineup, roll: &KeyedDice) -> String {
    match &lineup.subject {
        Some(subject) if roll.keys.is_empty() => subject.clone(),
        Some(subject) => format!("{subject} for {}", roll.title),
        None if roll.keys.is_empty() => roll.dice.to_string(),
        None => roll.title.clone(),
    }
}

fn series(name: String, profile: &Profile, chances: &[Answer], is_compared: bool) -> Result<Series, Error> {
    let log10 = |chance: &Answer| chance.digits(BAR_DIGITS).map(|chance| chance.log10());
    let logs: Vec<f64> = chances.iter().map(log10).collect::<Result<_, _>>()?;
    // A fixed place is easier to compare across rolls, unless every chance is below 1%.
    let in_tenths = is_compared && logs.iter().any(|&log| log >= -2.0);
    let chance = |(chance, log10): (&Answer, f64)| {
        let significant = || chance.text(Form::PercentDigits(PERCENT_DIGITS));
        let percent = if in_tenths { tenths(chance, log10) } else { significant() }?;
        Ok(BinChance { percent: percent + "%", log10 })
    };
    let statistic = |text| Precision::Digits(SUMMARY_PLACES).statistic(text);
    let reach = if profile.is_tight { "range" } else { "within" };
    Ok(Series {
        name,
        chances: chances.iter().zip(logs).map(chance).collect::<Result<_, Error>>()?,
        mean: statistic(profile.mean.text(Form::Places(SUMMARY_PLACES))?),
        deviation: statistic(profile.variance.root_text(SUMMARY_PLACES)?),
        details: [format!("{reach} {}", range_text(&profile.range))]
            .into_iter()
            .chain(profile.total.as_ref().map(rolls))
            .collect(),
    })
}

/// A percentage to one place, in which only what is impossible or certain shows as 0.0 or 100.0.
fn tenths(chance: &Answer, log10: f64) -> Result<String, Error> {
    let text = chance.text(if log10 > -1.0 { Form::PercentDigits(3) } else { Form::PercentPlaces(1) })?;
    Ok(match &*text {
        "0.0" if log10.is_finite() => "<0.1".into(),
        _ if text.contains('.') => text,
        _ => text + ".0",
    })
}

fn rolls(total: &Total) -> String {
    let rough = total.roughly(PERCENT_DIGITS);
    match rough.log10() {
        ..=0.0 => "1 roll".into(),
        ..=LONGEST_TOTAL => format!("{total} rolls"),
        _ => format!("about {rough:e} rolls"),
    }
}
