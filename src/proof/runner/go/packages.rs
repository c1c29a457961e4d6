//! Which files `go test` builds: package patterns, modules and build constraints.

use crate::code::Language;
use crate::proof::selection::expression::Expression;
use crate::proof::selection::unknown;
use crate::proof::{Selection, Suite};
use crate::repo::{FileIndex, paths};
use crate::text::pattern;

/// A pattern such as `./api/...` or `example.com/app/api`, and its test files.
pub struct Packages<'a> {
    pub written: &'a str,
    pub files: Vec<&'a str>,
}

impl<'a> Packages<'a> {
    /// The error is the answer for the whole command, if the pattern names nothing here.
    pub fn read(suite: &'a Suite, folder: &str, written: &'a str) -> Result<Self, Selection> {
        let is_recursive = written.ends_with("...");
        let base = match written.strip_suffix("...") {
            Some(base) => base.trim_end_matches('/'),
            None => written,
        };
        let index = &suite.snapshot.files;
        let test_files = |folder: &str| suite.test_files(folder, |it| it == Language::Go);
        if (base.starts_with('.') || base.ends_with(".go"))
            && let Some(path) = paths::join(folder, base)
        {
            let is_file = index.contains(&path);
            if !is_file && index.under(&path).is_empty() {
                return Err(suite.missing(&path));
            }
            let mut files = test_files(if is_file { paths::folder(&path) } else { &path });
            files.retain(|file| {
                *file == path
                    || paths::folder(file) == path
                    || (is_recursive && is_reached_from(index, &path, file))
            });
            return Ok(Self { written, files });
        }
        let mut files = Vec::new();
        for beside in test_files("").chunk_by(|a, b| paths::folder(a) == paths::folder(b)) {
            let package = import_path(suite, paths::folder(beside[0])).unwrap_or_default();
            if package == base || (is_recursive && paths::is_within(&package, base)) {
                files.extend(beside);
            }
        }
        if files.is_empty() {
            return Err(unknown(&format!(
                "{written} is no package of this repository"
            )));
        }
        Ok(Self { written, files })
    }
}

/// The path that imports the package in `folder`.
pub fn import_path(suite: &Suite, folder: &str) -> Option<String> {
    for root in std::iter::once(folder).chain(paths::folders(folder)) {
        if let Some(manifest) = paths::join(root, "go.mod")
            && let Ok(text) = suite.snapshot.text(&manifest)
            && let Some(module) = pattern!(r"(?m)^module\s+([^\s]+)").captures(text.as_str())
        {
            return paths::join(&module[1], &folder[root.len()..]);
        }
    }
    None
}

/// Whether `start/...` reaches a file. It stops at `testdata`, hidden folders and other modules.
fn is_reached_from(index: &FileIndex, start: &str, file: &str) -> bool {
    if !paths::is_within(paths::folder(file), start) {
        return false;
    }
    let is_module =
        |folder: &str| paths::join(folder, "go.mod").is_some_and(|path| index.contains(&path));
    // A workspace file can join the modules below `start`.
    let starts_in_module = is_module(start) || paths::folders(start).any(is_module);
    let stops_at_modules = starts_in_module && !index.contains("go.work");
    for folder in paths::folders(file).take_while(|folder| folder.len() > start.len()) {
        let name = paths::name(folder);
        let is_ignored = name.starts_with(['.', '_']) || name == "testdata";
        if is_ignored || (stops_at_modules && is_module(folder)) {
            return false;
        }
    }
    true
}

/// Whether a file's build constraint can hold with these tags, on some platform.
pub fn is_built(suite: &Suite, path: &str, tags: &[&str]) -> bool {
    let source = suite.snapshot.text(path).unwrap_or_default();
    let Some(line) = pattern!("(?m)^//go:build (.*)").captures(source.as_str()) else {
        return true;
    };
    let token = pattern!(r"&&|\|\||[!()]|[A-Za-z0-9_.]+");
    let Some(constraint) = Expression::parse(&line[1], token) else {
        return true;
    };
    let platform_tag = pattern!(
        r"(?x) ^( linux | darwin | windows | unix | .*bsd | android | ios | js | wasi.* | wasm
            | amd64 | arm.* | 386 | cgo | race | gc | go1.* | goexperiment.* )$"
    );
    constraint.may_hold(&|tag| tags.contains(&tag) || platform_tag.is_match(tag))
}
