//! Withdraws a verdict that rests on what a git filter stored, such as ciphertext or an LFS pointer.

use super::content::only;
use super::file;
use super::reader::{Moment, VersionReader};
use super::verdict::Age;
use super::{Basis, Doubt, Tracked, Verdict};
use crate::spec::Citation;

pub fn withdraw(reader: &VersionReader, doc: &str, citation: &Citation, tracked: &mut Tracked) {
    let filtered = if is_misdated(reader, doc, tracked) {
        Some(doc.to_owned())
    } else {
        misread_file(reader, doc, citation, tracked)
    };
    if let Some(path) = filtered {
        *tracked = Tracked {
            doubt: Some(Doubt::Filtered(path)),
            source: tracked.source.take(),
            ..Tracked::bare(Verdict::Unknown)
        };
    }
}

/// Whether the citation and the code that it cites both seem to be newer than the last commit.
fn seems_uncommitted(tracked: &Tracked) -> bool {
    let source = tracked.source.as_ref();
    source.is_some_and(|source| source.commit.is_none())
        && tracked.age == Age::Own
        && tracked.evidence != Some(Basis::Pin)
}

/// No commit shows the citations of a filtered document, so each would seem to be written just now.
fn is_misdated(reader: &VersionReader, doc: &str, tracked: &Tracked) -> bool {
    let snapshot = reader.snapshot;
    // Any other verdict rests on a pin, or on a commit that was seen to bring the citation.
    let may_be_new = seems_uncommitted(tracked) || tracked.age != Age::Own;
    if !may_be_new || !snapshot.is_filtered(doc) {
        return false;
    }
    let (Some(history), Some(tip)) = (snapshot.history(), snapshot.tip()) else {
        return false;
    };
    matches!(history.file(tip, doc), Ok(Some(_)))
}

/// The cited file, if its lines were sought in its filtered form. Lines that were found intact show
/// that the filter left them readable, so git is not asked about those.
fn misread_file(
    reader: &VersionReader,
    doc: &str,
    citation: &Citation,
    tracked: &Tracked,
) -> Option<String> {
    let is_lost = matches!(
        tracked.verdict,
        Verdict::Changed | Verdict::Gone | Verdict::Suspect
    );
    if !is_lost || seems_uncommitted(tracked) {
        return None;
    }
    let snapshot = reader.snapshot;
    let path = match tracked.source_path() {
        Some(path) => path.to_owned(),
        None => only(file::candidates(reader, Moment::Now, doc, &citation.file).ok()?)?,
    };
    if !snapshot.files.contains(&path) || !snapshot.is_filtered(&path) {
        return None;
    }
    // A pin of code needs no history, only today's file in its plain form.
    let is_pinned_code = tracked.evidence == Some(Basis::Pin) && tracked.source.is_some();
    if is_pinned_code && !snapshot.reads_as_stored(&path) {
        return None;
    }
    Some(path)
}
