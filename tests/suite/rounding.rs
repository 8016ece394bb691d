//! Every unit against exact fractions.

use dice_sum::{Dice, Query};
use proptest::prelude::*;

use crate::oracle::{Distribution, Fraction};
use crate::support::{answer, seeded};

#[track_caller]
pub fn check_chance(dice: &Dice, sums: std::ops::RangeInclusive<i128>, exact: &Fraction, digits: u16) {
    let chance = Query::new(dice).chance(sums.clone()).unwrap();
    let context = format!("{dice} {sums:?} {digits}");
    assert_eq!(chance.to_string(), exact.lowest_terms(), "{context}");
    assert_eq!(chance.to_significant(digits), exact.significant(digits.into(), 0), "{context}");
    assert_eq!(chance.to_percent(digits), exact.significant(digits.into(), 2), "{context}");
    assert_eq!(chance.to_places(digits), exact.places(digits.into()), "{context}");
}

/// Dice whose chances end in decimal, so that ties and carries are everywhere.
#[test]
fn ties_round_to_even() {
    for (count, faces) in [(3, 2), (7, 2), (30, 2), (70, 2), (2, 4), (3, 5), (5, 10), (2, 20), (1, 200)] {
        let (dice, oracle) = (Dice::new(count, faces).unwrap(), Distribution::fair(count, faces));
        for sum in oracle.min() - 1..=oracle.max() {
            for sums in [sum..=sum, i128::MIN..=sum] {
                let exact = oracle.chance(sums.clone());
                // A tie needs one digit less than the chance has.
                let length = exact
                    .significant(100, 0)
                    .split('e')
                    .next()
                    .unwrap()
                    .replace('.', "")
                    .trim_start_matches('0')
                    .len();
                for digits in [1, 2, 3, 16, 17, length.max(2) as u16 - 1] {
                    check_chance(&dice, sums.clone(), &exact, digits);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn chances_next_to_0_and_1_keep_every_digit(count in 1..90u64, faces in 2..8u64, depth in 0..60i128, digits in 1..60u16) {
        let (dice, oracle) = (Dice::new(count, faces).unwrap(), Distribution::fair(count, faces));
        let edge = oracle.min() + depth;
        for sums in [edge..=edge, i128::MIN..=edge, edge..=i128::MAX] {
            check_chance(&dice, sums.clone(), &oracle.chance(sums), digits);
        }
    }
}

/// Half the rolls of 201 coins have 100 heads or fewer, and all but one of those have some.
#[test]
fn a_hair_beside_a_tie_decides_it() {
    let chance = |range: &str| answer(&format!("'201d2+1000*d2' -p --digits 1 {range}"));
    assert_eq!(chance("--at-most 1301"), "0.2\n");
    assert_eq!(chance("--at-most 2301"), "0.8\n");
    assert_eq!(chance("--at-least 1202 --at-most 2301"), "0.7\n");
    assert_eq!(chance("--at-least 1302 --at-most 2000"), "0.2\n");
    assert_eq!(chance("--at-least 1302 --at-most 2401"), "0.7\n");
}

#[test]
fn a_chance_needs_no_digits_of_an_unwritable_total() {
    assert_eq!(answer("-d 1e18 -f 10 -t 1e18+1 -p"), "1e-999999999999999982\n");
    // From Python's decimal module, at 60 digits.
    assert_eq!(answer("-d 1e15 -t 1e15 -p --digits 20"), "2.330726066076043401e-778151250383644\n");
    assert_eq!(answer("-d 1e18 --at-least 5 --as fraction,percent"), "1\t100%\n");
    assert_eq!(answer("-d 1e18 -t 5 --as count,fraction,percent"), "0\t0\t0%\n");
}

#[test]
fn a_tie_needs_no_digits_of_a_power_of_ten() {
    // 1000005000 rolls out of 10^500002500: a tie at six digits, which rounds to the even 1.00000.
    assert_eq!(answer("500002500d2+500002500d5 -t 1000005001 -p"), "1e-500002491\n");
}

#[test]
fn long_common_factors_cancel() {
    for faces in [&[0, 0, 0, 1, 1, 1][..], &[0; 12], &[0, 0, 0, 0, 1, 2]] {
        let listed: Vec<String> = faces.iter().map(i128::to_string).collect();
        let dice: Dice = format!("400d[{}]", listed.join(",")).parse().unwrap();
        let oracle = Distribution::repeated(400, faces);
        for sum in [0, 1, 37, 200, 399] {
            check_chance(&dice, sum..=sum, &oracle.chance(sum..=sum), 6);
        }
    }
}
