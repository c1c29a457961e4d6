//! The edits that record which tests prove a criterion: a sentence in its document, or a comment
//! above each test.

mod naming;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, bail};
use rustc_hash::FxHashSet;

use crate::code::Test;
use crate::edit::batch::Batch;
use crate::edit::rewrite::Rewrite;
use crate::model::{Criterion, Model, Via, claim_words, symbol_ref_for, wording_without_links};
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
        let FoundTest { path: file, test } = choice.found.clone();
        let criterion = choice.criterion.index;
        if chosen.insert((criterion, file, test.span, test.names)) {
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
        verify(model, &files, destination)?;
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

/// A test by its file and its place among that file's tests, which no link changes.
type TestPlace = (String, Option<usize>);

/// Analyses the repository as it would be after the edits, before any of them is written.
fn verify(model: &Model, files: &[FileLinks], destination: Destination) -> Result<()> {
    let rewrites = files.iter().map(|file| &file.rewrite);
    let after = model.of_other(crate::ops::read_edits(model, rewrites)?.accept()?)?;
    let choices: Vec<&Choice> = files.iter().flat_map(|file| &file.choices).collect();
    let Some(problem) = first_problem(model, &after, &choices, destination) else {
        return Ok(());
    };
    let help = match destination {
        Destination::Document => "write this link by hand, or try --in-test",
        Destination::Test => "leave out --in-test, to write the link in the document",
    };
    bail!("nothing was written, because {problem}\nhelp: {help}")
}

fn first_problem(
    before: &Model,
    after: &Model,
    choices: &[&Choice],
    destination: Destination,
) -> Option<String> {
    let mut by_start: BTreeMap<_, Vec<&Choice>> = BTreeMap::new();
    for &choice in choices {
        let criterion = choice.criterion;
        let start = (criterion.document().index, criterion.written().span.start);
        by_start.entry(start).or_default().push(choice);
    }
    for (was, is) in before.criteria().zip(after.criteria()) {
        let label = was.unique_label();
        if !says_the_same(was, is) {
            return Some(format!("the edit would change what {label} says"));
        }
        // Both models share one configuration, so one waiver has one address.
        if was.waiver().map(std::ptr::from_ref) != is.waiver().map(std::ptr::from_ref) {
            return Some(format!(
                "new lines would move {label}, and a waiver names a criterion by its line; \
                 name it by an ID from `roadmap ids`"
            ));
        }
        let mut needed = linked_tests(was);
        let mut allowed = needed.clone();
        let (doc, span) = (was.document().index, &was.written().span);
        let inside = by_start.range((doc, span.start)..=(doc, span.end));
        for choice in inside.flat_map(|(_, choices)| choices) {
            let is_own = choice.criterion.index == was.index;
            // What is written in a nested criterion is also in the one around it.
            if is_own || (destination == Destination::Document && encloses(was, choice.criterion)) {
                let place = place_of(before, &choice.found.path, &choice.found.test);
                allowed.insert(place.clone());
                if is_own {
                    needed.insert(place);
                }
            }
        }
        let linked = linked_tests(is);
        if let Some(place) = needed.difference(&linked).next() {
            let test = describe(before, place);
            return Some(format!("{label} would not be linked to {test}"));
        }
        if let Some(place) = linked.difference(&allowed).next() {
            let test = describe(before, place);
            return Some(format!("{label} would also be linked to {test}"));
        }
    }
    None
}

fn says_the_same(was: Criterion, is: Criterion) -> bool {
    let old = was.written();
    let new = is.written();
    let has_same_words = old.text == new.text
        || (wording_without_links(&old.text) == wording_without_links(&new.text)
            && claim_words(&old.text) == claim_words(&new.text));
    has_same_words && old.id == new.id && old.claim == new.claim && old.blockers == new.blockers
}

fn encloses(outer: Criterion, inner: Criterion) -> bool {
    outer.document().index == inner.document().index
        && outer.written().span.contains(&inner.written().span.start)
}

fn linked_tests(criterion: Criterion) -> BTreeSet<TestPlace> {
    let tests = criterion.evidence().tests.iter();
    tests
        .map(|it| place_of(criterion.model, &it.path, &it.test))
        .collect()
}

fn place_of(model: &Model, path: &str, test: &Test) -> TestPlace {
    let outline = model.code.suite.outline(path);
    let is_it = |other: &Test| other.line == test.line && other.names == test.names;
    let mut places = outline.places_near(test.own_name()).iter().copied();
    (
        path.to_owned(),
        places.find(|&at| is_it(&outline.tests[at])),
    )
}

fn describe(model: &Model, (path, index): &TestPlace) -> String {
    let outline = model.code.suite.outline(path);
    match index.and_then(|index| outline.tests.get(index)) {
        Some(test) => format!("{path}::{}", test.name()),
        None => format!("a test in {path}"),
    }
}
