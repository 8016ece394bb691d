//! The mean or the variance alone, without the distribution.

use super::{Answer, Form, Planned, Prepared, Quantity, Query};
use crate::core::arith::Ratio;
use crate::core::error::Error;
use crate::core::odds::Moment;

/// Work this short is done during planning: for a file of many rolls, storing the plans would cost more.
const AT_ONCE_NANOS: f64 = 50e3;

impl Query<'_> {
    /// The mean of the sum. It comes from formulas where the dice have them, so it may succeed where
    /// [`Self::stats`] is past the limits. It fails with [`Error::Undecided`] if no exact fraction is found, as
    /// for some keeps of exploding dice.
    ///
    /// ```
    /// use dice_sum::{Dice, Query};
    ///
    /// let dice: Dice = "((((d4)d6)d8)d12)d20".parse()?;
    /// assert_eq!(Query::new(&dice).mean()?.to_string(), "85995/32");
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn mean(&self) -> Result<Ratio, Error> {
        self.moment(Moment::Mean)
    }

    /// The variance of the sum, found as [`Self::mean`] is.
    ///
    /// ```
    /// use dice_sum::{Dice, Query};
    ///
    /// assert_eq!(Query::new(&"d6!".parse::<Dice>()?).variance()?.to_string(), "266/25");
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn variance(&self) -> Result<Ratio, Error> {
        self.moment(Moment::Variance)
    }

    fn moment(&self, moment: Moment) -> Result<Ratio, Error> {
        self.plan_moment(moment, Form::Fraction)?.run()?.ratio()
    }

    /// Plans the mean or the variance, to be given in `form`: any but a count. A decimal needs no exact fraction.
    ///
    /// ```
    /// use dice_sum::{Dice, Form, Modulus, Moment, Query};
    ///
    /// let die = Dice::new(1, 6)?;
    /// let query = Query::new(&die).modulus(Modulus::new(998_244_353)?);
    /// assert_eq!(query.plan_moment(Moment::Mean, Form::Residue)?.run()?.residue()?, 499_122_180);
    ///
    /// let best: Dice = "2d6!!kh1".parse()?;
    /// let mean = Query::new(&best).plan_moment(Moment::Mean, Form::Places(2))?.run()?;
    /// assert_eq!(mean.text(Form::Places(2))?, "5.80");
    /// # Ok::<(), dice_sum::Error>(())
    /// ```
    pub fn plan_moment(&self, moment: Moment, form: Form) -> Result<Planned<Answer>, Error> {
        self.planned(|query, budget| {
            let answer = Answer::wrapping(budget, &[form]);
            Ok(query.prepare_moment(moment, form)?.map_ok(answer))
        })
    }

    fn prepare_moment(&self, moment: Moment, form: Form) -> Result<Prepared<Quantity>, Error> {
        if form == Form::Count {
            return Err(Error::NotPlanned);
        }
        let odds = self.odds(&[form])?;
        let plan = odds.moment(moment, form)?.try_map(move |found| found.under(odds.modulus));
        if plan.cost.nanos > AT_ONCE_NANOS {
            return Ok(plan);
        }
        let (cost, kernel) = (plan.cost, plan.kernel);
        Ok(Prepared::ready(plan.finish()?).plus(cost).by(kernel))
    }
}
