//! Vitest, Jest, `node:test`, Mocha and Playwright, in JavaScript and TypeScript.

use tree_sitter::Node;

use super::{Reader, is_in_test_folder, is_test_support};
use crate::code::builder::{Builder, Next, Traits, children};
use crate::code::judge::{Step, are_the_same, sounds_like_a_check};
use crate::code::{Cases, Shape, SkipKind};
use crate::text::pattern;
use crate::text::words::{self, is_one_of};

pub const READER: Reader = Reader {
    may_hold_tests,
    visit,
    step,
    finish: |_| {},
};

const MODIFIERS: &str = "skip only todo each for concurrent sequential serial parallel failing fails fail fixme skipIf runIf describe shuffle";

fn may_hold_tests(path: &str, _source: &str) -> bool {
    is_in_test_folder(path)
        || pattern!(r"[./_-](test|spec|cy)\.[a-z]+$|(^|/)test[-.][^/]*$").is_match(path)
}

fn is_function(node: Node) -> bool {
    matches!(
        node.kind(),
        "arrow_function" | "function_expression" | "generator_function"
    )
}

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    let exported = || {
        std::iter::successors(node.parent(), Node::parent)
            .take_while(|outer| matches!(outer.kind(), "export_statement" | "lexical_declaration"))
            .last()
            .unwrap_or(node)
    };
    let name = node.child_by_field_name("name");
    match (node.kind(), name) {
        ("call_expression", _) if builder.is_test_file => return call(builder, node),
        (
            "function_declaration" | "generator_function_declaration" | "method_definition",
            Some(name),
        ) => {
            builder.function(
                name,
                exported().byte_range(),
                node.child_by_field_name("body"),
            );
            return if builder.is_test_file {
                Next::Inside
            } else {
                Next::Past
            };
        }
        ("variable_declarator" | "public_field_definition", Some(name)) => {
            match node.child_by_field_name("value") {
                Some(value) if is_function(value) => {
                    builder.function(
                        name,
                        exported().byte_range(),
                        value.child_by_field_name("body"),
                    );
                    return if builder.is_test_file {
                        Next::Inside
                    } else {
                        Next::Past
                    };
                }
                _ => builder.symbol(name, node.byte_range(), Shape::Derived),
            }
        }
        (
            "class_declaration"
            | "abstract_class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "internal_module",
            Some(name),
        ) => {
            let is_derived = children(node)
                .iter()
                .any(|child| matches!(child.kind(), "class_heritage" | "extends_type_clause"));
            builder.symbol(
                name,
                node.byte_range(),
                if is_derived {
                    Shape::Derived
                } else {
                    Shape::Other
                },
            );
            builder.open(
                builder.text(name),
                exported().byte_range(),
                Traits::default(),
            );
        }
        ("export_specifier", Some(name)) => builder.symbol(
            node.child_by_field_name("alias").unwrap_or(name),
            node.byte_range(),
            Shape::Derived,
        ),
        (
            "type_alias_declaration"
            | "method_signature"
            | "property_signature"
            | "abstract_method_signature"
            | "enum_assignment",
            Some(name),
        ) => {
            builder.symbol(name, node.byte_range(), Shape::Derived);
        }
        ("field_definition" | "assignment_expression", _) => {
            let target = node
                .child_by_field_name("left")
                .unwrap_or(node)
                .child_by_field_name("property");
            target
                .into_iter()
                .for_each(|name| builder.symbol(name, node.byte_range(), Shape::Derived));
        }
        ("property_identifier", _)
            if node
                .parent()
                .is_some_and(|parent| parent.kind() == "enum_body") =>
        {
            builder.symbol(node, node.byte_range(), Shape::Other)
        }
        ("import_statement", _) => {
            let module = builder.field(node, "source").trim_matches(['"', '\'']);
            let is_sibling = module.starts_with("./") && is_in_test_folder(builder.path);
            if module.starts_with('.') && (is_sibling || is_test_support(module)) {
                builder.imported_helpers.extend(words::split(
                    builder.text(node).split(" from").next().unwrap_or_default(),
                ));
            }
            return Next::Past;
        }
        _ => {}
    }
    Next::Inside
}

/// The words of `it.skip.each([…])`, first to last.
fn callee_chain<'t>(builder: &Builder<'t>, call: Node<'t>) -> Vec<&'t str> {
    let (mut chain, mut next) = (Vec::new(), call.child_by_field_name("function"));
    while let Some(node) = next {
        chain.extend(match node.kind() {
            "member_expression" => Some(builder.field(node, "property")),
            "call_expression" => None,
            _ => Some(builder.text(node)),
        });
        next = node
            .child_by_field_name("object")
            .or_else(|| node.child_by_field_name("function"));
    }
    chain.reverse();
    chain
}

fn call<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    let chain = callee_chain(builder, node);
    let Some((&root, modifiers)) = chain.split_first() else {
        return Next::Inside;
    };
    let is_group = is_one_of(root, "describe xdescribe fdescribe suite context")
        || modifiers.contains(&"describe");
    let is_known = (is_group || is_one_of(root, "it test xit xtest fit specify"))
        && modifiers
            .iter()
            .all(|modifier| is_one_of(modifier, MODIFIERS));
    let arguments = node
        .child_by_field_name("arguments")
        .map(children)
        .unwrap_or_default();
    let Some(&title) = arguments
        .first()
        .filter(|first| is_known && !is_function(**first))
    else {
        return Next::Inside;
    };
    let (is_literal, callback) = (
        matches!(title.kind(), "string" | "template_string"),
        arguments
            .iter()
            .copied()
            .find(|argument| is_function(*argument)),
    );
    // `test.skip(condition, "why")` declares nothing.
    if !is_literal && callback.is_none() {
        return Next::Inside;
    }
    let written = builder.text(title);
    let name = if is_literal {
        written
            .get(1..written.len() - 1)
            .unwrap_or_default()
            .replace("\\'", "'")
            .replace("\\\"", "\"")
    } else {
        written.to_owned()
    };
    let has = |names: &str| modifiers.iter().any(|modifier| is_one_of(modifier, names));
    let options = arguments
        .iter()
        .find(|argument| argument.kind() == "object")
        .map_or("", |options| builder.text(*options));
    let body = callback.and_then(|callback| callback.child_by_field_name("body"));
    let marker = node.start_byte()..title.end_byte();
    let is_skipped = root.starts_with('x')
        || has("skip todo fixme")
        || arguments.len() == 1
        || pattern!(r#"\b(skip|todo)\s*:\s*(true\b|["'`])"#).is_match(options);
    let skip = match (is_skipped, has("failing fails fail")) {
        (true, _) => builder.skip(
            SkipKind::Skipped,
            marker.start..callback.map_or(node.end_byte(), |callback| callback.start_byte()),
        ),
        (_, true) => builder.skip(SkipKind::ExpectedToFail, marker),
        _ => body.and_then(|body| {
            builder.skip_in(
                body,
                pattern!(r#"^(this|t|ctx|context|test)\.(skip|todo|fixme)\((\)|["'`])"#),
            )
        }),
    };
    let is_generated = has("each for") || !is_literal || name.contains("${");
    let traits = Traits {
        skip,
        cases: if is_generated {
            Cases::Unknown
        } else {
            Cases::One
        },
        labels: vec![title.byte_range()],
        ..Traits::default()
    };
    if is_group {
        builder.open(&name, node.byte_range(), traits);
        return Next::Inside;
    }
    let subtests = pattern!(r#"\bt\.test\(\s*(["'`].*?["'`])\s*,"#)
        .captures_iter(builder.text(node))
        .filter_map(|each| each.get(1));
    let labels = traits
        .labels
        .iter()
        .cloned()
        .chain(
            subtests
                .map(|title| node.start_byte() + title.start()..node.start_byte() + title.end()),
        )
        .collect();
    builder.test(
        &name,
        node,
        node.byte_range(),
        Traits { labels, ..traits },
        body,
    );
    Next::Past
}

fn step<'t>(builder: &Builder<'t>, node: Node<'t>) -> Step<'t> {
    match node.kind() {
        "throw_statement" => Step::Asserts,
        // With no matcher, `expect` checks nothing.
        "expression_statement" if node.named_child(0).is_some_and(|call| builder.field(call, "function") == "expect") => Step::Tautology,
        "for_in_statement" if !pattern!(r"^\[\s*[^\]\s]").is_match(builder.field(node, "right")) => Step::Loops,
        "property_identifier" if builder.text(node) == "should" => Step::Asserts,
        "identifier" => Step::Uses(builder.text(node)),
        "call_expression" if is_tautology(builder.text(node)) => Step::Tautology,
        "call_expression" => match callee_chain(builder, node)[..] {
            [.., "forEach"] if !builder.text(node).starts_with('[') => Step::Loops,
            ["t" | "cy" | "assert" | "expect" | "done" | "reject", ..] => Step::Asserts,
            [.., name] if pattern!("^((get|find)(All)?By[A-Z]|waitFor|(strict|deep|deepStrict|not|notStrict)?[eE]qual$|ok$|throws$|rejects$|match$)").is_match(name) => Step::Asserts,
            [.., name] if sounds_like_a_check(name) => Step::Delegates(name),
            [root, ..] if builder.imported_helpers.contains(&root) => Step::Delegates(root),
            _ => Step::Nothing,
        },
        _ => Step::Nothing,
    }
}

fn is_tautology(call: &str) -> bool {
    let compared = pattern!(r"^(?:expect\(([^()]*)\)\.to(?:Be|Equal|StrictEqual)\(|assert\.(?:strictEqual|equal|deepEqual|deepStrictEqual)\(([^(),]*),)([^()]*)\)$").captures(call);
    compared.is_some_and(|each| each.get(1).or(each.get(2)).is_some_and(|left| are_the_same(left.as_str(), &each[3])))
        || pattern!(r"^(expect\((true|1)\)\.(toBeTruthy|toBeDefined)\(\)|expect\(false\)\.toBeFalsy\(\)|assert(\.ok)?\((true|1)(,[^()]*)?\))$").is_match(call)
}
