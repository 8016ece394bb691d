//! A running total of counts, exact or under a modulus.

use super::modulus::Modulus;
use super::natural::{Natural, NaturalRef};

#[derive(Clone, Debug)]
pub struct Tally {
    value: Natural,
    modulus: Option<Natural>,
}

impl Tally {
    /// Starts at 0. Under a modulus, every count that it is given must be reduced.
    pub fn new(modulus: Option<Modulus>) -> Self {
        Self::starting_at(Natural::default(), modulus)
    }

    pub fn starting_at(value: Natural, modulus: Option<Modulus>) -> Self {
        Self { value, modulus: modulus.map(|modulus| modulus.get().into()) }
    }

    pub fn difference(whole: Natural, part: &Natural, modulus: Option<Modulus>) -> Natural {
        let mut tally = Self::starting_at(whole, modulus);
        tally.subtract(part.view());
        tally.value
    }

    pub fn add(&mut self, count: NaturalRef) {
        self.value.add(count);
        if let Some(modulus) = self.modulus.as_ref().filter(|modulus| self.value.view() >= modulus.view()) {
            self.value.subtract(modulus.view());
        }
    }

    pub fn subtract(&mut self, count: NaturalRef) {
        if let Some(modulus) = self.modulus.as_ref().filter(|_| self.value.view() < count) {
            self.value.add(modulus.view());
        }
        self.value.subtract(count);
    }

    pub fn view(&self) -> NaturalRef<'_> {
        self.value.view()
    }

    pub fn into_natural(self) -> Natural {
        self.value
    }
}
