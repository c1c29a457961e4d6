//! Checks each `path::symbol` that an offer names, and links the tests or source that it names.

use super::names::{agree_from_the_end, parts_of};
use super::offers::{OfferSite, OfferSource};
use super::{CheckedSymbol, Evidence, SymbolState, Via};
use crate::code::{self, Language, Outline, Shape, Test};
use crate::model::{CodeIndex, DocSpan, SourceVia};
use crate::proof::{FoundTest, Suite};
use crate::spec::{ExactName, SymbolRef, quoted_symbol_ref, split_symbol_ref};
use crate::text::{pattern, words};

struct Definition<'c> {
    path: &'c str,
    line: u32,
    is_stub: bool,
}

pub(super) fn link(code: &CodeIndex, site: &OfferSite, evidence: &mut Evidence) {
    for symbol_ref in &site.offer.symbol_refs {
        let state = match ExactName::read(&symbol_ref.symbol) {
            _ if code.snapshot().submodule_with(&symbol_ref.path).is_some() => {
                SymbolState::CannotTell
            }
            Some(name) => check_exact(code, symbol_ref, &name, evidence),
            None => check(code, symbol_ref, evidence),
        };
        // Only the criterion itself can promise a name. A plan's names may be mere intentions.
        if let OfferSource::Criterion = site.source {
            evidence.symbol_refs.push(CheckedSymbol {
                spot: DocSpan::new(site.spot.doc, &symbol_ref.span),
                name: format!("{}::{}", symbol_ref.path, symbol_ref.symbol),
                state,
            });
        }
    }
}

/// The reference that names this test and no other, and that stops holding if the test goes.
pub fn symbol_ref_for(code: &CodeIndex, path: &str, test: &Test) -> String {
    let outline = code.suite.outline(path);
    let symbol = test.name();
    let plain = format!("{path}::{symbol}");
    let reads_back = split_symbol_ref(&plain) == Some((path.to_owned(), symbol));
    if reads_back && !path.contains('|') && needs_no_quotes(&outline, test) {
        return plain;
    }
    let namesakes = namesakes(&outline, &ExactName::new(&test.names, 1, 1));
    let earlier = namesakes
        .iter()
        .take_while(|other| other.span != test.span)
        .count();
    let name = ExactName::new(&test.names, earlier + 1, namesakes.len());
    quoted_symbol_ref(path, &name)
}

/// The reference that names every test in a group, or in the file if there are no `names`.
pub fn group_ref_for(code: &CodeIndex, path: &str, names: &[String]) -> String {
    let outline = code.suite.outline(path);
    let symbol = names.join("::");
    let plain = format!("{path}::{symbol}");
    let parts = parts_of(&symbol);
    let is_plain = split_symbol_ref(&plain).is_some_and(|(read, _)| read == path)
        && !path.contains('|')
        && names == parts
        && outline.symbols.iter().any(|each| each.names == names)
        && (outline.tests.iter()).all(|it| is_within(it, &parts) == it.names.starts_with(names));
    if is_plain {
        return plain;
    }
    quoted_symbol_ref(path, &ExactName::new(names, 1, 1))
}

fn needs_no_quotes(outline: &Outline, test: &Test) -> bool {
    let symbol = test.name();
    let parts = parts_of(&symbol);
    let is_defined = outline
        .symbols_called(test.own_name())
        .any(|each| each.names == test.names);
    // A plain name in a derived class could be inherited, so its loss would go unreported.
    let may_inherit = test.group_names().last().is_some_and(|group| {
        outline
            .symbols_called(group)
            .any(|each| each.shape == Shape::Derived && each.names == test.group_names())
    });
    test.names == parts && is_defined && tests_within(outline, &parts).len() == 1 && !may_inherit
}

fn tests_within<'o>(outline: &'o Outline, parts: &[&str]) -> Vec<&'o Test> {
    let near = parts
        .last()
        .into_iter()
        .flat_map(|own| outline.tests_near(own));
    near.filter(|test| is_within(test, parts)).collect()
}

/// Whether the parts name a test, or a group around it.
fn is_within(test: &Test, parts: &[&str]) -> bool {
    test.names.windows(parts.len()).any(|names| names == parts)
}

fn namesakes<'o>(outline: &'o Outline, name: &ExactName) -> Vec<&'o Test> {
    let near = name.names.last().map(|own| outline.tests_near(own));
    let near = near.into_iter().flatten();
    near.filter(|test| is_spelled(&test.names, name)).collect()
}

fn is_spelled(names: &[String], exact: &ExactName) -> bool {
    let names = names.iter().map(|name| words::collapse(name));
    names.eq(exact.names.iter().map(String::as_str))
}

fn tests_in_group<'o>(outline: &'o Outline, group: &ExactName) -> Vec<&'o Test> {
    let is_member = |test: &&Test| {
        let around = test.group_names().get(..group.names.len());
        around.is_some_and(|names| is_spelled(names, group))
    };
    outline.tests.iter().filter(is_member).collect()
}

/// The tests of a file that a quoted name means: those with that name, or else those in that group.
pub fn tests_with_exact_name<'o>(outline: &'o Outline, name: &ExactName) -> Vec<&'o Test> {
    let all = namesakes(outline, name);
    let Some(namesake) = name.namesake else {
        if all.is_empty() {
            return tests_in_group(outline, name);
        }
        return all;
    };
    // Once a namesake has come or gone, the number may mean another test.
    if namesake.total != all.len() || !(1..=all.len()).contains(&namesake.number) {
        return Vec::new();
    }
    vec![all[namesake.number - 1]]
}

/// The tests that `path::symbol` names in any version of the repository.
pub fn tests_referred_to(suite: &Suite, path: &str, symbol: &str) -> Vec<FoundTest> {
    let mut found = Vec::new();
    let parts = parts_of(symbol);
    for path in suite.snapshot.files.matching(path) {
        let outline = suite.outline(path);
        let tests = match ExactName::read(symbol) {
            Some(name) => tests_with_exact_name(&outline, &name),
            None => tests_within(&outline, &parts),
        };
        for test in tests {
            found.push(FoundTest {
                path: path.to_owned(),
                test: test.clone(),
            });
        }
    }
    found
}

fn check_exact(
    code: &CodeIndex,
    symbol_ref: &SymbolRef,
    name: &ExactName,
    evidence: &mut Evidence,
) -> SymbolState {
    let mut others = Vec::new();
    for path in code.snapshot().files.matching(&symbol_ref.path) {
        if Language::of(path).is_none() {
            return SymbolState::CannotTell;
        }
        let outline = code.suite.outline(path);
        let tests = tests_with_exact_name(&outline, name);
        let Some(first) = tests.first() else {
            others.extend(outline.tests.iter().map(Test::name));
            continue;
        };
        if !symbol_ref.must_exist {
            return SymbolState::Forbidden {
                path: path.to_owned(),
                line: first.line,
            };
        }
        for test in tests {
            evidence.add_test(path, test, Via::Citation);
        }
        return SymbolState::Holds;
    }
    if !symbol_ref.must_exist {
        return SymbolState::Holds;
    }
    let nearest = words::nearest(&name.names.join("::"), others.iter().map(String::as_str));
    SymbolState::Missing {
        nearest: nearest.map(str::to_owned),
    }
}

fn check(code: &CodeIndex, symbol_ref: &SymbolRef, evidence: &mut Evidence) -> SymbolState {
    let parts = parts_of(&symbol_ref.symbol);
    let files = code.snapshot().files.matching(&symbol_ref.path);
    let definition = files
        .iter()
        .find_map(|path| definition_in(code, path, &parts));
    match definition {
        Some(found) if symbol_ref.must_exist => {
            let outline = code.suite.outline(found.path);
            let tests = tests_within(&outline, &parts);
            for test in &tests {
                evidence.add_test(found.path, test, Via::Citation);
            }
            if tests.is_empty() {
                let stub = found.is_stub.then(|| symbol_ref.symbol.clone());
                evidence.add_source(found.path, found.line, stub, SourceVia::Name);
            }
            SymbolState::Holds
        }
        Some(found) => SymbolState::Forbidden {
            path: found.path.to_owned(),
            line: found.line,
        },
        None if !symbol_ref.must_exist => SymbolState::Holds,
        None if files.iter().any(|path| may_hold_unseen(code, path, &parts)) => {
            SymbolState::CannotTell
        }
        None => SymbolState::Missing {
            nearest: nearest_name(code, &files, &parts),
        },
    }
}

fn definition_in<'c>(code: &CodeIndex, path: &'c str, parts: &[&str]) -> Option<Definition<'c>> {
    let own = parts.last()?;
    for symbol in code.suite.outline(path).symbols_called(own) {
        if symbol.names.len() >= parts.len() && agree_from_the_end(&symbol.names, parts) {
            return Some(Definition {
                path,
                line: symbol.line,
                is_stub: symbol.shape == Shape::Stub,
            });
        }
    }
    if Language::of(path).is_some() {
        return None;
    }
    // With no grammar for the file, the name only has to stand outside its comments.
    let text = code.snapshot().text(path).ok()?;
    if !code::has_word_in_code(path, text.as_str(), own) {
        return None;
    }
    Some(Definition {
        path,
        line: text.line_of(text.as_str().find(own)?),
        is_stub: false,
    })
}

/// Whether a file may have the name although its outline lacks it: as an inherited member, an
/// attribute, a nested function or the product of a macro.
fn may_hold_unseen(code: &CodeIndex, path: &str, parts: &[&str]) -> bool {
    if let [.., owner, _] = parts {
        for symbol in &code.suite.outline(path).symbols {
            let is_owner = symbol.names.last().is_some_and(|name| name == owner);
            if is_owner && symbol.shape == Shape::Derived {
                return true;
            }
        }
    }
    let (Some(own), Ok(text)) = (parts.last(), code.snapshot().text(path)) else {
        return false;
    };
    if Language::of(path).is_some_and(Language::may_hide_definitions) {
        return code::has_word_in_code(path, text.as_str(), own);
    }
    let attribute = pattern!(r"(?:self|this)\.([A-Za-z_][A-Za-z0-9_]*)\s*(?::[^=\n]*)?=[^=]");
    let function = pattern!(r"(?:def|fn|function) ([A-Za-z_][A-Za-z0-9_]*)");
    let is_set_by =
        |form: &regex::Regex| form.captures_iter(text.as_str()).any(|it| it[1] == **own);
    is_set_by(attribute) || (parts.len() == 1 && is_set_by(function))
}

fn nearest_name(code: &CodeIndex, files: &[&str], parts: &[&str]) -> Option<String> {
    let outlines: Vec<_> = files.iter().map(|path| code.suite.outline(path)).collect();
    let symbols = outlines.iter().flat_map(|outline| &outline.symbols);
    let names = symbols
        .filter_map(|symbol| symbol.names.last())
        .map(String::as_str);
    words::nearest(parts.last()?, names).map(str::to_owned)
}
