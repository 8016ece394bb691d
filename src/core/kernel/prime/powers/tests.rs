//! Compares the kernel with exact counts, whether or not the planner would pick it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::core::dice::Dice;
use crate::core::kernel::Planner;
use crate::core::model::Window;
use crate::core::plan::Choice;

#[rustfmt::skip]
const POWERS: [(u64, u32); 14] =
    [(2, 1), (2, 2), (2, 3), (2, 9), (2, 63), (2, 64), (3, 1), (3, 2), (3, 40), (5, 3), (5, 9), (7, 2), (31, 1), (101, 2)];
/// Fair, evenly weighted, weighted by multiples of the primes at either end, far apart, and kept.
#[rustfmt::skip]
const DICE: [&str; 12] = [
    "2", "3", "6", "7", "20", "[1..3:6]", "[0:30,1,2:210]", "[0:3,1:2,5]", "[0:4,1:6]", "[4:6]", "[0,1,9]", "(3d3kh2)",
];

fn any_term() -> impl Strategy<Value = String> {
    let scale = proptest::sample::select(&[1, 1, 1, 1, -1, 2, -3, 5, 12]);
    let dice = prop_oneof![1..12u64, 12..330u64];
    (scale, dice, proptest::sample::select(&DICE))
        .prop_map(|(scale, dice, die)| format!("{scale}*{dice}d{die}"))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(150) })]

    #[test]
    fn any_sum_of_pools_matches_its_exact_counts(
        terms in proptest::collection::vec(any_term(), 1..=3),
        ends in any::<[u32; 2]>(),
    ) {
        let dice: Dice = terms.join("+").parse().unwrap();
        let exact = Task::new(dice.model().clone(), None, &Choice::ANY);
        let [one, other] = ends.map(|end| u128::from(end) % exact.window.len());
        for window in [Window::at(one), Window::up_to(other / 16), Window { first: one.min(other), last: one.max(other) }] {
            let count = Choice::ANY.total(&exact.within(window)).run(Progress::default()).view().to_biguint();
            for (prime, exponent) in POWERS {
                let power = PrimePower { prime, exponent };
                let task = Task { modulus: Some(power.modulus()), ..exact.within(window) };
                let Some(plan) = plan(&task, power).filter(|plan| plan.cost.nanos < 3e6) else { continue };
                let expected = &count % power.modulus().get();
                prop_assert_eq!(expected, plan.run(Progress::default()).into(), "{:?} modulo {}^{}", window, prime, exponent);
            }
        }
    }
}
