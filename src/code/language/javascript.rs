//! Vitest, Jest, `node:test`, Mocha and Playwright, in JavaScript and TypeScript.

mod calls;
mod mutation;
mod reported;

use std::ops::Range;

use tree_sitter::Node;

use super::{Descriptor, Grammar, TestFiles};
use crate::code::Shape;
use crate::code::imports::{Binding, Import, Modules, Packages, Stripped};
use crate::code::judge::{Flow, Names};
use crate::code::naming::Naming;
use crate::code::parse::builder::{Builder, Next, Traits, children};
use crate::code::test_paths::{is_in_test_folder, is_test_support};
use crate::code::title::Template;
use crate::repo::paths;
use crate::text::{pattern, words};

pub const JAVASCRIPT: Descriptor = Descriptor {
    family: "JavaScript",
    extensions: &["js", "jsx", "mjs", "cjs"],
    grammar: Grammar::Tree(|| tree_sitter_javascript::LANGUAGE.into()),
    string_nodes: &[
        "string",
        "template_string",
        "template_literal_type",
        "regex",
    ],
    multi_line_quotes: Some(&[("`", "`"), ("/*", "*/")]),
    test_files: TestFiles::ByPath(is_test_path),
    test_names: || pattern!(r#"["'`]\s*[[:word:][:^ascii:]]+\s*["'`]"#),
    modules: &MODULES,
    mutation: Some(&mutation::SYNTAX),
    visit,
    effect: calls::effect,
    flow: Flow {
        blocks: "statement_block",
        loops: "for_in_statement",
        catches_failure: |_| true,
        swallows: |code| {
            pattern!(r"\.catch\(\(?[[:word:][:^ascii:]]*\)? => (\{\s*\}|null|undefined)\);?$")
                .is_match(code)
        },
        ..Flow::USUAL
    },
    names: Some(&NAMES),
    naming: Naming {
        compare: reported::compare,
        title_pattern: Template::pattern,
        location: Some(reported::LOCATION),
    },
    // Several runners are usual, and the test's file does not say which one runs it.
    ..Descriptor::USUAL
};

const NAMES: Names = Names {
    binders: &[
        ("variable_declarator", "name"),
        ("for_in_statement", "left"),
        ("function_declaration", "name"),
        ("class_declaration", "name"),
        ("formal_parameters", ""),
        ("required_parameter", "pattern"),
        ("arrow_function", "parameter"),
    ],
    is_inert: |code| {
        pattern!(
            r"(?x-u) ^( expect\( | assert[.(] | (vi|jest|mock)\.fn\( | sinon\.(stub|spy)\(\) | console\.log\(
            | (Math|JSON|Object|Array|Number|String|Boolean|Map|Set|Promise|Error)\b )"
        )
        .is_match(code)
    },
    has_extension_methods: false,
    is_test_code: |_| true,
};

pub const TYPESCRIPT: Descriptor = Descriptor {
    extensions: &["ts", "mts", "cts"],
    grammar: Grammar::Tree(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
    ..JAVASCRIPT
};

pub const TSX: Descriptor = Descriptor {
    extensions: &["tsx"],
    grammar: Grammar::Tree(|| tree_sitter_typescript::LANGUAGE_TSX.into()),
    ..JAVASCRIPT
};

fn is_test_path(path: &str) -> bool {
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
    match node.kind() {
        "call_expression" if builder.is_test_file => return calls::visit(builder, node),
        "import_statement" => {
            import(builder, node);
            return Next::Past;
        }
        "field_definition" | "assignment_expression" => {
            let target = node.child_by_field_name("left").unwrap_or(node);
            if let Some(name) = target.child_by_field_name("property") {
                builder.symbol(name, node.byte_range(), Shape::Derived);
            }
        }
        "enum_body" => {
            for member in children(node) {
                if member.kind() == "property_identifier" {
                    builder.symbol(member, member.byte_range(), Shape::Other);
                }
            }
        }
        _ => {
            if let Some(name) = node.child_by_field_name("name") {
                return declaration(builder, node, name);
            }
        }
    }
    Next::Inside
}

fn declaration<'t>(builder: &mut Builder<'t>, node: Node<'t>, name: Node<'t>) -> Next {
    match node.kind() {
        "function_declaration" | "generator_function_declaration" | "method_definition" => {
            return function(builder, node, name, node.child_by_field_name("body"));
        }
        "variable_declarator" | "public_field_definition" => {
            if pattern!(r"^\w*([tT]est|[bB]ase|it|It)\s*\.extend\b")
                .is_match(builder.field(node, "value"))
            {
                builder.aliases.insert(builder.text(name), node);
            }
            if let Some(value) = node.child_by_field_name("value")
                && is_function(value)
            {
                return function(builder, node, name, value.child_by_field_name("body"));
            }
            builder.symbol(name, node.byte_range(), Shape::Derived);
        }
        "class_declaration"
        | "abstract_class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "internal_module" => {
            let has_base = children(node)
                .iter()
                .any(|child| matches!(child.kind(), "class_heritage" | "extends_type_clause"));
            builder.symbol(name, node.byte_range(), Shape::of_type(has_base));
            let span = span_with_export(node);
            builder.group(builder.text(name), span, Traits::default());
        }
        "export_specifier" => {
            let exported = node.child_by_field_name("alias").unwrap_or(name);
            builder.symbol(exported, node.byte_range(), Shape::Derived);
        }
        "type_alias_declaration"
        | "method_signature"
        | "property_signature"
        | "abstract_method_signature"
        | "enum_assignment" => {
            builder.symbol(name, node.byte_range(), Shape::Derived);
        }
        _ => {}
    }
    Next::Inside
}

fn function<'t>(
    builder: &mut Builder<'t>,
    node: Node<'t>,
    name: Node<'t>,
    body: Option<Node<'t>>,
) -> Next {
    builder.function(name, span_with_export(node), body);
    // In a test file, a function may declare tests.
    if builder.is_test_file {
        Next::Inside
    } else {
        Next::Past
    }
}

/// A declaration's span, with the `export` or `const` before it.
fn span_with_export(node: Node) -> Range<usize> {
    let mut outer = node;
    while let Some(parent) = outer.parent()
        && matches!(parent.kind(), "export_statement" | "lexical_declaration")
    {
        outer = parent;
    }
    outer.byte_range()
}

fn import<'t>(builder: &mut Builder<'t>, node: Node<'t>) {
    let module = builder.field(node, "source").trim_matches(['"', '\'']);
    // A test function under another name, or one that `test.extend` made in another file.
    let test_function = pattern!(
        r"\b(?:(?:test|it) as ([[:word:][:^ascii:]]+)|([a-z][[:word:]]*(?:Test|It)|(?:test|it)With[[:word:]]+)\b)"
    );
    let names = builder.text(node).split(" from").next().unwrap_or_default();
    for found in test_function.captures_iter(names) {
        let [name] = found.extract().1;
        builder.aliases.insert(name, node);
    }
    let is_sibling = module.starts_with("./") && is_in_test_folder(builder.path);
    if is_sibling || (module.starts_with('.') && is_test_support(module)) {
        builder.imported_helpers.extend(words::split(names));
    }
}

/// `import`, `export … from` and `require`.
const MODULES: Modules = Modules {
    declarations: || {
        pattern!(
            r"(?mx-u) \b(?:function\*?|class|interface|enum)\ +(\w+)
            | ^(?:export\ +)? (?:const|let|var|type)\ +(\w+)
            | ^[\ \t]+ (?:(?:public|private|protected|static|async)\ +)* (\w+)
              \((?:[\w\ ,:?]*\)\ *[:{]|$)"
        )
    },
    imports,
    manifest: Some(("package.json", || pattern!(r#""name"\s*:\s*"([^"]+)""#))),
    locate,
    ..Modules::USUAL
};

const EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"];

fn imports(file: &Stripped) -> Vec<Import> {
    let statement = pattern!(
        r#"(?x) (?: (?:import|export)\s+ ([A-Za-z0-9_$\s,{}*]+?) \s*from\s*
          | (?:const|let|var)\s+ ([A-Za-z0-9_$\s,{}:]+?) \s*=\s* (?:require|await\s+import)\(\s*
          | (?:require|import)\s*\(?\s* )
        ["'] ([^"'\n]+) ["']"#
    );
    let mut imports = Vec::new();
    for found in statement.captures_iter(&file.without_comments) {
        let module = &found[3];
        imports.push(Import::new(module, Binding::Nothing));
        if let Some(clause) = found.get(1).or(found.get(2)) {
            read_clause(module, clause.as_str(), &mut imports);
        }
    }
    imports
}

/// Reads what stands between `import` and `from`, such as `main, { a, b as c }`.
fn read_clause(module: &str, clause: &str, imports: &mut Vec<Import>) {
    let (outside, inside) = clause.split_once('{').unwrap_or((clause, ""));
    for item in inside.split([',', '}']) {
        let item = item.trim().trim_start_matches("type ").replace(':', " as ");
        if !item.is_empty() {
            imports.push(Import::of_name(module, &item));
        }
    }
    for item in outside.split(',') {
        let words: Vec<&str> = item.split_whitespace().collect();
        match words[..] {
            ["*"] => imports.push(Import::new(module, Binding::Glob)),
            ["*", "as", alias] => {
                imports.push(Import::new(module, Binding::Module(alias.to_owned())));
            }
            // A default export is either an object of functions, or goes by its own name.
            [name] => {
                imports.push(Import::new(module, Binding::Module(name.to_owned())));
                imports.push(Import::of_name(module, name));
            }
            _ => {}
        }
    }
}

fn locate(packages: &Packages, from: &str, module: &str) -> Vec<String> {
    if module.starts_with('.') {
        return packages.first_file(paths::folder(from), &spellings(module));
    }
    // By convention, these stand for the project's `src` folder or its root.
    if let Some(rest) = module.strip_prefix("@/").or(module.strip_prefix("~/")) {
        let mut found = paths::folders(from).map(|folder| in_project(packages, folder, rest));
        if let Some(files) = found.find(|files| !files.is_empty()) {
            return files;
        }
    }
    for name in std::iter::once(module).chain(paths::folders(module)) {
        if let Some(folder) = packages.names.folder("package.json", name) {
            return in_project(packages, folder, &format!(".{}", &module[name.len()..]));
        }
    }
    Vec::new()
}

fn in_project(packages: &Packages, folder: &str, module: &str) -> Vec<String> {
    let candidates = [spellings(&format!("src/{module}")), spellings(module)].concat();
    packages.first_file(folder, &candidates)
}

/// TypeScript imports `a.ts` as `./a.js`.
fn spellings(module: &str) -> Vec<String> {
    let stem = pattern!(r"\.[cm]?jsx?$").replace(module, "");
    let mut spellings = vec![module.to_owned()];
    spellings.extend(EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
    spellings.extend(EXTENSIONS.map(|extension| format!("{module}/index.{extension}")));
    spellings
}
