//! Plain roadmaps and product requirements, which follow no tool's format.

use crate::support::Repo;

// EC-PLAIN-1
#[test]
fn boxes_are_criteria_and_their_headings_are_phases() {
    let roadmap = "# Roadmap\n\n## Legend\n- [x] Finished\n\n\
        ## v0.2 — Loans ✅\n### Desk\n- [x] Cards expire\n### Web\n- [x] Loans show\n\n\
        ## Phase 3: Fines\n**Depends on:** v0.2\n- [ ] A daily job\n  - [ ] Holidays\n\n\
        ## Later\n### Web UI\nDepends on: Phase 3\n#### Tasks\n- [ ] Themes\n\
        ## Ideas\n### Web UI\n- [ ] Maps\n## M4 laptops\n";
    for text in [roadmap.to_owned(), roadmap.replace('\n', "\r\n")] {
        let repo = Repo::with(&[("docs/Product-Roadmap.md", &text)]);
        assert_eq!(
            repo.criteria("claim"),
            ["done", "done", "open", "open", "open"]
        );
        assert_eq!(
            repo.phases("id state"),
            ["v0.2 done", "3 ready", "web-ui blocked", "web-ui-2 ready"]
        );
        assert_eq!(repo.rules(), ["unlinked-document"]);
        repo.exits(0, "check");
        repo.exits(1, "audit");
    }
}

// EC-PLAIN-2
#[test]
fn a_table_gives_states_and_dependencies() {
    let repo = Repo::with(&[(
        "ROADMAP.md",
        "| Phase | Theme | Depends on | Status |\n|-|-|-|-|\n| 1 | Cards | — | ✅ Done |\n\
         | 2 | Loans | 1 | Complete |\n| 3 | Fines | 2 | Planned |\n| 4 | Holds | | 🚧 |\n\n\
         | Feature | Phase | Status |\n|-|-|-|\n| Maps | 9 | Done |\n\n\
         ## Phase 2 — Loans\n- [ ] Books are lent\n",
    )]);
    assert_eq!(
        repo.phases("id state"),
        ["1 done", "2 ready", "3 blocked", "4 active"]
    );
    assert_eq!(repo.rules(), ["status-conflict"]);
    repo.replace("ROADMAP.md", "Complete", "Planned");
    assert!(repo.rules().is_empty());
    repo.replace("ROADMAP.md", "— Loans", "— Loans (done)");
    assert_eq!(repo.rules(), ["status-conflict", "status-conflict"]);
    let messages = [
        "Phase 2 is open here, and done on line 12",
        "Phase 2 is called done, and has 1 open item",
    ];
    assert_eq!(repo.findings("message"), messages);
}

#[test]
fn a_status_word_is_an_alias_only_where_it_is_used_as_one() {
    for (rest, alias) in [
        ("## Phase 2 — Fines\n**Depends on:** COMPLETE\n", "COMPLETE"),
        (
            "- [x] EC-COMPLETE-1 — Ends\n## Phase 2 — Fines\n",
            "COMPLETE",
        ),
        ("## Phase 2 — Fines\nSee `A-COMPLETE-LIST`.\n", "1"),
    ] {
        let plan = format!("## Phase 1 — Cards (COMPLETE)\n- [x] Issue\n{rest}- [ ] Charge\n");
        let repo = Repo::with(&[("ROADMAP.md", &plan)]);
        assert_eq!(repo.phases("id"), [alias, "2"], "{rest}");
    }
}

// EC-PLAIN-3
#[test]
fn a_phased_roadmap_and_other_files_keep_their_loose_boxes_unread() {
    let boxes = "## v1\n- [ ] Buy milk\n";
    let repo = Repo::with(&[
        (
            "ROADMAP.md",
            "## Phase 1 — Loans (LOAN)\n**Tasks**\n- [ ] Draw it\n\n\
             **Exit criteria**\n- [x] EC-LOAN-1 — Books are lent\n",
        ),
        ("TODO.md", boxes),
        (
            "chores.md",
            "## Home\n- [x] Sweep\n## Shop\n- [ ] Buy milk\n",
        ),
        ("how-we-put-the-roadmap-on-the-site.md", boxes),
        ("ROADMAP.de.md", boxes),
    ]);
    assert_eq!(repo.criteria("id"), ["EC-LOAN-1"]);
    assert_eq!(repo.rules(), ["unproven-done"]);
}

// EC-PLAIN-1
#[test]
fn phases_are_named_and_joined_as_in_any_document() {
    for roadmap in [
        "## Milestone 1: Cards (A)\n- [ ] a\n## Milestone 2: Loans (B)\n\
         **Requires:** Milestone 1, Python 3\n- [ ] b\n",
        "# Roadmap\n- **Phase 1: Cards (A)**\n  - [ ] a\n\
         - **Phase 2: Loans (B)**\n  - **Depends on:** A\n  - [ ] b\n",
    ] {
        let repo = Repo::with(&[("ROADMAP.md", roadmap)]);
        assert_eq!(repo.phases("id state"), ["A ready", "B blocked"]);
        assert_eq!(repo.criteria("phase"), ["A", "B"]);
    }
}

// EC-PLAIN-1
#[test]
fn numbering_a_plain_roadmap_keeps_its_phases_and_criteria() {
    let roadmap = "## Phase 1 — Cards\n- [ ] a\n## v0.3 — Fines\n- [ ] b\n\
                   ## Später\n- [ ] c\n## 将来\n- [ ] d\n";
    let repo = Repo::with(&[("ROADMAP.md", roadmap)]);
    let phases = repo.criteria("phase");
    repo.exits(0, "ids");
    assert_eq!(repo.criteria("phase"), phases);
    assert_eq!(repo.criteria("text"), ["a", "b", "c", "d"]);
    repo.exits(0, "check --strict");
}

fn story(heading: &str, items: &str) -> String {
    format!("### {heading}\n\n**Acceptance Criteria:**\n{items}\n\n")
}

fn group(title: &str, tests: &[&str]) -> String {
    let mut source = format!("describe('{title}', () => {{\n");
    for test in tests {
        source += &format!("  it('{test}', () => {{ expect(run()).toBe(1); }});\n");
    }
    source + "});\n"
}

// EC-PRD-1
#[test]
fn a_test_that_names_a_story_links_each_of_its_criteria() {
    let prd = story("US-001: Lend", "- [x] It is lent\n- [ ] It is listed")
        + &story(
            "US-002: Renew\n**Depends on:** US-001 (as US-009 did)",
            "- [ ] It moves",
        );
    let tests = group("US-001: Lend", &["lends"]) + &group("US-777", &["is elsewhere"]);
    let log = "### US-001: Lend\nAcceptance is next.\n- [x] Wrote a test\n";
    let repo = Repo::with(&[
        ("docs/PRD.md", &prd),
        ("progress.md", log),
        ("a.test.js", &tests),
    ]);
    assert_eq!(repo.phases("id state"), ["US-001 active", "US-002 blocked"]);
    assert_eq!(repo.criteria("proof"), ["linked", "linked", "none"]);
    assert!(repo.rules().is_empty());
    repo.replace("docs/PRD.md", "** US-001", "** US-003");
    assert_eq!(
        repo.findings("rule severity"),
        ["unclear-dependency warning"]
    );
}

// EC-PRD-2
#[test]
fn a_test_that_names_one_criterion_of_a_story_links_only_that() {
    for mark in ["[ ] ", ""] {
        let items = format!("- {mark}AC-1: First\n- {mark}AC-2: Second");
        let repo = Repo::with(&[
            (
                "prd.md",
                &(story("US-1: Lend", &items) + &story("US-2: Renew", &items)),
            ),
            ("a.test.js", &group("US-2", &["AC-2 holds", "AC-3 holds"])),
        ]);
        assert_eq!(repo.criteria("proof"), ["none", "none", "none", "linked"]);
        assert_eq!(repo.rules(), ["orphan-mention"]);
    }
}

// EC-PRD-3
#[test]
fn a_key_of_two_documents_is_told_apart_by_its_title() {
    let repo = Repo::with(&[
        ("prd-a.md", &story("US-001: Lend", "- [ ] It is lent")),
        ("prd-b.md", &story("US-001: Renew", "- [ ] It moves")),
        ("a.test.js", &group("US-001", &["works"])),
    ]);
    assert_eq!(repo.criteria("proof"), ["none", "none"]);
    assert_eq!(repo.rules(), ["ambiguous-mention"]);
    repo.replace("a.test.js", "US-001", "US-001: Renew");
    assert_eq!(repo.criteria("proof"), ["none", "linked"]);
}

// EC-PRD-4
#[test]
fn a_features_key_says_whose_id_is_meant() {
    let head = |key: &str| format!("/** Tests of {key}. */\nimport a from 'a';\n\n");
    let repo = Repo::with(&[
        (
            "features/PROJ-1-lend.md",
            "# PROJ-1: Lend\n## Status: Deployed\n## Acceptance Criteria\n\
             - [ ] AC-1: Lent\n- [ ] AC-2: Listed\n",
        ),
        (
            "features/PROJ-12-renew.md",
            "# PROJ-12: Renew\n## Dependencies\n- Requires: PROJ-1 (Lend) — as PROJ-9 does\n\
             - Node 20\n## Acceptance Criteria\n- [ ] Moves\n- [ ] Stops\n\
             ## Notes\nAC-1 and AC-2 were tried by hand.\n",
        ),
        (
            "a.test.js",
            &(head("PROJ-1") + &group("desk", &["AC-1b holds", "other"])),
        ),
        (
            "b.test.js",
            &(head("PROJ-12") + &group("desk", &["AC-2 holds"])),
        ),
    ]);
    assert_eq!(repo.criteria("proof"), ["linked", "none", "none", "linked"]);
    assert_eq!(repo.phases("id state"), ["PROJ-1 done", "PROJ-12 ready"]);
    assert_eq!(repo.phases("depends_on/0")[1], "PROJ-1");
    assert!(repo.rules().is_empty());
}
