//! Which spec a mention means, when several declare its ID and no word near it says which.
//!
//! `origin` finds the commit that wrote the mention, `clues` the specs that its surroundings point
//! to, and `past` what was declared at that commit. A spec is chosen only if nothing speaks against
//! it, because a wrong link is worse than none.

mod bare;
mod clues;
mod lines;
mod origin;
mod past;

use rayon::prelude::*;

use super::Inputs;
use crate::code::CodeMention;
use crate::model::CriterionId;
use crate::model::problem::Unsettled;
use crate::model::structure::Catalog;
use crate::repo::{Missing, ObjectId, Snapshot};

pub use bare::BareIds;
pub use past::Past;

use clues::{Clue, ClueKind, ClueReader};
use lines::LineReader;
use origin::{Origin, Written};

/// A mention, and the criteria that it could mean.
pub struct SharedMention<'a> {
    pub path: &'a str,
    pub found: &'a CodeMention,
    pub candidates: Vec<CriterionId>,
}

impl SharedMention<'_> {
    /// `None` if the file has been saved again since it was scanned.
    fn spelling(&self, snapshot: &Snapshot) -> Option<String> {
        let text = snapshot.text(self.path).ok()?;
        let written = text.as_str().get(self.found.mention.span.clone())?;
        let first_line = written.lines().find(|line| !line.is_empty());
        first_line.map(str::to_owned)
    }
}

/// What can be said of a mention without reading all the documents of an earlier commit.
enum Reading {
    Decided(Result<CriterionId, Unsettled>),
    /// It may be that only one spec declared the ID at this commit.
    MaybeSole(ObjectId, Vec<Clue>),
}

struct Resolver<'a> {
    catalog: &'a Catalog,
    snapshot: &'a Snapshot,
    clues: ClueReader<'a>,
    past: &'a Past<'a>,
    lines: LineReader,
}

/// The criterion that each mention means. The mentions of one file must stand together.
pub fn resolve<'a>(
    inputs: &'a Inputs,
    past: &'a Past<'a>,
    mentions: &[SharedMention],
) -> Vec<Result<CriterionId, Unsettled>> {
    if mentions.is_empty() {
        return Vec::new();
    }
    let catalog = &inputs.structure.catalog;
    let snapshot = inputs.code.snapshot();
    let spellings = mentions.par_iter().filter_map(|it| it.spelling(snapshot));
    let resolver = Resolver {
        catalog,
        snapshot,
        clues: ClueReader::new(catalog, snapshot),
        past,
        lines: LineReader::new(spellings.collect()),
    };
    let by_file = Vec::from_iter(mentions.chunk_by(|a, b| a.path == b.path));
    let readings: Vec<Reading> = by_file
        .into_par_iter()
        .with_max_len(1)
        .flat_map_iter(|in_file| resolver.read_file(in_file))
        .collect();

    for reading in &readings {
        if let Reading::MaybeSole(commit, _) = reading {
            // A failure is kept too, for the loop below.
            let _ = past.declarations_at(*commit);
        }
    }
    let answer = |(mention, reading)| match reading {
        Reading::Decided(answer) => answer,
        Reading::MaybeSole(commit, clues) => resolver.by_sole_declaration(mention, commit, &clues),
    };
    mentions.par_iter().zip(readings).map(answer).collect()
}

impl Resolver<'_> {
    fn read_file(&self, mentions: &[SharedMention]) -> Vec<Reading> {
        self.try_read_file(mentions).unwrap_or_else(|Missing| {
            let unknown = |_| Reading::Decided(Err(Unsettled::NoHistory));
            mentions.iter().map(unknown).collect()
        })
    }

    fn try_read_file(&self, mentions: &[SharedMention]) -> Result<Vec<Reading>, Missing> {
        let path = mentions[0].path;
        let text = self.snapshot.text(path).map_err(|_| Missing)?;
        let mut written = Vec::new();
        for mention in mentions {
            written.push(Written {
                spelling: mention.spelling(self.snapshot).ok_or(Missing)?,
                line: mention.found.line,
            });
        }
        let origins = origin::find_all(self.snapshot, &self.lines, path, &text, &written)?;
        let file_clues = self.clues.of_file(path, text.as_str());
        let mut readings = Vec::new();
        for (mention, origin) in mentions.iter().zip(origins) {
            readings.push(self.read(mention, origin, file_clues.clone())?);
        }
        Ok(readings)
    }

    fn read(
        &self,
        mention: &SharedMention,
        origin: Origin,
        mut clues: Vec<Clue>,
    ) -> Result<Reading, Missing> {
        if let Origin::Commit(commit) = origin {
            clues.extend_from_slice(&self.clues.of_commit(commit)?);
        }
        let clues = self.clues.bearing_on(&mention.found.mention.id, clues);
        let mut choices = clues.iter().filter_map(|it| self.chosen_by(it, mention));
        let chosen = choices.next();
        if chosen.is_some_and(|chosen| !self.all_allow(&clues, chosen)) {
            return Ok(Reading::Decided(Err(Unsettled::Disagreement)));
        }
        let commit = match origin {
            Origin::Commit(commit) => commit,
            Origin::Uncommitted => return Ok(Reading::Decided(chosen.ok_or(Unsettled::NoClue))),
            Origin::Unclear => return Ok(Reading::Decided(Err(Unsettled::UnclearOrigin))),
        };
        if let Some(chosen) = chosen
            && self.past.declared(commit, chosen)?
        {
            return Ok(Reading::Decided(Ok(chosen)));
        }
        let mut declared_then = 0;
        for &candidate in &mention.candidates {
            if self.past.declared(commit, candidate)? {
                declared_then += 1;
            }
            if declared_then > 1 {
                let why = match chosen {
                    Some(_) => Unsettled::Disagreement,
                    None => Unsettled::NoClue,
                };
                return Ok(Reading::Decided(Err(why)));
            }
        }
        Ok(Reading::MaybeSole(commit, clues))
    }

    /// The one candidate that a clue points to, if it is that definite.
    fn chosen_by(&self, clue: &Clue, mention: &SharedMention) -> Option<CriterionId> {
        let is_definite = match clue.kind {
            ClueKind::Package => true,
            ClueKind::File | ClueKind::CommitMessage => clue.specs.len() == 1,
            ClueKind::CommitEdits => false,
        };
        let mut candidates = mention.candidates.clone();
        candidates.retain(|&it| clue.specs.contains(&self.catalog.criteria[it].doc));
        match candidates[..] {
            [only] if is_definite => Some(only),
            _ => None,
        }
    }

    fn all_allow(&self, clues: &[Clue], criterion: CriterionId) -> bool {
        let doc = self.catalog.criteria[criterion].doc;
        clues.iter().all(|clue| clue.specs.contains(&doc))
    }

    fn by_sole_declaration(
        &self,
        mention: &SharedMention,
        commit: ObjectId,
        clues: &[Clue],
    ) -> Result<CriterionId, Unsettled> {
        let id = &mention.found.mention.id;
        let heir = self.past.heir(commit, id, &mention.candidates);
        let heir = heir.map_err(|Missing| Unsettled::NoHistory)?;
        let (criterion, old_path) = heir.ok_or(Unsettled::NoClue)?;
        let doc = self.catalog.criteria[criterion].doc;
        for clue in clues {
            // A commit knew the spec by the path that it had then.
            let is_by_old_path = clue.kind == ClueKind::CommitEdits
                && clue
                    .specs
                    .iter()
                    .any(|&it| self.catalog.path(it) == old_path);
            if !clue.specs.contains(&doc) && !is_by_old_path {
                return Err(Unsettled::Disagreement);
            }
        }
        Ok(criterion)
    }
}
