//! The library's numbers, as a caller meets them.

use std::collections::HashSet;

use dice_sum::{Count, Dice, Error, LandOn, Method, Modulus, Query, Ratio, Rounded, Rows, Stats};
use proptest::prelude::*;

use crate::support::seeded;

fn dice(text: &str) -> Dice {
    text.parse().unwrap()
}

#[test]
fn a_precision_rounds_a_number_and_cuts_no_text() {
    let (eighth, loss) = (Ratio::new(1, 8).unwrap(), Ratio::new(-5, 2).unwrap());
    assert_eq!(format!("{eighth:.2}|{eighth:.5}|{eighth:+7.3}|{eighth:5}|"), "0.12|0.12500| +0.125|1/8  |");
    assert_eq!(format!("{loss:.0}|{loss:06.1}|{loss}"), "-2|-002.5|-5/2");
    assert_eq!(
        format!("{:.3}|{:*>8.1}|{:.2}", dice("4d6kh3"), dice("4d6kh3"), Method::Rolling),
        "4d6kh3|**4d6kh3|rolling"
    );
    assert_eq!(format!("{:>6.1}", Count::from(1296)), "  1296");
    let rare = Query::new(&dice("20d6")).probability(20..=20, 6).unwrap();
    assert_eq!(format!("{rare}|{rare:.2}"), "2.73511e-16|0.00");
}

proptest! {
    #![proptest_config(seeded(300))]

    /// A quotient of two floats that hold their whole numbers exactly is correctly rounded.
    #[test]
    fn ratios_agree_with_floats(left in (-1i64 << 52..1 << 52, 1u64..1 << 52), right in (-99i64..99, 1u64..99)) {
        let [a, b] = [left, right].map(|(over, under)| Ratio::new(i128::from(over), u128::from(under)).unwrap());
        prop_assert_eq!([a.to_f64(), b.to_f64()], [left.0 as f64 / left.1 as f64, right.0 as f64 / right.1 as f64]);
        prop_assert_eq!(a.cmp(&b), (i128::from(left.0) * i128::from(right.1)).cmp(&(i128::from(right.0) * i128::from(left.1))));
    }
}

#[test]
fn floats_are_nearest_at_ties_and_at_the_smallest() {
    let beside_one = |over: i128| Ratio::new((1 << 120) + over, 1 << 120).unwrap().to_f64();
    assert_eq!([beside_one(1 << 67), beside_one((1 << 67) + 1)], [1.0, 1.0 + f64::EPSILON]);
    let all_heads =
        |coins: u64| Query::new(&Dice::new(coins, 2).unwrap()).chance(..=i128::from(coins)).unwrap().to_f64();
    assert_eq!([all_heads(1074), all_heads(1075)], [5e-324, 0.0]);
}

#[test]
fn a_ratio_comes_apart_in_lowest_terms() {
    let mean = Query::new(&dice("d6-5")).stats().unwrap().mean;
    assert!(mean.is_negative() && mean.numerator() == 3 && mean.denominator() == 2);
    assert_eq!(Some(mean), Ratio::new(-6, 4));
    assert_eq!(Ratio::new(1, 0), None);
}

#[test]
fn operators_keep_each_side_whole() {
    let sums = |made: Result<Dice, Error>| made.unwrap().sums();
    assert_eq!(sums(dice("d6") - dice("d4+1")), -4..=4);
    assert_eq!(sums(dice("d6+1") * -2), -14..=-4);
    assert_eq!(sums(&dice("-d6") - 1), -7..=-2);
    assert_eq!(sums(&dice("d20+5>=15") + 10), 10..=11);
    assert_eq!(sums(dice("r=d6; r*r") + dice("r=d2; r")), 2..=38);
    assert_eq!(sums(&dice("d6!") + -1), 0..=i128::MAX);
    assert_eq!(sums((2..200).try_fold(dice("d1"), |sum, faces| sum + Dice::new(1, faces)?)), 199..=199 * 100);
    assert!((&dice("1e18d1000000000000000000") * 11).is_err() && (&dice("d6") - i64::MIN).is_err());
    assert_eq!(Dice::with_weights(1, [(3, 0)]), Err(Error::FacesOutOfRange));
    assert_eq!(Dice::with_faces(1, [i64::MIN]), Err(Error::FacesOutOfRange));
}

#[test]
fn equal_dice_hash_alike() {
    assert_eq!(HashSet::from([dice("3D6"), Dice::new(3, 6).unwrap(), dice("3d8")]).len(), 2);
}

#[test]
fn what_the_command_asks_the_library_can() {
    let (huge, wild, die) = (dice("1e9d6"), dice("{d8!,d6!}kh1"), dice("d6"));
    let stats = Query::new(&huge).stats().unwrap();
    assert!(stats.total == 0 && stats.median == 3_500_000_000);
    assert_eq!(format!("{:.6}", Query::new(&wild).stats().unwrap().mean), "6.478648");
    assert_eq!(Query::new(&die).probability(LandOn(10i128.pow(18)), 3).unwrap().to_f64(), 0.286);
    // 343/1296 modulo 11 is 2/9, and 9 · 10 = 2 modulo 11.
    assert_eq!(Query::new(&die).modulus(Modulus::new(11).unwrap()).residue(LandOn(4)), Ok(10));
    assert_eq!(Query::new(&die).residue(1..), Err(Error::NoResidue));
    for percent in [0.0, 100.1, f64::NAN] {
        assert_eq!(Query::new(&die).percentile(percent), Err(Error::PercentileOutOfRange));
    }
    assert_eq!(Query::new(&dice("d1000")).percentile(99.9), Ok(999));
}

#[test]
#[cfg(feature = "bigint")]
fn a_count_becomes_a_big_integer() {
    let all_rolls = Query::new(&dice("100d6")).count(..).unwrap();
    assert_eq!(num_bigint::BigUint::from(&all_rolls), num_bigint::BigUint::from(6u8).pow(100));
}

/// These are a part of what later releases keep.
const _: fn() = || {
    fn shared<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    fn sent<T: Send>() {}
    shared::<(Dice, Count, Ratio, Rounded, Stats, Modulus, Method, Error)>();
    sent::<(Rows, Query, &Query)>();
};
