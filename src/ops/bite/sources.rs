//! The source files that can be mutated, and the definitions that a criterion's code leads to.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::test_code::TestCode;
use crate::code::imports::usages;
use crate::code::mutate::{self, Definition, Mutant, Operator};
use crate::model::{Criterion, Model, Source, SourceVia};
use crate::proof::bite::Changes;
use crate::repo::{Memo, paths};
use crate::suggest::{Reader, Term};
use crate::text::{Edit, Text, apply_edits, indent_of, pattern};

/// How many calls are followed.
const MOST_STEPS: u32 = 4;
/// A name that more files define, such as `get`, says nothing of which is meant.
const MOST_DECLARERS: usize = 3;
/// How far into a long statement its words are read.
const MOST_LINES: u32 = 4;

pub struct SourceFiles<'m> {
    model: &'m Model,
    read: Memo<String, Option<Arc<SourceFile>>>,
}

pub struct SourceFile {
    pub path: String,
    pub text: Arc<Text>,
    pub definitions: Vec<Definition>,
    pub sites: Vec<Site>,
    /// The words of its name, such as "parser".
    pub name_terms: Vec<Term>,
    /// The words of each line.
    terms: Vec<Vec<Term>>,
}

/// A possible mutation, with what ranks it.
pub struct Site {
    pub mutant: Mutant,
    /// The places in [`SourceFile::definitions`] of those around it.
    pub within: Vec<usize>,
    /// Whether it is a constant or a default, which is executed by loading the file, if at all.
    pub is_setting: bool,
    /// The words of the names of the definitions around it.
    pub name_terms: Vec<Term>,
}

/// A file, and a place among its definitions.
pub type DefinitionId = (String, usize);
/// Definitions, each with the number of calls that lead to it.
pub type Steps = BTreeMap<DefinitionId, u32>;

/// The definitions that a criterion's words name.
pub struct Named {
    pub definitions: Vec<DefinitionId>,
    /// Whether it also names one that cannot be mutated.
    pub is_partial: bool,
    /// Whether every name may mean something else, as `status` may mean a field.
    pub is_guess: bool,
}

impl SourceFile {
    fn read(model: &Model, path: &str) -> Option<Self> {
        if !mutate::can_mutate(path) || !model.is_product_code(path) {
            return None;
        }
        let text = model.snapshot.text(path).ok()?;
        let definitions = mutate::definitions(path, text.as_str());
        let outline = model.code.suite.outline(path);
        let mut reader = Reader::default();
        let mut sites = Vec::new();
        for mutant in mutate::mutants(path, text.as_str(), |_| true) {
            let at = mutant.span.start;
            if outline.tests.iter().any(|test| test.span.contains(&at)) {
                continue;
            }
            let mut within: Vec<usize> = (0..definitions.len()).collect();
            within.retain(|&index| definitions[index].lines.contains(mutant.line));
            let names = within.iter().map(|&index| &definitions[index]);
            sites.push(Site {
                is_setting: mutant.operator == Operator::Default
                    || !names.clone().any(|it| it.body.is_some()),
                name_terms: names.flat_map(|it| reader.terms(&it.name)).collect(),
                within,
                mutant,
            });
        }
        Some(Self {
            path: path.to_owned(),
            name_terms: reader.terms(paths::stem(path)),
            terms: text.as_str().lines().map(|it| reader.terms(it)).collect(),
            text,
            definitions,
            sites,
        })
    }

    pub fn terms_of(&self, line: u32) -> &[Term] {
        self.terms.get(line as usize - 1).map_or(&[], Vec::as_slice)
    }

    pub fn is_comment(&self, line: u32) -> bool {
        let code = self.text.line(line).trim_start();
        ["#", "//", "/*", "*"].iter().any(|it| code.starts_with(it))
    }

    /// The lines that a mutation changes. Of a long statement, the first few say what it does.
    pub fn own_lines(&self, site: &Site) -> RangeInclusive<u32> {
        let Mutant { line, span, .. } = &site.mutant;
        match site.mutant.operator {
            Operator::MoveGuard => *line..=*line,
            _ => *line..=self.text.line_of(span.end).clamp(*line, line + MOST_LINES),
        }
    }

    /// The lines that say what a mutated line is for: the heads of the blocks around it up to its
    /// definition, the comments that lead to each, and the start of that definition.
    pub fn explaining_lines(&self, site: &Site) -> Vec<u32> {
        let definition = site.within.last().map(|&it| self.definitions[it].lines);
        let top = definition.map_or(site.mutant.statement_line, |it| it.start);
        let mut lines = Vec::new();
        let mut indent = indent_of(self.text.line(site.mutant.line));
        let mut is_same_paragraph = true;
        for line in (1..site.mutant.line).rev() {
            let code = self.text.line(line);
            if line < top && !self.is_comment(line) {
                break;
            } else if code.trim().is_empty() {
                is_same_paragraph = false;
            } else if self.is_comment(line) {
                lines.extend((is_same_paragraph && indent_of(code) <= indent).then_some(line));
            } else if indent_of(code) < indent {
                (indent, is_same_paragraph) = (indent_of(code), true);
                lines.push(line);
            }
        }
        // Python says it below the head.
        let body = site
            .within
            .last()
            .and_then(|&it| self.definitions[it].body.as_ref());
        if let Some(first) = body.map(|it| it.line)
            && self.text.line(first).trim_start().starts_with("\"\"\"")
        {
            lines.extend([first, first + 1]);
        }
        lines
    }

    /// `None` if the file cannot be edited in its encoding.
    pub fn edited(&self, model: &Model, edit: Edit) -> Option<Changes> {
        let bytes = model.snapshot.bytes(&self.path).ok()?;
        let edited = apply_edits(&bytes, &self.text, &[edit])?;
        Some(Changes::from([(self.path.clone(), Some(edited))]))
    }
}

impl<'m> SourceFiles<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self {
            model,
            read: Memo::default(),
        }
    }

    /// `None` for test code, and for a language with no mutations.
    pub fn get(&self, path: &str) -> Option<Arc<SourceFile>> {
        let read = || SourceFile::read(self.model, path).map(Arc::new);
        self.read.get(path.to_owned(), read)
    }

    /// The definition that holds a source location, or that a comment there stands above.
    fn definition_at(&self, source: &Source) -> Option<DefinitionId> {
        let file = self.get(&source.path)?;
        let all = &file.definitions;
        let holder = all.iter().rposition(|it| it.lines.contains(source.line));
        let next = || all.iter().position(|it| it.lines.start > source.line);
        Some((source.path.clone(), holder.or_else(next)?))
    }

    /// A bare word in a code span is too weak a sign to list a function as a source, but a catch
    /// elsewhere must not be credited to a criterion that may be about that function.
    pub fn named_by(&self, criterion: Criterion) -> Named {
        let certain = criterion.named_definitions();
        let mutable = certain.iter().filter_map(|it| self.definition_at(it));
        let mut definitions: Vec<DefinitionId> = mutable.collect();
        let is_partial = definitions.len() < certain.len();
        for snippet in &criterion.written().offer.snippets {
            if !pattern!(r"^\w+$").is_match(&snippet.code) {
                continue;
            }
            for id in self.named(&snippet.code, None) {
                let file = self.get(&id.0);
                let is_function = file.is_some_and(|it| it.definitions[id.1].body.is_some());
                if is_function && !definitions.contains(&id) {
                    definitions.push(id);
                }
            }
        }
        Named {
            definitions,
            is_partial,
            is_guess: certain.is_empty(),
        }
    }

    /// Its known sources and what its tests call, and then what those use.
    pub fn around(&self, criterion: Criterion) -> Steps {
        let mut starts = Vec::new();
        for source in criterion.sources() {
            let steps = u32::from(source.via == SourceVia::Test);
            starts.extend(self.definition_at(&source).map(|id| (id, steps)));
        }
        for usage in usages(&TestCode::of(criterion).own) {
            if usage.is_call {
                starts.extend(self.named(usage.name, None).into_iter().map(|id| (id, 1)));
            }
        }
        self.follow(starts)
    }

    /// The definitions, and those that they call or read, however indirectly.
    pub fn follow(&self, mut starts: Vec<(DefinitionId, u32)>) -> Steps {
        starts.sort_by_key(|(_, steps)| *steps);
        let mut reached = Steps::new();
        let mut queue = VecDeque::from(starts);
        while let Some((id, steps)) = queue.pop_front() {
            let is_known = reached.get(&id).is_some_and(|&known| known <= steps);
            let Some(file) = self.get(&id.0).filter(|_| !is_known) else {
                continue;
            };
            let definition = &file.definitions[id.1];
            // To build an object is not to use all that its methods do.
            if steps < MOST_STEPS && (definition.body.is_some() || steps == 0) {
                for name in &definition.uses {
                    let is_local =
                        !definition.calls.contains(name) && !name.starts_with(char::is_uppercase);
                    let mut found = self.named(name, Some(&file));
                    found.retain(|(path, _)| !is_local || *path == file.path);
                    queue.extend(found.into_iter().map(|id| (id, steps + 1)));
                }
            }
            reached.insert(id, steps);
        }
        reached
    }

    /// What a name may mean. A file's own definition hides those of others.
    fn named(&self, name: &str, from: Option<&SourceFile>) -> Vec<DefinitionId> {
        let in_file = |file: &SourceFile| -> Vec<DefinitionId> {
            let all = file.definitions.iter().enumerate();
            let named = all.filter(|(_, it)| it.name == name);
            named.map(|(index, _)| (file.path.clone(), index)).collect()
        };
        let own = from.map(in_file).unwrap_or_default();
        let declarers = self.model.declarers(name);
        if !own.is_empty() || declarers.len() > MOST_DECLARERS {
            return own;
        }
        let files = declarers.iter().filter_map(|path| self.get(path));
        files.flat_map(|file| in_file(&file)).collect()
    }
}
