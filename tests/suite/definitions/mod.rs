//! Functions, rolling afresh, and files of definitions.

mod files;
mod written_out;

use dice_sum::{Definitions, Dice, Error, Query};

use crate::support::{answer, run};

#[test]
fn a_call_or_brackets_roll_afresh() {
    for (with_calls, plain) in [
        ("score=4d6kh3; 6d(score())", "6d(4d6kh3)"),
        ("x=d6; x()+x()", "2d6"),
        ("x=d6; x+x+x()", "2*d6+d6"),
        ("x=d6; y=x; y()+y()", "2d6"),
        ("crit(damage)=damage()+damage(); sword=d8+1; crit(sword)", "2d8+2"),
        ("first(x,y)=x; first(d4,d6)", "d4+0*d6"),
        ("unused()=if(d2=1,d4,0); d6", "d6"),
        ("volley(n,damage)=(n)d(damage()); volley(3,4)+volley(2,d6)", "12+2d6"),
        ("plus(n)=n+1; 3d(plus(3))", "3d4"),
        ("k=1; f(x)=x+k; g(k)=f(k); g(10*d2)", "10*d2+1"),
        ("best(p)=p kh2; best(5d6)cs6", "(5d6kh2)cs6"),
        ("max(a,b)=a+b; max(d4,d6)", "d4+d6"),
        ("mod=3; mod(d20,4)+mod", "mod(d20,4)+3"),
        ("mod=d4; mod()+mod(d20,4)", "d4+mod(d20,4)"),
        ("hit=d20>=11; both(t)=t() and t(); if(not(both(hit)),0,d4)", "if(d4=1,d4,0)"),
        ("f(n)=if(n>2,(n)d6,0); f(3)+f(1+2)-f(2)", "if(d1=1,6d6,0)"),
        ("loop(x=0; step=x+d2; if(x>=3,x,again(x=step())))", "loop(x=0; if(x>=3,x,again(x=x+d2)))"),
    ] {
        assert_eq!(
            answer(&format!("'{with_calls}' --stats")),
            answer(&format!("'{plain}' --stats")),
            "{with_calls}"
        );
    }
    assert_eq!(answer("'hit(bonus)=d20+bonus>=16; hit(5)' -p"), "0.5\n");
}

#[test]
fn repeated_calls_share_their_tables_but_not_their_dice() {
    let body = "mod(d300*d300,7)+d4!";
    for question in ["--mean", "-t 20 -p", "--mean --as fraction", "--stats"] {
        let with_calls =
            answer(&format!("'f(n)={}; f(300)+f(300)*2-f(299+1)*0' {question}", body.replace("300", "(n)")));
        assert_eq!(with_calls, answer(&format!("'({body})+({body})*2-({body})*0' {question}")));
    }
}

#[test]
fn a_misuse_names_its_remedy() {
    let cases: &[(&str, &[&str])] = &[
        ("a=d6; b=a+d4; b()", &["b=a()+d4", "b()=a+d4"]),
        ("a=d6; f()=a; b=f()+1; b()", &["kept or rolled again"]),
        ("twice(x)=x()+x(); a=d6; twice(a+1)", &["a()"]),
        ("f(n)=if(n=0,0,d6+f(n-1)); f(3)", &["itself", "loop"]),
        ("f(a,b)=a+b; f(d6)", &["f takes 2 arguments"]),
        ("f(a,a)=a; f(d6,1)", &["named twice"]),
        ("f(1)=d6; f(1)", &["must be a name"]),
        ("f()=d6; f+1", &["f()+1"]),
        ("f(x)=x; f (d6)", &["f(d6)"]),
        ("f(n)=n+1; f(2)d6", &["(f(2))d6"]),
        ("f(x)=r=d6; r+x; f(1)", &["brackets"]),
        ("f(x)=d6", &["nothing follows"]),
        ("x=3; x(d6)", &["no arguments"]),
        ("f()=x; x=d6; f()", &["x has no value"]),
        ("f()=d6; if(f(),1,0)", &["condition"]),
        ("best(p)=p kh1; best(3)+d6", &["no dice to read"]),
        ("best(p)=p kh1; best(3d6!)", &["best(3d6!!)"]),
        ("f(x)=x+again; loop(if(d2=1,0,f(1)))", &["again"]),
        ("f(x)=x; loop(if(d2=1,0,f(again)))", &["again"]),
        ("loop(x=0; if(x>3,0,1+again(x=x()+1)))", &["state"]),
        ("dmg=d2-1; loop(hp=3; if(hp<=0,0,1+again(hp=hp-dmg)))", &["never ends", "dmg()"]),
        ("dmg=d4-1; 3d(dmg)", &["no faces", "dmg()"]),
        ("d(x)=x; d6", &["cannot have that name"]),
        ("loop(x)=x; d6", &["cannot have that name"]),
    ];
    for (text, words) in cases {
        run(&format!("'{text}' --mean")).is(2, "", words);
    }
}

/// A file in which each function wraps the one before in `form`, where `#` is the call.
fn chain(form: &str, length: usize) -> Definitions {
    let mut definitions = Definitions::default();
    let lines = (1..=length)
        .map(|place| format!("f{place}(x)={};\n", form.replace('#', &format!("f{}(x)", place - 1))));
    definitions.read("chain.dice", &format!("f0(x)=x;\n{}", String::from_iter(lines))).unwrap();
    definitions
}

#[test]
fn what_is_too_large_when_written_out_is_refused() {
    for (form, length) in [("#+#", 60), ("#+1", 150), ("#", 20_000)] {
        let refusal = chain(form, length).parse(&format!("f{length}(d6)"), |_| None);
        assert!(matches!(refusal, Err(Error::PastLimit { needs: None, .. })), "{form}");
    }
}

#[test]
fn the_deepest_calls_fit_the_stack_of_a_thread() {
    let forms = [
        "max(d2,#)",
        "loop(if(d2=1,again,#))",
        "if(d2=1,1,#)",
        "(y=#; y*y//y)",
        "(p=2d1; p kh1-p kl1+#)",
        "1d(#+0d1)",
    ];
    for form in forms {
        let definitions = chain(form, 200);
        let deepest = (1..=200)
            .rev()
            .find_map(|depth| definitions.parse(&format!("f{depth}(d2)"), |_| None).ok())
            .unwrap();
        assert!(deepest.to_string().contains("f25("), "{form}");
        assert_eq!(Query::new(&deepest).chance(1..=2).unwrap().to_string(), "1", "{form}");
        assert!(Query::new(&deepest).mean().is_ok(), "{form}");
    }
}

#[test]
fn the_library_reads_files_and_takes_values() {
    let mut game = Definitions::default();
    game.read("a.dice", "bonus = 3;  # strength\nunused = 9d9;\nswing() = weapon()\n  + bonus;\n").unwrap();
    game.read("b.dice", "half = 6//bonus;\nswing()*2").unwrap();
    let given = |pairs: &'static [(&str, &str)]| {
        move |word: &str| pairs.iter().find(|pair| pair.0 == word).map(|pair| pair.1.to_owned())
    };

    let dice = game.parse("swing()", given(&[("weapon", "d8+extra"), ("extra", "1")])).unwrap();
    assert_eq!((dice.sums(), Query::new(&dice).count(..).unwrap().to_string()), (5..=12, "8".into()));
    assert_eq!(dice.to_string().parse::<Dice>().unwrap(), dice);
    assert_eq!((&dice * 2).unwrap().sums(), 10..=24);
    assert!(dice.uses("extra") && !dice.uses("bonus"));
    assert_eq!(game.parse_ending(given(&[("weapon", "d4"), ("bonus", "0")])).unwrap().unwrap().sums(), 2..=8);
    assert_eq!(
        game.names_in("swing()+half+x", |name| name == "half").unwrap(),
        ["half", "x", "weapon", "bonus"]
    );

    for (text, values, start) in [
        ("swing()", &[][..], "a.dice:3: at character 11: the name weapon has no value"),
        ("d6+half", &[("bonus", "0")], "b.dice:1: at character 11: this can divide by 0"),
        ("swing()", &[("weapon", "1-6")], "weapon: at character 1: this is neither"),
        ("swing()", &[("weapon", "13 (4d6)")], "weapon: at character 1: a stat block"),
        ("x", &[("x", "d4+y"), ("y", "d4+x")], "y: at character 4: these names go round in a circle"),
    ] {
        let message = game.parse(text, given(values)).unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}
