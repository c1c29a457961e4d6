//! pytest: paths, node IDs, `-k`, `-m`, `--deselect` and `--ignore`.

use rayon::prelude::*;

use super::arguments::{Arguments, fits_wildcard, is_option};
use super::pytest_config::{self, Config};
use super::{Runner, read_junit_report};
use crate::code::{Cases, Language, Test, Variant};
use crate::proof::expression::Expression;
use crate::proof::selection::{Parsed, has_unknown_names, nothing_matches, tests_where};
use crate::proof::{Selection, Suite};
use crate::repo::paths;
use crate::text::{pattern, words};

pub const RUNNER: Runner = Runner {
    recognise: |program, _| matches!(program, "pytest" | "py.test").then_some(1),
    select: |suite, folder, words| select(suite, folder, words).unwrap_or_else(|early| early),
    // pytest empties the folder that `--basetemp` names, and `--pastebin` uploads the output.
    is_more_than_a_test: |words, index| is_option(&words[index], "--basetemp --pastebin --tx"),
    ask_for_report: |words, report| words.push(format!("--junitxml={}", report.display())),
    read_report: read_junit_report,
};

const WITH_VALUE: &str = "-k -m -p -c -o -n -W -r --deselect --ignore --ignore-glob --rootdir --config-file --override-ini --maxfail --tb \
    --junitxml --junit-xml --cov-report --cov-config --cov-fail-under --cov --durations --timeout --dist --basetemp --log-level \
    --log-cli-level --log-file --import-mode --color --count --reruns --html --confcutdir --capture";

/// One path or node ID on the command line.
struct Target<'a> {
    written: String,
    files: Vec<&'a str>,
    is_folder: bool,
    node: Vec<String>,
    case: Option<String>,
}

impl Target<'_> {
    fn covers(&self, path: &str, test: &Test) -> bool {
        let has_case = |id: &String| {
            if let Cases::Known(cases) = &test.cases {
                cases.iter().any(|case| {
                    let (written, known) = (format!("-{id}-"), format!("-{}-", case.id));
                    written.contains(&known)
                        || id.trim_end_matches(char::is_numeric).trim_end_matches('_') == case.id
                })
            } else {
                true
            }
        };
        self.files.binary_search(&path).is_ok()
            && test.names.starts_with(&self.node)
            && self.case.as_ref().is_none_or(has_case)
    }
}

struct Filter<'a> {
    keyword: Option<Expression>,
    marker: Option<Expression>,
    deselected: Vec<&'a str>,
    root: &'a str,
}

impl Filter<'_> {
    /// With `only`, the test must also have that keyword.
    fn admits(&self, path: &str, test: &Test, only: Option<&str>) -> bool {
        let relative = path
            .strip_prefix(self.root)
            .unwrap_or(path)
            .trim_start_matches('/');
        let admits_case = |case: Option<&Variant>| {
            let own = case.map_or_else(
                || test.own_name().to_owned(),
                |case| format!("{}[{}]", test.own_name(), case.id),
            );
            let marks = || {
                test.marks
                    .iter()
                    .chain(case.into_iter().flat_map(|case| &case.marks))
                    .map(String::as_str)
            };
            let node_id = format!(
                "{relative}::{}{}",
                test.name(),
                &own[test.own_name().len()..]
            );
            let names = || {
                relative
                    .split('/')
                    .chain(test.names.iter().map(String::as_str))
                    .chain([own.as_str()])
                    .chain(marks())
            };
            let has_keyword =
                |term: &str| names().any(|name| name.to_lowercase().contains(&term.to_lowercase()));
            self.keyword
                .as_ref()
                .is_none_or(|keyword| keyword.holds(&has_keyword))
                && only.is_none_or(has_keyword)
                && self
                    .marker
                    .as_ref()
                    .is_none_or(|marker| marker.holds(&|term| marks().any(|mark| mark == term)))
                && !self
                    .deselected
                    .iter()
                    .any(|prefix| node_id.starts_with(prefix.trim_start_matches("./")))
        };
        match &test.cases {
            Cases::Known(cases) if !cases.is_empty() => {
                cases.iter().any(|case| admits_case(Some(case)))
            }
            _ => admits_case(None),
        }
    }

    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.keyword.iter().chain(&self.marker)
    }
}

fn parse_filter(text: Option<&str>) -> Result<Option<Expression>, Selection> {
    let parse = |text: &str| {
        Expression::parse(text, pattern!(r"[()]|[^()\s]+")).ok_or_else(|| {
            Selection::Unknown(format!(
                "the filter `{}` cannot be read",
                words::shorten(text, 60)
            ))
        })
    };
    text.filter(|text| !text.trim().is_empty())
        .map(parse)
        .transpose()
}

fn target<'a>(
    suite: &'a Suite,
    folder: &str,
    written: &str,
    config: &Config,
) -> Result<Option<Target<'a>>, Selection> {
    let (node_id, case) = written
        .strip_suffix(']')
        .and_then(|rest| rest.split_once('['))
        .map_or((written, None), |(node_id, case)| {
            (node_id, Some(case.to_owned()))
        });
    let mut parts = node_id.split("::");
    let file = parts.next().unwrap_or_default();
    let path = paths::join(folder, file)
        .filter(|_| !file.starts_with(['/', '~']))
        .ok_or_else(|| Selection::Unknown(format!("{file} is outside this repository")))?;
    let all = suite.snapshot.files.all();
    let is_folder = !suite.snapshot.files.under(&path).is_empty();
    let files: Vec<&str> = if is_folder {
        let is_collected = |file: &&str| {
            let is_passed_over = |inner: &str| {
                config.norecursedirs.iter().any(|pattern| {
                    fits_wildcard(pattern, paths::name(inner)) || paths::ends_with(inner, pattern)
                })
            };
            config
                .python_files
                .iter()
                .any(|pattern| fits_wildcard(pattern, paths::name(file)))
                && !paths::folders(file)
                    .take_while(|inner| inner.len() > path.len())
                    .any(is_passed_over)
        };
        suite
            .snapshot
            .files
            .under(&path)
            .iter()
            .map(String::as_str)
            .filter(is_collected)
            .collect()
    } else if path.contains(['*', '?']) {
        all.iter()
            .map(String::as_str)
            .filter(|file| {
                fits_wildcard(&path, file) && Language::of(file) == Some(Language::Python)
            })
            .collect()
    } else {
        suite
            .snapshot
            .files
            .named(paths::name(&path))
            .filter(|file| *file == path)
            .collect()
    };
    match files.is_empty() && !is_folder {
        true if file.contains('/') || file.ends_with(".py") => Err(suite.missing(&path)),
        // Probably the value of a plugin's option.
        true => Ok(None),
        false => Ok(Some(Target {
            written: written.to_owned(),
            files,
            is_folder,
            node: parts.map(str::to_owned).collect(),
            case,
        })),
    }
}

/// An early answer comes back as the error.
fn select(suite: &Suite, folder: &str, words: &[String]) -> Result<Selection, Selection> {
    let words: Vec<String> = words
        .iter()
        .map(|word| {
            pattern!("^-[xvqsl]+([km])")
                .replace(word, "-$1")
                .into_owned()
        })
        .collect();
    let own = Arguments::read(&words, WITH_VALUE);
    let first_path = own
        .positional
        .first()
        .and_then(|first| paths::join(folder, first.split("::").next()?));
    let named_config = own
        .last("-c --config-file")
        .and_then(|file| pytest_config::read(suite, &paths::join(folder, file)?));
    let config = named_config
        .unwrap_or_else(|| pytest_config::find(suite, first_path.as_deref().unwrap_or(folder)));
    let keeps_addopts = !own
        .values("-o --override-ini")
        .iter()
        .any(|setting| setting.starts_with("addopts"));
    let arguments = Arguments::read(
        config
            .addopts
            .iter()
            .filter(|_| keeps_addopts)
            .chain(&words),
        WITH_VALUE,
    );
    if arguments.has("--pyargs --lf --last-failed --doctest-modules")
        && (!own.positional.is_empty() || own.has("-k"))
        && !own.positional.iter().any(|path| path.contains(".py"))
    {
        return Err(Selection::Unknown(
            "it collects by rules that only pytest can apply".to_owned(),
        ));
    }
    let mut targets = own
        .positional
        .iter()
        .filter_map(|written| target(suite, folder, written, &config).transpose())
        .collect::<Result<Vec<_>, _>>()?;
    if targets.is_empty() {
        let configured = config
            .testpaths
            .iter()
            .filter(|_| config.root == folder)
            .filter_map(|path| target(suite, folder, path, &config).ok().flatten());
        targets = configured
            .map(|target| Target {
                is_folder: true,
                ..target
            })
            .collect();
    }
    if targets.is_empty() {
        targets.extend(target(suite, folder, ".", &config)?);
    }
    // A folder that is named is collected, even if it is ignored or lies in one that is.
    let is_ignored = |file: &str, named: &str| {
        arguments
            .values("--ignore")
            .iter()
            .filter_map(|path| paths::join(folder, path))
            .any(|path| paths::is_within(file, &path) && !paths::is_within(named, &path))
            || arguments
                .values("--ignore-glob")
                .iter()
                .any(|glob| fits_wildcard(glob, file))
    };
    for target in targets.iter_mut().filter(|target| target.is_folder) {
        let named = paths::join(folder, &target.written).unwrap_or_default();
        target.files.retain(|file| !is_ignored(file, &named));
    }
    let filter = Filter {
        keyword: parse_filter(arguments.last("-k"))?,
        marker: parse_filter(arguments.last("-m"))?,
        deselected: arguments.values("--deselect"),
        root: &config.root,
    };
    let asks_for_some = own.has("-k -m")
        && filter
            .expressions()
            .any(|expression| !expression.holds(&|_| false));
    if !asks_for_some {
        targets.retain(|target| !target.is_folder);
    }
    if targets.is_empty() {
        return Ok(Selection::Everything);
    }
    Ok(collect(
        suite,
        &targets,
        &filter,
        arguments.last("-k").or(arguments.last("-m")),
        &config,
    ))
}

fn collect(
    suite: &Suite,
    targets: &[Target],
    filter: &Filter,
    filter_text: Option<&str>,
    config: &Config,
) -> Selection {
    let mut scope: Vec<&str> = targets
        .iter()
        .flat_map(|target| target.files.iter().copied())
        .collect();
    scope.sort_unstable();
    scope.dedup();
    let may_match = |path: &&str| {
        let text = format!(
            "{path}\n{}",
            suite.snapshot.load(path).unwrap_or_default().as_str()
        )
        .to_lowercase();
        filter.expressions().all(|expression| {
            expression.may_hold(&|term| {
                words::split(term).all(|word| {
                    text.contains(word.to_lowercase().trim_end_matches(char::is_numeric))
                })
            })
        })
    };
    let likely: Vec<&str> = if scope.len() > 3 {
        scope.par_iter().copied().filter(may_match).collect()
    } else {
        scope.clone()
    };
    let files = suite.parse(&likely);
    // The names in a file may be hidden by the file itself, or by a conftest.py above it.
    let may_hide = |files: &[Parsed], by_name_only: bool| {
        let conftests: std::collections::BTreeSet<String> = files
            .iter()
            .flat_map(|(path, _)| paths::folders(path))
            .filter_map(|folder| paths::join(folder, "conftest.py"))
            .collect();
        let has_hook = conftests.iter().filter_map(|path| suite.snapshot.text(path).ok()).any(|text| {
            pattern!(r"add_marker|pytest_generate_tests|pytest_collect_file|pytest_pycollect|fixture\([^)]*params")
                .is_match(text.as_str())
        });
        let is_unseen = files.iter().any(|(path, outline)| {
            outline.is_open_ended || !Language::Python.may_hold_tests(path, "")
        });
        config.renames_tests
            || is_unseen
            || (!by_name_only
                && (has_hook || (filter.keyword.is_some() && has_unknown_names(files))))
    };
    let mut idle = Vec::new();
    for target in targets.iter().filter(|target| !target.is_folder) {
        let own = suite.parse(&target.files);
        if !target.node.is_empty()
            && tests_where(&own, |path, test| target.covers(path, test)).is_empty()
        {
            return nothing_matches(
                target.written.split_once("::").map_or("", |(_, node)| node),
                &own,
                may_hide(&own, true),
            );
        }
        if tests_where(&own, |path, test| {
            target.covers(path, test) && filter.admits(path, test, None)
        })
        .is_empty()
            && !may_hide(&own, false)
        {
            idle.push(target.written.clone());
        }
    }
    let found = tests_where(&files, |path, test| {
        targets.iter().any(|target| target.covers(path, test)) && filter.admits(path, test, None)
    });
    if found.is_empty() {
        let all = suite.parse(&scope);
        return nothing_matches(filter_text.unwrap_or_default(), &all, may_hide(&all, false));
    }
    let terms = filter.keyword.iter().flat_map(Expression::wanted_terms);
    let idle_terms = terms.filter(|term| {
        !found
            .iter()
            .any(|each| filter.admits(&each.path, &each.test, Some(term)))
            && !may_hide(&suite.parse(&scope), false)
    });
    idle.extend(idle_terms.map(str::to_owned));
    Selection::Tests { found, idle }
}
