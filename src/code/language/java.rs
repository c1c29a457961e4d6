//! JUnit 4 and 5, and TestNG.

mod mutation;

use tree_sitter::Node;

use super::{Descriptor, FileLayout, Grammar, TestFiles, junit};
use crate::code::Shape;
use crate::code::imports::{Binding, Import, Modules, Packages, Stripped};
use crate::code::judge::{Effect, Flow, Names, are_the_same, constant};
use crate::code::naming::{Location, NameMatch, Naming, ReportedName, TestInProject, share_an_end};
use crate::code::parse::builder::{Builder, Next};
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const JAVA: Descriptor = Descriptor {
    family: "Java",
    extensions: &["java"],
    grammar: Grammar::Tree(|| tree_sitter_java::LANGUAGE.into()),
    string_nodes: &["string_literal", "character_literal"],
    test_files: TestFiles::ByContent(has_test_marker),
    layout: FileLayout::HeadBelowImports,
    test_names: || pattern!(r"[[:word:][:^ascii:]]+\s*\("),
    modules: &MODULES,
    mutation: Some(&mutation::SYNTAX),
    visit,
    effect,
    flow: Flow {
        loops: "enhanced_for_statement",
        catches_failure: junit::catches_failure,
        ..Flow::USUAL
    },
    names: Some(&NAMES),
    naming: Naming {
        compare,
        title_pattern: junit::title_pattern,
        location: Some(Location {
            of_test: |found| vec![full_class_name(found)],
            of_result: |reported| reported.classname.replace('$', "."),
        }),
    },
    // Maven and Gradle are both usual, and the test's file does not say which one builds it.
    ..Descriptor::USUAL
};

const NAMES: Names = Names {
    binders: &[
        ("variable_declarator", "name"),
        ("enhanced_for_statement", "name"),
        ("formal_parameter", "name"),
        ("method_declaration", "name"),
        ("class_declaration", "name"),
    ],
    is_inert: |code| {
        pattern!(
            r"(?x-u) ^( (Assert(ions)?\.)?assert(Equals|NotEquals|True|False|Null|NotNull|Same|That)\(
            | (Mockito\.)?(when|verify|times|any[A-Za-z]*)\( | (Math|String|Integer|List|Map|var)\b )"
        )
        .is_match(code)
    },
    has_extension_methods: false,
    is_test_code: |_| true,
};

fn has_test_marker(source: &str) -> bool {
    pattern!(r"@[A-Za-z.]*Test|extends [A-Za-z]*Test").is_match(source)
}

/// The `classname` is `package.Outer$Inner`.
fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let has_title = found
        .title_pattern
        .is_none_or(|it| it.is_match(reported.name));
    let class = reported.classname.replace('$', ".");
    NameMatch::same_if(has_title && share_an_end(&class, &full_class_name(found)))
}

fn full_class_name(found: &TestInProject) -> String {
    let package = found.project.jvm_package(found.path);
    format!("{package}.{}", found.test.group_names().join("."))
}

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration" => {
            class(builder, node);
            return Next::Inside;
        }
        "method_declaration" | "constructor_declaration" => method(builder, node),
        "variable_declarator" | "enum_constant" => {
            builder.named_symbol(node, Shape::Other);
        }
        _ => return Next::Inside,
    }
    Next::Past
}

fn class<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let has_base = node.child_by_field_name("superclass").is_some()
        || node.child_by_field_name("interfaces").is_some();
    let traits = junit::traits_of(builder, &junit::annotations(node));
    builder.class(node, has_base, traits);
}

fn method<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(name) = node.child_by_field_name("name") else {
        return;
    };
    let body = node.child_by_field_name("body");
    builder.function(name, node.byte_range(), body);

    let own_name = builder.text(name);
    if let Some(traits) = junit::test_traits(builder, node, own_name, body) {
        builder.test(own_name, name, node.byte_range(), traits, body);
    }
}

fn effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    match node.kind() {
        "assert_statement" if builder.text(node).trim_end_matches(';') == "assert true" => {
            Effect::Tautology
        }
        // AssertJ checks nothing until a method is called on the result.
        "expression_statement"
            if node.named_child(0).is_some_and(|call| {
                builder.field(call, "name") == "assertThat" && builder.arguments(call).len() == 1
            }) =>
        {
            Effect::Tautology
        }
        "assert_statement" | "throw_statement" => Effect::Asserts,
        "enhanced_for_statement" => Effect::Loops,
        "method_invocation" => call_effect(builder, node),
        _ => Effect::Nothing,
    }
}

fn call_effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let name = builder.field(node, "name");
    if is_tautology(name, &builder.arguments(node)) {
        return Effect::Tautology;
    }
    let may_be_inherited = matches!(builder.field(node, "object"), "" | "this" | "super")
        && (builder.outline.is_open_ended || builder.source.contains("import static"));
    let sets_up_a_mock = is_one_of(name, "when mock any given");
    let may_check = is_one_of(name, "then await") || (may_be_inherited && !sets_up_a_mock);
    Effect::of_name(name, may_check)
}

fn is_tautology(assertion: &str, arguments: &[&str]) -> bool {
    match (assertion, arguments) {
        ("assertTrue", [condition, ..]) => constant(condition) == Some(true),
        ("assertFalse", [condition, ..]) => constant(condition) == Some(false),
        ("assertEquals" | "assertSame", [left, right]) => are_the_same(left, right),
        _ => false,
    }
}

/// Java's imports. The files of a package all see each other.
const MODULES: Modules = Modules {
    declarations: || pattern!(r"(?-u)\b(?:class|interface|enum|record) +(\w+)|[\w>\]] +(\w+)\("),
    imports,
    namespace: junit::package,
    locate,
    ..Modules::USUAL
};

fn imports(file: &Stripped) -> Vec<Import> {
    let mut imports = Vec::new();
    let statement = pattern!(r"(?m-u)^import +(static +)?([\w.]+)\.(\w+|\*);");
    for found in statement.captures_iter(&file.code) {
        let owner = &found[2];
        let name = &found[3];
        if name == "*" {
            imports.push(Import::new(owner, Binding::Package));
        } else if found.get(1).is_some() {
            imports.push(Import::of_name(owner, name));
        } else {
            imports.push(Import::of_name(&format!("{owner}.{name}"), name));
        }
    }
    imports
}

/// `module` is a class.
fn locate(packages: &Packages, _from: &str, module: &str) -> Vec<String> {
    let class = format!("{}.java", module.replace('.', "/"));
    let files = packages.files.matching(&class);
    files.into_iter().map(str::to_owned).collect()
}
