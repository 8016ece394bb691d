//! Chances that come as bounds print what exact counts would, and huge pools answer at all.

use crate::support::{answer, run};

/// Asking for the count beside the chance forces the exact route.
#[test]
fn bounds_print_the_digits_of_exact_counts() {
    for question in [
        "20000d6 --at-least 70500",
        "20000d6 -t 50000 --digits 40",
        "20000d6 --all --at-least 70000 --at-most 70003",
        "20000d6 --all --at-least 72000 --at-most 72002 --cumulative at-least",
        "9000d10cs>=8-3000d4ro1 --at-least -5500 --at-most -5400",
        "4000d{0,30,31} --at-most 81000",
    ] {
        let bounded = format!("'{} --as probability", question.replacen(' ', "' ", 1));
        assert!(run(&format!("{bounded} --explain")).stderr.contains("contour"), "{question}");
        let last_cells = |table: String| -> Vec<String> {
            table.lines().map(|row| row.rsplit('\t').next().unwrap().to_owned()).collect()
        };
        let exact = answer(&bounded.replace("--as probability", "--as count,probability"));
        assert_eq!(last_cells(answer(&bounded)), last_cells(exact), "{question}");
    }
}

/// Naming a method forces the exact route.
#[test]
fn tables_from_bounds_print_the_bytes_of_exact_counts() {
    for question in [
        "9000d6 --as probability,percent --format json",
        "9000d6 --as percent,probability --places 9 --cumulative at-most --at-least 30000",
        "9000d6 -p --digits 10 --cumulative at-least --format csv",
        "9000d6 -p --digits 13",
        "9000d6 --as percent --digits 20 --cumulative at-most",
        "9000d6 -p --digits 25 --at-least 50000",
        "'7000d[1,2,2,4]-3000d4' --as percent --digits 1 --format list",
    ] {
        let bounded = run(&format!("{question} --all --explain"));
        assert!(bounded.stderr.contains("contour rows"), "{question}");
        assert!(bounded.stdout == answer(&format!("{question} --all --method recurrence")), "{question}");
    }
}

#[test]
fn certainties_and_symmetry_are_exact() {
    assert_eq!(answer("-d 1e9 --at-least 1e9+1 -p"), "0.999999\n");
    assert_eq!(answer("-d 1e18 --at-least 1e18 -p"), "1\n");
    assert_eq!(answer("-d 999999999999 --at-most 3499999999996 -p --digits 5000"), "0.5\n");
    assert_eq!(answer("1000000000d6ro1-1000000000d6ro1+d2 --at-least 2 -p --digits 5000"), "0.5\n");
    assert_eq!(answer("1000000d6+1000000000*d20 -t 1900000000 -p"), "0\n");
    assert_eq!(answer("1000000000000d{0,0,2,3} -t 1 -p"), "0\n");
}

/// The quartile is 5006000000000, but the chance is within 10^−100 of a quarter long before that.
#[test]
fn a_stretch_of_near_ties_is_refused_rather_than_guessed() {
    run("1000000000d6+1000000000000*d20 --percentile 25").is(3, "", &["tie"]);
}

#[test]
fn statistics_of_huge_pools_need_no_counts() {
    let stats = answer("1000000000d10cs>=8 --stats");
    assert!(stats.contains("mode\t300000000\n") && stats.contains("median\t300000000\n"), "{stats}");
    // Symmetric and log-concave, so the middle is the mode and the median.
    let stats = answer("1000000000d{1,2,2,3,3,4}+500d8 --stats");
    assert!(stats.contains("mode\t2500002250\n") && stats.contains("median\t2500002250\n"), "{stats}");
    assert!(stats.contains("total\t6^1000000000*8^500\n"), "{stats}");
    // The counts are level to far more digits than bounds look at, long before they are level exactly.
    let level = run("1000000000d6ro1+d100000000 --stats");
    assert!(level.stdout.contains("mode\tunknown\n") && level.stderr.contains("near a tie"), "{level:?}");
}

/// The length and the last digits are Python's.
#[test]
fn the_library_writes_out_a_total_that_the_command_shows_as_a_power() {
    let dice: dice_sum::Dice = "34000000d{1,1}".parse().unwrap();
    let total = dice_sum::Query::new(&dice).stats().unwrap().total().unwrap().to_string();
    assert_eq!((total.len(), &total[total.len() - 12..]), (10_235_020, "834427109376"));
}
