//! What a document is called: the words of its file name, its title and its folders.

use crate::repo::paths;
use crate::spec::Page;
use crate::text::pattern;
use crate::text::words::is_one_of;

const TASK_FOLDERS: &str = "backlog tasks stories issues tickets bugs todos epics";
const PLAN_FOLDERS: &str = "plans exec-plans proposals";

/// All in lower case.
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
    use crate::spec::record::signs;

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
