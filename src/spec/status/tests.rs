use super::{BMAD, Claim, ENTRIES, Effect, WORDS, claim, lines, read};

fn assert_claims(expected: Claim, statuses: &str) {
    for status in statuses.split(" ¦ ") {
        assert_eq!(claim(status), expected, "{status}");
    }
}

#[test]
fn each_word_is_listed_once_and_is_read_as_listed() {
    let mut listed = 0;
    for &(expected, _, anywhere, where_expected) in WORDS {
        for word in [anywhere, where_expected].map(|it| it.split_terminator(", ")) {
            for word in word {
                listed += 1;
                let word = word.trim_end_matches('!');
                assert_eq!(claim(word), expected, "{word}");
                assert_eq!(claim(&format!("not {word}")), Claim::Open, "not {word}");
            }
        }
    }
    assert_eq!(listed, ENTRIES.len());
}

#[test]
fn a_remark_leaves_a_status_done_unless_it_takes_it_back() {
    assert_claims(
        Claim::Done,
        " **Done** (v2)  ¦ [X] ¦ ✅ Complete (2025-03-01) ¦ Merged in #12 ¦ ✓ SATISFIED (was BLOCKED) ¦ \
         PASS - no failing tests ¦ ~~Blocked~~ Done ¦ Done (7/7) ¦ Done 1/2/2027 ¦ ✅ New form added ¦ \
         (P0) Done ¦ 🟢 Done ¦ Done (95% coverage) ¦ Done (Phase 1) ¦ Fully implemented ¦ 100% complete",
    );
    assert_claims(
        Claim::Started,
        "✅ PARTIAL a ¦ ✅ (partial) a ¦ ✔️ **Partly done** ¦ Done, except the docs ¦ InProgress ¦ \
         Shipped 3 of 7 phases ¦ 60% complete ¦ 2/5 ¦ ⚠️ Done ¦ Done | Draft ¦ Implemented, not tested ¦ \
         Ready for Review ¦ ✅ Half done",
    );
}

#[test]
fn what_says_no_is_open_and_the_rest_is_unknown() {
    assert_claims(
        Claim::Open,
        "Failed ¦ Not yet done ¦ ⏳ Not started ¦ 🔴 ¦ ❌ Done ¦ ✅ Not implemented ¦ ✅ Failed on CI ¦ \
         gaps_found ¦ ready-for-dev ¦ ~~Done~~ ¦ — ¦ ✗ BLOCKED ¦ On-hold",
    );
    assert_claims(
        Claim::Unknown,
        "Ask Legal ¦ N/A ¦ Done? ¦ Complete rewrite needed ¦ 完了 ¦ 🦄 ¦ 200 ¦ Removed in part",
    );
}

#[test]
fn only_a_status_of_the_whole_work_closes() {
    let closes = |status: &str| read(status, &[]).effect == Effect::Closes;
    for status in [
        "Shipped",
        "Shipped in v2 (2027-01-02)",
        "IMPLEMENTED** — All phases shipped as of v1.8.0.",
        "CLOSED — 2026-08-05. Do not plan phases from this roadmap.",
        "DELIVERED — CLOSED (assessed 2026-07-29)",
        "Superseded by v3, which has what is still open",
    ] {
        assert!(closes(status), "{status}");
    }
    for status in [
        "Shipped 3 of 7 phases",
        "Implemented (partially)",
        "Complete — Phase 1",
        "Complete (backend)",
        "Done for iOS",
        "Frozen** interfaces are listed below",
        "Partially superseded",
        "Superseded in part by v3",
    ] {
        assert!(!closes(status), "{status}");
    }
}

#[test]
fn a_dialect_may_give_a_word_its_own_meaning() {
    assert_eq!(read("Implemented", BMAD).claim, Claim::Started);
    assert_eq!(read("✅ Merged into Story 4.2", BMAD).claim, Claim::Dropped);
    assert_eq!(claim("Merged into main"), Claim::Done);
}

#[test]
fn a_status_line_is_found_in_each_spelling() {
    let first = |text: &'static str| lines(text, 0..text.len()).next().map(|it| &text[it.value]);
    for text in [
        "Status: Done",
        "## Status: Done",
        "> **Status:** Done  ",
        "- **Status**: Done",
        "## Status\n\nDone\n",
        "## Status\n**Status:** Done\n",
        "| Key | Value |\n|---|---|\n| Status | Done |",
        "**Owner:** Ada | **Status:** Done | **Due:** May",
    ] {
        assert_eq!(first(text), Some("Done"), "{text}");
    }
    assert_eq!(first("| Status | Meaning |\n|---|---|"), None);
    assert_eq!(first("## Status\n## Tasks"), None);
}
