//! The notation of games, against an oracle that goes through the rolls.

mod case;
mod ends;
mod hands;
mod large;
mod loops;
mod names;
mod open_ends;
mod oracle;
mod pools;
mod proof;
mod refusals;
mod trees;
mod weights;

use std::ops::RangeInclusive;

use dice_sum::{Cause, Dice, Error, Query, Ratio};

use crate::support::run;
use oracle::{Chances, Trouble};
use trees::{Explosions, Grower, Tree};

/// What the oracle leaves out is less than this, and so is the chance of each sum at the edge of its reach.
const LEFT_OUT: f64 = 1e-17;
/// The relative error of the oracle's floats is less than this.
const FLOAT_ERROR: f64 = 1e-12;

/// `DICE_SUM_EFFORT=50 cargo test games` goes through 50 times as many cases.
fn effort() -> u64 {
    std::env::var("DICE_SUM_EFFORT").map_or(1, |factor| factor.parse().unwrap())
}

fn trees(count: u64, explosions: Explosions) -> impl Iterator<Item = (Tree, Grower)> {
    (0..count * effort()).map(move |seed| {
        let mut grower = Grower::new(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), explosions);
        (grower.tree((seed % if explosions == Explosions::None { 4 } else { 3 }) as u32), grower)
    })
}

/// The dice and their chances, unless the tree is at fault or too large for the oracle.
#[track_caller]
fn read(tree: &Tree) -> Option<(Dice, Chances)> {
    let chances = tree.chances();
    if chances == Err(Trouble::TooLarge) {
        return None;
    }
    let dice = tree.text.parse::<Dice>().and_then(|dice| Query::new(&dice).probability(.., 1).map(|_| dice));
    match (dice, chances) {
        (Ok(dice), Ok(chances)) => {
            assert_eq!(dice.to_string().parse().as_ref(), Ok(&dice));
            Some((dice, chances))
        }
        (Err(Error::Notation { .. }), Err(_)) => None,
        // A refusal is no wrong answer, and the callers check that most trees are left.
        (Err(Error::Undecided { cause: Cause::PossibleFault, .. }), _) => None,
        (dice, chances) => panic!("{}: {dice:?}, but {chances:?}", tree.text),
    }
}

fn chance(chances: &Chances, sums: &RangeInclusive<i128>) -> f64 {
    chances.iter().filter(|(sum, _)| sums.contains(&(**sum).into())).map(|(_, chance)| chance).sum()
}

fn moments(chances: &Chances) -> [f64; 2] {
    let mean: f64 = chances.iter().map(|(&sum, chance)| sum as f64 * chance).sum();
    [mean, chances.iter().map(|(&sum, chance)| (sum as f64 - mean).powi(2) * chance).sum()]
}

fn some_ranges(grower: &mut Grower, chances: &Chances) -> [RangeInclusive<i128>; 4] {
    let likely: Vec<i128> =
        chances.iter().filter(|(_, chance)| **chance > 1e-3).map(|(&sum, _)| sum.into()).collect();
    let sum = likely.get(grower.below(likely.len().max(1) as i64) as usize).copied().unwrap_or(0);
    [sum..=sum, sum + 1..=sum + 4, i128::MIN..=sum, sum + 1..=i128::MAX]
}

fn value(ratio: &Ratio) -> f64 {
    ratio.to_f64()
}

/// Asserts that a chance has the nine significant digits of the `expected` one.
#[track_caller]
fn assert_near(found: f64, expected: f64, context: impl std::fmt::Debug) {
    // A chance below 1 is never rounded up to it.
    let units = if found == 0.999_999_999 { 1.0 } else { 0.5 };
    let rounding = units * 10f64.powf(found.log10().floor() - 8.0);
    let is_near = (found - expected).abs() <= rounding + FLOAT_ERROR * expected + LEFT_OUT;
    assert!(is_near, "{context:?}: {found}, not {expected}");
}

#[track_caller]
fn assert_moment(found: &Ratio, expected: f64, context: &str) {
    let found = found.to_f64();
    assert!(
        (found - expected).abs() <= 1e-10 * expected.abs().max(1.0),
        "{context}: {found}, not {expected}"
    );
}

#[test]
fn finite_trees_mean_what_enumeration_says() {
    let mut checked = 0;
    for (tree, mut grower) in trees(1500, Explosions::None) {
        let Some((dice, chances)) = read(&tree) else { continue };
        let (query, text) = (Query::new(&dice), &tree.text);
        for sums in some_ranges(&mut grower, &chances) {
            assert_near(value(&query.chance(sums.clone()).unwrap()), chance(&chances, &sums), (text, sums));
        }
        let stats = query.stats().unwrap();
        for (found, expected) in [&stats.mean, &stats.variance].into_iter().zip(moments(&chances)) {
            assert_moment(found, expected, text);
        }
        match tree.total {
            None => assert_eq!(query.count(..), Err(Error::NoCounts), "{text}"),
            Some(total) if total < 1e12 => {
                let rows =
                    query.rows(..).unwrap().map(|row| (row.sum as i64, row.count.to_u128().unwrap() as f64));
                assert!(
                    rows.eq(chances.iter().map(|(&sum, chance)| (sum, (chance * total).round()))),
                    "{text}"
                );
            }
            Some(_) => {}
        }
        checked += 1;
    }
    assert!(checked > 800, "only {checked} trees were checked");
}

#[test]
fn explosions_that_push_one_way_have_exact_fractions() {
    let mut checked = 0;
    for (tree, mut grower) in trees(300, Explosions::Upward) {
        let Some((dice, chances)) = read(&tree) else { continue };
        let negated: Dice = format!("-({})", tree.text).parse().unwrap();
        for sums in some_ranges(&mut grower, &chances) {
            let found = Query::new(&dice)
                .chance(sums.clone())
                .unwrap_or_else(|error| panic!("{dice} {sums:?}: {error}"));
            assert_near(value(&found), chance(&chances, &sums), (&tree.text, &sums));
            let mirrored =
                Query::new(&negated).chance(sums.end().saturating_neg()..=sums.start().saturating_neg());
            assert_eq!(mirrored.unwrap().to_string(), found.to_string(), "{negated}");
        }
        checked += 1;
    }
    assert!(checked > 150, "only {checked} trees were checked");
}

#[test]
fn a_product_of_endless_rolls_has_exact_fractions_far_out() {
    // 10007 is prime, so one d20 shows 1, and the other explodes 500 times and shows 7.
    let product: Dice = "d20!*d20!".parse().unwrap();
    let rolls = num_bigint::BigUint::from(20u8).pow(502);
    assert_eq!(
        Query::new(&product).chance(10_007..=10_007).unwrap().to_string(),
        format!("1/{}", rolls / 2u8)
    );
}

/// The cells of each line, or None where bounds cannot decide within the limits.
#[track_caller]
fn cells(tree: &Tree, question: &str) -> Option<Vec<(String, f64)>> {
    let outcome = run(&format!("'({})' {question} --digits 9", tree.text));
    if outcome.status == 3 {
        return None;
    }
    assert_eq!(outcome.status, 0, "{} {question}: {}", tree.text, outcome.stderr);
    let cell = |line: &str| {
        let (key, number) = line.split_once('\t').unwrap_or(("", line));
        (key.into(), number.parse().unwrap_or(f64::NAN))
    };
    Some(outcome.stdout.lines().map(cell).collect())
}

#[test]
fn endless_trees_mean_what_enumeration_says() {
    let (mut asked, mut answered) = (0, 0);
    for (tree, mut grower) in trees(150, Explosions::Any) {
        let Some((_, chances)) = read(&tree) else { continue };
        let text = &tree.text;
        let [_, sums, ..] = some_ranges(&mut grower, &chances);
        let answers = [&format!("--at-least={} -p", sums.start()), "--all -p", "--stats"]
            .map(|question| cells(&tree, question));
        (asked, answered) = (asked + 3, answered + answers.iter().flatten().count());
        let [tail, rows, stats] = answers;

        for (_, found) in tail.into_iter().flatten() {
            assert_near(found, chance(&chances, &(*sums.start()..=i128::MAX)), (text, &sums));
        }
        if let Some(rows) = rows {
            for (sum, found) in &rows {
                assert!(*found > 0.0, "{text} at {sum}");
                assert_near(*found, chances.get(&sum.parse().unwrap()).copied().unwrap_or(0.0), (text, sum));
            }
            let listed = |sum: &i64| rows.iter().any(|(row, _)| *row == sum.to_string());
            let omitted: f64 = chances.iter().filter(|(sum, _)| !listed(sum)).map(|(_, chance)| chance).sum();
            assert!(omitted < 1e-9, "{text} omits {omitted}");
        }
        for (name, found) in stats.into_iter().flatten() {
            check_statistic(text, &chances, &name, found);
        }
    }
    assert!(asked > 120 && answered * 100 >= asked * 97, "{answered} of {asked} questions were answered");
}

#[track_caller]
fn check_statistic(text: &str, chances: &Chances, name: &str, found: f64) {
    let at_most = |sum: f64| chance(chances, &(i128::MIN..=sum as i128));
    let reaches =
        |level: f64| at_most(found) > level - FLOAT_ERROR && at_most(found - 1.0) < level + FLOAT_ERROR;
    // The rolls that the oracle leaves out weigh more in a moment.
    let is_near = |expected: f64| (found - expected).abs() < 1e-9 * expected.abs().max(1.0);
    // An end that the oracle does not reach must lie beyond the edge of its reach. Only `abs` can fold that edge
    // back among the likely sums.
    let is_end = |furthest: Option<(&i64, &f64)>| {
        furthest.is_some_and(|(&sum, &chance)| sum as f64 == found || chance < LEFT_OUT)
            || (found == f64::INFINITY && text.contains("abs"))
    };
    let holds = match name {
        // It is `unknown`, or an empty total.
        _ if found.is_nan() => !["mean", "variance"].contains(&name),
        "min" => at_most(found - 1.0) == 0.0 && is_end(chances.first_key_value()),
        "max" => chances.keys().all(|&sum| sum as f64 <= found) && is_end(chances.last_key_value()),
        "mean" => is_near(moments(chances)[0]),
        "variance" => is_near(moments(chances)[1]),
        "mode" => chances.values().all(|&chance| chance < chances[&(found as i64)] + FLOAT_ERROR),
        "median" => reaches(0.5),
        _ => name.strip_prefix('p').is_none_or(|percent| reaches(percent.parse::<f64>().unwrap() / 100.0)),
    };
    assert!(holds, "{text}: {name} is not {found}");
}
