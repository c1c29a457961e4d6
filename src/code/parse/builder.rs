//! Walks a syntax tree, and gathers what a language finds in it into an [`Outline`].

use std::ops::Range;

use regex::Regex;
use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use crate::code::judge::Unjudged;
use crate::code::{
    Cases, Group, Language, Outline, Shape, Skip, SkipKind, Strength, Symbol, Test, judge,
};
use crate::text::{Text, line_end, line_start, pattern};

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
    pub display_pattern: Option<String>,
    pub labels: Vec<Range<usize>>,
    /// Whether the runner itself checks something, as it does for `#[should_panic]`.
    pub needs_no_assertion: bool,
}

impl Traits {
    /// Gives a test the marks, cases and skip of its class or file.
    pub fn add_to(&self, test: &mut Test) {
        test.marks.extend_from_slice(&self.marks);
        test.cases = test.cases.times(&self.cases);
        if test.skip.is_none() {
            test.skip = self.skip.clone();
        }
    }
}

/// A class, module or `describe` block that the walk is inside.
struct Enclosing {
    name: String,
    end: usize,
    traits: Traits,
}

/// A class, for a language that works out inherited tests once the file has been visited.
pub struct Class {
    pub names: Vec<String>,
    pub bases: Vec<String>,
    pub traits: Traits,
}

pub struct Builder<'t> {
    pub path: &'t str,
    pub source: &'t str,
    pub is_test_file: bool,
    pub outline: Outline,
    /// What holds for every test in the file.
    pub file_traits: Traits,
    /// The bodies of the file's functions, by name.
    pub helpers: FxHashMap<&'t str, Vec<Node<'t>>>,
    /// Names imported from other test code, which may well assert.
    pub imported_helpers: Vec<&'t str>,
    /// Markers that the file has given a name, as in `slow = pytest.mark.slow`.
    pub aliases: FxHashMap<&'t str, Node<'t>>,
    pub classes: Vec<Class>,
    /// Those that the walk has just passed, in a grammar that puts attributes beside their item.
    pub attributes: Vec<Range<usize>>,
    pub root: Node<'t>,
    file: &'t Text,
    /// Outermost first.
    enclosing: Vec<Enclosing>,
    bodies: Vec<Unjudged<'t>>,
}

/// Visits `root` and what is under it in source order, without recursion.
pub fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Node<'t>) -> Next) {
    let mut cursor = root.walk();
    loop {
        let next = visit(cursor.node());
        if next == Next::Stop {
            return;
        }
        if next == Next::Inside && cursor.goto_first_child() {
            continue;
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

/// The first of a node's [`children`] that is of this kind.
pub fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    children(node).into_iter().find(|it| it.kind() == kind)
}

/// What is in each of a node's children of this kind, such as its lists of attributes.
pub fn grandchildren<'t>(node: Node<'t>, kind: &str) -> Vec<Node<'t>> {
    let lists = children(node).into_iter().filter(|it| it.kind() == kind);
    lists.flat_map(children).collect()
}

/// The [`children`] of one of a node's fields, or none if it lacks that field.
pub fn field_children<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.child_by_field_name(field)
        .map(children)
        .unwrap_or_default()
}

pub fn argument_nodes(call: Node<'_>) -> Vec<Node<'_>> {
    field_children(call, "arguments")
}

impl<'t> Builder<'t> {
    /// Gathers the tests and helpers of a file, and judges nothing yet.
    pub fn visit(language: Language, path: &'t str, file: &'t Text, tree: &'t Tree) -> Self {
        let descriptor = language.descriptor();
        let mut builder = Self {
            path,
            source: file.as_str(),
            is_test_file: language.may_hold_tests(path, file.as_str()),
            outline: Outline {
                is_open_ended: tree.root_node().has_error(),
                ..Outline::default()
            },
            file_traits: Traits::default(),
            helpers: FxHashMap::default(),
            imported_helpers: Vec::new(),
            aliases: FxHashMap::default(),
            classes: Vec::new(),
            attributes: Vec::new(),
            root: tree.root_node(),
            file,
            enclosing: Vec::new(),
            bodies: Vec::new(),
        };
        walk(tree.root_node(), |node| {
            if !node.is_named() {
                return Next::Past;
            }
            let is_over = |group: &mut Enclosing| group.end <= node.start_byte();
            while builder.enclosing.pop_if(is_over).is_some() {}
            (descriptor.visit)(&mut builder, node)
        });
        builder
    }

    pub fn build(
        language: Language,
        path: &'t str,
        file: &'t Text,
        tree: &'t Tree,
        is_judged: impl Fn(&Test) -> bool,
    ) -> Outline {
        let descriptor = language.descriptor();
        let mut builder = Self::visit(language, path, file, tree);
        let tests = &builder.outline.tests;
        builder.bodies.retain(|body| is_judged(&tests[body.index]));
        let strengths = judge::strengths(&builder, descriptor, &builder.bodies);
        for (test, strength) in builder.bodies.iter().zip(strengths) {
            builder.outline.tests[test.index].strength = strength;
        }
        for test in &mut builder.outline.tests {
            builder.file_traits.add_to(test);
        }
        (descriptor.finish)(&mut builder);
        builder.outline
    }

    pub fn text(&self, node: Node) -> &'t str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    /// The text of one of a node's fields, which is empty if it lacks that field.
    pub fn field(&self, node: Node, name: &str) -> &'t str {
        node.child_by_field_name(name)
            .map_or("", |child| self.text(child))
    }

    /// The text of each argument of a call.
    pub fn arguments(&self, call: Node) -> Vec<&'t str> {
        argument_nodes(call)
            .into_iter()
            .map(|argument| self.text(argument))
            .collect()
    }

    pub fn enclosing_names(&self) -> Vec<String> {
        self.enclosing
            .iter()
            .map(|group| group.name.clone())
            .collect()
    }

    /// The names of the groups around the walk, and then `own`.
    pub fn names(&self, own: &str) -> Vec<String> {
        let mut names = self.enclosing_names();
        names.push(own.to_owned());
        names
    }

    /// A skip whose note is the marker, with the comments on its line and just above it.
    pub fn skip(&self, kind: SkipKind, marker: Range<usize>) -> Skip {
        let mut start = line_start(self.source, marker.start);
        while start > 0 {
            let above = line_start(self.source, start - 1);
            let line = self.source[above..start].trim_start();
            if !line.starts_with("//") && (!line.starts_with('#') || line.starts_with("#[")) {
                break;
            }
            start = above;
        }
        let note = self.source[start..line_end(self.source, marker.end)].trim();
        Skip {
            kind,
            note: note.to_owned(),
        }
    }

    /// The first statement of a block that fits `wanted`, unless a `return` comes before it.
    pub fn always_reached<'n>(&self, block: Option<Node<'n>>, wanted: &Regex) -> Option<Node<'n>> {
        let block = block?;
        let statement = children(block)
            .into_iter()
            .find(|child| wanted.is_match(self.text(*child)))?;
        let before = &self.source[block.start_byte()..statement.start_byte()];
        if pattern!(r"(?m)(^|[{:;)])\s*return\b").is_match(before) {
            return None;
        }
        Some(statement)
    }

    /// The skip that a block always reaches, if one of its statements fits `skipping`.
    /// What fits the group `fails` in it expects the test to fail.
    pub fn skip_in(&self, block: Option<Node>, skipping: &Regex) -> Option<Skip> {
        let statement = self.always_reached(block, skipping)?;
        let kind = match skipping.captures(self.text(statement))?.name("fails") {
            Some(_) => SkipKind::ExpectedToFail,
            None => SkipKind::Skipped,
        };
        Some(self.skip(kind, statement.byte_range()))
    }

    /// Skips every test of the group that the walk is in, or of the file, as a set-up step can.
    pub fn skip_all(&mut self, skip: Skip) {
        let names = self.enclosing_names();
        let Some(group) = self.enclosing.last_mut() else {
            self.file_traits.skip = Some(skip);
            return;
        };
        let earlier = self.outline.tests.iter_mut().rev();
        for test in earlier.take_while(|test| test.group_names().starts_with(&names)) {
            test.skip.get_or_insert_with(|| skip.clone());
        }
        group.traits.skip = Some(skip);
    }

    /// Marks each test that a later definition of the same name, or of its class's, replaces.
    pub fn mark_replaced(&mut self, replaces: fn(&Symbol, &str) -> bool) {
        let mut last_start = FxHashMap::default();
        for symbol in &self.outline.symbols {
            if replaces(symbol, self.source) {
                last_start.insert(&symbol.names[..], symbol.span.start);
            }
        }
        for test in &mut self.outline.tests {
            let mut starts =
                (1..=test.names.len()).filter_map(|it| last_start.get(&test.names[..it]));
            if starts.any(|&start| start >= test.span.end) {
                test.strength = Strength::Replaced;
            }
        }
    }

    /// The nodes around this one, outermost first. Each `parent()` would search from the root again.
    pub fn ancestors(&self, node: Node<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
        std::iter::successors(Some(self.root), move |it| it.child_with_descendant(node))
            .take_while(move |&it| it != node)
    }

    /// Puts `name` before the names of all that is declared from here up to `end`.
    pub fn enter(&mut self, name: &str, end: usize, traits: Traits) {
        self.enclosing.push(Enclosing {
            name: name.to_owned(),
            end,
            traits,
        });
    }

    /// Records a group, and enters it.
    pub fn group(&mut self, name: &str, span: Range<usize>, traits: Traits) {
        self.outline.groups.push(Group {
            names: self.names(name),
            span: span.clone(),
            labels: traits.labels.clone(),
        });
        self.enter(name, span.end, traits);
    }

    pub fn symbol(&mut self, name: Node, span: Range<usize>, shape: Shape) {
        self.outline.symbols.push(Symbol {
            names: self.names(self.text(name)),
            span,
            line: self.file.line_of(name.start_byte()),
            shape,
        });
    }

    /// Records a node's `name` field as a symbol, and gives that name.
    pub fn named_symbol(&mut self, node: Node<'t>, shape: Shape) -> &'t str {
        let Some(name) = node.child_by_field_name("name") else {
            return "";
        };
        self.symbol(name, node.byte_range(), shape);
        self.text(name)
    }

    /// Records a type as a symbol and as a group. One with a base may inherit tests.
    pub fn class(&mut self, node: Node<'t>, has_base: bool, traits: Traits) {
        self.outline.is_open_ended |= has_base;
        let name = self.named_symbol(node, Shape::of_type(has_base));
        self.group(name, node.byte_range(), traits);
    }

    /// Records a function as a symbol, and as a helper that tests may call.
    pub fn function(&mut self, name: Node, span: Range<usize>, body: Option<Node<'t>>) {
        let is_stub = body.is_some_and(|body| self.only_raises_unimplemented(body))
            && !self.source[span.start..name.start_byte()].contains("abstract");
        let shape = if is_stub {
            Shape::Stub
        } else {
            Shape::Function
        };
        self.symbol(name, span, shape);
        self.helpers
            .entry(self.text(name))
            .or_default()
            .extend(body);
    }

    fn only_raises_unimplemented(&self, body: Node) -> bool {
        const LONGEST_STUB: usize = 300;
        let raises = pattern!(
            r#"(?isx-u) ^( raise\s+NotImplemented | todo! | unimplemented!
            | (throw\s|raise\s|panic!?\s*\() [[:ascii:]]*
              (not\s*(yet\s*)?implemented|unimplemented|"todo)
            | throw\s+new\s+UnsupportedOperationException\(\) )"#
        );
        let without_docstrings: Vec<&str> = children(body)
            .into_iter()
            .map(|statement| self.text(statement))
            .filter(|code| !code.starts_with(['"', '\'']))
            .collect();
        match without_docstrings[..] {
            [only] => only.len() < LONGEST_STUB && raises.is_match(only),
            _ => false,
        }
    }

    /// Records a test that is shown at the line of `place`. With no body, it is taken to be sound.
    pub fn test(
        &mut self,
        name: &str,
        place: Node,
        span: Range<usize>,
        own: Traits,
        body: Option<Node<'t>>,
    ) {
        let mut test = Test {
            labels: own.labels,
            cases: own.cases,
            display_pattern: own.display_pattern,
            skip: own.skip,
            strength: body.map_or(Strength::Sound, |_| Strength::Unjudged),
            ..Test::new(self.file, self.names(name), place.start_byte(), span)
        };
        for group in &self.enclosing {
            group.traits.add_to(&mut test);
        }
        test.marks.extend(own.marks);
        if let Some(body) = body {
            self.bodies.push(Unjudged {
                index: self.outline.tests.len(),
                body,
                needs_no_assertion: own.needs_no_assertion,
            });
        }
        self.outline.tests.push(test);
    }
}
