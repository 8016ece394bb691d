//! Estimates what each pool of a readout holds part of the way through a sweep, for the sweep's price.

use super::readout::{FaceRule, Part, Readout};
use crate::core::arith::multisets;
use crate::core::facts::lots::Lot;
use crate::core::facts::{Extent, Selected};
use crate::core::model::MAX_NUMBER;

/// The dice of one pool, so far.
#[derive(Clone, Copy)]
pub struct Load {
    /// The most dice.
    pub dice: f64,
    pub faces: Extent,
    /// The number of different faces.
    pub different: f64,
    /// The number of different multisets of faces.
    pub hands: f64,
    /// The length of the range of their total, for one state of the sweep.
    pub span: f64,
    /// The distance between two totals is a multiple of this.
    pub stride: f64,
    /// Whether its dice are as they were rolled.
    pub is_plain: bool,
    /// For an `each`: the number of different results of its rule on one face, and the most that one face adds to
    /// the span.
    results: f64,
    span_of_face: f64,
}

impl Load {
    /// `dice` dice among `different` of these `faces`.
    fn plain(dice: f64, faces: Extent, different: f64) -> Self {
        let (hands, span) = (multisets(dice, different.max(1.0)), dice * (faces.len() - 1.0) + 1.0);
        Self {
            dice,
            faces,
            different,
            hands,
            span,
            stride: 1.0,
            is_plain: true,
            results: 1.0,
            span_of_face: span,
        }
    }

    /// The number of different totals.
    pub fn totals(&self) -> f64 {
        self.hands.min((self.span - 1.0) / self.stride + 1.0)
    }

    /// At most `dice` of its dice.
    pub fn part(self, dice: f64) -> Self {
        let dice = dice.min(self.dice);
        let hands = self.hands.min(multisets(dice, self.different + 1.0));
        Self { dice, hands, span: self.span.min(dice * reach(self.faces) + 1.0), ..self }
    }

    fn beside(self, other: Self) -> Self {
        let faces = self.faces.hull(other.faces);
        Self {
            dice: self.dice + other.dice,
            faces,
            different: faces.len().min(self.different + other.different),
            hands: self.hands * other.hands,
            span: self.span + other.span - 1.0,
            stride: self.stride.min(other.stride),
            is_plain: false,
            ..self
        }
    }

    /// An `each` over the first of `pools`, once all faces are passed.
    ///
    /// For any one of the pools, the faces' widths add up to its dice. So an amount is at most those dice times
    /// the most that a face gives per unit of width, plus what the faces give that do not show there.
    fn of_each(rule: &dyn FaceRule, pools: &[Self]) -> Self {
        let Self { faces, different, .. } = pools[0];
        let showing = different.min(pools[0].dice);
        let mut widths: Vec<Extent> = pools
            .iter()
            .map(|pool| Extent::new(0, (pool.dice as i128).clamp(1, MAX_NUMBER.into())))
            .collect();
        widths[0].low = 1;
        let amounts = |lot: Lot| [lot.count.high as f64, lot.count.high as f64 * reach(lot.faces)];
        let all = rule.bounds(faces, &widths);
        let mut most = amounts(all).map(|amount| amount * showing);
        for (pool, Extent { mut low, high }) in widths.iter().copied().enumerate() {
            let (mut given, mut absent, mut per_die) = (widths.clone(), [0.0; 2], [0.0f64; 2]);
            while low <= high {
                given[pool] = Extent::new(low, high.min(low + low / 4));
                let amounts = amounts(rule.bounds(faces, &given));
                match low {
                    0 => absent = amounts,
                    _ => per_die = [0, 1].map(|which| per_die[which].max(amounts[which] / low as f64)),
                }
                low = given[pool].high + 1;
            }
            most = [0, 1]
                .map(|which| most[which].min(absent[which] * showing + per_die[which] * pools[pool].dice));
        }
        let (one, stride) = (rule.bounds(Extent::at(faces.high), &widths), rule.stride());
        let cases: f64 = widths.iter().map(|width| width.len()).product();
        let values = cases.min((one.faces.len() - 1.0) / stride + 1.0);
        let of_all_faces = values * if rule.uses_the_face() { different } else { 1.0 };
        let results = cases.min(values * all.count.len());
        let each = Self {
            dice: most[0],
            faces: all.faces,
            different: of_all_faces.min((all.faces.len() - 1.0) / stride + 1.0),
            hands: f64::INFINITY,
            span: most[1] + 1.0,
            stride,
            is_plain: false,
            results,
            span_of_face: amounts(all)[1],
        };
        each.so_far(rule, pools, faces)
    }

    /// This `each` over pools that have these loads so far, and in the end all the `faces`.
    fn so_far(self, rule: &dyn FaceRule, pools: &[Self], faces: Extent) -> Self {
        let passed = pools[0].different;
        // The values usually grow with the face.
        let share = if rule.keeps_the_face() { reach(pools[0].faces) / reach(faces).max(1.0) } else { 1.0 };
        let rolls: f64 = pools
            .iter()
            .map(|pool| pool.hands * if pool.is_plain { 1.0 + pool.dice / passed.max(1.0) } else { 1.0 })
            .product();
        let hands = rolls.min((self.results + 1.0).powf(passed));
        let span = (self.span - 1.0).min(self.span_of_face * passed) * share + 1.0;
        Self { hands, span, different: self.different.min(self.results * passed), ..self }.part(self.dice)
    }
}

/// The most that one of `faces` moves a total which has no die otherwise.
fn reach(faces: Extent) -> f64 {
    faces.hull(Extent::at(0)).len() - 1.0
}

/// The load of each part, after `passed` faces that lie in `behind`. `last` holds the loads after all faces, and
/// is empty while those are worked out.
pub fn loads(readout: &Readout, counts: &[u64], behind: Extent, passed: f64, last: &[Load]) -> Vec<Load> {
    let (sizes, mut loads) = (readout.sizes(counts), Vec::<Load>::with_capacity(readout.parts.len()));
    for (index, part) in readout.parts.iter().enumerate() {
        let plain = |dice: f64| Load::plain(dice, behind, passed);
        loads.push(match part {
            Part::Union { kinds, parts } if parts.iter().any(|&part| !loads[part].is_plain) => {
                let own = kinds.iter().map(|&kind| plain(counts[kind] as f64));
                own.chain(parts.iter().map(|&part| loads[part])).reduce(Load::beside).expect("it has a part")
            }
            Part::Kept { of, selected, .. } if !loads[*of].is_plain => match selected {
                Selected::Keep(_, kept) => loads[*of].part(kept.high as f64),
                Selected::Drop { .. } => loads[*of],
            },
            Part::Union { .. } | Part::Kept { .. } => plain(sizes[index].high as f64),
            Part::Each { parts, rule } => {
                let pools: Vec<Load> = parts.iter().map(|&part| loads[part]).collect();
                match last.get(index) {
                    Some(each) => each.so_far(&**rule, &pools, last[parts[0]].faces),
                    None => Load::of_each(&**rule, &pools),
                }
            }
            Part::Pairs([left, right]) => {
                let pairs = Load::plain(loads[*left].dice.min(loads[*right].dice), Extent::new(-1, 1), 3.0);
                Load { is_plain: false, ..pairs }
            }
        });
    }
    loads
}
