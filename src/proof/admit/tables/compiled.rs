//! Cargo, Go, Maven, Gradle, .NET, Swift and CTest.

use super::Value::{Input, Matching, Project, Report, ReportFolder, Setting, Test, TestPath, Text};
use super::{NAME, NOTHING, Options, Style};

/// `cargo test` and `cargo nextest run`, with the options of the test program after `--`.
pub const CARGO: Options = Options {
    style: Style::Clustered,
    flags: "-q --quiet -v --verbose -r --release --workspace --all --lib --bins --examples --tests \
        --benches --all-targets --doc --all-features --no-default-features --no-run --fail-fast \
        --no-fail-fast --locked --offline --frozen --ignore-rust-version --exact --nocapture \
        --no-capture --show-output --ignored --include-ignored --list --ignore-default-filter \
        --hide-progress-bar --cargo-quiet --cargo-verbose --no-output-indent --no-input-handler",
    values: &[
        (
            Text,
            "-p --package --exclude --test --bin --example --bench -F --features -j --jobs \
            --build-jobs --skip --test-threads --color --format --message-format -E --filterset \
            --filter-expr --run-ignored --retries --partition --max-fail --no-tests \
            --success-output --failure-output --status-level --final-status-level \
            --show-progress --stress-count",
        ),
        (NAME, "--target -P --profile --cargo-profile"),
        (Input, "--manifest-path --config-file"),
        (ReportFolder, "--target-dir"),
    ],
    operands: Text,
    ..NOTHING
};

/// `go test` and `GOFLAGS`. `-mod=mod` rewrites `go.mod`, and `-ldflags` can name a linker to start.
pub const GO: Options = Options {
    style: Style::Go,
    flags: "-v -race -short -failfast -json -cover -benchmem -fullpath -trimpath -msan -asan -a -x \
        -buildvcs -args",
    values: &[
        (
            Text,
            "-run -skip -list -count -timeout -tags -bench -benchtime -cpu -parallel -p -shuffle \
            -covermode -coverpkg -vet -fuzz -fuzztime -fuzzminimizetime -testify.m \
            -ginkgo.focus -ginkgo.skip -ginkgo.label-filter -rapid.checks",
        ),
        (Project, "-C"),
        (Matching("readonly|vendor"), "-mod"),
        (Matching("(all=)?-[Nl]( -[Nl])?"), "-gcflags"),
        (Matching(r"(-[sw] ?|-X [\w./-]+=[\w.+-]* ?)+"), "-ldflags"),
        (
            Report,
            "-coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace",
        ),
    ],
    operands: Test,
    ..NOTHING
};

pub const MAVEN: Options = Options {
    style: Style::Java,
    flags: "-q --quiet -B --batch-mode -e --errors -X --debug -V --show-version -o --offline -am \
        --also-make -amd --also-make-dependents -N --non-recursive -fae --fail-at-end -ff \
        --fail-fast -ntp --no-transfer-progress -nsu --no-snapshot-updates -U \
        --update-snapshots -C --strict-checksums",
    values: &[
        (
            Text,
            "-pl --projects -P --activate-profiles -T --threads -rf --resume-from",
        ),
        (Project, "-f --file"),
        (Input, "-s --settings"),
        (Setting(&JVM_PROPERTIES), "-D --define"),
    ],
    // Any other goal may deploy, or download a plugin.
    operands: Matching(
        "clean|compile|test-compile|test|integration-test|verify|surefire:test\
        |failsafe:(integration-test|verify)|jacoco:report",
    ),
    ..NOTHING
};

const JVM_PROPERTIES: Options = Options {
    flags: "failIfNoTests failIfNoSpecifiedTests surefire.failIfNoSpecifiedTests \
        failsafe.failIfNoSpecifiedTests it.failIfNoSpecifiedTests skipTests skipITs skipUTs \
        trimStackTrace surefire.useFile reuseForks jacoco.skip checkstyle.skip spotless.check.skip \
        spotbugs.skip pmd.skip enforcer.skip rat.skip maven.javadoc.skip java.awt.headless",
    values: &[
        (
            Text,
            "test it.test groups excludedGroups cucumber.filter.tags cucumber.filter.name",
        ),
        (
            NAME,
            "forkCount parallel threadCount surefire.rerunFailingTestsCount style.color \
            spring.profiles.active file.encoding user.language",
        ),
    ],
    ..NOTHING
};

pub const GRADLE: Options = Options {
    style: Style::Java,
    flags: "-q --quiet -w --warn -i --info -d --debug -s --stacktrace -S --full-stacktrace \
        --offline --continue --fail-fast --rerun --rerun-tasks --daemon --no-daemon --parallel \
        --no-parallel --build-cache --no-build-cache --configuration-cache \
        --no-configuration-cache --no-scan --no-watch-fs",
    values: &[
        (
            Text,
            "--tests -x --exclude-task --console --warning-mode --max-workers",
        ),
        (Project, "-p --project-dir"),
        (Setting(&JVM_PROPERTIES), "-D"),
    ],
    operands: Matching(
        r"([\w.:-]*:)?(test|[a-z][A-Za-z]*Test|integration-test|check|clean|compile|verify|jacocoTestReport)",
    ),
    ..NOTHING
};

/// MSBuild's properties and targets can run anything. It takes them after `/` too.
pub const DOTNET: Options = Options {
    style: Style::Dotnet,
    flags: "--no-build --no-restore --nologo --blame --blame-crash --blame-hang -t --list-tests \
        --disable-build-servers",
    values: &[
        (Text, "--filter"),
        (
            NAME,
            "-c --configuration -f --framework -r --runtime -a --arch --os -v --verbosity \
            --blame-hang-timeout",
        ),
        (
            Matching(r"(?i)(trx|html|junit|console)(;(verbosity=\w+|LogFileName=[\w-]+\.\w+))?"),
            "-l --logger",
        ),
        (Matching("(?i)(XPlat )?Code Coverage"), "--collect"),
        (Input, "--project --solution -s --settings"),
        (ReportFolder, "--results-directory"),
    ],
    operands: TestPath,
    reads_argument_files: true,
    ..NOTHING
};

pub const SWIFT: Options = Options {
    flags: "-v --verbose -q --quiet --parallel --no-parallel --skip-build --enable-code-coverage \
        --disable-code-coverage --enable-xctest --disable-xctest --enable-swift-testing \
        --disable-swift-testing --disable-automatic-resolution --skip-update",
    values: &[
        (Text, "--filter --skip"),
        (
            NAME,
            "-c --configuration -j --jobs --num-workers --sanitize",
        ),
        (Project, "--package-path"),
    ],
    reads_argument_files: true,
    ..NOTHING
};

pub const CTEST: Options = Options {
    style: Style::Clustered,
    flags: "-V -VV --verbose --extra-verbose -Q --quiet -N --progress --output-on-failure \
        --stop-on-failure --rerun-failed --schedule-random -j --parallel -0 -1 -2 -3 -4 -5 -6 -7 \
        -8 -9",
    values: &[
        (
            Text,
            "-R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude --repeat",
        ),
        (
            NAME,
            "-C --build-config --preset --timeout --no-tests --parallel",
        ),
        (Project, "--test-dir"),
        (Report, "--output-junit"),
    ],
    // The number after `-j`, which may be left out.
    operands: Matching("[0-9]+"),
    ..NOTHING
};
