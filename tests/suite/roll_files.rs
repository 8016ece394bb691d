//! `--batch` with a question on the command line: a roll in each row.

use crate::support::{Outcome, answer, feed, run};

fn means(flags: &str, input: impl AsRef<[u8]>) -> Outcome {
    feed(&format!("--batch - --mean {flags}"), input)
}

#[test]
fn version_1_files_keep_their_answers() {
    let expected =
        "dice,mean\nSword,15/2\nÉpée,4\n#1 attack,7/2\nMaul,9\nClub,21/2\n8,15869/1296\naxe,13/2\nFist,3\n";
    let outcome = run("--batch tests/data/version-1-rolls.csv --mean --as fraction --format csv");
    outcome.is(0, expected, &["6 passed, 0 failed", "skipped 2 rows"]);
}

#[test]
fn rows_are_answered_as_typed_rolls_are() {
    for question in [
        "-t 7",
        "--at-least 7 --as fraction,percent --format csv",
        "--land-on 9 -m 7 --format json",
        "--percentile 50 --format markdown",
        "--variance --format jsonl",
        "--all --format list",
        "--all --cumulative at-most --format markdown",
        "--stats",
        "--chart",
        "--chart --format svg",
    ] {
        let typed = answer(&format!("'(n)d6 # sword' 'd12+n # axe' --for n=1,2 {question}"));
        feed(&format!("--batch - --for n=1,2 {question}"), "name,dice\nsword,(n)d6\naxe,d12+n\n").is(
            0,
            &typed,
            &[],
        );
    }
}

#[test]
fn a_table_reads_the_same_however_it_is_saved() {
    let files: &[&[u8]] = &[
        b"Weapon,Base Damage\nsword,d8\naxe,2d6",
        b"\xef\xbb\xbfid;NAME;base_damage\r\n1;sword;d8\r\n;;\r\n2;axe;2d6\r\n",
        b"Base damage\nWeapons by base-damage\n\nWeapon\tBaseDamage\nsword\td8\n# axes\naxe\t\"2d6\"",
        b"Arms\nWeapon,Base Damage\nsword,d8\nArms\nWeapon,Base Damage\naxe,2d6",
        b"Weapon|Base Damage\nsword|d8\naxe|2d6",
        b"| Weapon | Base Damage |\n|---|--:|\n| sword | d8 |\n| axe | 2d6 |",
        b"sep=;\nWeapon, or so;Base Damage\nsword;d8\naxe;2d6",
        b"Weapon  BaseDamage\nsword   d8\naxe     2d6",
        b"# Weapon,Base Damage\nsword,d8\naxe,2d6",
        b"#,name,Base Damage\n1,sword,d8\n2,axe,2d6",
        b",Weapon,Base Damage,target,as,dice,races\n,sword,d8,foe,x,y,elf\n,axe,2d6",
        b"Base Damage\nd8 # sword\n\"r=d6; r + d6 # axe\"",
    ];
    for file in files {
        let outcome = means("--column 'base damage'", file);
        outcome.is(0, "sword\t4.5\naxe\t7\n", &[]);
        assert_eq!(outcome.stderr, "");
    }
}

#[test]
fn a_column_may_have_any_name() {
    means("--column dmg1", "name,Dmg1\na,d6\nname,Dmg1\nb,d8").is(0, "a\t3.5\nb\t4.5\n", &[]);
    means("--column dégâts", "arme;DÉGÂTS\népée;d8").is(0, "épée\t4.5\n", &[]);
    means("--column name", "name\nd8").is(0, "d8\t4.5\n", &[]);
}

#[test]
fn without_a_header_each_line_is_a_roll() {
    let file = "# dice\n2d6 + 1 # sword, dice\n\nr=d4; r+r\n\"d[1,2]\",,\n-3\n-3";
    means("", file).is(0, "8\n5\n1.5\n-3\n-3\n", &[]);
    means("--format json", "d6").is(0, "[{\"dice\":\"d6\",\"mean\":3.5}]\n", &[]);
    means("--for n=1,2", "(n)d6").is(0, "(n)d6\t1\t3.5\n(n)d6\t2\t7\n", &[]);
    feed("--batch - --all", "d2").is(0, "d2\t1\t1\nd2\t2\t1\n", &[]);
    means("", "Damage\nd6\n30 100 500").is(2, "3.5\n", &[":1:", ":3:", "2 rows", "--column"]);
    // Longer than a command line, and than the limit of the first release.
    feed("--batch - -t 60001", "d2+".repeat(60_000) + "0").is(0, "60000\n", &[]);
}

#[test]
fn a_bare_number_is_a_constant_unless_it_has_faces() {
    means("", "dice,name\n3\n\"1,000\",big\n2.0").is(0, "3\t3\nbig\t1000\n2\t2\n", &[]);
    means("", "faces,dice\n8,2\n,3\n,d4").is(0, "2d8\t9\n3d6\t10.5\nd4\t2.5\n", &[]);
    means("-f 4", "2\nd6").is(0, "5\n3.5\n", &[]);
    means("", "dice,faces\nd6,4\n1-6,").is(2, "", &[":2: column 2", ":3: column 1", "no dice"]);
}

#[test]
fn names_take_their_values_from_columns() {
    let file = "name,dice,n,Str Mod,k,fire\na,(n)d6+str_mod,2,-1\nb,1+K,,,+3\nc,d6[fire]+n,1,x,,yes\nDice,n=5; d4+n,1";
    means("", file).is(0, "a\t6\nb\t4\nc\t4.5\nDice\t7.5\n", &[]);
    means("--for n=3", "dice,n\n(n)d4,x").is(0, "(n)d4\t3\t7.5\n", &[]);
    let faults =
        [":2: column 2", "empty", ":3: column 2", "'1.5'", ":4: column 4", "two columns", ":5:", "no value"];
    means("", "dice,a,b,B\nd6+a,\nd6+a,1.5\nd6+b,,1,2\nd6+c").is(2, "", &faults);
    means("--for n=1", "d6").is(2, "", &["not used"]);
}

#[test]
fn each_row_has_its_own_check() {
    let file = "name,dice,expect\nsword,2d6,8..\naxe,d12,13/2\ndart,d4,\n";
    let answers = "sword\t7\naxe\t6.5\ndart\t2.5\n";
    means("", file).is(1, answers, &["<stdin>:2: sword: expected 8.., got 7\n1 passed, 1 failed\n"]);
    means("--expect 7", file).is(1, answers, &["dart: expected 7", "1 passed, 2 failed"]);
    feed("--batch - -t 1", "dice,expected\nd4!,25%").is(0, "d4!\t0.25\n", &["1 passed"]);
    feed("--batch - --all", "dice,expect\nd1,5").is(0, "d1\t1\t1\n", &["not checked"]);
}

#[test]
fn no_row_is_dropped_in_silence() {
    means("", "name,dice\na,\nb,d6\nc,—\nMartial\nd,-").is(0, "b\t3.5\n", &["skipped 4 rows", "2, 4, 5, 6"]);
    for row in ["b,special", "b,d6,1,2", "b,d6,often", "b,\"d\"6", "#N/A,d6", "#1 attack,d6"] {
        means("", format!("name,dice,expect\na,d6,9\n{row}\nc,d8")).is(
            2,
            "a\t3.5\nc\t4.5\n",
            &[":3: column", "1 failed"],
        );
    }
    means("", "dice|name\n#WERT!|a\nd6|b").is(2, "b\t3.5\n", &[":2: column 1", "spreadsheet"]);
    means("", "d20\nname,dice\na,d6").is(0, "a\t3.5\n", &[":1:", "title"]);
}

#[test]
fn a_file_that_would_be_misread_is_refused_whole() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("--column dmg", "Arms\nname,damage\na,d6", &["'dmg'", "line 1 has 'Arms'", "'name', 'damage'"]),
        ("", "name,damage\na,d6", &["--column", "'name', 'damage'"]),
        ("", "name,dice,target\na,2d6,7", &[":1: column 3", "target"]),
        ("", "dice,modulus\n2d6,7", &[":1: column 2", "modulus"]),
        ("", "dice,expcet\n2d6,7", &["slip for expect"]),
        ("", "dice,expression\nd6,d8", &["second time"]),
        ("", "name,dice\na,d6\ndice,name\nd8,3", &[":3:", "header"]),
        ("", "name,dice\n\"a,d6\nb,d8", &[":2:", "never closes"]),
        ("", "name,dice\na,-", &["no roll"]),
        ("", "", &["no roll"]),
        ("--for n=1..1001 --for m=1..100", "d6+n+m", &[":1:", "100,000"]),
        ("--column ''", ",dice\n,d6", &["--column"]),
        ("-d 3", "d6", &["--dice"]),
    ];
    for (flags, file, words) in cases {
        means(flags, file).is(2, "", words);
    }
    means("", "d2\n".repeat(100_001)).is(2, "", &[":100001:", "100,000"]);
    feed("--batch - --all", "name,dice\na,d6\nb,1e9d6").is(3, "", &[":3: b:"]);
    means("--for n=1..10000", "d6+".repeat(2000) + "n").is(3, "", &["32 MiB", "--no-limit"]);
    run("d6 --mean --column dice").is(2, "", &["--batch"]);
}

#[test]
fn names_stay_text_in_every_format() {
    let file = "name,dice\n\"=A1,\"\"<b>|\x1b\nx\",d6\n@b,d6";
    for (flags, name) in [
        ("--mean", r#"=A1,"<b>|\u{1b}\nx"#),
        ("--mean --format csv", r#""'=A1,""<b>|\u{1b}\nx",3.5"#),
        ("--mean --format json", r#""=A1,\"<b>|\u001b\u000ax""#),
        ("--mean --format markdown", r#"=A1,"\<b>\|\\u{1b}\\nx"#),
        ("--all --format markdown", r#"=A1,"\<b>\|\\u{1b}\\nx"#),
        ("--stats", r#"=A1,"<b>|\u{1b}\nx"#),
        ("--chart", r#"=A1,"<b>|\u{1b}\nx"#),
        ("--chart --format svg", r"&lt;b&gt;|\u{1b}\nx"),
        ("--mean --expect 0", r"\u{1b}\nx"),
    ] {
        let Outcome { stdout, stderr, .. } = feed(&format!("--batch - {flags}"), file);
        assert!(stdout.contains(name), "{flags}: {stdout}");
        assert!(!(stdout + &stderr).contains('\x1b'), "{flags}");
    }
}
