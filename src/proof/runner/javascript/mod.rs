//! Vitest, Jest and `node --test`. Each takes file filters and a pattern for titles.

mod filters;
mod report;

use self::filters::{FileFilter, Flavour, TitlePattern};
use super::arguments::{Arguments, alternatives, is_option};
use super::{Runner, read_junit_report};
use crate::code::{Language, Test};
use crate::proof::selection::{has_unknown_names, nothing_matches, tests_where};
use crate::proof::{FoundTest, Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;

pub const VITEST: Runner = Runner {
    recognise: recognise_vitest,
    select: |suite, folder, words| select(suite, folder, words, Flavour::Vitest),
    is_more_than_a_test: |words, index| {
        is_option(&words[index], "watch dev init --watch --ui -u --update")
    },
    ask_for_report: report::ask_vitest,
    read_report: read_junit_report,
};

pub const JEST: Runner = Runner {
    recognise: recognise_jest,
    select: |suite, folder, words| select(suite, folder, words, Flavour::Jest),
    is_more_than_a_test: |words, index| {
        is_option(&words[index], "--watch --watchAll -u --updateSnapshot")
    },
    ask_for_report: report::ask_jest,
    read_report: report::read_jest,
};

pub const NODE: Runner = Runner {
    recognise: recognise_node,
    select: |suite, folder, words| select(suite, folder, words, Flavour::Node),
    // A `data:` URL carries code, which `--import` would run.
    is_more_than_a_test: |words, index| {
        is_option(&words[index], "-e --eval -p --print --watch") || words[index].contains("data:")
    },
    ask_for_report: report::ask_node,
    read_report: read_junit_report,
};

const WITH_VALUE: &str = "-t --testNamePattern --test-name-pattern --test-skip-pattern \
    --testPathPattern --testPathPatterns -c --config --root --rootDir --dir --project --reporter \
    --reporters --environment --env --pool --maxWorkers --shard --outputFile --exclude --import \
    --require --loader --test-reporter --testTimeout --test-reporter-destination \
    --testPathIgnorePatterns --coverageDirectory --collectCoverageFrom --testEnvironment \
    --selectProjects --roots --preset --coverageReporters --coverage.provider --coverage.reporter \
    --mode --env-file -r";
const TITLE_OPTIONS: &str = "-t --testNamePattern --test-name-pattern";

fn recognise_vitest(program: &str, words: &[String]) -> Option<usize> {
    match (program, words.first()) {
        ("vitest", Some(word)) if word == "run" => Some(2),
        ("vitest", _) => Some(1),
        _ => None,
    }
}

fn recognise_jest(program: &str, _words: &[String]) -> Option<usize> {
    if program == "jest" { Some(1) } else { None }
}

fn recognise_node(program: &str, words: &[String]) -> Option<usize> {
    if program != "node" {
        return None;
    }
    // In `node script.js --test`, the option belongs to the script.
    let test_flag = words.iter().position(|word| word == "--test")?;
    let before = Arguments::read(&words[..test_flag], WITH_VALUE);
    if before.positional.is_empty() {
        Some(1)
    } else {
        None
    }
}

fn select(suite: &Suite, folder: &str, words: &[String], flavour: Flavour) -> Selection {
    let arguments = Arguments::read(words.iter().filter(|word| *word != "--"), WITH_VALUE);
    let root = arguments.last("--root --rootDir --dir").unwrap_or(".");
    let Some(root) = paths::join(folder, root) else {
        return Selection::Unknown("it runs outside this repository".to_owned());
    };
    let mut written_files = arguments.positional.clone();
    written_files.extend(arguments.values("--testPathPattern --testPathPatterns"));
    let files: Vec<FileFilter> = written_files
        .iter()
        .map(|written| FileFilter::with_line(flavour, &root, written))
        .collect();
    if !arguments.has(TITLE_OPTIONS) && files.iter().all(|filter| filter.is_folder(suite)) {
        return Selection::Everything;
    }
    let depends_on_run = arguments.has("--changed --onlyChanged --findRelatedTests --test-only")
        || arguments.positional.first() == Some(&"related");
    let filter = match Filter::read(flavour, &arguments, files) {
        Some(filter) if !depends_on_run => filter,
        _ => return Selection::Unknown("only the runner can tell what it selects".to_owned()),
    };

    let mut scope = suite.test_files(&root, Language::is_javascript);
    if !filter.files.is_empty() {
        scope.retain(|path| filter.files.iter().any(|file| file.matches(path)));
    }
    for written in arguments.values("--exclude --testPathIgnorePatterns") {
        let excluded = FileFilter::new(flavour, &root, written);
        scope.retain(|path| !excluded.matches(path));
    }
    // Node fails if any file is missing. The others fail only if no file is left.
    if scope.is_empty() || flavour == Flavour::Node {
        for file in &filter.files {
            if !scope.iter().any(|path| file.matches(path)) {
                return explain_unmatched(suite, &root, file);
            }
        }
    }
    collect(suite, &scope, &filter)
}

fn explain_unmatched(suite: &Suite, root: &str, filter: &FileFilter) -> Selection {
    let path = paths::join(root, filter.written).unwrap_or_default();
    let is_build_output = pattern!("(^|/)(dist|build|out)/").is_match(&path);
    // The runner's own configuration may make a test file of any file.
    let matches_other_file = suite
        .snapshot
        .files
        .under(root)
        .iter()
        .any(|file| filter.matches(file));
    if is_build_output || matches_other_file {
        return Selection::Unknown(format!("{} is not named like a test file", filter.written));
    }
    suite.missing(&path)
}

fn collect(suite: &Suite, scope: &[&str], filter: &Filter) -> Selection {
    let files = suite.parse(scope);
    let found = tests_where(&files, |path, test| filter.admits(path, test));
    // A file in which no test is seen may define its tests through a helper.
    let has_empty_file = files.iter().any(|(_, outline)| outline.tests.is_empty());
    let may_be_hidden = has_unknown_names(&files) || (has_empty_file && filter.titles.is_empty());
    if found.is_empty() {
        return nothing_matches(filter.first_title, &files, may_be_hidden);
    }
    let idle = if may_be_hidden {
        Vec::new()
    } else {
        filter.idle_parts(&found)
    };
    Selection::Tests { found, idle }
}

struct Filter<'a> {
    files: Vec<FileFilter<'a>>,
    /// One pattern for each alternative.
    titles: Vec<TitlePattern>,
    skipped_titles: Vec<TitlePattern>,
    /// The first title pattern as written, for messages.
    first_title: &'a str,
}

impl<'a> Filter<'a> {
    /// Returns `None` if a pattern for titles cannot be compiled.
    fn read(
        flavour: Flavour,
        arguments: &Arguments<'a>,
        files: Vec<FileFilter<'a>>,
    ) -> Option<Self> {
        let written_titles = arguments.values(TITLE_OPTIONS);
        let mut titles = Vec::new();
        for written in &written_titles {
            // A literal such as `/a|b/i` cannot be split.
            if written.starts_with('/') {
                titles.push(TitlePattern::new(flavour, written)?);
                continue;
            }
            for alternative in alternatives(written) {
                titles.push(TitlePattern::new(flavour, &alternative)?);
            }
        }
        let skipped_titles = arguments
            .values("--test-skip-pattern")
            .iter()
            .filter_map(|written| TitlePattern::new(flavour, written))
            .collect();
        Some(Self {
            files,
            titles,
            skipped_titles,
            first_title: written_titles.first().copied().unwrap_or_default(),
        })
    }

    fn admits(&self, path: &str, test: &Test) -> bool {
        let is_in_files =
            self.files.is_empty() || self.files.iter().any(|file| file.covers(path, test));
        is_in_files
            && (self.titles.is_empty() || self.titles.iter().any(|title| title.matches(test)))
            && !self.skipped_titles.iter().any(|title| title.matches(test))
    }

    /// The file filters and title patterns that select nothing.
    fn idle_parts(&self, found: &[FoundTest]) -> Vec<String> {
        let mut idle = Vec::new();
        for file in &self.files {
            if !found.iter().any(|each| file.matches(&each.path)) {
                idle.push(file.written.to_owned());
            }
        }
        for title in &self.titles {
            if !found.iter().any(|each| title.matches(&each.test)) {
                idle.push(title.written.clone());
            }
        }
        idle
    }
}
