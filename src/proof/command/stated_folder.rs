//! The subfolder in which a document says, once for all of them, that its commands run.

use std::convert::Infallible;

use crate::proof::{Command, Invocation, Suite};
use crate::repo::{FileIndex, paths};
use crate::spec::citation::has_known_extension;
use crate::spec::list_box;
use crate::text::pattern;

impl Command {
    /// Moves each test run to a folder that `doc` names, if what it needs is there and not at the
    /// root.
    pub fn follow_document(&mut self, doc: &str, suite: &Suite) {
        let files = &suite.snapshot.files;
        for invocation in &mut self.invocations {
            let runs_tests = invocation.runner.is_some() || invocation.script.is_some();
            if !runs_tests || invocation.runs_in.as_deref() != Some("") {
                continue;
            }
            // Nearly every command is at home at the root, and then the document need not be read.
            if landmarks(invocation)
                .first()
                .is_some_and(|it| is_in(files, "", it))
            {
                continue;
            }
            let stated = suite.stated_folders.get(doc.to_owned(), || {
                let text = suite.snapshot.text(doc).unwrap_or_default();
                let (cache, text) = (&suite.snapshot.repo.cache, text.as_str());
                let read = || Ok::<_, Infallible>(stated_folders(text));
                let Ok(mut folders) = cache.get(("stated folders", text), read);
                folders.retain(|folder| !files.under(folder).is_empty());
                folders.into()
            });
            if let Some(folder) = choose(invocation, &stated, files) {
                invocation.move_to(folder);
                if invocation.script.is_some() {
                    invocation.follow_script(doc, &suite.snapshot);
                }
            }
        }
    }
}

/// The folders after `cd`, "run from" and the like. A checklist item speaks only of itself.
fn stated_folders(text: &str) -> Vec<String> {
    let statement = pattern!(
        r#"(?x) (?i-u:\bcd)\ +["']?([\w./-]+)
        | (?i-u: \b(?: (?:run|runs|executed?|invoked?)\b (?u-i:[^.\n]{0,60}?) \b(?:from|in|inside|within|under)
                     | relative\ to | working\ dir(?:ectory)? | cwd ) \b )
          [^.`\n]{0,20} `([[:word:][:^ascii:]./-]+)`"#
    );
    let mut folders = Vec::new();
    let mut is_in_item = false;
    for line in text.lines() {
        is_in_item = list_box(line).is_some() || (is_in_item && line.starts_with([' ', '\t']));
        if is_in_item {
            continue;
        }
        for found in statement.captures_iter(line) {
            let (_, [written]) = found.extract();
            if let Some(folder) = paths::join("", written)
                && !written.starts_with('/')
                && !folders.contains(&folder)
            {
                folders.push(folder);
            }
        }
    }
    folders
}

/// The first landmark that is found anywhere decides, and the root comes first.
fn choose<'a>(
    invocation: &Invocation,
    stated: &'a [String],
    files: &FileIndex,
) -> Option<&'a String> {
    for landmark in landmarks(invocation) {
        if is_in(files, "", &landmark) {
            return None;
        }
        if let Some(folder) = stated.iter().find(|folder| is_in(files, folder, &landmark)) {
            return Some(folder);
        }
    }
    None
}

fn is_in(files: &FileIndex, folder: &str, landmark: &str) -> bool {
    paths::join(folder, landmark)
        .is_some_and(|path| files.contains(&path) || !files.under(&path).is_empty())
}

/// What shows where a command belongs: the paths in it, their folders, and its tool's manifest.
fn landmarks(invocation: &Invocation) -> Vec<String> {
    let mut landmarks = Vec::new();
    let mut folders = Vec::new();
    for word in invocation.arguments() {
        let path = word.split("::").next().unwrap_or(word);
        let path = path.trim_end_matches("...").trim_start_matches("./");
        if path.starts_with(['-', '/']) {
            continue;
        }
        if path.contains('/') || has_known_extension(path) || path == "tests" {
            landmarks.push(path.to_owned());
            folders.push(paths::folder(path).to_owned());
        } else if word.starts_with("./") {
            landmarks.push(path.to_owned());
        } else if let Some(module) =
            pattern!(r"^([a-z_0-9]+\.)*test_[[:word:][:^ascii:]]+").find(path)
        {
            landmarks.push(format!("{}.py", module.as_str().replace('.', "/")));
        }
    }
    landmarks.extend(folders);
    let manifest = match invocation.words[0].as_str() {
        "cargo" => "Cargo.toml",
        "go" => "go.mod",
        "mvn" => "pom.xml",
        "./gradlew" => "gradlew",
        "npm" | "npx" | "pnpm" | "yarn" | "bun" => "package.json",
        _ => "",
    };
    landmarks.push(manifest.to_owned());
    landmarks.retain(|landmark| !landmark.is_empty());
    landmarks
}
