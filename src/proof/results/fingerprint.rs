//! Which source, tests and data a result file was made from. Another tool's results do not say, so
//! of those only the date is known.
//!
//! A fingerprint lists files one by one. A single digest would depend on which files are chosen, and
//! that changes with a commit or with what a run leaves behind.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::path::Path;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use crate::code::Language;
use crate::config::Scope;
use crate::repo::{ReadError, Snapshot, paths};
use crate::spec::{Document, own_report};
use crate::text::pattern;
use crate::text::words::is_one_of;

/// The name of the JUnit property that holds it. Another format needs another name.
pub const PROPERTY: &str = "roadmap.fingerprint";

/// What stands in place of the digest of a file that is set aside.
const WRITTEN: &str = "-";
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'=');

/// Source code in languages that are not read.
pub const OTHER_CODE: &str =
    "sh bash sql vue svelte scala groovy ex exs erl hs ml lua dart zig pl r";
const PROSE: &str = "rst adoc png jpg jpeg gif pdf";
const CACHES: &str = "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox \
    .venv venv node_modules htmlcov lcov-report .nyc_output playwright-report test-results \
    .gradle .build .phpunit.cache";
/// Folders whose files are for people and other tools, unless the code names one.
const ASIDE: &str = "doc docs documentation specs plans notes stories .planning .kiro openspec";
const TOOLS: &str = ".github .vscode .idea .claude .cursor";
/// Folders that usually hold what a build wrote, and sometimes hold source.
const OUTPUTS: &str = "target build dist out obj coverage .next";
const SAMPLES: &str = "fixture fixtures __fixtures__ testdata test_data __snapshots__";

/// The digest of each file, or `None` for one that the run wrote or that no test reads.
pub struct Fingerprint(BTreeMap<String, Option<u64>>);

impl Fingerprint {
    /// Takes in every file that a test may read, committed or not. The `documents` that hold
    /// claims are left out, so that a tick does not undo its own proof.
    pub fn take(snapshot: &Snapshot, documents: &[Document]) -> Self {
        let committed = committed_files(snapshot);
        let claiming = documents.iter().filter(|it| holds_claims(it));
        let claiming: FxHashSet<&str> = claiming.map(|it| it.path.as_str()).collect();
        let named = file_names_in_code(snapshot);
        let entries = snapshot.files.all().par_iter().filter_map(|path| {
            if is_never_input(path) || claiming.contains(path.as_str()) {
                return None;
            }
            if is_aside(path, committed.contains(path)) && !named.contains(paths::name(path)) {
                // A file that is not listed must not look new later.
                return may_be_new_data(path).then(|| (path.clone(), None));
            }
            Some((path.clone(), Some(digest(snapshot, path)?)))
        });
        Self(entries.collect())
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

    /// The files that have changed or gone since, the code that is new, and new data beside
    /// its like, which a test may find by a wildcard.
    pub fn differences(&self, snapshot: &Snapshot) -> Vec<String> {
        let mut changed: Vec<String> = self
            .0
            .par_iter()
            .filter(|(path, then)| then.is_some() && **then != digest(snapshot, path))
            .map(|(path, _)| path.clone())
            .collect();
        let kind = |path| (paths::folder(path), paths::extension(path));
        let inputs = self.0.iter().filter(|(_, digest)| digest.is_some());
        let kinds: FxHashSet<_> = inputs.map(|(path, _)| kind(path)).collect();
        for path in snapshot.files.all() {
            if self.0.contains_key(path) {
                continue;
            }
            let is_input = is_code(path) || (may_be_new_data(path) && kinds.contains(&kind(path)));
            if is_input && digest(snapshot, path).is_some() {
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

fn has_code(path: &str) -> bool {
    Language::of(path).is_some() || is_one_of(paths::extension(path), OTHER_CODE)
}

/// Whether a file is code, and in no folder that tools write to.
pub fn is_code(path: &str) -> bool {
    has_code(path) && ![CACHES, OUTPUTS, TOOLS].iter().any(|it| is_under(path, it))
}

fn holds_claims(document: &Document) -> bool {
    !document.criteria.is_empty() || !document.tasks.is_empty() || document.plan.is_some()
}

fn is_prose(path: &str) -> bool {
    Scope::is_markdown(path) || is_one_of(paths::extension(path), PROSE)
}

/// Whether a file is documentation, a log or some other output, which few tests read.
fn is_aside(path: &str, is_committed: bool) -> bool {
    if is_code(path) || is_under(path, SAMPLES) {
        return false;
    }
    let name = paths::name(path);
    let is_at_root = name == path;
    let is_for_people =
        pattern!(r"(?i)^(readme|changelog|licen[cs]e|agents\.md|claude\.md)|\.log$");
    let is_output = is_at_root || is_under(path, ASIDE) || is_under(path, OUTPUTS);
    is_for_people.is_match(name)
        || is_under(path, TOOLS)
        || (is_prose(path) && (is_at_root || is_under(path, ASIDE)))
        || (is_output && !is_committed && !has_code(path))
}

/// New files at the root, and new prose, are mostly reports and notes.
fn may_be_new_data(path: &str) -> bool {
    path.contains('/')
        && !is_never_input(path)
        && !is_under(path, TOOLS)
        && (is_under(path, SAMPLES) || !is_prose(path))
}

/// The last parts of the paths that end a string in the code, as in `"../README.md"`.
fn file_names_in_code(snapshot: &Snapshot) -> FxHashSet<String> {
    let name = pattern!(r#"["'/]([A-Za-z0-9_.-]+\.[A-Za-z]+|[A-Z]{6,})["']"#);
    let code = snapshot.files.all().par_iter().filter(|path| is_code(path));
    code.flat_map_iter(|path| {
        let text = snapshot.load(path).unwrap_or_default();
        let names = name.captures_iter(text.as_str());
        names.map(|it| it[1].to_owned()).collect::<Vec<_>>()
    })
    .collect()
}

/// Caches, coverage, and this program's own files.
fn is_never_input(path: &str) -> bool {
    let bookkeeping = pattern!(
        r"(?x) ^( \.?roadmap[.-].*(ya?ml|lock|json|baseline) | sprint-status\.ya?ml | \.git[a-z]+
            | \.coverage(\..*)? | coverage(-final)?\.(xml|json|out) | lcov\.info
            | \.phpunit\.result\.cache )$"
    );
    is_under(path, CACHES) || (bookkeeping.is_match(paths::name(path)) && !is_under(path, SAMPLES))
}

/// Line ends aside. `None` for a file that cannot be read, a result file and a report.
fn digest(snapshot: &Snapshot, path: &str) -> Option<u64> {
    let bytes = match snapshot.bytes(path) {
        Ok(bytes) => bytes,
        Err(ReadError::TooLarge { .. }) => return digest_in_pieces(snapshot, path).ok(),
        Err(_) => return None,
    };
    if is_own_output(&bytes) {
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

fn is_own_output(bytes: &[u8]) -> bool {
    let head = |length: usize| String::from_utf8_lossy(&bytes[..bytes.len().min(length)]);
    (bytes.starts_with(b"<") && head(200).contains("<testsuite"))
        || own_report::is_any_format(&head(4096))
}

fn digest_in_pieces(snapshot: &Snapshot, path: &str) -> std::io::Result<u64> {
    let mut file = std::io::BufReader::new(std::fs::File::open(snapshot.repo.root.join(path))?);
    let mut hasher = Xxh3::new();
    loop {
        let piece = file.fill_buf()?;
        if piece.is_empty() {
            return Ok(hasher.digest());
        }
        hasher.update(piece);
        let length = piece.len();
        file.consume(length);
    }
}

/// A time with no zone may be this far behind UTC.
const ZONE_SECONDS: i64 = 12 * 3600;
/// Clocks differ, and so does the order in which a checkout or a download writes files.
const SLACK_SECONDS: i64 = 120;
const MOST_NAMED: usize = 3;

/// The oldest result file that has no fingerprint.
#[derive(Clone, Serialize, JsonSchema)]
pub struct ResultsDate {
    pub file: String,
    /// The day that the file gives, or else the day on which it was written.
    pub date: String,
    /// Up to three source or test files that plainly changed later.
    pub newer_code: Vec<String>,
    /// The last second at which it can have been made.
    #[serde(skip)]
    pub made_by: i64,
}

impl ResultsDate {
    /// `stamp` is the `timestamp` in the file, if it has one.
    pub fn of(file: String, path: &Path, stamp: Option<&str>) -> Option<Self> {
        let written = modified(path)?;
        let (date, made_by) = match stamp.and_then(read_stamp) {
            Some((given, latest)) => (given.date(), latest.min(written.as_second())),
            None => (Offset::UTC.to_datetime(written).date(), written.as_second()),
        };
        Some(Self {
            file,
            date: date.to_string(),
            newer_code: Vec::new(),
            made_by,
        })
    }

    /// A checkout makes every file new, and a commit may come long after the edit. So a file is
    /// newer only if both the disk and the history say so.
    pub fn find_newer_code(&mut self, snapshot: &Snapshot) {
        let time = self.made_by + SLACK_SECONDS;
        let mut then = None;
        if let (Some(history), Some(tip)) = (snapshot.history(), snapshot.tip()) {
            let commit = history.first_parents(tip).find(|it| it.committed <= time);
            then = commit.or(history.is_shallow().then_some(tip));
        }
        let is_newer = |path: &&String| {
            is_code(path)
                && modified(&snapshot.repo.root.join(path)).is_some_and(|it| it.as_second() > time)
                && then.is_none_or(|commit| snapshot.differs_from(commit, path))
        };
        let newer = snapshot.files.all().iter().filter(is_newer);
        self.newer_code = newer.take(MOST_NAMED).cloned().collect();
    }
}

fn modified(path: &Path) -> Option<Timestamp> {
    path.metadata().ok()?.modified().ok()?.try_into().ok()
}

/// The time as it is written, and the last second that it can mean.
fn read_stamp(stamp: &str) -> Option<(DateTime, i64)> {
    let read = match stamp.parse::<Timestamp>() {
        Ok(exact) => (Offset::UTC.to_datetime(exact), exact.as_second()),
        Err(_) => {
            let local: DateTime = stamp.parse().ok()?;
            let as_utc = Offset::UTC.to_timestamp(local).ok()?;
            (local, as_utc.as_second() + ZONE_SECONDS)
        }
    };
    // Some tools write the start of 1970 when they know no time.
    (read.0.year() > 1970).then_some(read)
}
