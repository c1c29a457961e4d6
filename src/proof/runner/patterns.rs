//! How a runner's arguments pick tests: by wildcards, regular expressions, files and `file:line`.

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

use crate::code::{Language, Test};
use crate::proof::selection::{
    Parsed, idle_among, may_hide_a_test, nothing_matches, tests_where, unknown,
};
use crate::proof::{Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;

/// A pattern in which `*` stands for anything, `/` included, and `?` for one ASCII character.
pub enum Wildcard {
    /// Most patterns are plain names, which are not worth compiling.
    Literal(String),
    Glob(GlobMatcher),
}

impl Wildcard {
    pub fn new(text: &str) -> Self {
        if !text.contains(['*', '?']) {
            return Self::Literal(text.to_owned());
        }
        // Brackets and braces stand for themselves, as in `app/[id]/*.ts`, and `**` is just `*`.
        let escaped = pattern!(r"[\[\]{}]").replace_all(text, "[$0]");
        let glob = pattern!(r"\*+").replace_all(&escaped, "*");
        match GlobBuilder::new(&glob).backslash_escape(false).build() {
            Ok(glob) => Self::Glob(glob.compile_matcher()),
            Err(_) => Self::Literal(text.to_owned()),
        }
    }

    pub fn each(texts: &[impl AsRef<str>]) -> Vec<Self> {
        texts.iter().map(|text| Self::new(text.as_ref())).collect()
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Literal(literal) => literal == text,
            Self::Glob(glob) => glob.is_match(text),
        }
    }

    pub fn any_matches(wildcards: &[Self], text: &str) -> bool {
        wildcards.iter().any(|wildcard| wildcard.matches(text))
    }
}

/// Regular expressions that pick tests by name, and others that leave tests out.
pub struct NameFilter {
    wanted: Vec<Regex>,
    unwanted: Vec<Regex>,
}

impl NameFilter {
    /// `unreadable` says why the selection is unknown, if an expression cannot be compiled.
    pub fn new<T: AsRef<str>>(
        wanted: impl IntoIterator<Item = T>,
        unwanted: impl IntoIterator<Item = T>,
        unreadable: &str,
    ) -> Result<Self, Selection> {
        let compile = |text: T| Regex::new(text.as_ref()).map_err(|_| unknown(unreadable));
        Ok(Self {
            wanted: wanted.into_iter().map(compile).collect::<Result<_, _>>()?,
            unwanted: unwanted
                .into_iter()
                .map(compile)
                .collect::<Result<_, _>>()?,
        })
    }

    pub fn asks_for_something(&self) -> bool {
        !self.wanted.is_empty()
    }

    /// Whether a test with these names is picked.
    pub fn accepts(&self, names: &[impl AsRef<str>]) -> bool {
        let matches = |regex: &Regex| names.iter().any(|name| regex.is_match(name.as_ref()));
        (self.wanted.is_empty() || self.wanted.iter().any(matches))
            && !self.unwanted.iter().any(matches)
    }
}

/// Splits a regular expression at each `separator` that is outside all brackets.
pub fn split_outside_brackets(pattern: &str, separator: char) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut chars = pattern.char_indices();
    while let Some((at, character)) = chars.next() {
        match character {
            '\\' => {
                chars.next();
            }
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ if character == separator && depth == 0 => {
                parts.push(&pattern[start..at]);
                start = at + separator.len_utf8();
            }
            _ => {}
        }
    }
    parts.push(&pattern[start..]);
    parts
}

/// The alternatives of `a|b` or `^(a|b)$`, each as a regular expression of its own.
pub fn alternatives(pattern: &str) -> Vec<String> {
    let one_group = pattern!(r"^([^()|]*)\(([^()?][^()]*)\)(\$?)$");
    let [prefix, choices, suffix] = match one_group.captures(pattern) {
        Some(found) => found.extract().1,
        None => ["", pattern, ""],
    };
    split_outside_brackets(choices, '|')
        .iter()
        .map(|choice| format!("{prefix}{choice}{suffix}"))
        .collect()
}

pub struct Scope<'s> {
    files: Vec<Parsed<'s>>,
    /// The files that the command names one by one, with the lines that it gives for them.
    named: Vec<(&'s str, Vec<u32>)>,
}

impl<'s> Scope<'s> {
    /// With no filter, folders alone are the whole suite. `is_loaded` says whether a runner that is
    /// given a folder loads a file in it.
    pub fn read(
        suite: &'s Suite,
        folder: &str,
        targets: &[&str],
        language: Language,
        is_loaded: impl Fn(&str, &str) -> bool,
        has_filter: bool,
    ) -> Result<Self, Selection> {
        let mut paths = Vec::new();
        let mut named = Vec::new();
        for written in targets {
            let (target, lines) = split_lines(written);
            let Some(target) = paths::join(folder, target) else {
                return Err(unknown("it names a path outside this repository"));
            };
            let wildcard = Wildcard::new(&target);
            let mut files = suite.snapshot.files.named(paths::name(&target));
            if let Some(file) = files.find(|file| *file == target) {
                if Language::of(file) != Some(language) {
                    return Err(unknown("it names a file of a kind that is not read"));
                }
                paths.push(file);
                named.push((file, lines));
            } else if target.contains(['*', '?']) {
                let mut matching = suite.test_files("", |other| other == language);
                matching.retain(|path| wildcard.matches(path));
                paths.extend(matching);
            } else if target.contains(['[', '{', '@']) {
                return Err(unknown("only its runner can tell what it selects"));
            } else if suite.snapshot.files.under(&target).is_empty() {
                return Err(suite.missing(&target));
            } else {
                let mut inside = suite.test_files(&target, |other| other == language);
                inside.retain(|path| is_loaded(&target, path));
                paths.extend(inside);
            }
        }
        if named.is_empty() && !has_filter {
            return Err(Selection::Everything);
        }
        paths.sort_unstable();
        paths.dedup();
        let files = suite.parse(&paths);
        Ok(Self { files, named })
    }

    /// The lines that the command gives for a file.
    pub fn lines_of(&self, path: &str) -> Vec<u32> {
        let own = self.named.iter().filter(|(file, _)| *file == path);
        own.flat_map(|(_, lines)| lines.clone()).collect()
    }

    /// Whether a test is on one of those lines, or there are none.
    pub fn is_on_its_lines(&self, path: &str, test: &Test) -> bool {
        let lines = self.lines_of(path);
        lines.is_empty() || lines.iter().any(|&line| test.lines.contains(line))
    }

    /// `filter` is shown if nothing is selected. `may_hide` says whether a test that was not
    /// selected might be, once its name is known.
    pub fn select(
        &self,
        filter: &str,
        is_selected: impl Fn(&str, &Test) -> bool,
        may_hide: impl Fn(&Test) -> bool,
    ) -> Selection {
        let found = tests_where(&self.files, is_selected);
        if found.is_empty() {
            return nothing_matches(filter, &self.files, may_hide_a_test(&self.files, may_hide));
        }
        let is_named = |path: &&str| self.named.iter().any(|(file, _)| file == path);
        let closed = self.files.iter().filter(|(_, it)| !it.is_open_ended);
        let named = closed.map(|(path, _)| *path).filter(is_named);
        let idle = idle_among(named, &found, |file, path, _| *file == path);
        let idle = idle.map(str::to_owned).collect();
        Selection::Tests { found, idle }
    }
}

/// The path and the lines of `a.rb:3:12`.
fn split_lines(written: &str) -> (&str, Vec<u32>) {
    let Some(suffix) = pattern!(r"(:\d+)+$").find(written) else {
        return (written, Vec::new());
    };
    let lines = suffix.as_str().split(':').filter_map(|it| it.parse().ok());
    (&written[..suffix.start()], lines.collect())
}

/// `written` as a path from the root.
pub fn inside_repository(folder: &str, written: &str) -> Result<String, Selection> {
    let path = paths::join(folder, written).filter(|_| !written.starts_with(['/', '~']));
    path.ok_or_else(|| unknown(&format!("{written} is outside this repository")))
}

#[cfg(test)]
mod tests {
    use super::Wildcard;

    #[test]
    fn only_stars_and_question_marks_are_special_in_a_wildcard() {
        let examples = [
            ("test_*.py", "test_a.py", true),
            ("test_*.py", "a_test.py", false),
            ("*.py", "tests/同期.py", true),
            ("a?c", "abc", true),
            ("a?c", "ac", false),
            ("a/**/b", "a/b", false),
            ("app/[id]/*.ts", "app/[id]/a.ts", true),
            ("app/[id]/*.ts", "app/i/a.ts", false),
            ("{a,b}*", "{a,b}c", true),
            ("{a,b}*", "ac", false),
        ];
        for (pattern, text, expected) in examples {
            assert_eq!(
                Wildcard::new(pattern).matches(text),
                expected,
                "{pattern} on {text}"
            );
        }
    }
}
