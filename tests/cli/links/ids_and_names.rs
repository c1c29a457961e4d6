//! The IDs, citations and names that link a criterion to a test.

use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

fn numbered(count: usize) -> String {
    (1..=count)
        .map(|number| format!("- [ ] EC-A-{number} — It works.\n"))
        .collect()
}

// EC-LINK-1
#[test]
fn a_mention_links_its_test_in_six_languages() {
    let repo = Repo::with(&[
        (SPEC, &numbered(7)),
        (
            "tests/test_a.py",
            "class TestUp:\n    def test_one(self):\n        \"\"\"EC-A-1\"\"\"\n        \
             assert up()\n",
        ),
        (
            "src/lib.rs",
            "fn up() {}\nmod tests {\n    // EC-A-2\n    #[test]\n    fn two() { assert!(up()); }\n\
             }\n",
        ),
        (
            "a.test.js",
            "describe('up', () => { it('EC-A-3: three', () => { expect(up()).toBe(1) }) })\n",
        ),
        (
            "a.test.ts",
            "import x from 'x'\n// EC-A-4\ntest('four', (): void => { expect(up()).toBe(1) })\n",
        ),
        (
            "b.test.tsx",
            "import x from 'x'\n// EC-A-5\ntest('five', () => { expect(<Up />).toBe(1) })\n",
        ),
        (
            "a_test.go",
            "package a\n\nfunc TestSix(t *testing.T) {\n\
             \tt.Run(\"EC-A-6\", func(t *testing.T) { t.Fail() })\n}\n",
        ),
        (
            "UpTest.java",
            "class UpTest {\n  @Test @DisplayName(\"EC-A-7\")\n  \
             void seven() { assertTrue(up()); }\n}\n",
        ),
    ]);
    assert_eq!(
        repo.tests(),
        [
            "TestUp::test_one",
            "tests::two",
            "up::EC-A-3: three",
            "four",
            "five",
            "TestSix",
            "UpTest::seven"
        ]
    );
}

// EC-LINK-2
#[test]
fn where_a_mention_stands_decides_what_it_links() {
    let tests = "\"\"\"All of EC-A-1.\n\nSee also EC-A-2.\n\"\"\"\nimport up\n\n\
                 def helper():\n    # EC-A-3\n    return 'EC-A-4'\n\n\
                 class TestGroup:\n    \"\"\"EC-A-5\"\"\"\n    def test_in(self):\n        \
                 assert up()\n\n\
                 def test_ec_a_6_named():\n    assert up() == 'EC-A-4'\n";
    let repo = Repo::with(&[
        (SPEC, &numbered(7)),
        ("tests/test_a.py", tests),
        ("up.rb", "x = 1 # EC-A-7\n"),
    ]);
    assert_eq!(
        repo.tests(),
        [
            "TestGroup::test_in, test_ec_a_6_named",
            "",
            "",
            "",
            "TestGroup::test_in",
            "test_ec_a_6_named",
            ""
        ]
    );
    assert_eq!(
        repo.criteria("sources/0/line"),
        ["", "", "", "", "", "", "1"]
    );
}

// EC-LINK-3
#[test]
fn lists_and_ranges_stand_for_each_id() {
    for (written, expected) in [
        ("EC-A-1/2/4", "1 2 4"),
        ("EC-A-1/-3", "1 3"),
        ("EC-A-2, -4", "2 4"),
        ("EC-A-1..3", "1 2 3"),
        ("EC-A-2 … 4", "2 3 4"),
        ("EC-A-3..EC-A-5", "3 4 5"),
        ("EC-A-1's, 3 times", "1"),
        ("EC-A-10", "10"),
    ] {
        let repo = Repo::with(&[
            (SPEC, &numbered(10)),
            ("up.py", &format!("x = 1  # {written}\n")),
        ]);
        let linked = repo
            .criteria("sources/0/path")
            .into_iter()
            .zip(1..)
            .filter(|(path, _)| !path.is_empty());
        assert_eq!(
            linked
                .map(|(_, number)| number.to_string())
                .collect::<Vec<_>>()
                .join(" "),
            expected,
            "{written}"
        );
    }
}

// EC-LINK-4
#[test]
fn a_shared_id_links_only_when_its_document_is_known() {
    let test =
        |comment: &str| format!("import up\n\n# {comment}\ndef test_up():\n    assert up()\n");
    let repo = Repo::with(&[
        (SPEC, &numbered(1)),
        ("specs/v2.md", &numbered(1)),
        ("test_a.py", &test("EC-A-1")),
    ]);
    assert_eq!(
        (repo.tests(), repo.rules()),
        (vec![String::new(); 2], vec!["ambiguous-mention".to_owned()])
    );

    repo.write("test_a.py", test("specs/v2.md EC-A-1"));
    assert_eq!(repo.tests(), ["", "test_up"]);

    repo.write("test_a.py", test("EC-A-1 and EC-A-7"));
    repo.write("specs/v2.md", format!("> # DELIVERED\n\n{}", numbered(1)));
    assert_eq!(repo.tests(), ["test_up", ""]);
    assert_eq!(repo.rules(), ["orphan-mention"]);
}

// EC-LINK-4
#[test]
fn a_spec_named_far_from_a_bare_id_in_source_does_not_claim_it() {
    let repo = Repo::with(&[
        (SPEC, &spec(&["[ ] EC-1 — It uploads."])),
        ("specs/v2.md", &spec(&["[ ] EC-2 — It resumes."])),
        ("up.py", "# specs/v1.md\n\nup = 1\n\n# EC-2\ndown = 2\n"),
    ]);
    assert_eq!(repo.rules(), NONE);
    repo.replace("up.py", "# EC-2", "# specs/v1.md EC-2");
    assert_eq!(repo.rules(), ["orphan-mention"]);
}

#[test]
fn a_stored_baseline_covers_a_missing_symbol() {
    let repo = Repo::with(&[
        (
            SPEC,
            &spec(&["[x] EC-A-1 — It loads. Proven by `api.py::load`."]),
        ),
        ("api.py", "def save():\n    return 1\n"),
    ]);
    assert_has(&repo.exits(1, "check").out, &["EC-A-1 names api.py::load"]);
    let entry = "{path: specs/v1.md, rule: missing-symbol, \
                 subject: 'EC-A-1 pins api.py::load, which is not there'}";
    repo.write(
        "roadmap-baseline.yaml",
        format!("version: 1\nfindings: [{entry}]\n"),
    );
    repo.exits(0, "check");
}

// EC-LINK-5
#[test]
fn a_citation_or_a_unique_name_links_a_test() {
    let test = |name: &str| format!("def {name}():\n    assert up()\n\n");
    let repo = Repo::with(&[
        (
            SPEC,
            &spec(&[
                "[x] EC-A-1 — See `test_a.py:5`.",
                "[x] EC-A-2 — See `test_first`.",
                "[ ] EC-A-3 — `test_twin`.",
            ]),
        ),
        (
            "test_a.py",
            &(test("test_first") + &test("test_second") + &test("test_twin")),
        ),
        ("test_b.py", &test("test_twin")),
    ]);
    assert_eq!(repo.tests(), ["test_second", "test_first", ""]);
}

// EC-LINK-6
#[test]
fn a_tick_needs_more_than_a_source_location() {
    let items = [
        "[x] EC-A-1 — a",
        "[x] EC-A-2 — b. Proven by a review.",
        "[ ] EC-A-3 — c",
    ];
    let repo = Repo::with(&[(SPEC, &spec(&items)), ("up.py", "x = 1  # EC-A-1\n")]);
    assert_eq!(repo.criteria("proof"), ["none", "stated", "none"]);
    assert_eq!(repo.findings("rule line"), ["unproven-done 4"]);
}

// EC-LINK-7
#[test]
fn named_symbols_must_exist_or_be_absent() {
    let items = [
        "[x] EC-A-1 — Keeps `api.py::Client.load`. Absent: `api.py::old`.",
        "[x] EC-A-2 — Keeps `api.py::Client.lod`.",
        "[x] EC-A-3 — Absent: `api.py::Client`.",
        "[ ] EC-A-4 — Will add `api.py::Client.save`.",
    ];
    let source = "class Client:\n    def load(self):\n        return 1  # old\n";
    let repo = Repo::with(&[(SPEC, &spec(&items)), ("src/api.py", source)]);
    assert_eq!(
        repo.criteria("proof"),
        ["stated", "broken", "broken", "stated"]
    );
    assert_eq!(repo.rules(), ["missing-symbol", "forbidden-symbol"]);
}

// EC-LINK-8
#[test]
fn show_gives_the_evidence_and_the_reason() {
    let repo = project();
    assert_has(
        &repo.exits(0, "show EC-STORE-1").out,
        &["linked, because it has 1 sound test", "test_keeps"],
    );
    assert_has(
        &repo.exits(0, "show UI").out,
        &["blocked, because it waits for SYNC"],
    );
    let line = &rows(&repo.json("status")["criteria"], "line")[1];
    assert_has(
        &repo.exits(0, &format!("show specs/v1.md:{line}")).out,
        &["EC-SYNC-1", "src/sync.py:10"],
    );
    assert_has(
        &repo.exits(2, "show EC-STOR-1").err,
        &["did you mean EC-STORE-1"],
    );
}

// EC-LINK-2
#[test]
fn a_macro_of_tests_is_a_group_and_a_go_files_head_may_follow_its_imports() {
    let rust = "fn up() {}\n\n// EC-A-1\n\
                proptest! {\n    #[test]\n    fn any(n in 0..9) { assert!(up(n)); }\n}\n";
    let go = "package a\n\nimport \"testing\"\n\n// EC-A-2\n\nfunc helper() {}\n\n\
              func TestUp(t *testing.T) { t.Fail() }\n";
    assert_eq!(
        Repo::with(&[
            (SPEC, &numbered(2)),
            ("src/lib.rs", rust),
            ("a_test.go", go)
        ])
        .tests(),
        ["any", "TestUp"]
    );
}

// EC-LINK-3
#[test]
fn a_letter_after_an_id_may_name_one_of_its_clauses() {
    let repo = Repo::with(&[
        (
            SPEC,
            &spec(&[
                "[ ] EC-A-1 — It (a) sends and (b) retries.",
                "[ ] EC-A-2 — It stops.",
            ]),
        ),
        ("up.py", "x = 1  # EC-A-1b, and EC-A-2b\n"),
    ]);
    assert_eq!(repo.criteria("sources/0/path"), ["up.py", "up.py"]);
    assert_eq!(repo.rules(), NONE);
}
