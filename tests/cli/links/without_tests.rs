//! Proof by other criteria, by the text of a file, or by a waiver.

use crate::support::samples::*;
use crate::support::{Repo, assert_has};

const TESTED: &str = "[x] EC-A-1 — Retries. Proven by `pytest -k retry`.";
fn with_tests(items: &[&str]) -> Repo {
    Repo::with(&[(SPEC, &spec(items)), ("test_up.py", PYTHON_TESTS)])
}

fn waive(repo: &Repo, criterion: &str) {
    let yaml = format!("waivers:\n  - {{criterion: {criterion}, reason: Rig, issue: '#2'}}\n");
    repo.write("roadmap.yaml", yaml);
}

// EC-OTHER-1
#[test]
fn a_criterion_is_met_when_those_it_rests_on_are() {
    let repo = with_tests(&[
        TESTED,
        "[ ] EC-A-2 — Refuses. Proven by `pytest -k conflict`.",
        "[x] EC-A-3 — Runs on the rig.",
        "[ ] ~~EC-A-4 — Dropped.~~",
        "[x] EC-A-5 — Proven by EC-A-6.",
        "[x] EC-A-6 — **Proven by** `EC-A-1` and\n  specs/v1.md#EC-A-4.",
        "[x] EC-A-7 — Proven by EC-A-1..2.",
        "[x] EC-A-8 — Proven by EC-A-1, EC-A-3 and `pytest -k conflict`.",
    ]);
    assert_eq!(
        repo.criteria("proof standing")[4..],
        [
            "linked met",
            "linked met",
            "linked unproven",
            "none unproven"
        ]
    );
    assert_eq!(repo.rules(), ["unproven-done"]);
    assert_has(
        &repo.exits(0, "show EC-A-7").out,
        &["first meet EC-A-2", "Rests on"],
    );
    waive(&repo, "EC-A-3");
    assert_eq!(repo.criteria("standing")[7], "met");
}

// EC-OTHER-1
#[test]
fn a_tick_that_rests_on_an_open_criterion_with_no_proof_is_unproven() {
    let repo = with_tests(&[
        "[ ] EC-A-1 — Runs on the rig.",
        "[x] EC-A-2 — Proven by EC-A-1.",
    ]);
    assert_eq!(
        repo.findings("rule message"),
        ["unproven-done EC-A-2 is ticked, and rests on EC-A-1, which has no sound proof"]
    );
    waive(&repo, "EC-A-1");
    assert_eq!(repo.rules(), NONE);
}

// EC-OTHER-1
#[test]
fn a_criterion_may_rest_on_a_phase() {
    let text = phase(1, "SYNC", "(none)", &["[x] Proven by `pytest -k retry`."])
        + &phase(
            2,
            "SHIP",
            "SYNC",
            &["[x] Proven by phase SYNC.", "[x] Proven by CI."],
        );
    let repo = Repo::with(&[(SPEC, &text), ("test_up.py", PYTHON_TESTS)]);
    assert_eq!(repo.criteria("proof"), ["linked", "linked", "stated"]);
}

// EC-OTHER-2
#[test]
fn circles_and_unknown_ids_are_findings_and_prose_is_not() {
    let repo = with_tests(&[
        TESTED,
        "[x] EC-A-2 — Verified by EC-A-3.",
        "[x] EC-A-3 — Proven by EC-A-2's load test.",
        "[x] EC-A-4 — Proven by EC-A-1 and EC-A-40.",
    ]);
    assert_eq!(repo.criteria("proof")[1..], ["stated", "stated", "broken"]);
    assert_eq!(repo.findings("rule severity"), ["unknown-id warning"]);
    repo.replace(SPEC, "Verified by", "Proven by");
    repo.replace(SPEC, "'s load test", "");
    assert_has(
        &repo.exits(1, "check").out,
        &["dependency-cycle", "proven by each other"],
    );
    assert_eq!(repo.criteria("standing")[1..], ["unproven"; 3]);
}

// EC-OTHER-3
#[test]
fn run_and_impact_follow_the_bases() {
    let repo = with_tests(&[TESTED, "[x] EC-A-2 — Proven by EC-A-1."]);
    assert_has(
        &repo.exits(0, "run EC-A-2 --dry-run").out,
        &["pytest -k retry"],
    );
    assert_has(&repo.exits(0, "impact test_up.py").out, &["EC-A-2"]);
}

// EC-OTHER-4
#[test]
fn a_file_must_hold_the_quoted_text() {
    let repo = with_tests(&[
        "[x] EC-A-1 — Contains: `README.md` “say \"stop\"”, \"three\n  tries\" \
         and `../a.txt` \"a\"",
        "[x] EC-A-2 — Contains: `README.md` \"run `pytest -k nothing`\"",
        "[x] EC-A-3 — Contains: `README.md` \"tries\". Contains: `README.md` \"backoff\"",
        "[x] EC-A-4 — Contains: `GONE.md` \"tries\"",
        "[x] EC-A-5 — Contains: `specs/v1.md` \"only here\"",
        "[ ] EC-A-6 — Proven by `pytest -k retry`. Contains: `README.md` \"backoff\"",
    ]);
    repo.write(
        "README.md",
        "Three or three   tries; say \"stop\", or\nrun `pytest -k nothing`.",
    );
    repo.write("a.txt", "a");
    assert_eq!(
        repo.criteria("proof"),
        ["linked", "linked", "broken", "broken", "broken", "stated"]
    );
    assert_eq!(repo.rules(), ["missing-text"; 3]);
    let case = "<testcase classname=\"test_up\" name=\"test_retry\"/>";
    repo.write("junit.xml", format!("<testsuite>{case}</testsuite>"));
    let status = repo.json("status --results junit.xml");
    assert_eq!(status["criteria"][0]["proof"], "passing");
}

// EC-OTHER-5
#[test]
fn a_waiver_may_name_ranges_and_lists() {
    let repo = with_tests(&[
        "[ ] EC-A-1 — a",
        "[ ] EC-A-2 — b",
        "[ ] EC-A-4 — c",
        "[ ] EC-A-5 — d",
    ]);
    waive(&repo, "'specs/v1.md#EC-A-1..4'");
    assert_eq!(
        repo.criteria("standing"),
        ["waived", "waived", "waived", "open"]
    );
    assert!(repo.json("status")["criteria"][0]["waiver"]["criterion"].is_string());
    waive(&repo, "[EC-A-1..2, EC-A-5, EC-A-4..9]");
    assert_eq!(
        repo.criteria("standing"),
        ["waived", "waived", "open", "waived"]
    );
    assert_has(
        &repo.run("check").out,
        &["the waiver for EC-A-4..9 matches no criterion"],
    );
    waive(&repo, "[]");
    assert_has(
        &repo.exits(2, "check").err,
        &["roadmap.yaml:2", "a range of IDs"],
    );
}
