//! The criteria and phases that a user names, or an error that suggests the nearest name.

use anyhow::{Error, Result, anyhow, bail};

use super::standing::in_scope;
use crate::model::{Criterion, Model, Phase};
use crate::repo::paths;
use crate::text::words::{list, nearest};

/// The criteria that the names mean, where a phase, document or folder stands for all of its own.
/// With no name, all the criteria that count.
pub fn criteria<'m>(model: &'m Model, names: &[String]) -> Result<Vec<Criterion<'m>>> {
    if names.is_empty() {
        return Ok(in_scope(model));
    }
    let mut all = Vec::new();
    for name in names {
        let mut found = model.find_criteria(name);
        if found.is_empty() {
            found.extend(
                model
                    .find_phases(name)
                    .into_iter()
                    .flat_map(Phase::criteria),
            );
        }
        if found.is_empty() {
            found = in_documents(model, name);
        }
        if found.is_empty() {
            return Err(unknown_name(model, name));
        }
        all.extend(found);
    }
    Ok(all)
}

/// The criteria of a document, or of the documents in a folder that are not closed.
fn in_documents<'m>(model: &'m Model, path: &str) -> Vec<Criterion<'m>> {
    let mut found = Vec::new();
    for criterion in model.criteria() {
        let document = criterion.document();
        let is_under = paths::is_within(document.path(), path) && !document.is_closed();
        if is_under || document.path() == path {
            found.push(criterion);
        }
    }
    found
}

/// The one phase that a name means. One that counts wins over closed ones.
pub fn one_phase<'m>(model: &'m Model, name: &str) -> Result<Phase<'m>> {
    let mut found = model.find_phases(name);
    found.retain(|phase| phase.document().is_asked_about());
    prefer(&mut found, |phase| phase.document().counts());
    match found[..] {
        [phase] => Ok(phase),
        [] => Err(unknown_name(model, name)),
        _ => {
            let choices = found
                .iter()
                .map(|phase| format!("{}#{name}", phase.document().path()));
            bail!(
                "several roadmaps have a phase {name}\nhelp: choose one: {}",
                list(choices, 6)
            )
        }
    }
}

pub fn unknown_name(model: &Model, name: &str) -> Error {
    let ids = model.criteria().filter_map(Criterion::id);
    let known = ids.chain(model.phases().map(Phase::alias));
    let without_document = name.rsplit_once('#').map_or(name, |(_, own)| own);
    let help = match nearest(without_document, known) {
        Some(other) => format!("did you mean {other}?"),
        None => "`roadmap status --all` lists the phases".to_owned(),
    };
    anyhow!("there is no criterion or phase `{name}`\nhelp: {help}")
}

/// Keeps only the preferred ones, if there are any. A live one wins over closed ones in this way.
pub fn prefer<T>(found: &mut Vec<T>, is_preferred: impl Fn(&T) -> bool) {
    if found.iter().any(&is_preferred) {
        found.retain(is_preferred);
    }
}
