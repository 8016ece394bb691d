//! The planner: what is refused, what is instant, and what `auto` picks.

use dice_sum::{Dice, Error, Modulus, Query};

use crate::support::{answer, run};

#[test]
fn work_past_a_limit_is_refused_with_what_would_help() {
    let cases: &[(&str, &[&str])] = &[
        ("1000d[0,1,4294967297]+9000d4294967297 --all -m 1", &["--no-limit"]),
        ("-d 1e9 --all", &["10 minutes", "-m", "fewer rows", "--no-limit"]),
        ("-d 1e12 -t 3.5e12", &["--no-limit"]),
        ("-d 1e15 -t 3.5e15 -m 1000000014000000049", &["10 minutes"]),
        ("-d 1e18 -f 1e18 --all -m 7", &["--no-limit"]),
        ("-d 1e6 -t 3.5e6 --method rolling", &["--method auto"]),
        ("-d 1e18 -t 1e18+3 --method sliding-window -m 7", &["--method auto"]),
        ("-d 1e9 --all --method convolution -m 7", &["--method auto"]),
        ("-d 1 -f 1e9 --all -m 7 --method sliding-window", &["about 8.0 GB of memory", "2 GiB"]),
        ("-d 250000 --all", &["100 GB"]),
        ("-d 1e18 -t 1e18 --as fraction", &["--no-limit"]),
        ("1000000000000000000d{1,3,4} --stats", &["--no-limit"]),
        ("1000000d1000000kh500000", &["--no-limit"]),
        ("1000000d[1..1000000000000]kl9 --stats", &["--no-limit"]),
    ];
    for (arguments, words) in cases {
        run(arguments).is(3, "", words);
    }
}

#[test]
fn memory_that_does_not_exist_is_refused_without_limits_too() {
    for arguments in [
        "-d 1e18 -f 1e18 --all --method rolling",
        "-d 1e18 --at-least 5",
        "-d 1e18 --all --cumulative at-least",
    ] {
        run(&format!("{arguments} --no-limit")).is(3, "", &["more than the system can allocate"]);
    }
}

#[test]
fn large_numbers_alone_cost_nothing() {
    // C(10^18 − 1, 2), and C(10^9 + 2, 3).
    assert_eq!(answer("-d 3 -f 1e18 -t 1e18"), "499999999999999998500000000000000001\n");
    assert_eq!(answer("-d 1e9 -t 6e9-3"), "166666667166666667000000000\n");
    assert_eq!(answer("-d 1e18 -f 1 -t 1e18 --method rolling"), "1\n");
    assert_eq!(answer("-d 1e18 -t 5"), "0\n");
    assert_eq!(answer("-d 1e18-1 -f 1e18 --at-most 1e18+1"), "500000000000000000500000000000000000\n");
    assert_eq!(answer("-d 1 -f 1e18 --all --at-least 1e18-1 -m 1 --format list"), "[0, 0]\n");
    assert_eq!(answer("-d 1e18 --at-least 1e18+1 -m 5"), "0\n");
    assert_eq!(answer("-d 2 -f 1e18 --all --at-most 4 --format list"), "[1, 2, 3]\n");
    assert_eq!(answer("-d 1e9 --all --at-least 6e9-1 --format list"), "[1000000000, 1]\n");
    assert_eq!(answer("1000000000d[1,2,4]+d8 --all --at-least 4e9+7 --format list"), "[1, 1]\n");
    assert_eq!(answer("2d1000000000000kh -t 1e12"), "1999999999999\n");
    // C(10^9, 3) · 5^(10^9 − 3), by Python's pow.
    assert_eq!(answer("1000000000d6cs6 -t 3 -m 1e9+7"), "6144\n");
    assert_eq!(answer("100d[1..6,1000000000] -t 99e9+6"), "100\n");
    assert_eq!(
        answer("100d[1..6,1000000000] --all -m 7").lines().count(),
        (0..=100).map(|low| 5 * low + 1).sum()
    );
    assert_eq!(answer("-d 2 -f 5e8 --all --at-least 1e9-500000").lines().next(), Some("999500000\t500001"));
    let squares: Vec<String> = (1..6000).map(|root| (root * root).to_string()).collect();
    assert_eq!(answer(&format!("d[{}] --all", squares.join(","))), squares.join("\t1\n") + "\t1\n");
    assert!(answer("-d 1 -f 1e18 --stats").contains("p25\t250000000000000000\n"));
}

#[test]
fn auto_picks_the_method_that_wins() {
    for (arguments, method) in [
        ("-d 2000 -t 7000", "inclusion-exclusion"),
        ("-d 1e5 -t 3.5e5 -m 1e9", "auto\nkernel: prime digits"),
        ("-d 500 --all", "recurrence"),
        ("-d 5000 --all -m 1e9", "recurrence"),
        ("-d 2000 --stats", "auto\nkernel: contour"),
        ("-d 2 -f 1e9 --all --at-least 1e9 --at-most 1e9+99", "inclusion-exclusion"),
        ("-d 3 -f 1e9 --stats", "inclusion-exclusion"),
        ("100d6+100d8 --all", "recurrence"),
        ("d100+1000000*d100 --all", "auto"),
    ] {
        let outcome = run(&format!("{arguments} --explain"));
        assert!(
            outcome.status == 0 && outcome.stderr.contains(&format!("method: {method}")),
            "{arguments}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn the_library_refuses_with_an_error() {
    assert_eq!(Dice::new(10u64.pow(18) + 1, 6), Err(Error::DiceOutOfRange));
    assert_eq!(Dice::new(1, 0), Err(Error::FacesOutOfRange));
    assert_eq!(Dice::new(1, u64::MAX), Err(Error::FacesOutOfRange));
    assert_eq!(Modulus::new((1 << 64) + 1), Err(Error::ModulusOutOfRange));

    let dice = Dice::new(10u64.pow(18), 6).unwrap();
    let reduced = Query::new(&dice).modulus(Modulus::new(7).unwrap());
    assert_eq!(reduced.chance(..).unwrap_err(), Error::NeedsExactCounts);
    assert_eq!(reduced.stats().unwrap_err(), Error::NeedsExactCounts);
    // A ratio can be displayed as a fraction, so its denominator must be within reach.
    assert!(matches!(Query::new(&dice).chance(..=10i128.pow(18)), Err(Error::PastLimit { .. })));
}

#[test]
fn explain_names_only_methods_that_take_the_dice() {
    for dice in
        ["3d6", "d4+d6+d8", "2*d6-4dF", "4d6kh3", "4d6kh3+d4", "d[1,2,2]", "d100+1000000*d100", "9d6cs6"]
    {
        for question in ["-t 9", "--all", "--stats", "--chart", "--at-least 9 -m 10"] {
            let explained = run(&format!("{dice} {question} --explain"));
            let method =
                explained.stderr.split_once("method: ").unwrap().1.split([',', '\n']).next().unwrap();
            if method != "none" {
                assert_eq!(answer(&format!("{dice} {question} --method {method}")), explained.stdout);
            }
        }
    }
}

#[test]
fn a_named_method_takes_the_dice_that_it_can_count() {
    for method in ["rolling", "sliding-window", "convolution", "recurrence"] {
        assert_eq!(answer(&format!("d4+d6+d8 -t 10 --method {method}")), "23\n");
        assert_eq!(answer(&format!("10-2*d6+4dF -t 12 --method {method}")), "1\n");
        run(&format!("4d6kh3 -t 5 --method {method}")).is(2, "", &["--method auto"]);
    }
    run("2d6ro1 -t 99 --method rolling").is(2, "", &["--method auto"]);
}

/// Each of these is quick, though the whole range of its sums would not be.
#[test]
fn few_reachable_sums_cost_little() {
    assert_eq!(answer("10000d6dl1 --at-most 10005 -p"), "4.27637e-7761\n");
    assert_eq!(answer("40d6+40d8+40d10+1000000000*d2 --all").lines().count(), 2 * (200 + 280 + 360 + 1));
    assert!(answer("100d6+100d8+100d10+10000000*d2 --stats").contains("mean\t15001350\n"));
    // With k dice far out, the other 22 − k make 35 sums each, and one.
    let rows = answer("22d[1..23,1..19,6,1..36,54043818787] --all").lines().count();
    assert_eq!(rows, (0..=22).map(|near| 35 * near + 1).sum());
    // Every multiple of a million in their range comes with each of the 28 sums of 3d10.
    let rows = answer("1000000*20d6+2000000*20d3+3000000*5d4+3d10 --all").lines().count();
    assert_eq!(rows, (100 + 80 + 45 + 1) * 28);
    assert!(
        answer("20d[1..6,1000000000]+20d[1..8,1000000000]+9d[1..4,1000000000] --stats").contains("min\t49\n")
    );
    let squares: Vec<String> = (1..=3000).map(|root| (root * root).to_string()).collect();
    assert!(answer(&format!("2d[{}]kh1 --stats", squares.join(","))).contains("mode\t9000000\n"));
}
