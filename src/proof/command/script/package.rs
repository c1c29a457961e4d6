//! What a `package.json` says, and which of its scripts a command of npm, pnpm, yarn or bun asks for.

use std::collections::BTreeMap;

use globset::Glob;
use serde::Deserialize;

use crate::repo::{Snapshot, paths};
use crate::text::words::is_one_of;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Package {
    #[serde(skip)]
    pub folder: String,
    pub name: String,
    /// A value that is no string is a comment, as in `"//": ["…"]`.
    scripts: BTreeMap<String, serde_json::Value>,
    dependencies: BTreeMap<String, String>,
    dev_dependencies: BTreeMap<String, String>,
    pub mocha: Option<serde::de::IgnoredAny>,
}

impl Package {
    fn read(snapshot: &Snapshot, folder: &str) -> Option<Self> {
        let path = paths::join(folder, "package.json")?;
        if !snapshot.files.contains(&path) {
            return None;
        }
        let mut package: Self = serde_json::from_str(snapshot.text(&path).ok()?.as_str()).ok()?;
        folder.clone_into(&mut package.folder);
        Some(package)
    }

    /// The packages that hold a folder, innermost first.
    pub fn around(snapshot: &Snapshot, folder: &str) -> Vec<Self> {
        let manifest = paths::join(folder, "package.json").unwrap_or_default();
        paths::folders(&manifest)
            .filter_map(|folder| Self::read(snapshot, folder))
            .collect()
    }

    pub fn all(snapshot: &Snapshot) -> Vec<Self> {
        let manifests = snapshot.files.named("package.json");
        manifests
            .filter(|path| !path.contains("node_modules/"))
            .filter_map(|path| Self::read(snapshot, paths::folder(path)))
            .collect()
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.scripts.get(name)?.as_str()
    }

    /// The range of versions that it asks for.
    pub fn version_of(&self, dependency: &str) -> Option<&str> {
        let range = self.dev_dependencies.get(dependency);
        range
            .or(self.dependencies.get(dependency))
            .map(String::as_str)
    }

    /// Whether a package manager that is started in `folder` takes `filter` to mean this package.
    pub fn is_chosen_by(&self, manager: &str, filter: &str, folder: &str) -> bool {
        if filter.contains('*') && self.folder.is_empty() {
            return false;
        }
        if filter == "*" || filter == self.name {
            return true;
        }
        let fits = |pattern: &str, text: &str| {
            Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(text))
        };
        let path = paths::join(folder, filter.trim_matches(['{', '}']));
        let fits_path = || path.as_ref().is_some_and(|path| fits(path, &self.folder));
        match manager {
            "yarn" => false,
            // The package's folder, or the one above it.
            "npm" | "npx" => path
                .as_ref()
                .is_some_and(|path| *path == self.folder || path == paths::folder(&self.folder)),
            "bun" => fits(filter, &self.name) || (filter.starts_with('.') && fits_path()),
            // Only pnpm lets the scope be left out.
            _ => fits(filter, &self.name) || filter == paths::name(&self.name) || fits_path(),
        }
    }
}

const FOLDER_OPTIONS: &str = "--prefix --dir -C --cwd";
const OTHER_OPTIONS_WITH_VALUE: &str = "--loglevel --package -p --workspace-concurrency";

/// A request to start a package's script, or a program that it has installed.
#[derive(Default)]
pub struct Call<'a> {
    pub manager: &'a str,
    pub name: &'a str,
    pub arguments: Vec<String>,
    /// Where an option moves to.
    pub folder: Option<&'a str>,
    /// The packages that options choose, by name or by path. `*` stands for all.
    pub packages: Vec<&'a str>,
    pub may_be_script: bool,
    pub may_be_program: bool,
    /// With `--if-present`, a missing script is no error.
    pub is_optional: bool,
}

impl<'a> Call<'a> {
    pub fn read(words: &'a [String]) -> Option<Self> {
        let manager = paths::name(words.first()?);
        if !is_one_of(manager, "npm npx pnpm yarn bun") {
            return None;
        }
        let mut call = Self {
            manager,
            may_be_script: manager != "npx",
            may_be_program: manager != "npm",
            ..Self::default()
        };
        let mut rest = words[1..].iter().map(String::as_str);
        let mut has_verb = manager == "npx";
        while call.name.is_empty() {
            match rest.next()? {
                word if word.starts_with('-') => call.read_option(word, &mut rest)?,
                "workspace" if manager == "yarn" => call.packages.push(rest.next()?),
                "run" | "run-script" if !has_verb => has_verb = true,
                "exec" | "x" if !has_verb => {
                    has_verb = true;
                    call.may_be_script = false;
                    call.may_be_program = true;
                }
                // `bun test` is a runner of its own.
                "test" if manager == "bun" && !has_verb && call.packages.is_empty() => return None,
                "test" | "t" if !has_verb => call.name = "test",
                _ if manager == "npm" && !has_verb => return None,
                word => call.name = word,
            }
        }
        // npm keeps every option before `--` for itself.
        let mut passes_options = manager != "npm";
        while let Some(word) = rest.next() {
            if word == "--" {
                passes_options = true;
            } else if word.starts_with('-') && !passes_options {
                call.read_option(word, &mut rest)?;
            } else {
                call.arguments.push(word.to_owned());
            }
        }
        Some(call)
    }

    /// Returns `None` if the option lacks its value, or hands a line to a shell.
    fn read_option(
        &mut self,
        word: &'a str,
        rest: &mut impl Iterator<Item = &'a str>,
    ) -> Option<()> {
        let (option, attached) = match word.split_once('=') {
            Some((option, value)) => (option, Some(value)),
            None => (word, None),
        };
        let mut value = || attached.or_else(|| rest.next());
        match (self.manager, option) {
            (_, "-c" | "--call" | "--shell-mode") => return None,
            ("npm" | "npx", "-w" | "--workspace") | ("pnpm" | "bun", "-F" | "--filter") => {
                self.packages.push(value()?);
            }
            (_, "--workspaces" | "-ws") | ("pnpm", "-r" | "--recursive")
                if self.packages.is_empty() =>
            {
                self.packages.push("*")
            }
            (_, "--if-present") => self.is_optional = true,
            _ if is_one_of(option, FOLDER_OPTIONS) => self.folder = Some(value()?),
            _ if is_one_of(option, OTHER_OPTIONS_WITH_VALUE) => {
                value()?;
            }
            _ => {}
        }
        // `-r --filter web` runs in `web` alone.
        if self.packages.len() > 1 {
            self.packages.retain(|package| *package != "*");
        }
        Some(())
    }
}
