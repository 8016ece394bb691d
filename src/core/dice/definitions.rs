//! Names and functions that many rolls share.

use super::Dice;
use crate::core::error::Error;
use crate::core::notation::{Constants, Expression, Glossary, Outside, outer_names, vetted};

/// Names and functions from files, which stand before every roll that is parsed with them. A roll leaves out
/// those that it does not use.
///
/// ```
/// use dice_sum::{Definitions, Query};
///
/// let mut game = Definitions::default();
/// game.read("game.dice", "ac = 15;\nattack(bonus, damage) = if(d20+bonus >= ac, damage, 0);")?;
///
/// let sword = game.parse("attack(5, d8)", |_| None)?;
/// assert_eq!(Query::new(&sword).chance(1..)?.to_string(), "11/20");
///
/// let against_plate = game.parse("attack(5, d8)", |name| (name == "ac").then(|| "18".into()))?;
/// assert_eq!(Query::new(&against_plate).chance(1..)?.to_string(), "2/5");
/// # Ok::<(), dice_sum::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Definitions(Glossary);

impl Definitions {
    /// Adds the definitions in `text`, each ended by `;`. Errors call the text `file`. The last text may end in
    /// an expression; see [`Self::parse_ending`].
    pub fn read(&mut self, file: &str, text: &str) -> Result<(), Error> {
        self.0.read(file, text)
    }

    /// Parses a roll that may use the definitions, or a constant as [`Dice::parse_with`] does.
    ///
    /// `values` is asked about plain names, in lower case. It may give one a whole number or an expression with
    /// dice, which replaces any definition of that name.
    pub fn parse(&self, text: &str, values: impl Fn(&str) -> Option<String>) -> Result<Dice, Error> {
        self.parsed(text, &values, &|_| {})
    }

    fn parsed(
        &self,
        text: &str,
        values: &dyn Fn(&str) -> Option<String>,
        adjust: &dyn Fn(&mut Expression),
    ) -> Result<Dice, Error> {
        let outside = Outside { glossary: &self.0, values, is_open: false };
        let dice = Dice::parsed(text, outside, Constants::Allowed, adjust)?;
        let outer = dice.expression().into_iter().flat_map(|expression| &expression.outer);
        for block in
            outer.filter(|placed| placed.outer.is_stat_block).flat_map(|placed| &placed.outer.passage)
        {
            Dice::parsed(block.text(), outside, Constants::Allowed, &|_| {})
                .map_err(|error| block.locate(error))?;
        }
        Ok(dice)
    }

    /// As [`Self::parse`], for the expression with which the last file ends, if there is one.
    pub fn parse_ending(&self, values: impl Fn(&str) -> Option<String>) -> Option<Result<Dice, Error>> {
        let ending = self.0.ending.as_ref()?;
        let dice =
            self.parsed(ending.text(), &values, &|expression| expression.passage = Some(ending.clone()));
        Some(dice.map_err(|error| ending.locate(error)))
    }

    /// Whether the files define the plain name `name`.
    pub fn defines(&self, name: &str) -> bool {
        self.0.has_value(&name.to_lowercase())
    }

    /// The plain names, in lower case, that the roll in `text` uses but does not define. That includes the names
    /// in the definitions that it uses, except where a name `is_given` another value.
    pub fn names_in(&self, text: &str, is_given: impl Fn(&str) -> bool) -> Result<Vec<String>, Error> {
        let names = |text: &str| {
            outer_names(text, Outside { glossary: &self.0, values: &|_| None, is_open: true }, &is_given)
        };
        names(text).map_err(|error| vetted(error, &|suggestion| names(suggestion).map(drop)))
    }
}
