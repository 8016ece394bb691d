//! A running total of counts, exact or under a modulus.

use super::decimal::{Decimal, DecimalRef};
use super::modulus::Modulus;

#[derive(Clone, Debug)]
pub struct Tally {
    value: Decimal,
    modulus: Option<Decimal>,
}

impl Tally {
    /// Starts at 0. Under a modulus, every count that it is given must be reduced.
    pub fn new(modulus: Option<Modulus>) -> Self {
        Self { value: Decimal::default(), modulus: modulus.map(|modulus| modulus.get().into()) }
    }

    pub fn add(&mut self, count: DecimalRef) {
        self.value.add(count);
        if let Some(modulus) = self.modulus.as_ref().filter(|modulus| self.value.view() >= modulus.view()) {
            self.value.subtract(modulus.view());
        }
    }

    pub fn subtract(&mut self, count: DecimalRef) {
        if let Some(modulus) = self.modulus.as_ref().filter(|_| self.value.view() < count) {
            self.value.add(modulus.view());
        }
        self.value.subtract(count);
    }

    pub fn view(&self) -> DecimalRef<'_> {
        self.value.view()
    }

    pub fn into_decimal(self) -> Decimal {
        self.value
    }
}
