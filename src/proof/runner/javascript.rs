//! Vitest, Jest and `node --test`: each takes file filters and a pattern for titles.

use regex::RegexBuilder;
use serde::Deserialize;

use super::arguments::{Arguments, alternatives, fits_wildcard, is_option};
use super::{Finished, Runner, read_junit_report};
use crate::code::{Language, Test};
use crate::proof::junit::{Case, Outcome};
use crate::proof::selection::{has_unknown_names, nothing_matches, tests_where};
use crate::proof::{Selection, Suite};
use crate::repo::paths;

pub const VITEST: Runner = Runner {
    recognise: |program, words| {
        (program == "vitest")
            .then(|| 1 + usize::from(words.first().is_some_and(|word| word == "run")))
    },
    select: |suite, folder, words| select(suite, folder, words, Flavour::Vitest),
    is_more_than_a_test: |words, index| {
        is_option(&words[index], "watch dev init --watch --ui -u --update")
    },
    ask_for_report: |words, report| {
        words.extend(
            [
                "--run",
                "--reporter=default",
                "--reporter=junit",
                &format!("--outputFile.junit={}", report.display()),
            ]
            .map(str::to_owned),
        )
    },
    read_report: read_junit_report,
};

pub const JEST: Runner = Runner {
    recognise: |program, _| (program == "jest").then_some(1),
    select: |suite, folder, words| select(suite, folder, words, Flavour::Jest),
    is_more_than_a_test: |words, index| {
        is_option(&words[index], "--watch --watchAll -u --updateSnapshot")
    },
    ask_for_report: |words, report| {
        words.extend([
            "--json".to_owned(),
            format!("--outputFile={}", report.display()),
        ])
    },
    read_report: read_jest_report,
};

pub const NODE: Runner = Runner {
    recognise: |program, words| {
        let is_an_option_of_node = |at: usize| {
            Arguments::read(&words[..at], WITH_VALUE)
                .positional
                .is_empty()
        };
        (program == "node"
            && words
                .iter()
                .position(|word| word == "--test")
                .is_some_and(is_an_option_of_node))
        .then_some(1)
    },
    select: |suite, folder, words| select(suite, folder, words, Flavour::Node),
    is_more_than_a_test: |words, index| {
        is_option(&words[index], "-e --eval -p --print --watch") || words[index].contains("data:")
    },
    ask_for_report: |words, report| {
        words.retain(|word| !word.starts_with("--test-reporter="));
        let reporters = [
            "--test-reporter=spec",
            "--test-reporter-destination=stdout",
            "--test-reporter=junit",
            &format!("--test-reporter-destination={}", report.display()),
        ];
        words.splice(..0, reporters.map(str::to_owned));
    },
    read_report: read_junit_report,
};

const WITH_VALUE: &str = "-t --testNamePattern --test-name-pattern --test-skip-pattern --testPathPattern --testPathPatterns -c --config --root --rootDir \
    --dir --project --reporter --reporters --environment --env --pool --maxWorkers --shard --outputFile --exclude --import --require --loader --test-reporter --testTimeout \
    --test-reporter-destination --testPathIgnorePatterns --coverageDirectory --collectCoverageFrom --testEnvironment \
    --selectProjects --roots --preset --coverageReporters --coverage.provider --coverage.reporter --mode --env-file -r";

#[derive(Clone, Copy, PartialEq)]
enum Flavour {
    Vitest,
    Jest,
    Node,
}

impl Flavour {
    fn admits_file(self, filter: &str, relative: &str) -> bool {
        let filter = filter.trim_start_matches("./");
        let is_glob_match =
            || filter.contains('*') && fits_wildcard(&filter.replace("**/", "*"), relative);
        match self {
            Self::Vitest => {
                relative.to_lowercase().contains(&filter.to_lowercase()) || is_glob_match()
            }
            Self::Jest => {
                relative.contains(filter)
                    || is_glob_match()
                    || RegexBuilder::new(filter)
                        .case_insensitive(true)
                        .build()
                        .is_ok_and(|path| path.is_match(relative))
            }
            Self::Node => {
                paths::is_within(relative, filter.trim_end_matches('/')) || is_glob_match()
            }
        }
    }

    fn admits_title(self, pattern: &regex::Regex, test: &Test) -> bool {
        pattern.is_match(&test.names.join(" "))
            || (self == Self::Node && test.names.iter().any(|name| pattern.is_match(name)))
    }
}

fn select(suite: &Suite, folder: &str, words: &[String], flavour: Flavour) -> Selection {
    let arguments = Arguments::read(words.iter().filter(|word| *word != "--"), WITH_VALUE);
    let Some(folder) = paths::join(
        folder,
        arguments.last("--root --rootDir --dir").unwrap_or("."),
    ) else {
        return Selection::Unknown("it runs outside this repository".to_owned());
    };
    let titles = arguments.values("-t --testNamePattern --test-name-pattern");
    let filters: Vec<(&str, Option<u32>)> = [
        arguments.positional.clone(),
        arguments.values("--testPathPattern --testPathPatterns"),
    ]
    .concat()
    .into_iter()
    .map(|filter| {
        filter
            .rsplit_once(':')
            .and_then(|(file, line)| Some((file, Some(line.parse().ok()?))))
            .unwrap_or((filter, None))
    })
    .collect();
    let is_folder = |filter: &str| {
        paths::join(&folder, filter)
            .is_some_and(|path| !suite.snapshot.files.under(&path).is_empty())
            || filter.contains("**")
    };
    if titles.is_empty() && filters.iter().all(|(filter, _)| is_folder(filter)) {
        return Selection::Everything;
    }
    let compile = |title: &str| {
        let literal = title
            .strip_prefix('/')
            .and_then(|rest| rest.rsplit_once('/'))
            .filter(|_| flavour == Flavour::Node);
        RegexBuilder::new(literal.map_or(title, |(source, _)| source))
            .case_insensitive(
                flavour == Flavour::Jest || literal.is_some_and(|(_, flags)| flags.contains('i')),
            )
            .build()
            .ok()
    };
    let split = |title: &&str| {
        if title.starts_with('/') {
            vec![(*title).to_owned()]
        } else {
            alternatives(title)
        }
    };
    let patterns = titles
        .iter()
        .flat_map(split)
        .map(|title| Some((compile(&title)?, title)))
        .collect::<Option<Vec<_>>>();
    let (Some(patterns), false) = (
        patterns,
        arguments.has("--changed --onlyChanged --findRelatedTests --test-only")
            || arguments.positional.first() == Some(&"related"),
    ) else {
        return Selection::Unknown("only the runner can tell what it selects".to_owned());
    };
    let admits = |filter: &str, path: &str| {
        flavour.admits_file(filter, path[folder.len()..].trim_start_matches('/'))
    };
    let mut scope = suite.test_files(&folder, Language::is_javascript);
    scope.retain(|path| {
        filters.is_empty() || filters.iter().any(|(filter, _)| admits(filter, path))
    });
    let excluded = arguments.values("--exclude --testPathIgnorePatterns");
    scope.retain(|path| !excluded.iter().any(|filter| admits(filter, path)));
    let unmatched = filters
        .iter()
        .map(|(filter, _)| *filter)
        .find(|filter| !scope.iter().any(|path| admits(filter, path)));
    if let Some(filter) = unmatched.filter(|_| scope.is_empty() || flavour == Flavour::Node) {
        let path = paths::join(&folder, filter).unwrap_or_default();
        // It may be built from other sources, or be a test file by the runner's own configuration.
        let may_exist = suite
            .snapshot
            .files
            .under(&folder)
            .iter()
            .any(|path| admits(filter, path))
            || crate::text::pattern!("(^|/)(dist|build|out)/").is_match(&path);
        return if may_exist {
            Selection::Unknown(format!("{filter} is not named like a test file"))
        } else {
            suite.missing(&path)
        };
    }
    let files = suite.parse(&scope);
    let skipped: Vec<_> = arguments
        .values("--test-skip-pattern")
        .into_iter()
        .filter_map(compile)
        .collect();
    let found = tests_where(&files, |path, test| {
        (filters.is_empty()
            || filters.iter().any(|(filter, line)| {
                admits(filter, path) && line.is_none_or(|line| test.lines.contains(line))
            }))
            && (patterns.is_empty()
                || patterns
                    .iter()
                    .any(|(pattern, _)| flavour.admits_title(pattern, test)))
            && !skipped
                .iter()
                .any(|pattern| flavour.admits_title(pattern, test))
    });
    let may_hide = has_unknown_names(&files)
        || files
            .iter()
            .any(|(_, outline)| outline.tests.is_empty() && titles.is_empty());
    if found.is_empty() {
        return nothing_matches(
            titles.first().copied().unwrap_or_default(),
            &files,
            may_hide,
        );
    }
    let idle_files = filters
        .iter()
        .map(|(filter, _)| (*filter).to_owned())
        .filter(|filter| !found.iter().any(|each| admits(filter, &each.path)));
    let idle_titles = patterns
        .iter()
        .filter(|(pattern, _)| {
            !found
                .iter()
                .any(|each| flavour.admits_title(pattern, &each.test))
        })
        .map(|(_, title)| title.clone());
    Selection::Tests {
        idle: idle_files
            .chain(idle_titles)
            .filter(|_| !may_hide)
            .collect(),
        found,
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JestReport {
    test_results: Vec<JestReport>,
    assertion_results: Vec<JestReport>,
    name: String,
    full_name: String,
    status: String,
}

fn read_jest_report(finished: &Finished) -> Vec<Case> {
    let report: JestReport = std::fs::read(finished.report)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    let cases = |file: JestReport| {
        let path = std::path::Path::new(&file.name);
        let owner = paths::with_slashes(path.strip_prefix(finished.folder).unwrap_or(path));
        file.assertion_results.into_iter().map(move |test| {
            let outcome = match test.status.as_str() {
                "passed" => Outcome::Passed,
                "failed" => Outcome::Failed,
                _ => Outcome::Skipped,
            };
            Case::new(owner.clone(), test.full_name, outcome)
        })
    };
    report.test_results.into_iter().flat_map(cases).collect()
}
