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
