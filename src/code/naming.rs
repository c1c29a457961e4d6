//! What a language needs in order to name a test as its runner does in results.

use regex::Regex;

use super::Test;

/// How a language's tests are named in result files.
pub struct Naming {
    /// Whether a reported name is that of a test.
    pub compare: fn(&TestInProject, &ReportedName) -> NameMatch,
    /// For a test whose titles are filled in at run time, the pattern that they all fit.
    pub title_pattern: fn(&Test) -> Option<Regex>,
    /// Spares most comparisons where many tests have one name.
    pub location: Option<Location>,
}

/// Where a test is, and where a result says that it is from, as dotted or slashed paths.
///
/// If `compare` accepts a result, its path must [`share_an_end`] with one of the test's. The empty
/// path does so with any other.
pub struct Location {
    pub of_test: fn(&TestInProject) -> Vec<String>,
    pub of_result: fn(&ReportedName) -> String,
}

impl Naming {
    /// For a language in which a test is always reported under its own name.
    pub(super) const fn fixed(compare: fn(&TestInProject, &ReportedName) -> NameMatch) -> Self {
        Self {
            compare,
            title_pattern: |_| None,
            location: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameMatch {
    Different,
    Same,
    /// The title is the same, but the result names no file, so it may be another file's test.
    SameTitle,
}

impl NameMatch {
    pub(super) fn same_if(is_same: bool) -> Self {
        if is_same { Self::Same } else { Self::Different }
    }

    pub(super) fn same_title_if(is_same: bool) -> Self {
        if is_same {
            Self::SameTitle
        } else {
            Self::Different
        }
    }
}

/// The names that a JUnit file gives one case.
pub struct ReportedName<'a> {
    pub classname: &'a str,
    pub name: &'a str,
    pub file: &'a str,
    /// The suites around it, outermost first.
    pub suites: &'a [String],
}

pub struct TestInProject<'a> {
    pub project: &'a dyn Project,
    pub path: &'a str,
    pub test: &'a Test,
    /// When set, titles are compared with this pattern, and not with the test's own title.
    pub title_pattern: Option<&'a Regex>,
}

/// What build files say about a test, and its own file cannot.
pub trait Project {
    /// The import path of the Go package in a folder.
    fn go_import_path(&self, folder: &str) -> Option<String>;
    /// The package that a file's folders spell on the JVM.
    fn jvm_package(&self, path: &str) -> String;
    /// Each Cargo target that a test is compiled into.
    fn cargo_tests(&self, path: &str, test: &Test) -> Vec<CargoTest>;
}

/// A test as one Cargo target knows it.
pub struct CargoTest {
    /// With its module path.
    pub full_name: String,
    /// Whether a result's `classname` stands for this target.
    pub has_classname: Box<dyn Fn(&str) -> bool>,
}

/// The display pattern of a method whose tests get their whole titles at run time.
pub const ANY_TITLE: &str = "(?s).*";

/// The `classname` that Node gives to a test in no suite, and before version 26 to every test.
pub const NODE_CLASSNAME: &str = "test";

impl ReportedName<'_> {
    pub fn is_from_node(&self) -> bool {
        // Vitest's `classname` repeats its suite too, but there both are the file.
        self.classname == NODE_CLASSNAME
            || (super::Language::of(self.file).is_some_and(super::Language::is_javascript)
                && !self.file.ends_with(self.classname)
                && self.classname == self.suites.join("."))
    }
}

/// A reported name without its parameters: `test_a` for `test_a[1]`, `add` for `add(int)[2]`.
pub fn without_parameters(name: &str) -> &str {
    // Surefire 2 writes `add{int}[2]`.
    if let Some((method, _)) = name.split_once('{')
        && crate::text::pattern!(r"^[^{(\[]*\w\{[\w$.,\[\] ]*\}(\[\d+\])*$").is_match(name)
    {
        return method;
    }
    name.split(['[', '(']).next().unwrap_or(name).trim()
}

/// A title with spaces between its levels, where some runners write ` > ` or ` › `.
pub fn flat_title(title: &str) -> String {
    title
        .replace(" > ", " ")
        .replace(" › ", " ")
        .trim()
        .to_owned()
}

/// Whether two dotted or slashed paths agree from the end, as far as the shorter one goes.
pub fn share_an_end(left: &str, right: &str) -> bool {
    parts_from_end(left)
        .zip(parts_from_end(right))
        .all(|(left, right)| left == right)
}

pub fn parts_from_end(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['.', '/', '\\'])
        .filter(|part| !part.is_empty())
}

/// `when_empty` for `When empty`, as Rust's test macros turn text into a name.
pub fn as_identifier(text: &str) -> String {
    let separators = crate::text::pattern!(r"[^\p{Alphabetic}\p{N}]+");
    separators
        .replace_all(&text.to_ascii_lowercase(), "_")
        .into_owned()
}

pub fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem)
}
