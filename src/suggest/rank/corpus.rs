//! Every test of the repository, indexed by what it says.

use std::convert::Infallible;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::build_output::written_by_hand;
use super::index::{Bag, Index};
use super::neighbourhood;
use super::terms::{self, Reader, Term};
use crate::code::naming::without_extension;
use crate::code::{Cases, Language, Outline, Test};
use crate::model::{Criterion, Model};
use crate::repo::paths;
use crate::text::{Text, pattern};

/// How far above a test its comment may begin.
const COMMENT_LINES: usize = 30;
/// Low, because a long test usually does check more things.
const BODY_LENGTH_DISCOUNT: f32 = 0.1;

/// A test's place in [`Corpus::tests`].
pub type TestId = usize;

#[derive(Serialize, Deserialize)]
pub struct IndexedTest {
    pub test: Test,
    /// The words of its own name.
    name: Bag,
    /// The words of its docstring's first line.
    summary: Bag,
    /// The words that describe it: its names, its cases and its comment.
    pub description: Bag,
    /// Each two words in a row of its description.
    phrases: Bag,
    /// The words of its description, path and body.
    pub words: Bag,
    pub identifiers: Bag,
}

/// A class, a `describe` or a whole file.
#[derive(Serialize, Deserialize)]
pub struct IndexedGroup {
    /// Empty for a file.
    pub names: Vec<String>,
    pub line: u32,
    /// The words of its own name.
    pub name: Bag,
    /// The words of its name and of its docstring or opening comment.
    pub description: Bag,
}

#[derive(Default, Serialize, Deserialize)]
struct IndexedFile {
    tests: Vec<IndexedTest>,
    groups: Vec<IndexedGroup>,
    words: Bag,
}

pub struct TestFile<'m> {
    pub path: &'m str,
    pub tests: Range<TestId>,
    pub groups: Vec<IndexedGroup>,
}

/// The part of a corpus with which one document's words are compared.
pub struct Neighbourhood {
    pub files: Range<usize>,
    pub tests: Range<TestId>,
}

pub struct Corpus<'m> {
    /// In the order of their paths.
    pub files: Vec<TestFile<'m>>,
    /// In the order of their files.
    pub tests: Vec<IndexedTest>,
    pub by_name: Index,
    pub by_summary: Index,
    pub by_description: Index,
    pub by_phrase: Index,
    pub by_word: Index,
    pub by_identifier: Index,
    /// Its entries are files, and not tests.
    pub files_by_word: Index,
    named: FxHashMap<Term, Vec<TestId>>,
    files_by_subject: FxHashMap<String, Vec<usize>>,
}

impl<'m> Corpus<'m> {
    pub fn read(model: &'m Model) -> Self {
        let indexed: Vec<(&str, IndexedFile)> = written_by_hand(model)
            .into_par_iter()
            .filter_map(|path| Some((path, cached_file(model, path)?)))
            .filter(|(_, file)| !file.tests.is_empty())
            .collect();
        let files_by_word = Index::new(indexed.iter().map(|(_, file)| &file.words));

        let mut files = Vec::new();
        let mut tests = Vec::new();
        for (path, file) in indexed {
            files.push(TestFile {
                path,
                tests: tests.len()..tests.len() + file.tests.len(),
                groups: file.groups,
            });
            tests.extend(file.tests);
        }
        let mut named: FxHashMap<Term, Vec<TestId>> = FxHashMap::default();
        for (id, indexed) in tests.iter().enumerate() {
            for name in &indexed.test.names {
                let namesakes = named.entry(Term::of_identifier(name)).or_default();
                if namesakes.last() != Some(&id) {
                    namesakes.push(id);
                }
            }
        }
        Self {
            by_name: Index::new(tests.iter().map(|test| &test.name)),
            by_summary: Index::new(tests.iter().map(|test| &test.summary)),
            by_description: Index::new(tests.iter().map(|test| &test.description)),
            by_phrase: Index::new(tests.iter().map(|test| &test.phrases)),
            by_word: Index::with_length_discount(
                tests.iter().map(|test| &test.words),
                BODY_LENGTH_DISCOUNT,
            ),
            by_identifier: Index::new(tests.iter().map(|test| &test.identifiers)),
            files_by_word,
            files_by_subject: by_subject(files.iter().map(|file| file.path)),
            named,
            files,
            tests,
        }
    }

    pub fn around(&self, document: &str) -> Neighbourhood {
        let first_test = |file: usize| {
            let file = self.files.get(file);
            file.map_or(self.tests.len(), |it| it.tests.start)
        };
        let tests_in = |files: &Range<usize>| first_test(files.start)..first_test(files.end);
        let files =
            neighbourhood::around(document, &self.files, |it| it.path, |it| tests_in(it).len());
        Neighbourhood {
            tests: tests_in(&files),
            files,
        }
    }

    /// The place in [`Self::files`] of a test's file.
    pub fn file_of(&self, test: TestId) -> usize {
        self.files.partition_point(|file| file.tests.end <= test)
    }

    pub fn file_at(&self, path: &str) -> Option<usize> {
        self.files
            .binary_search_by_key(&path, |file| file.path)
            .ok()
    }

    pub fn find(&self, path: &str, test: &Test) -> Option<TestId> {
        let mut ids = self.files[self.file_at(path)?].tests.clone();
        ids.find(|&id| {
            let own = &self.tests[id].test;
            own.line == test.line && own.names == test.names
        })
    }

    pub fn linked_to(&self, criterion: Criterion) -> FxHashSet<TestId> {
        let linked = criterion.evidence().tests.iter();
        linked
            .filter_map(|one| self.find(&one.path, &one.test))
            .collect()
    }

    /// The tests that have this name, or are in a class or group that has it.
    pub fn named(&self, name: &str) -> &[TestId] {
        let found = self.named.get(&Term::of_identifier(name));
        found.map_or(&[], Vec::as_slice)
    }

    /// The test files that a written path means: itself, or else those named after it.
    pub fn files_for(&self, written: &str) -> Vec<&TestFile<'m>> {
        let Some(namesakes) = self.files_by_subject.get(&subject_of(written)) else {
            return Vec::new();
        };
        let mut files: Vec<_> = namesakes.iter().map(|&file| &self.files[file]).collect();
        let folder = paths::folder(written);
        let is_it = |file: &&TestFile| paths::ends_with(file.path, written);
        let is_beside = |file: &&TestFile| paths::ends_with(paths::folder(file.path), folder);
        if files.iter().any(is_it) {
            files.retain(is_it);
        } else if files.iter().any(is_beside) {
            files.retain(is_beside);
        }
        files
    }
}

/// The places of some paths, by [`subject_of`].
pub fn by_subject<'p>(paths: impl Iterator<Item = &'p str>) -> FxHashMap<String, Vec<usize>> {
    let mut places: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (place, path) in paths.enumerate() {
        places.entry(subject_of(path)).or_default().push(place);
    }
    places
}

/// What a file is about: `sync` for `sync.py`, `test_sync.py`, `sync.spec.ts` and `sync/tests.rs`.
pub fn subject_of(path: &str) -> String {
    let mut subject = String::new();
    for word in terms::split(paths::stem(path)) {
        let word = word.to_lowercase();
        if !["test", "tests", "spec", "mod", "index", "init"].contains(&word.as_str()) {
            subject.push_str(&word);
        }
    }
    if subject.is_empty() {
        return paths::name(paths::folder(path)).to_lowercase();
    }
    subject
}

/// `None` for a file with no tests to read. `check` reports one that is unreadable.
fn cached_file(model: &Model, path: &str) -> Option<IndexedFile> {
    let language = Language::of(path)?;
    if !language.finds_tests_by_content() && !language.may_hold_tests(path, "") {
        return None;
    }
    let text = model.snapshot.load(path).ok()?;
    if !language.may_hold_tests(path, text.as_str()) {
        return None;
    }
    let cache = &model.snapshot.repo.cache;
    let Ok(file) = cache.get((path, text.as_str()), || {
        let outline = Outline::judged(path, &text, cache).unwrap_or_default();
        Ok::<_, Infallible>(Reader::shared(|reader| {
            index_file(path, &text, &outline, reader)
        }))
    });
    Some(file)
}

fn index_file(path: &str, text: &Text, outline: &Outline, reader: &mut Reader) -> IndexedFile {
    let source = text.as_str();
    let path_terms = reader.terms(without_extension(path));
    let mut file_terms = path_terms.repeat(3);
    let mut tests = Vec::new();
    for test in &outline.tests {
        let body = source.get(test.span.clone()).unwrap_or_default();
        let prose = description(source, outline, test);
        let described = reader.terms(&prose);
        let mut words = reader.terms(body);
        words.extend(&described);
        words.extend(&path_terms);
        file_terms.extend(&described);
        let identifiers = terms::identifiers(body).chain(terms::identifiers(&prose));
        tests.push(IndexedTest {
            test: test.clone(),
            name: Bag::distinct(reader.terms(test.own_name())),
            summary: Bag::distinct(
                reader.terms(docstring(body).lines().next().unwrap_or_default()),
            ),
            phrases: Bag::distinct(terms::pairs(&described)),
            description: Bag::counting(described),
            words: Bag::counting(words),
            identifiers: Bag::distinct(identifiers.map(Term::of_identifier)),
        });
    }
    let head_end = outline.tests.first().map_or(0, |first| first.span.start);
    file_terms.extend(reader.terms(&comments(&source[..head_end]).join("\n")));
    IndexedFile {
        tests,
        groups: index_groups(path, text, outline, reader),
        words: Bag::counting(file_terms),
    }
}

fn index_groups(
    path: &str,
    text: &Text,
    outline: &Outline,
    reader: &mut Reader,
) -> Vec<IndexedGroup> {
    let source = text.as_str();
    let mut index = |names: &[String], line, name: &str, prose: &str| IndexedGroup {
        names: names.to_vec(),
        line,
        name: Bag::distinct(reader.terms(name)),
        description: Bag::distinct(reader.terms(&format!("{name}\n{prose}"))),
    };
    let mut groups = Vec::new();
    for group in &outline.groups {
        let Some(name) = group.names.last() else {
            continue;
        };
        let labels = group
            .labels
            .iter()
            .filter_map(|span| source.get(span.clone()));
        let prose = labels.collect::<Vec<_>>().join("\n");
        let line = text.line_of(group.span.start);
        groups.push(index(&group.names, line, name, &prose));
    }
    let opening =
        pattern!(r#"(?s)\A(?:\s*(?:r?""".*?"""|/\*.*?\*/|(?://|#)[^\n]*))+"#).find(source);
    let name = paths::name(path).split('.').next().unwrap_or_default();
    groups.push(index(&[], 1, name, opening.map_or("", |it| it.as_str())));
    groups
}

/// What a test's author wrote to say what it checks.
fn description(source: &str, outline: &Outline, test: &Test) -> String {
    let mut parts: Vec<&str> = test.names.iter().map(String::as_str).collect();
    let ends = outline.tests.iter().map(|other| other.span.end);
    let ends = ends.chain(outline.symbols.iter().map(|symbol| symbol.span.end));
    let previous_end = ends.filter(|&end| end <= test.span.start).max();
    let above = source.get(previous_end.unwrap_or(0)..test.span.start);
    let above = comments(above.unwrap_or_default());
    parts.extend(&above[above.len().saturating_sub(COMMENT_LINES)..]);

    let body = source.get(test.span.clone()).unwrap_or_default();
    parts.push(docstring(body));
    if let Cases::Known(cases) = &test.cases {
        let ids = cases.iter().map(|case| case.id.as_str());
        parts.extend(ids.take(COMMENT_LINES));
    }
    parts.join("\n")
}

/// Empty for a test with none.
fn docstring(body: &str) -> &str {
    let found = pattern!(r#"(?s):[ \t]*\n\s*r?"""(.*?)""""#).captures(body);
    let inside = found.and_then(|found| found.get(1));
    inside.map_or("", |inside| inside.as_str().trim())
}

/// The lines that look like comments. A wrong guess only adds a few words.
pub fn comments(source: &str) -> Vec<&str> {
    let lines = source.lines().map(str::trim_start);
    lines
        .filter(|line| line.starts_with(['/', '*', '#']) && !line.starts_with("#["))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_file_has_the_subject_of_its_source_file() {
        for path in [
            "src/rate_limit.py",
            "tests/test_rate_limit.py",
            "web/rate-limit.spec.ts",
            "RateLimitTest.java",
            "src/ratelimit/tests.rs",
        ] {
            assert_eq!(subject_of(path), "ratelimit", "{path}");
        }
    }

    #[test]
    fn a_description_has_the_comment_and_docstring_of_its_own_test_alone() {
        let source = "# Early.\ndef test_a():\n    assert a()\n\n\
                      # Above.\ndef test_b():\n    \"\"\"Inside.\"\"\"\n    assert body()\n";
        let outline = Outline::read("test_x.py", &Text::new(source.to_owned())).unwrap();
        let prose = description(source, &outline, &outline.tests[1]);
        assert_eq!(terms::split(&prose), ["test", "b", "Above", "Inside"]);
    }
}
