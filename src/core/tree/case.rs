//! A choice among branches by the value of a roll.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use super::{Number, Site};

/// Rolls the subject, and then only the branch for its value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Case {
    pub site: Site,
    pub subject: Number,
    pub keys: Keys,
    pub branches: Vec<Number>,
}

/// A partition of the integers into ascending *sections*. Each is one key, or the gap between two.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Keys(Arc<[SectionStart]>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SectionStart {
    first: i128,
    branch: Option<usize>,
}

impl Case {
    /// An `if`. The branches are indexed by the condition's value: 0, then 1.
    pub fn of_condition(condition: Number, branches: [Number; 2]) -> Self {
        static VERDICTS: LazyLock<Keys> =
            LazyLock::new(|| Keys::new([(i128::MIN..=0, 0), (1..=i128::MAX, 1)], None));
        Self { site: Site::default(), subject: condition, keys: VERDICTS.clone(), branches: branches.into() }
    }

    /// The branch for a section, if it has one.
    pub fn branch(&self, section: usize) -> Option<&Number> {
        self.keys.branch(section).map(|branch| &self.branches[branch])
    }

    pub fn map_branches(&self, replace: impl FnMut(&Number) -> Number) -> Self {
        let branches = self.branches.iter().map(replace).collect();
        Self { site: self.site, subject: self.subject.clone(), keys: self.keys.clone(), branches }
    }
}

impl Keys {
    /// Takes ascending, disjoint ranges with their branches, and the branch for all other values.
    pub fn new(
        keys: impl IntoIterator<Item = (RangeInclusive<i128>, usize)>,
        otherwise: Option<usize>,
    ) -> Self {
        let mut sections = vec![SectionStart { first: i128::MIN, branch: otherwise }];
        for (values, branch) in keys {
            sections.pop_if(|gap| gap.first == *values.start());
            sections.push(SectionStart { first: *values.start(), branch: Some(branch) });
            sections
                .extend(values.end().checked_add(1).map(|first| SectionStart { first, branch: otherwise }));
        }
        Self(sections.into())
    }

    #[inline]
    pub fn section_of(&self, value: i128) -> usize {
        self.0.partition_point(|section| section.first <= value) - 1
    }

    /// The sections that hold any of `values`.
    pub fn sections_of(&self, values: RangeInclusive<i128>) -> RangeInclusive<usize> {
        self.section_of(*values.start())..=self.section_of(*values.end())
    }

    pub fn values(&self, section: usize) -> RangeInclusive<i128> {
        self.0[section].first..=self.0.get(section + 1).map_or(i128::MAX, |next| next.first - 1)
    }

    #[inline]
    pub fn branch(&self, section: usize) -> Option<usize> {
        self.0[section].branch
    }
}
