//! The time, memory and output that some questions may use. All work, including planning, is charged before it
//! runs.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use super::{Cost, Estimate, Limits, Plan, Prepared};
use crate::core::error::Error;
use crate::core::progress::{Progress, Watcher, stoppable};

/// For the progress bar: after a step that no estimate covered, the remaining work is assumed to take this long
/// plus the time already spent.
const UNANNOUNCED_NANOS: f64 = 3e9;
/// Asking the system for memory takes microseconds. So a step quicker than `BRIEF_NANOS` does not ask again
/// until it needs `REGROWTH` times what was last granted.
const BRIEF_NANOS: f64 = 1e6;
const REGROWTH: f64 = 1.05;
/// An estimate of more than this is a [`Notice`].
const NOTABLE_NANOS: f64 = 1e9;

/// Limits on the work of one or more questions, and a way to watch or cancel it; see
/// [`Query::within`](crate::Query::within). Clones are one budget, and may go to other threads.
///
/// The limits apply to [estimates](Estimate), not to a clock, so the same question is always answered or
/// always refused. Each step is estimated before it runs, and time adds up over all questions.
///
/// ```
/// use std::time::Duration;
/// use dice_sum::{Budget, Dice, Error, Query};
///
/// let (dice, budget) = (Dice::new(1_000_000, 6)?, Budget::new().time(Duration::from_millis(50)));
/// let query = Query::new(&dice).within(&budget);
/// assert!(matches!(query.count(3_500_000..), Err(Error::PastLimit { .. })));
/// assert_eq!(query.count(..=1_000_001)?, 1_000_001);
///
/// budget.cancel();
/// assert_eq!(query.count(..=1_000_001), Err(Error::Cancelled));
/// # Ok::<(), dice_sum::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Budget(Arc<Account>);

/// News of the work, for [`Budget::on_notice`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice {
    /// Roughly this fraction of the work is done, from 0 to 1.
    Progress(f64),
    /// Work of over a second, which the first estimate did not cover, is about to start.
    Estimate(Estimate),
    /// This many states of a loop are found so far. Its cost is known only once all are.
    States(usize),
}

#[derive(Default)]
struct Account {
    listener: OnceLock<Box<dyn Fn(Notice) + Send + Sync>>,
    is_cancelled: AtomicBool,
    balance: Mutex<Balance>,
}

#[derive(Default)]
struct Balance {
    limits: Limits,
    spent: Cost,
    /// The nanoseconds spent at which the current allowance ends; see [`Budget::within`].
    deadline: Option<f64>,
    /// The nanoseconds of estimated work that have not been charged yet.
    ahead: f64,
    /// The fraction of the progress bar that has been assigned to steps.
    done: f64,
    /// The bytes that the system last granted.
    granted: f64,
}

impl Budget {
    /// The default limits: 2 GiB of memory, ten minutes of one core, 100 GB of digits, and 4 million states in
    /// a loop.
    pub fn new() -> Self {
        Self::default()
    }

    /// No limits but the memory that the system will give.
    pub fn unlimited() -> Self {
        let budget = Self::new();
        budget.balance().limits = Limits::NONE;
        budget
    }

    /// Sets the limit on time.
    #[must_use]
    pub fn time(self, limit: Duration) -> Self {
        self.balance().limits.nanos = limit.as_nanos() as f64;
        self
    }

    /// Sets the limit on memory.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        self.balance().limits.memory = bytes as f64;
        self
    }

    /// Calls `listen` as the work goes on: often, and perhaps from another thread. Only the first listener of
    /// a budget is kept.
    #[must_use]
    pub fn on_notice(self, listen: impl Fn(Notice) + Send + Sync + 'static) -> Self {
        self.0.listener.get_or_init(|| Box::new(listen));
        self
    }

    /// Makes every present and later question within this budget fail with [`Error::Cancelled`].
    ///
    /// That takes effect between operations, normally within 100 ms. If the program aborts on a panic, as in
    /// WebAssembly, a whole count or table is one operation. The iterators of rows just go on: stop reading
    /// them.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Runs `work` for a caller of the library. If the budget is cancelled, that is the error.
    pub(crate) fn cancellable<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let result = (!self.0.is_cancelled()).then(|| stoppable(self.0.clone(), work)).flatten();
        result.filter(|_| !self.0.is_cancelled()).unwrap_or(Err(Error::Cancelled))
    }

    /// Runs `work` that is only worth doing if it is quick. A step that would take it past `nanos` fails.
    pub(crate) fn within<T>(&self, nanos: f64, work: impl FnOnce() -> T) -> T {
        let mut balance = self.balance();
        let (deadline, outer) = (balance.spent.nanos + nanos, balance.deadline);
        balance.deadline = Some(outer.map_or(deadline, |outer| outer.min(deadline)));
        drop(balance);
        let result = work();
        self.balance().deadline = outer;
        result
    }

    pub(crate) fn notify(&self, notice: Notice) {
        self.0.notify(notice);
    }

    pub(crate) fn limits(&self) -> Limits {
        self.balance().limits
    }

    pub(crate) fn spent(&self) -> Cost {
        self.balance().spent
    }

    /// Checks that `cost` would stay within the limits, without charging it.
    pub(crate) fn admit(&self, cost: Cost) -> Result<(), Error> {
        self.check(&mut self.balance(), cost)
    }

    /// Checks an estimate, and makes sure that the progress bar has room for it.
    pub(crate) fn expect(&self, cost: Cost) -> Result<(), Error> {
        let mut balance = self.balance();
        self.check(&mut balance, cost).map(|()| balance.ahead = balance.ahead.max(cost.nanos))
    }

    /// As [`Self::expect`], for work that has turned out to be needed too. Long work is a notice.
    fn announce(&self, cost: Cost) -> Result<(), Error> {
        self.expect(cost)?;
        if cost.nanos > NOTABLE_NANOS {
            self.notify(Notice::Estimate(cost.into()));
        }
        Ok(())
    }

    /// Checks the cost of some steps, and announces it if it is long and no estimate has covered it.
    pub(crate) fn prepare(&self, cost: Cost) -> Result<(), Error> {
        let is_news = cost.nanos > NOTABLE_NANOS.max(2.0 * self.balance().ahead);
        if is_news { self.announce(cost) } else { self.admit(cost) }
    }

    /// Announces `plan` and runs it.
    pub(crate) fn follow<T: 'static>(&self, plan: Prepared<T>) -> Result<T, Error> {
        self.announce(plan.cost).and_then(|()| plan.finish())
    }

    /// Charges one step, and returns its part of the progress bar.
    pub(crate) fn draw(&self, cost: Cost) -> Result<Progress, Error> {
        if cost.nanos > NOTABLE_NANOS {
            self.prepare(cost)?;
        }
        let mut balance = self.balance();
        self.check(&mut balance, cost)?;
        let rest = if 2.0 * balance.ahead >= cost.nanos {
            balance.ahead.max(cost.nanos).max(1.0)
        } else {
            cost.nanos + balance.spent.nanos + UNANNOUNCED_NANOS
        };
        let start = balance.done;
        let end = start + (1.0 - start) * cost.nanos / rest;
        (balance.spent, balance.ahead, balance.done) =
            (balance.spent.then(cost), balance.ahead - cost.nanos, end);
        drop(balance);
        let progress = Progress::new(self.0.clone()).part(start..end);
        progress.report(0, 1);
        Ok(progress)
    }

    /// Charges a kernel's plan and runs it.
    pub(crate) fn run<T: 'static>(&self, plan: Plan<T>) -> Result<T, Error> {
        self.draw(plan.cost).map(|progress| plan.run(progress))
    }

    /// Wraps a kernel's plan so that it is charged when it runs.
    pub(crate) fn metered<T: 'static>(&self, plan: Plan<T>) -> Prepared<T> {
        let (budget, kernel) = (self.clone(), plan.kernel);
        Plan::new(plan.cost, move |_| budget.run(plan)).by(kernel)
    }

    fn check(&self, balance: &mut Balance, cost: Cost) -> Result<(), Error> {
        let all = Cost { first_memory: cost.first_memory, ..balance.spent.then(cost) };
        if self.0.is_cancelled() {
            return Err(Error::Cancelled);
        } else if balance.deadline.is_some_and(|deadline| all.nanos > deadline) {
            return Err(Error::past_fixed_limit("longer than it is worth", "the time allowed for it"));
        } else if cost.nanos < BRIEF_NANOS && cost.first_memory <= REGROWTH * balance.granted {
            return balance.limits.check(Cost { first_memory: 0.0, ..all });
        }
        balance.limits.check(all).map(|()| balance.granted = cost.first_memory)
    }

    fn balance(&self) -> MutexGuard<'_, Balance> {
        self.0.balance.lock().expect("nothing panics under this lock")
    }
}

impl Account {
    fn notify(&self, notice: Notice) {
        self.listener.get().inspect(|listen| listen(notice));
    }
}

impl Watcher for Account {
    fn report(&self, done: f64) {
        self.notify(Notice::Progress(done));
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Budget").field("spent", &Estimate::from(self.spent())).finish_non_exhaustive()
    }
}
