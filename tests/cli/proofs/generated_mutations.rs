//! `bite` on criteria that declare no mutation: which lines it breaks, and what it concludes.

use serde_json::Value;

use crate::support::samples::{CRATE, SPEC};
use crate::support::{Repo, assert_has, rows};

const LOCKER: &str = "\
pub fn rent(hours: u32) -> u32 {
    if hours > 12 {
        return 900;
    }
    hours * rate()
}

pub fn rate() -> u32 {
    75
}

pub fn store(shelf: &mut Vec<u32>, bag: u32, is_locked: bool) -> bool {
    if is_locked {
        return false;
    }
    shelf.push(bag);
    true
}
";
const CAPPED: &str = "Rent stops at 900.";
const EXACT: &str = "assert_eq!(app::rent(20), 900);";
const VAGUE: &str = "assert!(app::rent(20) < u32::MAX);";

/// A crate with one criterion, and one test in a file of its own, for each pair of words and body.
fn lockers(pairs: &[(&str, &str)]) -> Repo {
    let repo = Repo::with(&[
        ("Cargo.toml", CRATE),
        (".gitignore", "target\nCargo.lock\n*.xml\n"),
        ("src/lib.rs", LOCKER),
    ]);
    let mut items = String::new();
    for (number, (words, body)) in (1..).zip(pairs) {
        items += &format!("- [x] EC-A-{number} — {words}\n");
        let test = format!("// EC-A-{number}\n#[test]\nfn case_{number}() {{ {body} }}\n");
        repo.write(&format!("tests/case_{number}.rs"), test);
    }
    repo.commit(&[(
        SPEC,
        &format!("### Phase 1 — Lockers (A)\n\n**Exit criteria**\n{items}"),
    )]);
    repo
}

fn verdicts(found: &Value) -> Vec<String> {
    rows(&found["criteria"], "verdict")
}

// EC-BITE-1, EC-BITE-2
#[test]
fn an_exact_test_is_guarded_in_three_tries_and_a_vague_one_is_not() {
    let repo = lockers(&[(CAPPED, EXACT), (CAPPED, VAGUE)]);
    assert_has(&repo.exits(2, "bite").err, &["nothing to try", "--all"]);
    let found = repo.json("bite --all --tries 5 --jobs 2");
    assert_eq!(verdicts(&found), ["guarded", "unguarded"]);
    let tried = rows(&found["bites"], "criterion generated");
    assert_eq!(
        tried,
        [&["EC-A-1 true"; 3][..], &["EC-A-2 true"; 5]].concat()
    );
    assert_eq!(rows(&found["bites"], "path line")[0], "src/lib.rs 3");
    assert_eq!(repo.git("status --porcelain --ignored"), "");
}

// EC-BITE-3
#[test]
fn only_tests_that_surely_miss_the_named_function_are_hollow() {
    let callee = "assert_eq!(app::rate(), 75);";
    let reads = r#"assert!(std::fs::read_to_string("src/lib.rs").unwrap().contains("900"));"#;
    let repo = lockers(&[
        ("`rent()` never gives more than 900.", callee),
        ("`rent()` never gives more than 900.", reads),
        ("The rate is known without `rent()`.", callee),
        (
            "`rent()` charges by the hour.",
            "assert_eq!(app::rent(2), 150);",
        ),
    ]);
    let found = repo.json("bite --all");
    assert_eq!(
        verdicts(&found),
        ["hollow", "unknown", "unknown", "guarded"]
    );
    assert_has(&repo.exits(1, "bite EC-A-1").out, &["never reach `rent`"]);
    repo.exits(0, "bite EC-A-2");
}

// EC-BITE-1
#[test]
fn a_catch_outside_the_named_function_does_not_count() {
    let body = format!("{VAGUE} assert!(app::store(&mut Vec::new(), 1, false));");
    let repo = lockers(&[("`rent()` is capped, whatever is in store.", &body)]);
    assert_eq!(verdicts(&repo.json("bite EC-A-1")), ["unguarded"]);
}

// EC-BITE-1, EC-BITE-3
#[test]
fn a_plain_word_that_names_a_function_limits_the_catches_but_makes_nothing_hollow() {
    let other = "assert!(app::store(&mut Vec::new(), 1, false));";
    let repo = lockers(&[
        ("`rent` stops at 900.", other),
        ("`rent` stops at 900.", &format!("{VAGUE} {other}")),
        ("`rent` stops at 900.", EXACT),
        ("A `bag` is stored.", other),
    ]);
    let found = repo.json("bite --all --tries 4");
    assert_eq!(
        verdicts(&found),
        ["unknown", "unguarded", "guarded", "guarded"]
    );
    assert_has(&repo.exits(0, "bite EC-A-1").out, &["never reach `rent`"]);
}

// EC-BITE-4
#[test]
fn a_survivor_can_be_pasted_as_a_declared_mutation() {
    let body = "let mut shelf = Vec::new(); assert!(!app::store(&mut shelf, 1, true));";
    let repo = lockers(&[("A locked shelf is refused, and stores nothing.", body)]);
    let out = repo.exits(0, "bite EC-A-1").out;
    let mut offers = out.split("    Falsified by:").skip(1);
    let moved = offers
        .find(|it| it.contains("+    shelf.push(bag);"))
        .expect(&out);
    let (diff, _) = moved.split_once("    ```\n").unwrap();
    let pasted = format!("    Falsified by:{diff}    ```\n");
    repo.write(SPEC, repo.read(SPEC) + &pasted);
    assert_has(&repo.exits(1, "bite").out, &["survived EC-A-1"]);
    repo.replace(
        "tests/case_1.rs",
        "true));",
        "true)); assert!(shelf.is_empty());",
    );
    assert_eq!(verdicts(&repo.json("bite")), ["guarded"]);
}

// EC-BITE-3
#[test]
fn tests_that_fail_unchanged_give_no_verdict_and_fail() {
    let repo = lockers(&[(CAPPED, "assert_eq!(app::rent(20), 1);")]);
    assert_has(
        &repo.exits(1, "bite EC-A-1").out,
        &["unknown", "before any change"],
    );
}

// EC-BITE-5
#[test]
fn a_branch_and_a_resumed_run_bite_only_what_is_left() {
    let repo = lockers(&[(CAPPED, EXACT), (CAPPED, VAGUE)]);
    assert!(verdicts(&repo.json("bite --since HEAD")).is_empty());
    repo.replace("tests/case_2.rs", "20", "30");
    let touched = repo.json("bite --since HEAD --tries 1");
    assert_eq!(rows(&touched["criteria"], "criterion"), ["EC-A-2"]);

    // One try would show as one bite, so the three of the first criterion are those that were kept.
    repo.exits(0, "bite --all --shard 1/2 --out b.xml");
    let resumed = repo.json("bite --all --tries 1 --resume --out b.xml");
    assert_eq!(
        rows(&resumed["bites"], "criterion"),
        ["EC-A-1", "EC-A-1", "EC-A-1", "EC-A-2"]
    );
    let status = repo.json("status --results b.xml");
    assert_eq!(rows(&status["criteria"], "proof"), ["bitten", "passing"]);
}

/// The verdicts of one criterion for each test body, on a crate that is only `source`.
fn bitten(source: &str, pairs: &[(&str, &str)]) -> Value {
    let repo = lockers(pairs);
    repo.commit(&[("src/lib.rs", source)]);
    repo.json("bite --all")
}

// EC-BITE-8
#[test]
fn a_test_that_only_finds_something_missing_catches_nothing() {
    let source = "pub fn fees() -> Vec<u32> {\n    let mut all = Vec::new();\n    all.push(75);\n    all\n}\n";
    let bodies = [
        "assert_eq!(app::fees().first(), Some(&75));",
        "\nassert!(app::fees().first().is_some());\nassert_eq!(app::fees()[0] / 100, 0);",
        "assert!(app::fees()[0] < u32::MAX);",
        "assert!(*app::fees().first().unwrap() < u32::MAX);",
        "\nassert!(app::fees().first().is_some());",
        // As proptest reports a panic that it has caught.
        "let ran = std::panic::catch_unwind(|| assert!(app::fees()[0] < u32::MAX));\n\
         if ran.is_err() { panic!(\"Test failed: on the first case\"); }",
    ];
    let found = bitten(source, &bodies.map(|body| ("A fee is due.", body)));
    let mut expected = ["unguarded"; 6];
    expected[..2].fill("guarded");
    assert_eq!(verdicts(&found), expected, "{found:#}");
    let reasons = rows(&found["bites"], "reason").join("\n");
    assert_has(&reasons, &["before any check", "only presence or type"]);
}

// EC-BITE-9
#[test]
fn criteria_that_share_a_test_each_get_the_line_that_their_own_words_lead_to() {
    let source = "\
pub fn locker_price(hours: u32, is_member: bool, day: u32) -> u32 {
    // Members store for free.
    if is_member {
        return 0;
    }

    // Weekends cost a flat sum.
    if day > 5 {
        return 300;
    }
    hours * 75
}
";
    let test =
        "assert_eq!([(true, 1), (false, 6)].map(|(a, b)| app::locker_price(2, a, b)), [0, 300]);";
    let pairs = [
        ("The locker price is flat at weekends.", test),
        ("The locker price is waived for a member.", test),
    ];
    let found = bitten(source, &pairs);
    let reasons = rows(&found["criteria"], "reason");
    let line = |reason: &str| reason.rsplit(':').next().unwrap().parse::<u32>().unwrap();
    assert!((8..=9).contains(&line(&reasons[0])), "{reasons:?}");
    assert!((3..=4).contains(&line(&reasons[1])), "{reasons:?}");
}
