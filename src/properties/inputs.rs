//! Random text that gets far into a parser: pieces of its grammar, and damaged copies of sound input.

use proptest::prelude::*;
use proptest::sample::{Index, select};

/// Each list has its pieces between `¦` marks.
pub const MARKDOWN: &str = "- [x] ¦- [ ] ¦-[x]¦[~] ¦1. ¦* ¦> ¦# ¦## ¦### ¦Phase 1¦Phase 2.1¦ — ¦(A)¦(B, after A)¦**¦__¦~~¦`¦```¦\
    ```diff\n¦--- a.py\n¦+¦-¦---\n¦===\n¦roadmap: v1.md\n¦phase: A\n¦**Exit criteria**\n¦**Depends on**¦**Produces**¦\
    Acceptance Criteria¦Requirements¦Requirement 2: ¦Dependency DAG¦Readiness criteria¦Purpose: ¦Location: a.py¦\
    EC-A-1¦EC-1¦ec-a-2¦FR-001¦T001 ¦CORE-01¦IF-0-A-1¦..¦…¦/¦ADR-0001 ¦§5 c4¦_Requirements: 2.3¦PR #7¦Blocked on ¦\
    Proven by ¦`pytest -k a`¦Absent: ¦`a.py::b`¦|¦|---|---|\n¦| a | b |\n¦✓¦✗ MISSING¦<!--¦-->¦<div>¦\
    <!-- roadmap: ignore moved-ref -->¦ ──► ¦ --> ¦<<<<<<< a\n¦\n=======¦a.py:12¦[a](b.py#L2)";

pub const CITATIONS: &str = "a.py¦src/a.py¦../b.rs¦/Users/x/a.py¦Makefile¦同期.py¦:¦`:¦:12¦:1791¦-20¦–20¦#L¦L¦~¦+¦,¦, ¦/¦/:¦ and ¦\
    99999999999¦0¦7¦`¦(¦)¦[¦](¦<¦>¦ (lines ¦lines ¦ of ¦`_send` (¦https://¦?plain=1¦%20¦~~¦. ¦\\¦...¦port ¦# ¦// ¦\"\"\"";

pub const COMMANDS: &str = "pytest ¦cargo test ¦cargo nextest run ¦go test ¦npx vitest run ¦jest ¦node --test ¦mvn test ¦\
    ./gradlew test ¦uv run ¦--project ¦python -m ¦env ¦A=b ¦cd ¦ && ¦ | ¦;¦&¦>¦ 2>¦$(¦)¦(¦'¦\"¦\\¦ -k ¦ -m ¦ -t ¦ -E ¦ -run ¦\
     -Dtest=¦ --tests ¦ --test ¦ -p ¦ -- ¦--exact ¦--deselect ¦--root ¦-c ¦ or ¦ and ¦not ¦!¦test(¦/¦..¦./...¦*¦#¦::¦[¦]¦^¦\
    tests/test_a.py¦test_a¦a_test.go¦a.test.js¦ATest";

pub const CODE: &str = "def test_ec_a_1():¦class TestA(B):¦@pytest.mark.parametrize('a', [¦@pytest.mark.skip¦assert ¦True¦    ¦\
    #[test]¦#[ignore]¦fn ec_a_1() ¦mod a ¦assert!(¦a! ¦func TestA(t *testing.T) ¦t.Run(\"EC-A-1\", ¦t.Skip()¦describe(¦it(¦\
    it.each(¦() => ¦expect(¦@Test ¦void a() ¦class A ¦# EC-A-1¦// EC-1¦/* ¦*/¦//!¦\"\"\"¦\"¦'¦`¦${¦r#\"¦\\¦/¦(¦)¦{¦}¦[¦]¦,¦;¦a.py:12";

pub const LOCK: &str = "{¦}¦\"¦:¦,¦null¦0¦-1¦4294967295¦version: ¦=======¦\\u0000";

pub const JUNIT: &str = "<testsuite>¦</testsuite>¦<testcase name=\"a\" classname=\"b\"¦</testcase>¦<failure¦<skipped¦/>¦>¦<¦\
    &amp;¦&#0;¦&¦\"¦<![CDATA[¦]]>¦<!--¦<?xml¦<!DOCTYPE";

fn piece(pieces: &'static str) -> impl Strategy<Value = String> {
    let own = select(pieces.split('¦').collect::<Vec<_>>());
    let general = select(
        &[
            "\n", "\n", "\n\n", " ", "  ", "\t", "\r\n", "word", "é", "語", "𝄞", "İ", "\u{A0}",
            "\u{2003}",
        ][..],
    );
    prop_oneof![
        12 => own.prop_map(str::to_owned),
        6 => general.prop_map(str::to_owned),
        1 => any::<char>().prop_map(String::from),
    ]
}

pub fn soup(pieces: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec(piece(pieces), 0..50).prop_map(|pieces| pieces.concat())
}

/// `sound`, with a few short runs of characters replaced by pieces.
pub fn damaged(sound: &'static str, pieces: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec((any::<Index>(), 0..8usize, piece(pieces)), 0..8).prop_map(|splices| {
        splices
            .into_iter()
            .fold(sound.to_owned(), |mut text, (at, length, piece)| {
                let start = text.floor_char_boundary(at.index(text.len()));
                text.replace_range(start..text.floor_char_boundary(start + length), &piece);
                text
            })
    })
}
