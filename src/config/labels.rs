//! The `labels` setting: a project's own words for headings and labels.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::or_default;

/// Words that are read as well as the usual ones, in any letter case.
#[derive(Clone, Debug, Default, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Labels {
    /// Words that stand for "Phase" in a heading such as "Phase 2 — Sync".
    #[serde(deserialize_with = "or_default")]
    pub phase: Vec<String>,
    /// Words that stand for "Depends on".
    #[serde(deserialize_with = "or_default")]
    pub depends: Vec<String>,
    /// Words that stand for "Acceptance criteria".
    #[serde(deserialize_with = "or_default")]
    pub criteria: Vec<String>,
}

impl Labels {
    /// A label with no letter in it, which could match nothing.
    pub(super) fn first_without_letters(&self) -> Option<&String> {
        let mut all = self.phase.iter().chain(&self.depends).chain(&self.criteria);
        all.find(|label| !label.contains(char::is_alphabetic))
    }
}
