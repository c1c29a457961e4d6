//! How each JavaScript runner matches a pattern against the titles of a test.

use regex::{Regex, RegexBuilder};

use super::filters::Flavour;
use crate::code::title::Template;
use crate::code::{Cases, Test};
use crate::proof::Suite;
use crate::proof::script::Package;
use crate::repo::paths;
use crate::text::pattern;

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
            parts.extend(titles.iter().map(String::as_str));
            parts.extend(
                test.marks
                    .iter()
                    .map(String::as_str)
                    .filter(|mark| mark.starts_with('@')),
            );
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
