//! Landing on a total, by each of its kernels, against the recurrence on exact fractions.

use std::collections::BTreeSet;

use num_bigint::{BigInt, BigUint};
use num_traits::Pow;

use crate::oracle::{Distribution, Fraction};
use crate::support::{answer, run};

/// The sequences that land on `total`, in units of 1 / `one`, with each roll divided by `divisor`.
fn landings(roll: &Distribution, total: usize, one: BigUint, divisor: &BigUint) -> BigUint {
    let mut ways = vec![one];
    for t in 1..=total {
        let steps = roll.0.iter().filter(|(sum, _)| **sum as usize <= t);
        ways.push(steps.map(|(&sum, count)| count * &ways[t - sum as usize]).sum::<BigUint>() / divisor);
    }
    ways.swap_remove(total)
}

#[test]
fn every_kernel_lands_as_the_recurrence_does() {
    let rolls = [
        ("d2", Distribution::fair(1, 2)),
        ("d6", Distribution::fair(1, 6)),
        ("2d6+3", Distribution::fair(2, 6).plus(&Distribution::constant(3))),
        ("d[2,2,3,7]", Distribution::repeated(1, &[2, 2, 3, 7])),
        ("d[4,10]", Distribution::repeated(1, &[4, 10])),
        ("d[5,5]", Distribution::repeated(1, &[5, 5])),
        ("d[1,40,41]", Distribution::repeated(1, &[1, 40, 41])),
    ];
    let mut kernels = BTreeSet::new();
    for (dice, roll) in rolls {
        for total in [0, 1, 5, 6, 41, 1500] {
            let mut ask = |flags: &str| {
                let outcome = run(&format!("{dice} --land-on {total} --explain {flags}"));
                kernels.extend(
                    outcome.stderr.lines().filter_map(|line| line.strip_prefix("kernel: ")).map(String::from),
                );
                outcome.stdout.trim_end().to_owned()
            };
            let (rolls, prime) = (roll.count(..), BigUint::from(998_244_353u32));
            let count = landings(&roll, total, BigUint::ONE, &BigUint::ONE);
            let all: BigUint = Pow::pow(&rolls, total);
            let share = landings(&roll, total, all.clone(), &rolls);
            let residue = &share * all.modinv(&prime).unwrap() % &prime;
            let chance = Fraction(BigInt::from(share), all.into());

            let context = format!("{dice} {total}");
            assert_eq!(
                ask("--as count,fraction"),
                format!("{count}\t{}", chance.lowest_terms()),
                "{context}"
            );
            assert_eq!(ask("-p --digits 30"), chance.significant(30, 0), "{context}");
            assert_eq!(
                ask("-m 998244353 --as count,residue"),
                format!("{}\t{residue}", &count % &prime),
                "{context}"
            );
            assert_eq!(ask("-m 2^64"), (count % (1u128 << 64)).to_string(), "{context}");
        }
    }
    assert!(
        kernels.iter().eq(["landing by halving", "landing by squaring", "landing step by step"]),
        "{kernels:?}"
    );
}

#[test]
fn far_totals_take_logarithmic_time() {
    // The chance tends to 1 over the mean step, by the renewal theorem.
    assert_eq!(answer("d6 --land-on 1e18 -p --digits 20"), "0.28571428571428571429\n");
    assert_eq!(answer("'2*d6' --land-on 1e18+1 -p"), "0\n");
    run("d6 --land-on 1e18").is(3, "", &["-m"]);
}
