//! The commands that `run` builds for linked tests, and what their results prove.

use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

const TWO: &str = "- [x] EC-A-1 — One.\n- [x] EC-A-2 — Two.\n";
const MANIFEST: &str = "[package]\nname = \"app\"\nedition = \"2021\"\n[workspace]\n";

/// A crate whose tests are linked by mentions, beside a failing one that is not linked.
fn mentioned() -> Repo {
    let tests = "// EC-A-1\n#[test]\nfn one() { assert_eq!(app::V, 1); }\n\
                 // EC-A-2\n#[test]\nfn two() { assert!(app::V > 0); }\n\
                 #[test]\nfn one_more() { assert_eq!(app::V, 9); }\n";
    Repo::with(&[
        ("Cargo.toml", MANIFEST),
        (".gitignore", "target\n"),
        ("src/lib.rs", "pub const V: u8 = 1;\n"),
        ("tests/it.rs", tests),
        (SPEC, TWO),
    ])
}

/// A criterion that is proven by an allowed script.
#[cfg(unix)]
fn scripted(script: &str) -> Repo {
    Repo::with(&[
        (SPEC, &proven_by(&["sh check.sh"])),
        ("check.sh", script),
        ("src/app.py", "V = 1\n"),
        ("data.json", "{}\n"),
        ("roadmap.yaml", "allow: [sh check.sh]\n"),
    ])
}

fn planned(repo: &Repo, arguments: &str) -> Vec<String> {
    let out = repo.exits(0, &format!("run --dry-run {arguments}")).out;
    let lines = out.lines().filter_map(|it| it.strip_prefix("would run "));
    lines
        .map(|line| line.rsplit_once("  (").unwrap().0.to_owned())
        .collect()
}

fn rules_with(repo: &Repo, results: &str) -> Vec<String> {
    let checked = repo.json(&format!("check {SPEC} --results {results}"));
    rows(&checked["findings"], "rule")
}

// EC-PROVE-1, EC-PROVE-2, EC-PROVE-8
#[test]
fn tests_that_are_linked_by_a_mention_are_run_and_pass_the_audit() {
    let repo = mentioned();
    assert_has(&repo.exits(0, "run --out r.xml").out, &["Ran 1 command"]);
    repo.exits(0, "audit --results r.xml");
    repo.exits(0, "run --skip two --out r.xml");
    assert_eq!(
        rows(&repo.json("status --results r.xml")["criteria"], "proof"),
        ["passing", "linked"]
    );
    assert_eq!(rules_with(&repo, "r.xml"), ["unrun-proof"]);
}

// EC-PROVE-1
#[test]
fn each_project_gets_one_command_for_its_runner() {
    let python = "def test_a():\n    # EC-A-1\n    assert f()\n";
    let go = "package p\n// EC-A-1\nfunc TestA(t *testing.T) { if f() { t.Fatal(1) } }\n";
    let java = "package a;\nclass ATest {\n  // EC-A-2\n  @Test void x() { assertTrue(f()); }\n}\n";
    let script = "// EC-A-2\nit('adds (1)', () => { expect(f()).toBe(1) })\n";
    let node = format!("import {{ it }} from 'node:test'\n\n{script}");
    let repo = Repo::with(&[
        (SPEC, TWO),
        ("api/pyproject.toml", ""),
        ("api/tests/test_a.py", python),
        ("api/tests/test_b.py", python),
        ("go/go.mod", "module m\n"),
        ("go/p/a_test.go", go),
        ("go/q/a_test.go", &go.replace("TestA", "TestB")),
        ("jvm/pom.xml", ""),
        ("jvm/src/test/java/a/ATest.java", java),
        ("node/a.test.mjs", &node),
        (
            "web/package.json",
            r#"{"devDependencies": {"vitest": "3"}}"#,
        ),
        ("web/a.test.ts", script),
        ("web/b.test.ts", &script.replace("adds (1)", "sums")),
        ("lost/a.test.js", script),
    ]);
    assert_eq!(
        planned(&repo, ""),
        [
            "cd api && python3 -m pytest tests/test_a.py::test_a tests/test_b.py::test_a",
            "cd go && go test ./p ./q -run '^(TestA|TestB)$'",
            "cd jvm && mvn test -Dtest=a.ATest#x",
            "node --test node/a.test.mjs",
            r#"cd web && npx vitest run a.test.ts b.test.ts -t "(adds \\(1\\)|sums)""#,
        ]
    );
    assert_has(
        &repo.exits(0, "run --dry-run").out,
        &["skipped tests in lost/a.test.js", "no runner is known"],
    );
}

// EC-GRAPH-6
#[test]
fn impact_gives_a_command_that_starts_in_the_project_of_its_test() {
    let go = "package p\n// EC-A-1\nfunc TestA(t *testing.T) { if f() { t.Fatal(1) } }\n";
    let script = "// EC-A-2\nit('adds up', () => { expect(f()).toBe(1) })\n";
    let repo = Repo::with(&[
        (SPEC, TWO),
        ("go/go.mod", "module m\n"),
        ("go/p/a_test.go", go),
        ("web/vitest.config.ts", ""),
        ("web/a.test.ts", script),
    ]);
    assert_has(
        &repo.exits(0, "impact go web").out,
        &[
            "cd go && go test ./p -run '^TestA$'",
            "cd web && npx vitest run a.test.ts -t 'adds up'",
        ],
    );
}

// EC-PROVE-1
#[test]
fn a_long_batch_is_split_and_loses_no_test() {
    let mut tests = String::new();
    for number in 0..400 {
        tests += &format!("def test_number_{number}():\n    # EC-A-1\n    assert f()\n");
    }
    let repo = Repo::with(&[(SPEC, TWO), ("tests/test_a.py", &tests)]);
    let commands = planned(&repo, "");
    assert_eq!(commands.len(), 2);
    assert!(commands.iter().all(|command| command.len() <= 7000));
    assert_eq!(commands.concat().matches("::test_number").count(), 400);
}

// EC-PROVE-2, EC-PROVE-3
#[test]
fn spellings_of_a_command_are_one_and_a_document_narrows_the_run() {
    let spellings = [
        "pytest -q test_a.py -k a",
        "python3 -m pytest -k a ./test_a.py -v",
        "pytest test_a.py -k a -x",
    ];
    let repo = Repo::with(&[
        (SPEC, &proven_by(&spellings)),
        ("specs/b.md", "- [x] EC-B-1 — B. Proven by `go test ./b`.\n"),
        ("test_a.py", "def test_a():\n    # EC-A-1\n    assert f()\n"),
    ]);
    assert_eq!(planned(&repo, SPEC), spellings[1..]);
    assert_eq!(planned(&repo, "--skip pytest"), ["go test ./b"]);

    let repo = mentioned();
    repo.write("tests/it.rs", "#[test]\nfn a() { assert!(app::V > 0); }\n");
    repo.write(SPEC, proven_by(&["cargo test", "cargo test -q"]));
    assert_has(&repo.exits(0, "run --out r.xml").out, &["Ran 1 command"]);
    repo.exits(0, "audit --results r.xml");
}

// EC-PROVE-4
#[test]
fn only_a_real_command_is_offered_for_allow() {
    let commands = [
        "make smoke",
        "reading carefully",
        "curl --max-time",
        "make all | tee log",
    ];
    let repo = Repo::with(&[(SPEC, &proven_by(&commands))]);
    let out = repo.run("run --dry-run").out;
    assert_has(
        &out,
        &[
            "no command that can be started",
            "skipped make all | tee log",
        ],
    );
    assert_eq!(out.split_once("allow:\n").unwrap().1.trim(), "- make smoke");
}

// EC-PROVE-5
#[cfg(unix)]
#[test]
fn a_script_whose_tests_were_all_skipped_has_not_passed() {
    let repo = scripted("echo '3 skipped in 0.01s'\n");
    assert_has(&repo.exits(1, "run --out r.xml").out, &["executed no test"]);
    repo.exits(1, "audit --results r.xml");
}

// EC-PROVE-6
#[cfg(unix)]
#[test]
fn results_of_other_code_prove_nothing() {
    for path in ["src/app.py", "src/new é.py", "data.json"] {
        let repo = scripted("true\n");
        repo.exits(0, "run --out r.xml");
        repo.exits(0, "audit --results r.xml");
        repo.write(path, "2\n");
        assert_has(&repo.exits(1, "audit --results r.xml").err, &[path]);
        assert_eq!(rules_with(&repo, "r.xml"), ["stale-results"]);
    }
    let repo = mentioned();
    repo.run("bite --against HEAD --out r.xml");
    repo.git("rm -q src/lib.rs");
    assert_eq!(rules_with(&repo, "r.xml"), ["stale-results"]);
}

// EC-PROVE-7
#[cfg(unix)]
#[test]
fn ticks_commits_and_what_a_run_leaves_keep_results_fresh() {
    let repo = scripted(
        "mkdir -p htmlcov\nfor f in .coverage htmlcov/a.js made.py log.txt; do echo $$ > $f; done\n",
    );
    repo.replace(SPEC, "[x]", "[ ]");
    repo.write("src/uncommitted.py", "W = 1\n");
    repo.exits(0, "run --out r.xml");
    repo.replace(SPEC, "[ ]", "[x]");
    repo.commit(&[("README.md", "Hello.\n")]);
    repo.write("src/app.py", "V = 1\r\n");
    repo.exits(0, "audit --results r.xml");
    repo.git("rm -q --cached made.py");
    repo.git("commit -qm untrack");
    repo.exits(0, "run --out r.xml");
    repo.exits(0, "run --out other.xml");
    repo.exits(0, "check --strict --results r.xml other.xml");
}

// EC-PROVE-9
#[test]
fn results_with_no_fingerprint_are_read_as_they_are() {
    let repo = Repo::with(&[
        (SPEC, &proven_by(&["pytest test_up.py", "pytest -q"])),
        ("test_up.py", "def test_retry():\n    assert changed()\n"),
        ("r.xml", include_str!("../../fixtures/results-v1/run.xml")),
    ]);
    repo.exits(0, "audit --results r.xml");
    repo.exits(0, "check --strict --results r.xml");
}

#[cfg(unix)]
#[test]
fn a_virtual_environment_made_on_windows_is_found() {
    use std::os::unix::fs::PermissionsExt;

    let repo = Repo::with(&[
        ("specs/a.md", "- [x] EC-A-1 — It adds.\n"),
        (
            "test_a.py",
            "# EC-A-1\ndef test_a():\n    assert add(1, 2) == 3\n",
        ),
        (".gitignore", ".venv\n"),
    ]);
    // Windows adds the extension by itself, and other systems need both names.
    for python in [".venv/Scripts/python", ".venv/Scripts/python.exe"] {
        repo.write(python, "#!/bin/sh\necho \"$@\" > started\n");
        std::fs::set_permissions(repo.root.join(python), PermissionsExt::from_mode(0o755)).unwrap();
    }
    repo.run("run");
    assert!(repo.read("started").starts_with("-m pytest"));
}
