//! Questions that reach far into an explosion, and what the command says of work on tables.

use crate::support::{answer, run};

#[test]
fn an_open_end_is_no_percentile() {
    run("'d6!' --percentile 100").is(2, "", &["no largest sum"]);
    assert_eq!(answer("'10-d6!' --percentile 100"), "9\n");
}

#[test]
fn a_chance_that_only_a_far_roll_misses_is_below_one() {
    for question in ["'d6!' --at-most 1e6", "'5-3d6!' --at-least=-1e9", "'d6!-d6!' --at-most 1e6"] {
        assert_eq!(answer(question), "0.999999\n", "{question}");
    }
    assert_eq!(answer("'min(d6!,1000)' --at-most 1e6"), "1\n");
    // Twelve sixes in a row have the chance 6^-12.
    assert_eq!(answer("'d6!' --at-most 72 --digits 15"), "0.999999999540606\n");
}

#[test]
fn a_chart_needs_no_proved_ends() {
    assert_eq!(answer("'mod(d6!,6)'").matches("20%").count(), 5);
}

#[test]
fn sums_between_the_steps_of_a_scaled_roll_are_impossible() {
    let dice = "'3*max(0,d6!-d6!)+1'";
    assert_eq!(answer(&format!("{dice} --at-least 2 --at-most 3")), "0\n");
    // A tie has the chance 1/7, and either side wins half of the rest.
    assert_eq!(answer(&format!("{dice} --all --at-most 3")), "1\t0.571429\n");
    assert!(!answer(&format!("{dice} --all --at-most 40")).contains("\n5\t"));
}

#[test]
fn a_limit_that_cannot_be_lifted_is_not_said_to_be() {
    let refusal = run("'1000000000000000000*d6//2' -t 1");
    refusal.is(3, "", &["smaller numbers"]);
    assert!(!refusal.stderr.contains("--no-limit"), "{refusal:?}");
}

#[test]
fn explain_prices_the_tables() {
    let explained = run("'6d10!!dl2dh1-d6!' --stats --explain");
    assert!(
        explained.stderr.contains("kernel: tables") && explained.stderr.contains("milliseconds"),
        "{explained:?}"
    );
}
