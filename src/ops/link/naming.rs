//! The one criterion, test, group or file that a user names, or an error that says what to write instead.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::Choice;
use crate::code::{Language, Outline, Test};
use crate::model::lookup::{prefer, unknown_name};
use crate::model::{Criterion, Model, group_ref_for, symbol_ref_for, tests_with_exact_name};
use crate::proof::FoundTest;
use crate::spec::{ExactName, split_symbol_ref};
use crate::text::pattern;
use crate::text::words::{collapse, list, nearest};

/// How a test is picked out in its file.
pub enum TestName {
    WholeFile,
    Line(u32),
    /// Its whole name or the end of that, with `::` after each group, and with or without quotes.
    Name(String),
}

/// The criterion that an ID, `DOC#ID` or `DOC:LINE` names. One that counts wins over closed ones.
pub fn criterion_named<'m>(model: &'m Model, name: &str) -> Result<Criterion<'m>> {
    let mut found = model.find_criteria(name);
    prefer(&mut found, |each| each.document().counts());
    let is_a_place = pattern!(":[0-9]+$").is_match(name);
    match found[..] {
        [only] => Ok(only),
        // Criteria that hold the same line are nested, and the last is the innermost.
        [first, .., last] if is_a_place && first.document().index == last.document().index => {
            Ok(last)
        }
        [] if is_a_place => bail!(
            "there is no criterion at {name}\nhelp: `roadmap suggest` gives each criterion's line"
        ),
        [] if !model.find_phases(name).is_empty() => {
            bail!(
                "{name} is a phase\nhelp: name one of its criteria; `roadmap show {name}` has them"
            )
        }
        [] => Err(unknown_name(model, name)),
        _ => {
            let places = found
                .iter()
                .map(|each| format!("{}:{}", each.document().path(), each.line()));
            bail!(
                "several criteria are called {name}\nhelp: choose one: {}",
                list(places, 6)
            )
        }
    }
}

/// The path in `path`, `path::name` or `path:line`, and the rest.
pub fn split_test_name(written: &str) -> Result<(String, TestName)> {
    if let Some((path, symbol)) = split_symbol_ref(written)
        && let Some(exact) = ExactName::read(&symbol)
    {
        if exact.names.is_empty() {
            return Ok((path, TestName::WholeFile));
        }
        return Ok((path, TestName::Name(symbol)));
    }
    if let Some((path, name)) = written.split_once("::") {
        return Ok((path.to_owned(), TestName::Name(name.to_owned())));
    }
    if let Some((path, line)) = written.rsplit_once(':')
        && let Ok(line) = line.parse()
    {
        return Ok((path.to_owned(), TestName::Line(line)));
    }
    if Language::of(written).is_some() {
        return Ok((written.to_owned(), TestName::WholeFile));
    }
    bail!(
        "`{written}` does not name a test\nhelp: write `path::name`, `path:line` or the path of a test file"
    )
}

/// One choice for the test that is named, or for each test of the group or file.
pub fn choices_named<'m>(
    criterion: Criterion<'m>,
    path: &str,
    name: &TestName,
) -> Result<Vec<Choice<'m>>> {
    let model = criterion.model;
    let outline = model.code.suite.judged_outline(path);
    if outline.tests.is_empty() {
        bail!(
            "no test was found in {path}\n\
             help: for a test that roadmap cannot read, write its command after \"Proven by\""
        );
    }
    let choose = |test: &Test, group: Option<&String>| Choice {
        criterion,
        found: FoundTest {
            path: path.to_owned(),
            test: test.clone(),
        },
        group: group.cloned(),
    };
    let whole_group = |names: &[String]| {
        let group = group_ref_for(&model.code, path, names);
        let tests = outline
            .tests
            .iter()
            .filter(|it| it.group_names().starts_with(names));
        tests.map(|test| choose(test, Some(&group))).collect()
    };
    let (found, described) = match name {
        TestName::WholeFile => return Ok(whole_group(&[])),
        TestName::Line(line) => (tests_at(&outline, *line), format!("at line {line}")),
        TestName::Name(name) => (tests_called(&outline, name), format!("called `{name}`")),
    };
    if found.is_empty() {
        let groups = groups_named(&outline, name);
        if let [names] = groups[..] {
            return Ok(whole_group(names));
        }
        if !groups.is_empty() {
            let groups = groups.iter().map(|it| group_ref_for(&model.code, path, it));
            bail!(
                "{path} has several groups {described}\nhelp: choose one: {}",
                list(groups, 6)
            );
        }
    }
    let symbol_ref = |test: &Test| symbol_ref_for(&model.code, path, test);
    match found[..] {
        [test] => Ok(vec![choose(test, None)]),
        [] => {
            let help = match nearest_test(&outline, name) {
                Some(test) => format!("did you mean {}?", symbol_ref(test)),
                None => format!("it has {}", list(outline.tests.iter().map(Test::name), 6)),
            };
            bail!("{path} has no test {described}\nhelp: {help}")
        }
        _ => bail!(
            "{path} has several tests {described}\nhelp: choose one: {}",
            list(found.into_iter().map(symbol_ref), 6)
        ),
    }
}

/// The tests around a line. Of a test and its subtest, only the subtest.
fn tests_at(outline: &Outline, line: u32) -> Vec<&Test> {
    let mut found: Vec<&Test> = outline.tests.iter().collect();
    found.retain(|test| test.lines.contains(line));
    let shortest = found.iter().map(|test| test.lines.count()).min();
    found.retain(|test| Some(test.lines.count()) == shortest);
    found
}

fn tests_called<'o>(outline: &'o Outline, name: &str) -> Vec<&'o Test> {
    if let Some(exact) = ExactName::read(name) {
        let mut found = tests_with_exact_name(outline, &exact);
        found.retain(|test| test.names.len() == exact.names.len());
        if !found.is_empty() {
            return found;
        }
    }
    let mut found: Vec<&Test> = outline.tests_near(name).collect();
    let ending = format!("::{name}");
    if found.iter().any(|test| test.name() == name) {
        found.retain(|test| test.name() == name);
    } else {
        found.retain(|test| test.name().ends_with(&ending));
    }
    found
}

/// The names of the classes and `describe` blocks that are called so, and have tests.
fn groups_named<'o>(outline: &'o Outline, name: &TestName) -> Vec<&'o [String]> {
    let TestName::Name(name) = name else {
        return Vec::new();
    };
    let name = ExactName::read(name).map_or_else(|| name.clone(), |it| it.names.join("::"));
    let mut groups = BTreeSet::new();
    for around in outline.tests.iter().map(Test::group_names) {
        groups.extend((1..=around.len()).map(|depth| &around[..depth]));
    }
    if let Some(&whole) = groups.iter().find(|it| collapse(&it.join("::")) == name) {
        return vec![whole];
    }
    let ending = format!("::{name}");
    groups.retain(|it| it.join("::").ends_with(&ending));
    groups.into_iter().collect()
}

fn nearest_test<'o>(outline: &'o Outline, name: &TestName) -> Option<&'o Test> {
    let mut tests = outline.tests.iter();
    match name {
        TestName::WholeFile => None,
        TestName::Line(line) => tests.min_by_key(|test| test.line.abs_diff(*line)),
        TestName::Name(name) => {
            let mut known: Vec<String> = outline.tests.iter().map(Test::name).collect();
            known.extend(outline.tests.iter().map(|test| test.own_name().to_owned()));
            let best = nearest(name, known.iter().map(String::as_str))?;
            tests.find(|test| test.name() == best || test.own_name() == best)
        }
    }
}
