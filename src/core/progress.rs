//! How long work tells its caller how far it has come.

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

    /// Cuts the first `fraction` off this stretch, and returns it.
    pub fn take(&mut self, fraction: f64) -> Self {
        let taken = Self { length: self.length * fraction.clamp(0.0, 1.0), ..self.clone() };
        self.start += taken.length;
        self.length -= taken.length;
        taken
    }
}
