//! The mean and the variance of a keep of identical dice, from one binomial row for each face.
//!
//! Let Q(n, k) be the weight of the rolls of n dice whose k-th highest is v. In those, the k highest add up to
//! kv + X, where X is what the higher dice show beyond v. Let s₁ and s₂ be the weighted sums of u − v and
//! (u − v)² over the faces u above v. Fixing one or two of the higher dice gives
//!
//! ```text
//! sum of X  = n · s₁ · Q(n − 1, k − 1)
//! sum of X² = n · s₂ · Q(n − 1, k − 1) + n(n − 1) · s₁² · Q(n − 2, k − 2)
//! ```
//!
//! Each Q is a difference of two binomial tails. Along a run of faces, all these sums are polynomials in v of
//! degree at most n + 1, so in whole numbers the first n + 2 faces determine the run's total.
//!
//! Cost: min(k, n − k) products for each face.

use std::iter::{successors, zip};

use num_bigint::{BigInt, BigUint};

use super::moments::with_doubt;
use super::{Size, Table, weight_of};
use crate::core::arith::polynomial::differences::differences;
use crate::core::arith::weights::binomials;
use crate::core::arith::{
    Arithmetic, Bounding, Exact, FloatBounds, LongFloats, Modular, Moments, Power, PowerSums, Rational,
    Residues, Weights,
};
use crate::core::cost::{Cost, binomial_words, units};
use crate::core::error::Error;
use crate::core::facts::{Growth, Ranks};
use crate::core::model::Run;
use crate::core::progress::Progress;

/// The time to find the coefficients of one face, and that of one modular inverse.
const FACE_NANOS: f64 = 1500.0;
const INVERSE_NANOS: f64 = 300.0;
/// The tails nearly cancel, so bounds need long floats: of this many bits, beyond those lost to the powers.
const LEAST_BITS: u32 = 100;

/// The highest or the lowest dice of a pool, or one die of any rank.
#[derive(Clone, Copy)]
pub struct KeptDice {
    /// The ranks among the dice, after negating them if they are `turned`. Unless one is kept, none lie above.
    ranks: Ranks,
    turned: bool,
}

/// The binomials that give Q(n, k), Q(n − 1, k − 1) and Q(n − 2, k − 2).
struct Tails<W: Weights> {
    ring: W,
    /// k and n − k.
    rank: u64,
    dropped: u64,
    /// C(n − 2, j) for j < k − 2, or for j ≤ n − k if those are fewer.
    choices: Vec<W::Weight>,
    /// C(n − 1, n − k), and C(n − 2, n − k) if k > 1.
    edges: Vec<W::Weight>,
}

/// The tails when each die *hits* with some weight.
struct TailWeights<Weight> {
    /// For n − 2 dice: fewer than k − 2 hit, or if that row is longer, the other rolls.
    tail: Weight,
    /// For n − 1 and n − 2 dice: exactly n − k of them miss, and so does one more die.
    edges: Vec<Weight>,
}

impl KeptDice {
    /// `None` if `ranks` keeps several dice, but at neither end, or drops none.
    pub fn new(ranks: Ranks) -> Option<Self> {
        let turned = ranks.below < ranks.above;
        let ranks = if turned { ranks.turned() } else { ranks };
        (ranks.below > 0 && (ranks.kept == 1 || (ranks.kept > 1 && ranks.above == 0)))
            .then_some(Self { ranks, turned })
    }

    fn dice(self) -> u64 {
        self.ranks.below + self.ranks.kept + self.ranks.above
    }

    fn row_length(self) -> u64 {
        (self.ranks.above + self.ranks.kept).saturating_sub(2).min(self.ranks.below + 1)
    }

    /// The arithmetic that serves for `wanted`.
    fn arithmetic(self, wanted: Arithmetic) -> Arithmetic {
        let lost = 3 * self.dice().ilog2();
        match wanted {
            Arithmetic::Bounds => Arithmetic::Long { bits: LEAST_BITS + lost },
            Arithmetic::Long { bits } => Arithmetic::Long { bits: bits + lost },
            _ => wanted,
        }
    }

    pub fn cost(self, die: Size, wanted: Arithmetic) -> Cost {
        let (arithmetic, dice, row) = (self.arithmetic(wanted), self.dice() as f64, self.row_length() as f64);
        let (words, choices, block) = (dice * die.words + 2.0, binomial_words(row, dice - row), row.sqrt());
        let points = if wanted.is_bounds() { die.values } else { die.values.min(die.runs * (dice + 2.0)) };
        let squarings = 1.5 * dice.log2() + 4.0 * ((self.ranks.above + self.ranks.kept) as f64).log2();
        let (powers, answer_words) = match arithmetic {
            Arithmetic::Exact => (4.0 * units::product_tree(words), words),
            _ => (squarings * arithmetic.product(words, 0.0), 1.0 + dice / 64.0),
        };
        let face = row * arithmetic.product(choices, block * die.words)
            + block * 6.0 * arithmetic.product(choices + block * die.words, row * die.words / 2.0)
            + 12.0 * arithmetic.product(words, 2.0);
        let newton =
            if points < die.values { (dice + 2.0) * 2.0 * units::addition(answer_words) } else { 0.0 };
        let setup = match arithmetic {
            Arithmetic::Exact => units::power_digits(2.0 * words).repeated(4.0),
            // Binomials are computed exactly if a divisor has no inverse.
            Arithmetic::Residue(modulus)
                if modulus.parts(row as u128).iter().any(|part| part.prime.is_some() && row > 1.0) =>
            {
                Arithmetic::Exact.holding(row, choices).repeated(6.0)
            }
            _ => Cost::default(),
        };
        setup
            + Cost::time((points + 1.0) * (FACE_NANOS + powers + face + newton) + row * INVERSE_NANOS)
            + arithmetic.holding(1.5 * row, choices)
    }

    /// `growth` bounds the sum of the kept dice, and matters only if `die` has a doubt.
    pub fn moments(
        self,
        die: Table<Exact>,
        wanted: Arithmetic,
        growth: Growth,
        progress: &Progress,
    ) -> Result<Moments, Error> {
        let die = if self.turned { die.negated() } else { die };
        let [values, squares] = match self.arithmetic(wanted) {
            Arithmetic::Long { bits } => {
                let (ring, mut sums) = (LongFloats { bits }, <[_; 2]>::default());
                self.each_run(ring, &die.runs, progress, |_, faces| {
                    faces.for_each(|terms| zip(&mut sums, terms).for_each(|(sum, term)| ring.add(sum, &term)))
                });
                let share = ring.pow(&ring.divide(&ring.one(), &ring.lift(&die.total))?, self.dice());
                sums.map(|sum| ring.near(&ring.multiply(&sum, &share)))
            }
            Arithmetic::Residue(modulus) => {
                let ring = Modular(Residues::new(modulus));
                let share = ring.pow(&ring.divide(&ring.one(), &ring.lift(&die.total))?, self.dice());
                let sums = self.whole_sums(ring, &die.runs, progress, |weight| weight.value.into());
                sums.map(|sum| Rational::from(sum * share.value % modulus.get()).into())
            }
            _ => {
                let rolls = || [Power { base: die.total.clone(), exponent: self.dice().into() }];
                let sums = self.whole_sums(Exact, &die.runs, progress, BigInt::from);
                sums.map(|sum| Rational::new(sum, rolls()).into())
            }
        };
        // At most n times as many rolls are in doubt as single dice.
        let doubt = FloatBounds::from(&(die.doubtful() * self.dice())) / FloatBounds::from(&die.total);
        let lowest = die.runs.first().map_or(0, |run| i128::from(run.first) * i128::from(self.ranks.kept));
        Ok(with_doubt(PowerSums { values, squares }, lowest, doubt, growth)?.scaled(if self.turned {
            -1
        } else {
            1
        }))
    }

    fn whole_sums<W: Weights>(
        self,
        ring: W,
        runs: &[Run],
        progress: &Progress,
        whole: impl Fn(W::Weight) -> BigInt,
    ) -> [BigInt; 2] {
        let mut sums = <[BigInt; 2]>::default();
        self.each_run(ring, runs, progress, |length, faces| {
            let points = faces.take(usize::try_from(self.dice() + 2).unwrap_or(usize::MAX));
            let (values, squares) = points.map(|terms| terms.map(&whole).into()).unzip();
            zip(&mut sums, [values, squares]).for_each(|(sum, terms)| *sum += polynomial_sum(terms, length));
        });
        sums
    }

    /// Gives `add` the length of each run, and for each of its faces v from the top, the weighted sums of S and
    /// S² over the rolls whose lowest kept die is v. S is the sum of the kept dice, less the least that it can be.
    fn each_run<W: Weights>(
        self,
        ring: W,
        runs: &[Run],
        progress: &Progress,
        mut add: impl FnMut(u64, &mut dyn Iterator<Item = [W::Weight; 2]>),
    ) {
        let (tails, known, dice) = (Tails::new(ring, self), weight_of(Exact, runs), self.dice());
        let hitting = |hit: &BigUint| tails.at(&ring.lift(hit), &ring.lift(&(&known - hit)));
        let (all, mut above) = (ring.lift(&known), FacesAbove::default());
        let mut latest = (BigUint::ZERO, hitting(&BigUint::ZERO));
        for (done, run) in runs.iter().rev().enumerate() {
            let height = |face: i64| face.abs_diff(runs[0].first);
            let mut faces = (0..run.len()).map(|passed| {
                let progressed = (done as u128 * 1024) + u128::from(passed) * 1024 / u128::from(run.len());
                progress.report(progressed, runs.len() as u128 * 1024);
                let FacesAbove { weight, excess, squares } = above.after(passed, &run.weight);
                let hit = &weight + &run.weight;
                let (reaching, (earlier, beating)) = (hitting(&hit), &latest);
                let afresh = (*earlier != weight).then(|| hitting(&weight));
                let ranked = tails.between(afresh.as_ref().unwrap_or(beating), &reaching, &all);
                latest = (hit, reaching);
                let least = BigUint::from(height(run.last) - passed) * self.ranks.kept;
                // If one die is kept, the higher dice add nothing.
                let higher = if self.ranks.kept > 1 { dice } else { 0 };
                let values = [least.clone(), &excess * higher];
                let pairs = &excess * &excess * higher * (dice - 1);
                let squares = [&least * &least, (least * excess * 2u8 + squares) * higher, pairs];
                [&values[..], &squares].map(|factors| {
                    dot(ring, &Vec::from_iter(factors.iter().map(|factor| ring.lift(factor))), &ranked)
                })
            });
            add(run.len(), &mut faces);
            let next =
                runs.len().checked_sub(done + 2).map_or(0, |below| run.first.abs_diff(runs[below].last + 1));
            above = above.after(run.len(), &run.weight).after(next, &BigUint::ZERO);
        }
    }
}

/// The faces above some face v: their weight, s₁ and s₂.
#[derive(Default)]
struct FacesAbove {
    weight: BigUint,
    excess: BigUint,
    squares: BigUint,
}

impl FacesAbove {
    /// The same for the face v − `steps`, if v and the faces between each weigh `each`.
    fn after(&self, steps: u64, each: &BigUint) -> Self {
        let triangle = each * (u128::from(steps) * u128::from(steps + 1) / 2);
        let excess = &self.weight * steps + &self.excess;
        Self {
            weight: each * steps + &self.weight,
            squares: (&excess + &self.excess) * steps + &self.squares + &triangle * (2 * steps + 1) / 3u8,
            excess: excess + triangle,
        }
    }
}

impl<W: Weights> Tails<W> {
    fn new(ring: W, kept: KeptDice) -> Self {
        let (dice, rank, dropped) = (kept.dice(), kept.ranks.above + kept.ranks.kept, kept.ranks.below);
        let mut tails = Self { ring, rank, dropped, choices: Vec::new(), edges: vec![ring.one()] };
        if rank > 1 {
            // C(n − 2, n − k) and C(n − 2, n − k − 1), from either end of their row.
            let [own, next] = if tails.counts_hits() { [rank - 2, rank - 1] } else { [dropped, dropped - 1] };
            tails.choices = binomials(ring, dice - 2, own.max(next) + 1);
            tails.edges = [next, own].map(|j| tails.choices[j as usize].clone()).into();
            ring.add(&mut tails.edges[0], &tails.choices[own as usize]);
            tails.choices.truncate(kept.row_length() as usize);
        }
        tails
    }

    fn counts_hits(&self) -> bool {
        self.rank <= self.dropped + 3
    }

    fn at(&self, hit: &W::Weight, miss: &W::Weight) -> TailWeights<W::Weight> {
        let (ring, misses) = (self.ring, self.ring.pow(miss, self.dropped + 1));
        let edge = |(fewer, choices)| {
            ring.multiply(&ring.multiply(choices, &ring.pow(hit, self.rank - fewer)), &misses)
        };
        let tail = match (self.rank, self.counts_hits()) {
            (..=2, _) => W::Weight::default(),
            (_, true) => ring.multiply(&self.row(hit, miss), &misses),
            (_, false) => ring.multiply(&self.row(miss, hit), &ring.pow(hit, self.rank - 2)),
        };
        TailWeights { tail, edges: zip(1u64.., &self.edges).map(edge).collect() }
    }

    /// The sum of `choices[j]` · x^j · y^(last − j). All blocks of √last terms share their monomials, which leaves
    /// one product for each term (Paterson and Stockmeyer).
    fn row(&self, x: &W::Weight, y: &W::Weight) -> W::Weight {
        let (ring, width) = (self.ring, self.choices.len().isqrt());
        let powers = |base| successors(Some(ring.one()), move |power| Some(ring.multiply(power, base)));
        let [xs, ys] = [x, y].map(|base| Vec::from_iter(powers(base).take(width + 1)));
        let (mut sum, mut reached, mut monomials) = (W::Weight::default(), ring.one(), Vec::new());
        for block in self.choices.chunks(width) {
            if monomials.len() != block.len() {
                monomials =
                    zip(&xs, ys[..block.len()].iter().rev()).map(|(x, y)| ring.multiply(x, y)).collect();
            }
            sum = ring.multiply(&sum, &ys[block.len()]);
            ring.add_product(&mut sum, &dot(ring, block, &monomials), &reached);
            reached = ring.multiply(&reached, &xs[width]);
        }
        sum
    }

    /// Q for n, n − 1 and n − 2 dice, from the tails of the dice that beat v and of those that reach it.
    ///
    /// Fewer than k of n dice hit if fewer than k − 1 of the first n − 1 do, whatever the last shows, or if
    /// exactly k − 1 do and the last misses.
    fn between(
        &self,
        beating: &TailWeights<W::Weight>,
        reaching: &TailWeights<W::Weight>,
        all: &W::Weight,
    ) -> Vec<W::Weight> {
        let [more, less] = if self.counts_hits() { [beating, reaching] } else { [reaching, beating] };
        let mut ranked = vec![self.ring.difference(&more.tail, &less.tail)];
        for (more, less) in zip(&beating.edges, &reaching.edges).rev() {
            let mut sum = more.clone();
            self.ring.add_product(&mut sum, all, &ranked[0]);
            ranked.insert(0, self.ring.difference(&sum, less));
        }
        ranked
    }
}

fn dot<W: Weights>(ring: W, left: &[W::Weight], right: &[W::Weight]) -> W::Weight {
    let mut sum = W::Weight::default();
    zip(left, right).for_each(|(left, right)| ring.add_product(&mut sum, left, right));
    sum
}

/// The sum of a polynomial over 0 to `length` − 1, given its first values: more than its degree, or all of
/// them. By Newton's formula, this is the sum of the i-th difference at 0 times C(length, i + 1).
fn polynomial_sum(values: Vec<BigInt>, length: u64) -> BigInt {
    if values.len() as u64 == length {
        return values.into_iter().sum();
    }
    let (mut sum, mut choices) = (BigInt::ZERO, BigInt::ONE);
    for (order, difference) in (0..).zip(differences(values)) {
        choices = choices * (length - order) / (order + 1);
        sum += difference * &choices;
    }
    sum
}
