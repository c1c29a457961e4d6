//! `roadmap mcp` and its tools.

use serde_json::{Value, json};

use crate::support::mcp::Client;
use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

const TESTS: &str = "tests/test_sync.py";
const RESUME: &str = "def test_uploads_resume():\n    assert upload(3) == 3\n";
const MOST_BYTES: usize = 30_000;

fn ticked() -> Repo {
    Repo::with(&[
        (SPEC, &spec(&["[x] EC-A-1 — Uploads resume."])),
        (TESTS, RESUME),
    ])
}

fn joined(pages: &[Value], pointer: &str) -> Value {
    let lists = pages
        .iter()
        .map(|page| page.pointer(pointer).unwrap().as_array().unwrap());
    lists.flatten().cloned().collect()
}

// EC-MCP-1
#[test]
fn results_hold_what_the_json_does() {
    let repo = project();
    let mut client = Client::start(&repo, "");
    let first = &repo.criteria("doc line")[0].replace(' ', ":");
    for (tool, arguments, command) in [
        ("status", json!({}), "status".to_owned()),
        ("audit", json!({}), "audit".to_owned()),
        ("next", json!({}), "next".to_owned()),
        ("show", json!({"name": first}), format!("show {first}")),
        (
            "impact",
            json!({"paths": ["tests"]}),
            "impact tests".to_owned(),
        ),
    ] {
        let result = client.call(tool, arguments);
        for (key, value) in repo.json(&command).as_object().unwrap() {
            assert_eq!(&result[key], value, "{tool}: {key}");
        }
    }
    let mut findings = repo.json("check")["findings"].as_array().unwrap().clone();
    findings.sort_by_key(|finding| finding["severity"] != "error");
    assert!(!findings.is_empty());
    assert_eq!(client.call("check", json!({}))["findings"], json!(findings));
}

// EC-MCP-2
#[test]
fn each_call_sees_new_files_commits_and_settings() {
    let repo = ticked();
    let mut client = Client::start(&repo, "");
    let mut rules = |arguments| {
        rows(
            &client.call("check", arguments)["findings"],
            "rule severity",
        )
    };
    assert_eq!(rules(json!({})), ["unproven-done error"]);
    repo.write("roadmap.yaml", "rules:\n  unproven-done: warning\n");
    assert_eq!(rules(json!({})), ["unproven-done warning"]);
    repo.write(TESTS, format!("# EC-A-1\n{RESUME}"));
    assert_eq!(rules(json!({})), NONE);
    repo.commit(&[]);
    repo.write(TESTS, RESUME);
    assert_eq!(
        rules(json!({"since": "HEAD"})),
        ["lost-proof error", "unproven-done warning"]
    );
    repo.commit(&[]);
    assert_eq!(rules(json!({"since": "HEAD"})), NONE);
}

// EC-MCP-3
#[test]
fn a_bad_call_is_an_error_and_the_server_goes_on() {
    let repo = ticked();
    let mut client = Client::start(&repo, "");
    for (tool, arguments, expected) in [
        ("show", json!({}), "missing field `name`"),
        ("show", json!({"name": "EC-A-11"}), "did you mean EC-A-1?"),
        ("check", json!({"path": "specs"}), "unknown field `path`"),
        ("check", json!({"paths": "specs"}), "paths (array)"),
        (
            "check",
            json!({"paths": ["../other"]}),
            "outside the repository",
        ),
        (
            "check",
            json!({"paths": ["tests"]}),
            "there is nothing to check",
        ),
        ("check", json!({"since": "nowhere"}), "nowhere"),
        ("status", json!({"limit": 0}), "nonzero"),
        ("audit", json!({"results": ["none.xml"]}), "none.xml"),
        ("impact", json!({}), "no file was named"),
    ] {
        assert_has(&client.error(tool, arguments), &[expected]);
    }
    assert!(
        client
            .error("show", json!({"name": "é".repeat(9_000)}))
            .len()
            < 5_000
    );
    let unknown = client.request("tools/call", json!({"name": "stats"}));
    assert_has(&unknown["error"].to_string(), &["-32602", "status"]);
    client.write_line("{\"jsonrpc\": half a message");
    assert_eq!(client.call("status", json!({}))["summary"]["total"], 1);
    assert!(client.server.wait().unwrap().success());
}

// EC-MCP-3
#[test]
fn a_broken_configuration_is_an_error_until_it_is_mended() {
    let repo = ticked();
    repo.write("roadmap.yaml", "rules: [\n");
    let mut client = Client::start(&repo, "");
    for _ in 0..2 {
        assert_has(&client.error("status", json!({})), &["roadmap.yaml"]);
        repo.write("roadmap.yaml", "");
        assert_eq!(client.call("status", json!({}))["summary"]["total"], 1);
        repo.write("roadmap.yaml", "rules: [\n");
    }
}

// EC-MCP-3
#[test]
fn a_file_that_was_not_read_is_noted() {
    let repo = ticked();
    repo.write("specs/v2.md", b"\0\0\0\x01 binary");
    let status = Client::start(&repo, "").call("status", json!({}));
    assert_has(&status["notes"].to_string(), &["specs/v2.md", "left out"]);
}

// EC-MCP-4
#[test]
fn the_pages_are_small_and_hold_every_item_once() {
    let item = |number| {
        format!(
            "[x] EC-A-{number} — Upload {number} {}.",
            "goes on ".repeat(60)
        )
    };
    let items: Vec<String> = (1..=120).map(item).collect();
    let items: Vec<&str> = items.iter().map(String::as_str).collect();
    let repo = Repo::with(&[(SPEC, &spec(&items))]);
    let mut client = Client::start(&repo, "");
    for (tool, arguments, command, lists) in [
        (
            "status",
            json!({"limit": 999}),
            "status",
            "roadmaps phases criteria documents",
        ),
        (
            "status",
            json!({"limit": 61}),
            "status",
            "roadmaps phases criteria documents",
        ),
        ("show", json!({"name": "A"}), "status", "criteria"),
        ("check", json!({"limit": 17}), "check", "findings"),
        ("suggest", json!({}), "suggest", "suggestions"),
        ("audit", json!({}), "audit", "unmet phases"),
    ] {
        let pages = client.pages(tool, arguments);
        assert!(pages.len() > 2, "{tool}");
        assert!(
            pages
                .iter()
                .all(|page| page.to_string().len() <= MOST_BYTES)
        );
        let whole = repo.json(command);
        for list in lists.split(' ') {
            assert_eq!(joined(&pages, &format!("/{list}")), whole[list], "{tool}");
        }
    }
    let past_the_end = client.call("check", json!({"offset": u64::MAX}));
    assert_eq!(past_the_end["findings"], json!([]));
    assert_eq!(past_the_end["errors"], 120);
    assert_eq!(past_the_end["passed"], false);
}

// EC-MCP-4
#[test]
fn an_item_larger_than_a_page_is_cut_and_says_so() {
    let test = |number| format!("def test_{number}():\n    assert up()\n\n");
    let long = format!("[ ] EC-A-2 — {}", "é".repeat(40_000));
    let repo = Repo::with(&[
        (
            SPEC,
            &spec(&["[x] EC-A-1 — Proven by `pytest tests/test_sync.py`.", &long]),
        ),
        (TESTS, &(0..600).map(test).collect::<String>()),
    ]);
    let mut client = Client::start(&repo, "");
    let pages = client.pages("status", json!({"only": "criteria"}));
    assert!(
        pages
            .iter()
            .all(|page| page.to_string().len() <= MOST_BYTES)
    );
    assert_eq!(
        rows(&json!(pages), "cut/0"),
        [
            "criteria[0].tests: 100 of 600 items",
            "criteria[0].text: 8000 of 80000 bytes"
        ]
    );
    let shown = client.pages("show", json!({"name": "EC-A-1", "limit": 600}));
    assert_eq!(rows(&joined(&shown, "/criterion/tests"), "name").len(), 600);
}

// EC-MCP-4
#[test]
fn status_narrows_to_a_standing() {
    let repo = Repo::with(&[(SPEC, &spec(&["[ ] EC-A-1 — a", "[x] EC-A-2 — b"]))]);
    let status = Client::start(&repo, "").call("status", json!({"standing": ["unproven"]}));
    assert_eq!(rows(&status["criteria"], "id"), ["EC-A-2"]);
    assert_eq!(status["page"]["total"], 1);
    assert_eq!(status["summary"]["total"], 2);
}

// EC-MCP-5
#[test]
fn a_suggestion_has_the_code_of_its_test() {
    let repo = ticked();
    let mut client = Client::start(&repo, "");
    let mut best = || client.call("suggest", json!({}))["suggestions"][0]["tests"][0].clone();
    assert_eq!(best()["code"], RESUME);
    assert_eq!(best()["lines_left_out"], 0);
    repo.write(
        TESTS,
        RESUME.to_owned() + &"    assert upload(4)\n".repeat(98),
    );
    assert_eq!(best()["code"].as_str().unwrap().lines().count(), 60);
    assert_eq!(best()["lines_left_out"], 40);
}

// EC-MCP-6
#[test]
fn nothing_is_written_without_the_flag() {
    let repo = ticked();
    let mut client = Client::start(&repo, "");
    assert_eq!(
        client.tools(),
        "status next show check suggest impact audit"
    );
    let link = json!({"criterion": "EC-A-1", "tests": ["tests/test_sync.py:1"]});
    assert_has(&client.error("link", link), &["--allow-write"]);
    assert_has(&client.error("fix", json!({})), &["--allow-write"]);
    assert_eq!(repo.git("status --porcelain"), "");
}

// EC-MCP-6
#[test]
fn link_writes_once_and_a_dry_run_does_not() {
    let repo = ticked();
    let mut client = Client::start(&repo, "--allow-write");
    let pin = "tests/test_sync.py::test_uploads_resume";
    let mistyped = json!({"criterion": "EC-A-1", "tests": [pin, "tests/test_sync.py::test_up"]});
    assert_has(&client.error("link", mistyped), &["test_up"]);
    let mut link = |is_dry_run: bool| {
        client.call(
            "link",
            json!({"criterion": "EC-A-1", "tests": [pin], "dry_run": is_dry_run}),
        )
    };
    assert_eq!(link(true)["linked"], json!([pin]));
    assert_eq!(repo.git("status --porcelain"), "");
    assert_eq!(link(false)["files"], json!([SPEC]));
    assert_eq!(link(false)["already_linked"], json!([pin]));
    assert_eq!(repo.read(SPEC).matches(pin).count(), 1);
    assert_eq!(client.call("check", json!({}))["passed"], true);
}

// EC-MCP-6
#[test]
fn fix_repairs_a_citation_and_moves_its_pin() {
    let repo = citing("See `src/sync.py:8`.\n");
    repo.exits(0, "pin");
    repo.write("src/sync.py", sync(3));
    let mut client = Client::start(&repo, "--allow-write");
    let planned = client.call("fix", json!({"dry_run": true}));
    assert_eq!(
        rows(&planned["repairs"], "path line new"),
        ["notes.md 1 src/sync.py:11"]
    );
    assert_eq!(repo.read("notes.md"), "See `src/sync.py:8`.\n");
    assert_eq!(client.call("fix", json!({}))["lock_updated"], true);
    assert_eq!(repo.read("notes.md"), "See `src/sync.py:11`.\n");
    assert_eq!(repo.refs(), ["fresh src/sync.py 11"]);
}

// EC-MCP-7
#[cfg(unix)]
#[test]
fn only_the_flags_let_an_agent_run_and_tick() {
    let roadmap = spec(&["[ ] EC-A-1 — Proven by `sh try.sh`."]);
    let repo = Repo::with(&[
        (SPEC, &roadmap),
        ("try.sh", "touch ran\necho lost\nexit 1\n"),
        ("roadmap.yaml", "allow: [sh try.sh]\n"),
    ]);
    let one = json!({"criteria": ["EC-A-1"]});
    for flag in ["--allow-write", "--allow-run"] {
        let error = Client::start(&repo, flag).error("tick", one.clone());
        assert_has(&error, &["--allow-write --allow-run"]);
    }
    let error = Client::start(&repo, "--allow-write").error("run", json!({}));
    assert_has(&error, &["--allow-run"]);
    assert!(!repo.root.join("ran").exists());

    let mut client = Client::start(&repo, "--allow-write --allow-run");
    let refused = client.call("tick", one.clone());
    assert_eq!(rows(&refused["ticks"], "refusal"), ["failed"]);
    assert_has(&refused["commands"].to_string(), &["lost"]);
    assert_eq!(repo.read(SPEC), roadmap);
    repo.write("try.sh", "true\n");
    assert_eq!(client.call("run", json!({}))["audit"]["passed"], false);
    assert_eq!(
        rows(&client.call("tick", one)["ticks"], "outcome"),
        ["ticked"]
    );
    assert_eq!(client.call("run", json!({}))["audit"]["passed"], true);
    repo.write("try.sh", "exit 1\n");
    assert_eq!(client.call("run", json!({}))["audit"]["passed"], false);
}

/// A proof that keeps the pipe `held` open for as long as it runs.
#[cfg(unix)]
fn slow_proof() -> Repo {
    let repo = Repo::with(&[
        (SPEC, &proven_by(&["sh slow.sh"])),
        ("slow.sh", "sleep 600 > held\n"),
        ("roadmap.yaml", "allow: [sh slow.sh]\n"),
    ]);
    assert!(repo.command("mkfifo", "held").status().unwrap().success());
    repo
}

#[cfg(unix)]
fn assert_closes(mut pipe: std::fs::File) {
    use std::io::Read;

    let (sender, closed) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(pipe.read_to_end(&mut Vec::new()).unwrap()));
    let patience = std::time::Duration::from_secs(120);
    assert_eq!(closed.recv_timeout(patience), Ok(0));
}

// EC-MCP-7
#[cfg(unix)]
#[test]
fn a_signal_ends_the_running_proof_and_the_server() {
    let repo = slow_proof();
    let mut client = Client::start(&repo, "--allow-run");
    client.send("tools/call", json!({"name": "run"}));
    // The pipe opens once the proof has started, and ends once the proof has gone.
    let held = std::fs::File::open(repo.root.join("held")).unwrap();
    let server = rustix::process::Pid::from_child(&client.server);
    rustix::process::kill_process(server, rustix::process::Signal::TERM).unwrap();
    assert_closes(held);
    let _input = client.server.stdin.take();
    assert!(client.server.wait().unwrap().success());
}

// EC-MCP-9
#[cfg(unix)]
#[test]
fn a_run_tells_of_its_progress_holds_up_nothing_and_can_be_cancelled() {
    let repo = slow_proof();
    let mut client = Client::start(&repo, "--allow-run");
    let call = json!({"name": "run", "_meta": {"progressToken": "mine"}});
    let id = client.send("tools/call", call);
    let held = std::fs::File::open(repo.root.join("held")).unwrap();
    let mut progress = client.receive()["params"].take();
    while progress["message"] == "Working" {
        progress = client.receive()["params"].take();
    }
    assert_eq!(progress["progressToken"], "mine");
    assert_eq!(progress["message"], "Running sh slow.sh");
    client.call("status", json!({}));

    client.notify("notifications/cancelled", json!({"requestId": id}));
    assert_closes(held);
    repo.write("slow.sh", "true\n");
    assert_eq!(client.call("run", json!({}))["audit"]["passed"], true);
}
