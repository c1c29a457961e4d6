//! How far work has come, where the criteria's own marks do not say.

use crate::support::{Repo, assert_has, rows};

const SCOPE: &str = "## Exit criteria\n\n| ID | Criterion |\n|---|---|\n\
                     | EC-M3-1 | Shelves are labelled |\n| EC-M3-2 | Returns are sorted |\n";
const SIGN_OFF: &str = "## Verdicts\n\n| ID | Verdict |\n|---|---|\n\
                        | EC-M3-1 | MET |\n| EC-M3-2 | NOT MET |\n";
const SPEC: &str = "# Holds\n\n- **FR-001**: The desk MUST hold a book.\n";

// EC-STATE-1
#[test]
fn one_ticked_task_begins_a_phase() {
    let tasks =
        "## Phase 1: Holds\n\n- [x] T001 Store them (FR-001)\n- [ ] T002 List them (FR-001)\n";
    let repo = Repo::with(&[
        ("specs/001-holds/spec.md", SPEC),
        ("specs/001-holds/tasks.md", tasks),
    ]);
    assert_eq!(repo.phases("state tasks/done tasks/total"), ["active 1 2"]);
}

// EC-STATE-1
#[test]
fn a_summary_finishes_a_plan_of_its_own_phase_only() {
    let roadmap = "# Roadmap\n\n### Phase 1: Holds\n- [ ] 01-01-PLAN.md\n\n\
                   ### Phase 2: Fines\n- [ ] 02-01-PLAN.md\n";
    let repo = Repo::with(&[
        (".planning/ROADMAP.md", roadmap),
        (".planning/phases/01-holds/01-01-PLAN.md", "# Plan\n"),
        (".planning/phases/01-holds/01-01-SUMMARY.md", "# Summary\n"),
        (".planning/phases/02-cards/02-01-PLAN.md", "# Plan\n"),
        (".planning/phases/02-cards/02-01-SUMMARY.md", "# Summary\n"),
    ]);
    assert_eq!(repo.phases("state"), ["done", "ready"]);
}

// EC-STATE-2
#[test]
fn work_with_no_marks_is_not_offered() {
    let phase = |n| format!("## Phase {n}: Part {n}\n\n### Exit criteria\n- Part {n} works\n\n");
    let repo = Repo::with(&[("specs/desk.md", &(phase(1) + &phase(2)))]);
    let status = repo.exits(0, "status").out;
    assert_has(&status, &["No marks: 2 phases", "(2 with no box to tick)"]);
    assert!(!status.contains("Can start"), "{status}");
    assert_eq!(repo.phases("unmarked"), ["true", "true"]);
    assert_has(&repo.exits(0, "next").out, &["Nothing is marked as open"]);

    repo.replace("specs/desk.md", "- Part 1", "- [x] Part 1");
    assert_has(
        &repo.exits(0, "status").out,
        &["Can start: 1 phase\n  Phase 2"],
    );
}

// EC-STATE-2
#[test]
fn tasks_and_tests_are_shown_where_criteria_have_no_marks() {
    let repo = Repo::with(&[
        ("specs/001-holds/spec.md", SPEC),
        (
            "specs/001-holds/tasks.md",
            "- [x] T001 Store them\n- [ ] T002 List them\n",
        ),
        (
            "tests/test_holds.py",
            "def test_hold():\n    # FR-001\n    assert hold(1)\n",
        ),
    ]);
    let parts = [
        "1/2 tasks done, 1 criterion, 1 with a test",
        "(1 with no box to tick): Has a test 1",
    ];
    assert_has(&repo.exits(0, "status").out, &parts);
    let roadmaps = &repo.json("status")["roadmaps"];
    assert_eq!(rows(roadmaps, "tasks/done summary/unmarked"), ["1 1"]);
}

// EC-STATE-3
#[test]
fn a_sign_off_gives_its_verdicts_and_declares_nothing() {
    let repo = Repo::with(&[("docs/scope.md", SCOPE), ("docs/m3-sign-off.md", SCOPE)]);
    assert_eq!(repo.criteria("doc claim"), ["docs/scope.md none"; 2]);
    repo.write("docs/m3-sign-off.md", SIGN_OFF);
    assert_eq!(
        repo.criteria("doc claim"),
        ["docs/scope.md done", "docs/scope.md open"]
    );
}

// EC-STATE-3
#[test]
fn a_sign_off_can_deny_a_tick() {
    let ticked = "## Exit criteria\n\n- [x] EC-M3-2 — Returns are sorted\n";
    let repo = Repo::with(&[("docs/scope.md", ticked), ("docs/signoff.md", SIGN_OFF)]);
    let denial = "EC-M3-2 is done here, and `NOT MET` in docs/signoff.md:6";
    assert_has(&repo.run("check").out, &[denial]);
}

// EC-STATE-3
#[test]
fn an_archived_namesake_takes_no_criterion_out_of_the_total() {
    let repo = Repo::with(&[("archive/scope.md", SCOPE), ("docs/signoff.md", SCOPE)]);
    assert_eq!(repo.json("status")["summary"]["total"], 2);
}

// EC-STATE-4
#[test]
fn a_list_that_its_front_matter_calls_done_still_counts() {
    let list = "---\nstatus: done\n---\n## Acceptance criteria\n\n- Holds expire\n";
    let repo = Repo::with(&[("docs/holds.md", list)]);
    assert_eq!(repo.criteria("claim frozen"), ["done false"]);
    repo.exits(1, "audit");
}

// EC-STATE-4
#[test]
fn a_dated_plan_counts_while_it_is_listed_as_open() {
    let repo = Repo::with(&[
        ("docs/index.md", "- [ ] [Holds](2025-06-10-holds.md)\n"),
        (
            "docs/2025-06-10-holds.md",
            "## Acceptance criteria\n\n- [ ] Holds expire\n",
        ),
    ]);
    assert_eq!(repo.criteria("frozen"), ["false"]);
    repo.replace("docs/index.md", "[ ]", "[x]");
    assert_eq!(repo.criteria("frozen"), ["true"]);
}

// EC-STATE-5
#[test]
fn a_shipped_milestone_is_named_with_the_way_to_audit_it() {
    let path = ".planning/milestones/v1.0-REQUIREMENTS.md";
    let repo = Repo::with(&[
        (
            path,
            "- [x] **HOLD-01**: Books are held.\n- [x] **HOLD-02**: Holds expire.\n",
        ),
        (
            "test_holds.py",
            "# HOLD-01\ndef test_it():\n    assert hold()\n",
        ),
    ]);
    let parts = [
        "v1.0: 2 of 2 ticked, 1 with a test",
        &format!("`roadmap audit {path}`"),
    ];
    assert_has(&repo.exits(0, "status").out, &parts);
    assert_has(&repo.exits(2, "audit").err, &parts);
    repo.exits(1, &format!("audit {path}"));
    for command in ["check", "check --format json"] {
        assert_has(
            &repo.exits(0, command).err,
            &["there is nothing to check", parts[0]],
        );
    }
}
