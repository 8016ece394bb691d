//! `--expect`.

use crate::support::run;

#[track_caller]
fn check(question: &str, printed: &str, status: i32, expectations: &[&str]) {
    for expected in expectations {
        let outcome = run(&format!("{question} --expect '{expected}'"));
        match status {
            0 => assert_eq!(
                (outcome.status, outcome.stdout.trim_end(), outcome.stderr.as_str()),
                (0, printed, ""),
                "{expected}"
            ),
            1 => outcome.is(1, &format!("{printed}\n"), &[expected, printed.split('\t').next().unwrap()]),
            _ => outcome.is(2, "", &["--expect"]),
        }
    }
}

#[test]
fn counts_are_compared_whole() {
    check("3d6 -t 10", "27", 0, &["27", "3^3", "27.0", "27..27", "..27", "27..", "-5..1e100", " 20 .. 30 "]);
    check("3d6 -t 10", "27", 1, &["26", "28..", "..26", "-27", "1e1000"]);
    check(
        "3d6 -t 10",
        "",
        2,
        &[
            "",
            "40%",
            "1/8",
            "27.5",
            "2.7E+01",
            "..",
            "1...50",
            "30..20",
            "1..2..50",
            "1e1000001",
            "99^999999",
        ],
    );
    check("3d6 -t 10 -m 7", "6", 0, &["6"]);
    check("3d6 -t 10 -m 7", "6", 1, &["27", "13"]);
    let all_rolls = format!("1{}", "0".repeat(2000));
    check("2000d10 --at-least 0", &all_rolls, 0, &[&all_rolls, "10^2000"]);
    check("2000d10 --at-least 0", &all_rolls, 1, &["10^2000+1", "..1e2000-1"]);
}

#[test]
fn one_chance_may_be_the_exact_or_the_printed_value() {
    check(
        "2d6 -t 7 -p",
        "0.166667",
        0,
        &["1/6", "6/36", "0.166667", "0,166667", "16.6667%", "1.66667e-1", ".1666670"],
    );
    check("2d6 -t 7 -p", "0.166667", 1, &["0.17", "0.1666667", "1/7", "0", "1"]);
    check("2d6 -t 7 --as percent,count", "16.6667%\t6", 0, &["16.6667", "16.6667 %", "1/6"]);
    check("2d6 -t 7 --as percent", "16.6667%", 1, &["0.166667"]);
    check("2d6 -t 7 --as fraction", "1/6", 1, &["0.166667"]);
    check("2d6 -t 1 -p", "0", 0, &["0", "0%", "0/5", "..1e-1000000"]);
    check("20d6 --at-least 21 -p", "0.999999", 1, &["1", "100%", "1.."]);
}

#[test]
fn a_check_that_fails_only_for_its_digits_says_so() {
    for (expected, digits) in [("0.1666667", 7), ("0.170", 2), ("16.7%", 3), ("1.6667e-1", 5)] {
        run(&format!("2d6 -t 7 -p --expect {expected}")).is(
            1,
            "0.166667\n",
            &[&format!("--digits {digits}\n")],
        );
    }
    for expected in ["0.1666666", "0.16", "1/5", "0", "0.17.."] {
        assert!(run(&format!("2d6 -t 7 -p --expect {expected}")).stderr.ends_with("got 0.166667\n"));
    }
}

#[test]
fn a_range_is_compared_with_the_exact_value() {
    check(
        "2d6 -t 7 -p",
        "0.166667",
        0,
        &["1/6..1/6", "16%..17%", "0.16666666666666666666666666666666666666..", "0..1"],
    );
    check("2d6 -t 7 -p", "0.166667", 1, &["0.166667..", "..0.16666666666666666666666666666666666666", "..0"]);
    check("1000d6 -t 1000 -p", "7.0591e-779", 0, &["7e-779..8e-779", "1/6^1000", "1e-1000000..1e-3"]);
    check("1000d6 -t 1000 -p", "7.0591e-779", 1, &["1/6^1000+1", "1/6^1000-1..", "0"]);
    check("-d 1e18 -f 10 -t 1e18 -p", "1e-1000000000000000000", 1, &["1e-1000000.."]);
}

#[test]
fn a_slip_in_a_chance_is_bad_input() {
    let slips = [
        "..40",
        "101%",
        "-0.1",
        "7/6",
        "1/0",
        "1/-6",
        "..",
        "0...5",
        "40%..35%",
        "1e-1000001",
        "1e-99999999999999999999",
        "0.1.2",
        "%",
        "1/6%",
        "nan",
    ];
    check("2d6 -t 7 -p", "", 2, &slips);
}
