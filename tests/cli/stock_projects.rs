//! Spec Kit, Kiro and GSD projects in the shapes that their own templates give them.

use crate::support::samples::NONE;
use crate::support::{Repo, assert_has};

fn test_of(comment: &str) -> String {
    format!("def test_renew():\n    # {comment}\n    assert renew()\n")
}

const FEATURE: &str = "# Feature Specification: Renewals\n\n**Status**: Draft\n\n\
    ## User Scenarios & Testing *(mandatory)*\n\n### User Story 1 - Renew (Priority: P1)\n\n\
    **Acceptance Scenarios**:\n\n1. **Given** a loan, **When** renewed, **Then** it is due later\n\n\
    ## Requirements *(mandatory)*\n\n### Functional Requirements\n\n\
    - **FR-001**: The desk MUST renew a loan\n- **FR-002**: The desk MUST refuse a third renewal\n\n\
    ## Success Criteria *(mandatory)*\n\n### Measurable Outcomes\n\n\
    - **SC-001**: A renewal takes one step\n";

const FEATURE_TASKS: &str = "# Tasks: Renewals\n\n## Phase 1: Setup\n\n- [X] T001 Make the package\n\n\
    ## Phase 2: User Story 1 - Renew (Priority: P1)\n\n- [X] T002 [P] [US1] Move the due date\n\n\
    ## Notes\n\n- [P] marks work that can run side by side\n";

const TASKS_PATH: &str = "specs/001-renew/tasks.md";

fn spec_kit() -> Repo {
    Repo::with(&[
        ("specs/001-renew/spec.md", FEATURE),
        (TASKS_PATH, FEATURE_TASKS),
        (
            "specs/001-renew/checklists/requirements.md",
            "## Acceptance criteria\n\n- [ ] The spec names no framework\n",
        ),
    ])
}

// EC-STOCK-1
#[test]
fn a_finished_spec_kit_feature_passes_audit_only_with_tests() {
    let repo = spec_kit();
    assert_eq!(repo.criteria("claim"), ["done", "done", "done"]);
    assert_eq!(repo.rules(), ["unlinked-document"]);
    repo.exits(0, "check");
    repo.exits(1, "audit");
    repo.commit(&[("tests/test_a.py", &test_of("FR-001, FR-002, SC-001"))]);
    repo.exits(0, "audit");
}

// EC-STOCK-1
#[test]
fn any_open_task_leaves_uncited_requirements_without_a_claim() {
    for open in ["T003 [US1] Count", "T2.1 Count", "Count the renewals"] {
        let repo = spec_kit();
        repo.replace(
            TASKS_PATH,
            "\n## Notes",
            &format!("- [ ] {open}\n\n## Notes"),
        );
        assert_eq!(repo.criteria("claim"), ["none", "none", "none"], "{open}");
    }
}

// EC-STOCK-2
#[test]
fn show_names_the_tasks_behind_a_claim() {
    let repo = spec_kit();
    repo.replace(
        TASKS_PATH,
        "due date",
        "due date (FR-001, and FR-001 again)",
    );
    assert_eq!(
        repo.criteria("tasks/0/line tasks/0/done tasks/1/line task_list")[..2],
        [format!("9 true {TASKS_PATH}"), TASKS_PATH.to_owned()]
    );
    let cited = repo.exits(0, "show FR-001").out;
    assert_has(&cited, &["[x] T002 [P] [US1] Move", "tasks.md:9"]);
    assert!(!cited.contains("T001"));
    let uncited = repo.exits(0, "show FR-002").out;
    assert_has(&uncited, &["None cites it", "T001", "T002"]);
    // A task that cites a requirement vouches for it, so the missing test is an error.
    assert_eq!(repo.rules(), ["unproven-done", "unlinked-document"]);
}

const REQUIREMENTS: &str = "# Requirements Document\n\n## Requirements\n\n### Requirement 1\n\n\
    **User Story:** As a reader, I want more time.\n\n#### Acceptance Criteria\n\n\
    1. WHEN a loan is renewed THEN the desk SHALL move its date\n\
    2. IF it is reserved THEN the desk SHALL refuse\n";

fn kiro(name: &str, spec: &str, tasks: &str) -> Repo {
    Repo::with(&[
        (&format!(".kiro/specs/renew/{name}"), spec),
        (".kiro/specs/renew/tasks.md", tasks),
    ])
}

// EC-STOCK-3
#[test]
fn a_finished_kiro_spec_passes_audit_only_with_tests() {
    let tasks = "- [x] 1. Renew\n  - [x] 1.1 Move the date\n    - _Requirements: 1.1, 1.2_\n\
        \x20 - [ ]* 1.2 Add a property test\n    - **Validates: Requirements 1.1, 1.2**\n";
    let repo = kiro("requirements.md", REQUIREMENTS, tasks);
    assert_eq!(repo.criteria("claim tasks/1/optional"), ["done true"; 2]);
    repo.exits(0, "check");
    repo.exits(1, "audit");
    repo.commit(&[("tests/test_a.py", &test_of("Requirements 1.1, 1.2"))]);
    repo.exits(0, "audit");
}

// EC-STOCK-3
#[test]
fn a_kiro_task_may_have_its_box_after_its_number() {
    let tasks = "- 1. [x] Move the date\n  - _Requirements: 1.1_\n\
        - 2.1 [ ] Refuse\n  - _Requirements: 1.2_\n";
    let repo = kiro("requirements.md", REQUIREMENTS, tasks);
    assert_eq!(
        repo.criteria("claim tasks/0/text"),
        ["done Move the date", "open Refuse"]
    );
    repo.exits(0, "check");
}

// EC-STOCK-4
#[test]
fn a_kiro_bugfix_is_judged_by_what_should_happen() {
    let bugfix = "# Bugfix Requirements Document\n\n### Current Behavior (Defect)\n\n\
        1.1 WHEN a loan is renewed THEN the desk forgets the fine\n\n\
        ### Expected Behavior (Correct)\n\n\
        2.1 WHEN a loan is renewed THEN the desk SHALL keep the fine within\n2.5 seconds\n\
        2.2 WHEN it is paid THEN the desk SHALL clear it\n\n\
        ### Unchanged Behavior (Regression Prevention)\n\n\
        - **3.1** WHEN nothing is owed THEN the desk SHALL CONTINUE TO renew\n";
    let tasks = "- [x] 1. Keep the fine\n  - _Requirements: 1.1, 2.1, 2.2, 3.1_\n";
    let repo = kiro("bugfix.md", bugfix, tasks);
    assert_eq!(
        repo.criteria("id claim"),
        ["1.1 dropped", "2.1 done", "2.2 done", "3.1 done"]
    );
    assert!(repo.criteria("text")[1].ends_with("within 2.5 seconds"));
    repo.exits(0, "check");
    repo.exits(1, "audit");
    repo.commit(&[(
        "tests/test_a.py",
        &test_of("Requirements 1.1, 2.1-2.2, 3.1"),
    )]);
    repo.exits(0, "audit");
    assert_eq!(repo.rules(), NONE);
}

// EC-STOCK-5
#[test]
fn kiro_headings_may_be_translated() {
    for (heading, label, cites) in [
        ("要件 1: 延長", "受け入れ基準", "要件: 1.1、1.2"),
        (
            "Requisito 1",
            "Criterios de Aceptación",
            "Requisitos: 1.1, 1.2",
        ),
        ("Requirement 1", "验收标准", "需求：1.1-1.2"),
    ] {
        let spec = REQUIREMENTS
            .replace("Requirement 1", heading)
            .replace("Acceptance Criteria", label);
        let repo = kiro(
            "requirements.md",
            &spec,
            &format!("- [x] 1. a\n  - _{cites}_\n"),
        );
        assert_eq!(repo.criteria("id claim"), ["1.1 done", "1.2 done"]);
        assert_eq!(repo.rules(), ["unlinked-document"]);
    }
}
