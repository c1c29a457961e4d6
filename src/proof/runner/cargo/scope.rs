//! The packages, targets and features that a Cargo command builds, and those that a test needs.

use rustc_hash::FxHashSet;

use crate::code::{Cases, Test};
use crate::limits::BRACKET_DEPTH;
use crate::proof::Suite;
use crate::proof::runner::builder::{Filters, Part};
use crate::proof::runner::options::Arguments;
use crate::proof::runner::patterns::{Wildcard, split_outside_brackets};
use crate::proof::selection::cargo_layout::{Home, TargetKind};
use crate::repo::paths;
use crate::text::pattern;

const TARGET_OPTIONS: &str =
    "--lib --bin --bins --test --tests --example --examples --bench --benches";

pub struct Scope<'a> {
    /// The folder that holds all the packages.
    pub root: String,
    packages: Packages,
    excluded_packages: Vec<&'a str>,
    /// The kinds of which every target is built.
    kinds: Vec<TargetKind>,
    named_targets: Vec<(TargetKind, Wildcard)>,
}

enum Packages {
    All,
    Named(Vec<Wildcard>),
    WithManifest(String),
    /// A workspace's `default-members`, as patterns for their manifests.
    Default(Vec<Wildcard>),
}

impl<'a> Scope<'a> {
    /// Returns `None` if no manifest is found.
    pub fn read(suite: &Suite, folder: &str, arguments: &Arguments<'a>) -> Option<Self> {
        let manifests = manifests_above(suite, folder, arguments);
        let nearest = manifests.first()?;
        let outermost = manifests.last()?;
        // A package may be given as `name@version`.
        let specs = arguments.values("-p --package");
        let names: Vec<&str> = specs
            .iter()
            .filter_map(|spec| spec.split('@').next())
            .collect();
        let (manifest, packages) = if !names.is_empty() {
            (outermost, Packages::Named(Wildcard::each(&names)))
        } else if arguments.has("--workspace --all") {
            (outermost, Packages::All)
        } else if let Some(members) = default_members(suite, nearest) {
            (nearest, Packages::Default(members))
        } else if suite.toml(nearest)?.contains_key("package") {
            (nearest, Packages::WithManifest(nearest.clone()))
        } else {
            (nearest, Packages::All)
        };

        let mut kinds = Vec::new();
        let mut named_targets = Vec::new();
        for kind in TargetKind::ALL {
            if builds_every(kind, arguments) {
                kinds.push(kind);
            }
            for name in arguments.values(&format!("--{}", kind.name())) {
                // `--lib` takes no name.
                if name.is_empty() {
                    kinds.push(kind);
                } else {
                    named_targets.push((kind, Wildcard::new(name)));
                }
            }
        }
        Some(Self {
            root: paths::folder(manifest).to_owned(),
            packages,
            excluded_packages: arguments.values("--exclude"),
            kinds,
            named_targets,
        })
    }

    pub fn contains(&self, home: &Home) -> bool {
        let has_package = match &self.packages {
            Packages::All => true,
            Packages::Named(names) => Wildcard::any_matches(names, &home.package),
            Packages::Default(members) => Wildcard::any_matches(members, &home.manifest),
            Packages::WithManifest(manifest) => home.manifest == *manifest,
        };
        if !has_package || self.excluded_packages.contains(&home.package.as_str()) {
            return false;
        }
        let target = &home.target;
        self.kinds.contains(&target.kind)
            || self
                .named_targets
                .iter()
                .any(|(kind, name)| *kind == target.kind && name.matches(&target.name))
    }
}

/// The manifests at and above the place where Cargo starts, nearest first.
fn manifests_above(suite: &Suite, folder: &str, arguments: &Arguments) -> Vec<String> {
    let written = arguments.last("--manifest-path").unwrap_or("Cargo.toml");
    let start = paths::join(folder, written).unwrap_or_default();
    paths::folders(&start)
        .filter_map(|above| paths::join(above, "Cargo.toml"))
        .filter(|manifest| suite.toml(manifest).is_some())
        .collect()
}

fn default_members(suite: &Suite, manifest: &str) -> Option<Vec<Wildcard>> {
    let table = suite.toml(manifest)?;
    let mut members = Vec::new();
    for member in table.get("workspace")?.get("default-members")?.as_array()? {
        let inner = format!("{}/Cargo.toml", member.as_str()?);
        let path = paths::join(paths::folder(manifest), &inner)?;
        members.push(Wildcard::new(&path));
    }
    Some(members)
}

fn builds_every(kind: TargetKind, arguments: &Arguments) -> bool {
    if arguments.has(&format!("--{}s --all-targets", kind.name())) {
        return true;
    }
    match kind {
        TargetKind::Lib | TargetKind::Bin | TargetKind::Test => {
            arguments.has("--tests") || !arguments.has(TARGET_OPTIONS)
        }
        TargetKind::Example | TargetKind::Bench => false,
    }
}

pub struct Features<'a> {
    suite: &'a Suite,
    /// As given to `--features`, without any `package/` in front.
    requested: Vec<&'a str>,
    has_all: bool,
}

impl<'a> Features<'a> {
    pub fn read(suite: &'a Suite, arguments: &Arguments<'a>) -> Self {
        let mut requested = Vec::new();
        for list in arguments.values("--features -F") {
            let names = list.split([',', ' ']);
            requested.extend(names.filter_map(|name| name.rsplit('/').next()));
        }
        if !arguments.has("--no-default-features") {
            requested.push("default");
        }
        Self {
            suite,
            requested,
            has_all: arguments.has("--all-features"),
        }
    }

    /// The first condition on a test that is surely false.
    pub fn unmet<'t>(&self, home: &'t Home, test: &'t Test) -> Option<&'t String> {
        let mut conditions = home.conditions.iter().chain(&test.marks);
        conditions.find(|condition| self.holds(condition, &home.manifest, 0) == Some(false))
    }

    /// `None` where it depends on the platform, a build script or another package.
    fn holds(&self, condition: &str, manifest: &str, depth: usize) -> Option<bool> {
        let condition = condition.trim();
        if let Some(found) = pattern!(r#"^feature\s*=\s*"([^"]*)"$"#).captures(condition) {
            return self.is_on(&found[1], manifest);
        }
        match condition {
            "test" | "true" => return Some(true),
            "false" | "FALSE" => return Some(false),
            _ if depth >= BRACKET_DEPTH => return None,
            _ => {}
        }
        let (operator, inner) = condition.strip_suffix(')')?.split_once('(')?;
        let mut values = Vec::new();
        for operand in split_outside_brackets(inner, ',') {
            if !operand.trim().is_empty() {
                values.push(self.holds(operand, manifest, depth + 1));
            }
        }
        match operator.trim() {
            "not" => Some(!(*values.first()?)?),
            "any" if values.contains(&Some(true)) => Some(true),
            "cfg" | "all" if values.contains(&Some(false)) => Some(false),
            _ if values.contains(&None) => None,
            "any" => Some(false),
            "cfg" | "all" => Some(true),
            _ => None,
        }
    }

    fn is_on(&self, feature: &str, manifest: &str) -> Option<bool> {
        if self.has_all {
            return Some(true);
        }
        let table = self.suite.toml(manifest)?;
        let mut pending = self.requested.clone();
        let mut on = FxHashSet::default();
        while let Some(name) = pending.pop() {
            if on.insert(name)
                && let Some(implied) = table
                    .get("features")
                    .and_then(|all| all.get(name)?.as_array())
            {
                // `serde/derive` also turns on the optional dependency `serde`.
                let implied = implied.iter().filter_map(toml::Value::as_str);
                pending.extend(implied.filter_map(|it| it.split('/').next()));
            }
        }
        if on.contains(feature) {
            return Some(true);
        }
        if self.may_be_asked_for(feature, table.get("package")?.get("name")?.as_str()?) {
            return None;
        }
        Some(false)
    }

    /// Cargo unites the features that all the packages in a build ask of a dependency.
    fn may_be_asked_for(&self, feature: &str, package: &str) -> bool {
        let snapshot = &self.suite.snapshot;
        snapshot.files.named("Cargo.toml").any(|manifest| {
            let text = snapshot.text(manifest).unwrap_or_default();
            let text = text.as_str();
            let mut lists = pattern!(r"\bfeatures\s*=\s*\[[^\]]*\]").find_iter(text);
            text.contains(&format!("{package}/{feature}\""))
                || text.contains(&format!("{package}?/{feature}\""))
                || lists.any(|list| list.as_str().contains(&format!("\"{feature}\"")))
        })
    }
}

pub fn part(suite: &Suite, path: &str, test: &Test) -> Option<Part> {
    let home = suite.homes(path).into_iter().next()?;
    let target = match home.target.kind {
        TargetKind::Lib => "--lib".to_owned(),
        kind => format!("--{}={}", kind.name(), home.target.name),
    };
    let mut head = vec!["cargo", "test", "--no-fail-fast"];
    let mut features = Vec::from_iter(required_features(suite, &home));
    for condition in home.conditions.iter().chain(&test.marks) {
        if let Some(found) =
            pattern!(r#"^cfg\((?:all\(test, *)?feature *= *"([^"]+)"\)+$"#).captures(condition)
        {
            features.push(found[1].to_owned());
        }
    }
    let features = features.join(",");
    if !features.is_empty() {
        head.extend(["--features", &features]);
    }
    // A macro such as rstest adds to the name of each case, so the name is then not exact.
    let filters = match test.cases {
        Cases::One => Filters::After(&["--", "--exact"]),
        _ => Filters::After(&["--"]),
    };
    let part = Part::new(paths::folder(&home.manifest), &head).with_target(target);
    Some(part.with_filter(filters, home.full_name(test)))
}

/// Cargo refuses to build a target without these.
fn required_features(suite: &Suite, home: &Home) -> Option<String> {
    let manifest = suite.toml(&home.manifest)?;
    for target in manifest.get(home.target.kind.name())?.as_array()? {
        if target.get("name").and_then(toml::Value::as_str) == Some(&home.target.name) {
            let features = target.get("required-features")?.as_array()?;
            let names: Vec<&str> = features.iter().filter_map(toml::Value::as_str).collect();
            return Some(names.join(","));
        }
    }
    None
}
