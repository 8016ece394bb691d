//! Random loops with wide dice, `case` and uncapped explosions, against a solver that goes through every face.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::super::effort;
use super::super::trees::{Explosions, Grower};
use crate::support::{answer, run};

/// The state `x` and `y`, and the round's named roll `r`.
type Names = [i64; 3];
/// Values with their chances. A value may come several times.
type Faces = Vec<(i64, f64)>;
/// The chance of each next state, if there is one, with the amount that is added.
type Moves = BTreeMap<(Option<[i64; 2]>, i64), f64>;

#[derive(Clone)]
struct Number(String, Rc<dyn Fn(Names) -> Faces>);

enum Path {
    End(Number),
    Again(Number, Number),
    Add(Number, Box<Path>),
    /// The first branch takes the values below the first key, the second those up to the other, and so on.
    Case(Number, [i64; 2], Box<[Path; 3]>),
    If(Number, Box<[Path; 2]>),
}

fn die(faces: i64) -> Faces {
    (1..=faces).map(|face| (face, 1.0 / faces as f64)).collect()
}

fn exploding(faces: i64) -> Faces {
    let chance = |value: i64| (faces as f64).powi(-1 - (value / faces) as i32);
    (1..)
        .filter(|value| value % faces != 0)
        .map(|value| (value, chance(value)))
        .take_while(|face| face.1 > 1e-19)
        .collect()
}

fn combined(left: &Faces, right: &Faces, operation: impl Fn(i64, i64) -> i64) -> Faces {
    let mut sums = BTreeMap::new();
    for ((left, one), (right, other)) in
        left.iter().flat_map(|left| right.iter().map(move |right| (left, right)))
    {
        *sums.entry(operation(*left, *right)).or_default() += one * other;
    }
    sums.into_iter().collect()
}

/// Arithmetic on the names and on one roll, which stands for `#` in the text.
type Form = (&'static str, fn(Names, i64) -> i64);

const CONDITIONS: [Form; 14] = [
    ("r<=x", |[x, _, r], _| (r <= x).into()),
    ("x-2*r>=y", |[x, y, r], _| (x - 2 * r >= y).into()),
    ("not(r>9 and r<=x+20)", |[x, _, r], _| (r <= 9 || r > x + 20).into()),
    ("abs(r-30)<x//4", |[x, _, r], _| ((r - 30).abs() < x / 4).into()),
    ("r*r<=9*x", |[x, _, r], _| (r * r <= 9 * x).into()),
    ("r//7=y or 3*r=x", |[x, y, r], _| (r / 7 == y || 3 * r == x).into()),
    ("min(r,x)!=r", |[x, _, r], _| (x < r).into()),
    ("mod(r+x,50)<20", |[x, _, r], _| ((r + x) % 50 < 20).into()),
    ("(#)+x>r", |[x, _, r], roll| (roll + x > r).into()),
    ("(#)<=x//3", |[x, ..], roll| (roll <= x / 3).into()),
    ("y-(#)<-4", |[_, y, _], roll| (y - roll < -4).into()),
    ("case(y, 0: r, else: #)>=8", |[_, y, r], roll| (if y == 0 { r } else { roll } >= 8).into()),
    ("y=1", |[_, y, _], _| (y == 1).into()),
    ("x>=40", |[x, ..], _| (x >= 40).into()),
];
const SUBJECTS: [Form; 4] = [
    ("r", |[.., r], _| r),
    ("x-r", |[x, _, r], _| x - r),
    ("#", |_, roll| roll),
    ("2*(#)+y", |[_, y, _], roll| 2 * roll + y),
];
/// Each raises `x`, but for the last two, which close cycles.
const STEPS: [Form; 9] = [
    ("x+r", |[x, _, r], _| x + r),
    ("x+#", |[x, ..], roll| x + roll),
    ("x+1+abs(20-#)", |[x, ..], roll| x + 1 + (20 - roll).abs()),
    ("x+2*r", |[x, _, r], _| x + 2 * r),
    ("max(x+1,r)", |[x, _, r], _| r.max(x + 1)),
    ("x+case(r, ..3: 9, 4..60: 61-r, else: r)", |[x, _, r], _| {
        x + if r <= 3 {
            9
        } else if r <= 60 {
            61 - r
        } else {
            r
        }
    }),
    ("x+y+#", |[x, y, _], roll| x + y + roll),
    ("x+#-1", |[x, ..], roll| x + roll - 1),
    ("max(0,x+r-3)", |[x, _, r], _| (x + r - 3).max(0)),
];
const TURNS: [Form; 4] = [
    ("y", |[_, y, _], _| y),
    ("1-y", |[_, y, _], _| 1 - y),
    ("r<=x", |[x, _, r], _| (r <= x).into()),
    ("min(#,2)-1", |_, roll| roll.min(2) - 1),
];
const AMOUNTS: [Form; 6] = [
    ("1", |_, _| 1),
    ("y", |[_, y, _], _| y),
    ("r", |[.., r], _| r),
    ("#", |_, roll| roll),
    ("(x-2*(#))", |[x, ..], roll| x - 2 * roll),
    ("min(r,x)", |[x, _, r], _| r.min(x)),
];

/// A roll with at most about this many `faces`.
fn roll(grower: &mut Grower, faces: i64) -> Number {
    let fixed = |text: String, faces: Faces| Number(text, Rc::new(move |_| faces.clone()));
    match grower.below(7) {
        0 | 1 => fixed(format!("d{faces}"), die(faces)),
        2 => fixed(
            format!("2d{}", faces / 2),
            combined(&die(faces / 2), &die(faces / 2), |one, other| one + other),
        ),
        3 => Number(format!("d({faces}+y)"), Rc::new(move |[_, y, _]| die(faces + y))),
        4 => fixed(format!("d[1..3:2,7,9..{faces}]"), {
            let weights = (1..=faces)
                .filter(|face| !matches!(face, 4..=6 | 8))
                .map(|face| (face, if face <= 3 { 2.0 } else { 1.0 }));
            weights.map(|(face, weight)| (face, weight / (faces - 1) as f64)).collect()
        }),
        5 if faces > 20 => fixed("d4!".into(), exploding(4)),
        _ => fixed("d3".into(), die(3)),
    }
}

/// One of the `forms`. Its own roll is small if it also uses `r`, which keeps the solver quick.
fn number(grower: &mut Grower, forms: &[Form], is_wide: bool) -> Number {
    let (text, value) = forms[grower.below(forms.len() as i64) as usize];
    if !text.contains('#') {
        return Number(text.into(), Rc::new(move |names| vec![(value(names, 0), 1.0)]));
    }
    let Number(own, faces) = roll(grower, if is_wide { 140 } else { 10 });
    let values = move |names| combined(&faces(names), &vec![(0, 1.0)], |roll, _| value(names, roll));
    Number(text.replace('#', &own), Rc::new(values))
}

impl Path {
    /// Only one roll on each path is wide.
    fn random(grower: &mut Grower, depth: u32, is_wide: bool, adds: bool) -> Self {
        let is_here = is_wide && grower.below(3) == 0;
        let inner = |grower: &mut Grower| Self::random(grower, depth - 1, is_wide && !is_here, adds);
        match if depth == 0 { grower.below(5) } else { 4 + grower.below(6) } {
            0 => Self::End(number(grower, &AMOUNTS, is_wide)),
            1..=4 => Self::Again(number(grower, &STEPS, is_wide), number(grower, &TURNS, false)),
            5 if adds => Self::Add(number(grower, &AMOUNTS, is_here), Box::new(inner(grower))),
            5 | 6 => {
                let keys = [grower.below(6), 6 + grower.below(40)];
                Self::Case(
                    number(grower, &SUBJECTS, is_here),
                    keys,
                    Box::new([(); 3].map(|()| inner(grower))),
                )
            }
            _ => Self::If(number(grower, &CONDITIONS, is_here), Box::new([(); 2].map(|()| inner(grower)))),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::End(value) => value.0.clone(),
            Self::Again(x, y) => format!("again(x={}, y={})", x.0, y.0),
            Self::Add(amount, rest) => format!("{}+({})", amount.0, rest.text()),
            Self::Case(subject, [first, last], branches) => {
                let [below, within, above] = branches.each_ref().map(Self::text);
                format!(
                    "case({}, {first}..{last}: {within}, ..{}: {below}, else: {above})",
                    subject.0,
                    first - 1
                )
            }
            Self::If(condition, branches) => {
                format!("if({}, {}, {})", condition.0, branches[1].text(), branches[0].text())
            }
        }
    }

    fn follow(&self, names: Names, chance: f64, added: i64, moves: &mut Moves) {
        let (Self::End(first)
        | Self::Again(first, _)
        | Self::Add(first, _)
        | Self::Case(first, ..)
        | Self::If(first, _)) = self;
        for (value, share) in (first.1)(names) {
            let chance = chance * share;
            match self {
                Self::End(_) => *moves.entry((None, added + value)).or_default() += chance,
                Self::Again(_, y) => {
                    (y.1)(names).into_iter().for_each(|(y, share)| {
                        *moves.entry((Some([value, y]), added)).or_default() += chance * share
                    });
                }
                Self::Add(_, rest) => rest.follow(names, chance, added + value, moves),
                Self::Case(_, [first, last], branches) => {
                    branches[usize::from(value >= *first) + usize::from(value > *last)]
                        .follow(names, chance, added, moves);
                }
                Self::If(_, branches) => branches[value as usize].follow(names, chance, added, moves),
            }
        }
    }
}

/// The weight of each result, times the powers 0 to 2 of what earlier rounds added; `None` if it takes too long.
fn solve(round: impl Fn([i64; 2]) -> Moves) -> Option<BTreeMap<i64, [f64; 3]>> {
    let (mut known, mut ended) = (BTreeMap::new(), BTreeMap::new());
    let mut going = BTreeMap::from([([0, 0], [1.0, 0.0, 0.0])]);
    for _ in 0..20_000 {
        let Some((state, [weight, sum, squares])) = going.pop_first() else { return Some(ended) };
        for (&(to, added), chance) in
            known.entry(state).or_insert_with(|| round(state)).iter().filter(|_| weight > 1e-19)
        {
            let shift = to.map_or(0.0, |_| added as f64);
            let cell: &mut [f64; 3] =
                to.map_or_else(|| ended.entry(added).or_default(), |to| going.entry(to).or_default());
            let terms = [weight, sum + shift * weight, squares + shift * (2.0 * sum + shift * weight)];
            cell.iter_mut().zip(terms).for_each(|(cell, term)| *cell += chance * term);
        }
    }
    None
}

#[test]
fn rounds_over_ranges_agree_with_going_through_every_face() {
    let (mut checked, mut exploding) = (0, 0);
    for seed in 0..120 * effort() {
        let grower = &mut Grower::new(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), Explosions::None);
        let (is_named_wide, adds, limit) =
            (seed % 2 == 0, seed % 3 == 0, [25, 60, 150][grower.below(3) as usize]);
        let (named, path) = (
            roll(grower, if is_named_wide { 140 } else { 12 }),
            Path::random(grower, 2, !is_named_wide, adds),
        );
        let (end, result) = [("7", 0), ("x", 1)][grower.below(2) as usize];
        let text = format!("loop(x=0; y=0; r={}; if(x>={limit}, {end}, {}))", named.0, path.text());
        let Some(ended) = solve(|[x, y]| {
            let mut moves = Moves::from_iter((x >= limit).then_some(((None, [7, x][result]), 1.0)));
            let faces = if x >= limit { Vec::new() } else { (named.1)([x, y, 0]) };
            faces.into_iter().for_each(|(r, chance)| path.follow([x, y, r], chance, 0, &mut moves));
            moves
        }) else {
            continue;
        };
        let agrees = |question: &str, exact: f64, scale: f64| {
            let found: f64 = answer(&format!("'{text}' {question} --digits 9")).trim().parse().unwrap();
            assert!((found - exact).abs() <= 1e-8 * scale, "{text} {question}: {found}, not {exact}");
        };
        let sum = |term: fn(f64, [f64; 3]) -> f64| {
            ended.iter().map(|(&last, &sums)| term(last as f64, sums)).sum::<f64>()
        };
        let mean = sum(|last, [weight, sum, _]| sum + last * weight);
        let square = sum(|last, [weight, sum, squares]| squares + last * (2.0 * sum + last * weight));
        agrees("--mean", mean, 1.0 + mean.abs());
        agrees("--variance", square - mean * mean, 1.0 + square);
        for (last, [chance, ..]) in ended.iter().filter(|(_, sums)| !adds && sums[0] > 0.02).take(2) {
            agrees(&format!("--target={last} -p"), *chance, 1.0);
        }
        (checked, exploding) = (checked + 1, exploding + u32::from(text.contains('!')));
    }
    assert!(checked > 80 && exploding > 15, "only {checked} loops were checked, {exploding} with explosions");
}

/// Pólya's urn, drawing without replacement and the renewal theorem give these.
#[test]
fn a_wide_die_costs_no_more_than_a_narrow_one() {
    for (question, expected) in [
        (
            "'loop(a=1; b=1; if(a+b=302, a, if(d(a+b)<=a, again(a=a+1), again(b=b+1))))' -t 77 --as fraction",
            "1/301",
        ),
        ("'loop(c=1e12; k=1e11; if(c=1e12-300, 1e11-k, again(c=c-1, k=k-(d(c)<=k))))' --mean", "30"),
        (
            "'loop(x=0; r=d(1e18); if(x=3, 0, if(r*r<=1e18, 1+again(x=x+1), again(x=x+1))))' --mean --as fraction",
            "3/1000000000",
        ),
        // The mean number of rolls that reach n is (1 + 1/n)^(n − 1).
        ("'loop(x=0; if(x>=100000, 0, 1+again(x=x+d100000)))' --mean", "2.718241"),
        ("'loop(x=0; if(x>=3, 0, 1+again(x=x+d(1e12))))' --mean --places 15", "1.000000000002000"),
        // By Wald's identity, the total is the mean number of rolls times the mean of one.
        ("'loop(x=0; if(x>=2, x, again(x=x+d(1e9-1))))' --mean", "500000000.500000"),
        ("'loop(x=0; if(x>=2, x, again(x=x+d6!)))' --mean --as fraction", "49/10"),
    ] {
        assert_eq!(
            answer(question).trim().trim_end_matches('0'),
            expected.trim_end_matches('0'),
            "{question}"
        );
    }
}

/// The mean of `d6!` is 21/5, and by Wald's identity the total is that times the number of rolls.
#[test]
fn an_explosion_moves_the_state_far_from_its_limit() {
    let mean = |result: &str, added: &str| {
        answer(&format!("'loop(x=0; if(x>=900, {result}, {added}again(x=x+d6!)))' --mean --digits 9"))
            .trim()
            .parse::<f64>()
            .unwrap()
    };
    let residue = |result: &str| {
        answer(&format!("'loop(x=0; if(x>=400, {result}again(x=x+d6!)))' --mean --as residue -m 1000003"))
            .trim()
            .parse::<u64>()
            .unwrap()
    };
    assert_eq!(5 * residue("x, ") % 1_000_003, 21 * residue("0, 1+") % 1_000_003);
    assert!((mean("x", "") - 4.2 * mean("0", "1+")).abs() < 1e-5);
}

#[test]
fn a_case_in_a_round_needs_a_branch_for_each_value_that_it_can_roll() {
    run("'loop(x=0; if(x>=9, 0, again(x=x+case(d6+x, ..11: 1, 13..: 2))))' --mean").is(
        2,
        "",
        &["no branch for 12"],
    );
    run("'loop(case(d6!, ..3: again, 4..99: 0))' --mean").is(2, "", &["no branch for 100"]);
    assert_eq!(answer("'loop(case(2*d3, 2: 1+again, 4: 0, 6: 0))' --mean"), "0.5\n");
}

#[test]
fn too_many_states_are_refused_with_their_names() {
    run("'loop(x=0; if(x>=1e12, 0, 1+again(x=x+d(1e9))))' --mean").is(
        3,
        "",
        &["too many states", "x from 1 to"],
    );
}
