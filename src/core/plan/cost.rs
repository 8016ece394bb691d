//! What work costs, and the limits on it.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;

use crate::core::error::Error;
use crate::core::method::Method;

const MEMORY_LIMIT: f64 = (2u64 << 30) as f64;
const TIME_LIMIT: f64 = 600e9;
const OUTPUT_LIMIT: f64 = 100e9;
/// Above this much memory, a method must be [`HOARDING_PENALTY`] times faster to be picked.
const MODEST_MEMORY: f64 = 16e6;
const HOARDING_PENALTY: f64 = 4.0;
/// The program itself, with its buffers.
const BASE_MEMORY: f64 = 8e6;
/// Allocating many small numbers, and missing the cache on them, for each byte.
const SCATTERED_BYTE: f64 = 3.0;

/// Estimates. They pick methods and refuse work, and never touch an answer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// On one core.
    pub nanos: f64,
    /// Bytes at the peak.
    pub memory: f64,
    /// Bytes printed.
    pub output: f64,
}

impl Cost {
    pub fn new(nanos: f64, memory: f64) -> Self {
        Self { nanos, memory, output: 0.0 }
    }

    pub fn time(nanos: f64) -> Self {
        Self::new(nanos, 0.0)
    }

    /// Holding so many bytes in many small numbers.
    pub fn scattered(memory: f64) -> Self {
        Self::new(memory * SCATTERED_BYTE, memory)
    }

    /// The same work again and again, in the same memory.
    pub fn repeated(self, times: f64) -> Self {
        Self { nanos: self.nanos * times, output: self.output * times, ..self }
    }

    /// Lower is better; whatever is within the limits beats whatever is not.
    pub fn is_better_than(self, other: Self) -> bool {
        let rank = |cost: Self| {
            let weighted = cost.nanos * if cost.memory > MODEST_MEMORY { HOARDING_PENALTY } else { 1.0 };
            (cost.memory > MEMORY_LIMIT, cost.nanos > TIME_LIMIT, weighted)
        };
        rank(self) < rank(other)
    }

    pub fn check_limits(self) -> Result<(), Error> {
        let past = |estimate: String, limit: &str| Err(Error::PastLimit { estimate, limit: limit.into() });
        if self.nanos > TIME_LIMIT {
            past(self.work_text(), "10 minutes")
        } else if self.memory > MEMORY_LIMIT {
            past(self.memory_text(), "2 GiB")
        } else if self.output > OUTPUT_LIMIT {
            past(self.output_text(), "100 GB")
        } else {
            Ok(())
        }
    }

    /// Asks the system for the memory without touching it, since a failed allocation would abort.
    pub fn check_memory_exists(self) -> Result<(), Error> {
        if self.memory <= MODEST_MEMORY {
            return Ok(());
        }
        let mut probe: Vec<u8> = Vec::new();
        let granted = probe.try_reserve_exact(self.memory as usize);
        std::hint::black_box(&probe);
        granted.map_err(|_| Error::OutOfMemory { estimate: self.memory_text() })
    }

    fn work_text(self) -> String {
        const UNITS: [Unit; 7] = [
            Unit("microseconds", 1e3),
            Unit("milliseconds", 1e6),
            Unit("seconds", 1e9),
            Unit("minutes", 60e9),
            Unit("hours", 3_600e9),
            Unit("days", 86_400e9),
            Unit("years", 31_557_600e9),
        ];
        format!("about {} of work", in_units(self.nanos, &UNITS))
    }

    fn memory_text(self) -> String {
        format!("about {} of memory", in_units(self.memory + BASE_MEMORY, &BYTE_UNITS))
    }

    fn output_text(self) -> String {
        format!("about {} of output", in_units(self.output, &BYTE_UNITS))
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            nanos: self.nanos + other.nanos,
            memory: self.memory + other.memory,
            output: self.output + other.output,
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), Add::add)
    }
}

/// The whole cost of a question, and the method that takes most of it.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// None where nothing needs counting.
    pub method: Option<Method>,
    pub cost: Cost,
}

impl fmt::Display for Estimate {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            out,
            "method: {}",
            self.method.map_or("none, as the answer needs no counting", Method::name)
        )?;
        write!(
            out,
            "estimate: {}, {}, {}",
            self.cost.work_text(),
            self.cost.memory_text(),
            self.cost.output_text()
        )
    }
}

/// A name, and how many of the smallest amount it stands for.
struct Unit(&'static str, f64);

const BYTE_UNITS: [Unit; 5] =
    [Unit("bytes", 1.0), Unit("kB", 1e3), Unit("MB", 1e6), Unit("GB", 1e9), Unit("TB", 1e12)];

fn in_units(amount: f64, units: &[Unit]) -> String {
    let Unit(name, size) = units.iter().rfind(|Unit(_, size)| amount >= 2.0 * size).unwrap_or(&units[0]);
    match amount / size {
        few @ ..10.0 => format!("{few:.1} {name}"),
        some @ ..1e4 => format!("{some:.0} {name}"),
        many => format!("{many:.0e} {name}"),
    }
}
