//! `case` and `not`, against the same rules written with `if` and comparisons.

use dice_sum::Dice;

use super::trees::{Explosions, Grower};
use crate::support::{answer, feed, run};

#[test]
fn a_case_is_its_chain_of_ifs() {
    let subjects = ["2d6+1", "dF", "d6!", "3*d4-5", "4d6kh3", "max(d8,d4)-3", "d[1,5,9]", "(d2)d4"];
    let values = ["0", "d4", "-2d3", "s", "2*s+d2", "d4!", "case(s, ..2: 1, else: d3)"];
    for seed in 0..40 {
        let grower = &mut Grower::new(seed, Explosions::None);
        let subject = subjects[seed as usize % subjects.len()];
        let [below, single, within, other] =
            [(); 4].map(|()| values[grower.below(values.len() as i64) as usize]);
        let key = grower.below(7) - 2;
        let (first, last) = (key + 1 + grower.below(2), key + 2 + grower.below(6));
        let case = format!(
            "s={subject}; case(s, {first}..{last}: {within}, ..{}: {below}, {key}: {single}, else: {other})",
            key - 1
        );
        let ifs = format!(
            "s={subject}; if(s<{key}, {below}, if(s={key}, {single}, if(not(s<{first} or s>{last}), {within}, {other})))"
        );
        let dice: Dice = case.parse().unwrap();
        assert_eq!(dice.to_string().parse().as_ref(), Ok(&dice));
        for question in ["--variance", "--all --at-most 9 --as fraction"] {
            assert_eq!(
                answer(&format!("'{case}' {question}")),
                answer(&format!("'{ifs}' {question}")),
                "{case}"
            );
        }
    }
}

#[test]
fn not_keeps_the_counts_and_is_a_condition() {
    assert_eq!(answer("'r=2d6; not(r=7 or not(r<11))' --all"), "0\t9\n1\t27\n");
    assert_eq!(answer("'r=d6; not(r>4) and not(r=1)' --as fraction"), "1/2\n");
    assert_eq!(answer("'case=d4; not=2; case+not' --mean"), "4.5\n");
}

#[test]
fn only_values_that_can_be_rolled_need_a_branch() {
    assert_eq!(answer("'case(d[1,5], 1: 2, 5: 4)' --mean"), "3\n");
    assert_eq!(answer("'case(d6!, ..5: 0, 7..: 1)' -t 1 --as fraction"), "1/6\n");
    assert_eq!(answer("'case(d%, 01..05: 1, 06..100: 0)' --mean"), "0.05\n");
    assert_eq!(answer("'case(d(1e18), ..1e17: 1, else: 0)' --mean"), "0.1\n");
}

#[test]
fn a_faulty_case_is_refused_with_its_cause() {
    for (roll, cause) in [
        ("case(d6, 1..3: 0, 3..6: 1)", "hold 3"),
        ("case(d6, ..3: 0, ..1: 1)", "hold 1"),
        ("case(d6, 1..3: 0, 5..6: 1)", "no branch for 4"),
        ("case(d6!, ..200: 0)", "no branch for 201"),
        ("d6+case(1000d6, 0: 1)", "no branch for 1000"),
        ("case(7, 1: d6)", "no branch for 7"),
        ("case(d6, else: 0, 1: 1)", "last"),
        ("case(d6, 1-3: 0, else: 1)", "1..3"),
        ("case(d6, 6..1: 0)", "1..6"),
        ("case(d6, ..: 0)", "a key is"),
        ("case(d6, 1, 2)", "colon"),
        ("case(d6)", "keys"),
        ("not(d6)", "must be a comparison"),
        ("r=d6; if(not r=1, 1, 0)", "in brackets"),
    ] {
        run(&format!("'{roll}' --mean")).is(2, "", &[cause]);
    }
}

/// The squares of 1 to n have the mean (n + 1)(2n + 1)/6.
#[test]
fn a_case_can_hold_an_array() {
    let array = Vec::from_iter((1..=20_000u64).map(|place| format!("{place}:{}", place * place))).join(",");
    feed("--batch - --mean", format!("case(d20000,{array})")).is(0, "133343333.5\n", &[]);
}
