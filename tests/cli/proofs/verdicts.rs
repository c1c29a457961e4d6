//! What the results of `bite` mean: for the proof, the rules, the gate and a criterion's sources.

use serde_json::json;

use crate::support::lsp::Editor;
use crate::support::mcp::Client;
use crate::support::samples::{CRATE, SPEC};
use crate::support::{Repo, assert_has, rows};

const LIBRARY: &str = "pub fn postage(grams: u32) -> u32 {\n    grams / 10 + 95\n}\n\n\
                       pub fn stamps_for(pence: u32) -> u32 {\n    pence / 50\n}\n";
const EXACT: &str = "assert_eq!(app::postage(200), 115);";
const VAGUE: &str = "assert!(app::postage(200) < u32::MAX);";
const ELSEWHERE: &str = "assert_eq!(app::stamps_for(100), 2);";
const TICKED: &str =
    "- [x] EC-A-1 — `postage` is 115 for 200 grams. Proven by `cargo test first`.\n";

/// A crate whose tests `first` and `second` have these bodies.
fn post_office(roadmap: &str, first: &str, second: &str) -> Repo {
    let tests = format!("#[test]\nfn first() {{ {first} }}\n#[test]\nfn second() {{ {second} }}\n");
    Repo::with(&[
        ("Cargo.toml", CRATE),
        (".gitignore", "target\nCargo.lock\n*.xml\n"),
        ("src/lib.rs", LIBRARY),
        ("tests/post.rs", &tests),
        (SPEC, roadmap),
    ])
}

fn proofs(repo: &Repo, files: &str) -> Vec<String> {
    let status = repo.json(&format!("status --results {files}"));
    rows(&status["criteria"], "proof")
}

fn rules(repo: &Repo) -> Vec<String> {
    rows(&repo.json("check --results b.xml")["findings"], "rule")
}

// EC-VERDICT-1, EC-VERDICT-3
#[test]
fn each_verdict_gives_its_proof_and_its_rule_and_shards_add_up() {
    let roadmap = [
        TICKED,
        "- [x] EC-A-2 — `postage` grows with weight. Proven by `cargo test second`.\n",
        "- [x] EC-A-3 — `stamps_for` rounds down. Proven by `cargo test first`.\n",
    ];
    let repo = post_office(&roadmap.concat(), EXACT, VAGUE);
    repo.exits(1, "bite --all --out b.xml");
    assert_eq!(proofs(&repo, "b.xml"), ["bitten", "passing", "weak"]);
    assert_eq!(rules(&repo), ["unguarded-proof", "hollow-proof"]);

    let unmet = |flag| repo.json(&format!("audit {flag} --results b.xml"))["unmet"].clone();
    assert_eq!(rows(&unmet(""), "id"), ["EC-A-3"]);
    assert_eq!(rows(&unmet("--bitten"), "id"), ["EC-A-2", "EC-A-3"]);
    assert_has(
        &rows(&unmet("--bitten"), "next").join("\n"),
        &["assert the outcome", "call the code"],
    );

    repo.run("bite --all --shard 1/2 --out one.xml");
    repo.run("bite --all --shard 2/2 --out two.xml");
    assert_ne!(proofs(&repo, "one.xml"), proofs(&repo, "b.xml"));
    assert_eq!(proofs(&repo, "one.xml two.xml"), proofs(&repo, "b.xml"));
}

// EC-VERDICT-2
#[test]
fn a_verdict_is_for_the_code_the_words_and_the_links_that_were_tried() {
    let repo = post_office(TICKED, EXACT, VAGUE);
    repo.exits(0, "bite EC-A-1 --out b.xml");
    repo.write(SPEC, TICKED.replace("first", "second"));
    repo.exits(0, "run --out r.xml");
    assert_eq!(proofs(&repo, "b.xml r.xml"), ["passing"]);

    repo.write(SPEC, TICKED.replace("200", "300"));
    assert_eq!(proofs(&repo, "b.xml"), ["passing"]);
    let audit = repo.exits(1, "audit --bitten --results b.xml").out;
    assert_has(&audit, &["reworded or relinked", "roadmap bite"]);

    let moved = TICKED.replace("[x]", "[ ]").replace(" for ", "\n  for ");
    repo.write(SPEC, format!("# Post\n\n{moved}"));
    assert_eq!(proofs(&repo, "b.xml"), ["bitten"]);

    repo.replace("src/lib.rs", "/ 50", "/ 25");
    assert_eq!(proofs(&repo, "b.xml"), ["linked"]);
    assert_eq!(rules(&repo), ["stale-results"]);
}

// EC-VERDICT-2
#[test]
fn a_declared_catch_is_a_source_and_does_not_pass_to_another_test() {
    let diff = "  Falsified by:\n  ```diff\n  --- src/lib.rs\n  -+ 95\n  ++ 96\n  ```\n";
    let repo = post_office(&format!("{TICKED}{diff}"), EXACT, VAGUE);
    repo.exits(0, "bite --out b.xml");
    let shown = repo.json("show EC-A-1 --results b.xml");
    assert_eq!(
        rows(&shown["criterion"]["sources"], "line via")[0],
        "2 bite"
    );
    repo.replace(SPEC, "first", "second");
    repo.exits(0, "run --out r.xml");
    assert_eq!(proofs(&repo, "b.xml r.xml"), ["passing"]);
}

// EC-VERDICT-1
#[test]
fn a_damaged_verdict_is_an_error() {
    let repo = post_office(TICKED, EXACT, VAGUE);
    let case = "<testcase classname='roadmap.verdict' name='EC-A-1' roadmap-verdict='{'/>";
    repo.write("b.xml", format!("<testsuite>{case}</testsuite>"));
    let refused = repo.exits(2, "audit --results b.xml");
    assert_has(&refused.err, &["b.xml", "verdict on EC-A-1 is damaged"]);
}

// EC-VERDICT-3
#[test]
fn the_key_asks_the_audit_for_bitten_and_run_changes_no_code() {
    let repo = post_office(TICKED, EXACT, VAGUE);
    repo.write("roadmap.yaml", "bitten: true\n");
    repo.exits(0, "run --out r.xml");
    assert_eq!(proofs(&repo, "r.xml"), ["passing"]);
    for audit in ["audit", "audit --results r.xml"] {
        assert_has(&repo.exits(1, audit).out, &["roadmap bite --all"]);
    }
    let audit = Client::start(&repo, "").call("audit", json!({"results": ["r.xml"]}));
    assert_eq!(
        (&audit["bitten"], &audit["passed"]),
        (&json!(true), &json!(false))
    );
    repo.exits(0, "bite --all --out b.xml");
    repo.exits(0, "audit --results b.xml");
}

// EC-VERDICT-4
#[test]
fn a_tick_that_asks_for_bitten_needs_a_catch_from_what_it_rests_on_too() {
    let open = TICKED.replace("[x]", "[ ]");
    let roadmap = format!("{open}- [ ] EC-A-2 — Parcels can be sent. Proven by EC-A-1.\n");
    let repo = post_office(&roadmap, VAGUE, ELSEWHERE);
    let ticks = repo.json("tick --bitten EC-A-1");
    assert_eq!(
        rows(&ticks["ticks"], "outcome refusal"),
        ["refused not-bitten"]
    );
    assert_eq!(repo.read(SPEC), roadmap);

    repo.exits(0, "tick EC-A-1");
    repo.exits(1, "tick --bitten EC-A-2");
    repo.replace("tests/post.rs", VAGUE, EXACT);
    repo.exits(0, "tick --bitten EC-A-2 --out b.xml");
    repo.exits(0, "audit --bitten --results b.xml");
}

// EC-VERDICT-4, EC-VERDICT-6
#[test]
fn an_agent_bites_only_if_it_may_run() {
    let repo = post_office(&TICKED.replace("[x]", "[ ]"), VAGUE, ELSEWHERE);
    assert_has(&repo.exits(0, "init --agents").out, &["`bitten: true`"]);
    let named = json!({"criteria": ["EC-A-1"]});
    let refused = Client::start(&repo, "--allow-write").error("bite", named.clone());
    assert_has(&refused, &["--allow-run"]);

    repo.write("roadmap.yaml", "bitten: true\n");
    let mut agent = Client::start(&repo, "--allow-run --allow-write");
    let bitten = agent.call("bite", named.clone());
    assert_eq!(rows(&bitten["criteria"], "verdict"), ["unguarded"]);
    assert_eq!(
        rows(&agent.call("tick", named)["ticks"], "outcome"),
        ["refused"]
    );
    repo.write(SPEC, TICKED);
    assert_eq!(agent.call("run", json!({}))["audit"]["passed"], false);
    repo.replace("tests/post.rs", VAGUE, EXACT);
    assert_eq!(agent.call("run", json!({}))["audit"]["passed"], true);
}

// EC-VERDICT-5
#[test]
fn the_bitten_line_is_the_first_source_in_every_view() {
    let repo = post_office(TICKED, EXACT, VAGUE);
    repo.exits(0, "bite EC-A-1 --out b.xml");
    let status = repo.json("status --results b.xml");
    let sources = rows(&status["criteria"][0]["sources"], "name line via");
    assert_eq!(sources[0], "postage 2 bite");
    for (view, part) in [
        ("show EC-A-1", "src/lib.rs:2  grams / 10 + 95  bitten"),
        ("report --format csv", "\"src/lib.rs:2"),
        (
            "report --format html",
            "src/lib.rs:2 <small>guarded</small>",
        ),
    ] {
        assert_has(&repo.run(&format!("{view} --results b.xml")).out, &[part]);
    }

    let server = repo.roadmap("lsp --results b.xml");
    let mut editor = Editor::spawn(server, repo.root.clone(), json!({}));
    let place = json!({
        "textDocument": {"uri": editor.uri(SPEC)},
        "position": {"line": 0, "character": 8},
    });
    let card = editor.ask("textDocument/hover", place.clone()).to_string();
    assert_has(&card, &["`src/lib.rs:2` in `postage`, bitten"]);
    editor.open("src/lib.rs");
    editor.edit("src/lib.rs", &format!("\n{LIBRARY}"));
    let card = editor.ask("textDocument/hover", place).to_string();
    assert!(
        card.contains("linked") && !card.contains("bitten"),
        "{card}"
    );
}

// EC-VERDICT-5
#[test]
fn a_change_to_a_bitten_line_names_its_criterion_although_the_results_are_stale() {
    let repo = post_office(TICKED, EXACT, VAGUE);
    repo.exits(0, "bite EC-A-1 --out b.xml");
    let reached = |arguments: &str| {
        let impact = repo.json(&format!("impact {arguments} --results b.xml"));
        rows(&impact["criteria"], "id reach")
    };
    assert_eq!(reached("src/lib.rs"), ["EC-A-1 bite"]);
    repo.write("src/lib.rs", format!("// Prices.\n{LIBRARY}"));
    assert_eq!(reached("--since HEAD"), ["EC-A-1 source"]);
    repo.replace("src/lib.rs", "+ 95", "+ 99");
    assert_eq!(reached("--since HEAD"), ["EC-A-1 bite"]);
}
