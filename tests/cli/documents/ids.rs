//! How IDs are read, and what the commands that write to a document leave as it was.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{Repo, assert_has};

const LABEL: &str = "## Acceptance criteria\n\n";

fn test_with(comment: &str) -> String {
    format!("def test_a():\n    # {comment}\n    assert lend(1)\n")
}

fn labelled(items: &str) -> Repo {
    Repo::with(&[
        ("spec.md", &format!("{LABEL}{items}")),
        ("test_a.py", &test_with("Lends.")),
    ])
}

// EC-ID-1
#[test]
fn the_longest_id_is_read_in_documents_and_in_code() {
    let repo = labelled(
        "- AC-4: a\n- AC-R2-1-1: b\n- AC-R2-1-2: c\n- AC-M1-DEMO: d\n- AC-01-1: e\n- AC-5: f\n",
    );
    for (comment, linked) in [
        ("AC-R2-1-2", "AC-R2-1-2"),
        ("AC-R2-1-1..2", "AC-R2-1-1 AC-R2-1-2"),
        ("AC-M1-DEMO, AC-01-1", "AC-M1-DEMO AC-01-1"),
        ("AC-4-based", "AC-4"),
        ("AC-4-AC-5", "AC-4 AC-5"),
        ("RULE-7-AC-4 and RULE-7-AC-9", ""),
        ("AC-R2-1 and AC-M1-N", ""),
    ] {
        repo.write("test_a.py", test_with(comment));
        let rows = repo.criteria("id proof");
        let ids = rows.iter().filter_map(|row| row.strip_suffix(" linked"));
        assert_eq!(ids.collect::<Vec<_>>().join(" "), linked, "{comment}");
        assert_eq!(repo.rules(), [""; 0], "{comment}");
    }
    repo.write("test_a.py", test_with("AC-R2-1-3"));
    assert_eq!(repo.findings("message"), ["no document declares AC-R2-1-3"]);
}

// EC-ID-1
#[test]
fn names_of_models_are_not_offered_as_ids() {
    let repo = Repo::with(&[(
        "README.md",
        "- GPT-4: slow\n- GPT-5: slower\n- GPT-3: gone\n",
    )]);
    assert!(!repo.run("audit").err.contains("ids: ["));
    repo.write(
        "README.md",
        "- LOAN-4: lend\n- LOAN-5: renew\n- LOAN-6: fine\n",
    );
    assert_has(&repo.run("audit").err, &["ids: [LOAN]"]);
}

// EC-ID-2
#[test]
fn a_bare_number_from_before_the_document_needs_a_second_tie() {
    let plan = format!("{LABEL}- AC-1: Overdue books are fined\n");
    for (comment, proof) in [
        ("AC-1: the logo is blue", "none"),
        ("AC-1: an overdue book costs money", "linked"),
        ("docs/fines.md AC-1", "linked"),
    ] {
        let repo = Repo::with(&[("test_a.py", &test_with(comment))]);
        repo.commit(&[("docs/fines.md", &plan)]);
        assert_eq!(repo.criteria("proof"), [proof], "{comment}");
        assert_eq!(repo.rules() == ["ambiguous-mention"], proof == "none");
    }
    let repo = Repo::with(&[("docs/old.md", &plan), ("test_a.py", &test_with("AC-1"))]);
    assert_eq!(repo.criteria("proof"), ["linked"]);
    repo.commit(&[("docs/old.md", "# Moved\n"), ("docs/fines.md", &plan)]);
    assert_eq!(repo.criteria("proof"), ["linked"]);
}

// EC-ID-3
#[test]
fn a_listed_requirement_that_nothing_declares_is_a_finding() {
    let repo = Repo::with(&[
        (
            ".planning/REQUIREMENTS.md",
            "## v1 Requirements\n\n- [ ] **FINE-01**: Fines accrue.\n",
        ),
        (
            ".planning/ROADMAP.md",
            "## Phases\n\n### Phase 1: Fines\n**Requirements**: FINE-01, FINE-02, PAY-01\n",
        ),
    ]);
    assert_eq!(
        repo.findings("rule line message"),
        [
            "unknown-id 4 phase 1 lists FINE-02, which no document declares",
            "unknown-id 4 phase 1 lists PAY-01, which no document declares",
        ]
    );
}

// EC-ID-3
#[test]
fn a_change_may_modify_only_what_is_in_force_added_or_renamed() {
    let group = |kind: &str, title: &str| {
        format!("## {kind} Requirements\n### Requirement: {title}\nIt SHALL be so.\n\n")
    };
    let delta = "openspec/changes/raise/specs/fines/spec.md";
    let repo = Repo::with(&[
        ("openspec/specs/fines/spec.md", &group("", "Accrue")),
        (
            "openspec/changes/cap/specs/fines/spec.md",
            &group("ADDED", "Cap"),
        ),
    ]);
    let renamed = "## RENAMED Requirements\n- FROM: `### Requirement: Accrue`\n\
                   - TO: `### Requirement: Grow`\n\n";
    for (above, title, findings) in [
        ("", "Accrue", 0),
        ("", "Cap", 0),
        (renamed, "Grow", 0),
        ("", "Grow", 1),
    ] {
        repo.commit(&[(delta, &format!("{above}{}", group("MODIFIED", title)))]);
        let found = repo.rules().into_iter().filter(|it| it == "malformed-spec");
        assert_eq!(found.count(), findings, "{above}{title}");
    }
}

// EC-ID-4
#[test]
fn a_scenario_stays_whole_under_its_id() {
    let repo = labelled("- **GIVEN** a loan\n- **WHEN** it is late\n- **THEN** it is fined\n");
    let text = repo.criteria("text");
    repo.exits(0, "ids");
    assert_eq!(repo.criteria("id"), ["EC-SPEC-1"]);
    assert_eq!(repo.criteria("text"), text);
}

// EC-ID-4
#[test]
fn ids_made_from_any_heading_are_read() {
    for heading in ["Q3 2026", "Week 3-4", "Sprint 2026-07", "Phase 二: fines"] {
        let text =
            format!("# Roadmap\n\n## {heading}\n- [ ] Lend\n- [ ] Fine\n\n## Later\n- [ ] Hold\n");
        let repo = Repo::with(&[("ROADMAP.md", &text)]);
        repo.exits(0, "ids");
        let ids = repo.criteria("id");
        assert!(ids[0].ends_with("-1") && ids[1].ends_with("-2"), "{ids:?}");
    }
}

// EC-ID-4
#[test]
fn a_document_whose_meaning_an_id_would_change_is_held_back() {
    let repo = labelled("- [ ] Lend\n");
    let text = format!("{LABEL}- ```\n  lend()\n  ```\n- Renew\n");
    repo.commit(&[("odd.md", &text)]);
    assert_has(
        &repo.exits(1, "ids").out,
        &["odd.md: held back: ", "spec.md: added 1 ID"],
    );
    assert_eq!(repo.read("odd.md"), text);
}

// EC-ID-5
#[test]
fn a_link_follows_the_words_and_leaves_what_ends_the_line() {
    let table = "| ID | Priority | Criterion | Status |\n|-|-|-|-|\n";
    for (before, after) in [
        (
            "| EC-1 | P1 | Lend | Open |",
            "| EC-1 | P1 | Lend. LINK | Open |",
        ),
        ("- [ ] EC-1 — Lend ^f00", "- [ ] EC-1 — Lend. LINK ^f00"),
        (
            "- [ ] EC-1 — Lend 📅 2026-07-01",
            "- [ ] EC-1 — Lend. LINK 📅 2026-07-01",
        ),
        (
            "- [ ] EC-1 — Sum\n  $$\n  x\n  $$",
            "- [ ] EC-1 — Sum\n  $$\n  x\n  $$\n\n  LINK",
        ),
    ] {
        let head = if before.starts_with('|') { table } else { "" };
        let repo = labelled(&format!("{head}{before}\n"));
        repo.exits(0, "link EC-1 test_a.py::test_a");
        let after = after.replace("LINK", "Proven by `test_a.py::test_a`.");
        assert_eq!(repo.read("spec.md"), format!("{LABEL}{head}{after}\n"));
    }
}

const PIECES: &[&str] = &[
    "- [ ] Books are lent\n",
    "- [x] Cards expire ^a1\n",
    "- [ ] EC-A-1 — Fines accrue:\n  - daily\n",
    "- Holds lapse\n",
    "  - [ ] A nested step\n",
    "- **GIVEN** a loan\n- **WHEN** it is late\n- **THEN** it is fined\n",
    "- **AND** a letter goes out\n",
    "- ```\n  lend()\n  ```\n",
    "1. ✅ Desks open\n",
    "\n| ID | Priority | Criterion |\n|-|-|-|\n| EC-B-1 | P0 | Shelves are counted |\n\n",
    "\n## Week 1-2\n\n",
    "\n## Phase 2 — Fines\n\n**Exit criteria**\n",
    "\nSome prose.\n\n",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 16,
        ..ProptestConfig::default()
    })]

    // EC-ID-6
    #[test]
    fn a_writer_keeps_the_criteria_and_a_second_run_changes_nothing(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 1..8),
    ) {
        let repo = labelled(&pieces.concat());
        let lines = repo.criteria("line");
        let link = format!("link spec.md:{} test_a.py::test_a", lines.first().map_or("1", String::as_str));
        for writer in ["ids", &link, "fix"] {
            repo.run(writer);
            let once = repo.read("spec.md");
            repo.run(writer);
            prop_assert_eq!(&repo.read("spec.md"), &once, "{}", writer);
            prop_assert_eq!(repo.criteria("line").len(), lines.len(), "{}", writer);
        }
    }
}

#[test]
fn a_bare_number_in_source_that_names_another_spec_is_no_orphan() {
    let spec = |id: &str| format!("## Acceptance criteria\n\n- [ ] {id}: It holds\n");
    let note = "# See specs/fines.md.\n# The desk also lends, as AC-7 asks.\n";
    let repo = Repo::with(&[
        ("specs/fines.md", &spec("AC-1")),
        ("specs/loans.md", &spec("AC-7")),
        ("desk.py", &format!("{note}def lend():\n    return 1\n")),
    ]);
    assert_eq!(repo.rules(), [""; 0]);
    repo.write(
        "test_desk.py",
        format!("{note}def test_lend():\n    assert lend()\n"),
    );
    assert_eq!(repo.findings("rule path"), ["orphan-mention test_desk.py"]);
}

// EC-ID-1
#[test]
fn a_prefix_may_have_a_digit() {
    let repo = labelled("- T3-001: a\n- T3-002: b\n- T3-003: c\n");
    for (name, linked) in [
        ("test_t3_002_lends", vec!["T3-002"]),
        ("test_T3_003", vec!["T3-003"]),
        ("test_t_3002", vec![]),
        ("test_part3_002", vec![]),
    ] {
        repo.write("test_a.py", format!("def {name}():\n    assert lend(1)\n"));
        let mut criteria = repo.criteria("id proof");
        criteria.retain(|it| it.ends_with(" linked"));
        let ids: Vec<_> = criteria.iter().map(|it| &it[..6]).collect();
        assert_eq!(ids, linked, "{name}");
    }
    let hidden = Repo::with(&[("notes.md", "```\n- [ ] T3-004 Lends\n")]);
    assert_has(&hidden.run("check").out, &["this fence is never closed"]);
}
