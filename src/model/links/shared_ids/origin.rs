//! Follows each mention back through its file's versions, to the commit that wrote it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::lines::{IdLines, Line, LineReader};
use crate::repo::{Commit, History, Missing, ObjectId, Snapshot, Step, paths};
use crate::text::Text;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Origin {
    Commit(ObjectId),
    Uncommitted,
    /// It may be a new mention, or an old one that was rewritten or copied.
    Unclear,
}

/// A mention in today's file.
#[derive(Hash)]
pub struct Written {
    /// The ID as the file spells it.
    pub spelling: String,
    pub line: u32,
}

/// A mention in one version of a file.
struct Trace<'h> {
    /// Its place among the mentions that were asked about.
    index: usize,
    spelling: &'h str,
    line: Arc<Line>,
}

type Visit<'h> = crate::repo::Visit<'h, Arc<IdLines>, Trace<'h>>;

struct Search<'h> {
    reader: &'h LineReader,
    snapshot: &'h Snapshot,
    history: &'h History,
    origins: Vec<Origin>,
}

/// The origin of each of a file's mentions.
pub fn find_all(
    snapshot: &Snapshot,
    reader: &LineReader,
    path: &str,
    text: &Text,
    mentions: &[Written],
) -> Result<Vec<Origin>, Missing> {
    let history = snapshot.history().ok_or(Missing)?;
    if history.is_shallow() {
        return Err(Missing);
    }
    let search = |commit| {
        let origins = vec![Origin::Uncommitted; mentions.len()];
        let mut search = Search {
            reader,
            snapshot,
            history,
            origins,
        };
        let traces = mentions.iter().enumerate().map(|(index, written)| Trace {
            index,
            spelling: &written.spelling,
            line: Line::at(text.as_str(), text.line_span(written.line).start).into(),
        });
        let first = Visit {
            commit,
            path: path.to_owned(),
            file: reader.in_text(text.as_str())?,
            traces: traces.collect(),
        };
        snapshot.trace_back(first, |visit, parents, pending| {
            search.step_back(visit, parents, pending)
        })?;
        Ok(search.origins)
    };
    if let Some(tip) = snapshot.tip()
        && let Some(blob) = snapshot.committed(path)?
        && snapshot.holds(path, blob)
    {
        // The answer hangs on the file's last change, so other commits leave it in the cache.
        let (last_change, _) = history.last_change(tip, path)?;
        let key = (last_change.id, path, mentions);
        return snapshot.repo.cache.get(key, || search(Some(last_change)));
    }
    search(None)
}

impl<'h> Search<'h> {
    fn step_back(
        &mut self,
        mut visit: Visit<'h>,
        parents: &[&'h Commit],
        pending: &mut Vec<Visit<'h>>,
    ) -> Result<(), Missing> {
        for &parent in parents {
            if !visit.traces.is_empty()
                && let Some(blob) = self
                    .history
                    .file_before(visit.commit, parent, &visit.path)?
            {
                pending.push(self.look_in(parent, visit.path.clone(), blob, &mut visit)?);
            }
        }
        if let Some(commit) = visit.commit {
            if let Some(parent) = parents.first() {
                pending.extend(self.follow_moves(commit, parent, &mut visit)?);
            }
            for trace in visit.traces {
                self.origins[trace.index] = Origin::Commit(commit.id);
            }
        } else if let Some(tip) = self.snapshot.tip()
            && self.history.file(tip, &visit.path)?.is_none()
        {
            // The file may have been renamed since the last commit.
            for (other, blob) in self.snapshot.removed_since(tip)? {
                if is_same_kind(&other, &visit.path) {
                    pending.push(self.look_in(tip, other, blob, &mut visit)?);
                }
            }
        }
        Ok(())
    }

    /// Takes out of `visit` the mentions that an earlier version has too, or may have.
    fn look_in(
        &mut self,
        commit: &'h Commit,
        path: String,
        blob: ObjectId,
        visit: &mut Visit<'h>,
    ) -> Result<Visit<'h>, Missing> {
        let mut old = self.visit(commit, path, blob, Vec::new())?;
        for trace in std::mem::take(&mut visit.traces) {
            match earlier_line(&old.file, &visit.file, &trace) {
                Earlier::At(line) => old.traces.push(Trace { line, ..trace }),
                Earlier::Absent => visit.traces.push(trace),
                Earlier::Unclear => self.origins[trace.index] = Origin::Unclear,
            }
        }
        Ok(old)
    }

    fn visit(
        &self,
        commit: &'h Commit,
        path: String,
        blob: ObjectId,
        traces: Vec<Trace<'h>>,
    ) -> Result<Visit<'h>, Missing> {
        Ok(Visit {
            commit: Some(commit),
            path,
            file: self.reader.in_blob(self.history, blob)?,
            traces,
        })
    }

    /// Takes out of `visit` the mentions whose lines another file lost in this commit, as when a
    /// file is renamed or split.
    fn follow_moves(
        &self,
        commit: &Commit,
        parent: &'h Commit,
        visit: &mut Visit<'h>,
    ) -> Result<Vec<Visit<'h>>, Missing> {
        let (path, traces) = (&visit.path, &mut visit.traces);
        let mut sources = Vec::new();
        for change in self.history.changes(Step { commit, parent: 0 })? {
            let Some(old) = change.old else { continue };
            if traces.is_empty() || change.path == *path || !is_same_kind(&change.path, path) {
                continue;
            }
            let mut moved = Vec::new();
            let before = self.reader.in_blob(self.history, old)?;
            for trace in std::mem::take(traces) {
                match self.lost_line(&before, change.new, &trace)? {
                    Some(line) => moved.push(Trace { line, ..trace }),
                    None => traces.push(trace),
                }
            }
            if !moved.is_empty() {
                sources.push(self.visit(parent, change.path.clone(), old, moved)?);
            }
        }
        Ok(sources)
    }

    /// A line like the mention's that another file had `before`, and lacks in its `new` version.
    fn lost_line(
        &self,
        before: &IdLines,
        new: Option<ObjectId>,
        trace: &Trace,
    ) -> Result<Option<Arc<Line>>, Missing> {
        for line in before.with(trace.spelling) {
            let after = new.map(|blob| self.reader.in_blob(self.history, blob));
            let after = after.transpose()?.unwrap_or_default();
            if !after.with(trace.spelling).contains(line) && trace.line.is_edit_of(line) {
                return Ok(Some(Arc::clone(line)));
            }
        }
        Ok(None)
    }
}

fn is_same_kind(one: &str, other: &str) -> bool {
    paths::extension(one) == paths::extension(other)
}

enum Earlier {
    At(Arc<Line>),
    Absent,
    Unclear,
}

/// Where a mention in `new` stood in `old`, an earlier version of the same file.
fn earlier_line(old: &IdLines, new: &IdLines, trace: &Trace) -> Earlier {
    let own = &trace.line;
    let (before, after) = (old.with(trace.spelling), new.with(trace.spelling));
    if let Some(same) = before.iter().find(|line| *line == own) {
        let copies = |lines: &[Arc<Line>]| lines.iter().filter(|line| *line == own).count();
        if copies(after) > copies(before) {
            return Earlier::Unclear;
        }
        return Earlier::At(Arc::clone(same));
    }

    // Only a line that is gone can have turned into this one.
    let mut gone = Vec::new();
    let mut added = after.to_vec();
    for line in before {
        match added.iter().position(|other| other == line) {
            Some(place) => drop(added.remove(place)),
            None => gone.push(line),
        }
    }
    let sources: Vec<_> = gone.iter().filter(|it| own.is_edit_of(it)).collect();
    if let [source] = sources[..]
        && added.iter().filter(|it| it.is_edit_of(source)).count() == 1
    {
        return Earlier::At(Arc::clone(source));
    }
    // The lines that are gone may all have turned into other lines than this one.
    let is_explained = |gone: &Line| added.iter().any(|line| line.is_edit_of(gone));
    if sources.is_empty() && gone.iter().all(|line| is_explained(line)) {
        return Earlier::Absent;
    }
    Earlier::Unclear
}
