//! Checks that the bounds contain the exact chance, and are as tight as requested.

mod huge_pools;

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use num_bigint::{BigInt, BigUint};
use num_traits::{Pow, ToPrimitive};
use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::allowance::Allowance;
use super::circle::Circle;
use super::circle_plan::CirclePlan;
use super::peaks;
use super::{Aim, Bulk, Contour, IndexedChance, MOST_ROW_DIGITS, bits_in, circle_cache, plan_rows, scales};
use crate::core::arith::{Bounds, ShortReal};
use crate::core::dice::Dice;
use crate::core::kernel::Task;
use crate::core::model::{Die, Model, Pool, Run, Window};
use crate::core::plan::Choice;
use crate::core::progress::Progress;
use crate::core::stream::Cumulative;

const TEN_MINUTES: f64 = 600e9;

fn ten_to(exponent: u128) -> BigUint {
    Pow::pow(BigUint::from(10u8), exponent)
}

/// Exact counts by index, computed one die and one face at a time.
struct ExactCounts(BTreeMap<u128, BigUint>);

impl ExactCounts {
    fn new(model: &Model) -> Self {
        let mut counts = BTreeMap::from([(0, BigUint::ONE)]);
        for pool in model.pools() {
            for _ in 0..pool.count {
                let mut next: BTreeMap<u128, BigUint> = BTreeMap::new();
                for run in pool.die.runs() {
                    for face in run.first..=run.last {
                        for (index, ways) in &counts {
                            *next.entry(index + pool.step * face as u128).or_default() += ways * &run.weight;
                        }
                    }
                }
                counts = next;
            }
        }
        Self(counts)
    }

    fn count(&self, window: Window) -> BigUint {
        self.0.range(window.first..=window.last).map(|(_, ways)| ways).sum()
    }

    /// A sum, a tail or a range, with ends at or next to reachable indices, often the outermost.
    fn random_window(&self, rng: &mut impl Rng) -> Window {
        let (count, span) = (self.0.len(), *self.0.keys().last().unwrap());
        let mut index = || {
            let inward = rng.random_range(0..count.min(4));
            let place = [
                inward,
                count - 1 - inward,
                count / 2,
                rng.random_range(0..count),
                rng.random_range(0..count),
            ];
            *self.0.keys().nth(place[rng.random_range(0..5)]).unwrap()
        };
        let (one, other) = (index(), index());
        match rng.random_range(0..5) {
            0 => Window { first: 0, last: one },
            1 => Window { first: span.min(one + 1), last: span },
            2 => Window { first: one.min(other), last: one.max(other) },
            _ => Window::at(one),
        }
    }
}

#[track_caller]
fn assert_holds(bounds: &Bounds<BigUint>, count: &BigUint, total: &BigUint, case: &str) {
    let scale = ten_to(bounds.exponent.unsigned_abs());
    let (count, total) =
        if bounds.exponent < 0 { (count * scale, total.clone()) } else { (count.clone(), total * scale) };
    assert!(&bounds.low * &total <= count && count <= &bounds.high * total, "{case}: {bounds:?} misses");
}

/// Asks one contour about several windows, so that its circles are also used far from their planned window.
fn check_windows(model: &Model, rng: &mut impl Rng, plan: impl Fn(Window, usize) -> Option<Contour>) {
    let exact = ExactCounts::new(model);
    let total = exact.count(model.whole());
    let mut contour = None;
    for _ in 0..8 {
        let window = exact.random_window(rng);
        let digits = [1, 3, 6, 20, rng.random_range(1..=100)][rng.random_range(0..5)];
        let case = format!("{model:?} {window:?} to {digits} digits");
        let contour = contour.get_or_insert_with(|| plan(window, digits).expect(&case));
        let bounds = contour.bounds(window, digits, &Progress::default()).expect(&case);
        assert_holds(&bounds, &exact.count(window), &total, &case);
        assert!((&bounds.high - &bounds.low) * ten_to(digits as u128) <= bounds.low, "{case}: {bounds:?}");
    }
}

fn check_model(model: &Model, rng: &mut impl Rng) {
    check_windows(model, rng, |window, digits| Contour::plan(model, window, digits, TEN_MINUTES));
}

fn seeded(seed: u8) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])
}

fn random_die(rng: &mut impl Rng) -> Die {
    let mut first = 0;
    let mut run = |_| {
        let last = first + [0, 0, 1, rng.random_range(0..6)][rng.random_range(0..4)];
        let weight =
            [1, 1, rng.random_range(1..9), rng.random_range(1..1_000_000u64)][rng.random_range(0..4)];
        let run = Run { first, last, weight: weight.into() };
        first = last + [1, 1, 2, 4][rng.random_range(0..4)];
        run
    };
    let runs: Vec<Run> = (0..3).map(&mut run).collect();
    let kept = if runs[0].len() > 1 { 1 } else { 2 };
    runs.into_iter().take(rng.random_range(kept..=3)).collect()
}

fn random_pools(rng: &mut impl Rng, pools: usize, dice: RangeInclusive<u64>) -> Model {
    (0..pools).fold(Model::constant(0), |sum, _| {
        let pool = Model::pool(rng.random_range(dice.clone()), random_die(rng), None).unwrap();
        sum.plus(pool.times([1, 1, -1, 2, 3][rng.random_range(0..5)]).unwrap()).unwrap()
    })
}

/// Raise this for a longer random sweep.
const ROUNDS: usize = 2;

#[test]
fn random_pools_are_enclosed() {
    let rng = &mut seeded(1);
    for round in 0..18 * ROUNDS {
        let pools = 1 + round % 3;
        check_model(&random_pools(rng, pools, 1..=120 / pools as u64).normalised(), rng);
    }
}

#[test]
fn dice_with_many_peaks_or_lopsided_weights_are_enclosed() {
    let rng = &mut seeded(2);
    for text in [
        "400d2",
        "150d6",
        "30d40",
        "20d{0,30,31}",
        "40d3+25*30d3",
        "200d1000000cs=1",
        "100d1000000000000000000cs=1-100d1000000000cs=1",
        "60d6ro1",
        "40d{1..4,30..33}",
    ] {
        for _ in 0..ROUNDS {
            check_model(text.parse::<Dice>().unwrap().model(), rng);
        }
    }
}

fn ample() -> Allowance {
    Allowance::for_work(TEN_MINUTES)
}

fn aim(window: Window, digits: usize) -> Aim {
    Aim { window, bits: bits_in(digits), most_nanos: TEN_MINUTES }
}

#[test]
fn dice_set_apart_are_enclosed() {
    let rng = &mut seeded(3);
    let few = ["d300", "3d70", "1000000*d6", "d{1..90,500..560}", "d50+2d{0,977,100000}", "d{0,1}"];
    for (text, stride) in few.iter().flat_map(|text| [(text, 1), (text, 7)]).cycle().take(12 * ROUNDS) {
        let dice: Dice = format!("{stride}*70d3+{text}").parse().unwrap();
        let whole = Bulk::new(dice.model().pools().to_vec());
        let bulk =
            std::iter::successors(Some(whole), |bulk| bulk.without_smallest(&mut ample())).last().unwrap();
        assert_eq!(bulk.pools.len(), 1);
        check_windows(dice.model(), rng, |window, digits| {
            circle_cache::plan(&bulk, aim(window, digits), &mut ample())
        });
    }
}

#[test]
fn pools_at_different_scales_are_enclosed() {
    let rng = &mut seeded(4);
    for factor in [5, 17, 60, 1000, 1_000_000_007].into_iter().cycle().take(5 * ROUNDS) {
        let fine = ["25d4", "12d6ro1", "30d100cs=1"][rng.random_range(0..3)];
        let dice: Dice = format!("{fine}+{factor}*12d3").parse().unwrap();
        let pools = dice.model().pools();
        check_windows(dice.model(), rng, |window, digits| {
            scales::plan(pools, aim(window, digits), &mut ample())
        });
    }
}

/// Far from its planned window, a circle's error is mostly the neglected terms, so too small a bound on them
/// shows.
#[test]
fn a_shallow_circle_encloses_every_window() {
    let rng = &mut seeded(5);
    for _ in 0..6 * ROUNDS {
        let model = random_pools(rng, 1, 60..=120).normalised();
        let (exact, bulk) = (ExactCounts::new(&model), Bulk::new(model.pools().to_vec()));
        let total = exact.count(model.whole());
        let plan = CirclePlan::new(&bulk, exact.random_window(rng), 0, TEN_MINUTES, &mut ample()).unwrap();
        let circle = Circle::new(&bulk, plan, &Progress::default());
        for window in
            (0..=model.span()).step_by(3).flat_map(|index| [Window::at(index), Window::up_to(index)])
        {
            if let Some(chance) = circle.chance(&bulk.weights(window), window) {
                assert_holds(
                    &chance.to_bounds(),
                    &exact.count(window),
                    &total,
                    &format!("{model:?} {window:?}"),
                );
            }
        }
    }
}

/// The reference value of |φ| is a direct floating-point sum over each die's faces.
#[test]
fn no_point_is_larger_than_its_bound() {
    const ORDER: u32 = 9;
    let rng = &mut seeded(6);
    for _ in 0..100 * ROUNDS {
        let model = random_pools(rng, 2, 1..=40).normalised();
        let (tilt, depth) = (rng.random_range(-1.0..1.0f64).powi(5), rng.random_range(1..40));
        let points = peaks::points(model.pools(), tilt, ORDER, depth, usize::MAX, &mut ample()).unwrap();
        for index in 0..=1 << (ORDER - 1) {
            let size = |pool: &Pool, angle: f64| {
                let (mut re, mut im) = (0.0, 0.0);
                for run in pool.die.runs() {
                    for face in (run.first..=run.last).map(|face| face as f64 * pool.step as f64) {
                        let mass = run.weight.to_f64().unwrap() * (tilt * face).exp();
                        (re, im) = (re + mass * (angle * face).cos(), im + mass * (angle * face).sin());
                    }
                }
                f64::hypot(re, im)
            };
            let angle = TAU * index as f64 / f64::from(1 << ORDER);
            let decay = |pool: &Pool| pool.count as f64 * (size(pool, 0.0) / size(pool, angle)).log2();
            let claimed = points.iter().find(|point| point.index == index).map_or(depth, |point| point.decay);
            let decay: f64 = model.pools().iter().map(decay).sum();
            assert!(decay + 1e-9 >= claimed as f64, "{model:?}, tilt {tilt}, point {index}");
        }
    }
}

/// Whether `ball`, which must have a negative exponent, contains `count` / `total`.
fn holds_exactly(ball: ShortReal, count: &BigUint, total: &BigUint) -> bool {
    let (count, total) = (BigInt::from(count << -ball.exponent), BigInt::from(total.clone()));
    (count - ball.centre[0] * &total).magnitude() <= &(ball.radius as u128 * total.magnitude())
}

/// Compares plain and cumulative rows with exact counts, for the whole range and a random window.
fn check_rows(model: &Model, rng: &mut impl Rng) {
    let exact = ExactCounts::new(model);
    let (total, whole) = (exact.count(model.whole()), Task::new(model.clone(), None, &Choice::ANY));
    for cumulative in [None, Some(Cumulative::AtMost), Some(Cumulative::AtLeast)] {
        for window in [model.whole(), exact.random_window(rng)] {
            let digits = [5, 10, 16, MOST_ROW_DIGITS][rng.random_range(0..4)];
            let case = format!("{model:?} {window:?} {cumulative:?} {digits}");
            let plan = plan_rows(&whole.within(window), cumulative, digits, f64::INFINITY).expect(&case);
            let mut rows = plan.run(Progress::default());
            let mut below = window.below().map_or(BigUint::ZERO, |below| exact.count(below));
            for (&expected, ways) in exact.0.range(window.first..=window.last) {
                let IndexedChance { index, chance } = rows.next().expect(&case);
                let count = match cumulative {
                    None => ways.clone(),
                    Some(Cumulative::AtMost) => &below + ways,
                    Some(Cumulative::AtLeast) => &total - &below,
                };
                below += ways;
                assert_eq!((index, chance == ShortReal::ONE), (expected, count == total), "{case}");
                assert!(holds_exactly(chance, &count, &total), "{case}: {index}");
                assert!(chance.has_bits(bits_in(digits) - 7), "{case}: {index}");
            }
            assert!(rows.next().is_none(), "{case}");
        }
    }
}

#[test]
fn rows_of_skewed_gappy_and_mixed_pools_are_enclosed() {
    let rng = &mut seeded(7);
    for round in 0..3 * ROUNDS {
        let pools = 1 + round % 3;
        check_rows(&random_pools(rng, pools, 1..=60 / pools as u64).normalised(), rng);
    }
    let cut_off_explosion = "12d[1..5:1296,7..11:216,13..17:36,19..23:6,25..30:1]";
    for text in [
        "90d6",
        "150d[0:1000000,1:1]",
        "40d[0,3,10]",
        "8d[0,30,31]",
        "30d4+d200",
        "20d3+7*9d2",
        "30d4+50*2d[0,1,1,3]",
        "3*25d3+1000000*d3+d[0,7]",
        cut_off_explosion,
    ] {
        check_rows(text.parse::<Dice>().unwrap().model(), rng);
    }
}

/// The plan allows for the depth of a trough, so the first circle is already tight enough.
#[test]
fn the_planned_circle_reaches_into_a_trough() {
    for (text, index) in
        [("4000d[0:1,20:1,21:1000000]", 83_800), ("150d[0,200,201]", 20_010), ("60d[0..1,300..301]", 9_055)]
    {
        let dice: Dice = text.parse().unwrap();
        let (bulk, window) = (Bulk::new(dice.model().pools().to_vec()), Window::at(index));
        let plan = CirclePlan::new(&bulk, window, 20, TEN_MINUTES, &mut ample()).unwrap();
        let chance =
            Circle::new(&bulk, plan, &Progress::default()).chance(&bulk.weights(window), window).unwrap();
        let bits = chance.bits_above_error_of(&chance);
        assert!((20..120).contains(&bits), "{text}: {bits} bits");
    }
}
