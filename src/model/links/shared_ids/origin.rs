//! Follows each mention back through its file's versions, to the commit that wrote it.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::repo::{Commit, History, Memo, Missing, ObjectId, Snapshot, Step, paths};
use crate::text::{Text, words};

/// How alike two lines must be for one to count as an edit of the other, from 0 to 1.
const EDITED_LINE_SIMILARITY: f32 = 0.6;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Origin {
    Commit(ObjectId),
    Uncommitted,
    /// It may be a new mention, or an old one that was rewritten or copied.
    Unclear,
}

/// A mention in one version of a file.
#[derive(Clone, Hash)]
pub struct Trace {
    /// Its place among the mentions that were asked about.
    pub index: usize,
    /// The ID as the file spells it.
    pub spelling: String,
    pub line: u32,
}

type Visit<'h> = crate::repo::Visit<'h, Arc<Text>, Trace>;

/// Lines that have an ID, each with its number.
type Lines = Vec<(u32, Line)>;

/// All the files of a commit look for their mentions in the same other files, and this spares
/// reading those again.
#[derive(Default)]
pub struct OtherFiles {
    numbered_lines: Memo<ObjectId, Result<Arc<Text>, Missing>>,
    lost_lines: Memo<Loss, Result<Arc<Lines>, Missing>>,
}

/// A file before and after a change, and the ID whose lines the change may have taken away.
type Loss = (ObjectId, Option<ObjectId>, String);

impl OtherFiles {
    fn numbered_lines(&self, history: &History, blob: ObjectId) -> Result<Arc<Text>, Missing> {
        self.numbered_lines.get(blob, || {
            Ok(Arc::new(only_numbered_lines(&history.text(blob)?)))
        })
    }

    fn lost_lines(&self, history: &History, loss: Loss) -> Result<Arc<Lines>, Missing> {
        self.lost_lines.get(loss.clone(), || {
            let (old, new, spelling) = loss;
            let mut lines = lines_with(&*self.numbered_lines(history, old)?, &spelling);
            if let Some(new) = new {
                let kept = lines_with(&*self.numbered_lines(history, new)?, &spelling);
                lines.retain(|(_, line)| !kept.iter().any(|(_, it)| it == line));
            }
            Ok(Arc::new(lines))
        })
    }
}

/// The text with each line made blank, unless it could hold an ID or is the next with any words
/// after one that could. That is all that [`read_line`] looks at, and far less to keep.
fn only_numbered_lines(text: &Text) -> Text {
    let mut kept = String::new();
    let mut follows_number = false;
    for line in text.as_str().split_terminator('\n') {
        let has_number = line.bytes().any(|byte| byte.is_ascii_digit());
        if has_number || (follows_number && line.contains(char::is_alphanumeric)) {
            kept += line;
            follows_number = has_number;
        }
        kept.push('\n');
    }
    kept.shrink_to_fit();
    Text::new(kept)
}

struct Search<'h> {
    other_files: &'h OtherFiles,
    snapshot: &'h Snapshot,
    history: &'h History,
    origins: Vec<Origin>,
}

/// The origin of each of a file's mentions.
pub fn find_all(
    snapshot: &Snapshot,
    other_files: &OtherFiles,
    path: &str,
    text: &Arc<Text>,
    traces: &[Trace],
) -> Result<Vec<Origin>, Missing> {
    let history = snapshot.history().ok_or(Missing)?;
    if history.is_shallow() {
        return Err(Missing);
    }
    let search = |commit| {
        let origins = vec![Origin::Uncommitted; traces.len()];
        let mut search = Search {
            other_files,
            snapshot,
            history,
            origins,
        };
        let first = Visit {
            commit,
            path: path.to_owned(),
            file: Arc::clone(text),
            traces: traces.to_vec(),
        };
        snapshot.trace_back(first, |visit, parents, pending| {
            search.step_back(visit, parents, pending)
        })?;
        Ok(search.origins)
    };
    if let Some(tip) = snapshot.tip()
        && let Some(blob) = history.file(tip, path)?
        && snapshot.holds(path, blob)
    {
        // The answer hangs on the file's last change, so other commits leave it in the cache.
        let cache = &snapshot.repo.cache;
        let last_change: ObjectId = cache.get(("last change", tip.id, path), || {
            history.last_change(tip, path).map(|(commit, _)| commit.id)
        })?;
        return cache.get((last_change, path, traces), || {
            search(Some(history.commit(last_change)?))
        });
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
        visit: &mut Visit,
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
        traces: Vec<Trace>,
    ) -> Result<Visit<'h>, Missing> {
        Ok(Visit {
            commit: Some(commit),
            path,
            file: Arc::new(self.history.text(blob)?),
            traces,
        })
    }

    /// Takes out of `visit` the mentions whose lines another file lost in this commit, as when a
    /// file is renamed or split.
    fn follow_moves(
        &self,
        commit: &Commit,
        parent: &'h Commit,
        visit: &mut Visit,
    ) -> Result<Vec<Visit<'h>>, Missing> {
        let (path, traces) = (&visit.path, &mut visit.traces);
        let own_lines: Memo<u32, Arc<Line>> = Memo::default();
        let mut sources = Vec::new();
        for change in self.history.changes(Step { commit, parent: 0 })? {
            let Some(old) = change.old else { continue };
            if traces.is_empty() || change.path == *path || !is_same_kind(&change.path, path) {
                continue;
            }
            let numbered = self.other_files.numbered_lines(self.history, old)?;
            let mut moved = Vec::new();
            for trace in std::mem::take(traces) {
                if numbered.as_str().contains(&trace.spelling) {
                    let loss = (old, change.new, trace.spelling.clone());
                    let lost = self.other_files.lost_lines(self.history, loss)?;
                    let own =
                        own_lines.get(trace.line, || Arc::new(read_line(&visit.file, trace.line)));
                    if let Some(&(line, _)) = lost.iter().find(|(_, it)| is_edit(it, &own)) {
                        moved.push(Trace { line, ..trace });
                        continue;
                    }
                }
                traces.push(trace);
            }
            if !moved.is_empty() {
                sources.push(self.visit(parent, change.path.clone(), old, moved)?);
            }
        }
        Ok(sources)
    }
}

fn is_same_kind(one: &str, other: &str) -> bool {
    paths::extension(one) == paths::extension(other)
}

/// A line that has an ID, without the spaces and punctuation that a formatter may change.
struct Line {
    words: String,
    /// The next line with any words, which tells apart comments that are only an ID.
    next_words: String,
    /// Sorted, for comparing it with other lines.
    letter_pairs: OnceLock<Vec<(char, char)>>,
}

enum Earlier {
    At(u32),
    Absent,
    Unclear,
}

/// Where a mention in `text` stood in `old`, an earlier version of the same file.
fn earlier_line(old: &Text, text: &Text, trace: &Trace) -> Earlier {
    let own = read_line(text, trace.line);
    let mut before = lines_with(old, &trace.spelling);
    let mut after = lines_with(text, &trace.spelling);
    let copies_after = after.iter().filter(|(_, line)| *line == own).count();
    let copies_before = before.iter().filter(|(_, line)| *line == own).count();
    if let Some((number, _)) = before.iter().find(|(_, line)| *line == own) {
        if copies_after > copies_before {
            return Earlier::Unclear;
        }
        return Earlier::At(*number);
    }

    // Only a line that is gone can have turned into this one.
    before.retain(
        |(_, line)| match after.iter().position(|(_, other)| other == line) {
            Some(place) => {
                after.remove(place);
                false
            }
            None => true,
        },
    );
    if before.is_empty() {
        return Earlier::Absent;
    }
    let sources: Vec<_> = before.iter().filter(|(_, it)| is_edit(it, &own)).collect();
    if let [(number, source)] = sources[..]
        && after.iter().filter(|(_, it)| is_edit(source, it)).count() == 1
    {
        return Earlier::At(*number);
    }
    // The lines that are gone may all have turned into other lines than this one.
    let is_explained = |gone: &Line| after.iter().any(|(_, line)| is_edit(gone, line));
    if sources.is_empty() && before.iter().all(|(_, gone)| is_explained(gone)) {
        return Earlier::Absent;
    }
    Earlier::Unclear
}

fn is_edit(old: &Line, new: &Line) -> bool {
    words::sorted_overlap(old.letter_pairs(), new.letter_pairs()) >= EDITED_LINE_SIMILARITY
}

impl Line {
    fn letter_pairs(&self) -> &[(char, char)] {
        self.letter_pairs.get_or_init(|| {
            let letters = self.words.chars().chain(self.next_words.chars());
            let mut pairs: Vec<_> = letters.clone().zip(letters.skip(1)).collect();
            pairs.sort_unstable();
            pairs
        })
    }
}

impl PartialEq for Line {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words && self.next_words == other.next_words
    }
}

/// `AC-10` does not hold `AC-1`.
fn lines_with(text: &Text, spelling: &str) -> Lines {
    let source = text.as_str();
    let mut numbers = Vec::new();
    for at in memchr::memmem::find_iter(source.as_bytes(), spelling) {
        if !source[at + spelling.len()..].starts_with(|c: char| c.is_ascii_digit()) {
            numbers.push(text.line_of(at));
        }
    }
    numbers.dedup();
    numbers
        .into_iter()
        .map(|number| (number, read_line(text, number)))
        .collect()
}

fn read_line(text: &Text, number: u32) -> Line {
    let words_on = |number| -> String {
        text.line(number)
            .chars()
            .filter(|c| c.is_alphanumeric())
            .collect()
    };
    let mut below = (number + 1..=text.line_count()).map(words_on);
    Line {
        words: words_on(number),
        next_words: below.find(|words| !words.is_empty()).unwrap_or_default(),
        letter_pairs: OnceLock::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbered_lines_read_as_they_do_in_the_whole_file() {
        let source = "import a\n# AC-1\n\n}\nfirst()\nsecond()\n# AC-2\n# AC-1 again\nlast()";
        let whole = Text::new(source.to_owned());
        let numbered = only_numbered_lines(&whole);
        assert_eq!(
            numbered.as_str(),
            "\n# AC-1\n\n\nfirst()\n\n# AC-2\n# AC-1 again\nlast()\n"
        );
        for id in ["AC-1", "AC-2"] {
            assert!(lines_with(&numbered, id) == lines_with(&whole, id), "{id}");
        }
    }
}
