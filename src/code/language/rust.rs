//! `#[test]` and its relatives, also inside macros such as `proptest!`.

use std::ops::Range;

use tree_sitter::Node;

use super::Reader;
use crate::code::builder::{Builder, Next, Traits};
use crate::code::judge::{Step, are_the_same, sounds_like_a_check};
use crate::code::{Cases, Group, Shape, SkipKind};
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const READER: Reader = Reader {
    may_hold_tests,
    visit,
    step,
    finish: |_| {},
};

fn may_hold_tests(_path: &str, source: &str) -> bool {
    pattern!(r"(?-u)#\[[\w:]*(test|test_case|quickcheck)\b").is_match(source)
}

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        "function_item" | "function_signature_item" => {
            let Some(name) = node.child_by_field_name("name") else {
                return Next::Past;
            };
            function(
                builder,
                name,
                &attributes_above(node),
                node.byte_range(),
                node.child_by_field_name("body"),
            );
        }
        "mod_item" | "struct_item" | "enum_item" | "trait_item" | "union_item" => {
            let name = builder.named_symbol(node, Shape::Other);
            let start = attributes_above(node)
                .first()
                .map_or(node.start_byte(), |first| first.start);
            let inner_doc = node
                .child_by_field_name("body")
                .map(|body| body.named_children(&mut body.walk()).collect::<Vec<_>>())
                .unwrap_or_default();
            let labels = inner_doc
                .into_iter()
                .filter(|child| builder.text(*child).starts_with("//!"))
                .map(|doc| doc.byte_range())
                .collect();
            builder.open(
                name,
                start..node.end_byte(),
                Traits {
                    labels,
                    ..Traits::default()
                },
            );
            return Next::Inside;
        }
        "impl_item" => {
            let owner = builder
                .field(node, "type")
                .split('<')
                .next()
                .unwrap_or_default();
            builder.open(
                owner.rsplit("::").next().unwrap_or(owner),
                node.byte_range(),
                Traits::default(),
            );
            return Next::Inside;
        }
        "const_item" | "static_item" | "type_item" | "macro_definition" | "enum_variant"
        | "field_declaration" | "associated_type" => {
            builder.named_symbol(node, Shape::Other);
        }
        "use_declaration" => import(builder, node),
        "macro_invocation" => tests_in_macro(builder, node),
        "attribute_item" => {}
        _ => return Next::Inside,
    }
    Next::Past
}

fn attributes_above(node: Node) -> Vec<Range<usize>> {
    let above = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling)
        .take_while(|sibling| {
            sibling.kind() == "attribute_item" || sibling.kind().contains("comment")
        });
    let mut attributes: Vec<_> = above
        .filter(|sibling| sibling.kind() == "attribute_item")
        .map(|attribute| attribute.byte_range())
        .collect();
    attributes.reverse();
    attributes
}

fn function<'t>(
    builder: &mut Builder<'t>,
    name: Node<'t>,
    attributes: &[Range<usize>],
    item: Range<usize>,
    body: Option<Node<'t>>,
) {
    let span = attributes.first().map_or(item.start, |first| first.start)..item.end;
    let (mut traits, mut is_test) = (
        Traits {
            labels: attributes.to_vec(),
            ..Traits::default()
        },
        false,
    );
    for attribute in attributes {
        let path = builder.source[attribute.clone()]
            .trim_start_matches(['#', '[', ' '])
            .split(['(', ']', '=', ' '])
            .next()
            .unwrap_or_default();
        match path.rsplit("::").next().unwrap_or(path) {
            "ignore" => traits.skip = builder.skip(SkipKind::Skipped, attribute.clone()),
            "should_panic" => traits.expects_error = true,
            "rstest" | "test_case" | "quickcheck" => {
                (is_test, traits.cases, traits.expects_error) = (
                    true,
                    Cases::Unknown,
                    !path.ends_with("rstest") || traits.expects_error,
                )
            }
            last => is_test |= last == "test" || last == "proptest" || last == "wasm_bindgen_test",
        }
    }
    traits.expects_error |=
        body.is_some_and(|body| builder.source[name.end_byte()..body.start_byte()].contains("->"));
    builder.function(name, span.clone(), body);
    if is_test {
        builder.test(builder.text(name), name, span, traits, body);
    }
}

fn import<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let (is_exported, is_support) = (
        builder.text(node).starts_with("pub"),
        super::is_test_support(builder.text(node)) || builder.text(node).contains("common::"),
    );
    crate::code::builder::walk(node, |part| {
        if part.kind() == "identifier" && !builder.source[part.end_byte()..].starts_with("::") {
            builder
                .imported_helpers
                .extend(is_support.then(|| builder.text(part)));
            is_exported.then(|| builder.symbol(part, node.byte_range(), Shape::Derived));
        }
        Next::Inside
    });
}

/// A macro's body is only tokens, but a test in it still reads `#[test] fn name(…) {…}`.
fn tests_in_macro<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(tree) = node
        .named_children(&mut node.walk())
        .find(|child| child.kind() == "token_tree")
    else {
        return;
    };
    let tokens: Vec<Node> = tree
        .children(&mut tree.walk())
        .filter(|token| !token.kind().contains("comment"))
        .collect();
    let (known, mut attributes) = (builder.outline.tests.len(), Vec::new());
    for (index, pair) in tokens.windows(2).enumerate() {
        match (builder.text(pair[0]), pair[1].kind()) {
            ("#", "token_tree") => attributes.push(pair[0].start_byte()..pair[1].end_byte()),
            ("fn", "identifier") => {
                let body = tokens[index..]
                    .iter()
                    .copied()
                    .find(|token| builder.text(*token).starts_with('{'));
                function(
                    builder,
                    pair[1],
                    &std::mem::take(&mut attributes),
                    pair[0].start_byte()..body.unwrap_or(pair[1]).end_byte(),
                    body,
                );
            }
            _ => {}
        }
    }
    if builder.outline.tests.len() == known {
        builder.outline.is_open_ended = true;
    } else {
        let names = builder
            .scopes
            .iter()
            .map(|scope| scope.name.clone())
            .collect();
        builder.outline.groups.push(Group {
            names,
            span: node.byte_range(),
            labels: Vec::new(),
        });
    }
}

/// Goes by single tokens, so that it also reads what is inside macros.
fn step<'t>(builder: &Builder<'t>, node: Node<'t>) -> Step<'t> {
    let text = || builder.text(node);
    match node.kind() {
        "macro_invocation" if is_tautology(text()) => Step::Tautology,
        "try_expression" | "?" => Step::Asserts,
        "for_expression"
            if !pattern!(r"^(&?(vec!)?\[\s*[^\]\s]|[0-9]+\.\.=?[1-9])")
                .is_match(builder.field(node, "value")) =>
        {
            Step::Loops
        }
        "identifier" | "field_identifier" => {
            let after = &builder.source[node.end_byte()..];
            let is_macro = after.starts_with('!') && !after.starts_with("!=");
            let is_harmless = || {
                is_one_of(
                    text(),
                    "println print eprintln eprint format vec dbg write writeln matches json debug info warn error trace cfg",
                )
            };
            let is_support = || {
                builder.imported_helpers.contains(&text())
                    || (after.starts_with("::")
                        && matches!(text(), "common" | "helpers" | "support" | "trybuild"))
            };
            if (is_macro && !is_harmless())
                || is_one_of(
                    text(),
                    "unwrap unwrap_err expect expect_err success failure",
                )
            {
                Step::Asserts
            } else if (after.starts_with(['(', ':']) && sounds_like_a_check(text())) || is_support()
            {
                Step::Delegates(text())
            } else {
                Step::Uses(text())
            }
        }
        _ => Step::Nothing,
    }
}

fn is_tautology(invocation: &str) -> bool {
    let Some(call) =
        pattern!(r"(?s)^(?:debug_|prop_)?assert(_eq)?!\s*\((.*)\)$").captures(invocation)
    else {
        return false;
    };
    let mut arguments = call[2].split(',');
    let first = arguments.next().unwrap_or_default().trim();
    match call.get(1) {
        Some(_) => {
            are_the_same(first, arguments.next().unwrap_or_default())
                && !first.contains(['[', '{', '"'])
        }
        None => {
            first == "true"
                || first == "!false"
                || first.ends_with("|| true")
                || first
                    .split_once("==")
                    .is_some_and(|(left, right)| are_the_same(left, right))
        }
    }
}
