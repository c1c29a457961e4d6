//! The kinds of writing that describe one moment: reviews, retrospectives, hand-offs and the like.
//!
//! Most of their names are also names of features, as in "audit log" or "progress bar". So a name
//! counts only in a set phrase, or with something that ties the document to one occasion.

use serde::{Deserialize, Serialize};

use super::names::Names;
use crate::spec::Page;
use crate::text::words::has_any;
use crate::text::{lines_in, pattern};

/// How many lines into a document its date may stand.
const OPENING_LINES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Genre {
    Review,
    Retrospective,
    HandOff,
    Log,
    /// An audit, an investigation or the like.
    Study,
}

pub fn read(page: &Page, names: &Names) -> Option<Genre> {
    if names.is_guide() {
        return None;
    }
    // "Task 12: Review the parser" is work to do, and its status decides.
    if is_retrospective(names) {
        Some(Genre::Retrospective)
    } else if names.is_task() {
        None
    } else if is_hand_off(names) {
        Some(Genre::HandOff)
    } else if is_log(page, names) {
        Some(Genre::Log)
    } else if is_review(page, names) {
        Some(Genre::Review)
    } else if is_study(page, names) {
        Some(Genre::Study)
    } else {
        None
    }
}

fn is_retrospective(names: &Names) -> bool {
    let name = pattern!(r"\b(retro|retrospective|post[ -]?mortem)( *$|:| [-–—(0-9]| for | of )");
    names.says(name) || names.is_under("retros retrospectives postmortems post-mortems")
}

fn is_hand_off(names: &Names) -> bool {
    let name = pattern!(
        r"(?x) (^ | \b(session|agent|project|[0-9]+)\ ) hand[\ -]?(off|over)
          (\ *$ | : | \ [-–—(0-9] | \ (for|to|notes?|document)\b)"
    );
    names.says(name) || names.is_under("handoffs hand-offs handovers")
}

fn is_log(page: &Page, names: &Names) -> bool {
    let phrase = pattern!(
        r"(?x) \b( (progress|work|dev|development|implementation)\ ?log
                 | progress\ (report|notes) | (session|meeting)\ (notes|summary|minutes)
                 | (implementation|completion)\ (summary|report) )\b"
    );
    if names.says(phrase) || names.is_under("devlog worklog") {
        return true;
    }
    // `docs/components/progress.md` is about a progress bar.
    let is_bare_name = matches!(names.stem.as_str(), "progress" | "journal");
    let stands_out = page.folder().is_empty() || page.path.contains("PROGRESS");
    is_bare_name && (stands_out || has_dated_heading(page))
}

fn is_review(page: &Page, names: &Names) -> bool {
    let name = pattern!(
        r"(?x) \breview (\ *$ | : | \ [-–—(\#0-9] | \ (of|findings|notes|report|results|round)\b)
          | \b(review|panel|cr)\ reconciliation\b"
    );
    let is_filed = names.is_under("reviews code-reviews");
    if !names.says(name) {
        return is_filed && (names.stem.contains(char::is_numeric) || has_findings(page));
    }
    // "Design: delta review" is about a feature.
    if pattern!(r"^(design|plan|spec)\w*:").is_match(&names.title) {
        return false;
    }
    let names_its_subject = pattern!(r"#[0-9]|\bpr ?[0-9]|\breview (of|findings)\b|reconciliation");
    is_filed || names.says(names_its_subject) || has_findings(page) || is_dated(page)
}

fn is_study(page: &Page, names: &Names) -> bool {
    let name = pattern!(
        r"(?x) \b( audit | investigation | assessment | analysis | findings | research | spike
                 | triage (\ (ledger|log))? | (test|verification|validation|incident|qa)\ report )
          (\ *$ | : | \ [-–—(&\#0-9] | \ (of|report|results|notes)\b)"
    );
    let is_called_one = names.says(name) || names.is_under("audits investigations research");
    is_called_one && is_dated(page)
}

fn has_findings(page: &Page) -> bool {
    let names = "findings, verdict, issues found, critical issues, blocking issues";
    page.sections().any(|section| has_any(section.title, names))
}

fn has_dated_heading(page: &Page) -> bool {
    page.sections().any(|section| has_date(section.title))
}

/// Whether its opening gives the day, commit or branch that it describes. A date of the last update
/// says the opposite: that somebody keeps it current.
fn is_dated(page: &Page) -> bool {
    let upkeep = pattern!(r"(?i)\b(updated|last[ _-](reviewed|verified|modified))");
    let commit = pattern!(r"(?i)\b(commit|at|against|head)\W{1,5}[0-9a-f]{7,64}\b");
    let branch = pattern!(r"\b(on|against) (the )?`\w+/[^`]+` branch\b");
    let source = page.source();
    let mut is_dated = false;
    for (start, line) in lines_in(source, 0..source.len()).take(OPENING_LINES) {
        if page.is_literal(start) {
            continue;
        }
        if upkeep.is_match(line) {
            return false;
        }
        is_dated |= has_date(line) || commit.is_match(line) || branch.is_match(line);
    }
    is_dated
}

fn has_date(text: &str) -> bool {
    let date = pattern!(
        r"(?x) \b20[0-9]{2}-[01][0-9]-[0-3][0-9]
          | \b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\ ([0-9]{1,2},\ )?20[0-9]{2}\b"
    );
    date.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::Genre::{HandOff, Log, Retrospective, Review, Study};
    use crate::spec::record::signs;

    #[test]
    fn writing_about_one_occasion_has_a_genre() {
        for (path, source, genre) in [
            ("docs/a.md", "# Review of the uploader\n", Review),
            ("docs/code-review.md", "## Findings\n", Review),
            ("reviews/pr-12.md", "", Review),
            ("plans/p4-cr-reconciliation.md", "", Review),
            ("stories/epic-2-retro.md", "", Retrospective),
            ("HANDOFF.md", "", HandOff),
            ("research/a.md", "Read on the `feat/a` branch.\n", Study),
            ("a.md", "# Session hand-off: sync\n", HandOff),
            ("PROGRESS.md", "", Log),
            ("notes/progress.md", "## 2025-03-01\n", Log),
            ("docs/security-audit.md", "Date: 3 March 2025\n", Study),
            ("a.md", "# Leak investigation\n\nAt `3f9c2ab`.\n", Study),
        ] {
            assert_eq!(signs(path, source).genre, Some(genre), "{path} {source}");
        }
    }

    #[test]
    fn a_feature_or_a_guide_of_the_same_name_has_none() {
        for (path, source) in [
            ("docs/code-review.md", "# Code review\n\nBe kind.\n"),
            ("docs/review-guide.md", "## Findings\n"),
            ("docs/audit.md", "# Audit\n\nRun it.\n"),
            ("docs/audit-log.md", "Since 2025-03-01.\n"),
            ("docs/threat-analysis.md", "Last updated: 2025-03-01\n"),
            ("docs/socket-handoff.md", "# Socket handoff\n"),
            ("docs/components/progress.md", "# Progress\n"),
            ("docs/retro-theme.md", ""),
            ("reviews/README.md", "## Findings\n"),
            ("a.md", "# Task 12: Review of the parser\n"),
        ] {
            assert_eq!(signs(path, source).genre, None, "{path}");
        }
    }
}
