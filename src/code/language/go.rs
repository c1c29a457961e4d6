//! The `testing` package, with testify's suites. A subtest counts as a case of its test.

use tree_sitter::Node;

use super::Reader;
use crate::code::builder::{Builder, Next, Traits};
use crate::code::judge::{Step, are_the_same, sounds_like_a_check};
use crate::code::{Cases, Shape, Variant};
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const READER: Reader = Reader {
    may_hold_tests: |path, _| path.ends_with("_test.go"),
    visit,
    step,
    finish: |_| {},
};

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        "function_declaration" => function(builder, node),
        "method_declaration" => {
            let receiver = builder
                .field(node, "receiver")
                .split('[')
                .next()
                .unwrap_or_default();
            let owner = crate::text::words::split(receiver)
                .last()
                .unwrap_or_default()
                .to_owned();
            builder.scopes.push(crate::code::builder::Scope {
                name: owner,
                end: node.end_byte(),
                traits: Traits::default(),
            });
            function(builder, node);
        }
        "type_spec" | "type_alias" => {
            let name = builder.named_symbol(node, Shape::Other);
            builder.open(name, node.byte_range(), Traits::default());
            return Next::Inside;
        }
        "const_spec" | "var_spec" | "field_declaration" | "method_elem" => {
            for name in node
                .children_by_field_name("name", &mut node.walk())
                .filter(Node::is_named)
            {
                builder.symbol(name, node.byte_range(), Shape::Other);
            }
        }
        _ => return Next::Inside,
    }
    Next::Past
}

fn function<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some((name, body)) = node
        .child_by_field_name("name")
        .zip(node.child_by_field_name("body"))
    else {
        return;
    };
    builder.function(name, node.byte_range(), Some(body));
    let (own_name, code) = (builder.text(name), builder.text(body));
    let is_example = own_name.starts_with("Example") && code.contains("utput:");
    if !builder.is_test_file
        || own_name == "TestMain"
        || !(is_example || pattern!("^(Test|Fuzz)([^a-z]|$)").is_match(own_name))
    {
        return;
    }
    let mut traits = Traits {
        expects_error: !own_name.starts_with("Test"),
        ..Traits::default()
    };
    traits.skip = builder.skip_in(body, pattern!(r"^[a-z]+(\.T\(\))?\.Skip(f|Now)?\("));
    let mut subtests = Some(Vec::new());
    for run in pattern!(r#"\b[ts]\.Run\(\s*(?:"([^"\n]*)"\s*,)?"#).captures_iter(code) {
        traits.labels.extend(
            run.get(1)
                .map(|title| body.start_byte() + title.start()..body.start_byte() + title.end()),
        );
        subtests = subtests.zip(run.get(1)).map(|(known, title)| {
            [
                known,
                vec![Variant {
                    id: title.as_str().replace(' ', "_"),
                    marks: Vec::new(),
                }],
            ]
            .concat()
        });
    }
    // A helper that is handed `t` may add subtests of its own.
    let calls_a_helper = pattern!(r"(?m)^\s*[a-zA-Z_][A-Za-z0-9_]*\(t[,)]").is_match(code);
    traits.cases = match subtests.filter(|known| known.is_empty() || !calls_a_helper) {
        Some(known) if known.is_empty() && !code.contains(".Run(") => Cases::One,
        Some(known) if !known.is_empty() => Cases::Known(known),
        _ => Cases::Unknown,
    };
    builder.test(own_name, name, node.byte_range(), traits, Some(body));
}

fn step<'t>(builder: &Builder<'t>, node: Node<'t>) -> Step<'t> {
    match node.kind() {
        "for_statement"
            if pattern!(r"^for [^{]*range [a-zA-Z_.]+\(").is_match(builder.text(node)) =>
        {
            Step::Loops
        }
        "if_statement"
            if builder.field(node, "condition") == "false"
                && node.child_by_field_name("alternative").is_none() =>
        {
            Step::Tautology
        }
        // The race detector is the assertion of a test that only starts goroutines.
        "go_statement" => Step::Asserts,
        "var_spec" if builder.text(node).starts_with("_ ") => Step::Asserts,
        "identifier" => Step::Uses(builder.text(node)),
        "call_expression" => call(builder, node),
        _ => Step::Nothing,
    }
}

fn call<'t>(builder: &Builder<'t>, node: Node<'t>) -> Step<'t> {
    let callee = builder.field(node, "function");
    let (owner, name) = callee.rsplit_once('.').unwrap_or(("", callee));
    let arguments = builder.arguments(node);
    match (owner, name, &arguments[..]) {
        ("assert" | "require", "True", [_, "true", ..])
        | ("assert" | "require", "False", [_, "false", ..]) => Step::Tautology,
        ("assert" | "require", "Equal", [_, left, right, ..]) if are_the_same(left, right) => {
            Step::Tautology
        }
        ("assert" | "require" | "s" | "suite" | "is", ..) | ("", "panic", _) => Step::Asserts,
        (_, "Error" | "Errorf", [_, ..]) if owner != "fmt" && owner != "http" => Step::Asserts,
        _ if is_one_of(name, "Fatal Fatalf Fail FailNow") => Step::Asserts,
        _ if sounds_like_a_check(name)
            || arguments
                .iter()
                .any(|argument| is_one_of(argument, "t tt tb s.T()")) =>
        {
            Step::Delegates(name)
        }
        (_, _, _) if !owner.is_empty() => Step::Uses(name),
        _ => Step::Nothing,
    }
}
