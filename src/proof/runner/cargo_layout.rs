//! Which of a package's targets a Rust file is compiled into, and under what module path.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::arguments::fits_wildcard;
use crate::code::Test;
use crate::proof::Suite;
use crate::repo::paths;
use crate::text::pattern;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Lib,
    Bin,
    Test,
    Example,
    Bench,
}

#[derive(Clone)]
pub struct Target {
    pub kind: Kind,
    pub name: String,
    /// The file at its root.
    pub root: String,
}

/// One place where a file is compiled.
#[derive(Clone)]
pub struct Home {
    pub manifest: String,
    pub package: String,
    pub target: Target,
    modules: Vec<String>,
}

/// The files that a package's `mod` declarations reach.
pub type Layout = FxHashMap<String, Vec<Home>>;

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lib => "lib",
            Self::Bin => "bin",
            Self::Test => "test",
            Self::Example => "example",
            Self::Bench => "bench",
        }
    }
}

/// Where Cargo's conventions alone would put a file of the package in `folder`.
fn by_convention(
    suite: &Suite,
    folder: &str,
    package: &str,
    path: &str,
) -> Option<(Target, Vec<String>)> {
    let parts: Vec<&str> = path[folder.len()..]
        .trim_start_matches('/')
        .strip_suffix(".rs")?
        .split('/')
        .collect();
    let has_library = suite
        .snapshot
        .files
        .contains(&paths::join(folder, "src/lib.rs")?);
    let (kind, name, modules) = match &parts[..] {
        ["src", "bin", name, rest @ ..] => (Kind::Bin, (*name).to_owned(), rest),
        ["src", rest @ ..] if has_library && rest != ["main"] => {
            (Kind::Lib, package.replace('-', "_"), rest)
        }
        ["src", rest @ ..] => (Kind::Bin, package.to_owned(), rest),
        ["tests", name, rest @ ..] => (Kind::Test, (*name).to_owned(), rest),
        ["examples", name, rest @ ..] => (Kind::Example, (*name).to_owned(), rest),
        ["benches", name, rest @ ..] => (Kind::Bench, (*name).to_owned(), rest),
        _ => return None,
    };
    let is_root = matches!(modules, [] | ["main" | "lib"]);
    let modules = modules
        .iter()
        .filter(|module| !is_root && **module != "mod")
        .map(|module| (*module).to_owned());
    Some((
        Target {
            kind,
            name,
            root: if is_root { path } else { "" }.to_owned(),
        },
        modules.collect(),
    ))
}

fn targets(suite: &Suite, folder: &str, package: &str, table: &toml::Table) -> Vec<Target> {
    let found = suite
        .snapshot
        .files
        .under(folder)
        .iter()
        .filter_map(|path| by_convention(suite, folder, package, path));
    let mut targets: Vec<Target> = found
        .map(|(target, _)| target)
        .filter(|target| !target.root.is_empty())
        .collect();
    for kind in [Kind::Lib, Kind::Bin, Kind::Test, Kind::Example, Kind::Bench] {
        let Some(value) = table.get(kind.name()) else {
            continue;
        };
        for entry in value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
        {
            let text = |key: &str| entry.get(key).and_then(toml::Value::as_str);
            let root = text("path")
                .or((kind == Kind::Lib).then_some("src/lib.rs"))
                .and_then(|path| paths::join(folder, path));
            if let Some(root) = root {
                targets.retain(|target| target.root != root);
                targets.push(Target {
                    kind,
                    name: text("name").map_or(package.replace('-', "_"), str::to_owned),
                    root,
                });
            }
        }
    }
    targets
}

/// The modules that a file declares in other files, each with its name.
fn declared_modules(suite: &Suite, path: &str, is_root: bool) -> Vec<(String, String)> {
    let text = suite.snapshot.load(path).unwrap_or_default();
    let declaration = pattern!(
        r#"(?m)^(?:#\[path = "([^"]*)"\]\s*)?(?:#\[.*\]\s*)*(?:pub(?:\([a-z]*\))? )?mod ([A-Za-z0-9_]+);"#
    );
    let own_folder = if is_root || paths::name(path) == "mod.rs" {
        paths::folder(path)
    } else {
        path.trim_end_matches(".rs")
    };
    let file_of = |each: regex::Captures| {
        let name = each[2].to_owned();
        let usual = [format!("{name}.rs"), format!("{name}/mod.rs")]
            .map(|file| paths::join(own_folder, &file));
        let given = each
            .get(1)
            .map(|given| paths::join(paths::folder(path), given.as_str()));
        Some((
            given
                .into_iter()
                .chain(usual)
                .flatten()
                .find(|file| suite.snapshot.files.contains(file))?,
            name,
        ))
    };
    declaration
        .captures_iter(text.as_str())
        .filter_map(file_of)
        .collect()
}

impl Home {
    /// A file that no plain `mod` declares may come in through a macro, so the conventions stand in for it.
    pub fn of(suite: &Suite, path: &str) -> Vec<Self> {
        let find = || {
            let manifest = paths::folders(path)
                .filter_map(|folder| paths::join(folder, "Cargo.toml"))
                .find(|manifest| suite.snapshot.files.contains(manifest))?;
            let (table, folder) = (suite.toml(&manifest)?, paths::folder(&manifest));
            let package = table.get("package")?.get("name")?.as_str()?;
            let home = |(target, modules)| Self {
                manifest: manifest.clone(),
                package: package.to_owned(),
                target,
                modules,
            };
            let layout = suite.layouts.get(manifest.clone(), || {
                let roots = targets(suite, folder, package, &table)
                    .into_iter()
                    .map(|target| (target.root.clone(), home((target, Vec::new()))));
                Arc::new(Self::spread(suite, roots.collect()))
            });
            layout
                .get(path)
                .cloned()
                .or_else(|| Some(vec![home(by_convention(suite, folder, package, path)?)]))
        };
        find().unwrap_or_default()
    }

    fn spread(suite: &Suite, mut pending: Vec<(String, Self)>) -> Layout {
        let mut layout = Layout::default();
        while let Some((path, home)) = pending.pop() {
            let homes = layout.entry(path.clone()).or_default();
            if !homes
                .iter()
                .any(|other| other.target.root == home.target.root)
            {
                let inner = |(file, name)| {
                    (
                        file,
                        Self {
                            modules: [home.modules.clone(), vec![name]].concat(),
                            ..home.clone()
                        },
                    )
                };
                pending.extend(
                    declared_modules(suite, &path, home.modules.is_empty())
                        .into_iter()
                        .map(inner),
                );
                homes.push(home);
            }
        }
        layout
    }

    pub fn full_name(&self, test: &Test) -> String {
        [&self.modules[..], &test.names].concat().join("::")
    }

    /// Whether a result's `classname` is this target's: nextest's binary ID, or what `run` writes for `cargo test`.
    pub fn owns(&self, owner: &str) -> bool {
        let Target { kind, name, root } = &self.target;
        match (owner.split_once(" in "), owner.split_once("::")) {
            (Some((binary, source)), _) => {
                binary == name.replace('-', "_")
                    && (root.is_empty() || paths::ends_with(root, source))
            }
            (None, Some((package, binary))) if *kind == Kind::Test => {
                package == self.package && binary == name
            }
            (None, Some((package, binary))) => {
                package == self.package && binary == format!("{}/{name}", kind.name())
            }
            (None, None) => {
                owner.is_empty() || (owner == self.package && matches!(kind, Kind::Lib | Kind::Bin))
            }
        }
    }

    /// One predicate of a nextest filterset; `None` if it is not understood.
    pub(super) fn satisfies(&self, predicate: &str, name: &str) -> Option<bool> {
        let (function, matcher) = predicate.strip_suffix(')')?.split_once('(')?;
        let subject = match function {
            "all" => return Some(true),
            "test" => name,
            "package" => &self.package,
            "binary" => &self.target.name,
            "kind" => self.target.kind.name(),
            _ => return None,
        };
        Some(match matcher.split_at_checked(1)? {
            ("=", exact) => subject == exact,
            ("~", part) => subject.contains(part),
            ("#", glob) => fits_wildcard(glob, subject),
            ("/", expression) => regex::Regex::new(expression.strip_suffix('/')?)
                .ok()?
                .is_match(subject),
            _ if function == "test" => subject.contains(matcher),
            _ => fits_wildcard(matcher, subject),
        })
    }
}
