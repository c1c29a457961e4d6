//! RSpec, Minitest, and the `test "title"` of Rails.

pub mod naming;

use tree_sitter::Node;

use self::naming::{MINITEST, SHARED};
use super::{Descriptor, FileLayout, Grammar, TestFiles};
use crate::code::imports::{Binding, Import, Modules, Packages, Stripped};
use crate::code::judge::{Effect, Flow, are_the_same, sounds_like_a_check};
use crate::code::parse::builder::{Builder, Next, Traits, argument_nodes, field_children};
use crate::code::test_paths::is_in_test_folder;
use crate::code::{Cases, Shape, Skip, SkipKind, starts_with_any, title};
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::{self, collapse, is_one_of};

pub const RUBY: Descriptor = Descriptor {
    family: "Ruby",
    extensions: &["rb"],
    grammar: Grammar::Tree(|| tree_sitter_ruby::LANGUAGE.into()),
    line_comment: "#",
    string_nodes: &["string", "heredoc_body", "regex", "string_array"],
    test_files: TestFiles::ByPath(|path| {
        path.ends_with("_spec.rb") || path.ends_with("_test.rb") || is_in_test_folder(path)
    }),
    layout: FileLayout::HeadBelowImports,
    test_names: || pattern!(r#"(def\s+|["']\s*)+[[:word:][:^ascii:]]+"#),
    modules: &MODULES,
    visit,
    finish: |builder| builder.mark_replaced(|symbol, _| symbol.shape == Shape::Function),
    effect,
    flow: Flow {
        blocks: "body_statement block_body then",
        branches: "if if_modifier while",
        handlers: "rescue",
        catches_failure: |header| {
            words::split(header)
                .any(|it| is_one_of(it, "Exception Assertion ExpectationNotMetError"))
        },
        ..Flow::USUAL
    },
    naming: naming::NAMING,
    ..Descriptor::USUAL
};

const GROUPS: &str = "describe context feature example_group fdescribe fcontext \
    xdescribe xcontext xfeature";
const SHARED_GROUPS: &str = "shared_examples shared_examples_for shared_context";
const EXAMPLES: &str = "it specify example scenario its test should fit fspecify fexample focus \
    xit xspecify xexample xscenario skip pending";
const INCLUDES: &str = "it_behaves_like it_should_behave_like include_examples include_context";
/// The key among a file's helpers of the hooks that assert. No method can have this name.
const HOOKS: &str = "before and after";

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        "program" if is_minitest(builder) => builder.file_traits.marks.push(MINITEST.to_owned()),
        "class" | "module" => class(builder, node),
        "method" | "singleton_method" => {
            method(builder, node);
            return Next::Past;
        }
        "assignment" => {
            if let Some(name) = node.child_by_field_name("left")
                && name.kind() == "constant"
            {
                builder.symbol(name, node.byte_range(), Shape::Other);
            }
        }
        "call" => return call(builder, node),
        _ => {}
    }
    Next::Inside
}

fn is_minitest(builder: &Builder) -> bool {
    !builder.path.ends_with("_spec.rb") && !builder.path.contains("spec/")
        || pattern!(r#"require ["']minitest|Minitest::|\.(must|wont)_"#).is_match(builder.source)
}

/// Any class may be opened again in another file, and get more members there.
fn class<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(mut name) = node.child_by_field_name("name") else {
        return;
    };
    if let Some(last) = name.child_by_field_name("name") {
        for outer in builder.field(name, "scope").split("::") {
            builder.enter(outer, node.end_byte(), Traits::default());
        }
        name = last;
    }
    builder.symbol(name, node.byte_range(), Shape::Derived);
    // A module around `describe` is no part of a title.
    if node.kind() == "module" && builder.path.ends_with("_spec.rb") {
        return;
    }
    let mut traits = Traits::default();
    let members = field_children(node, "body");
    let has_class = members
        .iter()
        .any(|it| is_one_of(it.kind(), "class module"));
    if node.kind() == "module" && builder.is_test_file && !has_class {
        traits.marks.push(SHARED.to_owned());
    }
    builder.group(builder.text(name), node.byte_range(), traits);
}

fn method<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(name) = node.child_by_field_name("name") else {
        return;
    };
    // An empty method has no body, so its `def` is judged instead.
    let body = node.child_by_field_name("body");
    let judged = body.or_else(|| node.child(0));
    builder.function(name, node.byte_range(), judged);
    if builder.is_test_file
        && node.kind() == "method"
        && builder.text(name).starts_with("test_")
        && node
            .child_by_field_name("parameters")
            .is_none_or(|it| it.named_child_count() == 0)
        && builder.file_traits.marks.iter().any(|it| it == MINITEST)
        && !builder.enclosing_names().is_empty()
    {
        let traits = Traits {
            skip: skip_in(builder, body),
            ..Traits::default()
        };
        builder.test(builder.text(name), name, node.byte_range(), traits, judged);
    }
}

fn skip_in(builder: &Builder, body: Option<Node>) -> Option<Skip> {
    let skipping =
        pattern!(r#"^(skip|omit|(?<fails>pending))(\s*\(?\s*("[^"]*"|'[^']*')\s*\)?)?$"#);
    builder.skip_in(body, skipping)
}

fn call<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    let name = builder.field(node, "method");
    if !matches!(builder.field(node, "receiver"), "" | "RSpec" | "::RSpec") {
        return Next::Inside;
    }
    if name.starts_with("attr_") {
        for argument in argument_nodes(node) {
            builder.symbol(argument, node.byte_range(), Shape::Other);
            if let Some(symbol) = builder.outline.symbols.last_mut()
                && let Some(own) = symbol.names.last_mut()
            {
                *own = own.trim_start_matches(':').to_owned();
            }
        }
    }
    if !builder.is_test_file {
        return Next::Inside;
    }
    if is_one_of(name, INCLUDES) || name == "define_method" {
        builder.outline.is_open_ended = true;
    } else if is_one_of(name, "before after around setup teardown") {
        if sounds_like_a_check(builder.text(node)) {
            builder
                .helpers
                .entry(HOOKS)
                .or_default()
                .extend(node.parent());
        }
        return Next::Past;
    } else if is_one_of(name, "let let! subject subject!") {
        return Next::Past;
    } else if is_one_of(name, SHARED_GROUPS) {
        let mut traits = traits_of(builder, node);
        traits.marks.push(SHARED.to_owned());
        let title = format!("#{{{}}}", title_of(builder, node));
        builder.group(&title, node.byte_range(), traits);
    } else if is_one_of(name, GROUPS) {
        let title = title_of(builder, node);
        builder.group(&title, node.byte_range(), traits_of(builder, node));
    } else if is_one_of(name, EXAMPLES) && !builder.enclosing_names().is_empty() {
        example(builder, node);
        return Next::Past;
    }
    Next::Inside
}

fn example<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let mut traits = traits_of(builder, node);
    let block = node.child_by_field_name("block");
    let mut title = title_of(builder, node);
    let body = block.and_then(|block| block.child_by_field_name("body"));
    if title.is_empty() || builder.field(node, "method") == "its" {
        // RSpec words the title of such an example from its matcher.
        let code = body.map_or("", |body| builder.text(body));
        title = format!("{{ {} }}", collapse(code));
        traits.cases = Cases::Unknown;
    }
    let is_given_a_block = block.is_some() || builder.text(node).contains('&');
    if !is_given_a_block {
        traits.skip = Some(builder.skip(SkipKind::Skipped, node.byte_range()));
    }
    traits.skip = traits.skip.or(skip_in(builder, body));
    let mut hooked_groups = builder.helpers.get(HOOKS).into_iter().flatten();
    traits.needs_no_assertion =
        hooked_groups.any(|group| group.byte_range().contains(&node.start_byte()));
    builder.test(&title, node, node.byte_range(), traits, block);
}

/// What is worked out at run time is written as `#{…}`, as it would be in a string.
fn title_of(builder: &Builder, call: Node) -> String {
    let mut parts = Vec::new();
    for (index, argument) in argument_nodes(call).into_iter().take(2).enumerate() {
        let written = builder.text(argument);
        let literal = match argument.kind() {
            "string" => title::unquoted(written),
            "constant" | "scope_resolution" => Some(written.trim_start_matches(':').to_owned()),
            "simple_symbol" if index == 0 => Some(written[1..].to_owned()),
            "simple_symbol" | "pair" | "hash" | "block_argument" => break,
            _ => None,
        };
        parts.push(literal.unwrap_or_else(|| format!("#{{{}}}", written.replace('}', ""))));
    }
    naming::description(&parts)
}

/// Metadata becomes marks, as `--tag` writes them: `slow`, and `speed` with `speed:low`.
fn traits_of(builder: &Builder, call: Node) -> Traits {
    let mut traits = Traits::default();
    let name = builder.field(call, "method");
    let mut is_skipped = name.starts_with('x') || name == "skip";
    let mut is_pending = name == "pending";
    for (index, argument) in argument_nodes(call).into_iter().enumerate() {
        traits.labels.push(argument.byte_range());
        let (key, value) = match argument.kind() {
            "simple_symbol" if index > 0 => (builder.text(argument), "true"),
            "pair" => (
                builder.field(argument, "key"),
                builder.field(argument, "value"),
            ),
            _ => continue,
        };
        let key = key.trim_matches([':', '"', '\'']);
        let is_surely_on = value == "true" || value.starts_with(['"', '\'']);
        is_skipped |= key == "skip" && is_surely_on;
        is_pending |= key == "pending" && is_surely_on;
        if value != "false" && value != "nil" {
            traits.marks.push(key.to_owned());
        }
        for each in value.trim_matches(['[', ']']).split(',') {
            let each = each.trim().trim_matches([':', '"', '\'']);
            traits.marks.push(format!("{key}:{each}"));
        }
    }
    let header = call.start_byte()..call.start_byte();
    if is_skipped {
        traits.skip = Some(builder.skip(SkipKind::Skipped, header));
    } else if is_pending {
        traits.skip = Some(builder.skip(SkipKind::ExpectedToFail, header));
    }
    if title_of(builder, call).contains("#{") {
        traits.cases = Cases::Unknown;
    }
    traits
}

fn effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let name = match node.kind() {
        "call" if is_tautology(builder, node) => return Effect::Tautology,
        // A method's name is an identifier too, and a call needs no brackets.
        "identifier" => builder.text(node),
        "for" => return Effect::Loops,
        "super" | "yield" => return Effect::Asserts,
        _ => return Effect::Nothing,
    };
    if is_one_of(name, "expect is_expected should should_not raise flunk")
        || starts_with_any(name, &["refute", "wont_"])
    {
        return Effect::Asserts;
    }
    Effect::of_name(name, false)
}

fn is_tautology(builder: &Builder, call: Node) -> bool {
    match (builder.field(call, "method"), &builder.arguments(call)[..]) {
        ("assert", ["true", ..]) | ("refute" | "assert_not", ["false", ..]) => true,
        ("assert_equal", [left, right, ..]) => are_the_same(left, right) && is_literal(left),
        ("to", [matcher]) => {
            let receiver = builder.field(call, "receiver");
            let actual = pattern!(r"^expect\((.*)\)$").captures(receiver);
            let expected = pattern!(r"^(?:eq|eql|be)[ (]([^)]*)\)?$").captures(matcher);
            match (actual, expected) {
                (Some(actual), Some(expected)) => {
                    are_the_same(&actual[1], &expected[1]) && is_literal(&actual[1])
                }
                _ => receiver == "expect(true)" && *matcher == "be_truthy",
            }
        }
        _ => false,
    }
}

/// A bare name may be a call, which can give another value each time.
fn is_literal(code: &str) -> bool {
    pattern!(r#"^(true|false|nil|\d+|["'][^#]*)$"#).is_match(code)
}

/// `require` and `require_relative`.
const MODULES: Modules = Modules {
    comments_and_strings: || pattern!(r#"#.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#),
    declarations: || {
        pattern!(r"(?m-u)\b(?:def +(?:self\.)?|(?:class|module) +(?:\w+::)*)(\w+)|^ *([A-Z]\w*) *=")
    },
    imports,
    locate,
    ..Modules::USUAL
};

fn imports(file: &Stripped) -> Vec<Import> {
    let statement = pattern!(r#"(?m)^ *require(_relative)?[ (]+["']([^"']+)["']"#);
    let mut imports = Vec::new();
    for found in statement.captures_iter(&file.without_comments) {
        let lead = if found.get(1).is_some() { "./" } else { "" };
        imports.push(Import::new(&format!("{lead}{}", &found[2]), Binding::Glob));
    }
    imports
}

fn locate(packages: &Packages, from: &str, module: &str) -> Vec<String> {
    let file = format!("{}.rb", module.trim_end_matches(".rb"));
    if module.starts_with('.') {
        return packages.first_file(paths::folder(from), &[file]);
    }
    let on_load_path = ["lib", "spec", "test"].map(|folder| format!("{folder}/{file}"));
    let mut found = paths::folders(from).map(|it| packages.first_file(it, &on_load_path));
    found.find(|files| !files.is_empty()).unwrap_or_default()
}
