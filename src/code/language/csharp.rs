//! xUnit, NUnit and MSTest. A namespace is not part of a test's or a symbol's name.

use tree_sitter::Node;

use super::{Descriptor, Grammar, TestFiles};
use crate::code::imports::{Binding, Import, Modules, Stripped, namespace_in};
use crate::code::judge::{Effect, Flow, are_the_same};
use crate::code::naming::{NameMatch, Naming, ReportedName, TestInProject, without_parameters};
use crate::code::parse::builder::{Builder, Next, Traits, children, grandchildren};
use crate::code::{Cases, Shape, SkipKind};
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const CSHARP: Descriptor = Descriptor {
    family: "C#",
    extensions: &["cs"],
    grammar: Grammar::Tree(|| tree_sitter_c_sharp::LANGUAGE.into()),
    string_nodes: &[
        "string_literal",
        "verbatim_string_literal",
        "raw_string_literal",
        "interpolated_string_expression",
        "character_literal",
    ],
    test_files: TestFiles::ByContent(has_test_marker),
    test_names: || pattern!(r"[[:word:][:^ascii:]]+\s*[(<]"),
    modules: &MODULES,
    visit,
    effect,
    flow: Flow {
        catches_failure: |header| {
            pattern!(r"^catch\s*(\((System\.)?Exception\b[^)]*\)\s*)?$").is_match(header)
        },
        ..Flow::USUAL
    },
    naming: Naming::fixed(compare),
    ..Descriptor::USUAL
};

/// The attributes that run a method once for each set of arguments.
const PARAMETERISED: &str = "TestCase TestCaseSource DataTestMethod DataRow DynamicData";

fn has_test_marker(source: &str) -> bool {
    pattern!(
        r"(?x-u) [\[,] \s* [\w.]*
        (Fact|Theory|Test|TestCase|TestCaseSource|TestMethod) (Attribute)? \s* [\](,]"
    )
    .is_match(source)
}

/// The `classname` is `Namespace.Outer+Inner`. Some loggers repeat it before the method's name.
fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let name = without_parameters(reported.name);
    let (class, method) = match name.rsplit_once('.') {
        Some(qualified) => qualified,
        None => (without_parameters(reported.classname), name),
    };
    let class = format!(".{}", class.replace('+', "."));
    let own_class = format!(".{}", found.test.group_names().join("."));
    // Another file may have a class of the same name, in another namespace.
    NameMatch::same_title_if(method == found.test.own_name() && class.ends_with(&own_class))
}

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        "class_declaration"
        | "struct_declaration"
        | "interface_declaration"
        | "record_declaration"
        | "enum_declaration" => {
            class(builder, node);
            return Next::Inside;
        }
        "method_declaration" | "constructor_declaration" | "local_function_statement" => {
            method(builder, node);
        }
        "variable_declarator"
        | "property_declaration"
        | "event_declaration"
        | "delegate_declaration"
        | "enum_member_declaration" => {
            builder.named_symbol(node, Shape::Other);
        }
        _ => return Next::Inside,
    }
    Next::Past
}

fn class<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    // A partial class, like a derived one, has members in other files.
    let has_more_members = children(node)
        .into_iter()
        .any(|child| child.kind() == "base_list" || builder.text(child) == "partial");
    builder.class(node, has_more_members, traits_of(builder, node));
}

fn method<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(name) = node.child_by_field_name("name") else {
        return;
    };
    let body = node.child_by_field_name("body");
    builder.function(name, node.byte_range(), body);

    let attributes = grandchildren(node, "attribute_list");
    if attributes
        .iter()
        .any(|it| makes_a_test(attribute_name(builder, *it)))
    {
        let mut traits = traits_of(builder, node);
        let skips = pattern!(r"^Assert\.(Ignore|Inconclusive|Skip)\(");
        traits.skip = traits.skip.or(builder.skip_in(body, skips));
        builder.test(builder.text(name), name, node.byte_range(), traits, body);
    }
}

/// `Fact` for `[Xunit.FactAttribute]`.
fn attribute_name<'t>(builder: &Builder<'t>, attribute: Node) -> &'t str {
    let qualified = builder.field(attribute, "name");
    let name = qualified.rsplit('.').next().unwrap_or_default();
    name.strip_suffix("Attribute").unwrap_or(name)
}

/// Libraries extend xUnit with attributes such as `SkippableFact`.
fn makes_a_test(attribute: &str) -> bool {
    attribute.ends_with("Fact")
        || attribute.ends_with("Theory")
        || is_one_of(
            attribute,
            "Test TestCase TestCaseSource TestMethod DataTestMethod",
        )
}

fn traits_of(builder: &Builder, declaration: Node) -> Traits {
    let mut traits = Traits::default();
    for attribute in grandchildren(declaration, "attribute_list") {
        let name = attribute_name(builder, attribute);
        let written = builder.text(attribute);
        // An ID among a test's data is not a claim about the test.
        if !is_one_of(name, "InlineData DataRow TestCase") {
            traits.labels.push(attribute.byte_range());
        }
        // With `SkipWhen` or `SkipUnless`, `Skip` only gives the reason for a skip at run time.
        let has_skip_reason = makes_a_test(name)
            && pattern!(r"[(,]\s*Skip\s*=").is_match(written)
            && !pattern!(r"Skip(When|Unless)\s*=").is_match(written);
        if has_skip_reason || is_one_of(name, "Ignore Explicit") {
            traits.skip = Some(builder.skip(SkipKind::Skipped, attribute.byte_range()));
        }
        traits.marks.extend(trait_of(name, written));
        traits.needs_no_assertion |=
            name == "ExpectedException" || written.contains("ExpectedResult");
        if name.ends_with("Theory") || is_one_of(name, PARAMETERISED) {
            traits.cases = Cases::Unknown;
        }
    }
    traits
}

/// What a filter can ask for: `Category=Slow` for `[Trait("Category", "Slow")]`.
fn trait_of(attribute: &str, written: &str) -> Option<String> {
    let strings: Vec<&str> = written.split('"').skip(1).step_by(2).collect();
    match (attribute, &strings[..]) {
        ("Trait" | "Property" | "TestProperty", [name, value]) => Some(format!("{name}={value}")),
        ("Category" | "TestCategory", [value]) => Some(format!("Category={value}")),
        _ => None,
    }
}

fn effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    match node.kind() {
        "throw_statement" | "throw_expression" => Effect::Asserts,
        "foreach_statement" => Effect::Loops,
        "invocation_expression" => call_effect(builder, node),
        _ => Effect::Nothing,
    }
}

fn call_effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let Some(callee) = node.child_by_field_name("function") else {
        return Effect::Nothing;
    };
    let owner = builder.field(callee, "expression");
    let written = builder.text(callee.child_by_field_name("name").unwrap_or(callee));
    let name = written.split('<').next().unwrap_or(written);
    if owner.ends_with("Assert") {
        if is_tautology(name, &builder.arguments(node)) {
            return Effect::Tautology;
        }
        return Effect::Asserts;
    }
    // NSubstitute checks a call with `Received`, and FakeItEasy with `MustHaveHappened`.
    let checks_a_mock = name.starts_with("Received") || name.starts_with("DidNotReceive");
    let may_be_inherited = matches!(owner, "" | "this" | "base")
        && (builder.outline.is_open_ended || builder.source.contains("using static"));
    Effect::of_name(name, checks_a_mock || may_be_inherited)
}

fn is_tautology(assertion: &str, arguments: &[&str]) -> bool {
    match (assertion, arguments) {
        ("True" | "IsTrue", ["true", ..])
        | ("False" | "IsFalse", ["false", ..])
        | ("That", ["true"] | ["true", "Is.True", ..]) => true,
        ("Equal" | "AreEqual" | "Same" | "AreSame", [left, right, ..]) => are_the_same(left, right),
        _ => false,
    }
}

/// `using`. A file also sees its own namespace, and those around it.
const MODULES: Modules = Modules {
    declarations: || {
        pattern!(r"(?-u)\b(?:class|interface|enum|record|struct) +(\w+)|[\w>\]?] +(\w+)\(")
    },
    imports,
    namespace: |code| namespace_in(code, pattern!(r"(?m-u)^namespace +([\w.]+)")),
    ..Modules::USUAL
};

fn imports(file: &Stripped) -> Vec<Import> {
    let own = (MODULES.namespace)(&file.code).unwrap_or_default();
    let mut imports = Vec::new();
    for (dot, _) in own.match_indices('.') {
        imports.push(Import::new(&own[..dot], Binding::Package));
    }
    let statement = pattern!(r"(?m-u)^ *(?:global +)?using +([\w.]+);");
    for found in statement.captures_iter(&file.code) {
        imports.push(Import::new(&found[1], Binding::Package));
    }
    imports
}
