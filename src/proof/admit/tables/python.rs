//! pytest with its common plugins, and unittest.

use super::Value::{
    Arguments, Input, Matching, Project, Report, ReportFolder, Setting, Test, Text,
};
use super::{NOTHING, Options, Style};

pub const PYTEST: Options = Options {
    style: Style::Clustered,
    flags: "-q --quiet -v --verbose -x --exitfirst -s -l --showlocals --no-showlocals --no-header \
        --no-summary --no-fold-skipped --force-short-summary --full-trace --xfail-tb --runxfail \
        --strict --strict-markers --strict-config --disable-warnings --disable-pytest-warnings \
        --lf --last-failed --ff --failed-first --nf --new-first --sw --stepwise --sw-skip \
        --stepwise-skip --cache-clear --co --collect-only --collectonly --pyargs --noconftest \
        --keep-duplicates --continue-on-collection-errors --doctest-modules \
        --doctest-continue-on-failure --doctest-ignore-import-errors --disable-plugin-autoload \
        --setup-only --setup-show --setup-plan --fixtures --markers -h --help -V --version \
        --cov --no-cov --cov-branch --cov-append --no-cov-on-fail --forked --random-order \
        --instafail --benchmark-skip --benchmark-only --benchmark-disable --benchmark-enable \
        --reuse-db --no-migrations --nomigrations --disable-socket --allow-unix-socket \
        --hypothesis-show-statistics --self-contained-html --headed --nbmake --nbval",
    values: &[
        (
            Text,
            "-k -m -r -W --pythonwarnings --deselect --ignore --ignore-glob --maxfail --tb \
            --capture --show-capture --color --code-highlight --verbosity --durations \
            --durations-min --import-mode --assert --lfnf --last-failed-no-failures \
            --doctest-glob --doctest-report --junit-prefix --log-level --log-format \
            --log-cli-level --log-cli-format --log-file-level --log-disable -n --numprocesses \
            --maxprocesses --dist --timeout --timeout-method --count --reruns --reruns-delay \
            --only-rerun --asyncio-mode --cov-fail-under --cov-context --randomly-seed \
            --random-order-seed --hypothesis-seed --hypothesis-profile --ds --splits --group \
            --browser",
        ),
        (Input, "--cov --cov-config --confcutdir"),
        (Project, "-c --config-file --rootdir"),
        (
            Report,
            "--junitxml --junit-xml --log-file --html --report-log",
        ),
        (
            Matching(r"no:[\w.-]+|xdist|asyncio|anyio|pytester|pytest_[\w.]+|tests?\.[\w.]+"),
            "-p",
        ),
        (Setting(&PYTEST_SETTINGS), "-o --override-ini"),
        (Setting(&COVERAGE_REPORTS), "--cov-report"),
    ],
    operands: Test,
    reads_argument_files: true,
    ..NOTHING
};

const PYTEST_SETTINGS: Options = Options {
    values: &[
        (
            Text,
            "log_cli log_cli_level log_level asyncio_mode asyncio_default_fixture_loop_scope \
            timeout faulthandler_timeout xfail_strict filterwarnings markers junit_family \
            junit_suite_name junit_logging console_output_style python_files python_classes \
            python_functions norecursedirs doctest_optionflags",
        ),
        (Arguments(|| &PYTEST), "addopts"),
        (Arguments(|| &FOLDERS), "pythonpath testpaths"),
    ],
    ..NOTHING
};

const FOLDERS: Options = Options {
    operands: Input,
    ..NOTHING
};

const COVERAGE_REPORTS: Options = Options {
    flags: "term term-missing xml json lcov html",
    values: &[
        (Text, "term term-missing"),
        (Report, "xml json lcov"),
        (ReportFolder, "html"),
    ],
    ..NOTHING
};

pub const UNITTEST: Options = Options {
    style: Style::Clustered,
    flags: "-v --verbose -q --quiet -f --failfast -c --catch -b --buffer --locals",
    values: &[
        (Text, "-k -p --pattern --durations"),
        (Input, "-s --start-directory -t --top-level-directory"),
    ],
    operands: Test,
    ..NOTHING
};
