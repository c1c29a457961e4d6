//! Where the code behind a criterion is. These are queries that `check` never makes, and what they
//! find is no proof.

mod definitions;
mod modules;
mod relevance;

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Criterion, Model, SourceLink};
use crate::code::imports::FileList;
use crate::code::{Outline, Symbol, Test};
use crate::proof::bite::{Bite, mutated_line};
use crate::proof::junit::Outcome;
use crate::text::Text;

use definitions::{Definition, Finder};
pub(super) use modules::ModuleIndex;

/// A filter can select hundreds of tests, and the first few show what they all use.
const MOST_TESTS_READ: usize = 12;
const MOST_USED_DEFINITIONS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Source {
    pub path: String,
    pub line: u32,
    /// The definition there, such as `Client.upload`.
    pub name: Option<String>,
    pub via: SourceVia,
}

/// How a source location was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SourceVia {
    /// Its tests caught a mutation there.
    Bite,
    /// Its tests executed the line.
    Run,
    Mention,
    Citation,
    /// The criterion names the definition.
    Name,
    /// One of its tests uses the definition.
    Test,
    /// It has the words of the criterion. Only a suggestion has such a source.
    Words,
}

impl Model {
    /// The source locations of each criterion: those that `bite` found, those written for it, the
    /// definitions that it names, and those that its tests use.
    pub fn sources_of(&self, criteria: &[Criterion]) -> Vec<Vec<Source>> {
        let finder = self.finder();
        criteria
            .par_iter()
            .map(|&criterion| find_all(&finder, criterion))
            .collect()
    }

    /// The definitions that a test uses, outside test code.
    pub fn used_by_test(&self, path: &str, test: &Test) -> Vec<Source> {
        let used = self.finder().used_by(path, test);
        used.iter()
            .map(|definition| Source::of(definition, SourceVia::Test))
            .collect()
    }

    /// The files that import one of `changed`, directly or through others.
    pub fn importers(&self, changed: &[String]) -> FxHashSet<String> {
        self.finder()
            .modules
            .importers(&self.snapshot.files, changed)
    }

    /// The files of the repository that a file imports, or that are loaded with it.
    pub fn loaded_by(&self, path: &str) -> Vec<FileList> {
        self.finder().modules.loads(&self.snapshot.files, path)
    }

    /// The files outside test code that may define a name.
    pub fn declarers(&self, name: &str) -> &[String] {
        self.finder().modules.declarers(name)
    }

    pub fn is_product_code(&self, path: &str) -> bool {
        self.finder().modules.is_product_code(path)
    }

    fn finder(&self) -> Finder<'_> {
        let cell = &self.modules;
        let modules = cell.get().unwrap_or_else(|| {
            // Building uses the thread pool, so it must not run while the cell is locked.
            let built = ModuleIndex::build(&self.snapshot, &self.config);
            cell.get_or_init(|| built)
        });
        Finder {
            model: self,
            modules,
        }
    }
}

impl Criterion<'_> {
    pub fn sources(self) -> Vec<Source> {
        find_all(&self.model.finder(), self)
    }

    /// The definitions that its own words name.
    pub fn named_definitions(self) -> Vec<Source> {
        let finder = self.model.finder();
        let snippets = self.written().offer.snippets.iter();
        let found = snippets.filter_map(|snippet| finder.named(&snippet.code));
        found.map(|it| Source::of(&it, SourceVia::Name)).collect()
    }
}

impl SourceVia {
    /// What a run showed of the line, if it was found by one.
    pub fn evidence(self) -> Option<&'static str> {
        match self {
            Self::Bite => Some("bitten"),
            Self::Run => Some("executed"),
            _ => None,
        }
    }
}

impl Source {
    /// Adds it, unless the list has a place in the same definition.
    pub fn add_to(self, sources: &mut Vec<Self>) {
        if !sources
            .iter()
            .any(|known| known.path == self.path && known.name == self.name)
        {
            sources.push(self);
        }
    }

    fn of(definition: &Definition, via: SourceVia) -> Self {
        let name = Some(definition.names.join("."));
        Self {
            path: definition.path.clone(),
            line: definition.line,
            name,
            via,
        }
    }

    /// A line that a comment, the document or `bite` gave, named after the definition that holds it.
    fn written(model: &Model, path: &str, line: u32, via: SourceVia) -> Self {
        let outline = model.code.suite.outline(path);
        let innermost = symbols_around(model, &outline, path, line).pop();
        Self {
            path: path.to_owned(),
            line,
            name: innermost.map(|symbol| symbol.names.join(".")),
            via,
        }
    }
}

fn find_all(finder: &Finder, criterion: Criterion) -> Vec<Source> {
    let mut lines = bitten_lines(criterion);
    for link in &criterion.evidence().sources {
        if !is_in_test_code(finder, link) {
            lines.push((&link.path, link.line, link.via));
        }
    }
    let mut seen = FxHashSet::default();
    lines.retain(|&(path, line, _)| seen.insert((path, line)));
    let written = |(path, line, via)| Source::written(finder.model, path, line, via);
    let mut sources: Vec<Source> = lines.into_iter().map(written).collect();
    let mut found = criterion.named_definitions();
    for definition in most_telling(finder, criterion) {
        found.push(Source::of(&definition, SourceVia::Test));
    }
    for source in found {
        source.add_to(&mut sources);
    }
    sources
}

fn is_in_test_code(finder: &Finder, link: &SourceLink) -> bool {
    if finder.modules.is_test_code(&link.path) {
        return true;
    }
    let outline = finder.model.code.suite.outline(&link.path);
    let around = symbols_around(finder.model, &outline, &link.path, link.line);
    around.iter().any(|symbol| outline.is_test_code(symbol))
}

/// The definitions that hold a line, the outermost first.
fn symbols_around<'o>(
    model: &Model,
    outline: &'o Outline,
    path: &str,
    line: u32,
) -> Vec<&'o Symbol> {
    let text = model.snapshot.text(path).unwrap_or_default();
    let at = text.line_span(line).end.saturating_sub(1);
    Vec::from_iter(outline.symbols.iter().filter(|it| it.span.contains(&at)))
}

/// Of the definitions that its tests use: first those whose names share its words, then functions
/// before types, then those that more of the tests use.
fn most_telling(finder: &Finder, criterion: Criterion) -> Vec<Definition> {
    let mut uses: Vec<(Definition, usize)> = Vec::new();
    let tests = criterion.tests_by_relevance().into_iter();
    for linked in tests
        .filter(|it| it.weakness().is_none())
        .take(MOST_TESTS_READ)
    {
        for definition in finder.used_by(&linked.path, &linked.test) {
            match uses.iter_mut().find(|(known, _)| *known == definition) {
                Some((_, count)) => *count += 1,
                None => uses.push((definition, 1)),
            }
        }
    }
    let text = criterion.written().text.to_lowercase();
    uses.sort_by_cached_key(|(definition, count)| {
        Reverse((
            words_shared(definition, &text),
            definition.is_function,
            *count,
        ))
    });
    uses.truncate(MOST_USED_DEFINITIONS);
    uses.into_iter().map(|(definition, _)| definition).collect()
}

fn words_shared(definition: &Definition, lowercase_text: &str) -> usize {
    let own = definition.names.last().map_or("", String::as_str);
    let words = crate::text::pattern!("[A-Z]?[a-z]{3,}").find_iter(own);
    words
        .filter(|word| lowercase_text.contains(&word.as_str().to_lowercase()))
        .count()
}

const MOST_EXECUTED: usize = 5;

/// Where a mutation was caught, and then the most telling lines that its tests executed.
fn bitten_lines(criterion: Criterion<'_>) -> Vec<(&str, u32, SourceVia)> {
    let snapshot = &criterion.model.snapshot;
    let evidence = criterion.evidence();
    let mut lines = Vec::new();
    let declared = &criterion.written().offer.mutations;
    for (mutation, result) in declared.iter().zip(&evidence.mutations) {
        if *result == Some(Outcome::Passed) {
            let hunks = mutation.hunks.iter();
            let places = hunks.filter_map(|it| mutated_line(snapshot, it));
            lines.extend(places.map(|(path, line)| (path, line, SourceVia::Bite)));
        }
    }
    if let Some(judgement) = &evidence.judgement {
        for bite in judgement.with_outcome(Bite::Caught) {
            lines.push((&bite.path, bite.line, SourceVia::Bite));
        }
        for executed in judgement.executed_lines().iter().take(MOST_EXECUTED) {
            lines.push((&executed.path, executed.line, SourceVia::Run));
        }
    }
    // Reports quote these lines, and a results file may name any path.
    lines.retain(|&(path, line, _)| {
        let has_line = |text: Arc<Text>| (1..=text.line_count()).contains(&line);
        snapshot.files.contains(path) && snapshot.text(path).is_ok_and(has_line)
    });
    lines
}
