//! Caches explored loops, so that the levels and the facts of one question share their chains.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use super::ExploredLoop;
use crate::core::lowering::Depth;
use crate::core::table::Observed;
use crate::core::tree::Number;

/// The most memory in all cached chains, and what each takes beyond its states and moves.
const MOST_KEPT_BYTES: f64 = 300e6;
const CHAIN_BYTES: f64 = 10e3;

/// A cache of the chains that one question has explored.
#[derive(Default)]
pub struct Chains(Mutex<CachedChains>);

#[derive(Default)]
struct CachedChains {
    chains: HashMap<LoopKey, Vec<Arc<ExploredLoop>>>,
    /// The total size of the chains, which `MOST_KEPT_BYTES` limits.
    bytes: f64,
}

/// A loop, and the values of the outer names that it uses.
type LoopKey = (Number, Vec<Observed>);

impl Chains {
    /// A cached chain for `key` at `depth`. A chain that has no doubt serves every depth.
    pub(super) fn find(&self, key: &LoopKey, depth: Depth) -> Option<Arc<ExploredLoop>> {
        let serves =
            |explored: &&Arc<ExploredLoop>| explored.depth == depth || explored.chain.outline.doubt.is_none();
        self.kept().chains.get(key)?.iter().find(serves).cloned()
    }

    /// The least time that any cached chain of this loop took to explore.
    pub(super) fn least_nanos(&self, key: &LoopKey) -> Option<f64> {
        self.kept().chains.get(key)?.iter().map(|explored| explored.nanos).reduce(f64::min)
    }

    /// Adds a chain to the cache, which is emptied first if it would overflow.
    pub(super) fn keep(&self, key: LoopKey, explored: ExploredLoop) -> Arc<ExploredLoop> {
        let (mut kept, bytes) =
            (self.kept(), explored.chain.outline.work.bytes + explored.records.bytes() + CHAIN_BYTES);
        if kept.bytes + bytes > MOST_KEPT_BYTES {
            *kept = CachedChains::default();
        }
        kept.bytes += bytes;
        kept.chains.entry(key).or_default().push_mut(Arc::new(explored)).clone()
    }

    fn kept(&self) -> MutexGuard<'_, CachedChains> {
        self.0.lock().expect("nothing panics under this lock")
    }
}
