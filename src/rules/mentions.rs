//! IDs in code that link nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Included, Unbounded};

use super::Finding;
use crate::config::Rule;
use crate::model::{AmbiguousMention, Criterion, Model, Problem, Unsettled};
use crate::spec::ids::alias_of;
use crate::text::words::{count, list};

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    orphans(model, findings);

    let mut by_file: BTreeMap<&str, Vec<&AmbiguousMention>> = BTreeMap::new();
    for problem in model.problems() {
        if let Problem::AmbiguousMention(mention) = problem {
            by_file.entry(&mention.path).or_default().push(mention);
        }
    }
    for (path, mentions) in by_file {
        findings.push(ambiguous(model, path, &mentions));
    }
}

/// Each undeclared ID is reported once in each file.
fn orphans(model: &Model, findings: &mut Vec<Finding>) {
    let declared: BTreeSet<&str> = model.criteria().filter_map(Criterion::id).collect();
    let mut reported = BTreeSet::new();
    for problem in model.problems() {
        let Problem::OrphanMention { path, span, id } = problem else {
            continue;
        };
        // `AC-R9-1` is the name of a group, if `AC-R9-1-1` is declared.
        let stem = format!("{id}-");
        let next = declared
            .range::<str, _>((Included(stem.as_str()), Unbounded))
            .next();
        let is_group = alias_of(id).is_some() && next.is_some_and(|it| it.starts_with(&stem));
        if (is_group && !declared.contains(id.as_str())) || !reported.insert((path, id)) {
            continue;
        }
        let finding = if declared.contains(id.as_str()) {
            let message = format!("the spec named with {id} does not declare it");
            Finding::in_file(Rule::OrphanMention, model, path, span, message)
        } else {
            let message = format!("no document declares {id}");
            let meant = declared
                .iter()
                .copied()
                .find(|other| has_typo_in_alias(id, other));
            Finding::in_file(Rule::OrphanMention, model, path, span, message).suggest(meant)
        };
        findings.push(finding.subject(id));
    }
}

/// As in `AC-SYCN-2` for `AC-SYNC-2`. A near number is no likelier than any other, so the numbers
/// must be the same.
fn has_typo_in_alias(written: &str, declared: &str) -> bool {
    if written.rsplit('-').next() != declared.rsplit('-').next() {
        return false;
    }
    match (alias_of(declared), alias_of(written)) {
        (Some(declared), Some(written)) => strsim::damerau_levenshtein(declared, written) == 1,
        _ => false,
    }
}

/// One finding for all of a file's ambiguous mentions, at the first of them.
fn ambiguous(model: &Model, path: &str, mentions: &[&AmbiguousMention]) -> Finding {
    let AmbiguousMention { span, id, docs, .. } = mentions[0];
    let declaring: Vec<&str> = docs.iter().map(|&doc| model.document(doc).path()).collect();
    let last = model.document(docs[docs.len() - 1]).written();
    let story = last.phases.first();
    let story = story.filter(|story| last.full_id(&story.alias, id).is_some());
    let message = if let Unsettled::OlderThanDocument = mentions[0].why {
        let owner = story.map_or_else(|| last.path.clone(), |it| format!("Story {}", it.alias));
        format!("only its number ties this {id} to {owner}, so it links nothing")
    } else if story.is_some() {
        format!("nothing says which story's {id} this is, so it links nothing")
    } else {
        let documents = count(declaring.len(), "document");
        format!("{documents} declare {id}, so this mention links nothing")
    };
    // An example would be copied, and nothing here says which of them is the right one.
    let name = match story {
        Some(_) => "`Story` and the number of the story",
        None => "the path of the document",
    };
    let mut finding = Finding::in_file(Rule::AmbiguousMention, model, path, span, message)
        .subject("unqualified IDs")
        .note(format!("declared in {}", list(&declaring, 3)))
        .help(format!(
            "write {name} that is meant beside the ID, or once in the comment that opens the file"
        ));

    let mut explained = BTreeSet::new();
    for mention in mentions {
        if let Some(note) = explain(model, mention.why)
            && explained.insert(note.clone())
        {
            finding = finding.note(format!("{}: {note}", mention.id));
        }
    }

    let mut other_ids: BTreeSet<&str> = mentions.iter().map(|it| it.id.as_str()).collect();
    other_ids.remove(id.as_str());
    if !other_ids.is_empty() {
        finding = finding.note(format!(
            "the same goes for {} in this file",
            list(other_ids, 6)
        ));
    }
    finding
}

/// Why the mention's file, commit and package did not settle it, if they had anything to say.
fn explain(model: &Model, why: Unsettled) -> Option<String> {
    let note = match why {
        Unsettled::NoClue => return None,
        Unsettled::Disagreement => "its file, package and history do not point to the same spec",
        Unsettled::NoHistory => "the history that might tell which is meant is not in this clone",
        Unsettled::UnclearOrigin => "its line was rewritten or copied, so history cannot date it",
        Unsettled::OlderThanDocument => "the test had it before the document existed",
        Unsettled::WouldFail(doc) => {
            let path = model.document(doc).path();
            return Some(format!(
                "it seems to mean {path}, and a test that it would link there has failed"
            ));
        }
    };
    Some(note.to_owned())
}
