//! `go test`: package patterns, `-run` and `-skip`.

use regex::Regex;

use super::arguments::{Arguments, alternatives, is_option, split_outside_brackets};
use super::{Finished, Runner};
use crate::code::{Cases, Language, Test};
use crate::proof::expression::Expression;
use crate::proof::junit::{Case, Outcome};
use crate::proof::selection::{nothing_matches, tests_where};
use crate::proof::{Emptiness, Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;

pub const RUNNER: Runner = Runner {
    recognise: |program, words| (program == "go" && words.first()? == "test").then_some(2),
    select,
    is_more_than_a_test: |words, index| {
        is_option(&words[index], "-exec --exec -toolexec --toolexec -o")
    },
    ask_for_report: |words, _| {
        words.retain(|word| word != "-json");
        words.insert(0, "-v".to_owned());
    },
    read_report,
};

const WITH_VALUE: &str = "-run --run -skip --skip -count -timeout -tags -bench -benchtime -cpu -parallel -coverprofile -covermode -coverpkg -ldflags -gcflags -mod -shuffle -fuzz -fuzztime -p \
    -vet -list -outputdir -cpuprofile -memprofile -modfile";

/// The path that imports the package in `folder`.
pub fn import_path(suite: &Suite, folder: &str) -> Option<String> {
    paths::folders(&format!("{folder}/_")).find_map(|root| {
        let text = suite.snapshot.text(&paths::join(root, "go.mod")?).ok()?;
        paths::join(
            &pattern!(r"(?m)^module\s+([^\s]+)").captures(text.as_str())?[1],
            &folder[root.len()..],
        )
    })
}

/// One alternative of a `-run` pattern: an expression for the test, then one for each level of subtests.
struct Levels(Vec<Regex>);

impl Levels {
    fn read(pattern: &str) -> Option<Vec<(String, Self)>> {
        let compile = |text: String| {
            Some((
                text.clone(),
                Self(
                    split_outside_brackets(&text, '/')
                        .into_iter()
                        .map(|level| Regex::new(&level.replace(' ', "_")).ok())
                        .collect::<Option<_>>()?,
                ),
            ))
        };
        alternatives(pattern).into_iter().map(compile).collect()
    }

    fn admits(&self, test: &Test) -> bool {
        match (&self.0[..], &test.names[..], &test.cases) {
            // A suite's methods run as subtests of a function that is, by custom, named after it.
            ([top, rest @ ..], [suite, method], _) => {
                top.is_match(&format!("Test{}", suite.trim_start_matches("Test")))
                    && rest.first().is_none_or(|level| level.is_match(method))
            }
            ([top, sub, ..], _, Cases::Known(cases)) => {
                top.is_match(test.own_name()) && cases.iter().any(|case| sub.is_match(&case.id))
            }
            ([top, ..], ..) => top.is_match(test.own_name()),
            ([], ..) => false,
        }
    }
}

/// Whether `...` stops short of a file: at `testdata`, a hidden folder, or another module.
fn is_walled_off(suite: &Suite, file: &str, start: Option<&str>) -> bool {
    let is_a_module = |folder: &str| {
        paths::join(folder, "go.mod").is_some_and(|path| suite.snapshot.files.contains(&path))
    };
    let Some(start) = start else { return false };
    // With no module at the start, a workspace file may join those below it.
    let has_own_module = paths::folders(&format!("{start}/_")).any(is_a_module)
        && !suite.snapshot.files.contains("go.work");
    let is_a_wall = |folder: &str| {
        pattern!("^([._]|testdata$)").is_match(paths::name(folder))
            || (has_own_module && is_a_module(folder))
    };
    paths::folders(file)
        .take_while(|folder| folder.len() > start.len())
        .any(is_a_wall)
}

/// Whether a file's build constraint can hold with these tags, on some platform.
fn is_built(source: &str, tags: &[&str]) -> bool {
    let constraint = pattern!("(?m)^//go:build (.*)").captures(source);
    let Some(constraint) = constraint
        .and_then(|line| Expression::parse(&line[1], pattern!(r"&&|\|\||[!()]|[A-Za-z0-9_.]+")))
    else {
        return true;
    };
    let is_the_machines = pattern!(
        "^(linux|darwin|windows|unix|.*bsd|android|ios|js|wasi.*|wasm|amd64|arm.*|386|cgo|race|gc|go1.*|goexperiment.*)$"
    );
    constraint.may_hold(&|tag| tags.contains(&tag) || is_the_machines.is_match(tag))
}

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selection {
    let arguments = Arguments::read(words.iter().take_while(|word| *word != "-args"), WITH_VALUE);
    let run = arguments
        .last("-run --run")
        .filter(|run| !matches!(*run, "" | "." | ".*"));
    let patterns = if arguments.positional.is_empty() {
        &["."][..]
    } else {
        &arguments.positional
    };
    let all = suite.test_files("", |language| language == Language::Go);
    let (mut scope, mut idle) = (Vec::new(), Vec::new());
    for written in patterns {
        let (base, is_recursive) = written
            .strip_suffix("...")
            .map_or((*written, false), |base| (base.trim_end_matches('/'), true));
        let local =
            paths::join(folder, base).filter(|_| base.starts_with('.') || base.ends_with(".go"));
        if let Some(path) = local.as_ref().filter(|path| {
            !suite.snapshot.files.contains(path) && suite.snapshot.files.under(path).is_empty()
        }) {
            return suite.missing(path);
        }
        let holds = |file: &&str| {
            let (own, wanted) = local.as_ref().map_or_else(
                || {
                    (
                        import_path(suite, paths::folder(file)).unwrap_or_default(),
                        base,
                    )
                },
                |path| (paths::folder(file).to_owned(), path),
            );
            own == wanted
                || *file == wanted
                || (is_recursive
                    && paths::is_within(&own, wanted)
                    && !is_walled_off(suite, file, local.as_deref()))
        };
        let files: Vec<&str> = all.iter().copied().filter(holds).collect();
        if files.is_empty() && local.is_none() {
            return Selection::Unknown(format!("{written} is no package of this repository"));
        }
        scope.push((*written, files));
    }
    if run.is_none() && !patterns.iter().any(|written| written.ends_with("_test.go")) {
        return Selection::Everything;
    }
    let (Some(wanted), Some(skipped), false) = (
        Levels::read(run.unwrap_or_default()),
        arguments
            .last("-skip --skip")
            .map_or(Some(Vec::new()), Levels::read),
        arguments.has("-bench -fuzz"),
    ) else {
        return Selection::Unknown("only go test can tell what it selects".to_owned());
    };
    let mut paths: Vec<&str> = scope
        .iter()
        .flat_map(|(_, files)| files.iter().copied())
        .collect();
    paths.sort_unstable();
    paths.dedup();
    let tags: Vec<&str> = arguments
        .last("-tags")
        .unwrap_or_default()
        .split([',', ' '])
        .collect();
    let may_match = |path: &&str| {
        let text = suite.snapshot.load(path).unwrap_or_default();
        let mut names =
            pattern!(r"(?m)^func (\([^)]*\) )?([A-Za-z0-9_]+)").captures_iter(text.as_str());
        is_built(text.as_str(), &tags)
            && names.any(|name| {
                name.get(1).is_some() && name[2].starts_with("Test")
                    || wanted
                        .iter()
                        .any(|(_, levels)| levels.0[0].is_match(&name[2]))
            })
    };
    let files = suite.parse(&paths.iter().copied().filter(may_match).collect::<Vec<_>>());
    let found = tests_where(&files, |_, test| {
        wanted.iter().any(|(_, levels)| levels.admits(test))
            && !skipped
                .iter()
                .any(|(_, levels)| levels.0.len() == 1 && levels.admits(test))
    });
    if found.is_empty() {
        let all = suite.parse(&paths);
        if let Some(hidden) = tests_where(&all, |_, test| {
            wanted.iter().any(|(_, levels)| levels.admits(test))
        })
        .first()
        .filter(|_| skipped.is_empty())
        {
            let reason = format!("{} is built only with other `-tags`", hidden.path);
            return Selection::Empty(Emptiness {
                reason,
                nearest: None,
                missing_file: None,
            });
        }
        return nothing_matches(run.unwrap_or_default(), &all, false);
    }
    idle.extend(
        wanted
            .iter()
            .filter(|(_, levels)| !found.iter().any(|each| levels.admits(&each.test)))
            .map(|(text, _)| text.clone()),
    );
    idle.extend(
        scope
            .iter()
            .filter(|(_, files)| {
                !files.is_empty() && !found.iter().any(|each| files.contains(&each.path.as_str()))
            })
            .map(|(written, _)| (*written).to_owned()),
    );
    Selection::Tests { found, idle }
}

fn read_report(finished: &Finished) -> Vec<Case> {
    let (mut cases, mut package_cases) = (Vec::new(), Vec::<Case>::new());
    let lines = pattern!(r"(?m)--- (PASS|FAIL|SKIP): ([^ \n]+) \(|^(?:ok|FAIL) *\t([^\s]+)(.*)");
    for line in lines.captures_iter(finished.output) {
        match line.get(1).map(|word| word.as_str()) {
            Some(word) => {
                let outcome = match word {
                    "PASS" => Outcome::Passed,
                    "SKIP" => Outcome::Skipped,
                    _ => Outcome::Failed,
                };
                package_cases.push(Case::new(String::new(), line[2].to_owned(), outcome));
            }
            // A test whose subtests were all filtered out is printed as passed.
            None if line[4].contains("[no tests to run]") => package_cases.clear(),
            // A package's name is printed after its tests.
            None => cases.extend(package_cases.drain(..).map(|case| Case {
                owner: line[3].to_owned(),
                ..case
            })),
        }
    }
    cases.append(&mut package_cases);
    let has_only_skipped_subtests = |parent: &Case| {
        let is_inside = |case: &&Case| {
            case.owner == parent.owner
                && case
                    .name
                    .strip_prefix(&parent.name)
                    .is_some_and(|rest| rest.starts_with('/'))
        };
        cases
            .iter()
            .filter(is_inside)
            .map(|case| case.outcome)
            .max()
            == Some(Outcome::Skipped)
    };
    let settled = |case: &Case| {
        let is_hollow = case.outcome == Outcome::Passed && has_only_skipped_subtests(case);
        Case {
            outcome: if is_hollow {
                Outcome::Skipped
            } else {
                case.outcome
            },
            ..case.clone()
        }
    };
    cases.iter().map(settled).collect()
}
