//! Random named pools and readings of them. The oracle lists every hand, and reads it by sorting it.

use std::rc::Rc;

use super::super::oracle::{Rolled, Trouble, both, exploded, surely, then};
use super::{Explosions, Grower, Tree};

pub(super) type Hand = Vec<i64>;
type Roller<T> = Rc<dyn Fn(&Named) -> Rolled<T>>;

/// The named pools and numbers, as they were rolled.
#[derive(Clone, Default)]
pub(super) struct Named {
    pub hands: Vec<Hand>,
    pub numbers: Vec<i64>,
}

pub(super) struct Part<T> {
    pub text: String,
    pub roll: Roller<T>,
}

/// What has a name so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    pub pools: i64,
    pub numbers: i64,
    /// How deeply a reading may nest `each`, `pairs` and `draw`; 0 if there are none.
    pub nesting: i64,
    /// Whether no dice may be rolled here.
    pub lacks_dice: bool,
}

pub(super) fn part<T>(text: String, roll: impl Fn(&Named) -> Rolled<T> + 'static) -> Part<T> {
    Part { text, roll: Rc::new(roll) }
}

pub(super) fn sorted(mut hand: Hand) -> Hand {
    hand.sort();
    hand
}

fn joined(left: &Rolled<Hand>, right: &Rolled<Hand>) -> Rolled<Hand> {
    let right = right.clone()?;
    then(&left.clone()?, |left| then(&right, |right| surely(sorted([&left[..], right].concat()))))
}

pub(super) fn only(number: &Part<i64>, named: &Named) -> Result<i64, Trouble> {
    Ok(*(number.roll)(named)?.keys().next().unwrap())
}

pub(super) fn shown(hand: &Hand, face: i64) -> usize {
    hand.iter().filter(|&&die| die == face).count()
}

impl Grower {
    /// A few definitions of pools and numbers, and a number that is worked out from them.
    pub fn pool_tree(&mut self, has_hands: bool) -> Tree {
        let (most, nesting) =
            if self.explosions == Explosions::None { (4, 3) } else { (2 - i64::from(has_hands), 1) };
        let nesting = if has_hands { nesting } else { 0 };
        let Part { text, roll } = self.definitions(Scope { nesting, ..Scope::default() }, most);
        Tree::new(text, None, move |_| roll(&Named::default()))
    }

    /// One roll with three independent definitions, in each of their orders.
    pub fn reorderings(&mut self) -> [String; 6] {
        let none = Scope::default();
        let values = [self.pool(none, 1).text, self.pool(none, 1).text, self.pool(none, 1).text];
        let body = self.number(Scope { pools: 2, numbers: 1, ..none }, 2).text;
        let definition = |place: usize| format!("{}={}; ", ["p0", "p1", "n0"][place], values[place]);
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]
            .map(|order| order.map(definition).concat() + &body)
    }

    fn definitions(&mut self, scope: Scope, most: i64) -> Part<i64> {
        if most == 0 || (scope.pools > 0 && self.below(4) == 0) {
            let depth = if scope.nesting > 0 { self.below(2) as u32 } else { 2 };
            return self.number(scope, depth);
        }
        if scope.pools == 0 || self.below(2) == 0 {
            let value = self.pool(scope, 1);
            let body = self.definitions(Scope { pools: scope.pools + 1, ..scope }, most - 1);
            return part(format!("p{}={}; {}", scope.pools, value.text, body.text), move |named| {
                then(&(value.roll)(named)?, |hand| {
                    (body.roll)(&Named {
                        hands: [&named.hands[..], std::slice::from_ref(hand)].concat(),
                        ..named.clone()
                    })
                })
            });
        }
        let value = self.number(scope, 0);
        let body = self.definitions(Scope { numbers: scope.numbers + 1, ..scope }, most - 1);
        part(format!("n{}={}; {}", scope.numbers, value.text, body.text), move |named| {
            then(&(value.roll)(named)?, |&number| {
                (body.roll)(&Named { numbers: [&named.numbers[..], &[number]].concat(), ..named.clone() })
            })
        })
    }

    /// A number that holds no dice. It is at least `least`, unless it is a bare name.
    pub(super) fn fixed(&mut self, scope: Scope, least: i64) -> Part<i64> {
        if scope.numbers == 0 || self.below(2) == 0 {
            let number = least + self.below(3);
            return part(number.to_string(), move |_| surely(number));
        }
        let name = self.below(scope.numbers) as usize;
        if self.below(3) == 0 {
            return part(format!("(n{name})"), move |named| surely(named.numbers[name]));
        }
        part(format!("({least}+mod(n{name},3))"), move |named| {
            surely(least + named.numbers[name].rem_euclid(3))
        })
    }

    fn dice(&mut self, scope: Scope) -> Part<Hand> {
        let count = match self.below(6) {
            0 => part("(d3-1)".into(), |_| Ok((0..3).map(|count| (count, 1.0 / 3.0)).collect())),
            1 => self.fixed(scope, 0),
            _ => self.fixed(Scope::default(), 1),
        };
        let kinds: [(&str, &[i64]); 5] = [
            ("2", &[1, 2]),
            ("3", &[1, 2, 3]),
            ("4", &[1, 2, 3, 4]),
            ("[-1,2:2,5]", &[-1, 2, 2, 5]),
            ("(2d2)", &[2, 3, 3, 4]),
        ];
        let (text, faces) = kinds[self.below(5) as usize];
        // Only the first roll may explode, which keeps the hands few.
        let explodes = std::mem::replace(&mut self.explosions, Explosions::None) != Explosions::None
            && faces.len() == 4
            && count.text != "3";
        part(format!("{}d{text}{}", count.text, if explodes { "!!" } else { "" }), move |named| {
            let places = (0..faces.len()).map(|place| (place, 1.0 / faces.len() as f64)).collect();
            let die = then(&places, |&place| surely(faces[place]))?;
            let die = exploded(
                &die,
                |face| face == faces[faces.len() - 1],
                |face| face,
                if explodes { 37 } else { 0 },
            )?;
            let one = then(&die, |&face| surely(vec![face]));
            then(&(count.roll)(named)?, |&count| {
                usize::try_from(count).map_err(|_| Trouble::Fault)?;
                (0..count).fold(surely(Vec::new()), |hands, _| joined(&hands, &one))
            })
        })
    }

    pub(super) fn pool(&mut self, scope: Scope, depth: u32) -> Part<Hand> {
        match if scope.nesting > 0 { self.below(10) } else { 9 } {
            0..=2 if depth > 0 => return self.each(scope, depth - 1),
            3 if depth > 0 => return self.pairs(scope, depth - 1),
            4 if !scope.lacks_dice => return self.draw(scope),
            _ => {}
        }
        match self.below(if depth == 0 { 4 } else { 8 }) {
            kind @ 0..=3 if scope.pools > 0 && (kind < 3 || scope.lacks_dice) => {
                let name = self.below(scope.pools) as usize;
                part(format!("p{name}"), move |named| surely(named.hands[name].clone()))
            }
            0..=3 => self.dice(scope),
            4 | 5 => {
                let (left, right) = (self.pool(scope, depth - 1), self.pool(scope, depth - 1));
                part(format!("{}+{}", left.text, right.text), move |named| {
                    joined(&(left.roll)(named), &(right.roll)(named))
                })
            }
            6 if !scope.lacks_dice => {
                let scope = Scope { nesting: scope.nesting.min(1), ..scope };
                let members = [self.number(scope, 0), self.number(scope, 0)];
                part(format!("{{{},{}}}", members[0].text, members[1].text), move |named| {
                    let [one, other] = members
                        .each_ref()
                        .map(|member| then(&(member.roll)(named)?, |&total| surely(vec![total])));
                    joined(&one, &other)
                })
            }
            _ => self.kept(scope, depth - 1),
        }
    }

    fn kept(&mut self, scope: Scope, depth: u32) -> Part<Hand> {
        let (pool, amount, kind) = (self.pool(scope, depth), self.fixed(scope, 0), self.below(9) as usize);
        let letters = ["kh", "kh", "kh", "kl", "kl", "kl", "dh", "dl", "dl1dh"][kind];
        part(format!("({}){letters}{}", pool.text, amount.text), move |named| {
            let amount = usize::try_from(only(&amount, named)?).map_err(|_| Trouble::Fault)?;
            then(&(pool.roll)(named)?, |hand| {
                let rest = hand.len().saturating_sub(amount);
                let [low, high] = match letters {
                    "kh" => [rest, 0],
                    "kl" => [0, rest],
                    "dh" => [0, amount],
                    "dl" => [amount, 0],
                    _ => [1, amount],
                };
                let end = hand.len().checked_sub(high).filter(|&end| end >= low).ok_or(Trouble::Fault)?;
                surely(hand[low..end].to_vec())
            })
        })
    }

    pub(super) fn reading(&mut self, scope: Scope) -> Part<i64> {
        let (kind, number) = (self.below(9), self.fixed(scope, 1));
        let depth =
            if scope.nesting > 0 && !scope.lacks_dice { 1 + self.below(scope.nesting) as u32 } else { 1 };
        let pool = if kind < 2 { self.kept(scope, depth) } else { self.pool(scope, depth) };
        let (dice, size) = (&pool.text, &number.text);
        let text = match kind {
            0 | 1 => dice.clone(),
            2 => format!("({dice})cs>={size}f1"),
            3 => format!("({dice})cs{size}"),
            4 => format!("({dice})cs[1,3..4]"),
            5 => format!("matching({dice})"),
            6 => format!(
                "sets({dice},{})",
                size.strip_prefix("(n").map_or(size.clone(), |name| format!("n{}", &name[..1]))
            ),
            7 => format!("straight({dice})"),
            _ => format!("(total={dice}; total)"),
        };
        part(text, move |named| {
            let number =
                Some(only(&number, named)?).filter(|&size| kind != 6 || size > 0).ok_or(Trouble::Fault)?;
            then(&(pool.roll)(named)?, |hand| {
                let (dice, mut faces) = (hand.iter().copied(), hand.clone());
                faces.dedup();
                let run = |&face: &i64| (face..).take_while(|next| faces.contains(next)).count();
                surely(match kind {
                    2 => dice.map(|die| i64::from(die >= number) - i64::from(die == 1)).sum(),
                    3 => shown(hand, number) as i64,
                    4 => dice.filter(|die| [1, 3, 4].contains(die)).count() as i64,
                    5 => dice.map(|die| shown(hand, die)).max().unwrap_or(0) as i64,
                    6 => faces.iter().filter(|&&face| shown(hand, face) as i64 >= number).count() as i64,
                    7 => faces.iter().map(run).max().unwrap_or(0) as i64,
                    _ => dice.sum(),
                })
            })
        })
    }

    fn number(&mut self, scope: Scope, depth: u32) -> Part<i64> {
        let kind = self.below(if depth == 0 { 5 } else { 12 });
        if kind == 0 || (kind < 5 && scope.pools == 0) {
            return part("d2".into(), |_| Ok([(1, 0.5), (2, 0.5)].into()));
        } else if kind < 5 {
            return self.reading(scope);
        }
        let (left, right) =
            (self.number(scope, depth - 1), self.number(scope, if kind == 7 { 0 } else { depth - 1 }));
        let (a, b) = (&left.text, &right.text);
        let text = match kind {
            5 => format!("10*({a})+({b})"),
            6 | 7 => format!("{a}{}{b}", ["+", "-"][kind as usize - 6]),
            8 => format!("(({a})>=2 and ({b})<3)"),
            9 => format!("(({a})=1 or ({b})=2)"),
            10 => format!("if(({a})>=2, {b}, -1)"),
            _ => format!("2d(({a})-({b})+0*d2)"),
        };
        part(text, move |named| {
            let (left, right) = ((left.roll)(named)?, (right.roll)(named));
            match kind {
                5 => both(&left, &right?, |a, b| Some(10 * a + b)),
                6 => both(&left, &right?, i64::checked_add),
                7 => both(&left, &right?, i64::checked_sub),
                8 => both(&left, &right?, |a, b| Some((a >= 2 && b < 3).into())),
                9 => both(&left, &right?, |a, b| Some((a == 1 || b == 2).into())),
                10 => then(&left, |&a| if a >= 2 { right.clone() } else { surely(-1) }),
                _ => both(&left, &right?, |a, b| Some(a - b))
                    .and_then(|die| both(&die, &die, i64::checked_add)),
            }
        })
    }
}
