//! Generated mutations of one small project in each language, under that language's real tools.

use crate::javascript::project;
use crate::support::samples::{SPEC, spec};
use crate::support::{Repo, rows};

/// In every project the first criterion's test checks the value, and the second's only its kind.
#[track_caller]
fn assert_only_the_exact_test_guards(repo: &Repo, source: &str) {
    let criteria = [
        "[x] EC-A-1 — A fine never passes 500.",
        "[x] EC-A-2 — A fine grows by the day.",
    ];
    repo.commit(&[(SPEC, &spec(&criteria))]);
    let found = repo.json("bite --all --tries 4");
    assert_eq!(
        rows(&found["criteria"], "verdict"),
        ["guarded", "unguarded"],
        "{found:#}"
    );
    for bite in found["bites"].as_array().unwrap() {
        assert_eq!(bite["path"], source, "{bite:#}");
        // Any other outcome means that the mutant did not build, or crashed.
        assert!(
            bite["outcome"] == "caught" || bite["outcome"] == "survived",
            "{bite:#}"
        );
    }
    assert_eq!(repo.git("status --short"), "");
}

// EC-BITE-6
#[test]
fn python_is_bitten_under_pytest() {
    let source =
        "def fine_for(days):\n    if days > 25:\n        return 500\n    return days * 20\n";
    let tests = "from fines import fine_for\n\n\
        # EC-A-1\ndef test_cap():\n    assert fine_for(90) == 500\n\n\
        # EC-A-2\ndef test_kind():\n    assert isinstance(fine_for(3), int)\n";
    let repo = Repo::with(&[("fines.py", source), ("test_fines.py", tests)]);
    assert_only_the_exact_test_guards(&repo, "fines.py");
}

// EC-BITE-8
#[test]
fn a_python_test_that_only_misses_an_item_catches_nothing() {
    let source = "def fines(days):\n    owed = []\n    owed.append(500)\n    return owed\n";
    let test =
        |check: &str| format!("from fines import fines\ndef test_a():\n    assert {check}\n");
    let repo = Repo::with(&[
        ("fines.py", source),
        ("test_exact.py", &test("fines(90)[0] == 500")),
        ("test_vague.py", &test("fines(90)[0] is not None")),
    ]);
    let criteria = [
        "[x] EC-A-1 — Proven by `python3 -m pytest test_exact.py`.",
        "[x] EC-A-2 — Proven by `python3 -m pytest test_vague.py`.",
    ];
    repo.commit(&[(SPEC, &spec(&criteria))]);
    let found = repo.json("bite --all");
    assert_eq!(
        rows(&found["criteria"], "verdict"),
        ["guarded", "unguarded"],
        "{found:#}"
    );
    let reasons = rows(&found["bites"], "reason").join("\n");
    assert!(reasons.contains("with IndexError"), "{found:#}");
}

// EC-BITE-8
#[test]
fn a_javascript_test_that_only_misses_an_item_catches_nothing() {
    let source = "exports.fines = function () {\n  const owed = [];\n  owed.push({ sum: 500 });\n  return owed;\n};\n";
    let checks = [
        "assert.equal(fines()[0].sum, 500)",
        "assert.ok(fines()[0].sum !== 0)",
        "assert.notStrictEqual(fines()[0], undefined)",
    ];
    let mut tests = "const assert = require('assert'), { test } = require('node:test');\n\
        const { fines } = require('./fines.js');\n"
        .to_owned();
    for (number, check) in (1..).zip(checks) {
        tests += &format!("// EC-A-{number}\ntest('case {number}', () => {{\n  {check};\n}});\n");
    }
    let repo = Repo::with(&[
        ("package.json", "{}"),
        ("fines.js", source),
        ("fines.test.js", &tests),
    ]);
    let criteria = [
        "[x] EC-A-1 — Owed.",
        "[x] EC-A-2 — Due.",
        "[x] EC-A-3 — Kept.",
    ];
    repo.commit(&[(SPEC, &spec(&criteria))]);
    let found = repo.json("bite --all");
    let verdicts = rows(&found["criteria"], "verdict");
    assert_eq!(verdicts, ["guarded", "unguarded", "unguarded"], "{found:#}");
}

const SCRIPT_TESTS: &str = "import assert from 'node:assert';\nimport { fineFor } from './fines.js';\n\n\
    // EC-A-1\ntest('cap', () => { assert.equal(fineFor(90), 500); });\n\n\
    // EC-A-2\ntest('kind', () => { assert.equal(typeof fineFor(3), 'number'); });\n";

// EC-BITE-6
#[test]
fn javascript_is_bitten_under_node() {
    let source =
        "export function fineFor(days) {\n  if (days > 25) return 500;\n  return days * 20;\n}\n";
    let repo = Repo::with(&[
        ("package.json", r#"{"type": "module"}"#),
        ("fines.js", source),
        (
            "fines.test.js",
            &format!("import {{ test }} from 'node:test';\n{SCRIPT_TESTS}"),
        ),
    ]);
    assert_only_the_exact_test_guards(&repo, "fines.js");
}

// EC-RUN-10
#[test]
fn node_runs_every_file_of_joined_commands() {
    let test = |check: &str| {
        format!(
            "const assert = require('assert'), {{ test }} = require('node:test');\n\
            const {{ cap }} = require('./fines.js');\ntest('cap', () => {{ {check}; }});\n"
        )
    };
    let criterion = "[x] EC-A-1 — Proven by `node --test a.test.js` and `node --test b.test.js`.";
    let repo = Repo::with(&[
        ("package.json", "{}"),
        (
            "fines.js",
            "function cap() {\n  return 500;\n}\nmodule.exports = { cap };\n",
        ),
        ("a.test.js", &test("assert.equal(typeof cap(), 'number')")),
        ("b.test.js", &test("assert.equal(cap(), 500)")),
    ]);
    repo.commit(&[(SPEC, &spec(&[criterion]))]);
    let found = repo.json("bite --all");
    assert_eq!(rows(&found["criteria"], "verdict"), ["guarded"]);
    let reason = &rows(&found["criteria"], "reason")[0];
    assert!(reason.contains("fines.js:2"), "{found:#}");
}

// EC-BITE-6
#[test]
fn typescript_is_bitten_under_vitest() {
    let source = "export function fineFor(days: number): number {\n  if (days > 25) return 500;\n  return days * 20;\n}\n";
    let repo = project(
        r#"{"type": "module", "scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "*"}}"#,
        &[
            ("fines.ts", source),
            (
                "fines.test.ts",
                &format!("import {{ test }} from 'vitest';\n{SCRIPT_TESTS}"),
            ),
        ],
    );
    assert_only_the_exact_test_guards(&repo, "fines.ts");
}

// EC-BITE-6
#[test]
fn go_is_bitten_under_go_test() {
    // `isLate` is used once, so a mutant that left it out would not build.
    let source = "package fines\n\nfunc FineFor(days int) int {\n\tisLate := days > 25\n\
        \tif isLate {\n\t\treturn 500\n\t}\n\treturn days * 20\n}\n";
    let tests = "package fines\n\nimport \"testing\"\n\n\
        // EC-A-1\nfunc TestCap(t *testing.T) {\n\tif FineFor(90) != 500 {\n\t\tt.Fatal(\"not capped\")\n\t}\n}\n\n\
        // EC-A-2\nfunc TestKind(t *testing.T) {\n\tif FineFor(3) < 0 {\n\t\tt.Fatal(\"negative\")\n\t}\n}\n";
    let repo = Repo::with(&[
        ("go.mod", "module fines\n\ngo 1.19\n"),
        ("fines.go", source),
        ("fines_test.go", tests),
    ]);
    assert_only_the_exact_test_guards(&repo, "fines.go");
}

// EC-BITE-6
#[test]
fn rust_is_bitten_under_cargo() {
    let source = "#![deny(unused_variables)]\n\npub fn fine_for(days: u32) -> u32 {\n    let is_late = days > 25;\n    \
        if is_late {\n        return 500;\n    }\n    days * 20\n}\n";
    let tests = "// EC-A-1\n#[test]\nfn cap() {\n    assert_eq!(desk::fine_for(90), 500);\n}\n\n\
        // EC-A-2\n#[test]\nfn kind() {\n    assert!(desk::fine_for(3) < u32::MAX);\n}\n";
    let repo = Repo::with(&[
        (
            "Cargo.toml",
            "[package]\nname = \"desk\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
        ),
        (".gitignore", "target\nCargo.lock\n"),
        ("src/lib.rs", source),
        ("tests/fines.rs", tests),
    ]);
    assert_only_the_exact_test_guards(&repo, "src/lib.rs");
}

/// The versions are those in Debian's own Maven repository, so nothing is downloaded.
const POM: &str = "<project><modelVersion>4.0.0</modelVersion>
<groupId>desk</groupId><artifactId>desk</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>RESOURCES</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>COMPILER</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>SUREFIRE</version></plugin>
</plugins></build></project>
";
const DEBIAN_REPOSITORY: &str = "/usr/share/maven-repo";

fn installed_version(plugin: &str) -> String {
    let folder = format!("{DEBIAN_REPOSITORY}/org/apache/maven/plugins/maven-{plugin}-plugin");
    let versions = std::fs::read_dir(folder).expect("install the Maven plugins that .ci/run names");
    // The folders of older versions only point to the one that has a jar.
    let mut versions = versions
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect::<Vec<_>>();
    versions.sort_by_key(|version| {
        version
            .split('.')
            .map(|part| part.parse().unwrap_or(0))
            .collect::<Vec<u32>>()
    });
    versions.pop().unwrap()
}

// EC-BITE-6
#[test]
fn java_is_bitten_under_maven() {
    let source = "package desk;\n\npublic class Fines {\n    public static int fineFor(int days) {\n        \
        if (days > 25) {\n            return 500;\n        }\n        return days * 20;\n    }\n}\n";
    let tests = "package desk;\n\nimport static org.junit.Assert.*;\nimport org.junit.Test;\n\npublic class FinesTest {\n    \
        // EC-A-1\n    @Test\n    public void cap() {\n        assertEquals(500, Fines.fineFor(90));\n    }\n\n    \
        // EC-A-2\n    @Test\n    public void kind() {\n        assertTrue(Fines.fineFor(3) >= 0);\n    }\n}\n";
    let pom = ["resources", "compiler", "surefire"]
        .iter()
        .fold(POM.to_owned(), |pom, plugin| {
            pom.replace(&plugin.to_uppercase(), &installed_version(plugin))
        });
    let path = "src/main/java/desk/Fines.java";
    let repo = Repo::with(&[
        ("pom.xml", &pom),
        (
            ".mvn/maven.config",
            &format!("--offline\n-Dmaven.repo.local={DEBIAN_REPOSITORY}\n"),
        ),
        (".gitignore", "target\n"),
        (path, source),
        ("src/test/java/desk/FinesTest.java", tests),
    ]);
    assert_only_the_exact_test_guards(&repo, path);
}
