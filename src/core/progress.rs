//! How long work tells its caller how far it has come.

use std::ops::Range;
use std::sync::Arc;

/// Receives the finished fraction of the whole work, from 0 to 1.
pub type Callback = Arc<dyn Fn(f64) + Send + Sync>;

/// One stretch of the whole work. The default reports to nobody.
#[derive(Clone, Default)]
pub struct Progress {
    callback: Option<Callback>,
    start: f64,
    length: f64,
}

impl Progress {
    pub fn new(callback: Callback) -> Self {
        Self { callback: Some(callback), start: 0.0, length: 1.0 }
    }

    /// Says that `done` steps of this stretch's `total` are behind.
    pub fn report(&self, done: u128, total: u128) {
        if let Some(callback) = &self.callback {
            callback((self.start + self.length * done as f64 / total.max(1) as f64).min(1.0));
        }
    }

    /// A part of this stretch, in fractions of it.
    pub fn part(&self, fractions: Range<f64>) -> Self {
        let (start, end) = (fractions.start.clamp(0.0, 1.0), fractions.end.clamp(0.0, 1.0));
        Self { start: self.start + self.length * start, length: self.length * (end - start), ..self.clone() }
    }

    /// Cuts the first `fraction` off this stretch, and returns it.
    pub fn take(&mut self, fraction: f64) -> Self {
        let taken = self.part(0.0..fraction);
        *self = self.part(fraction..1.0);
        taken
    }
}
