//! The smallest most likely index, where it is known without the counts.

use crate::core::model::Model;

pub fn by_formula(model: &Model) -> Option<u128> {
    let span = model.span();
    let pools = || model.pools().iter().filter(|pool| pool.step > 0);
    let Some(widest) = pools().max_by_key(|pool| pool.die.highest()) else { return Some(0) };
    // Fair dice rise strictly to the middle, unless one die outreaches all the others together: then
    // the counts are flat from where the others' sums end.
    if pools().all(|pool| pool.is_fair() && pool.step == 1) {
        return Some((span - widest.die.highest() as u128).min(span / 2));
    }
    None
}
