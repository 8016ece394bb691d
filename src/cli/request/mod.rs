//! A validated request, from the flags or from a row of a batch file.

pub mod answer_kind;
pub mod expect;
pub mod expression;
pub mod lineup;
pub mod number;
pub mod roll_word;
pub mod scan;
pub mod unit;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::rc::Rc;

use dice_sum::{
    Answer, Budget, Cumulative, Definitions, Dice, Error, Form, LandOn, Method, Modulus, Moment, Planned,
    Query, Ratio,
};
use encoding_rs::Encoding;

use super::output::{Column, Format, Stdout, TableKind, TableSchema, Writer};
use super::stderr::Refusal;
pub use answer_kind::AnswerKind;
pub use expect::Expectation;
pub use lineup::{KeyedDice, Lineup};
pub use roll_word::{Commented, has_a_die};
pub use scan::{Given, Scan};
pub use unit::{Precision, Unit};

pub const DEFAULT_FACES: u64 = 6;

pub enum Invocation {
    Flags(Box<Request>),
    Batch(QuestionFile),
    Rolls(Box<RollFile>, Box<Inquiry>),
}

/// A question from the flags, before it is known which rolls it is about.
pub struct Inquiry {
    pub question: Question,
    /// The units that were named; empty for the default.
    pub units: Vec<Unit>,
    pub modulus: Option<Modulus>,
    /// The text of `--expect`, whose meaning depends on the unit.
    pub expect: Option<String>,
    pub settings: Settings,
    pub layout: Layout,
}

#[derive(Default)]
pub struct Layout {
    pub across: Option<Across>,
    /// The printable heading of a chart or a picture.
    pub title: Option<String>,
}

/// The `--for` whose values are the columns of a grid.
pub struct Across {
    pub scan: Scan,
    /// How many `--for` follow it, and the number of their combinations.
    pub later_scans: usize,
    pub run: usize,
}

impl Inquiry {
    /// Makes the request for these rolls, which decide the default unit.
    pub fn about(self, lineup: Lineup) -> Result<Request, Refusal> {
        let Self { question, mut units, modulus, expect, settings, layout } = self;
        if units.is_empty() {
            let lacks_counts = lineup.rolls.iter().any(|roll| !roll.dice.has_counts());
            units.push(if lacks_counts && modulus.is_none() { Unit::Probability } else { Unit::Count });
        }
        let mut request = Request { lineup, question, units, modulus, settings, layout };
        if let Some(text) = expect {
            let expected =
                Expectation::parse(&text, request.answer_kind()).map_err(|refusal| refusal.at("--expect"))?;
            let expected = Rc::new(expected);
            request.lineup.rolls.iter_mut().for_each(|roll| roll.expectation = Some(expected.clone()));
        }
        Ok(request)
    }
}

pub struct Request {
    pub lineup: Lineup,
    pub question: Question,
    /// Never empty.
    pub units: Vec<Unit>,
    pub modulus: Option<Modulus>,
    pub settings: Settings,
    pub layout: Layout,
}

impl Request {
    pub fn query<'a>(&self, dice: &'a Dice, budget: &Budget) -> Query<'a> {
        let query = Query::new(dice).method(self.settings.method).within(budget);
        self.modulus.into_iter().fold(query, Query::modulus)
    }

    /// Makes a writer for a table that has the rolls' keys and then `columns`.
    pub fn writer(&self, kind: TableKind, columns: Vec<Column>, out: Stdout) -> Result<Writer, Refusal> {
        self.writer_with_keys(kind, &self.lineup.keys, columns, out)
    }

    pub fn writer_with_keys(
        &self,
        kind: TableKind,
        keys: &[Column],
        columns: Vec<Column>,
        out: Stdout,
    ) -> Result<Writer, Refusal> {
        let table = TableSchema { kind, keys: keys.len(), columns: [keys, &columns].concat() };
        let names: Vec<String> = table.columns.iter().map(|column| column.name.to_lowercase()).collect();
        if let Some(key) = (0..keys.len()).find(|&key| names[key + 1..].contains(&names[key])) {
            return Err(Refusal::bad_input(format!(
                "--for: {} is the name of another column; choose a different name",
                names[key]
            )));
        }
        Ok(Writer::new(self.settings.format, &table, out))
    }

    /// How the first cell of a single answer is shown and checked.
    pub fn answer_kind(&self) -> AnswerKind {
        match (&self.question, self.units[0]) {
            (Question::Percentile { .. }, _) => AnswerKind::Unit(Unit::Count),
            (Question::Moment(_), Unit::Fraction) => AnswerKind::Fraction,
            (Question::Moment(_), unit) if unit != Unit::Residue => AnswerKind::Decimal,
            (_, unit) => AnswerKind::Unit(unit),
        }
    }

    pub fn forms(&self) -> Vec<Form> {
        self.units.iter().map(|unit| unit.form(self.settings.precision)).collect()
    }
}

pub enum Question {
    Count(AskedEvent),
    Percentile { level: Ratio },
    Moment(Moment),
    Rows(RowRange),
    Chart(RowRange),
    Stats,
}

impl Question {
    pub fn has_one_answer(&self) -> bool {
        matches!(self, Self::Count(_) | Self::Percentile { .. } | Self::Moment(_))
    }
}

pub enum AskedEvent {
    SumIn(RangeInclusive<i128>),
    LandingOn(i128),
}

impl AskedEvent {
    pub fn plan(&self, query: &Query, forms: &[Form]) -> Result<Planned<Answer>, Error> {
        match self {
            Self::SumIn(sums) => query.plan(sums.clone(), forms),
            Self::LandingOn(total) => query.plan(LandOn(*total), forms),
        }
    }
}

pub struct RowRange {
    pub sums: RangeInclusive<i128>,
    pub cumulative: Option<Cumulative>,
}

/// The options that apply to any question, and to every row of a batch.
#[derive(Clone, Copy)]
pub struct Settings {
    pub method: Method,
    pub no_limit: bool,
    pub explain: bool,
    pub precision: Precision,
    pub format: Format,
}

impl Settings {
    pub fn budget(self) -> Budget {
        if self.no_limit { Budget::unlimited() } else { Budget::new() }
    }
}

/// A file to read.
pub struct InputFile {
    /// `-` is standard input.
    pub path: PathBuf,
    /// The value of `--encoding`.
    pub encoding: Option<&'static Encoding>,
    /// The flag that names it.
    pub flag: &'static str,
}

/// A file of questions, and the defaults for its empty cells.
pub struct QuestionFile {
    pub source: InputFile,
    pub definitions: Definitions,
    pub faces: Option<u64>,
    pub modulus: Option<Modulus>,
    pub unit: Option<Unit>,
    pub settings: Settings,
}

/// A file of rolls, and how to read them.
pub struct RollFile {
    pub source: InputFile,
    pub definitions: Definitions,
    pub has_files: bool,
    /// The roll of every row, if the command line gives one.
    pub formula: Option<String>,
    /// Whether a unit stands in for the question, which only a condition allows.
    pub needs_conditions: bool,
    /// The name of the column of dice, if it is not the usual one.
    pub column: Option<String>,
    /// The value of `--faces`. If it is given, a bare number is a number of dice.
    pub faces: Option<u64>,
    pub scans: Vec<Scan>,
}

/// The range of sums that `--target`, or else `--at-least` and `--at-most`, select.
pub fn sums(target: Option<i128>, at_least: Option<i128>, at_most: Option<i128>) -> RangeInclusive<i128> {
    target.or(at_least).unwrap_or(i128::MIN)..=target.or(at_most).unwrap_or(i128::MAX)
}
