//! Walks a syntax tree, and gathers what each language's reader finds into an [`Outline`].

use std::ops::Range;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use super::{
    Cases, Group, Language, Outline, Shape, Skip, SkipKind, Strength, Symbol, Test, judge,
};
use crate::text::{Lines, line_end, line_start, pattern};

/// Whether a walk goes on into a node's children.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Inside,
    Past,
    Stop,
}

/// What a test gets from its own decorators, and from those of the groups around it.
#[derive(Clone, Default)]
pub struct Traits {
    pub skip: Option<Skip>,
    pub marks: Vec<String>,
    pub cases: Cases,
    pub labels: Vec<Range<usize>>,
    /// Whether a marker makes failure the point, as `#[should_panic]` does.
    pub expects_error: bool,
}

pub struct Scope {
    pub name: String,
    pub end: usize,
    pub traits: Traits,
}

pub struct Builder<'t> {
    pub path: &'t str,
    pub source: &'t str,
    pub is_test_file: bool,
    pub outline: Outline,
    pub scopes: Vec<Scope>,
    /// What holds for every test in the file.
    pub file_traits: Traits,
    /// The bodies of the file's functions, by name.
    pub helpers: FxHashMap<&'t str, Vec<Node<'t>>>,
    /// Names imported from other test code, which may well assert.
    pub imported_helpers: Vec<&'t str>,
    /// Marks that the file has given a name, as in `slow = pytest.mark.slow`.
    pub mark_aliases: FxHashMap<&'t str, Node<'t>>,
    /// The bases of each class, by the class's names.
    pub bases: Vec<(Vec<String>, Vec<String>, Traits)>,
    bodies: Vec<Option<Node<'t>>>,
}

/// Visits `root` and what is under it in source order, without recursion.
pub fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Node<'t>) -> Next) {
    let mut cursor = root.walk();
    loop {
        match visit(cursor.node()) {
            Next::Stop => return,
            Next::Inside if cursor.goto_first_child() => continue,
            _ => {}
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

/// The named children of a node, comments aside.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk())
        .filter(|child| !child.kind().contains("comment"))
        .collect()
}

impl<'t> Builder<'t> {
    pub fn build(language: Language, path: &'t str, source: &'t str, tree: &'t Tree) -> Outline {
        let mut builder = Self {
            path,
            source,
            is_test_file: language.may_hold_tests(path, source),
            outline: Outline {
                is_open_ended: tree.root_node().has_error(),
                ..Outline::default()
            },
            scopes: Vec::new(),
            file_traits: Traits::default(),
            helpers: FxHashMap::default(),
            imported_helpers: Vec::new(),
            mark_aliases: FxHashMap::default(),
            bases: Vec::new(),
            bodies: Vec::new(),
        };
        let reader = language.reader();
        walk(tree.root_node(), |node| {
            while builder
                .scopes
                .last()
                .is_some_and(|scope| scope.end <= node.start_byte())
            {
                builder.scopes.pop();
            }
            if node.is_named() {
                (reader.visit)(&mut builder, node)
            } else {
                Next::Past
            }
        });
        for (index, body) in std::mem::take(&mut builder.bodies).into_iter().enumerate() {
            let strength = body.map_or(Strength::Sound, |body| {
                judge::strength(&builder, reader, body, &builder.outline.tests[index])
            });
            let test = &mut builder.outline.tests[index];
            test.strength = strength;
            test.marks.extend(builder.file_traits.marks.iter().cloned());
            test.skip = test
                .skip
                .take()
                .or_else(|| builder.file_traits.skip.clone());
            test.cases = test.cases.times(&builder.file_traits.cases);
        }
        (reader.finish)(&mut builder);
        builder.outline
    }

    pub fn text(&self, node: Node) -> &'t str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field(&self, node: Node, name: &str) -> &'t str {
        node.child_by_field_name(name)
            .map_or("", |child| self.text(child))
    }

    /// The text of each argument of a call.
    pub fn arguments(&self, call: Node) -> Vec<&'t str> {
        call.child_by_field_name("arguments")
            .into_iter()
            .flat_map(children)
            .map(|argument| self.text(argument))
            .collect()
    }

    pub fn names(&self, own: &str) -> Vec<String> {
        self.scopes
            .iter()
            .map(|scope| scope.name.clone())
            .chain([own.to_owned()])
            .collect()
    }

    /// A skip marker, with the comments on its line and just above it.
    pub fn skip(&self, kind: SkipKind, marker: Range<usize>) -> Option<Skip> {
        let mut start = line_start(self.source, marker.start);
        while start > 0
            && pattern!(r"^\s*(//|#[^\[])")
                .is_match(&self.source[line_start(self.source, start - 1)..start])
        {
            start = line_start(self.source, start - 1);
        }
        Some(Skip {
            kind,
            note: self.source[start..line_end(self.source, marker.end)]
                .trim()
                .to_owned(),
        })
    }

    /// A skip that a body always reaches: a statement of its own, with no `return` before it.
    pub fn skip_in(&self, body: Node, statement: &regex::Regex) -> Option<Skip> {
        let block = children(body)
            .into_iter()
            .find(|child| child.kind() == "statement_list")
            .unwrap_or(body);
        let skipping = children(block)
            .into_iter()
            .find(|child| statement.is_match(self.text(*child)))?;
        let kind = if self.text(skipping).starts_with("pytest.xfail") {
            SkipKind::ExpectedToFail
        } else {
            SkipKind::Skipped
        };
        self.skip(kind, skipping.byte_range()).filter(|_| {
            !pattern!(r"(?m)(^|[{:;)])\s*return\b")
                .is_match(&self.source[body.start_byte()..skipping.start_byte()])
        })
    }

    pub fn open(&mut self, name: &str, span: Range<usize>, traits: Traits) {
        self.outline.groups.push(Group {
            names: self.names(name),
            span: span.clone(),
            labels: traits.labels.clone(),
        });
        self.scopes.push(Scope {
            name: name.to_owned(),
            end: span.end,
            traits,
        });
    }

    pub fn symbol(&mut self, name: Node, span: Range<usize>, shape: Shape) {
        self.outline.symbols.push(Symbol {
            names: self.names(self.text(name)),
            span,
            line: name.start_byte() as u32,
            shape,
        });
    }

    /// Records a node's `name` as a symbol, and gives that name.
    pub fn named_symbol(&mut self, node: Node<'t>, shape: Shape) -> &'t str {
        node.child_by_field_name("name")
            .into_iter()
            .for_each(|name| self.symbol(name, node.byte_range(), shape));
        self.field(node, "name")
    }

    pub fn function(&mut self, name: Node, span: Range<usize>, body: Option<Node<'t>>) {
        let is_stub = body.is_some_and(|body| self.is_stub(body))
            && !self.source[span.start..name.start_byte()].contains("abstract");
        self.symbol(
            name,
            span,
            if is_stub {
                Shape::Stub
            } else {
                Shape::Function
            },
        );
        self.helpers
            .entry(self.text(name))
            .or_default()
            .extend(body);
    }

    fn is_stub(&self, body: Node) -> bool {
        let raises = pattern!(
            r#"(?is-u)^(raise\s+NotImplemented|todo!|unimplemented!|(throw\s|raise\s|panic!?\s*\()[[:ascii:]]*(not\s*(yet\s*)?implemented|unimplemented|"todo)|throw\s+new\s+UnsupportedOperationException\(\))"#
        );
        let statements = children(body);
        let mut code = statements
            .iter()
            .map(|statement| self.text(*statement))
            .filter(|code| !code.starts_with(['"', '\'']));
        code.next()
            .is_some_and(|only| only.len() < 300 && raises.is_match(only))
            && code.next().is_none()
    }

    /// Without a body to judge, a test is taken to be sound.
    pub fn test(
        &mut self,
        name: &str,
        at: Node,
        span: Range<usize>,
        own: Traits,
        body: Option<Node<'t>>,
    ) {
        let outer = || self.scopes.iter().map(|scope| &scope.traits);
        self.bodies.push(body.filter(|_| !own.expects_error));
        self.outline.tests.push(Test {
            names: self.names(name),
            span,
            line: at.start_byte() as u32,
            lines: Lines::single(1),
            labels: own.labels,
            marks: outer()
                .flat_map(|traits| traits.marks.iter().cloned())
                .chain(own.marks)
                .collect(),
            cases: outer().fold(own.cases, |cases, traits| cases.times(&traits.cases)),
            skip: own
                .skip
                .or_else(|| outer().find_map(|traits| traits.skip.clone())),
            strength: Strength::Sound,
        });
    }
}

impl Cases {
    /// Every pairing of two sets of parameters.
    pub(super) fn times(&self, other: &Self) -> Self {
        let pair = |left: &super::Variant, right: &super::Variant| super::Variant {
            id: format!("{}-{}", left.id, right.id),
            marks: [&left.marks[..], &right.marks[..]].concat(),
        };
        match (self, other) {
            (Self::One, only) | (only, Self::One) => only.clone(),
            (Self::Known(left), Self::Known(right)) if left.len() * right.len() <= 1000 => {
                Self::Known(
                    left.iter()
                        .flat_map(|left| right.iter().map(move |right| pair(left, right)))
                        .collect(),
                )
            }
            _ => Self::Unknown,
        }
    }
}
