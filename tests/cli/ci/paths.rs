//! `check PATH`, which reads only the evidence that bears on those files.

use crate::support::samples::*;
use crate::support::{Repo, rows};

const WEAK_TEST: &str = "def test_sync():\n    # EC-A-1, EC-B-1\n    pass\n";

fn findings(repo: &Repo, path: &str) -> Vec<String> {
    rows(
        &repo.json(&format!("check {path}"))["findings"],
        "path rule",
    )
}

// EC-CI-9
#[test]
fn a_file_alone_has_the_findings_that_it_has_among_all() {
    let boxless = "# Store\n\n## Phase 1 — Store (STORE)\n\n**Acceptance criteria**\n\n\
        - AC-STORE-1 — Saves. Proven by `pytest -k retry`.\n";
    let base = "[ ] EC-BASE-1 — Refuses. Proven by `pytest -k conflict`.";
    let resting = "[x] EC-SHIP-1 — Ships. Proven by EC-BASE-1.";
    let weak = "[x] EC-A-1 — Syncs. Proven by `pytest -k idle`.";
    let stub = "[x] EC-A-2 — Sends (`src/send.py::send`). Proven by `pytest -k retry`.";
    let planned = "[x] EC-PLAN-1 — Pauses.";
    let plan = "---\nphase: PLAN\nroadmap: specs/planned.md\n---\n\n## Acceptance Criteria\n\n\
        - [x] EC-PLAN-1 — proven by `pytest -k pause`.\n";
    let repo = Repo::with(&[
        ("specs/store.md", boxless),
        ("specs/base.md", &phase(1, "BASE", "(none)", &[base])),
        (
            "specs/ship.md",
            &phase(1, "SHIP", "`store.md#STORE`", &[resting]),
        ),
        ("specs/planned.md", &phase(1, "PLAN", "(none)", &[planned])),
        ("plans/plan.md", plan),
        (SPEC, &spec(&[weak, stub])),
        ("test_up.py", PYTHON_TESTS),
        ("test_idle.py", "def test_idle():\n    pass\n"),
        (
            "src/send.py",
            "def send():\n    raise NotImplementedError\n",
        ),
    ]);
    let all = [
        "plans/plan.md empty-selection",
        "src/send.py stub-source",
        "test_idle.py vacuous-test",
    ];
    assert_eq!(findings(&repo, ""), all);

    assert_eq!(findings(&repo, "specs/ship.md"), NONE);
    assert_eq!(findings(&repo, "specs/planned.md"), all[..1]);
    assert_eq!(findings(&repo, "plans/plan.md specs/base.md"), all[..1]);
    assert_eq!(findings(&repo, "src specs/base.md"), all[1..2]);
    assert_eq!(findings(&repo, "test_idle.py specs/base.md"), all[2..]);
}

// EC-CI-9
#[test]
fn a_weak_test_is_reported_for_each_document_that_it_serves() {
    let repo = Repo::with(&[
        (
            "specs/a.md",
            &phase(1, "A", "(none)", &["[x] EC-A-1 — Syncs."]),
        ),
        (
            "specs/b.md",
            &phase(1, "B", "(none)", &["[x] EC-B-1 — Syncs too."]),
        ),
        ("test_sync.py", WEAK_TEST),
    ]);
    for path in ["specs/a.md", "specs/b.md"] {
        assert_eq!(findings(&repo, path), ["test_sync.py vacuous-test"]);
    }
}
