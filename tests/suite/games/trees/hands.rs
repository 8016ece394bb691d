//! Random `each`, `pairs` and `draw`, nested in each other and in the other pools.

use super::super::oracle::{Rolled, Trouble, surely, then};
use super::Grower;
use super::pools::{Hand, Named, Part, Scope, only, part, shown, sorted};

/// Draws one card after another.
fn drawn(deck: &[i64], count: i64) -> Rolled<Hand> {
    if count == 0 {
        return surely(Vec::new());
    }
    let places = (0..deck.len()).map(|place| (place, 1.0 / deck.len() as f64)).collect();
    then(&places, |&place| {
        let rest = drawn(&[&deck[..place], &deck[place + 1..]].concat(), count - 1)?;
        then(&rest, |rest| surely(sorted([&rest[..], &[deck[place]]].concat())))
    })
}

impl Grower {
    pub(super) fn draw(&mut self, scope: Scope) -> Part<Hand> {
        let decks: [(&str, &[i64]); 4] = [
            ("[1..3:2]", &[1, 1, 2, 2, 3, 3]),
            ("[1..4]", &[1, 2, 3, 4]),
            ("[-1,2:3,5,7:0]", &[-1, 2, 2, 2, 5]),
            ("[1..2,2..3]", &[1, 2, 2, 3]),
        ];
        let (text, deck) = decks[self.below(4) as usize];
        let count = match self.below(5) {
            0 => part("d3-1".into(), |_| Ok((0..3).map(|count| (count, 1.0 / 3.0)).collect())),
            kind => self.fixed(scope, 1 + kind / 3),
        };
        part(format!("draw({},{text})", count.text), move |named| {
            then(&(count.roll)(named)?, |&count| {
                if (0..=deck.len() as i64).contains(&count) {
                    drawn(deck, count)
                } else {
                    Err(Trouble::Fault)
                }
            })
        })
    }

    pub(super) fn pairs(&mut self, scope: Scope, depth: u32) -> Part<Hand> {
        let (left, right) = (self.pool(scope, depth), self.pool(scope, depth));
        part(format!("pairs({},{})", left.text, right.text), move |named| {
            let right = (right.roll)(named)?;
            then(&(left.roll)(named)?, |left| {
                then(&right, |right| {
                    let pairs = left.iter().rev().zip(right.iter().rev());
                    surely(sorted(pairs.map(|(left, right)| (left - right).signum()).collect()))
                })
            })
        })
    }

    /// The face takes the name of the next number.
    pub(super) fn each(&mut self, scope: Scope, depth: u32) -> Part<Hand> {
        let (pool, inner) =
            (self.pool(scope, depth), Scope { numbers: scope.numbers + 1, lacks_dice: true, ..scope });
        let value = if self.below(3) == 0 { face(inner) } else { self.rule(inner, 2) };
        let count = (self.below(3) > 0).then(|| self.rule(inner, 1));
        let written = count.as_ref().map_or(String::new(), |count| format!(",{}", count.text));
        part(format!("each(n{} in {},{}{written})", scope.numbers, pool.text, value.text), move |named| {
            then(&(pool.roll)(named)?, |hand| {
                let mut dice = Vec::new();
                for alike in hand.chunk_by(i64::eq) {
                    let named =
                        Named { numbers: [&named.numbers[..], &alike[..1]].concat(), ..named.clone() };
                    match count.as_ref().map_or(Ok(1), |count| only(count, &named))? {
                        ..1 => {}
                        50.. => return Err(Trouble::TooLarge),
                        count => dice.extend(vec![only(&value, &named)?; count as usize]),
                    }
                }
                surely(sorted(dice))
            })
        })
    }

    /// A number without dice, which may use the face.
    fn rule(&mut self, scope: Scope, depth: u32) -> Part<i64> {
        match self.below(if depth == 0 { 8 } else { 14 }) {
            0..=3 if scope.pools > 0 => {
                let depth = u32::from(self.below(4) == 0);
                let (pool, face) = (self.pool(scope, depth), face(scope));
                return part(format!("({})cs({})", pool.text, face.text), move |named| {
                    let face = only(&face, named)?;
                    then(&(pool.roll)(named)?, |hand| surely(shown(hand, face) as i64))
                });
            }
            4 if scope.pools > 0 && scope.nesting > 1 && self.below(2) == 0 => return self.reading(scope),
            0..=5 => return face(scope),
            6 | 7 => return self.fixed(scope, 1),
            _ => {}
        }
        let (kind, left, right) = (self.below(7) as usize, self.rule(scope, depth - 1), self.rule(scope, 0));
        let form =
            ["(A)-(B)", "(A)*(B)", "3*(A)+(B)", "((A)>=(B))", "mod(A,3)-1", "if((A)>=2,B,-1)", "(B)//(A)"]
                [kind];
        part(form.replace('A', &left.text).replace('B', &right.text), move |named| {
            let (a, b) = (only(&left, named)?, || only(&right, named));
            surely(match kind {
                0 => a - b()?,
                1 => a * b()?,
                2 => 3 * a + b()?,
                3 => (a >= b()?).into(),
                4 => a.rem_euclid(3) - 1,
                5 if a >= 2 => b()?,
                5 => -1,
                _ => super::floor_div(b()?, a).ok_or(Trouble::Fault)?,
            })
        })
    }
}

fn face(scope: Scope) -> Part<i64> {
    let name = scope.numbers as usize - 1;
    part(format!("n{name}"), move |named| surely(named.numbers[name]))
}
