//! Programs that start a runner.

use super::Value::{Input, Inputs, Matching, Packages, Project, Report, Text};
use super::{NAME, NOTHING, Options, Style};

pub const UV: Options = Options {
    flags: "-q --quiet -v --verbose -m --module --frozen --locked --offline --no-sync --active \
        --all-extras --all-groups --all-packages --dev --no-dev --only-dev --no-default-groups \
        --no-project --no-progress --no-env-file --no-python-downloads --no-config",
    values: &[
        (
            NAME,
            "--extra --group --no-extra --no-group --only-group --package --color",
        ),
        (Project, "--project --directory"),
        (Input, "--env-file"),
    ],
    operands: Matching("run"),
    ..NOTHING
};

/// Poetry, PDM, Pipenv, Hatch, Rye and Bundler.
pub const PROJECT_MANAGER: Options = Options {
    flags: "-q --quiet -v --verbose --no-ansi --no-interaction",
    values: &[(Project, "--project --directory -C")],
    operands: Matching("run|exec"),
    ..NOTHING
};

/// npx, `npm exec` and bunx.
pub const NPX: Options = Options {
    flags: "--no --no-install --offline --prefer-offline -q --quiet --silent --bun",
    values: &[
        (Project, "--prefix"),
        (Packages, "--workspace"),
        (NAME, "--loglevel"),
    ],
    operands: Matching("exec"),
    ..NOTHING
};

/// pnpm and Yarn.
pub const PNPM: Options = Options {
    flags: "-s --silent --offline --stream -r --recursive --parallel",
    values: &[
        (Project, "--dir -C --cwd"),
        (Packages, "--filter -F"),
        (NAME, "--loglevel"),
    ],
    operands: Matching("exec"),
    ..NOTHING
};

pub const PYTHON: Options = Options {
    style: Style::Clustered,
    flags: "-m -u -B -I -q -s -S -E -P -b -O -3 -3.9 -3.10 -3.11 -3.12 -3.13 -3.14 -3.15",
    values: &[
        (Text, "-W"),
        (
            Matching(
                "(dev|utf8|faulthandler|importtime|tracemalloc|warn_default_encoding|gil)(=[0-9]+)?",
            ),
            "-X",
        ),
    ],
    ..NOTHING
};

pub const COVERAGE: Options = Options {
    flags: "-m --module -a --append --branch -p --parallel-mode -L --pylib --timid",
    values: &[
        (Text, "--include --omit --context --concurrency"),
        (Inputs, "--source --rcfile"),
        (Report, "--data-file"),
    ],
    operands: Matching("run"),
    ..NOTHING
};

pub const TIMEOUT: Options = Options {
    style: Style::Clustered,
    flags: "--foreground --preserve-status -v --verbose",
    values: &[(NAME, "-s --signal -k --kill-after")],
    operands: Matching("[0-9.]+[smhd]?"),
    ..NOTHING
};

pub const NICE: Options = Options {
    style: Style::Clustered,
    flags: "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9",
    values: &[(Matching("[0-9]+"), "-n --adjustment")],
    ..NOTHING
};

pub const XVFB: Options = Options {
    flags: "-a --auto-servernum -d --auto-display",
    values: &[
        (NAME, "-n --server-num"),
        (Matching("-screen [0-9]+ [0-9x]+"), "-s --server-args"),
    ],
    ..NOTHING
};
