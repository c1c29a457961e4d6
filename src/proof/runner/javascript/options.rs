//! The options of each JavaScript runner.

use super::filters::Flavour;

/// Those of Vitest, Jest, Node and Bun, which do not contradict each other.
const WITH_VALUE: &str = "-t --testNamePattern --test-name-pattern --test-skip-pattern \
    --testPathPattern --testPathPatterns -c --config --root --rootDir --dir --project --reporter \
    --reporters --environment --env --pool --maxWorkers --shard --outputFile --exclude --import \
    --require --loader --test-reporter --testTimeout --test-reporter-destination \
    --testPathIgnorePatterns --coverageDirectory --collectCoverageFrom --testEnvironment \
    --selectProjects --roots --preset --coverageReporters --coverage.provider --coverage.reporter \
    --mode --env-file -r --timeout --preload --test-concurrency --test-timeout --retry \
    --experimental-loader --conditions --reporter-outfile --outputFile.junit --outputFile.json";

const MOCHA_WITH_VALUE: &str = "-g --grep -f --fgrep -R --reporter -O --reporter-option \
    --reporter-options -r --require -t --timeout -s --slow -u --ui --config --package --extension \
    --file --ignore --exclude --spec --retries -j --jobs -n --node-option --import --loader";

const PLAYWRIGHT_WITH_VALUE: &str = "-g --grep --grep-invert -c --config --project --reporter \
    --browser -j --workers --retries --repeat-each --timeout --global-timeout --max-failures \
    --shard --trace --output --tsconfig";

/// The options that take the next word.
pub fn with_value(flavour: Flavour) -> &'static str {
    match flavour {
        Flavour::Mocha => MOCHA_WITH_VALUE,
        Flavour::Playwright => PLAYWRIGHT_WITH_VALUE,
        Flavour::Vitest | Flavour::Jest | Flavour::Node | Flavour::Bun => WITH_VALUE,
    }
}

/// The options that pick tests by title.
pub fn for_titles(flavour: Flavour) -> &'static str {
    match flavour {
        Flavour::Mocha => "-g --grep -f --fgrep",
        Flavour::Playwright => "-g --grep",
        Flavour::Vitest | Flavour::Jest | Flavour::Node | Flavour::Bun => {
            "-t --testNamePattern --test-name-pattern"
        }
    }
}
