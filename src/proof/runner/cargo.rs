//! `cargo test` and `cargo nextest run`: packages, targets, name filters and filtersets.

use std::collections::BTreeMap;

use super::Runner;
use super::arguments::{Arguments, fits_wildcard, is_option};
use super::cargo_layout::{Home, Kind};
use super::cargo_output::{read_libtest, read_nextest};
use crate::code::{Cases, Language, Test};
use crate::proof::expression::Expression;
use crate::proof::selection::{has_unknown_names, nothing_matches, tests_where};
use crate::proof::{Emptiness, Selection, Suite};
use crate::repo::paths;
use crate::text::{pattern, words};

pub const TEST: Runner = Runner {
    recognise: |program, words| subcommand(program, words, &["test"]),
    select,
    is_more_than_a_test: |words, index| is_option(&words[index], "--config -Z"),
    ask_for_report: |words, _| words.retain(|word| word != "-q" && word != "--quiet"),
    read_report: read_libtest,
};

pub const NEXTEST: Runner = Runner {
    recognise: |program, words| subcommand(program, words, &["nextest", "run"]),
    ask_for_report: |_, _| {},
    read_report: read_nextest,
    ..TEST
};

const WITH_VALUE: &str = "-p --package --test --bin --example --bench --features -F --manifest-path --exclude --target --target-dir --profile \
    --cargo-profile -P -j --jobs --skip --test-threads --color --format -E --filterset --filter-expr --run-ignored --retries --partition --config \
    --success-output --failure-output --status-level --final-status-level --no-tests --message-format --max-fail \
    --config-file --show-progress";

fn subcommand(program: &str, words: &[String], name: &[&str]) -> Option<usize> {
    let toolchain = usize::from(words.first()?.starts_with('+'));
    (program == "cargo" && words.get(toolchain..toolchain + name.len())? == name)
        .then_some(1 + toolchain + name.len())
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
        .map_or(Some(format!("{folder}/Cargo.toml")), |manifest| {
            paths::join(folder, manifest)
        })
        .unwrap_or_default();
    let manifests: Vec<String> = paths::folders(&start)
        .filter_map(|folder| paths::join(folder, "Cargo.toml"))
        .filter(|manifest| suite.toml(manifest).is_some())
        .collect();
    let token = pattern!(r"[a-z_]+\((?:/(?:[^/\\]|\\.)*/|[^()]*)\)|[()&|!+-]|[a-z]+");
    let sets = filtersets
        .iter()
        .map(|set| Expression::parse(set, token))
        .collect::<Option<Vec<_>>>();
    let (Some(nearest), Some(sets), false) = (manifests.first(), sets, arguments.has("--doc"))
    else {
        return Selection::Unknown("only Cargo can tell what it selects".to_owned());
    };
    let is_one_package = suite.toml(nearest).is_some_and(|table| {
        table.contains_key("package")
            && table
                .get("workspace")
                .and_then(|workspace| workspace.get("default-members"))
                .is_none()
    });
    let is_wide = arguments.has("--workspace --all") || !packages.is_empty();
    let in_scope = |home: &Home| {
        let kind = home.target.kind;
        let is_in_package = if packages.is_empty() {
            is_wide || !is_one_package || home.manifest == *nearest
        } else {
            packages
                .iter()
                .any(|name| fits_wildcard(name.split('@').next().unwrap_or(name), &home.package))
        };
        let by_name = arguments
            .values(&format!("--{}", kind.name()))
            .iter()
            .any(|name| name.is_empty() || fits_wildcard(name, &home.target.name));
        let by_kind = arguments.has(&format!("--{}s --all-targets", kind.name()))
            || (arguments.has("--tests") && matches!(kind, Kind::Lib | Kind::Bin));
        let by_default = !arguments
            .has("--lib --bin --bins --test --tests --example --examples --bench --benches")
            && matches!(kind, Kind::Lib | Kind::Bin | Kind::Test);
        is_in_package
            && !arguments
                .values("--exclude")
                .contains(&home.package.as_str())
            && (by_name || by_kind || by_default)
    };
    let root = paths::folder(if is_wide {
        manifests.last().unwrap_or(nearest)
    } else {
        nearest
    });
    let all: Vec<(&str, Home)> = suite
        .test_files(root, |language| language == Language::Rust)
        .into_iter()
        .flat_map(|path| {
            Home::of(suite, path)
                .into_iter()
                .map(move |home| (path, home))
        })
        .collect();
    let has_target = |name: &&str| {
        suite
            .snapshot
            .files
            .under(root)
            .iter()
            .filter(|path| path.ends_with(".rs"))
            .flat_map(|path| Home::of(suite, path))
            .any(|home| home.target.kind == Kind::Test && fits_wildcard(name, &home.target.name))
    };
    if let Some(name) = arguments
        .values("--test")
        .into_iter()
        .find(|name| !has_target(name))
    {
        let nearest = words::nearest(name, all.iter().map(|(_, home)| home.target.name.as_str()))
            .map(str::to_owned);
        return Selection::Empty(Emptiness {
            reason: format!("there is no test target `{name}`"),
            nearest,
            missing_file: paths::join(root, &format!("tests/{name}.rs")),
        });
    }
    let mut homes: BTreeMap<&str, Vec<Home>> = BTreeMap::new();
    all.into_iter()
        .filter(|(_, home)| in_scope(home))
        .for_each(|(path, home)| homes.entry(path).or_default().push(home));
    let is_understood = |home: &Home| {
        !sets
            .iter()
            .any(|set| set.has_term(&|term| home.satisfies(term, "").is_none()))
    };
    if !homes.values().flatten().take(1).all(is_understood) {
        return Selection::Unknown(
            "its filterset uses a predicate that only nextest can work out".to_owned(),
        );
    }
    let files = suite.parse(&homes.keys().copied().collect::<Vec<_>>());
    let fits = |filter: &str, home: &Home, test: &Test| {
        let name = home.full_name(test);
        let names_a_case = test.cases == Cases::Unknown && filter.starts_with(&format!("{name}::"));
        names_a_case
            || if arguments.has("--exact") {
                name == filter
            } else {
                name.contains(filter)
            }
    };
    let only_ignored = arguments.has("--ignored")
        || matches!(
            arguments.last("--run-ignored"),
            Some("only" | "ignored-only")
        );
    let is_selected = |home: &Home, test: &Test| {
        (filters.is_empty() || filters.iter().any(|filter| fits(filter, home, test)))
            && !arguments
                .values("--skip")
                .iter()
                .any(|skip| fits(skip, home, test))
            && (sets.is_empty()
                || sets.iter().any(|set| {
                    set.holds(&|term| home.satisfies(term, &home.full_name(test)).unwrap_or(false))
                }))
            && (!only_ignored || test.skip.is_some())
    };
    let mut found = tests_where(&files, |path, test| {
        homes[path].iter().any(|home| is_selected(home, test))
    });
    if only_ignored
        || arguments.has("--include-ignored")
        || arguments.last("--run-ignored") == Some("all")
    {
        found.iter_mut().for_each(|each| each.test.skip = None);
    }
    // A documentation test is named after its item, and `#[path]` moves a module.
    let may_hide = |filter: &str| {
        let item = filter
            .rsplit("::")
            .find(|part| !part.is_empty())
            .unwrap_or(filter);
        let mut sources = suite
            .snapshot
            .files
            .under(root)
            .iter()
            .filter(|path| path.ends_with(".rs"))
            .filter_map(|path| suite.snapshot.load(path).ok());
        sources.any(|text| {
            (text.as_str().contains("/// ```") || text.as_str().contains("#[path"))
                && text.as_str().contains(item)
        }) || files.iter().any(|file| {
            has_unknown_names(std::slice::from_ref(file))
                && (item.starts_with("case")
                    || suite
                        .snapshot
                        .load(file.0)
                        .is_ok_and(|text| text.as_str().contains(item)))
        })
    };
    if found.is_empty() {
        let filter = filters
            .first()
            .or(filtersets.first())
            .copied()
            .unwrap_or_default();
        return nothing_matches(
            filter,
            &files,
            if filter.is_empty() {
                files.is_empty() || has_unknown_names(&files)
            } else {
                may_hide(filter)
            },
        );
    }
    let is_idle = |filter: &&&str| {
        !found.iter().any(|each| {
            homes[each.path.as_str()]
                .iter()
                .any(|home| fits(filter, home, &each.test))
        }) && !may_hide(filter)
    };
    Selection::Tests {
        idle: filters
            .iter()
            .filter(is_idle)
            .map(|filter| (*filter).to_owned())
            .collect(),
        found,
    }
}
