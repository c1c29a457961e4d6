//! What `-o` and `--out` may write over.
#![cfg(unix)]

use std::os::unix::fs::symlink;

use crate::support::samples::*;
use crate::support::{Repo, assert_has};

fn with_a_proof() -> Repo {
    let criterion = "[ ] EC-A-1 — It works. Proven by `sh pass.sh`. Falsified by:\n  \
                     ```diff\n  --- src/app.py\n  -limit = 1\n  +limit = 2\n  ```";
    let repo = Repo::with(&[
        (SPEC, &spec(&[criterion])),
        ("src/app.py", "limit = 1\n"),
        ("README.md", "# The app\n"),
        ("index.html", "<!doctype html>\n<title>App status</title>\n"),
        ("pom.xml", "<?xml version=\"1.0\"?>\n<project/>\n"),
        ("notes.j2", "{{ summary.met }} met\n"),
        ("status.js.j2", "export const met = {{ summary.met }};\n"),
        ("roadmap.yaml", "allow: [sh pass.sh]\n"),
        (".gitignore", "*.log\n"),
    ]);
    let log = repo.root.join("runs.log");
    let script = format!("echo ran >> '{}'\ngrep -q 1 src/app.py\n", log.display());
    repo.commit(&[("pass.sh", &script)]);
    repo
}

// EC-OUT-1
#[test]
fn no_output_overwrites_the_users_work_and_no_test_runs_first() {
    let repo = with_a_proof();
    for command in ["report -o", "run --out", "bite --out", "tick EC-A-1 --out"] {
        for (path, what) in [
            (SPEC, "a spec"),
            ("src/app.py", "a source file"),
            ("roadmap.yaml", "one of roadmap's own files"),
            ("README.md", "a file of this repository"),
            ("index.html", "a file of this repository"),
            ("pom.xml", "a file of this repository"),
        ] {
            let refusal = repo.exits(2, &format!("{command} {path}")).err;
            assert_has(&refusal, &[&format!("{path} is {what}"), "help: name"]);
        }
    }
    assert_eq!(repo.git("status --porcelain --ignored"), "");
}

// EC-OUT-1
#[test]
fn a_spec_is_known_by_any_path_to_it() {
    let repo = with_a_proof();
    symlink(SPEC, repo.root.join("link.md")).unwrap();
    symlink("specs", repo.root.join("folder")).unwrap();
    symlink(repo.root.join(SPEC), repo.root.join("../outside.md")).unwrap();
    repo.commit(&[]);
    let absolute = format!("-o '{}'", repo.root.join(SPEC).display());
    for arguments in [
        "-o ./specs//v1.md",
        "-o missing/../specs/v1.md",
        "-o link.md",
        "-o folder/v1.md",
        "-o ../outside.md",
        "-C src -o ../specs/v1.md",
        "README.md -o specs/v1.md",
        "--template notes.j2 -o specs/v1.md",
        &absolute,
    ] {
        let refusal = repo.exits(2, &format!("report {arguments}")).err;
        assert_has(&refusal, &["specs/v1.md is a spec"]);
    }
    for path in ["src/app.py", "notes.j2", "roadmap.yaml"] {
        repo.exits(2, &format!("report --template notes.j2 -o {path}"));
    }
    assert_eq!(repo.git("status --porcelain"), "");
}

// EC-OUT-2
#[test]
fn an_earlier_output_is_written_again_even_if_it_is_committed() {
    let repo = with_a_proof();
    repo.git("tag start");
    let outputs = [
        ("report -o", "docs/status.html"),
        ("report -o", "STATUS.md"),
        ("report -o", "badge.svg"),
        ("report -o", "matrix.csv"),
        ("report --max-chars 300 -o", "short.md"),
        ("report --since start -o", "comment.md"),
        ("report --template notes.j2 -o", "NOTES.md"),
        ("report --template status.js.j2 -o", "site/status.js"),
        ("run --out", "results.xml"),
        ("bite --out", "bites.xml"),
        ("tick EC-A-1 --out", "ticks.xml"),
    ];
    for (command, path) in outputs {
        repo.exits(0, &format!("{command} {path}"));
        repo.commit(&[(path, &(repo.read(path) + "outdated\n"))]);
        repo.exits(0, &format!("{command} {path}"));
        assert!(!repo.read(path).contains("outdated"), "{path}");
    }
    for (path, content) in [
        ("pytest.xml", "<?xml version=\"1.0\"?><testsuites/>"),
        ("empty.xml", ""),
        ("ignored.log", "anything"),
        ("../elsewhere.xml", "anything"),
    ] {
        repo.commit(&[(path, content)]);
        repo.exits(0, &format!("run --out {path}"));
        assert_has(&repo.read(path), &["roadmap run"]);
    }
}

// EC-OUT-2
#[test]
fn a_report_can_go_to_a_device_or_through_a_link_to_no_file() {
    let repo = with_a_proof();
    let report = repo.exits(0, "report").out;
    assert_eq!(repo.exits(0, "report -o /dev/stdout").out, report);
    symlink("../made.md", repo.root.join("link.log")).unwrap();
    repo.exits(0, "report -o link.log");
    assert_eq!(repo.read("../made.md"), report);
}
