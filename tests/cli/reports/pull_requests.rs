//! `report --since` and `report --max-chars`.

use crate::support::samples::*;
use crate::support::{Repo, assert_has};

const TESTS: &str = "tests/test_a.py";
const UNCHANGED: &str = "**Since `main`:** no criterion changed, and no finding is new.";

/// A test `test_N` of `EC-A-N` for each number.
fn tests_of(numbers: impl IntoIterator<Item = usize>) -> String {
    let mut source = String::new();
    for number in numbers {
        source += &format!("# EC-A-{number}\ndef test_{number}():\n    assert run({number})\n\n");
    }
    source
}

fn branch_from(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::with(files);
    repo.git("switch -q -c topic");
    repo
}

fn since(repo: &Repo, options: &str) -> String {
    repo.exits(0, &format!("report --since main {options}")).out
}

#[track_caller]
fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "`{part}` is in:\n{text}");
    }
}

// EC-SINCE-1
#[test]
fn each_tick_says_whether_it_has_a_test() {
    let items = [
        "[ ] EC-A-1 — Kept.",
        "[ ] EC-A-2 — Sent.",
        "[ ] EC-A-3 — Read.",
        "[ ] A | b <i> @all",
    ];
    let repo = branch_from(&[(SPEC, &spec(&items))]);
    repo.replace(SPEC, "[ ] EC-A-1", "[x] EC-A-1");
    repo.replace(SPEC, "[ ] A |", "[x] A |");
    repo.commit(&[(TESTS, &tests_of([1, 2]))]);
    let report = since(&repo, "");
    assert_has(
        report.lines().next().unwrap(),
        &[
            "2 ticked (1 with no test), 2 gained a test",
            "nothing was run",
        ],
    );
    let (ticked, gained) = report.split_once("## Gained a test").unwrap();
    assert_has(
        ticked,
        &[
            "| ✅ | EC-A-1 Kept. | Has a test: test\\_1 |",
            "| ❌ | specs/v1.md:7 A \\| b &lt;i&gt; @&#8203;all | **No test:**",
        ],
    );
    assert_has(gained, &["EC-A-2 Sent. | Has a test: test\\_2"]);
    assert_lacks(&report, &["EC-A-3", "assed", "roven:", "Other changes"]);
}

// EC-SINCE-2
#[test]
fn lost_tests_lost_ticks_and_stale_citations_are_what_broke() {
    let items = [
        "[x] EC-A-1 — Kept.",
        "[x] EC-A-2 — Sent.",
        "[x] EC-A-3 — Read.",
        "[x] EC-A-4 — Never had a test.",
        "[x] EC-A-5 — Rests. Proven by EC-A-3.",
    ];
    let repo = branch_from(&[
        (SPEC, &spec(&items)),
        (TESTS, &tests_of(1..=3)),
        ("src/sync.py", &sync(0)),
        ("notes.md", "See `upload` at sync.py:8.\n"),
    ]);
    repo.write(TESTS, tests_of(2..=3));
    repo.replace(TESTS, "def test_2", "@pytest.mark.skip\ndef test_2");
    repo.replace(SPEC, "[x] EC-A-3", "[ ] EC-A-3");
    repo.commit(&[("src/sync.py", &sync(2))]);
    let report = since(&repo, "");
    assert_has(
        &report,
        &[
            "4 criteria broke",
            "EC-A-1 Kept. | yes | test\\_1 was removed or unlinked",
            "EC-A-2 Sent. | yes | test\\_2 is always skipped",
            "EC-A-3 Read. | yes | its tick was taken back",
            "| yes | a criterion that it rests on is no longer met",
            "**moved-ref** (1 new error): run `roadmap fix`\n\n- notes.md:1: ",
        ],
    );
    assert_lacks(&report, &["EC-A-4", "## Ticked", "## Gained"]);
}

// EC-SINCE-3
#[test]
fn moves_renames_and_later_work_on_main_are_no_change() {
    let items = ["[x] EC-A-1 — Kept.", "[x] Has no ID.", "[ ] Nor has this."];
    let test = |name: &str, variable: &str| {
        format!("# EC-A-1\ndef {name}():\n    {variable} = run()\n    assert {variable} == 1\n")
    };
    let repo = branch_from(&[(SPEC, &spec(&items)), (TESTS, &test("test_1", "n"))]);
    repo.git("switch -q main");
    repo.replace(SPEC, "[ ] Nor", "[x] Nor");
    repo.commit(&[]);
    repo.git("switch -q topic");
    let reordered = spec(&[items[2], items[1], items[0]]);
    repo.write(TESTS, test("test_kept", "count"));
    repo.commit(&[(SPEC, &format!("# Title\n\n{reordered}"))]);
    assert_eq!(since(&repo, ""), format!("{UNCHANGED}\n"));

    repo.write(
        SPEC,
        spec(&[
            "[x] EC-A-1 — Kept for a year.",
            items[1],
            "[ ] EC-A-2 — New.",
        ]),
    );
    assert_has(&since(&repo, ""), &["1 added, 1 reworded, 1 removed."]);
}

// EC-SINCE-4
#[test]
fn results_make_no_difference_of_their_own() {
    let items = [
        "[x] EC-A-1 — Passes.",
        "[x] EC-A-2 — Fails.",
        "[x] EC-A-3 — Is not run.",
        "[ ] EC-A-4 — Later.",
        "[ ] EC-A-5 — Later, and not run.",
    ];
    let repo = branch_from(&[(SPEC, &spec(&items)), (TESTS, &tests_of(1..=5))]);
    repo.write(
        "junit.xml",
        "<testsuite><testcase classname='tests.test_a' name='test_1'/>\
         <testcase classname='tests.test_a' name='test_2'><failure/></testcase>\
         <testcase classname='tests.test_a' name='test_4'/></testsuite>",
    );
    assert_eq!(
        since(&repo, "--results junit.xml"),
        format!(
            "{UNCHANGED} In the results, 1 criterion failed, perhaps before this branch too: \
             EC-A-2.\n"
        )
    );

    repo.replace(SPEC, "[ ]", "[x]");
    let report = since(&repo, "--results junit.xml");
    assert_has(
        &report,
        &[
            "EC-A-4 Later. | Passed: test\\_4",
            "not run. | Has a test, with no passing run in the results",
            "- EC-A-2 Fails. — test\\_2 failed",
        ],
    );
    assert_lacks(&report, &["## Broke", "EC-A-1", "EC-A-3"]);
}

// EC-SINCE-5
#[test]
fn paths_narrow_it_and_a_template_gets_the_same_data() {
    let other = phase(1, "B", "(none)", &["[ ] EC-B-1 — Shown."]);
    let repo = branch_from(&[
        (SPEC, &spec(&["[ ] EC-A-1 — Kept."])),
        ("specs/v2.md", &other),
    ]);
    repo.replace(SPEC, "[ ]", "[x]");
    repo.replace("specs/v2.md", "[ ]", "[x]");
    let narrowed = since(&repo, "specs/v2.md");
    assert_has(&narrowed, &["1 ticked", "EC-B-1"]);
    assert_lacks(&narrowed, &["EC-A-1"]);

    repo.write(
        "list.html",
        "{{ summary.total }}{% for c in since.ticked %} {{ c.id }}={{ c.state }}{% endfor %}",
    );
    assert_eq!(
        since(&repo, "--template list.html"),
        "2 EC-A-1=no_test EC-B-1=no_test"
    );
    repo.write(
        "names.txt",
        "{% for each in [since, since.ticked[0]] %}{% for name in each %}`{{ name }}` \
         {% endfor %}{% endfor %}",
    );
    let names = since(&repo, "--template names.txt");
    assert_has(&names, &["`broke`", "`label`"]);
    let names: Vec<&str> = names.split_whitespace().collect();
    let manual = include_str!("../../../docs/json.md");
    assert_has(manual, &names);
}

// EC-SINCE-6
#[test]
fn other_formats_are_refused() {
    let repo = project();
    for option in ["--since main", "--max-chars 9000"] {
        for format in [
            "--format html",
            "--format csv",
            "--format badge",
            "-o a.html",
        ] {
            let run = repo.exits(2, &format!("report {option} {format}"));
            assert_has(&run.err, &["only Markdown", "help: "]);
        }
    }
    repo.write("page.html.j2", "<p>");
    let run = repo.exits(2, "report --max-chars 9000 --template page.html.j2");
    assert_has(&run.err, &["only Markdown", "page.html.j2"]);
}

/// Forty met criteria, an open one and one with no test.
fn long_roadmap() -> String {
    let mut items = Vec::new();
    for number in 1..=40 {
        items.push(format!("[x] EC-A-{number} — Takes some room."));
    }
    items.push("[ ] EC-A-41 — Is open.".to_owned());
    items.push("[x] EC-A-42 — Has no test.".to_owned());
    // A graph is drawn only if it has an edge.
    let later = phase(2, "B", "A", &[]);
    spec(&items.iter().map(String::as_str).collect::<Vec<_>>()) + &later
}

fn long_project() -> Repo {
    let repo = branch_from(&[(TESTS, &tests_of(1..=40))]);
    repo.commit(&[(SPEC, &long_roadmap())]);
    repo
}

#[track_caller]
fn fitted(repo: &Repo, options: &str, most: usize) -> String {
    let report = repo
        .exits(0, &format!("report {options} --max-chars {most}"))
        .out;
    assert!(report.chars().count() <= most, "over {most}:\n{report}");
    assert_lacks(&report, &["roadmap part"]);
    report
}

// EC-FIT-1
#[test]
fn a_report_that_fits_is_unchanged() {
    let repo = long_project();
    for options in ["", "--since main"] {
        let whole = repo.exits(0, &format!("report {options}")).out;
        let length = whole.chars().count();
        assert_eq!(fitted(&repo, options, length), whole);
        assert_has(&fitted(&repo, options, length - 1), &["Left out to fit"]);
    }
}

// EC-FIT-2
#[test]
fn the_least_valuable_parts_go_first_and_are_counted() {
    let repo = long_project();
    let report = fitted(&repo, "", 2400);
    let left_out = 40 - report.matches("Takes some room").count();
    let note = format!(
        "**Left out to fit:** {left_out} criteria. For the whole report, run `roadmap report`.\n"
    );
    assert!(report.ends_with(&note), "{report}");
    assert_has(&report, &["Is open", "Has no test", "```mermaid"]);

    let report = fitted(&repo, "", 1100);
    assert_has(
        &report,
        &[
            "**Not ready:**",
            "unproven-done",
            "40 of 42 met",
            "42 criteria, 1 graph.",
        ],
    );
    assert_lacks(&report, &["<details", "```"]);

    repo.exits(0, "report --since main --max-chars=800 -o comment.md");
    let comment = repo.read("comment.md");
    assert_has(
        &comment,
        &[
            "## Broke",
            "**No test:**",
            "run `roadmap report --since main`.",
        ],
    );
}

// EC-FIT-2
#[test]
fn a_template_that_extends_the_report_keeps_its_own_blocks() {
    let repo = long_project();
    repo.write(
        "own.txt",
        "{% extends 'roadmap/report.md' %}{% block footer %}Ask the team.\n{% endblock %}",
    );
    let report = fitted(&repo, "--template own.txt", 1500);
    assert_has(
        &report,
        &["Has no test", "Ask the team.\n\n**Left out to fit:**"],
    );
}

// EC-FIT-3
#[test]
fn any_markdown_is_cut_where_it_stays_well_formed() {
    let repo = project();
    let template = "Verdict é.\n\n<details>\n<summary>More</summary>\n\n\
        ````text\n{% for n in range(12) %}``` <details> line {{ n }}\n{% endfor %}````\n\n\
        | a | b |\n|---|---|\n{% for n in range(12) %}| row {{ n }} | cell |\n{% endfor %}\n\
        \n</details>\n\n## Last\n\n{% for n in range(150) %}**two words** {% endfor %}\n";
    repo.write("own.txt", template);
    for most in (120..1100).step_by(37) {
        let report = fitted(&repo, "--template own.txt", most);
        let (kept, note) = report.split_once("\n\n**Left out to fit:** ").unwrap();
        assert_has(note, &[" line"]);
        let lines_of = |start: &str| kept.lines().filter(|line| line.starts_with(start)).count();
        assert_eq!(lines_of("````") % 2, 0, "{report}");
        assert_eq!(lines_of("<details>"), lines_of("</details>"), "{report}");
        assert_eq!(
            lines_of("| row"),
            kept.matches("| cell |").count(),
            "{report}"
        );
        assert_eq!(lines_of("| a |") > 0, lines_of("| row") > 0, "{report}");
        assert_eq!(lines_of("## Last"), lines_of("**two"), "{report}");
        assert_eq!(kept.matches("**").count() % 2, 0, "{report}");
        assert!(report.chars().count() + 90 > most, "{most}:\n{report}");
    }
}

// EC-FIT-4
#[test]
fn too_small_a_limit_is_an_error_that_gives_the_least() {
    let repo = long_project();
    let run = repo.exits(2, "report --max-chars 50");
    assert_eq!(run.out, "");
    let (_, least) = run.err.split_once("help: give at least ").unwrap();
    let least: usize = least.trim().parse().unwrap();
    assert_has(
        &fitted(&repo, "", least),
        &["**Not ready:**", "other lines"],
    );
    repo.exits(2, &format!("report --max-chars {}", least - 1));
}
