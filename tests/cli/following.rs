//! Citations that have a look-alike: in the code, or in another document.

use crate::support::Repo;
use crate::support::samples::*;

/// Two functions with the same ending. `edit` goes before it in both, and `gap` between them.
fn twins(edit: &str, gap: &str) -> String {
    let mut source = String::new();
    for name in ["import_csv", "import_json"] {
        source += &format!("def {name}(path):\n    rows = read_{name}(path)\n    tidy(rows)\n");
        source += edit;
        source += "    # Nothing is stored unchecked\n    check_rows(rows)\n    return rows\n\n\n";
        source += gap;
    }
    source
}

// EC-CITE-20
#[test]
fn a_line_stays_with_its_own_twin() {
    let repo = Repo::with(&[
        ("src/load.py", &twins("", "")),
        (
            "notes.md",
            "Rows are checked at load.py:5 and load.py:13.\n",
        ),
    ]);
    let edited = twins("    sort(rows)\n", "register()\n\n\n");
    repo.commit(&[("src/load.py", &edited)]);
    assert_eq!(repo.refs(), ["moved src/load.py 6", "moved src/load.py 18"]);
}

// EC-CITE-20
#[test]
fn a_deleted_line_is_gone_though_its_look_alike_was_edited() {
    let old = "@route('/loans', plain_text)\ndef list_loans():\n    return loans()\n\n\n";
    let kept = "@route('/loans')\ndef export_loans():\n    return export()\n";
    let repo = Repo::with(&[
        ("src/web.py", &format!("{}{old}{kept}", sync(0))),
        ("notes.md", "Drop web.py:22.\n\nGuard web.py:27.\n"),
    ]);
    let guarded = kept.replace("')", "', staff_only)");
    repo.commit(&[("src/web.py", &format!("{}{guarded}", sync(0)))]);
    let verdicts = crate::support::rows(&repo.json("refs")["refs"], "verdict");
    assert_eq!(verdicts, ["gone", "changed"]);
}

// EC-CITE-21
#[test]
fn a_copy_means_what_its_original_meant() {
    let repo = citing("These read the job twice: sync.py:9 and sync.py:16.\n");
    repo.commit(&[("src/sync.py", &sync(2))]);
    repo.commit(&[("plan.md", "Speed up sync.py:9 and sync.py:16.\n")]);
    repo.commit(&[("src/sync.py", &sync(6))]);
    let places = crate::support::rows(&repo.json("refs")["refs"], "now/start");
    assert_eq!(places, ["15", "22", "15", "22"]);
}

// EC-CITE-21
#[test]
fn one_line_that_two_documents_happen_to_cite_is_no_copy() {
    let repo = citing("The job is read twice at sync.py:9.\n");
    repo.commit(&[("src/sync.py", &sync(4))]);
    repo.commit(&[("plan.md", "Log whatever sync.py:9 keeps.\n")]);
    repo.commit(&[("src/sync.py", &sync(6))]);
    assert_eq!(
        repo.refs(),
        ["moved src/sync.py 15", "moved src/sync.py 11"]
    );
}

// EC-CITE-22
#[test]
fn a_number_that_was_wrong_from_the_start_is_not_repaired_if_its_sentence_shows_that() {
    let source = format!("{}# Nobody may log out twice in a row.\n", sync(0));
    let notes = "It says so at sync.py:2: \"Nobody may log out twice\".\n\n\
                 `sync.py:3` `keep_logout` stores it.\n";
    let repo = Repo::with(&[("src/sync.py", &source), ("notes.md", notes)]);
    repo.commit(&[("src/sync.py", &format!("import os\n{source}"))]);
    assert_eq!(
        repo.refs(),
        ["suspect src/sync.py 23", "suspect src/sync.py 20"]
    );
}
