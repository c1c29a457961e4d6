//! `go test`: package patterns, `-run` and `-skip`.

mod output;
mod packages;

use regex::Regex;

pub use self::output::BITING;
use self::packages::Packages;
pub use self::packages::{import_path, is_built};
use super::Runner;
use super::builder::{Filters, Part, nearest_with};
use super::options::{Arguments, NOTHING, Options, Style, Takes};
use super::patterns::{alternatives, split_outside_brackets};
use crate::code::{Cases, Test};
use crate::proof::selection::{
    Parsed, Selected, empty, idle_among, nothing_matches, tests_where, unknown,
};
use crate::proof::{FoundTest, Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const RUNNER: Runner = Runner {
    ask_for_report: |words, _, _| {
        words.retain(|word| word != "-json");
        words.insert(0, "-v".to_owned());
    },
    read_report: output::read_report,
    biting: &BITING,
    ..Runner::new(&["go test"], select, &OPTIONS)
};

/// `go test` and `GOFLAGS`. `-mod=mod` rewrites `go.mod`, and `-ldflags` can name a linker to start.
pub const OPTIONS: Options = Options {
    style: Style::Go,
    flags: "-v -race -failfast -json -cover -benchmem -fullpath -trimpath -msan -asan -a -x \
        -buildvcs -args",
    filter_flags: "-short",
    values: &[
        (
            Takes::Filter,
            "-run -skip -list -tags -bench -fuzz -testify.m -ginkgo.focus -ginkgo.skip \
            -ginkgo.label-filter",
        ),
        (
            Takes::Text,
            "-count -timeout -benchtime -cpu -parallel -p -shuffle -covermode -coverpkg -vet \
            -fuzztime -fuzzminimizetime -rapid.checks",
        ),
        (Takes::Project, "-C"),
        (Takes::Matching("readonly|vendor"), "-mod"),
        (Takes::Matching("(all=)?-[Nl]( -[Nl])?"), "-gcflags"),
        (
            Takes::Matching(r"(-[sw] ?|-X [\w./-]+=[\w.+-]* ?)+"),
            "-ldflags",
        ),
        (
            Takes::Report,
            "-coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace",
        ),
        (Takes::Unsafe, "-outputdir -modfile"),
    ],
    operands: Takes::Test,
    ..NOTHING
};

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selected {
    // What follows `-args` is for the test binary.
    let arguments = Arguments::read(words.iter().take_while(|word| *word != "-args"), &OPTIONS);
    let patterns = arguments.positional_or(".");
    let mut scope = Vec::new();
    for written in &patterns {
        scope.push(Packages::read(suite, folder, written)?);
    }
    let run = match arguments.last("-run") {
        None | Some("." | ".*") => "",
        Some(run) => run,
    };
    if run.is_empty() && !patterns.iter().any(|written| written.ends_with("_test.go")) {
        return Ok(Selection::Everything);
    }
    Ok(match Filter::read(run, &arguments) {
        Some(filter) if arguments.has("-list -c -n") => collect(suite, &scope, &filter)
            .without_running("it only builds or lists tests, and runs none"),
        Some(filter) if !arguments.has("-bench -fuzz") => collect(suite, &scope, &filter),
        _ => unknown("only go test can tell what it selects"),
    })
}

fn collect(suite: &Suite, scope: &[Packages], filter: &Filter) -> Selection {
    let mut paths: Vec<&str> = scope.iter().flat_map(|it| it.files.clone()).collect();
    paths.sort_unstable();
    paths.dedup();
    let mut likely = paths.clone();
    likely.retain(|path| {
        let text = suite.snapshot.text(path).unwrap_or_default();
        is_built(suite, path, &filter.tags) && filter.may_accept_file(text.as_str())
    });
    let mut found = tests_where(&suite.parse(&likely), |_, test| filter.accepts(test));
    if found.is_empty() {
        return explain_no_match(&suite.parse(&paths), filter);
    }
    let idle = idle_parts(scope, filter, &found);
    found.retain(|each| {
        let source = suite.snapshot.text(&each.path).unwrap_or_default();
        let mut patterns = filter.wanted.iter();
        patterns.any(|pattern| {
            pattern.matches(&each.test) && pattern.is_written(&each.test, source.as_str())
        })
    });
    if found.is_empty() {
        return nothing_matches(filter.run, &[], true);
    }
    Selection::Tests { found, idle }
}

fn explain_no_match(files: &[Parsed], filter: &Filter) -> Selection {
    // With nothing skipped, only a build constraint can have kept out a test that matches.
    if filter.skipped.is_empty()
        && let Some(unbuilt) = tests_where(files, |_, test| filter.accepts(test)).first()
    {
        return empty(format!("{} is built only with other `-tags`", unbuilt.path));
    }
    nothing_matches(filter.run, files, false)
}

/// The alternatives of `-run`, and the package patterns, that select nothing.
fn idle_parts(scope: &[Packages], filter: &Filter, found: &[FoundTest]) -> Vec<String> {
    let names = idle_among(&filter.wanted, found, |it, _, test| it.matches(test));
    let with_tests = scope.iter().filter(|it| !it.files.is_empty());
    let packages = idle_among(with_tests, found, |it, path, _| it.files.contains(&path));
    let packages = packages.map(|it| it.written.to_owned());
    names.map(|it| it.written.clone()).chain(packages).collect()
}

pub fn tags<'a>(arguments: &Arguments<'a>) -> Vec<&'a str> {
    let list = arguments.last("-tags").unwrap_or_default();
    list.split([',', ' ']).collect()
}

struct Filter<'a> {
    /// The value of `-run` as written.
    run: &'a str,
    wanted: Vec<NamePattern>,
    skipped: Vec<NamePattern>,
    tags: Vec<&'a str>,
}

impl<'a> Filter<'a> {
    /// Returns `None` if a regular expression cannot be compiled.
    fn read(run: &'a str, arguments: &Arguments<'a>) -> Option<Self> {
        let skipped = match arguments.last("-skip") {
            Some(skip) => NamePattern::read_alternatives(skip)?,
            None => Vec::new(),
        };

        Some(Self {
            run,
            wanted: NamePattern::read_alternatives(run)?,
            skipped,
            tags: tags(arguments),
        })
    }

    /// A text search that rules out files without parsing them.
    fn may_accept_file(&self, source: &str) -> bool {
        let function = pattern!(r"(?m)^func (\([^)]*\) )?[A-Za-z0-9_]+");
        function.find_iter(source).any(|found| {
            let (before, name) = found.as_str().rsplit_once(' ').unwrap_or_default();
            let is_suite_method = before != "func" && name.starts_with("Test");

            is_suite_method || self.wanted.iter().any(|it| it.test.is_match(name))
        })
    }

    fn accepts(&self, test: &Test) -> bool {
        // Skipping only some subtests leaves the test itself selected.
        let skips = |pattern: &NamePattern| pattern.subtests.is_empty() && pattern.matches(test);
        self.wanted.iter().any(|pattern| pattern.matches(test)) && !self.skipped.iter().any(skips)
    }
}

/// One alternative of `-run` or `-skip`, such as `TestLogin/retries`.
struct NamePattern {
    written: String,
    test: Regex,
    /// One expression for each level of subtests.
    subtests: Vec<Regex>,
}

impl NamePattern {
    fn read_alternatives(text: &str) -> Option<Vec<Self>> {
        alternatives(text).into_iter().map(Self::read).collect()
    }

    fn read(written: String) -> Option<Self> {
        let mut levels = Vec::new();
        for level in split_outside_brackets(&written, '/') {
            // Go turns the spaces in a subtest's name into underscores.
            levels.push(Regex::new(&level.replace(' ', "_")).ok()?);
        }
        let mut levels = levels.into_iter();
        Some(Self {
            written,
            test: levels.next()?,
            subtests: levels.collect(),
        })
    }

    fn matches(&self, test: &Test) -> bool {
        let subtest = self.subtests.first();
        // A suite's methods run as subtests of a function that is usually named after the suite.
        if let [suite, method] = &test.names[..] {
            let function = format!("Test{}", suite.trim_start_matches("Test"));
            return self.test.is_match(&function)
                && subtest.is_none_or(|subtest| subtest.is_match(method));
        }
        if !self.test.is_match(test.own_name()) {
            return false;
        }
        match (subtest, &test.cases) {
            (Some(subtest), Cases::Known(cases)) => {
                // A slash in a title starts another level.
                let mut first_levels = cases.iter().filter_map(|case| case.id.split('/').next());
                first_levels.any(|level| subtest.is_match(level))
            }
            (Some(subtest), Cases::One) => subtest.as_str().is_empty(),
            _ => true,
        }
    }

    /// Go passes a test even if the subtest that was asked for does not exist. So a name that is
    /// made at run time counts only if it stands in the file, as a string or as a suite's method.
    fn is_written(&self, test: &Test, source: &str) -> bool {
        let levels_checked = usize::from(test.names.len() > 1 || test.cases != Cases::Unknown);
        let name = pattern!(r#""((?:[^"\\\n]|\\.)*)"|\) (Test\w*)\("#);
        self.subtests.iter().skip(levels_checked).all(|subtest| {
            name.captures_iter(source).any(|found| {
                let (_, [text]) = found.extract();
                text.replace(' ', "_")
                    .split('/')
                    .any(|level| subtest.is_match(level))
            })
        })
    }
}

pub fn part(suite: &Suite, path: &str, test: &Test) -> Part {
    let folder = nearest_with(suite, path, "go.mod").unwrap_or_default();
    let text = suite.source(path);
    let mut head = vec!["go", "test"];
    let tag = pattern!(r"(?m)^//go:build ([A-Za-z0-9_]+)\s*$").captures(text.as_str());
    if let Some(tag) = &tag
        && !is_one_of(&tag[1], "linux darwin windows unix cgo ignore")
    {
        head.extend(["-tags", &tag[1]]);
    }
    let package = paths::folder(path)[folder.len()..].trim_start_matches('/');
    // Any function of its package may start a suite's method, so the whole package is run.
    let filters = match test.group_names() {
        [] => Filters::WholeNames("-run"),
        _ => Filters::None,
    };
    let part = Part::new(folder, &head).with_target(format!("./{package}"));
    part.with_filter(filters, test.own_name().to_owned())
}
