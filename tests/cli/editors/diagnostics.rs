//! `roadmap lsp`: its diagnostics and quick fixes, and what it lives through.

use serde_json::{Value, json};

use crate::support::lsp::Editor;
use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

const START: &str = "code range/start/line range/start/character";
const UNPROVEN: &str = "specs/v1.md unproven-done";
const TEST: &str = "def test_resume():\n    # EC-A-1\n    assert resume()\n";

fn ticked() -> Repo {
    Repo::with(&[(SPEC, &spec(&["[x] EC-A-1 — Uploads resume."]))])
}

// EC-LSP-1
#[test]
fn the_diagnostics_are_the_findings_of_check() {
    let repo = project();
    repo.write("src/stray.py", "# EC-A-99\n");
    let mut expected = Vec::new();
    for finding in repo.json("check")["findings"].as_array().unwrap() {
        let field = |name: &str| finding[name].as_str().unwrap();
        let severity = if field("severity") == "error" { 1 } else { 2 };
        let line = finding["line"].as_u64().unwrap() - 1;
        let (path, rule, message) = (field("path"), field("rule"), field("message"));
        expected.push(format!("{path} {rule} {severity} {line} {message}"));
    }
    assert!(expected.len() > 2, "{expected:?}");

    let found = Editor::start(&repo).findings("code severity range/start/line message");
    let mut first_lines: Vec<_> = found.iter().filter_map(|row| row.lines().next()).collect();
    first_lines.sort_unstable();
    expected.sort_unstable();
    assert_eq!(first_lines, expected);
    assert!(found.iter().all(|row| row.contains("\nhelp: ")));
}

// EC-LSP-2
#[test]
fn unsaved_documents_and_source_are_checked_until_they_are_closed() {
    let repo = ticked();
    let mut editor = Editor::start(&repo);
    assert_eq!(editor.findings("code"), [UNPROVEN]);

    editor.edit("tests/test_new.py", TEST);
    assert_eq!(editor.findings("code"), NONE);
    editor.edit("tests/test_new.py", &TEST.replace("A-1", "A-7"));
    assert_eq!(
        editor.findings("code"),
        [UNPROVEN, "tests/test_new.py orphan-mention"]
    );
    editor.edit(SPEC, &spec(&["[x] EC-A-7 — Uploads resume."]));
    assert_eq!(editor.findings("code"), NONE);

    editor.close("tests/test_new.py");
    editor.close(SPEC);
    assert_eq!(editor.findings("code"), [UNPROVEN]);
    assert_eq!(repo.git("status --porcelain"), "");
}

// EC-LSP-10
#[test]
fn the_edited_file_is_answered_first_and_the_others_follow_unasked() {
    let repo = ticked();
    let mut editor = Editor::start(&repo);
    editor.edit("tests/test_new.py", TEST);
    assert_eq!(editor.findings("code"), NONE);

    editor.edit("tests/test_new.py", &TEST.replace("A-1", "A-7"));
    assert_eq!(editor.next_published(), "tests/test_new.py");
    assert_eq!(
        rows(&editor.diagnostics["tests/test_new.py"], "code"),
        ["orphan-mention"]
    );
    assert_eq!(editor.next_published(), SPEC);
}

// EC-LSP-10
#[test]
fn a_key_press_does_not_repeat_the_one_finding_for_missing_history() {
    let repo = citing("See `sync.py:8`.\n");
    repo.commit(&[("other.md", "See `sync.py:15`.\n")]);
    repo.commit(&[("src/sync.py", &sync(2))]);
    let shallow = repo.cloned("--depth 1");
    let mut editor = Editor::start(&shallow);
    editor.open("other.md");
    assert_eq!(editor.findings("code"), ["notes.md unchecked-ref"]);

    editor.edit("other.md", "See `sync.py:15`.\n\n");
    assert_eq!(editor.next_published(), "other.md");
    assert_eq!(editor.diagnostics["other.md"], json!([]));
}

// EC-LSP-1
#[test]
fn the_baseline_is_passed_over() {
    let repo = ticked();
    let mut editor = Editor::start(&repo);
    editor.wait_for(&[UNPROVEN]);
    repo.exits(0, "check --write-baseline");
    editor.wait_for(&[]);

    editor.edit(
        SPEC,
        &spec(&["[x] EC-A-1 — Uploads resume.", "[x] EC-A-2 — New."]),
    );
    let found = editor.findings("message");
    assert_eq!(found.len(), 1);
    assert_has(&found[0], &["EC-A-2"]);
}

// EC-LSP-3
#[test]
fn columns_are_utf16_whatever_the_line_ends_the_mark_and_the_name() {
    let name = "my notes/café 100%.md";
    let notes = "\u{FEFF}😀 `sync.py:8`\r\n\r\né\u{A0}😀 `sync.py:15`\r\n";
    let repo = Repo::with(&[("src/sync.py", &sync(0)), (name, notes)]);
    repo.write("src/sync.py", sync(2));
    let at = |line, column| format!("{name} moved-ref {line} {column}");

    let mut editor = Editor::start(&repo);
    assert_eq!(editor.findings(START), [at(0, 4), at(2, 6)]);
    editor.edit(name, notes);
    assert_eq!(editor.findings(START), [at(0, 5), at(2, 6)]);
    editor.edit(name, &notes[3..]);
    assert_eq!(editor.findings(START), [at(0, 4), at(2, 6)]);
}

// EC-LSP-3
#[cfg(unix)]
#[test]
fn files_are_named_as_the_editor_names_its_folder() {
    let repo = ticked();
    let link = repo.root.with_file_name("a link");
    std::os::unix::fs::symlink(&repo.root, &link).unwrap();
    let mut editor = Editor::start_with(&repo, link, json!({}));
    assert_eq!(editor.findings("code"), [UNPROVEN]);
    editor.edit("tests/test_new.py", TEST);
    assert_eq!(editor.findings("code"), NONE);
}

// EC-LSP-4
#[test]
fn it_follows_files_branches_and_the_configuration_unasked() {
    let repo = ticked();
    let mut editor = Editor::start(&repo);
    editor.wait_for(&[UNPROVEN]);

    repo.git("checkout -q -b tested");
    repo.commit(&[("tests/deep/test_a.py", TEST)]);
    editor.wait_for(&[]);
    repo.git("checkout -q main");
    editor.wait_for(&[UNPROVEN]);
    repo.write("roadmap.yaml", "rules: {unproven-done: \"off\"}\n");
    editor.wait_for(&[]);
}

// EC-LSP-4
#[test]
fn it_follows_a_commit_that_changes_no_file_in_a_linked_work_tree() {
    let repo = Repo::with(&[
        ("src/sync.py", &sync(0)),
        ("notes.md", "See `sync.py:8`.\n"),
    ]);
    repo.git("worktree add -q ../linked");
    repo.write("../linked/src/sync.py", sync(2));
    let mut editor = Editor::start_with(&repo, repo.root.with_file_name("linked"), json!({}));
    editor.wait_for(&["notes.md moved-ref"]);

    // History now says that the citation was written against the shifted file.
    repo.git("-C ../linked commit -qa --amend --no-edit --reset-author");
    editor.wait_for(&[]);
}

// EC-LSP-5
#[test]
fn a_broken_configuration_is_shown_in_place_until_it_is_mended() {
    let repo = ticked();
    repo.write("roadmap.yaml", "# Ours\nexlude: [a]\n");
    let mut editor = Editor::start(&repo);
    let found = editor.findings("range/start/line message");
    assert_eq!(
        found,
        ["roadmap.yaml 1 unknown key `exlude`\nhelp: did you mean `exclude`?"]
    );

    editor.edit("roadmap.yaml", "exclude: [a]\n");
    assert_eq!(editor.findings("code"), [UNPROVEN]);
    editor.edit("roadmap.yaml", "exclude: [a");
    assert_eq!(editor.findings("code"), ["roadmap.yaml"]);
    editor.edit("roadmap.yaml", "exclude: [specs]\n");
    assert_eq!(editor.findings("code"), NONE);
}

// EC-LSP-5
#[test]
fn a_failure_that_has_no_line_is_shown_once() {
    let repo = ticked();
    repo.write("roadmap-baseline.yaml", "version: 99\n");
    let mut editor = Editor::start(&repo);
    for text in ["a", "ab"] {
        editor.edit("notes.md", text);
        assert_eq!(editor.findings("code"), NONE);
    }
    assert_eq!(editor.messages.len(), 1);
    assert_has(&editor.messages[0], &["upgrade roadmap"]);
}

// EC-LSP-6
#[test]
fn bad_messages_are_refused_and_it_goes_on() {
    let repo = ticked();
    let mut editor = Editor::start(&repo);
    let unknown = editor.try_ask("no/such", json!({}));
    assert_eq!(unknown.unwrap_err().code, -32601);
    let malformed = editor.try_ask("textDocument/codeAction", json!([1]));
    assert_eq!(malformed.unwrap_err().code, -32602);
    editor.send_bytes(b"Content-Length: 5\r\n\r\n{\"a\":");
    editor.tell("textDocument/didOpen", json!({"textDocument": 7}));
    let text = spec(&["[x] EC-B-1 — Elsewhere."]);
    for uri in ["untitled:One".to_owned(), editor.uri("../outside.md")] {
        let document = json!({"uri": uri, "languageId": "", "version": 1, "text": text});
        editor.tell("textDocument/didOpen", json!({"textDocument": document}));
    }
    let far = json!({"line": u32::MAX, "character": u32::MAX});
    let past_the_end = json!({
        "textDocument": {"uri": editor.uri(SPEC)},
        "range": {"start": far, "end": {"line": 0, "character": 0}},
        "context": {"diagnostics": []},
    });
    assert_eq!(
        rows(
            &editor.ask("textDocument/codeAction", past_the_end),
            "title"
        ),
        NONE
    );

    assert_eq!(editor.findings("code"), [UNPROVEN]);
    assert_eq!(editor.messages.len(), 2, "{:?}", editor.messages);
}

// EC-LSP-6
#[test]
fn every_half_typed_form_of_a_file_is_checked() {
    let repo = Repo::with(&[("src/sync.py", &sync(0))]);
    let mut editor = Editor::start(&repo);
    let document = spec(&["[x] EC-A-1 — 😀 `sync.py:8-9`, by `pytest -k \"resume\"`."]);
    for (path, text) in [(SPEC, document.as_str()), ("tests/test_a.py", TEST)] {
        for (end, _) in text.char_indices() {
            editor.edit(path, &text[..end]);
            editor.findings("code");
        }
    }
    assert_eq!(editor.findings("code"), NONE);
    assert_eq!(editor.messages, NONE);
}

// EC-LSP-6
#[test]
fn the_exit_status_says_whether_it_was_shut_down_first() {
    let repo = ticked();
    assert_eq!(Editor::start(&repo).exit(), Some(1));

    let mut editor = Editor::start(&repo);
    assert_eq!(editor.ask("shutdown", Value::Null), Value::Null);
    let late = editor.try_ask("textDocument/codeAction", Value::Null);
    assert_eq!(late.unwrap_err().code, -32600);
    assert_eq!(editor.exit(), Some(0));
}

fn actions(editor: &mut Editor, path: &str, line: u32, context: Value) -> Value {
    let cursor = json!({"line": line, "character": 0});
    let params = json!({
        "textDocument": {"uri": editor.uri(path)},
        "range": {"start": cursor, "end": cursor},
        "context": context,
    });
    editor.ask("textDocument/codeAction", params)
}

/// Applies the action on a line whose title begins so.
#[track_caller]
fn choose(editor: &mut Editor, path: &str, line: u32, title: &str) {
    let offered = actions(editor, path, line, json!({"diagnostics": []}));
    let titles = rows(&offered, "title");
    let Some(index) = titles.iter().position(|it| it.starts_with(title)) else {
        panic!("`{title}` is not among {titles:?}");
    };
    editor.apply(&offered[index]["edit"]);
}

// EC-LSP-7
#[test]
fn one_citation_is_repaired_and_then_all() {
    let repo = citing("😀 `sync.py:8`\r\n\r\n`sync.py:15`\r\n\r\n`sync.py:1`\r\n");
    repo.commit(&[("other.md", "`sync.py:8`\n")]);
    let mut editor = Editor::start(&repo);
    editor.edit("src/sync.py", &sync(2));
    choose(&mut editor, "notes.md", 0, "Repair sync.py:8 → sync.py:10");
    assert_eq!(editor.findings("code").len(), 3);
    choose(
        &mut editor,
        "notes.md",
        2,
        "Repair all 3 citations in 2 files",
    );
    assert_eq!(editor.findings("code"), NONE);
    editor.save_all();
    assert_eq!(
        repo.read("notes.md"),
        "😀 `sync.py:10`\r\n\r\n`sync.py:17`\r\n\r\n`sync.py:3`\r\n"
    );
    repo.exits(0, "check");
}

// EC-LSP-7
#[test]
fn a_repair_on_save_moves_the_pin_as_fix_does() {
    let [by_editor, by_fix] = [(); 2].map(|()| {
        let repo = citing("See `src/sync.py:8`.\n");
        repo.exits(0, "pin");
        repo.write("src/sync.py", sync(3));
        repo
    });
    let mut editor = Editor::start(&by_editor);
    let on_save = json!({"diagnostics": [], "only": ["source.fixAll"]});
    let offered = actions(&mut editor, "notes.md", 0, on_save);
    editor.apply(&offered[0]["edit"]);
    editor.save_all();
    by_fix.exits(0, "fix");
    assert_eq!(by_editor.read("notes.md"), "See `src/sync.py:11`.\n");
    assert_eq!(by_editor.read("roadmap.lock"), by_fix.read("roadmap.lock"));
}

// EC-LSP-7
#[test]
fn a_citation_of_a_definition_can_become_its_name() {
    let repo = citing("See `src/sync.py:8-12`.\n");
    let mut editor = Editor::start(&repo);
    choose(&mut editor, "notes.md", 0, "Cite by symbol");
    assert_eq!(editor.buffers["notes.md"], "See `src/sync.py::upload`.\n");
}

// EC-LSP-8
#[test]
fn a_criterion_gets_an_id_and_a_suggested_test() {
    let test = "def test_uploads_resume():\n    assert upload(3) == 3\n";
    let repo = Repo::with(&[
        (SPEC, &spec(&["[ ] EC-A-1 — Old."])),
        ("tests/test_sync.py", test),
    ]);
    let mut editor = Editor::start(&repo);
    editor.edit(SPEC, &spec(&["[ ] EC-A-1 — Old.", "[x] Uploads resume."]));
    choose(&mut editor, SPEC, 4, "Give it the ID EC-A-2");
    assert_eq!(editor.findings("code"), ["specs/v1.md unproven-done"]);
    choose(
        &mut editor,
        SPEC,
        4,
        "Link tests/test_sync.py::test_uploads_resume",
    );
    assert_eq!(editor.findings("code"), NONE);
    assert_has(
        &editor.buffers[SPEC],
        &["[x] EC-A-2 — Uploads resume.", "::test_uploads_resume"],
    );
    assert_eq!(repo.git("status --porcelain"), "");
}
