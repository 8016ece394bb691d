//! The range of sums of random trees, against the oracle's distribution.

use dice_sum::Dice;

use super::trees::{Explosions, Grower};

/// The oracle follows an open end until its rolls are far rarer than this.
const RARE: f64 = 1e-9;

#[test]
fn the_range_of_sums_is_that_of_the_oracle() {
    let (mut reached, mut open) = (0, 0);
    for seed in 0..3000u64 {
        let explosions = if seed % 5 == 0 { Explosions::Any } else { Explosions::None };
        let mut grower = Grower::new(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), explosions);
        let tree =
            if seed % 7 == 0 { grower.pool_tree(seed % 5 == 1) } else { grower.tree((seed % 3) as u32) };
        let (Ok(dice), Ok(chances)) = (tree.text.parse::<Dice>(), tree.chances()) else { continue };
        let (sums, text) = (dice.sums(), &tree.text);
        let furthest = [chances.first_key_value().unwrap(), chances.last_key_value().unwrap()];
        for (end, (&sum, &chance)) in [*sums.start(), *sums.end()].into_iter().zip(furthest) {
            assert!(sums.contains(&sum.into()), "{text} makes {sum}, outside {sums:?}");
            // An end of an exploding roll may be unproved, and then too wide.
            if explosions == Explosions::None {
                assert!(end == sum.into() || chance < RARE, "{text} ends at {sum}, not {end}");
            }
            reached += u32::from(end == sum.into());
            open += u32::from(chance < RARE && [i128::MIN, i128::MAX].contains(&end));
        }
    }
    assert!(reached > 2000 && open > 50, "only {reached} ends were reached, and {open} open");
}
