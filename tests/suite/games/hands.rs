//! `each`, `pairs` and `draw` at sizes that the oracle cannot list, and beside loops, functions and faults.

use crate::support::{answer, run};

/// The values are from icepool.
#[test]
fn large_pools_list_no_hands() {
    for (question, expected) in [
        (
            "'a=11d6; b=11d6; each(f in a, f, a cs(f)-b cs(f))kh1' -t 0 --as fraction",
            "1672651382293/1828079220031488",
        ),
        ("'pairs(6d(4d6kh3), 6d(4d6kh3))cs<=-1' -t 0 -p", "0.209408"),
        ("'pairs(20d10, 20d10)cs1' --mean", "6.441209"),
        ("'a=14d10; b=14d10; each(f in a, f, a cs(f)-b cs(f))' --mean", "33.305532"),
        ("'draw(500, [1:5000, 0:95000])' -t 25 -p", "0.0817928"),
    ] {
        assert_eq!(answer(question).trim(), expected, "{question}");
    }
}

#[test]
fn two_spellings_of_one_rule_agree() {
    for (one, other) in [
        ("p=30d8; each(f in p, p cs(f))kh1", "matching(30d8)"),
        ("p=30d8; each(f in p, p cs(f)>=3)", "sets(30d8, 3)"),
        ("p=20d8; each(f in p, f, p cs(f))kh5", "20d8kh5"),
        ("p=20d8; each(f in p, 9-f, p cs(f))dh2dl1", "20d8dh2dl1"),
        ("p=20d10; top=p kh1; q=each(f in p, f, f<top); q kh1", "q=each(f in 20d10, f); q kh2-q kh1"),
        ("pairs(200d6, 1d6)cs1", "(200d6kh1)>d6"),
        ("draw(3, [1..9000])kl1", "9001-draw(3, [1..9000])kh1"),
        (
            "width(p, f)=p cs(f); a=9d6; b=9d6; each(f in a, 1, min(width(a, f), width(b, f)))",
            "a=9d6; b=9d6; 9-each(f in b, 1, b cs(f)-a cs(f))",
        ),
        ("p=3d6; each(f in p, (q=p kh(mod(f,3)); q cs(f)))", "p=3d6; each(f in p, (p kh(mod(f,3)))cs(f))"),
        ("loop(left=6; if(left=0, 0, draw(2, [1:4, 0:6])+again(left=left-2)))", "3d(draw(2, [1:4, 0:6]))"),
        ("loop(n=1; if(n=4, 0, each(f in (n)d4, f*n)kh1+again(n=n+1)))", "d4+2*2d4kh1+3*3d4kh1"),
    ] {
        let [one_table, other_table] =
            [one, other].map(|roll| answer(&format!("'{roll}' --all -p --digits 9")));
        assert_eq!(one_table, other_table, "{one}");
    }
}

#[test]
fn a_fault_counts_only_where_it_is_met() {
    for (roll, status) in [
        ("p=3d4; each(f in p, 6//(p cs(f)-1), p cs(f)>=2)", 0),
        ("k=d2-1; each(f in 3d4, 6//k, k)", 0),
        ("p=3d4; if(matching(p)=1, each(f in p, f)dl3, 0)", 0),
        ("p=3d4; low=p kl1; each(f in p, 6//(f-low+1))+low", 0),
        ("each(f in draw(4, [1..2:2]), f)dl2", 0),
        ("p=3d4; q=each(f in p, 6//(f-4)); if(p cs4>=1, 0, q kh1)", 2),
        ("p=3d4; x=each(f in p, 6//(f-4)); p cs(x)", 2),
        ("each(f in 3d4, case(f, 1..3: 0))", 2),
    ] {
        for question in ["--mean", "-t 1000"] {
            assert_eq!(run(&format!("'{roll}' {question}")).status, status, "{roll} {question}");
        }
    }
}

#[test]
fn the_words_are_still_names() {
    assert_eq!(answer("'each=d2; draw=2; pairs=3; in=4; each+draw+pairs+in' --mean"), "10.5\n");
    assert_eq!(answer("'pairs(p)=sets(p, 2); pairs(2d6)' -t 1"), "6\n");
}
