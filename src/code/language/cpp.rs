//! C and C++, with GoogleTest and Catch2. A namespace is not part of a symbol's name.

use std::ops::Range;

use regex::Regex;
use tree_sitter::Node;

use super::{Descriptor, Grammar, TestFiles};
use crate::code::imports::{Binding, Import, Modules, Packages, Stripped};
use crate::code::judge::{Effect, are_the_same};
use crate::code::naming::{NameMatch, Naming, ReportedName, TestInProject, without_extension};
use crate::code::parse::builder::{Builder, Next, Traits, child, children};
use crate::code::{Cases, Group, Shape, SkipKind, Test, contains_any, title};
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const CPP: Descriptor = Descriptor {
    family: "C++",
    extensions: &["c", "h", "cc", "cpp", "cxx", "hh", "hpp"],
    grammar: Grammar::Tree(|| tree_sitter_cpp::LANGUAGE.into()),
    // The grammar takes a comment after `#define` for part of the macro.
    string_nodes: &[],
    test_files: TestFiles::ByContent(has_test_marker),
    test_names: || pattern!(r#"[,"]\s*[[:word:][:^ascii:]]+"#),
    modules: &MODULES,
    visit,
    effect,
    naming: Naming {
        compare,
        title_pattern,
        location: None,
    },
    // The test's file does not say which program it is built into.
    ..Descriptor::USUAL
};

fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let is_same = match &found.test.names[..] {
        [suite, name] => is_google_test(suite, name, reported),
        _ => match found.title_pattern {
            Some(pattern) => pattern.is_match(reported.name),
            // Catch2 reports each section as `title/section`.
            None => reported
                .name
                .strip_prefix(found.test.own_name())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
        },
    };
    NameMatch::same_title_if(is_same)
}

/// GoogleTest writes the suite as the `classname`, and CTest writes `Suite.Name` as the name.
/// Parameters add parts with slashes: `Small/Suite.Name/0`.
fn is_google_test(suite: &str, name: &str, reported: &ReportedName) -> bool {
    let (reported_suite, reported_name) = reported
        .name
        .split_once('.')
        .unwrap_or((reported.classname, reported.name));
    reported_suite.split('/').any(|part| part == suite)
        && reported_name.split(['/', '<']).next() == Some(name)
}

/// Catch2 reports a test of several types as `title - int`.
fn title_pattern(test: &Test) -> Option<Regex> {
    if test.names.len() > 1 || test.cases != Cases::Unknown {
        return None;
    }
    Regex::new(&format!("^{} - ", regex::escape(test.own_name()))).ok()
}

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        "translation_unit" | "ERROR" if builder.is_test_file && node.parent().is_none() => {
            read_tests(builder, node);
        }
        "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier"
            if node.child_by_field_name("body").is_some() =>
        {
            class(builder, node)
        }
        "function_definition" => {
            function(builder, node);
            return Next::Past;
        }
        "declaration" | "field_declaration" | "type_definition" => {
            for declarator in node.children_by_field_name("declarator", &mut node.walk()) {
                builder.symbol(innermost(declarator), node.byte_range(), Shape::Other);
            }
        }
        "preproc_def" | "preproc_function_def" | "enumerator" | "alias_declaration" => {
            builder.named_symbol(node, Shape::Other);
        }
        "compound_statement" => return Next::Past,
        _ => {}
    }
    Next::Inside
}

fn class<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let has_base = child(node, "base_class_clause").is_some();
    let name = builder.named_symbol(node, Shape::of_type(has_base));
    if !name.is_empty() {
        builder.enter(name, node.end_byte(), Traits::default());
    }
}

/// The name in a declarator such as `*Cart::add(int)`.
fn innermost(mut declarator: Node<'_>) -> Node<'_> {
    loop {
        let inner = match declarator.kind() {
            "reference_declarator" | "parenthesized_declarator" => children(declarator).pop(),
            "qualified_identifier" | "template_function" => declarator.child_by_field_name("name"),
            _ => declarator.child_by_field_name("declarator"),
        };
        match inner {
            Some(inner) => declarator = inner,
            None => return declarator,
        }
    }
}

fn function<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(declarator) = node.child_by_field_name("declarator") else {
        return;
    };
    let name = innermost(declarator);
    if is_test_macro(builder.text(name)) {
        return;
    }
    builder.function(name, node.byte_range(), node.child_by_field_name("body"));
    let qualifier = &builder.source[declarator.start_byte()..name.start_byte()];
    if let Some(class) = pattern!(r"(\w+)(<[^>]*>)?::$").captures(qualifier)
        && let Some(symbol) = builder.outline.symbols.last_mut()
    {
        let own = symbol.names.len() - 1;
        symbol.names.insert(own, class[1].to_owned());
    }
}

fn effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    match node.kind() {
        // What the grammar could not read may well assert.
        "throw_statement" | "static_assert_declaration" | "ERROR" => Effect::Asserts,
        "for_range_loop" => Effect::Loops,
        "call_expression" if is_tautology(builder, node) => Effect::Tautology,
        "identifier" | "field_identifier" | "type_identifier" => name_effect(builder, node),
        _ => Effect::Nothing,
    }
}

fn name_effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let name = builder.text(node);
    let after = builder.source[node.end_byte()..].trim_start();
    if !after.starts_with(['(', '<']) {
        return Effect::Nothing;
    }
    // A project's own macro may hold an assertion.
    let is_macro = pattern!("^[A-Z][A-Z0-9_]+$").is_match(name)
        && !is_one_of(
            name,
            "SECTION DYNAMIC_SECTION SUBCASE GIVEN WHEN THEN AND_GIVEN AND_WHEN AND_THEN INFO \
             CAPTURE WARN GENERATE SUCCEED SCOPED_TRACE ON_CALL SKIP GTEST_SKIP",
        );
    Effect::of_name(
        name,
        is_macro || pattern!("^(Run|run_?)?[Tt]est").is_match(name),
    )
}

fn is_tautology(builder: &Builder, call: Node) -> bool {
    match (
        builder.field(call, "function"),
        &builder.arguments(call)[..],
    ) {
        ("EXPECT_TRUE" | "ASSERT_TRUE" | "REQUIRE" | "CHECK", ["true" | "1"])
        | ("EXPECT_FALSE" | "ASSERT_FALSE" | "REQUIRE_FALSE" | "CHECK_FALSE", ["false"]) => true,
        // Comparing a value with itself is how `operator==` is tested, so only numbers count.
        ("EXPECT_EQ" | "ASSERT_EQ", [left, right]) => {
            are_the_same(left, right) && left.parse::<u64>().is_ok()
        }
        _ => false,
    }
}

/// `#include`. A header stands for the source file of the same name too, which defines its names.
const MODULES: Modules = Modules {
    declarations: || {
        pattern!(
            r"(?-u)(?:\b(?:class|struct|union|enum(?: class)?)|#define) +(\w+)|[\w>:][ *&:]+(\w+)\("
        )
    },
    imports,
    locate,
    ..Modules::USUAL
};

fn imports(file: &Stripped) -> Vec<Import> {
    pattern!(r#"(?m)^ *# *include *["<]([^">\n]+\.h[a-z]*)[">]"#)
        .captures_iter(&file.without_comments)
        .map(|found| Import::new(&found[1], Binding::Glob))
        .collect()
}

fn locate(packages: &Packages, from: &str, header: &str) -> Vec<String> {
    let mut files = packages.first_file(paths::folder(from), &[header.to_owned()]);
    if files.is_empty() {
        files.extend(
            packages
                .files
                .matching(header)
                .into_iter()
                .map(str::to_owned),
        );
    }
    if files.is_empty() {
        return files;
    }
    let stem = without_extension(paths::name(header));
    for extension in ["c", "cc", "cpp", "cxx"] {
        let name = format!("{stem}.{extension}");
        files.extend(packages.files.named(&name).map(str::to_owned));
    }
    files
}

const GOOGLE_TEST: &str = "TEST TEST_F TEST_P TYPED_TEST TYPED_TEST_P GTEST_TEST";

/// One use of a test macro. These are found in the text, because `TEST_CASE("a") { … }` is not
/// valid C++ until it is expanded, and the grammar may lose its place there.
struct Declaration<'t> {
    name: &'t str,
    start: usize,
    arguments: Range<usize>,
    /// With its braces.
    body: Range<usize>,
}

fn has_test_marker(source: &str) -> bool {
    pattern!(r"(?m-u)^[ \t]*(\w*TEST(_[FP]|_CASE\w*)?|SCENARIO\w*) *\(").is_match(source)
}

fn is_test_macro(name: &str) -> bool {
    is_one_of(name, GOOGLE_TEST)
        || pattern!("^(CATCH_)?(TEMPLATE_[A-Z_]*)?(TEST_CASE|SCENARIO)(_METHOD)?(_SIG)?$")
            .is_match(name)
}

fn read_tests<'t>(builder: &mut Builder<'t>, root: Node<'t>) {
    // Catch2's macros are errors to the grammar, and hide no test. A project's own macro may.
    builder.outline.is_open_ended = pattern!(r"(?m-u)^[A-Z_]*TEST[A-Z_]*\b")
        .find_iter(builder.source)
        .any(|name| !is_test_macro(name.as_str()) && !name.as_str().contains("_SUITE"))
        || pattern!(r"#define.*TEST|RegisterTest").is_match(builder.source);
    for declaration in declarations(builder.source) {
        record(builder, root, &declaration);
    }
}

fn declarations(source: &str) -> Vec<Declaration<'_>> {
    let token = pattern!(
        r#"(?mx) //.* | /\*(?s:.*?)\*/ | ^\#\ *if\ +0\s(?s:.*?)^\#\ *(?:endif|else)
        | ^\ *\#\ *define(?:.*\\\n)*.* | R"\w*\((?s:.*?)\)\w*" | "(?:[^"\\\n]|\\.)*" | '\\?.' | [{}]
        | ^[\ \t]* (?<macro>[A-Z_]*(?:TEST|SCENARIO)[A-Z_]*) \s* \(
          (?<arguments>(?:"(?:[^"\\\n]|\\.)*"|[^"{};])*?) \) (?:\s|//.*)* \{"#
    );
    let mut found: Vec<Declaration> = Vec::new();
    // How many braces are open in the last test that was found.
    let mut depth = 0;
    for token in token.captures_iter(source) {
        let whole = token.get_match();
        if let (Some(name), Some(arguments)) = (token.name("macro"), token.name("arguments"))
            && is_test_macro(name.as_str())
        {
            depth = 1;
            found.push(Declaration {
                name: name.as_str(),
                start: name.start(),
                arguments: arguments.range(),
                body: whole.end() - 1..whole.end(),
            });
        } else if depth > 0 && (whole.as_str() == "{" || token.name("macro").is_some()) {
            depth += 1;
        } else if depth > 0
            && whole.as_str() == "}"
            && let Some(open) = found.last_mut()
        {
            depth -= 1;
            open.body.end = whole.end();
        }
    }
    found
}

fn record<'t>(builder: &mut Builder<'t>, root: Node<'t>, declaration: &Declaration) {
    let arguments = &builder.source[declaration.arguments.clone()];
    let span = declaration.start..declaration.body.end;
    let mut traits = traits_of(builder, declaration);
    let Some(names) = names_of(declaration.name, arguments) else {
        builder.outline.is_open_ended = true;
        return;
    };
    let place = root.descendant_for_byte_range(span.start, span.start + 1);
    // A body that the grammar misread is not judged.
    let body = root.descendant_for_byte_range(declaration.body.start, span.end);
    let body = body.filter(|node| node.byte_range() == declaration.body);
    traits.skip = traits
        .skip
        .or(builder.skip_in(body, pattern!(r"^(GTEST_)?SKIP\(")));
    if let [suite, _] = &names[..] {
        builder.outline.groups.push(Group {
            names: vec![suite.clone()],
            span: span.clone(),
            labels: Vec::new(),
        });
    }
    builder.test("", place.unwrap_or(root), span, traits, body);
    if let Some(test) = builder.outline.tests.last_mut() {
        test.names = names;
    }
}

/// GoogleTest's suite and name, or Catch2's title.
fn names_of(macro_name: &str, arguments: &str) -> Option<Vec<String>> {
    if is_one_of(macro_name, GOOGLE_TEST) {
        let found = pattern!(r"^\s*(\w+)\s*,\s*(\w+)\s*$").captures(arguments)?;
        return Some(vec![found[1].to_owned(), found[2].to_owned()]);
    }
    // Strings that stand side by side are one string.
    let strings = pattern!(r#"("([^"\\]|\\.)*"\s*)+"#).find(arguments)?;
    let mut title = String::new();
    if macro_name.contains("SCENARIO") {
        title += "Scenario: ";
    }
    for string in title::strings_in(strings.as_str()) {
        title += &pattern!(r"\\(.)").replace_all(string, "$1");
    }
    Some(vec![title])
}

fn traits_of(builder: &Builder, declaration: &Declaration) -> Traits {
    let arguments = &builder.source[declaration.arguments.clone()];
    let mut traits = Traits::default();
    traits.labels.push(declaration.arguments.clone());
    let section = pattern!(r#"\b(SECTION|SUBCASE|(AND_)?(GIVEN|WHEN|THEN))\s*\(\s*"[^"]*""#);
    let body_start = declaration.body.start;
    for title in section.find_iter(&builder.source[declaration.body.clone()]) {
        traits
            .labels
            .push(body_start + title.start()..body_start + title.end());
    }
    if let Some(tags) = pattern!(r#",\s*"(\[[^"]*)""#).captures(arguments) {
        for tag in pattern!(r"\[([^\]]+)\]").captures_iter(&tags[1]) {
            traits.marks.push(tag[1].to_owned());
        }
    }
    let marker = declaration.arguments.clone();
    if pattern!(r"(^|,)\s*DISABLED_").is_match(arguments) {
        traits.skip = Some(builder.skip(SkipKind::Skipped, marker));
    } else if contains_any(arguments, &["[!shouldfail]", "[!mayfail]"]) {
        traits.skip = Some(builder.skip(SkipKind::ExpectedToFail, marker));
    }
    if declaration.name == "TEST_P" || contains_any(declaration.name, &["TYPED", "TEMPLATE"]) {
        traits.cases = Cases::Unknown;
    }
    traits
}
