//! How each JavaScript runner matches paths and titles.

use regex::{Regex, RegexBuilder};

use crate::code::Test;
use crate::proof::Suite;
use crate::proof::runner::arguments::Wildcard;
use crate::repo::paths;

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Vitest,
    Jest,
    Node,
}

/// An argument that picks test files.
pub struct FileFilter<'a> {
    /// Without its line number.
    pub written: &'a str,
    line: Option<u32>,
    flavour: Flavour,
    /// The folder from which the runner sees paths.
    root: &'a str,
    glob: Option<Wildcard>,
    /// Jest reads the filter as a regular expression.
    regex: Option<Regex>,
}

impl<'a> FileFilter<'a> {
    pub fn new(flavour: Flavour, root: &'a str, written: &'a str) -> Self {
        let text = written.trim_start_matches("./");
        let mut glob = None;
        if text.contains('*') {
            glob = Some(Wildcard::new(&text.replace("**/", "*")));
        }
        let regex = match flavour {
            Flavour::Jest => RegexBuilder::new(text).case_insensitive(true).build().ok(),
            Flavour::Vitest | Flavour::Node => None,
        };
        Self {
            written,
            line: None,
            flavour,
            root,
            glob,
            regex,
        }
    }

    /// Also reads a line number, as in `b.test.js:12`.
    pub fn with_line(flavour: Flavour, root: &'a str, written: &'a str) -> Self {
        if let Some((file, number)) = written.rsplit_once(':')
            && let Ok(line) = number.parse()
        {
            let mut filter = Self::new(flavour, root, file);
            filter.line = Some(line);
            return filter;
        }
        Self::new(flavour, root, written)
    }

    pub fn is_folder(&self, suite: &Suite) -> bool {
        let path = paths::join(self.root, self.written);
        self.written.contains("**")
            || path.is_some_and(|path| !suite.snapshot.files.under(&path).is_empty())
    }

    /// `path` must lie under the runner's root folder.
    pub fn matches(&self, path: &str) -> bool {
        let relative = path[self.root.len()..].trim_start_matches('/');
        if self
            .glob
            .as_ref()
            .is_some_and(|glob| glob.matches(relative))
        {
            return true;
        }
        let text = self.written.trim_start_matches("./");
        match self.flavour {
            Flavour::Vitest => relative.to_lowercase().contains(&text.to_lowercase()),
            Flavour::Jest => {
                relative.contains(text)
                    || self
                        .regex
                        .as_ref()
                        .is_some_and(|regex| regex.is_match(relative))
            }
            Flavour::Node => paths::is_within(relative, text.trim_end_matches('/')),
        }
    }

    pub fn covers(&self, path: &str, test: &Test) -> bool {
        self.matches(path) && self.line.is_none_or(|line| test.lines.contains(line))
    }
}

/// A regular expression that picks tests by title.
pub struct TitlePattern {
    pub written: String,
    flavour: Flavour,
    regex: Regex,
}

impl TitlePattern {
    /// Returns `None` if it cannot be compiled.
    pub fn new(flavour: Flavour, written: &str) -> Option<Self> {
        let mut source = written;
        let mut ignores_case = flavour == Flavour::Jest;
        // Node also takes a literal, such as `/login/i`.
        if flavour == Flavour::Node
            && let Some(literal) = written.strip_prefix('/')
            && let Some((inner, flags)) = literal.rsplit_once('/')
        {
            source = inner;
            ignores_case = flags.contains('i');
        }
        let regex = RegexBuilder::new(source)
            .case_insensitive(ignores_case)
            .build()
            .ok()?;
        Some(Self {
            written: written.to_owned(),
            flavour,
            regex,
        })
    }

    /// All runners try the titles of the suites and the test joined. Node also tries each alone.
    pub fn matches(&self, test: &Test) -> bool {
        if self.regex.is_match(&test.names.join(" ")) {
            return true;
        }
        self.flavour == Flavour::Node && test.names.iter().any(|name| self.regex.is_match(name))
    }
}
