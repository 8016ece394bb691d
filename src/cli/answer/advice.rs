//! Adds advice to the core's errors, in terms of the command line's flags.

use std::time::Duration;

use dice_sum::{Budget, Cause, Dice, Error, Method, Modulus, Query};

use crate::cli::request::{AnswerKind, AskedEvent, Question, Request, RowRange, Unit, expression};
use crate::cli::stderr::{Refusal, message};

/// The time allowed for finding out what would help.
const PLANNING_TIME: Duration = Duration::from_millis(100);
const FEWER_STATES: &str = "fewer states (count rounds with 1+again, and cap each name with min or max)";
pub fn refusal(request: &Request, dice: &Dice, error: Error) -> Refusal {
    let Request { lineup, question, units, settings, .. } = request;
    let error = dice.explain(error);
    let advice = match error {
        Error::InDefinition { .. } => return expression::refusal("", error),
        Error::MethodNeedsPlainDice => format!(
            "--method {} cannot count {}; use --method auto",
            settings.method,
            message::excerpt(&dice.to_string())
        ),
        Error::NoCounts if request.modulus.is_some() => {
            "leave out the modulus for a probability, or use --as residue".into()
        }
        Error::NoCounts => "ask for a probability (-p), a percent or a fraction".into(),
        Error::NoLargestSum => "ask for a lower one, such as 99.9".into(),
        Error::Undecided { cause: Cause::PossibleFault | Cause::NearTie, .. } => return error.into(),
        Error::Undecided { .. } if units == &[Unit::Fraction] && matches!(question, Question::Stats) => {
            "leave out --as fraction for decimals".into()
        }
        Error::Undecided { .. } if matches!(question, Question::Moment(_)) => {
            if request.answer_kind() == AnswerKind::Decimal {
                return error.into();
            }
            "leave out --as, and any modulus, for decimals".into()
        }
        Error::Undecided { .. } if units.contains(&Unit::Fraction) || units.contains(&Unit::Residue) => {
            "ask for a probability (-p) instead".into()
        }
        Error::PastLimit { needs: None, .. } if dice.has_loops() => {
            format!("what would help: {FEWER_STATES}, smaller numbers")
        }
        Error::PastLimit { needs: None, .. } => "what would help: smaller numbers".into(),
        Error::PastLimit { .. } | Error::OutOfMemory { .. } => {
            let is_rows = matches!(question, Question::Rows(_));
            let is_landing = matches!(question, Question::Count(AskedEvent::LandingOn(_)));
            let remedies = [
                (settings.method != Method::Auto).then_some("--method auto"),
                modulus_would_help(request, dice).then_some("a modulus (-m 1e9+7)"),
                is_rows.then_some("fewer rows (--at-least, --at-most)"),
                dice.has_loops().then_some(FEWER_STATES),
                Some(if is_landing { "a smaller total, or fewer faces" } else { "fewer dice or faces" }),
                (lineup.rolls.len() > 1).then_some("fewer rolls"),
                matches!(error, Error::PastLimit { .. }).then_some("--no-limit"),
            ];
            format!("what would help: {}", remedies.into_iter().flatten().collect::<Vec<_>>().join(", "))
        }
        _ => return error.into(),
    };
    let refusal = Refusal::from(error);
    Refusal { message: format!("{}\n  {advice}", refusal.message), ..refusal }
}

/// Whether counts were asked for, and would cost less than half as much under a modulus.
fn modulus_would_help(request: &Request, dice: &Dice) -> bool {
    let (budget, forms) = (Budget::new().time(PLANNING_TIME), request.forms());
    let time = |query: Query| match &request.question {
        Question::Count(event) => event.plan(&query, &forms).map(|plan| plan.estimate().time).ok(),
        Question::Rows(RowRange { sums, cumulative }) => {
            query.plan_rows(sums.clone(), *cumulative, &forms).map(|plan| plan.estimate().time).ok()
        }
        _ => None,
    };
    let is_counted = matches!(request.question, Question::Count(_) | Question::Rows(_));
    let query = request.query(dice, &budget);
    let reduced = || time(query.clone().modulus(Modulus::new(1_000_000_007).ok()?));
    // Planning takes long only where it makes tables, and a modulus always makes those cheaper.
    is_counted
        && request.modulus.is_none()
        && request.units == [Unit::Count]
        && time(query.clone()).and_then(|exact| Some(reduced()? < exact / 2)).unwrap_or(true)
}

/// The note for stderr on where the rows of an open-ended roll were cut off.
pub fn note_on_cuts([first, last]: [Option<i128>; 2]) -> Option<String> {
    let stopped = match (first, last) {
        (None, None) => return None,
        (Some(first), None) => format!("start at {first}; --at-least lists more"),
        (None, Some(last)) => format!("stop at {last}; --at-most lists more"),
        (Some(first), Some(last)) => format!("go from {first} to {last}; --at-least and --at-most list more"),
    };
    Some(format!("less than 10^-9 of the rolls are left out: the rows {stopped}"))
}
