//! What `status`, `audit` and `check` share: the room that they have, the page's words, and what
//! their totals leave out.

use super::style::{self, BAD, BOLD, DIM, GOOD, WARN, paint};
use crate::model::standing::Mark;
use crate::ops::omissions::{EmptyPhase, LeftOut, Omissions};
use crate::report::mark::Marks;
use crate::text::words::{count, list, with_commas};

/// A screen or two. The rest is behind `--all`.
pub const MOST_LINES: usize = 60;
const MOST_UNREAD: usize = 3;

pub fn fits(text: &str) -> bool {
    text.lines().count() <= MOST_LINES
}

/// The text with the longest lists that fit. `render` is told how many items a list may have:
/// `usize::MAX` for the whole, which is tried only if `may_fit`, and then `most` or fewer.
pub fn longest_that_fits(
    shows_all: bool,
    may_fit: bool,
    most: usize,
    render: impl Fn(usize) -> String,
) -> String {
    let whole = (shows_all || may_fit).then_some(usize::MAX);
    let mut texts = whole.into_iter().chain((1..=most).rev()).map(&render);
    let found = texts.find(|text| shows_all || fits(text));
    found.unwrap_or_else(|| render(0))
}

/// The line that ends a list which was cut short, or nothing if all was shown.
pub fn more_line(total: usize, shown: usize) -> String {
    if total <= shown {
        return String::new();
    }
    let more = format!(
        "… and {} more; `--all` shows them",
        with_commas(total - shown)
    );
    format!("  {}\n", paint(DIM, more))
}

pub fn next_line(advice: &str) -> String {
    format!("{} {advice}\n", paint(BOLD, "Next:"))
}

/// Such as "Has a test 25 · Ticked only 4 · Open 7".
pub fn marks(marks: &Marks) -> String {
    let mut parts = Vec::new();
    for each in marks.counts() {
        let (colour, label) = match each.mark {
            Mark::Passed => (GOOD, "Passed"),
            Mark::Tested => (BOLD, "Has a test"),
            Mark::Waived => (BOLD, "Waived"),
            Mark::Ticked => (WARN, "Ticked only"),
            Mark::Failing => (BAD, "Failing"),
            Mark::Unticked => (BOLD, "Not ticked"),
            Mark::Leftover => (WARN, "Left unticked"),
            Mark::Open => (BOLD, "Open"),
            Mark::Dropped => (DIM, "Dropped"),
        };
        parts.push(paint(colour, label) + " " + &with_commas(each.count));
    }
    parts.join(" · ")
}

/// What the totals do not cover, in a line for each kind.
pub fn omissions(omissions: &Omissions, shows_all: bool) -> String {
    let most = if shows_all { usize::MAX } else { MOST_UNREAD };
    let mut out = String::new();
    let mut last_help = "";
    for place in omissions.unread.iter().take(most) {
        let label = paint(WARN, "Not understood:");
        out += &format!("{label} {}:{}: {}\n", place.doc, place.line, place.reason);
        if !place.help.is_empty() && place.help != last_help {
            last_help = &place.help;
            out += &format!("  help: {}\n", place.help);
        }
    }
    out += &more_line(omissions.unread.len(), most);
    out += &empty_phases(&omissions.phases_without_criteria, shows_all);
    out + &left_out(&omissions.left_out, shows_all)
}

fn empty_phases(phases: &[EmptyPhase], shows_all: bool) -> String {
    if phases.is_empty() {
        return String::new();
    }
    let names = phases.iter().map(|it| format!("{}#{}", it.doc, it.id));
    format!(
        "{} {} with no criteria: {}.\n",
        paint(BOLD, "Not audited:"),
        count(phases.len(), "unfinished phase"),
        list(names, if shows_all { usize::MAX } else { 3 })
    )
}

fn left_out(files: &[LeftOut], shows_all: bool) -> String {
    let Some(largest) = files.first() else {
        return String::new();
    };
    let label = paint(BOLD, "Left out:");
    let open = count(files.iter().map(|file| file.open).sum(), "open item");
    let LeftOut { doc, reason, .. } = largest;
    if files.len() == 1 {
        return format!("{label} {open} in {doc}, since {reason}.\n");
    }
    let in_all = format!("{label} {open} in {} files", files.len());
    if !shows_all {
        let most = largest.open;
        return format!("{in_all}, which `--all` lists. {doc} has {most}: {reason}.\n");
    }
    let row = |it: &LeftOut| vec![it.doc.to_owned(), it.open.to_string(), it.reason.clone()];
    let rows: Vec<_> = files.iter().map(row).collect();
    format!("{in_all}\n{}", style::table(&rows))
}
