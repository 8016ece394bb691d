//! The flags that can clash with others, as values that a check can list and name.

use std::fmt;

use super::args::Args;

#[derive(Clone, Copy)]
pub enum Flag {
    Dice,
    Faces,
    Target,
    AtLeast,
    AtMost,
    All,
    Stats,
    Chart,
    Cumulative,
    Modulus,
    Explain,
    As,
    Probability,
    Format,
    Expect,
}

/// Those of `flags` that were given.
pub fn given(args: &Args, flags: &[Flag]) -> Vec<Flag> {
    let is_given = |flag: &Flag| match flag {
        Flag::Dice => args.dice.is_some(),
        Flag::Faces => args.faces.is_some(),
        Flag::Target => args.target.is_some(),
        Flag::AtLeast => args.at_least.is_some(),
        Flag::AtMost => args.at_most.is_some(),
        Flag::All => args.all,
        Flag::Stats => args.stats,
        Flag::Chart => args.chart,
        Flag::Cumulative => args.cumulative.is_some(),
        Flag::Modulus => args.modulus.is_some(),
        Flag::Explain => args.explain,
        Flag::As => args.units.is_some(),
        Flag::Probability => args.probability,
        Flag::Format => args.format.is_some(),
        Flag::Expect => args.expect.is_some(),
    };
    flags.iter().copied().filter(is_given).collect()
}

impl Flag {
    /// The long name, without its dashes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dice => "dice",
            Self::Faces => "faces",
            Self::Target => "target",
            Self::AtLeast => "at-least",
            Self::AtMost => "at-most",
            Self::All => "all",
            Self::Stats => "stats",
            Self::Chart => "chart",
            Self::Cumulative => "cumulative",
            Self::Modulus => "modulus",
            Self::Explain => "explain",
            Self::As => "as",
            Self::Probability => "probability",
            Self::Format => "format",
            Self::Expect => "expect",
        }
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "--{}", self.name())
    }
}
