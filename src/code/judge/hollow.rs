//! Assertions that run and still cannot fail: the check is the file's own and does nothing, or the
//! comparison holds for any value.

use std::ops::Range;

use tree_sitter::Node;

use crate::code::parse::builder::{Builder, Next, walk};
use crate::text::pattern;
use crate::text::words::{has_word, is_one_of, offsets};

/// The `assert`, `expect` and the like that a file defines and that can fail no test, each with
/// the block in which the name means that definition.
pub fn own_checks<'t>(builder: &Builder<'t>) -> Vec<(&'t str, Range<usize>)> {
    let declares = pattern!(r"(?-u)(?:const|let|var|function) (assert|expect|ok|\w*[eE]qual)\b");
    let is_block = |node: &Node| is_one_of(node.kind(), "program statement_block");
    let mut checks = Vec::new();
    for found in declares.captures_iter(builder.source) {
        if let Some(name) = found.get(1)
            && let Some(node) = (builder.root).descendant_for_byte_range(name.start(), name.end())
            && let Some(definition) = node.parent()
            && does_nothing(builder, definition)
            && is_only_called(builder.source, name.as_str(), name.start())
            && let Some(block) = builder.ancestors(definition).filter(is_block).last()
        {
            checks.push((name.as_str(), block.byte_range()));
        }
    }
    checks
}

/// Whether a function or object throws nothing, records nothing and uses no other code.
fn does_nothing(builder: &Builder, definition: Node) -> bool {
    let value = definition
        .child_by_field_name("value")
        .unwrap_or(definition);
    if !is_one_of(
        value.kind(),
        "object arrow_function function_expression function_declaration",
    ) {
        return false;
    }
    let mut own_names = vec![builder.field(definition, "name"), "console"];
    let mut may_fail = false;
    walk(value, |node| {
        let code = builder.text(node);
        own_names.extend(["parameters", "parameter"].map(|it| builder.field(node, it)));
        may_fail = match node.kind() {
            "call_expression" => !code.starts_with("console."),
            "identifier" | "shorthand_property_identifier" => {
                !own_names.iter().any(|names| has_word(names, code))
            }
            kind => {
                kind.contains("assignment_expression")
                    || is_one_of(kind, "throw_statement new_expression update_expression")
            }
        };
        if may_fail { Next::Stop } else { Next::Inside }
    });
    !may_fail
}

/// Whether nothing after its definition sets `name`, adds to it, hands it on or defines it again.
fn is_only_called(source: &str, name: &str, defined_at: usize) -> bool {
    let is_called_or_prose = pattern!(r#"^([.a-zA-Z]*\(|['"/]| [a-z])"#);
    offsets(source, name)
        .filter(|&at| at != defined_at)
        .all(|at| {
            is_called_or_prose.is_match(&source[at + name.len()..])
                && !source[..at].ends_with("function ")
        })
}

/// Whether an assertion compares in a way that holds whatever the subject gives.
/// `context` is the test with its title.
pub fn holds_for_any_value(statement: &str, context: &str) -> bool {
    let Some((left, operator, right)) = comparison(statement.trim_end_matches(';')) else {
        return false;
    };
    match operator {
        "<=" => is_at_most(left, right),
        ">=" => is_at_most(right, left),
        // Two calls are rightly compared where the point is that they agree.
        _ => {
            left == right
                && pattern!(r"^([a-z_]+\.)*[a-z][a-zA-Z0-9_]*\(_*\)$").is_match(&outermost(left))
                && !pattern!(
                    r"(?i-u)determin|stab|same|consisten|repe|reproduc|idempot|cach|memo|twice|pure|seed|hash|ident|singleton|_eq|equalit"
                )
                .is_match(context)
        }
    }
}

fn is_at_most(low: &str, high: &str) -> bool {
    let is_size =
        pattern!(r"^((len|(Math\.)?abs)\(_*\)|[a-zA-Z0-9_.()\[\]]+\.(length|(len|size)\(\)))$");
    is_clamped(low, "min", high)
        || is_clamped(high, "max", low)
        || (low == "0" && is_size.is_match(&outermost(high)))
}

/// Whether `code` is one call of `function` that has `bound` among its arguments.
fn is_clamped(code: &str, function: &str, bound: &str) -> bool {
    let call = code.strip_prefix("Math.").unwrap_or(code);
    let Some(list) = call.strip_prefix(function) else {
        return false;
    };
    if !pattern!(r"^\(_+\)$").is_match(&outermost(list))
        || list.contains('=')
        || bound.contains('(')
    {
        return false;
    }
    split_outermost(&list[1..list.len() - 1], ",").is_some_and(|(a, b)| a == bound || b == bound)
}

/// The operands of an assertion that is one comparison, and `<=`, `>=` or `==`.
fn comparison(statement: &str) -> Option<(&str, &'static str, &str)> {
    let shape = outermost(statement);
    let inside = |call: &str| statement.get(call.len() + 1..shape.find(')')?);
    let operator_of = |matcher: &str| match matcher {
        "toBeLessThanOrEqual" | "assertLessEqual" => Some("<="),
        "toBeGreaterThanOrEqual" | "assertGreaterEqual" => Some(">="),
        "toEqual" | "toStrictEqual" | "assertEqual" | "assertEquals" | "equal" | "deepEqual" => {
            Some("==")
        }
        _ => None,
    };
    let condition = if let Some(asserted) = statement.strip_prefix("assert ") {
        split_outermost(asserted, ",").map_or(asserted, |(condition, _)| condition)
    } else {
        let (call, rest) = shape.split_once('(')?;
        let (arguments, name) = (inside(call)?, call.rsplit('.').next()?);
        let after = &statement[call.len() + rest.find(')')? + 2..];
        if is_one_of(name, "assert assert! ok assertTrue") || after == ".toBe(true)" {
            arguments
        } else if call == "expect" {
            let (matcher, expected) = after.strip_prefix('.')?.split_once('(')?;
            let expected = expected.strip_suffix(')')?;
            return Some((arguments, operator_of(matcher)?, expected));
        } else {
            let (left, right) = split_outermost(arguments, ",")?;
            return Some((left, operator_of(name)?, right));
        }
    };
    ["<=", ">=", "=="].into_iter().find_map(|operator| {
        let (left, right) = split_outermost(condition, operator)?;
        Some((left, operator, right))
    })
}

fn split_outermost<'a>(code: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let at = outermost(code).find(separator)?;
    Some((code[..at].trim(), code[at + separator.len()..].trim()))
}

/// `code` with an underscore for each byte that is inside brackets or is not ASCII.
fn outermost(code: &str) -> String {
    let mut depth = 0_usize;
    let mut shape = String::with_capacity(code.len());
    for byte in code.bytes() {
        depth = depth.saturating_sub(usize::from(b")]}".contains(&byte)));
        shape.push(if depth == 0 && byte.is_ascii() {
            char::from(byte)
        } else {
            '_'
        });
        depth += usize::from(b"([{".contains(&byte));
    }
    shape
}
