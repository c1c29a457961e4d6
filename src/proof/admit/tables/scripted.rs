//! RSpec, Minitest, PHPUnit, bats and the runners of Gherkin.

use super::Value::{Input, Inputs, Matching, Project, Report, Test, TestPath, Text};
use super::{NAME, NOTHING, Options, Style};

/// Ruby's own options, before a Minitest file.
pub const RUBY: Options = Options {
    style: Style::Clustered,
    flags: "-w",
    values: &[(Inputs, "-I")],
    ..NOTHING
};

pub const RSPEC: Options = Options {
    style: Style::Clustered,
    flags: "-b --backtrace -w --warnings -p --profile --no-profile --fail-fast --no-fail-fast \
        --color --colour --no-color --no-colour --force-color --dry-run --only-failures -n \
        --next-failure",
    values: &[
        // A title may begin with `-`, and RSpec takes the next word whatever it is.
        (Matching("(?s).*"), "-e --example -E --example-matches"),
        (Text, "-t --tag --exclude-pattern --order --seed"),
        (Test, "-P --pattern"),
        (NAME, "-f --format"),
        (Inputs, "-I -r --require --default-path"),
    ],
    operands: Test,
    ..NOTHING
};

/// A Minitest file, and `rails test`, where `-e` names the environment whose database is emptied.
pub const MINITEST: Options = Options {
    style: Style::Clustered,
    flags: "-v --verbose -p --pride -b --backtrace -d --defer-output -f --fail-fast -c --color \
        --no-color -w --warnings --no-plugins --show-skips",
    values: &[
        (Text, "-n --name -i --include --exclude -s --seed"),
        (Matching(r"test|/.*/|(.*#)?test_.*"), "-e"),
    ],
    operands: Test,
    ..NOTHING
};

/// PHPUnit, Pest and `artisan test`.
pub const PHPUNIT: Options = Options {
    flags: "-v --verbose --debug --testdox --teamcity --compact --colors --no-progress --stderr \
        --no-coverage --no-logging --no-configuration --no-extensions --do-not-cache-result \
        --process-isolation --strict-coverage --strict-global-state --disallow-test-output \
        --enforce-time-limit --stop-on-defect --stop-on-error --stop-on-failure \
        --stop-on-warning --stop-on-risky --stop-on-skipped --stop-on-incomplete \
        --fail-on-warning --fail-on-risky --fail-on-skipped --fail-on-incomplete \
        --fail-on-deprecation --fail-on-notice --fail-on-empty-test-suite --display-skipped \
        --display-incomplete --display-deprecations --display-errors --display-notices \
        --display-warnings --coverage --coverage-text --parallel --bail --ci --dirty --profile \
        --list-tests --no-ansi --without-tty",
    values: &[
        (
            Text,
            "--filter --exclude-filter --group --exclude-group --testsuite --exclude-testsuite \
            --covers --uses --test-suffix --order-by --random-order-seed --repeat --columns \
            --colors --default-time-limit --processes --min",
        ),
        (Matching("testing"), "--env"),
        (Matching("memory_limit=-?[0-9]+[KMG]?"), "-d"),
        (Project, "-c --configuration"),
        (Input, "--bootstrap"),
        (Report, "--log-junit --coverage-clover --coverage-cobertura"),
    ],
    operands: Test,
    ..NOTHING
};

pub const BATS: Options = Options {
    style: Style::Clustered,
    flags: "-r --recursive -p --pretty -t --tap -T --timing -x --trace -c --count --verbose-run \
        --print-output-on-failure --show-output-of-passing-tests --no-parallelize-across-files \
        --no-parallelize-within-files",
    values: &[
        (Text, "-f --filter --negative-filter --filter-tags"),
        (NAME, "-j --jobs --filter-status"),
        (Matching("pretty|tap|tap13|junit"), "-F --formatter"),
    ],
    operands: Test,
    ..NOTHING
};

/// Cucumber for JavaScript and for Ruby. A format with `:` writes a file.
pub const CUCUMBER: Options = Options {
    flags: "-b --backtrace -d --dry-run --fail-fast --strict --no-strict --exit --force-exit \
        --publish-quiet -q --quiet -v --verbose --color --no-color --no-source --no-snippets \
        -x --expand -w --wip",
    values: &[
        (
            Text,
            "-t --tags -n --name -e --exclude --order --retry --retry-tag-filter --parallel \
            --language --world-parameters",
        ),
        (NAME, "-f --format -p --profile"),
        (Test, "-r --require --import"),
        (Input, "--require-module"),
        (Project, "-c --config"),
    ],
    operands: TestPath,
    ..NOTHING
};

pub const BEHAVE: Options = Options {
    flags: "-v --verbose -q --quiet -d --dry-run -w --wip --stop -C --no-color --color --capture \
        --no-capture --no-capture-stderr --no-logcapture --no-skipped --show-skipped \
        --no-snippets --no-source --summary --no-summary -T --no-timings --junit --no-junit",
    values: &[
        (
            Text,
            "-t --tags -n --name -i --include -e --exclude -D --define --logging-level --lang",
        ),
        (NAME, "-f --format --stage --color"),
    ],
    operands: Test,
    ..NOTHING
};
