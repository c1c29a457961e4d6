//! Which of pytest's options take a value, those of unknown plugins included.

use crate::repo::{FileIndex, paths};
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const WITH_VALUE: &str = "-k -m -p -c -o -n -W -r --deselect --ignore --ignore-glob --rootdir \
    --config-file --override-ini --maxfail --tb --junitxml --junit-xml --cov-report --cov-config \
    --cov-fail-under --cov --durations --timeout --dist --basetemp --log-level --log-cli-level \
    --log-file --import-mode --color --count --reruns --html --confcutdir --capture --alluredir \
    --output --ds --base-url";

pub const RUNS_NO_TEST: &str = "--collect-only --collectonly --co --setup-only --setup-plan \
    --fixtures --fixtures-per-test --markers --help -h --version";

/// Options after which a word is surely a path, even one that does not exist.
const FLAGS: &str = "--verbose --quiet --exitfirst --no-header --no-summary --no-cov --cov-branch \
    --cov-append --strict --strict-markers --strict-config --showlocals --disable-warnings --lf \
    --last-failed --ff --failed-first --pyargs --doctest-modules --runxfail --cache-clear --";

/// Spells the arguments so that a fixed list of options is enough to tell values from paths.
pub fn normalise(words: &[String], folder: &str, files: &FileIndex) -> Vec<String> {
    let mut normal = Vec::new();
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        // The value of `--cov` is optional.
        if word == "--cov" && words.peek().is_none_or(|next| next.starts_with('-')) {
            continue;
        }
        if is_unknown_option(word)
            && let Some(value) = words.next_if(|next| may_be_value(next, folder, files))
        {
            normal.push(format!("{word}={value}"));
            continue;
        }
        // The flags in front of `-xvk` do not affect what is selected.
        normal.push(
            pattern!("^-[xvqsl]+([km])")
                .replace(word, "-$1")
                .into_owned(),
        );
    }
    normal
}

fn is_unknown_option(word: &str) -> bool {
    let is_known = [WITH_VALUE, RUNS_NO_TEST, FLAGS]
        .iter()
        .any(|names| is_one_of(word, names));
    word.starts_with("--") && !word.contains('=') && !is_known
}

/// Anything but an option, a Python file, a node ID or a folder of Python files.
fn may_be_value(word: &str, folder: &str, files: &FileIndex) -> bool {
    if word.starts_with('-') || word.ends_with(".py") || word.contains(".py::") {
        return false;
    }
    let Some(path) = paths::join(folder, word) else {
        return true;
    };
    word.starts_with('/') || !files.under(&path).iter().any(|file| file.ends_with(".py"))
}
