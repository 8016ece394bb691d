//! Bounds on the dice of a pool, and on what can be read from them.

use super::{Extent, OPEN, Ranks, Selected, Successes};
use crate::core::model::End;

/// A pool with more lots than this has them all merged into a single lot, so that doubling a pool repeatedly
/// stays cheap.
const MOST_LOTS: usize = 1 << 12;

/// A reading whose arguments have been evaluated.
#[derive(Clone)]
pub enum PoolMeasure {
    Total,
    Successes(Successes),
    Matching,
    /// The number of faces that show on at least this many dice.
    Sets(u64),
    Straight,
    /// The hand: the face of every die.
    Hand,
}

/// Bounds on a batch of dice: on their number, and on the face of each.
#[derive(Clone, Copy)]
pub struct Lot {
    pub count: Extent,
    pub faces: Extent,
}

/// Bounds on all the dice of a pool.
#[derive(Clone, Default)]
pub struct Lots(Vec<Lot>);

impl FromIterator<Lot> for Lots {
    fn from_iter<I: IntoIterator<Item = Lot>>(lots: I) -> Self {
        let lots = Self(lots.into_iter().filter(|lot| lot.count != Extent::at(0)).collect());
        if lots.0.len() > MOST_LOTS {
            Self(vec![Lot { count: lots.count(), faces: lots.faces() }])
        } else {
            lots
        }
    }
}

impl Lots {
    pub fn of(count: Extent, faces: Extent) -> Self {
        Self::from_iter([Lot { count, faces }])
    }

    pub fn union<'a>(pools: impl IntoIterator<Item = &'a Self>) -> Self {
        pools.into_iter().flat_map(|pool| pool.0.iter().copied()).collect()
    }

    pub fn count(&self) -> Extent {
        self.0.iter().map(|lot| lot.count).sum()
    }

    pub fn faces(&self) -> Extent {
        self.0.iter().map(|lot| lot.faces).reduce(Extent::hull).unwrap_or(Extent::at(0))
    }

    pub fn kept(&self, selected: Selected) -> Self {
        let are_counts_known = self.0.iter().all(|lot| lot.count.value().is_some());
        let rolled =
            self.count().value().filter(|_| are_counts_known).and_then(|count| count.try_into().ok());
        match rolled.and_then(|rolled| selected.ranks(rolled)) {
            Some(ranks) => self.ranked(ranks),
            None => self.some_kept(selected),
        }
    }

    /// Bounds on the kept dice, if their ranks are unknown. The highest is no lower than any die that is sure to
    /// be rolled.
    fn some_kept(&self, selected: Selected) -> Self {
        let (count, faces) = (selected.kept(self.count()), self.faces());
        let best = match selected {
            Selected::Keep(End::Highest, _) if count.low > 0 => Extent::larger,
            Selected::Keep(End::Lowest, _) if count.low > 0 => Extent::smaller,
            _ => return Self::of(count, faces),
        };
        let first = Lot { count: Extent::at(1), faces: self.sure_faces().fold(faces, best) };
        Self::from_iter([first, Lot { count: count - first.count, faces }])
    }

    /// The faces of each lot that is sure to have a die.
    fn sure_faces(&self) -> impl Iterator<Item = Extent> {
        self.0.iter().filter(|lot| lot.count.low > 0).map(|lot| lot.faces)
    }

    /// Bounds on the width of any one of `faces` in each of `pools`, given that it shows in the first.
    pub fn widths(pools: &[&Self], faces: Extent) -> Vec<Extent> {
        let showing = |lot: &Lot| match lot.faces.overlap(faces) {
            None => Extent::at(0),
            Some(_) if lot.faces.hull(faces).value().is_some() => lot.count,
            Some(_) => lot.count.hull(Extent::at(0)),
        };
        let mut widths: Vec<Extent> = pools.iter().map(|pool| pool.0.iter().map(showing).sum()).collect();
        widths[0] = widths[0].larger(Extent::at(1));
        widths
    }

    /// Bounds on an `each` over the first of `pools`. `rule` bounds the dice for one face, given its widths.
    ///
    /// The furthest face that is sure to show is bounded apart, which proves that a long explosion makes a large
    /// value.
    pub fn each(pools: &[&Self], mut rule: impl FnMut(Extent, &[Extent]) -> Lot) -> Self {
        let (pool, mut dice) = (pools[0], |faces: Extent| rule(faces, &Self::widths(pools, faces)));
        let furthest =
            pool.sure_faces().filter(|&faces| faces != pool.faces()).max_by_key(|faces| faces.abs().low);
        let others = pool.measured(&PoolMeasure::Sets(1)) - Extent::at(furthest.is_some());
        let (furthest, other) = (furthest.map(&mut dice), dice(pool.faces()));
        furthest.into_iter().chain([Lot { count: others * other.count, ..other }]).collect()
    }

    /// Bounds on the dice of `pairs`.
    pub fn paired(&self, other: &Self) -> Self {
        Self::of(
            self.count().smaller(other.count()),
            (self.faces() - other.faces()).clamped(Extent::new(-1, 1)),
        )
    }

    /// Bounds on the kept dice. The i-th lowest die lies between the i-th lowest of the lower bounds and the
    /// i-th lowest of the upper bounds.
    fn ranked(&self, ranks: Ranks) -> Self {
        let sorted_by = |end: fn(Extent) -> i128| {
            let mut lots = self.0.clone();
            lots.sort_by_key(|lot| std::cmp::Reverse(end(lot.faces)));
            lots
        };
        let (mut lows, mut highs) = (sorted_by(|faces| faces.low), sorted_by(|faces| faces.high));
        let mut before = 0;
        let next_lot = || {
            let faces = Extent { low: lows.last()?.faces.low, high: highs.last()?.faces.high };
            let count = lows.last()?.count.smaller(highs.last()?.count);
            for lots in [&mut lows, &mut highs] {
                let last = lots.last_mut()?;
                last.count = last.count - count;
                lots.pop_if(|last| last.count == Extent::at(0));
            }
            let kept = ranks.kept_among(before, count.low as u64);
            before += count.low as u64;
            Some(Lot { count: Extent::at(kept), faces })
        };
        std::iter::from_fn(next_lot).collect()
    }

    /// Bounds on the value of `measure`.
    pub fn measured(&self, measure: &PoolMeasure) -> Extent {
        let (count, faces) = (self.count(), self.faces());
        let different = Extent::new(1, if faces.is_closed() { faces.high - faces.low + 1 } else { OPEN });
        match measure {
            PoolMeasure::Total => self.0.iter().map(|lot| lot.count * lot.faces).sum(),
            PoolMeasure::Successes(test) => self.0.iter().map(|lot| lot.count * test.score(lot.faces)).sum(),
            // By the pigeonhole principle, some face shows on at least ⌈dice / faces⌉ dice.
            PoolMeasure::Matching => -(-count).quotient(different),
            PoolMeasure::Sets(1) | PoolMeasure::Straight => count.smaller(different),
            PoolMeasure::Sets(size) => {
                count.quotient(Extent::at(*size)).smaller(different).hull(Extent::at(0))
            }
            PoolMeasure::Hand => Extent::ALL,
        }
    }
}
