//! pytest and unittest.

mod assertions;
mod marks;
mod modules;
mod mutation;
mod skim;

use std::ops::Range;

use tree_sitter::Node;

use super::{Descriptor, Grammar, TestFiles};
use crate::code::judge::{Flow, Names};
use crate::code::naming::{
    Location, NameMatch, Naming, ReportedName, TestInProject, share_an_end, without_extension,
    without_parameters,
};
use crate::code::parse::builder::{Builder, Class, Next, Traits, children, field_children};
use crate::code::test_paths::{is_in_test_folder, is_test_support};
use crate::code::{Shape, Skip, SkipKind, Strength, Symbol, Test, leading_word, starts_with_any};
use crate::repo::paths;
use crate::text::words::is_one_of;
use crate::text::{indent_of, line_start, pattern, words};

pub const PYTHON: Descriptor = Descriptor {
    family: "Python",
    extensions: &["py"],
    grammar: Grammar::Tree(|| tree_sitter_python::LANGUAGE.into()),
    line_comment: "#",
    string_nodes: &["string"],
    docstring_parents: &["expression_statement"],
    skim: Some(skim::skim),
    test_files: TestFiles::ByPath(is_test_path),
    test_names: || pattern!(r"(def\s+)+[[:word:][:^ascii:]]+"),
    modules: &modules::MODULES,
    mutation: Some(&mutation::SYNTAX),
    visit,
    finish,
    effect: assertions::effect,
    flow: Flow {
        loops: "for_statement",
        handlers: "except_clause",
        catches_failure: |header| {
            let is_broad = |name| is_one_of(name, "Exception BaseException AssertionError");
            header.starts_with("except:") || words::split(header).any(is_broad)
        },
        swallows: |code| {
            pattern!(
            r"(?x) ^with\ ( (contextlib\.)?suppress\([^)]*\b((Base)?Exception|AssertionError|NotImplementedError)\b
            | pytest\.raises\((Exception|AssertionError)\):\s*assert\ .*$ )"
        ).is_match(code)
        },
        ..Flow::USUAL
    },
    names: Some(&NAMES),
    naming: Naming {
        location: Some(Location {
            of_test: |found| vec![full_class_name(found)],
            of_result: |reported| reported.classname.to_owned(),
        }),
        ..Naming::fixed(compare)
    },
    ..Descriptor::USUAL
};

const NAMES: Names = Names {
    binders: &[
        ("assignment", "left"),
        ("for_statement", "left"),
        ("for_in_clause", "left"),
        ("function_definition", "name"),
        ("class_definition", "name"),
        ("parameters", ""),
        ("lambda_parameters", ""),
        ("default_parameter", "name"),
        ("typed_parameter", ""),
        ("typed_default_parameter", "name"),
    ],
    is_inert: |code| {
        pattern!(
            r"(?x-u) ^( (len|min|max|sum|abs|round|sorted|range|all|any|zip|enumerate|isinstance|print)\(
            | (int|float|str|bool|list|dict|set|tuple|(Magic|Async)?Mock|SimpleNamespace|(Value|Key|Type)Error)\b
            | self\.assert(Equal|NotEqual|True|False|Is|In|NotIn|Greater|Less)[A-Za-z]*\(
            | (unittest\.)?mock\.(Magic|Async)?Mock\b | unittest\.mock\ import | mocker\.(Magic|Async)?Mock\(
            | pytest\.(approx|raises|fixture)\b | json\.(loads|dumps)\( | math\. )"
        )
        .is_match(code)
    },
    has_extension_methods: false,
    is_test_code: |_| true,
};

const SET_UP: &str = "setUp setUpClass setUpModule asyncSetUp setup_method setup_function \
    setup_class setup_module";
/// How the statements begin that may make tests at run time.
const TEST_MAKERS: [&str; 6] = [
    "globals()",
    "setattr(",
    "locals()",
    "test_",
    "Test",
    "scenarios(",
];

fn is_test_path(path: &str) -> bool {
    let name = paths::name(path);
    name.starts_with("test_")
        || name.ends_with("_test.py")
        || name.ends_with("tests.py")
        || (is_in_test_folder(path) && name != "conftest.py")
}

/// The `classname` is the dotted module, followed by the classes.
fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let mut module = reported.classname;
    for class in found.test.group_names().iter().rev() {
        let Some(rest) = module.strip_suffix(class) else {
            return NameMatch::Different;
        };
        module = rest.trim_end_matches('.');
    }
    NameMatch::same_if(
        without_parameters(reported.name) == found.test.own_name()
            && share_an_end(module, without_extension(found.path)),
    )
}

/// The test's module, and the classes around it.
fn full_class_name(found: &TestInProject) -> String {
    let classes = found.test.group_names().join(".");
    format!("{}.{classes}", without_extension(found.path))
}

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        "function_definition" => function(builder, node),
        "class_definition" => {
            class(builder, node);
            return Next::Inside;
        }
        "expression_statement" => statement(builder, node),
        "import_from_statement" | "import_statement" => import(builder, node),
        "decorator" => {}
        _ => return Next::Inside,
    }
    Next::Past
}

/// A definition's span with its decorators, and the traits that they give it.
fn read_decorators<'t>(builder: &Builder<'t>, node: Node<'t>) -> (Range<usize>, Traits) {
    let outer = match node.parent() {
        Some(parent) if parent.kind() == "decorated_definition" => parent,
        _ => node,
    };
    let mut traits = Traits::default();
    // The decorator nearest to the definition is applied first.
    for decorator in children(outer).into_iter().rev() {
        if decorator.kind() != "decorator" {
            continue;
        }
        traits.labels.push(decorator.byte_range());
        for mark in children(decorator) {
            marks::apply(builder, mark, &mut traits);
        }
    }
    (outer.start_byte()..own_end(builder, node), traits)
}

/// The grammar can give a block the comments after it, which belong to whatever follows.
fn own_end(builder: &Builder, node: Node) -> usize {
    let mut end = node.end_byte();
    loop {
        let start = line_start(builder.source, end);
        let line = &builder.source[start..end];
        let is_outer_comment =
            line.trim_start().starts_with('#') && indent_of(line) <= node.start_position().column;
        let is_own_line = !line.trim().is_empty() && !is_outer_comment;
        if is_own_line || start <= node.start_byte() {
            return end;
        }
        end = start - 1;
    }
}

fn function<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(name) = node.child_by_field_name("name") else {
        return;
    };
    let Some(body) = node.child_by_field_name("body") else {
        return;
    };
    let (span, mut traits) = read_decorators(builder, node);
    builder.function(name, span.clone(), Some(body));

    let own_name = builder.text(name);
    let decorators = &builder.source[span.start..node.start_byte()];
    let is_fixture =
        decorators.contains("fixture") && pattern!(r"@(\w+\.)*fixture\b").is_match(decorators);
    if own_name == "pytest_generate_tests" || (is_fixture && decorators.contains("params")) {
        builder.outline.is_open_ended = true;
    }
    let sets_up = is_fixture && decorators.contains("autouse=True") || is_one_of(own_name, SET_UP);
    if sets_up && let Some(skip) = skip_in_body(builder, body) {
        builder.skip_all(skip);
    }
    if !builder.is_test_file || !own_name.starts_with("test") || is_fixture {
        return;
    }
    traits.skip = traits.skip.or(skip_in_body(builder, body));
    // The signature is judged with the body, since a fixture that it names may assert.
    builder.test(own_name, name, span, traits, Some(node));
}

fn skip_in_body(builder: &Builder, body: Node) -> Option<Skip> {
    let skips =
        pattern!(r"^(pytest\.(skip|(?<fails>xfail))|self\.skipTest|raise (unittest\.)?SkipTest)\b");
    builder.skip_in(Some(body), skips)
}

fn class<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(name) = node.child_by_field_name("name") else {
        return;
    };
    let (span, mut traits) = read_decorators(builder, node);
    let bases: Vec<String> = field_children(node, "superclasses")
        .into_iter()
        .filter(|base| base.kind() != "keyword_argument")
        .map(|base| builder.text(base).to_owned())
        .collect();
    for (index, statement) in field_children(node, "body").into_iter().enumerate() {
        let code = builder.text(statement);
        if index == 0 && code.trim_start_matches('r').starts_with(['"', '\'']) {
            traits.labels.push(statement.byte_range());
        } else if code.starts_with("pytestmark") {
            apply_pytestmark(builder, statement, &mut traits);
        } else if code.starts_with("__test__") && code.ends_with("False") {
            traits.skip = Some(builder.skip(SkipKind::Skipped, statement.byte_range()));
        } else if code.starts_with("def __init__(") && bases.is_empty() {
            // pytest passes over a class that has a constructor, with only a warning.
            traits.skip = Some(builder.skip(SkipKind::Skipped, name.byte_range()));
        }
    }
    builder.symbol(name, span.clone(), Shape::of_type(!bases.is_empty()));
    builder.classes.push(Class {
        names: builder.names(builder.text(name)),
        bases,
        traits: traits.clone(),
    });
    builder.group(builder.text(name), span, traits);
}

/// The `left` or `right` side of a statement that is an assignment.
fn assignment_side<'t>(statement: Node<'t>, side: &str) -> Option<Node<'t>> {
    statement.named_child(0)?.child_by_field_name(side)
}

fn apply_pytestmark<'t>(builder: &Builder<'t>, statement: Node<'t>, traits: &mut Traits) {
    let Some(value) = assignment_side(statement, "right") else {
        return;
    };
    if !matches!(value.kind(), "list" | "tuple") {
        return marks::apply(builder, value, traits);
    }
    for mark in children(value) {
        marks::apply(builder, mark, traits);
    }
}

fn statement<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    if node
        .parent()
        .is_some_and(|parent| parent.kind() == "module")
    {
        module_statement(builder, node);
    }
    let code = builder.text(node);
    if starts_with_any(code, &TEST_MAKERS) {
        builder.outline.is_open_ended = true;
    }
    let Some(target) = assignment_side(node, "left") else {
        return;
    };
    if target.kind() == "identifier" {
        return builder.symbol(target, node.byte_range(), Shape::Other);
    }
    for name in children(target) {
        builder.symbol(name, node.byte_range(), Shape::Other);
    }
}

/// Reads the statements that mark or skip a whole file, or that give a mark a name.
fn module_statement<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let code = builder.text(node);
    if code.starts_with("pytestmark") {
        let mut traits = std::mem::take(&mut builder.file_traits);
        apply_pytestmark(builder, node, &mut traits);
        builder.file_traits = traits;
    } else if code.starts_with("pytest.skip(") {
        builder.file_traits.skip = Some(builder.skip(SkipKind::Skipped, node.byte_range()));
    } else if let Some(alias) = assignment_side(node, "left")
        && let Some(mark) = assignment_side(node, "right")
        && builder.text(mark).starts_with("pytest.mark.")
    {
        builder.aliases.insert(builder.text(alias), mark);
    }
}

fn import<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let module = builder.field(node, "module_name");
    let is_sibling =
        module.starts_with('.') && !module.starts_with("..") && is_in_test_folder(builder.path);
    builder.outline.is_open_ended |= builder.text(node).ends_with('*');
    for name in node.children_by_field_name("name", &mut node.walk()) {
        let bound = name.child_by_field_name("alias").unwrap_or(name);
        builder.outline.is_open_ended |= builder.text(bound).starts_with("test_");
        builder.symbol(bound, node.byte_range(), Shape::Derived);
        let origin = if module.is_empty() {
            builder.text(name)
        } else {
            module
        };
        if is_sibling || is_test_support(origin) {
            builder.imported_helpers.push(builder.text(bound));
        }
    }
}

/// Gives each class the tests of its bases, then drops the classes that no runner collects.
fn finish(builder: &mut Builder) {
    builder.mark_replaced(replaces);
    let mut collected: Vec<&[String]> = Vec::new();
    let mut test_cases: Vec<&String> = Vec::new();
    for class in &builder.classes {
        let Some(name) = class.names.last() else {
            continue;
        };
        let is_test_case = class
            .bases
            .iter()
            .any(|base| base.ends_with("TestCase") || test_cases.contains(&base));
        // A base from another file may be a `TestCase`, and may bring tests of its own.
        let has_unknown_base = class
            .bases
            .iter()
            .any(|base| is_unknown_base(base, &builder.classes));
        let may_be_test_case = has_unknown_base && looks_like_a_test_case(builder, class);
        if is_test_case || may_be_test_case {
            test_cases.push(name);
        }
        if is_test_case || may_be_test_case || name.starts_with("Test") {
            collected.push(&class.names);
            builder.outline.is_open_ended |= has_unknown_base;
        }
        for base in &class.bases {
            let inherited = inherited_tests(class, base, &builder.outline.tests);
            builder.outline.tests.extend(inherited);
        }
    }
    builder
        .outline
        .tests
        .retain(|test| is_collected(test, &collected));
}

/// Whether a definition always takes the place of an earlier one with its name, and drops it.
fn replaces(symbol: &Symbol, source: &str) -> bool {
    let code = &source[symbol.span.clone()];
    let column = symbol.span.start - line_start(source, symbol.span.start);
    // One that is indented further is under a condition.
    let is_always_run = column <= 4 * (symbol.names.len() - 1);
    let is_definition = starts_with_any(code, &["@", "def ", "async ", "class "]);
    let keeps_it = symbol.names.last().is_some_and(|name| {
        let header = code.lines().next().unwrap_or_default();
        let uses = if is_definition { header } else { code };
        words::split(uses).filter(|word| word == name).count() > 1
    });
    is_always_run
        && !keeps_it
        && (is_definition || code[leading_word(code).len()..].starts_with(" ="))
}

/// Tells a `TestCase` of any name from a fake that has a method such as `test_connection`.
fn looks_like_a_test_case(builder: &Builder, class: &Class) -> bool {
    if class.names.last().is_some_and(|name| name.contains("Test")) {
        return true;
    }
    if class
        .bases
        .iter()
        .all(|base| pattern!(r"^(\w+\.)?(ABC|Protocol|Generic)\b").is_match(base))
    {
        return false;
    }
    let has_test_base = class
        .bases
        .iter()
        .any(|base| base.contains("Test") || builder.imported_helpers.contains(&base.as_str()));
    let mut all_bases = builder.classes.iter().flat_map(|other| &other.bases);
    if has_test_base && all_bases.any(|base| class.names.last() == Some(base)) {
        return true;
    }
    builder.outline.tests.iter().any(|test| {
        test.group_names() == class.names
            && (has_test_base || test.strength != Strength::NoAssertion)
    })
}

fn is_unknown_base(base: &String, classes: &[Class]) -> bool {
    let is_in_this_file = classes.iter().any(|class| class.names.last() == Some(base));
    !is_in_this_file && !base.ends_with("TestCase") && base != "object"
}

/// The tests of `base` that `class` does not override, as `class` runs them.
fn inherited_tests(class: &Class, base: &str, tests: &[Test]) -> Vec<Test> {
    let mut inherited = Vec::new();
    for test in tests {
        if test.names.len() < 2 || test.names[0] != base {
            continue;
        }
        let names = [&class.names[..], &test.names[1..]].concat();
        if tests.iter().any(|other| other.names == names) {
            continue;
        }
        let mut copy = Test {
            names,
            is_inherited: true,
            ..test.clone()
        };
        class.traits.add_to(&mut copy);
        inherited.push(copy);
    }
    inherited
}

/// Whether every class around a test is one of those that a runner collects.
fn is_collected(test: &Test, collected: &[&[String]]) -> bool {
    let Some((outermost, inner)) = test.group_names().split_first() else {
        return true;
    };
    collected.contains(&std::slice::from_ref(outermost))
        && inner
            .iter()
            .all(|name| collected.iter().any(|class| class.last() == Some(name)))
}
