//! bats. Its own preprocessor finds tests line by line, since `@test "a" {` is not Bash.

use regex::Regex;

use super::{Descriptor, Grammar, trimmed_lines};
use crate::code::naming::{NameMatch, Naming, ReportedName, TestInProject, share_an_end};
use crate::code::parse::{ParsedFile, regions};
use crate::code::title;
use crate::code::{Cases, Outline, Shape, Skip, SkipKind, Strength, Symbol, Test};
use crate::text::{Text, line_start, pattern};

pub const BATS: Descriptor = Descriptor {
    extensions: &["bats"],
    naming: Naming {
        title_pattern,
        ..Naming::fixed(compare)
    },
    family: "bats",
    grammar: Grammar::Lines(read),
    ..Descriptor::BY_LINES
};

fn variable() -> &'static Regex {
    pattern!(r"\$\{[^}]*\}|\$\([^)]*\)|\$\w+")
}

fn title_pattern(test: &Test) -> Option<Regex> {
    if test.cases == Cases::One || title::is_blank(test.own_name(), variable()) {
        return None;
    }
    let title = title::expression(test.own_name(), variable());
    Regex::new(&format!("^{title}$")).ok()
}

/// The `classname` is the file's path from the folder that bats was given.
fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let has_title = match found.title_pattern {
        Some(pattern) => pattern.is_match(reported.name),
        None => reported.name.trim() == found.test.own_name(),
    };
    let is_its_file =
        !reported.classname.ends_with(".bats") || share_an_end(reported.classname, found.path);
    if has_title && reported.classname == found.path {
        return NameMatch::Same;
    }
    NameMatch::same_title_if(has_title && is_its_file)
}

fn read(text: &Text) -> ParsedFile {
    let source = text.as_str();
    let lines = code_lines(source);
    let mut outline = Outline {
        is_open_ended: source.contains("bats_test_function"),
        ..Outline::default()
    };
    let mut file_tags = Vec::new();
    let mut test_tags = Vec::new();
    let mut setup_skip = None;
    for (index, &(start, line)) in lines.iter().enumerate() {
        if let Some(found) = pattern!(r"^#\s*bats\s+(file|test)_tags=(.*)").captures(line) {
            let tags = found[2].split(',').map(|tag| tag.trim().to_owned());
            match &found[1] {
                "file" => file_tags = tags.collect(),
                _ => test_tags = tags.collect(),
            }
        } else if let Some(mut test) = test_at(text, &lines[index..]) {
            test.marks = [file_tags.clone(), std::mem::take(&mut test_tags)].concat();
            outline.tests.push(test);
        } else if let Some(found) = function_header().captures(line) {
            let name = &found["name"];
            let body = Body::read(source, &lines[index..], &found["rest"]);
            if name == "setup" || name == "setup_file" {
                setup_skip = setup_skip.or(body.skip());
            }
            outline.symbols.push(Symbol {
                names: vec![name.to_owned()],
                span: start..body.end,
                line: text.line_of(start),
                shape: Shape::Function,
            });
        }
    }
    for test in &mut outline.tests {
        if test.skip.is_none() {
            test.skip.clone_from(&setup_skip);
        }
    }
    ParsedFile {
        regions: regions::read(source, &regions::SHELL),
        outline,
    }
}

fn function_header() -> &'static Regex {
    pattern!(r"^(?:function\s+)?(?<name>[\w:.-]+)\s*(?:\(\))?\s*\{(?<rest>\s.*|)$")
}

/// The lines of a file, but for the text of its here-documents.
fn code_lines(source: &str) -> Vec<(usize, &str)> {
    let opens_document = pattern!(r#"^[^#]*[^<]<<-?\s*["'\\]?([A-Za-z_]\w*)"#);
    let mut lines = Vec::new();
    let mut closing_word = None;
    for (start, line) in trimmed_lines(source) {
        // bats takes a `@test` for a test even there, so a `<<` that is misread hides none.
        if closing_word.is_none() || line.starts_with("@test") {
            lines.push((start, line));
            let found = opens_document.captures(line);
            closing_word = found.map(|found| found.extract::<1>().1[0]);
        } else if closing_word == Some(line) {
            closing_word = None;
        }
    }
    lines
}

/// The test that the first of `lines` opens: `@test "title" {`, or `title() { # @test`.
fn test_at(text: &Text, lines: &[(usize, &str)]) -> Option<Test> {
    let (start, line) = lines[0];
    let header = pattern!(r#"^@test\s+(?<name>"(?:\\.|[^"\\])*"|'[^']*'|.*?\S)\s+\{(?<rest>.*)"#);
    let found = if pattern!(r"\{\s+#\s*@test$").is_match(line) {
        function_header().captures(line)?
    } else {
        header.captures(line)?
    };
    let written = found.name("name")?;
    let name = title::unquoted(written.as_str()).unwrap_or_else(|| written.as_str().to_owned());
    let is_templated = variable().is_match(&name.replace(r"\$", ""));
    let name = name.replace(r"\$", "$").replace(r"\`", "`");

    let body = Body::read(text.as_str(), lines, &found["rest"]);
    let title = start + written.start()..start + written.end();
    let names = vec![name.trim().to_owned()];
    let mut test = Test::new(text, names, title.start, start..body.end);
    test.labels.push(title);
    test.skip = body.skip();
    test.strength = body.strength();
    if is_templated {
        test.cases = Cases::Unknown;
    }
    Some(test)
}

struct Body<'a> {
    statements: Vec<&'a str>,
    end: usize,
}

impl<'a> Body<'a> {
    /// `lines` begin with the header, and `rest` is what follows its brace.
    fn read(source: &str, lines: &[(usize, &'a str)], rest: &'a str) -> Self {
        let indent = |start: usize| start - line_start(source, start);
        let (header_start, header) = lines[0];
        let mut body = Self {
            statements: Vec::new(),
            end: header_start + header.len(),
        };
        if let Some(only_line) = rest.strip_suffix('}') {
            body.add(only_line);
            return body;
        }
        body.add(rest);
        for &(start, line) in &lines[1..] {
            if line.starts_with("@test") {
                break;
            }
            body.end = start + line.len();
            if line.starts_with('}') && indent(start) <= indent(header_start) {
                break;
            }
            body.add(line);
        }
        body
    }

    fn add(&mut self, line: &'a str) {
        let statement = line.trim().trim_end_matches(';');
        if !statement.is_empty() && !statement.starts_with('#') {
            self.statements.push(statement);
        }
    }

    /// A `skip` that no condition comes before.
    fn skip(&self) -> Option<Skip> {
        let branches = pattern!(r"^(if|case|for|while|until)\s|(\|\||&&|\\|\{)$");
        for statement in &self.statements {
            if statement.split([' ', '\t', ';']).next() == Some("skip") {
                return Some(Skip {
                    kind: SkipKind::Skipped,
                    note: (*statement).to_owned(),
                });
            }
            if branches.is_match(statement) {
                break;
            }
        }
        None
    }

    /// Any command that fails also fails the test, but a plain `run` always succeeds.
    fn strength(&self) -> Strength {
        let cannot_fail = pattern!(r"^(run\s+[^-!\s]|echo(\s|$)|printf\s)[^|&;]*$");
        let always_true = pattern!(r"^(true|:|\[\[? (true|1 (-eq|==?) 1) \]\]?)(\s+#.*)?$");
        let mut strength = Strength::NoAssertion;
        for statement in &self.statements {
            if always_true.is_match(statement) {
                strength = Strength::Tautology;
            } else if !cannot_fail.is_match(statement) {
                return Strength::Sound;
            }
        }
        strength
    }
}
