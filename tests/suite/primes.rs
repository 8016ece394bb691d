//! Many dice modulo primes and their powers: against inclusion-exclusion, which is linear in the target, and identities.

use std::ops::RangeInclusive;

use dice_sum::{Dice, Method};
use proptest::prelude::*;

use crate::support::{answer, query, run, seeded};

fn count(dice: &Dice, method: Method, modulus: u128, sums: RangeInclusive<i128>) -> u128 {
    query(dice, method, Some(modulus)).count(sums).unwrap().to_u128().unwrap()
}

#[track_caller]
fn check(dice: u64, faces: u64, modulus: u128, indices: RangeInclusive<i128>) {
    let sums = indices.start() + i128::from(dice)..=indices.end() + i128::from(dice);
    let pool = Dice::new(dice, faces).unwrap();
    let [fast, linear] =
        [Method::Auto, Method::InclusionExclusion].map(|method| count(&pool, method, modulus, sums.clone()));
    assert_eq!(fast, linear, "{dice}d{faces} in {sums:?} modulo {modulus}");
}

#[test]
fn dice_and_targets_around_the_prime_match_the_linear_method() {
    const PRIME: i128 = 100_003;
    for faces in [2, 6, 20] {
        for dice in [PRIME / 2, PRIME - 2, PRIME - 1, PRIME, PRIME + 1, 3 * PRIME / 2, 2 * PRIME - 1] {
            for index in [PRIME - dice / 2, PRIME - 1, PRIME, PRIME + 1, 2 * PRIME - dice, 2 * PRIME] {
                check(dice as u64, faces, PRIME as u128, index..=index);
                check(dice as u64, faces, PRIME as u128, index / 3..=index);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_size_matches_the_linear_method(
        dice in prop_oneof![1_000..400_000u64, 1..=10u64.pow(18)],
        faces in prop_oneof![2..=20u64, 21..2000u64],
        modulus in proptest::sample::select(&[
            1, 2, 3, 7, 101, 10_007, 65_537, 1_000_003, 998_244_353, (1 << 31) - 1, (1 << 61) - 1, (1 << 64) - 59,
            // Distinct primes, and repeated ones.
            30, 999_911_658, 1_000_003 * 998_244_353, (1 << 64) - 1, 7 * 7 * 10_007,
            1 << 64, 1_000_000_000_000_000_000, 1009 * 1009, 1_000_000_007 << 32,
        ]),
        last in (12..20u32).prop_flat_map(|bits| 1i128 << bits..2 << bits),
        width in prop_oneof![Just(0), Just(1), 0..1i128 << 20],
    ) {
        check(dice, faces, modulus, last - width..=last);
    }
}

/// A die's face is one of six, and the rest of the dice make up the target.
#[test]
fn one_more_die_adds_up_six_counts() {
    let (dice, target, prime) = (123_456_789_012_345_678, 432_098_761_543_209_873, (1 << 31) - 1);
    let [fewer, more] = [dice - 1, dice].map(|dice| Dice::new(dice, 6).unwrap());
    let whole = count(&more, Method::Auto, prime, target..=target);
    assert_ne!(whole, 0);
    assert_eq!(count(&fewer, Method::Auto, prime, target - 6..=target - 1), whole);
}

/// The same for a weighted die among other pools, whose weights share factors with the moduli.
#[test]
fn one_more_weighted_die_adds_up_its_faces() {
    let (dice, target) = (123_456_789_012_345u64, 98_765_432_109_876);
    let [fewer, more] = [dice - 1, dice]
        .map(|dice| format!("{dice}d[0:10,1,2:3,5:15]+1e14d20-3*1e14d8").parse::<Dice>().unwrap());
    for modulus in [10u128.pow(18), 1 << 64, 3u128.pow(20) * 49] {
        let at = |dice, sum| count(dice, Method::Auto, modulus, sum..=sum);
        let faces =
            [(0, 10), (1, 1), (2, 3), (5, 15)].map(|(face, weight)| weight * at(&fewer, target - face));
        assert_ne!(at(&more, target), 0);
        assert_eq!(faces.iter().sum::<u128>() % modulus, at(&more, target));
    }
}

/// All rolls but one are (6^(10^18 − 1) − 1) mod 5^9. The other values are from a separate program in Python.
#[test]
fn huge_pools_under_powers_of_small_primes() {
    assert_eq!(answer("-d 1e18-1 --at-least 1e18 -m 5^9"), "325520\n");
    assert_eq!(answer("-d 1e18 -t 3.5e18 -m 1e9"), "549657600\n");
    assert_eq!(answer("-d 1e18 -t 3.5e18 -m 2^64"), "1212288973000194048\n");
    assert_eq!(answer("1e12d[0:3,1:2,5] -t 1e12 -m 1e9"), "994881536\n");
    assert_eq!(answer("1e15d6+1e15d8 -t 8e15 -m 1e16"), "5145190214835456\n");
}

/// The values are from tables of factorials, digit by digit.
#[test]
fn huge_pools_match_factorial_tables() {
    assert_eq!(answer("-d 1e7 -t 3.5e7 -m 1e9+7"), "177736926\n");
    assert_eq!(answer("-d 1e9 -t 3.5e9 -m 1e9+7"), "415588498\n");
    assert_eq!(answer("777777777777d4+5 -t 2000000000006 -m 1e9+7"), "872341438\n");
}

#[test]
fn what_is_out_of_reach_is_refused() {
    run("-d 1e18 -t 3.5e18 -m 2^61-1").is(3, "", &[]);
    run("-d 1e18 -t 3.5e18 -m 1000000014000000049").is(3, "", &[]);
    run("-d 987654321987654321 -f 1e9 -t 1e26 -m 1e9+7").is(3, "", &[]);
}
