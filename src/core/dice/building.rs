//! Dice from numbers, and from other dice.
//!
//! The results of the operators have the same limits as typed dice.

use std::borrow::Borrow;
use std::iter::Sum;
use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

use super::{Dice, Origin, Parts, rolling};
use crate::core::error::Error;
use crate::core::model::{MAX_NUMBER, MAX_SUM};
use crate::core::notation::syntax::{Faces, Item, Syntax};
use crate::core::notation::{MAX_BYTES, MAX_DEPTH};
use crate::core::tree::{Link, Number, Operator};

/// The terms of a sum, in runs whose lengths are falling powers of 2. Adding a term merges runs as a binary
/// counter carries, so n terms take the time n log n, and their tree has the height log n.
#[derive(Clone, Default)]
pub struct Terms {
    runs: Vec<Arc<TermRun>>,
    /// An upper bound on the absolute value of any sum, leaving open ends aside.
    magnitude: u128,
    /// How deep the brackets in the text are nested.
    depth: usize,
}

struct TermRun {
    terms: usize,
    /// It starts with a sign, except in the first run.
    text: String,
    sum: Link,
}

impl Terms {
    pub fn text(&self) -> String {
        self.runs.iter().map(|run| &*run.text).collect()
    }

    pub fn tree(&self) -> Number {
        Number::sum(self.runs.iter().map(|run| run.sum.clone()).collect())
    }

    /// Appends `sum`, which is written as `text`, and whose sums lie within ±`magnitude`.
    fn push(&mut self, text: String, sum: Link, magnitude: u128) {
        self.magnitude = self.magnitude.saturating_add(magnitude);
        self.depth = self.depth.max(depth(&text));
        let mut run = TermRun { terms: 1, text, sum };
        while let Some(last) = self.runs.pop_if(|last| last.terms == run.terms) {
            let sum = Link::new(Operator::Plus, Number::sum(vec![last.sum.clone(), run.sum]));
            run = TermRun { terms: 2 * run.terms, text: last.text.clone() + &run.text, sum };
        }
        self.runs.push(Arc::new(run));
    }

    fn are_within_limits(&self) -> bool {
        let bytes: usize = self.runs.iter().map(|run| run.text.len()).sum();
        self.depth <= MAX_DEPTH && bytes <= MAX_BYTES && self.magnitude <= MAX_SUM.unsigned_abs()
    }
}

impl Dice {
    /// `count` dice with these faces. A face that is listed twice is twice as likely.
    ///
    /// ```
    /// use dice_sum::Dice;
    ///
    /// assert_eq!(Dice::with_faces(2, [1, 2, 2, 3])?, "2d[1,2,2,3]".parse()?);
    /// assert_eq!(Dice::with_faces(4, -1..=1)?.sums(), -4..=4);
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn with_faces(count: u64, faces: impl IntoIterator<Item = i64>) -> Result<Self, Error> {
        Self::with_weights(count, faces.into_iter().map(|face| (face, 1)))
    }

    /// `count` dice, from pairs of a face and its weight. A weight of 0 leaves the face out.
    ///
    /// ```
    /// use dice_sum::{Dice, Query};
    ///
    /// let coins = Dice::with_weights(2, [(0, 58), (1, 42)])?;
    /// assert_eq!(Query::new(&coins).count(2..=2)?, 42 * 42);
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn with_weights(count: u64, weights: impl IntoIterator<Item = (i64, u64)>) -> Result<Self, Error> {
        let mut items: Vec<Item> = Vec::new();
        for (face, weight) in weights.into_iter().filter(|&(_, weight)| weight > 0) {
            if face.unsigned_abs().max(weight) > MAX_NUMBER {
                return Err(Error::FacesOutOfRange);
            }
            items.push(Item { first: face, last: face, weight: weight.into() });
        }
        if items.is_empty() {
            return Err(Error::FacesOutOfRange);
        }
        Self::checked(rolling(count, Faces::Listed(items.into()))?)
    }

    fn joined(&self, sign: char, operator: Operator, other: &Self) -> Result<Self, Error> {
        let term = Link::new(operator, other.tree().clone());
        self.followed_by(format!("{sign}{}", other.as_factor()), term, other.magnitude(), other.has_counts())
    }

    /// These dice and one more term; see [`Terms::push`].
    fn followed_by(
        &self,
        text: String,
        term: Link,
        magnitude: u128,
        has_counts: bool,
    ) -> Result<Self, Error> {
        let mut terms = Terms::default();
        match &self.0.origin {
            Origin::Sum(earlier) => terms.clone_from(earlier),
            Origin::Parsed(_) => {
                let first = Link::new(Operator::Plus, self.tree().clone());
                terms.push(self.as_left_term(), first, self.magnitude());
            }
        }
        let is_too_large = term.operand.literal().is_some_and(|number| number.unsigned_abs() > MAX_NUMBER);
        terms.push(text, term, magnitude);
        if is_too_large || !terms.are_within_limits() {
            // The expression may exceed a limit, and the parser says which.
            return terms.text().parse();
        }
        Ok(Self(Arc::new(Parts::new(Origin::Sum(terms), has_counts && self.has_counts()))))
    }

    /// An upper bound on the absolute value of any sum, leaving open ends aside.
    fn magnitude(&self) -> u128 {
        let (low, high) = self.outer_sums().into_inner();
        let ends = [low, high].into_iter().filter(|end| !matches!(*end, i128::MIN | i128::MAX));
        ends.map(i128::unsigned_abs).max().unwrap_or(0)
    }

    /// The outermost node of the text; `None` if that is a sum that `+` made, or starts with outer definitions.
    fn syntax(&self) -> Option<&Syntax> {
        self.expression()
            .filter(|expression| expression.outer.is_empty())
            .map(|expression| &expression.tree.kind)
    }

    /// The text of these dice, bracketed if need be so that a `+` or `-` may follow.
    fn as_left_term(&self) -> String {
        match self.syntax() {
            Some(Syntax::Chain(_, links)) if !links[0].operator.gives_a_condition() => self.to_string(),
            _ => self.as_factor(),
        }
    }

    /// The text of these dice, bracketed if need be so that any operator may stand beside it.
    fn as_factor(&self) -> String {
        match self.syntax() {
            None | Some(Syntax::Chain(..) | Syntax::Block(_) | Syntax::Negated(_)) => format!("({self})"),
            _ => self.to_string(),
        }
    }
}

/// How deep the brackets in `text` are nested.
fn depth(text: &str) -> usize {
    let depths = text.chars().scan(0, |depth: &mut usize, next| {
        *depth = *depth + usize::from("({".contains(next)) - usize::from(")}".contains(next));
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// The sum of two independent rolls. Like the other operators, it fails if a sum could pass ±10^37,
/// or if the result is too long to be an expression. Adding terms one by one takes nearly linear time in all.
///
/// ```
/// use dice_sum::Dice;
///
/// let (sword, fire) = (Dice::new(2, 6)?, Dice::new(1, 4)?);
/// let damage = ((&sword + &fire)? + 3)?;
/// assert_eq!((&damage * 2)?.to_string(), "(2d6+1d4+3)*2");
/// assert_eq!((&sword - &damage)?.sums(), -17..=6);
/// # Ok::<(), dice_sum::Error>(())
/// ```
impl Add<&Dice> for &Dice {
    type Output = Result<Dice, Error>;

    fn add(self, other: &Dice) -> Self::Output {
        self.joined('+', Operator::Plus, other)
    }
}

impl Sub<&Dice> for &Dice {
    type Output = Result<Dice, Error>;

    fn sub(self, other: &Dice) -> Self::Output {
        self.joined('-', Operator::Minus, other)
    }
}

impl Add<i64> for &Dice {
    type Output = Result<Dice, Error>;

    fn add(self, constant: i64) -> Self::Output {
        let term = Link::new(Operator::Plus, Number::constant(constant));
        self.followed_by(format!("{constant:+}"), term, constant.unsigned_abs().into(), true)
    }
}

impl Sub<i64> for &Dice {
    type Output = Result<Dice, Error>;

    fn sub(self, constant: i64) -> Self::Output {
        self.add(constant.saturating_neg())
    }
}

/// Multiplies the result; it does not roll more dice.
impl Mul<i64> for &Dice {
    type Output = Result<Dice, Error>;

    fn mul(self, factor: i64) -> Self::Output {
        format!("{}*{factor}", self.as_factor()).parse()
    }
}

/// The sum of independent rolls, as by `+`. An empty sum is `0d6`.
///
/// ```
/// use dice_sum::{Dice, Error};
///
/// let set = [Dice::new(1, 4)?, Dice::new(1, 6)?, Dice::new(2, 8)?];
/// assert_eq!(set.iter().sum::<Result<Dice, Error>>()?.to_string(), "1d4+1d6+2d8");
/// # Ok::<(), dice_sum::Error>(())
/// ```
impl<'a> Sum<&'a Dice> for Result<Dice, Error> {
    fn sum<I: Iterator<Item = &'a Dice>>(rolls: I) -> Self {
        sum_of(rolls)
    }
}

impl Sum<Dice> for Result<Dice, Error> {
    fn sum<I: Iterator<Item = Dice>>(rolls: I) -> Self {
        sum_of(rolls)
    }
}

fn sum_of(mut rolls: impl Iterator<Item: Borrow<Dice>>) -> Result<Dice, Error> {
    let Some(first) = rolls.next() else { return Dice::new(0, 6) };
    rolls.try_fold(first.borrow().clone(), |sum, roll| &sum + roll.borrow())
}

/// Implements the operators for owned dice too, so that results can be chained.
macro_rules! by_value {
    ($($operator:ident $method:ident $other:ty),*) => {$(
        impl $operator<$other> for Dice {
            type Output = Result<Dice, Error>;

            fn $method(self, other: $other) -> Self::Output {
                (&self).$method(other)
            }
        }
    )*};
}

by_value!(Add add &Dice, Sub sub &Dice, Add add i64, Sub sub i64, Mul mul i64);

impl Add for Dice {
    type Output = Result<Dice, Error>;

    fn add(self, other: Dice) -> Self::Output {
        &self + &other
    }
}

impl Sub for Dice {
    type Output = Result<Dice, Error>;

    fn sub(self, other: Dice) -> Self::Output {
        &self - &other
    }
}
