//! Every kernel. Those that win on small questions stand first, as a cheap plan ends the search.

use crate::core::arith::natural::Natural;
use crate::core::cost::{Label, Plan};
use crate::core::kernel::{self, Task, inclusion_exclusion, keep, recurrence};
use crate::core::method::Method::{
    self, Auto, Convolution, InclusionExclusion, Recurrence, Rolling, SlidingWindow,
};
use crate::core::stream::Counts;

pub struct Kernel<T> {
    pub label: Label,
    pub plan: fn(&Task) -> Option<Plan<T>>,
}

const fn kernel<T>(name: &'static str, method: Method, plan: fn(&Task) -> Option<Plan<T>>) -> Kernel<T> {
    Kernel { label: Label { name, method }, plan }
}

/// The kernels that sum a window directly.
pub const SUMMING: &[Kernel<Natural>] = &[
    kernel("modular inclusion-exclusion", InclusionExclusion, inclusion_exclusion::modular::plan),
    kernel("inclusion-exclusion afresh", InclusionExclusion, inclusion_exclusion::afresh::plan),
    kernel("inclusion-exclusion by splitting", InclusionExclusion, inclusion_exclusion::splitting::plan),
];

/// The kernels that give a window's counts one by one.
pub const STREAMING: &[Kernel<Counts>] = &[
    kernel("modular recurrence", Recurrence, recurrence::modular::plan),
    kernel("recurrence on limbs", Recurrence, recurrence::limbs::plan),
    kernel("returning recurrence", Recurrence, recurrence::limbs::plan_returning),
    kernel("sparse recurrence", Recurrence, recurrence::sparse::plan),
    kernel("sparse keep", Auto, keep::sparse::plan),
    kernel("sparse product", Auto, kernel::sparse_product::plan),
    kernel("sliding window", SlidingWindow, kernel::sliding_window::plan),
    kernel("rolling array", Rolling, kernel::rolling::plan),
    kernel("convolution", Convolution, kernel::convolution::plan),
];
