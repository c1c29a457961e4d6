//! The status that a document gives itself, in its front matter or in a line at its top.

use serde::{Deserialize, Serialize};

use super::names::Names;
use crate::spec::Page;
use crate::text::{lines_in, pattern};

/// How many lines into the Markdown a status may stand.
const STATUS_LINES: usize = 30;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// With the word that says so.
    Finished(String),
    /// Work on it goes on, whatever its boxes say.
    UnderWay,
}

pub fn read(page: &Page, names: &Names) -> Option<Status> {
    let written = page.front.written_status().or_else(|| status_line(page))?;
    let value = written
        .trim_start_matches(|c: char| !c.is_alphanumeric())
        .replace(['*', '`'], "")
        .to_lowercase();
    let under_way = pattern!(
        r"^(in[ _-]?progress|(in[ _-])?review\b|ready|to[ _-]?do|open|active|blocked|wip|living)"
    );
    if under_way.is_match(&value) {
        return Some(Status::UnderWay);
    }
    let word = finishing_word(&value)?;
    // The manual page of a feature often says "Status: implemented".
    let is_about_work = names.is_task() || names.is_plan() || matches!(word, "done" | "resolved");
    if names.is_guide() || !is_about_work {
        return None;
    }
    Some(Status::Finished(word.to_owned()))
}

fn finishing_word(value: &str) -> Option<&str> {
    let finished = pattern!(
        r"(?x) ^( done | completed? | finished | implemented | shipped | delivered | deployed
                | released | merged | resolved | fixed | closed | superseded | cancell?ed
                | abandoned | won'?t\ ?(do|fix) )
          ( \s*$ | \s*[^\s\w|/] | \s+[0-9] | \s+(in|on|by|via|as\ of)\s )"
    );
    let reservation = pattern!(
        r"\b(part|partly|partial(ly)?|except|but|pending|remain(s|ing)?|progress|not|open)\b"
    );
    if reservation.is_match(value) {
        return None;
    }
    Some(finished.captures(value)?.get(1)?.as_str())
}

/// The value of `Status: done`, `| Status | Done |` or `## Status`, before any other section. One
/// further down belongs to a phase or an item.
fn status_line<'a>(page: &Page<'a>) -> Option<&'a str> {
    let labelled = pattern!(r"(?i)^(?:[^\w]*|.*[|·] *\**)status[*_ ]*[:|](.*)");
    let heading = pattern!(r"(?i)^#+ +status *$");
    let source = page.source();
    let mut is_under_heading = false;
    let mut has_title = false;
    for (start, line) in lines_in(source, page.markdown.body_start..source.len()).take(STATUS_LINES)
    {
        if line.trim().is_empty() || page.is_literal(start) {
            continue;
        }
        if is_under_heading {
            return Some(line);
        }
        if let Some(found) = labelled.captures(line) {
            return Some(found.get(1)?.as_str().trim_end_matches([' ', '|']));
        }
        if heading.is_match(line.trim_end()) {
            is_under_heading = true;
        } else if pattern!("^#+ ").is_match(line) {
            if has_title || line.starts_with("##") {
                return None;
            }
            has_title = true;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::Status;
    use crate::spec::record::signs;

    fn is_finished(path: &str, source: &str) -> bool {
        matches!(signs(path, source).status, Some(Status::Finished(_)))
    }

    #[test]
    fn a_status_is_read_in_each_common_form() {
        for status in [
            "Status: done",
            "**Status:** ✅ Complete (2025-03-01)",
            "- **Status**: Merged in #12",
            "## Status: Deployed",
            "## Status\n\nDone",
            "| Key | Value |\n|---|---|\n| Status | Done |",
            "**Owner:** Ada | **Status:** DONE  ",
        ] {
            let story = format!("# Story 1.2: Renew\n\n{status}\n");
            assert!(is_finished("a.md", &story), "{status}");
        }
    }

    #[test]
    fn a_status_in_part_or_of_a_part_finishes_nothing() {
        for status in [
            "Status: done in part",
            "Status: Done, except for the docs",
            "Status: Done | Draft",
            "Status: complete rewrite needed",
            "Status: review",
            "## Step 1\n\nStatus: done",
            "```\nStatus: done\n```",
        ] {
            let story = format!("# Story 1.2: Renew\n\n{status}\n");
            assert!(!is_finished("a.md", &story), "{status}");
        }
    }

    #[test]
    fn the_page_of_an_implemented_feature_is_not_finished_work() {
        assert!(!is_finished("docs/sync.md", "Status: Implemented\n"));
        assert!(!is_finished("tasks/README.md", "Status: done\n"));
        assert!(is_finished("plans/sync.md", "Status: Implemented\n"));
    }
}
