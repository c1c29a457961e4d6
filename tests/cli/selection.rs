use crate::support::samples::*;
use crate::support::{Repo, assert_has};

/// Each case is a command and the names that it selects, or its proof in brackets where it selects
/// none.
#[track_caller]
fn assert_selects(files: &[(&str, &str)], cases: &[(&str, &str)]) {
    let commands: Vec<&str> = cases.iter().map(|(command, _)| *command).collect();
    let repo = Repo::with(&[files, &[(SPEC, &proven_by(&commands))]].concat());
    let outcomes = repo.tests().into_iter().zip(repo.criteria("proof"));
    let found: Vec<String> = outcomes
        .map(|(names, proof)| {
            if names.is_empty() {
                format!("({proof})")
            } else {
                names
            }
        })
        .collect();
    assert_eq!(
        commands
            .iter()
            .copied()
            .zip(found.iter().map(String::as_str))
            .collect::<Vec<_>>(),
        cases
    );
}

// EC-SELECT-1
#[test]
fn pytest_commands_select_as_pytest_does() {
    assert_selects(
        &[("tests/test_up.py", PYTHON_TESTS)],
        &[
            (
                "pytest tests/test_up.py::TestSave",
                "TestSave::test_base, TestSave::test_conflict",
            ),
            ("pytest tests/test_up.py::test_retry[wifi]", "test_retry"),
            ("pytest -k CONFLICT", "TestSave::test_conflict"),
            ("pytest -k 'save and not slow'", "TestSave::test_base"),
            ("pytest -k cell", "test_retry"),
            ("pytest -m slow", "TestSave::test_conflict"),
            (
                "pytest tests/test_up.py --deselect tests/test_up.py::TestSave",
                "test_retry",
            ),
            ("pytest -k retry --ignore tests/test_up.py", "(broken)"),
            ("pytest tests/test_up.py::test_retry[fax]", "(broken)"),
            ("pytest tests/test_gone.py", "(broken)"),
            ("pytest tests/", "(stated)"),
        ],
    );
}

// EC-SELECT-1
#[test]
fn pytests_configuration_narrows_the_selection() {
    let settings =
        "[tool.pytest.ini_options]\naddopts = \"-m 'not slow'\"\ntestpaths = ['tests']\n";
    assert_selects(
        &[
            ("tests/test_up.py", PYTHON_TESTS),
            ("other/test_up.py", PYTHON_TESTS),
            ("pyproject.toml", settings),
        ],
        &[
            ("pytest -k conflict", "(broken)"),
            ("pytest -k retry", "test_retry"),
        ],
    );
}

// EC-SELECT-2
#[test]
fn cargo_and_nextest_commands_select_by_path_and_target() {
    let tests = "#[test]\nfn retries() { assert!(up()); }\n#[test]\n\
                 fn retries_twice() { assert!(up()); }\n";
    assert_selects(
        &[
            ("Cargo.toml", "[package]\nname = \"app\"\n"),
            ("src/lib.rs", "mod sync;\n"),
            ("src/sync.rs", &format!("mod tests {{\n{tests}}}\n")),
            ("tests/wire.rs", "#[test]\nfn sends() { assert!(up()); }\n"),
        ],
        &[
            (
                "cargo test sync::tests::retries -- --exact",
                "tests::retries",
            ),
            ("cargo test retries -- --skip twice", "tests::retries"),
            ("cargo test -p app --test wire", "sends"),
            ("cargo test --lib sends", "(broken)"),
            (
                "cargo nextest run -E 'test(twice) | binary(wire)'",
                "tests::retries_twice, sends",
            ),
            ("cargo test", "(stated)"),
        ],
    );
}

// EC-SELECT-2
#[test]
fn go_commands_select_by_package_and_pattern() {
    let tests = "package up\n\nfunc TestRetry(t *testing.T) {\n\
                 \tt.Run(\"on wifi\", func(t *testing.T) { t.Fail() })\n}\n\n\
                 func TestRetryTwice(t *testing.T) { t.Fail() }\n";
    assert_selects(
        &[
            ("go.mod", "module example.test/app\n"),
            ("up/up_test.go", tests),
        ],
        &[
            ("go test ./up -run Retry", "TestRetry, TestRetryTwice"),
            ("go test ./... -run '^TestRetry$/on_wifi'", "TestRetry"),
            ("go test ./up -run '^TestRetry$/on_fax'", "(broken)"),
            ("go test -run Retry", "(broken)"),
            ("go test ./...", "(stated)"),
        ],
    );
}

// EC-SELECT-2
#[test]
fn javascript_commands_select_by_file_and_title() {
    let tests = "describe('upload', () => {\n  it('retries', () => { expect(up()).toBe(1) })\n  \
                 it('stops', () => { expect(up()).toBe(1) })\n})\n";
    assert_selects(
        &[("src/up.test.js", tests)],
        &[
            (
                "npx vitest run up.test -t 'upload retries'",
                "upload::retries",
            ),
            ("pnpm jest src/up -t STOPS", "upload::stops"),
            (
                "node --test --test-name-pattern=stops src/up.test.js",
                "upload::stops",
            ),
            ("npx vitest run -t resumes", "(broken)"),
        ],
    );
}

// EC-SELECT-2
#[test]
fn maven_and_gradle_commands_select_by_class_and_method() {
    let tests = "class UpTest {\n  @Test void retries() { assertTrue(up()); }\n  \
                 @Test void stops() { assertTrue(up()); }\n}\n";
    assert_selects(
        &[("src/test/java/app/UpTest.java", tests)],
        &[
            ("mvn test -Dtest=UpTest#retr*", "UpTest::retries"),
            ("./gradlew test --tests app.UpTest.stops", "UpTest::stops"),
            ("./gradlew test --tests '*DownTest'", "(broken)"),
        ],
    );
}

// EC-SELECT-3
#[test]
fn launchers_and_chains_are_seen_through() {
    assert_selects(
        &[("api/tests/test_up.py", PYTHON_TESTS)],
        &[
            (
                "cd api && CI=1 uv run pytest tests/test_up.py -k retry",
                "test_retry",
            ),
            (
                "env A=b poetry run python -m pytest -k retry && pytest -m slow",
                "TestSave::test_conflict, test_retry",
            ),
        ],
    );
}

// EC-SELECT-4
#[test]
fn an_empty_or_idle_selection_is_reported_with_the_nearest_name() {
    let commands = [
        "pytest -k conflcit",
        "pytest -k 'retry or resume'",
        "pytest tests/test_other.py",
    ];
    let repo = Repo::with(&[
        ("tests/test_up.py", PYTHON_TESTS),
        (SPEC, &proven_by(&commands)),
    ]);
    assert_eq!(
        repo.rules(),
        ["empty-selection", "partial-selection", "empty-selection"]
    );
    assert_has(
        &repo.run("check").out,
        &[
            "the nearest is test_conflict",
            "nothing from resume",
            "external",
        ],
    );
    repo.write("roadmap.yaml", "phases: {\"specs/v1.md#A\": external}\n");
    assert_eq!(repo.criteria("proof"), ["stated"; 3]);
}

// EC-SELECT-5
#[test]
fn what_cannot_be_known_or_is_still_to_come_is_no_error() {
    let generated = "import pytest\n\n@pytest.mark.parametrize('mode', modes())\n\
        def test_retry(mode):\n    assert up(mode)\n";
    let roadmap = proven_by(&["pytest -k satellite", "pytest $TESTS"]).replace(
        "\n**Depends",
        "- [ ] EC-A-3 — Later. Proven by `pytest tests/test_later.py`.\n\n**Depends",
    );
    let repo = Repo::with(&[("test_up.py", generated), (SPEC, &roadmap)]);
    assert_eq!(repo.criteria("proof"), ["stated"; 3]);
    assert_eq!(repo.rules(), NONE);
}

// EC-SELECT-2
#[test]
fn a_rust_file_belongs_to_the_targets_whose_modules_reach_it() {
    let test = |name: &str| format!("#[test]\nfn {name}() {{ assert!(up()); }}\n");
    assert_selects(
        &[
            (
                "Cargo.toml",
                "[package]\nname = \"my-app\"\n[[bin]]\nname = \"tool\"\npath = \"src/main.rs\"\n",
            ),
            ("src/lib.rs", &test("saves")),
            ("src/main.rs", "mod cli;\n"),
            ("src/cli.rs", &test("parses")),
            ("tests/suite.rs", "mod parts;\n"),
            ("tests/parts/mod.rs", "pub mod edit;\n"),
            ("tests/parts/edit.rs", &test("edits")),
        ],
        &[
            ("cargo test --test suite parts::edit", "edits"),
            ("cargo test --bin tool cli::", "parses"),
            ("cargo test --lib parses", "(broken)"),
            (
                "cargo nextest run -E 'binary(my_app)' --no-tests fail",
                "saves",
            ),
            (
                "cargo nextest run -E 'test(saves) and not binary_id(x)'",
                "(stated)",
            ),
        ],
    );
}

// EC-SELECT-2
#[test]
fn go_leaves_out_tagged_files_and_test_data() {
    let test = |name: &str| format!("package a\n\nfunc Test{name}(t *testing.T) {{ t.Fail() }}\n");
    assert_selects(
        &[
            ("go.mod", "module example.test/app\n"),
            (
                "live_test.go",
                &format!("//go:build live && !windows\n\n{}", test("Live")),
            ),
            ("testdata/a_test.go", &test("Sample")),
        ],
        &[
            ("go test -run Live", "(broken)"),
            ("go test -tags live -run Live", "TestLive"),
            ("go test ./... -run Sample", "(broken)"),
        ],
    );
}
