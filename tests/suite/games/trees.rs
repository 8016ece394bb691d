//! Seeded random expressions, each with its meaning found by going through its rolls.
//!
//! Chances are floats, and ways to roll that are rarer than [`NEGLIGIBLE`] are not followed. No code
//! comes from the crate.

use std::collections::BTreeMap;
use std::rc::Rc;

const NEGLIGIBLE: f64 = 1e-15;
/// A step with more cases than this makes a tree too large for a quick test.
const MOST_CASES: usize = 30_000;

pub type Chances<T = i64> = BTreeMap<T, f64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// It divides by 0, or the like.
    Fault,
    TooLarge,
}

type Rolled<T = i64> = Result<Chances<T>, Trouble>;

#[derive(Clone)]
pub struct Tree {
    pub text: String,
    /// The number of its rolls; None if it has no count.
    pub total: Option<f64>,
    /// From the values of the names.
    roll: Roller,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Explosions {
    None,
    /// Each pushes the total up, so that every fraction is exact.
    Upward,
    Any,
}

pub struct Grower {
    state: u64,
    explosions: Explosions,
    names: usize,
}

/// Each case of `first`, followed by each case of what `next` makes of it.
fn then<A, B: Ord>(first: &Chances<A>, mut next: impl FnMut(&A) -> Rolled<B>) -> Rolled<B> {
    let (mut all, mut cases) = (Chances::new(), 0);
    for (value, chance) in first {
        for (result, further) in next(value)? {
            cases += 1;
            if chance * further > NEGLIGIBLE {
                *all.entry(result).or_default() += chance * further;
            }
        }
        if cases > MOST_CASES {
            return Err(Trouble::TooLarge);
        }
    }
    Ok(all)
}

fn surely<T: Ord>(value: T) -> Rolled<T> {
    Ok(Chances::from([(value, 1.0)]))
}

fn both(left: &Chances, right: &Chances, join: impl Fn(i64, i64) -> Option<i64>) -> Rolled {
    then(left, |&left| then(right, |&right| surely(join(left, right).ok_or(Trouble::Fault)?)))
}

fn floor_div(left: i64, right: i64) -> Option<i64> {
    (right != 0).then(|| (left as f64 / right as f64).floor() as i64)
}

/// The sum of the dice that are left once so many go at each end.
fn ranked(dice: &[Chances], lowest: usize, highest: usize) -> Rolled {
    let mut hands = surely(Vec::new())?;
    for die in dice {
        hands = then(&hands, |hand: &Vec<i64>| {
            then(die, |&face| {
                let mut hand = [hand, &[face][..]].concat();
                hand.sort();
                surely(hand)
            })
        })?;
    }
    let end = dice.len().checked_sub(highest).filter(|&end| end >= lowest).ok_or(Trouble::Fault)?;
    then(&hands, |hand| surely(hand[lowest..end].iter().sum()))
}

/// The score of a die and of up to `most` extra dice, one after another.
fn exploded(
    die: &Chances,
    explodes: impl Fn(i64) -> bool,
    score: impl Fn(i64) -> i64,
    most: usize,
) -> Rolled {
    if most > 1 && die.keys().all(|&face| explodes(face)) {
        return Err(Trouble::Fault);
    } else if most > 1
        && die.iter().filter(|(face, _)| explodes(**face)).map(|(_, chance)| chance).sum::<f64>() > 0.51
    {
        return Err(Trouble::TooLarge);
    }
    let mut rest = then(die, |&face| surely(score(face)))?;
    for _ in 0..most {
        rest = then(die, |&face| {
            if explodes(face) { then(&rest, |rest| surely(score(face) + rest)) } else { surely(score(face)) }
        })?;
    }
    Ok(rest)
}

impl Tree {
    fn new(text: String, total: Option<f64>, roll: impl Fn(&[i64]) -> Rolled + 'static) -> Self {
        Self { text, total, roll: Rc::new(roll) }
    }

    fn number(number: i64) -> Self {
        Self::new(number.to_string(), Some(1.0), move |_| surely(number))
    }

    pub fn chances(&self) -> Rolled {
        (self.roll)(&[])
    }

    /// The value of a tree that holds no dice.
    fn value(&self, names: &[i64]) -> i64 {
        *(self.roll)(names).unwrap().keys().next().unwrap()
    }
}

impl Grower {
    pub fn new(seed: u64, explosions: Explosions) -> Self {
        Self { state: seed, explosions, names: 0 }
    }

    /// A linear congruential generator with Knuth's constants.
    pub fn below(&mut self, limit: i64) -> i64 {
        self.state =
            self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as i64 % limit
    }

    pub fn tree(&mut self, depth: u32) -> Tree {
        if depth == 0 {
            return self.roll(0);
        }
        let kinds = if self.explosions == Explosions::Upward { 6 } else { 13 };
        match self.below(kinds) {
            0 => self.roll(depth - 1),
            1 => self.joined(depth, "(A)+(B)", |a, b| Some(a + b)),
            2 => self.joined(depth, "max(A,B)", |a, b| Some(a.max(b))),
            3 => self.joined(depth, "min(A,B)", |a, b| Some(a.min(b))),
            4 => self.group(depth),
            5 => self.comparison(depth),
            6 => self.joined(depth, "(A)-(B)", |a, b| Some(a - b)),
            7 => self.joined(depth, "(A)*(B)", i64::checked_mul),
            8 => match self.below(4) {
                0 => self.joined(depth, "-(A)//(B)", |a, b| floor_div(-a, b)),
                1 => self.joined(depth, "ceil((A)/(B))", |a, b| Some(-floor_div(-a, b)?)),
                2 => self.joined(depth, "mod(A,B)", |a, b| Some(a - b * floor_div(a, b)?)),
                _ => self.joined(depth, "abs((A)-(B))", |a, b| Some((a - b).abs())),
            },
            9 | 10 => {
                let [condition, yes, no] = [self.comparison(depth), self.operand(depth), self.operand(depth)];
                Tree::new(format!("if({}, {}, {})", condition.text, yes.text, no.text), None, move |names| {
                    then(&(condition.roll)(names)?, |&holds| {
                        if holds == 1 { (yes.roll)(names) } else { (no.roll)(names) }
                    })
                })
            }
            _ => {
                let value = self.tree(depth / 2);
                self.names += 1;
                let body = self.tree(depth - 1);
                self.names -= 1;
                let text = format!("(n{}=({}); {})", self.names, value.text, body.text);
                Tree::new(text, product(&[&value, &body]), move |names| {
                    then(&(value.roll)(names)?, |&value| (body.roll)(&[names, &[value]].concat()))
                })
            }
        }
    }

    fn operand(&mut self, depth: u32) -> Tree {
        match self.below(6) {
            0 => Tree::number(self.below(9) - 3),
            1..=3 if self.names > 0 => self.name(),
            _ => self.tree(depth - 1),
        }
    }

    fn name(&mut self) -> Tree {
        let index = self.below(self.names as i64) as usize;
        Tree::new(format!("n{index}"), Some(1.0), move |names| surely(names[index]))
    }

    /// A number below `limit`, or a name in brackets.
    fn amount(&mut self, limit: i64) -> Tree {
        if self.names == 0 || self.below(4) > 0 {
            return Tree::number(self.below(limit));
        }
        let name = self.name();
        Tree { text: format!("({})", name.text), ..name }
    }

    fn joined(&mut self, depth: u32, form: &str, join: fn(i64, i64) -> Option<i64>) -> Tree {
        let (left, right) = (self.tree(depth - 1), self.operand(depth));
        let sides = if self.below(2) == 0 { [left, right] } else { [right, left] };
        pair(form, sides, join)
    }

    fn comparison(&mut self, depth: u32) -> Tree {
        let (left, explosions) = (self.tree(depth - 1), self.explosions);
        if explosions == Explosions::Upward {
            self.explosions = Explosions::None;
        }
        let sides = [left, self.operand(if explosions == Explosions::Upward { 1 } else { depth })];
        self.explosions = explosions;
        match self.below(if explosions == Explosions::Upward { 2 } else { 6 }) {
            0 => pair("(A)>=(B)", sides, |a, b| Some((a >= b).into())),
            1 => pair("(A)=(B)", sides, |a, b| Some((a == b).into())),
            2 => pair("(A)>(B)", sides, |a, b| Some((a > b).into())),
            3 => pair("(A)<(B)", sides, |a, b| Some((a < b).into())),
            4 => pair("(A)<=(B)", sides, |a, b| Some((a <= b).into())),
            _ => pair("(A)!=(B)", sides, |a, b| Some((a != b).into())),
        }
    }

    fn group(&mut self, depth: u32) -> Tree {
        let mut members = vec![self.tree(depth - 1), self.operand(depth)];
        for _ in 0..self.below(3) {
            members.push(if self.below(2) == 0 { members[0].clone() } else { self.operand(1) });
        }
        let texts: Vec<String> = members.iter().map(|member| format!("({})", member.text)).collect();
        let (selection, select) = self.selection();
        Tree::new(
            format!("{{{}}}{selection}", texts.join(",")),
            product(&members.iter().collect::<Vec<_>>()),
            move |names| {
                select(
                    &members.iter().map(|member| (member.roll)(names)).collect::<Result<Vec<_>, _>>()?,
                    names,
                )
            },
        )
    }

    fn selection(&mut self) -> (String, impl Fn(&[Chances], &[i64]) -> Rolled + use<>) {
        let (kind, other) = (self.below(7) as usize, self.below(2) as usize);
        let amount = self.amount(if kind < 4 { 4 } else { 2 });
        let letters = ["kh", "kh", "kl", "kl", "dh", "dl", "dh"][kind];
        let text = format!(
            "{letters}{}{}",
            amount.text,
            if kind == 6 { format!("dl{other}") } else { String::new() }
        );
        (text, move |dice: &[Chances], names: &[i64]| {
            let amount = usize::try_from(amount.value(names)).map_err(|_| Trouble::Fault)?;
            match kind {
                0 | 1 => ranked(dice, dice.len().saturating_sub(amount), 0),
                2 | 3 => ranked(dice, 0, dice.len().saturating_sub(amount)),
                4 => ranked(dice, 0, amount),
                5 => ranked(dice, amount, 0),
                _ => ranked(dice, other, amount),
            }
        })
    }

    fn test(&mut self) -> (String, impl Fn(i64, &[i64]) -> bool + use<>) {
        let (kind, number) = (self.below(3) as usize, self.amount(7));
        (format!("{}{}", ["", "<=", ">="][kind], number.text), move |face, names: &[i64]| {
            let number = number.value(names);
            [face == number, face <= number, face >= number][kind]
        })
    }

    /// One die, from its `d` on.
    fn faces(&mut self, depth: u32) -> Tree {
        let listed = |text: String, faces: Vec<i64>| {
            Tree::new(text, Some(faces.len() as f64), move |_| {
                let share = 1.0 / faces.len() as f64;
                then(&(0..faces.len()).map(|index| (index, share)).collect(), |&index| surely(faces[index]))
            })
        };
        let lowest = if self.explosions == Explosions::Upward { 0 } else { -3 };
        match self.below(8) {
            0 | 1 => {
                let (lone, weight, first) = (lowest + self.below(12), self.below(3), lowest + self.below(5));
                let faces = [vec![lone; weight as usize], vec![first, first + 1, first + 2]].concat();
                listed(format!("d[{lone}:{weight},{first}..{}]", first + 2), faces)
            }
            2 | 3 if depth > 0 && self.explosions != Explosions::Upward => {
                let roll = self.tree(depth);
                Tree { text: format!("d(({}))", roll.text), ..roll }
            }
            4 if self.names > 0 => {
                let size = self.name();
                Tree::new(format!("d({})", size.text), None, move |names| match size.value(names) {
                    size @ 1..200 => Ok((1..=size).map(|face| (face, 1.0 / size as f64)).collect()),
                    size => Err(if size < 1 { Trouble::Fault } else { Trouble::TooLarge }),
                })
            }
            _ => {
                let size = 2 + self.below(7);
                listed(format!("d{size}"), (1..=size).collect())
            }
        }
    }

    fn rerolled(&mut self, die: Tree) -> Tree {
        let (kind, (test, matches)) = (self.below(8), self.test());
        match kind {
            0 => Tree::new(
                format!("{}ro{test}", die.text),
                die.total.map(|total| total * total),
                move |names| {
                    let die = (die.roll)(names)?;
                    then(&die, |&face| if matches(face, names) { Ok(die.clone()) } else { surely(face) })
                },
            ),
            // Its count is left unchecked.
            1 => Tree::new(format!("{}rr{test}", die.text), die.total.map(|_| f64::NAN), move |names| {
                let mut die = (die.roll)(names)?;
                die.retain(|&face, _| !matches(face, names));
                match die.values().sum::<f64>() {
                    0.0 => Err(Trouble::Fault),
                    ..0.01 => Err(Trouble::TooLarge),
                    left => Ok(die.into_iter().map(|(face, chance)| (face, chance / left)).collect()),
                }
            }),
            _ => die,
        }
    }

    /// One die with its rules, which may count successes if it is not to be kept.
    fn die(&mut self, depth: u32, is_kept: bool) -> Tree {
        let faces = self.faces(depth);
        let Tree { mut text, mut total, roll } = self.rerolled(faces);
        let (mark, most) = match self.below(if self.explosions == Explosions::None { 12 } else { 4 }) {
            0 if !is_kept => ("!o", 1),
            1 if self.explosions != Explosions::None && !is_kept => ("!", 50),
            1 | 2 if self.explosions != Explosions::None => ("!!", 50),
            _ => ("", 0),
        };
        // An endless die has no highest face.
        let explodes = (most > 0 && (text.contains('!') || self.below(2) == 0)).then(|| self.test());
        let (min, max) = if most == 0 && self.below(6) == 0 {
            (self.below(4), 3 + self.below(4))
        } else {
            (i64::MIN, i64::MAX)
        };
        let success = (!is_kept && self.below(3) == 0).then(|| self.test());
        let failure = (success.is_some() && self.explosions != Explosions::Upward && self.below(2) == 0)
            .then(|| self.test());

        text += mark;
        text += explodes.as_ref().map_or("", |(test, _)| test);
        if min > i64::MIN {
            text += &format!("min{min}max{max}");
        }
        for (letters, test) in [("cs", &success), ("f", &failure)] {
            text.extend(test.iter().map(|(test, _)| format!("{letters}{test}")));
        }
        total = total.filter(|_| most == 0);
        Tree::new(text, total, move |names| {
            let die = then(&roll(names)?, |&face| surely(face.clamp(min, max)))?;
            let highest = *die.keys().next_back().ok_or(Trouble::TooLarge)?;
            let explodes =
                |face| explodes.as_ref().map_or(face == highest, |(_, matches)| matches(face, names));
            let score = |face: i64| {
                let failures = failure.as_ref().is_some_and(|(_, matches)| matches(face, names));
                success
                    .as_ref()
                    .map_or(face, |(_, matches)| i64::from(matches(face, names)) - i64::from(failures))
            };
            if mark == "!!" {
                then(&exploded(&die, explodes, |face| face, most)?, |&sum| surely(score(sum)))
            } else {
                exploded(&die, explodes, score, most)
            }
        })
    }

    fn roll(&mut self, depth: u32) -> Tree {
        let selection = (self.below(3) == 0).then(|| self.selection());
        let die = self.die(depth, selection.is_some());
        let count = match self.below(4) {
            0 if depth > 0 && self.explosions != Explosions::Upward => {
                let count = self.tree(depth - 1);
                Tree { text: format!("({})", count.text), ..count }
            }
            1 => self.amount(4),
            _ => Tree::number(1 + self.below(3)),
        };
        let total = count
            .text
            .parse()
            .ok()
            .zip(die.total)
            .map(|(count, total)| if total.is_nan() { total } else { total.powi(count) });
        let text = format!("{}{}{}", count.text, die.text, selection.as_ref().map_or("", |(text, _)| text));
        Tree::new(text, total, move |names| {
            let (counts, die) = ((count.roll)(names)?, (die.roll)(names)?);
            then(&counts, |&count| match (count, &selection) {
                (..0, _) => Err(Trouble::Fault),
                (60.., _) => Err(Trouble::TooLarge),
                (_, Some((_, select))) => select(&vec![die.clone(); count as usize], names),
                (_, None) => (0..count).try_fold(surely(0)?, |sum, _| both(&sum, &die, i64::checked_add)),
            })
        })
    }
}

/// `form` has an A and a B for the two sides.
fn pair(form: &str, [left, right]: [Tree; 2], join: fn(i64, i64) -> Option<i64>) -> Tree {
    let text = form.replace('A', &left.text).replace('B', &right.text);
    Tree::new(text, product(&[&left, &right]), move |names| {
        both(&(left.roll)(names)?, &(right.roll)(names)?, join)
    })
}

fn product(trees: &[&Tree]) -> Option<f64> {
    trees.iter().map(|tree| tree.total).product()
}

type Roller = Rc<dyn Fn(&[i64]) -> Rolled>;
