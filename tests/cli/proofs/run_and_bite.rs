//! `run` on the commands that criteria give, and `bite` on their mutations.

use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

const LIBRARY: &str = "pub fn save(stale: bool) -> bool {\n    if stale {\n        \
    return false;\n    }\n    true\n}\n";

/// A crate with one test that can tell a stale save, and one that cannot.
fn saving(roadmap: &str) -> Repo {
    let tests = "#[test]\nfn refuses() { assert!(!app::save(true)); }\n#[test]\n\
                 fn accepts() { assert!(app::save(false)); }\n";
    Repo::with(&[
        ("Cargo.toml", CRATE),
        (".gitignore", "target\nCargo.lock\n*.xml\n"),
        ("src/lib.rs", LIBRARY),
        ("tests/save.rs", tests),
        (SPEC, roadmap),
    ])
}

fn mutated(number: usize, test: &str, old: &str, new: &str) -> String {
    format!(
        "- [x] EC-A-{number} — Saves. Proven by `cargo test {test}`. Falsified by:\n  ```diff\n  \
         --- src/lib.rs\n  -{old}\n  +{new}\n  ```\n"
    )
}

// EC-RUN-1
#[test]
fn each_command_runs_once_and_its_results_read_back() {
    let repo = saving(&proven_by(&[
        "cargo test refuses",
        "cargo  test 'refuses'",
        "cargo test",
    ]));
    assert_has(
        &repo.exits(0, "run --out out.xml").out,
        &["Ran 2 commands: 2 passed"],
    );
    assert_eq!(
        rows(&repo.json("status --results out.xml")["criteria"], "proof"),
        ["passing"; 3]
    );
    repo.replace("src/lib.rs", "return false", "return true");
    repo.exits(1, "run EC-A-1 --out out.xml");
    assert_eq!(
        rows(&repo.json("status --results out.xml")["criteria"], "proof"),
        ["failing", "failing", "stated"]
    );
}

// EC-RUN-2
#[test]
fn a_run_that_executed_no_test_has_failed() {
    assert_has(
        &saving(&proven_by(&["cargo test no_such_name"]))
            .exits(1, "run")
            .out,
        &["executed no test"],
    );
}

// EC-RUN-3
#[cfg(unix)]
#[test]
fn only_test_runners_and_allowed_commands_run_and_never_in_a_shell() {
    let commands = [
        "touch allowed",
        "touch refused",
        "pytest > redirected",
        "pytest $(touch substituted)",
        "cd .. && pytest",
    ];
    let repo = Repo::with(&[
        (SPEC, &proven_by(&commands)),
        ("roadmap.yaml", "allow: [touch allowed]\n"),
    ]);
    assert_has(
        &repo.exits(0, "run --dry-run").out,
        &["would run touch allowed"],
    );
    for command in ["check", "status", "report"] {
        repo.run(command);
    }
    assert_eq!(repo.git("status --porcelain"), "");
    let said = repo.exits(0, "run").out;
    assert_has(said.lines().last().unwrap(), &["skipped 4", "--dry-run"]);
    assert_has(
        &repo.exits(0, "run --dry-run").out,
        &["no test runner", "needs a shell", "leaves the repository"],
    );
    assert_eq!(repo.git("status --porcelain"), "?? allowed\n");
}

// EC-RUN-4
#[cfg(unix)]
#[test]
fn the_time_limit_ends_everything_that_a_command_started() {
    let script = "sleep 600 > held &\necho started > held\nwait\n";
    let repo = Repo::with(&[
        (SPEC, &proven_by(&["sh slow.sh"])),
        ("slow.sh", script),
        ("roadmap.yaml", "allow: [sh slow.sh]\n"),
    ]);
    assert!(repo.command("mkfifo", "held").status().unwrap().success());
    let held = repo.root.join("held");
    let (sender, closed) = std::sync::mpsc::channel();
    // Reading the pipe ends only when the background process, which holds it open, has gone.
    std::thread::spawn(move || sender.send(std::fs::read_to_string(held).unwrap()));
    assert_has(
        &repo.exits(1, "run --timeout 2").out,
        &["ran past the time limit"],
    );
    assert_eq!(
        closed
            .recv_timeout(std::time::Duration::from_secs(120))
            .unwrap(),
        "started\n"
    );
}

// EC-RUN-5
#[test]
fn a_mutation_is_caught_only_by_a_failing_test() {
    let repo = saving(
        &[
            mutated(1, "refuses", "    if stale {", "    if false {"),
            mutated(2, "accepts", "    if stale {", "    if false {"),
            mutated(3, "refuses", "    if stale {", "    if stale {{"),
            mutated(4, "refuses", "    if fresh {", "    if false {"),
            mutated(5, "nothing", "    if stale {", "    if false {"),
        ]
        .concat(),
    );
    assert_eq!(
        rows(&repo.json("bite --out out.xml")["bites"], "outcome"),
        [
            "caught",
            "survived",
            "not-applied",
            "not-applied",
            "baseline-failed"
        ]
    );
    assert_eq!(repo.git("status --porcelain --ignored"), "!! out.xml\n");
    assert_eq!(repo.read("src/lib.rs"), LIBRARY);
    assert_eq!(
        rows(&repo.json("status --results out.xml")["criteria"], "proof")[..3],
        ["bitten", "weak", "passing"]
    );
    assert_has(
        &repo.exits(1, "check --results out.xml").out,
        &["surviving-mutation"],
    );
}

// EC-RUN-6
#[test]
fn todays_tests_run_against_earlier_source() {
    let repo = saving(&proven_by(&["cargo test refuses", "cargo test accepts"]));
    repo.commit(&[("src/lib.rs", "pub fn save(_stale: bool) -> bool { true }\n")]);
    repo.commit(&[("src/lib.rs", LIBRARY)]);
    assert_eq!(
        rows(&repo.json("bite --against HEAD~1")["bites"], "outcome"),
        ["caught", "survived"]
    );
}

// EC-RUN-1
#[test]
fn a_result_is_credited_to_the_target_that_ran() {
    let repo = saving(&proven_by(&[
        "cargo test --test save refuses -- --nocapture",
        "cargo test --test other refuses",
    ]));
    repo.write(
        "tests/other.rs",
        "#[test]\nfn refuses() { assert!(app::save(true)); }\n",
    );
    repo.exits(0, "run EC-A-1 --out out.xml");
    assert_eq!(
        rows(&repo.json("status --results out.xml")["criteria"], "proof"),
        ["passing", "linked"]
    );
}

// EC-RUN-1
#[test]
fn a_finished_document_is_run_only_when_named_and_the_error_says_so() {
    let roadmap = proven_by(&["cargo test refuses"]);
    let repo = saving(&format!("---\nstatus: archived\n---\n{roadmap}"));
    let refusal = repo.exits(2, "run --dry-run").err;
    assert_has(&refusal, &["finished document", SPEC]);
    let listed = repo.exits(0, &format!("run --dry-run {SPEC}")).out;
    assert_has(&listed, &["cargo test refuses"]);
}
