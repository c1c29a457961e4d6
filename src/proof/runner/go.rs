//! `go test`: package patterns, `-run` and `-skip`.

use regex::Regex;

use super::arguments::{Arguments, alternatives, is_option, split_outside_brackets};
use super::{Finished, Runner};
use crate::code::{Cases, Language, Test};
use crate::proof::junit::{Case, Outcome};
use crate::proof::selection::{nothing_matches, tests_where};
use crate::proof::{Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;

pub const RUNNER: Runner = Runner {
    recognise: |program, words| (program == "go" && words.first()? == "test").then_some(2),
    select,
    is_more_than_a_test: |words, index| is_option(&words[index], "-exec --exec -toolexec --toolexec -o"),
    ask_for_report: |words, _| words.insert(0, "-v".to_owned()),
    read_report,
};

const WITH_VALUE: &str = "-run --run -skip --skip -count -timeout -tags -bench -benchtime -cpu -parallel -coverprofile -covermode -coverpkg -ldflags -gcflags -mod -shuffle -fuzz -fuzztime -p";

/// The path that imports the package in `folder`.
pub fn import_path(suite: &Suite, folder: &str) -> Option<String> {
    paths::folders(&format!("{folder}/_")).find_map(|root| {
        let text = suite.snapshot.text(&paths::join(root, "go.mod")?).ok()?;
        paths::join(&pattern!(r"(?m)^module\s+([^\s]+)").captures(text.as_str())?[1], &folder[root.len()..])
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

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selection {
    let arguments = Arguments::read(words.iter().take_while(|word| *word != "-args"), WITH_VALUE);
    let run = arguments.last("-run --run").filter(|run| !matches!(*run, "" | "." | ".*"));
    let patterns = if arguments.positional.is_empty() { &["."][..] } else { &arguments.positional };
    let all = suite.test_files("", |language| language == Language::Go);
    let (mut scope, mut idle) = (Vec::new(), Vec::new());
    for written in patterns {
        let (base, is_recursive) =
            written.strip_suffix("...").map_or((*written, false), |base| (base.trim_end_matches('/'), true));
        let local = paths::join(folder, base).filter(|_| base.starts_with('.') || base.ends_with(".go"));
        if let Some(path) = local
            .as_ref()
            .filter(|path| !suite.snapshot.files.contains(path) && suite.snapshot.files.under(path).is_empty())
        {
            return suite.missing(path);
        }
        let holds = |file: &&str| {
            let (own, wanted) = local.as_ref().map_or_else(
                || (import_path(suite, paths::folder(file)).unwrap_or_default(), base),
                |path| (paths::folder(file).to_owned(), path),
            );
            own == wanted || *file == wanted || (is_recursive && paths::is_within(&own, wanted))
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
        arguments.last("-skip --skip").map_or(Some(Vec::new()), Levels::read),
        arguments.has("-bench -fuzz"),
    ) else {
        return Selection::Unknown("only go test can tell what it selects".to_owned());
    };
    let mut paths: Vec<&str> = scope.iter().flat_map(|(_, files)| files.iter().copied()).collect();
    paths.sort_unstable();
    paths.dedup();
    let may_match = |path: &&str| {
        let text = suite.snapshot.load(path).unwrap_or_default();
        let mut names = pattern!(r"(?m)^func (\([^)]*\) )?([A-Za-z0-9_]+)").captures_iter(text.as_str());
        names.any(|name| {
            name.get(1).is_some() && name[2].starts_with("Test")
                || wanted.iter().any(|(_, levels)| levels.0[0].is_match(&name[2]))
        })
    };
    let files = suite.parse(&paths.iter().copied().filter(may_match).collect::<Vec<_>>());
    let found = tests_where(&files, |_, test| {
        wanted.iter().any(|(_, levels)| levels.admits(test))
            && !skipped.iter().any(|(_, levels)| levels.0.len() == 1 && levels.admits(test))
    });
    if found.is_empty() {
        return nothing_matches(run.unwrap_or_default(), &suite.parse(&paths), false);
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
            .filter(|(_, files)| !files.is_empty() && !found.iter().any(|each| files.contains(&each.path.as_str())))
            .map(|(written, _)| (*written).to_owned()),
    );
    Selection::Tests { found, idle }
}

fn read_report(finished: &Finished) -> Vec<Case> {
    let (mut cases, mut placed) = (Vec::<Case>::new(), 0);
    for line in
        pattern!(r"(?m)^(?: *--- (PASS|FAIL|SKIP): ([^ \n]+)|(?:ok|FAIL) *\t([^\s]+))").captures_iter(finished.output)
    {
        match (line.get(1).map(|word| word.as_str()), line.get(3)) {
            (Some(word), _) => {
                let outcome =
                    [("PASS", Outcome::Passed), ("SKIP", Outcome::Skipped)].into_iter().find(|(name, _)| *name == word);
                cases.push(Case::new(
                    String::new(),
                    line[2].to_owned(),
                    outcome.map_or(Outcome::Failed, |(_, outcome)| outcome),
                ));
            }
            // A package's name is printed after its tests.
            (None, package) => {
                cases[placed..]
                    .iter_mut()
                    .for_each(|case| case.owner = package.map_or("", |package| package.as_str()).to_owned());
                placed = cases.len();
            }
        }
    }
    cases
}
