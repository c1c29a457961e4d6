//! Temporary git repositories with a scripted clock, and the real binary to run in them.
#![allow(dead_code, reason = "each test binary uses its own part")]

pub mod case;
pub mod lsp;
pub mod mcp;
pub mod samples;

use std::cell::Cell;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Repo {
    pub root: PathBuf,
    home: TempDir,
    clock: Cell<i64>,
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            out: text(&output.stdout),
            err: text(&output.stderr),
        }
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// For each object of a JSON array, the fields at these paths joined by spaces. Nulls are left out.
pub fn rows(array: &Value, paths: &str) -> Vec<String> {
    let mut rows = Vec::new();
    for object in array.as_array().unwrap() {
        let mut cells = Vec::new();
        for path in paths.split(' ') {
            match object.pointer(&format!("/{path}")) {
                None | Some(Value::Null) => {}
                Some(Value::String(text)) => cells.push(text.clone()),
                Some(other) => cells.push(other.to_string().replace('"', "")),
            }
        }
        rows.push(cells.join(" "));
    }
    rows
}

impl Repo {
    pub fn without_git() -> Self {
        let home = tempfile::tempdir().unwrap();
        let root = home.path().join("project");
        std::fs::create_dir(&root).unwrap();
        Self {
            root,
            home,
            clock: Cell::new(1_750_000_000),
        }
    }

    pub fn empty() -> Self {
        let repo = Self::without_git();
        repo.git("init -q -b main");
        repo
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        repo.commit(files);
        repo
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn bytes(&self, path: &str) -> Vec<u8> {
        std::fs::read(self.root.join(path)).unwrap()
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        assert_has(&self.read(path), &[old]);
        self.write(path, self.read(path).replace(old, new));
    }

    pub fn commit(&self, files: &[(&str, &str)]) {
        for (path, content) in files {
            self.write(path, content);
        }
        self.git("add -A");
        self.git("commit -q --allow-empty -m Change");
    }

    /// A program that starts in the repository and sees none of the user's git settings.
    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(&self.root);
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("GIT_") {
                command.env_remove(name);
            }
        }
        command
            .env("GIT_CONFIG_GLOBAL", self.home.path().join("no-settings"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("XDG_CONFIG_HOME", self.home.path());
        for name in [
            "COLUMNS",
            "CLICOLOR_FORCE",
            "CLICOLOR",
            "NO_COLOR",
            "CARGO_TARGET_DIR",
        ] {
            command.env_remove(name);
        }
        command
    }

    /// Each call is an hour after the last. A rebase or an amend keeps the author date, as it does
    /// for people.
    pub fn try_git(&self, arguments: &str) -> Run {
        self.clock.set(self.clock.get() + 3600);
        let now = format!("{} +0000", self.clock.get());
        let settings = "-c user.name=Test -c user.email=test@example.invalid -c gc.auto=0 -c \
            maintenance.auto=false";
        let mut git = self.command("git", &format!("{settings} {arguments}"));
        git.env("GIT_COMMITTER_DATE", &now)
            .env("GIT_EDITOR", "true");
        let keeps_author_date = ["rebase", "--amend", "cherry-pick"]
            .iter()
            .any(|word| arguments.contains(word));
        if !keeps_author_date {
            git.env("GIT_AUTHOR_DATE", &now);
        }
        git.output().unwrap().into()
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        let run = self.try_git(arguments);
        assert_eq!(run.code, 0, "git {arguments}: {}{}", run.out, run.err);
        run.out
    }

    /// A clone, which has no reflog of this repository's rebases.
    pub fn cloned(&self, flags: &str) -> Self {
        let clone = Self::without_git();
        self.git("config uploadpack.allowFilter true");
        let source = format!("file://{}", self.root.display());
        clone.git(&format!(
            "clone -q {flags} {} .",
            shlex::try_quote(&source).unwrap()
        ));
        clone.clock.set(self.clock.get());
        clone
    }

    pub fn roadmap(&self, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_roadmap"), arguments)
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> Run {
        let run = Run::from(self.roadmap(arguments).output().unwrap());
        assert!(
            (0..=2).contains(&run.code) && !run.err.contains("panicked"),
            "roadmap {arguments}: {run:#?}"
        );
        run
    }

    /// Runs it with a file of these bytes as standard input.
    pub fn feed(&self, input: impl AsRef<[u8]>, arguments: &str) -> Output {
        let path = self.home.path().join("input");
        std::fs::write(&path, input).unwrap();
        let file = std::fs::File::open(path).unwrap();
        self.roadmap(arguments).stdin(file).output().unwrap()
    }

    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(
            run.code, code,
            "roadmap {arguments}:\n{}{}",
            run.out, run.err
        );
        run
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        let run = self.run(&format!("{arguments} --format json"));
        serde_json::from_str(&run.out)
            .unwrap_or_else(|_| panic!("roadmap {arguments} printed no JSON: {run:#?}"))
    }

    pub fn criteria(&self, paths: &str) -> Vec<String> {
        rows(&self.json("status")["criteria"], paths)
    }

    pub fn phases(&self, paths: &str) -> Vec<String> {
        rows(&self.json("status")["phases"], paths)
    }

    /// The names of each criterion's tests.
    pub fn tests(&self) -> Vec<String> {
        let status = self.json("status");
        let names = |criterion: &Value| rows(&criterion["tests"], "name").join(", ");
        status["criteria"]
            .as_array()
            .unwrap()
            .iter()
            .map(names)
            .collect()
    }

    /// Each citation's verdict, and the file and line where it now starts.
    pub fn refs(&self) -> Vec<String> {
        rows(&self.json("refs")["refs"], "verdict now/path now/start")
    }

    pub fn findings(&self, paths: &str) -> Vec<String> {
        rows(&self.json("check")["findings"], paths)
    }

    pub fn rules(&self) -> Vec<String> {
        self.findings("rule")
    }
}
