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
    <!-- roadmap: ignore moved-ref -->¦ ──► ¦ --> ¦<<<<<<< a\n¦\n=======¦a.py:12¦[a](b.py#L2)¦\
    ✅¦🚧¦Milestone ¦M1¦Story 1.2: ¦Epic 1¦Status: ¦done¦(AC: 1-3)¦AC#2¦**Given** ¦Requirement: ¦\
    Scenario: ¦ADDED ¦RENAMED ¦FROM: ¦id: TASK-1\n¦dependencies: [¦#1 ¦v2.md#A¦\
    Contains: `a.py` \"¦EC-A-1..4¦a.py::B.c";

pub const CITATIONS: &str = "a.py¦src/a.py¦../b.rs¦/Users/x/a.py¦Makefile¦同期.py¦:¦`:¦:12¦\
    :1791¦-20¦–20¦#L¦L¦~¦+¦,¦, ¦/¦/:¦ and ¦99999999999¦0¦7¦`¦(¦)¦[¦](¦<¦>¦ (lines ¦lines ¦\
    \x20of ¦`_send` (¦https://¦?plain=1¦%20¦~~¦. ¦\\¦...¦port ¦# ¦// ¦\"\"\"";

pub const COMMANDS: &str = "pytest ¦cargo test ¦cargo nextest run ¦go test ¦npx vitest run ¦\
    jest ¦node --test ¦mvn test ¦./gradlew test ¦uv run ¦--project ¦python -m ¦env ¦A=b ¦cd ¦\
    \x20&& ¦ | ¦;¦&¦>¦ 2>¦$(¦)¦(¦'¦\"¦\\¦ -k ¦ -m ¦ -t ¦ -E ¦ -run ¦-Dtest=¦ --tests ¦\
    \x20--test ¦ -p ¦ -- ¦--exact ¦--deselect ¦--root ¦-c ¦ or ¦ and ¦not ¦!¦test(¦/¦..¦./...¦\
    *¦#¦::¦[¦]¦^¦tests/test_a.py¦test_a¦a_test.go¦a.test.js¦ATest¦ --filter ¦~¦=¦--gtest_filter=¦ -R ¦\
    \x20--tags ¦@a¦ -e ¦ -n ¦ -g ¦:12¦ -o ¦--junitxml=";

pub const RUNNERS: &str = "pytest ¦python -m unittest ¦cargo test ¦cargo nextest run ¦go test ¦\
    npx vitest run ¦jest ¦node --test ¦bun test ¦mocha ¦playwright test ¦npm test -- ¦mvn test ¦\
    ./gradlew test ¦dotnet test ¦swift test ¦ctest ¦./build/a_test ¦rspec ¦rake test ¦phpunit ¦\
    bats ¦cucumber ¦behave ";

pub const CODE: &str = "def test_ec_a_1():¦class TestA(B):¦@pytest.mark.parametrize('a', [¦\
    @pytest.mark.skip¦assert ¦True¦    ¦#[test]¦#[ignore]¦fn ec_a_1() ¦mod a ¦assert!(¦a! ¦\
    func TestA(t *testing.T) ¦t.Run(\"EC-A-1\", ¦t.Skip()¦describe(¦it(¦it.each(¦() => ¦\
    expect(¦@Test ¦void a() ¦class A ¦# EC-A-1¦// EC-1¦/* ¦*/¦//!¦\"\"\"¦\"¦'¦`¦${¦r#\"¦\\¦/¦\
    (¦)¦{¦}¦[¦]¦,¦;¦a.py:12";

/// A small test file in each language, to be damaged.
pub const TEST_FILES: [(&str, &str); 15] = [
    (
        "tests/test_a.py",
        "import a\n\nclass TestA:\n    # EC-A-1\n    def test_a(self):\n        x = f'{a}'\n        assert x\n\n\ndef test_b():\n    # EC-1\n    g()\n\n\ndef g():\n    assert h()\n",
    ),
    (
        "src/lib.rs",
        "use a::b;\nmod t {\n    // EC-A-1\n    #[test]\n    fn a() { assert!(b()); }\n}\n",
    ),
    (
        "a_test.go",
        "package a\n\nimport \"b\"\n\nfunc g() {\n\th()\n}\n\n// EC-A-1\nfunc TestA(t *testing.T) {\n\tg()\n\tt.Fatal(`a`)\n}\n",
    ),
    (
        "a.test.js",
        "import a from './a'\ndescribe('EC-A-1', () => {\n  it.each([[1]])('a %d', () => { expect(a()).toBe(1) })\n})\n",
    ),
    (
        "a.test.tsx",
        "// EC-A-1\ntest(`a ${b}`, () => { expect(<A />).toBe(1) })\n",
    ),
    (
        "ATest.java",
        "package a;\nclass ATest {\n  @Test @DisplayName(\"EC-A-1\") void a() { assertTrue(b()); }\n}\n",
    ),
    (
        "ATest.kt",
        "class ATest : FunSpec({\n  test(\"EC-A-1\") { a() shouldBe 1 }\n}) {\n  @Test fun `a EC-1`() { assertTrue(b()) }\n}\n",
    ),
    (
        "ATests.cs",
        "namespace A;\nclass ATests {\n  // EC-A-1\n  [Theory(Skip = \"b\"), InlineData(1)] public void A(int a) { Assert.True(B()); }\n}\n",
    ),
    (
        "Tests/ATests.swift",
        "import A\nclass ATests: XCTestCase {\n  // EC-A-1\n  func testA() { XCTAssert(a()) }\n}\n@Test(\"EC-1\") func b() { #expect(a()) }\n",
    ),
    (
        "tests/a_test.cpp",
        "#include \"a.h\"\n// EC-A-1\nTEST_F(A, B) { EXPECT_EQ(a(), 1); }\nTEST_CASE(\"EC-1\", \"[a]\") { REQUIRE(a()); }\n",
    ),
    (
        "spec/a_spec.rb",
        "require 'a'\nRSpec.describe A do\n  it 'EC-A-1' do\n    expect(a).to eq 1\n  end\nend\n",
    ),
    (
        "tests/ATest.php",
        "<?php\nnamespace A;\nclass ATest extends TestCase {\n  /** @test EC-A-1 */\n  function a() { $this->assertTrue(b()); }\n}\nit('EC-1', fn () => expect(a())->toBe(1));\n",
    ),
    (
        "test/a.bats",
        "load a\n# EC-A-1\n@test \"a EC-1\" {\n  skip\n  run a <<E\n}\nE\n  [ \"$status\" -eq 0 ]\n}\n",
    ),
    (
        "features/a.feature",
        "@EC-1\nFeature: A\n  @EC-A-1\n  Scenario Outline: a <b>\n    Then c\n    \"\"\"\n    d\n    \"\"\"\n    Examples:\n      | b |\n      | 1 |\n",
    ),
    ("a.sh", "# EC-A-1, at a.py:12\necho \"$#\"\n"),
];

pub const LOCK: &str = "{¦}¦\"¦:¦,¦null¦0¦-1¦4294967295¦version: ¦=======¦\\u0000";

pub const JUNIT: &str = "<testsuite>¦</testsuite>¦<testcase name=\"a\" classname=\"b\"¦\
    </testcase>¦<failure¦<skipped¦/>¦>¦<¦&amp;¦&#0;¦&¦\"¦<![CDATA[¦]]>¦<!--¦<?xml¦<!DOCTYPE¦\
    <TestRun>¦</TestRun>¦<UnitTestResult testId=\"1\" testName=\"a(1)\" outcome=\"Failed\"¦\
    <UnitTest id=\"1\">¦</UnitTest>¦<TestMethod className=\"A, B\" name=\"a\"¦<property name=";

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
