//! Criteria, phases, plans and the configuration, and how a finding about them is shown.

use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

// EC-READ-1
#[test]
fn every_mark_is_a_claim() {
    let items = [
        "[x] EC-A-1 — a",
        "[X] EC-A-2 — b",
        "[ ] EC-A-3 — c",
        "[-] EC-A-4 — d",
        "[ ] ~~EC-A-5 — e~~",
        "[ ] f",
    ];
    assert_eq!(
        Repo::with(&[(SPEC, &spec(&items))]).criteria("id claim line"),
        [
            "EC-A-1 done 4",
            "EC-A-2 done 5",
            "EC-A-3 open 6",
            "EC-A-4 started 7",
            "EC-A-5 dropped 8",
            "open 9"
        ]
    );
}

// EC-READ-1
#[test]
fn an_id_declares_only_where_it_leads_the_item() {
    let text = "# Notes\n\n* [ ] **EC-A-1** — bold\n+ [ ] `EC-A-4a`: in code\n  - [ ] a step\n\n\
                1. [ ] EC-A-0 numbered\n\n- [ ] Do this after EC-A-9\n\n```\n\
                - [ ] EC-A-7 — fenced\n```\n\n\
                <!--\n- [ ] EC-A-8 — hidden\n-->\n";
    assert_eq!(
        Repo::with(&[("notes.md", text)]).criteria("id"),
        ["EC-A-1", "EC-A-4a", "EC-A-0"]
    );
}

// EC-READ-2
#[test]
fn phase_headings_and_labels_have_many_spellings() {
    let text = "## Phase Order\n\n## Phase 0: Base\n**Exit Criteria:**\n- [x] a\n\
                **Depends on:** (none)\n\n\
                ## Post-execution amendments\n\n\
                ## Phase 2.1 - Middle (MID, parallel after 0)\n### exit criteria\n- [ ] b\n\n\
                **DEPENDS ON**: Phase 0\n\n\
                ## Phase 3B – End\n**Exit criteria**\n- [ ] c\n**Depends on**\n\
                - MID merged (parallel with 0)\n";
    let repo = Repo::with(&[(SPEC, text)]);
    assert_eq!(
        repo.phases("id title depends_on"),
        ["0 Base []", "MID Middle [0]", "3B End [MID]"]
    );
    assert_eq!(repo.criteria("phase text"), ["0 a", "MID b", "3B c"]);
}

// EC-READ-3
#[test]
fn a_closed_roadmap_is_frozen_and_raises_nothing() {
    for opening in [
        "> # DELIVERED — CLOSED\n\n",
        "> **STATUS: CLOSED in May**\n\n",
        "---\nstatus: superseded\n---\n",
    ] {
        let repo = Repo::with(&[(
            SPEC,
            &format!("{opening}{}", spec(&["[x] EC-A-1 — Unproven."])),
        )]);
        assert_eq!(repo.criteria("frozen"), ["true"], "{opening}");
        assert_eq!(repo.rules(), NONE);
        assert_has(&repo.exits(1, "check specs/v1.md").out, &["unproven-done"]);
    }
}

// EC-READ-3
#[test]
fn a_closed_roadmap_s_tests_count_when_it_is_named_or_a_live_criterion_rests_on_it() {
    let closed = format!(
        "---\nstatus: superseded\n---\n{}",
        spec(&["[x] EC-A-1 — a", "[x] EC-A-2 — b"])
    );
    let tests = "# EC-A-1\ndef test_it():\n    assert up()\n";
    let repo = Repo::with(&[(SPEC, &closed), ("test_it.py", tests)]);
    let named = repo.json("check specs/v1.md");
    assert_eq!(rows(&named["findings"], "rule line"), ["unproven-done 8"]);

    let resting = [
        "[x] EC-B-1 — Proven by EC-A-1.",
        "[x] EC-B-2 — Proven by EC-A-2.",
    ];
    repo.commit(&[("specs/v2.md", &phase(1, "B", "(none)", &resting))]);
    assert_eq!(
        repo.findings("rule path line"),
        ["unproven-done specs/v2.md 5"]
    );
}

// EC-READ-4
#[test]
fn a_plan_answers_its_own_roadmap_and_declares_nothing() {
    let plan = "---\nphase: A\nroadmap: specs/v2.md\n---\n## Acceptance Criteria\n\
                - [x] EC-A-1, EC-A-2 — proven by `pytest tests/test_\n      up.py -k\n      \
                retry`\n- [ ] Lint passes\n";
    let roadmap = spec(&["[ ] EC-A-1 — a", "[ ] EC-A-2 — b"]);
    let tests = "def test_retry():\n    assert up()\n\ndef test_other():\n    assert up()\n";
    let repo = Repo::with(&[
        (SPEC, &roadmap),
        ("specs/v2.md", &roadmap),
        ("plans/a.md", plan),
        ("tests/test_up.py", tests),
    ]);
    assert_eq!(repo.tests(), ["", "", "test_retry", "test_retry"]);
    assert_eq!(repo.criteria("claim"), ["open"; 4]);

    // With no phase named, its items say whose plan it is.
    repo.replace("plans/a.md", "phase: A\n", "");
    assert_has(&repo.exits(0, "show specs/v2.md#A").out, &["plans/a.md"]);
    let other = repo.exits(0, &format!("show {SPEC}#A")).out;
    assert!(!other.contains("plans/a.md"), "{other}");
}

// EC-READ-5
#[test]
fn faults_in_ids_and_plans_are_found() {
    let roadmap = spec(&[
        "[ ] EC-A-1 — a",
        "[ ] EC-A-1 — b",
        "[ ] EC-B-2 — c",
        "[ ] no ID",
        "[ ] EC-A-3 — d",
    ]);
    let plan = "- [ ] EC-A-1, EC-B-2, EC-A-33 — proven by review\n";
    let repo = Repo::with(&[(SPEC, &roadmap), ("plans/phase-plan-v1-a.md", plan)]);
    let found = repo.findings("rule line");
    for expected in [
        "unknown-id 1",
        "duplicate-id 5",
        "id-phase-mismatch 6",
        "missing-id 7",
        "unplanned-criterion 8",
    ] {
        assert!(
            found.contains(&expected.to_owned()),
            "{expected} is not in {found:?}"
        );
    }
    assert_has(
        &repo.run("check").out,
        &["the nearest is EC-A-3", "first declared here"],
    );
}

// EC-READ-6
#[test]
fn a_colour_code_that_hides_a_line_shuts_the_audit_unless_it_is_in_a_fence() {
    let roadmap = spec(&["[x] EC-A-1 — It works."]);
    let test = "# EC-A-1\ndef test_it():\n    assert run() == 1\n";
    let repo = Repo::with(&[("tests/test_a.py", test)]);
    for line in [
        "| EC-A-2 | Later. | Open |",
        "- [ ] EC-A-2 — Later.",
        "### Phase 2 — Later",
    ] {
        let coloured = format!("\x1b[32m{line}\x1b[0m");
        repo.write(SPEC, format!("{roadmap}\n{coloured}\n"));
        assert_has(&repo.exits(1, "check --strict").out, &["colour code"]);
        repo.exits(1, "audit");
        repo.write(SPEC, format!("{roadmap}\n```\n{coloured}\n```\n"));
        repo.exits(0, "audit");
    }
}

// EC-READ-6
#[test]
fn a_malformed_document_gives_its_line_and_hides_nothing_else() {
    let repo = Repo::with(&[
        ("specs/box.md", "# Box\n\n-[x] EC-B-1 — no space\n"),
        (
            "specs/conflict.md",
            "- [ ] EC-C-1 — a\n\n<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n",
        ),
        (
            "specs/fence.md",
            "# Fence\n\n```\n- [ ] EC-F-1 — swallowed\n",
        ),
        (SPEC, &spec(&["[x] EC-A-1 — Unproven."])),
    ]);
    assert_eq!(
        repo.findings("path line rule"),
        [
            "specs/box.md 3 malformed-spec",
            "specs/conflict.md 3 malformed-spec",
            "specs/fence.md 3 malformed-spec",
            "specs/v1.md 4 unproven-done"
        ]
    );
}

// EC-READ-7
#[test]
fn nothing_to_check_is_not_a_pass() {
    let repo = Repo::with(&[("README.md", "# Hello\n\n- [ ] Buy milk\n")]);
    assert_has(
        &repo.exits(2, "check").err,
        &["nothing to check", "roadmap init"],
    );
}

// EC-READ-8
#[test]
fn the_configuration_chooses_documents_prefixes_and_severities() {
    let repo = Repo::with(&[
        (
            "roadmap.yaml",
            "specs: [\"docs/**\"]\nexclude: [docs/old]\nids: [REQ]\n\
             rules: {unproven-done: warning}\n",
        ),
        ("docs/a.md", "- [x] REQ-1 — read\n"),
        ("docs/old/b.md", "- [x] REQ-2 — excluded\n"),
        ("c.md", "- [x] REQ-3 — not listed\n"),
    ]);
    assert_eq!(repo.findings("path severity"), ["docs/a.md warning"]);
    repo.exits(0, "check");
    repo.exits(1, "check --strict");
}

// EC-READ-8
#[test]
fn a_slip_in_the_configuration_names_its_line_and_the_nearest_word() {
    for (settings, expected) in [
        ("ids: [EC]\nexlude: []\n", ["roadmap.yaml:2", "`exclude`"]),
        (
            "rules:\n  moved-rf: off\n",
            ["roadmap.yaml:2", "`moved-ref`"],
        ),
        (
            "rules:\n  moved-ref: warn\n",
            ["roadmap.yaml:2", "`warning`"],
        ),
        (
            "waivers:\n  - {criterion: EC-A-1, reason: Later}\n",
            ["roadmap.yaml:2", "`issue` or `evidence`"],
        ),
    ] {
        let repo = Repo::with(&[
            ("roadmap.yaml", settings),
            (SPEC, &spec(&["[ ] EC-A-1 — a"])),
        ]);
        assert_has(&repo.exits(2, "check").err, &expected);
    }
}

// EC-READ-8
#[test]
fn another_tools_roadmap_yaml_is_left_to_it() {
    let foreign = "epics:\n  - {name: Search, owner: web}\n";
    let repo = Repo::with(&[
        ("roadmap.yaml", foreign),
        (SPEC, &spec(&["[x] EC-A-1 — a"])),
    ]);
    assert_has(
        &repo.exits(1, "check").err,
        &["settings go in .roadmap.yaml"],
    );
    repo.write(".roadmap.yaml", "rules: {unproven-done: off}\n");
    repo.exits(0, "check");
}

// EC-READ-9
#[test]
fn a_finding_shows_its_place_and_the_summary_says_what_to_do() {
    let repo = citing("Uploads are retried (`upload`, `sync.py:8`).\n");
    let written_against = repo.git("rev-parse --short=7 HEAD");
    repo.commit(&[("src/sync.py", &sync(5))]);
    let expected = "\
error[moved-ref]: the code cited as sync.py:8 moved 5 lines down
 --> notes.md:1:33
  |
1 | Uploads are retried (`upload`, `sync.py:8`).
  |                                 ^^^^^^^^^ now src/sync.py:13
  |
  = note: written against COMMIT (the commit that brought it), where it was `def upload(job):`
  = note: evidence: `upload` was defined there
  = note: line 8 is now `if not parsed:`
  = help: `roadmap fix` repairs this

No criterion was found, so only citations were checked.
Checked 0 criteria and 1 citation in 1 file: 1 error, 1 fixable.
Next: `roadmap fix` repairs 1 citation.
";
    assert_eq!(
        repo.exits(1, "check").out,
        expected.replace("COMMIT", written_against.trim())
    );
}

// EC-READ-9
#[test]
fn many_findings_are_grouped_until_all_are_asked_for() {
    let items: String = (1..=20)
        .map(|number| format!("- [x] EC-A-{number} — a\n"))
        .collect();
    let repo = Repo::with(&[(SPEC, &items)]);
    let shown = |arguments| {
        repo.exits(1, arguments)
            .out
            .matches("error[unproven-done]")
            .count()
    };
    assert_eq!(shown("check"), 3);
    assert_eq!(shown("check --all"), 20);
    assert_has(
        &repo.run("check").out,
        &[
            "and 17 more;",
            "20  error  unproven-done",
            "`roadmap suggest` finds",
        ],
    );
}

// EC-READ-10
#[test]
fn commands_work_from_any_folder() {
    let repo = project();
    assert_eq!(repo.run("-C src status"), repo.run("status"));
    assert_eq!(
        rows(&repo.json("-C specs check v1.md")["findings"], "path"),
        [SPEC, SPEC]
    );
    assert_has(
        &repo.exits(2, "check specs/v11.md").err,
        &["did you mean specs/v1.md"],
    );
}

// EC-READ-1
#[test]
fn an_item_is_dropped_however_it_is_struck() {
    let items = [
        "~~[x] EC-A-1 — a~~",
        "[ ] ~~**EC-A-2** — a~~\n  ~~b~~",
        "[ ] EC-A-3 — ~~a~~ b",
    ];
    assert_eq!(
        Repo::with(&[(SPEC, &spec(&items))]).criteria("claim"),
        ["dropped", "dropped", "open"]
    );
}

// EC-READ-3
#[test]
fn words_that_only_resemble_a_closing_freeze_nothing() {
    let text = "- [ ] EC-A-1 — a\n";
    let repo = Repo::with(&[
        ("a.md", &format!("> **Closed beta** users only.\n\n{text}")),
        ("changelog-policy.md", text),
    ]);
    assert_eq!(repo.criteria("frozen"), ["false"; 2]);
}

// EC-FILES-1
#[test]
fn settings_are_read_in_any_letter_case() {
    let repo = Repo::with(&[
        ("roadmap.yaml", "Rules:\n  Unproven-Done: WARNING\n"),
        (SPEC, &spec(&["[x] EC-A-1 — a"])),
    ]);
    assert_eq!(repo.findings("severity"), ["warning"]);
}

#[test]
fn an_hourglass_beside_ticks_is_open_work() {
    let readme = "# Desk\n\n## Roadmap\n\n- ✅ Cards\n- ✅ Loans\n\n**Ideas:**\n- ⏳ Fines\n";
    let repo = Repo::with(&[("README.md", readme)]);
    assert_eq!(repo.criteria("claim"), ["done", "done", "open"]);
}

#[test]
fn a_status_word_is_an_alias_where_the_document_uses_it_as_one() {
    let sweeps = phase(1, "COMPLETE", "(none)", &["[ ] EC-COMPLETE-1 — a"]);
    let release = phase(2, "SHIP", "COMPLETE", &["[ ] EC-SHIP-1 — b"]);
    let repo = Repo::with(&[(SPEC, &(sweeps + &release))]);
    assert_eq!(repo.phases("id state"), ["COMPLETE ready", "SHIP blocked"]);
}

#[test]
fn a_completed_list_is_closed_and_its_open_boxes_are_said_to_be_left_out() {
    let list = |status: &str| {
        format!("---\nstatus: {status}\n---\n## Acceptance criteria\n\n- [ ] Holds expire\n")
    };
    let repo = Repo::with(&[("a.md", &list("completed")), ("b.md", &list("done"))]);
    assert_eq!(repo.criteria("doc frozen"), ["a.md true", "b.md false"]);
    assert_eq!(
        rows(&repo.json("status")["left_out"], "doc open"),
        ["a.md 1"]
    );
}

#[test]
fn a_criterion_whose_number_is_used_twice_is_not_told_that_it_has_none() {
    let items = ["[ ] EC-A-1 — a", "[ ] AC-1: b", "[ ] AC-1: c", "[ ] d"];
    let repo = Repo::with(&[(SPEC, &spec(&items))]);
    let missing = repo.findings("rule").into_iter();
    assert_eq!(missing.filter(|rule| rule == "missing-id").count(), 1);
}
