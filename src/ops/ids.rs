//! New IDs for criteria that have none, never one that their document has ever held.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use unicode_normalization::UnicodeNormalization;

use crate::config::Scope;
use crate::edit::batch::Batch;
use crate::edit::rewrite::{ReadBack, Rewrite};
use crate::model::{Criterion, Doc, Model, Problem};
use crate::repo::{Log, Missing, NoHistory, Snapshot, Step, paths};
use crate::spec::ids::{self, Grammar};
use crate::spec::{Claim, Form};
use crate::text::words::from_first_word;
use crate::text::{Edit, pattern};

const PREFIX: &str = "EC";

/// The highest number that has been used after each stem, such as `EC-SYNC`.
#[derive(Default)]
struct Highest(BTreeMap<String, u64>);

impl Highest {
    fn note_ids_in(&mut self, text: &str) {
        for mention in Grammar::new([PREFIX]).mentions(text, 0..text.len()).found {
            if let Some((stem, last)) = mention.id.rsplit_once('-')
                && let Ok(number) = last.trim_end_matches(char::is_alphabetic).parse::<u32>()
            {
                let highest = self.0.entry(stem.to_owned()).or_default();
                *highest = u64::from(number).max(*highest);
            }
        }
    }

    /// The next ID with this stem that is not taken, which is taken from now on.
    fn next_id(&mut self, stem: &str, taken: &mut Taken) -> String {
        let number = self.0.entry(stem.to_owned()).or_default();
        *number = taken.up_to(stem).max(*number);
        loop {
            *number += 1;
            let id = format!("{stem}-{number}");
            if taken.ids.insert(id.clone()) {
                return id;
            }
        }
    }
}

/// The IDs that no new criterion may get.
struct Taken {
    ids: BTreeSet<String>,
    /// The last answer of [`Self::up_to`] for each stem. Thousands of documents may share one.
    known_up_to: BTreeMap<String, u64>,
}

impl Taken {
    /// The number up to which every ID with this stem is taken.
    fn up_to(&mut self, stem: &str) -> u64 {
        let number = self.known_up_to.entry(stem.to_owned()).or_default();
        while self.ids.contains(&format!("{stem}-{}", *number + 1)) {
            *number += 1;
        }
        *number
    }
}

pub struct Plan {
    pub rewrites: Vec<Rewrite>,
    /// The documents that would mean something else with IDs, each with what would change.
    pub refused: Vec<(String, String)>,
}

pub fn plan(model: &Model) -> Result<Plan> {
    let unnamed: Vec<Criterion> = model.criteria().filter(|&each| needs_id(each)).collect();
    read_back(model, number(model, &unnamed)?)
}

/// Keeps the rewrites after which a document says what it said, under the new IDs.
fn read_back(model: &Model, mut rewrites: Vec<Rewrite>) -> Result<Plan> {
    let mut refused = Vec::new();
    while !rewrites.is_empty() {
        let read_back = crate::ops::read_edits(model, &rewrites)?;
        let known = refused.len();
        rewrites.retain(|rewrite| {
            let Some(change) = change_of_meaning(rewrite, &read_back) else {
                return true;
            };
            refused.push((rewrite.path.clone(), change));
            false
        });
        if refused.len() == known {
            read_back.accept()?;
            break;
        }
    }
    Ok(Plan { rewrites, refused })
}

fn change_of_meaning(rewrite: &Rewrite, read_back: &ReadBack) -> Option<String> {
    if let Some(miscount) = read_back.miscount(&rewrite.path) {
        return Some(miscount);
    }
    let edits = rewrite.edits.iter();
    let new_ids: BTreeMap<usize, &str> = edits.map(|it| (it.span.start, id_in(it))).collect();
    // A criterion's words hold the IDs of any that are nested in it.
    let words = |text: &str| pattern!(r"EC-\S+ [—-] ").replace_all(text, "").into_owned();
    let [before, after] = read_back.criteria(&rewrite.path);
    for (was, is) in before.iter().zip(after) {
        let line = rewrite.text.line_of(was.lead.start);
        let id = new_ids.get(&was.lead.start).copied().or(was.id.as_deref());
        if is.id.as_deref() != id {
            return Some(format!(
                "the ID on line {line} would not be read as written"
            ));
        }
        if is.claim != was.claim || words(&is.text) != words(&was.text) {
            return Some(format!(
                "the criterion on line {line} would say something else"
            ));
        }
    }
    None
}

fn id_in(edit: &Edit) -> &str {
    edit.replacement.split(' ').next().unwrap_or_default()
}

/// The next ID for one criterion and the edit that gives it, if it needs one and may be edited.
pub fn plan_one(criterion: Criterion) -> Result<Option<(String, Rewrite)>> {
    if !needs_id(criterion) {
        return Ok(None);
    }
    let numbered = number(criterion.model, &[criterion])?;
    let Some(rewrite) = read_back(criterion.model, numbered)?.rewrites.pop() else {
        return Ok(None);
    };
    let snapshot = &criterion.model.snapshot;
    if !Batch::new(snapshot, [&rewrite]).held.is_empty() {
        return Ok(None);
    }
    Ok(Some((id_in(&rewrite.edits[0]).to_owned(), rewrite)))
}

fn number(model: &Model, unnamed: &[Criterion]) -> Result<Vec<Rewrite>> {
    let mut taken = Taken {
        ids: ids_in_use(model),
        known_up_to: BTreeMap::new(),
    };
    let log = LazyCell::new(|| whole_log(&model.snapshot));
    let mut rewrites = Vec::new();
    for criteria in unnamed.chunk_by(|a, b| a.document().index == b.document().index) {
        let document = criteria[0].document();
        let mut highest = highest_ever(document, &log)?;
        // In a file that is not UTF-8, only ASCII is sure to read as it is meant.
        let dash = if document.text().is_damaged() {
            "-"
        } else {
            "—"
        };
        let mut edits = Vec::new();
        for &criterion in criteria {
            let id = highest.next_id(&format!("{PREFIX}-{}", alias(criterion)), &mut taken);
            let at = criterion.written().lead.start;
            edits.push(Edit {
                span: at..at,
                replacement: format!("{id} {dash} "),
            });
        }
        rewrites.push(Rewrite::new(document.path(), document.text(), edits));
    }
    Ok(rewrites)
}

fn needs_id(criterion: Criterion) -> bool {
    let written = criterion.written();
    let source = criterion.document().text().as_str();
    criterion.id().is_none()
        // An ID that is not read as one, such as an `AC-1` under each story, is still its name.
        && ids::leading_name(source, written.lead.clone()).is_none()
        && !pattern!("^(AC|SC|FR|NFR|REQ) ?#?[0-9]").is_match(from_first_word(&written.text))
        && criterion.claim() != Claim::Dropped
        && matches!(written.form, Form::Checkbox | Form::Bullet)
        && criterion.document().is_checked()
        && criterion.document().is_asked_about()
}

/// An ID that another document has, or that code already mentions, would take over those links.
fn ids_in_use(model: &Model) -> BTreeSet<String> {
    let declared = model.criteria().filter_map(Criterion::id);
    let mut ids: BTreeSet<String> = declared.map(str::to_owned).collect();
    for problem in model.problems() {
        if let Problem::OrphanMention { id, .. } | Problem::UnknownId { id, .. } = problem {
            ids.insert(id.clone());
        }
    }
    ids
}

/// The phase's alias, or outside any phase a word from the document's name.
fn alias(criterion: Criterion) -> String {
    let alias = match criterion.phase() {
        Some(phase) => phase.alias(),
        None => word_from_name(criterion.document().path()),
    };
    // An ID is ASCII, with one hyphen between its parts. `DESK-12` goes into one as `DESK12`.
    let ascii: String = alias.nfd().filter(char::is_ascii).collect();
    let parts =
        pattern!(r"[A-Za-z0-9]+(\.[0-9][A-Za-z0-9]*|_[A-Za-z][A-Za-z0-9]*)*").find_iter(&ascii);
    let parts: Vec<&str> = parts.map(|part| part.as_str()).collect();
    let mut alias = parts.join("-").to_uppercase();
    if alias.is_empty() {
        alias = word_from_name(criterion.document().path()).to_uppercase();
    }
    let alias = pattern!("([A-Z])-([0-9])")
        .replace_all(&alias, "$1$2")
        .into_owned();
    if alias.len() > 1 && alias.starts_with('0') {
        format!("P{alias}")
    } else {
        alias
    }
}

/// The version in a file's name, such as `v2`, or else its first word.
fn word_from_name(path: &str) -> &str {
    let words: Vec<&str> = paths::stem(path)
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| word.starts_with(char::is_alphabetic))
        .collect();
    let version = words
        .iter()
        .find(|word| pattern!("^[vV][0-9]+$").is_match(word));
    version.or(words.first()).unwrap_or(&"DOC")
}

fn whole_log(snapshot: &Snapshot) -> Log<'_> {
    match (snapshot.history(), snapshot.tip()) {
        (Some(history), Some(tip)) => Log::read(history, history.ancestry(tip)),
        _ => Log::default(),
    }
}

fn highest_ever(document: Doc, log: &Log) -> Result<Highest> {
    let snapshot = &document.model.snapshot;
    let mut highest = Highest::default();
    highest.note_ids_in(document.text().as_str());
    if let Err(NoHistory::NoGit) = snapshot.repo.history {
        return Ok(highest);
    }
    snapshot.repo.require_history()?;
    if let Err(Missing) = note_history(snapshot, log, document.path(), &mut highest) {
        bail!(
            "the earlier versions of {} are not in this clone, so an old ID could be used again\n\
             help: run `git fetch --unshallow`, or use a full clone",
            document.path()
        );
    }
    Ok(highest)
}

/// Notes the IDs in every earlier version of a document, under any name that it may have had.
/// A number that is passed over costs nothing, so this does not ask which rename is the likely one.
fn note_history(
    snapshot: &Snapshot,
    log: &Log,
    path: &str,
    highest: &mut Highest,
) -> Result<(), Missing> {
    let (Some(history), Some(tip)) = (snapshot.history(), snapshot.tip()) else {
        return Ok(());
    };
    if log.has_gaps {
        return Err(Missing);
    }
    // Each name, with the number of commits that were made before it was given up.
    let mut names = vec![(path.to_owned(), log.commits.len())];
    if history.file(tip, path)?.is_none() {
        for (removed, _) in snapshot.removed_since(tip)? {
            names.push((removed, log.commits.len()));
        }
        names.retain(|(name, _)| name == path || Scope::is_markdown(name));
    }
    let mut seen = BTreeSet::new();
    while let Some((name, until)) = names.pop() {
        for &(place, change) in log.changes_to(&name) {
            let Some(blob) = change.new else { continue };
            if place >= until || !seen.insert((place, &change.path)) {
                continue;
            }
            highest.note_ids_in(history.text(blob)?.as_str());
            if change.old.is_some() {
                continue;
            }
            let commit = log.commits[place];
            for other in history.changes(Step { commit, parent: 0 })? {
                if other.new.is_none() && Scope::is_markdown(&other.path) {
                    names.push((other.path.clone(), place));
                }
            }
        }
    }
    Ok(())
}
