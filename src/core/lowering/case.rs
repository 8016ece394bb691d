//! Lowers a `case` or an `if`: a mixture whose decider is the section that the subject lands in.

use super::mixture::Outlook;
use super::{Lowered, Lowering, fault};
use crate::core::arith::{Arithmetic, Weights};
use crate::core::cost::Cost;
use crate::core::error::Error;
use crate::core::facts::Extent;
use crate::core::model::Run;
use crate::core::table::merge::Merger;
use crate::core::table::{Apply, Describe, Job, Price, Shape, Size, Table, operands, weight_of};
use crate::core::tree::{Case, Keys, Number, Site};

/// The time to find the runs of one section.
const SECTION_NANOS: f64 = 60.0;

/// Replaces each value by the number of its section. Fails if a known value has no branch.
struct Sectioned {
    keys: Keys,
    site: Site,
}

impl Lowering {
    /// `node` is the whole.
    pub(super) fn branches(&self, node: &Number, case: &Case) -> Result<Lowered, Error> {
        let section = self.section(case)?;
        let shape = section.shape();
        if let Some(only) = shape.hull.value() {
            let Some(branch) = case.branch(only as usize) else {
                // Making the table fails for any known roll. The search for faults has the doubtful ones.
                self.step(section)?.in_floats(Extent::ALL, self.budget())?;
                return Ok(Lowered::unknown(Extent::ALL));
            };
            return Ok(self.lower(branch)?.beside(section));
        } else if section.is_unknown() {
            return Ok(Lowered::unknown(Extent::ALL));
        }
        // An error in a branch is reported only if the branch can be taken.
        let lowest = shape.hull.low;
        let branch = |section| case.branch(section as usize).map(|branch| self.lower(branch));
        let branches: Vec<_> = shape.hull.sums().map(branch).collect();
        let hulls = branches.iter().flatten().map(|branch| Some(branch.as_ref().ok()?.shape().hull));
        let hulls: Option<Vec<Extent>> = hulls.collect();
        let hull =
            hulls.filter(|_| shape.doubt.is_none()).and_then(|hulls| hulls.into_iter().reduce(Extent::hull));
        let hull = hull.unwrap_or_else(|| self.facts(node).extent);
        let outlook = Outlook { hull, nodes: 0, most_samples: branches.len(), doubtful: None };
        self.mix(section, outlook, move |_, section| {
            let branch = section.value().and_then(|section| branches[(section - lowest) as usize].clone());
            branch.unwrap_or_else(|| Ok(Lowered::unknown(hull)))
        })
    }

    /// The number of the section that the subject of `case` lands in.
    pub(super) fn section(&self, case: &Case) -> Result<Lowered, Error> {
        let (subject, keys) = (self.lower(&case.subject)?, &case.keys);
        let values = subject.shape().hull;
        let sections = keys.sections_of(values.sums());
        let has_branch = |section| keys.branch(section).is_some();
        let is_own_section =
            |value: i128| keys.section_of(value) as i128 == value && has_branch(value as usize);
        if values.len() <= 2.0 && values.sums().all(is_own_section) {
            return Ok(subject);
        } else if sections.start() == sections.end() && has_branch(*sections.start()) {
            return Ok(Lowered::Number(*sections.start() as i128).beside(subject));
        } else if let Lowered::Number(value) = subject {
            return Err(no_branch(case.site, value));
        }
        let sectioned = Sectioned { keys: keys.clone(), site: case.site };
        self.operation(sectioned, vec![self.step(subject)?]).map(Lowered::Table)
    }
}

pub fn no_branch(site: Site, value: i128) -> Error {
    fault(site, &format!("this case has no branch for {value}; add that key, or else"))
}

impl Sectioned {
    fn sections(&self, values: Extent) -> Extent {
        let (first, last) = self.keys.sections_of(values.sums()).into_inner();
        Extent::new(first as i128, last as i128)
    }
}

impl Describe for Sectioned {
    fn shape(&self, inputs: &[Size]) -> Shape {
        inputs[0].shape.map(|values| self.sections(values))
    }

    fn price(&self, inputs: &[Size], sections: Extent, arithmetic: Arithmetic) -> Price {
        let (Size { runs, words, .. }, values) = (inputs[0], sections.len().min(inputs[0].values));
        let work = Cost::time(sections.len() * SECTION_NANOS + runs * arithmetic.addition(words));
        Price { values, runs: values, words, work, ..Price::default() }
    }

    fn samples(&self, inputs: &[Size]) -> Vec<i64> {
        let sections =
            inputs[0].shape.known.into_iter().flat_map(|known| self.keys.sections_of(known.sums()));
        sections
            .filter(|&section| self.keys.branch(section).is_some())
            .map(|section| section as i64)
            .collect()
    }
}

impl<W: Weights> Apply<W> for Sectioned {
    fn apply(&self, inputs: Vec<Table<W>>, job: &Job<W>) -> Result<Table<W>, Error> {
        let ([subject], mut sections) = (operands(inputs), Merger::new(job.ring));
        for section in subject.known().into_iter().flat_map(|known| self.keys.sections_of(known.sums())) {
            let key = Extent::from(self.keys.values(section));
            let runs: Vec<_> = subject.within(key).collect();
            if let ([run, ..], None) = (&runs[..], self.keys.branch(section)) {
                return Err(no_branch(self.site, run.first.into()));
            }
            sections.add(Run::at(section as i64, weight_of(job.ring, &runs)));
        }
        Ok(job.table(sections.finish(), subject.doubtful(), subject.total))
    }
}
