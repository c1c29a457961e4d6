//! The calls that declare tests, such as `describe` and `it`, and the calls that assert.

use tree_sitter::Node;

use super::is_function;
use crate::code::judge::{Effect, compares_the_same, sounds_like_a_check};
use crate::code::parse::builder::{Builder, Next, Traits, argument_nodes, children};
use crate::code::title::Template;
use crate::code::{Cases, Skip, SkipKind, Variant};
use crate::text::pattern;
use crate::text::words::is_one_of;

const GROUPS: &str = "describe xdescribe fdescribe suite context";
const TESTS: &str = "it test xit xtest fit specify";
const MODIFIERS: &str = "skip only todo each for concurrent sequential serial parallel failing \
                         fails fail expectFailure fixme skipIf runIf if todoIf failingIf \
                         describe shuffle";

/// A call that declares a test or a group, such as `it.skip("title", () => {…})`.
struct TestCall<'t> {
    node: Node<'t>,
    function: &'t str,
    modifiers: Vec<&'t str>,
    arguments: Vec<Node<'t>>,
    title: Node<'t>,
    callback: Option<Node<'t>>,
}

impl<'t> TestCall<'t> {
    fn read(builder: &Builder<'t>, node: Node<'t>) -> Option<Self> {
        let chain = callee_chain(builder, node);
        let (function, modifiers) = chain.split_first()?;
        if !modifiers.iter().all(|it| is_one_of(it, MODIFIERS)) {
            return None;
        }
        let arguments = argument_nodes(node);
        let call = Self {
            node,
            function,
            modifiers: modifiers.to_vec(),
            title: *arguments.first()?,
            callback: arguments
                .iter()
                .copied()
                .find(|argument| is_function(*argument)),
            arguments,
        };
        let is_extended = builder.aliases.contains_key(function)
            && call.callback.is_some()
            && call.has_literal_title();
        if is_function(call.title)
            || !(call.is_group() || is_one_of(function, TESTS) || is_extended)
        {
            return None;
        }
        // `test.skip(condition, "why")` declares nothing.
        if !call.has_literal_title() && call.callback.is_none() {
            return None;
        }
        Some(call)
    }

    fn is_group(&self) -> bool {
        is_one_of(self.function, GROUPS) || self.has_modifier("describe")
    }

    fn has_modifier(&self, names: &str) -> bool {
        self.modifiers
            .iter()
            .any(|modifier| is_one_of(modifier, names))
    }

    fn has_literal_title(&self) -> bool {
        matches!(self.title.kind(), "string" | "template_string")
    }

    fn body(&self) -> Option<Node<'t>> {
        self.callback?.child_by_field_name("body")
    }

    fn name(&self, builder: &Builder) -> String {
        let written = builder.text(self.title);
        if !self.has_literal_title() {
            return written.to_owned();
        }
        let unquoted = written
            .get(1..written.len().saturating_sub(1))
            .unwrap_or_default();
        unquoted.replace("\\'", "'").replace("\\\"", "\"")
    }

    /// The object among its arguments, as written.
    fn options(&self, builder: &Builder<'t>) -> &'t str {
        let options = self.arguments.iter().find(|it| it.kind() == "object");
        options.map_or("", |it| builder.text(*it))
    }

    /// Playwright's `{ tag: "@fast" }`.
    fn tags(&self, builder: &Builder<'t>) -> Vec<String> {
        let tags = pattern!(r#"["'](@[^"']+)["']"#).captures_iter(self.options(builder));
        tags.map(|tag| tag[1].to_owned()).collect()
    }

    fn skip(&self, builder: &Builder<'t>) -> Option<Skip> {
        let start = self.node.start_byte();
        let options = self.options(builder);
        let skip_option = pattern!(r#"\b(skip|todo)\s*:\s*(true\b|["'`])"#);
        let never_runs =
            pattern!(r"\.((skip|todo)If\(true\)|(runIf|if)\(false\)|(each|for)\(\[\]\))");
        if self.function.starts_with('x')
            || self.has_modifier("skip todo fixme")
            || self.arguments.len() == 1
            || never_runs.is_match(builder.field(self.node, "function"))
            || skip_option.is_match(options)
        {
            let end = self
                .callback
                .map_or(self.node.end_byte(), |callback| callback.start_byte());
            return Some(builder.skip(SkipKind::Skipped, start..end));
        }
        let failure_option =
            pattern!(r#"\b(expectFailure|fails)\s*:\s*(true\b|["'`/{(]|[A-Z][[:word:]]*Error)"#);
        let says_it_fails = builder.always_reached(self.body(), pattern!(r"^test\.fail\(\)"));
        if self.has_modifier("failing failingIf fails fail expectFailure")
            || failure_option.is_match(options)
            || says_it_fails.is_some()
        {
            return Some(builder.skip(SkipKind::ExpectedToFail, start..self.title.end_byte()));
        }
        skip_in(builder, self.body())
    }
}

fn skip_in(builder: &Builder, body: Option<Node>) -> Option<Skip> {
    let skip_call = pattern!(r#"^(this|t|ctx|context|test)\.(skip|todo|fixme)\((\)|["'`])"#);
    builder.skip_in(body, skip_call)
}

/// The words of `it.skip.each([…])`, first to last.
fn callee_chain<'t>(builder: &Builder<'t>, call: Node<'t>) -> Vec<&'t str> {
    let mut chain = Vec::new();
    let mut next = call.child_by_field_name("function");
    while let Some(node) = next {
        match node.kind() {
            "member_expression" => chain.push(builder.field(node, "property")),
            "call_expression" => {}
            _ => chain.push(builder.text(node)),
        }
        next = node
            .child_by_field_name("object")
            .or_else(|| node.child_by_field_name("function"));
    }
    chain.reverse();
    chain
}

pub fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    let Some(call) = TestCall::read(builder, node) else {
        let function = builder.field(node, "function");
        if is_one_of(function, "before beforeEach beforeAll")
            && let Some(hook) = argument_nodes(node).pop()
            && let Some(skip) = skip_in(builder, hook.child_by_field_name("body"))
        {
            builder.skip_all(skip);
        }
        return Next::Inside;
    };
    let name = call.name(builder);
    let mut traits = Traits {
        skip: call.skip(builder),
        marks: call.tags(builder),
        labels: vec![call.title.byte_range()],
        ..Traits::default()
    };
    if call.has_modifier("each for") || !call.has_literal_title() || name.contains("${") {
        traits.cases = Cases::Unknown;
    }
    if !call.has_literal_title() {
        traits.marks.push(Template::placeholder(&name));
    }
    if call.is_group() {
        builder.group(&name, node.byte_range(), traits);
        return Next::Inside;
    }
    if call.has_modifier("each for")
        && call.has_literal_title()
        && let Some(titles) = titles(builder, node, &name)
    {
        traits.cases = Cases::Known(titles);
    }
    let offset = node.start_byte();
    for subtest in
        pattern!(r#"\bt\.test\(\s*(["'`].*?["'`])\s*,"#).captures_iter(builder.text(node))
    {
        if let Some(title) = subtest.get(1) {
            traits
                .labels
                .push(offset + title.start()..offset + title.end());
        }
    }
    builder.test(&name, node, node.byte_range(), traits, call.body());
    Next::Past
}

pub fn effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let never_empty = pattern!(r"^\[\s*[^\]\s]");
    match node.kind() {
        "throw_statement" => Effect::Asserts,
        "expression_statement" if is_expect_without_matcher(builder, node) => Effect::Tautology,
        "for_in_statement" if !never_empty.is_match(builder.field(node, "right")) => Effect::Loops,
        "property_identifier" if builder.text(node) == "should" => Effect::Asserts,
        "identifier" => Effect::Uses(builder.text(node)),
        "call_expression" if is_tautology(builder.text(node)) => Effect::Tautology,
        "call_expression" => call_effect(builder, node),
        _ => Effect::Nothing,
    }
}

fn is_expect_without_matcher(builder: &Builder, statement: Node) -> bool {
    let Some(expression) = statement.named_child(0) else {
        return false;
    };
    // Chai's `.to.be.true` asserts as it is read, and a matcher such as `.toBeTruthy` does not.
    let names_a_matcher = expression.kind() == "member_expression"
        && builder.text(expression).starts_with("expect(")
        && pattern!("^(to[A-Z]|not$)").is_match(builder.field(expression, "property"));
    names_a_matcher || builder.field(expression, "function") == "expect"
}

fn call_effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    // Testing Library's queries throw when they find nothing. The rest are from `node:assert`.
    let throws = pattern!(
        "(?x) ^( (get|find)(All)?By[A-Z] | waitFor
        | (strict|deep|deepStrict|not|notStrict)?[eE]qual$ | ok$ | throws$ | rejects$ | match$ )"
    );
    match callee_chain(builder, node)[..] {
        [.., "forEach"] if !builder.text(node).starts_with('[') => Effect::Loops,
        ["t" | "cy" | "assert" | "expect" | "done" | "reject", ..] => Effect::Asserts,
        [.., name] if throws.is_match(name) => Effect::Asserts,
        [.., name] if sounds_like_a_check(name) => Effect::Delegates(name),
        [root, ..] if builder.imported_helpers.contains(&root) => Effect::Delegates(root),
        _ => Effect::Nothing,
    }
}

fn is_tautology(call: &str) -> bool {
    let comparison = pattern!(
        r"(?x) ^(?: expect\( ([^()]*) \)\.to(?:Be|Equal|StrictEqual)\(
        | assert\.(?:strictEqual|equal|deepEqual|deepStrictEqual)\( ([^(),]*) , )
        ([^()]*) \)$"
    );
    let checks_a_constant = pattern!(
        r"(?x) ^( expect\((true|1)\)\.(toBeTruthy|toBeDefined)\(\)
        | expect\([^,]*\ \|\|\ true\)\.toBeTruthy\(\) | assert(\.ok)?\([^,]*\ \|\|\ true\)
        | expect\([^,]*\ ===?\ [^,]*\ \|\|\ true\)\.toBe\(true\)
        | expect\.(assertions\(0\)|any(thing)?\([[:word:][:^ascii:]]*\))
        | expect\(false\)\.toBeFalsy\(\)
        | assert(\.ok)?\((true|1)(,[^()]*)?\) )$"
    );
    compares_the_same(comparison, call) || checks_a_constant.is_match(call)
}

/// Vitest shortens a longer value in a title.
const LONGEST_VALUE: usize = 36;

/// One variant for each title. `None` if a title cannot be worked out.
fn titles(builder: &Builder, call: Node, title: &str) -> Option<Vec<Variant>> {
    let table = *argument_nodes(call.child_by_field_name("function")?).first()?;
    if table.kind() != "array" || title.contains("${") {
        return None;
    }
    let mut variants = Vec::new();
    for (index, row) in children(table).into_iter().enumerate() {
        // Some versions of Vitest put quotes around a string that fills `$name`.
        for quote in ["", "'"] {
            variants.push(Variant::new(fill(builder, title, row, index, quote)?));
        }
    }
    variants.dedup();
    (!variants.is_empty()).then_some(variants)
}

fn fill(builder: &Builder, title: &str, row: Node, index: usize, quote: &str) -> Option<String> {
    let cells = match row.kind() {
        "array" => children(row),
        "spread_element" => return None,
        _ => vec![row],
    };
    let mut cells = cells.into_iter();
    let mut filled = String::new();
    let mut start = 0;
    for found in Template::placeholders().find_iter(title) {
        filled += &title[start..found.start()];
        start = found.end();
        match found.as_str() {
            "%%" => filled.push('%'),
            "%#" => filled += &index.to_string(),
            "%s" => filled += &literal(builder, cells.next()?, "")?,
            "%i" | "%d" => filled += &builder.text(cells.next()?).parse::<i64>().ok()?.to_string(),
            other => {
                let key = other.strip_prefix('$')?;
                let mut pairs = children(row).into_iter();
                let pair = pairs.find(|pair| builder.field(*pair, "key") == key)?;
                filled += &literal(builder, pair.child_by_field_name("value")?, quote)?;
            }
        }
    }
    Some(filled + &title[start..])
}

fn literal(builder: &Builder, value: Node, quote: &str) -> Option<String> {
    let text = builder.text(value);
    if value.kind() == "string" && !text.contains('\\') && text.len() <= LONGEST_VALUE {
        let inner = text.get(1..text.len().saturating_sub(1))?;
        return Some(format!("{quote}{inner}{quote}"));
    }
    if pattern!(r"^(0|-?[1-9]\d*|true|false|null|undefined)$").is_match(text) {
        return Some(text.to_owned());
    }
    None
}
