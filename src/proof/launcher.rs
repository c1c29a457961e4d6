//! Programs that only start another program, such as `uv run`, `npx` and `python -m`.

use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::is_one_of;

const OPTIONS_WITH_VALUE: &str = "--project --directory --with --python -p --extra --group \
    --package --env-file --filter -F --dir -C --cwd --prefix";
const FOLDER_OPTIONS: &str = "--directory --dir -C --cwd";

pub struct Launcher<'a> {
    /// How many words the launcher and its options take.
    pub word_count: usize,
    /// The folder that one of its options moves to.
    pub folder: Option<&'a str>,
}

impl<'a> Launcher<'a> {
    /// The launcher at the start of `words`, if there is one.
    pub fn read(words: &'a [String]) -> Option<Self> {
        let program = paths::name(words.first()?);
        match (program, word_at(words, 1)) {
            ("uv" | "poetry" | "pdm" | "pipenv" | "hatch" | "rye", "run") | ("npm", "exec") => {
                Some(Self::with_options(words, 2))
            }
            ("npx" | "pnpm" | "yarn" | "bunx" | "uvx", _) => Some(Self::with_options(words, 1)),
            ("timeout" | "gtimeout", _) => {
                Self::wrapper(words, 1, "-s --signal -k --kill-after", 1)
            }
            ("bundle", "exec") => Some(Self::in_place(2)),
            ("nice", _) => Self::wrapper(words, 1, "-n --adjustment", 0),
            ("xvfb-run", _) => Self::wrapper(words, 1, "-s --server-args -n --server-num", 0),
            ("coverage" | "coverage3", "run") => Self::coverage(words),
            _ if pattern!(r"^(python[0-9.]*|py)(\.exe)?$").is_match(program) => Self::python(words),
            _ => None,
        }
    }

    /// Python is a launcher only with `-m`, and only harmless options may come before that.
    fn python(words: &[String]) -> Option<Self> {
        let harmless = pattern!(r"^-([uBIqsSEPbO]+|3[.0-9]*|[WX].+)$");
        let mut next = 1;
        loop {
            match words.get(next)?.as_str() {
                "-m" => return Some(Self::in_place(next + 1)),
                "-W" | "-X" => next += 2,
                option if harmless.is_match(option) => next += 1,
                _ => return None,
            }
        }
    }

    /// Without `-m`, `coverage run` starts a script and not a module.
    fn coverage(words: &[String]) -> Option<Self> {
        let with_value = "--source --include --omit --rcfile --data-file --context --concurrency";
        let launcher = Self::wrapper(words, 2, with_value, 0)?;
        if !is_one_of(&words[launcher.word_count - 1], "-m --module") {
            return None;
        }
        Some(launcher)
    }

    /// Options, then `operands` words such as a time limit, and then the program to start.
    fn wrapper(
        words: &[String],
        first_option: usize,
        with_value: &str,
        operands: usize,
    ) -> Option<Self> {
        let mut next = first_option;
        while words.get(next)?.starts_with('-') {
            next += if is_one_of(&words[next], with_value) {
                2
            } else {
                1
            };
        }
        next += operands;
        // A program outside the repository must not get past the checks by being wrapped.
        let program = words.get(next)?;
        if program.starts_with(['/', '~']) || program.contains("..") {
            return None;
        }
        Some(Self::in_place(next))
    }

    fn in_place(word_count: usize) -> Self {
        Self {
            word_count,
            folder: None,
        }
    }

    fn with_options(words: &'a [String], first_option: usize) -> Self {
        let mut next = first_option;
        let mut folder = None;
        while let Some(word) = words.get(next)
            && (word.starts_with('-') || word == "exec")
        {
            next += 1;
            let (option, value) = match word.split_once('=') {
                Some(pair) => pair,
                None if is_one_of(word, OPTIONS_WITH_VALUE) => {
                    let value = word_at(words, next);
                    next += 1;
                    (word.as_str(), value)
                }
                None => continue,
            };
            if is_one_of(option, FOLDER_OPTIONS) {
                folder = Some(value);
            }
        }
        Self {
            word_count: next.min(words.len()),
            folder,
        }
    }
}

fn word_at(words: &[String], index: usize) -> &str {
    words.get(index).map_or("", String::as_str)
}
