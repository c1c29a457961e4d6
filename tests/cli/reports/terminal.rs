//! What `status`, `audit` and `check` put first, and how much room they take.

use crate::support::samples::{citing, phase, spec, sync};
use crate::support::{Repo, assert_has, rows};

const TEST: &str = "def test_lend():\n    # EC-A-1\n    assert lend(1)\n";

// EC-SCREEN-1
#[test]
fn work_under_way_leads_status_and_next() {
    let plan = phase(1, "BASE", "(none)", &["[ ] EC-BASE-1 — Stores."])
        + &phase(2, "TOP", "BASE", &["[ ] EC-TOP-1 — Lists."]);
    let begun = "## Phase 3: Fines\n\n### Exit criteria\n- [x] Charges\n- [ ] Caps\n";
    let repo = Repo::with(&[("specs/a.md", &plan), ("specs/b.md", begun)]);
    let status = repo.exits(0, "status").out;
    assert!(
        status.starts_with("Under way: 1 phase\n  Phase 3: Fines"),
        "{status}"
    );
    let parts = [
        "Can start: 1 phase\n  BASE",
        "waits for BASE",
        "Ticked only 1 · Open 3",
    ];
    assert_has(&status, &parts);
    let steps = rows(&repo.json("next --all")["next"], "phase stage");
    assert_eq!(steps, ["3 under_way", "BASE can_start"]);
}

// EC-SCREEN-1
#[test]
fn tasks_tell_the_stage_of_a_spec_that_has_no_boxes() {
    let (spec, tasks) = ("specs/001-holds/spec.md", "specs/001-holds/tasks.md");
    let repo = Repo::with(&[(
        spec,
        "# Holds\n\n- **FR-001**: The desk MUST hold a book.\n",
    )]);
    assert_has(&repo.exits(0, "status").out, &["No marks: 1 document"]);
    for (first, second, stage) in [
        (' ', ' ', "Can start"),
        ('x', ' ', "Under way"),
        ('x', 'x', "Finished"),
    ] {
        repo.write(
            tasks,
            format!("- [{first}] T001 Store\n- [{second}] T002 List\n"),
        );
        assert_has(
            &repo.exits(0, "status").out,
            &[&format!("{stage}: 1 document")],
        );
    }
}

// EC-SCREEN-2
#[test]
fn many_roadmaps_fit_sixty_lines_and_all_shows_the_rest() {
    let repo = Repo::empty();
    for n in 1..=40 {
        let (done, open) = (
            format!("[x] EC-A{n}-1 — Lends."),
            format!("[ ] EC-A{n}-2 — Renews."),
        );
        let later = format!("[ ] EC-B{n}-1 — Holds.");
        let text = phase(1, &format!("A{n}"), "(none)", &[&done, &open])
            + &phase(2, &format!("B{n}"), &format!("A{n}"), &[&later]);
        repo.write(&format!("specs/v{n}.md"), text);
    }
    for (command, last) in [
        ("status", "B40"),
        ("audit", "EC-B40-1"),
        ("check", "EC-A40-1"),
    ] {
        let out = repo.run(command).out;
        assert!(out.lines().count() <= 60 && !out.contains(last), "{out}");
        assert!(out.lines().last().unwrap().starts_with("Next: "), "{out}");
        assert_has(&repo.run(&format!("{command} --all")).out, &[last]);
    }
}

// EC-SCREEN-2
#[test]
fn findings_that_do_not_fit_in_full_get_a_line_each() {
    let items: Vec<String> = (1..=12).map(|n| format!("[x] EC-A-{n} — Lends.")).collect();
    let items: Vec<&str> = items.iter().map(String::as_str).collect();
    let out = Repo::with(&[("specs/v1.md", &spec(&items))])
        .exits(1, "check")
        .out;
    assert!(out.lines().count() <= 60, "{out}");
    assert_eq!(out.matches("error[unproven-done]").count(), 12, "{out}");
}

// EC-SCREEN-3
#[test]
fn one_line_of_a_test_gets_one_warning() {
    let test = format!("import pytest\n\n@pytest.mark.skip\n{TEST}");
    let repo = Repo::with(&[
        ("specs/v1.md", &spec(&["[ ] EC-A-1 — Lends."])),
        ("test_a.py", &test),
    ]);
    assert_eq!(repo.rules().len(), 2);
    let out = repo.run("check").out;
    assert_eq!(out.matches("--> test_a.py").count(), 1, "{out}");
    assert_has(&out, &["[skipped-proof]", "[untracked-skip]"]);
}

// EC-SCREEN-4
#[test]
fn check_names_the_finished_document_that_it_passed_over() {
    let repo = citing("It is sent at `sync.py:8`.\n");
    repo.commit(&[("archive/old.md", "It was sent at `sync.py:8`.\n")]);
    let parts = [
        "not checked in 1 finished document: archive/old.md (it is in an archive folder)",
        "`roadmap check archive/old.md`",
    ];
    assert_has(&repo.run("check").out, &parts);
    assert!(
        !repo
            .run("check archive/old.md")
            .out
            .contains("finished document")
    );
}

// EC-SCREEN-5
#[test]
fn the_statement_says_what_was_audited() {
    let repo = Repo::with(&[
        ("specs/v1.md", &spec(&["[x] EC-A-1 — Lends."])),
        ("test_a.py", TEST),
    ]);
    let commit = repo.git("rev-parse HEAD");
    let clean = repo.exits(0, "audit --format markdown").out;
    assert_has(
        &clean,
        &[
            commit.trim(),
            "with no uncommitted edits",
            "Nothing was run",
        ],
    );

    repo.replace("test_a.py", "lend(1)", "lend(2)");
    let case = r#"<testsuite><testcase classname="test_a" name="test_lend"/></testsuite>"#;
    repo.write("r.xml", case);
    let edited = repo.exits(0, "audit --results r.xml --format markdown").out;
    let parts = [
        "**with uncommitted edits** to test",
        "not in the commit: r.xml",
        "Tests were run",
    ];
    assert_has(&edited, &parts);
}

// EC-SCREEN-6
#[test]
fn the_comment_agrees_with_a_check_that_allows_what_is_fixable() {
    let repo = citing("It is sent at `sync.py:8`.\n");
    repo.commit(&[("src/sync.py", &sync(3))]);
    repo.exits(0, "check --allow-fixable --since HEAD~1");
    assert_has(
        &repo.exits(0, "report --since HEAD~1").out,
        &["1 new error"],
    );
    let comment = repo.exits(0, "report --allow-fixable --since HEAD~1").out;
    assert!(
        comment.contains("warning") && !comment.contains("error"),
        "{comment}"
    );
}

// EC-SCREEN-7
#[test]
fn the_terminal_and_the_page_count_under_the_same_words() {
    let plan = "## Phase 1: Loans\n\n### Exit criteria\n\
                - [x] EC-A-1 — Lends.\n- [x] EC-A-2 — Renews.\n\
                - [ ] EC-A-3 — Charges.\n- [ ] EC-A-4 — Caps.\n- [ ] EC-A-5 — Forgives.\n";
    let task = "---\nid: task-1\ntitle: Recall\nstatus: Done\n---\n\n\
                ## Acceptance Criteria\n\n- [ ] #1 Recalls.\n";
    let fines = "def test_charge():\n    # EC-A-3\n    assert charge(1)\n";
    let repo = Repo::with(&[
        ("specs/a.md", plan),
        ("backlog/tasks/task-1 - Recall.md", task),
        ("tests/test_loans.py", TEST),
        ("tests/test_fines.py", fines),
    ]);
    let counts = "Has a test 1 · Ticked only 1 · Not ticked 1 · Left unticked 1 · Open 2";
    assert_has(&repo.exits(0, "status").out, &[counts]);
    assert_has(&repo.exits(1, "audit").out, &[counts]);

    let page = repo.exits(0, "report --format html").out;
    let tile = regex::Regex::new(r"#criteria.><b>(\d+)</b> <span>([^<]+)</span>").unwrap();
    let tiles = tile.captures_iter(&page);
    let tiles: Vec<_> = tiles.map(|it| format!("{} {}", &it[2], &it[1])).collect();
    assert_eq!(tiles.join(" · "), counts);
}
