//! PHPUnit, Pest and Laravel's `artisan test`: files, `--filter` and `--group`.

use super::Runner;
use super::builder::{Filters, Part, argument, nearest_with};
use super::options::{Arguments, NOTHING, Options, Takes};
use super::patterns::{NameFilter, Scope};
use crate::code::php_naming::{SHARED, has_mark, is_pest, title};
use crate::code::{Cases, Language, Test};
use crate::proof::selection::{Selected, unknown};
use crate::proof::{Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;

pub const RUNNER: Runner = Runner {
    recognise,
    ask_for_report: |words, report, _| words.push(format!("--log-junit={report}")),
    ..Runner::new(&[], select, &OPTIONS)
};

/// PHPUnit, Pest and `artisan test`.
const OPTIONS: Options = Options {
    flags: "-v --verbose --debug --testdox --teamcity --compact --colors --no-progress --stderr \
        --no-coverage --no-logging --no-configuration --no-extensions --do-not-cache-result \
        --process-isolation --strict-coverage --strict-global-state --disallow-test-output \
        --enforce-time-limit --stop-on-defect --stop-on-error --stop-on-failure \
        --stop-on-warning --stop-on-risky --stop-on-skipped --stop-on-incomplete \
        --fail-on-warning --fail-on-risky --fail-on-skipped --fail-on-incomplete \
        --fail-on-deprecation --fail-on-notice --fail-on-empty-test-suite --display-skipped \
        --display-incomplete --display-deprecations --display-errors --display-notices \
        --display-warnings --coverage --coverage-text --parallel --bail --ci --profile \
        --no-ansi --without-tty",
    filter_flags: "--dirty --list-tests",
    values: &[
        (
            Takes::Filter,
            "--filter --exclude-filter --group --testsuite --covers --uses --test-suffix",
        ),
        (
            Takes::Text,
            "--exclude-group --exclude-testsuite --order-by --random-order-seed --repeat \
            --columns --colors --default-time-limit --processes --min",
        ),
        (Takes::Matching("testing"), "--env"),
        (Takes::Matching("memory_limit=-?[0-9]+[KMG]?"), "-d"),
        (Takes::Project, "-c --configuration"),
        (Takes::Input, "--bootstrap"),
        (
            Takes::Report,
            "--log-junit --coverage-clover --coverage-cobertura",
        ),
        (Takes::Unsafe, "--coverage-html --coverage-xml"),
    ],
    operands: Takes::Test,
    ..NOTHING
};

const UNKNOWABLE: &str = "--exclude-filter --test-suffix --covers --uses --dirty --list-tests";

fn recognise(program: &str, words: &[String]) -> Option<usize> {
    match program.trim_end_matches(".phar") {
        "phpunit" | "simple-phpunit" | "pest" => Some(1),
        "artisan" if words.first()? == "test" => Some(2),
        "php" if !words.first()?.starts_with('-') => {
            Some(1 + recognise(paths::name(&words[0]), &words[1..])?)
        }
        _ => None,
    }
}

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selected {
    let arguments = Arguments::read(words, &OPTIONS);
    if arguments.has(UNKNOWABLE) {
        return Err(unknown("only its runner can tell what it selects"));
    }
    let written = arguments.last("--filter");
    let unreadable = "only its runner can read its pattern";
    let filter = NameFilter::new(written.map(read_filter), [], unreadable)?;
    let groups = |option| -> Vec<&str> {
        let lists = arguments.values(option).into_iter();
        lists.flat_map(|list| list.split(',')).collect()
    };
    let wanted = groups("--group");
    let unwanted = groups("--exclude-group");
    // With no path the configuration lists the files, and they may have any name.
    let is_configured = arguments.positional.is_empty();
    let scope = Scope::read(
        suite,
        folder,
        &arguments.positional_or("."),
        Language::Php,
        |_, path| is_configured || path.ends_with("Test.php"),
        written.is_some() || !wanted.is_empty(),
    )?;
    let is_selected = |path: &str, test: &Test| {
        (written.is_none() || filter.accepts(&[full_name(suite, path, test)]))
            && (wanted.is_empty() || wanted.iter().any(|group| has_mark(test, group)))
            && !unwanted.iter().any(|group| has_mark(test, group))
    };
    // A filter may match the name of a data set, unless it plainly names a method or a class.
    let names_a_method =
        pattern!(r"^(\w+::)?test\w*$|^\w+Test$").is_match(written.unwrap_or("test"));
    let may_hide = |test: &Test| test.cases != Cases::One && !names_a_method;
    let shown = arguments.values("--filter --group").join(" ");
    match scope.select(&shown, is_selected, may_hide) {
        Selection::Empty(_) if has_shared_tests(suite, folder, written) => Err(unknown(
            "it may select tests that a class has from its base class or a trait",
        )),
        Selection::Empty(_) if written.is_none() && has_shared_groups(suite, folder) => {
            Err(unknown("Pest.php gives groups to whole folders"))
        }
        Selection::Tests { .. } if is_configured && arguments.has("--testsuite") => Err(unknown(
            "only its runner can tell which tests are in that suite",
        )),
        selection => Ok(selection),
    }
}

/// Whether a test in an abstract class or a trait may be what a filter means.
fn has_shared_tests(suite: &Suite, folder: &str, filter: Option<&str>) -> bool {
    let filter = filter.unwrap_or_default();
    let method = filter.rsplit("::").next().unwrap_or(filter).to_lowercase();
    let means_any = method.is_empty() || method.ends_with("test");
    let files = suite.parse_all(folder, Language::Php);
    let mut tests = files.iter().flat_map(|(_, outline)| &outline.tests);
    tests.any(|test| {
        has_mark(test, SHARED) && (means_any || test.own_name().to_lowercase().contains(&method))
    })
}

fn has_shared_groups(suite: &Suite, folder: &str) -> bool {
    let path = paths::join(folder, "tests/Pest.php").unwrap_or_default();
    suite.mentions(&path, &["->group("])
}

/// `/an expression/` is taken as it is. Anything else ignores case, and may end in a data set.
fn read_filter(written: &str) -> String {
    match pattern!("^/(.*)/([imsx]*)u?$").captures(written) {
        Some(found) if found[2].is_empty() => found[1].to_owned(),
        Some(found) => format!("(?{}){}", &found[2], &found[1]),
        None => {
            let data_set = pattern!(r"#\d+(-\d+)?$|@.+$| with data set .*");
            format!("(?i){}", data_set.replace(written, ""))
        }
    }
}

/// `Namespace\Class::method`. Pest makes a class from the file's path.
fn full_name(suite: &Suite, path: &str, test: &Test) -> String {
    if is_pest(test) {
        let class = path.trim_end_matches(".php").replace('/', "\\");
        return format!("{class}::{}", title(test));
    }
    let text = suite.source(path);
    match pattern!(r"(?m)^(?:<\?php +)?namespace +([\w\\]+)").captures(text.as_str()) {
        Some(found) => format!("{}\\{}", &found[1], test.name()),
        None => test.name(),
    }
}

pub fn part(suite: &Suite, path: &str, test: &Test) -> Option<Part> {
    if has_mark(test, SHARED) {
        return None;
    }
    let root = nearest_with(suite, path, "composer.json");
    let has_pest = is_pest(test) || nearest_with(suite, path, "Pest.php").is_some();
    let name = if has_pest { "pest" } else { "phpunit" };
    let program = root.map_or(name.to_owned(), |_| format!("vendor/bin/{name}"));
    let folder = root.unwrap_or_default();
    let file = Part::new(folder, &[program, argument(folder, path)]);
    let filter = if !is_pest(test) {
        format!(r"::{}\b", test.own_name())
    } else if pattern!(r"^\w[\w ,:'-]*$").is_match(test.own_name()) {
        test.own_name().to_owned()
    } else {
        // Its versions differ on whether a filter is text or a regular expression.
        return Some(file.unshared());
    };
    Some(
        file.with_filter(Filters::Repeated("--filter"), filter)
            .unshared(),
    )
}
