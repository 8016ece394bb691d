//! Values from elsewhere.

use crate::support::answer;

#[test]
fn the_contest_problem() {
    // LeetCode 1155, "Number of Dice Rolls With Target Sum", example 3.
    assert_eq!(answer("-d 30 -f 30 -t 500 -m 1e9+7"), "222616187\n");
}

#[test]
fn central_trinomial_coefficients() {
    // OEIS A002426.
    for (dice, count) in [1, 1, 3, 7, 19, 51, 141, 393, 1107, 3139, 8953].into_iter().enumerate() {
        assert_eq!(answer(&format!("{dice}dF -t 0")), format!("{count}\n"));
    }
}

#[test]
fn sicherman_dice_roll_like_ordinary_ones() {
    assert_eq!(answer("d[1,2,2,3,3,4]+d[1,3,4,5,6,8] --all"), answer("2d6 --all"));
}

/// Each line is a command, a tab, and its answer from the peer that the file's comments name.
#[test]
fn large_counts_from_flint_and_icepool() {
    let cases = include_str!("../data/peer-values.tsv").lines().filter(|line| !line.starts_with('#'));
    for (command, expected) in cases.map(|line| line.split_once('\t').unwrap()) {
        assert_eq!(answer(command).trim_end(), expected, "{command}");
    }
}

/// Long totals are multiplied out in decimal, and the oracle's in binary.
#[test]
fn long_totals_have_every_digit() {
    use num_bigint::BigUint;
    let total = BigUint::from(6u8).pow(70_001) * BigUint::from(10u64.pow(18) - 1).pow(300) * 10u8;
    assert_eq!(answer("70001d6+300d999999999999999999+d10 --at-least 0").trim_end(), total.to_string());
    assert_eq!(answer("50000d10 --at-least 0").trim_end(), format!("1{}", "0".repeat(50_000)));
}
