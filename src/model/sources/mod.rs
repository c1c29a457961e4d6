//! Where the code behind a criterion is. These are queries that `check` never makes, and what they
//! find is no proof.

use serde::Serialize;

use super::{Criterion, Model};
use crate::code::Test;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Source {
    pub path: String,
    pub line: u32,
    /// The definition there, such as `Client.upload`.
    pub name: Option<String>,
    pub via: SourceVia,
}

/// How a source location was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SourceVia {
    Mention,
    Citation,
    /// The criterion names the definition.
    Name,
    /// One of its tests uses the definition.
    Test,
}

/// What the queries have worked out so far.
#[derive(Default)]
pub(super) struct Sources {}

impl Model {
    /// The source locations of each criterion.
    pub fn sources_of(&self, criteria: &[Criterion]) -> Vec<Vec<Source>> {
        let mut all = Vec::new();
        for criterion in criteria {
            let links = criterion.evidence().sources.iter();
            all.push(
                links
                    .map(|link| Source {
                        path: link.path.clone(),
                        line: link.line,
                        name: None,
                        via: link.via,
                    })
                    .collect(),
            );
        }
        all
    }

    /// The definitions that a test uses, outside test code.
    pub fn used_by_test(&self, _path: &str, _test: &Test) -> Vec<Source> {
        Vec::new()
    }
}

impl Criterion<'_> {
    pub fn sources(self) -> Vec<Source> {
        self.model.sources_of(&[self]).concat()
    }
}
