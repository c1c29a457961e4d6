//! Links the tests and source that an offer names: by a test's name, a file, a pinned symbol or a citation.

use std::sync::Arc;

use super::offers::{OfferSite, OfferSource};
use super::sources::NamedTests;
use super::{CheckedPin, Citing, DocSpan, Evidence, Model, Offered, PinState, SourceLink, Via};
use crate::code::{self, Language, Shape};
use crate::proof::{Command, Emptiness, FoundTest, Selection};
use crate::repo::Memo;
use crate::spec::{Snippet, SymbolPin};
use crate::text::{Lines, pattern, words};
use crate::track::Verdict;

/// `TestSave.test_conflict` as its parts, if it could be the name of a test.
fn test_name(snippet: &Snippet) -> Option<Vec<&str>> {
    let name = snippet.code.split(['(', '[']).next()?;
    let parts: Vec<&str> = name
        .split(['.', ':', '#'])
        .filter(|part| !part.is_empty())
        .collect();
    let own = parts.last().filter(|_| {
        name.chars()
            .all(|c| words::is_word_char(c) || ".:#".contains(c))
    })?;
    (own.len() > 4
        && (name.to_lowercase().contains("test")
            || own.matches('_').count() >= 2
            || snippet.is_offered))
        .then_some(parts)
}

impl Model<'_> {
    pub(super) fn test_names(&self, sites: &[OfferSite]) -> Vec<String> {
        let snippets = sites
            .iter()
            .filter(|site| site.phase.is_none())
            .filter_map(|site| self.offer(site))
            .flat_map(|offer| &offer.snippets);
        let names: std::collections::BTreeSet<&str> = snippets
            .filter_map(|snippet| test_name(snippet)?.pop())
            .collect();
        names.into_iter().map(str::to_owned).collect()
    }

    pub(super) fn link_names(
        &self,
        site: &OfferSite,
        named_tests: &NamedTests,
        is_external: bool,
        evidence: &mut Evidence,
    ) {
        let Some(offer) = self.offer(site) else {
            return;
        };
        evidence.is_stated |= offer.is_stated || !offer.pins.is_empty() || !offer.files.is_empty();
        for parts in offer.snippets.iter().filter_map(test_name) {
            let same_name = parts
                .last()
                .and_then(|own| named_tests.get(*own))
                .into_iter()
                .flatten();
            let fitting: Vec<&FoundTest> = same_name
                .filter(|found| {
                    found
                        .test
                        .names
                        .iter()
                        .rev()
                        .zip(parts.iter().rev())
                        .all(|(name, part)| name == part)
                })
                .collect();
            if let [found] = fitting[..] {
                evidence.add_test(&found.path, &found.test, Via::Citation);
            }
        }
        for file in offer.files.iter().filter(|_| !is_external) {
            let spot = DocSpan {
                doc: site.spot.doc,
                span: file.span.clone(),
            };
            match self.snapshot.files.matching(&file.code)[..] {
                [path] if self.suite.outline(path).tests.is_empty() => {
                    evidence.sources.push(SourceLink {
                        path: path.to_owned(),
                        line: 1,
                        stub: None,
                    })
                }
                [path] => self
                    .suite
                    .outline(path)
                    .tests
                    .iter()
                    .for_each(|test| evidence.add_test(path, test, Via::Citation)),
                [] => {
                    let emptiness = Emptiness {
                        reason: format!("{} does not exist", file.code),
                        nearest: None,
                        missing_file: Some(file.code.clone()),
                    };
                    let command = Arc::new(Command {
                        text: file.code.clone(),
                        invocations: Vec::new(),
                    });
                    evidence.commands.push(Offered {
                        spot,
                        command,
                        selections: vec![Some(Arc::new(Selection::Empty(emptiness)))],
                        result: None,
                    });
                }
                _ => {}
            }
        }
        for pin in offer.pins.iter().filter(|_| !is_external) {
            let state = self.check_pin(pin, evidence);
            let checked = CheckedPin {
                spot: DocSpan {
                    doc: site.spot.doc,
                    span: pin.span.clone(),
                },
                name: format!("{}::{}", pin.path, pin.symbol),
                state,
            };
            evidence
                .pins
                .extend(matches!(site.source, OfferSource::Criterion(_)).then_some(checked));
        }
    }

    fn check_pin(&self, pin: &SymbolPin, evidence: &mut Evidence) -> PinState {
        let parts: Vec<&str> = pin
            .symbol
            .split(['.', ':', '#'])
            .filter(|part| !part.is_empty())
            .collect();
        let (files, own) = (
            self.snapshot.files.matching(&pin.path),
            parts.last().copied().unwrap_or_default(),
        );
        let line_in = |path: &str| {
            let (outline, text) = (
                self.suite.outline(path),
                self.snapshot.text(path).unwrap_or_default(),
            );
            let symbol = outline.symbols.iter().find(|symbol| {
                symbol.names.len() >= parts.len()
                    && symbol
                        .names
                        .iter()
                        .rev()
                        .zip(parts.iter().rev())
                        .all(|(name, part)| name == part)
            });
            let by_word = || {
                (Language::of(path).is_none() && code::has_word_in_code(path, text.as_str(), own))
                    .then(|| text.line_of(text.as_str().find(own).unwrap_or(0)))
            };
            symbol
                .map(|symbol| (symbol.line, symbol.shape))
                .or_else(|| by_word().map(|line| (line, Shape::Other)))
        };
        match files.iter().find_map(|path| Some((*path, line_in(path)?))) {
            Some((path, (line, _))) if !pin.must_exist => PinState::Forbidden {
                path: path.to_owned(),
                line,
            },
            Some((path, (line, shape))) => {
                let outline = self.suite.outline(path);
                let tests: Vec<_> = outline
                    .tests
                    .iter()
                    .filter(|test| test.names.windows(parts.len()).any(|names| names == parts))
                    .collect();
                tests
                    .iter()
                    .for_each(|test| evidence.add_test(path, test, Via::Citation));
                evidence
                    .sources
                    .extend(tests.is_empty().then(|| SourceLink {
                        path: path.to_owned(),
                        line,
                        stub: (shape == Shape::Stub).then(|| pin.symbol.clone()),
                    }));
                PinState::Holds
            }
            None if !pin.must_exist => PinState::Holds,
            None => {
                let outlines: Vec<_> = files.iter().map(|path| self.suite.outline(path)).collect();
                let symbols = || outlines.iter().flat_map(|outline| &outline.symbols);
                let may_inherit = parts.len() > 1
                    && symbols().any(|symbol| {
                        symbol.shape == Shape::Derived
                            && symbol
                                .names
                                .last()
                                .is_some_and(|name| name == parts[parts.len() - 2])
                    });
                // An attribute, a nested function or a macro's product is in the code and not in the outline.
                let is_set = |path: &&str| {
                    self.snapshot.text(path).is_ok_and(|text| pattern!(r"(?:self|this)\.([A-Za-z_][A-Za-z0-9_]*)\s*(?::[^=\n]*)?=[^=]|(?:def|fn|function) ([A-Za-z_][A-Za-z0-9_]*)").captures_iter(text.as_str()).any(|each| each.get(1).or(each.get(2).filter(|_| parts.len() == 1)).is_some_and(|name| name.as_str() == own)))
                };
                let nearest = words::nearest(
                    own,
                    symbols()
                        .filter_map(|symbol| symbol.names.last())
                        .map(String::as_str),
                )
                .map(str::to_owned);
                if may_inherit || files.iter().any(is_set) {
                    PinState::CannotTell
                } else {
                    PinState::Missing { nearest }
                }
            }
        }
    }

    pub(super) fn link_citations(
        &self,
        file: &Citing,
        site: &OfferSite,
        stub_files: &Memo<String, bool>,
        evidence: &mut Evidence,
    ) {
        let first = file
            .citations
            .partition_point(|citation| citation.span.start < site.spot.span.start);
        for (citation, tracked) in file
            .citations
            .iter()
            .zip(&file.tracked)
            .skip(first)
            .take_while(|(citation, _)| citation.span.start < site.spot.span.end)
        {
            let Some(tracked) = tracked else { continue };
            let as_written = || {
                if let [path] = self.snapshot.files.matching(&citation.file.path)[..] {
                    Some((path, None))
                } else {
                    None
                }
            };
            let place: Option<(&str, Option<Lines>)> = match (tracked.verdict, &tracked.now) {
                (Verdict::Fresh | Verdict::Moved | Verdict::Changed, Some(now)) => {
                    Some((&now.path, Some(now.lines)))
                }
                (Verdict::Suspect | Verdict::Unknown, _) => as_written(),
                _ => None,
            };
            let Some((path, lines)) = place else { continue };
            let text = self.snapshot.text(path).unwrap_or_default();
            let has_tests = Language::of(path)
                .is_some_and(|language| language.may_hold_tests(path, text.as_str()));
            let matters =
                has_tests || stub_files.get(path.to_owned(), || code::may_hold_stub(text.as_str()));
            let outline = if matters {
                self.suite.outline(path)
            } else {
                Arc::default()
            };
            // With the line in doubt, only the name beside it can say which test is meant.
            let is_cited = |test: &&code::Test| {
                lines.map_or(citation.name.as_deref() == Some(test.own_name()), |lines| {
                    test.lines.start <= lines.end && lines.start <= test.lines.end
                })
            };
            let tests: Vec<_> = outline.tests.iter().filter(is_cited).collect();
            tests
                .iter()
                .for_each(|test| evidence.add_test(path, test, Via::Citation));
            evidence.is_stated |= lines.is_none() && !outline.tests.is_empty();
            let function = lines.and_then(|lines| {
                outline.function_at(text.line_span(lines.start).end.saturating_sub(1))
            });
            let stub = function
                .filter(|function| function.shape == Shape::Stub)
                .map(|function| function.names.join("."));
            evidence
                .sources
                .extend(tests.is_empty().then(|| SourceLink {
                    path: path.to_owned(),
                    line: lines.unwrap_or(citation.lines).start,
                    stub,
                }));
        }
    }
}
