//! `--file`, and one formula for a sheet.

use std::fs;

use crate::support::{Outcome, answer, command, feed, finish, run};

const GAME: &str = "ac = 15;\narmour = 0;\nattack(bonus, damage) = (\n  r = d20;  # one roll\n  if(r=20, damage()+damage(), if(r>1 and r+bonus>=ac, damage, 0))\n);\n";

/// Runs `line` in a folder that holds `files`, with `input` on stdin.
fn among(files: &[(&str, &[u8])], line: &str, input: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let mut command = command(line);
    command.current_dir(&folder);
    finish(command, input.as_bytes())
}

fn with_game(line: &str, input: &str) -> Outcome {
    among(&[("game.dice", GAME.as_bytes())], &format!("--file game.dice {line}"), input)
}

/// The means are from an enumeration in Python.
#[test]
fn version_1_files_keep_their_answers() {
    for (roll, mean) in [
        ("", "77/10"),
        ("--for ac=20", "20\t263/40"),
        ("'score+score()'", "15869/648"),
        ("'hit(4)'", "1/2"),
        ("'best(3d6)cs6'", "107/216"),
        ("'move()' --for luck=1", "1\t85/36"),
        ("'blows(d2)'", "9/4"),
    ] {
        assert_eq!(
            answer(&format!("--file tests/data/version-1.dice {roll} --mean --as fraction")),
            format!("{mean}\n")
        );
    }
    assert_eq!(answer("--file tests/data/version-1.dice fire -t 5 --as count,fraction"), "4\t1/4\n");
    assert!(answer("--file tests/data/version-1.dice").starts_with("version-1  ·"));
}

#[test]
fn files_stand_before_every_roll() {
    let files: &[(&str, &[u8])] =
        &[("a.dice", b"sword = d8 + str;"), ("b.dice", b"str = 1; maul = 2d6 + str;")];
    among(files, "--file b.dice --file a.dice sword maul --mean", "").is(0, "sword\t5.5\nmaul\t8\n", &[]);
    among(files, "--file a.dice sword --for str=2 --mean", "").is(0, "2\t6.5\n", &[]);
    among(files, "--file a.dice --file b.dice sword --mean", "").is(
        2,
        "",
        &["a.dice:1:14", "str has no value"],
    );
    among(files, "--file b.dice --batch - --mean", "maul\nstr\n").is(0, "8\n1\n", &[]);
    among(files, "--file b.dice --batch -", "maul 8\n2 6 7\nmaul() 3").is(0, "6\n6\n1\n", &[]);
    among(files, "--file b.dice --batch -", "dice,STR,t\nmaul,,8\nmaul,6,8\nmaul,d1,8\n").is(
        0,
        "6\n1\n6\n",
        &[],
    );
    feed("--file - --mean", "x = d4;\nx + x()  # twice\n").is(0, "5\n", &[]);
}

#[test]
fn a_file_is_read_as_people_save_it() {
    let text = "# épée\r\népée = d6\r\n  + 1;\r\népée\r\n";
    let utf16 = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let latin = Vec::from_iter(text.chars().map(|letter| letter as u8));
    for bytes in [text.into(), format!("\u{feff}{text}\x1a").into(), text.replace('\n', "").into(), utf16] {
        among(&[("g", &bytes)], "--file g --mean", "").is(0, "4.5\n", &[]);
    }
    among(&[("g", &latin)], "--file g --mean --encoding windows-1252", "").is(0, "4.5\n", &[]);
    among(&[("g", &latin)], "--file g --mean", "").is(2, "", &["g:2:1", "--encoding"]);
}

#[test]
fn an_error_gives_the_file_the_line_and_the_column() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("a = d6;\nb = 2d6r1;\n", "a", &["g:2:8", "  b = 2d6r1;\n         ^", "b = 2d6ro1; or"]),
        ("a = d6;\n\nA = d8;", "a", &["g:3:1", "already defined, at g:1"]),
        ("a = d6\nb = d8;", "a", &["g:1:7", "semicolon"]),
        ("a = d6;\nb = d8\n", "a", &["g:2:7", "semicolon"]),
        ("a = d6;\na + 1;", "a", &["g:2:1", "not a definition"]),
        ("f(x) = (\n  d6 +\n  6//x);", "'f(0)'", &["g:3:6", "divide by 0"]),
        ("f(x) = 1000000//(d1000*d1000 - x);", "'f(10)'", &["g:1:17", "divide by 0"]),
        ("x = d6;\nx//(x-1)", "", &["g:2:4", "divide by 0"]),
        ("f() = f();", "d6", &["g:1:7", "loop"]),
        ("a = d6;", "", &["no dice were named"]),
        ("a = d6;", "-d 3", &["--dice"]),
        ("d6", "--file g", &["g:1:1", "only the last file"]),
    ];
    for (text, line, words) in cases {
        among(&[("g", text.as_bytes())], &format!("--file g {line} --mean"), "").is(2, "", words);
    }
    among(&[("g", b"f() =\n 6//mod(d6!,6);")], "--file g 'f()' -t 3 -p", "").is(3, "", &["g:2:5", "divisor"]);
    run("--file missing.dice d6").is(4, "", &["--file", "missing.dice"]);
    run("--file - --batch -").is(2, "", &["only once"]);
}

#[test]
fn a_formula_takes_its_names_from_the_columns() {
    let means = |sheet: &str| with_game("--batch - 'attack(Bonus, Damage)' --mean", sheet);
    means("Damage\nWeapon;Bonus;Damage\nSword;+5;1d8\nMaul;4;2d6\nSword;+5;1d8\n").is(
        0,
        "Sword\t2.7\nMaul\t3.85\nSword\t2.7\n",
        &[],
    );
    means("name,damage,bonus,AC,expect\na,d8,5,,2.7\nb,d8,5,18,2.025\nc,d8,5,-,\n").is(
        0,
        "a\t2.7\nb\t2.025\nc\t2.7\n",
        &["2 passed"],
    );
    means("Weapon,Bonus,Damage\nBlades,,\nSword,5,d8\nNet,5,-\n").is(
        0,
        "Sword\t2.7\n",
        &["skipped 2 rows", "2, 4"],
    );
    means("Weapon,Bonus,Damage,STR\nSword,5,d8+STR,1\nSword,5,d8+STR,0\nDart,5,1,\n").is(
        0,
        "Sword\t3.3\nSword\t2.7\nDart\t0.6\n",
        &[],
    );
    means("Damage,Weapon,Bonus\nd8,Sword,5\n").is(0, "Sword\t2.7\n", &[]);
    means("Weapon,Damage,Bonus\n,d8,5\n").is(0, "d8 5\t2.7\n", &[]);
    feed("--batch - nd6 --mean", "name,n\na,2\n").is(2, "", &["(n)d6"]);
    means("Weapon,Bonus\nSword,5\n").is(2, "", &["column for Damage", "line 1 has 'Weapon', 'Bonus'"]);
    means("Weapon,Bonus,Damage\nSword,5,2d6r1\nMaul,4,2d6\n").is(
        2,
        "Maul\t3.85\n",
        &[":2: column 3", "2d6ro1"],
    );
    means("Weapon,Bonus,Damage,expect\nSword,5,,2\n").is(2, "", &["cell is empty"]);

    with_game("--batch - 'Damage-armour' --mean", "Weapon,Damage,Armor\nSword,d8,1\n").is(
        2,
        "",
        &["'Armor'", "armour"],
    );
    with_game("--batch - 'd20+Bonus>=ac' -p", "Weapon,Bonus\nSword,5\n").is(0, "Sword\t0.55\n", &[]);
    with_game("--batch - 'd20+Bonus' -p", "Weapon,Bonus\nSword,5\n").is(2, "", &["needs a question"]);
    with_game("--batch - Damage --column Damage --mean", "").is(2, "", &["--column"]);
    feed("--batch - '(dice)d(faces)cs>=(target)' --mean", "name,dice,faces,target\na,3,10,8\n").is(
        0,
        "a\t0.9\n",
        &[],
    );
}

#[test]
fn a_name_s_cell_may_hold_dice() {
    let means = |sheet: &str| feed("--batch - --mean", sheet);
    means("name,dice,DB\nclub,1D6+DB,+1D4\nfist,1D3+DB,-1\nonce,DB-DB,d6\n").is(
        0,
        "club\t6\nfist\t1\nonce\t0\n",
        &[],
    );
    for (cells, cause) in
        [("1-6,0", "'1-6'"), ("b+1,2", "neither"), ("d4+b,d4+a", "circle"), ("13 (4d6),0", "mean is 14")]
    {
        means(&format!("dice,a,b\nd6+a,{cells}\n")).is(2, "", &[":2: column", cause]);
    }
    feed("--batch -", "dice,X,target\n2*X,d6,4\n").is(0, "1\n", &[]);
    feed("--batch -", "dice,X,target\n2*X,3,6\n").is(2, "", &["no dice here", "(n)d6"]);
    feed("--batch -", "dice,target\n2*X,6\n").is(2, "", &["X", "no value"]);
}
