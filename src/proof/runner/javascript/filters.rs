//! How each JavaScript runner matches paths and titles.

use memchr::memmem::Finder;
use regex::{Regex, RegexBuilder};

use crate::code::title::Template;
use crate::code::{Cases, Test};
use crate::proof::Suite;
use crate::proof::command::script::Package;
use crate::proof::runner::patterns::Wildcard;
use crate::repo::paths;
use crate::text::pattern;

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Vitest,
    Jest,
    Node,
    Bun,
    Mocha,
    Playwright,
}

/// An argument that picks test files.
pub struct FileFilter<'a> {
    /// Without its line number.
    pub written: &'a str,
    /// Vitest and Bun look for it anywhere in a path, in any case.
    lowercase: Finder<'static>,
    line: Option<u32>,
    flavour: Flavour,
    /// The folder from which the runner sees paths.
    root: &'a str,
    glob: Option<Wildcard>,
    /// Mocha and Node also know braces, as in `*.{js,ts}`.
    shell_glob: Option<globset::GlobMatcher>,
    /// Jest and Playwright read the filter as a regular expression.
    regex: Option<Regex>,
}

impl<'a> FileFilter<'a> {
    pub fn new(flavour: Flavour, root: &'a str, written: &'a str) -> Self {
        let text = written.trim_start_matches("./");
        let glob = text
            .contains('*')
            .then(|| Wildcard::new(&text.replace("**/", "*")));
        let has_braces =
            text.contains(['{', '(']) && matches!(flavour, Flavour::Mocha | Flavour::Node);
        let shell_glob = has_braces.then(|| super::config::glob(text)).flatten();
        let regex = match flavour {
            Flavour::Jest | Flavour::Playwright => {
                RegexBuilder::new(text).case_insensitive(true).build().ok()
            }
            _ => None,
        };
        Self {
            written,
            lowercase: Finder::new(&text.to_lowercase()).into_owned(),
            line: None,
            flavour,
            root,
            glob,
            shell_glob,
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

    /// What every path that it matches has, in lower case. `None` for a pattern.
    pub fn plain_part(&self) -> Option<String> {
        let is_plain = self.glob.is_none() && self.shell_glob.is_none() && self.regex.is_none();
        is_plain.then(|| {
            self.written
                .trim_start_matches("./")
                .trim_end_matches('/')
                .to_lowercase()
        })
    }

    /// `path` must lie under the runner's root folder.
    pub fn matches(&self, path: &str) -> bool {
        let relative = path[self.root.len()..].trim_start_matches('/');
        if self.glob.iter().any(|it| it.matches(relative))
            || self.shell_glob.iter().any(|it| it.is_match(relative))
        {
            return true;
        }
        let text = self.written.trim_start_matches("./");
        match self.flavour {
            Flavour::Vitest | Flavour::Bun => self
                .lowercase
                .find(relative.to_lowercase().as_bytes())
                .is_some(),
            Flavour::Jest | Flavour::Playwright => {
                relative.contains(text) || self.regex.iter().any(|it| it.is_match(relative))
            }
            Flavour::Mocha if relative.strip_suffix(".js") == Some(text) => true,
            Flavour::Node | Flavour::Mocha => {
                paths::is_within(relative, text.trim_end_matches('/'))
            }
        }
    }

    pub fn covers(&self, path: &str, test: &Test) -> bool {
        self.matches(path) && self.line.is_none_or(|line| test.lines.contains(line))
    }
}

/// What a runner may put between the titles of a test's groups and its own.
pub type Separators = &'static [&'static str];

/// Vitest has ` > ` from version 5 on. If its version is not known, both are accepted.
pub fn separators(suite: &Suite, flavour: Flavour, root: &str) -> Separators {
    if flavour != Flavour::Vitest {
        return &[" "];
    }
    let packages = Package::around(&suite.snapshot, root);
    let range = packages.iter().find_map(|each| each.version_of("vitest"));
    let one_major = pattern!(r"^[~^=v]?(\d+)(\.[^ |]*)?$").captures(range.unwrap_or_default());
    match one_major.and_then(|found| found[1].parse::<u32>().ok()) {
        Some(5..) => &[" > "],
        Some(_) => &[" "],
        None => &[" ", " > "],
    }
}

/// A regular expression that picks tests by title.
pub struct TitlePattern {
    pub written: String,
    flavour: Flavour,
    separators: Separators,
    regex: Regex,
}

impl TitlePattern {
    /// Returns `None` if it cannot be compiled.
    pub fn new(flavour: Flavour, separators: Separators, written: &str) -> Option<Self> {
        let mut source = written;
        let mut ignores_case = matches!(flavour, Flavour::Jest | Flavour::Playwright);
        // Some also take a literal, such as `/login/i`.
        if matches!(
            flavour,
            Flavour::Node | Flavour::Mocha | Flavour::Playwright
        ) && let Some(literal) = pattern!("^/(.*)/([a-z]*)$").captures(written)
        {
            let [inner, flags] = literal.extract().1;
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
            separators,
            regex,
        })
    }

    pub fn matches(&self, path: &str, test: &Test) -> bool {
        let Cases::Known(rows) = &test.cases else {
            return self.matches_titles(path, test, &Template::titles(test));
        };
        rows.iter().any(|row| {
            let mut titles = test.group_names().to_vec();
            titles.push(row.id.clone());
            self.matches_titles(path, test, &titles)
        })
    }

    /// All runners try the titles joined. Node also tries each alone, and Playwright puts the file
    /// before them and the tags after them.
    fn matches_titles(&self, path: &str, test: &Test, titles: &[String]) -> bool {
        if self.flavour == Flavour::Playwright {
            let mut parts = vec![paths::name(path)];

            let tags = test.marks.iter().filter(|mark| mark.starts_with('@'));
            parts.extend(titles.iter().chain(tags).map(String::as_str));
            return self.regex.is_match(&parts.join(" "));
        }
        if self.flavour == Flavour::Node && titles.iter().any(|title| self.regex.is_match(title)) {
            return true;
        }
        let mut separators = self.separators.iter();
        separators.any(|separator| self.regex.is_match(&titles.join(separator)))
    }

    /// Whether it could match once the test's titles are filled in at run time.
    pub fn may_match(&self, test: &Test) -> bool {
        if test.cases != Cases::Unknown {
            return false;
        }
        let mut source = self.regex.as_str();
        if self.flavour == Flavour::Node {
            source = source.trim_start_matches('^').trim_end_matches('$');
        }
        let mut separators = self.separators.iter();
        separators.any(|separator| Template::of(test, separator).may_match(source))
    }
}
