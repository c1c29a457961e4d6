//! Dependencies from one document to another.

use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

fn open(number: usize, alias: &str, depends_on: &str) -> String {
    phase(number, alias, depends_on, &["[ ] It works."])
}

/// A repository in which `UI` depends on what is `written`.
fn depending_on(written: &str) -> Repo {
    let api = open(1, "CORE", "(none)") + &open(2, "AUTH", "(none)");
    let web = open(1, "SHELL", "(none)") + &open(2, "UI", written);
    Repo::with(&[
        ("specs/api-v1.md", &api),
        ("specs/design.md", "# Design\n\n## Storage\n"),
        ("specs/web.md", &web),
    ])
}

// EC-WHOLE-1
#[test]
fn every_way_to_name_a_phase_of_another_document() {
    for (written, expected) in [
        ("specs/api-v1.md#CORE", "[CORE]"),
        ("`api-v1.md#auth`, SHELL", "[AUTH,SHELL]"),
        ("[the core](api-v1.md#phase-1--work-on-core-core)", "[CORE]"),
        ("[AUTH](./api-v1.md)", "[AUTH]"),
        ("SHELL and CORE in api-v1.md", "[SHELL,CORE]"),
        ("Phase 1 of v1", "[CORE]"),
        ("Phases 1 and 2 of v1", "[CORE,AUTH]"),
        ("v1 AUTH", "[AUTH]"),
        ("specs/api-v1.md", "[CORE,AUTH]"),
        ("AUTH", "[AUTH]"),
        ("[SHELL](design.md#storage)", "[SHELL]"),
        ("design.md", "[]"),
        ("The v3 protocol", "[]"),
    ] {
        let repo = depending_on(written);
        assert_eq!(repo.phases("depends_on")[3], expected, "{written}");
        assert_eq!(repo.rules(), NONE, "{written}");
    }
}

// EC-WHOLE-1
#[test]
fn a_dependency_on_nothing_is_a_warning_that_quotes_it() {
    for written in [
        "api-v1.md#CART",
        "shop.md#CORE",
        "Phase 7 of v1",
        "Phase 1 of v9",
    ] {
        let repo = depending_on(written);
        let message =
            format!("warning UI depends on {written}, and there is no such phase or gate");
        assert_eq!(repo.findings("severity message"), [message]);
    }
}

// EC-WHOLE-1
#[test]
fn an_alias_that_two_other_documents_have_is_not_guessed() {
    let repo = depending_on("CORE");
    repo.commit(&[("specs/app.md", &open(1, "CORE", "(none)"))]);
    assert_has(
        &repo.exits(1, "check").out,
        &["several other documents", "specs/api-v1.md#CORE"],
    );
}

// EC-WHOLE-2
#[test]
fn the_critical_path_and_the_drawings_cross_documents() {
    let repo = depending_on("api-v1.md#CORE");
    let paths = rows(&repo.json("status")["roadmaps"], "critical_path");
    assert_eq!(paths[1], "[CORE,UI]");
    assert_has(
        &repo.exits(0, "status").out,
        &["waits for specs/api-v1.md#CORE"],
    );
    for command in ["graph", "graph specs/web.md"] {
        assert_eq!(rows(&repo.json(command)["edges"], "from to"), ["p0 p3"]);
        let svg = repo.exits(0, &format!("{command} --format svg")).out;
        assert_has(&svg, &["CORE", "<path"]);
    }
}

// EC-WHOLE-2
#[test]
fn a_cycle_through_two_documents_is_found() {
    let repo = depending_on("api-v1.md#CORE");
    repo.commit(&[("specs/api-v1.md", &open(1, "CORE", "web.md#UI"))]);
    assert_eq!(
        repo.findings("message"),
        ["these phases each depend on the next: CORE → specs/web.md#UI → CORE"]
    );
}

// EC-WHOLE-2
#[test]
fn a_closed_roadmap_blocks_nothing() {
    let repo = depending_on("CORE");
    assert_eq!(repo.phases("state")[3], "blocked");
    let closed = format!(
        "---\nstatus: superseded\n---\n{}",
        repo.read("specs/api-v1.md")
    );
    repo.commit(&[("specs/api-v1.md", &closed)]);
    assert_eq!(repo.phases("state")[3], "ready");
}
