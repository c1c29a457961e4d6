//! The parts of a test in which no assertion can fail it: those never run, and those whose
//! failures are caught.

use std::ops::Range;

use tree_sitter::Node;

use crate::code::parse::builder::{Builder, children, field_children};
use crate::code::{Strength, contains_any, leading_word};
use crate::text::words::{is_one_of, is_word_char, offsets};
use crate::text::{line_end, pattern};

/// How a language's grammar shows where control goes. Node kinds are separated by spaces.
pub struct Flow {
    /// The nodes whose children are statements that run in order.
    pub blocks: &'static str,
    /// Those that run a body if their `condition` holds.
    pub branches: &'static str,
    /// Those that run a `body` for each item of their `right` or `value`.
    pub loops: &'static str,
    /// The clauses that catch what the code before them throws.
    pub handlers: &'static str,
    /// Whether a handler that begins so catches a failed assertion.
    pub catches_failure: fn(&str) -> bool,
    /// Whether a statement discards the failures inside it.
    pub swallows: fn(&str) -> bool,
}

impl Flow {
    /// What most grammars call these nodes, for a runner that records failures and throws none.
    pub const USUAL: Self = Self {
        blocks: "block compound_statement",
        branches: "if_statement while_statement",
        loops: "",
        handlers: "catch_clause",
        catches_failure: |_| false,
        swallows: |_| false,
    };

    pub fn is_block(&self, node: Node) -> bool {
        is_one_of(node.kind(), self.blocks)
    }
}

/// What shows that a test waits for its timers.
const WAITS: [&str; 7] = [
    "await", "done", "return", "Timer", "tick", "t.end", "t.plan",
];

/// A part of a test whose assertions do not count, and why.
pub type Muted = (Range<usize>, Strength);

/// Finds the muted parts of one function.
pub struct Control<'a, 't> {
    pub builder: &'a Builder<'t>,
    pub flow: &'a Flow,
    pub body: Node<'t>,
}

impl<'t> Control<'_, 't> {
    /// Adds the parts of `node`, or of its parent, that it puts out of action.
    pub fn mute(&self, node: Node<'t>, muted: &mut Vec<Muted>) {
        let kind = node.kind();
        if is_one_of(kind, self.flow.blocks) {
            self.mute_statements(node, muted);
        } else if is_one_of(kind, self.flow.branches) {
            let never_run = match self.condition(node) {
                Some(true) => node.child_by_field_name("alternative"),
                Some(false) => taken_branch(node),
                None => None,
            };
            muted.extend(never_run.map(|part| (part.byte_range(), Strength::Unreachable)));
        } else if is_one_of(kind, self.flow.loops) && self.has_no_items(node) {
            let body = node.child_by_field_name("body");
            muted.extend(body.map(|part| (part.byte_range(), Strength::Unreachable)));
        } else if kind.starts_with("try") || kind == "begin" {
            self.mute_tried(node, muted);
        }
    }

    fn mute_statements(&self, block: Node<'t>, muted: &mut Vec<Muted>) {
        for statement in children(block) {
            let code = self.builder.text(statement);
            let rest = statement.end_byte()..block.end_byte();
            if self.leaves(statement) {
                // A jump may lead past the exit, and a hoisted function is called from above it.
                if !pattern!(r"\bgoto |(?m)^\s*(async )?function ")
                    .is_match(self.builder.text(block))
                {
                    muted.push((rest, Strength::Unreachable));
                }
                return;
            }
            if (self.flow.swallows)(code) {
                // What is deferred catches the failures of all that follows it.
                let is_deferred = code.starts_with("defer ");
                let caught = if is_deferred {
                    rest
                } else {
                    statement.byte_range()
                };
                muted.push((caught, Strength::Swallowed));
            } else if self.is_never_called(block, code) {
                muted.push((statement.byte_range(), Strength::Unreachable));
            }
        }
    }

    fn mute_tried(&self, node: Node<'t>, muted: &mut Vec<Muted>) {
        let parts = children(node);
        let discards = pattern!(r"^finally\s*[:{]\s*return\b");
        if let Some(last) = parts.last()
            && discards.is_match(self.builder.text(*last))
        {
            return muted.push((node.start_byte()..last.start_byte(), Strength::Swallowed));
        }
        let is_handler = |part: &&Node| is_one_of(part.kind(), self.flow.handlers);
        let Some(first) = parts.iter().find(is_handler) else {
            return;
        };
        let tried = node.start_byte()..first.start_byte();
        for handler in parts.iter().filter(is_handler) {
            let code = self.builder.text(*handler);
            let header = code.split(['{', '\n']).next().unwrap_or(code);
            if header.contains("NotImplemented") {
                return muted.push((node.byte_range(), Strength::ExpectsStub));
            }
            if (self.flow.catches_failure)(header) {
                self.mute_vague_checks(*handler, muted);
                return muted.push((tried, Strength::Swallowed));
            }
        }
    }

    /// That a handler was given an error holds whatever failed, be it the test's own `fail()`.
    fn mute_vague_checks(&self, handler: Node<'t>, muted: &mut Vec<Muted>) {
        let is_an_error = pattern!(
            r#"(?x-u) ^(?: expect | assert(?:\.(?:ok|exists|isDefined))? )
            \( \(? (\w+) (?:\ as\ \w+\))? (?: \??\.message | \ instanceof\ Error )? (?:,\ ["'`](?u:[^()])*)? \)
            (?: \.(?:toBeDefined|toBeTruthy|not\.toBeNull|not\.toBeUndefined)\(\) | \.toBe\(true\)
              | \.(?:toBeInstanceOf|to\.be\.(?:an\.)?instance[oO]f)\(Error\) | \.to\.(?:exist|be\.ok) )? ;?$"#
        );
        for statement in field_children(handler, "body") {
            if let Some(found) = is_an_error.captures(self.builder.text(statement))
                && found[1] == *self.builder.field(handler, "parameter")
            {
                muted.push((statement.byte_range(), Strength::Tautology));
            }
        }
    }

    /// Whether control never passes from a statement to the next.
    fn leaves(&self, statement: Node<'t>) -> bool {
        let exit = pattern!(
            r"(?x-u) ^( (return|break|continue) ($|[\s;(])
            | (sys\.|os\._|process\.|(std::)?process::|System\.|os\.|Environment\.)?[eE]xit\(
            | runtime\.Goexit\( | raise\ SystemExit | (pytest|this|t|ctx)\.(skip|xfail|exit)\((\)|[\x22'`]|reason)
            | self\.skipTest\( | t\.Skip(f|Now)?\( )"
        );
        if exit.is_match(self.builder.text(statement)) {
            // Ruby's `return if done`.
            return !statement.kind().ends_with("_modifier");
        }
        let inner = if self.flow.is_block(statement) || statement.kind() == "expression_statement" {
            children(statement)
        } else if statement.kind().starts_with("if") && self.condition(statement) == Some(true) {
            Vec::from_iter(taken_branch(statement))
        } else {
            return false;
        };
        inner.into_iter().any(|part| self.leaves(part))
    }

    /// Whether a statement makes a function that nothing names, or runs one for no items.
    fn is_never_called(&self, block: Node, code: &str) -> bool {
        let declares = pattern!(
            r"(?x-u) ^(?: (?:async\ )? (?:def|function|fn|fun|func)\ (\w+)
            | (?:(?:const|let|var|Runnable|Executable)\ )? (\w+) \ :?=\ (?:async\ |move\ )?
              (?: lambda\b | func(?:tion)?\ ?\( | \| | \([\w,\ ]*\)\ ?[=-]> ) )"
        );
        if !declares.is_match(code) {
            // A test that waits for nothing is over before its timer fires.
            let is_too_late = block == self.body
                && code.starts_with("setTimeout(")
                && !contains_any(self.builder.text(block), &WAITS);
            let has_no_items = code.split_once('.').is_some_and(|(items, call)| {
                (call.starts_with("forEach(") || call.starts_with("map("))
                    && self.only_value(items).unwrap_or(items) == "[]"
            });
            return is_too_late || has_no_items || leading_word(code) == "lambda";
        }
        let Some((_, [name])) = declares.captures(code).map(|found| found.extract()) else {
            return false;
        };
        let is_method = block.parent().is_some_and(|it| it.kind().contains("class"));
        // A name that is assigned and not declared belongs to other code, which may call it.
        let is_outer = code.starts_with(&format!("{name} = ")) && !code.contains("= lambda");
        let uses = offsets(self.builder.text(self.body), name).count();
        name == "_" || (!is_method && !is_outer && uses == 1)
    }

    fn condition(&self, branch: Node) -> Option<bool> {
        let written = without_brackets(self.builder.field(branch, "condition"));
        let negated = written.strip_prefix("not ").or(written.strip_prefix('!'));
        match negated.and_then(|name| self.only_value(name)) {
            Some(value) => constant(value).map(|holds| !holds),
            None => constant(self.only_value(written).unwrap_or(written)),
        }
    }

    fn has_no_items(&self, each: Node) -> bool {
        let clause = each.named_child(0).filter(|it| it.kind() == "range_clause");
        let header = clause.unwrap_or(each);
        let items = ["right", "value"].map(|field| self.builder.field(header, field));
        let empty = pattern!(
            r#"(?x-u) ^( &?(vec!)?\[\] | \(\) | \{\} | "" | '' | 0 | 0\.\.0 | range\(0\) | (list|dict|set|tuple)\(\)
            | \[\](struct\s*\{(?u:[^{}])*\}|[\w.]+)\{\s*\} | new\ \w+\[(0\]|\]\s*\{\s*\})
            | (List|Set)\.(<\w+>)?of\(\) | Vec::(<\w+>::)?new\(\) )$"#
        );
        items
            .iter()
            .any(|it| empty.is_match(self.only_value(it).unwrap_or(it)))
    }

    /// The value of a name that is written twice: where it is set, and where it is used.
    fn only_value(&self, name: &str) -> Option<&'t str> {
        if name.is_empty() || !name.chars().all(is_word_char) {
            return None;
        }
        let is_constant = !name.contains(char::is_lowercase);
        let scope = if is_constant {
            self.builder.source
        } else {
            self.builder.text(self.body)
        };
        let [first, _] = offsets(scope, name).take(3).collect::<Vec<_>>()[..] else {
            return None;
        };
        let rest = &scope[first + name.len()..line_end(scope, first)];
        let found = pattern!(r"^(?::[^=]+)? :?= (.*?)(?:;| +#| +//|\r?$)").captures(rest)?;
        Some(found.get(1)?.as_str())
    }
}

fn taken_branch(branch: Node<'_>) -> Option<Node<'_>> {
    let field = |name| branch.child_by_field_name(name);
    let named = field("consequence").or(field("body"));
    named.or_else(|| field("condition")?.next_named_sibling())
}

fn without_brackets(code: &str) -> &str {
    let inner = code.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    // In `(a) && (b)`, the outer brackets are not a pair.
    match inner {
        Some(inner)
            if inner.find('(') <= inner.find(')') && inner.contains('(') == inner.contains(')') =>
        {
            inner.trim()
        }
        _ => code,
    }
}

/// Whether a condition always holds or never does, if its spelling alone tells.
pub fn constant(condition: &str) -> Option<bool> {
    let code = without_brackets(condition.trim());
    if code.is_empty() {
        return None;
    }
    if is_one_of(code, "true True 1 !false !0") || code == "not False" {
        return Some(true);
    }
    if is_one_of(
        code,
        "false False 0 None null nil undefined !true !1 TYPE_CHECKING",
    ) || matches!(
        code,
        "not True" | "__name__ == '__main__'" | "__name__ == \"__main__\""
    ) {
        return Some(false);
    }
    if let Some(found) = pattern!(r"^([0-9]+) ?([=!]==?|[<>]) ?([0-9]+)$").captures(code) {
        let (left, right) = (found[1].parse::<u64>().ok()?, found[3].parse::<u64>().ok()?);
        return Some(match &found[2] {
            "<" => left < right,
            ">" => left > right,
            operator => (left == right) == operator.starts_with('='),
        });
    }
    if contains_any(code, &["? ", " if ", "=>", "lambda"]) {
        return None;
    }
    if pattern!(r"^[tT]rue (\|\||or) | (\|\||or) [tT]rue$").is_match(code) {
        return Some(true);
    }
    let never = pattern!(r"^[fF]alse (&&|and) | (&&|and) [fF]alse$");
    (never.is_match(code) && !code.contains("||") && !code.contains(" or ")).then_some(false)
}
