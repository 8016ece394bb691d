//! Seeded random expressions, each with its meaning from the oracle.

mod hands;
pub mod pools;
mod rolls;

use std::rc::Rc;

use super::oracle::{Chances, Rolled, Trouble, both, floor_div, ranked, surely, then};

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
            4 if self.explosions == Explosions::Any && self.below(2) == 0 => self.deep_margin(),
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
        if self.explosions == Explosions::Any && self.below(4) == 0 {
            return pair("(A)>(B)", [self.deep_margin(), Tree::number(0)], |margin, _| {
                Some((margin > 0).into())
            });
        }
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
