//! The moment at which a citation was written, and the versions of a file that its author may have
//! seen then. Each has points for how likely it is before any evidence is read.

use std::sync::Arc;

use super::Judge;
use super::evidence::Reading;
use crate::repo::{Commit, History, Missing, Step};
use crate::spec::Citation;
use crate::spec::citation::FileName;
use crate::text::{STDIN, Text};
use crate::track::content::{Snippet, Version};
use crate::track::origin::Origin;
use crate::track::origin::pairing::{self, is_same_token};
use crate::track::reader::{Dependency, Moment, VersionReader};
use crate::track::verdict::Age;
use crate::track::{Basis, file};

/// How many earlier versions are tried at first, and how many if none of those fits.
pub const RECENT_VERSIONS: usize = 5;
pub const OLD_VERSIONS: usize = 20;
const LATER_VERSIONS: usize = 3;
/// Beyond the recent ones, a version must have been current this close to the citation's commit.
const REACH_SECONDS: i64 = 30 * 24 * 60 * 60;
/// An autosquash leaves a form of a commit at most this long before the last.
const AUTOSQUASH_SECONDS: i64 = 2;
/// The longest gap between two commits that one rebase makes.
const SAME_REBASE_SECONDS: i64 = 120;

/// The cited lines in one version of one file.
pub struct Candidate<'a> {
    pub lines: Snippet,
    /// When the file had that version.
    pub moment: Moment<'a>,
    pub age: Age,
    /// Its points before any evidence. The version in the citation's own commit has none.
    pub prior: f32,
    pub readings: Vec<Reading>,
}

impl<'a> Candidate<'a> {
    pub fn new(lines: Snippet, moment: Moment<'a>, age: Age, prior: f32) -> Self {
        Self {
            lines,
            moment,
            age,
            prior,
            readings: Vec::new(),
        }
    }
}

pub struct DatedCitation<'a> {
    pub reader: &'a VersionReader<'a>,
    pub doc: &'a str,
    pub text: &'a Text,
    pub today: &'a Citation,
    /// The document and the citation as they were first written.
    pub written_in: &'a str,
    pub written: Citation,
    /// The commit in today's history that brought it.
    pub brought_by: Option<&'a Commit>,
    /// The moment of writing, which the reflog may place before a rebase.
    pub moment: Moment<'a>,
    /// What gave that moment: the reflog, or the commit.
    pub basis: Basis,
    pub companions: &'a Arc<[Citation]>,
}

impl<'a> DatedCitation<'a> {
    pub fn new(
        judge: &Judge<'a>,
        origin: &'a Origin,
        today: &'a Citation,
    ) -> Result<Self, Missing> {
        let reader = judge.reader;
        let history = reader.history()?;
        let brought_by = origin.commit.map(|id| history.commit(id)).transpose()?;
        let earlier_form = brought_by.and_then(|commit| earliest_form(reader, commit, origin));
        let mut written = origin.citation.clone();
        // A name that was added later says what the number meant all along.
        if written.name.is_none() {
            written.name = today.name.clone();
        }
        Ok(Self {
            reader,
            doc: judge.doc,
            text: judge.text,
            today,
            written_in: &origin.doc,
            written,
            brought_by,
            moment: Moment::of(earlier_form.or(brought_by)),
            basis: match earlier_form {
                Some(_) => Basis::Reflog,
                None => Basis::Commit,
            },
            companions: &origin.companions,
        })
    }

    /// A file as it was when the citation was written.
    pub fn version(&self, path: &str) -> Result<Option<Arc<Version>>, Missing> {
        self.reader.version(self.moment, path)
    }

    /// The files at some moment that a path in its document can mean.
    pub fn files(&self, moment: Moment, name: &FileName) -> Result<Vec<String>, Missing> {
        file::candidates(self.reader, moment, self.written_in, name)
    }

    /// Its name, and the other code that its sentence quotes.
    pub fn quoted_code(&self) -> impl Iterator<Item = &String> {
        let written = &self.written;
        written
            .name
            .iter()
            .chain(&written.hints)
            .chain(&written.clues().terms)
    }

    /// Whether its commit, or the uncommitted work, changes a file.
    pub fn came_with_change_to(&self, path: &str) -> Result<bool, Missing> {
        let snapshot = self.reader.snapshot;
        let Moment::Commit(commit) = self.moment else {
            return Ok(snapshot
                .tip()
                .is_some_and(|tip| snapshot.differs_from(tip, path)));
        };
        let step = Step { commit, parent: 0 };
        Ok(self.reader.history()?.change_to(step, path)?.is_some())
    }

    /// The cited lines in the file as it was at `moment`.
    pub fn own(&self, moment: Moment<'a>, path: &str) -> Result<Candidate<'a>, Missing> {
        let version = self.reader.version(moment, path)?.ok_or(Missing)?;
        let lines = Snippet::new(path, version, self.written.lines.indices());
        Ok(Candidate::new(lines, moment, Age::Own, 0.0))
    }

    /// The version from just before the citation's commit, if that commit changed the file. A plan is
    /// often committed with the change that it describes.
    pub fn before_commit(&self, own: &Snippet) -> Result<Option<Candidate<'a>>, Missing> {
        if !self.came_with_change_to(&own.path)? {
            return Ok(None);
        }
        let Some(parent) = self.reader.commit_before(self.moment)? else {
            return Ok(None);
        };
        let moment = Moment::Commit(parent);
        // Text on standard input was written against its commit, and did not come with it.
        let prior = if self.doc == STDIN { -3.5 } else { -1.5 };
        Ok(self.reader.version(moment, &own.path)?.map(|version| {
            let lines = own.at(&version, own.lines.clone());
            Candidate::new(lines, moment, Age::BeforeCommit, prior)
        }))
    }

    /// The lines that were meant if, as its dates suggest, the commit was rebased after it was written.
    pub fn before_rebase(&self, own: &Snippet) -> Result<Option<Candidate<'a>>, Missing> {
        let Moment::Commit(commit) = self.moment else {
            return Ok(None);
        };
        // Text on standard input was written against its commit as it stands, unless it is the
        // commit's own message.
        let is_issue = self.doc == STDIN && !self.text.as_str().starts_with(&commit.subject);
        if is_issue || was_amended_in(self.reader, commit) {
            return Ok(None);
        }
        let reader = self.reader;
        let Some((old_base, new_base)) = find_rebase(reader.history()?, commit)? else {
            return Ok(None);
        };
        let old = reader.version(Moment::Commit(old_base), &own.path)?;
        let new = reader.version(Moment::Commit(new_base), &own.path)?;
        let (Some(old), Some(new)) = (old, new) else {
            return Ok(None);
        };
        let meant = |lines, at| Candidate::new(lines, Moment::Commit(at), Age::BeforeRebase, 0.5);
        if new.id() != own.version.id() {
            return Ok(undo_shift(reader, own, &old, &new).map(|lines| meant(lines, commit)));
        }

        // The branch did not edit the file, so its author saw the old base's version.
        let lines = own.lines.clone();
        if lines.end > old.length() {
            return Ok(None);
        }
        let is_unmoved = old.keys().get(lines.clone()) == new.keys().get(lines.clone())
            && reader.line_map(&old, &new).nearest(lines.start) == lines.start;
        Ok((!is_unmoved).then(|| meant(own.at(&old, lines), old_base)))
    }

    /// The versions before the one in the commit's parent, newest first, from the `skip`th to the
    /// `count`th. A branch may have begun at any of them.
    pub fn earlier(
        &self,
        own: &Snippet,
        skip: usize,
        count: usize,
    ) -> Result<Vec<Candidate<'a>>, Missing> {
        let history = self.reader.history()?;
        let mut found = Vec::new();
        let Some(parent) = self.reader.commit_before(self.moment)? else {
            return Ok(found);
        };
        if history.file(parent, &own.path)?.is_none() {
            return Ok(found);
        }
        let written_at = self.moment.commit().unwrap_or(parent).authored;
        let changes = history.changes_to(parent, &own.path).enumerate();
        for (back, (commit, change)) in changes.take(count + 1).skip(skip + 1) {
            if let Some(blob) = change.new {
                let lines = own.at(&self.reader.blob(blob)?, own.lines.clone());
                let prior = -3.5 - (back as f32).log2();
                let moment = Moment::Commit(commit);
                found.push(Candidate::new(lines, moment, Age::Earlier, prior));
            }
            if back >= RECENT_VERSIONS && written_at - commit.committed > REACH_SECONDS {
                break;
            }
        }
        Ok(found)
    }

    /// The next few versions. A note may describe a branch that merged after it.
    pub fn later(&self, own: &Snippet) -> Result<Vec<Candidate<'a>>, Missing> {
        let history = self.reader.history()?;
        let mut found = Vec::new();
        let (Some(written), Some(tip)) = (self.brought_by, self.reader.snapshot.tip()) else {
            return Ok(found);
        };
        self.reader.depend_on(Dependency::File(own.path.clone()));
        for step in history.trail(written, tip).into_iter().flatten() {
            let is_too_late = step.commit.committed - written.committed > REACH_SECONDS;
            if is_too_late || found.len() == LATER_VERSIONS {
                break;
            }
            if let Some(change) = history.change_to(step, &own.path)?
                && let Some(blob) = change.new
            {
                let lines = own.at(&self.reader.blob(blob)?, own.lines.clone());
                let prior = -5.5 - found.len() as f32;
                let moment = Moment::Commit(step.commit);
                found.push(Candidate::new(lines, moment, Age::Later, prior));
            }
        }
        Ok(found)
    }
}

/// The first form of a rebased or amended commit that has this citation with these numbers.
fn earliest_form<'a>(
    reader: &VersionReader<'a>,
    commit: &'a Commit,
    origin: &Origin,
) -> Option<&'a Commit> {
    let history = reader.history().ok()?;
    let own_blob = history.file(commit, &origin.doc).ok()?;
    let is_it = |other: &Citation| {
        is_same_token(other, &origin.citation)
            && pairing::similarity(&other.context, &origin.citation.context) >= pairing::SAME_CLAIM
    };
    reader.earlier_forms(commit).into_iter().find(|form| {
        let Ok(Some(blob)) = history.file(form, &origin.doc) else {
            return false;
        };
        Some(blob) == own_blob
            || reader
                .doc_version(&origin.doc, blob)
                .is_ok_and(|doc| doc.citations().iter().any(is_it))
    })
}

/// Whether the reflog shows that an amend added the citation. If so, its author had already seen
/// whatever the commit was rebased on.
fn was_amended_in(reader: &VersionReader, commit: &Commit) -> bool {
    let Ok(history) = reader.history() else {
        return false;
    };
    let base = |commit: &Commit| {
        let parent = history.parent(commit, 0);
        parent.map(|parent| parent.map(|parent| parent.id))
    };
    reader.earlier_forms(commit).into_iter().any(|form| {
        base(form) == base(commit) && commit.committed - form.committed > AUTOSQUASH_SECONDS
    })
}

/// What the branch probably stood on when the commit was authored, and what it was rebased on.
///
/// A rebase keeps the author date and sets a new commit date. An ancestor that was committed after
/// the author date came in with the rebase, so the author had not seen its changes.
fn find_rebase<'a>(
    history: &'a History,
    commit: &'a Commit,
) -> Result<Option<(&'a Commit, &'a Commit)>, Missing> {
    if commit.committed <= commit.authored {
        return Ok(None);
    }
    // Pass over the branch's own commits. They were rebased with it, and its author had seen them.
    let mut child = commit;
    let new_base = loop {
        let Some(parent) = history.parent(child, 0)? else {
            return Ok(None);
        };
        if parent.committed <= commit.authored {
            return Ok(None);
        }
        let was_rebased_with_it = parent.committed > parent.authored
            && child.committed - parent.committed <= SAME_REBASE_SECONDS;
        if !was_rebased_with_it {
            break parent;
        }
        child = parent;
    };
    let mut ancestors = history.first_parents(new_base);
    match ancestors.find(|ancestor| ancestor.committed <= commit.authored) {
        Some(old_base) => Ok(Some((old_base, new_base))),
        None if history.is_shallow() => Err(Missing),
        None => Ok(None),
    }
}

/// For a file that the branch edited too. The author's version, which was the old base with those
/// edits, is in no commit. So work out the number that each line had before the rebase shifted it,
/// and take the line that had the cited number.
fn undo_shift(
    reader: &VersionReader,
    cited: &Snippet,
    old_base: &Version,
    new_base: &Version,
) -> Option<Snippet> {
    let to_new_base = reader.line_map(&cited.version, new_base);
    let to_old_base = reader.line_map(new_base, old_base);
    let index_before_rebase = |line: usize| {
        let in_new_base = to_new_base.nearest(line);
        (line + to_old_base.nearest(in_new_base)).saturating_sub(in_new_base)
    };
    let written = cited.lines.start;
    if index_before_rebase(written) == written {
        return None;
    }
    let length = cited.version.length();
    let start = (0..length).rfind(|&line| index_before_rebase(line) == written)?;
    let end = start + cited.lines.len();
    (end <= length).then(|| cited.at(&cited.version, start..end))
}
