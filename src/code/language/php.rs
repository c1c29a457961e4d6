//! PHPUnit and Pest. A namespace is not part of a test's or a symbol's name.

use regex::Regex;
use tree_sitter::Node;

pub use super::ruby::naming::{SHARED, has_mark};
use super::{Descriptor, FileLayout, Grammar, TestFiles};
use crate::code::imports::{Import, Modules, Stripped, namespace_in};
use crate::code::judge::{Effect, Flow, are_the_same};
use crate::code::naming::{NameMatch, Naming, ReportedName, TestInProject, share_an_end};
use crate::code::parse::builder::{
    Builder, Next, Traits, argument_nodes, child, children, field_children,
};
use crate::code::test_paths::is_in_test_folder;
use crate::code::{Cases, Shape, Skip, SkipKind, Test, contains_any, starts_with_any, title};
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::{self, is_one_of};

pub(super) const PHP: Descriptor = Descriptor {
    family: "PHP",
    extensions: &["php"],
    grammar: Grammar::Tree(|| tree_sitter_php::LANGUAGE_PHP.into()),
    string_nodes: &["string", "encapsed_string", "heredoc", "nowdoc"],
    test_files: TestFiles::ByPath(|path| {
        path.ends_with("Test.php") || is_in_test_folder(&path.to_ascii_lowercase())
    }),
    layout: FileLayout::HeadBelowImports,
    test_names: || pattern!(r#"(function\s+|["']\s*)+[[:word:][:^ascii:]]+"#),
    modules: &MODULES,
    visit,
    effect,
    flow: Flow {
        catches_failure: |header| {
            words::split(header).any(|it| is_one_of(it, "Throwable Exception AssertionFailedError"))
        },
        ..Flow::USUAL
    },
    naming: Naming {
        title_pattern,
        ..Naming::fixed(compare)
    },
    ..Descriptor::USUAL
};

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        "class_declaration"
        | "trait_declaration"
        | "interface_declaration"
        | "enum_declaration" => class(builder, node),
        "method_declaration" | "function_definition" => {
            function(builder, node);
            return Next::Past;
        }
        "enum_case" => {
            builder.named_symbol(node, Shape::Other);
        }
        "const_element" => {
            if let Some(name) = node.named_child(0) {
                builder.symbol(name, node.byte_range(), Shape::Other);
            }
        }
        "property_element" => property(builder, node),
        "expression_statement" if builder.is_test_file => return pest_statement(builder, node),
        _ => {}
    }
    Next::Inside
}

fn property<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    if let Some(variable) = node.child_by_field_name("name")
        && let Some(name) = variable.named_child(0)
    {
        builder.symbol(name, node.byte_range(), Shape::Other);
    }
}

fn class<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let members = field_children(node, "body");
    let has_more_members = child(node, "base_clause").is_some()
        || members.iter().any(|it| it.kind() == "use_declaration");
    let name = builder.named_symbol(node, Shape::of_type(has_more_members));
    let mut traits = traits_of(builder, node);
    if node.kind() == "trait_declaration" || child(node, "abstract_modifier").is_some() {
        traits.marks.push(SHARED.to_owned());
    }
    for member in members {
        if builder.field(member, "name") == "setUp" {
            traits.skip = skip_in(builder, member.child_by_field_name("body"));
        }
    }
    builder.group(name, node.byte_range(), traits);
}

fn function<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(name) = node.child_by_field_name("name") else {
        return;
    };
    let body = node.child_by_field_name("body");
    builder.function(name, node.byte_range(), body);
    for parameter in field_children(node, "parameters") {
        if parameter.kind() == "property_promotion_parameter" {
            property(builder, parameter);
        }
    }
    if !builder.is_test_file || node.kind() != "method_declaration" || body.is_none() {
        return;
    }
    let is_hidden = children(node)
        .into_iter()
        .any(|child| matches!(builder.text(child), "private" | "protected"));
    let says_test = pattern!(r"@test(\s|\*)|[\[,\\]\s*Test\s*[\](,]");
    let is_test =
        builder.text(name).starts_with("test") || says_test.is_match(&metadata(builder, node));
    if is_test && !is_hidden && may_be_test_case(node) {
        let mut traits = traits_of(builder, node);
        traits.skip = skip_in(builder, body);
        builder.test(builder.text(name), name, node.byte_range(), traits, body);
    }
}

/// Whether a method is in a trait, or in a class with a base. No other can be a `TestCase`.
fn may_be_test_case(method: Node) -> bool {
    let Some(owner) = method.parent().and_then(|members| members.parent()) else {
        return false;
    };
    owner.kind() == "trait_declaration" || child(owner, "base_clause").is_some()
}

fn skip_in(builder: &Builder, body: Option<Node>) -> Option<Skip> {
    let skipping = pattern!(r"^(\$this->|self::|static::)markTest(Skipped|Incomplete)\(");
    builder.skip_in(body, skipping)
}

/// A declaration's doc comment and attributes, either of which PHPUnit reads.
fn metadata(builder: &Builder, declaration: Node) -> String {
    let above = declaration.prev_sibling().map(|it| builder.text(it));
    let comment = above.filter(|it| it.starts_with("/**")).unwrap_or_default();
    format!("{comment}\n{}", builder.field(declaration, "attributes"))
}

fn traits_of(builder: &Builder, declaration: Node) -> Traits {
    let mut traits = Traits::default();
    let metadata = metadata(builder, declaration);
    for attribute in field_children(declaration, "attributes")
        .into_iter()
        .flat_map(children)
    {
        // An ID among a test's data is not a claim about the test.
        if !builder.text(attribute).contains("TestWith") {
            traits.labels.push(attribute.byte_range());
        }
    }
    let group = pattern!(r#"(?:@group\s+|@ticket\s+|(?:Group|Ticket)\(\s*["'])([^\s"'*]+)"#);
    for found in group.captures_iter(&metadata) {
        traits.marks.push(found[1].to_owned());
    }
    let metadata = metadata.to_lowercase();
    if contains_any(&metadata, &["dataprovider", "testwith"]) {
        traits.cases = Cases::Unknown;
    }
    traits.needs_no_assertion = contains_any(
        &metadata,
        &["doesnotperformassertions", "@expectedexception"],
    );
    traits
}

/// `it('title', fn)`, `test` or `describe`, with the calls that are chained to it.
fn pest_statement<'t>(builder: &mut Builder<'t>, statement: Node<'t>) -> Next {
    let mut chained = Vec::new();
    let mut first = statement.named_child(0);
    while let Some(call) = first
        && call.kind() == "member_call_expression"
    {
        chained.push(call);
        first = call.child_by_field_name("object");
    }
    let Some(call) = first else {
        return Next::Inside;
    };
    let function = builder.field(call, "function");
    let arguments = argument_nodes(call);
    if is_one_of(function, "uses pest") {
        let groups = chained_traits(builder, &chained).marks;
        builder.file_traits.marks.extend(groups);
    }
    if !is_one_of(function, "it test todo arch describe") || arguments.is_empty() {
        return Next::Inside;
    }
    let written = builder.text(arguments[0]);
    let title = match arguments[0].named_child(0).map(|value| value.kind()) {
        Some("string" | "encapsed_string") => title::unquoted(written),
        _ => None,
    };
    let title = title.unwrap_or_else(|| format!("{{${}}}", written.trim_start_matches('$')));
    let mut traits = chained_traits(builder, &chained);
    traits.labels.push(arguments[0].byte_range());
    if !written.starts_with('\'') && placeholder().is_match(&title) {
        traits.cases = Cases::Unknown;
    }
    if function == "describe" {
        builder.group(&title, statement.byte_range(), traits);
        return Next::Inside;
    }
    let mark = if function == "it" { PEST_IT } else { PEST_TEST };
    traits.marks.push(mark.to_owned());
    let closure = arguments.get(1).and_then(|it| it.named_child(0));
    let body = closure.and_then(|closure| closure.child_by_field_name("body"));
    if closure.is_none() && chained.is_empty() {
        traits.skip = Some(builder.skip(SkipKind::Skipped, call.byte_range()));
    }
    traits.skip = traits.skip.or(skip_in(builder, body));
    builder.test(&title, call, statement.byte_range(), traits, body);
    Next::Past
}

fn chained_traits(builder: &Builder, chained: &[Node]) -> Traits {
    let mut traits = Traits::default();
    for &call in chained {
        let Some(name) = call.child_by_field_name("name") else {
            continue;
        };
        let own_part = name.start_byte()..call.end_byte();
        let arguments = builder.arguments(call);
        let has_no_condition = arguments
            .first()
            .is_none_or(|first| *first == "true" || first.starts_with(['"', '\'']));
        match builder.text(name) {
            "todo" => traits.skip = Some(builder.skip(SkipKind::Skipped, own_part)),
            "skip" if has_no_condition => {
                traits.skip = Some(builder.skip(SkipKind::Skipped, own_part));
            }
            "with" => traits.cases = Cases::Unknown,
            "group" => {
                traits.labels.push(own_part);
                let groups = arguments.into_iter().filter_map(title::unquoted);
                traits.marks.extend(groups);
            }
            other => {
                traits.needs_no_assertion |=
                    starts_with_any(other, &["throws", "fails", "expect", "assert"]);
            }
        }
    }
    traits
}

fn effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let name = match node.kind() {
        "throw_expression" => return Effect::Asserts,
        "foreach_statement" => return Effect::Loops,
        "function_call_expression" => builder.field(node, "function"),
        "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
            builder.field(node, "name")
        }
        _ => return Effect::Nothing,
    };
    let owner = builder.field(node, "object");
    let is_tautology = match (name, &builder.arguments(node)[..]) {
        ("assertTrue", ["true", ..]) | ("assertFalse", ["false", ..]) => true,
        ("assertSame" | "assertEquals", [left, right, ..]) => are_the_same(left, right),
        ("toBeTrue", []) | ("toBe", ["true"]) => owner == "expect(true)",
        _ => false,
    };
    if is_tautology {
        return Effect::Tautology;
    }
    // A base class of the project's own may have helpers that assert.
    let is_own = owner == "$this" || is_one_of(builder.field(node, "scope"), "self static parent");
    let may_be_inherited = is_own && !name.starts_with("create") && !name.starts_with("getMock");
    // A mock fails a call whose arguments are not those of `with`.
    let checks_a_mock = name == "with" && owner.contains("->method(");
    Effect::of_name(name, may_be_inherited || checks_a_mock)
}

/// `use`. A file also sees its own namespace.
const MODULES: Modules = Modules {
    comments_and_strings: || {
        pattern!(r#"//.*|#[^\[\n].*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#)
    },
    declarations: || pattern!(r"(?-u)\b(?:class|interface|trait|enum|function|const) +&?(\w+)"),
    imports,
    namespace: |code| namespace_in(code, pattern!(r"(?m-u)^(?:<\?php +)?namespace +([\w\\]+)")),
    ..Modules::USUAL
};

fn imports(file: &Stripped) -> Vec<Import> {
    let mut imports = Vec::new();
    let statement = pattern!(r"(?m)^use +(?:function +|const +)?\\?([\w\\]+)\\\{?([^;}\\]+)");
    for found in statement.captures_iter(&file.code) {
        for name in found[2].split(',') {
            imports.push(Import::of_name(&found[1], name));
        }
    }
    imports
}

/// These mark the function that made a Pest test. With their spaces, no group is spelled so.
const PEST_IT: &str = "made by it";
const PEST_TEST: &str = "made by test";

fn placeholder() -> &'static Regex {
    pattern!(r"\{\$[^}]*\}|\$\w+")
}

pub fn is_pest(test: &Test) -> bool {
    has_mark(test, PEST_IT) || has_mark(test, PEST_TEST)
}

/// The name of a method, or Pest's `` `group` → it does ``.
pub fn title(test: &Test) -> String {
    let mut title = String::new();
    if is_pest(test) {
        for group in test.group_names() {
            title += &format!("`{group}` → ");
        }
    }
    if has_mark(test, PEST_IT) {
        title += "it ";
    }
    title + test.own_name()
}

fn title_pattern(test: &Test) -> Option<Regex> {
    if title::is_blank(test.own_name(), placeholder()) {
        return None;
    }
    let title = title::expression(&title(test), placeholder());
    let data_set = match test.cases {
        Cases::One => "",
        _ => r#"( with (data set |dataset |\().*|#\d+|@.*)?"#,
    };
    Regex::new(&format!("(?s)^{title}{data_set}$")).ok()
}

/// The `classname` is the class with its namespace. Pest makes one from the file's path.
fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let test = found.test;
    let has_title = match found.title_pattern {
        Some(pattern) => pattern.is_match(reported.name),
        None => test.cases == Cases::One && reported.name == title(test),
    };
    if !has_title {
        return NameMatch::Different;
    }
    if has_mark(test, SHARED) {
        return NameMatch::Same;
    }
    // Pest writes the title after the path.
    let file = reported.file.split("::").next().unwrap_or_default();
    if file.ends_with(".php") && !share_an_end(file, found.path) {
        return NameMatch::Different;
    }
    let class = reported.classname.rsplit(['.', '\\']).next();
    let own_class = match test.group_names() {
        [.., class] if !is_pest(test) => class,
        _ => paths::stem(found.path),
    };
    if file.ends_with(".php") && (is_pest(test) || class == Some(own_class)) {
        return NameMatch::Same;
    }
    NameMatch::same_title_if(class == Some(own_class))
}
