use crate::support::samples::*;
use crate::support::{Repo, assert_has};

/// The proof of a criterion that each file's one test is linked to.
fn proofs(path: &str, files: &[&str]) -> Vec<String> {
    let repo = Repo::empty();
    let marker = if path.ends_with(".py") { "#" } else { "//" };
    for (file, number) in files.iter().zip(1..) {
        repo.write(
            &format!("tests/{number}/{path}"),
            format!("{marker} EC-A-{number}\n\n{file}\n"),
        );
    }
    repo.write(
        SPEC,
        (1..=files.len())
            .map(|number| format!("- [x] EC-A-{number} — a\n"))
            .collect::<String>(),
    );
    repo.criteria("proof")
}

// EC-WEAK-1
#[test]
fn tests_that_never_run_or_cannot_fail_are_weak() {
    let python = [
        "@pytest.mark.skip\ndef test_a():\n    assert up()",
        "pytestmark = pytest.mark.xfail\ndef test_a():\n    assert up()",
        "@unittest.skip('no')\nclass TestA:\n    def test_a(self):\n        assert up()",
        "def test_a():\n    up()",
        "def test_a():\n    assert (up() == 1, 'a tuple')",
    ];
    assert_eq!(proofs("test_a.py", &python), ["weak"; 5]);
    let rust = [
        "#[test]\n#[ignore]\nfn a() { assert!(up()); }",
        "#[test]\nfn a() { up(); }",
        "#[test]\nfn a() { assert!(true); }",
    ];
    assert_eq!(proofs("a.rs", &rust), ["weak"; 3]);
    let script = [
        "describe.skip('a', () => { it('b', () => { expect(up()).toBe(1) }) })",
        "it('b', () => { expect(1).toBe(1) })",
    ];
    assert_eq!(proofs("a.test.js", &script), ["weak"; 2]);
    assert_eq!(proofs("a.test.ts", &script), ["weak"; 2]);
    let go = [
        "package a\nfunc TestA(t *testing.T) {\n\tt.Skip()\n\tt.Fail()\n}",
        "package a\nfunc TestA(t *testing.T) { up() }",
    ];
    assert_eq!(proofs("a_test.go", &go), ["weak"; 2]);
    let java = [
        "@Disabled class A { @Test void a() { assertTrue(up()); } }",
        "class A { @Test void a() { assertTrue(true); } }",
    ];
    assert_eq!(proofs("A.java", &java), ["weak"; 2]);
}

// EC-WEAK-2
#[test]
fn a_test_in_doubt_is_sound() {
    let python = [
        "def go():\n    assert up()\n\ndef test_a():\n    go()",
        "def test_a():\n    with pytest.raises(KeyError):\n        up()",
        "@pytest.mark.skipif(WINDOWS, reason='fork')\ndef test_a():\n    assert up()",
        "def test_a(mock):\n    mock.assert_called_once()",
    ];
    assert_eq!(proofs("test_a.py", &python), ["linked"; 4]);
    assert_eq!(
        proofs(
            "a.rs",
            &[
                "#[test]\n#[should_panic]\nfn a() { up(); }",
                "#[test]\nfn a() { up().unwrap(); }"
            ]
        ),
        ["linked"; 2]
    );
    let go = "package a\nfunc TestA(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n\
              \tround(t)\n}";
    assert_eq!(proofs("a_test.go", &[go]), ["linked"]);
}

// EC-WEAK-2
#[test]
fn assertions_only_in_a_loop_are_noted_and_not_held_against_a_test() {
    let test = "def test_ec_a_1():\n    for row in rows():\n        assert row\n";
    let repo = Repo::with(&[(SPEC, &spec(&["[x] EC-A-1 — a"])), ("test_a.py", test)]);
    assert_has(
        &repo.exits(0, "show EC-A-1").out,
        &["Proof: linked", "may run zero times"],
    );
}

// EC-WEAK-3
#[test]
fn a_skip_must_name_an_issue() {
    let test = |reason| {
        format!("@pytest.mark.skip(reason='{reason}')\ndef test_ec_a_1():\n    assert up()\n")
    };
    let repo = Repo::with(&[
        (SPEC, &spec(&["[x] EC-A-1 — a"])),
        ("test_a.py", &test("later")),
    ]);
    assert_eq!(repo.rules(), ["skipped-proof", "untracked-skip"]);
    repo.write("test_a.py", test("see #12"));
    assert_eq!(repo.rules(), ["skipped-proof"]);
    repo.write("test_a.py", "def test_ec_a_1():\n    assert True\n");
    assert_eq!(repo.rules(), ["vacuous-test"]);
}

// EC-WEAK-4
#[test]
fn a_tick_over_a_stub_is_reported() {
    let source = "def load():\n    \"\"\"EC-A-1\"\"\"\n    raise NotImplementedError\n";
    let repo = Repo::with(&[
        (SPEC, &spec(&["[x] EC-A-1 — Loads. Proven by a review."])),
        ("load.py", source),
    ]);
    assert_eq!(repo.findings("rule path"), ["stub-source load.py"]);
}

// EC-WEAK-5
#[test]
fn rewording_after_the_tick_is_reported_until_the_evidence_changes() {
    let test = "def test_ec_a_1():\n    assert tries() == 2\n";
    let repo = Repo::with(&[
        (SPEC, &spec(&["[x] EC-A-1 — Retries two times."])),
        ("test_a.py", test),
    ]);
    repo.commit(&[(SPEC, &spec(&["[x] EC-A-1 — Retries\n  **two** times."]))]);
    assert_eq!(repo.rules(), NONE);
    repo.commit(&[(SPEC, &spec(&["[x] EC-A-1 — Retries five times."]))]);
    assert_eq!(repo.rules(), ["reworded-criterion"]);
    repo.commit(&[("test_a.py", &test.replace("== 2", "== 5"))]);
    assert_eq!(repo.rules(), NONE);
}
