//! The lock that `pin` writes.

use anyhow::{Result, bail};
use rayon::prelude::*;

use crate::model::{Citing, Model, Reference};
use crate::track::{Lock, Verdict};

/// A lock with a pin for every citation whose meaning is certain, and the citations that it passes over.
pub fn pin_all<'m>(model: &'m Model) -> (Lock, Vec<Reference<'m>>) {
    let pin_file = |file: &'m Citing| {
        let existing = model
            .lock
            .pins_for(&file.path, &file.citations, &model.snapshot.files);
        let (mut pins, mut passed_over) = (Vec::new(), Vec::new());
        for ((citation, tracked), existing) in
            file.citations.iter().zip(&file.tracked).zip(existing)
        {
            match tracked.as_ref().map(|tracked| {
                model
                    .tracker()
                    .pin(&file.path, citation, tracked, existing)
                    .ok_or(Reference {
                        file,
                        citation,
                        tracked,
                    })
            }) {
                Some(Ok(pin)) => pins.push(pin),
                Some(Err(reference)) => passed_over.push(reference),
                None => pins.extend(existing.cloned()),
            }
        }
        ((file.path.clone(), pins), passed_over)
    };
    let (pins, passed_over): (_, Vec<Vec<Reference>>) = model
        .citing
        .par_iter()
        .filter(|file| model.request.covers(&file.path))
        .map(pin_file)
        .unzip();
    let mut lock = model.lock.clone();
    let unasked = std::mem::replace(&mut lock.pins, pins)
        .into_iter()
        .filter(|(doc, _)| !model.request.covers(doc));
    lock.pins.extend(unasked);
    (lock, passed_over.concat())
}

/// Pins the changed and suspect citations of a document, or of one of its lines, as they are written.
pub fn accept<'m>(
    model: &'m Model,
    lock: &mut Lock,
    doc: &str,
    line: Option<u32>,
) -> Result<Vec<Reference<'m>>> {
    let place = line.map_or(doc.to_owned(), |line| format!("{doc}:{line}"));
    let there: Vec<Reference> = model
        .references()
        .filter(|reference| {
            reference.file.path == doc && line.is_none_or(|line| line == reference.line())
        })
        .collect();
    let doubtful: Vec<Reference> = there
        .iter()
        .copied()
        .filter(|reference| {
            matches!(
                reference.tracked.verdict,
                Verdict::Changed | Verdict::Suspect
            )
        })
        .collect();
    match there.first() {
        None => bail!(
            "there is no citation at {place}\nhelp: `roadmap refs {doc}` lists them with their lines"
        ),
        Some(other) if doubtful.is_empty() => {
            bail!(
                "nothing at {place} is changed or suspect; {} is {}\nhelp: `roadmap fix` repairs what moved",
                other.token(),
                other.tracked.verdict.name()
            )
        }
        Some(_) => {}
    }
    for reference in &doubtful {
        let as_written = model
            .tracker()
            .as_written(doc, reference.citation, reference.tracked);
        let Some(pin) =
            as_written.and_then(|place| model.tracker().pin_at(doc, reference.citation, &place))
        else {
            bail!(
                "{} at {doc}:{} is no place in today's files\nhelp: correct it first",
                reference.token(),
                reference.line()
            );
        };
        let old = model
            .lock
            .pins_for(
                doc,
                std::slice::from_ref(reference.citation),
                &model.snapshot.files,
            )
            .pop()
            .flatten();
        let pins = lock.pins.entry(doc.to_owned()).or_default();
        pins.retain(|other| {
            Some(other) != old && (other.cite != pin.cite || other.near != pin.near)
        });
        pins.push(pin);
    }
    Ok(doubtful)
}
