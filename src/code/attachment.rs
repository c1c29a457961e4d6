//! What a mention speaks of, from where it stands, and which words say whose ID it is.

use std::ops::Range;

use super::comments::{Lexed, starts_its_line};
use super::{Group, Outline, Shape, Site, Test};
use crate::spec::qualifier::{self, Qualifier};
use crate::text::{Text, line_end, line_start, pattern, span_at};

pub struct File<'a> {
    pub path: &'a str,
    pub text: &'a Text,
    pub lexed: &'a Lexed,
    /// Its comments and docstrings.
    pub blocks: &'a [Range<usize>],
    pub outline: &'a Outline,
}

impl File<'_> {
    fn tests(&self, wanted: impl Fn(&Test) -> bool) -> Option<Site> {
        let tests: Vec<Test> = self
            .outline
            .tests
            .iter()
            .filter(|test| wanted(test))
            .cloned()
            .collect();
        (!tests.is_empty()).then_some(Site::Tests(tests))
    }

    fn group(&self, wanted: impl Fn(&Group) -> bool) -> Option<Site> {
        let group = self.outline.groups.iter().rfind(|group| wanted(group))?;
        self.tests(|test| {
            test.names.starts_with(&group.names)
                && (group.span.contains(&test.span.start) || self.path.ends_with(".py"))
        })
    }

    /// `None` for a string that is only data, or a name that is no test's.
    pub fn site(&self, mention: &Range<usize>) -> Option<Site> {
        let (source, at) = (self.text.as_str(), mention.start);
        let is_label = |labels: &[Range<usize>]| labels.iter().any(|label| label.contains(&at));
        let labelled = || {
            self.tests(|test| is_label(&test.labels))
                .or_else(|| self.group(|group| is_label(&group.labels)))
        };
        let Some(block) = span_at(self.blocks, at) else {
            let name = &source[mention.clone()];
            let is_named = |names: &[String], span: &Range<usize>| {
                span.contains(&at) && names.last().is_some_and(|own| own == name)
            };
            let named = || {
                self.tests(|test| is_named(&test.names, &test.span))
                    .or_else(|| self.group(|group| is_named(&group.names, &group.span)))
            };
            return if self.lexed.at(at).is_some() {
                labelled()
            } else {
                named()
            };
        };
        let line = self.text.line_of(at);
        let next = self.lexed.next_code(source, block.end);
        let is_above = starts_its_line(source, block.start)
            && !source[block.start..].starts_with(['"', '\''])
            && !source[block.start..].starts_with("//!");
        let below = || {
            self.tests(|test| is_above && test.span.start == next)
                .or_else(|| self.group(|group| is_above && group.span.start == next))
        };
        let is_attached = is_above && source[block.end..next].matches('\n').count() <= 1;
        let is_head = if self.lexed.next_code(source, 0) >= block.end {
            !(is_attached && below().is_some())
        } else {
            // Go and Java must open with a package, and people write the file's head below the imports.
            is_above
                && !is_attached
                && below().is_none()
                && (self.path.ends_with("_test.go") || self.path.ends_with(".java"))
                && block.end <= self.first_declaration()
        };
        let tests = if is_head {
            self.is_first_paragraph(block, at)
                .then(|| self.tests(|_| true))
                .flatten()
        } else {
            let on_group_line = || self.group(|group| self.text.line_of(group.span.start) == line);
            self.tests(|test| test.lines.contains(line))
                .or_else(labelled)
                .or_else(below)
                .or_else(on_group_line)
        };
        let function = self
            .outline
            .function_at(at)
            .or_else(|| self.outline.function_at(next).filter(|_| is_above));
        Some(tests.unwrap_or_else(|| {
            Site::Source {
                stub: function
                    .filter(|function| function.shape == Shape::Stub)
                    .map(|stub| stub.names.join(".")),
            }
        }))
    }

    /// Whether `at` is in the first paragraph of a test file's head, a licence or a `#!` line aside.
    fn is_first_paragraph(&self, block: &Range<usize>, at: usize) -> bool {
        let source = self.text.as_str();
        let is_preamble = |text: &str| {
            pattern!(
                r"(?i-u)copyright|licen[sc]e|^#!|coding[:=]|go:build|\+build|noqa|ruff:|mypy:|eslint|@ts-|@vitest|@jest"
            )
            .is_match(text)
        };
        let earlier_blocks = self
            .blocks
            .iter()
            .take_while(|earlier| earlier.start < block.start)
            .map(|earlier| &source[earlier.clone()]);
        let paragraphs: Vec<&str> = pattern!(r"\n[ \t]*(#+|//[/!]?|\*)?[ \t]*\n")
            .split(&source[block.start..at])
            .collect();
        let mut earlier = earlier_blocks.chain(paragraphs[..paragraphs.len() - 1].iter().copied());
        // A Rust source file keeps its tests at its foot, and its head speaks of the code.
        let is_test_file = !self.path.ends_with(".rs")
            || self.path.contains("test")
            || self.outline.symbols.iter().all(|symbol| {
                symbol.names.len() > 1
                    || symbol.shape == Shape::Other
                    || self
                        .outline
                        .tests
                        .iter()
                        .any(|test| test.span == symbol.span)
            });
        is_test_file
            && earlier.all(|text| is_preamble(text) || !text.contains(char::is_alphanumeric))
    }

    /// Where the first line that declares anything begins, or else the first code.
    fn first_declaration(&self) -> usize {
        let declarations = pattern!(
            r"(?mx)^(func|def|async|class|fn|pub|type|const|let|var|describe|it|test|export|public|struct|final|mod|impl
            |enum|protocol|extension|interface|private|object|trait|static|function|abstract|\#\[|@)(?-u:\b)"
        );
        let source = self.text.as_str();
        let found = declarations
            .find_iter(source)
            .find(|found| self.lexed.at(found.start()).is_none());
        found.map_or_else(|| self.lexed.next_code(source, 0), |found| found.start())
    }

    /// The qualifier just before it, then those on its line, in its comment, around its test, and in the file's head.
    pub fn qualifiers(&self, mention: &Range<usize>) -> Vec<Vec<Qualifier>> {
        let (source, at) = (self.text.as_str(), mention.start);
        // "Like the spec 094 filters" speaks of another spec in passing.
        let all_in = |span: Range<usize>| {
            let text = &source[span];
            let is_in_passing = |found: &Range<usize>| {
                text[..found.start].ends_with(" the ")
                    && !text[found.clone()].contains('/')
                    && text[found.clone()].contains(' ')
            };
            let found = qualifier::find(text)
                .into_iter()
                .filter(|(found, _)| !is_in_passing(found));
            found.map(|(_, qualifier)| qualifier).collect::<Vec<_>>()
        };
        let line = line_start(source, at)..line_end(source, at);
        let block = span_at(self.blocks, at).cloned().unwrap_or(line.clone());
        let from = if block.start < line.start {
            line_start(source, line.start - 1).max(block.start)
        } else {
            line.start
        };
        let mut before = qualifier::find(&source[from..at]);
        let nearest = before
            .last()
            .map(|(span, _)| span.clone())
            .filter(|span| from + span.end >= line.start || at - (from + span.end) < 30);
        before.retain(|(span, _)| Some(span) == nearest.as_ref());
        let comments_in = |span: Range<usize>| {
            self.blocks
                .iter()
                .filter(|block| span.contains(&block.start))
                .flat_map(|block| all_in(block.clone()))
                .collect()
        };
        let test = self
            .outline
            .tests
            .iter()
            .find(|test| test.span.contains(&at));
        let above = |start: usize| {
            self.blocks
                .iter()
                .rfind(|block| block.end <= start)
                .filter(|block| source[block.end..start].trim().is_empty())
                .map_or(start, |block| block.start)
        };
        let titles = self
            .outline
            .groups
            .iter()
            .filter(|group| group.span.contains(&at))
            .flat_map(|group| &group.labels)
            .flat_map(|label| all_in(label.clone()));
        let around = [
            test.map(|test| comments_in(above(test.span.start)..at))
                .unwrap_or_default(),
            titles.collect(),
        ];
        let head_end = self.first_declaration();
        let is_attached =
            self.lexed.next_code(source, 0) < head_end && !source[..head_end].ends_with("\n\n");
        let head = comments_in(
            0..if is_attached {
                above(head_end)
            } else {
                head_end
            },
        );
        let nearby = [
            before.into_iter().map(|(_, qualifier)| qualifier).collect(),
            all_in(line),
            all_in(block),
        ];
        nearby
            .into_iter()
            .chain(around)
            .chain([head])
            .filter(|group: &Vec<Qualifier>| !group.is_empty())
            .collect()
    }
}
