//! The flags as clap reads them, with their help. [`usage`] checks them against each other.

mod layout;
pub mod synonyms;
pub mod usage;
pub mod words;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, Command, FromArgMatches, Parser};
use clap_complete::Shell;
use dice_sum::{Cumulative, Method, Modulus};
use encoding_rs::Encoding;

use super::output::Format;
use super::request::expect::Percentile;
use super::request::{Scan, Unit, number};

const DICE: &str = "The dice";
const QUESTION: &str = "The question";
const COMPUTE: &str = "How to compute";
const PRINT: &str = "How to print";
const CHECKS: &str = "Checks for scripts";
const SHELL: &str = "Shell integration";

const SHORT_FOOTER: &str = "\
Examples:
  dice-sum -d 30 -f 30 -t 500
  dice-sum 8d6 --at-least 30 -p
  dice-sum 4d6kh3";

const LONG_FOOTER: &str = "\
Notation:
  3d6  d%  4dF  d[1,2..5]  d[0:92%,1:8%]     dice; listed faces; faces with chances
  2d6+d8-3  2*d6  8d6//2  max(0,d6-2)        arithmetic; also min, abs, mod, floor, ceil
  4d6kh3  2d20kl  4d6dl1  8d6dh2             keep or drop the highest or the lowest
  2d6ro<=2  2d6rr1  8d6min2  d20max15        reroll once, or until it stops; clamp
  3d6!  d10!>=9  6d10!!kh3  6d4!o            explode; on a test; into one die; only once
  10d10cs>=8  5d10cs>=6f1  5d10cs[1,10]      count successes; subtract failures; listed faces
  (d4)d6  6d(4d6kh3)  {d8!,d6!}kh1           a rolled count; a roll as a die; the best total
  d20+5>=15  if(d20>=13, 2d6, 0)             a comparison gives 1 or 0; a choice of rolls
  r=d20; r>=15 or r=1                        a name is one roll; 'and', 'or' join comparisons
  x=d8+1; x()+x()  f(n)=(n)d6; f(2)>f(3)     brackets roll a name afresh; a function
  case(2d6, ..6: 0, 7..9: d4, else: d8)      a roll for each range of results
  p=4d6; p kh1 - p kl1  (d12+2d8)kh2         a name or a bracket remembers its dice
  matching(5d6)  sets(5d6,2)  straight(5d6)  most alike; faces shown twice or more; longest run
  p=7d6; each(f in p, f, p cs(f)>=2)kh1      a die for each face: the highest face shown twice
  pairs(3d6,2d6)cs1  draw(5,[1..13:4])       sorted dice compared in pairs; cards from a deck
  loop(x=0; if(x>=9, 0, 1+again(x=x+d6)))    roll again, with state: the rolls that reach 9

Whole numbers can be written 1_000_000, 1,000,000, 1e6, 1e9+7 or 2^64.
Quote ^ and ** in zsh and cmd.exe.

Exit status:
  0  answered
  1  a check failed
  2  bad input or usage
  3  past a limit on work, memory or output
  4  a file could not be read, or the output not written

Examples:
  dice-sum -d 30 -f 30 -t 500                       one count
  dice-sum -d 30 -f 30 -t 500 -m 1e9+7              the same, modulo a prime
  dice-sum -d 2 --all --format csv                  every count
  dice-sum 4d6kh3                                   a chart
  dice-sum 2d6 d12 3d4                              three rolls in one chart
  dice-sum 8d6 --mean                               an average
  dice-sum 2d20kh+5 --stats                         statistics
  dice-sum '10d10cs>=8' --at-least 3 -p             a chance
  dice-sum '(n)d6cs6' --for n=1..9 --at-least 1 -p  a chance for each number of dice
  dice-sum 8d6 --at-least 30 -p --expect 35%..40%   a check";

/// Counts exactly how many ways dice can make a sum.
///
/// Name the dice, ask one question, and optionally say how to print the answer. Rolls are ordered:
/// two six-sided dice make 3 in two ways. Every answer is exact; only printing rounds.
#[derive(Parser)]
#[command(
    version,
    arg_required_else_help = true,
    disable_help_flag = true,
    disable_version_flag = true,
    max_term_width = 100,
    override_usage = "dice-sum <EXPRESSION... | -d N [-f N]> [QUESTION] [OPTIONS]\n       dice-sum --batch FILE [EXPRESSION] [QUESTION] [OPTIONS]",
    after_help = SHORT_FOOTER,
    after_long_help = LONG_FOOTER
)]
pub struct Args {
    /// Dice notation, such as 2d6+1d8-3 or 4d6kh3; quote < > * ! ; # ( { [
    ///
    /// See Notation below. Several expressions are compared side by side.
    #[arg(help_heading = DICE)]
    pub expression: Vec<String>,

    /// How many dice, from 0 to 10^18
    #[arg(short, long, value_name = "N", help_heading = DICE, allow_hyphen_values = true, value_parser = number::dice)]
    pub dice: Option<u64>,

    /// Faces numbered 1 to N, at most 10^18 (default 6)
    #[arg(short, long, visible_alias = "sides", value_name = "N", help_heading = DICE, allow_hyphen_values = true, value_parser = number::faces)]
    pub faces: Option<u64>,

    /// Give a name each value in turn, as in '(n)d6' --for n=1..5,10
    #[arg(long = "for", value_name = "NAME=VALUES", help_heading = DICE, value_parser = Scan::parse)]
    pub scans: Vec<Scan>,

    /// Read names and functions from PATH; may be repeated
    ///
    /// Each definition ends with a semicolon, as in hit(bonus) = d20+bonus >= ac; A --for or a column replaces a
    /// name. If the last file ends in an expression, that is the default roll.
    #[arg(long = "file", value_name = "PATH", help_heading = DICE)]
    pub files: Vec<PathBuf>,

    /// The column of --batch FILE that holds the rolls (default dice)
    #[arg(long, value_name = "NAME", help_heading = DICE)]
    pub column: Option<String>,

    /// The encoding of --batch and --file, such as windows-1252 (default utf-8)
    ///
    /// LABEL is one that web browsers know. A byte order mark in the file takes precedence.
    #[arg(long, value_name = "LABEL", help_heading = DICE, value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,

    /// The rolls that sum to T
    #[arg(short, long, value_name = "T", help_heading = QUESTION, allow_hyphen_values = true, value_parser = number::sum)]
    pub target: Option<i128>,

    /// The rolls that sum to A or more; selects rows of --all or --chart
    #[arg(long, value_name = "A", help_heading = QUESTION, allow_hyphen_values = true, value_parser = number::sum)]
    pub at_least: Option<i128>,

    /// The rolls that sum to B or less; selects rows of --all or --chart
    #[arg(long, value_name = "B", help_heading = QUESTION, allow_hyphen_values = true, value_parser = number::sum)]
    pub at_most: Option<i128>,

    /// Roll again and again, adding up: the ways to land on T
    ///
    /// As a count, the sequences of rolls whose total is T; as a chance, that the running total is ever
    /// T. Every sum of the dice must be positive.
    #[arg(long, value_name = "T", help_heading = QUESTION, allow_hyphen_values = true, value_parser = number::sum)]
    pub land_on: Option<i128>,

    /// The smallest sum whose chance of "at most" reaches P percent
    #[arg(long, value_name = "P", help_heading = QUESTION, allow_hyphen_values = true, value_parser = Percentile::parse)]
    pub percentile: Option<Percentile>,

    /// The average sum; exact with --as fraction or --as residue
    #[arg(long, help_heading = QUESTION)]
    pub mean: bool,

    /// The variance of the sum, in the same units
    #[arg(long, help_heading = QUESTION)]
    pub variance: bool,

    /// A row for each reachable sum
    #[arg(short, long, help_heading = QUESTION)]
    pub all: bool,

    /// Range, mean, variance, mode and percentiles
    #[arg(long, help_heading = QUESTION)]
    pub stats: bool,

    /// A bar chart; the default question
    #[arg(long, help_heading = QUESTION)]
    pub chart: bool,

    /// Read rolls, or a question in each row, from FILE; - is stdin
    ///
    /// A question on the command line is asked of each line, or of each roll in the column named dice or by
    /// --column, as in --batch weapons.csv --column damage --mean. An expression beside --batch is the roll of
    /// every row, and the columns give its names their values.
    ///
    /// Without one, a row is "dice faces target", with or without a modulus, or "expression target". A
    /// header can name the columns instead: dice, faces, target, at-least, at-most, modulus, as, expect, name.
    #[arg(long, value_name = "FILE", help_heading = QUESTION)]
    pub batch: Option<PathBuf>,

    /// Each row counts the rolls that make at least, or at most, its sum
    #[arg(long, value_name = "SIDE", help_heading = QUESTION, value_parser = cumulative())]
    pub cumulative: Option<Cumulative>,

    /// Counts modulo M, any M from 1 to 2^64
    #[arg(short, long, visible_alias = "mod", value_name = "M", help_heading = COMPUTE, allow_hyphen_values = true, value_parser = number::modulus)]
    pub modulus: Option<Modulus>,

    /// The algorithm; all give the same answer (default auto)
    #[arg(long, value_name = "NAME", help_heading = COMPUTE, value_parser = method())]
    pub method: Option<Method>,

    /// Write the dice, method and estimated cost to stderr
    #[arg(long, help_heading = COMPUTE)]
    pub explain: bool,

    /// Allow over 2 GiB of memory, 10 minutes of work or 100 GB of output
    #[arg(long, help_heading = COMPUTE)]
    pub no_limit: bool,

    /// A column for each unit, joined by commas (default count)
    ///
    /// A residue is the chance modulo M: its numerator times the inverse of its denominator.
    #[arg(long = "as", value_name = "UNIT", help_heading = PRINT, value_delimiter = ',', action = ArgAction::Set)]
    pub units: Option<Vec<Unit>>,

    /// Short for --as probability
    #[arg(short, long, help_heading = PRINT)]
    pub probability: bool,

    /// Significant digits, or places of a statistic; 1 to 10,000 (default 6)
    #[arg(long, value_name = "N", help_heading = PRINT, allow_hyphen_values = true, value_parser = number::digits)]
    pub digits: Option<u16>,

    /// Exactly N places after the point instead, from 0 to 10,000
    #[arg(long, value_name = "N", help_heading = PRINT, allow_hyphen_values = true, value_parser = number::places, conflicts_with = "digits")]
    pub places: Option<u16>,

    /// How to lay the answer out (default text)
    ///
    /// In JSON, counts and fractions are strings. Most JSON readers round a sum past 2^53, and take a
    /// chance below 5e-324 for 0. Spreadsheets round a CSV count past 15 digits. A list leaves out
    /// unreachable sums.
    #[arg(long, value_name = "NAME", help_heading = PRINT)]
    pub format: Option<Format>,

    /// A column of answers for each value of this --for
    ///
    /// With --format svg, a line for each row of that table.
    #[arg(long, value_name = "NAME", help_heading = PRINT)]
    pub across: Option<String>,

    /// The heading of a chart or a picture
    #[arg(long, value_name = "TEXT", help_heading = PRINT, allow_hyphen_values = true)]
    pub title: Option<String>,

    /// Exit 1 unless the answer is V, or lies in A..B, A.. or ..B
    ///
    /// V is in the first unit: whole numbers for a count; decimals, fractions or percentages for a
    /// chance; signed decimals or fractions for a mean or a variance. A range is compared with the exact
    /// value; a single value also passes if it equals the printed answer.
    #[arg(long, value_name = "V", help_heading = CHECKS, allow_hyphen_values = true)]
    pub expect: Option<String>,

    /// Print a completion script
    #[arg(long, value_name = "SHELL", help_heading = SHELL, exclusive = true)]
    pub completions: Option<Shell>,

    /// Print the manual page
    #[arg(long, help_heading = SHELL, exclusive = true)]
    pub man: bool,

    /// Print help; --help says more
    #[arg(short, long, help_heading = SHELL, action = ArgAction::Help)]
    help: Option<bool>,

    /// Print the version
    #[arg(short = 'V', long, help_heading = SHELL, action = ArgAction::Version)]
    version: Option<bool>,

    /// The long names of the flags that were given, such as `--all`.
    #[arg(skip)]
    given: Vec<String>,
}

impl Args {
    pub fn read(command: &mut Command, arguments: Vec<OsString>) -> Result<Self, clap::Error> {
        let matches = command.try_get_matches_from_mut(arguments)?;
        let given = command
            .get_arguments()
            .filter(|flag| matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine))
            .filter_map(|flag| Some(format!("--{}", flag.get_long()?)));
        Ok(Self { given: given.collect(), ..Self::from_arg_matches(&matches)? })
    }

    /// The members of `flags` that the user typed.
    pub fn given(&self, flags: &[&'static str]) -> Vec<&'static str> {
        flags.iter().copied().filter(|flag| self.given.iter().any(|given| given == flag)).collect()
    }
}

/// Adds a flag's aliases to its help, since clap_mangen leaves them out of the manual page.
pub fn with_aliases_in_help(flag: Arg) -> Arg {
    let (Some(help), Some(aliases)) = (flag.get_help(), flag.get_visible_aliases()) else { return flag };
    let help = format!("{help} [alias: --{}]", aliases.join(", --"));
    flag.help(help)
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or(
        "this encoding is not known; write a label such as utf-16, windows-1252, macintosh or shift_jis",
    )
}

// The library's enums get parsers rather than `ValueEnum`, which would put clap in its interface.

fn method() -> impl TypedValueParser<Value = Method> {
    let value = |method: Method| {
        PossibleValue::new(method.name()).aliases((method == Method::SlidingWindow).then_some("prefix-sum"))
    };
    // The one name that does not parse is the alias.
    PossibleValuesParser::new(Method::ALL.iter().copied().map(value))
        .map(|name| name.parse().unwrap_or(Method::SlidingWindow))
}

fn cumulative() -> impl TypedValueParser<Value = Cumulative> {
    PossibleValuesParser::new(["at-least", "at-most"])
        .map(|name| if name == "at-least" { Cumulative::AtLeast } else { Cumulative::AtMost })
}
