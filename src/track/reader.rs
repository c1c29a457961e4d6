//! Hands out versions of files, and records each read whose answer may differ in another snapshot.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Place;
use super::content::{Snippet, Version};
use super::file::namesakes::Namesakes;
use super::follow::mapping::LineMap;
use super::origin::copies::{CitedLines, DocsByCitation};
use super::origin::doc_version::DocVersion;
use super::origin::outdated::{Docs, OutdatedDocs};
use crate::config::Scope;
use crate::repo::{
    Commit, History, Memo, Missing, ObjectId, Recent, RenameCandidate, RenameCandidates, Side,
    Snapshot, digest_of, lock,
};
use crate::spec::Citation;
use crate::text::Text;

/// How much text of past versions is kept. Most are wanted for one document only, and to read one
/// again costs less than to take new memory for them all.
const KEPT_VERSION_BYTES: usize = 40 << 20;

/// A point in the repository's history.
#[derive(Clone, Copy)]
pub enum Moment<'a> {
    Commit(&'a Commit),
    /// The files being checked, with any uncommitted or unsaved edits.
    Now,
}

impl<'a> Moment<'a> {
    pub fn of(commit: Option<&'a Commit>) -> Self {
        commit.map_or(Self::Now, Self::Commit)
    }

    pub fn id(self) -> Option<ObjectId> {
        self.commit().map(|commit| commit.id)
    }

    pub fn commit(self) -> Option<&'a Commit> {
        match self {
            Self::Commit(commit) => Some(commit),
            Self::Now => None,
        }
    }
}

/// Something that a verdict depends on and that can change. Past commits cannot.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Dependency {
    /// A file's text in the snapshot, and the commits that changed it.
    File(String),
    /// Which of the snapshot's files have this base name.
    FilesNamed(String),
    /// Which of the snapshot's documents cite these lines.
    DocsCiting(CitedLines),
    /// The forms that a commit had before a rebase or an amend.
    Reflog(ObjectId),
    /// A search through the whole snapshot.
    AllFiles,
}

/// One side of the change from a commit to its child, which is `None` if it is not committed.
type ChangeSide = (Side, ObjectId, Option<ObjectId>);
type Paths = Arc<[String]>;
type ParsedFile = (Arc<Text>, Arc<[Citation]>);

/// What the trackers of one snapshot work out once and share. Each snapshot needs its own.
#[derive(Default)]
pub struct Versions {
    blobs: Recent<ObjectId, Result<Arc<Version>, Missing>, KEPT_VERSION_BYTES>,
    current: Memo<String, Option<Arc<Version>>>,
    /// By the IDs of the old version and the new one.
    line_maps: Memo<(u64, u64), Arc<LineMap>>,
    /// By the path and the ID of the version too.
    renames: Memo<(ChangeSide, String, u64), Result<Option<RenameCandidate>, Missing>>,
    rename_candidates: Memo<ChangeSide, Result<Arc<RenameCandidates>, Missing>>,
    /// By the commit and the base name.
    files_named: Memo<(ObjectId, String), Result<Paths, Missing>>,
    /// By the commit and a digest of the paths.
    namesakes: Memo<(Option<ObjectId>, u128), Result<Arc<Namesakes>, Missing>>,
    outdated_docs: OutdatedDocs,
    docs_by_citation: DocsByCitation,
    /// The files of the snapshot whose citations have been read.
    parsed: Mutex<FxHashMap<String, ParsedFile>>,
}

impl Versions {
    pub fn new(docs_by_citation: DocsByCitation) -> Self {
        Self {
            docs_by_citation,
            ..Self::default()
        }
    }

    /// Spares parsing a past version of the file that has this same text.
    pub fn add_parsed(&self, path: &str, text: &Arc<Text>, citations: &Arc<[Citation]>) {
        let file = (Arc::clone(text), Arc::clone(citations));
        lock(&self.parsed).insert(path.to_owned(), file);
    }
}

/// Code that reads `snapshot` directly on the way to a verdict from history must call
/// [`Self::depend_on`], or the cache will serve that verdict after it has become wrong.
pub struct VersionReader<'a> {
    pub snapshot: &'a Snapshot,
    versions: &'a Versions,
    dependencies: Mutex<BTreeSet<Dependency>>,
}

impl<'a> VersionReader<'a> {
    pub fn new(snapshot: &'a Snapshot, versions: &'a Versions) -> Self {
        Self {
            snapshot,
            versions,
            dependencies: Mutex::default(),
        }
    }

    /// A reader of the same files that has recorded nothing yet.
    pub fn with_empty_record(&self) -> Self {
        Self::new(self.snapshot, self.versions)
    }

    pub fn depend_on(&self, dependency: Dependency) {
        lock(&self.dependencies).insert(dependency);
    }

    pub fn into_dependencies(self) -> impl Iterator<Item = Dependency> {
        std::mem::take(&mut *lock(&self.dependencies)).into_iter()
    }

    pub fn history(&self) -> Result<&'a History, Missing> {
        self.snapshot.history().ok_or(Missing)
    }

    pub fn blob(&self, id: ObjectId) -> Result<Arc<Version>, Missing> {
        self.versions.blobs.get(id, || {
            let Ok(text) = self.history().and_then(|history| history.text(id)) else {
                return (Err(Missing), 0);
            };
            let bytes = text.as_str().len();
            (Ok(Arc::new(Version::new(Arc::new(text)))), bytes)
        })
    }

    /// A past version of a file that has citations.
    pub fn doc_version(&self, path: &str, blob: ObjectId) -> Result<DocVersion, Missing> {
        // A source file's history is walked once, and would crowd out what is wanted again.
        let version = if Scope::is_markdown(path) || self.versions.blobs.contains(blob) {
            self.blob(blob)?
        } else {
            Arc::new(Version::new(Arc::new(self.history()?.text(blob)?)))
        };
        let today = lock(&self.versions.parsed).get(path).cloned();
        let same = today.filter(|(text, _)| text.as_str() == version.text.as_str());
        let citations = same.map(|(_, citations)| citations);
        Ok(DocVersion::new(path, version, citations))
    }

    /// A file of the snapshot, if it exists and is text.
    pub fn current(&self, path: &str) -> Option<Arc<Version>> {
        self.depend_on(Dependency::File(path.to_owned()));
        self.versions.current.get(path.to_owned(), || {
            let text = self.snapshot.text(path).ok()?;
            Some(Arc::new(Version::new(text)))
        })
    }

    /// The lines at a place in the snapshot.
    pub fn lines_at(&self, place: &Place) -> Option<Snippet> {
        let version = self.current(&place.path)?;
        Some(Snippet::new(&place.path, version, place.lines.indices()))
    }

    /// A blob, or without one the file of the snapshot.
    pub fn read(
        &self,
        path: &str,
        blob: Option<ObjectId>,
    ) -> Result<Option<Arc<Version>>, Missing> {
        match blob {
            Some(blob) => self.blob(blob).map(Some),
            None => Ok(self.current(path)),
        }
    }

    /// A file as it was at some moment, if it existed then.
    pub fn version(&self, moment: Moment, path: &str) -> Result<Option<Arc<Version>>, Missing> {
        let Moment::Commit(commit) = moment else {
            return Ok(self.current(path));
        };
        let blob = self.history()?.file(commit, path)?;
        blob.map(|blob| self.blob(blob)).transpose()
    }

    /// The paths of the files that have a base name at some moment.
    pub fn files_named(&self, moment: Moment, name: &str) -> Result<Arc<[String]>, Missing> {
        let Moment::Commit(commit) = moment else {
            self.depend_on(Dependency::FilesNamed(name.to_owned()));
            return Ok(self.snapshot.files.named(name).map(str::to_owned).collect());
        };
        let key = (commit.id, name.to_owned());
        self.versions.files_named.get(key, || {
            let files = self.history()?.files(commit, Some(name))?;
            Ok(files.into_iter().map(|(path, _)| path).collect())
        })
    }

    /// `paths` are sorted, and are files of one name at that moment.
    pub fn namesakes(&self, moment: Moment, paths: &[String]) -> Result<Arc<Namesakes>, Missing> {
        if moment.commit().is_none() {
            for path in paths {
                self.depend_on(Dependency::File(path.clone()));
            }
        }
        let key = (moment.id(), digest_of(&paths));
        self.versions.namesakes.get(key, || {
            let mut files = Vec::new();
            for path in paths {
                let blob = match moment.commit() {
                    Some(commit) => Some(self.history()?.file(commit, path)?.ok_or(Missing)?),
                    None => None,
                };
                files.push((path.as_str(), blob));
            }
            Ok(Arc::new(Namesakes::new(&files)))
        })
    }

    pub fn docs_citing(&self, cited: &CitedLines) -> &'a [String] {
        self.depend_on(Dependency::DocsCiting(cited.clone()));
        self.versions.docs_by_citation.citing(cited)
    }

    /// The documents of a commit that have since been edited or deleted, each with its blob there.
    /// With [`Self::docs_citing`] that covers all of the commit's, whatever the snapshot holds.
    pub fn outdated_docs(&self, commit: &Commit) -> Result<Docs, Missing> {
        self.versions.outdated_docs.at(self.snapshot, commit)
    }

    /// What the reflog has of a commit from before it was rebased or amended.
    pub fn earlier_forms(&self, commit: &Commit) -> Vec<&'a Commit> {
        self.depend_on(Dependency::Reflog(commit.id));
        self.history()
            .map_or(Vec::new(), |it| it.earlier_forms(commit))
    }

    pub fn commit_before(&self, moment: Moment) -> Result<Option<&'a Commit>, Missing> {
        match moment {
            Moment::Commit(commit) => self.history()?.parent(commit, 0),
            Moment::Now => Ok(self.snapshot.tip()),
        }
    }

    pub fn line_map(&self, old: &Version, new: &Version) -> Arc<LineMap> {
        let diff = || Arc::new(LineMap::new(old, new));
        self.versions.line_maps.get((old.id(), new.id()), diff)
    }

    /// Of the files that were added or removed between `parent` and `moment`, the one that is
    /// clearly `version` under another name than `path`, if one is.
    pub fn renamed(
        &self,
        side: Side,
        parent: &Commit,
        moment: Moment,
        path: &str,
        version: &Version,
    ) -> Result<Option<RenameCandidate>, Missing> {
        if moment.commit().is_none() {
            self.depend_on(Dependency::AllFiles);
        }
        let change = (side, parent.id, moment.id());
        let key = (change, path.to_owned(), version.id());
        self.versions.renames.get(key, || {
            let index = || Ok(RenameCandidates::new(self.files_on(side, parent, moment)?).into());
            let candidates = self.versions.rename_candidates.get(change, index)?;
            let read = |file: &RenameCandidate| {
                let version = self.read(&file.path, file.blob)?;
                Ok(version.map(|version| version.bag_of_lines()))
            };
            let found = candidates.most_similar(path, || version.bag_of_lines(), read)?;
            Ok(found.cloned())
        })
    }

    fn files_on(
        &self,
        side: Side,
        parent: &Commit,
        moment: Moment,
    ) -> Result<Vec<RenameCandidate>, Missing> {
        let history = self.history()?;
        if let Moment::Commit(commit) = moment {
            let changes = history.changes(commit.step_from(parent))?;
            return Ok(RenameCandidate::among(changes, side));
        }
        let mut files = Vec::new();
        if side == Side::Removed {
            for (path, blob) in self.snapshot.removed_since(parent)? {
                let blob = Some(blob);
                files.push(RenameCandidate { path, blob });
            }
        } else {
            let committed = history.files(parent, None)?;
            for path in self.snapshot.files.all() {
                if committed.binary_search_by(|(it, _)| it.cmp(path)).is_err() {
                    let path = path.clone();
                    files.push(RenameCandidate { path, blob: None });
                }
            }
        }
        Ok(files)
    }
}
