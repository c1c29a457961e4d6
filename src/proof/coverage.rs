//! Which lines a run of tests executed, as the runner's own coverage tool reports it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use lcov::Record;

use crate::proof::{Suite, entries};
use crate::repo::paths;

/// The executed lines of the repository's files, test files included. Lines count from one.
///
/// A tool may miss what another process did, or what the project's settings exclude. So a line that
/// is absent is no proof that the tests never reach it.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub files: BTreeMap<String, BTreeSet<u32>>,
}

impl Coverage {
    pub fn add(&mut self, path: &str, lines: impl IntoIterator<Item = u32>) {
        let mut lines = lines.into_iter().peekable();
        if lines.peek().is_some() {
            self.files.entry(path.to_owned()).or_default().extend(lines);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (path, lines) in other.files {
            self.add(&path, lines);
        }
    }
}

pub type Environment = Vec<(&'static str, OsString)>;

/// How one runner is made to measure coverage.
pub struct Tool {
    /// The variables that it needs. `None` if the tool is not installed.
    pub environment: fn(&Measurement) -> Option<Environment>,
    pub ask: fn(&Measurement, arguments: &mut Vec<String>),
    /// `None` if there is no report, or none that can be trusted.
    pub read: fn(&Measurement, log: &str) -> Option<Coverage>,
    /// Whether it has a build of its own, so that its run does not warm the one for mutations.
    pub builds_apart: bool,
    /// What would give coverage, when there is none.
    pub advice: &'static str,
}

/// One run under coverage.
pub struct Measurement<'a> {
    pub suite: &'a Suite,
    /// The root of the copy in which it runs.
    pub root: &'a Path,
    /// Where the runner starts, from the root.
    pub folder: &'a str,
    /// An empty folder for the tool's reports.
    pub reports: PathBuf,
    /// A folder that is kept from one run to the next.
    pub builds: PathBuf,
}

impl Measurement<'_> {
    /// The repository's path for a file that a report names, if it is one of the repository's.
    pub fn path_of(&self, reported: &Path) -> Option<String> {
        let absolute = self.root.join(self.folder).join(reported);
        let inner = paths::with_slashes(absolute.strip_prefix(self.root).ok()?);
        paths::join("", &inner).filter(|path| self.suite.snapshot.files.contains(path))
    }

    pub fn reports_ending_in(&self, extension: &str) -> Vec<PathBuf> {
        entries(&self.reports)
            .filter(|file| file.extension().is_some_and(|it| it == extension))
            .collect()
    }

    /// Reads each `.info` file among the reports.
    pub fn read_lcov(&self) -> Option<Coverage> {
        let mut coverage = Coverage::default();
        for file in self.reports_ending_in("info") {
            let mut path = None;
            for record in lcov::Reader::open_file(file).ok()? {
                match record {
                    Ok(Record::SourceFile { path: reported }) => path = self.path_of(&reported),
                    Ok(Record::LineData { line, count, .. }) if count > 0 => {
                        if let Some(path) = &path {
                            coverage.add(path, [line]);
                        }
                    }
                    Err(lcov::reader::Error::Io(_)) => return None,
                    // Tools differ in the records for functions and branches, which are not needed.
                    _ => {}
                }
            }
        }
        Some(coverage)
    }
}
