//! The `testing` package, with testify's suites. A subtest counts as a case of its test.

mod mutation;
mod skim;

use std::ops::Range;

use tree_sitter::Node;

use super::{Descriptor, FileLayout, Grammar, TestFiles};
use crate::code::imports::{Binding, Import, Modules, Packages, Stripped};
use crate::code::judge::{Effect, Flow, Names, are_the_same, constant, sounds_like_a_check};
use crate::code::naming::{Location, NameMatch, Naming, ReportedName, TestInProject};
use crate::code::parse::builder::{Builder, Next, Traits, child};
use crate::code::{Cases, Shape, Variant};
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::{self, is_one_of};

pub const GO: Descriptor = Descriptor {
    family: "Go",
    extensions: &["go"],
    grammar: Grammar::Tree(|| tree_sitter_go::LANGUAGE.into()),
    string_nodes: &[
        "interpreted_string_literal",
        "raw_string_literal",
        "rune_literal",
    ],
    skim: Some(skim::skim),
    test_files: TestFiles::ByPath(|path| path.ends_with("_test.go")),
    layout: FileLayout::HeadBelowImports,
    test_names: || pattern!(r"(func\s+|\)\s*)+[[:word:][:^ascii:]]+"),
    modules: &MODULES,
    mutation: Some(&mutation::SYNTAX),
    visit,
    effect,
    flow: Flow {
        blocks: "block statement_list",
        loops: "for_statement",
        swallows: |code| {
            pattern!(r"^defer func\(\) \{\s*((_ = )?recover\(\)|if [^{]*recover\(\)[^{]*\{\s*(t\.(Log|Skip).*)?\s*\})\s*\}\(\)$").is_match(code)
        },
        ..Flow::USUAL
    },
    names: Some(&NAMES),
    naming: Naming {
        location: Some(Location {
            of_test: package_paths,
            of_result: |reported| reported.classname.to_owned(),
        }),
        ..Naming::fixed(compare)
    },
    ..Descriptor::USUAL
};

const NAMES: Names = Names {
    binders: &[
        ("short_var_declaration", "left"),
        ("var_spec", "name"),
        ("const_spec", "name"),
        ("range_clause", "left"),
        ("parameter_declaration", "name"),
        ("function_declaration", "name"),
        ("type_spec", "name"),
    ],
    is_inert: |code| {
        pattern!(
            r"(?x-u) ^( t\.(Error|Fatal|Fail|Log|Run|Helper|Parallel) | t[,\ ] | testing\.T\b | _\b | fmt\.Sprint
            | (assert|require)\.(Equal|NotEqual|True|False|Len|Less|Greater|NoError)
            | (len|min|max|append|make)\( | (int|int64|float64|string|bool|error)\b )"
        )
        .is_match(code)
    },
    has_extension_methods: false,
    is_test_code: |_| true,
};

/// The `classname` is the package, and the name is `TestSuite/TestMethod/subtest`.
fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let folder = paths::folder(found.path);
    let import_path = found.project.go_import_path(folder);
    let is_its_package = reported.classname.is_empty()
        || import_path.is_some_and(|import| paths::ends_with(&import, reported.classname))
        || paths::ends_with(reported.classname, folder);
    let own_name = reported.name.split('/').nth(found.test.group_names().len());
    NameMatch::same_if(is_its_package && own_name == Some(found.test.own_name()))
}

fn package_paths(found: &TestInProject) -> Vec<String> {
    let folder = paths::folder(found.path);
    let mut paths = vec![folder.to_owned()];
    paths.extend(found.project.go_import_path(folder));
    paths
}

fn visit<'t>(builder: &mut Builder<'t>, node: Node<'t>) -> Next {
    match node.kind() {
        "function_declaration" => function(builder, node),
        "method_declaration" => {
            let receiver = builder.field(node, "receiver");
            let without_generics = receiver.split('[').next().unwrap_or_default();
            let owner = words::split(without_generics).last().unwrap_or_default();
            builder.enter(owner, node.end_byte(), Traits::default());
            function(builder, node);
        }
        "type_spec" | "type_alias" => {
            let name = builder.named_symbol(node, Shape::Other);
            builder.group(name, node.byte_range(), Traits::default());
            return Next::Inside;
        }
        "const_spec" | "var_spec" | "field_declaration" | "method_elem" => {
            for name in node.children_by_field_name("name", &mut node.walk()) {
                if name.is_named() {
                    builder.symbol(name, node.byte_range(), Shape::Other);
                }
            }
        }
        _ => return Next::Inside,
    }
    Next::Past
}

fn function<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let Some(name) = node.child_by_field_name("name") else {
        return;
    };
    let Some(body) = node.child_by_field_name("body") else {
        return;
    };
    builder.function(name, node.byte_range(), Some(body));

    let own_name = builder.text(name);
    if !builder.is_test_file || !is_test(own_name, builder.text(body)) {
        return;
    }
    let statements = child(body, "statement_list").or(Some(body));
    let mut traits = Traits {
        // An example fails on its output, and a fuzz test on a crash.
        needs_no_assertion: !own_name.starts_with("Test"),
        skip: builder.skip_in(
            statements,
            pattern!(r"^[a-zA-Z]+(\.T\(\))?\.Skip(f|Now)?\("),
        ),
        ..Traits::default()
    };
    read_subtests(builder, node, body, &mut traits);
    builder.test(own_name, name, node.byte_range(), traits, Some(body));
}

fn is_test(name: &str, body: &str) -> bool {
    if name.starts_with("Example") {
        return body.contains("utput:");
    }
    name != "TestMain" && pattern!("^(Test|Fuzz)([^a-z]|$)").is_match(name)
}

fn effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let loop_over_a_call = pattern!(r"^for [^{]*range [a-zA-Z_.]+\(");
    match node.kind() {
        "for_statement" if loop_over_a_call.is_match(builder.text(node)) => Effect::Loops,
        // The race detector is the assertion of a test that only starts goroutines.
        "go_statement" => Effect::Asserts,
        // `var _ Interface = value` is checked by the compiler.
        "var_spec"
            if builder.text(node).starts_with("_ ")
                && !pattern!(r"^_ = [A-Za-z.]+$").is_match(builder.text(node)) =>
        {
            Effect::Asserts
        }
        "identifier" => Effect::Uses(builder.text(node)),
        "call_expression" => call_effect(builder, node),
        _ => Effect::Nothing,
    }
}

fn call_effect<'t>(builder: &Builder<'t>, node: Node<'t>) -> Effect<'t> {
    let callee = builder.field(node, "function");
    let (owner, name) = callee.rsplit_once('.').unwrap_or(("", callee));
    let arguments = builder.arguments(node);
    if is_one_of(owner, "assert require") && is_tautology(name, &arguments) {
        return Effect::Tautology;
    }
    let reports_error =
        is_one_of(name, "Error Errorf") && !arguments.is_empty() && !is_one_of(owner, "fmt http");
    if reports_error
        || callee == "panic"
        || is_one_of(owner, "assert require s suite is")
        || is_one_of(name, "Fatal Fatalf Fail FailNow")
        || is_suite_assertion(builder, node, owner, name)
    {
        return Effect::Asserts;
    }
    let is_handed_the_test = arguments
        .iter()
        .any(|argument| is_one_of(argument, "t tt tb") || argument.ends_with(".T()"));
    if is_handed_the_test || sounds_like_a_check(name) {
        Effect::Delegates(name)
    } else if owner.is_empty() {
        Effect::Nothing
    } else {
        Effect::Uses(name)
    }
}

/// Whether a call is one of testify's assertions, made on the receiver of the method around it.
fn is_suite_assertion<'t>(builder: &Builder<'t>, call: Node<'t>, owner: &str, name: &str) -> bool {
    let assertion = pattern!(
        r"(?x) ^( Require | Assert | (Not?)? (Equal|Error|Nil|Empty|Zero|Contains|Same|Panics|Regexp|Subset|FileExists|DirExists)
            | True | False | Len | Greater | Less | Positive | Negative | ElementsMatch | Eventually | Never
            | Exactly | Implements | Is[A-Z] | InDelta | InEpsilon | Within | JSONEq | YAMLEq | Condition | HTTP )"
    );
    if owner.is_empty() || !assertion.is_match(name) {
        return false;
    }
    let Some(method) = (builder.ancestors(call)).find(|it| it.kind() == "method_declaration")
    else {
        return false;
    };
    words::split(builder.field(method, "receiver")).next() == owner.split('.').next()
}

fn is_tautology(assertion: &str, arguments: &[&str]) -> bool {
    match (assertion, arguments) {
        ("True", [_, condition, ..]) => constant(condition) == Some(true),
        ("False", [_, condition, ..]) => constant(condition) == Some(false),
        ("Equal", [_, left, right, ..]) => are_the_same(left, right),
        _ => false,
    }
}

/// Go's imports. A package is a folder, whose files all see each other.
const MODULES: Modules = Modules {
    declarations: || {
        pattern!(
            r"(?mx) ^func\ (?:\([^)\n]*\)\ )? ([A-Za-z0-9_]+)
            | ^(?:type|const|var)\ ([A-Za-z0-9_]+)
            | ^\t([A-Za-z0-9_]+)\ + (?:[A-Za-z0-9_.]+\ +)? ="
        )
    },
    imports,
    manifest: Some(("go.mod", || pattern!(r"(?m)^module\s+(\S+)"))),
    locate,
    shared_as: Some(|from, module| match module {
        OWN_PACKAGE if from.ends_with("_test.go") => format!("{} tests", paths::folder(from)),
        OWN_PACKAGE => format!("{} code", paths::folder(from)),
        _ => format!("{module} import"),
    }),
    ..Modules::USUAL
};

const OWN_PACKAGE: &str = ".";

fn imports(file: &Stripped) -> Vec<Import> {
    let mut imports = vec![Import::new(OWN_PACKAGE, Binding::Package)];
    let statement = pattern!(r"(?m)^import *(\([^)]*\)|.*)");
    let item = pattern!(r#"(?:([A-Za-z0-9_.]+) +)?"([^"]+)""#);
    for list in statement.captures_iter(&file.without_comments) {
        for found in item.captures_iter(&list[1]) {
            let module = &found[2];
            let binding = match found.get(1).map(|alias| alias.as_str()) {
                Some(".") => Binding::Package,
                Some(alias) => Binding::Module(alias.to_owned()),
                None => Binding::Module(paths::name(module).to_owned()),
            };
            imports.push(Import::new(module, binding));
        }
    }
    imports
}

fn locate(packages: &Packages, from: &str, module: &str) -> Vec<String> {
    let Some(folder) = folder_of(packages, from, module) else {
        return Vec::new();
    };
    let sees_tests = module == OWN_PACKAGE && from.ends_with("_test.go");
    let mut files = Vec::new();
    for path in packages.files.directly_in(&folder) {
        let is_seen = sees_tests || !path.ends_with("_test.go");
        if is_seen && path.ends_with(".go") {
            files.push(path.to_owned());
        }
    }
    files
}

fn folder_of(packages: &Packages, from: &str, module: &str) -> Option<String> {
    if module == OWN_PACKAGE {
        return Some(paths::folder(from).to_owned());
    }
    for prefix in std::iter::once(module).chain(paths::folders(module)) {
        if let Some(root) = packages.names.folder("go.mod", prefix) {
            return paths::join(root, module[prefix.len()..].trim_start_matches('/'));
        }
    }
    None
}

/// Makes a label of each subtest's title, and lists the cases if the source shows them all.
fn read_subtests(builder: &Builder, function: Node, body: Node, traits: &mut Traits) {
    let code = builder.text(body);
    let receiver = words::split(builder.field(function, "receiver")).next();
    let parameter = words::split(builder.field(function, "parameters")).next();
    let mut titles = Vec::new();
    let mut are_all_known = !may_delegate(code, parameter.unwrap_or("t"));
    let run =
        pattern!(r#"\b(?<owner>\w+)\.Run\(\s*(?:"(?<title>[^"\n]*)"\s*,|\w+\.(?<field>\w+)\s*,)?"#);
    let mut tables_read = Vec::new();
    for call in run.captures_iter(code) {
        let owner = &call["owner"];
        if !is_one_of(owner, "t s") && ![receiver, parameter].contains(&Some(owner)) {
            continue;
        }
        if let Some(title) = call.name("title") {
            titles.push(title.range());
            continue;
        }
        let field = call.name("field").map_or("", |field| field.as_str());
        if !tables_read.contains(&field) {
            tables_read.push(field);
            are_all_known &= read_rows(code, field, &mut titles);
        }
    }
    let offset = body.start_byte();
    let mut cases = Vec::new();
    for title in titles {
        traits.labels.push(offset + title.start..offset + title.end);
        cases.push(Variant::new(code[title].replace(' ', "_")));
    }
    traits.cases = if !are_all_known || (cases.is_empty() && code.contains(".Run(")) {
        Cases::Unknown
    } else if cases.is_empty() {
        Cases::One
    } else {
        Cases::Known(cases)
    };
}

/// A helper that is handed `t` may add subtests of its own. An assertion adds none.
fn may_delegate(code: &str, parameter: &str) -> bool {
    let call = pattern!(r"(?m)(?:^|[{;])\s*([\w.]+(?:\[[^\]\n]*\])?)\(\s*(\w+)[,)]");
    call.captures_iter(code).any(|found| {
        let (_, [callee, argument]) = found.extract();
        argument == parameter && !callee.starts_with("assert.") && !callee.starts_with("require.")
    })
}

/// Adds the names of a table's rows, and returns whether those are surely all of them. A row is
/// `{name: "…"}`, where `field` is `name`, or else `{"…", …}` or `"…": {…}`.
fn read_rows(code: &str, field: &str, titles: &mut Vec<Range<usize>>) -> bool {
    let before = titles.len();
    let mut are_all_literal = true;
    for entry in pattern!(r#"\b(\w+):\s*(?:"([^"\n]*)"\s*[,}])?"#).captures_iter(code) {
        let is_title =
            &entry[1] == field || (field.is_empty() && is_one_of(&entry[1], "name desc"));
        match entry.get(2) {
            Some(title) if is_title => titles.push(title.range()),
            None if is_title => are_all_literal = false,
            _ => {}
        }
    }
    if titles.len() > before {
        let has_other_rows = pattern!(r#"append\(|[{,]\s*\{\s*""#).is_match(code);
        return are_all_literal && !field.is_empty() && !has_other_rows && code.contains("struct");
    }
    for row in pattern!(r#"[{,]\s*\{\s*"([^"\n]*)"\s*,|"([^"\n]*)":\s*\{"#).captures_iter(code) {
        titles.extend(row.get(1).or(row.get(2)).map(|title| title.range()));
    }
    false
}
