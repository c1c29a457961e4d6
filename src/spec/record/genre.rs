//! What a document is called, and whether that makes it a kind of writing that describes one
//! moment: a review, a retrospective, a hand-off or the like.
//!
//! Most of their names are also names of features, as in "audit log" or "progress bar". So a name
//! counts only in a set phrase, or with something that ties the document to one occasion.

use serde::{Deserialize, Serialize};

use crate::repo::paths;
use crate::spec::Page;
use crate::text::words::{has_any, is_one_of};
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
    if pattern!(r"(?-u)^(design|plan|spec)\w*:").is_match(&names.title) {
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
    let source = page.source();
    let mut is_dated = false;
    for (start, line) in lines_in(source, 0..source.len()).take(OPENING_LINES) {
        if page.is_literal(start) {
            continue;
        }
        if upkeep.is_match(line) {
            return false;
        }
        is_dated = is_dated || has_date(line) || names_a_revision(line);
    }
    is_dated
}

fn names_a_revision(line: &str) -> bool {
    let names_a_commit = pattern!("[0-9a-fA-F]{7}").is_match(line)
        && pattern!(r"\b(?i-u:commit|at|against|head)[^[:alnum:]]{1,5}[0-9a-fA-F]{7,64}\b")
            .is_match(line);
    names_a_commit
        || (line.contains("` branch")
            && pattern!(r"\b(on|against) (the )?`\w+/[^`]+` branch\b").is_match(line))
}

fn has_date(text: &str) -> bool {
    let date = pattern!(
        r"(?x) \b20[0-9]{2}-[01][0-9]-[0-3][0-9]
          | \b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\ ([0-9]{1,2},\ )?20[0-9]{2}\b"
    );
    date.is_match(text)
}

const TASK_FOLDERS: &str = "backlog tasks stories issues tickets bugs todos epics";
const PLAN_FOLDERS: &str = "plans exec-plans proposals";

/// The words of a document's file name, its title and its folders, all in lower case.
pub struct Names {
    /// The file's name without its extension, with a space between its words.
    pub stem: String,
    pub title: String,
    folder: String,
}

impl Names {
    pub fn of(page: &Page) -> Self {
        Self {
            stem: paths::stem(&page.name()).replace(['-', '_', '.'], " "),
            title: page.title().to_lowercase(),
            folder: page.folder().to_lowercase(),
        }
    }

    pub fn says(&self, words: &regex::Regex) -> bool {
        words.is_match(&self.stem) || words.is_match(&self.title)
    }

    /// Whether any of its folders has one of these space-separated names.
    pub fn is_under(&self, folders: &str) -> bool {
        let mut own = self.folder.split('/');
        own.any(|folder| is_one_of(folder.trim_start_matches(['.', '_']), folders))
    }

    /// Whether it is written to be kept up to date, whatever else it is called.
    pub fn is_guide(&self) -> bool {
        let standing_names = "readme index agents claude gemini skill contributing quickstart";
        if is_one_of(&self.stem, standing_names) {
            return true;
        }
        // "Story 2.1: Write the guide" is a story.
        if self.is_numbered_task() {
            return false;
        }
        self.says(pattern!(
            r"(?x) \b( guides? | guidelines? | handbook | runbook | playbook | tutorial | how\ ?to
                     | inventory | lifecycle | conventions | instructions | template | faq )\b
              | \b( policy | process | procedure | workflow | checklist | reference | manual )$"
        ))
    }

    pub fn is_research(&self) -> bool {
        let is_called_so = self.stem == "research" || self.title.starts_with("research:");
        let is_filed = self.is_under("research") && !self.stem.contains("roadmap");
        (is_called_so || is_filed) && !self.is_task() && !self.is_plan()
    }

    pub fn is_task(&self) -> bool {
        self.is_numbered_task() || self.is_under(TASK_FOLDERS)
    }

    /// As in "Story 2.3", "PROJ-12: Logging" or `back-535 - Tidy up.md`.
    fn is_numbered_task(&self) -> bool {
        let by_word = pattern!(r"^(story|task|epic|ticket|issue|bug) #?[0-9]");
        let by_key = pattern!(r"^([a-z]+[0-9]*)-[0-9.]+(:| [-–—] )");
        let has_key = by_key
            .captures(&self.title)
            .is_some_and(|found| !is_one_of(&found[1], "adr rfc"));
        let is_filed = self.is_under(TASK_FOLDERS) && self.stem.contains(char::is_numeric);
        self.says(by_word) || has_key || is_filed
    }

    pub fn is_plan(&self) -> bool {
        // Further inside a name the word is more often the subject, as in "query plan cache".
        let plan = pattern!(r"^(plan|tasks)\b|\b(plan|proposal)( *$|:| [-–—(]| for | v?[0-9])");
        self.is_under(PLAN_FOLDERS) || self.says(plan)
    }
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

    #[test]
    fn guides_are_known_by_name_or_title() {
        assert!(signs("plans/README.md", "").is_guide);
        assert!(signs("docs/review-process.md", "").is_guide);
        assert!(signs("docs/a.md", "# Session lifecycle\n").is_guide);
        assert!(!signs("a.md", "# Story 2.1: Write the guide\n").is_guide);
        assert!(!signs("backlog/tasks/desk-4 - Add-a-guide.md", "").is_guide);
    }

    #[test]
    fn a_plan_is_no_page_about_plans() {
        assert!(signs("docs/migration-plan.md", "").is_work_item);
        assert!(signs("a.md", "# Implementation plan: retries\n").is_work_item);
        assert!(!signs("docs/query-plan-cache.md", "").is_work_item);
        assert!(!signs("docs/a.md", "# ADR-0002: Tags\n").is_work_item);
    }
}
