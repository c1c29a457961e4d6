//! One workspace that lives through many edits must answer as a new one would.

use std::path::Path;
use std::process::Command;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use tempfile::TempDir;

use super::Workspace;
use crate::model::{Question, Request};
use crate::report;
use crate::report::json::view;
use crate::rules;

const FILES: [&str; 5] = [
    "src/sync.py",
    "tests/test_sync.py",
    "specs/v1.md",
    "notes.md",
    "roadmap.yaml",
];

/// Someone at work in an editor, with a seeded mind.
struct Author {
    folder: TempDir,
    workspace: Workspace,
    random: TestRng,
    /// Seconds since the first commit.
    clock: u32,
}

impl Author {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
        git(folder.path(), 0, &["init", "-q", "-b", "main"]);
        for path in FILES {
            let file = folder.path().join(path);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, content(path, &mut random)).unwrap();
        }
        git(folder.path(), 0, &["add", "-A"]);
        git(folder.path(), 0, &["commit", "-qm", "Begin"]);
        let workspace = Workspace::open(folder.path(), None, true).unwrap();
        Self {
            folder,
            workspace,
            random,
            clock: 0,
        }
    }

    fn git(&mut self, arguments: &[&str]) {
        self.clock += 3600;
        git(self.folder.path(), self.clock, arguments);
    }

    /// Edits, saves, closes, commits or rewrites history, and refreshes the workspace.
    fn act(&mut self) {
        let path = FILES[self.random.random_range(0..FILES.len())];
        match self.random.random_range(0..40) {
            0..22 => {
                let typed = content(path, &mut self.random);
                self.workspace.set_buffer(path, &typed);
                self.workspace.refresh_buffers().unwrap();
                return;
            }
            22..32 => {
                if let Some(unsaved) = self.workspace.buffers.get(path) {
                    std::fs::write(self.folder.path().join(path), unsaved.as_bytes()).unwrap();
                }
                self.workspace.close_buffer(path);
            }
            32..35 => self.workspace.close_buffer(path),
            35..38 => self.git(&["commit", "-qam", "Work", "--allow-empty"]),
            38 => self.git(&["commit", "-qa", "--amend", "--no-edit", "--allow-empty"]),
            _ => self.rebase_over_a_shift(),
        }
        self.workspace.refresh().unwrap();
    }

    /// Commits on a branch, and rebases it over a commit that shifts the cited file.
    fn rebase_over_a_shift(&mut self) {
        self.git(&["commit", "-qam", "Work", "--allow-empty"]);
        self.git(&["checkout", "-q", "--detach", "HEAD~1"]);
        let shifted = content(FILES[0], &mut self.random);
        std::fs::write(self.folder.path().join(FILES[0]), shifted).unwrap();
        self.git(&["commit", "-qam", "Shift", "--allow-empty"]);
        self.git(&["rebase", "-q", "-X", "ours", "HEAD", "main"]);
    }

    /// A workspace that has never analysed anything, on the same files and buffers.
    fn newcomer(&self) -> Workspace {
        let mut fresh = Workspace::open(self.folder.path(), None, false).unwrap();
        fresh.buffers = self.workspace.buffers.clone();
        fresh.refresh().unwrap();
        fresh
    }
}

fn git(folder: &Path, clock: u32, arguments: &[&str]) {
    let now = format!("{} +0000", 1_750_000_000 + clock);
    let mut command = Command::new("git");
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_COMMITTER_DATE", &now);
    if !arguments.contains(&"rebase") && !arguments.contains(&"--amend") {
        command.env("GIT_AUTHOR_DATE", &now);
    }
    command.args([
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
    ]);
    let output = command
        .args(arguments)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "git {arguments:?}: {output:?}");
}

/// A random version of one of the files. No two versions are likely to be the same.
fn content(path: &str, random: &mut TestRng) -> String {
    let stamp: u32 = random.random();
    let padding = "import os\n".repeat(random.random_range(0..4));
    let number = random.random_range(1..4);
    let line = random.random_range(1..9);
    let mark = ["x", " "][random.random_range(0..2)];
    let level = ["error", "warning", "\"off\""][random.random_range(0..3)];
    match path {
        "src/sync.py" => format!(
            "{padding}def upload(job):\n    return send(job)\n\n\n\
             def resume(job):\n    return upload(job)\n# {stamp}\n"
        ),
        "tests/test_sync.py" => {
            format!(
                "{padding}def test_resume_{number}():\n    # EC-A-{number}\n    assert f({stamp})\n"
            )
        }
        "specs/v1.md" => format!(
            "### Phase 1 — Sync (A)\n\n**Exit criteria**\n\
             - [{mark}] EC-A-1 — Uploads resume (`sync.py:{line}`).\n\
             - [x] EC-A-2 — Jobs are sent.\n\
             - [x] EC-A-8 — Proven by `test_resume_{number}`.\n\
             - [x] EC-A-9 — Proven by `pytest tests -k resume_{number}`.\n\nDraft {stamp}.\n"
        ),
        "notes.md" => format!("It is sent by `upload` (`sync.py:{line}`).\n\nDraft {stamp}.\n"),
        _ => format!("# {stamp}\nrules: {{unproven-done: {level}}}\n"),
    }
}

/// What `status`, `refs` and `check` would print as JSON.
fn answers(workspace: &Workspace) -> String {
    #[derive(serde::Serialize)]
    struct Answers<'m> {
        status: view::Status<'m>,
        refs: Vec<view::Ref<'m>>,
        findings: Vec<view::Finding<'m>>,
    }
    let model = workspace.analyse(Request::default(), None).unwrap();
    let findings = rules::check(&model);
    let answers = Answers {
        status: view::Status::new(&model),
        refs: model
            .all_references()
            .into_iter()
            .map(view::Ref::new)
            .collect(),
        findings: findings.iter().map(view::Finding::new).collect(),
    };
    report::json(&answers).unwrap()
}

// EC-LIVE-1
#[test]
fn each_analysis_in_a_long_session_equals_a_fresh_one() {
    let mut author = Author::new();
    let mut seen = String::new();
    for step in 0..1000 {
        author.act();
        let live = answers(&author.workspace);
        assert_eq!(live, answers(&author.newcomer()), "at step {step}");
        seen += &live;
    }
    // The comparison means something only if the session met these cases.
    for case in [
        "moved-ref",
        "suspect-ref",
        "unproven-done",
        "orphan-mention",
        "no test matches",
        "\"reflog\"",
    ] {
        assert!(seen.contains(case), "no step gave {case}");
    }
}

// EC-LSP-10
#[test]
fn an_edited_file_analysed_alone_has_the_findings_that_it_has_among_all() {
    let mut author = Author::new();
    let mut compared = 0;
    for path in FILES.iter().cycle().take(300) {
        author.act();
        let findings = |request| {
            let model = author.workspace.analyse(request, None).unwrap();
            let own = rules::check(&model)
                .into_iter()
                .filter(|it| it.path == *path);
            Vec::from_iter(own.map(|it| (it.rule, it.span, it.message)))
        };
        let alone = findings(Request {
            question: Question::Findings,
            edited: vec![path.to_string()],
            ..Request::default()
        });
        assert_eq!(alone, findings(Request::default()));
        compared += alone.len();
    }
    assert!(compared > 100);
}

// EC-LIVE-1
#[test]
fn a_key_press_in_a_runner_s_settings_or_in_embedding_code_is_followed() {
    let mut author = Author::new();
    let only_files = |glob| format!("[tool.pytest.ini_options]\npython_files = '{glob}'\n");
    let edits = [
        (
            "pyproject.toml",
            only_files("test_*.py"),
            only_files("check_*.py"),
        ),
        ("main.go", String::new(), "//go:embed specs\n".to_owned()),
    ];
    for (path, before, after) in edits {
        let mut type_in = |text: &str| {
            author.workspace.set_buffer(path, text);
            author.workspace.refresh_buffers().unwrap();
            answers(&author.workspace)
        };
        let (before, after) = (type_in(&before), type_in(&after));
        assert_ne!(before, after);
        assert_eq!(after, answers(&author.newcomer()));
    }
}

// EC-LIVE-2
#[test]
fn an_unsaved_buffer_is_analysed_in_place_of_its_file() {
    let mut author = Author::new();
    let before = answers(&author.workspace);

    author
        .workspace
        .set_buffer("specs/v1.md", "- [x] EC-B-7 — Typed and not saved.\n");
    author.workspace.refresh().unwrap();
    assert!(answers(&author.workspace).contains("EC-B-7 is ticked"));

    author.workspace.close_buffer("specs/v1.md");
    author.workspace.refresh().unwrap();
    assert_eq!(answers(&author.workspace), before);
}

// EC-LIVE-3
#[test]
fn a_workspace_reuses_what_it_worked_out_itself() {
    let mut author = Author::new();
    answers(&author.workspace);
    let hits = author.workspace.repo.cache.hits();

    author.workspace.refresh().unwrap();
    answers(&author.workspace);

    // Two documents and two source files, at the least.
    assert!(author.workspace.repo.cache.hits() >= hits + 4);
}

/// A benchmark, which `docs/internals/benchmarks.md` says how to run.
#[test]
#[ignore = "it measures and does not judge"]
#[allow(clippy::print_stdout, reason = "the figures are its result")]
fn memory_over_a_long_session() {
    let mut author = Author::new();
    for step in 1..=5000 {
        author.act();
        assert!(answers(&author.workspace).contains("EC-A-1"));
        if step % 1000 == 0 {
            let status = std::fs::read_to_string("/proc/self/status").unwrap();
            let resident = status
                .lines()
                .find(|line| line.starts_with("VmRSS"))
                .unwrap();
            println!("after {step} steps: {resident}");
        }
    }
}
