//! What a document offers and cannot mean: the wrong guesses of research, and the namesakes of
//! another repository's tests.

use super::{Evidence, Inputs, SymbolState, Via};
use crate::code::Language;
use crate::model::structure::Catalog;
use crate::model::{CriterionId, DocSpan};
use crate::proof::Selection;
use crate::repo::{Snapshot, paths};
use crate::text::pattern;

/// Research is written before the work, so the paths and names in it are guesses. This drops the
/// wrong ones, from a criterion that has sound tests without them.
pub fn drop_wrong(catalog: &Catalog, criterion: CriterionId, evidence: &mut Evidence) {
    if evidence.sound_tests().next().is_none() {
        return;
    }
    let is_guess = |spot: &DocSpan| {
        spot.doc != catalog.criteria[criterion].doc
            && pattern!(r"(?i-u)(^|[-_./])research([-_./]|$)")
                .is_match(paths::name(catalog.path(spot.doc)))
    };
    evidence.commands.retain(|offered| {
        let mut runs = offered.test_runs();
        !(runs.any(|it| matches!(it, Selection::Empty(_))) && is_guess(&offered.spot))
    });
    evidence
        .symbol_refs
        .retain(|it| !(matches!(it.state, SymbolState::Missing { .. }) && is_guess(&it.spot)));
    evidence.gaps.retain(|gap| !is_guess(&gap.spot));
}

/// A criterion about a file that this repository never had is proven somewhere else. This unlinks
/// the tests that only a command for their whole file brought in, since they would make it pass.
pub(super) fn unlink_namesakes(inputs: &Inputs, criterion: CriterionId, evidence: &mut Evidence) {
    if evidence.tests.is_empty() {
        return;
    }
    let text = &inputs.structure.catalog.written(criterion).text;
    let Some((subject, _)) = text.strip_prefix('`').and_then(|it| it.split_once('`')) else {
        return;
    };
    let snapshot = inputs.code.snapshot();
    if Language::of(subject).is_none()
        || !snapshot.files.matching(subject).is_empty()
        || !pattern!(r"^[\w.-]+(?:/[\w.-]+)+$").is_match(subject)
        || !was_never_committed(snapshot, subject, |path| paths::ends_with(path, subject))
    {
        return;
    }
    let commands = &evidence.commands;
    evidence.tests.retain(|linked| {
        let name = linked.test.own_name();
        linked.via.iter().any(|via| *via != Via::Command)
            || commands.iter().any(|it| it.command.text.contains(name))
    });
    if evidence.tests.is_empty() {
        evidence.absent_subject = Some(subject.to_owned());
    }
}

/// `is_the_file` is asked of the paths that have the name of `file`. This is false wherever history cannot tell.
pub fn was_never_committed(
    snapshot: &Snapshot,
    file: &str,
    is_the_file: impl Fn(&str) -> bool,
) -> bool {
    let (Some(history), Some(tip)) = (snapshot.history(), snapshot.tip()) else {
        return false;
    };
    history.ever_had(tip, paths::name(file), is_the_file) == Ok(false)
}
