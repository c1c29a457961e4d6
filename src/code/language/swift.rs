//! XCTest and Swift Testing. A test is named after its function, without the argument labels.

mod skim;

use tree_sitter::Node;

use super::{Descriptor, FileLayout, Grammar, TestFiles};
use crate::code::imports::Modules;
use crate::code::judge::{Effect, Flow, compares_the_same};
use crate::code::naming::{NameMatch, Naming, ReportedName, TestInProject, without_parameters};
use crate::code::parse::builder::{Builder, Next, Traits, child, children, grandchildren};
use crate::code::{Shape, SkipKind};
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const SWIFT: Descriptor = Descriptor {
    family: "Swift",
    extensions: &["swift"],
    grammar: Grammar::Tree(|| tree_sitter_swift::LANGUAGE.into()),
    string_nodes: &[
        "line_string_literal",
        "multi_line_string_literal",
        "raw_string_literal",
    ],
    skim: Some(|source| skim::BRACES.skim(source)),
    test_files: TestFiles::ByContent(has_test_marker),
    layout: FileLayout::HeadBelowImports,
    test_names: || pattern!(r"(func\s+|`\s*)+[[:word:][:^ascii:]]+"),
    modules: &MODULES,
    visit,
    effect,
    flow: Flow {
        blocks: "statements",
        ..Flow::USUAL
    },
    naming: Naming::fixed(compare),
    ..Descriptor::USUAL
};

fn has_test_marker(source: &str) -> bool {
    pattern!(r"(?-u)import XCTest|XCTestCase|@Test\b").is_match(source)
}

/// The `classname` is `Module.Outer.Inner`, or the module alone for a function outside any type.
fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let class = reported.classname.replace('/', ".");
    let without_module = class.split_once('.').map_or("", |(_, types)| types);
    let own_class = found.test.group_names().join(".");
    let name = without_parameters(reported.name).trim_matches('`');
    let is_its_class = without_module == own_class || class == own_class;
    NameMatch::same_title_if(name == found.test.own_name() && is_its_class)
}

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        // Structures, enumerations, actors and extensions are class declarations too.
        "class_declaration" | "protocol_declaration" => {
            class(builder, node);
            return Next::Inside;
        }
        "function_declaration" | "init_declaration" | "protocol_function_declaration" => {
            function(builder, node);
        }
        "property_declaration" | "typealias_declaration" | "enum_entry" => {
            for name in node.children_by_field_name("name", &mut node.walk()) {
                if name.kind() != "user_type" {
                    builder.symbol(name, node.byte_range(), Shape::Other);
                }
            }
        }
        _ => return Next::Inside,
    }
    Next::Past
}

fn class<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let name = builder.field(node, "name");
    if builder.field(node, "declaration_kind") != "extension" {
        let has_base = child(node, "inheritance_specifier").is_some();
        builder.named_symbol(node, Shape::of_type(has_base));
    }
    let may_inherit_tests = builder.field(node, "declaration_kind") == "class"
        && children(node).into_iter().any(|child| {
            let base = builder.text(child);
            child.kind() == "inheritance_specifier" && base != "XCTestCase" && base.contains("Test")
        });
    builder.outline.is_open_ended |= may_inherit_tests;
    builder.group(name, node.byte_range(), traits_of(builder, node));
}

fn function<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(name) = node.child_by_field_name("name") else {
        return;
    };
    let body = node.child_by_field_name("body").map(statements_of);
    builder.function(name, node.byte_range(), body);

    let is_marked = modifiers(node)
        .any(|modifier| pattern!(r"^@(Testing\.)?Test\b").is_match(builder.text(modifier)));
    if !is_marked && !is_xctest(builder, node) {
        return;
    }
    let mut traits = traits_of(builder, node);
    traits.labels.push(name.byte_range());
    let skips = pattern!(
        r"^(throw XCTSkip\(|try XCTSkip(If\(true|Unless\(false)[,)]|(?<fails>XCTExpectFailure\([^{]*$))"
    );
    traits.skip = traits.skip.or(builder.skip_in(body, skips));
    // A body that the grammar misread may have lost its assertions.
    traits.needs_no_assertion = node.has_error();
    let own_name = builder.text(name).trim_matches('`');
    builder.test(own_name, name, node.byte_range(), traits, body);
}

fn statements_of(body: Node<'_>) -> Node<'_> {
    match children(body)[..] {
        [statements] => statements,
        _ => body,
    }
}

/// XCTest runs each instance method that is visible to it, begins with `test` and takes nothing.
fn is_xctest(builder: &Builder, function: Node) -> bool {
    let is_hidden = modifiers(function)
        .any(|modifier| is_one_of(builder.text(modifier), "private fileprivate static class"));
    builder.is_test_file
        && builder.field(function, "name").starts_with("test")
        && !is_hidden
        && child(function, "parameter").is_none()
        && !builder.enclosing_names().is_empty()
        && builder.source.contains("XCTest")
}

fn modifiers(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    grandchildren(declaration, "modifiers").into_iter()
}

fn traits_of(builder: &Builder, declaration: Node) -> Traits {
    let mut traits = Traits::default();
    for modifier in modifiers(declaration) {
        let written = builder.text(modifier);
        // An ID among a test's data is not a claim about the test.
        let label = written.split("arguments:").next().unwrap_or(written);
        let start = modifier.start_byte();
        traits.labels.push(start..start + label.len());
        if pattern!(r#"\.disabled\(\s*("(?:[^"\\]|\\.)*")?\s*\)\s*[,)]"#).is_match(label) {
            traits.skip = Some(builder.skip(SkipKind::Skipped, modifier.byte_range()));
        }
    }
    traits
}

fn effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    match node.kind() {
        "throw_keyword" if !builder.source[node.end_byte()..].starts_with(" XCTSkip") => {
            Effect::Asserts
        }
        "for_statement" => Effect::Loops,
        "call_expression" | "macro_invocation" if is_tautology(builder.text(node)) => {
            Effect::Tautology
        }
        "simple_identifier" => name_effect(builder, node),
        _ => Effect::Nothing,
    }
}

fn name_effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let name = builder.text(node);
    let before = &builder.source[..node.start_byte()];
    let after = builder.source[node.end_byte()..].trim_start_matches(' ');
    if !after.starts_with(['(', '{']) {
        return Effect::Uses(name);
    }
    let fails_by_itself = is_one_of(
        name,
        "XCTFail XCTUnwrap wait fulfillment measure confirmation precondition fatalError",
    );
    Effect::of_name(name, fails_by_itself || before.ends_with("Issue."))
}

fn is_tautology(call: &str) -> bool {
    let constant =
        pattern!(r"^((XCTAssert(True)?|#expect)\(true|XCTAssertFalse\(false)(\)$|, *\x22)");
    let comparison = pattern!(
        r"^(?:XCTAssertEqual\(([[:word:][:^ascii:].]+), *|#expect\(([[:word:][:^ascii:].]+) == )([[:word:][:^ascii:].]+)\)$"
    );
    constant.is_match(call) || compares_the_same(comparison, call)
}

/// The one namespace of all Swift files. No other language can spell it.
const EVERY_FILE: &str = "<swift>";

/// Swift's imports. The files of a module all see each other, and only a build file says which
/// those are, so every Swift file is taken to see every other.
const MODULES: Modules = Modules {
    declarations: || {
        pattern!(r"(?-u)\b(?:(?:class +)?func|class|struct|enum|actor|protocol|typealias) +(\w+)")
    },
    namespace: |_| Some(EVERY_FILE.to_owned()),
    ..Modules::USUAL
};
