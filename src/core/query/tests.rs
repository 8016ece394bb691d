//! The searches must find what a walk through all the counts finds. Small dice would never reach them.

use num_bigint::BigUint;

use super::distribution::Distribution;
use super::{Query, mode};
use crate::core::arith::rounding::Scaled;
use crate::core::dice::Dice;
use crate::core::model::Window;
use crate::core::progress::Progress;

/// With the count at each index.
fn walked(text: &str) -> (Distribution, Vec<BigUint>) {
    let dice: Dice = text.parse().unwrap();
    let (query, model) = (Query::new(&dice), dice.model());
    let mut counts = vec![BigUint::ZERO; model.span() as usize + 1];
    for row in query.rows(..).unwrap() {
        counts[model.window(row.sum..=row.sum).unwrap().first as usize] = row.count.0.view().to_biguint();
    }
    let Ok(super::Subject::Finite(distribution)) = query.subject(&[]) else { panic!("{dice} is finite") };
    (distribution, counts)
}

/// Has the chances come as bounds wherever those are the cheaper for one more window.
fn plan_a_contour(distribution: &Distribution) {
    let rival = crate::core::cost::Cost::time(1e9);
    distribution.price_bounds(Window::at(distribution.model().span() / 2), 6, rival);
}

#[test]
fn searches_find_each_percentile() {
    for text in
        ["d7", "3d6", "2d{0,1,50}", "5d8kh2", "601d6", "400d100cs=1", "300d6ro1-200d4", "60d2+100*5d2"]
    {
        let (distribution, counts) = walked(text);
        plan_a_contour(&distribution);
        let total: BigUint = counts.iter().sum();
        for millionths in [1u32, 999, 50_000, 125_000, 250_000, 500_000, 975_000, 999_999] {
            let mut running = BigUint::ZERO;
            let expected = counts.iter().position(|count| {
                running += count;
                &running * 1_000_000u32 >= &total * millionths
            });
            let search =
                distribution.percentiles_by_search([Scaled { exponent: -6, ..Scaled::new(millionths, 1) }]);
            let [found] = search.run(Progress::default()).unwrap();
            assert_eq!(Some(found as usize), expected, "{text} at {millionths}");
        }
    }
}

#[test]
fn formulas_and_searches_find_the_smallest_mode() {
    let by_formula =
        ["29d10cs>=8", "30d10cs>=8", "5d9cs=1", "d20ro1", "d20ro>=9", "d50+4d6kh3", "d50ro<=9+3*d4"];
    let by_search = [
        "2d30kh1",
        "3d30kl1",
        "2d{1..9,1..6,1,2}kh1",
        "2d{1..9,4..9,8,9}kl1",
        "2d40ro1",
        "301d{1,2,2,3,3,4}",
        "599d10cs>=8+400d20cs>=15",
        "500d10cs>=8+300d6",
        "d30ro1+d25+2d3",
    ];
    for text in by_formula.into_iter().chain(by_search) {
        let (distribution, counts) = walked(text);
        plan_a_contour(&distribution);
        let expected = counts.iter().max().and_then(|most| counts.iter().position(|count| count == most));
        let found = if by_formula.contains(&text) {
            mode::by_formula(distribution.model())
        } else {
            distribution.mode_by_search().and_then(|search| search.run(Progress::default()).ok())
        };
        assert_eq!(found.map(|index| index as usize), expected, "{text}");
    }
    for text in ["9d20ro<=10", "9d{0,1,3}", "9d6+2*9d6"] {
        assert!(walked(text).0.mode_by_search().is_none(), "{text} may have several peaks");
    }
}
