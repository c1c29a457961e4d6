//! What `fix` and `ids` write, and what they hold back.

use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

// EC-FIX-1
#[test]
fn a_repair_passes_the_check_before_and_after_a_commit_or_an_amend() {
    for conclusion in ["commit -q -a -m Repair", "commit -q -a --amend --no-edit"] {
        let repo = rebased("Retries are at `sync.py:9`.\n");
        assert_has(
            &repo.exits(0, "fix").out,
            &["notes.md:1: sync.py:9 → sync.py:14"],
        );
        repo.exits(0, "check --strict");
        repo.git(conclusion);
        repo.exits(0, "check --strict");
        assert_has(&repo.exits(0, "fix").out, &["Nothing was repaired"]);
        assert_eq!(repo.read("notes.md"), "Retries are at `sync.py:14`.\n");
    }
}

// EC-FIX-1
#[test]
fn repairs_in_comments_that_cite_each_other_settle() {
    let repo = Repo::with(&[
        ("a.py", "first = 1  # see b.py:1\n"),
        ("b.py", "second = 2  # see a.py:1\n"),
    ]);
    for path in ["a.py", "b.py"] {
        repo.write(path, format!("import os\n{}", repo.read(path)));
    }
    repo.exits(0, "fix");
    assert_eq!(repo.refs(), ["fresh b.py 2", "fresh a.py 2"]);
}

fn notes_in_utf8(line: u32) -> Vec<u8> {
    format!("\u{FEFF}# Café\r\n\r\nSee\u{A0}`sync.py:{line}`\t \r\nmixed\nend").into_bytes()
}

fn notes_in_windows_1252(line: u32) -> Vec<u8> {
    let mut bytes = b"Caf\xE9 \x97 sync.py:".to_vec();
    bytes.extend(format!("{line}\n").bytes());
    bytes
}

fn notes_in_utf16(line: u32) -> Vec<u8> {
    let text = format!("\u{FEFF}Café 𝄞 sync.py:{line}\r\n");
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

// EC-FIX-2
#[test]
fn every_other_byte_stays() {
    for form in [notes_in_utf8, notes_in_windows_1252, notes_in_utf16] {
        let repo = citing("");
        repo.write("notes.md", form(8));
        repo.commit(&[]);
        repo.commit(&[("src/sync.py", &sync(5))]);
        repo.exits(0, "fix");
        assert_eq!(repo.bytes("notes.md"), form(13));
    }
}

// EC-FIX-2
#[cfg(unix)]
#[test]
fn the_mode_stays_and_a_read_only_file_is_reported() {
    use std::os::unix::fs::PermissionsExt;
    let repo = citing("See sync.py:8.\n");
    repo.commit(&[("src/sync.py", &sync(5))]);
    let notes = repo.root.join("notes.md");
    std::fs::set_permissions(&notes, PermissionsExt::from_mode(0o444)).unwrap();
    assert_has(
        &repo.exits(2, "fix").err,
        &["notes.md was left alone", "read-only"],
    );
    std::fs::set_permissions(&notes, PermissionsExt::from_mode(0o754)).unwrap();
    repo.exits(0, "fix");
    assert_eq!(
        notes.metadata().unwrap().permissions().mode() & 0o777,
        0o754
    );
}

// EC-FIX-3
#[test]
fn a_dry_run_prints_the_diff_and_doubtful_repairs_need_asking_for() {
    let repo = citing("Moved: sync.py:8\n\nEdited: sync.py:16\n");
    repo.commit(&[(
        "src/sync.py",
        &sync(2).replace("read_logout(job)", "read_logout(job, now)"),
    )]);
    assert_has(
        &repo.exits(0, "fix --dry-run").out,
        &["-Moved: sync.py:8\n+Moved: sync.py:10", "Held back 1"],
    );
    assert_eq!(repo.git("status --porcelain"), "");
    repo.exits(0, "fix");
    assert_eq!(
        repo.read("notes.md"),
        "Moved: sync.py:10\n\nEdited: sync.py:16\n"
    );
    repo.exits(0, "fix --unsafe");
    assert_eq!(
        repo.read("notes.md"),
        "Moved: sync.py:10\n\nEdited: sync.py:18\n"
    );
}

// EC-FIX-5
#[test]
fn a_path_changes_only_if_all_that_share_it_went_the_same_way() {
    let repo = citing("Alone: `src/sync.py:8`\n\nTogether: `src/sync.py:1,9`\n");
    repo.commit(&[
        ("src/sync.py", &module(0, &["login", "logout"])),
        ("src/send.py", &module(2, &["upload"])),
    ]);
    assert_has(
        &repo.exits(1, "fix").out,
        &["notes.md:3: held back", "shared"],
    );
    assert_eq!(
        repo.read("notes.md"),
        "Alone: `src/send.py:3`\n\nTogether: `src/sync.py:1,9`\n"
    );
}

fn sha256(text: &str) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

// EC-FIX-6
#[test]
fn a_document_whose_digest_is_in_the_code_is_held_back() {
    let notes = "See sync.py:8.\n";
    let digest = sha256(notes);
    let repo = citing(notes);
    repo.commit(&[
        ("src/sync.py", &sync(5)),
        ("seal.py", &format!("NOTES = '{digest}'\n")),
    ]);
    let checked = repo.exits(1, "check").out;
    assert_has(
        &checked,
        &["holds this back", "SHA-256 is written in seal.py"],
    );
    assert!(!checked.contains("fixable"), "{checked}");
    assert!(
        !repo
            .exits(1, "check --format sarif")
            .out
            .contains("artifactChanges")
    );
    assert_has(
        &repo.exits(1, "fix").out,
        &["SHA-256 is written in seal.py"],
    );
    assert_eq!(repo.read("notes.md"), notes);
}

// EC-FIX-6
#[test]
fn a_seal_follows_the_document_from_one_cached_run_to_the_next() {
    let notes = "See sync.py:8.\n";
    let repo = citing(notes);
    repo.commit(&[("src/sync.py", &sync(5)), ("seal.txt", &sha256(notes))]);
    for (text, is_sealed) in [
        (notes, true),
        ("See sync.py:8.\n\nMore.\n", false),
        ("See sync.py:8.\r\n", true),
    ] {
        repo.write("notes.md", text);
        let checked = repo.exits(1, "check").out;
        assert_eq!(checked.contains("seal.txt"), is_sealed, "{checked}");
    }
}

// EC-FIX-6
#[test]
fn a_digest_is_found_at_any_offset_and_seals_each_copy_of_the_document() {
    let notes = "See sync.py:8.\n";
    let repo = citing(notes);
    repo.commit(&[("copy.md", notes)]);
    repo.commit(&[("src/sync.py", &sync(5))]);
    for offset in 0..32 {
        repo.write(
            "seal.txt",
            " ".repeat(offset) + &sha256(notes).to_uppercase(),
        );
        repo.exits(1, "fix");
        assert_eq!(
            [repo.read("notes.md"), repo.read("copy.md")],
            [notes, notes],
            "at offset {offset}"
        );
    }
}

// EC-FIX-7
#[test]
fn new_ids_are_never_ones_that_the_document_has_held() {
    let repo = Repo::with(&[(SPEC, &spec(&["[ ] EC-A-1 — Stays.", "[ ] EC-A-2 — Goes."]))]);
    let before = spec(&["[ ] First.", "[ ] EC-A-1 — Stays.", "[ ] Second."]);
    repo.commit(&[(SPEC, &before)]);
    assert_has(
        &repo.exits(0, "ids --dry-run").out,
        &["+- [ ] EC-A-3 — First."],
    );
    assert_eq!(repo.read(SPEC), before);
    assert_has(
        &repo.cloned("--depth 1").exits(2, "ids").err,
        &["--unshallow"],
    );
    repo.exits(0, "ids");
    assert_eq!(
        repo.read(SPEC),
        spec(&[
            "[ ] EC-A-3 — First.",
            "[ ] EC-A-1 — Stays.",
            "[ ] EC-A-4 — Second."
        ])
    );
}

// EC-FIX-1
#[test]
fn citations_that_swap_numbers_stay_repaired() {
    let repo = citing("- `sync.py:1`\n- `sync.py:8`\n\nBoth: sync.py:1, 8.\n");
    repo.commit(&[("src/sync.py", &module(0, &["upload", "login", "logout"]))]);
    for _ in 0..2 {
        repo.exits(0, "fix");
        assert_eq!(
            repo.read("notes.md"),
            "- `sync.py:8`\n- `sync.py:1`\n\nBoth: sync.py:8, 1.\n"
        );
    }
}

// EC-FIX-3
#[test]
fn git_can_apply_the_diff_of_a_dry_run() {
    let repo = citing("a\nsync.py:8\nsync.py:15\nb\nc\nd\ne\n[sync.py](src/sync.py#L1)\n");
    repo.git("mv src/sync.py src/send.py");
    repo.write("../repairs.patch", repo.exits(0, "fix --dry-run").out);
    repo.git("apply ../repairs.patch");
    assert_eq!(
        repo.read("notes.md"),
        "a\nsend.py:8\nsend.py:15\nb\nc\nd\ne\n[send.py](src/send.py#L1)\n"
    );
}

// EC-CHURN-1
#[test]
fn what_fix_would_repair_can_be_allowed() {
    let repo = citing("See `upload` (`sync.py:8`).\n");
    repo.commit(&[("src/sync.py", &sync(2))]);
    repo.exits(1, "check");
    let run = repo.exits(0, "check --allow-fixable --strict --format github");
    assert_has(&run.out, &["::warning file=notes.md"]);
    let sarif = repo.exits(0, "check --allow-fixable --format sarif").out;
    let sarif: serde_json::Value = serde_json::from_str(&sarif).unwrap();
    assert_eq!(sarif["runs"][0]["results"][0]["level"], "warning");
    repo.commit(&[("src/sync.py", &module(0, &["login"]))]);
    repo.exits(1, "check --allow-fixable");
}

const LABELS: &str = "{\n  \"shelf\": {\n    \"title\": \"Shelf\",\n    \"emptyHint\": \"Add a book\",\n    \
    \"fullHint\": \"No room\"\n  }\n}\n";

fn shifted(notes: &str) -> Repo {
    let repo = citing(notes);
    repo.commit(&[("src/sync.py", &sync(30))]);
    repo
}

// EC-FIX-8
#[test]
fn the_next_key_of_a_table_is_not_the_one_that_is_quoted() {
    let notes = "- `page.shelf.fullHint` is translated — en.json:4\n";
    let repo = Repo::with(&[("en.json", LABELS), ("notes.md", notes)]);
    repo.commit(&[("en.json", &format!("\n\n{LABELS}"))]);
    assert_eq!(repo.refs(), ["suspect en.json 7"]);
    repo.exits(0, "fix");
    assert_eq!(repo.read("notes.md"), notes);
    repo.exits(0, "fix --unsafe");
    assert_eq!(repo.refs(), ["fresh en.json 7"]);
}

// EC-FIX-8
#[test]
fn a_note_after_an_item_answers_to_the_code_that_the_item_quotes() {
    let repo = shifted("- Call `keep_logout` last. Nothing else changes. — sync.py:2\n");
    assert_eq!(repo.refs(), ["suspect src/sync.py 49"]);
    let found = repo.exits(0, "check").out;
    assert_has(&found, &["`keep_logout` was not at sync.py:2"]);
}

// EC-FIX-8
#[test]
fn code_that_is_around_the_lines_or_not_in_the_file_holds_nothing_back() {
    for (notes, now) in [
        ("A job is read first, as `upload` needs, at sync.py:9.", 39),
        ("It ends in `keep_upload`, which sync.py:8 sees to.", 38),
        ("Unlike `fetch_all`, it parses at sync.py:9.", 39),
        ("We call `read_upload` early, see sync.py:9,2.", 39),
    ] {
        let all = shifted(notes).refs();
        assert_eq!(all[0], format!("moved src/sync.py {now}"), "{notes}");
        assert!(all.iter().all(|it| it.starts_with("moved")), "{notes}");
    }
}

// EC-FIX-8
#[test]
fn a_bare_number_among_wrong_ones_is_held_back_too() {
    let bare = "- It is cheap, see sync.py:9.\n";
    let one = "- We call `keep_logout` last, see sync.py:2.\n";
    let two = "- We call `keep_login` first, see sync.py:16.\n";
    let repo = shifted(&format!("{bare}{one}"));
    assert_eq!(repo.refs()[0], "moved src/sync.py 39");
    let repo = shifted(&format!("{bare}{one}{two}"));
    assert_eq!(repo.refs()[0], "suspect src/sync.py 39");
    assert_has(&repo.exits(0, "check").out, &["nothing confirms sync.py:9"]);
}

// EC-FIX-10
#[test]
fn a_name_does_not_date_the_citation_before_its_own() {
    let repo = Repo::with(&[("sync.py", &module(2, &["login", "logout"]))]);
    repo.commit(&[("sync.py", &sync(0))]);
    repo.commit(&[(
        "notes.md",
        "- Where: `sync.py` -- `upload()` method (line 10) and `logout()` (line 15)\n",
    )]);
    repo.commit(&[("sync.py", &sync(5))]);
    assert_eq!(repo.refs(), ["moved sync.py 15", "moved sync.py 20"]);
}

fn copied() -> Repo {
    let sentence = "Each job is looked at before anything is stored (`sync.py:9`).\n";
    let repo = citing(sentence);
    repo.commit(&[("src/sync.py", &sync(7))]);
    repo.commit(&[("copy.md", &format!("# A copy\n\n{sentence}"))]);
    repo
}

// EC-CITE-21
#[test]
fn a_copy_keeps_its_meaning_when_its_original_is_repaired_reworded_or_deleted() {
    let repo = copied();
    repo.exits(0, "fix notes.md");
    assert_eq!(
        repo.refs(),
        ["moved src/sync.py 16", "fresh src/sync.py 16"]
    );
    repo.commit(&[("notes.md", "Nothing is cited here.\n")]);
    assert_eq!(repo.refs(), ["moved src/sync.py 16"]);
    repo.git("rm -q notes.md");
    repo.commit(&[]);
    assert_eq!(repo.refs(), ["moved src/sync.py 16"]);
}

// EC-FIX-1
#[test]
fn a_copy_and_its_original_are_fresh_after_each_repair() {
    let repo = copied();
    for imports in [8, 10, 13] {
        repo.commit(&[("src/sync.py", &sync(imports))]);
        repo.exits(0, "fix");
        let fresh = format!("fresh src/sync.py {}", 9 + imports);
        assert_eq!(repo.refs(), [fresh.as_str(); 2]);
        repo.commit(&[]);
        assert_eq!(repo.refs(), [fresh.as_str(); 2]);
    }
}

// EC-CITE-9
#[test]
fn fix_names_the_record_that_it_left_alone() {
    let repo = citing("");
    repo.commit(&[("CHANGELOG.md", "- Parse first (`sync.py:9`).\n")]);
    repo.commit(&[("src/sync.py", &sync(5))]);
    let parts = [
        "Nothing was repaired",
        "CHANGELOG.md has 1 moved citation",
        "`roadmap fix CHANGELOG.md`",
    ];
    assert_has(&repo.exits(0, "fix").out, &parts);
    repo.exits(0, "fix CHANGELOG.md");
    assert_eq!(repo.exits(0, "fix").out, "Nothing was repaired.\n");
}

// EC-FIX-9
#[test]
fn confirmed_repairs_are_told_from_those_that_were_only_followed() {
    let repo = shifted("- `upload` (`sync.py:8`)\n- It is cheap, see sync.py:2.\n");
    assert_has(
        &repo.exits(0, "refs").out,
        &[":38 (confirmed)", ":32 (only followed)"],
    );
    let found = repo.exits(1, "check").out;
    assert_eq!(found.matches("only followed").count(), 1, "{found}");
    assert_eq!(
        rows(&repo.json("refs")["refs"], "confirmed"),
        ["true", "false"]
    );
    let planned = repo.json("fix --dry-run");
    assert_eq!(
        rows(&planned["repairs"], "new support"),
        ["sync.py:38 confirmed", "sync.py:32 followed"]
    );
    let said = repo.exits(0, "fix").out;
    let parts = [
        "1 confirmed by a name or quotation, 1 only followed.",
        "notes.md:2: sync.py:32 is `parsed = read_login(job)`",
    ];
    assert_has(&said, &parts);
    assert!(!said.contains("sync.py:38 is"), "{said}");
}
