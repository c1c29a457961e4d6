//! Vitest, Jest, Node, Bun, Mocha and Playwright.

use super::Value::{Input, Inputs, Matching, Project, Report, ReportFolder, Test, Text};
use super::{NAME, NOTHING, Options, Style};

/// `--coverage.reportsDirectory` is left out, since Vitest empties it.
pub const VITEST: Options = Options {
    style: Style::AnyCase,
    flags: "--run --silent --coverage --coverage.enabled --globals --dom --isolate --color \
        --fileParallelism --passWithNoTests --logHeapUsage --allowOnly --hideSkippedTests \
        --changed --typecheck --typecheck.enabled --typecheck.only --cache --sequence.shuffle \
        --sequence.concurrent --expandSnapshotDiff --disableConsoleIntercept --printConsoleTrace \
        --includeTaskLocation --clearScreen --threads --browser.headless --no-watch",
    values: &[
        (
            Text,
            "-t --testNamePattern --project --exclude --shard --maxWorkers --minWorkers --bail \
            --retry --testTimeout --hookTimeout --teardownTimeout --maxConcurrency --silent \
            --slowTestThreshold --sequence.seed --coverage.include --coverage.exclude \
            --coverage.thresholds.lines --coverage.thresholds.branches \
            --coverage.thresholds.functions --coverage.thresholds.statements",
        ),
        (
            NAME,
            "--mode --pool --environment --changed --coverage.provider --coverage.reporter",
        ),
        (Matching("false"), "--watch"),
        (Input, "--reporter --dir"),
        (Project, "-c --config -r --root --workspace"),
        (Report, "--outputFile --outputFile.junit --outputFile.json"),
    ],
    other_commands: "watch dev init",
    operands: Test,
    ..NOTHING
};

pub const JEST: Options = Options {
    style: Style::AnyCase,
    flags: "-i --runInBand --runTestsByPath --findRelatedTests --ci --verbose --silent --json \
        --coverage --collectCoverage --color --colors --cache -b --bail -e --expand --all \
        --detectOpenHandles --detectLeaks --forceExit --passWithNoTests --logHeapUsage -o \
        --onlyChanged -f --onlyFailures --lastCommit --noStackTrace --randomize --showSeed \
        --clearMocks --resetMocks --restoreMocks --resetModules --errorOnDeprecated --useStderr \
        --testLocationInResults --listTests --watchman --workerThreads --no-watch --no-watchAll",
    values: &[
        (
            Text,
            "-t --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns \
            --testMatch --testRegex --selectProjects --ignoreProjects -w --maxWorkers --shard \
            --maxConcurrency --testTimeout --seed --collectCoverageFrom --coverageThreshold \
            --coveragePathIgnorePatterns --workerIdleMemoryLimit",
        ),
        (
            NAME,
            "--coverageProvider --coverageReporters --changedSince",
        ),
        (Matching("false"), "--watch --watchAll"),
        (
            Input,
            "--env --testEnvironment --reporters --preset --roots --setupFiles \
            --setupFilesAfterEnv",
        ),
        (Project, "-c --config --rootDir --projects"),
        (Report, "--outputFile"),
        (ReportFolder, "--coverageDirectory"),
    ],
    operands: Test,
    ..NOTHING
};

/// `node --test`, `tsx --test` and `NODE_OPTIONS`.
pub const NODE: Options = Options {
    flags: "--test --test-only --test-force-exit --no-warnings --no-deprecation --trace-warnings \
        --trace-deprecation --throw-deprecation --enable-source-maps --expose-gc \
        --experimental-vm-modules --experimental-test-coverage --experimental-test-module-mocks \
        --experimental-strip-types --experimental-transform-types --experimental-sqlite \
        --no-experimental-strip-types",
    values: &[
        (
            Text,
            "--test-name-pattern --test-skip-pattern --test-concurrency --test-timeout \
            --test-shard --test-isolation --test-coverage-include --test-coverage-exclude \
            --test-coverage-lines --test-coverage-branches --test-coverage-functions -C \
            --conditions --max-old-space-size --max_old_space_size --disable-warning \
            --unhandled-rejections",
        ),
        (
            Input,
            "--import -r --require --loader --experimental-loader --test-reporter --env-file \
            --env-file-if-exists --tsconfig",
        ),
        (Matching("stdout|stderr"), "--test-reporter-destination"),
    ],
    operands: Test,
    ..NOTHING
};

pub const BUN: Options = Options {
    flags: "--coverage --bail --only --todo --randomize --concurrent --dots --only-failures \
        --pass-with-no-tests --no-install --smol",
    values: &[
        (
            Text,
            "-t --test-name-pattern --timeout --rerun-each --seed --max-concurrency",
        ),
        (NAME, "--reporter --coverage-reporter"),
        (Input, "--preload --env-file"),
        (Report, "--reporter-outfile"),
        (ReportFolder, "--coverage-dir"),
    ],
    operands: Test,
    ..NOTHING
};

pub const MOCHA: Options = Options {
    style: Style::AnyCase,
    flags: "--recursive -b --bail --exit -i --invert -p --parallel -S --sort -c --color --colors \
        -C -A --async-only --check-leaks --allow-uncaught --diff --inline-diffs --full-trace \
        --forbid-only --forbid-pending --fail-zero --dry-run --delay --no-timeout --no-timeouts \
        --no-config --no-package --enable-source-maps --no-warnings",
    values: &[
        (
            Text,
            "-g --grep -f --fgrep -t --timeout --timeouts -s --slow --retries -j --jobs \
            --extension --ignore --exclude --global --globals",
        ),
        (NAME, "-u --ui"),
        (Test, "--spec"),
        (
            Inputs,
            "-r --require --file --import --loader -R --reporter",
        ),
        (Project, "--config --package"),
    ],
    other_commands: "init inspect",
    operands: Test,
    ..NOTHING
};

/// `--output` is left out, since Playwright empties it.
pub const PLAYWRIGHT: Options = Options {
    flags: "-x --headed --quiet --list --forbid-only --fully-parallel --fail-on-flaky-tests \
        --ignore-snapshots --last-failed --no-deps --only-changed --pass-with-no-tests",
    values: &[
        (
            Text,
            "-g --grep -G --grep-invert --project --browser -j --workers --retries --repeat-each \
            --timeout --global-timeout --max-failures --shard --trace",
        ),
        (Inputs, "--reporter --tsconfig"),
        (Project, "-c --config"),
    ],
    operands: Test,
    ..NOTHING
};
