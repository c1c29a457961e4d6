//! Where and how pytest, unittest, Cargo, Go, Maven and Gradle run a test.

use super::{Filters, Frame, Part, argument, has_any, nearest_with};
use crate::code::naming::without_extension;
use crate::code::{Cases, Test};
use crate::proof::runner::cargo_layout::{Home, Kind};
use crate::proof::runner::jvm::package_of;
use crate::proof::{Invocation, Suite};
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::is_one_of;

pub fn python(suite: &Suite, path: &str, test: &Test, written: &[&Invocation]) -> Part {
    let marks = "pyproject.toml setup.py setup.cfg tox.ini pytest.ini pytest.toml";
    let folder = nearest_with(suite, path, marks).unwrap_or_default();
    let is_used = |runner: &str| {
        let mut heads = written.iter().map(|it| &it.words[..it.first_argument]);
        heads.any(|head| head.iter().any(|word| word == runner))
    };
    // Such a project may not have pytest at all.
    if !test.group_names().is_empty() && is_used("unittest") && !is_used("pytest") {
        let module = argument(folder, without_extension(path)).replace('/', ".");
        let head = [interpreter(suite, folder), "-m", "unittest"];
        return Part {
            frame: Frame::new(folder, &head, Filters::None),
            target: Some(format!("{module}.{}", test.names.join("."))),
            filter: None,
        };
    }
    let mut head = vec![interpreter(suite, folder), "-m", "pytest"];
    if let Some(launcher) = project_launcher(folder, written) {
        head = vec![launcher, "run", "python", "-m", "pytest"];
    }
    Part {
        frame: Frame::new(folder, &head, Filters::None),
        target: Some(format!("{}::{}", argument(folder, path), test.name())),
        filter: None,
    }
}

/// The project's own interpreter has its dependencies.
fn interpreter(suite: &Suite, folder: &str) -> &'static str {
    let project = suite.snapshot.repo.root.join(folder);
    let mut own = [".venv/bin/python", "venv/bin/python"].into_iter();
    own.find(|python| project.join(python).is_file())
        .unwrap_or("python3")
}

/// `uv` or the like, if the documents start this project's pytest through it. It may install
/// packages, so a lock file alone is no reason to use it.
fn project_launcher<'w>(folder: &str, written: &[&'w Invocation]) -> Option<&'w str> {
    for invocation in written {
        if let [launcher, run, rest @ ..] = &invocation.words[..invocation.first_argument]
            && run == "run"
            && is_one_of(launcher, "uv poetry pdm pipenv hatch rye")
            && rest.last().is_some_and(|word| word == "pytest")
            && invocation.folder.as_deref() == Some(folder)
        {
            return Some(launcher);
        }
    }
    None
}

pub fn cargo(suite: &Suite, path: &str, test: &Test) -> Option<Part> {
    let home = Home::of(suite, path).into_iter().next()?;
    let target = match home.target.kind {
        Kind::Lib => "--lib".to_owned(),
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
    Some(Part {
        frame: Frame::new(paths::folder(&home.manifest), &head, filters),
        target: Some(target),
        filter: Some(home.full_name(test)),
    })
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

pub fn go(suite: &Suite, path: &str, test: &Test) -> Part {
    let folder = nearest_with(suite, path, "go.mod").unwrap_or_default();
    let text = suite.snapshot.load(path).unwrap_or_default();
    let mut head = vec!["go", "test"];
    let tag = pattern!(r"(?m)^//go:build ([A-Za-z0-9_]+)\s*$").captures(text.as_str());
    if let Some(tag) = &tag
        && !is_one_of(&tag[1], "linux darwin windows unix cgo ignore")
    {
        head.extend(["-tags", &tag[1]]);
    }
    let package = paths::folder(path)[folder.len()..].trim_start_matches('/');
    // Any function of its package may start a suite's method, so the whole package is run.
    let filters = match test.group_names() {
        [] => Filters::WholeNames("-run"),
        _ => Filters::None,
    };
    Part {
        frame: Frame::new(folder, &head, filters),
        target: Some(format!("./{package}")),
        filter: Some(test.own_name().to_owned()),
    }
}

pub fn jvm(suite: &Suite, path: &str, test: &Test) -> Option<Part> {
    let module = nearest_with(suite, path, "pom.xml build.gradle build.gradle.kts")?;
    let mut class = test.group_names().join("$");
    let package = package_of(path);
    if !package.is_empty() {
        class = format!("{package}.{class}");
    }
    let method = test.own_name();
    let mut for_maven = format!("{class}#{method}");
    let mut for_gradle = format!("{class}.{method}");
    // Kotest takes no filter finer than a class, and a Kotlin package need not follow the folders.
    if path.ends_with(".kt") {
        for_maven = format!("{}*", test.group_names().first()?);
        for_gradle.clone_from(&for_maven);
    }
    if has_any(suite, module, "pom.xml") {
        return Some(Part {
            frame: maven(suite, path, module),
            target: None,
            filter: Some(for_maven),
        });
    }
    Some(Part {
        frame: gradle(suite, path, module),
        target: None,
        filter: Some(for_gradle),
    })
}

/// A module is built from the top, with the modules that it needs.
fn maven(suite: &Suite, path: &str, module: &str) -> Frame {
    let projects = paths::folders(path).filter(|folder| has_any(suite, folder, "pom.xml"));
    let top = projects.last().unwrap_or(module);
    let has_wrapper = has_any(suite, top, "mvnw");
    let mut head = vec![if has_wrapper { "./mvnw" } else { "mvn" }, "test"];
    let inner = argument(top, module);
    if !inner.is_empty() {
        head.extend(["-pl", &inner, "-am"]);
        head.push("-Dsurefire.failIfNoSpecifiedTests=false");
    }
    Frame::new(top, &head, Filters::Listed("-Dtest="))
}

fn gradle(suite: &Suite, path: &str, module: &str) -> Frame {
    let top = nearest_with(suite, path, "settings.gradle settings.gradle.kts").unwrap_or(module);
    let mut task = String::new();
    let inner = module.strip_prefix(top).unwrap_or_default();
    for project in inner.split('/').filter(|part| !part.is_empty()) {
        task += &format!(":{project}");
    }
    // Gradle writes no report for a task that is up to date.
    let clean = format!("{task}:cleanTest");
    task += ":test";
    let has_wrapper = has_any(suite, top, "gradlew");
    let program = if has_wrapper { "./gradlew" } else { "gradle" };
    Frame::new(top, &[program, &clean, &task], Filters::Repeated("--tests"))
}
