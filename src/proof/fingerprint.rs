//! Which source and tests a result file was made from.
//!
//! It lists files one by one. A single digest would depend on which files are chosen, and that
//! changes with a commit or with what a run leaves behind.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::Xxh3;

use crate::code::Language;
use crate::config::Scope;
use crate::repo::{Snapshot, paths};
use crate::text::pattern;
use crate::text::words::is_one_of;

/// The name of the JUnit property that holds it. Another format needs another name.
pub const PROPERTY: &str = "roadmap.fingerprint";

/// What stands in place of the digest of a file that the run wrote.
const WRITTEN: &str = "-";
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'=');

/// Source code in languages that are not read.
pub const OTHER_CODE: &str =
    "sh bash sql vue svelte scala groovy ex exs erl hs ml lua dart zig pl r";
const PROSE: &str = "rst adoc png jpg jpeg gif pdf log";
const CACHES: &str = "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox \
    .venv venv node_modules htmlcov lcov-report .nyc_output playwright-report test-results \
    .gradle .build .phpunit.cache .github .vscode .idea";
/// Folders that usually hold what a build wrote, and sometimes hold source.
const OUTPUTS: &str = "target build dist out obj coverage .next";
const SAMPLES: &str = "fixture fixtures __fixtures__ testdata test_data __snapshots__";

/// The digest of each file, or `None` for a file that the run wrote.
pub struct Fingerprint(BTreeMap<String, Option<u64>>);

impl Fingerprint {
    /// Takes in all code, and the other committed files that a test may depend on.
    pub fn take(snapshot: &Snapshot) -> Self {
        let committed = committed_files(snapshot);
        let mut files: Vec<&String> = snapshot.files.all().iter().collect();
        files.retain(|path| is_code(path) || (committed.contains(*path) && may_be_input(path)));
        let digests = files
            .into_par_iter()
            .filter_map(|path| Some((path.clone(), Some(digest(snapshot, path)?))));
        Self(digests.collect())
    }

    /// Sets aside what the run wrote. Committed code that changed meanwhile is not set aside, since
    /// someone may have edited it, and the results may then be of neither version.
    pub fn leave_out_what_was_written(&mut self, after: &Snapshot) {
        let committed = committed_files(after);
        for path in self.differences(after) {
            if !(is_code(&path) && committed.contains(&path)) {
                self.0.insert(path, None);
            }
        }
    }

    /// The code, committed or not, that was there and has changed or gone since.
    pub fn edited_code(&self, snapshot: &Snapshot) -> Vec<String> {
        let mut edited = self.differences(snapshot);
        edited.retain(|path| is_code(path) && self.0.contains_key(path));
        edited
    }

    /// The files that have changed or gone since, and the code that is new.
    pub fn differences(&self, snapshot: &Snapshot) -> Vec<String> {
        let mut changed: Vec<String> = self
            .0
            .par_iter()
            .filter(|(path, then)| then.is_some() && **then != digest(snapshot, path))
            .map(|(path, _)| path.clone())
            .collect();
        for path in snapshot.files.all() {
            if !self.0.contains_key(path) && is_code(path) && digest(snapshot, path).is_some() {
                changed.push(path.clone());
            }
        }
        changed.sort();
        changed
    }

    /// `PATH=DIGEST` for each file, with spaces between.
    pub fn write(&self) -> String {
        let mut entries = Vec::new();
        for (path, digest) in &self.0 {
            let path = utf8_percent_encode(path, ESCAPED);
            entries.push(match digest {
                Some(digest) => format!("{path}={digest:016x}"),
                None => format!("{path}={WRITTEN}"),
            });
        }
        entries.join(" ")
    }

    /// `None` if the text is damaged.
    pub fn read(text: &str) -> Option<Self> {
        let mut files = BTreeMap::new();
        for entry in text.split_whitespace() {
            let (path, digest) = entry.split_once('=')?;
            let digest = match digest {
                WRITTEN => None,
                digits => Some(u64::from_str_radix(digits, 16).ok()?),
            };
            let path = percent_decode_str(path).decode_utf8().ok()?;
            files.insert(path.into_owned(), digest);
        }
        Some(Self(files))
    }
}

fn committed_files(snapshot: &Snapshot) -> FxHashSet<String> {
    let (Some(history), Some(tip)) = (snapshot.history(), snapshot.tip()) else {
        return FxHashSet::default();
    };
    let files = history.files(tip, None).unwrap_or_default();
    files.into_iter().map(|(path, _)| path).collect()
}

fn is_under(path: &str, folders: &str) -> bool {
    let mut above = path.rsplit('/').skip(1);
    above.any(|folder| is_one_of(folder, folders))
}

fn is_code(path: &str) -> bool {
    let has_code = Language::of(path).is_some() || is_one_of(paths::extension(path), OTHER_CODE);
    has_code && !is_under(path, CACHES) && !is_under(path, OUTPUTS)
}

/// Whether a test may depend on a file. Documents, and whatever else holds a claim, are left out.
fn may_be_input(path: &str) -> bool {
    let bookkeeping = pattern!(
        r"(?x) ^( \.?roadmap[.-].*(ya?ml|lock|json|baseline) | sprint-status\.ya?ml | \.git[a-z]+
            | LICEN[CS]E.* | \.coverage(\..*)? | coverage(-final)?\.(xml|json|out) | lcov\.info
            | \.phpunit\.result\.cache )$"
    );
    if is_under(path, CACHES) {
        return false;
    }
    is_under(path, SAMPLES)
        || !(Scope::is_markdown(path)
            || is_one_of(paths::extension(path), PROSE)
            || bookkeeping.is_match(paths::name(path)))
}

/// Line ends aside. `None` for a file that cannot be read, and for a result file.
fn digest(snapshot: &Snapshot, path: &str) -> Option<u64> {
    let bytes = snapshot.bytes(path).ok()?;
    let head = &bytes[..bytes.len().min(200)];
    if head.starts_with(b"<") && memchr::memmem::find(head, b"<testsuite").is_some() {
        return None;
    }
    let mut hasher = Xxh3::new();
    let mut start = 0;
    for line_end in memchr::memmem::find_iter(&bytes, b"\r\n") {
        hasher.update(&bytes[start..line_end]);
        start = line_end + 1;
    }
    hasher.update(&bytes[start..]);
    Some(hasher.digest())
}
