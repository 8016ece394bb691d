//! Many dice modulo primes: against inclusion-exclusion, which is linear in the target, and identities.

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
            // Distinct primes, and a repeated one.
            30, 999_911_658, 1_000_003 * 998_244_353, (1 << 64) - 1, 7 * 7 * 10_007,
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
    run("-d 1e18 -t 3.5e18 -m 49").is(3, "", &[]);
    run("-d 987654321987654321 -f 1e9 -t 1e26 -m 1e9+7").is(3, "", &[]);
}
