//! Adds to the core's refusals what would help, in the terms of the command line.

use super::message;
use super::request::{Question, Request};
use super::status::Refusal;
use super::unit::Unit;
use crate::{Dice, Error, Method, Modulus};

pub fn refusal(request: &Request, error: Error) -> Refusal {
    let Request { dice, question, units, modulus, settings } = request;
    let advice = match error {
        Error::MethodNeedsPlainDice => format!(
            "--method {} cannot count {}; use --method auto",
            settings.method,
            message::excerpt(&dice.to_string())
        ),
        Error::PastLimit { .. } | Error::OutOfMemory { .. } => {
            let (is_rows, is_count) =
                (matches!(question, Question::Rows(_)), matches!(question, Question::Count { .. }));
            let could_reduce = (is_rows || is_count)
                && modulus.is_none()
                && units == &[Unit::Count]
                && modulus_would_help(dice);
            let remedies = [
                (settings.method != Method::Auto).then_some("--method auto"),
                could_reduce.then_some("a modulus (-m 1e9+7)"),
                is_rows.then_some("fewer rows (--at-least, --at-most)"),
                Some("fewer dice or faces"),
                (!settings.no_limit).then_some("--no-limit"),
            ];
            format!("what would help: {}", remedies.into_iter().flatten().collect::<Vec<_>>().join(", "))
        }
        _ => return error.into(),
    };
    let refusal = Refusal::from(error);
    Refusal { message: format!("{}\n  {advice}", refusal.message), ..refusal }
}

/// Counts of a word or two gain nothing from a modulus.
fn modulus_would_help(dice: &Dice) -> bool {
    let has_long_counts = dice.total().digit_count() > i128::from(u128::MAX.ilog10());
    has_long_counts && Modulus::new(1_000_000_007).is_ok_and(|prime| dice.model().can_count_modulo(prime))
}
