//! What a document shows, on its own, of being a record of the past.
//!
//! The model adds what only its neighbours and history can tell. In doubt, a document is living.

mod genre;
mod status;

use serde::{Deserialize, Serialize};

use super::markdown::Item;
use super::page::within;
use super::{Citation, Page, own_report, recognise};
use crate::text::pattern;

pub use genre::Genre;
pub use status::Status;
pub(super) use status::{claim_if_done, is_closed, is_closing_status};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Signs {
    /// Whether it has the comment `<!-- roadmap: live -->`, which overrules every other sign.
    pub is_marked_live: bool,
    /// Whether it has the comment `<!-- roadmap: frozen -->`.
    pub is_marked_frozen: bool,
    /// Whether it is a form to fill in, or instructions for a tool.
    pub is_template: bool,
    /// Whether `roadmap` wrote it.
    pub is_own_report: bool,
    /// Whether its name or title is that of a guide, an inventory or a README.
    pub is_guide: bool,
    /// Whether its name, title or folder is that of a plan, a story or a task.
    pub is_work_item: bool,
    /// Whether it is a story or task that its front matter calls done.
    pub is_done_task: bool,
    /// Whether it is filed or titled as research, which proposes plans and is none.
    pub is_research: bool,
    /// Whether the product's code embeds it. Only the model can tell.
    pub is_embedded: bool,
    pub status: Option<Status>,
    pub genre: Option<Genre>,
    pub boxes: Boxes,
    pub has_citation_in_open_box: bool,
    /// The issue that its title is about, as in "Plan for #14".
    pub issue: Option<u32>,
}

/// A document's checkboxes. An open one that is struck through is in neither count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Boxes {
    pub ticked: usize,
    pub open: usize,
}

impl Boxes {
    pub fn total(self) -> usize {
        self.ticked + self.open
    }

    pub fn are_all_ticked(self) -> bool {
        self.ticked > 0 && self.open == 0
    }

    pub fn are_mostly_ticked(self) -> bool {
        self.ticked > self.open
    }
}

pub(super) fn read(page: &Page, citations: &[Citation]) -> Signs {
    let names = genre::Names::of(page);
    let status = status::read(page, &names);
    let is_finished = matches!(status, Some(Status::Finished(_)));
    let issue = pattern!(r"#([0-9]+)\b").captures(&names.title);
    Signs {
        is_template: recognise::is_template(page),
        is_own_report: own_report::is_markdown(page.source()),
        is_guide: names.is_guide(),
        is_work_item: names.is_task() || names.is_plan(),
        is_done_task: is_finished && names.is_task() && status::is_done(page),
        is_research: names.is_research(),

        status,
        genre: genre::read(page, &names),
        boxes: count_boxes(page),
        has_citation_in_open_box: page.items().any(|item| {
            is_open(page, item) && !within(citations, &item.span, |it| it.span.start).is_empty()
        }),
        issue: issue.and_then(|found| found[1].parse().ok()),
        ..Signs::default()
    }
}

/// Emoji are left out, since notes and reviews use them for pros and cons.
fn count_boxes(page: &Page) -> Boxes {
    let mut boxes = Boxes::default();
    for item in page.items() {
        if item.is_ticked() && !item.has_emoji_mark {
            boxes.ticked += 1;
        } else if is_open(page, item) {
            boxes.open += 1;
        }
    }
    boxes
}

/// `[-]` is "started" to some tools and "dropped" to others, so it counts as open. A letter is a
/// label, as in the "[P] tasks can run in parallel" that ends Spec Kit's task lists.
fn is_open(page: &Page, item: &Item) -> bool {
    item.mark.is_some_and(|mark| !mark.is_alphanumeric())
        && !item.has_emoji_mark
        && !page.words(item).starts_with("~~")
}

#[cfg(test)]
fn signs(path: &str, source: &str) -> Signs {
    super::tests::read(path, source).signs
}
