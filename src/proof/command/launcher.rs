//! Programs that only start another program, such as `uv run`, `npx` and `python -m`.

use crate::proof::runner::options::{NAME, NOTHING, Options, Style, Takes};
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::is_one_of;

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
            ("timeout" | "gtimeout", _) => Self::wrapper(words, 1, 1),
            ("bundle", "exec") => Some(Self::in_place(2)),
            ("nice" | "xvfb-run", _) => Self::wrapper(words, 1, 0),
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
        let launcher = Self::wrapper(words, 2, 0)?;
        is_one_of(&words[launcher.word_count - 1], "-m --module").then_some(launcher)
    }

    /// Options, then `operands` words such as a time limit, and then the program to start.
    fn wrapper(words: &[String], first_option: usize, operands: usize) -> Option<Self> {
        let options = options_of(paths::name(&words[0]));
        let mut next = first_option;
        while words.get(next)?.starts_with('-') {
            next += 1 + usize::from(options.needs_value(&words[next]));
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
        let options = options_of(paths::name(&words[0]));
        let mut next = first_option;
        let mut folder = None;
        while let Some(word) = words.get(next)
            && (word.starts_with('-') || word == "exec")
        {
            next += 1;
            let (option, value) = match word.split_once('=') {
                Some(pair) => pair,
                None if options.needs_value(word) => {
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

pub fn options_of(launcher: &str) -> &'static Options {
    match launcher {
        "uv" | "uvx" => &UV,
        "poetry" | "pdm" | "pipenv" | "hatch" | "rye" | "bundle" => &PROJECT_MANAGER,
        "npx" | "npm" | "bunx" => &NPX,
        "pnpm" | "yarn" => &PNPM,
        "timeout" | "gtimeout" => &TIMEOUT,
        "nice" => &NICE,
        "xvfb-run" => &XVFB,
        "coverage" | "coverage3" => &COVERAGE,
        _ if launcher.starts_with("py") => &PYTHON,
        _ => &NOTHING,
    }
}

const UV: Options = Options {
    flags: "-q --quiet -v --verbose -m --module --frozen --locked --offline --no-sync --active \
        --all-extras --all-groups --all-packages --dev --no-dev --only-dev --no-default-groups \
        --no-project --no-progress --no-env-file --no-python-downloads --no-config",
    values: &[
        (
            NAME,
            "--extra --group --no-extra --no-group --only-group --package --color",
        ),
        (Takes::Project, "--project --directory"),
        (Takes::Input, "--env-file"),
        (
            Takes::Unsafe,
            "--with --with-editable --with-requirements -p --python",
        ),
    ],
    operands: Takes::Matching("run"),
    ..NOTHING
};

/// Poetry, PDM, Pipenv, Hatch, Rye and Bundler.
const PROJECT_MANAGER: Options = Options {
    flags: "-q --quiet -v --verbose --no-ansi --no-interaction",
    values: &[(Takes::Project, "--project --directory -C")],
    operands: Takes::Matching("run|exec"),
    ..NOTHING
};

/// npx, `npm exec` and bunx.
const NPX: Options = Options {
    flags: "--no --no-install --offline --prefer-offline -q --quiet --silent --bun",
    values: &[
        (Takes::Project, "--prefix"),
        (Takes::Packages, "--workspace"),
        (NAME, "--loglevel"),
        (Takes::Unsafe, "-p --package"),
    ],
    operands: Takes::Matching("exec"),
    ..NOTHING
};

/// pnpm and Yarn.
const PNPM: Options = Options {
    flags: "-s --silent --offline --stream -r --recursive --parallel",
    values: &[
        (Takes::Project, "--dir -C --cwd"),
        (Takes::Packages, "--filter -F"),
        (NAME, "--loglevel"),
        (Takes::Unsafe, "--package --prefix"),
    ],
    operands: Takes::Matching("exec"),
    ..NOTHING
};

const PYTHON: Options = Options {
    style: Style::Clustered,
    flags: "-m -u -B -I -q -s -S -E -P -b -O -3 -3.9 -3.10 -3.11 -3.12 -3.13 -3.14 -3.15",
    values: &[
        (Takes::Text, "-W"),
        (
            Takes::Matching(
                "(dev|utf8|faulthandler|importtime|tracemalloc|warn_default_encoding|gil)(=[0-9]+)?",
            ),
            "-X",
        ),
    ],
    ..NOTHING
};

const COVERAGE: Options = Options {
    flags: "-m --module -a --append --branch -p --parallel-mode -L --pylib --timid",
    values: &[
        (Takes::Text, "--include --omit --context --concurrency"),
        (Takes::Inputs, "--source --rcfile"),
        (Takes::Report, "--data-file"),
    ],
    operands: Takes::Matching("run"),
    ..NOTHING
};

const TIMEOUT: Options = Options {
    style: Style::Clustered,
    flags: "--foreground --preserve-status -v --verbose",
    values: &[(NAME, "-s --signal -k --kill-after")],
    operands: Takes::Matching("[0-9.]+[smhd]?"),
    ..NOTHING
};

const NICE: Options = Options {
    style: Style::Clustered,
    flags: "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9",
    values: &[(Takes::Matching("[0-9]+"), "-n --adjustment")],
    ..NOTHING
};

const XVFB: Options = Options {
    flags: "-a --auto-servernum -d --auto-display",
    values: &[
        (NAME, "-n --server-num"),
        (
            Takes::Matching("-screen [0-9]+ [0-9x]+"),
            "-s --server-args",
        ),
    ],
    ..NOTHING
};
