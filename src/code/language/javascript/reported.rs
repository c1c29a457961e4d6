//! How the JavaScript runners name a test in their results.
//!
//! | Runner | A test `b` in a group `a` |
//! |---|---|
//! | Vitest, Playwright | `a > b` or `a › b`, with the file as its `classname` |
//! | Jest | `a b` |
//! | Mocha | `b`, with `a` as its `classname` |
//! | Bun | The same. It lists several groups innermost first, with ` > ` between them |
//! | Node | `b`, inside a suite `a`. A test with subtests is a suite itself. The `classname` is `test`, or from version 26 the suites with dots between them |

use crate::code::naming::{
    Location, NODE_CLASSNAME, NameMatch, ReportedName, TestInProject, flat_title, share_an_end,
};
use crate::text::pattern;

pub fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let reported = &ReportedName {
        classname: if reported.is_from_node() {
            NODE_CLASSNAME
        } else {
            reported.classname
        },
        ..*reported
    };
    let has_groups = !found.test.group_names().is_empty();
    let mut levels: Vec<&str> = reported.classname.rsplit(" > ").collect();
    levels.push(reported.name);
    let under_classname = levels.join(" ");
    let is_classname_a_title =
        has_groups && found.title_pattern.is_none() && is_its_title(found, &under_classname);
    let mut files = vec![reported.file];
    files.extend(reported.suites.iter().map(String::as_str));
    if !is_classname_a_title {
        files.push(reported.classname);
    }
    files.retain(|name| is_script(name));
    // A group may be named after the file that it tests.
    files.retain(|name| !found.test.names.iter().any(|title| title == name));
    if !files.iter().all(|file| share_an_end(file, found.path)) {
        return NameMatch::Different;
    }
    let first_group = reported
        .suites
        .len()
        .saturating_sub(found.test.group_names().len());
    let mut nested = reported.suites[first_group..].to_vec();
    nested.push(reported.name.to_owned());
    // Playwright can put the project first, as in `[chromium] a › b`.
    let without_project = pattern!(r"^\[[^\]]*\] ").replace(reported.name, "");
    let is_same = is_its_title(found, reported.name)
        || is_its_title(found, &without_project)
        || is_its_title(found, &nested.join(" "))
        || (has_groups && is_its_title(found, &under_classname))
        || is_its_subtest(found, reported);
    if files.is_empty() {
        return NameMatch::same_title_if(is_same);
    }
    NameMatch::same_if(is_same)
}

fn is_script(name: &str) -> bool {
    pattern!(r"^[^ ]*\.[cm]?[jt]sx?$").is_match(name)
}

pub const LOCATION: Location = Location {
    of_test: |found| {
        // A result's file cannot be told from a title that names one.
        let mut titles = found.test.names.iter();
        if titles.any(|title| pattern!(r"\.[cm]?[jt]s").is_match(title)) {
            return vec![String::new()];
        }
        vec![found.path.to_owned()]
    },
    of_result: |reported| {
        let suites = reported.suites.iter().map(String::as_str);
        let mut names = [reported.file, reported.classname]
            .into_iter()
            .chain(suites);
        names
            .find(|name| is_script(name))
            .unwrap_or_default()
            .to_owned()
    },
};

fn is_its_title(found: &TestInProject, title: &str) -> bool {
    let title = flat_title(title);
    match found.title_pattern {
        Some(pattern) => pattern.is_match(&title),
        None => title == found.test.flat_title(),
    }
}

/// Only Node has subtests. `run` writes the suites into the name.
fn is_its_subtest(found: &TestInProject, reported: &ReportedName) -> bool {
    if reported.classname != NODE_CLASSNAME {
        return false;
    }
    let depth = found.test.names.len();
    let levels: Vec<&str> = reported.name.split(" > ").collect();
    let mut runs_of_suites = reported.suites.windows(depth.max(1));
    (levels.len() > depth && is_its_title(found, &levels[..depth].join(" ")))
        || (found.title_pattern.is_none()
            && runs_of_suites.any(|suites| suites == found.test.names))
}
