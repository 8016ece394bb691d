//! The total of a window, digit by digit in base p for each prime p of the modulus, as in Lucas's theorem.
//! The Chinese remainder theorem joins the results. [`powers`] takes any dice and any power of a small prime.
//! The other files take identical fair dice modulo a prime, which may be large.
//!
//! Let F(N, M) = (1 − x^f)^N · (1 − x)^M. For N dice, a(n) is the coefficient of x^n in F(N, −N), written
//! `[x^n] F(N, −N)`, and a(0) + ... + a(n) is `[x^n] F(N, −N − 1)`. Modulo p, (1 − x)^p = 1 − x^p. So with
//! N = pN′ + d and M = pM′ + e, where d and e are digits,
//!
//! ```text
//! F(N, M)(x) = (1 − x^f)^d · (1 − x)^e · F(N′, M′)(x^p)
//! ```
//!
//! The coefficient of x^n on the left is therefore a weighted sum of at most f + 1 coefficients of F(N′, M′),
//! at indices just below n/p. [`place`] gives the weights, and [`indices`] repeats the step until only index
//! 0 is left.
//!
//! Cost: f weights for each of the log n / log p digits. A weight takes p terms if [`tabulated`], or √(fp)
//! log p products as a [`hypergeometric`] series. If n < p there is only one, which takes about √n log n.

mod factorial_table;
mod factorials;
mod giant_steps;
mod hypergeometric;
mod indices;
mod place;
mod powers;
mod tabulated;
#[cfg(test)]
mod tests;

use super::Task;
use crate::core::arith::{CoprimePart, Modulus, Natural, Residues};
use crate::core::cost::{Cost, Plan, units};
use crate::core::model::{Uniform, Window};
use place::DigitPlace;
use powers::PrimePower;

pub fn plan(task: &Task) -> Option<Plan<Natural>> {
    let modulus = task.modulus?;
    let parts = modulus.parts(Modulus::MAX);
    let plan_part = |part: &CoprimePart| {
        let prime = part.prime?.value;
        let power = PrimePower { prime, exponent: part.value.ilog(prime.into()) };
        let uniform = task.model.uniform().filter(|_| power.exponent == 1);
        let of_prime = uniform.map(|uniform| PrimeTask { uniform, window: task.window, prime }.plan());
        Some(powers::plan(task, power)?.or(of_prime))
    };
    let plans = parts.iter().map(plan_part).collect::<Option<Vec<_>>>()?;
    Some(Plan::all(plans).map(Cost::time(units::MODULAR_SETUP), move |sums| modulus.joined(&parts, sums)))
}

/// The task of summing a window modulo one prime.
#[derive(Clone, Copy)]
struct PrimeTask {
    uniform: Uniform,
    window: Window,
    prime: u64,
}

impl PrimeTask {
    fn field(self) -> Residues {
        Residues::new(Modulus::new(self.prime.into()).expect("a prime is a valid modulus"))
    }

    fn plan(self) -> Plan<u64> {
        let places = DigitPlace::all(self);
        hypergeometric::plan(self, &places).or(tabulated::plan(self, &places))
    }

    /// The exponent of 1 / (1 − x). It is one higher for a window of several indices, which is a difference
    /// of two running totals.
    fn divisions(self) -> u64 {
        self.uniform.dice + u64::from(self.window.len() > 1)
    }

    /// The index just below the window, if its running total must be subtracted.
    fn excess(self) -> Option<u128> {
        if self.window.len() > 1 { self.window.first.checked_sub(1) } else { None }
    }
}
