//! The quick fixes of `roadmap lsp`.

use serde_json::{Value, json};

use crate::support::lsp::Editor;
use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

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
