//! JUnit and kotlin.test, whose tests are annotated functions, and Kotest.

use tree_sitter::Node;

use super::{Descriptor, FileLayout, Grammar, TestFiles, junit};
use crate::code::imports::{Binding, Import, Modules, Stripped};
use crate::code::judge::{Effect, Flow, compares_the_same};
use crate::code::naming::{NameMatch, Naming, ReportedName, TestInProject};
use crate::code::parse::builder::{Builder, Next, Traits, child, children};
use crate::code::{Cases, Shape, SkipKind};
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const KOTLIN: Descriptor = Descriptor {
    family: "Java",
    extensions: &["kt"],
    grammar: Grammar::Tree(|| tree_sitter_kotlin_ng::LANGUAGE.into()),
    string_nodes: &[
        "string_literal",
        "multiline_string_literal",
        "character_literal",
    ],
    test_files: TestFiles::ByContent(has_test_marker),
    layout: FileLayout::HeadBelowImports,
    test_names: || pattern!(r#"[[:word:][:^ascii:]]+\s*[(`"]"#),
    modules: &MODULES,
    visit,
    effect,
    flow: Flow {
        branches: "if_expression while_statement",
        handlers: "catch_block",
        catches_failure: junit::catches_failure,
        swallows: |code| {
            code.starts_with("runCatching {") && code.ends_with('}') && !code.contains("}.")
        },
        ..Flow::USUAL
    },
    naming: Naming {
        compare,
        title_pattern: junit::title_pattern,
        location: None,
    },
    ..Descriptor::USUAL
};

fn has_test_marker(source: &str) -> bool {
    pattern!(r"@[A-Za-z.]*Test|io\.kotest\.core|: *[A-Za-z]+Spec *\(").is_match(source)
}

/// The `classname` is `package.Outer$Inner`. Kotest gives only the class of the specification.
fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let is_displayed = found
        .title_pattern
        .is_some_and(|title| title.is_match(reported.name));
    if !is_displayed && !is_same_title(found.test.own_name(), reported.name) {
        return NameMatch::Different;
    }
    let class = format!(".{}", reported.classname.replace('$', "."));
    let groups = found.test.group_names();
    let is_in_class =
        (1..=groups.len()).any(|depth| class.ends_with(&format!(".{}", groups[..depth].join("."))));
    let is_in_other_inner_class =
        reported.classname.contains('$') && !class.ends_with(&groups.join("."));
    // A package need not follow the folders, so another file may have a class of this name.
    NameMatch::same_title_if(is_in_class && !is_in_other_inner_class)
}

/// JUnit adds the parameters to a name, and some of Kotest's styles put a word before it.
fn is_same_title(own: &str, reported: &str) -> bool {
    reported.match_indices(own).any(|(start, _)| {
        matches!(&reported[..start], "" | "should " | "Then: ")
            && pattern!(r"^(\(.*\))?(\[.*\])?$").is_match(&reported[start + own.len()..])
    })
}

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        "class_declaration" | "object_declaration" => class(builder, node),
        "annotated_expression" => misread_class(builder, node),
        "function_declaration" => {
            function(builder, node);
            return Next::Past;
        }
        "variable_declaration" | "class_parameter" | "enum_entry" | "type_alias" => {
            if let Some(name) = child(node, "identifier") {
                let is_property = node.kind() == "variable_declaration";
                let whole = match node.parent() {
                    Some(property) if is_property => property,
                    _ => node,
                };
                builder.symbol(name, whole.byte_range(), Shape::Other);
            }
        }
        "call_expression" | "infix_expression" | "binary_expression" if builder.is_test_file => {
            return titled_block(builder, node);
        }
        _ => {}
    }
    Next::Inside
}

fn class<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let has_base = child(node, "delegation_specifiers").is_some();
    let traits = junit::traits_of(builder, &junit::annotations(node));
    builder.class(node, has_base, traits);
}

/// The grammar may read `@A(1) class B { … }` as annotations on the infix call `class B { … }`.
fn misread_class<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    if node
        .parent()
        .is_some_and(|outer| outer.kind() == node.kind())
    {
        return;
    }
    let mut annotations = Vec::new();
    let mut inner = node;
    while inner.kind() == "annotated_expression"
        && let [annotation, .., expression] = children(inner)[..]
    {
        annotations.push(annotation);
        inner = expression;
    }
    if let [keyword, name, _] = children(inner)[..]
        && is_one_of(builder.text(keyword), "class object interface")
    {
        builder.symbol(name, node.byte_range(), Shape::Other);
        let traits = junit::traits_of(builder, &annotations);
        builder.group(builder.text(name), node.byte_range(), traits);
    }
}

fn function<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(name) = node.child_by_field_name("name") else {
        return;
    };
    let body = child(node, "function_body").map(|body| child(body, "block").unwrap_or(body));
    builder.function(name, node.byte_range(), body);

    let own_name = builder.text(name).trim_matches('`');
    let Some(mut traits) = junit::test_traits(builder, node, own_name, body) else {
        return;
    };
    traits.labels.push(name.byte_range());
    // A body that the grammar misread may have lost its assertions.
    traits.needs_no_assertion |= node.has_error();
    builder.test(own_name, name, node.byte_range(), traits, body);
}

/// Names are judged wherever they stand, since `a shouldBe b` and `assertThrows<E> { … }` are
/// calls that the grammar does not read as such.
fn effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    match node.kind() {
        "throw_expression" => Effect::Asserts,
        "for_statement" => Effect::Loops,
        "call_expression" | "infix_expression" if is_tautology(builder.text(node)) => {
            Effect::Tautology
        }
        "identifier" => name_effect(builder, node),
        _ => Effect::Nothing,
    }
}

fn name_effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let name = builder.text(node);
    let after = builder.source[node.end_byte()..].trim_start_matches(' ');
    let is_called = after.starts_with(['(', '{', '<']);
    if !is_called && !name.starts_with("should") {
        return Effect::Uses(name);
    }
    let has_receiver = builder.source[..node.start_byte()].ends_with('.');
    // A helper may come from a base class, or from any file of the package with no import.
    let may_be_a_helper = !has_receiver
        && name.starts_with(char::is_lowercase)
        && !is_one_of(
            name,
            "println print listOf mapOf setOf mutableListOf repeat runTest runBlocking launch \
             delay mock mockk every coEvery whenever any TODO",
        );
    Effect::of_name(name, may_be_a_helper)
}

fn is_tautology(call: &str) -> bool {
    let constant = pattern!(r"^(\w+\.)?(assert(True)?\(true|assertFalse\(false)(\)$|, *\x22)");
    let comparison = pattern!(
        r"^(?:\w+\.)?assert(?:Equals|Same)\(([\w.]+), *([\w.]+)\)$|^([\w.]+) shouldBe ([\w.]+)$"
    );
    constant.is_match(call) || compares_the_same(comparison, call)
}

/// Kotlin's imports. A file need not be named after a class, so an import leads to its package.
const MODULES: Modules = Modules {
    declarations: || {
        pattern!(
            r"(?x-u) \b (?:class|interface|object|typealias|fun|val|var) \ +
            (?:<[\w\ ,:]*>\ *)? (?:[\w<>?]+\.)* (\w+)"
        )
    },
    imports,
    namespace: junit::package,
    ..Modules::USUAL
};

fn imports(file: &Stripped) -> Vec<Import> {
    let mut imports = Vec::new();
    let statement = pattern!(r"(?m-u)^import +([\w.]+)\.(\w+(?: +as +\w+)?|\*)");
    for found in statement.captures_iter(&file.code) {
        if &found[2] == "*" {
            imports.push(Import::new(&found[1], Binding::Package));
        } else {
            imports.push(Import::of_name(&found[1], &found[2]));
        }
    }
    imports
}

const TESTS: &str = "test it should then expect scenario";
const GROUPS: &str = "context describe given when and feature";

/// Kotest's styles, in which a test is a title and a block: `test("a") { … }` or `"a" { … }`.
fn titled_block<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    let Some(&block) = children(node).last() else {
        return Next::Inside;
    };
    if !is_one_of(block.kind(), "annotated_lambda lambda_literal") {
        return Next::Inside;
    }
    let head = &builder.source[node.start_byte()..block.start_byte()];
    let titled = pattern!(
        r#"(?sx) ^ (?: `?(?<function>\w+)`? \s*\(\s* )? "(?<title>(?:[^"\\]|\\.)*)" \s*\)?\s*
        (?<rest> \.config.* | - | should | `?[wW]hen`? )? \s* $"#
    );
    let Some(found) = titled.captures(head) else {
        return Next::Inside;
    };
    let function = found.name("function").map_or("", |name| name.as_str());
    let function = function.to_lowercase();
    let enabled_form = function.strip_prefix('x').unwrap_or(&function);
    let rest = found.name("rest").map_or("", |rest| rest.as_str());
    let title = found["title"].replace("\\\"", "\"");

    let head_span = node.start_byte()..block.start_byte();
    let mut traits = Traits::default();
    traits.labels.push(head_span.clone());
    if enabled_form != function || title.starts_with('!') || junit::is_switched_off(rest) {
        traits.skip = Some(builder.skip(SkipKind::Skipped, head_span));
    }
    if title.contains('$') {
        traits.cases = Cases::Unknown;
    }
    let opens_a_group = !rest.is_empty() && !rest.starts_with(".config");
    if opens_a_group || is_one_of(enabled_form, GROUPS) {
        builder.group(&title, node.byte_range(), traits);
    } else if function.is_empty() || is_one_of(enabled_form, TESTS) {
        traits.needs_no_assertion = block.has_error();
        builder.test(&title, node, node.byte_range(), traits, Some(block));
        return Next::Past;
    }
    Next::Inside
}
