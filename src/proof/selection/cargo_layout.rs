//! Which of a package's targets a Rust file is compiled into, and under what module path.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::Test;
use crate::repo::{Snapshot, paths};
use crate::text::pattern;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TargetKind {
    Lib,
    Bin,
    Test,
    Example,
    Bench,
}

#[derive(Clone)]
pub struct Target {
    pub kind: TargetKind,
    pub name: String,
    /// The file at its root. Empty if that is not known.
    pub root: String,
}

/// One place where a file is compiled.
#[derive(Clone)]
pub struct Home {
    pub manifest: String,
    pub package: String,
    pub target: Target,
    /// The modules that lead from the target's root to the file.
    modules: Vec<String>,
    /// The `cfg(…)` attributes on those modules' declarations.
    pub conditions: Vec<String>,
}

#[derive(Default)]
pub struct Layout {
    /// The files that a package's `mod` declarations reach.
    homes: FxHashMap<String, Vec<Home>>,
    /// Modules that are declared where they are not followed, as inside a macro or another module.
    unfollowed: FxHashSet<String>,
    /// Whether a macro may bring in any file at all.
    is_open_ended: bool,
}

impl Layout {
    /// Whether a file that no plain `mod` reaches may be compiled all the same.
    fn may_reach(&self, path: &str) -> bool {
        let mut parts = path.trim_end_matches(".rs").split('/');
        self.is_open_ended
            || self.homes.is_empty()
            || parts.any(|part| self.unfollowed.contains(part))
    }

    fn note_unfollowed(&mut self, source: &str, followed: &[Module]) {
        let code = pattern!(r"(?m)^\s*//.*").replace_all(source, "");
        self.is_open_ended |= pattern!(r"\bmod\s+\$|automod|dirmod|mod_use!").is_match(&code);
        let declaration = pattern!(
            r#"(?x) \bmod\s+(?:r\#)?([A-Za-z0-9_]+)\s*;
            | (?:\bpath\s*=\s*|include!\s*\()"[^"]*?([A-Za-z0-9_-]+)(?:/mod)?\.rs""#
        );
        for found in declaration.captures_iter(&code) {
            let (_, [name]) = found.extract();
            if !followed.iter().any(|module| module.name == name) {
                self.unfollowed.insert(name.to_owned());
            }
        }
    }
}

impl TargetKind {
    pub const ALL: [Self; 5] = [Self::Lib, Self::Bin, Self::Test, Self::Example, Self::Bench];

    /// As in Cargo's options and in the tables of a manifest.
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

impl Home {
    /// The test's name as Cargo prints it, with its modules.
    pub fn full_name(&self, test: &Test) -> String {
        [&self.modules[..], &test.names].concat().join("::")
    }

    /// Whether a result's `classname` means this target.
    pub fn owns(&self, owner: &str) -> bool {
        let Target { kind, name, root } = &self.target;
        // `roadmap run` writes `BINARY in SOURCE` for `cargo test`.
        if let Some((binary, source)) = owner.split_once(" in ") {
            return binary == name.replace('-', "_")
                && (root.is_empty() || paths::ends_with(root, source));
        }
        // nextest writes `PACKAGE::NAME`, `PACKAGE::KIND/NAME` or just `PACKAGE`.
        if let Some((package, binary)) = owner.split_once("::") {
            let expected = if *kind == TargetKind::Test {
                name.clone()
            } else {
                format!("{}/{name}", kind.name())
            };
            return package == self.package && binary == expected;
        }
        owner.is_empty()
            || (owner == self.package && matches!(kind, TargetKind::Lib | TargetKind::Bin))
    }
}

pub struct Package<'a> {
    snapshot: &'a Snapshot,
    name: String,
    pub manifest: String,
    table: Arc<toml::Table>,
}

impl<'a> Package<'a> {
    /// The package of the nearest manifest above `path`.
    pub fn holding(
        snapshot: &'a Snapshot,
        path: &str,
        read: impl Fn(&str) -> Option<Arc<toml::Table>>,
    ) -> Option<Self> {
        let manifest = paths::folders(path)
            .filter_map(|folder| paths::join(folder, "Cargo.toml"))
            .find(|manifest| snapshot.files.contains(manifest))?;
        let table = read(&manifest)?;
        let name = table.get("package")?.get("name")?.as_str()?.to_owned();
        Some(Self {
            snapshot,
            name,
            manifest,
            table,
        })
    }

    pub fn homes(&self, layout: &Layout, path: &str) -> Vec<Home> {
        match layout.homes.get(path) {
            Some(homes) => homes.clone(),
            // No plain `mod` declares the file, but a macro may. So go by where it lies.
            None if layout.may_reach(path) => Vec::from_iter(self.home_by_convention(path)),
            None => Vec::new(),
        }
    }

    fn folder(&self) -> &str {
        paths::folder(&self.manifest)
    }

    fn library_name(&self) -> String {
        self.name.replace('-', "_")
    }

    fn home(&self, target: Target, modules: Vec<String>) -> Home {
        Home {
            manifest: self.manifest.clone(),
            package: self.name.clone(),
            target,
            modules,
            conditions: Vec::new(),
        }
    }

    /// Follows the `mod` declarations from the root of each target.
    pub fn layout(&self) -> Layout {
        let start = |target: Target| (target.root.clone(), self.home(target, Vec::new()));
        let mut pending: Vec<_> = self.targets().into_iter().map(start).collect();
        let mut layout = Layout::default();
        while let Some((path, home)) = pending.pop() {
            let homes = layout.homes.entry(path.clone()).or_default();
            if homes
                .iter()
                .any(|other| other.target.root == home.target.root)
            {
                continue;
            }
            homes.push(home.clone());
            let text = self.snapshot.load(&path).unwrap_or_default();
            let modules =
                declared_modules(self.snapshot, &path, text.as_str(), home.modules.is_empty());
            layout.note_unfollowed(text.as_str(), &modules);
            for module in modules {
                let mut inner = home.clone();
                inner.modules.push(module.name);
                inner.conditions.extend(module.conditions);
                pending.push((module.file, inner));
            }
        }
        layout
    }

    /// The targets that Cargo finds by convention, and those that the manifest declares.
    fn targets(&self) -> Vec<Target> {
        let files = self.snapshot.files.under(self.folder()).iter();
        let homes = files.filter_map(|path| self.home_by_convention(path));
        let mut targets: Vec<Target> = homes.map(|home| home.target).collect();
        targets.retain(|target| !target.root.is_empty());
        for kind in TargetKind::ALL {
            let entries = match self.table.get(kind.name()) {
                Some(toml::Value::Array(entries)) => entries.as_slice(),
                Some(entry) => std::slice::from_ref(entry),
                None => continue,
            };
            for entry in entries {
                if let Some(declared) = self.declared_target(kind, entry) {
                    targets.retain(|target| target.root != declared.root);
                    targets.push(declared);
                }
            }
        }
        targets
    }

    /// Reads a table such as `[lib]` or `[[test]]`. One with no `path` is found by convention.
    fn declared_target(&self, kind: TargetKind, entry: &toml::Value) -> Option<Target> {
        let path = match entry.get("path").and_then(toml::Value::as_str) {
            Some(path) => path,
            None if kind == TargetKind::Lib => "src/lib.rs",
            None => return None,
        };
        let name = entry.get("name").and_then(toml::Value::as_str);
        let name = name.map_or_else(|| self.library_name(), str::to_owned);
        let root = paths::join(self.folder(), path)?;
        Some(Target { kind, name, root })
    }

    /// Where Cargo's conventions alone would put a file.
    fn home_by_convention(&self, path: &str) -> Option<Home> {
        let relative = path[self.folder().len()..].trim_start_matches('/');
        let parts: Vec<&str> = relative.strip_suffix(".rs")?.split('/').collect();
        let library = paths::join(self.folder(), "src/lib.rs")?;
        let has_library = self.snapshot.files.contains(&library);
        let (kind, name, rest) = match &parts[..] {
            ["src", "bin", name, rest @ ..] => (TargetKind::Bin, (*name).to_owned(), rest),
            ["src", rest @ ..] if has_library && rest != ["main"] => {
                (TargetKind::Lib, self.library_name(), rest)
            }
            ["src", rest @ ..] => (TargetKind::Bin, self.name.clone(), rest),
            ["tests", name, rest @ ..] => (TargetKind::Test, (*name).to_owned(), rest),
            ["examples", name, rest @ ..] => (TargetKind::Example, (*name).to_owned(), rest),
            ["benches", name, rest @ ..] => (TargetKind::Bench, (*name).to_owned(), rest),
            _ => return None,
        };
        let mut root = String::new();
        let mut modules = Vec::new();
        if matches!(rest, [] | ["main" | "lib"]) {
            root = path.to_owned();
        } else {
            modules = rest.iter().map(|part| (*part).to_owned()).collect();
            modules.retain(|module| module != "mod");
        }
        Some(self.home(Target { kind, name, root }, modules))
    }
}

/// A module that is declared as `mod name;`.
struct Module {
    name: String,
    file: String,
    conditions: Vec<String>,
}

fn declared_modules(snapshot: &Snapshot, path: &str, source: &str, is_root: bool) -> Vec<Module> {
    let declaration = pattern!(
        r#"(?mx) ^
            (?: \#\[.*\] \s* )*
            (?: pub (?:\([a-z]*\))? \x20 )?
            mod\ (?<name>[A-Za-z0-9_]+);"#
    );
    let module_folder = if is_root || paths::name(path) == "mod.rs" {
        paths::folder(path)
    } else {
        path.trim_end_matches(".rs")
    };
    let mut modules = Vec::new();
    for declared in declaration.captures_iter(source) {
        let name = declared["name"].to_owned();
        let given = pattern!(r#"#\[path *= *"([^"]*)"\]"#).captures(&declared[0]);
        let candidates = [
            given.and_then(|given| paths::join(paths::folder(path), &given[1])),
            paths::join(module_folder, &format!("{name}.rs")),
            paths::join(module_folder, &format!("{name}/mod.rs")),
        ];
        let mut candidates = candidates.into_iter().flatten();
        if let Some(file) = candidates.find(|file| snapshot.files.contains(file)) {
            let conditions = pattern!(r"#\[(cfg\([^\]]*\))\]")
                .captures_iter(&declared[0])
                .map(|found| found[1].to_owned())
                .collect();
            modules.push(Module {
                name,
                file,
                conditions,
            });
        }
    }
    modules
}
