//! Writes a proof anew for tests that moved, and tries the result before it is offered.

use std::collections::BTreeMap;

use super::{Move, Naming, is_in, tests_in_changed_files};
use crate::model::links::tests_referred_to;
use crate::model::{Doc, Model};
use crate::proof::{Command, FoundTest, Selection, Suite};
use crate::repo::paths;
use crate::spec::{Snippet, split_symbol_ref};
use crate::text::pattern;
use crate::text::words::{self, has_word};

/// The proof with each old path and name replaced, or `None` if one would need two replacements.
pub(super) fn respell(written: &str, moves: &[Move]) -> Option<String> {
    let mut replacements: BTreeMap<&str, String> = BTreeMap::new();
    for Move { old, new } in moves {
        let mut pairs = Vec::new();
        for word in pattern!(r"[\w./-]+").find_iter(written) {
            if let Some(path) = new_path(word.as_str(), &old.path, &new.path) {
                pairs.push((word.as_str(), path));
            }
        }
        let old_names = old.test.names.iter().rev();
        for (old_name, new_name) in old_names.zip(new.test.names.iter().rev()) {
            if has_word(written, old_name) {
                pairs.push((old_name, new_name.clone()));
            }
        }
        for (from, to) in pairs {
            if *replacements.entry(from).or_insert(to.clone()) != to {
                return None;
            }
        }
    }

    let mut places = Vec::new();
    for (from, to) in &replacements {
        // Such a sign could end the code span or the table's cell, or mean something to a shell.
        if from != to && to.contains(['`', '|', '"', '\'', '$', '\\', '\n']) {
            return None;
        }
        for at in words::offsets(written, from) {
            places.push((at..at + from.len(), to));
        }
    }
    // A test may be named like its file, whose path then comes first.
    places.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    let mut respelled = String::new();
    let mut done = 0;
    for (span, to) in places {
        if span.start >= done {
            respelled += &written[done..span.start];
            respelled += to;
            done = span.end;
        }
    }
    Some(respelled + &written[done..])
}

/// What a word becomes if it is the old file or its folder, as seen from where the command runs.
fn new_path(word: &str, old: &str, new: &str) -> Option<String> {
    let plain = word.trim_start_matches("./").trim_end_matches('/');
    if plain.is_empty() || !word.contains(['/', '.']) {
        return None;
    }
    for (old, new) in [(old, new), (paths::folder(old), paths::folder(new))] {
        if paths::ends_with(old, plain) {
            let base = &old[..old.len() - plain.len()];
            return Some(word.replacen(plain, new.strip_prefix(base).unwrap_or(new), 1));
        }
    }
    None
}

/// The tests that a command selects, unless some part of it selects none.
pub(super) fn selected(suite: &Suite, command: &Command) -> Option<Vec<FoundTest>> {
    let mut tests = Vec::new();
    for invocation in &command.invocations {
        match suite.select(invocation) {
            Some(Selection::Tests { found, idle }) if idle.is_empty() => tests.extend(found),
            Some(Selection::Tests { .. } | Selection::Empty(_)) => return None,
            Some(Selection::Everything | Selection::Unknown(_)) | None => {}
        }
    }
    Some(tests)
}

/// Whether the new spelling names every moved test, and takes in none that the old one passed over.
pub(super) fn holds(
    model: &Model,
    document: Doc,
    naming: Naming,
    respelled: &str,
    moves: &[Move],
    then: &Suite,
) -> bool {
    let today = &model.code.suite;
    let code = respelled.trim_matches('`').trim();
    let (before, after) = match naming {
        Naming::Command(offered) => {
            let snippet = Snippet {
                code: code.to_owned(),
                span: offered.spot.span.clone(),
                is_offered: true,
            };
            let allowed = &model.config.settings.allow;
            let Ok(Some(mut command)) =
                Command::read(&snippet, document.path(), &model.snapshot, allowed)
            else {
                return false;
            };
            command.follow_document(document.path(), today);
            (selected(then, &offered.command), selected(today, &command))
        }
        Naming::Symbol(_) => {
            let symbol_ref = split_symbol_ref(code);
            (
                None,
                symbol_ref.map(|(path, symbol)| tests_referred_to(today, &path, &symbol)),
            )
        }
        // A name links only a test that no other shares it with.
        Naming::Name(snippet) => {
            let mut namesakes = tests_in_changed_files(today, then, code);
            namesakes.retain(|found| found.test.own_name() == code);
            return code != snippet.code && namesakes.len() == 1;
        }
    };
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    let is_among = |tests: &[FoundTest], one: &FoundTest| {
        let mut tests = tests.iter();
        tests.any(|it| it.path == one.path && it.test.names == one.test.names)
    };
    moves.iter().all(|moved| is_among(&after, &moved.new))
        && after
            .iter()
            .all(|it| is_among(&before, it) || !is_in(then, it))
}
