//! CTest, and the programs that are built with GoogleTest or Catch2. A command does not say which
//! files such a program is built from, so every C and C++ test of the repository is considered.

use super::Runner;
use super::options::{Arguments, NAME, NOTHING, Options, Style, Takes, is_option};
use super::patterns::{NameFilter, Wildcard};
use crate::code::{Cases, Language, Test};
use crate::proof::results::junit;
use crate::proof::selection::{
    Parsed, Selected, may_hide_a_test, nothing_matches, tests_where, unknown,
};
use crate::proof::{Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;

pub const CTEST: Runner = Runner {
    ask_for_report: |words, report, _| words.extend(["--output-junit", report].map(str::to_owned)),
    ..Runner::new(&["ctest"], select_ctest, &CTEST_OPTIONS)
};

const GOOGLE_TEST: Runner = Runner {
    ask_for_report: |words, report, _| words.push(format!("--gtest_output=xml:{report}.xml")),
    read_report: |finished| junit::read_file(&finished.report.with_extension("xml")),
    ..Runner::new(&[], select_google_test, &NOTHING)
};

const CATCH2: Runner = Runner {
    select: select_catch2,
    ask_for_report: |words, report, _| {
        let file = format!("{report}.xml");
        words.extend(["-r", "junit", "-o", &file].map(str::to_owned));
    },
    ..GOOGLE_TEST
};

const CTEST_OPTIONS: Options = Options {
    style: Style::Clustered,
    flags: "-V -VV --verbose --extra-verbose -Q --quiet --progress --output-on-failure \
        --stop-on-failure --schedule-random -j --parallel -0 -1 -2 -3 -4 -5 -6 -7 -8 -9",
    filter_flags: "-N --rerun-failed",
    values: &[
        (
            Takes::Filter,
            "-R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude",
        ),
        (Takes::Text, "--repeat"),
        (
            NAME,
            "-C --build-config --preset --timeout --no-tests --parallel",
        ),
        (Takes::Project, "--test-dir"),
        (Takes::Report, "--output-junit"),
    ],
    // The number after `-j`, which may be left out.
    operands: Takes::Matching("[0-9]+"),
    ..NOTHING
};

/// A test program has any name, so it is known by its arguments. Catch2's are plain words, which
/// count only if they are tags or a title, and the program is a test in a build folder.
pub fn test_program(words: &[String]) -> Option<&'static Runner> {
    let (program, arguments) = words.split_first()?;
    if arguments.first()?.starts_with('-')
        && arguments
            .iter()
            .any(|word| is_option(word, "--gtest_filter"))
    {
        return Some(&GOOGLE_TEST);
    }
    if program.contains('/')
        && pattern!(r"^~?\[.*\]$|^[^-].* ").is_match(&arguments[0])
        && pattern!(r"(?i)(^|/)([\w-]*build[\w-]*|out)/(.*/)?[\w-]*test[\w-]*(\.exe)?$")
            .is_match(program)
    {
        return Some(&CATCH2);
    }
    None
}

/// `is_known` says whether every name that the filter could match is in the source.
fn select(
    files: &[Parsed],
    filter: &str,
    is_known: bool,
    is_selected: impl Fn(&Test) -> bool,
) -> Selected {
    let found = tests_where(files, |_, test| is_selected(test));
    if !found.is_empty() {
        return Ok(Selection::of(found));
    }
    let may_be_meant =
        |test: &Test| test.cases == Cases::Unknown && filter.contains(&test.names[0]);
    let may_be_hidden = !is_known || files.is_empty() || may_hide_a_test(files, may_be_meant);
    Err(nothing_matches(filter, files, may_be_hidden))
}

fn select_google_test(suite: &Suite, _folder: &str, words: &[String]) -> Selected {
    let arguments = Arguments::read(words, &NOTHING);
    if arguments.has("--gtest_list_tests") {
        return Err(unknown("it only lists tests"));
    }
    let filter = arguments.last("--gtest_filter").unwrap_or_default();
    let (wanted, unwanted) = filter.split_once('-').unwrap_or((filter, ""));
    if matches!(wanted, "" | "*" | "*.*") {
        return Ok(Selection::Everything);
    }
    let wildcards = |list: &str| Wildcard::each(&list.split(':').collect::<Vec<_>>());
    let wanted = wildcards(wanted);
    let unwanted = wildcards(unwanted);
    let files = suite.parse_all("", Language::Cpp);
    select(&files, filter, !filter.contains('/'), |test| {
        let [group, own] = &test.names[..] else {
            return false;
        };
        // Only a wildcard can match the parts that parameters add, whatever they are.
        let name = match test.cases {
            Cases::Unknown => format!("_/{group}.{own}/_"),
            _ => format!("{group}.{own}"),
        };
        Wildcard::any_matches(&wanted, &name) && !Wildcard::any_matches(&unwanted, &name)
    })
}

/// A comma parts alternatives. Each has tags and a title, which must all match unless `~` leads.
fn select_catch2(suite: &Suite, _folder: &str, words: &[String]) -> Selected {
    let filter = &words[0];
    let has_more = words[1..]
        .iter()
        .any(|word| !is_option(word, "-s --success"));
    if has_more || filter.contains(['\\', '"', '#']) || filter.contains("exclude:") {
        return Err(unknown("it has more than one plain filter"));
    }
    let files = suite.parse_all("", Language::Cpp);
    let is_titled = |test: &Test| test.names.len() == 1;
    let uses_catch2 = !tests_where(&files, |_, test| is_titled(test)).is_empty();
    let term = pattern!(r"(~?)(?:\[([^\]]*)\]|([^\[~\s][^\[]*))");
    let filter_in_lower_case = filter.to_lowercase();
    select(&files, filter, uses_catch2, |test| {
        is_titled(test)
            && filter_in_lower_case.split(',').any(|alternative| {
                term.captures_iter(alternative).all(|found| {
                    let is_found = match found.get(2) {
                        Some(tag) => has_tag(test, tag.as_str()),
                        None => has_title(test, found[3].trim()),
                    };
                    is_found == found[1].is_empty()
                })
            })
    })
}

/// `[.slow]` is short for `[.][slow]`.
fn has_tag(test: &Test, tag: &str) -> bool {
    test.marks.iter().any(|own| {
        (tag == "." && own.starts_with('.'))
            || own
                .trim_start_matches('.')
                .eq_ignore_ascii_case(tag.trim_start_matches('.'))
    })
}

/// A star is a wildcard only at either end.
fn has_title(test: &Test, wanted: &str) -> bool {
    let title = test.own_name().to_lowercase();
    let text = wanted.trim_matches('*');
    match (wanted.starts_with('*'), wanted.ends_with('*')) {
        (true, true) => title.contains(text),
        (true, false) => title.ends_with(text),
        (false, true) => title.starts_with(text),
        (false, false) => title == text,
    }
}

fn select_ctest(suite: &Suite, _folder: &str, words: &[String]) -> Selected {
    let arguments = Arguments::read(words, &CTEST_OPTIONS);

    if arguments.has("-N --show-only") {
        return Err(unknown("it only lists tests"));
    }
    if arguments.has("-L -LE --label-regex --label-exclude -I") {
        return Err(unknown("it picks tests by what CMake says of them"));
    }
    let Some(filter) = arguments.last("-R --tests-regex") else {
        return Ok(Selection::Everything);
    };
    let excluded = arguments.last("-E --exclude-regex").unwrap_or("^$");
    let names = NameFilter::new([filter], [excluded], "its filter is not understood")?;
    if !cmake_files(suite).any(|it| suite.mentions(it, &["_discover_tests", "gtest_add_tests"])) {
        return Err(unknown("CMake gives its tests their names"));
    }
    let own_name = pattern!(r"(?i)\badd_test\s*\(|TEST_(PRE|SUF)FIX");
    let has_own_names = cmake_files(suite).any(|it| own_name.is_match(suite.source(it).as_str()));
    let is_known = !has_own_names && !filter.contains('/');
    let files = suite.parse_all("", Language::Cpp);
    select(&files, filter, is_known, |test| {
        names.accepts(&[test.names.join(".").replace("DISABLED_", "")])
    })
}

fn cmake_files(suite: &Suite) -> impl Iterator<Item = &String> {
    let files = suite.snapshot.files.all().iter();
    files.filter(|it| paths::name(it) == "CMakeLists.txt" || paths::extension(it) == "cmake")
}
