//! An abridged file must read exactly as the grammar reads the whole of it.

use proptest::prelude::*;
use proptest::sample::select;

use super::{Asked, Judging, ParsedFile};
use crate::code::parse;
use crate::code::{Language, Strength, Test, strengths_at};
use crate::text::Text;

const PYTHON: [&str; 35] = [
    "import os\n",
    "\n",
    "# A comment with ' and (\n",
    "\"\"\"A docstring.\n\ndef test_quoted():\n    assert f()\n\"\"\"\n",
    "def test_plain():\n    a = f()\n    assert a  # why\n    g(a)\n",
    "def test_first():\n    assert f('#')\n",
    "def test_always_true():\n    assert True\n    h()\n",
    "def test_true_then_real():\n    assert x == x\n    assert f()\n",
    "def test_in_a_loop():\n    for a in f():\n        assert a\n    else:\n        assert b\n",
    "def test_after_a_loop():\n    for a in f():\n        g(a)\n    with h():\n        assert a\n",
    "def test_skipped():\n    pytest.skip('later')\n    assert f()\n",
    "def test_through_helpers():\n    outer(f())\n",
    "def outer(a):\n    return inner(a)\n",
    "def inner(a):\n    '''Checks ü.'''\n    assert a\n    # At its foot: é\n",
    "def stub():\n    raise NotImplementedError\n",
    "def test_one_line(): assert f()\n",
    "@pytest.mark.parametrize('a', [1,\n2])\nasync def test_cases(\n    a,\n):\n    assert a, \\\n'no'\n",
    "class TestGroup:\n    \"\"\"Doc.\"\"\"\n\n    def test_own(self):\n        self.assertEqual(f(), 1)\n\n    # Below.\n",
    "class TestMany:\n    def test_a(self):\n        assert f()\n\n    # Above.\n    def test_b(self):\n        self.test_a()\n\n    def test_c(self):\n        g()\n",
    "class TestChild(TestGroup):\n    def assert_nothing(self):\n        pass\n    def test_hollow(self):\n        self.assert_nothing()\n",
    "class Fake(Base):\n    def test_connection(self):\n        return f\"{{{a}}} {b!r:{c}}\"\n",
    "class Problem(Exception): \"\"\"Doc.\"\"\"\n",
    "if os.name:\n\tdef test_tabs():\n\t\tassert rb'\\'' in f()\n",
    "TABLE = {\n'def': 1,\n}\n",
    "pytestmark = pytest.mark.slow\n",
    "def test_returns():\n    return\n    assert f()\n    g()\n",
    "def test_caught():\n    try:\n        assert f()\n    except Exception:\n        pass\n    g()\n",
    "def test_own_data():\n    a = [1]\n    assert a == [1]\n    g()\n",
    "def test_own_class():\n    assert Own().a\n",
    "class Own:\n    def __init__(self):\n        self.a = f()\n",
    "def test_patched():\n    m.f = lambda: 1\n    assert m.f()\n    g()\n",
    "class Cases(Base):\n    def test_real(self):\n        assert f()\n",
    "LIMITS = [made()]\ndef made():\n    return 1\n",
    "def test_limits():\n    assert LIMITS\n",
    "def setup_function():\n    pytest.skip('later')\n",
];
const GO: [&str; 19] = [
    "\n",
    "// A comment with ` and (\n",
    "/* Two\nfunc TestQuoted(t *testing.T) {\n*/\n",
    "var text = `\nfunc TestRaw(t *testing.T) {}\n`\n",
    "func TestPlain(t *testing.T) {\n\tif a / b != '\\'' {\n\t\tt.Fatal(\"}\")\n\t}\n} // why\n",
    "func TestHollow(t *testing.T) {\n\tquiet(t)\n}\n",
    "func TestTrue(t *testing.T) {\n\tassert.True(t, true)\n\trequire.NoError(t, f())\n}\n",
    "func TestLoop(t *testing.T) {\n\tfor _, a := range all() {\n\t\tt.Error(a)\n\t}\n}\n",
    "func TestCases(t *testing.T) {\n\tt.Run(\"a\", func(t *testing.T) {\n\t\tt.Fatal(1)\n\t})\n}\n",
    "func TestSkipped(t *testing.T) {\n\tt.Skip()\n\tt.Fatal(1)\n}\n",
    "func stub() struct {\n\ta int\n} {\n\tpanic(\"not implemented\")\n}\n",
    "func TestReturns(t *testing.T) {\n\treturn\n\tt.Fatal(f())\n\tg()\n}\n",
    "func TestOwnData(t *testing.T) {\n\ta := 1\n\trequire.Equal(t, 1, a)\n\tg()\n}\n",
    "func ExampleA() {\n\tf()\n\t// Output: 1\n}\n",
    "func FuzzA(f *testing.F) {\n\tf.Skip()\n\tg()\n}\n",
    "func quiet(t *testing.T) {}\n",
    "func TestThrough(t *testing.T) {\n\tloud()\n}\n",
    "func loud() {\n\tpanic(1)\n}\n",
    "func (s *Suite) TestMethod() {\n\ts.Run(\"a\", func() { s.True(f()) })\n}\n",
];

const RUST: [&str; 18] = [
    "// A comment with \" and {\n",
    "/// Doc.\n/* Outer /* fn inner() { */ ü */\n",
    "const TEXT: &str = r#\"\n#[test]\nfn quoted() { \" }\n\"#;\n",
    "fn marks<'a>(a: &'a [u8; 2]) -> (char, u8, &'a str) {\n    ('{', b'\\'', \"}\n\\\"\")\n}\n",
    "fn checked(a: u8) -> u8 {\n    assert!(a > 0);\n    a\n}\n",
    "fn bounded<T>(a: T)\nwhere\n    T: Into<u8>,\n{\n    checked(a.into());\n}\n",
    "fn grid() -> Grid<{ N }> {\n    todo!()\n}\n",
    "trait Shape {\n    fn area(&self) -> u8;\n    fn name(&self) {}\n}\n",
    "#[cfg(test)]\nuse std::io;\n",
    "#[test]\nfn plain() {\n    let a = checked(1);\n    assert_eq!(a, 1); // why\n    g(a);\n}\n",
    "#[test]\nfn through_the_product() {\n    checked(1);\n}\n",
    "#[test]\nfn true_then_through() {\n    assert!(true);\n    bounded(1);\n}\n",
    "#[test]\n#[should_panic]\nfn fails() {\n    f()\n}\n",
    "#[test]\nfn returns() {\n    return;\n    assert!(f())\n}\n",
    "#[test]\nfn hollow() {\n    marks(b\"ab\");\n}\n",
    "mod tests {\n    fn own() -> u8 { 1 }\n    #[test]\n    fn own_data() {\n        assert_eq!(own(), 1);\n    }\n}\n",
    "proptest! {\n    #[test]\n    fn holds(a in 0..9) {\n        prop_assert!(f(a));\n        g(a);\n    }\n}\n",
    "#[test]\nfn in_a_loop() {\n    'all: for a in f() {\n        assert!(a);\n    }\n}\n",
];
const SWIFT: [&str; 11] = [
    "// A comment with \" and {\n",
    "/* Outer /* func inner() { */ ü */\n",
    "let text = \"a \\(b[\"}\"] + (c)) \\\" {\"\n",
    "let raw = #\"a \" \\(\"#\n",
    "let long = \"\"\"\nfunc quoted() { \"\n\"\"\"\n",
    "protocol Shape {\n    func area() -> Int\n    var name: String { get }\n}\n",
    "func loud() {\n    XCTFail(all.map(\\.name))\n}\n",
    "class Plain: XCTestCase {\n    func testPlain() {\n        XCTAssertEqual(f(), 1)\n        g()\n    }\n\n    func testThrough() {\n        loud()\n    }\n}\n",
    "class Weak: XCTestCase {\n    func testTrue() {\n        XCTAssert(true)\n        g()\n    }\n\n    func testSkipped() throws {\n        throw XCTSkip(\"later\")\n    }\n}\n",
    "@Test func `a title`() {\n    #expect(f() == 1)\n}\n",
    "func stub() {\n    fatalError(\"not implemented\")\n}\n",
];

fn described(file: &ParsedFile) -> String {
    format!("{:#?}\n{:#?}", file.regions.0, file.outline)
}

fn tests_at(file: &ParsedFile, offset: usize) -> String {
    let mut tests: Vec<&Test> = file.outline.tests.iter().collect();
    tests.retain(|test| test.span.contains(&offset));
    format!("{tests:#?}")
}

fn around(path: &str, text: &Text, offset: usize) -> Option<ParsedFile> {
    parse::around(path, text, parse::skim(path, text.as_str())?, &[offset])
}

/// Judges each test that is left for later, with no other test asked about.
fn judged_one_by_one(mut file: ParsedFile, path: &str, text: &Text) -> ParsedFile {
    for test in &mut file.outline.tests {
        if test.strength == Strength::Unjudged {
            test.strength = strengths_at(path, text, &[test.span.start])[0];
        }
    }
    file
}

/// Returns whether the file could be abridged.
fn assert_reads_the_same(path: &str, source: &str) -> bool {
    let language = Language::of(path).unwrap();
    let text = Text::new(source.to_owned());
    let whole = parse::unabridged(language, path, &text, Judging::EveryTest).unwrap();
    let listed = parse::whole_file(path, &text, Judging::Later).unwrap();
    let listed = judged_one_by_one(listed, path, &text);
    assert_eq!(described(&listed), described(&whole), "{source}");
    for test in &whole.outline.tests {
        let at = test.span.start;
        if let Some(part) = around(path, &text, at) {
            let part = judged_one_by_one(part, path, &text);
            assert_eq!(tests_at(&part, at), tests_at(&whole, at), "{source}");
        }
    }
    let Some(abridged) = parse::all_abridged(path, &text, Asked::Verdict) else {
        return false;
    };
    assert_eq!(described(&abridged), described(&whole), "{source}");
    true
}

#[test]
fn most_files_are_abridged_and_an_unsure_one_is_not() {
    assert!(assert_reads_the_same("test_a.py", &PYTHON[..6].concat()));
    assert!(assert_reads_the_same("a_test.go", &GO[..6].concat()));
    assert!(assert_reads_the_same("a.rs", &RUST[..10].concat()));
    assert!(assert_reads_the_same("ATests.swift", &SWIFT[..8].concat()));
    for unsure in [
        "def test_a():\n    assert True\n    assert f()\n",
        "a = f\"{b[\"c\"]}\"\n",
        "a = (\n",
        "a = 'b\n",
    ] {
        assert!(!assert_reads_the_same("test_a.py", unsure), "{unsure}");
    }
}

#[test]
fn only_the_test_at_a_place_and_its_helpers_are_parsed() {
    let source = [PYTHON[4], PYTHON[11], PYTHON[5], PYTHON[12], PYTHON[13]].join("\n");
    let at = source.find("outer(f())").unwrap();
    let file = around("test_a.py", &Text::new(source), at).unwrap();
    let symbols = file.outline.symbols.iter().map(|it| it.names.concat());
    assert_eq!(
        symbols.collect::<Vec<_>>(),
        ["test_through_helpers", "outer", "inner"]
    );
}

#[test]
fn a_test_that_nobody_has_asked_about_proves_nothing() {
    let text = Text::new(PYTHON[4].to_owned());
    let listed = parse::whole_file("test_a.py", &text, Judging::Later).unwrap();
    assert!(listed.outline.tests[0].weakness().is_some());
    assert_eq!(strengths_at("test_a.py", &text, &[0]), [Strength::Sound]);
}

fn file_of(parts: &'static [&'static str]) -> impl Strategy<Value = String> {
    let part = (select(parts), select(&["", "\n", "\n\n"][..]));
    let part = part.prop_map(|(code, gap)| format!("{code}{gap}"));
    prop::collection::vec(part, 1..9).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(crate::properties::seeded())]

    // EC-CACHE-3
    #[test]
    fn abridged_python_reads_the_same(source in file_of(&PYTHON)) {
        assert_reads_the_same("test_a.py", &source);
    }

    // EC-CACHE-3
    #[test]
    fn abridged_go_reads_the_same(source in file_of(&GO)) {
        assert_reads_the_same("a_test.go", &format!("package a\n{source}"));
    }

    // EC-CACHE-3
    #[test]
    fn abridged_rust_reads_the_same(source in file_of(&RUST)) {
        assert_reads_the_same("src/a.rs", &source);
    }

    // EC-CACHE-3
    #[test]
    fn abridged_swift_reads_the_same(source in file_of(&SWIFT)) {
        assert_reads_the_same("ATests.swift", &format!("import XCTest\n{source}"));
    }
}

/// `ROADMAP_SOURCES=FOLDER cargo test real_files -- --ignored` tries the files of a real project.
#[test]
#[ignore = "needs a folder of source files"]
fn real_files_read_the_same() {
    let folder = std::env::var("ROADMAP_SOURCES").unwrap();
    let mut differing = Vec::new();
    let mut abridged_files = 0;
    for entry in ignore::Walk::new(folder) {
        let path = entry.unwrap().path().to_string_lossy().into_owned();
        let Some(language) = Language::of(&path) else {
            continue;
        };
        let text = Text::from_bytes(&std::fs::read(&path).unwrap()).unwrap();
        let Some(listed) = parse::all_abridged(&path, &text, Asked::Name) else {
            continue;
        };
        abridged_files += 1;
        let whole =
            described(&parse::unabridged(language, &path, &text, Judging::EveryTest).unwrap());
        let at_once = parse::all_abridged(&path, &text, Asked::Verdict);
        for abridged in at_once
            .into_iter()
            .chain([judged_one_by_one(listed, &path, &text)])
        {
            let abridged = described(&abridged);
            let mut lines = whole.lines().zip(abridged.lines());
            if let Some((whole, abridged)) = lines.find(|(one, other)| one != other) {
                differing.push(format!("{path}: {} / {}", whole.trim(), abridged.trim()));
            }
        }
    }
    assert!(abridged_files > 0);
    assert!(differing.is_empty(), "of {abridged_files}: {differing:#?}");
}

#[test]
fn leaving_out_bodies_keeps_all_that_names_or_marks_a_test() {
    let source = "slow = mark.slow\nclass TestA:\n    @cases(['x'])\n    def test_b(self):\n        \
                  assert body()\n    pytestmark = slow\ndef test_c(): pass";
    assert_eq!(
        parse::without_bodies("test_a.py", source),
        "slow = mark.slow\nclass TestA:\n    @cases(['x'])\n    def test_b\n    \
         pytestmark = slow\ndef test_c"
    );
    let unclosed = "def test_a():\n    call('";
    assert_eq!(parse::without_bodies("test_a.py", unclosed), unclosed);
}
