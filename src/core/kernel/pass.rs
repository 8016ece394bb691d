//! One run of an algorithm over a window, from whichever end was planned.

use super::algorithm::{Algorithm, Task};
use crate::core::arith::modulus::Modulus;
use crate::core::arith::natural::Natural;
use crate::core::arith::tally::Tally;
use crate::core::model::{Model, Window};
use crate::core::progress::Progress;
use crate::core::stream::Cursor;
use crate::core::stream::adapters::Unmirrored;
use crate::core::stream::prefetch::prefetch;

#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub algorithm: Algorithm,
    pub window: Window,
    pub modulus: Option<Modulus>,
    /// Whether the algorithm counts the mirrored dice, and so starts from the highest sum.
    pub mirrored: bool,
    /// Whether it runs on a second thread.
    pub threaded: bool,
}

impl Pass {
    /// The counts in the window, ascending.
    pub fn counts(self, model: &Model, progress: Progress) -> Cursor {
        let as_counted = self.start(model, progress);
        if self.mirrored {
            Cursor::new(Box::new(Unmirrored::new(as_counted, model.span())))
        } else {
            as_counted
        }
    }

    /// The sum of the counts in each of `parts`, which fill the window in ascending order.
    pub fn sums(self, model: &Model, parts: &[Window], mut progress: Progress) -> Vec<Natural> {
        if let Algorithm::InclusionExclusion(method) = self.algorithm {
            let shares = (1..=parts.len()).rev().map(|left| progress.take(1.0 / left as f64));
            return parts.iter().zip(shares).map(|(&part, share)| method.count(part, share)).collect();
        }
        let mut counts = self.start(model, progress);
        let mut sum_up_to = |last: u128| {
            let mut sum = Tally::new(self.modulus);
            while let Some(entry) = counts.next_up_to(last) {
                sum.add(entry.count);
            }
            sum.into_natural()
        };
        if !self.mirrored {
            return parts.iter().map(|part| sum_up_to(part.last)).collect();
        }
        let mut sums: Vec<Natural> =
            parts.iter().rev().map(|part| sum_up_to(part.mirrored(model.span()).last)).collect();
        sums.reverse();
        sums
    }

    /// The counts in the algorithm's own order.
    fn start(self, model: &Model, progress: Progress) -> Cursor {
        let mirror = self.mirrored.then(|| model.mirrored());
        let window = if self.mirrored { self.window.mirrored(model.span()) } else { self.window };
        let model = mirror.as_ref().unwrap_or(model);
        let source = self.algorithm.start(Task { model, window, modulus: self.modulus, progress });
        Cursor::new(if self.threaded { prefetch(source) } else { source })
    }
}
