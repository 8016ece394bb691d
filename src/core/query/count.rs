//! One count: the rolls that make a sum, or any sum in a range.

use std::cmp::Ordering;
use std::fmt;
use std::ops::RangeBounds;
use std::sync::Arc;

use super::{Budget, Query};
use crate::core::arith::natural::Natural;
use crate::core::arith::ratio::Ratio;
use crate::core::arith::tally::Tally;
use crate::core::error::Error;
use crate::core::method::Method;
use crate::core::model::Window;
use crate::core::plan::CountPlan;
use crate::core::plan::cost::Cost;
use crate::core::plan::printing::Printing;

/// A number of rolls, of any length. It displays all its digits, in linear time.
///
/// ```
/// use dice_sum::{Dice, Query};
///
/// let count = Query::new(&Dice::new(30, 30)?).count(500..=500)?;
/// assert_eq!(count.to_string(), "1319186227454333254490768998141738589030871");
/// assert_eq!(count.to_u128(), None);
/// # Ok::<(), dice_sum::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Count(pub(crate) Natural);

impl Count {
    /// The count, if it fits. One under a modulus always does.
    pub fn to_u128(&self) -> Option<u128> {
        self.0.view().to_u128()
    }
}

impl Ord for Count {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.view().cmp(&other.0.view())
    }
}

impl PartialOrd for Count {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.view().fmt(formatter)
    }
}

impl fmt::Debug for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Count({self})")
    }
}

impl Query<'_> {
    /// The number of rolls whose sum lies in `sums`; 0 if none can.
    ///
    /// ```
    /// use dice_sum::{Dice, Query};
    ///
    /// let dice = Dice::new(3, 6)?;
    /// assert_eq!(Query::new(&dice).count(10..=10)?.to_u128(), Some(27));
    /// assert_eq!(Query::new(&dice).count(..=12)?.to_u128(), Some(160));
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn count(&self, sums: impl RangeBounds<i128>) -> Result<Count, Error> {
        self.count_window(self.window(sums), self.printing.unwrap_or(Printing::COUNT)).map(Count)
    }

    /// The chance that the sum lies in `sums`.
    ///
    /// ```
    /// use dice_sum::{Dice, Query};
    ///
    /// let attack: Dice = "2d20kh+5".parse()?;
    /// assert_eq!(Query::new(&attack).chance(15..)?.to_string(), "319/400");
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn chance(&self, sums: impl RangeBounds<i128>) -> Result<Ratio, Error> {
        self.exact_planner()?;
        let window = self.window(sums);
        if window == Some(self.dice.model().whole()) && self.method == Method::Auto {
            self.approve([], Cost::default())?;
            return Ok(Ratio::new(1.into(), Arc::default()));
        }
        let count = self.count_window(window, self.printing.unwrap_or(Printing::FRACTION))?;
        let all_rolls = if count.view().is_zero() { Arc::default() } else { self.dice.total().clone() };
        Ok(Ratio::new(count, all_rolls))
    }

    fn count_window(&self, window: Option<Window>, printing: Printing) -> Result<Natural, Error> {
        let planner = self.planner()?;
        let plan = planner.single_count(window);
        let printing = window.map(|window| planner.printing_count(printing, window)).unwrap_or_default();
        let mut budget = self.approve_whole(&plan.passes, plan.cost + printing)?;
        Ok(self.run_count(&plan, &mut budget).into_natural())
    }

    pub(super) fn run_count(&self, plan: &CountPlan, budget: &mut Budget) -> Tally {
        let mut count = Tally::new(self.modulus);
        match self.modulus {
            Some(modulus) if plan.complement => {
                count.add(Natural::from(self.dice.total().reduce(modulus.get())).view())
            }
            None if plan.complement => count.add(self.dice.total().digits()),
            _ => {}
        }
        for planned in &plan.passes {
            let sums =
                planned.pass.sums(self.dice.model(), &[planned.pass.window], budget.take(planned.cost));
            if plan.complement { count.subtract(sums[0].view()) } else { count.add(sums[0].view()) }
        }
        count
    }
}
