//! Citations with their verdicts, as commands see them.

use super::{Citing, Criterion, Model, Reason};
use crate::spec::Citation;
use crate::track::Tracked;

/// A file with the verdicts on its citations.
#[derive(Clone, Copy)]
pub struct TrackedFile<'m> {
    pub file: &'m Citing,
    /// Why the file describes the past, if it does. This is `frozen` on its citations.
    pub record: Option<&'m Reason>,
    /// One for each citation; `None` where there is no verdict.
    pub verdicts: &'m [Option<Tracked>],
}

/// One citation with its verdict.
#[derive(Clone, Copy)]
pub struct Reference<'m> {
    pub file: &'m Citing,
    pub record: Option<&'m Reason>,
    pub citation: &'m Citation,
    pub tracked: &'m Tracked,
}

impl Model {
    /// The files asked about that have citations. No verdict is worked out for this.
    pub fn citing_files(&self) -> impl Iterator<Item = &Citing> {
        self.citations
            .files()
            .filter(|file| self.request.covers(&file.path))
    }

    /// Why a file's citations describe the past, if they do.
    pub fn record(&self, file: &Citing) -> Option<&Reason> {
        self.lifecycles().of_file(file).reason()
    }

    /// Whether `check` reports a file's citations and `fix` repairs them: it is no record, or the
    /// user named it.
    pub fn checks_citations(&self, file: &Citing) -> bool {
        self.lifecycles().checks_citations(file, &self.request)
    }

    /// The live files asked about, with their verdicts.
    pub fn live_files(&self) -> Vec<TrackedFile<'_>> {
        self.track(|file| self.checks_citations(file))
    }

    pub fn live_references(&self) -> Vec<Reference<'_>> {
        let mut references = references_of(self.live_files());
        references.retain(|reference| !reference.citation.is_quotation);
        references
    }

    /// The citations of one file, whether or not it is a record.
    pub fn references_in(&self, path: &str) -> Vec<Reference<'_>> {
        references_of(self.track(|file| file.path == path))
    }

    pub fn all_references(&self) -> Vec<Reference<'_>> {
        references_of(self.track(|_| true))
    }

    /// A file with no more verdicts than linking needed: those on the citations in its criteria,
    /// plan items and evidence tables. The verdicts are empty if it has none of those.
    pub fn as_linked<'m>(&'m self, file: &'m Citing) -> TrackedFile<'m> {
        let cited = file
            .doc
            .and_then(|doc| self.links.cited.documents.get(&doc));
        self.with_verdicts(file, cited.map_or(&[], |it| &it.verdicts))
    }

    /// Whether there is no criterion and no citation among the files asked about.
    pub fn is_empty(&self) -> bool {
        if self.criteria().any(|it| it.document().is_asked_about()) {
            return false;
        }
        let has_sure_citation = |file: &Citing| !file.citations.iter().all(Citation::is_doubtful);
        let record_cites = self
            .citing_files()
            .any(|file| self.record(file).is_some() && has_sure_citation(file));
        let mut citations = self.citing_files().flat_map(|file| file.citations.iter());
        let has_quotation = citations.any(|citation| citation.is_quotation);
        !record_cites && !has_quotation && self.live_references().is_empty()
    }

    /// The wanted files among those asked about, with their verdicts.
    fn track(&self, is_wanted: impl Fn(&Citing) -> bool) -> Vec<TrackedFile<'_>> {
        let files: Vec<&Citing> = self.citing_files().filter(|it| is_wanted(it)).collect();
        self.citations.judge_all(&files);
        let judged = |file| self.with_verdicts(file, self.citations.verdicts(file));
        files.into_iter().map(judged).collect()
    }

    fn with_verdicts<'m>(
        &'m self,
        file: &'m Citing,
        verdicts: &'m [Option<Tracked>],
    ) -> TrackedFile<'m> {
        TrackedFile {
            file,
            record: self.record(file),
            verdicts,
        }
    }
}

fn references_of(files: Vec<TrackedFile<'_>>) -> Vec<Reference<'_>> {
    files
        .into_iter()
        .flat_map(TrackedFile::references)
        .collect()
}

impl<'m> Criterion<'m> {
    /// The citations in its own words.
    pub fn references(self) -> Vec<Reference<'m>> {
        let model = self.model;
        let Some(cited) = model.links.cited.documents.get(&self.document().index) else {
            return Vec::new();
        };
        let file = model.as_linked(&model.citations.documents[cited.place]);
        let is_own = |it: &Reference| self.written().span.contains(&it.citation.span.start);
        file.references().filter(is_own).collect()
    }
}

impl<'m> TrackedFile<'m> {
    pub fn references(self) -> impl Iterator<Item = Reference<'m>> {
        let pairs = self.file.citations.iter().zip(self.verdicts);
        pairs.filter_map(move |(citation, verdict)| {
            let tracked = verdict.as_ref()?;
            Some(Reference {
                file: self.file,
                record: self.record,
                citation,
                tracked,
            })
        })
    }
}

impl<'m> Reference<'m> {
    /// Whether it describes the past: it is in a record, or is only quoted.
    pub fn is_frozen(&self) -> bool {
        self.record.is_some() || self.citation.is_quotation
    }

    pub fn line(&self) -> u32 {
        self.file.text.line_of(self.citation.span.start)
    }

    /// The path as written, or `None` for a continuation such as `:80`.
    pub fn written_path(&self) -> Option<&'m str> {
        if self.citation.is_continuation {
            return None;
        }
        let file = &self.citation.file;
        if let Some(wider) = &file.wider
            && let Some(source) = &self.tracked.source
            && source.place.path.ends_with(wider.as_str())
        {
            return Some(wider);
        }
        Some(self.whole_path().unwrap_or(&file.path))
    }

    /// The path as written, where it takes signs or escapes to lead to the file.
    fn whole_path(&self) -> Option<&'m str> {
        let source = self.tracked.source.as_ref()?;
        self.citation.file.whole_for(&source.place.path)
    }

    /// The citation in its shortest spelling, such as `client.py:80-84`.
    pub fn token(&self) -> String {
        format!(
            "{}:{}",
            self.written_path().unwrap_or_default(),
            self.citation.lines
        )
    }
}
