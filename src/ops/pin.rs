//! The lock that `pin` writes.

use anyhow::{Result, bail};
use rayon::prelude::*;

use crate::model::{Model, Reference, TrackedFile};
use crate::track::{Lock, Pin, Verdict};

pub struct Pinned<'m> {
    pub lock: Lock,
    /// The citations whose meaning is not certain enough to pin.
    pub passed_over: Vec<Reference<'m>>,
}

/// A new lock with a pin for every citation whose meaning is certain.
pub fn pin_all(model: &Model) -> Pinned<'_> {
    let mut files = model.live_files();
    // A record's citations are not checked, but those that link a criterion must go on linking.
    for file in model
        .citing_files()
        .filter(|file| !model.checks_citations(file))
    {
        files.push(model.as_linked(file));
    }
    let by_file: Vec<_> = files
        .par_iter()
        .map(|&tracked| pin_file(model, tracked))
        .collect();

    let mut lock = model.lock().clone();
    lock.pins.clear();
    let mut passed_over = Vec::new();
    for (tracked, (pins, unpinned)) in files.iter().zip(by_file) {
        lock.pins.insert(tracked.file.path.clone(), pins);
        passed_over.extend(unpinned);
    }
    Pinned { lock, passed_over }
}

fn pin_file<'m>(model: &Model, tracked_file: TrackedFile<'m>) -> (Vec<Pin>, Vec<Reference<'m>>) {
    let (file, record) = (tracked_file.file, tracked_file.record);
    let tracker = model.tracker();
    let existing = model
        .lock()
        .pins_for(&file.path, &file.citations, &model.snapshot.files);
    let mut pins = Vec::new();
    let mut passed_over = Vec::new();
    for (index, citation) in file.citations.iter().enumerate() {
        if let Some(Some(tracked)) = tracked_file.verdicts.get(index) {
            match tracker.pin(&file.path, citation, tracked, existing[index]) {
                Some(pin) => pins.push(pin),
                None => passed_over.push(Reference {
                    file,
                    record,
                    citation,
                    tracked,
                }),
            }
        } else if let Some(pin) = existing[index] {
            pins.push(pin.clone());
        }
    }
    (pins, passed_over)
}

/// Pins the changed and suspect citations of a document, or of one of its lines, as they are
/// written, and gives those citations.
pub fn accept<'m>(
    model: &'m Model,
    lock: &mut Lock,
    doc: &str,
    line: Option<u32>,
) -> Result<Vec<Reference<'m>>> {
    let place = match line {
        Some(line) => format!("{doc}:{line}"),
        None => doc.to_owned(),
    };
    let mut there = model.live_references();
    there.retain(|each| each.file.path == doc && line.is_none_or(|line| line == each.line()));
    let Some(&first) = there.first() else {
        bail!(
            "there is no citation at {place}\n\
             help: `roadmap refs {doc}` lists them with their lines"
        );
    };
    there.retain(|each| {
        matches!(each.tracked.verdict, Verdict::Changed | Verdict::Suspect)
            || each.tracked.filtered_file().is_some()
    });
    if there.is_empty() {
        bail!(
            "nothing at {place} is changed or suspect; {} is {}\n\
             help: `roadmap fix` repairs what moved",
            first.token(),
            first.tracked.verdict.name()
        );
    }
    for reference in &there {
        pin_as_written(model, lock, reference)?;
    }
    Ok(there)
}

fn pin_as_written(model: &Model, lock: &mut Lock, reference: &Reference) -> Result<()> {
    let doc = &reference.file.path;
    let citation = reference.citation;
    let tracker = model.tracker();
    let cited = format!("{} at {doc}:{}", reference.token(), reference.line());
    let place = tracker.as_written(doc, citation, reference.tracked);
    if let Some(place) = &place
        && let Ok(text) = model.snapshot.text(&place.path)
        && place.lines.start <= text.line_count()
        && (place.lines.start..=place.lines.end.min(text.line_count()))
            .all(|line| text.line(line).trim().is_empty())
    {
        let remedy = match &reference.tracked.now {
            Some(now) if now != place => format!("the code may be at {now}; correct it first"),
            _ => "correct it first".to_owned(),
        };
        bail!("{cited} is a blank line today\nhelp: {remedy}");
    }
    let Some(pin) = place.and_then(|place| tracker.pin_at(doc, citation, &place)) else {
        bail!("{cited} is no place in today's files\nhelp: correct it first");
    };
    let old = model
        .lock()
        .pins_for(doc, std::slice::from_ref(citation), &model.snapshot.files)[0];
    let pins = lock.pins.entry(doc.clone()).or_default();
    pins.retain(|other| {
        let is_for_this_citation = other.cite == pin.cite && other.near == pin.near;
        Some(other) != old && !is_for_this_citation
    });
    pins.push(pin);
    Ok(())
}
