//! Which of a package's targets a Rust file is compiled into, and under what module path.

use std::sync::Arc;

use rustc_hash::FxHashMap;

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
}

/// The files that a package's `mod` declarations reach.
pub type Layout = FxHashMap<String, Vec<Home>>;

impl Kind {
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
    /// Every place where the file at `path` is compiled.
    pub fn of(suite: &Suite, path: &str) -> Vec<Self> {
        let Some(package) = Package::holding(suite, path) else {
            return Vec::new();
        };
        let layout = suite
            .layouts
            .get(package.manifest.clone(), || Arc::new(package.layout()));
        if let Some(homes) = layout.get(path) {
            return homes.clone();
        }
        // No plain `mod` declares the file, but a macro may. So go by where it lies.
        match package.home_by_convention(path) {
            Some(home) => vec![home],
            None => Vec::new(),
        }
    }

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
            let expected = if *kind == Kind::Test {
                name.clone()
            } else {
                format!("{}/{name}", kind.name())
            };
            return package == self.package && binary == expected;
        }
        owner.is_empty() || (owner == self.package && matches!(kind, Kind::Lib | Kind::Bin))
    }
}

struct Package<'a> {
    suite: &'a Suite,
    name: String,
    manifest: String,
    table: Arc<toml::Table>,
}

impl<'a> Package<'a> {
    /// The package of the nearest manifest above `path`.
    fn holding(suite: &'a Suite, path: &str) -> Option<Self> {
        let manifest = paths::folders(path)
            .filter_map(|folder| paths::join(folder, "Cargo.toml"))
            .find(|manifest| suite.snapshot.files.contains(manifest))?;
        let table = suite.toml(&manifest)?;
        let name = table.get("package")?.get("name")?.as_str()?.to_owned();
        Some(Self {
            suite,
            name,
            manifest,
            table,
        })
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
        }
    }

    /// Follows the `mod` declarations from the root of each target.
    fn layout(&self) -> Layout {
        let mut pending = Vec::new();
        for target in self.targets() {
            pending.push((target.root.clone(), self.home(target, Vec::new())));
        }
        let mut layout = Layout::default();
        while let Some((path, home)) = pending.pop() {
            let homes = layout.entry(path.clone()).or_default();
            if homes
                .iter()
                .any(|other| other.target.root == home.target.root)
            {
                continue;
            }
            for module in declared_modules(self.suite, &path, home.modules.is_empty()) {
                let mut inner = home.clone();
                inner.modules.push(module.name);
                pending.push((module.file, inner));
            }
            homes.push(home);
        }
        layout
    }

    /// The targets that Cargo finds by convention, and those that the manifest declares.
    fn targets(&self) -> Vec<Target> {
        let mut targets = Vec::new();
        for path in self.suite.snapshot.files.under(self.folder()) {
            if let Some(home) = self.home_by_convention(path)
                && !home.target.root.is_empty()
            {
                targets.push(home.target);
            }
        }
        for kind in Kind::ALL {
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
    fn declared_target(&self, kind: Kind, entry: &toml::Value) -> Option<Target> {
        let path = match entry.get("path").and_then(toml::Value::as_str) {
            Some(path) => path,
            None if kind == Kind::Lib => "src/lib.rs",
            None => return None,
        };
        let name = match entry.get("name").and_then(toml::Value::as_str) {
            Some(name) => name.to_owned(),
            None => self.library_name(),
        };
        let root = paths::join(self.folder(), path)?;
        Some(Target { kind, name, root })
    }

    /// Where Cargo's conventions alone would put a file.
    fn home_by_convention(&self, path: &str) -> Option<Home> {
        let relative = path[self.folder().len()..].trim_start_matches('/');
        let parts: Vec<&str> = relative.strip_suffix(".rs")?.split('/').collect();
        let library = paths::join(self.folder(), "src/lib.rs")?;
        let has_library = self.suite.snapshot.files.contains(&library);
        let (kind, name, rest) = match &parts[..] {
            ["src", "bin", name, rest @ ..] => (Kind::Bin, (*name).to_owned(), rest),
            ["src", rest @ ..] if has_library && rest != ["main"] => {
                (Kind::Lib, self.library_name(), rest)
            }
            ["src", rest @ ..] => (Kind::Bin, self.name.clone(), rest),
            ["tests", name, rest @ ..] => (Kind::Test, (*name).to_owned(), rest),
            ["examples", name, rest @ ..] => (Kind::Example, (*name).to_owned(), rest),
            ["benches", name, rest @ ..] => (Kind::Bench, (*name).to_owned(), rest),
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
}

fn declared_modules(suite: &Suite, path: &str, is_root: bool) -> Vec<Module> {
    let declaration = pattern!(
        r#"(?mx) ^
            (?: \#\[path\ =\ "(?<path>[^"]*)"\] \s* )?
            (?: \#\[.*\] \s* )*
            (?: pub (?:\([a-z]*\))? \x20 )?
            mod\ (?<name>[A-Za-z0-9_]+);"#
    );
    let module_folder = if is_root || paths::name(path) == "mod.rs" {
        paths::folder(path)
    } else {
        path.trim_end_matches(".rs")
    };
    let text = suite.snapshot.load(path).unwrap_or_default();
    let mut modules = Vec::new();
    for declared in declaration.captures_iter(text.as_str()) {
        let name = declared["name"].to_owned();
        let given = declared.name("path");
        let candidates = [
            given.and_then(|given| paths::join(paths::folder(path), given.as_str())),
            paths::join(module_folder, &format!("{name}.rs")),
            paths::join(module_folder, &format!("{name}/mod.rs")),
        ];
        let mut candidates = candidates.into_iter().flatten();
        if let Some(file) = candidates.find(|file| suite.snapshot.files.contains(file)) {
            modules.push(Module { name, file });
        }
    }
    modules
}
