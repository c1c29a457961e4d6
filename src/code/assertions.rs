//! The assertions of each test in a file, in a form that holds while they are moved and formatted.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::judge::{Effect, sounds_like_a_check};
use super::language::{Descriptor, Grammar};
use super::parse::builder::{Builder, Next, walk};
use super::{Language, Outline, Test, leading_word, parse};
use crate::text::words::{collapse, is_one_of};
use crate::text::{Text, pattern, span_at};

/// How many calls deep helpers are followed.
const HELPER_DEPTH: usize = 20;
/// The nodes whose children are statements, in all grammars.
const BLOCKS: &str = "block statement_block compound_statement statement_list statements \
    body_statement block_body function_body lambda_literal then else";

/// The tests that run and can fail, by their names.
#[derive(Default)]
pub struct FileAssertions(FxHashMap<Vec<String>, Rc<TestAssertions>>);

#[derive(Default)]
pub struct TestAssertions {
    /// Its own, and those of the helpers in its file that it uses.
    pub assertions: Vec<Assertion>,
    /// The names in the test outside its assertions, where its variables are declared.
    local_names: Names,
    /// The names in its file outside all tests, where the rest is declared or imported.
    file_names: Rc<Names>,
}

type Names = FxHashSet<String>;

pub struct Assertion {
    /// As written, on one line.
    pub text: String,
    /// Without comments and all that a formatter may change.
    pub tokens: Vec<String>,
}

impl Assertion {
    /// Whether `later`, in the test `is`, differs only by names that were changed throughout.
    pub fn is_renamed_to(&self, later: &Self, was: &TestAssertions, is: &TestAssertions) -> bool {
        let is_renaming = |old: &String, new: &String| {
            let replaces = |before: &Names, after: &Names| {
                before.contains(old)
                    && !after.contains(old)
                    && after.contains(new)
                    && !before.contains(new)
            };
            // `equal` that becomes `notEqual` is imported under a new name too.
            let is_the_check = sounds_like_a_check(old) || self.tokens.first() == Some(old);
            replaces(&was.local_names, &is.local_names)
                || (replaces(&was.file_names, &is.file_names) && !is_the_check)
        };
        let mut pairs = self.tokens.iter().zip(&later.tokens);
        self.tokens.len() == later.tokens.len()
            && pairs.all(|(old, new)| old == new || is_renaming(old, new))
    }
}

impl FileAssertions {
    pub fn read(path: &str, text: &Text) -> Self {
        Self::of_file(path, text).unwrap_or_default()
    }

    fn of_file(path: &str, text: &Text) -> Option<Self> {
        let language = Language::of(path)?;
        // This also turns away a file that is nested too deeply.
        let outline = Outline::read(path, text).ok()?;
        let descriptor = language.descriptor();
        if let Grammar::Lines(_) = descriptor.grammar {
            return Some(Self::of_tests(&outline, |test| by_lines(text, test)));
        }
        let tree = parse::parse(language, text.as_str())?;
        let mut lister = Lister {
            builder: &Builder::visit(language, path, text, &tree),
            descriptor,
            root: tree.root_node(),
            helpers: FxHashMap::default(),
        };
        let tests = outline.tests.iter().map(|test| test.span.clone());
        let file_names = Rc::new(lister.names(&tree.root_node().byte_range(), tests));
        Some(Self::of_tests(&outline, |test| {
            lister.test(test, &file_names)
        }))
    }

    fn of_tests(outline: &Outline, mut read: impl FnMut(&Test) -> TestAssertions) -> Self {
        let mut by_name: FxHashMap<_, Rc<TestAssertions>> = FxHashMap::default();
        for test in outline.tests.iter().filter(|it| it.weakness().is_none()) {
            let mut found = read(test);
            // Tests with titles may share one, and then count as one test.
            if let Some(namesake) = by_name.remove(&test.names).and_then(Rc::into_inner) {
                found.assertions.splice(0..0, namesake.assertions);
            }
            by_name.insert(test.names.clone(), Rc::new(found));
        }
        Self(by_name)
    }

    pub fn of(&self, names: &[String]) -> Option<Rc<TestAssertions>> {
        self.0.get(names).cloned()
    }
}

/// Any step of a scenario can fail, and any command of a shell test but those that never do.
fn by_lines(text: &Text, test: &Test) -> TestAssertions {
    let cannot_fail = pattern!(r"^(#|@|\}$|$|(run|echo|printf|local)\s)");
    let mut assertions = Vec::new();
    for number in test.line + 1..=test.lines.end {
        let line = text.line(number).trim();
        if !cannot_fail.is_match(line) {
            assertions.push(Assertion {
                text: collapse(line),
                tokens: line.split_whitespace().map(str::to_owned).collect(),
            });
        }
    }
    TestAssertions {
        assertions,
        ..TestAssertions::default()
    }
}

struct Lister<'a, 't> {
    builder: &'a Builder<'t>,
    descriptor: &'a Descriptor,
    root: Node<'t>,
    /// Where the assertions of each helper are. While it is being read it has none, so recursion ends.
    helpers: FxHashMap<&'t str, Vec<Range<usize>>>,
}

impl<'t> Lister<'_, 't> {
    fn test(&mut self, test: &Test, file_names: &Rc<Names>) -> TestAssertions {
        let spans = self.assertions_in(&test.span, 0);
        let assertions = spans.iter().map(|span| Assertion {
            text: collapse(&self.builder.source[span.clone()]),
            tokens: self.tokens(span),
        });
        TestAssertions {
            assertions: assertions.collect(),
            local_names: self.names(&test.span, spans.iter().cloned()),
            file_names: Rc::clone(file_names),
        }
    }

    /// Visits the nodes that lie within `span`.
    fn walk_within(&self, span: &Range<usize>, mut visit: impl FnMut(Node<'t>) -> Next) {
        let around = self.root.descendant_for_byte_range(span.start, span.end);
        walk(around.unwrap_or(self.root), |node| {
            if node.start_byte() >= span.end {
                Next::Stop
            } else if node.end_byte() <= span.start {
                Next::Past
            } else if holds(span, &node.byte_range()) {
                visit(node)
            } else {
                Next::Inside
            }
        });
    }

    /// Where the assertions in `scope` and in its helpers are, in source order.
    fn assertions_in(&mut self, scope: &Range<usize>, depth: usize) -> Vec<Range<usize>> {
        let mut effects = Vec::new();
        self.walk_within(scope, |node| {
            match (self.descriptor.effect)(self.builder, node) {
                Effect::Asserts | Effect::Tautology => effects.push((node, None, true)),
                Effect::Delegates(name) => effects.push((node, Some(name), true)),
                Effect::Uses(name) => effects.push((node, Some(name), false)),
                _ => {}
            }
            Next::Inside
        });

        let mut spans = Vec::new();
        for (node, name, mut asserts) in effects {
            if let Some(in_helper) = name.and_then(|name| self.helper(name, scope, depth)) {
                // The arguments of a helper that asserts are what it expects.
                let after = self.builder.source[node.end_byte()..].trim_start_matches(' ');
                let is_called = node.child_count() > 0 || after.starts_with(['(', '!', '{']);
                asserts = !in_helper.is_empty() && (asserts || is_called);
                spans.extend(in_helper);
            }
            if asserts {
                spans.extend(self.statement(node, scope));
            }
        }
        spans.sort_by_key(|span| (span.start, span.end));
        spans.dedup();
        // A statement that has other assertions in its block counts only up to that block.
        for index in 1..spans.len() {
            let inner = spans[index].clone();
            if holds(&spans[index - 1], &inner) {
                spans[index - 1].end = self.block_start(&inner, &spans[index - 1]);
            }
        }
        spans.retain(|span| !span.is_empty());
        spans
    }

    /// `None` if the file has no body for a function of that name.
    fn helper(
        &mut self,
        name: &'t str,
        caller: &Range<usize>,
        depth: usize,
    ) -> Option<Vec<Range<usize>>> {
        let bodies = self.builder.helpers.get(name)?;
        if bodies.is_empty() || depth > HELPER_DEPTH {
            return None;
        }
        // A test's own name is no call of a helper.
        if bodies.iter().any(|body| holds(caller, &body.byte_range())) {
            return Some(Vec::new());
        }
        if !self.helpers.contains_key(name) {
            self.helpers.insert(name, Vec::new());
            let mut spans = Vec::new();
            for body in bodies {
                spans.extend(self.assertions_in(&body.byte_range(), depth + 1));
            }
            self.helpers.insert(name, spans);
        }
        self.helpers.get(name).cloned()
    }

    /// The assertion that `node` is part of. It is none in a test's header, or where it only sets up.
    fn statement(&self, node: Node<'t>, scope: &Range<usize>) -> Option<Range<usize>> {
        let statement = statement_around(node, scope)?;
        let text = self.builder.text(statement);
        let only_binds =
            pattern!(r"^(?:(?:let|const|var|val|auto|final)\s|[\w$<>\[\]., ]+:?=[^=~])");
        let checks = pattern!(r"(?i)assert|raises|#require|^var _ ");
        if only_binds.is_match(text) && !checks.is_match(text) {
            return None;
        }
        // In `if got != want { t.Errorf(…) }`, the condition is what is asserted.
        let only_fails = pattern!(
            r"^(?:(?:throw|raise|panic|flunk|XCTFail|FAIL)\b|(?:\w+\.)?(?:Error|Fatal|[Ff]ail)\w*\()"
        );
        if only_fails.is_match(text)
            && let Some(outer) = statement
                .parent()
                .and_then(|it| statement_around(it, scope))
            && is_one_of(leading_word(self.builder.text(outer)), "if unless guard")
        {
            let end = self.block_start(&statement.byte_range(), &outer.byte_range());
            return Some(outer.start_byte()..end);
        }
        Some(statement.byte_range())
    }

    /// Where the outermost block begins that is around `inner` and inside `outer`.
    fn block_start(&self, inner: &Range<usize>, outer: &Range<usize>) -> usize {
        let mut start = inner.start;
        let mut around = self.root.descendant_for_byte_range(inner.start, inner.end);
        while let Some(node) = around.filter(|node| node.start_byte() > outer.start) {
            if is_one_of(node.kind(), BLOCKS) {
                start = node.start_byte();
            }
            around = node.parent();
        }
        start
    }

    fn tokens(&self, span: &Range<usize>) -> Vec<String> {
        let mut tokens = Vec::new();
        self.walk_within(span, |node| {
            let (kind, text) = (node.kind(), self.builder.text(node));
            if kind.contains("comment") || kind == "line_continuation" {
                return Next::Past;
            }
            if self.descriptor.string_nodes.contains(&kind) {
                tokens.push(
                    text.replace("\\'", "'")
                        .replace("\\\"", "'")
                        .replace('"', "'"),
                );
                return Next::Past;
            }
            if node.child_count() == 0 && !is_layout(node, text) {
                tokens.push(text.to_owned());
            }
            Next::Inside
        });
        tokens
    }

    /// The identifiers in `span` that are in none of `holes`.
    fn names(&self, span: &Range<usize>, holes: impl Iterator<Item = Range<usize>>) -> Names {
        let mut holes: Vec<_> = holes.collect();
        holes.sort_by_key(|hole| hole.start);
        let mut names = Names::default();
        self.walk_within(span, |node| {
            let is_name = node.kind().contains("identifier") || node.kind() == "name";
            if is_name && span_at(&holes, node.start_byte()).is_none() {
                names.insert(self.builder.text(node).to_owned());
            }
            Next::Inside
        });
        names
    }
}

fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The innermost statement in `scope` that is or holds `node`. A body with no braces is one too.
fn statement_around<'t>(mut node: Node<'t>, scope: &Range<usize>) -> Option<Node<'t>> {
    loop {
        let parent = node.parent().filter(|it| holds(scope, &it.byte_range()))?;
        let is_statement =
            is_one_of(parent.kind(), BLOCKS) || parent.child_by_field_name("body") == Some(node);
        if is_statement && !is_one_of(node.kind(), BLOCKS) {
            return Some(node);
        }
        node = parent;
    }
}

/// Whether a token is one that formatters add and take away.
fn is_layout(node: Node, text: &str) -> bool {
    match text.trim() {
        "" | "," | ";" => true,
        "(" | ")" => node.parent().is_some_and(|parent| {
            let only_groups = parent.kind().starts_with("parenthesized");
            // Between operators, brackets decide what is worked out first.
            let is_operand = parent
                .parent()
                .is_some_and(|it| it.kind().contains("binary"));
            (only_groups && !is_operand) || parent.kind() == "formal_parameters"
        }),
        _ => false,
    }
}
