//! What a status claims, and statuses that disagree.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::{Repo, assert_has};

const TEST: &str =
    "from desk import lend\n\n\ndef test_lend():\n    # EC-A-1 LOAN-01\n    assert lend(1) == 2\n";

/// A repository in which a sound test names `EC-A-1` and `LOAN-01`.
fn proven(documents: &[(&str, &str)]) -> Repo {
    let code = [
        ("desk.py", "def lend(n):\n    return n + 1\n"),
        ("test_desk.py", TEST),
    ];
    Repo::with(&[documents, &code].concat())
}

fn row(status: &str) -> String {
    format!(
        "## Acceptance criteria\n\n| ID | Criterion | Status |\n|-|-|-|\n| EC-A-1 | Lends | {status} |\n"
    )
}

// EC-CLAIM-1
#[test]
fn a_status_means_the_same_in_a_row_and_beneath_a_heading() {
    let repo = proven(&[]);
    for (status, expected) in [
        ("Delivered", "done met"),
        ("Failed", "open unticked"),
        ("🔴", "open unticked"),
        ("Done, but not tested", "started unticked"),
        ("Ask Legal", "unknown unticked"),
    ] {
        let heading = format!("### EC-A-1: Lends\n\n**Status:** {status}\n");
        for text in [row(status), heading] {
            repo.write("spec.md", &text);
            assert_eq!(repo.criteria("claim standing"), [expected], "{text}");
        }
    }
    assert_eq!(repo.rules(), ["unknown-status"]);
    repo.exits(1, "audit");
}

// EC-CLAIM-1
#[test]
fn a_story_whose_status_is_not_known_is_not_offered_as_ready() {
    let story =
        "# Story 2.3: Renew\n\nStatus: Ask Legal\n\n## Acceptance Criteria\n\n1. It moves.\n";
    let repo = Repo::with(&[("docs/stories/2-3-renew.md", story)]);
    assert_eq!(repo.criteria("claim"), ["unknown"]);
    assert_eq!(repo.phases("state"), ["active"]);
    assert_eq!(repo.rules(), ["unknown-status"]);
}

const REQUIREMENTS: &str = "# Requirements\n\n- [x] **LOAN-01**: Books are lent\n\n\
    | Requirement | Phase | Status |\n|-|-|-|\n| LOAN-01 | Phase 1 | Complete |\n";

fn gsd() -> Repo {
    proven(&[
        (".planning/REQUIREMENTS.md", REQUIREMENTS),
        (".planning/ROADMAP.md", "### Phase 1: Loans\n"),
    ])
}

fn assert_disputed(repo: &Repo, place: &str) {
    assert_eq!(repo.criteria("claim standing"), ["done open"]);
    assert_has(
        &repo.findings("rule message").concat(),
        &["status-conflict", place],
    );
    repo.exits(1, "audit");
}

// EC-CLAIM-2
#[test]
fn a_tick_that_a_row_denies_is_not_met() {
    let repo = gsd();
    repo.exits(0, "audit");
    repo.replace(".planning/REQUIREMENTS.md", "Complete", "Gaps Found");
    assert_disputed(&repo, "`Gaps Found` in line 7");
    repo.replace(
        ".planning/REQUIREMENTS.md",
        "| LOAN-01 |",
        "| LOAN-00..02 |",
    );
    assert_disputed(&repo, "`Gaps Found` in line 7");
}

// EC-CLAIM-2
#[test]
fn the_latest_verification_decides() {
    let repo = gsd();
    let first = ".planning/phases/01-loans/01-VERIFICATION.md";
    let table = |status| format!("| Requirement | Status |\n|-|-|\n| LOAN-01 | {status} |\n");
    repo.write(first, "---\nstatus: gaps_found\n---\n# Verification\n");
    assert_disputed(&repo, "01-VERIFICATION.md:2");
    repo.write(first, table("✗ BLOCKED"));
    assert_disputed(&repo, "01-VERIFICATION.md:3");
    repo.write(
        ".planning/phases/02-gaps/02-VERIFICATION.md",
        table("✓ SATISFIED"),
    );
    repo.exits(0, "audit");
}

// EC-CLAIM-2
#[test]
fn the_last_review_of_a_story_decides() {
    let path = "docs/stories/2-3-renew.md";
    let story = "# Story 2.3: Renew\n\nStatus: done\n\n## Acceptance Criteria\n\n1. It moves.\n";
    let review = |status| format!("\n## Review\n\n| AC# | Status |\n|-|-|\n| AC1 | {status} |\n");
    let reviewed = format!("{story}{}", review("MISSING"));
    let repo = Repo::with(&[(path, &reviewed)]);
    assert_disputed(&repo, "`MISSING`");
    repo.write(path, reviewed + &review("IMPLEMENTED"));
    assert_eq!(repo.criteria("claim standing"), ["done unproven"]);
}

// EC-CLAIM-2
#[test]
fn tick_brings_the_row_along_and_overrules_no_verification() {
    let repo = gsd();
    let open = REQUIREMENTS
        .replace("[x]", "[ ]")
        .replace("Complete", "Pending");
    let report = ".planning/phases/01-loans/01-VERIFICATION.md";
    repo.commit(&[
        (".planning/REQUIREMENTS.md", &open),
        (report, "---\nstatus: gaps_found\n---\n"),
    ]);
    repo.exits(1, "tick LOAN-01");
    assert_eq!(repo.read(".planning/REQUIREMENTS.md"), open);
    repo.commit(&[(report, "---\nstatus: passed\n---\n")]);
    repo.exits(0, "tick LOAN-01");
    assert_eq!(repo.criteria("claim standing"), ["done met"]);
}

// EC-CLAIM-3
#[test]
fn a_banner_closes_a_document_only_if_it_is_about_all_of_it() {
    let repo = Repo::with(&[]);
    for (banner, total) in [
        ("Status: Shipped", 0),
        ("**Superseded** by v3", 0),
        ("Status: Shipped 2 of 5 milestones", 1),
        ("**Status:** Done (mostly)", 1),
        ("**Delivered:** the card reader and the desk screen", 1),
        ("**Status:** Complete\n> Phase 2 is still open.", 1),
        ("**Archived** loans are kept for a year.", 1),
    ] {
        let text =
            format!("# Plan\n\n> {banner}\n\n## Acceptance criteria\n\n- [ ] EC-A-1 — Lends\n");
        repo.write("spec.md", text);
        assert_eq!(repo.json("status")["summary"]["total"], total, "{banner}");
    }
}

// EC-CLAIM-4
#[test]
fn a_waiver_with_a_placeholder_is_refused() {
    let repo = Repo::with(&[("spec.md", &row("Done"))]);
    for (fields, code) in [
        (
            "reason: Published, evidence: 'https://git.test/releases/2'",
            0,
        ),
        ("reason: Published, issue: OPS-7", 0),
        ("reason: Published, evidence: docs/todo-list.png", 0),
        ("reason: Published, evidence: URL", 2),
        ("reason: Published, evidence: '<link to the run>'", 2),
        ("reason: Published, evidence: 'https://...'", 2),
        ("reason: Published, issue: '#NNN'", 2),
        ("reason: Published, issue: 'TODO: file one'", 2),
        ("reason: TBD, issue: '#7'", 2),
        ("reason: ⚠\u{FE0F} TBD, issue: '#7'", 2),
    ] {
        let config = format!("waivers:\n  - {{criterion: EC-A-1, {fields}}}\n");
        repo.write("roadmap.yaml", config);
        repo.exits(code, "audit");
    }
}

const STATUSES: &[&str] = &[
    "Done",
    "✅",
    "Failed",
    "In progress",
    "Ask Legal",
    "Not met",
];
const ORNAMENTS: &[&str] = &["(P0) ", "[P1] ", "🚀 ", "**(must)** ", "\u{200B}"];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    // EC-CLAIM-5
    #[test]
    fn taking_evidence_away_never_makes_a_criterion_met(
        status in select(STATUSES),
        is_row in any::<bool>(),
        losses in Just(vec![0, 1, 2]).prop_shuffle(),
    ) {
        let write = |status| if is_row {
            row(status)
        } else {
            format!("### EC-A-1: Lends\n\nStatus: {status}\n")
        };
        let repo = proven(&[("spec.md", &write(status))]);
        let is_met = || repo.criteria("standing") == ["met"];
        let mut was_met = is_met();
        prop_assert_eq!(was_met, matches!(status, "Done" | "✅"));
        for loss in losses {
            match loss {
                0 => repo.write("spec.md", write("")),
                1 => repo.write("test_desk.py", repo.read("test_desk.py").replace("EC-A-1", "")),
                _ => repo.replace("test_desk.py", "assert lend(1) == 2", "pass"),
            }
            let is_still_met = is_met();
            prop_assert!(was_met || !is_still_met, "after loss {}", loss);
            was_met = is_still_met;
        }
    }

    // EC-CLAIM-5
    #[test]
    fn an_ornament_changes_no_claim_and_no_level(
        (plain, mark) in select(&[("[x]", "[x]"), ("[x]", "✅"), ("[x]", "[✓]"), ("[ ]", "[ ]"), ("[ ]", "⬜")][..]),
        ornament in select(ORNAMENTS),
        is_before_mark in any::<bool>(),
        id in select(&["EC-A-1", "**EC-A-1**", "`EC-A-1`"][..]),
        proof in select(&["", " Proven by `pytest test_gone.py`."][..]),
    ) {
        let repo = Repo::with(&[]);
        let read = |opening: String| {
            repo.write("spec.md", format!("## Acceptance criteria\n\n- {opening} — Lends.{proof}\n"));
            (repo.criteria("id claim standing"), repo.findings("rule severity"))
        };
        let adorned = if is_before_mark {
            format!("{ornament}{mark} {id}")
        } else {
            format!("{mark} {ornament}{id}")
        };
        prop_assert_eq!(read(adorned), read(format!("{plain} EC-A-1")));
    }
}

#[test]
fn a_remark_after_struck_text_gives_it_up_by_any_word_for_that() {
    for (remark, claim) in [
        ("— abandoned", "dropped"),
        ("(out of scope)", "dropped"),
        ("moved to v2", "dropped"),
        ("cutoff dates are kept", "open"),
        ("duplicate cards are refused", "open"),
    ] {
        let list = format!("## Acceptance criteria\n- [ ] ~~Cards lapse~~ {remark}\n");
        let repo = Repo::with(&[("spec.md", &list)]);
        assert_eq!(repo.criteria("claim"), [claim], "{remark}");
    }
}
