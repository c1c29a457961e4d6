//! The tests that documents point to, by a test's name, a file's name or a command, and those that
//! history points to, by the commits in which they arrived.

use std::collections::BTreeMap;

use super::clues::{self, Clues};
use super::corpus::{Corpus, TestId};
use super::timeline::CommitId;
use super::{Knowledge, terms};
use crate::code::Language;
use crate::model::Offered;
use crate::proof::Selection;
use crate::repo::paths;
use crate::text::pattern;

/// A shorter title, such as "is valid", may be quoted for any reason.
const FEWEST_TITLE_WORDS: usize = 3;

/// Some tests that one fact points to, such as those of a file that a task names.
#[derive(Clone)]
pub struct Pointer {
    pub tests: Vec<TestId>,
    /// From 0 to 1.
    pub weight: f32,
    pub reason: String,
}

/// The criterion and each related passage: its text, its weight, and what to call it.
fn texts<'c>(clues: &'c Clues) -> Vec<(&'c str, f32, String)> {
    let mut texts = vec![(clues.text.as_str(), 1.0, "the criterion".to_owned())];
    for related in &clues.related {
        texts.push((related.text(), related.weight, related.label()));
    }
    texts
}

/// The tests whose name, or whose class's name, the criterion or a related passage has.
pub fn named_tests(clues: &Clues, corpus: &Corpus) -> Vec<Pointer> {
    let mut pointers = Vec::new();
    for (text, weight, label) in texts(clues) {
        for (name, tests) in names_in(text, corpus) {
            pointers.push(Pointer {
                tests,
                weight,
                reason: format!("`{name}` is named by {label}"),
            });
        }
    }
    pointers
}

/// Whether they name the test or its test class. Any other group may be named after the function
/// under test, and to mention that says nothing of its tests.
pub fn is_named(test: TestId, clues: &Clues, corpus: &Corpus) -> bool {
    let own_name = corpus.tests[test].test.own_name();
    let mut named = texts(clues)
        .into_iter()
        .flat_map(|it| names_in(it.0, corpus));
    named.any(|(name, tests)| tests.contains(&test) && (name == own_name || name.contains("Test")))
}

/// Each identifier or quoted title in a text that is the name of tests or of their group.
fn names_in<'t>(text: &'t str, corpus: &Corpus) -> Vec<(&'t str, Vec<TestId>)> {
    let quoted = pattern!(r#"`[^`\n]+`|"[^"\n]+""#).find_iter(text);
    let titles = quoted.map(|found| found.as_str().trim_matches(['`', '"']));
    let titles = titles.filter(|title| title.split(' ').count() >= FEWEST_TITLE_WORDS);
    let mut found = Vec::new();
    for name in terms::identifiers(text).chain(titles) {
        let mut tests = corpus.named(name).to_vec();
        tests.retain(|&id| corpus.tests[id].test.names.iter().any(|own| own == name));
        if !tests.is_empty() {
            found.push((name, tests));
        }
    }
    found
}

/// What is named beside the ID of a criterion and of no other, as in a row of a verification table.
#[derive(Default)]
pub struct AuthorsWord {
    pub tests: Vec<TestId>,
    /// By their places in [`Corpus::files`].
    pub files: Vec<usize>,
}

pub fn authors_word(clues: &Clues, corpus: &Corpus) -> AuthorsWord {
    let mut word = AuthorsWord::default();
    for related in clues.related.iter().filter(|it| it.cites_it_alone()) {
        let text = related.text();
        // A row may as well say that the proof is lacking.
        if pattern!(r"(?i)\b(not (satisfied|verified|covered|tested)|(does not|doesn't) (cover|test|prove)|no tests?|untested)\b|\b(?-i:FAILED|MISSING|BLOCKED)\b").is_match(text) {
            continue;
        }
        let named_files = files_in(text, 1.0, "", corpus);
        let firsts = named_files.iter().filter_map(|it| it.tests.first());
        let files: Vec<usize> = firsts.map(|&test| corpus.file_of(test)).collect();
        for (name, mut tests) in names_in(text, corpus) {
            let is_in_named_file = |test: &TestId| files.contains(&corpus.file_of(*test));
            if tests.iter().any(is_in_named_file) {
                tests.retain(is_in_named_file);
            }
            if let [test] = tests[..]
                && corpus.tests[test].test.own_name() == name
            {
                word.tests.push(test);
            }
        }
        word.files.extend(files);
    }
    word
}

/// The tests in, or named after, the files that the criterion or a related passage names.
pub fn named_files(clues: &Clues, corpus: &Corpus) -> Vec<Pointer> {
    let mut pointers = Vec::new();
    for (text, weight, label) in texts(clues) {
        pointers.extend(files_in(text, weight, &label, corpus));
    }
    pointers
}

/// The tests of the files that its phase, plans or tasks name, and that their commands run.
pub fn phase_files(clues: &Clues, corpus: &Corpus) -> Vec<Pointer> {
    let mut pointers = files_in(clues::section(clues.criterion), 1.0, "its section", corpus);
    pointers.extend_from_slice(&clues.companions.files);
    if let Some(phase) = clues.criterion.phase() {
        pointers.push(Pointer {
            tests: selected_by(phase.commands(), corpus),
            weight: 1.0,
            reason: "a command in its phase's plan runs it".to_owned(),
        });
    }
    pointers
}

/// The tests of each file that `text` names. `label` says what the text is.
pub fn files_in(text: &str, weight: f32, label: &str, corpus: &Corpus) -> Vec<Pointer> {
    let mut names: Vec<&str> = terms::file_names(text).collect();
    names.retain(|name| Language::of(name).is_some());
    names.sort_unstable();
    names.dedup();
    let mut pointers = Vec::new();
    for written in names {
        let files = corpus.files_for(written);
        for file in &files {
            let reason = if paths::ends_with(file.path, written) {
                format!("its file is named by {label}")
            } else {
                format!("its file tests {written}, named by {label}")
            };
            pointers.push(Pointer {
                tests: file.tests.clone().collect(),
                weight: weight / files.len() as f32,
                reason,
            });
        }
    }
    pointers
}

fn selected_by(commands: &[Offered], corpus: &Corpus) -> Vec<TestId> {
    let mut tests = Vec::new();
    for selection in commands.iter().flat_map(Offered::test_runs) {
        if let Selection::Tests { found, .. } = selection {
            let known = found.iter().map(|one| corpus.find(&one.path, &one.test));
            tests.extend(known.flatten());
        }
    }
    tests.sort_unstable();
    tests.dedup();
    tests
}

/// A test added within about this many commits of a change to the spec was probably written for it.
const NEARBY_COMMITS: usize = 20;
/// A shorter alias, such as `UI`, is in many subjects by chance.
const FEWEST_ALIAS_CAPITALS: usize = 3;

/// The tests added by the commit that ticked the criterion, or a task that speaks of it.
pub fn added_with_tick(clues: &Clues, known: &Knowledge) -> Vec<Pointer> {
    let mut pointers = Vec::new();
    let criterion = clues.criterion;
    if let Some(commit) = known.timeline.tick(criterion.document(), criterion.line()) {
        pointers.push(added_in(known, commit, 1.0, "which ticked it"));
    }
    for related in &clues.related {
        if let Some(commit) = known.timeline.tick(related.document, related.line()) {
            let clause = format!("which ticked {}", related.place());
            pointers.push(added_in(known, commit, related.weight, &clause));
        }
    }
    pointers
}

/// The tests added by a commit whose message has the criterion's ID.
pub fn added_by_name(clues: &Clues, known: &Knowledge) -> Vec<Pointer> {
    let mut pointers = Vec::new();
    let timeline = &known.timeline;
    let Some(id) = clues.criterion.id() else {
        return pointers;
    };
    let is_shared = clues.criterion.model.with_id(id).len() > 1;
    for &commit in timeline.naming.get(id).into_iter().flatten() {
        if !is_shared || clues.companions.commits.contains_key(&commit) {
            pointers.push(added_in(known, commit, 1.0, &format!("which names {id}")));
        }
    }
    pointers
}

/// The tests added by a commit that changed its spec or plan, or names its spec or phase.
pub fn added_with_spec(clues: &Clues, known: &Knowledge) -> Vec<Pointer> {
    let commits = spec_commits(clues, known).into_iter();
    commits
        .map(|(commit, clause)| added_in(known, commit, 1.0, &clause))
        .collect()
}

/// The tests added a few commits before or after one of its spec's own.
pub fn added_near_spec(clues: &Clues, known: &Knowledge) -> Vec<Pointer> {
    let mut distances: BTreeMap<CommitId, usize> = BTreeMap::new();
    for (own, _) in spec_commits(clues, known) {
        for commit in own.saturating_sub(NEARBY_COMMITS)..own + NEARBY_COMMITS {
            let distance = distances.entry(commit).or_insert(NEARBY_COMMITS);
            *distance = own.abs_diff(commit).min(*distance);
        }
    }
    let mut pointers = Vec::new();
    for (commit, distance) in distances {
        if known.timeline.added.contains_key(&commit) {
            let weight = 1.0 - distance as f32 / NEARBY_COMMITS as f32;
            let clause = "while its spec was worked on";
            pointers.push(added_in(known, commit, weight, clause));
        }
    }
    pointers
}

/// The commits of its spec and phase, each with a clause that says why.
fn spec_commits(clues: &Clues, known: &Knowledge) -> BTreeMap<CommitId, String> {
    let mut commits = clues.companions.commits.clone();
    let alias = clues.criterion.phase().map_or("", |phase| phase.alias());
    if alias.matches(char::is_uppercase).count() >= FEWEST_ALIAS_CAPITALS {
        for commit in known.timeline.with_subject_word(alias) {
            commits.insert(commit, format!("which names {alias}"));
        }
    }
    commits
}

fn added_in(known: &Knowledge, commit: CommitId, weight: f32, clause: &str) -> Pointer {
    let timeline = &known.timeline;
    let id = timeline.log.commits[commit].id.short();
    Pointer {
        tests: timeline.added.get(&commit).cloned().unwrap_or_default(),
        weight,
        reason: format!("added in {id}, {clause}"),
    }
}
