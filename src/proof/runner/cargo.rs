//! `cargo test` and `cargo nextest run`: packages, targets, name filters and filtersets.

use super::arguments::{Arguments, fits_wildcard, is_option};
use super::{Finished, Runner};
use crate::code::{Language, Test};
use crate::proof::expression::Expression;
use crate::proof::junit::{Case, Outcome};
use crate::proof::selection::{has_unknown_names, nothing_matches, tests_where};
use crate::proof::{Emptiness, Selection, Suite};
use crate::repo::paths;
use crate::text::{pattern, words};

pub const TEST: Runner = Runner {
    recognise: |program, words| subcommand(program, words, &["test"]),
    select,
    is_more_than_a_test: |words, index| is_option(&words[index], "--config -Z"),
    ask_for_report: |words, _| words.retain(|word| word != "-q" && word != "--quiet"),
    read_report,
};

pub const NEXTEST: Runner = Runner {
    recognise: |program, words| subcommand(program, words, &["nextest", "run"]),
    ask_for_report: |_, _| {},
    ..TEST
};

const WITH_VALUE: &str = "-p --package --test --bin --example --bench --features -F --manifest-path --exclude --target --target-dir --profile \
    --cargo-profile -P -j --jobs --skip --test-threads --color --format -E --filterset --filter-expr --run-ignored --retries --partition --config";

fn subcommand(program: &str, words: &[String], name: &[&str]) -> Option<usize> {
    let toolchain = usize::from(words.first()?.starts_with('+'));
    (program == "cargo" && words.get(toolchain..toolchain + name.len())? == name).then_some(1 + toolchain + name.len())
}

/// Where Cargo's conventions put a file: its package, its target, and its module path in that.
pub struct Home {
    pub manifest: String,
    pub package: String,
    /// `lib`, `bin`, `test`, `example` or `bench`.
    pub kind: &'static str,
    pub target: String,
    modules: Vec<String>,
}

impl Home {
    pub fn of(suite: &Suite, path: &str) -> Option<Self> {
        let in_folder =
            |folder: &str| paths::join(folder, "Cargo.toml").filter(|manifest| suite.snapshot.files.contains(manifest));
        let manifest = paths::folders(path).find_map(in_folder)?;
        let (table, root) = (suite.toml(&manifest)?, paths::folder(&manifest));
        let package = table.get("package")?.get("name")?.as_str()?.to_owned();
        let relative = path[root.len()..].trim_start_matches('/').strip_suffix(".rs")?;
        let declared = table.get("test").and_then(toml::Value::as_array).into_iter().flatten().find_map(|target| {
            let file = target.get("path")?.as_str()?.strip_suffix(".rs")?;
            let inner = if file == relative {
                ""
            } else {
                relative.strip_prefix(file.strip_suffix("main").or(file.strip_suffix("mod"))?)?
            };
            Some((target.get("name")?.as_str()?, inner))
        });
        let parts: Vec<&str> = relative.split('/').collect();
        let has_library =
            paths::join(root, "src/lib.rs").is_some_and(|library| suite.snapshot.files.contains(&library));
        let (kind, target, modules): (_, &str, Vec<&str>) = match (declared, &parts[..]) {
            (Some((name, inner)), _) => ("test", name, inner.split('/').collect()),
            (_, ["src", "bin", name, rest @ ..]) => ("bin", name, rest.to_vec()),
            (_, ["src", rest @ ..]) => {
                (if has_library && rest != ["main"] { "lib" } else { "bin" }, &package, rest.to_vec())
            }
            (_, ["tests", name, rest @ ..]) => ("test", name, rest.to_vec()),
            (_, ["examples", name, rest @ ..]) => ("example", name, rest.to_vec()),
            (_, ["benches", name, rest @ ..]) => ("bench", name, rest.to_vec()),
            _ => return None,
        };
        let is_root = matches!(modules[..], ["main" | "lib" | ""]);
        let modules = modules.into_iter().filter(|module| !is_root && *module != "mod").map(str::to_owned).collect();
        Some(Self { kind, target: target.to_owned(), modules, package, manifest })
    }

    pub fn full_name(&self, test: &Test) -> String {
        [&self.modules[..], &test.names].concat().join("::")
    }

    /// One predicate of a nextest filterset; `None` if it is not understood.
    fn satisfies(&self, predicate: &str, name: &str) -> Option<bool> {
        let (function, matcher) = predicate.strip_suffix(')')?.split_once('(')?;
        let subject = match function {
            "all" => return Some(true),
            "test" => name,
            "package" => &self.package,
            "binary" => &self.target,
            "kind" => self.kind,
            _ => return None,
        };
        Some(match matcher.split_at_checked(1)? {
            ("=", exact) => subject == exact,
            ("~", part) => subject.contains(part),
            ("#", glob) => fits_wildcard(glob, subject),
            ("/", expression) => regex::Regex::new(expression.strip_suffix('/')?).ok()?.is_match(subject),
            _ if function == "test" => subject.contains(matcher),
            _ => fits_wildcard(matcher, subject),
        })
    }
}

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selection {
    let arguments = Arguments::read(words.iter().filter(|word| *word != "--"), WITH_VALUE);
    let (filters, packages) = (&arguments.positional, arguments.values("-p --package"));
    let filtersets = arguments.values("-E --filterset --filter-expr");
    if filters.is_empty() && filtersets.is_empty() && !arguments.has("--test") {
        return Selection::Everything;
    }
    let start = arguments
        .last("--manifest-path")
        .map_or(Some(format!("{folder}/Cargo.toml")), |manifest| paths::join(folder, manifest))
        .unwrap_or_default();
    let manifests: Vec<String> = paths::folders(&start)
        .filter_map(|folder| paths::join(folder, "Cargo.toml"))
        .filter(|manifest| suite.toml(manifest).is_some())
        .collect();
    let token = pattern!(r"[a-z_]+\((?:/(?:[^/\\]|\\.)*/|[^()]*)\)|[()&|!+-]|[a-z]+");
    let sets = filtersets.iter().map(|set| Expression::parse(set, token)).collect::<Option<Vec<_>>>();
    let (Some(nearest), Some(sets), false) = (manifests.first(), sets, arguments.has("--doc")) else {
        return Selection::Unknown("only Cargo can tell what it selects".to_owned());
    };
    let is_one_package = suite.toml(nearest).is_some_and(|table| {
        table.contains_key("package")
            && table.get("workspace").and_then(|workspace| workspace.get("default-members")).is_none()
    });
    let is_wide = arguments.has("--workspace --all") || !packages.is_empty();
    let in_scope = |home: &Home| {
        let is_in_package = if packages.is_empty() {
            is_wide || !is_one_package || home.manifest == *nearest
        } else {
            packages.iter().any(|name| fits_wildcard(name, &home.package))
        };
        let by_name = arguments
            .values(&format!("--{}", home.kind))
            .iter()
            .any(|name| name.is_empty() || fits_wildcard(name, &home.target));
        let by_kind = arguments.has(&format!("--{}s --all-targets", home.kind))
            || (arguments.has("--tests") && matches!(home.kind, "lib" | "bin"));
        let by_default = !arguments.has("--lib --bin --bins --test --tests --example --examples --bench --benches")
            && matches!(home.kind, "lib" | "bin" | "test");
        is_in_package
            && !arguments.values("--exclude").contains(&home.package.as_str())
            && (by_name || by_kind || by_default)
    };
    let root = paths::folder(if is_wide { manifests.last().unwrap_or(nearest) } else { nearest });
    let all: Vec<(&str, Home)> = suite
        .test_files(root, |language| language == Language::Rust)
        .into_iter()
        .filter_map(|path| Some((path, Home::of(suite, path)?)))
        .collect();
    let has_target = |name: &&str| {
        suite
            .snapshot
            .files
            .under(root)
            .iter()
            .filter_map(|path| Home::of(suite, path))
            .any(|home| home.kind == "test" && fits_wildcard(name, &home.target))
    };
    if let Some(name) = arguments.values("--test").into_iter().find(|name| !has_target(name)) {
        let nearest = words::nearest(name, all.iter().map(|(_, home)| home.target.as_str())).map(str::to_owned);
        return Selection::Empty(Emptiness {
            reason: format!("there is no test target `{name}`"),
            nearest,
            missing_file: paths::join(root, &format!("tests/{name}.rs")),
        });
    }
    let homes: std::collections::BTreeMap<&str, Home> = all.into_iter().filter(|(_, home)| in_scope(home)).collect();
    if homes.values().next().is_some_and(|home| {
        sets.iter().flat_map(Expression::wanted_terms).any(|term| home.satisfies(term, "").is_none())
    }) {
        return Selection::Unknown("its filterset uses a predicate that only nextest can work out".to_owned());
    }
    let files = suite.parse(&homes.keys().copied().collect::<Vec<_>>());
    let fits = |filter: &str, name: &str| {
        if arguments.has("--exact") {
            name == filter || name.starts_with(&format!("{filter}::"))
        } else {
            name.contains(filter)
        }
    };
    let only_ignored =
        arguments.has("--ignored") || matches!(arguments.last("--run-ignored"), Some("only" | "ignored-only"));
    let mut found = tests_where(&files, |path, test| {
        let (home, name) = (&homes[path], homes[path].full_name(test));
        (filters.is_empty() || filters.iter().any(|filter| fits(filter, &name)))
            && !arguments.values("--skip").iter().any(|skip| fits(skip, &name))
            && (sets.is_empty()
                || sets.iter().any(|set| set.holds(&|term| home.satisfies(term, &name).unwrap_or(false))))
            && (!only_ignored || test.skip.is_some())
    });
    if only_ignored || arguments.has("--include-ignored") || arguments.last("--run-ignored") == Some("all") {
        found.iter_mut().for_each(|each| each.test.skip = None);
    }
    // A documentation test is named after its item, and `#[path]` moves a module.
    let may_hide = |filter: &str| {
        let item = filter.rsplit("::").find(|part| !part.is_empty()).unwrap_or(filter);
        let mut sources = suite
            .snapshot
            .files
            .under(root)
            .iter()
            .filter(|path| path.ends_with(".rs"))
            .filter_map(|path| suite.snapshot.load(path).ok());
        sources.any(|text| {
            (text.as_str().contains("/// ```") || text.as_str().contains("#[path")) && text.as_str().contains(item)
        }) || files.iter().any(|file| {
            has_unknown_names(std::slice::from_ref(file))
                && (item.starts_with("case")
                    || suite.snapshot.load(file.0).is_ok_and(|text| text.as_str().contains(item)))
        })
    };
    if found.is_empty() {
        let filter = filters.first().or(filtersets.first()).copied().unwrap_or_default();
        return nothing_matches(
            filter,
            &files,
            if filter.is_empty() { files.is_empty() || has_unknown_names(&files) } else { may_hide(filter) },
        );
    }
    let is_idle = |filter: &&&str| {
        !found.iter().any(|each| fits(filter, &homes[each.path.as_str()].full_name(&each.test))) && !may_hide(filter)
    };
    Selection::Tests { idle: filters.iter().filter(is_idle).map(|filter| (*filter).to_owned()).collect(), found }
}

fn read_report(finished: &Finished) -> Vec<Case> {
    let libtest = pattern!(r"(?m)^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)")
        .captures_iter(finished.output)
        .map(|each| (String::new(), each[1].to_owned(), each[2].to_owned()));
    let nextest = pattern!(
        r"(?m)^ *(?:TRY [0-9]+ )?(PASS|LEAK|FAIL|SIG[A-Z]+|TIMEOUT|SKIP) \[[^\]]*\] (?:\([^)]*\) )?([^ ]+) +([^ \n]+)$"
    )
    .captures_iter(finished.output);
    let case = |(owner, name, word): (String, String, String)| {
        let outcome = match word.as_str() {
            "ok" | "PASS" | "LEAK" => Outcome::Passed,
            "ignored" | "SKIP" => Outcome::Skipped,
            _ => Outcome::Failed,
        };
        Case::new(owner, name, outcome)
    };
    // nextest repeats libtest's own line in the output of a failed test.
    let cases: Vec<Case> =
        nextest.map(|each| (each[2].to_owned(), each[3].to_owned(), each[1].to_owned())).map(case).collect();
    if cases.is_empty() { libtest.map(case).collect() } else { cases }
}
