//! Maven's `-Dtest=` and Gradle's `--tests`.

use super::arguments::{Arguments, fits_wildcard};
use super::{Finished, Runner};
use crate::code::{Language, Test};
use crate::proof::junit::{self, Case};
use crate::proof::selection::{nothing_matches, tests_where};
use crate::proof::{Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const MAVEN: Runner = Runner {
    recognise: |program, words| {
        (matches!(program, "mvn" | "mvnw")
            && words
                .iter()
                .any(|word| is_test_task(word) || word == "verify"))
        .then_some(1)
    },
    select: select_maven,
    is_more_than_a_test: is_other_task,
    ask_for_report: |_, _| {},
    read_report,
};

pub const GRADLE: Runner = Runner {
    recognise: |program, words| {
        (matches!(program, "gradle" | "gradlew")
            && words
                .iter()
                .any(|word| is_test_task(word) || word == "check"))
        .then_some(1)
    },
    select: select_gradle,
    ..MAVEN
};

const WITH_VALUE: &str = "-pl --projects -f --file -P --tests -p --project-dir -x";

fn is_test_task(word: &str) -> bool {
    pattern!("^([A-Za-z0-9:_-]*:)?(test|[a-z][A-Za-z]*Test|integration-test)$").is_match(word)
}

fn is_other_task(words: &[String], index: usize) -> bool {
    let (word, is_value) = (
        &words[index],
        index > 0 && is_one_of(&words[index - 1], WITH_VALUE),
    );
    is_one_of(word, "-I --init-script")
        || !(word.starts_with('-')
            || is_value
            || is_test_task(word)
            || is_one_of(word, "clean compile verify check"))
}

/// The package that a file's folders spell.
pub fn package_of(path: &str) -> String {
    paths::folder(path)
        .rsplit_once("java/")
        .map_or("", |(_, package)| package)
        .replace('/', ".")
}

fn select_maven(suite: &Suite, folder: &str, words: &[String]) -> Selection {
    let setting = words.iter().rev().find_map(|word| {
        word.strip_prefix("-Dtest=")
            .or_else(|| word.strip_prefix("-Dit.test="))
    });
    let (excluded, included): (Vec<&str>, Vec<&str>) = setting
        .unwrap_or_default()
        .split(',')
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
        .partition(|entry| entry.starts_with('!'));
    let fits = |entry: &str, path: &str, test: &Test| {
        let (class, methods) = entry.split_once('#').unwrap_or((entry, "*"));
        let class = class
            .trim_end_matches(".java")
            .trim_end_matches(".class")
            .replace("**/", "*")
            .replace('/', ".");
        let owners = &test.names[..test.names.len() - 1];
        let is_class = |name: String| {
            fits_wildcard(&class, &name)
                || fits_wildcard(
                    &format!("*.{class}"),
                    &format!("{}.{name}", package_of(path)),
                )
                || class == format!("{}.{name}", package_of(path))
        };
        (class.is_empty() || (1..=owners.len()).any(|depth| is_class(owners[..depth].join("$"))))
            && methods.split('+').any(|method| {
                fits_wildcard(
                    method.split(['[', '(']).next().unwrap_or(method),
                    test.own_name(),
                )
            })
    };
    let module = Arguments::read(words, WITH_VALUE)
        .last("-pl --projects")
        .and_then(|module| paths::join(folder, module));
    let folder = module
        .filter(|module| !suite.snapshot.files.under(module).is_empty())
        .unwrap_or_else(|| folder.to_owned());
    select(suite, &folder, &included, |entry, path, test| {
        fits(entry, path, test) && !excluded.iter().any(|entry| fits(&entry[1..], path, test))
    })
}

fn select_gradle(suite: &Suite, folder: &str, words: &[String]) -> Selection {
    let arguments = Arguments::read(words, WITH_VALUE);
    let project = arguments
        .positional
        .iter()
        .find_map(|task| paths::join(folder, &task.rsplit_once(':')?.0.replace(':', "/")));
    let folder = project
        .filter(|project| !suite.snapshot.files.under(project).is_empty())
        .unwrap_or_else(|| folder.to_owned());
    select(
        suite,
        &folder,
        &arguments.values("--tests"),
        |entry, path, test| {
            let owners = &test.names[..test.names.len() - 1];
            let package = Some(package_of(path))
                .filter(|package| !package.is_empty() && !entry.starts_with(char::is_uppercase))
                .map_or(String::new(), |package| package + ".");
            let classes =
                (1..=owners.len()).map(|depth| format!("{package}{}", owners[..depth].join("$")));
            classes
                .chain([format!("{package}{}.{}", owners.join("$"), test.own_name())])
                .any(|name| fits_wildcard(entry, &name))
        },
    )
}

fn select(
    suite: &Suite,
    folder: &str,
    entries: &[&str],
    fits: impl Fn(&str, &str, &Test) -> bool,
) -> Selection {
    if entries.is_empty() {
        return Selection::Everything;
    }
    let files = suite.parse(&suite.test_files(folder, |language| language == Language::Java));
    let may_hide = |entry: &str| {
        let is_named = |path: &str| entry.contains(paths::stem(path));
        let has_other_language = suite.snapshot.files.under(folder).iter().any(|path| {
            is_one_of(paths::extension(path), "kt groovy scala")
                && (is_named(path) || entry.contains('*'))
        });
        has_other_language
            || entry.starts_with("%regex")
            || files
                .iter()
                .any(|(path, outline)| outline.is_open_ended && is_named(path))
    };
    let found = tests_where(&files, |path, test| {
        entries.iter().any(|entry| fits(entry, path, test))
    });
    if found.is_empty() {
        return nothing_matches(
            &entries.join(","),
            &files,
            entries.iter().any(|entry| may_hide(entry)),
        );
    }
    let idle = entries.iter().filter(|entry| {
        !found.iter().any(|each| fits(entry, &each.path, &each.test)) && !may_hide(entry)
    });
    Selection::Tests {
        idle: idle.map(|entry| (*entry).to_owned()).collect(),
        found,
    }
}

/// Both tools write JUnit files into their build folders; those of this run are the new ones.
fn read_report(finished: &Finished) -> Vec<Case> {
    let is_new_report = |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name.starts_with("TEST-")
            && name.ends_with(".xml")
            && entry
                .metadata()
                .ok()
                .and_then(|file| file.modified().ok())
                .is_some_and(|modified| modified >= finished.started)
    };
    let walk = ignore::WalkBuilder::new(finished.folder)
        .standard_filters(false)
        .hidden(true)
        .sort_by_file_path(Ord::cmp)
        .build();
    walk.flatten()
        .filter(is_new_report)
        .flat_map(|entry| junit::read_file(entry.path()).unwrap_or_default())
        .collect()
}
