//! Most tests here give three files the same test. Words cannot tell them apart, and path order
//! favours `test_a.py`, so only the signal under test can put `test_m.py` first.

use serde_json::Value;

use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

const TWIN: &str = "def test_stalled_upload_resumes():\n    assert resume(1) == 2\n";
const CLAIM: &str = "A stalled upload resumes where it stopped, within a minute.";
const SPEC: &str = "specs/v1.md";

fn with_two_twins() -> Repo {
    Repo::with(&[("tests/test_a.py", TWIN), ("tests/test_z.py", TWIN)])
}

fn with_three_twins() -> Repo {
    Repo::with(&[
        ("tests/test_a.py", TWIN),
        ("tests/test_m.py", TWIN),
        ("tests/test_z.py", TWIN),
    ])
}

fn spec_with(mark: char) -> String {
    spec(&[&format!("[{mark}] EC-A-1 — {CLAIM}")])
}

/// The candidates of the first criterion that needs any.
fn candidates(repo: &Repo) -> Value {
    repo.json("suggest")["suggestions"][0]["tests"].clone()
}

#[track_caller]
fn assert_m_is_first(repo: &Repo, reason: &str) {
    let first = &candidates(repo)[0];
    assert_eq!(first["path"], "tests/test_m.py", "{first}");
    assert_has(&first["reasons"].to_string(), &[reason]);
}

fn short_head(repo: &Repo) -> String {
    repo.git("rev-parse HEAD")[..7].to_owned()
}

fn commit_as(repo: &Repo, message: &str) {
    repo.git("add -A");
    repo.git(&format!("commit -qm '{message}'"));
}

// EC-RANK-1
#[test]
fn words_are_matched_by_their_stems_in_names_comments_and_bodies() {
    let tests = "def test_uploadResumesWhenStalled():\n    assert f()\n\n\n\
        # Expired tokens get renewed.\ndef test_second():\n    assert g()\n\n\n\
        def test_third():\n    assert purge_archives()\n";
    let criteria = spec(&[
        "[x] Stalling uploads resume.",
        "[x] Renewing an expired token works.",
        "[x] An archive is purged.",
    ]);
    let repo = Repo::with(&[("test_it.py", tests), (SPEC, &criteria)]);
    let suggestions = &repo.json("suggest")["suggestions"];
    assert_eq!(
        rows(suggestions, "tests/0/name tests/1/name"),
        ["test_uploadResumesWhenStalled", "test_second", "test_third"]
    );
    assert_has(
        &rows(suggestions, "tests/0/reasons/0")[2],
        &["its code or path has", "\"archive\"", "\"purged\""],
    );
}

// EC-RANK-1
#[test]
fn japanese_and_chinese_are_matched_without_spaces() {
    let tests = "def test_one():\n    \"\"\"在庫切れの注文は拒否される\"\"\"\n    assert f()\n\n\
        def test_two():\n    \"\"\"上传失败后自动重试\"\"\"\n    assert g()\n";
    let criteria = spec(&[
        "[x] 系统必须重试失败的上传",
        "[x] 在庫がなければ注文を拒否する",
    ]);
    let repo = Repo::with(&[("test_it.py", tests), (SPEC, &criteria)]);
    assert_eq!(
        rows(&repo.json("suggest")["suggestions"], "tests/0/name"),
        ["test_two", "test_one"]
    );
}

// EC-RANK-2
#[test]
fn a_test_that_uses_the_named_symbol_beats_one_with_its_words() {
    let repo = Repo::with(&[
        (
            "tests/test_a.py",
            "def test_it():\n    assert upload.resume()\n",
        ),
        (
            "tests/test_m.py",
            "def test_it():\n    assert ResumeUpload()\n",
        ),
        (SPEC, &spec(&["[x] `resume_upload` is quick."])),
    ]);
    assert_m_is_first(&repo, "it uses `resume_upload`");
}

// EC-RANK-3
#[test]
fn a_passage_that_cites_the_criterion_lends_its_words() {
    let repo = with_three_twins();
    repo.write(
        "tests/test_m.py",
        format!("# From the saved byte offset.\n{TWIN}"),
    );
    repo.write(SPEC, spec_with('x'));
    repo.write(
        "design.md",
        "## Offsets\n\nThe byte offset is saved. See EC-A-1.\n",
    );
    assert_m_is_first(&repo, "it has words of design.md:1, which cites it");
}

// EC-RANK-3
#[test]
fn a_passage_that_cites_the_criterion_lends_its_files_and_test_names() {
    let repo = with_three_twins();
    repo.write(SPEC, spec_with('x'));
    repo.write(
        "notes.md",
        "- The work for EC-A-1 is all in `src/m.py` now\n",
    );
    assert_m_is_first(&repo, "its file tests src/m.py, named by notes.md:1");

    repo.write("tests/test_m.py", TWIN.replace("resumes", "goes_on"));
    repo.write(
        "notes.md",
        "- We hope that `test_stalled_upload_goes_on` covers EC-A-1\n",
    );
    assert_m_is_first(
        &repo,
        "`test_stalled_upload_goes_on` is named by notes.md:1",
    );
}

// EC-RANK-3
#[test]
fn a_plan_item_that_restates_the_criterion_lends_its_files() {
    let repo = with_three_twins();
    repo.write(SPEC, spec_with('x'));
    repo.write(
        "plans/phase-plan-v1-a.md",
        "---\nphase: A\nroadmap: specs/v1.md\n---\n## Steps\n\
         - Tidy tests/test_a.py\n- Resume a stalled upload where it stopped: tests/test_m.py\n",
    );
    assert_m_is_first(&repo, "plans/phase-plan-v1-a.md:7, which restates it");
}

// EC-RANK-3
#[test]
fn the_files_that_a_phase_names_go_first() {
    let repo = with_three_twins();
    repo.write(SPEC, spec_with('x') + "**Key files**\n- tests/test_m.py\n");
    assert_m_is_first(&repo, "its file is named by its section");
}

// EC-RANK-4
#[test]
fn the_test_that_arrived_with_the_tick_goes_first_even_after_a_move() {
    let repo = Repo::with(&[("tests/test_z.py", TWIN)]);
    repo.commit(&[("tests/test_a.py", TWIN), (SPEC, &spec_with(' '))]);
    repo.commit(&[("old/test_m.py", TWIN), (SPEC, &spec_with('x'))]);
    let reason = format!("added in {}, which ticked it", short_head(&repo));
    repo.git("mv old/test_m.py tests/");
    commit_as(&repo, "Tidy");
    assert_m_is_first(&repo, &reason);
}

// EC-RANK-4
#[test]
fn the_test_that_arrived_with_the_spec_goes_first() {
    let repo = with_two_twins();
    repo.commit(&[("tests/test_m.py", TWIN), (SPEC, &spec_with(' '))]);
    assert_m_is_first(&repo, "which changed specs/v1.md");
}

// EC-RANK-4
#[test]
fn the_test_whose_commit_names_the_criterion_goes_first() {
    let repo = with_two_twins();
    repo.commit(&[(SPEC, &spec_with(' '))]);
    repo.write("tests/test_m.py", TWIN);
    commit_as(&repo, "Do the work\n\nThis is EC-A-1.");
    assert_m_is_first(&repo, "which names EC-A-1");
}

// EC-RANK-4
#[test]
fn a_shallow_clone_does_not_take_an_old_test_for_a_new_one() {
    let repo = with_two_twins();
    repo.commit(&[("tests/test_m.py", TWIN), (SPEC, &spec_with('x'))]);
    // The only change that the clone can see touches both files, and adds no test and no tick.
    repo.commit(&[
        ("tests/test_m.py", &format!("{TWIN}\n")),
        (SPEC, &(spec_with('x') + "Notes.\n")),
    ]);
    let found = candidates(&repo.cloned("--depth 2"));
    assert_eq!(rows(&found, "path").len(), 3);
    assert!(!found.to_string().contains("added in"), "{found}");
}

// EC-RANK-5
#[test]
fn the_file_of_a_neighbours_test_goes_first() {
    let repo = with_three_twins();
    let other = "\n\ndef test_other():\n    # EC-A-2\n    assert g()\n";
    repo.write("tests/test_m.py", format!("{TWIN}{other}"));
    repo.write(
        SPEC,
        spec(&[&format!("[x] {CLAIM}"), "[x] EC-A-2 — Quotas hold."]),
    );
    assert_m_is_first(&repo, "its file also fits the criteria around this one");
}

// EC-RANK-6
#[test]
fn a_skipped_or_empty_test_is_never_likely() {
    let repo = Repo::with(&[
        ("tests/test_a.py", &format!("@pytest.mark.skip\n{TWIN}")),
        (
            "tests/test_b.py",
            "def test_stalled_upload_resumes():\n    pass\n",
        ),
        ("tests/test_m.py", TWIN),
        (SPEC, &spec(&["[x] A stalled upload resumes."])),
    ]);
    let found = candidates(&repo);
    let mut confidences = rows(&found, "path confidence");
    assert_eq!(confidences.remove(0), "tests/test_m.py likely");
    confidences.sort();
    assert_eq!(
        confidences,
        ["tests/test_a.py possible", "tests/test_b.py possible"]
    );
    assert_has(
        &found.to_string(),
        &["but it is always skipped", "but it has no assertion"],
    );
}

// EC-RANK-6
#[test]
fn a_few_shared_words_are_only_possible_and_one_is_nothing() {
    let criteria = spec(&[
        "[x] A stalled upload is billed to its owner at half price.",
        "[x] Each upload is scanned for viruses overnight.",
    ]);
    let repo = Repo::with(&[("tests/test_a.py", TWIN), (SPEC, &criteria)]);
    let suggestions = &repo.json("suggest")["suggestions"];
    assert_eq!(rows(suggestions, "tests/0/confidence"), ["possible", ""]);
}

// EC-RANK-7
#[test]
fn a_result_depends_on_neither_the_question_nor_the_cache() {
    let repo = with_three_twins();
    let other = "\n\ndef test_quota_holds():\n    assert g()\n";
    let criteria = spec(&[
        &format!("[x] EC-A-1 — {CLAIM}"),
        "[x] EC-A-2 — Quotas hold.",
    ]);
    repo.commit(&[
        ("tests/test_m.py", &format!("{TWIN}{other}")),
        (SPEC, &criteria),
    ]);
    let among_all = candidates(&repo);
    // It is first because of its neighbour, which the narrower question leaves out.
    assert_eq!(among_all[0]["path"], "tests/test_m.py");
    for command in ["suggest EC-A-1", "suggest --no-cache"] {
        assert_eq!(repo.json(command)["suggestions"][0]["tests"], among_all);
    }
    repo.write("tests/test_m.py", other);
    assert_eq!(candidates(&repo)[0]["path"], "tests/test_a.py");
}

// EC-RANK-8
#[test]
fn a_large_repository_is_searched_around_the_document_and_where_it_points() {
    let fillers = |count: usize| -> String {
        let filler = |number| format!("def test_filler_{number}():\n    assert f()\n");
        (0..count).map(filler).collect()
    };
    let repo = Repo::with(&[
        ("north/tests/test_fillers.py", &fillers(500)),
        ("north/tests/test_a.py", TWIN),
        ("south/tests/test_m.py", TWIN),
    ]);
    repo.commit(&[("north/ROADMAP.md", &spec_with('x'))]);
    let has_far_twin =
        || rows(&candidates(&repo), "path").contains(&"south/tests/test_m.py".into());
    assert!(has_far_twin());

    repo.commit(&[("west/tests/test_fillers.py", &fillers(10_000))]);
    assert_eq!(candidates(&repo)[0]["path"], "north/tests/test_a.py");
    assert!(!has_far_twin());

    let note = "EC-A-1 is covered in `south/tests/test_m.py`.\n";
    repo.commit(&[("north/notes.md", note)]);
    assert!(has_far_twin());
}
