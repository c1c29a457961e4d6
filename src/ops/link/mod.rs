//! The edits that record which tests prove a criterion: a sentence in its document, or a comment
//! above each test.

mod naming;
mod read_back;
mod wording;

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};
use rustc_hash::FxHashSet;

use crate::edit::batch::Batch;
use crate::edit::rewrite::Rewrite;
use crate::model::{Criterion, Model, Via, symbol_ref_for};
use crate::proof::FoundTest;
use crate::spec::Claim;
use crate::suggest::Candidate;

pub use naming::{choices_named, criterion_named, split_test_name};

/// Someone's decision that a test proves a criterion.
#[derive(Clone)]
pub struct Choice<'m> {
    pub criterion: Criterion<'m>,
    pub found: FoundTest,
    /// The reference of the class, `describe` or file that was chosen, if the test is one of its.
    pub group: Option<String>,
}

/// Where links are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Document,
    Test,
}

pub struct Plan<'m> {
    pub files: Vec<FileLinks<'m>>,
    pub already_linked: Vec<Choice<'m>>,
}

/// The links to add to one file.
pub struct FileLinks<'m> {
    pub rewrite: Rewrite,
    pub choices: Vec<Choice<'m>>,
}

impl Plan<'_> {
    pub fn batch<'p>(&'p self, model: &'p Model) -> Batch<'p> {
        Batch::new(&model.snapshot, self.files.iter().map(|file| &file.rewrite))
    }
}

impl<'m> Choice<'m> {
    pub fn suggested(criterion: Criterion<'m>, candidate: &Candidate) -> Self {
        let (path, test) = (candidate.path.clone(), candidate.test.clone());
        Self {
            criterion,
            found: FoundTest { path, test },
            group: None,
        }
    }

    /// What was chosen, as a document names it.
    pub fn symbol_ref(&self) -> String {
        self.group.clone().unwrap_or_else(|| self.test_ref())
    }

    fn test_ref(&self) -> String {
        let code = &self.criterion.model.code;
        symbol_ref_for(code, &self.found.path, &self.found.test)
    }

    /// The warning for a test that proves nothing.
    pub fn warning(&self) -> Option<String> {
        let weakness = self.weakness()?;
        Some(format!(
            "warning: {} {weakness}, so it proves nothing",
            self.test_ref()
        ))
    }

    /// Why the test proves nothing, if that is so.
    pub fn weakness(&self) -> Option<&'static str> {
        self.found.test.weakness()
    }

    fn is_linked(&self, destination: Destination) -> bool {
        self.criterion.evidence().tests.iter().any(|linked| {
            linked.path == self.found.path
                && linked.test.line == self.found.test.line
                && linked.test.names == self.found.test.names
                && (destination == Destination::Document || linked.via.contains(&Via::Mention))
        })
    }
}

/// One choice for each link. The tests of a group have one between them.
pub fn links<'c, 'm>(choices: impl IntoIterator<Item = &'c Choice<'m>>) -> Vec<&'c Choice<'m>> {
    let mut links: Vec<&Choice> = choices.into_iter().collect();
    links.dedup_by(|a, b| {
        a.group.is_some() && a.group == b.group && a.criterion.index == b.criterion.index
    });
    links
}

/// Fails unless the edited files, read again, would link exactly what was chosen.
pub fn plan<'m>(
    model: &'m Model,
    choices: Vec<Choice<'m>>,
    destination: Destination,
) -> Result<Plan<'m>> {
    let mut already_linked = Vec::new();
    let mut by_file: BTreeMap<String, Vec<Choice>> = BTreeMap::new();
    let mut chosen = FxHashSet::default();
    let mut new_groups = FxHashSet::default();
    for choice in choices {
        refuse_unlinkable(choice.criterion)?;
        if choice.is_linked(destination) {
            already_linked.push(choice);
            continue;
        }
        let path = match destination {
            Destination::Document => choice.criterion.document().path(),
            Destination::Test => &choice.found.path,
        };
        let FoundTest { path: file, test } = &choice.found;
        let criterion = choice.criterion.index;
        if chosen.insert((
            criterion,
            file.clone(),
            test.span.clone(),
            test.names.clone(),
        )) {
            new_groups.insert((criterion, choice.group.clone()));
            by_file.entry(path.to_owned()).or_default().push(choice);
        }
    }

    // A group is new if any of its tests is.
    already_linked.retain(|old| {
        old.group.is_none() || !new_groups.contains(&(old.criterion.index, old.group.clone()))
    });

    let mut files = Vec::new();
    for (path, choices) in by_file {
        let text = model
            .snapshot
            .text(&path)
            .map_err(|error| anyhow!("{path} {error}"))?;
        let edits = match destination {
            Destination::Document => wording::sentences(&choices),
            Destination::Test => wording::comments(&text, &choices)?,
        };
        let rewrite = Rewrite { path, text, edits };
        files.push(FileLinks { rewrite, choices });
    }
    if !files.is_empty() {
        read_back::verify(model, &files, destination)?;
    }
    Ok(Plan {
        files,
        already_linked,
    })
}

fn refuse_unlinkable(criterion: Criterion) -> Result<()> {
    let label = criterion.unique_label();
    if criterion.claim() == Claim::Dropped {
        bail!("{label} is dropped, so it needs no test\nhelp: restore it first");
    }
    if criterion.is_external() {
        bail!(
            "{label} is proven in another repository\n\
             help: to link tests here, take `external` off its phase in the configuration"
        );
    }
    Ok(())
}
