//! Gives a criterion another ID wherever it is named, or says why that cannot be done safely.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::mentions::{self, Named};
use super::{Subject, subject_at};
use crate::config::Config;
use crate::edit::batch::Batch;
use crate::edit::rewrite::Rewrite;
use crate::model::{Criterion, Model, Problem};
use crate::spec::ids;
use crate::text::{Edit, Text, line_end, words};

/// The criterion at a place, with its ID and the text that stands for it there.
pub fn renamable<'m>(
    model: &'m Model,
    path: &str,
    offset: usize,
) -> Result<(Criterion<'m>, &'m str, Range<usize>)> {
    let Some((span, Subject::Criteria(criteria))) = subject_at(model, path, offset) else {
        bail!("only the ID of a criterion can be renamed");
    };
    let [criterion] = criteria[..] else {
        let labels = words::list(criteria.iter().map(|it| it.unique_label()), 4);
        bail!("this may mean {labels}; start from the criterion itself");
    };
    let Some(id) = criterion.id() else {
        bail!("this criterion has no ID; give it one with `roadmap ids`");
    };
    let source = criterion.document().text().as_str();
    if source.get(criterion.written().lead.clone()) != Some(id) {
        let document = criterion.document().path();
        bail!(
            "{id} is not written out in {document}: it comes from the criterion's place or title"
        );
    }
    Ok((criterion, id, span))
}

pub fn rename(model: &Model, path: &str, offset: usize, new: &str) -> Result<Vec<Rewrite>> {
    let (criterion, old, _) = renamable(model, path, offset)?;
    let new = new.trim();
    if new == old {
        return Ok(Vec::new());
    }
    check_name(model, old, new)?;

    let mut by_file: BTreeMap<String, Vec<Named>> = BTreeMap::new();
    for named in mentions::of(criterion) {
        by_file.entry(named.path.clone()).or_default().push(named);
    }
    let mut rewrites = Vec::new();
    for (path, all_named) in by_file {
        let Ok(text) = model.snapshot.text(&path) else {
            bail!("{path} mentions {old}, and cannot be read");
        };
        let mut edits = Vec::new();
        for named in &all_named {
            edits.push(edit(model, &text, named, old, new)?);
        }
        edits.sort_by_key(|edit| edit.span.start);
        edits.dedup_by_key(|edit| edit.span.start);
        rewrites.push(Rewrite { path, text, edits });
    }

    if let Some((path, holder)) = Batch::new(&model.snapshot, &rewrites)
        .held
        .first_key_value()
    {
        bail!("{path} must stay as it is, because {holder} holds its SHA-256");
    }
    read_back(criterion, new, &rewrites)?;
    Ok(rewrites)
}

fn check_name(model: &Model, old: &str, new: &str) -> Result<()> {
    if ids::leading_any(new, 0..new.len()).is_none_or(|read| read.id != new) {
        bail!("`{new}` is not an ID; write capitals, hyphens and a final number, as in {old}");
    }
    if let Some(other) = model.with_id(new).first() {
        bail!(
            "{new} is taken, at {}:{}",
            other.document().path(),
            other.line()
        );
    }
    for problem in model.problems() {
        let path = match problem {
            Problem::OrphanMention { id, path, .. } if id == new => path,
            Problem::UnknownId { id, spot, .. } if id == new => model.document(spot.doc).path(),
            _ => continue,
        };
        bail!("{path} already mentions {new}, and would be linked by accident; correct it first");
    }
    Ok(())
}

fn edit(model: &Model, text: &Text, named: &Named, old: &str, new: &str) -> Result<Edit> {
    let source = text.as_str();
    let mention = &named.mention;
    let start = mention.span.start;
    let place = format!("{}:{}", named.path, text.line_of(start));
    if named.criteria.len() > 1 {
        let labels = words::list(named.criteria.iter().map(|it| it.unique_label()), 4);
        bail!("{place} is ambiguous: it may mean {labels}; write which, as `DOC#{old}`");
    }
    let written = &source[mention.span.clone()];
    // What follows the old ID is the letter of a clause, as in `AC-2b`.
    let renamed = mention.id.replacen(old, new, 1);
    let grammar = &model.code.grammar;
    let mut list = grammar
        .mentions(source, start..line_end(source, start))
        .found;
    list.retain(|each| each.span.start == start);
    let end = list.iter().map(|each| each.span.end).max().unwrap_or(start);
    let whole = &source[start..end];
    if whole == mention.id && mention.id.starts_with(old) {
        return Ok(Edit {
            span: start..end,
            replacement: renamed,
        });
    }
    if list.is_empty() && written.chars().all(words::is_word_char) {
        bail!(
            "{place} spells {old} in the name `{written}`, which commands and results may use; \
             rename that first, and mention the ID in a comment"
        );
    }
    let stem = old.rsplit_once('-').map(|(stem, _)| stem);
    let is_list = list.len() > 1
        && list
            .iter()
            .all(|each| each.id.rsplit_once('-').map(|(stem, _)| stem) == stem);
    let has_whole_markup = whole.matches('`').count().is_multiple_of(2) && !whole.contains('*');
    if !is_list || !has_whole_markup {
        bail!("{place} has `{written}`, where {old} is not written out; write it in full first");
    }
    let mut listed = Vec::new();
    for each in list {
        if each.id == mention.id {
            listed.push(renamed.clone());
        } else if !each.is_implied || !model.with_id(&each.id).is_empty() {
            // A gap inside the range is left out, or it could become the end of one.
            listed.push(each.id);
        }
    }
    // In YAML a comma may end the value.
    let separator = if named.path == model.config.path {
        " and "
    } else {
        ", "
    };
    Ok(Edit {
        span: start..end,
        replacement: with_ranges(&listed, separator),
    })
}

/// Analyses the edited files, and refuses unless the ID is all that has changed.
fn read_back(criterion: Criterion, new: &str, rewrites: &[Rewrite]) -> Result<()> {
    let model = criterion.model;
    let read_back = crate::ops::read_edits(model, rewrites)?;
    let path = criterion.document().path();
    let [_, criteria] = read_back.criteria(path);
    if !criteria.iter().any(|it| it.id.as_deref() == Some(new)) {
        bail!(
            "{new} would not be read as an ID in {path}; keep the prefix {}",
            ids::prefix_of(&criterion.label()),
        );
    }
    let snapshot = Arc::new(read_back.accept()?);
    let mut config = Arc::clone(&model.config);
    if let Some(rewrite) = rewrites.iter().find(|it| it.path == config.path) {
        let edited = rewrite.edited().unwrap_or_default();
        config = Arc::new(Config::parse(&rewrite.path, edited)?);
    }
    let after = Model::build(snapshot, config, None, model.request.clone())?;
    for (was, is) in model.criteria().zip(after.criteria()) {
        if ties(was) != ties(is) {
            bail!(
                "the name {new} would change what is linked to {}; a range or a test's name may \
                 already include it, or a mention may depend on the old name",
                was.unique_label()
            );
        }
    }
    Ok(())
}

/// How many things of each kind are tied to a criterion.
fn ties(criterion: Criterion) -> [usize; 7] {
    let evidence = criterion.evidence();
    [
        evidence.tests.len(),
        evidence.mentions.len(),
        evidence.commands.len(),
        criterion.plan_items().len(),
        criterion.rests_on().len(),
        usize::from(criterion.waiver().is_some()),
        usize::from(criterion.phase().is_some()),
    ]
}

/// `AC-1..3, AC-7` for `AC-1`, `AC-2`, `AC-3` and `AC-7`.
fn with_ranges(ids: &[String], separator: &str) -> String {
    let mut parts = Vec::new();
    for run in ids.chunk_by(|id, next| successor(id).as_ref() == Some(next)) {
        if let [first, _, .., last] = run
            && let Some((_, number)) = last.rsplit_once('-')
        {
            parts.push(format!("{first}..{number}"));
        } else {
            parts.extend_from_slice(run);
        }
    }
    parts.join(separator)
}

fn successor(id: &str) -> Option<String> {
    let (stem, digits) = id.rsplit_once('-')?;
    let next = digits.parse::<u64>().ok()?.checked_add(1)?;
    Some(format!("{stem}-{next:0width$}", width = digits.len()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_three_or_more_numbers_in_a_row_make_a_range() {
        for (ids, written) in [
            ("AC-1 AC-2 AC-3 AC-7", "AC-1..3, AC-7"),
            ("AC-1 AC-2", "AC-1, AC-2"),
            ("AC-008 AC-009 AC-010", "AC-008..010"),
            ("AC-A-1 AC-B-2 AC-A-3", "AC-A-1, AC-B-2, AC-A-3"),
            ("AC-1 AC-2a AC-3", "AC-1, AC-2a, AC-3"),
        ] {
            let ids: Vec<String> = ids.split(' ').map(str::to_owned).collect();
            assert_eq!(super::with_ranges(&ids, ", "), written);
        }
    }
}
