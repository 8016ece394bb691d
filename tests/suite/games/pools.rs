//! Pools that remember their dice, against an oracle that lists every hand.

use dice_sum::{Dice, Error, Query};

use super::oracle::Trouble;
use super::trees::{Explosions, Grower, Tree};
use super::{assert_moment, assert_near, cells, check_statistic, effort, moments, value};
use crate::support::{answer, run};

fn trees(count: u64, explosions: Explosions, has_hands: bool) -> impl Iterator<Item = Tree> {
    (0..count * effort()).map(move |seed| {
        Grower::new(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), explosions).pool_tree(has_hands)
    })
}

#[test]
fn readings_mean_what_listing_the_hands_says() {
    check_chances(trees(800, Explosions::None, false));
}

#[test]
fn each_pairs_and_draw_mean_what_listing_the_hands_says() {
    check_chances(trees(1000, Explosions::None, true));
}

fn check_chances(trees: impl Iterator<Item = Tree>) {
    let mut checked = 0;
    for tree in trees {
        let text = &tree.text;
        let dice = text.parse::<Dice>().and_then(|dice| Query::new(&dice).chance(..).map(|_| dice));
        let (dice, chances) = match (dice, tree.chances()) {
            (Ok(dice), Ok(chances)) => (dice, chances),
            (_, Err(Trouble::TooLarge)) | (Err(Error::Notation { .. }), Err(Trouble::Fault)) => continue,
            (dice, chances) => panic!("{text}: {dice:?}, but {chances:?}"),
        };
        assert_eq!(dice.to_string().parse().as_ref(), Ok(&dice));
        let query = Query::new(&dice);
        for (&sum, &chance) in &chances {
            assert_near(value(&query.chance(i128::from(sum)..=sum.into()).unwrap()), chance, (text, sum));
        }
        for (found, expected) in [query.mean(), query.variance()].into_iter().zip(moments(&chances)) {
            assert_moment(&found.unwrap(), expected, text);
        }
        checked += 1;
    }
    assert!(checked > 500, "only {checked} trees were checked");
}

#[test]
fn readings_of_exploding_pools_have_true_statistics() {
    let (mut asked, mut answered) = (0, 0);
    let both = [false, true].into_iter().flat_map(|has_hands| trees(100, Explosions::Any, has_hands));
    for tree in both.filter(|tree| tree.text.contains('!')) {
        let Ok(chances) = tree.chances() else { continue };
        let stats = cells(&tree, "--stats");
        (asked, answered) = (asked + 1, answered + usize::from(stats.is_some()));
        stats
            .into_iter()
            .flatten()
            .for_each(|(name, found)| check_statistic(&tree.text, &chances, &name, found));
    }
    assert!(asked > 15 && answered * 10 >= asked * 9, "{answered} of {asked} questions were answered");
}

#[test]
fn names_and_their_order_change_neither_the_answer_nor_the_estimate() {
    let mut answered = 0;
    for seed in 0..40 * effort() {
        let orders = Grower::new(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), Explosions::None).reorderings();
        let renamed = orders[3].replace("p0", "z").replace("p1", "p0").replace("n0", "a");
        let outcomes = orders.iter().chain([&renamed]).map(|roll| {
            let outcome = run(&format!("'{roll}' --all --as fraction --explain"));
            let estimate = outcome.stderr.lines().find(|line| line.starts_with("estimate")).map(String::from);
            (outcome.status, outcome.stdout, estimate)
        });
        let outcomes: Vec<_> = outcomes.collect();
        assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{}: {outcomes:?}", orders[0]);
        answered += usize::from(outcomes[0].0 == 0);
    }
    assert!(answered > 20, "only {answered} rolls were answered");
}

#[test]
fn a_name_is_not_taken_for_a_number() {
    assert_eq!(answer("'a=d3; p=4d6; p kh(a) > p kh(1)' --as fraction"), "2/3\n");
    assert_eq!(answer("'p=5d6; n=3; sets(p,2) > sets(p,n)' --as fraction"), "475/648\n");
}

#[test]
fn every_die_that_is_written_counts_once() {
    for (roll, rolls) in [
        ("matching(5d6)", "7776"),
        ("s=d6; p=2d4+s; matching(p)+s+p kh1", "96"),
        ("p=3d4; h=p kh1; p cs(h)", "64"),
        ("p=2d6; 2d(matching(p+d4))", "576"),
        ("p=2d4ro1; p kh1-p kl1", "256"),
        ("p=3d4; each(f in p, if(f>2, f, 0), case(p cs(f), 1: 0, else: 2))", "64"),
        ("pairs(3d6, 2d4)", "3456"),
        ("draw(5, [1..13:4])kh2+draw(2, [1..4])+d2", "31187520"),
    ] {
        assert_eq!(answer(&format!("'{roll}' --at-least=-100")), format!("{rolls}\n"), "{roll}");
    }
}

/// The same rule, once by reading a pool and once by scoring each die by itself.
#[test]
fn extra_dice_count_by_themselves() {
    for (pool, each_die) in [
        ("p=4d6!; p cs>=5 - p cs1", "4d6!cs>=5f1"),
        ("p=(d3)d6!o[1,6]; p cs>=5 - p cs1", "(d3)d6!o[1,6]cs>=5f1"),
        ("p=2d6!+d8!; p + 0*p cs1", "2d6!+d8!"),
        ("p=3d6!!; p cs>=8 - p cs1", "3d6!!cs>=8f1"),
        ("p=3d6!!; p kh1 + p dh1", "3d6!!"),
    ] {
        for question in ["-t 3 -p --digits 9", "--at-least 2 -p", "--mean"] {
            assert_eq!(
                answer(&format!("'{pool}' {question}")),
                answer(&format!("'{each_die}' {question}")),
                "{pool}"
            );
        }
    }
    for question in ["-t 20 --as fraction", "--at-least 30 --as residue -m 998244353"] {
        assert_eq!(
            answer(&format!("'p=3d6!!; p kh1 + p dh1' {question}")),
            answer(&format!("'3d6!!' {question}"))
        );
        assert_eq!(
            answer(&format!("'p=3d6!; p + 0*p cs1' {question}")),
            answer(&format!("'3d6!' {question}"))
        );
    }
}

#[test]
fn what_is_no_pool_is_refused_with_its_cause() {
    for (roll, status, cause) in [
        ("p=4d6+2; p kh1", 2, "no dice to read"),
        ("matching(2*d6)", 2, "no dice to read"),
        ("p=4d6cs6; p kh1", 2, "no dice to read"),
        ("matching(3d6!)", 2, "matching(3d6!!)"),
        ("p=(d2)d6!o+d4; p kh1", 2, "p=(d2)d6!!+d4; p kh1"),
        ("p=2d(d6!)!>=7; p cs4+p cs5", 2, "endless faces"),
        ("p=4d6; pkh1", 2, "p=4d6; p kh1"),
        ("p=4d6; p kh3 cs6", 2, "(p kh3) cs6"),
        ("p=2d6; p dl3", 2, "drops more dice"),
        ("sets(4d6, 0)", 2, "1 or more"),
        ("sets(4d6, d2)", 2, "sets(5d6, 2)"),
        ("matching(d4,d6)", 2, "matching(d4+d6)"),
        ("{d4,d6}+1", 2, "{d4,d6}kh1+1"),
        ("{4d6+3d8}kh4", 2, "(4d6+3d8)kh4"),
        ("5d10cs{1,10}", 2, "5d10cs[1,10]"),
        ("r=d6; r=1 | r=2", 2, "r=7 or r=11"),
        ("d6 and d6", 2, "comparison"),
        ("matching(100000d100)", 3, "limit"),
        ("each(f in 3d6!, f)", 2, "each(f in 3d6!!, f)"),
        ("pairs(2d6, 3d6!)", 2, "pairs(2d6, 3d6!!)"),
        ("each(f in 3d6+1, f)", 2, "no dice to read"),
        ("each(f in 3d6, f+d4)", 2, "name the roll first"),
        ("each(3d6, 1)", 2, "each(f in"),
        ("each(f in 3d6, f kh1)", 2, "no dice to read"),
        ("each(f in 3d6, 6//(f-3))", 2, "divide by 0"),
        ("each(f in 3d6, f)dl2", 2, "more dice"),
        ("pairs(3d6)", 2, "pairs(3d6, 2d6)"),
        ("draw(53, [1..13:4])", 2, "the 52 in the deck"),
        ("draw(d6!, [1..40])", 2, "the 40 in the deck"),
        ("draw(d4-2, [1..6])", 2, "negative"),
        ("draw(2, [1:0.5, 2:0.5])", 2, "whole"),
        ("draw(2, d6)", 2, "draw(5, [1..13:4])"),
        ("pairs(10000d100, 10000d100)", 3, "limit"),
        ("each(f in 100d100, f*f)kh50", 3, "limit"),
        ("draw(100000, [1..100000:4])", 3, "limit"),
    ] {
        let outcome = run(&format!("'{roll}' -t 1"));
        assert!(outcome.status == status && outcome.stderr.contains(cause), "{roll}: {}", outcome.stderr);
    }
}

#[test]
fn a_unit_alone_asks_whether_a_condition_holds() {
    assert_eq!(answer("'d20+5>=15' -p --expect 0.55"), "0.55\n");
    assert_eq!(answer("'a=d6; b=d6; a=1 or a=2 and b=3' --as count"), "7\n");
    assert_eq!(run("2d6 -p").status, 2);
}

/// Of the 10^n rolls of n d10, 10 + 90n show one face on all dice but at most one: 10450 and 11350 here.
#[test]
fn a_tie_in_a_far_tail_rounds_to_even() {
    assert_eq!(answer("'matching(116d10)' --at-least 115 -p --digits 3"), "1.04e-112\n");
    assert_eq!(
        answer("'matching(126d10)' --all --at-least 125 --cumulative at-least -p --digits 3"),
        "125\t1.14e-122\n126\t1e-125\n"
    );
}
