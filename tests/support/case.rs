//! Plays a case, which is one text file of files and commands, and returns what it printed.
//!
//! `tests/fixtures/cases/README.md` describes the format.

use std::path::{Path, PathBuf};

use super::Repo;

pub fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures/cases")
        .join(name)
}

pub fn read(path: &Path) -> String {
    match std::fs::read_to_string(path) {
        Ok(text) => text.replace("\r\n", "\n"),
        Err(error) => panic!("{}: {error}", path.display()),
    }
}

pub struct Played {
    /// The repository as the case left it.
    pub repo: Repo,
    /// Each `roadmap` and `cat` command, with its output.
    pub transcript: String,
}

pub fn play(script: &str) -> Played {
    let mut played = Played {
        repo: Repo::empty(),
        transcript: String::new(),
    };
    played.follow(script);
    played
}

fn starts_a_step(line: &str) -> bool {
    line.starts_with("--- ") || line.starts_with("$ ")
}

impl Played {
    fn follow(&mut self, script: &str) {
        let mut lines = script.lines().peekable();
        while let Some(line) = lines.next() {
            if let Some(path) = line.strip_prefix("--- ") {
                let mut content = Vec::new();
                while let Some(line) = lines.next_if(|line| !starts_a_step(line)) {
                    content.push(line);
                }
                let content = content.join("\n");
                self.repo.write(path, format!("{}\n", content.trim_end()));
            } else if let Some(command) = line.strip_prefix("$ ") {
                self.execute(command);
            } else {
                assert!(
                    line.is_empty() || line.starts_with('#'),
                    "`{line}` is not a file, a command or a comment"
                );
            }
        }
    }

    fn execute(&mut self, command: &str) {
        let words = shlex::split(command).unwrap();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words[..] {
            ["roadmap", ..] => self.record_roadmap(command),
            ["cat", path] => {
                self.transcript += &format!("$ {command}\n{}\n", self.repo.read(path));
            }
            ["commit"] => self.repo.commit(&[]),
            ["git", "clone", ref flags @ .., "URL"] => {
                self.repo = self.repo.cloned(&flags.join(" "));
            }
            ["git", ..] => {
                self.repo.git(&command["git".len()..]);
            }
            ["include", name] => self.follow(&read(&folder("shared").join(name))),
            ["prepend", path, count, line] => {
                let lines = format!("{line}\n").repeat(count.parse().unwrap());
                self.repo.write(path, lines + &self.repo.read(path));
            }
            ["replace", path, old, new] => {
                self.repo
                    .replace(path, &old.replace("\\n", "\n"), &new.replace("\\n", "\n"));
            }
            ["rm", "-r", path] => std::fs::remove_dir_all(self.repo.root.join(path)).unwrap(),
            _ => panic!("`{command}` is not a command that a case can use"),
        }
    }

    fn record_roadmap(&mut self, command: &str) {
        let (invocation, line_limit) = match command.split_once(" | head -") {
            Some((invocation, limit)) => (invocation, limit.parse().unwrap()),
            None => (command, usize::MAX),
        };
        let arguments = &invocation["roadmap".len()..];
        let run = match arguments.split_once(" < ") {
            Some((arguments, path)) => self.repo.feed(self.repo.bytes(path), arguments).into(),
            None => self.repo.run(arguments),
        };
        let mut printed = format!("$ {command}\n");
        for line in run.out.lines().take(line_limit) {
            printed += &format!("{line}\n");
        }
        for line in run.err.lines() {
            printed += &format!("stderr: {line}\n");
        }
        printed += &format!("[exit {}]\n\n", run.code);

        if cfg!(windows) {
            printed = printed.replace("roadmap.exe", "roadmap").replace(
                "The system cannot find the file specified.",
                "No such file or directory",
            );
        }
        let root = self.repo.root.canonicalize().unwrap();
        self.transcript += &printed.replace(root.to_str().unwrap(), "[root]");
    }
}
