//! JUnit 4 and 5, and TestNG.

use tree_sitter::Node;

use super::Reader;
use crate::code::builder::{Builder, Next, Traits, children};
use crate::code::judge::{Step, are_the_same, sounds_like_a_check};
use crate::code::{Cases, Shape, SkipKind};
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const READER: Reader = Reader {
    may_hold_tests,
    visit,
    step,
    finish: |_| {},
};

fn may_hold_tests(_path: &str, source: &str) -> bool {
    pattern!(r"@[A-Za-z.]*Test|extends [A-Za-z]*Test").is_match(source)
}

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration" => {
            let is_derived = node
                .child_by_field_name("superclass")
                .or(node.child_by_field_name("interfaces"))
                .is_some();
            builder.outline.is_open_ended |= is_derived;
            let name = builder.named_symbol(
                node,
                if is_derived {
                    Shape::Derived
                } else {
                    Shape::Other
                },
            );
            builder.open(name, node.byte_range(), annotations(builder, node).0);
            return Next::Inside;
        }
        "method_declaration" | "constructor_declaration" => {
            let Some(name) = node.child_by_field_name("name") else {
                return Next::Past;
            };
            let (body, (mut traits, is_test)) =
                (node.child_by_field_name("body"), annotations(builder, node));
            builder.function(name, node.byte_range(), body);
            if is_test
                || (builder.text(name).starts_with("test")
                    && builder.source.contains("extends TestCase"))
            {
                let never_holds =
                    pattern!(r"^(Assum[a-z]*\.)?(assumeTrue\(false|assumeFalse\(true|abort\()");
                traits.skip = traits.skip.or_else(|| builder.skip_in(body?, never_holds));
                builder.test(builder.text(name), name, node.byte_range(), traits, body);
            }
        }
        "variable_declarator" | "enum_constant" => drop(builder.named_symbol(node, Shape::Other)),
        _ => return Next::Inside,
    }
    Next::Past
}

/// The traits that a declaration's annotations give it, and whether they make it a test.
fn annotations(builder: &Builder, node: Node) -> (Traits, bool) {
    let (mut traits, mut is_test) = (Traits::default(), false);
    for annotation in children(node)
        .into_iter()
        .filter(|child| child.kind() == "modifiers")
        .flat_map(children)
    {
        let (name, arguments) = (
            builder
                .field(annotation, "name")
                .rsplit('.')
                .next()
                .unwrap_or_default(),
            builder.field(annotation, "arguments"),
        );
        traits.labels.push(annotation.byte_range());
        if matches!(name, "Disabled" | "Ignore")
            || (name == "Test" && pattern!(r"enabled\s*=\s*false").is_match(arguments))
        {
            traits.skip = builder.skip(SkipKind::Skipped, annotation.byte_range());
        }
        traits
            .marks
            .extend((name == "Tag").then(|| arguments.trim_matches(['(', ')', '"']).to_owned()));
        traits.expects_error |=
            name == "TestFactory" || (name == "Test" && arguments.contains("expected"));
        if is_one_of(
            name,
            "ParameterizedTest RepeatedTest TestFactory TestTemplate",
        ) {
            traits.cases = Cases::Unknown;
        }
        is_test |= name == "Test" || traits.cases == Cases::Unknown;
    }
    (traits, is_test)
}

fn step<'t>(builder: &Builder<'t>, node: Node<'t>) -> Step<'t> {
    match node.kind() {
        "assert_statement" if builder.text(node).trim_end_matches(';') == "assert true" => {
            Step::Tautology
        }
        "assert_statement" | "throw_statement" => Step::Asserts,
        "enhanced_for_statement" => Step::Loops,
        "method_invocation" => {
            let name = builder.field(node, "name");
            let arguments = builder.arguments(node);
            let may_be_inherited = matches!(builder.field(node, "object"), "" | "this" | "super")
                && (builder.outline.is_open_ended || builder.source.contains("import static"));
            match (name, &arguments[..]) {
                ("assertTrue", ["true", ..]) | ("assertFalse", ["false", ..]) => Step::Tautology,
                ("assertEquals" | "assertSame", [left, right]) if are_the_same(left, right) => {
                    Step::Tautology
                }
                _ if sounds_like_a_check(name)
                    || is_one_of(name, "then await")
                    || (may_be_inherited && !is_one_of(name, "when mock any given")) =>
                {
                    Step::Delegates(name)
                }
                _ => Step::Uses(name),
            }
        }
        _ => Step::Nothing,
    }
}
