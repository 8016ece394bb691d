//! `--across` and `--title`.

use crate::support::{answer, feed, run};

#[test]
fn a_grid_has_a_column_for_each_value() {
    let grid =
        |flags: &str| answer(&format!("d1+100*a+10*b+c --for a=1,2 --for B=4,3 --for c=0,5 --mean {flags}"));
    assert_eq!(
        grid("--across b"),
        "a\tc\tB=4\tB=3\n1\t0\t141\t131\n1\t5\t146\t136\n2\t0\t241\t231\n2\t5\t246\t236\n"
    );
    assert_eq!(
        grid("--across a --format csv"),
        "B,c,a=1,a=2\n4,0,141,241\n4,5,146,246\n3,0,131,231\n3,5,136,236\n"
    );
    assert_eq!(answer("'(n)d6' --for n=1,2 --percentile 100 --across n"), "n=1\tn=2\n6\t12\n");
    assert_eq!(
        answer("'d4>=n # a|b' 'd2>=n # =c' --for n=1,2 --as percent --across n --format markdown"),
        "| dice |  n=1 | n=2 |\n|------|-----:|----:|\n| a\\|b | 100% | 75% |\n| =c   | 100% | 50% |\n"
    );
    feed("--batch - --for n=1,2 --mean --across n --format csv", "name,dice\n=a,d3+n\nb,d1\n").is(
        0,
        "dice,n=1,n=2\n'=a,3,4\nb,1,1\n",
        &[],
    );
}

#[test]
fn checks_apply_to_every_cell() {
    run("d3+n --for n=1..3 --mean --across n --expect 3..4").is(
        1,
        "n=1\tn=2\tn=3\n3\t4\t5\n",
        &["n=3: expected"],
    );
}

#[test]
fn a_picture_has_a_line_for_each_row() {
    let picture =
        answer("'d20>=ac # <one>' '2d20kh>=ac # two' --for ac=12,10,20 -p --across ac --format svg");
    for text in [
        "<title>Chance by ac</title>",
        "\n&lt;one&gt;\n",
        "\ntwo\n",
        "\nac\n",
        "\nchance\n",
        "\n12\n",
        "\n80%\n",
    ] {
        assert!(picture.contains(text), "{text}");
    }
    assert_eq!(picture.matches("<circle").count(), 6);
    for roll in ["d6+n --for n=5", "d1-1+0*n --for n=1..3", "n-d6 --for n=-1e18,1e18", "d6+n --for n=1..500"]
    {
        let picture = answer(&format!("{roll} --mean --across n --format svg"));
        assert!(picture.contains("\nmean\n") && !picture.contains("NaN"), "{roll}");
    }
}

#[test]
fn a_title_stays_text() {
    assert!(answer("2d6 --title 'Hits\x1b <b>'").starts_with("Hits\\u{1b} <b>\n2d6  ·"));
    for question in ["2d6", "2d6+n --for n=1,2 --mean --across n"] {
        let picture = answer(&format!("{question} --title '</text> & \x01' --format svg"));
        assert_eq!(picture.matches("&lt;/text&gt; &amp; \\u{1}").count(), 2, "{picture}");
    }
}

#[test]
fn other_questions_and_formats_are_refused() {
    for flags in [
        "--all",
        "--stats",
        "",
        "-t 3 --as count,percent",
        "--mean --format json",
        "--mean --format jsonl",
        "-t 3 --as fraction --format svg",
    ] {
        run(&format!("d6+n --for n=1,2 --across n {flags}")).is(2, "", &["--across"]);
    }
    run("d6+n --for n=1,2 --mean --across m").is(2, "", &["--for m="]);
    run("d6 --mean --title x").is(2, "", &["--title"]);
    run("--batch - --across n").is(2, "", &["--across"]);
}
