//! Which format a document is read as, and the criteria that each gives.

use crate::support::samples::*;
use crate::support::{Repo, assert_has};

const RECORD: &str = "# ADR-0001: Sync\n\n### 5. Readiness criteria\n\n1. It uploads.\n\
    1. It retries.\n1. It stops.\n";

fn go_test(head: &str, comment: &str) -> String {
    format!("// {head}\npackage a\n\n// {comment}\nfunc TestUp(t *testing.T) {{ t.Fail() }}\n")
}

// EC-DIALECT-1
#[test]
fn a_decision_records_numbered_criteria_are_read() {
    let repo = Repo::with(&[
        ("docs/adr/0001-sync.md", RECORD),
        ("a_test.go", &go_test("Tests.", "ADR-0001 §5 c1/c3")),
    ]);
    assert_eq!(
        repo.criteria("id claim proof"),
        [
            "ADR-0001 §5 c1 none linked",
            "ADR-0001 §5 c2 none none",
            "ADR-0001 §5 c3 none linked"
        ]
    );
    assert_has(&repo.exits(0, "show 'ADR-0001 §5 c3'").out, &["TestUp"]);
}

// EC-DIALECT-2
#[test]
fn requirement_sections_acceptance_lists_tables_and_headings_are_read() {
    let repo = Repo::with(&[
        (
            "a.md",
            "## Requirements\n\n### 1. Upload\n- Purpose: files arrive\n\
             - Location: tests/test_up.py\n",
        ),
        (
            "b.md",
            "## Acceptance\n\n- [ ] It resumes. Blocked on PR #7\n",
        ),
        (
            "c.md",
            "| ID | Case |\n|---|---|\n| EC-1 | Empty file |\n\n### EC-2: Huge file\n\n\
             | ID | Status |\n|---|---|\n| EC-2 | ok |\n",
        ),
        ("tests/test_up.py", "def test_up():\n    assert up()\n"),
    ]);
    assert_eq!(
        repo.criteria("id text tests/0/name blockers/0/pull_request"),
        [
            "Upload: files arrive test_up",
            "It resumes. Blocked on PR #7 7",
            "EC-1 Empty file",
            "EC-2 Huge file"
        ]
    );
    assert_eq!(repo.rules(), NONE);
}

// EC-DIALECT-3
#[test]
fn an_evidence_table_links_its_rows_and_declares_its_gaps() {
    let table = "## ADR-0001 §5 c2\n\n| Client | Test | Retry | Resume |\n|---|---|---|---|\n\
                 | Web | `test_up.py:1` | ✓ | ✗ MISSING |\n\
                 | Phone | `test_up.py:2` | ✓ | ✗ (out of scope) |\n";
    let repo = Repo::with(&[
        ("docs/adr/0001-sync.md", RECORD),
        ("docs/evidence.md", table),
        ("test_up.py", "def test_up():\n    assert up()\n"),
    ]);
    assert_eq!(repo.tests(), ["", "test_up", ""]);
    assert_eq!(repo.findings("rule line"), ["declared-gap 5"]);
    assert_has(
        &repo.run("report --format html").out,
        &["Gap in the evidence: Web: Resume"],
    );
}

// EC-DIALECT-4
#[test]
fn spec_kit_ids_are_local_to_their_spec() {
    let requirements =
        "- **FR-001**: It uploads.\n- **FR-002**: It retries.\n- **SC-001**: It is quick.\n";
    let tasks =
        "## Phase 3: Upload\n- [x] T001 [P] Send (FR-001, FR-002)\n- [ ] T002 Retry (FR-002)\n";
    let repo = Repo::with(&[
        ("specs/001-sync/spec.md", requirements),
        ("specs/001-sync/tasks.md", tasks),
        ("specs/002-share/spec.md", "- **FR-001**: It shares.\n"),
        ("a_test.go", &go_test("Tests.", "spec 001 FR-001/002")),
        (
            "b_test.go",
            &go_test("Tests for specs/002-share.", "FR-001"),
        ),
        ("c_test.go", &go_test("Tests.", "FR-001, and again FR-001")),
    ]);
    assert_eq!(
        repo.criteria("id claim phase tests/0/path tests/1/path"),
        [
            "FR-001 done 3 a_test.go",
            "FR-002 open 3 a_test.go",
            "SC-001 none",
            "FR-001 none b_test.go"
        ]
    );
    assert_eq!(repo.findings("rule path"), ["ambiguous-mention c_test.go"]);
}

// EC-DIALECT-5
#[test]
fn gsd_requirements_belong_to_the_phases_that_list_them() {
    let phases = "### Phase 1: Core\n**Requirements**: CORE-01..02\n\n### Phase 2: Web\n\
                  **Depends on**: Phase 1\n**Requirements**: WEB-01\n";
    let repo = Repo::with(&[
        (
            ".planning/REQUIREMENTS.md",
            "- [x] **CORE-01**: a\n- [ ] **CORE-02**: b\n- [ ] **WEB-01**: c\n",
        ),
        (".planning/ROADMAP.md", phases),
        (
            "a.test.js",
            "describe('up (CORE-01)', () => { it('works', () => { expect(up()).toBe(1) }) })\n",
        ),
    ]);
    assert_eq!(
        repo.criteria("id phase proof"),
        ["CORE-01 1 linked", "CORE-02 1 none", "WEB-01 2 none"]
    );
    assert_eq!(repo.phases("state"), ["active", "blocked"]);
}

// EC-DIALECT-6
#[test]
fn kiro_criteria_get_their_ids_from_their_place() {
    let requirements = "### Requirement 2: Upload\n\n#### Acceptance Criteria\n\n1. WHEN a\n\
        2. WHEN b\n3. WHEN c\n";
    let tasks =
        "- [x] 1. Send\n  - _Requirements: 2.1, 2.2_\n- [ ] 2. Retry\n  - _Requirements: 2.2_\n";
    let repo = Repo::with(&[
        (".kiro/specs/sync/requirements.md", requirements),
        (".kiro/specs/sync/tasks.md", tasks),
        (
            "a_test.go",
            &go_test("Tests.", "Validates: Requirements 2.1, 2.3"),
        ),
    ]);
    assert_eq!(
        repo.criteria("id claim proof"),
        ["2.1 done linked", "2.2 open none", "2.3 none linked"]
    );
}

// EC-DIALECT-7
#[test]
fn ordinary_checklists_are_no_criteria() {
    let repo = Repo::with(&[
        (
            ".github/pull_request_template.md",
            "## Acceptance criteria\n- [ ] Tests pass\n",
        ),
        ("TODO.md", "# To do\n- [ ] Tidy up\n"),
        (
            ".specify/templates/spec-template.md",
            "- **FR-001**: System MUST [capability]\n",
        ),
        (
            "docs/new.md",
            "## Acceptance criteria\n- [ ] [Criterion 1]\n- [ ] TBD\n",
        ),
        ("docs/adr/0001-sync.md", RECORD),
    ]);
    assert_eq!(repo.criteria("doc"), ["docs/adr/0001-sync.md"; 3]);
    assert_has(
        &repo.exits(0, "status --all").out,
        &[
            "Read as ADRs\n  docs/adr/0001-sync.md",
            "Read 1 ADR, 4 prose documents",
        ],
    );
}

/// A plan in each format, with `@` where people put an emoji.
const ADORNED: &[(&str, &str, usize)] = &[
    (
        ".kiro/specs/loans/requirements.md",
        "# @Requirements\n\n### @Requirement 1\n\n#### @Acceptance Criteria\n\n\
         1. WHEN a book is due THEN the system SHALL write\n",
        1,
    ),
    (
        "openspec/specs/loans/spec.md",
        "# @Loans\n\n## @Requirements\n\n### @Requirement: Renewal\nA loan SHALL renew.\n\n\
         #### @Scenario: In time\n- **WHEN** asked\n- **THEN** it renews\n",
        1,
    ),
    (
        "docs/adr/0001-sync.md",
        "# @ADR-0001: Sync\n\n### @5. Readiness criteria\n\n1. It uploads.\n",
        1,
    ),
    (
        "docs/epics.md",
        "# @Epic 1: Loans\n\n## @Story 1.1: Lend — @DONE\n\n### @Acceptance Criteria\n\n1. It lends.\n\n\
         ### @Technical Notes\n\n1. Use a queue.\n\n\
         ## @Story 1.2: Renew\n\n**Prerequisites:** @Story 1.1\n\n\
         ### @Acceptance Criteria\n\n1. It renews.\n",
        2,
    ),
    (
        ".planning/REQUIREMENTS.md",
        "# @Requirements\n\n## @v1 Requirements\n\n- [x] **LOAN-01**: Lends\n\n\
         ## @v2 Requirements\n\n- **LOAN-02**: Renews\n",
        2,
    ),
    (
        "ROADMAP.md",
        "# @Roadmap\n\n## @Legend\n\n- [x] Done\n\n## @Loans\n\n### @So far:\n\n- [ ] Lends\n",
        1,
    ),
    (
        "spec.md",
        "## @Requirements\n\n### @1. Upload\n- Purpose: files arrive\n",
        1,
    ),
];

// EC-CLAIM-5
#[test]
fn an_emoji_or_bold_type_in_a_heading_changes_nothing_that_is_read() {
    for (path, plan, count) in ADORNED {
        let repo = Repo::with(&[]);
        let read = |text: String| {
            repo.write(path, text);
            (
                repo.criteria("line id claim standing"),
                repo.phases("line state depends_on"),
            )
        };
        let plain = read(plan.replace('@', ""));
        assert_eq!(plain.0.len(), *count, "{path}");
        // The second ends in a selector, which regular expressions take for part of a word.
        for emoji in ["🛠 ", "🛠\u{FE0F} "] {
            assert_eq!(
                read(plan.replace('@', emoji)),
                plain,
                "{path} with {emoji:?}"
            );
        }
        let in_bold = |line: &str| match line.split_once("# @") {
            Some((marks, title)) => format!("{marks}# **{title}**\n"),
            None => format!("{line}\n"),
        };
        let bold: String = plan.lines().map(in_bold).collect();
        assert_eq!(read(bold.replace('@', "")), plain, "{path} in bold");
    }
}
