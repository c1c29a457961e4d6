//! The tests that a command selects, for each of the main runners.

use super::assert_selects;
use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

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

fn assert_proofs(files: &[(&str, &str)], preamble: &str, expected: &[(&str, &str)]) {
    let commands: Vec<&str> = expected.iter().map(|(command, _)| *command).collect();
    let document = format!("{preamble}\n\n{}", proven_by(&commands));
    let repo = Repo::with(&[files, &[(SPEC, &document)]].concat());
    let proofs = repo.criteria("proof");
    let actual: Vec<_> = commands
        .into_iter()
        .zip(proofs.iter().map(String::as_str))
        .collect();
    assert_eq!(actual, expected);
}

/// The proofs, given results in which each case is a class, a name and what is inside it.
fn proofs_with(repo: &Repo, cases: &[(&str, &str, &str)]) -> Vec<String> {
    let mut xml = String::new();
    for (class, name, inside) in cases {
        xml += &format!("<testcase classname='{class}' name='{name}'>{inside}</testcase>");
    }
    repo.write("r.xml", format!("<testsuite>{xml}</testsuite>"));
    rows(&repo.json("status --results r.xml")["criteria"], "proof")
}

const SAVE: &str = "def test_save():\n    assert save()\n";

// EC-NATIVE-1
#[test]
fn options_and_wrappers_do_not_hide_what_pytest_selects() {
    assert_proofs(
        &[("tests/test_s.py", SAVE)],
        "",
        &[
            ("pytest --cov -k svae", "broken"),
            ("pytest --cov app -k save", "linked"),
            (
                "pytest --driver http://localhost:4444/wd tests/test_s.py",
                "linked",
            ),
            ("pytest --run-slow tests/test_gone.py", "broken"),
            ("pytest --co tests/test_s.py", "stated"),
            ("timeout -k 5 2m nice -n 5 pytest tests/test_s.py", "linked"),
            ("coverage run --source app -m pytest -k svae", "broken"),
            ("env -u CI A=1 pytest -k save", "linked"),
            ("python -W error -m pytest -k save", "linked"),
            ("python -m unittest tests.test_gone", "broken"),
            ("python -m unittest tests/test_s.py", "broken"),
            ("python -m unittest discover -s tests", "stated"),
        ],
    );
}

// EC-NATIVE-2
#[test]
fn a_parameter_hides_only_the_typos_that_it_could_match() {
    let test = |values: &str| {
        format!(
            "from app import KINDS\nSIZES = ['small', 'large']\n\
                 @pytest.mark.parametrize('n', {values})\ndef test_size(n):\n    assert fits(n)\n"
        )
    };
    let files = [
        ("test_a.py", &*test("SIZES")),
        ("test_b.py", &*test("KINDS")),
        ("test_c.py", &*test("[f'row-{n}' for n in range(3)]")),
    ];
    assert_proofs(
        &files,
        "",
        &[
            ("pytest test_a.py -k large", "stated"),
            ("pytest test_a.py -k lagre", "broken"),
            ("pytest test_b.py -k lagre", "stated"),
            ("pytest test_c.py -k row-2", "stated"),
            ("pytest test_c.py -k column", "broken"),
        ],
    );
}

// EC-NATIVE-3
#[test]
fn a_document_says_once_where_its_commands_run() {
    let files = [("api/tests/test_s.py", SAVE), ("tests/test_root.py", SAVE)];
    let found = [
        ("pytest tests/test_s.py", "linked"),
        ("pytest tests/test_root.py", "linked"),
        ("pytest tests/test_s.py::test_gone", "broken"),
    ];
    assert_proofs(&files, "All commands are run from `api/`.", &found);
    assert_proofs(&files, "```sh\ncd api\n```", &found);
    assert_proofs(&files, "先 cd api，再测试。", &found);
    assert_proofs(
        &files,
        "The code is in `api/`.",
        &[
            ("cd api && pytest tests/test_s.py", "linked"),
            ("pytest tests/test_s.py", "broken"),
        ],
    );
}

// EC-NATIVE-4
#[test]
fn what_cargo_may_compile_is_no_error() {
    let test = |name: &str| format!("#[test]\nfn {name}() {{ assert!(f()); }}\n");
    let library = "cfg_if! { mod inner; }\n// mod old;\n#[cfg(windows)]\nmod windows;\n\
                   #[test_case(0 ; \"When empty\")]\nfn adds(n: u8) { assert!(f(n)); }\n";
    let files = [
        ("Cargo.toml", "[package]\nname = 'a'\n"),
        ("src/lib.rs", library),
        ("src/inner.rs", &*test("in_macro")),
        ("src/old.rs", &*test("forgotten")),
        ("src/windows.rs", &*test("drive_letter")),
    ];
    assert_proofs(
        &files,
        "",
        &[
            ("cargo test in_macro", "linked"),
            ("cargo test forgotten", "broken"),
            ("cargo test drive_letter", "linked"),
            ("cargo test in_macro --no-run", "stated"),
            ("cargo test when_empty", "linked"),
            ("cargo test adds::when_empty -- --exact", "linked"),
            ("cargo test adds::when_full", "broken"),
        ],
    );
}

// EC-NATIVE-5
#[test]
fn go_tables_and_suites_are_read() {
    let tests = "package m\nfunc TestRows(t *testing.T) {\n\
        \tfor _, row := range []struct{ name string }{{name: \"EC-A-1 empty\"}} {\n\
        \t\tt.Run(row.name, func(t *testing.T) { t.Fatal() })\n\t}\n}\n\
        // EC-A-2\nfunc (ls *LoanSuite) TestLend() { ls.Require().NoError(lend()) }\n\
        func TestMade(t *testing.T) { t.Run(name(), func(t *testing.T) { t.Fatal() }) }\n";
    let items = [
        "[x] EC-A-1 — a",
        "[x] EC-A-2 — b",
        "[x] EC-A-3 — Proven by `go test -run TestMade/gone`.",
    ];
    let repo = Repo::with(&[
        ("go.mod", "module m\n"),
        ("m_test.go", tests),
        (SPEC, &spec(&items)),
    ]);
    assert_eq!(repo.criteria("proof"), ["linked", "linked", "stated"]);
    let repeats = [
        ("m", "TestRows", "<failure/>"),
        ("m", "TestRows", ""),
        ("m", "TestMade", ""),
    ];
    assert_eq!(
        proofs_with(&repo, &repeats),
        ["failing", "linked", "stated"]
    );
}

// EC-NATIVE-6
#[test]
fn gradle_reports_display_names() {
    let tests = "class LoanTest {\n\
        // EC-A-1\n@Test @DisplayName(\"Lends (once)\") void lends() { assertTrue(f()); }\n\
        // EC-A-2\n@ParameterizedTest void limits(int n) { assertTrue(f(n)); }\n\
        // EC-A-3\n@ParameterizedTest(name = \"{0} is odd\") void odd(int n) { assertTrue(f(n)); }\n}\n";
    let path = "src/test/java/LoanTest.java";
    let repo = Repo::with(&[
        (path, tests),
        (
            SPEC,
            &spec(&["[x] EC-A-1 — a", "[x] EC-A-2 — b", "[x] EC-A-3 — c"]),
        ),
    ]);
    let cases = [
        ("LoanTest", "Lends (once)", "<failure/>"),
        ("LoanTest", "[1] 1", ""),
        ("LoanTest", "[2] 5", "<failure/>"),
        ("LoanTest", "3 is odd", ""),
    ];
    assert_eq!(
        proofs_with(&repo, &cases),
        ["failing", "failing", "passing"]
    );

    // With two methods whose cases are named alike, nothing says which one failed.
    repo.replace(path, "(name = \"{0} is odd\")", "");
    assert_eq!(proofs_with(&repo, &cases), ["failing", "linked", "linked"]);
}

// EC-NATIVE-4
#[test]
fn run_turns_on_the_feature_that_a_linked_test_needs() {
    let library = "// EC-A-1\n#[cfg(feature = \"slow\")]\n#[test]\nfn waits() { assert!(f()); }\n";
    let repo = Repo::with(&[
        (
            "Cargo.toml",
            "[package]\nname = 'a'\n[features]\nslow = []\n",
        ),
        ("src/lib.rs", library),
        (SPEC, &spec(&["[x] EC-A-1 — a"])),
    ]);
    assert_has(&repo.exits(0, "run --dry-run").out, &["--features slow"]);
}
