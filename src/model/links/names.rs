//! Links the tests that an offer names: by a test's own name, or by its file.

use std::collections::BTreeSet;
use std::sync::Arc;

use globset::Glob;
use rayon::prelude::*;

use super::offers::{Beneficiary, OfferSite};
use super::{Evidence, Offered, Via};
use crate::model::{CodeIndex, DocSpan, SourceVia};
use crate::proof::{Command, Emptiness, FoundTest, Nearest, Selection};
use crate::spec::{Offer, Snippet};
use crate::text::words;

/// The parts of a name such as `TestSave.test_conflict` or `tests::saves`.
pub(super) fn parts_of(name: &str) -> Vec<&str> {
    name.split(['.', ':', '#'])
        .filter(|part| !part.is_empty())
        .collect()
}

/// Whether two names agree from their ends, as far as the shorter goes.
pub(super) fn agree_from_the_end(names: &[String], parts: &[&str]) -> bool {
    names
        .iter()
        .rev()
        .zip(parts.iter().rev())
        .all(|(name, part)| name == part)
}

/// A piece of code as the parts of a test's name, if it could be one.
fn test_name(snippet: &Snippet) -> Option<Vec<&str>> {
    let name = snippet.code.split(['(', '[']).next()?;
    if name.contains(|c| !words::is_word_char(c) && !".:#".contains(c)) {
        return None;
    }
    let parts = parts_of(name);
    let own = parts.last()?;
    let reads_like_a_test = name
        .as_bytes()
        .windows(4)
        .any(|it| it.eq_ignore_ascii_case(b"test"))
        || own.matches('_').count() >= 2;
    (own.len() > 4 && (reads_like_a_test || snippet.is_offered)).then_some(parts)
}

/// The names that the source must be searched for, since documents may mean tests by them.
pub fn quoted_test_names<'s>(
    sites: &[OfferSite<'s>],
    is_wanted: impl Fn(&OfferSite<'s>) -> bool + Sync,
) -> Vec<String> {
    let of_criteria = sites
        .par_iter()
        .filter(|site| matches!(site.beneficiary, Beneficiary::Criteria(_)) && is_wanted(site));
    let snippets = of_criteria.flat_map_iter(|site| &site.offer.snippets);
    let names: BTreeSet<&str> = snippets.filter_map(|it| test_name(it)?.pop()).collect();

    names.into_iter().map(str::to_owned).collect()
}

/// Whether a piece of code is one plain name that reads like a test's, and no test has it.
pub fn names_a_missing_test(code: &CodeIndex, snippet: &Snippet) -> bool {
    let name = &snippet.code;
    let reads_like_a_test =
        name.to_lowercase().starts_with("test") || name.matches('_').count() > 2;
    reads_like_a_test
        && test_name(snippet).is_some_and(|parts| parts == [name])
        && code.tests_named(name).is_empty()
}

/// A name links a test only if no other test has it.
pub(super) fn link_test_names(code: &CodeIndex, offer: &Offer, evidence: &mut Evidence) {
    for parts in offer.snippets.iter().filter_map(test_name) {
        let Some(own) = parts.last() else { continue };
        let namesakes = code.tests_named(own).iter();
        let fitting: Vec<&FoundTest> = namesakes
            .filter(|found| agree_from_the_end(&found.test.names, &parts))
            .collect();
        if let [found] = fitting[..] {
            evidence.add_test(&found.path, &found.test, Via::Citation);
        }
    }
}

/// Links the tests that a pattern fits, by their own name or that of a group around them.
pub(super) fn link_patterns(code: &CodeIndex, offer: &Offer, evidence: &mut Evidence) {
    for pattern in &offer.patterns {
        let globs = parts_of(&pattern.name).into_iter().flat_map(Glob::new);
        let parts: Vec<_> = globs.map(|glob| glob.compile_matcher()).collect();
        let fits = |names: &[String]| parts.iter().zip(names).all(|(it, name)| it.is_match(name));
        let mut paths = BTreeSet::new();
        for file in &pattern.files {
            if let [path] = code.snapshot().files.matching(file)[..] {
                paths.insert(path);
            }
        }
        let mut found = Vec::new();
        for path in paths {
            for test in &code.suite.outline(path).tests {
                if !parts.is_empty() && test.names.windows(parts.len()).any(fits) {
                    found.push((path, test.clone()));
                }
            }
        }
        // Where several files have such a name, nothing says which one is meant.
        if found.iter().all(|(path, _)| *path == found[0].0) {
            for (path, test) in &found {
                evidence.add_test(path, test, Via::Citation);
            }
        }
    }
}

/// Links every test of each file that an evidence table offers.
pub(super) fn link_files(code: &CodeIndex, site: &OfferSite, evidence: &mut Evidence) {
    for file in &site.offer.files {
        match code.snapshot().files.matching(&file.code)[..] {
            [] => evidence.commands.push(missing_file(code, site, file)),
            [path] => {
                let outline = code.suite.outline(path);
                if outline.tests.is_empty() {
                    evidence.add_source(path, 1, None, SourceVia::Citation);
                }
                for test in &outline.tests {
                    evidence.add_test(path, test, Via::Citation);
                }
            }
            _ => {}
        }
    }
}

/// A file that is not there is reported like a command that selects nothing.
fn missing_file(code: &CodeIndex, site: &OfferSite, file: &Snippet) -> Offered {
    let emptiness = Emptiness {
        reason: format!("{} does not exist", file.code),
        nearest: Nearest::Nothing,
        missing_file: Some(file.code.clone()),
    };
    let in_submodule = code.suite.in_submodule(&file.code);
    let selection = in_submodule.unwrap_or(Selection::Empty(emptiness));
    Offered {
        spot: DocSpan::new(site.spot.doc, &file.span),
        command: Arc::new(Command {
            text: file.code.clone(),
            invocations: Vec::new(),
        }),
        selections: vec![Some(Arc::new(selection))],
        result: None,
    }
}
