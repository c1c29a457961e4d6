//! Tests that cannot fail, and ticks that their proof does not cover.

use crate::support::samples::*;
use crate::support::{Repo, assert_has};

/// The proof of a criterion that each file's one test is linked to.
fn proofs(path: &str, files: &[&str]) -> Vec<String> {
    let repo = Repo::empty();
    let marker = if path.ends_with(".py") { "#" } else { "//" };
    for (file, number) in files.iter().zip(1..) {
        repo.write(
            &format!("tests/{number}/{path}"),
            format!("{marker} EC-A-{number}\n\n{file}\n"),
        );
    }
    repo.write(
        SPEC,
        (1..=files.len())
            .map(|number| format!("- [x] EC-A-{number} — a\n"))
            .collect::<String>(),
    );
    repo.criteria("proof")
}

// EC-WEAK-1
#[test]
fn tests_that_never_run_or_cannot_fail_are_weak() {
    let python = [
        "@pytest.mark.skip\ndef test_a():\n    assert up()",
        "pytestmark = pytest.mark.xfail\ndef test_a():\n    assert up()",
        "@unittest.skip('no')\nclass TestA:\n    def test_a(self):\n        assert up()",
        "def test_a():\n    up()",
        "def test_a():\n    assert (up() == 1, 'a tuple')",
    ];
    assert_eq!(proofs("test_a.py", &python), ["weak"; 5]);
    let rust = [
        "#[test]\n#[ignore]\nfn a() { assert!(up()); }",
        "#[test]\nfn a() { up(); }",
        "#[test]\nfn a() { assert!(true); }",
    ];
    assert_eq!(proofs("a.rs", &rust), ["weak"; 3]);
    let script = [
        "describe.skip('a', () => { it('b', () => { expect(up()).toBe(1) }) })",
        "it('b', () => { expect(1).toBe(1) })",
    ];
    assert_eq!(proofs("a.test.js", &script), ["weak"; 2]);
    assert_eq!(proofs("a.test.ts", &script), ["weak"; 2]);
    let go = [
        "package a\nfunc TestA(t *testing.T) {\n\tt.Skip()\n\tt.Fail()\n}",
        "package a\nfunc TestA(t *testing.T) { up() }",
    ];
    assert_eq!(proofs("a_test.go", &go), ["weak"; 2]);
    let java = [
        "@Disabled class A { @Test void a() { assertTrue(up()); } }",
        "class A { @Test void a() { assertTrue(true); } }",
    ];
    assert_eq!(proofs("A.java", &java), ["weak"; 2]);
}

// EC-WEAK-2
#[test]
fn a_test_in_doubt_is_sound() {
    let python = [
        "def go():\n    assert up()\n\ndef test_a():\n    go()",
        "def test_a():\n    with pytest.raises(KeyError):\n        up()",
        "@pytest.mark.skipif(WINDOWS, reason='fork')\ndef test_a():\n    assert up()",
        "def test_a(mock):\n    mock.assert_called_once()",
    ];
    assert_eq!(proofs("test_a.py", &python), ["linked"; 4]);
    assert_eq!(
        proofs(
            "a.rs",
            &[
                "#[test]\n#[should_panic]\nfn a() { up(); }",
                "#[test]\nfn a() { up().unwrap(); }"
            ]
        ),
        ["linked"; 2]
    );
    let go = "package a\nfunc TestA(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n\
              \tround(t)\n}";
    assert_eq!(proofs("a_test.go", &[go]), ["linked"]);
}

// EC-WEAK-2
#[test]
fn assertions_only_in_a_loop_are_noted_and_not_held_against_a_test() {
    let test = "def test_ec_a_1():\n    for row in rows():\n        assert row\n";
    let repo = Repo::with(&[(SPEC, &spec(&["[x] EC-A-1 — a"])), ("test_a.py", test)]);
    assert_has(
        &repo.exits(0, "show EC-A-1").out,
        &["Proof: linked", "may run zero times"],
    );
}

// EC-WEAK-3
#[test]
fn a_skip_must_name_an_issue() {
    let test = |reason| {
        format!("@pytest.mark.skip(reason='{reason}')\ndef test_ec_a_1():\n    assert up()\n")
    };
    let repo = Repo::with(&[
        (SPEC, &spec(&["[x] EC-A-1 — a"])),
        ("test_a.py", &test("later")),
    ]);
    assert_eq!(repo.rules(), ["skipped-proof", "untracked-skip"]);
    repo.write("test_a.py", test("see #12"));
    assert_eq!(repo.rules(), ["skipped-proof"]);
    repo.write("test_a.py", "def test_ec_a_1():\n    assert True\n");
    assert_eq!(repo.rules(), ["vacuous-test"]);
}

// EC-WEAK-4
#[test]
fn a_tick_over_a_stub_is_reported() {
    let source = "def load():\n    \"\"\"EC-A-1\"\"\"\n    raise NotImplementedError\n";
    let repo = Repo::with(&[
        (SPEC, &spec(&["[x] EC-A-1 — Loads. Proven by a review."])),
        ("load.py", source),
    ]);
    assert_eq!(repo.findings("rule path"), ["stub-source load.py"]);
}

// EC-WEAK-5
#[test]
fn rewording_after_the_tick_is_reported_until_the_evidence_changes() {
    let test = "def test_ec_a_1():\n    assert tries() == 2\n";
    let repo = Repo::with(&[
        (SPEC, &spec(&["[x] EC-A-1 — Retries two times."])),
        ("test_a.py", test),
    ]);
    repo.commit(&[(SPEC, &spec(&["[x] EC-A-1 — Retries\n  **two** times."]))]);
    assert_eq!(repo.rules(), NONE);
    repo.commit(&[(SPEC, &spec(&["[x] EC-A-1 — Retries five times."]))]);
    assert_eq!(repo.rules(), ["reworded-criterion"]);
    repo.commit(&[("test_a.py", &test.replace("== 2", "== 5"))]);
    assert_eq!(repo.rules(), NONE);
}

// EC-WEAK-5
#[test]
fn a_rewording_is_still_reported_after_the_document_is_renamed_and_edited() {
    let repo = Repo::with(&[
        (SPEC, &spec(&["[x] EC-A-1 — Retries two times."])),
        (
            "test_a.py",
            "# EC-A-1\ndef test_a():\n    assert tries() == 2\n",
        ),
    ]);
    let reworded = spec(&["[x] EC-A-1 — Retries five times."]);
    repo.commit(&[(SPEC, &reworded)]);
    repo.git(&format!("rm -q {SPEC}"));
    repo.commit(&[("plans/next.md", &format!("{reworded}\nMore is to come.\n"))]);
    assert_eq!(repo.rules(), ["reworded-criterion"]);
}

/// Asserts that each of `bodies`, in the place of `BODY` in `frame`, gives that proof.
fn assert_each_is(proof: &str, path: &str, frame: &str, bodies: &[&str]) {
    let files: Vec<String> = bodies
        .iter()
        .map(|body| frame.replace("BODY", body))
        .collect();
    let found = proofs(path, &files.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(found.len(), bodies.len());
    let others = bodies.iter().zip(found).filter(|(_, it)| it != proof);
    assert_eq!(others.collect::<Vec<_>>(), [], "these are not {proof}");
}

const PYTHON: &str = "import desk\nfrom desk import fine\n\ndef test_a():\n    BODY";

// EC-WEAK-6
#[test]
fn python_tests_that_can_notice_nothing_are_weak() {
    let bodies = [
        "return\n    assert fine(9) == 5",
        "if True:\n        return\n    assert fine(9) == 5",
        "sys.exit(0)\n    assert fine(9) == 5",
        "if False:\n        assert fine(9) == 5",
        "ready = False\n    if ready:\n        assert fine(9) == 5",
        "while 0:\n        assert fine(9) == 5",
        "for days in []:\n        assert fine(days) == 5",
        "cases = []\n    for days in cases:\n        assert fine(days) == 5",
        "def inner():\n        assert fine(9) == 5",
        "try:\n        assert fine(9) == 5\n    except AssertionError as error:\n        print(error)",
        "try:\n        assert fine(9) == 5\n    except:\n        pass",
        "'''It does not raise.'''\n    try:\n        fine(9)\n    except Exception:\n        pass",
        "with contextlib.suppress(Exception):\n        assert fine(9) == 5",
        "assert fine(9) == 5 or True",
        "fine(9)\n    result = 5\n    assert result == 5",
        "from unittest.mock import Mock\n    fake = Mock(return_value=5)\n    assert fake() == 5",
        "assert copy(9) == 5\n\ndef copy(days):\n    return min(days, 5)",
        "assert Fake().fine() == 5\n\nclass Fake:\n    def fine(self):\n        return 5",
        "with patch.object(desk, 'fine', return_value=5):\n        assert desk.fine(9) == 5",
        "with patch('desk.fine', return_value=5) as fake:\n        assert fake(9) == 5",
        "assert fake(9) == 5\n\nfake = Mock(return_value=5)",
        "desk.fine = lambda days: 5\n    assert desk.fine(9) == 5",
        "assert callable(fine)\n    assert hasattr(desk, 'fine')\n    assert fine is not None",
        "with pytest.raises(NotImplementedError):\n        fine(9)",
        "try:\n        assert fine(9) == 5\n    except NotImplementedError:\n        pass",
        "assert fine(9) == 5\n\ndef setup_function():\n    pytest.skip('later')",
    ];
    assert_each_is("weak", "test_a.py", PYTHON, &bodies);
}

// EC-WEAK-2
#[test]
fn python_tests_that_only_resemble_those_are_sound() {
    let bodies = [
        "if desk.OLD:\n        return\n    assert fine(9) == 5",
        "cases = []\n    cases.append(9)\n    for days in cases:\n        assert fine(days) == 5",
        "def inner():\n        assert fine(9) == 5\n    inner()",
        "try:\n        assert fine(9) == 5\n    except OSError:\n        pass",
        "try:\n        assert fine(9) == 5\n    except Exception:\n        raise",
        "try:\n        fine(-1)\n        pytest.fail('no error')\n    except Exception:\n        pass",
        "seen = []\n    def note(it):\n        seen.append(it)\n    fine(9, note)\n    assert seen == [5]",
        "told = Mock()\n    fine(9, told)\n    told.assert_called_once()",
        "assert wrap(9) == 5\n    print(1)\n\ndef wrap(days):\n    return fine(days)",
        "assert Wrap().it == 5\n\nclass Wrap:\n    def __init__(self):\n        self.it = fine(9)",
        "with patch('desk.rate', return_value=5):\n        assert fine(9) == desk.rate()",
        "assert callable(fine)\n    assert fine(9) == 5",
        "desk = fine(9)\n    assert desk is not None",
        "check()\n\ndef check():\n    assert one() == 1\n\ndef one():\n    return 1",
        "assert open('limit').read() == '5'",
    ];
    assert_each_is("linked", "test_a.py", PYTHON, &bodies);
}

// EC-WEAK-6
#[test]
fn a_test_that_a_namesake_replaces_is_weak() {
    let first = "def test_a():\n    # EC-A-1\n    assert up() == 2\n\n\n";
    let repo = Repo::with(&[(SPEC, &spec(&["[x] EC-A-1 — a"])), ("test_a.py", first)]);
    assert_eq!(repo.criteria("proof"), ["linked"]);
    for later in ["def test_a():\n    assert up()\n", "test_a = None\n"] {
        repo.write("test_a.py", format!("{first}{later}"));
        assert_eq!(repo.criteria("proof"), ["weak"], "{later}");
    }
}

// EC-WEAK-6
#[test]
fn javascript_tests_that_can_notice_nothing_are_weak() {
    let frame =
        "import { fine } from '../../desk'\nimport * as desk from '../../desk'\n\nit('a', BODY)";
    let weak = [
        "() => { return; expect(fine(9)).toBe(5) }",
        "() => { if (false) { expect(fine(9)).toBe(5) } }",
        "() => { for (const days of []) expect(fine(days)).toBe(5) }",
        "() => { [].forEach((days) => expect(fine(days)).toBe(5)) }",
        "() => { const inner = () => { expect(fine(9)).toBe(5) } }",
        "() => { try { expect(fine(9)).toBe(5) } catch {} }",
        "() => { try { fine(-1); expect.fail('no error') } catch (error) { console.log(error) } }",
        "() => { try { fine(-1); expect.fail('no error') } catch (error) { expect(error).toBeDefined() } }",
        "() => { try { fine(-1); assert.fail() } catch (error) { assert.ok(error instanceof Error, 'thrown') } }",
        "() => { try { fine(-1); throw new Error('none') } catch (e) { expect(e).toBeInstanceOf(Error); expect(e.message).toBeTruthy() } }",
        "async () => { await fine(9).then((it) => expect(it).toBe(5)).catch(() => {}) }",
        "() => { expect(fine(9)).toBeTruthy }",
        "() => { const fake = vi.fn(() => 5); expect(fake(9)).toBe(5) }",
        "() => { expect(copy(9)).toBe(5) })\nconst copy = (days) => Math.min(days, 5",
        "() => { vi.spyOn(desk, 'fine').mockReturnValue(5); expect(desk.fine(9)).toBe(5) }",
        "() => { expect(fine(9)).toBe(5) })\nvi.mock('../../desk', () => ({ fine: () => 5 })",
        "() => { expect(typeof fine).toBe('function'); expect(desk.fine).toBeDefined() }",
        "() => { expect(() => fine(9)).toThrow('Not implemented') }",
        "{ expectFailure: true }, () => { assert.equal(fine(9), 5) }",
        "() => { expect(fine(9)).toBe(5) })\nbeforeEach(function () { this.skip() }",
    ];
    let sound = [
        "() => { try { fine(-1) } catch (error) { expect(error.code).toBe(2) } }",
        "() => { try { fine(-1); expect.fail() } catch (e) { expect(e).toBeDefined(); expect(e).toBeInstanceOf(RangeError) } }",
        "() => { try { fine(-1); expect.fail() } catch (error) { expect(error.code).toBeDefined() } }",
        "() => { expect.assertions(1); try { fine(-1) } catch (error) { expect(error).toBeDefined() } }",
        "() => { const told = vi.fn(); fine(9, told); expect(told).toHaveBeenCalled() }",
        "() => { expect(fine(9)).to.be.ok }",
        "() => { const it = fine(9); expect(it).toBeDefined() }",
        "() => { expect(count).toBe(1) })\nlet count = 0\nbeforeEach(() => fine(9, () => count++)",
    ];
    for path in ["a.test.js", "a.test.ts"] {
        assert_each_is("weak", path, frame, &weak);
        assert_each_is("linked", path, frame, &sound);
    }
}

// EC-WEAK-6
#[test]
fn go_tests_that_can_notice_nothing_are_weak() {
    let frame = "package a\n\nfunc TestA(t *testing.T) {\n\tBODY\n}";
    let weak = [
        "return\n\trequire.Equal(t, 5, Fine(9))\n\tdone()",
        "if false && Fine(9) != 5 {\n\t\tt.Fatal(1)\n\t}",
        "for _, days := range []int{} {\n\t\trequire.Equal(t, 5, Fine(days))\n\t}",
        "defer func() { recover() }()\n\tif Fine(9) != 5 {\n\t\tt.Fatal(1)\n\t}",
        "_ = func() {\n\t\trequire.Equal(t, 5, Fine(9))\n\t}",
        "got := 5\n\tif got != 5 {\n\t\tt.Fatal(got)\n\t}",
        "require.Equal(t, 5, own(9))\n}\n\nfunc own(days int) int {\n\treturn min(days, 5)",
        "require.PanicsWithValue(t, \"not implemented\", func() { Fine(9) })",
    ];
    assert_each_is("weak", "a_test.go", frame, &weak);
    let sound = [
        "defer func() { recover() }()\n\tFine(-1)\n\tt.Fatal(\"no panic\")",
        "got := 0\n\tFine(&got)\n\tif got != 5 {\n\t\tt.Fatal(got)\n\t}",
    ];
    assert_each_is("linked", "a_test.go", frame, &sound);
}

// EC-WEAK-6
#[test]
fn rust_tests_that_can_notice_nothing_are_weak() {
    let weak = [
        "fn a() { return; assert_eq!(fine(9), 5); }",
        "fn a() { if false { assert_eq!(fine(9), 5); } }",
        "fn a() { for days in 0..0 { assert_eq!(fine(days), 5); } }",
        "fn a() { let _ = std::panic::catch_unwind(|| { assert_eq!(fine(9), 5); }); }",
        "fn a() { let inner = || assert_eq!(fine(9), 5); }",
        "fn a() { let got = 5; assert_eq!(got, 5); }",
        "fn a() { assert_eq!(own(9), 5); }\nfn own(days: u32) -> u32 { days.min(5) }",
        "fn a() -> Result<(), String> { Ok(()) }",
        "fn a() -> Result<(), String> { return Ok(()); assert_eq!(fine(9)?, 5); Ok(()) }",
        "#[should_panic(expected = \"not yet implemented\")]\nfn a() { fine(9); }",
    ];
    assert_each_is("weak", "a.rs", "#[test]\nBODY", &weak);
    let sound = [
        "fn a() { let fine = fine(9); assert_eq!(fine, 5); }",
        "fn a() { assert_eq!(9.fine(), 5); }",
        "fn a() { assert!(catch_unwind(|| fine(0)).is_err()); }",
    ];
    assert_each_is("linked", "a.rs", "#[test]\nBODY", &sound);
}

// EC-WEAK-6
#[test]
fn java_tests_that_can_notice_nothing_are_weak() {
    let frame = "class A { @Test void a() { BODY } }";
    let weak = [
        "if (true) return; assertEquals(5, Desk.fine(9));",
        "try { assertEquals(5, Desk.fine(9)); } catch (Throwable error) {}",
        "for (int days : List.of()) assertEquals(5, Desk.fine(days));",
        "assertThat(Desk.fine(9) == 5);",
        "Desk desk = mock(Desk.class); when(desk.fine(9)).thenReturn(5); assertEquals(5, desk.fine(9));",
        "assertThrows(UnsupportedOperationException.class, () -> Desk.fine(9));",
        "assertEquals(5, Desk.fine(9)); } @BeforeEach void up() { assumeTrue(false);",
    ];
    assert_each_is("weak", "A.java", frame, &weak);
    let sound = [
        "try { assertEquals(5, Desk.fine(9)); } catch (Exception error) {}",
        "assertThrows(UnsupportedOperationException.class, () -> Desk.all().add(1));",
        "Bell bell = mock(Bell.class); Desk.fine(9, bell); verify(bell).ring();",
    ];
    assert_each_is("linked", "A.java", frame, &sound);
}

// EC-WEAK-1
#[test]
fn java_and_kotlin_read_annotations_alike() {
    let kotlin = [
        "class A {\n@Test(enabled = false)\nfun a() { assertTrue(up()) }\n}",
        "class A {\n@BeforeEach\nfun b() { assumeTrue(false) }\n@Test\nfun a() { assertTrue(up()) }\n}",
    ];
    assert_eq!(proofs("A.kt", &kotlin), ["weak"; 2]);

    let repo = Repo::empty();
    repo.write(SPEC, "- [x] EC-A-1 — a\n- [x] EC-A-2 — b\n");
    repo.write(
        "tests/A.java",
        "class A {\n@ParameterizedTest(name = \"EC-A-1\")\n@ValueSource(strings = \"EC-A-2\")\nvoid a(String id) { assertTrue(up(id)); }\n}",
    );
    assert_eq!(repo.criteria("proof"), ["linked", "none"]);
}

// EC-WEAK-6
#[test]
fn unreached_and_swallowed_assertions_are_seen_in_the_other_languages() {
    let languages = [
        (
            "ATest.cs",
            "class A { [Fact] public void B() { BODY } }",
            "Assert.True(Desk.Up());",
            "try { BODY } catch { }",
        ),
        (
            "ATest.kt",
            "class A {\n@Test\nfun b() {\nBODY\n}\n}",
            "assertTrue(Desk.up())",
            "try { BODY } catch (e: Throwable) { }",
        ),
        (
            "ATest.php",
            "<?php class ATest extends TestCase { function testB() { BODY } }",
            "$this->assertTrue(up());",
            "try { BODY } catch (Throwable $e) { }",
        ),
        (
            "a_test.cpp",
            "TEST(A, B) { BODY }",
            "EXPECT_TRUE(up());",
            "if (false) { BODY }",
        ),
    ];
    for (path, frame, assertion, muting) in languages {
        let mut found = Vec::new();
        for body in ["BODY", "return;\nBODY", muting] {
            let marked = format!("\n// EC-A-1\n{}", body.replace("BODY", assertion));
            let file = frame.replace("BODY", &marked);
            let repo = Repo::with(&[
                (SPEC, &spec(&["[x] EC-A-1 — a"])),
                (&format!("tests/{path}"), &file),
            ]);
            found.extend(repo.criteria("proof"));
        }
        assert_eq!(found, ["linked", "weak", "weak"], "{path}");
    }
}

const SCRIPT: &str = "import { fine } from '../../desk'\n\nit('a', () => { BODY })";

// EC-WEAK-6
#[test]
fn a_loop_over_a_local_that_stays_empty_asserts_nothing() {
    let weak = [
        "const all = []; for (const it of all) assert.ok(fine(it) <= 5);",
        "const all = [] // later\nall.forEach((it) => expect(fine(it)).toBe(5))",
    ];
    assert_each_is("weak", "a.test.js", SCRIPT, &weak);
    let sound = ["const all = []; fine(9, all); for (const it of all) assert.ok(it <= 5);"];
    assert_each_is("linked", "a.test.js", SCRIPT, &sound);
}

// EC-WEAK-6
#[test]
fn a_files_own_check_counts_only_if_it_can_fail() {
    let frame = "import { fine } from '../../desk'\nBODY\n\n\
                 it('a', () => { assert.equal(fine(9), 5) })";
    let weak = [
        "const assert = { equal() {} };",
        "const assert = { equal: (a, b) => console.log(a === b) };",
    ];
    let sound = [
        "const assert = require('assert');",
        "const assert = { equal(a, b) { if (a !== b) throw 'differs' } };",
        "const assert = { equal(a, b) { if (a !== b) process.exitCode = 1 } };",
        "const assert = { equal: strictEqual };",
        "const assert = {}; assert.equal = strictEqual;",
        "function other() { const assert = { equal() {} } }",
    ];
    for path in ["a.test.js", "a.test.ts"] {
        assert_each_is("weak", path, frame, &weak);
        assert_each_is("linked", path, frame, &sound);
    }
    let own = ["const expect = () => ({ toBe() {} }); expect(fine(9)).toBe(5)"];
    assert_each_is("weak", "a.test.js", SCRIPT, &own);
}

// EC-WEAK-6
#[test]
fn a_comparison_that_holds_for_any_value_is_weak() {
    let weak = [
        "assert min(fine(9), 5) <= 5",
        "assert 0 <= max(0, fine(9)), 'negative'",
        "self.assertGreaterEqual(len(fine(9)), 0)",
        "assert fine(9) == fine(9)",
    ];
    assert_each_is("weak", "test_a.py", PYTHON, &weak);
    let sound = [
        "assert min(fine(9), 5) >= 5",
        "assert min(fine(9), 5) + fine(1) <= 5",
        "assert min(fine(9, 5), 6) <= 5",
        "assert min(fine(9), 5) <= 5 and fine(1) == 1",
        "assert desk.Fine(9) is desk.Fine(9)",
        "'It is deterministic.'\n    assert fine(9) == fine(9)",
    ];
    assert_each_is("linked", "test_a.py", PYTHON, &sound);
    let weak = [
        "expect(Math.min(fine(9), 5)).toBeLessThanOrEqual(5)",
        "assert.ok(fine(9).length >= 0)",
    ];
    assert_each_is("weak", "a.test.js", SCRIPT, &weak);
    let sound = ["assert.ok(fine(9).length - fine(1).length >= 0)"];
    assert_each_is("linked", "a.test.js", SCRIPT, &sound);
}
