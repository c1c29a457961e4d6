//! `#[test]` and its relatives, also inside macros such as `proptest!`.

mod modules;
mod mutation;
mod skim;

use std::ops::Range;

use tree_sitter::Node;

use super::{Descriptor, FileLayout, Grammar, TestFiles};
use crate::code::judge::{Effect, Flow, Names, are_the_same, constant, sounds_like_a_check};
use crate::code::naming::{NameMatch, Naming, ReportedName, TestInProject, as_identifier};
use crate::code::parse::builder::{Builder, Next, Traits, child, walk};
use crate::code::test_paths::{is_in_test_folder, is_test_support};
use crate::code::{Cases, Group, Shape, SkipKind, Variant};
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const RUST: Descriptor = Descriptor {
    family: "Rust",
    extensions: &["rs"],
    grammar: Grammar::Tree(|| tree_sitter_rust::LANGUAGE.into()),
    string_nodes: &["string_literal", "raw_string_literal", "char_literal"],
    skim: Some(skim::skim),
    test_files: TestFiles::ByContent(has_test_marker),
    layout: FileLayout::TestsBelowCode,
    test_names: || pattern!(r"(fn\s+)+[[:word:][:^ascii:]]+"),
    modules: &modules::MODULES,
    mutation: Some(&mutation::SYNTAX),
    visit,
    effect,
    flow: Flow {
        branches: "if_expression while_expression",
        loops: "for_expression",
        swallows: |code| {
            pattern!(r"(?s)^(let _\w* = )?(std::)?(panic::)?catch_unwind\(.*[})]\)(\.ok\(\))?;$")
                .is_match(code)
                && !pattern!(r"\)\s*\.(unwrap|expect)\w*\([^()]*\);$").is_match(code)
        },
        ..Flow::USUAL
    },
    names: Some(&NAMES),
    naming: Naming::fixed(compare),
    ..Descriptor::USUAL
};

const NAMES: Names = Names {
    binders: &[
        ("let_declaration", "pattern"),
        ("for_expression", "pattern"),
        ("parameter", "pattern"),
        ("closure_parameters", ""),
        ("function_item", "name"),
        ("const_item", "name"),
        ("struct_item", "name"),
    ],
    is_inert: |code| {
        pattern!(
            r"(?x-u) ^( (assert|assert_eq|assert_ne|vec|println|panic|todo)! | (Some|None|Ok|Err|String|Vec)\b
            | (len|min|max|is_empty|is_some|is_ok|to_string|unwrap|push|iter|sum|contains)\( )"
        )
        .is_match(code)
    },
    has_extension_methods: true,
    is_test_code: is_in_test_folder,
};

const TEST_ATTRIBUTES: &str =
    "test proptest wasm_bindgen_test rstest test_case test_matrix quickcheck";
/// The macros that never fail a test. Any other macro may.
const HARMLESS_MACROS: &str = "println print eprintln eprint format vec dbg write writeln matches \
                               json debug info warn error trace cfg";

fn has_test_marker(source: &str) -> bool {
    pattern!(r"(?-u)#\[[\w:]*(test|test_case|test_matrix|quickcheck)\b").is_match(source)
}

/// The `classname` is the Cargo target, and the name has the test's whole module path.
fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let targets = found.project.cargo_tests(found.path, found.test);
    if targets.is_empty() {
        return NameMatch::same_if(reported.name.ends_with(&found.test.name()));
    }
    for target in targets {
        let Some(rest) = reported.name.strip_prefix(&target.full_name) else {
            continue;
        };
        let is_one_of_its_cases = rest.starts_with("::") && found.test.cases != Cases::One;
        if (rest.is_empty() || is_one_of_its_cases) && (target.has_classname)(reported.classname) {
            return NameMatch::Same;
        }
    }
    NameMatch::Different
}

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    let kind = node.kind();
    if kind == "attribute_item" {
        builder.attributes.push(node.byte_range());
    }
    if kind == "attribute_item" || kind.ends_with("comment") {
        return Next::Past;
    }
    let attributes = std::mem::take(&mut builder.attributes);
    match kind {
        "function_item" | "function_signature_item" => {
            if let Some(name) = node.child_by_field_name("name") {
                let body = node.child_by_field_name("body");
                function(builder, name, &attributes, node.byte_range(), body);
            }
        }
        "mod_item" | "struct_item" | "enum_item" | "trait_item" | "union_item" => {
            module_or_type(builder, node, attributes);
            return Next::Inside;
        }
        "impl_item" => {
            let written = builder.field(node, "type");
            let path = written.split('<').next().unwrap_or_default();
            builder.group(last_segment(path), node.byte_range(), Traits::default());
            return Next::Inside;
        }
        "const_item" | "static_item" | "type_item" | "macro_definition" | "enum_variant"
        | "field_declaration" | "associated_type" => {
            builder.named_symbol(node, Shape::Other);
        }
        "use_declaration" => import(builder, node),
        "macro_invocation" => tests_in_macro(builder, node),
        "inner_attribute_item"
            if node
                .parent()
                .is_some_and(|parent| parent.kind() == "source_file") =>
        {
            let condition = condition_in(builder.text(node));
            builder.file_traits.marks.extend(condition);
        }
        _ => return Next::Inside,
    }
    Next::Past
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

fn module_or_type<'t>(builder: &mut Builder<'t>, node: Node<'t>, attributes: Vec<Range<usize>>) {
    let name = builder.named_symbol(node, Shape::Other);
    let start = attributes
        .first()
        .map_or(node.start_byte(), |first| first.start);
    let mut traits = Traits::default();
    for attribute in attributes {
        traits
            .marks
            .extend(condition_in(&builder.source[attribute]));
    }
    if let Some(body) = node.child_by_field_name("body") {
        for child in body.named_children(&mut body.walk()) {
            if builder.text(child).starts_with("//!") {
                traits.labels.push(child.byte_range());
            }
        }
    }
    builder.group(name, start..node.end_byte(), traits);
}

/// `cfg(unix)` for `#[cfg(unix)]`. A test has the conditions on it and around it as its marks.
fn condition_in(attribute: &str) -> Option<String> {
    let inside = attribute
        .trim_start_matches(['#', '!', '['])
        .strip_suffix(']')?;
    (inside.starts_with("cfg(") && inside != "cfg(test)").then(|| inside.to_owned())
}

/// The cases of `#[test_case(… ; "when empty")]`, which are known if each has such a description.
fn described_cases(source: &str, attributes: &[Range<usize>]) -> Cases {
    let mut cases = Vec::new();
    for attribute in attributes {
        let attribute = &source[attribute.clone()];
        if attribute_name(attribute) != "test_case" {
            continue;
        }
        let Some(found) = pattern!(r#";\s*"([^"\\]*)"\s*\)\]$"#).captures(attribute) else {
            return Cases::Unknown;
        };
        let mut id = as_identifier(&found[1]);
        if !id.starts_with(|first: char| first == '_' || first.is_ascii_alphabetic()) {
            id.insert(0, '_');
        }
        cases.push(Variant::new(id));
    }
    Cases::Known(cases)
}

/// `test` for `#[tokio::test(flavor = "multi_thread")]`.
fn attribute_name(attribute: &str) -> &str {
    let inside = attribute.trim_start_matches(['#', '[', ' ']);
    let path = inside.split(['(', ']', '=', ' ']).next();
    last_segment(path.unwrap_or_default())
}

fn function<'t>(
    builder: &mut Builder<'t>,
    name: Node<'t>,
    attributes: &[Range<usize>],
    item: Range<usize>,
    body: Option<Node<'t>>,
) {
    let span = attributes.first().map_or(item.start, |first| first.start)..item.end;
    builder.function(name, span.clone(), body);

    let mut traits = Traits {
        labels: attributes.to_vec(),
        ..Traits::default()
    };
    let mut is_test = false;
    for attribute in attributes {
        let written = &builder.source[attribute.clone()];
        let name = attribute_name(written);
        is_test |= is_one_of(name, TEST_ATTRIBUTES);
        // All but the first check the value that the function returns.
        traits.needs_no_assertion |=
            is_one_of(name, "should_panic test_case test_matrix quickcheck");
        traits.marks.extend(condition_in(written));
        match name {
            "ignore" => traits.skip = Some(builder.skip(SkipKind::Skipped, attribute.clone())),
            "test_case" => traits.cases = described_cases(builder.source, attributes),
            "rstest" | "test_matrix" | "quickcheck" => traits.cases = Cases::Unknown,
            _ => {}
        }
    }
    if !is_test {
        return;
    }
    // A test that returns a `Result` fails by returning an error.
    if let Some(body) = body {
        let signature = &builder.source[name.end_byte()..body.start_byte()];
        traits.needs_no_assertion |= signature.contains("->");
    }
    builder.test(builder.text(name), name, span, traits, body);
}

fn import<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let declaration = builder.text(node);
    let is_exported = declaration.starts_with("pub");
    let is_support = is_test_support(declaration) || declaration.contains("common::");
    walk(node, |part| {
        if part.kind() != "identifier" || builder.source[part.end_byte()..].starts_with("::") {
            return Next::Inside;
        }
        if is_support {
            builder.imported_helpers.push(builder.text(part));
        }
        if is_exported {
            builder.symbol(part, node.byte_range(), Shape::Derived);
        }
        Next::Past
    });
}

/// A macro's body is only tokens, but a test in it still reads `#[test] fn name(…) {…}`.
fn tests_in_macro<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(tree) = child(node, "token_tree") else {
        return;
    };
    let tokens: Vec<Node> = tree
        .children(&mut tree.walk())
        .filter(|token| !token.kind().contains("comment"))
        .collect();
    let tests_before = builder.outline.tests.len();
    let mut attributes = Vec::new();
    for (index, pair) in tokens.windows(2).enumerate() {
        let token = pair[0];
        let next = pair[1];
        match (builder.text(token), next.kind()) {
            ("#", "token_tree") => attributes.push(token.start_byte()..next.end_byte()),
            ("fn", "identifier") => {
                let body = tokens[index..]
                    .iter()
                    .copied()
                    .find(|later| builder.text(*later).starts_with('{'));
                let item = token.start_byte()..body.unwrap_or(next).end_byte();
                function(builder, next, &attributes, item, body);
                attributes.clear();
            }
            _ => {}
        }
    }
    if builder.outline.tests.len() == tests_before {
        // The macro may expand to tests that its tokens do not show.
        builder.outline.is_open_ended = true;
        return;
    }
    let group = Group {
        names: builder.enclosing_names(),
        span: node.byte_range(),
        labels: Vec::new(),
    };
    builder.outline.groups.push(group);
}

/// Goes by single tokens, so that it also reads what is inside macros.
fn effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let never_empty = pattern!(r"^(&?(vec!)?\[\s*[^\]\s]|[0-9]+\.\.=?[1-9])");
    match node.kind() {
        "macro_invocation" if is_tautology(builder.text(node)) => Effect::Tautology,
        "try_expression" | "?" => Effect::Asserts,
        "for_expression" if !never_empty.is_match(builder.field(node, "value")) => Effect::Loops,
        "identifier" | "field_identifier" => name_effect(builder, node),
        _ => Effect::Nothing,
    }
}

fn name_effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let name = builder.text(node);
    let after = &builder.source[node.end_byte()..];
    let is_macro = after.starts_with('!') && !after.starts_with("!=");
    if (is_macro && !is_one_of(name, HARMLESS_MACROS))
        || is_one_of(name, "unwrap unwrap_err expect expect_err success failure")
    {
        return Effect::Asserts;
    }
    let is_check = after.starts_with(['(', ':']) && sounds_like_a_check(name);
    let is_support_module =
        after.starts_with("::") && is_one_of(name, "common helpers support trybuild");
    if is_check || is_support_module || builder.imported_helpers.contains(&name) {
        return Effect::Delegates(name);
    }
    Effect::Uses(name)
}

fn is_tautology(invocation: &str) -> bool {
    let assertion = pattern!(r"(?s)^(?:debug_|prop_)?assert(?<eq>_eq)?!\s*\((?<arguments>.*)\)$");
    let Some(call) = assertion.captures(invocation) else {
        return false;
    };
    let mut arguments = call["arguments"].split(',');
    let first = arguments.next().unwrap_or_default().trim();
    if call.name("eq").is_some() {
        // After a bracket or a quote, the comma may be inside the first argument.
        let second = arguments.next().unwrap_or_default();
        return are_the_same(first, second) && !first.contains(['[', '{', '"']);
    }
    constant(first) == Some(true)
        || first
            .split_once("==")
            .is_some_and(|(left, right)| are_the_same(left, right))
}
