//! pytest and unittest.

use tree_sitter::Node;

use super::{Reader, is_in_test_folder, is_test_support, python_marks};
use crate::code::builder::{Builder, Next, Traits, children};
use crate::code::judge::{Step, are_the_same, sounds_like_a_check};
use crate::code::{Shape, SkipKind, Test};
use crate::text::pattern;

pub const READER: Reader = Reader {
    may_hold_tests,
    visit,
    step,
    finish,
};

fn may_hold_tests(path: &str, _source: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.starts_with("test_")
        || name.ends_with("_test.py")
        || name.ends_with("tests.py")
        || (is_in_test_folder(path) && name != "conftest.py")
}

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        "function_definition" => function(builder, node),
        "class_definition" => return class(builder, node),
        "expression_statement" => statement(builder, node),
        "import_from_statement" | "import_statement" => import(builder, node),
        "decorator" => {}
        _ => return Next::Inside,
    }
    Next::Past
}

/// A definition's span and traits, with its decorators.
fn decorated<'t>(builder: &Builder<'t>, node: Node<'t>) -> (std::ops::Range<usize>, Traits) {
    let outer = node
        .parent()
        .filter(|parent| parent.kind() == "decorated_definition")
        .unwrap_or(node);
    let mut traits = Traits::default();
    for decorator in children(outer)
        .into_iter()
        .rev()
        .filter(|child| child.kind() == "decorator")
    {
        traits.labels.push(decorator.byte_range());
        children(decorator)
            .into_iter()
            .for_each(|mark| python_marks::apply(builder, mark, &mut traits));
    }
    (outer.start_byte()..own_end(builder, node), traits)
}

/// The grammar can give a block the comments after it, which belong to whatever follows.
fn own_end(builder: &Builder, node: Node) -> usize {
    let mut end = node.end_byte();
    loop {
        let start = crate::text::line_start(builder.source, end);
        let line = &builder.source[start..end];
        let is_foreign = line.trim().is_empty()
            || (line.trim_start().starts_with('#')
                && crate::text::indent_of(line) <= node.start_position().column);
        if !is_foreign || start <= node.start_byte() {
            return end;
        }
        end = start - 1;
    }
}

fn function<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some((name, body)) = node
        .child_by_field_name("name")
        .zip(node.child_by_field_name("body"))
    else {
        return;
    };
    let (span, mut traits) = decorated(builder, node);
    let decorators = &builder.source[span.start..node.start_byte()];
    let (own_name, is_fixture) = (
        builder.text(name),
        decorators.contains("fixture") && pattern!(r"@(\w+\.)*fixture\b").is_match(decorators),
    );
    builder.outline.is_open_ended |=
        own_name == "pytest_generate_tests" || (is_fixture && decorators.contains("params"));
    builder.function(name, span.clone(), Some(body));
    if builder.is_test_file && own_name.starts_with("test") && !is_fixture {
        traits.skip = traits.skip.or_else(|| {
            builder.skip_in(
                body,
                pattern!(r"^(pytest\.(skip|xfail)|self\.skipTest|raise (unittest\.)?SkipTest)\("),
            )
        });
        builder.test(own_name, name, span, traits, Some(node));
    }
}

fn class<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    let Some(name) = node.child_by_field_name("name") else {
        return Next::Inside;
    };
    let (span, mut traits) = decorated(builder, node);
    let bases = node
        .child_by_field_name("superclasses")
        .map(children)
        .unwrap_or_default();
    let bases: Vec<String> = bases
        .into_iter()
        .filter(|base| base.kind() != "keyword_argument")
        .map(|base| builder.text(base).to_owned())
        .collect();
    for (index, statement) in node
        .child_by_field_name("body")
        .map(children)
        .unwrap_or_default()
        .into_iter()
        .enumerate()
    {
        let code = builder.text(statement);
        if index == 0 && code.trim_start_matches('r').starts_with(['"', '\'']) {
            traits.labels.push(statement.byte_range());
        } else if code.starts_with("pytestmark") {
            apply_pytestmark(builder, statement, &mut traits);
        } else if code.starts_with("__test__") && code.ends_with("False") {
            traits.skip = builder.skip(SkipKind::Skipped, statement.byte_range());
        } else if code.starts_with("def __init__(") && bases.is_empty() {
            // pytest passes over a class that has a constructor, with only a warning.
            traits.skip = builder.skip(SkipKind::Skipped, name.byte_range());
        }
    }
    builder.symbol(
        name,
        span.clone(),
        if bases.is_empty() {
            Shape::Other
        } else {
            Shape::Derived
        },
    );
    builder
        .bases
        .push((builder.names(builder.text(name)), bases, traits.clone()));
    builder.open(builder.text(name), span, traits);
    Next::Inside
}

fn apply_pytestmark<'t>(builder: &Builder<'t>, statement: Node<'t>, traits: &mut Traits) {
    let Some(value) = statement
        .named_child(0)
        .and_then(|assignment| assignment.child_by_field_name("right"))
    else {
        return;
    };
    let marks = if matches!(value.kind(), "list" | "tuple") {
        children(value)
    } else {
        vec![value]
    };
    marks
        .into_iter()
        .for_each(|mark| python_marks::apply(builder, mark, traits));
}

fn statement<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let code = builder.text(node);
    if node
        .parent()
        .is_some_and(|parent| parent.kind() == "module")
    {
        let mut traits = std::mem::take(&mut builder.file_traits);
        if code.starts_with("pytestmark") {
            apply_pytestmark(builder, node, &mut traits);
        } else if code.starts_with("pytest.skip(") {
            traits.skip = builder.skip(SkipKind::Skipped, node.byte_range());
        } else if let Some(assignment) = node
            .named_child(0)
            .filter(|each| builder.field(*each, "right").starts_with("pytest.mark."))
        {
            builder.mark_aliases.extend(
                assignment
                    .child_by_field_name("right")
                    .map(|mark| (builder.field(assignment, "left"), mark)),
            );
        }
        builder.file_traits = traits;
    }
    builder.outline.is_open_ended |= [
        "globals()",
        "setattr(",
        "locals()",
        "test_",
        "Test",
        "scenarios(",
    ]
    .iter()
    .any(|start| code.starts_with(start));
    if let Some(target) = node
        .named_child(0)
        .and_then(|assignment| assignment.child_by_field_name("left"))
    {
        let names = if target.kind() == "identifier" {
            vec![target]
        } else {
            children(target)
        };
        names
            .into_iter()
            .for_each(|name| builder.symbol(name, node.byte_range(), Shape::Other));
    }
}

fn import<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let module = builder.field(node, "module_name");
    builder.outline.is_open_ended |= builder.text(node).ends_with('*');
    for name in node.children_by_field_name("name", &mut node.walk()) {
        let bound = name.child_by_field_name("alias").unwrap_or(name);
        builder.outline.is_open_ended |= builder.text(bound).starts_with("test_");
        builder.symbol(bound, node.byte_range(), Shape::Derived);
        let is_sibling =
            module.starts_with('.') && !module.starts_with("..") && is_in_test_folder(builder.path);
        if is_sibling
            || is_test_support(if module.is_empty() {
                builder.text(name)
            } else {
                module
            })
        {
            builder.imported_helpers.push(builder.text(bound));
        }
    }
}

/// Gives each class the tests of its bases, then drops the classes that no runner collects.
fn finish(builder: &mut Builder) {
    let mut collected: Vec<Vec<String>> = Vec::new();
    let mut cases: Vec<&String> = Vec::new();
    for (names, bases, traits) in &builder.bases {
        let Some(own) = names.last() else { continue };
        let is_case = bases
            .iter()
            .any(|base| base.ends_with("TestCase") || cases.contains(&base));
        cases.extend(is_case.then_some(own));
        let is_local = |base: &String| {
            builder
                .bases
                .iter()
                .any(|(other, ..)| other.last() == Some(base))
        };
        let has_foreign_base = bases
            .iter()
            .any(|base| !is_local(base) && !base.ends_with("TestCase") && base != "object");
        // A base from another file may be a `TestCase`, and may bring tests of its own.
        if is_case || own.starts_with("Test") || (has_foreign_base && own.contains("Test")) {
            collected.push(names.clone());
            builder.outline.is_open_ended |= has_foreign_base;
        }
        for base in bases {
            let tests = &builder.outline.tests;
            let is_overridden = |test: &Test| {
                tests
                    .iter()
                    .any(|other| other.names.strip_prefix(&names[..]) == Some(&test.names[1..]))
            };
            let inherited: Vec<Test> = tests
                .iter()
                .filter(|test| {
                    test.names.len() >= 2 && &test.names[0] == base && !is_overridden(test)
                })
                .cloned()
                .collect();
            builder
                .outline
                .tests
                .extend(inherited.into_iter().map(|test| Test {
                    names: [&names[..], &test.names[1..]].concat(),
                    marks: [&test.marks[..], &traits.marks[..]].concat(),
                    skip: test.skip.clone().or_else(|| traits.skip.clone()),
                    cases: test.cases.times(&traits.cases),
                    ..test
                }));
        }
    }
    builder.outline.tests.retain(|test| match &test.names[..] {
        [outer, inner @ .., _] => {
            collected
                .iter()
                .any(|class| class.first() == Some(outer) && class.len() == 1)
                && inner
                    .iter()
                    .all(|name| collected.iter().any(|class| class.last() == Some(name)))
        }
        _ => true,
    });
}

fn step<'t>(builder: &Builder<'t>, node: Node<'t>) -> Step<'t> {
    match node.kind() {
        "assert_statement"
            if children(node)
                .first()
                .is_some_and(|condition| is_always_true(builder, *condition)) =>
        {
            Step::Tautology
        }
        "assert_statement" | "raise_statement" => Step::Asserts,
        "for_statement"
            if !pattern!(r"^([\[(]\s*[^\])\s]|range\([1-9][0-9]*\))")
                .is_match(builder.field(node, "right")) =>
        {
            Step::Loops
        }
        "identifier" if builder.text(node) == "AssertionError" => Step::Asserts,
        "identifier" => Step::Uses(builder.text(node)),
        "call" => call(builder, node),
        _ => Step::Nothing,
    }
}

fn call<'t>(builder: &Builder<'t>, node: Node<'t>) -> Step<'t> {
    let callee = builder.field(node, "function");
    let (name, root) = (
        callee.rsplit('.').next().unwrap_or(callee),
        callee.split(['.', '(']).next().unwrap_or(callee),
    );
    let arguments = node
        .child_by_field_name("arguments")
        .map(children)
        .unwrap_or_default();
    let is_fixture = || {
        // Finding a node's parent takes a walk from the root, so it comes last.
        let test = || {
            std::iter::successors(node.parent(), Node::parent)
                .filter(|outer| outer.kind() == "function_definition")
                .last()
        };
        root == callee
            && !root.starts_with(char::is_uppercase)
            && test().is_some_and(|test| {
                crate::text::words::has_word(builder.field(test, "parameters"), root)
            })
    };
    match (name, &arguments[..]) {
        ("assertTrue", [condition, ..]) if is_always_true(builder, *condition) => Step::Tautology,
        ("assertFalse", [condition, ..]) if condition.kind() == "false" => Step::Tautology,
        ("assertEqual" | "assertIs", [left, right, ..])
            if are_the_same(builder.text(*left), builder.text(*right)) =>
        {
            Step::Tautology
        }
        (
            "warns" | "deprecated_call" | "raise_for_status" | "fnmatch_lines" | "simplefilter",
            _,
        ) => Step::Asserts,
        _ if name.starts_with("wait_for")
            || builder.field(node, "arguments").contains("check=True") =>
        {
            Step::Asserts
        }
        _ if sounds_like_a_check(name)
            || builder.imported_helpers.contains(&root)
            || callee.strip_prefix("self.") == Some(name)
            || is_fixture() =>
        {
            Step::Delegates(name)
        }
        _ => Step::Nothing,
    }
}

fn is_always_true(builder: &Builder, node: Node) -> bool {
    let parts = children(node);
    let operator =
        |left: &Node, right: &Node| builder.source[left.end_byte()..right.start_byte()].trim();
    match (node.kind(), &parts[..]) {
        ("true" | "lambda" | "generator_expression", _) | ("tuple" | "list", [_, ..]) => true,
        ("integer" | "string", _) => {
            !matches!(builder.text(node), "0" | "''" | "\"\"")
                && !builder.text(node).starts_with('f')
        }
        ("parenthesized_expression", [inner]) => is_always_true(builder, *inner),
        ("not_operator", [inner]) => matches!(inner.kind(), "false" | "none"),
        ("boolean_operator", [left, right]) => {
            operator(left, right) == "or"
                && (is_always_true(builder, *right) || left.kind() == "true")
        }
        ("comparison_operator", [left, right]) => {
            let is_reflexive = matches!(operator(left, right), "==" | "is" | "<=" | ">=")
                && are_the_same(builder.text(*left), builder.text(*right));
            is_reflexive
                || (operator(left, right) == ">="
                    && builder.text(*right) == "0"
                    && left.kind() == "call"
                    && builder.field(*left, "function") == "len")
        }
        _ => false,
    }
}
