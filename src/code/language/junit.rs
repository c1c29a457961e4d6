//! What JUnit is in both Java and Kotlin.

use regex::Regex;
use tree_sitter::Node;

use crate::code::imports::namespace_in;
use crate::code::naming::ANY_TITLE;
use crate::code::parse::builder::{Builder, Traits, grandchildren};
use crate::code::{Cases, SkipKind, Test, title};
use crate::text::pattern;
use crate::text::words::is_one_of;

/// The annotations that run a method several times, under names that are made at run time.
const REPEATING: &str = "ParameterizedTest RepeatedTest TestFactory TestTemplate";

/// The package that a file says it is in.
pub fn package(code: &str) -> Option<String> {
    namespace_in(code, pattern!(r"(?m-u)^package +([\w.]+)"))
}

pub fn annotations(declaration: Node<'_>) -> Vec<Node<'_>> {
    let mut modifiers = grandchildren(declaration, "modifiers");
    modifiers.retain(|modifier| modifier.kind().ends_with("annotation"));
    modifiers
}

/// `Test` for `@org.junit.Test(timeout = 1)`.
fn annotation_name(written: &str) -> &str {
    let qualified = written.split('(').next().unwrap_or(written);
    qualified.rsplit(['.', '@']).next().unwrap_or("").trim()
}

/// As TestNG and Kotest write it.
pub fn is_switched_off(options: &str) -> bool {
    pattern!(r"enabled\s*=\s*false").is_match(options)
}

pub fn traits_of(builder: &Builder, annotations: &[Node]) -> Traits {
    let mut traits = Traits::default();
    for annotation in annotations {
        let written = builder.text(*annotation);
        let name = annotation_name(written);
        // An ID among a test's data is not a claim about the test.
        if !name.ends_with("Source") {
            traits.labels.push(annotation.byte_range());
        }
        if is_one_of(name, "Disabled Ignore Ignored")
            || (name == "Test" && is_switched_off(written))
        {
            traits.skip = Some(builder.skip(SkipKind::Skipped, annotation.byte_range()));
        }
        traits.needs_no_assertion |=
            name == "TestFactory" || (name == "Test" && written.contains("expected"));
        if is_one_of(name, REPEATING) {
            traits.cases = Cases::Unknown;
        }
    }
    traits
}

/// The traits of a method, if it is a test. One that sets up may skip the tests beside it.
pub fn test_traits(
    builder: &mut Builder,
    method: Node,
    name: &str,
    body: Option<Node>,
) -> Option<Traits> {
    let annotations = annotations(method);
    let written: Vec<&str> = annotations.iter().map(|it| builder.text(*it)).collect();
    let mut names = written.iter().map(|it| annotation_name(it));
    let is_annotated = names
        .clone()
        .any(|it| it == "Test" || is_one_of(it, REPEATING));
    let is_junit_3 = name.starts_with("test") && builder.source.contains("extends TestCase");
    let aborts = pattern!(r"^(Assum[a-z]*\.)?(assumeTrue\(false|assumeFalse\(true|abort\()");
    let skip = builder.skip_in(body, aborts);
    if !is_annotated && !is_junit_3 {
        if names.any(|it| it.starts_with("Before")) {
            builder.skip_all(skip?);
        }
        return None;
    }
    let mut traits = traits_of(builder, &annotations);
    traits.display_pattern = display_pattern(name, &written);
    traits.skip = traits.skip.or(skip);
    Some(traits)
}

pub fn catches_failure(header: &str) -> bool {
    pattern!(r"\b(Throwable|Error|Assertion\w*Error)\b").is_match(header)
}

/// JUnit 5's display name, which Gradle reports in place of a method's name.
pub fn title_pattern(test: &Test) -> Option<Regex> {
    Regex::new(test.display_pattern.as_ref()?).ok()
}

/// What the display names of a method look like, given the text of each of its annotations.
fn display_pattern(method: &str, annotations: &[&str]) -> Option<String> {
    let mut display_name = None;
    let mut template = None;
    for text in annotations {
        let given = string_in(text);
        match annotation_name(text) {
            "TestFactory" => return Some(ANY_TITLE.to_owned()),
            "DisplayName" => display_name = given,
            "ParameterizedTest" => template = given.or(Some("[{index}] {arguments}".to_owned())),
            "RepeatedTest" => template = given.or(Some("repetition {index} of {total}".to_owned())),
            _ => {}
        }
    }
    let own = match &display_name {
        Some(name) => regex::escape(name.trim()),
        None => format!(r"{}\(.*\)", regex::escape(method)),
    };
    let Some(template) = template else {
        return display_name.map(|_| format!("^{own}$"));
    };
    // The template is a `MessageFormat`, in which two apostrophes stand for one.
    let template = template.trim().replace("''", "'");
    let placeholder = pattern!(r"\{[^}]*\}");
    let mut fields = placeholder.find_iter(&template);
    let mut case = String::new();
    for literal in placeholder.split(&template) {
        case.push_str(&regex::escape(literal));
        match fields.next().map(|field| field.as_str()) {
            Some("{displayName}") => case.push_str(&own),
            Some("{index}") => case.push_str("[0-9]+"),
            Some(_) => case.push_str(".*"),
            None => {}
        }
    }
    Some(format!("(?s)^{case}$"))
}

/// The string literals in an annotation, joined as `+` would join them.
fn string_in(annotation: &str) -> Option<String> {
    let unescaped = |it| pattern!(r#"\\(["'\\$])"#).replace_all(it, "$1");
    let joined: String = title::strings_in(annotation).map(unescaped).collect();
    (!joined.is_empty()).then_some(joined)
}
