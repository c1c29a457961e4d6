//! Maven's `-Dtest=` and Gradle's `--tests`.

use std::path::Path;

use super::biting::{Biting, Stack};
use super::builder::{Filters, Part, argument, has_any, nearest_with};
use super::options::{Arguments, NAME, NOTHING, Options, Style, Takes};
use super::patterns::Wildcard;
use super::{Finished, Runner};
use crate::code::{Language, Test};
use crate::proof::results::junit::{self, Case};
use crate::proof::selection::{Parsed, Selected, idle_among, nothing_matches, tests_where};
use crate::proof::{Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const MAVEN: Runner = Runner {
    recognise: |program, words| recognise(program, words, "mvn mvnw", "verify"),
    read_report,
    biting: &BITING,
    ..Runner::new(&[], select_maven, &MAVEN_OPTIONS)
};

pub const GRADLE: Runner = Runner {
    recognise: |program, words| recognise(program, words, "gradle gradlew", "check"),
    select: select_gradle,
    options: &GRADLE_OPTIONS,
    ask_for_report: |words, _, _| rerun_tests(words),
    ..MAVEN
};

/// Gradle's `--fail-fast` belongs to one task, so only Surefire is told to stop early.
pub const BITING: Biting = Biting {
    stop_early: |words| words.push("-Dsurefire.skipAfterFailureCount=1".to_owned()),
    stacks,
    coverage: None,
};

fn stacks(log: &str) -> Vec<Stack> {
    // Gradle prints only the test's own frame, whoever raised the error.
    let is_from_gradle = pattern!(r"(?m) FAILED\r?\n\s+\S+Exception at ").is_match(log);
    if is_from_gradle {
        return vec![Stack::default()];
    }
    let frame = pattern!(r"\((\w+\.(?:java|kt)):([0-9]+)\)");
    let traces = pattern!(r"<<< (?:FAILURE|ERROR)!").split(log).skip(1);
    traces
        .map(|text| Stack::read(text, frame))
        .filter(|it| !it.frames.is_empty())
        .collect()
}

const MAVEN_OPTIONS: Options = Options {
    style: Style::Java,
    flags: "-q --quiet -B --batch-mode -e --errors -X --debug -V --show-version -o --offline \
        -am --also-make -amd --also-make-dependents -fae --fail-at-end -ff --fail-fast -ntp \
        --no-transfer-progress -nsu --no-snapshot-updates -U --update-snapshots -C \
        --strict-checksums",
    filter_flags: "-N --non-recursive",
    values: &[
        (Takes::Filter, "-pl --projects -rf --resume-from"),
        (Takes::Text, "-P --activate-profiles -T --threads"),
        (Takes::Project, "-f --file"),
        (Takes::Input, "-s --settings"),
        (Takes::Setting(&JVM_PROPERTIES), "-D --define"),
    ],
    // Any other goal may deploy, or download a plugin.
    operands: Takes::Matching(
        "clean|compile|test-compile|test|integration-test|verify|surefire:test\
        |failsafe:(integration-test|verify)|jacoco:report",
    ),
    ..NOTHING
};

const JVM_PROPERTIES: Options = Options {
    flags: "failIfNoTests failIfNoSpecifiedTests surefire.failIfNoSpecifiedTests \
        failsafe.failIfNoSpecifiedTests it.failIfNoSpecifiedTests trimStackTrace \
        surefire.useFile reuseForks jacoco.skip checkstyle.skip spotless.check.skip \
        spotbugs.skip pmd.skip enforcer.skip rat.skip maven.javadoc.skip java.awt.headless",
    filter_flags: "skipTests skipITs skipUTs",
    values: &[
        (
            Takes::Filter,
            "test it.test groups excludedGroups cucumber.filter.tags cucumber.filter.name",
        ),
        (
            NAME,
            "forkCount parallel threadCount surefire.rerunFailingTestsCount style.color \
            spring.profiles.active file.encoding user.language",
        ),
    ],
    ..NOTHING
};

const GRADLE_OPTIONS: Options = Options {
    style: Style::Java,
    flags: "-q --quiet -w --warn -i --info -d --debug -s --stacktrace -S --full-stacktrace \
        --offline --continue --fail-fast --rerun --rerun-tasks --daemon --no-daemon --parallel \
        --no-parallel --build-cache --no-build-cache --configuration-cache \
        --no-configuration-cache --no-scan --no-watch-fs",
    values: &[
        (Takes::Filter, "--tests -x --exclude-task"),
        (Takes::Text, "--console --warning-mode --max-workers"),
        (Takes::Project, "-p --project-dir"),
        (Takes::Setting(&JVM_PROPERTIES), "-D"),
    ],
    operands: Takes::Matching(
        r"([\w.:-]*:)?(test|[a-z][A-Za-z]*Test|integration-test|check|clean|compile|verify|jacocoTestReport)",
    ),
    ..NOTHING
};

/// `goal` runs the tests among other things.
fn recognise(program: &str, words: &[String], programs: &str, goal: &str) -> Option<usize> {
    let runs_tests = |word: &String| is_test_task(word) || word == goal;
    (is_one_of(program, programs) && words.iter().any(runs_tests)).then_some(1)
}

fn is_test_task(word: &str) -> bool {
    pattern!("^([A-Za-z0-9.:_-]*:)?(test|[a-z][A-Za-z]*Test|integration-test)$").is_match(word)
}

/// Gradle runs no test, and writes no report, for a task that is up to date or cached.
fn rerun_tests(words: &mut Vec<String>) {
    let mut added = Vec::new();
    for task in Arguments::read(&*words, &GRADLE_OPTIONS).positional {
        let name = task.rsplit(':').next().unwrap_or(task);
        if name == "check" {
            // It has no output of its own to clean.
            added.push("--rerun-tasks".to_owned());
        } else if is_test_task(task) && !name.starts_with("clean") {
            added.push(clean_task(task));
        }
    }
    added.push("--no-build-cache".to_owned());
    added.dedup();
    words.retain(|word| word != "--build-cache" && !added.contains(word));
    words.splice(..0, added);
}

/// The task that deletes another's output: `:core:cleanTest` for `:core:test`.
fn clean_task(task: &str) -> String {
    let (project, name) = task.split_at(task.rfind(':').map_or(0, |colon| colon + 1));
    let mut letters = name.chars();
    let first = letters.next().unwrap_or_default().to_ascii_uppercase();
    format!("{project}clean{first}{}", letters.as_str())
}

/// The package that a file's folders spell: `a.b` for `src/test/java/a/b/CTest.java`.
pub fn package_of(path: &str) -> String {
    let folder = paths::folder(path);
    match folder.rsplit_once("java/").or(folder.split_once("kotlin/")) {
        Some((_, folders)) => folders.replace('/', "."),
        None => String::new(),
    }
}

/// The classes around a test as the JVM names them, outermost first: `A`, then `A$B`.
fn class_names(test: &Test) -> Vec<String> {
    (1..test.names.len())
        .map(|depth| test.names[..depth].join("$"))
        .collect()
}

/// One entry of `-Dtest=`, such as `a/**/LoginTest#retries+times*`.
struct MavenPattern {
    class: String,
    simple_name: Wildcard,
    qualified_name: Wildcard,
    methods: Vec<Wildcard>,
}

impl MavenPattern {
    fn new(entry: &str) -> Self {
        let (class, methods) = entry.split_once('#').unwrap_or((entry, "*"));
        let class = class
            .trim_end_matches(".java")
            .trim_end_matches(".class")
            .replace("**/", "*")
            .replace('/', ".");
        // What follows `[` or `(` picks cases of a method.
        let methods = methods
            .split('+')
            .filter_map(|method| method.split(['[', '(']).next());
        Self {
            simple_name: Wildcard::new(&class),
            qualified_name: Wildcard::new(&format!("*.{class}")),
            methods: methods.map(Wildcard::new).collect(),
            class,
        }
    }

    fn matches(&self, path: &str, test: &Test) -> bool {
        let is_in_class = self.class.is_empty()
            || class_names(test)
                .iter()
                .any(|name| self.matches_class(path, name));
        is_in_class && Wildcard::any_matches(&self.methods, test.own_name())
    }

    fn matches_class(&self, path: &str, name: &str) -> bool {
        let qualified = format!("{}.{name}", package_of(path));
        self.simple_name.matches(name)
            || self.qualified_name.matches(&qualified)
            || self.class == qualified
    }
}

fn select_maven(suite: &Suite, folder: &str, words: &[String]) -> Selected {
    let setting = words.iter().rev().find_map(|word| {
        word.strip_prefix("-Dtest=")
            .or(word.strip_prefix("-Dit.test="))
    });
    let mut entries = Vec::new();
    let mut excluded = Vec::new();
    for entry in setting.unwrap_or_default().split(',').map(str::trim) {
        if let Some(negated) = entry.strip_prefix('!') {
            excluded.push(MavenPattern::new(negated));
        } else if !entry.is_empty() {
            entries.push(entry);
        }
    }
    let included: Vec<MavenPattern> = entries.iter().copied().map(MavenPattern::new).collect();
    let module = Arguments::read(words, &MAVEN_OPTIONS).last("-pl --projects");
    let folder = module_folder(suite, folder, module.unwrap_or_default());
    select(suite, &folder, &entries, |index, path, test| {
        included[index].matches(path, test)
            && !excluded.iter().any(|pattern| pattern.matches(path, test))
    })
}

fn select_gradle(suite: &Suite, folder: &str, words: &[String]) -> Selected {
    let arguments = Arguments::read(words, &GRADLE_OPTIONS);
    // The task `:a:b:test` belongs to the project in the folder `a/b`.
    let mut tasks = arguments.positional.iter();
    let (project, _) = tasks.find_map(|it| it.rsplit_once(':')).unwrap_or_default();
    let folder = module_folder(suite, folder, &project.replace(':', "/"));
    let entries = arguments.values("--tests");
    let wildcards = Wildcard::each(&entries);
    select(suite, &folder, &entries, |index, path, test| {
        let names = gradle_names(entries[index], path, test);
        names.iter().any(|name| wildcards[index].matches(name))
    })
}

/// The names by which `entry` can pick a test. With a capital first, it leaves out the package.
fn gradle_names(entry: &str, path: &str, test: &Test) -> Vec<String> {
    let mut names = class_names(test);
    let innermost = names.last().map_or("", String::as_str);
    names.push(format!("{innermost}.{}", test.own_name()));
    let package = package_of(path);
    if package.is_empty() || entry.starts_with(char::is_uppercase) {
        return names;
    }
    names
        .iter()
        .map(|name| format!("{package}.{name}"))
        .collect()
}

/// A module need not be named after its folder. If it is not, all of `folder` is searched.
fn module_folder(suite: &Suite, folder: &str, module: &str) -> String {
    match paths::join(folder, module) {
        Some(path) if !suite.snapshot.files.under(&path).is_empty() => path,
        _ => folder.to_owned(),
    }
}

/// `selects` says whether the entry at an index selects the test in a file.
fn select(
    suite: &Suite,
    folder: &str,
    entries: &[&str],
    selects: impl Fn(usize, &str, &Test) -> bool,
) -> Selected {
    if entries.is_empty() {
        return Ok(Selection::Everything);
    }
    let files = suite.parse(&suite.test_files(folder, |language| {
        language.family() == Language::Java.family()
    }));
    let found = tests_where(&files, |path, test| {
        (0..entries.len()).any(|index| selects(index, path, test))
    });
    if found.is_empty() {
        let may_be_hidden = entries
            .iter()
            .any(|entry| may_hide(suite, folder, &files, entry));
        return Err(nothing_matches(&entries.join(","), &files, may_be_hidden));
    }
    let idle = idle_among(0..entries.len(), &found, |&at, path, test| {
        selects(at, path, test)
    });
    let mut idle: Vec<String> = idle.map(|at| entries[at].to_owned()).collect();
    idle.retain(|entry| !may_hide(suite, folder, &files, entry));
    Ok(Selection::Tests { found, idle })
}

/// Whether `entry` may select a test that cannot be seen, such as one in Groovy or a base class.
fn may_hide(suite: &Suite, folder: &str, files: &[Parsed], entry: &str) -> bool {
    let is_named = |path: &str| entry.contains(paths::stem(path));
    // A Kotlin file's package need not follow its folders.
    let has_package = entry.starts_with(char::is_lowercase);
    let fits_other_language = suite.snapshot.files.under(folder).iter().any(|path| {
        let is_unread = match paths::extension(path) {
            "kt" => has_package && !entry.starts_with(&format!("{}.", package_of(path))),
            other => is_one_of(other, "groovy scala"),
        };
        is_unread && (is_named(path) || entry.contains('*'))
    });
    fits_other_language
        || entry.starts_with("%regex")
        || files
            .iter()
            .any(|(path, outline)| outline.is_open_ended && is_named(path))
}

/// The module that a report lies in, from the root. Two modules may have one class name.
fn module_of(report: &Path, finished: &Finished) -> Option<String> {
    let module = report.ancestors().find(|it| it.join("src").is_dir())?;
    let inside = module.strip_prefix(finished.root).ok()?;
    Some(paths::with_slashes(inside)).filter(|it| !it.is_empty())
}

/// Both tools write JUnit files into their build folders. Those of this run are the new ones.
fn read_report(finished: &Finished) -> Vec<Case> {
    let walk = ignore::WalkBuilder::new(finished.folder)
        .standard_filters(false)
        .hidden(true)
        .sort_by_file_path(Ord::cmp)
        .build();
    let mut cases = Vec::new();
    for entry in walk.flatten() {
        let name = entry.file_name().to_string_lossy();
        let is_report = name.starts_with("TEST-") && name.ends_with(".xml");
        let modified = || entry.metadata().ok()?.modified().ok();
        if is_report && modified() >= Some(finished.started) {
            let module = module_of(entry.path(), finished);
            for mut case in junit::read_file(entry.path()) {
                case.test_files.extend(module.clone());
                cases.push(case);
            }
        }
    }
    cases
}

pub fn part(suite: &Suite, path: &str, test: &Test) -> Option<Part> {
    let module = nearest_with(suite, path, "pom.xml build.gradle build.gradle.kts")?;
    let mut class = test.group_names().join("$");
    let package = package_of(path);
    if !package.is_empty() {
        class = format!("{package}.{class}");
    }
    let method = test.own_name();
    let mut for_maven = format!("{class}#{method}");
    let mut for_gradle = format!("{class}.{method}");
    // Kotest takes no filter finer than a class, and a Kotlin package need not follow the folders.
    if path.ends_with(".kt") {
        for_maven = format!("{}*", test.group_names().first()?);
        for_gradle.clone_from(&for_maven);
    }
    if has_any(suite, module, "pom.xml") {
        return Some(maven(suite, path, module).with_filter(Filters::Listed("-Dtest="), for_maven));
    }
    Some(gradle(suite, path, module).with_filter(Filters::Repeated("--tests"), for_gradle))
}

/// A module is built from the top, with the modules that it needs.
fn maven(suite: &Suite, path: &str, module: &str) -> Part {
    let projects = paths::folders(path).filter(|folder| has_any(suite, folder, "pom.xml"));
    let top = projects.last().unwrap_or(module);
    let has_wrapper = has_any(suite, top, "mvnw");
    let mut head = vec![if has_wrapper { "./mvnw" } else { "mvn" }, "test"];
    let inner = argument(top, module);
    if module != top {
        head.extend(["-pl", &inner, "-am"]);
        head.push("-Dsurefire.failIfNoSpecifiedTests=false");
    }
    Part::new(top, &head)
}

fn gradle(suite: &Suite, path: &str, module: &str) -> Part {
    let top = nearest_with(suite, path, "settings.gradle settings.gradle.kts").unwrap_or(module);
    let mut task = String::new();
    let inner = module.strip_prefix(top).unwrap_or_default();
    for project in inner.split('/').filter(|part| !part.is_empty()) {
        task += &format!(":{project}");
    }
    task += ":test";
    let clean = clean_task(&task);
    let has_wrapper = has_any(suite, top, "gradlew");
    let program = if has_wrapper { "./gradlew" } else { "gradle" };
    Part::new(top, &[program, &clean, &task])
}
