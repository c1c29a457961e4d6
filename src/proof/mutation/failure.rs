//! Tells a test that noticed a wrong result from one that would have failed whatever it checked.

use std::path::Path;

use crate::code::is_test_code_path;
use crate::proof::Suite;
use crate::proof::runner::biting::{Frame, Stack};
use crate::repo::paths;
use crate::text::pattern;

/// What the tests did in place of a catch. `None` if a check of a value raised some failure, or no
/// failure has a stack.
pub fn why_no_catch(suite: &Suite, root: &Path, stacks: Vec<Stack>) -> Option<String> {
    let mut first = None;
    for stack in stacks {
        let frames = stack.frames.iter();
        let mut own = frames.filter_map(|frame| Some((file_of(suite, root, frame)?, frame.line)));
        let reason = match own.next() {
            None => "crashed outside its tests".to_owned(),
            Some((path, line)) if !is_test_code(suite, path, line) => {
                format!("crashed at {path}:{line}")
            }
            Some((path, line)) => {
                let rest = rest_of_test(suite, path, line);
                // A test may make sure that a thing is there, on its way to checking the value.
                if rest.iter().any(|it| checks_a_value(it)) {
                    return None;
                }
                match stack.missing_part {
                    Some(error) => format!("crashed with {error}, before any check"),
                    None if checks_only_presence(rest.first()?) => {
                        format!("failed at {path}:{line}, where only presence or type is checked")
                    }
                    None => return None,
                }
            }
        };
        first.get_or_insert(reason);
    }
    first
}

/// The lines from `line` to the end of its test, each joined to the next if it ends in a bracket.
/// In a helper, it is that line alone.
fn rest_of_test(suite: &Suite, path: &str, line: u32) -> Vec<String> {
    let text = suite.snapshot.text(path).unwrap_or_default();
    if !(1..=text.line_count()).contains(&line) {
        return Vec::new();
    }
    let (outline, failed) = (suite.outline(path), text.line_span(line));
    let mut tests = outline.tests.iter().map(|test| &test.span);
    let test = tests.find(|span| span.start <= failed.end && failed.start < span.end);
    let last = test.map_or(line, |span| text.line_of(span.end - 1));
    let mut statements: Vec<String> = Vec::new();
    for line in line..=text.line_count() {
        let code = text.line(line).trim();
        match statements.last_mut() {
            Some(open) if open.ends_with('(') => *open += code,
            _ if line > last => break,
            _ => statements.push(code.to_owned()),
        }
    }
    statements
}

fn checks_a_value(check: &str) -> bool {
    let exact = pattern!(
        r"(?x)
          \bassert\b.*(\ ===?\ | \ in\ ) | assert_eq! | \bassert\w*Equal | \.(equal|\w+Equal|isEqualTo|match)\(
        | \.to(Be|Contain|Match\w*|HaveLength|HaveBeenCalledWith)\("
    );
    exact.is_match(check) && !checks_only_presence(check)
}

/// Any mutation that loses a value or a whole item fails such a line, and no wrong value does.
fn checks_only_presence(check: &str) -> bool {
    let presence = pattern!(
        r"(?x)
          ^assert\ ( isinstance\( | .*\ is\ not\ None\s*(,|\#|$) )
        | \bassert(IsNotNone | NotNull | IsInstance | InstanceOf)\( | \.isNotNull\(\);
        | \.( toBeDefined | toBeInstanceOf | toBeTypeOf | not\.toBe(Null|Undefined) )\(
        | !==?\ (undefined|null)[,)] | [nN]ot(Strict)?Equal\(.*,\ (undefined|null)[,)] | \(typeof\b
        | ^(prop_)?assert!\([\w.()\[\]&\x22:,\ ]*\.is_(some|ok)\(\)[,)]
        | ^(let\ .*)?\.(expect|unwrap_or_else)\( | ^(_|other|None|Err\(\w+\))\ =>\ panic!"
    );
    presence.is_match(check) && !check.contains(" and ") && !check.contains("&&")
}

/// A stack may give a file from the root, from a package's folder, or by its name alone.
fn file_of<'s>(suite: &'s Suite, root: &Path, frame: &Frame) -> Option<&'s str> {
    let reported = Path::new(&frame.file);
    let inner = paths::with_slashes(reported.strip_prefix(root).unwrap_or(reported));
    let inner = inner.trim_start_matches("./");
    let named = suite.snapshot.files.named(paths::name(inner));
    named
        .filter(|path| paths::ends_with(path, inner))
        .min_by_key(|path| path.len())
}

fn is_test_code(suite: &Suite, path: &str, line: u32) -> bool {
    if is_test_code_path(path) {
        return true;
    }
    let outline = suite.outline(path);
    if paths::extension(path) != "rs" {
        return !outline.tests.is_empty();
    }
    // Rust keeps tests and their helpers at the end of the file that they test.
    let start = pattern!(r"#\[(\w+::)?test\b|#\[cfg\(test\)\]\s*mod \w+ \{");
    suite.snapshot.text(path).is_ok_and(|text| {
        let first = start.find(text.as_str());
        first.is_some_and(|it| text.as_str()[..it.start()].lines().count() < line as usize)
    })
}
