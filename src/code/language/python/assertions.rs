//! What fails a Python test.

use tree_sitter::Node;

use crate::code::judge::{Effect, are_the_same, sounds_like_a_check};
use crate::code::parse::builder::{Builder, argument_nodes, children};
use crate::text::words::{has_word, is_one_of};
use crate::text::{line_start, pattern};

/// Calls that raise when a check fails, though their names do not say so.
const RAISING_CALLS: &str = "warns deprecated_call raise_for_status fnmatch_lines simplefilter";

pub fn effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let never_empty = || pattern!(r"^([\[(]\s*[^\])\s]|range\([1-9][0-9]*\))");
    match node.kind() {
        "assert_statement" => match children(node).first() {
            Some(condition) if is_always_true(builder, *condition) => Effect::Tautology,
            _ => Effect::Asserts,
        },
        "raise_statement" => Effect::Asserts,
        "for_statement" if !never_empty().is_match(builder.field(node, "right")) => Effect::Loops,
        "identifier" if builder.text(node) == "AssertionError" && !is_caught(builder, node) => {
            Effect::Asserts
        }
        "identifier" => Effect::Uses(builder.text(node)),
        "call" => call_effect(builder, node),
        _ => Effect::Nothing,
    }
}

/// Whether a name stands in the header of an `except` clause.
fn is_caught(builder: &Builder, name: Node) -> bool {
    let line = &builder.source[line_start(builder.source, name.start_byte())..name.start_byte()];
    line.trim_start().starts_with("except") && !line.contains(':')
}

fn call_effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let callee = builder.field(node, "function");
    let name = callee.rsplit('.').next().unwrap_or(callee);
    let root = callee.split(['.', '(']).next().unwrap_or(callee);
    if name.starts_with("assert") && is_tautology(builder, name, &argument_nodes(node)) {
        return Effect::Tautology;
    }
    if is_one_of(name, RAISING_CALLS)
        || name.starts_with("wait_for")
        || builder.field(node, "arguments").contains("check=True")
    {
        return Effect::Asserts;
    }
    if sounds_like_a_check(name)
        || builder.imported_helpers.contains(&root)
        || callee.strip_prefix("self.") == Some(name)
        || (root == callee && is_fixture(builder, node, root))
    {
        return Effect::Delegates(name);
    }
    Effect::Nothing
}

/// Whether `name` is a parameter of the outermost function around a call.
fn is_fixture<'t>(builder: &Builder<'t>, call: Node<'t>, name: &str) -> bool {
    if name.starts_with(char::is_uppercase) {
        return false;
    }
    builder
        .ancestors(call)
        .find(|it| it.kind() == "function_definition")
        .is_some_and(|it| has_word(builder.field(it, "parameters"), name))
}

fn is_tautology(builder: &Builder, assertion: &str, arguments: &[Node]) -> bool {
    match (assertion, arguments) {
        ("assertTrue", [condition, ..]) => is_always_true(builder, *condition),
        ("assertFalse", [condition, ..]) => condition.kind() == "false",
        ("assertEqual" | "assertIs", [left, right, ..]) => {
            are_the_same(builder.text(*left), builder.text(*right))
        }
        _ => false,
    }
}

fn is_always_true(builder: &Builder, node: Node) -> bool {
    match (node.kind(), &children(node)[..]) {
        ("true" | "lambda" | "generator_expression", _) | ("tuple" | "list", [_, ..]) => true,
        ("integer" | "string", _) => {
            let text = builder.text(node);
            !matches!(text, "0" | "''" | "\"\"") && !text.starts_with('f')
        }
        ("parenthesized_expression", [inner]) => is_always_true(builder, *inner),
        ("not_operator", [inner]) => matches!(inner.kind(), "false" | "none"),
        ("boolean_operator", [left, right]) => {
            operator(builder, *left, *right) == "or"
                && (left.kind() == "true" || is_always_true(builder, *right))
        }
        ("comparison_operator", [left, right]) => comparison_always_holds(builder, *left, *right),
        _ => false,
    }
}

/// `x == x`, or `len(x) >= 0`.
fn comparison_always_holds(builder: &Builder, left: Node, right: Node) -> bool {
    let operator = operator(builder, left, right);
    if are_the_same(builder.text(left), builder.text(right)) {
        return matches!(operator, "==" | "is" | "<=" | ">=");
    }
    let is_length = left.kind() == "call" && builder.field(left, "function") == "len";
    is_length && operator == ">=" && builder.text(right) == "0"
}

fn operator<'t>(builder: &Builder<'t>, left: Node, right: Node) -> &'t str {
    builder.source[left.end_byte()..right.start_byte()].trim()
}
