//! The IDs, aliases and test names that can finish the word before the cursor.

use std::ops::Range;

use crate::code::Language;
use crate::config::Scope;
use crate::model::{Criterion, Model, Phase, symbol_ref_for};
use crate::text::{line_start, pattern};

/// The whole text, and what it names.
type Completion<'m> = (String, Completed<'m>);

pub enum Completed<'m> {
    Criterion(Criterion<'m>),
    Phase(Phase<'m>),
    Test,
}

/// What has been typed, and the ways to finish it.
pub fn complete<'m>(
    model: &'m Model,
    path: &str,
    offset: usize,
) -> (Range<usize>, Vec<Completion<'m>>) {
    let Ok(text) = model.snapshot.text(path) else {
        return Default::default();
    };
    let before = &text.as_str()[line_start(text.as_str(), offset)..offset];
    let is_prose = Scope::is_markdown(path) || path == model.config.path;
    if is_prose && let Some(symbol_ref) = pattern!(r"([\w./-]+)::[^`]*$").captures(before) {
        let span = offset - symbol_ref[0].len()..offset;
        return (span, tests_in(model, &symbol_ref[1]));
    }
    let word = pattern!(r"\w[\w.-]*$")
        .find(before)
        .map_or("", |it| it.as_str());
    let span = offset - word.len()..offset;
    // In code, the language's own names must not be crowded out.
    if !is_prose && !word.starts_with(char::is_uppercase) {
        return Default::default();
    }
    let typed = word.to_uppercase();
    let mut found = Vec::new();
    for criterion in model.criteria() {
        if let Some(id) = criterion.id()
            && id.to_uppercase().starts_with(&typed)
            && (criterion.document().counts() || criterion.document().path() == path)
        {
            found.push((id.to_owned(), Completed::Criterion(criterion)));
        }
    }
    if !is_prose {
        return (span, found);
    }
    for phase in model.phases() {
        let is_current = phase.document().counts() || phase.document().path() == path;
        if is_current && phase.alias().to_uppercase().starts_with(&typed) {
            found.push((phase.alias().to_owned(), Completed::Phase(phase)));
        }
    }
    if let Some(code) = pattern!(r"^[^`]*(?:`[^`]*`[^`]*)*`(\w{3,})$").captures(before) {
        found.extend(tests_starting_with(model, &code[1]));
    }
    (span, found)
}

/// The tests of the file that is named before `::`.
fn tests_in<'m>(model: &'m Model, file: &str) -> Vec<Completion<'m>> {
    let mut found = Vec::new();
    for path in model.snapshot.files.matching(file) {
        for test in &model.code.suite.outline(path).tests {
            // The path stays as it was typed, since a command may run in another folder.
            let symbol_ref = symbol_ref_for(&model.code, path, test);
            found.push((symbol_ref.replacen(path, file, 1), Completed::Test));
        }
    }
    found
}

/// The tests of any file whose own name begins with what follows an opening backtick.
fn tests_starting_with<'m>(model: &'m Model, typed: &str) -> Vec<Completion<'m>> {
    const MOST: usize = 200;
    let mut found = Vec::new();
    for path in model.snapshot.files.all() {
        if let Some(language) = Language::of(path)
            && let Ok(text) = model.snapshot.load(path)
            && text.as_str().contains(typed)
            && language.may_hold_tests(path, text.as_str())
        {
            for test in &model.code.suite.outline(path).tests {
                if test.own_name().starts_with(typed) {
                    found.push((symbol_ref_for(&model.code, path, test), Completed::Test));
                }
            }
        }
        if found.len() >= MOST {
            break;
        }
    }
    found
}
