//! Follows each citation back through its document's versions, to the commit that last set its
//! path or numbers.

pub mod copies;
pub mod dating;
pub mod doc_version;
pub mod outdated;
pub mod pairing;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::content::{Version, contains};
use super::reader::{Dependency, Moment, VersionReader};
use crate::config::Scope;
use crate::repo::{Commit, Missing, ObjectId, Side, Step, paths};
use crate::spec::Citation;
use crate::text::Text;
use doc_version::{DocComparison, DocRelation, DocVersion, Trace, traces_of};

/// How many of the files that changed along with a new citation are searched for it.
const MAX_FILES_SEARCHED: usize = 100;
/// A commit is small if it changes at most this many other files of the document's kind.
const SMALL_COMMIT_FILES: usize = 3;

/// A citation as it was first written.
#[derive(Clone)]
pub struct Origin {
    /// `None` if it is not committed yet.
    pub commit: Option<ObjectId>,
    pub doc: String,
    pub citation: Citation,
    /// The citations that were added with it, as they were written then. They tell which
    /// version of a file their author was reading.
    pub companions: Arc<[Citation]>,
    /// The citation that it replaced, as `a.py:12` is for `a.py:15` once the number is edited, or
    /// the one in another document that it is a copy of.
    pub predecessor: Option<Box<Origin>>,
}

impl Origin {
    fn add_oldest_predecessor(&mut self, oldest: Origin) {
        match &mut self.predecessor {
            Some(predecessor) => predecessor.add_oldest_predecessor(oldest),
            None => self.predecessor = Some(Box::new(oldest)),
        }
    }
}

/// The origin of each citation at `indices`.
pub fn find_all(
    reader: &VersionReader,
    doc: &str,
    text: &Arc<Text>,
    citations: &[Citation],
    indices: &[usize],
) -> Vec<Result<Origin, Missing>> {
    let today: Vec<&Citation> = indices.iter().map(|&index| &citations[index]).collect();
    let version = Arc::new(Version::new(Arc::clone(text)));
    let first = Visit {
        commit: None,
        path: doc.to_owned(),
        file: DocVersion::new(doc, version, Some(citations.into())),
        traces: traces_of(&today),
    };
    let mut search = OriginSearch {
        reader,
        today,
        origins: vec![Err(Missing); indices.len()],
    };
    // Where history is missing, the citations keep `Err(Missing)` as their origin.
    let _ = reader
        .snapshot
        .trace_back(first, |visit, parents, pending| {
            search.step_back(visit, parents, pending)
        });
    search.origins
}

type Visit<'a> = crate::repo::Visit<'a, DocVersion, Trace>;

fn visit_to(commit: &Commit, file: DocVersion, traces: Vec<Trace>) -> Visit<'_> {
    Visit {
        commit: Some(commit),
        path: file.path.clone(),
        file,
        traces,
    }
}

struct OriginSearch<'a> {
    reader: &'a VersionReader<'a>,
    /// The citations as they are today, by [`Trace::id`].
    today: Vec<&'a Citation>,
    /// The results, by [`Trace::id`].
    origins: Vec<Result<Origin, Missing>>,
}

impl<'a> OriginSearch<'a> {
    fn step_back(
        &mut self,
        mut visit: Visit<'a>,
        parents: &[&'a Commit],
        pending: &mut Vec<Visit<'a>>,
    ) -> Result<(), Missing> {
        let mut predecessors = Vec::new();
        // Takes out of the visit the citations that an earlier text already has.
        let mut look_in = |visit: &mut Visit, parent: &'a Commit, old: DocVersion, relation| {
            let comparison = DocComparison::new(&old, &visit.file, relation, visit.traces.len());
            let (mut found, mut replaced) = (Vec::new(), Vec::new());
            for trace in std::mem::take(&mut visit.traces) {
                match comparison.find(trace) {
                    Some(same) if same.generation == trace.generation => found.push(same),
                    predecessor => {
                        replaced.extend(predecessor);
                        visit.traces.push(trace);
                    }
                }
            }
            pending.push(visit_to(parent, old.clone(), found));
            predecessors.push(visit_to(parent, old, replaced));
        };
        for &parent in parents {
            if !visit.traces.is_empty()
                && let Some(old) = previous_version(self.reader, &visit, parent)?
            {
                look_in(&mut visit, parent, old, DocRelation::SameDocument);
            }
        }
        if let [parent] = parents[..]
            && !visit.traces.is_empty()
        {
            for other in moved_from(self.reader, &visit, parent)? {
                look_in(&mut visit, parent, other, DocRelation::OtherDocument);
            }
        }
        if visit.traces.is_empty() {
            return Ok(());
        }

        self.record_origins(&visit, companions(&visit.file, &predecessors));
        // Each new citation gets one predecessor. In a merge, the first parent's is taken.
        let mut lacking_one: FxHashSet<usize> = visit.traces.iter().map(|it| it.id).collect();
        for mut earlier in predecessors {
            earlier.traces.retain(|trace| lacking_one.remove(&trace.id));
            pending.push(earlier);
        }
        if let [parent] = parents[..] {
            visit.traces.retain(|trace| lacking_one.contains(&trace.id));
            let (doc, new) = (&visit.file, &visit.traces);
            pending.extend(copies::originals(self.reader, parent, doc, new)?);
        }
        Ok(())
    }

    fn record_origins(&mut self, visit: &Visit, companions: Arc<[Citation]>) {
        for trace in &visit.traces {
            let citation = match visit.file.citation_at(trace.offset) {
                Some(written) => written,
                // The same text was fenced or commented out when it was first written.
                None if trace.generation == 0 => self.today[trace.id],
                None => continue,
            };
            let origin = Origin {
                commit: visit.commit.map(|commit| commit.id),
                doc: visit.path.clone(),
                citation: citation.clone(),
                companions: Arc::clone(&companions),
                predecessor: None,
            };
            match &mut self.origins[trace.id] {
                Ok(successor) => successor.add_oldest_predecessor(origin),
                Err(Missing) => self.origins[trace.id] = Ok(origin),
            }
        }
    }
}

/// The citations of `doc` that no earlier version has.
fn companions(doc: &DocVersion, earlier: &[Visit]) -> Arc<[Citation]> {
    let older: FxHashSet<_> = earlier
        .iter()
        .flat_map(|visit| visit.file.citations())
        .map(Citation::identity)
        .collect();
    doc.citations()
        .iter()
        .filter(|citation| !older.contains(&citation.identity()))
        .cloned()
        .collect()
}

/// The document in `parent`, under whatever name it had there.
fn previous_version(
    reader: &VersionReader,
    visit: &Visit,
    parent: &Commit,
) -> Result<Option<DocVersion>, Missing> {
    let (path, version) = (&visit.path, &visit.file.version);
    if let Some(blob) = reader.history()?.file_before(visit.commit, parent, path)? {
        return reader.doc_version(path, blob).map(Some);
    }
    let renamed = reader.renamed(
        Side::Removed,
        parent,
        Moment::of(visit.commit),
        path,
        version,
    )?;
    renamed
        .map(|file| reader.doc_version(&file.path, file.blob.ok_or(Missing)?))
        .transpose()
}

/// The other files that had one of the visit's citations in `parent`, and have lost it.
fn moved_from(
    reader: &VersionReader,
    visit: &Visit,
    parent: &Commit,
) -> Result<Vec<DocVersion>, Missing> {
    let moment = Moment::of(visit.commit);
    let written = visit.file.written_forms(&visit.traces);
    let edited = edited_files(reader, moment, parent, &visit.path)?;
    let mut found = Vec::new();
    for (path, blob) in edited.into_iter().take(MAX_FILES_SEARCHED) {
        let old = reader.blob(blob)?;
        let mut had = written.clone();
        had.retain(|citation| contains(old.text.as_str(), citation));
        if had.is_empty() {
            continue;
        }
        if let Some(new) = reader.version(moment, &path)?
            && had.iter().all(|each| contains(new.text.as_str(), each))
        {
            continue;
        }
        found.push(reader.doc_version(&path, blob)?);
    }
    Ok(found)
}

/// The files worth searching for text that moved to `doc`, each with its blob in `parent`.
fn edited_files(
    reader: &VersionReader,
    moment: Moment,
    parent: &Commit,
    doc: &str,
) -> Result<Vec<(String, ObjectId)>, Missing> {
    let history = reader.history()?;
    let Moment::Commit(commit) = moment else {
        reader.depend_on(Dependency::AllFiles);
        let mut files = history.files(parent, None)?;
        files
            .retain(|(path, blob)| may_lose_text(path, doc) && !reader.snapshot.holds(path, *blob));
        return Ok(files);
    };
    let all_changes = history.changes(Step { commit, parent: 0 })?;
    let changes: Vec<_> = all_changes
        .iter()
        .filter(|change| may_lose_text(&change.path, doc))
        .collect();
    // Searching all the source files of every large commit would be slow. Unless the commit created
    // `doc`, as when it splits a file, only the ones that it removed are searched.
    let searches_all = Scope::is_markdown(doc)
        || changes.len() <= SMALL_COMMIT_FILES
        || history.file(parent, doc)?.is_none();
    let mut edited = Vec::new();
    for change in changes {
        if let Some(old) = change.old
            && (searches_all || change.new.is_none())
        {
            edited.push((change.path.clone(), old));
        }
    }
    Ok(edited)
}

/// Whether text is likely to move from `path` to `doc`. A changelog only grows, and it is slow to
/// search, since it is large and changes often.
fn may_lose_text(path: &str, doc: &str) -> bool {
    path != doc
        && paths::extension(path) == paths::extension(doc)
        && paths::stem(path) != "CHANGELOG"
}
