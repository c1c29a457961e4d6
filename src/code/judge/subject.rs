//! Tests that name the project's code and learn nothing of what it does.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::reach::Names;
use crate::code::contains_any;
use crate::code::parse::builder::{Builder, Next, walk};
use crate::text::words::offsets;
use crate::text::{line_end, pattern, words};

/// Whether an assertion or annotation expects the error that a stub gives.
pub fn expects_stub(code: &str) -> bool {
    if !pattern!("(?i-u)implemented|unsupported").is_match(code) {
        return false;
    }
    let expects = pattern!(
        r"(?xi-u) (raises|throw|rejects|failswith|raise_error|expect(ed|exception)|panics|error(contains|is)|equalerror|\.message\)\.to)
        (?u:[^\n])* (not[\ _]?(yet\ )?implemented|unimplemented|UnsupportedOperation)"
    );
    // A collection that cannot be changed throws the same as a stub in Java.
    let is_about_more = || {
        pattern!(
            r"\.not\.|[nN]ot(Throw|Error|Panics|_to)|_not |(?s:Unsupported.*\.(add|put|remove|clear|set))"
        )
    };
    expects.is_match(code) && !is_about_more().is_match(code)
}

/// The first name of each thing whose existence an assertion checks, if it checks no more.
pub fn asked_to_exist(code: &str) -> Option<Vec<&str>> {
    let asks = pattern!(
        r#"(?x-u) ^(?: (?:callable|inspect\.is(?:function|class|module))\((?:getattr\()?(\w+)[\w.,"'\ ]*\)?\)
        | hasattr\((\w+)[\w.]*,\ *["'\w]+\)
        | ["']\w+["']\ in\ dir\((\w+)[\w.]*\)
        | (\w+)[\w.]*\ is\ not\ None
        | ([A-Z]?[a-z]\w*)
        | self\.assertIsNotNone\((\w+)[\w.]*\)
        | typeof\ (\w+)[\w.]*\ ===?\ ["']function["']
        | (?:expect|assert\.\w*[eE]qual)\(typeof\ (\w+)[\w.]*(?:\)\.to\w+\(|,\ )["']function["']\)
        | expect\((\w+)[\w.]*\)\.(?:toBeDefined\(|not\.toBe(?:Undefined|Null)\(|toBeInstanceOf\(Function|toBeTypeOf\(["']function["'])\)
        | expect\(([A-Z]?[a-z]\w*)\)\.toBeTruthy\(\) )$"#
    );
    let wrapped = pattern!(
        r#"^(?:assert (.*?)(?:, f?["'][^)]*)?|(?:self\.assertTrue|assert(?:\.ok)?)\((.*)\)|expect\((typeof .* .*)\)\.toBe\(true\))$"#
    );
    let mut condition = code.trim_end_matches(';');
    if wrapped.is_match(condition) {
        [condition] = wrapped.captures(condition)?.extract().1;
    }
    let mut names = Vec::new();
    for part in condition.split(" and ") {
        let (_, [name]) = asks.captures(part)?.extract();
        names.push(name);
    }
    Some(names)
}

/// Whether a function takes `name`, or sets it to something other than a module.
pub fn is_local(name: &str, function: &str) -> bool {
    offsets(function, name).any(|at| {
        let after = &function[at + name.len()..line_end(function, at)];
        let is_set =
            after.starts_with(" = ") && !after.contains("import") && !after.contains("require(");
        is_set || (at < line_end(function, 0) && function.starts_with("def "))
    })
}

/// The words of a file's imports, wherever they stand.
pub fn imported_names(source: &str) -> FxHashSet<&str> {
    let import = pattern!(
        r"(?mx-u) ^[\ \t]* (?: (?:from\ [\w.]+\ )?import\ (\((?u:[^)])*\)|[\w\ ,]*\{(?u:[^}])*\}|[\w\ ,.*]+)
        | (?:const\ )?(\w+|\{[\w\s,]*\})\ =\ (?:await\ import|require|importlib\.import_module)\((?u:[^)])*\);?$ )"
    );
    let lists = import.captures_iter(source).map(|found| found.extract().1);
    lists.flat_map(|[list]| words::split(list)).collect()
}

/// The names that `code` replaces with a stand-in, and those that it gives to the stand-ins.
pub fn patched_names(code: &str) -> Vec<&str> {
    let patch = pattern!(
        r#"(?x-u) (?:patch|setattr)\(\s*["'][\w.]*\.(\w+)["']
        | (?:patch\.object|setattr|sinon\.stub)\(\s*[\w.]+,\s*["'](\w+)["']
        | spyOn\([\w.]+,\s*["'](\w+)["']\)\s*\.mock(?:Ret|Res|Imp)
        | mock\.method\([\w.]+,\s*["'](\w+)["'],
        | (\w+)(?:\ as\ [\w.]+)?\)?\.mock(?:Ret|Res|Imp)
        | \.(\w+)\ =\ (?:lambda|(?:Magic|Async)?Mock\(|(?:vi|jest)\.fn\(|\(\w*\)\ =>)
        | \t(\w+)\ =\ func\("#
    );
    if !patch.is_match(code) || code.contains("wraps=") {
        return Vec::new();
    }
    let stand_in = pattern!(
        r"(?-u)\) as (\w+):|[(,] ?(mock_\w+)[,):]|(\w+) = (?:mocker\.patch|(?:vi|jest)\.spyOn)"
    );
    let all = patch
        .captures_iter(code)
        .chain(stand_in.captures_iter(code));
    all.map(|found| found.extract::<1>().1[0]).collect()
}

/// The names that a file imports from the modules that it replaces whole.
pub fn names_of_mocked_modules(source: &str) -> Vec<&str> {
    let mocks = pattern!(r#"(?m)^(?:vi|jest)\.mock\(["']([^"']+)["']"#);
    let modules: Vec<&str> = mocks
        .captures_iter(source)
        .map(|it| it.extract::<1>().1[0])
        .collect();
    let keeps_the_real = [
        "importOriginal",
        "importActual",
        "requireActual",
        "spy: true",
    ];
    if modules.is_empty() || contains_any(source, &keeps_the_real) {
        return Vec::new();
    }
    let mut names = Vec::new();
    for import in pattern!(r#"import \{([^}]*)\} from ["']([^"']+)["']"#).captures_iter(source) {
        let (_, [list, module]) = import.extract();
        if modules.contains(&module) {
            names.extend(words::split(list));
        }
    }
    names
}

/// Whether a test calls one of `patched` before `end`, and nothing else that may be the project's.
pub fn calls_only_patched(
    builder: &Builder,
    names: &Names,
    body: Node,
    patched: &[&str],
    end: usize,
) -> bool {
    let patches = pattern!(
        r"(?-u)(^|\.)(patch(\.object)?|setattr|spyOn|stub|method|mocked|mock[A-Z]\w*|returns|to[A-Z]\w*)$"
    );
    let mut calls_patched = false;
    let mut calls_other = false;
    walk(body, |node| {
        let callee = match node.kind() {
            "call" | "call_expression" => builder.field(node, "function"),
            "new_expression" | "jsx_opening_element" | "jsx_self_closing_element" => {
                builder.text(node)
            }
            _ => return Next::Inside,
        };
        let name = callee.rsplit('.').next().unwrap_or(callee);
        if patched.contains(&name) {
            calls_patched |= node.start_byte() < end;
        } else {
            let checks_a_mock = name != callee && name.starts_with("assert");
            let is_inert = (names.is_inert)(&builder.source[node.start_byte()..]);
            calls_other = !is_inert && !checks_a_mock && !patches.is_match(callee);
        }
        if calls_other {
            Next::Stop
        } else {
            Next::Inside
        }
    });
    calls_patched && !calls_other
}
