//! Random text that gets far into a parser: pieces of its grammar, or valid input with damage.
//!
//! Each constant lists the pieces of one grammar, with `¦` between them.

use proptest::prelude::*;
use proptest::sample::{Index, select};

pub const MARKDOWN: &str = "- [x] ¦- [ ] ¦-[x]¦[~] ¦1. ¦* ¦> ¦# ¦## ¦### ¦Phase 1¦Phase 2.1¦\
    \x20— ¦(A)¦(B, after A)¦**¦__¦~~¦`¦```¦```diff\n¦--- a.py\n¦+¦-¦---\n¦===\n¦\
    roadmap: v1.md\n¦phase: A\n¦**Exit criteria**\n¦**Depends on**¦**Produces**¦\
    Acceptance Criteria¦Requirements¦Requirement 2: ¦Dependency DAG¦Readiness criteria¦\
    Purpose: ¦Location: a.py¦EC-A-1¦EC-1¦ec-a-2¦FR-001¦T001 ¦CORE-01¦IF-0-A-1¦..¦…¦/¦\
    ADR-0001 ¦§5 c4¦_Requirements: 2.3¦PR #7¦Blocked on ¦Proven by ¦`pytest -k a`¦Absent: ¦\
    `a.py::b`¦|¦|---|---|\n¦| a | b |\n¦✓¦✗ MISSING¦<!--¦-->¦<div>¦\
    <!-- roadmap: ignore moved-ref -->¦ ──► ¦ --> ¦<<<<<<< a\n¦\n=======¦a.py:12¦[a](b.py#L2)";

pub const CITATIONS: &str = "a.py¦src/a.py¦../b.rs¦/Users/x/a.py¦Makefile¦同期.py¦:¦`:¦:12¦\
    :1791¦-20¦–20¦#L¦L¦~¦+¦,¦, ¦/¦/:¦ and ¦99999999999¦0¦7¦`¦(¦)¦[¦](¦<¦>¦ (lines ¦lines ¦\
    \x20of ¦`_send` (¦https://¦?plain=1¦%20¦~~¦. ¦\\¦...¦port ¦# ¦// ¦\"\"\"";

pub const COMMANDS: &str = "pytest ¦cargo test ¦cargo nextest run ¦go test ¦npx vitest run ¦\
    jest ¦node --test ¦mvn test ¦./gradlew test ¦uv run ¦--project ¦python -m ¦env ¦A=b ¦cd ¦\
    \x20&& ¦ | ¦;¦&¦>¦ 2>¦$(¦)¦(¦'¦\"¦\\¦ -k ¦ -m ¦ -t ¦ -E ¦ -run ¦-Dtest=¦ --tests ¦\
    \x20--test ¦ -p ¦ -- ¦--exact ¦--deselect ¦--root ¦-c ¦ or ¦ and ¦not ¦!¦test(¦/¦..¦./...¦\
    *¦#¦::¦[¦]¦^¦tests/test_a.py¦test_a¦a_test.go¦a.test.js¦ATest";

pub const CODE: &str = "def test_ec_a_1():¦class TestA(B):¦@pytest.mark.parametrize('a', [¦\
    @pytest.mark.skip¦assert ¦True¦    ¦#[test]¦#[ignore]¦fn ec_a_1() ¦mod a ¦assert!(¦a! ¦\
    func TestA(t *testing.T) ¦t.Run(\"EC-A-1\", ¦t.Skip()¦describe(¦it(¦it.each(¦() => ¦\
    expect(¦@Test ¦void a() ¦class A ¦# EC-A-1¦// EC-1¦/* ¦*/¦//!¦\"\"\"¦\"¦'¦`¦${¦r#\"¦\\¦/¦\
    (¦)¦{¦}¦[¦]¦,¦;¦a.py:12";

pub const LOCK: &str = "{¦}¦\"¦:¦,¦null¦0¦-1¦4294967295¦version: ¦=======¦\\u0000";

pub const JUNIT: &str = "<testsuite>¦</testsuite>¦<testcase name=\"a\" classname=\"b\"¦\
    </testcase>¦<failure¦<skipped¦/>¦>¦<¦&amp;¦&#0;¦&¦\"¦<![CDATA[¦]]>¦<!--¦<?xml¦<!DOCTYPE";

/// Pieces that suit any grammar: white space, and characters of several bytes.
const GENERAL: &str = "\n¦\n¦\n\n¦ ¦  ¦\t¦\r\n¦word¦é¦語¦𝄞¦İ¦\u{A0}¦\u{2003}";

fn one_of(pieces: &'static str) -> impl Strategy<Value = String> {
    let pieces: Vec<&str> = pieces.split('¦').collect();
    select(pieces).prop_map(str::to_owned)
}

/// Usually one of `pieces`, sometimes a general piece, and rarely any character at all.
fn piece(pieces: &'static str) -> impl Strategy<Value = String> {
    prop_oneof![
        12 => one_of(pieces),
        6 => one_of(GENERAL),
        1 => any::<char>().prop_map(String::from),
    ]
}

/// Up to fifty pieces in random order.
pub fn random_text(pieces: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec(piece(pieces), 0..50).prop_map(|pieces| pieces.concat())
}

/// `valid`, with a few short runs of characters replaced by pieces.
pub fn damaged(valid: &'static str, pieces: &'static str) -> impl Strategy<Value = String> {
    let replacement = (any::<Index>(), 0..8usize, piece(pieces));
    prop::collection::vec(replacement, 0..8).prop_map(|replacements| {
        let mut text = valid.to_owned();
        for (position, length, piece) in replacements {
            let start = text.floor_char_boundary(position.index(text.len()));
            let end = text.floor_char_boundary(start + length);
            text.replace_range(start..end, &piece);
        }
        text
    })
}
