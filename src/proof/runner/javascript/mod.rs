//! Vitest, Jest, Playwright, Mocha, `node --test` and `bun test`. Each takes file filters and a
//! pattern for titles.

pub mod biting;
mod command;
mod config;
mod filters;
pub mod options;
mod report;

pub use self::command::{is_excluded, part};
use self::config::TestFiles;
use self::filters::{FileFilter, Flavour, Separators, TitlePattern};
use super::Runner;
use super::options::{Arguments, is_option, remove_options};
use super::patterns::alternatives;
use crate::code::{Language, Test};
use crate::proof::selection::{
    Selected, empty, idle_among, may_hide_a_test, nothing_matches, tests_where, unknown,
};
use crate::proof::{Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const VITEST: Runner = Runner {
    ask_for_report: |words, report, _| {
        words.extend(["--run", "--reporter=default", "--reporter=junit"].map(str::to_owned));
        words.push(format!("--outputFile.junit={report}"));
    },
    biting: &biting::VITEST,
    ..Runner::new(
        &["vitest run", "vitest"],
        |suite, folder, words| select(suite, folder, words, Flavour::Vitest),
        &options::VITEST,
    )
};

pub const JEST: Runner = Runner {
    recognise: recognise_jest,
    ask_for_report: |words, report, _| {
        words.extend(["--json".to_owned(), format!("--outputFile={report}")])
    },
    read_report: report::read_jest,
    biting: &biting::JEST,
    ..Runner::new(
        &["jest"],
        |suite, folder, words| select(suite, folder, words, Flavour::Jest),
        &options::JEST,
    )
};

pub const NODE: Runner = Runner {
    recognise: recognise_node,
    ask_for_report: report::ask_node,
    read_report: report::read_node,
    biting: &biting::NODE,
    ..Runner::new(
        &[],
        |suite, folder, words| select(suite, folder, words, Flavour::Node),
        &options::NODE,
    )
};

pub const BUN: Runner = Runner {
    ask_for_report: |words, report, _| {
        words.push("--reporter=junit".to_owned());
        words.push(format!("--reporter-outfile={report}"));
    },
    biting: &biting::BUN,
    ..Runner::new(
        &["bun test"],
        |suite, folder, words| select(suite, folder, words, Flavour::Bun),
        &options::BUN,
    )
};

pub const MOCHA: Runner = Runner {
    ask_for_report: |words, report, _| {
        remove_options(
            words,
            "-R --reporter -O --reporter-option --reporter-options",
        );
        words.push("--reporter=xunit".to_owned());
        words.push(format!("--reporter-option=output={report}"));
    },
    biting: &biting::MOCHA,
    ..Runner::new(
        &["mocha"],
        |suite, folder, words| select(suite, folder, words, Flavour::Mocha),
        &options::MOCHA,
    )
};

pub const PLAYWRIGHT: Runner = Runner {
    // No option names a file for the report, so it is read from the output.
    ask_for_report: |words, _, _| {
        remove_options(words, "--reporter");
        words.push("--reporter=junit".to_owned());
    },
    read_report: report::read_playwright,
    biting: &biting::PLAYWRIGHT,
    ..Runner::new(
        &["playwright test"],
        |suite, folder, words| select(suite, folder, words, Flavour::Playwright),
        &options::PLAYWRIGHT,
    )
};

/// This is how Jest is started for ES modules.
fn recognise_jest(program: &str, words: &[String]) -> Option<usize> {
    let script = words
        .iter()
        .position(|word| !is_option(word, "--experimental-vm-modules --no-warnings"))?;
    let is_jest =
        pattern!(r"node_modules/(\.bin/jest|jest/bin/jest(\.js)?)$").is_match(&words[script]);
    (program == "node" && is_jest).then_some(script + 2)
}

fn recognise_node(program: &str, words: &[String]) -> Option<usize> {
    if program != "node" && program != "tsx" {
        return None;
    }
    // In `node script.js --test`, the option belongs to the script.
    let test_flag = words.iter().position(|word| word == "--test")?;
    let before = Arguments::read(&words[..test_flag], options::of(Flavour::Node));
    before.positional.is_empty().then_some(1)
}

fn select(suite: &Suite, folder: &str, words: &[String], flavour: Flavour) -> Selected {
    let words = words.iter().filter(|word| *word != "--");
    let arguments = Arguments::read(words, options::of(flavour));
    if arguments.has("--list --listTests --dry-run") {
        return Err(unknown("it lists tests and runs none"));
    }
    let root = arguments.last("--root --rootDir --dir").unwrap_or(".");
    let root =
        paths::join(folder, root).ok_or_else(|| unknown("it runs outside this repository"))?;
    let mut written_files = arguments.positional.clone();
    // Vitest's subcommand may also follow options, as in `vitest --config a.js run`.
    if flavour == Flavour::Vitest && written_files.first() == Some(&"run") {
        written_files.remove(0);
    }
    written_files.extend(arguments.values("--testPathPattern --testPathPatterns --spec"));
    let files: Vec<FileFilter> = written_files
        .iter()
        .map(|written| FileFilter::with_line(flavour, &root, written))
        .collect();
    if !arguments.has(options::for_titles(flavour))
        && files.iter().all(|filter| filter.is_folder(suite))
    {
        return Ok(Selection::Everything);
    }
    let depends_on_run = arguments
        .has("--changed --onlyChanged --findRelatedTests --test-only --only-changed --last-failed")
        || arguments.positional.first() == Some(&"related");
    let separators = filters::separators(suite, flavour, &root);
    let filter = match Filter::read(flavour, separators, &arguments, files) {
        Some(filter) if !depends_on_run => filter,
        _ => return Err(unknown("only the runner can tell what it selects")),
    };

    let parts: Option<Vec<String>> = filter.files.iter().map(FileFilter::plain_part).collect();
    let mut scope = match parts.filter(|parts| !parts.is_empty()) {
        Some(parts) => suite.test_files_with(&root, Language::is_javascript, &parts),
        None => suite.test_files(&root, Language::is_javascript),
    };
    if !filter.files.is_empty() {
        scope.retain(|path| filter.files.iter().any(|file| file.matches(path)));
    }
    for written in arguments.values("--exclude --testPathIgnorePatterns --ignore") {
        let excluded = FileFilter::new(flavour, &root, written);
        scope.retain(|path| !excluded.matches(path));
    }
    // Node fails if any file is missing. The others fail only if no file is left.
    if scope.is_empty() || flavour == Flavour::Node {
        for file in &filter.files {
            if !scope.iter().any(|path| file.matches(path)) {
                return Err(explain_unmatched(suite, &root, file));
            }
        }
    }
    let configured = TestFiles::read(suite, flavour, &root, &arguments);
    let first_named = scope.first().copied();
    scope.retain(|path| configured.accepts(path));
    if let Some(path) = first_named
        && scope.is_empty()
        && !filter.files.is_empty()
    {
        return Err(empty(format!(
            "the runner's configuration leaves out {path}"
        )));
    }
    Ok(collect(suite, &scope, &filter))
}

fn explain_unmatched(suite: &Suite, root: &str, filter: &FileFilter) -> Selection {
    let path = paths::join(root, filter.written).unwrap_or_default();
    let mut folders = paths::folder(&path).split('/');
    let is_build_output = folders.any(|folder| is_one_of(folder, "dist build out"));
    // The runner's own configuration may make a test file of any file.
    let mut files = suite.snapshot.files.under(root).iter();
    if is_build_output || files.any(|file| filter.matches(file)) {
        return Selection::Unknown(format!("{} is not named like a test file", filter.written));
    }
    suite.missing(&path)
}

fn collect(suite: &Suite, scope: &[&str], filter: &Filter) -> Selection {
    let files = suite.parse(scope);
    let found = tests_where(&files, |path, test| filter.accepts(path, test));
    // A file in which no test is seen may define its tests through a helper.
    let has_empty_file = files.iter().any(|(_, outline)| outline.tests.is_empty());
    let may_match = |test: &Test| filter.titles.iter().any(|title| title.may_match(test));
    let may_be_hidden =
        may_hide_a_test(&files, may_match) || (has_empty_file && filter.titles.is_empty());
    if found.is_empty() {
        return nothing_matches(filter.first_title, &files, may_be_hidden);
    }
    if may_be_hidden {
        return Selection::of(found);
    }
    let files = idle_among(&filter.files, &found, |it, path, _| it.matches(path));
    let titles = idle_among(&filter.titles, &found, |it, path, test| {
        it.matches(path, test)
    });
    let files = files.map(|it| it.written.to_owned());
    let idle = files.chain(titles.map(|it| it.written.clone())).collect();
    Selection::Tests { found, idle }
}

struct Filter<'a> {
    files: Vec<FileFilter<'a>>,
    /// One pattern for each alternative.
    titles: Vec<TitlePattern>,
    skipped_titles: Vec<TitlePattern>,
    /// The first title pattern as written, for messages.
    first_title: &'a str,
}

impl<'a> Filter<'a> {
    /// Returns `None` if a pattern for titles cannot be compiled.
    fn read(
        flavour: Flavour,
        separators: Separators,
        arguments: &Arguments<'a>,
        files: Vec<FileFilter<'a>>,
    ) -> Option<Self> {
        let written_titles = arguments.values(options::for_titles(flavour));
        let compile = |written: &str| TitlePattern::new(flavour, separators, written);
        let mut titles = Vec::new();
        for written in &written_titles {
            if arguments.has("-f --fgrep") && flavour == Flavour::Mocha {
                titles.push(compile(&regex::escape(written))?);
                continue;
            }
            // A literal such as `/a|b/i` cannot be split.
            if written.starts_with('/') {
                titles.push(compile(written)?);
                continue;
            }
            for alternative in alternatives(written) {
                titles.push(compile(&alternative)?);
            }
        }
        let mut skipped_titles: Vec<TitlePattern> = arguments
            .values("--test-skip-pattern --grep-invert")
            .iter()
            .filter_map(|written| compile(written))
            .collect();
        if flavour == Flavour::Mocha && arguments.has("-i --invert") {
            skipped_titles.append(&mut titles);
        }
        Some(Self {
            files,
            titles,
            skipped_titles,
            first_title: written_titles.first().copied().unwrap_or_default(),
        })
    }

    fn accepts(&self, path: &str, test: &Test) -> bool {
        let is_in_files =
            self.files.is_empty() || self.files.iter().any(|file| file.covers(path, test));
        let matches = |title: &TitlePattern| title.matches(path, test);
        is_in_files
            && (self.titles.is_empty() || self.titles.iter().any(matches))
            && !self.skipped_titles.iter().any(matches)
    }
}
