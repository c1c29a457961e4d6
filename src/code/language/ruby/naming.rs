//! What RSpec and Minitest call a test.

use regex::Regex;

use crate::code::Test;
use crate::code::naming::{NameMatch, Naming, ReportedName, TestInProject, share_an_end};
use crate::code::title;
use crate::text::pattern;

/// Marks a test that Minitest runs. With its space, no tag is spelled like it.
pub const MINITEST: &str = "run by Minitest";
/// Marks a test that runs as part of whichever groups or classes include it.
pub const SHARED: &str = "shared by others";

pub(super) const NAMING: Naming = Naming {
    title_pattern,
    ..Naming::fixed(compare)
};

pub fn has_mark(test: &Test, mark: &str) -> bool {
    test.marks.iter().any(|own| own == mark)
}

pub fn placeholder() -> &'static Regex {
    pattern!(r"#\{[^}]*\}|\{ .* \}$")
}

/// RSpec's full description, which has no space between a class and `#method` or `.method`.
pub fn description(titles: &[String]) -> String {
    let mut full = String::new();
    let mut follows_class = false;
    for title in titles {
        let is_member = follows_class && pattern!(r"^(#[^{]|\.|::)").is_match(title);
        if !full.is_empty() && !is_member {
            full.push(' ');
        }
        full += title;
        follows_class = pattern!(r"^[A-Z][\w:]*$").is_match(title);
    }
    full
}

/// The methods that Minitest may make of a test: that of Rails, and that of `it` with a number.
pub fn method_names(test: &Test) -> Vec<String> {
    let title = test.own_name();
    if title.starts_with("test_") {
        return vec![title.to_owned()];
    }
    let words: Vec<&str> = title.split_whitespace().collect();
    vec![
        format!("test_{}", words.join("_")),
        format!("test_0001_{title}"),
    ]
}

fn title_pattern(test: &Test) -> Option<Regex> {
    let is_one_liner = test.own_name().starts_with("{ ");
    if !is_one_liner && title::is_blank(test.own_name(), placeholder()) {
        return None;
    }
    if has_mark(test, MINITEST) {
        let title = title::expression(test.own_name(), placeholder()).replace(' ', "[ _]+");
        return Regex::new(&format!(r"^(test_(\d{{4}}_)?)?{title}$")).ok();
    }
    // A class may be reported with the modules around it.
    let mut expression = r"^(\w+::)*".to_owned();
    for title in &test.names {
        if title.starts_with("{ ") {
            expression += r"(\S+ )?(is expected|should|example at) .*";
        } else {
            expression += &title::expression(title, placeholder());
        }
        expression += " ?";
    }
    Regex::new(&format!("(?s){expression}$")).ok()
}

fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let test = found.test;
    let is_minitest = has_mark(test, MINITEST);
    let has_title = match found.title_pattern {
        Some(pattern) => pattern.is_match(reported.name),
        None if is_minitest => reported.name == test.own_name(),
        None => reported.name == description(&test.names),
    };
    if !has_title {
        return NameMatch::Different;
    }
    if has_mark(test, SHARED) {
        return NameMatch::Same;
    }
    let names_file = reported.file.ends_with(".rb");
    if names_file && !share_an_end(reported.file, found.path) {
        return NameMatch::Different;
    }
    // An old minitest-reporters gives this class to every test.
    if is_minitest && reported.classname != "Minitest::Result" {
        let class = format!("::{}", reported.classname);
        if !class.ends_with(&format!("::{}", test.group_names().join("::"))) {
            return NameMatch::Different;
        }
    }
    if names_file {
        NameMatch::Same
    } else {
        NameMatch::SameTitle
    }
}
