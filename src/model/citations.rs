//! The files that have citations, and their verdicts: a query for each file, answered once.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use rayon::prelude::*;

use super::structure::Catalog;
use super::{CodeIndex, DocId, Request};
use crate::repo::{ObjectId, Snapshot};
use crate::spec::Citation;
use crate::text::{STDIN, Text};
use crate::track::{DocsByCitation, Lock, Tracked, Tracker, Versions};

pub struct Citations {
    pub(super) documents: Vec<Citing>,
    /// These come once the code is scanned, which the documents need not wait for.
    sources: OnceLock<Vec<Citing>>,
    pub(super) lock: Lock,
    snapshot: Arc<Snapshot>,
    versions: Versions,
    input_commits: Vec<ObjectId>,
}

/// A document or source file that has citations.
pub struct Citing {
    pub path: String,
    pub text: Arc<Text>,
    pub doc: Option<DocId>,
    pub citations: Arc<[Citation]>,
    verdicts: OnceLock<Vec<Option<Tracked>>>,
}

impl Citations {
    pub(super) fn of_documents(
        snapshot: &Arc<Snapshot>,
        catalog: &Catalog,
        request: &Request,
    ) -> Result<Self> {
        let mut files = Vec::new();
        let mut docs_by_citation = DocsByCitation::default();
        for (doc, document) in catalog.documents.iter_enumerated() {
            if !document.citations.is_empty() {
                docs_by_citation.add(&document.path, &document.citations);
                let (path, text) = (&document.path, Arc::clone(&document.text));
                files.push(Citing::new(
                    path,
                    text,
                    Some(doc),
                    Arc::clone(&document.citations),
                ));
            }
        }
        let versions = Versions::new(docs_by_citation);
        for file in &files {
            versions.add_parsed(&file.path, &file.text, &file.citations);
        }
        Ok(Self {
            documents: files,
            sources: OnceLock::new(),
            lock: Lock::read(snapshot)?,
            snapshot: Arc::clone(snapshot),
            versions,
            input_commits: request.input_commits.clone(),
        })
    }

    /// Adds the source files that have citations, and gives them.
    pub(super) fn add_sources(&self, code: &CodeIndex) -> &[Citing] {
        let sources = code.files.par_iter().filter(|it| !it.citations.is_empty());
        let files = sources.filter_map(|source| {
            let text = self.snapshot.text(&source.path).ok()?;
            let file = Citing::new(&source.path, text, None, source.citations[..].into());
            self.versions
                .add_parsed(&file.path, &file.text, &file.citations);
            Some(file)
        });
        let files = files.collect();
        self.sources.get_or_init(|| files)
    }

    /// Documents first, then source files.
    pub(super) fn files(&self) -> impl Iterator<Item = &Citing> {
        self.documents
            .iter()
            .chain(self.sources.get().into_iter().flatten())
    }

    pub(super) fn tracker(&self) -> Tracker<'_> {
        Tracker::new(&self.snapshot, &self.lock, &self.versions)
    }

    /// The verdict on each of a file's citations; `None` for one that proves to be no citation.
    pub(super) fn verdicts<'f>(&self, file: &'f Citing) -> &'f [Option<Tracked>] {
        if let Some(known) = file.verdicts.get() {
            return known;
        }
        // Tracking uses the thread pool, so it must not run while the cell is locked.
        let verdicts = self.track(file, |_| true);
        file.verdicts.get_or_init(|| verdicts)
    }

    /// Works out the verdicts of several files in parallel.
    pub(super) fn judge_all(&self, files: &[&Citing]) {
        files.par_iter().with_max_len(1).for_each(|file| {
            self.verdicts(file);
        });
    }

    /// As [`Self::verdicts`], but citations outside `spans` may go without one, which is quicker.
    pub(super) fn verdicts_within(
        &self,
        file: &Citing,
        spans: &[&Range<usize>],
    ) -> Vec<Option<Tracked>> {
        if let Some(known) = file.verdicts.get() {
            return known.clone();
        }
        let is_wanted =
            |citation: &Citation| spans.iter().any(|span| span.contains(&citation.span.start));
        self.track(file, is_wanted)
    }

    fn track(
        &self,
        file: &Citing,
        wanted: impl Fn(&Citation) -> bool + Sync,
    ) -> Vec<Option<Tracked>> {
        let tracker = self.tracker();
        if file.path == STDIN {
            return tracker.track_input(&file.text, &file.citations, &self.input_commits);
        }
        tracker.track(&file.path, &file.text, &file.citations, wanted)
    }
}

impl Citing {
    fn new(
        path: &str,
        text: Arc<Text>,
        doc: Option<DocId>,
        mut citations: Arc<[Citation]>,
    ) -> Self {
        if path == STDIN {
            // There "At 3f9c2ab" gives the date from which the user wants it brought forward.
            for citation in Arc::make_mut(&mut citations) {
                citation.is_quotation &= !citation.is_only_dated;
            }
        }

        Self {
            path: path.to_owned(),
            text,
            doc,
            citations,
            verdicts: OnceLock::new(),
        }
    }
}
