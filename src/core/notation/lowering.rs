//! Works out the model that a tree stands for.

use super::syntax::{Atom, Faces, Product, Reroll, Roll, Scoring, Sum};
use crate::core::error::Error;
use crate::core::model::{Model, die::Die, pool::Keep};

const TOO_LARGE: &str = "a sum could pass ±10^37 here, which is the limit";

pub fn sum(sum: &Sum) -> Result<Model, Error> {
    let add = |total: Model, term| total.plus(product(term)?).ok_or_else(|| fault(term, TOO_LARGE));
    sum.0.iter().try_fold(Model::constant(0), add)
}

fn product(term: &Product) -> Result<Model, Error> {
    let mut dice = None;
    let mut scale = Model::constant(if term.negative { -1 } else { 1 });
    for atom in &term.factors {
        let model = match atom {
            Atom::Number(number) => Model::constant((*number).into()),
            Atom::Roll(dice) => roll(dice).ok_or_else(|| fault(term, "this die is left with no faces"))?,
            Atom::Group(inner) => sum(inner)?,
        };
        if !atom.holds_dice() {
            scale = scale.times(model.sum_at(0)).ok_or_else(|| fault(term, TOO_LARGE))?;
        } else if dice.replace(model).is_some() {
            return Err(fault(term, "multiplying dice by dice is not offered; one factor may hold dice"));
        }
    }
    dice.unwrap_or(Model::constant(1)).times(scale.sum_at(0)).ok_or_else(|| fault(term, TOO_LARGE))
}

/// None if the die has no faces.
pub fn roll(roll: &Roll) -> Option<Model> {
    let die = match &roll.faces {
        Faces::Numbered(faces) => Die::fair(1..=*faces as i64),
        Faces::Fudge => Die::fair(-1..=1),
        Faces::Listed(ranges) => Die::listed(ranges),
    };
    let die = match roll.reroll {
        None => die,
        Some(Reroll::Once(test)) => die.rerolled_once(&test.matching()),
        Some(Reroll::Always(test)) => die.without(&test.matching()),
    };
    let keeping = |end, count| Some(Keep { end, count });
    match roll.scoring {
        None => Model::pool(roll.count, die, None),
        Some(Scoring::Keep(end, kept)) => Model::pool(roll.count, die, keeping(end, kept)),
        Some(Scoring::Drop(end, dropped)) => {
            Model::pool(roll.count, die, keeping(end.opposite(), roll.count - dropped))
        }
        Some(Scoring::Successes(test)) => Model::pool(roll.count, die.successes(&test.matching()), None),
    }
}

fn fault(term: &Product, reason: &str) -> Error {
    Error::Notation { position: term.position, reason: reason.into(), suggestions: Vec::new() }
}
