//! What is known to bear on one criterion.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Bases, CheckedText};
use crate::code::{Test, is_unread_test_file};
use crate::model::{DocSpan, SourceVia};
use crate::proof::judgement::{Judgement, Verdict};
use crate::proof::junit::Outcome;
use crate::proof::{Command, Selection};
use crate::spec::ids::Mention;

#[derive(Clone, Default)]
pub struct Evidence {
    pub tests: Vec<LinkedTest>,
    pub sources: Vec<SourceLink>,
    /// Where source files name it, each place with its file.
    pub mentions: Vec<(String, Mention)>,
    pub commands: Vec<Offered>,
    pub symbol_refs: Vec<CheckedSymbol>,
    pub texts: Vec<CheckedText>,
    pub bases: Bases,
    pub gaps: Vec<Gap>,
    /// The result of each declared mutation: `Passed` if it was caught.
    pub mutations: Vec<Option<Outcome>>,
    /// What `bite` found out about it.
    pub judgement: Option<Box<Judgement>>,
    /// Whether the results have a verdict from before it was reworded or relinked, and no other.
    pub is_verdict_outdated: bool,
    /// Whether proof is offered in words.
    pub is_stated: bool,
    /// The file that the criterion is about, if its tests were unlinked because that was never here.
    pub absent_subject: Option<String>,
}

/// How a test came to be linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Command,
    Mention,
    Citation,
}

#[derive(Clone)]
pub struct LinkedTest {
    pub path: String,
    pub test: Test,
    pub via: BTreeSet<Via>,
    /// Whether its project runs it only when asked. This is worked out only where there are results.
    pub is_left_out: bool,
    pub result: Option<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceLink {
    pub path: String,
    pub line: u32,
    /// The name of the function there, if it only raises "not implemented".
    pub stub: Option<String>,
    pub via: SourceVia,
}

/// A command, where it is written, and what each of its invocations selects.
#[derive(Clone)]
pub struct Offered {
    pub spot: DocSpan,
    pub command: Arc<Command>,
    /// `None` for an invocation that is no test run.
    pub selections: Vec<Option<Arc<Selection>>>,
    pub result: Option<Outcome>,
}

#[derive(Clone)]
pub struct CheckedSymbol {
    pub spot: DocSpan,
    /// `path::symbol`, as written.
    pub name: String,
    pub state: SymbolState,
}

#[derive(Clone)]
pub enum SymbolState {
    Holds,
    /// The name may be inherited, or set at run time.
    CannotTell,
    Missing {
        nearest: Option<String>,
    },
    Forbidden {
        path: String,
        line: u32,
    },
}

/// A cell that an evidence table marks as missing.
#[derive(Clone)]
pub struct Gap {
    pub spot: DocSpan,
    pub name: String,
}

impl Evidence {
    /// The linked tests that run and can fail.
    pub fn sound_tests(&self) -> impl Iterator<Item = &LinkedTest> {
        self.tests
            .iter()
            .filter(|linked| linked.weakness().is_none())
    }

    /// The sound tests that must pass. One that its project leaves out, and that did not run, is
    /// needed only where all are like that.
    pub fn needed_tests(&self) -> impl Iterator<Item = &LinkedTest> {
        let has_others = self.sound_tests().any(|linked| !linked.is_left_out);
        self.sound_tests().filter(move |linked| {
            let has_run = linked.result.is_some_and(|it| it != Outcome::Skipped);
            !(has_others && linked.is_left_out) || has_run
        })
    }

    pub fn unpassed_tests(&self) -> impl Iterator<Item = &LinkedTest> {
        let needed = self.needed_tests();
        needed.filter(|linked| linked.result != Some(Outcome::Passed))
    }

    pub fn failed_tests(&self) -> impl Iterator<Item = &LinkedTest> {
        (self.tests.iter()).filter(|it| it.result.is_some_and(Outcome::is_bad))
    }

    pub fn failed_commands(&self) -> impl Iterator<Item = &Offered> {
        (self.commands.iter()).filter(|it| it.result.is_some_and(Outcome::is_bad))
    }

    /// Why `bite` reached this verdict, if it did.
    pub fn reason_for(&self, verdict: Verdict) -> Option<&str> {
        let judgement = self.judgement.as_ref()?;
        (judgement.verdict == verdict).then_some(&judgement.reason)
    }

    /// A test file that mentions the criterion, in a language whose tests are not read.
    pub fn unread_test_file(&self) -> Option<&str> {
        let mut sources = self.sources.iter();
        let found =
            sources.find(|it| it.via == SourceVia::Mention && is_unread_test_file(&it.path));
        Some(&found?.path)
    }

    pub(super) fn add_test(&mut self, path: &str, test: &Test, via: Via) {
        // Most criteria have one, and a list would take room for four.
        if self.tests.is_empty() {
            self.tests.reserve_exact(1);
        }
        self.tests.push(LinkedTest {
            path: path.to_owned(),
            test: test.clone(),
            via: [via].into(),
            is_left_out: false,
            result: None,
        });
    }

    pub(super) fn add_source(
        &mut self,
        path: &str,
        line: u32,
        stub: Option<String>,
        via: SourceVia,
    ) {
        self.sources.push(SourceLink {
            path: path.to_owned(),
            line,
            stub,
            via,
        });
    }

    /// Whether [`Self::absorb`] would take nothing from it.
    pub(super) fn is_empty(&self) -> bool {
        self.tests.is_empty()
            && self.sources.is_empty()
            && self.mentions.is_empty()
            && self.commands.is_empty()
            && self.symbol_refs.is_empty()
            && self.gaps.is_empty()
            && !self.is_stated
    }

    pub(super) fn absorb(&mut self, other: Evidence) {
        self.tests.extend(other.tests);
        self.sources.extend(other.sources);
        self.mentions.extend(other.mentions);
        self.commands.extend(other.commands);
        self.symbol_refs.extend(other.symbol_refs);
        self.gaps.extend(other.gaps);
        self.is_stated |= other.is_stated;
    }

    /// Sorts the tests and sources, and merges those that were linked more than once.
    pub(super) fn merge_repeats(&mut self) {
        self.tests.sort_by(|a, b| a.identity().cmp(&b.identity()));
        self.tests.dedup_by(|later, kept| {
            if later.identity() != kept.identity() {
                return false;
            }
            kept.via.append(&mut later.via);
            // A command such as `cargo test -- --ignored` runs what is otherwise skipped.
            if later.test.skip.is_none() {
                kept.test.skip = None;
            }
            true
        });
        self.sources.sort();
        self.sources
            .dedup_by(|later, kept| later.path == kept.path && later.line == kept.line);
    }
}

impl Via {
    pub fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Mention => "mention",
            Self::Citation => "citation",
        }
    }
}

impl LinkedTest {
    fn identity(&self) -> (&str, u32, &[String]) {
        (&self.path, self.test.line, &self.test.names)
    }

    pub fn full_name(&self) -> String {
        format!("{}::{}", self.path, self.test.name())
    }

    pub fn weakness(&self) -> Option<&'static str> {
        self.test.weakness()
    }
}

impl Offered {
    /// Whether it did not run, and no result of a named test can stand in for it.
    pub fn could_not_run(&self) -> bool {
        let mut selections = self.selections.iter().map(Option::as_deref);
        self.result == Some(Outcome::Skipped)
            && !selections.all(|it| matches!(it, Some(Selection::Tests { .. })))
    }

    /// What each of its invocations of a test runner selects.
    pub fn test_runs(&self) -> impl Iterator<Item = &Selection> {
        self.selections.iter().flatten().map(Arc::as_ref)
    }
}
