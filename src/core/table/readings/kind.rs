//! In how many ways j of a kind's r unplaced dice show the next face.
//!
//! If the face has the weight w, dice show it in C(r, j) · w^j ways. A hand from a deck has no order, so if the
//! deck has w cards of that face, the hand takes j of them in C(w, j) ways.

use std::borrow::Cow;

use num_traits::ToPrimitive;

use crate::core::arith::weights::binomials;
use crate::core::arith::{Exact, Power, Weights, binomial};
use crate::core::cost::binomial_words;
use crate::core::facts::Extent;
use crate::core::table::{Ranges, Table};

/// The longest number of hands that is worked out before the table is.
const MOST_HANDS_WORDS: f64 = 1e3;

/// Cards, which are drawn without putting any back. There are at most 10^18.
pub struct Deck(Ranges<Exact>);

/// One kind of dice, or one deck, in the course of a sweep.
pub struct DiceKind<'a, W: Weights> {
    ring: W,
    pub die: &'a Ranges<W>,
    pub count: u64,
    /// The larger kind of die that this one merges into, when a descending sweep reaches this one's highest
    /// face.
    pub leader: Option<usize>,
    deck: Option<&'a Deck>,
    /// The most dice that can show the current face, and the faces still ahead.
    pub fit_here: u64,
    pub fit_ahead: u64,
    /// The weight of the current face.
    weight: W::Weight,
    /// The total weight of the faces still ahead.
    ahead: W::Weight,
    /// For dice, C(`count` − placed, j), indexed by placed and then by j.
    binomials: Vec<Vec<W::Weight>>,
    /// For dice, C(`count` − placed, j) · `weight`^j, indexed by j and then by placed.
    ways: Vec<Vec<W::Weight>>,
    /// For a deck, C(`fit_here`, j) and C(`fit_ahead`, j). The second is kept only if the sweep can finish early.
    hands: [Vec<W::Weight>; 2],
    /// The number of placed dice after which no reading changes.
    places: u64,
}

/// A factor for a row of weights.
pub enum Ways<'a, Weight: Clone> {
    Same(Cow<'a, Weight>),
    /// By the number of the kind's dice that were placed before.
    ByPlaced(&'a [Weight]),
}

impl Deck {
    pub fn new(cards: Table<Exact>) -> Self {
        Self(Ranges::new(cards))
    }

    /// The number of cards with these faces.
    pub fn cards(&self, faces: Extent) -> u64 {
        self.0.weight_in(faces).to_u64().expect("a deck has at most 10^18 cards")
    }

    /// The number of cards of each face in a run, and the number of faces.
    pub fn runs(&self) -> impl Iterator<Item = (f64, f64)> {
        self.0.table.runs.iter().map(|run| (run.weight.to_f64().unwrap_or(f64::INFINITY), run.len() as f64))
    }

    /// The smaller of the hand and the rest of the deck. Either decides the other.
    pub fn fewer(&self, drawn: u64) -> u64 {
        drawn.min(self.cards(Extent::ALL) - drawn)
    }

    /// The length of the number of hands.
    pub fn words(&self, drawn: u64) -> f64 {
        binomial_words(drawn as f64, (self.cards(Extent::ALL) - drawn) as f64)
    }

    /// The number of hands, unless it is long.
    pub fn rolls(&self, drawn: u64) -> Option<Power> {
        let hands = || binomial(self.cards(Extent::ALL).into(), self.fewer(drawn));
        (self.words(drawn) < MOST_HANDS_WORDS).then(|| Power { base: hands(), exponent: 1 })
    }

    pub fn hands<W: Weights>(&self, ring: W, drawn: u64) -> W::Weight {
        binomials(ring, self.cards(Extent::ALL), self.fewer(drawn) + 1).pop().expect("it starts with 1")
    }
}

impl<'a, W: Weights> DiceKind<'a, W> {
    pub fn new(
        die: &'a Ranges<W>,
        deck: Option<&'a Deck>,
        count: u64,
        leader: Option<usize>,
        places: u64,
    ) -> Self {
        let mut kind = Self {
            ring: die.table.ring,
            die,
            count,
            leader,
            deck,
            fit_here: 0,
            fit_ahead: 0,
            weight: W::Weight::default(),
            ahead: W::Weight::default(),
            binomials: Vec::new(),
            ways: Vec::new(),
            hands: Default::default(),
            places,
        };
        kind.look_ahead(Extent::ALL);
        kind
    }

    /// Takes over the `count` dice of another kind.
    pub fn join(&mut self, count: u64) {
        (self.count, self.binomials, self.ways) = (self.count + count, Vec::new(), Vec::new());
    }

    fn look_ahead(&mut self, further: Extent) {
        self.ahead = self.die.weight_in(further);
        self.fit_ahead = match self.deck {
            Some(deck) => deck.cards(further),
            None if W::is_zero(&self.ahead) => 0,
            None => u64::MAX,
        };
        if self.deck.is_some() && self.places < u64::MAX {
            self.hands[1] = binomials(self.ring, self.fit_ahead, self.fit_ahead.min(self.count) + 1);
        }
    }

    /// Moves on to `faces`, which have this `weight` and come before the `further` ones. Up to `most_placed`
    /// dice are placed already.
    pub fn turn_to(&mut self, faces: Extent, weight: W::Weight, further: Extent, most_placed: u64) {
        let ring = self.ring;
        self.look_ahead(further);
        let before =
            std::mem::replace(&mut self.fit_here, self.deck.map_or(u64::MAX, |deck| deck.cards(faces)));
        if self.deck.is_some() {
            if self.fit_here != before {
                self.hands[0] = binomials(ring, self.fit_here, self.fit_here.min(self.count) + 1);
            }
            return;
        } else if weight != self.weight {
            (self.weight, self.ways) = (weight, Vec::new());
        }
        // The last face needs no table, since all remaining dice must show it.
        if self.fit_ahead == 0 {
            return;
        }
        for placed in self.ways.first().map_or(0, Vec::len)..=most_placed as usize {
            let free = self.count - placed as u64;
            if placed == self.binomials.len() {
                self.binomials.push(binomials(ring, free, (free + 1).min(self.places - placed as u64)));
            }
            self.ways.resize_with(self.binomials[0].len(), Vec::new);
            let mut power = ring.one();
            for (choices, column) in self.binomials[placed].iter().zip(&mut self.ways) {
                column.push(ring.multiply(choices, &power));
                power = ring.multiply(&power, &self.weight);
            }
        }
    }

    /// The ways for `shown` more dice to show the current face.
    #[inline]
    pub fn ways(&self, shown: u64) -> Ways<'_, W::Weight> {
        match self.deck {
            Some(_) => Ways::Same(Cow::Borrowed(&self.hands[0][shown as usize])),
            None if self.fit_ahead == 0 => Ways::Same(Cow::Owned(self.ring.pow(&self.weight, shown))),
            None => Ways::ByPlaced(&self.ways[shown as usize]),
        }
    }

    /// The ways for `free` dice to show faces still ahead.
    pub fn ways_ahead(&self, free: u64) -> W::Weight {
        match self.deck {
            Some(_) => self.hands[1].get(free as usize).cloned().unwrap_or_default(),
            None => self.ring.pow(&self.ahead, free),
        }
    }

    /// The ways for at least `shown` of `free` dice to show the current face, and the others those ahead.
    pub fn at_least(&self, shown: u64, free: u64) -> W::Weight {
        if self.deck.is_none() {
            return self.ring.at_least(shown, free, &self.weight, &self.ahead);
        }
        let mut sum = W::Weight::default();
        for here in shown..=free.min(self.fit_here) {
            self.ring.add_product(&mut sum, &self.hands[0][here as usize], &self.ways_ahead(free - here));
        }
        sum
    }
}
