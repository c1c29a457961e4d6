//! Ranks the definitions outside test code for a criterion: by its words, by what its best tests
//! use, and by the files that those tests are named after.
//!
//! Parsing is the cost, so files are ranked first, and only the best are parsed.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::build_output::written_by_hand;
use super::corpus::{by_subject, comments, subject_of};
use super::index::{self, Bag, Index};
use super::neighbourhood;
use super::terms::Reader;
use crate::code::{Outline, Shape};
use crate::model::{Model, Source, SourceVia};
use crate::repo::Memo;
use crate::suggest::{Candidate, Confidence};
use crate::text::Text;

const BEST_FILES: usize = 3;
const BEST_TESTS: usize = 3;
/// How much each of the other signals counts, beside the words.
const BONUS: f32 = 0.5;

#[derive(Serialize, Deserialize)]
struct Definition {
    name: String,
    line: u32,
    /// The words of its own name.
    own_name: Bag,
    /// The words of its names, its comment and its code.
    words: Bag,
}

pub struct Definitions<'m> {
    model: &'m Model,
    /// Sorted, as are the entries of `files_by_word`.
    paths: Vec<&'m str>,
    files_by_word: Index,
    files_by_subject: FxHashMap<String, Vec<usize>>,
    parsed: Memo<usize, Arc<Vec<Definition>>>,
}

impl<'m> Definitions<'m> {
    pub fn read(model: &'m Model) -> Self {
        let mut paths = written_by_hand(model);
        paths.retain(|path| model.is_product_code(path));
        let words: Vec<Bag> = paths
            .par_iter()
            .map(|path| words_of_file(model, path))
            .collect();
        Self {
            model,
            files_by_word: Index::new(words.iter()),
            files_by_subject: by_subject(paths.iter().copied()),
            paths,
            parsed: Memo::default(),
        }
    }

    /// At most `limit` definitions for the words of a criterion in `document`, the best first.
    pub fn rank(
        &self,
        document: &str,
        words: &Bag,
        tests: &[Candidate],
        limit: usize,
    ) -> Vec<Source> {
        let mut tests: Vec<&Candidate> = tests.iter().take(BEST_TESTS).collect();
        tests.retain(|test| test.confidence != Confidence::Unlikely);
        let used: Vec<Source> = (tests.iter())
            .flat_map(|it| self.model.used_by_test(&it.path, &it.test))
            .collect();
        let near = neighbourhood::around(document, &self.paths, |it| it, |it| it.len());
        let file_scores = self.files_by_word.search_within(words, &near);
        let score_of = |file| {
            if near.contains(&file) {
                file_scores[file - near.start]
            } else {
                0.0
            }
        };
        let namesakes: Vec<usize> = (tests.iter())
            .filter_map(|test| self.named_after(&test.path, score_of))
            .collect();

        let best = index::best_places(&file_scores, BEST_FILES).into_iter();
        let mut files = Vec::from_iter(best.map(|place| near.start + place));
        files.retain(|&file| score_of(file) > 0.0);
        files.extend(&namesakes);
        files.extend(used.iter().filter_map(|it| self.file_at(&it.path)));
        files.sort_unstable();
        files.dedup();
        let parsed: Vec<_> = files.iter().map(|&file| self.in_file(file)).collect();
        let mut all: Vec<(usize, &Definition)> = Vec::new();
        for (&file, definitions) in files.iter().zip(&parsed) {
            all.extend(definitions.iter().map(|definition| (file, definition)));
        }

        let uses = |file: usize, definition: &Definition| {
            let is_it = |it: &&Source| it.line == definition.line && it.path == self.paths[file];
            used.iter().filter(is_it).count()
        };
        let share_of_tests = |count: usize| count as f32 / tests.len().max(1) as f32;
        let index = &self.files_by_word;
        let bags: Vec<&Bag> = all.iter().map(|(_, it)| &it.words).collect();
        let mut scores = index.search_among(words, &bags);
        for (score, &(file, definition)) in scores.iter_mut().zip(&all) {
            let used = share_of_tests(uses(file, definition));
            if used == 0.0 && *score == 0.0 {
                continue;
            }
            let tested = share_of_tests(namesakes.iter().filter(|&&it| it == file).count());
            let named = index.share(&definition.own_name, words);
            // One word of many is chance, unless it is most of the name or the file is under test.
            let least_shared = if named >= 0.5 || tested > 0.0 { 1 } else { 2 };
            if used == 0.0 && words.shared_with(&definition.words) < least_shared {
                *score = 0.0;
            } else {
                *score += BONUS * (used + tested + named);
            }
        }
        let mut sources = Vec::new();
        for place in index::best_places(&scores, limit) {
            let (file, definition) = all[place];
            if scores[place] > 0.0 {
                sources.push(Source {
                    path: self.paths[file].to_owned(),
                    line: definition.line,
                    name: Some(definition.name.clone()),
                    via: if uses(file, definition) > 0 {
                        SourceVia::Test
                    } else {
                        SourceVia::Words
                    },
                });
            }
        }
        sources
    }

    fn file_at(&self, path: &str) -> Option<usize> {
        self.paths.binary_search(&path).ok()
    }

    /// The file that holds a test, or else the best of those that its file is named after.
    fn named_after(&self, test_path: &str, score_of: impl Fn(usize) -> f32) -> Option<usize> {
        self.file_at(test_path).or_else(|| {
            let namesakes = self.files_by_subject.get(&subject_of(test_path))?;
            namesakes
                .iter()
                .copied()
                .max_by(|&a, &b| score_of(a).total_cmp(&score_of(b)))
        })
    }

    fn in_file(&self, file: usize) -> Arc<Vec<Definition>> {
        let (model, path) = (self.model, self.paths[file]);
        self.parsed.get(file, || {
            let definitions = model.snapshot.derive(path, "definitions", |bytes| {
                let text = Text::from_bytes(bytes).unwrap_or_default();
                let outline = model.code.suite.outline(path);
                Reader::shared(|reader| index_definitions(text.as_str(), &outline, reader))
            });
            Arc::new(definitions.unwrap_or_default())
        })
    }
}

/// Empty for a file that cannot be read, which `check` reports.
fn words_of_file(model: &Model, path: &str) -> Bag {
    let words = model.snapshot.derive(path, "words", |bytes| {
        let text = Text::from_bytes(bytes).unwrap_or_default();
        Reader::shared(|reader| {
            let mut terms = reader.terms(text.as_str());
            terms.extend(reader.terms(path));
            Bag::counting(terms)
        })
    });
    words.unwrap_or_default()
}

fn index_definitions(source: &str, outline: &Outline, reader: &mut Reader) -> Vec<Definition> {
    let mut symbols: Vec<_> = outline.symbols.iter().collect();
    symbols.sort_by_key(|symbol| symbol.span.start);
    let mut definitions: Vec<Definition> = Vec::new();
    let mut previous_end = 0;
    for (place, symbol) in symbols.iter().enumerate() {
        // The words of a type's members are theirs, or it would outrank them all.
        let mut end = symbol.span.end;
        if symbol.shape != Shape::Function
            && let Some(next) = symbols.get(place + 1)
        {
            end = end.min(next.span.start);
        }
        let above = source
            .get(previous_end..symbol.span.start)
            .unwrap_or_default();
        previous_end = end.max(previous_end);
        let Some(own_name) = symbol.names.last() else {
            continue;
        };
        if outline.is_test_code(symbol) {
            continue;
        }
        let name = symbol.names.join(".");
        let mut terms = reader.terms(&name).repeat(2);
        terms.extend(reader.terms(&comments(above).join("\n")));
        terms.extend(reader.terms(source.get(symbol.span.start..end).unwrap_or_default()));
        definitions.push(Definition {
            name,
            line: symbol.line,
            own_name: Bag::distinct(reader.terms(own_name)),
            words: Bag::counting(terms),
        });
    }
    definitions
}
