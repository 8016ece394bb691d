//! Draws a chart in text: a row for each bin, and a panel of bars for each roll.
//!
//! Panels stand side by side, and wrap into further bands when the screen is full. All share one scale.

use std::collections::VecDeque;

use clap::builder::styling::{AnsiColor, Style};
use dice_sum::Cumulative;
use unicode_width::UnicodeWidthStr;

use super::data::{Bin, BinKind, Chart, Series};
use super::screen::Screen;
use super::text::truncated;
use crate::cli::stderr::shortened;

/// A title is truncated to about this many lines.
const TITLE_LINES: usize = 3;
/// Labels are shortened so that bars get at least this many columns.
const SHORTEST_BAR: usize = 10;
const SHORTEST_LABEL: usize = 8;
/// A wider chart is harder to read.
const WIDEST_CHART: usize = 140;
const WIDEST_PANEL: usize = 60;
/// A panel widens to fit its name, up to this many columns.
const WIDEST_NAME: usize = 30;
/// The blank columns before a panel.
const GAP: usize = 2;
/// A space and the axis stand between a percentage and its bar.
const AXIS: usize = 2;
const COLOURS: [AnsiColor; 5] =
    [AnsiColor::Blue, AnsiColor::Yellow, AnsiColor::Cyan, AnsiColor::Magenta, AnsiColor::Green];

/// The columns that each part of a row takes.
struct Widths {
    label: usize,
    percent: usize,
    panel: usize,
    panels_in_a_band: usize,
}

struct Panel<'a> {
    series: &'a Series,
    /// The percentages, indented so that their points line up.
    percents: &'a [String],
    style: Style,
}

/// What all the bands have in common.
struct Canvas {
    screen: Screen,
    widths: Widths,
    labels: Vec<String>,
    /// The logarithm of the chance whose bar fills a panel.
    longest: f64,
    is_comparison: bool,
}

pub fn draw(chart: &Chart, mut screen: Screen) -> String {
    let mut heading = vec![chart.subject()];
    let mut summary = Vec::new();
    if let [only] = &chart.series[..] {
        screen = Screen { width: screen.width.min(WIDEST_CHART), colour: false, ..screen };
        summary.extend(only.moments().into_iter().chain(only.details.iter().cloned()));
    }
    heading.splice(..0, chart.title.iter().map(|title| truncated(title, TITLE_LINES * screen.width)));
    let separator = screen.pick("  ·  ", "  |  ");
    let mut blocks = vec![screen.wrap(&heading, separator)];
    if let Some(heading) = &chart.heading {
        blocks[0].splice(..0, screen.wrap(std::slice::from_ref(heading), ""));
    }
    if chart.bins.is_empty() {
        blocks.push(screen.wrap(&["No reachable sum is selected.".into()], ""));
    } else {
        blocks.extend(bands(chart, screen));
    }
    blocks.push(screen.wrap(&summary, separator));
    let blocks = blocks.iter().filter(|lines| !lines.is_empty());
    blocks.map(|lines| lines.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

fn bands(chart: &Chart, screen: Screen) -> Vec<Vec<String>> {
    let chances = || chart.series.iter().flat_map(|series| &series.chances);
    let percents = aligned_at_point(chances().map(|chance| &*chance.percent).collect());
    let room = screen.width.saturating_sub(GAP + widest(&percents) + AXIS + SHORTEST_BAR).max(SHORTEST_LABEL);
    let mut labels: Vec<String> = chart.bins.iter().map(|bin| label(chart, bin, screen)).collect();
    if widest(&labels) > room {
        // Drop the end of each range, which the next row's start implies.
        for label in &mut labels {
            label.truncate(label.find("..").map_or(label.len(), |dots| dots + 2));
        }
    }
    let canvas = Canvas {
        screen,
        widths: Widths::new(chart, widest(&labels).min(room), widest(&percents), screen),
        labels,
        longest: chances().map(|chance| chance.log10).fold(f64::MIN, f64::max),
        is_comparison: chart.series.len() > 1,
    };
    let panel = |(index, (series, percents)): (usize, _)| {
        let style = if screen.colour { COLOURS[index % COLOURS.len()].on_default() } else { Style::new() };
        Panel { series, percents, style }
    };
    let panels: Vec<Panel> =
        chart.series.iter().zip(percents.chunks(chart.bins.len())).enumerate().map(panel).collect();
    panels.chunks(canvas.widths.panels_in_a_band).map(|band| canvas.band(band)).collect()
}

impl Canvas {
    fn band(&self, panels: &[Panel]) -> Vec<String> {
        let line = |label: &str, cell: &dyn Fn(&Panel) -> String| {
            let cells: String = panels.iter().map(|panel| " ".repeat(GAP) + &cell(panel)).collect();
            format!("{:>1$}{cells}", shortened(label, self.widths.label), self.widths.label)
                .trim_end()
                .to_owned()
        };
        let row = |row: usize| line(&self.labels[row], &|panel| self.bar(panel, row));
        let mut rows: VecDeque<usize> = (0..self.labels.len()).collect();
        if !self.is_comparison {
            return rows.into_iter().map(row).collect();
        }
        let is_blank = |row: &mut usize| panels.iter().all(|panel| !panel.series.chances[*row].is_possible());
        while rows.pop_back_if(is_blank).or_else(|| rows.pop_front_if(is_blank)).is_some() {}

        let width = self.widths.panel;
        let names = line("", &|panel| painted(&padded(&panel.series.name, width), panel.style));
        let moments = [0, 1].map(|moment| line("", &|panel| padded(&panel.series.moments()[moment], width)));
        [names].into_iter().chain(rows.into_iter().map(row)).chain(moments).collect()
    }

    fn bar(&self, panel: &Panel, row: usize) -> String {
        let (chance, percent) = (&panel.series.chances[row], panel.percents[row].as_str());
        let percent = match percent.len() {
            _ if self.is_comparison && !chance.is_possible() => "",
            length if length > self.widths.percent => percent.trim_start(),
            _ => percent,
        };
        let columns = self.widths.panel - self.widths.percent - AXIS;
        let bar = self.screen.bar(columns as f64 * 10f64.powf(chance.log10 - self.longest));
        let (percent, axis) = (padded(percent, self.widths.percent), self.screen.pick("│", "|"));
        format!("{percent} {axis}{}", painted(&padded(&bar, columns), panel.style))
    }
}

impl Widths {
    fn new(chart: &Chart, label: usize, percent: usize, screen: Screen) -> Self {
        let room = screen.width - label;
        let percent = percent.min(room - GAP - AXIS);
        let captions =
            chart.series.iter().flat_map(|series| series.moments().into_iter().chain([series.name.clone()]));
        let least =
            widest(&captions.collect::<Vec<_>>()).min(WIDEST_NAME).max(percent + AXIS + SHORTEST_BAR - 1);
        let rolls = chart.series.len();
        let bands = rolls.div_ceil((room / (GAP + least)).max(1));
        let panels_in_a_band = rolls.div_ceil(bands);
        let panel = room / panels_in_a_band - GAP;
        Self {
            label,
            percent,
            panel: if rolls > 1 { panel.min(WIDEST_PANEL) } else { panel },
            panels_in_a_band,
        }
    }
}

fn label(chart: &Chart, bin: &Bin, screen: Screen) -> String {
    let (first, last) = (bin.sums.start(), bin.sums.end());
    match (chart.cumulative, bin.kind) {
        (None, _) if first == last => first.to_string(),
        (None, BinKind::Body | BinKind::CutTail) => format!("{first}..{last}"),
        (Some(Cumulative::AtLeast), _) | (None, BinKind::UpperTail) => {
            format!("{} {first}", screen.pick("≥", ">="))
        }
        (Some(Cumulative::AtMost), _) | (None, BinKind::LowerTail) => {
            format!("{} {last}", screen.pick("≤", "<="))
        }
    }
}

/// Indents numbers, so that their units' digits stand in one column.
fn aligned_at_point(numbers: Vec<&str>) -> Vec<String> {
    let lead = |number: &str| number.find(['.', 'e', '%']).unwrap_or(0);
    let most = numbers.iter().map(|number| lead(number)).max().unwrap_or(0);
    numbers.iter().map(|number| " ".repeat(most - lead(number)) + number).collect()
}

fn widest(texts: &[String]) -> usize {
    texts.iter().map(|text| text.width()).max().unwrap_or(0)
}

/// Pads or shortens `text` to exactly `width` columns.
fn padded(text: &str, width: usize) -> String {
    let text = shortened(text, width);
    let padding = " ".repeat(width.saturating_sub(text.width()));
    text + &padding
}

/// Colours `text`, but not its trailing padding, so that the padding can be trimmed.
fn painted(text: &str, style: Style) -> String {
    let (text, padding) = text.split_at(text.trim_end().len());
    format!("{style}{text}{style:#}{padding}")
}

#[cfg(test)]
mod tests {
    use super::super::data::BinChance;
    use super::*;

    #[test]
    fn no_line_is_wider_than_the_screen() {
        for (sum, percent, name) in
            [(1, "50%", "d2"), (-(10i128.pow(36)), "6.76e-18784634923022864%", &"大剣 ".repeat(40))]
        {
            let series = |_| Series {
                name: name.into(),
                chances: vec![BinChance { percent: percent.into(), log10: -1.0 }],
                mean: sum.to_string(),
                deviation: "0.5".into(),
                details: Vec::new(),
            };
            for (rolls, width) in
                [1, 3, 8].into_iter().flat_map(|rolls| (20..=200).map(move |width| (rolls, width)))
            {
                let (bins, series) = (
                    vec![Bin { sums: sum..=sum + 1, kind: BinKind::Body }],
                    (0..rolls).map(series).collect(),
                );
                let chart = Chart {
                    heading: Some(name.into()),
                    title: Some(name.into()),
                    noun: "number of successes",
                    cumulative: None,
                    bins,
                    series,
                };
                let text = draw(&chart, Screen { width, unicode: true, colour: false });
                assert!(
                    text.lines().all(|line| line.width() <= width) && text.matches('│').count() == rolls,
                    "{text}"
                );
            }
        }
    }
}
