//! What a status means. Every reader asks here, so one word means one thing for a row, a phase, a
//! story and a task. What the table does not hold is `unknown`, and is never met.

mod line;
mod remark;
pub mod reports;
pub mod sign_offs;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Claim, marks};
use crate::text::pattern;

pub use line::lines;
pub use remark::has_reservation;

/// What a status says of a document that gives it to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// In a banner or in front matter, it closes the document.
    Closes,
    /// The work is over, so the document may be a record.
    Finishes,
    /// Work on it goes on, whatever its boxes say.
    UnderWay,
    Nothing,
}

/// The claim, the effect, the words that are a status even in a heading, and those that are one
/// only where a status is expected: "Phase 3: Testing" is a title.
///
/// Letter case, spaces, hyphens and apostrophes do not matter. `not` before any word is open.
/// A word with `!` also takes "done" back from anywhere in its remark: "Done, docs pending".
#[rustfmt::skip]
const WORDS: &[(Claim, Effect, &str, &str)] = &[
    (Claim::Done, Effect::Closes,
        "done, complete, completed, implemented, shipped, delivered",
        "closed, implementation complete, implementation completed"),
    (Claim::Done, Effect::Finishes,
        "finished, released, deployed, merged, landed",
        "resolved, fixed"),
    (Claim::Done, Effect::Nothing,
        "",
        "met, satisfied, fulfilled, achieved, verified, validated, confirmed, proven, tested, \
         covered, pass, passed, passes, passing, green, ok, yes, y, true, phase complete, \
         milestone complete, live, available"),
    (Claim::Started, Effect::UnderWay,
        "in progress!, in review!, in development, wip!, ongoing!, under way!",
        "active, living, doing, executing, in flight, in dev, review, under review!, code review, \
         needs review, awaiting review, ready for review!, changes requested, qa, in qa, \
         ready for qa, testing, in testing, ready for testing, verifying, ready for verification"),
    (Claim::Started, Effect::Nothing,
        "started, partial!, partially!, partly!, mostly!",
        "almost, nearly, half, in part!, dev complete, code complete, flaky, at risk, \
         needs human, human needed"),
    (Claim::Open, Effect::UnderWay,
        "todo!, blocked!",
        "open, reopened!, ready"),
    (Claim::Open, Effect::Nothing,
        "planned, pending!, upcoming",
        "new, next, later, future, backlog, draft, drafted, proposed, approved, accepted, \
         planning, scheduled, queued, waiting, awaiting!, tbd!, deferred, postponed"),
    // These say no.
    (Claim::Open, Effect::Nothing,
        "failed!, on hold!, incomplete!, unfinished",
        "no, n, false, none, fail!, fails!, failing!, failure, red, broken, error, missing!, gap, \
         gaps, gaps found, unmet, undone, unimplemented, unsatisfied, unverified!, untested!, \
         unresolved, unstarted, orphaned, stub!, stubbed!, regressed, reverted!, rolled back!, \
         rejected, skipped, paused, stalled, held, needs!, outstanding!"),
    (Claim::Dropped, Effect::Closes,
        "cancelled, canceled, abandoned",
        "superseded, absorbed, obsolete, withdrawn"),
    (Claim::Dropped, Effect::Finishes,
        "wont do",
        "wont fix"),
    (Claim::Dropped, Effect::Nothing,
        "dropped",
        "descoped, out of scope, removed, deprecated, duplicate"),
    // These put a document away, and do not say what became of the work.
    (Claim::Unknown, Effect::Closes,
        "",
        "archived, frozen"),
];

/// The words to which a tool gives a meaning of its own.
pub type Exceptions = &'static [(&'static str, Claim)];

/// A story is implemented before its review, and accepted after it.
pub const BMAD: Exceptions = &[
    ("implemented", Claim::Started),
    ("implementation", Claim::Started),
    ("implementation complete", Claim::Started),
    ("accepted", Claim::Done),
    ("ready for done", Claim::Done),
    ("contexted", Claim::Open),
    ("skipped", Claim::Dropped),
    ("merged into", Claim::Dropped),
];
/// What a step of a review means depends on where its column stands on the project's board.
pub const BACKLOG: Exceptions = &[
    ("rejected", Claim::Dropped),
    ("archived", Claim::Dropped),
    ("approved", Claim::Unknown),
    ("accepted", Claim::Unknown),
    ("implemented", Claim::Unknown),
    ("merged", Claim::Unknown),
    ("fixed", Claim::Unknown),
    ("tested", Claim::Unknown),
    ("verified", Claim::Unknown),
    ("confirmed", Claim::Unknown),
];
/// A decision that was turned down.
pub const ADR: Exceptions = &[("rejected", Claim::Dropped)];

/// After struck-through text. "Duplicate" and "deprecated" as often begin the words that replace it.
const STRUCK: Exceptions = &[
    ("cut", Claim::Dropped),
    ("moved", Claim::Dropped),
    ("duplicate", Claim::Unknown),
    ("deprecated", Claim::Unknown),
];

/// How many words the longest entry has.
const LONGEST_ENTRY: usize = 3;

#[derive(Clone, Copy)]
struct Entry {
    name: &'static str,
    claim: Claim,
    effect: Effect,
    is_status_anywhere: bool,
    is_reservation: bool,
}

impl Entry {
    /// As in "not met" and "mostly done", which are each one status.
    fn qualifies_the_next(self) -> bool {
        self.name == "not" || (self.claim == Claim::Started && self.effect == Effect::Nothing)
    }
}

static ENTRIES: LazyLock<FxHashMap<String, Entry>> = LazyLock::new(|| {
    let mut entries = FxHashMap::default();
    for &(claim, effect, anywhere, where_expected) in WORDS {
        for (names, is_status_anywhere) in [(anywhere, true), (where_expected, false)] {
            for name in names.split_terminator(", ") {
                let entry = Entry {
                    name: name.trim_end_matches('!'),
                    claim,
                    effect,
                    is_status_anywhere,
                    is_reservation: name.ends_with('!'),
                };
                entries.insert(entry.name.replace(' ', ""), entry);
            }
        }
    }
    entries
});

/// A pattern for the table's words that are `wanted`.
fn any_word(wanted: impl Fn(&Entry) -> bool) -> String {
    let entries = ENTRIES.values().filter(|entry| wanted(entry));
    let mut words: Vec<String> = entries
        .map(|it| it.name.replace(' ', r"[\x20_-]?"))
        .collect();
    // "Completed" must be tried before "complete".
    words.sort_by(|a, b| b.cmp(a));
    format!("(?:{})", words.join("|"))
}

/// A pattern for the words that say "done" wherever they stand.
pub fn done_words() -> String {
    any_word(|it| it.claim == Claim::Done && it.is_status_anywhere)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    pub claim: Claim,
    /// A status about a part of the work, or with a reservation, closes and finishes nothing.
    pub effect: Effect,
    /// The table's spelling of its word, if it has one.
    pub word: &'static str,
}

impl Status {
    fn plain(claim: Claim) -> Self {
        Self {
            claim,
            effect: Effect::Nothing,
            word: "",
        }
    }

    /// Whether it says that the whole work is over, be it done or given up.
    pub fn is_over(self) -> bool {
        matches!(self.effect, Effect::Closes | Effect::Finishes)
    }
}

impl Claim {
    /// Orders claims by how much they say is done.
    pub(super) fn progress(self) -> u8 {
        match self {
            Self::Open => 0,
            Self::Started => 1,
            Self::Unknown => 2,
            Self::Dropped => 3,
            Self::Done | Self::None => 4,
        }
    }
}

/// The claim of a status cell, or of what follows `Status:`.
pub fn claim(text: &str) -> Claim {
    read(text, &[]).claim
}

/// Whether a cell holds nothing, or only a dash.
pub fn is_blank(text: &str) -> bool {
    text.chars()
        .all(|c| marks::is_blank(c) || "-–—*_`".contains(c))
}

/// Reads marks, then words, then the remark after them. Where they disagree, the least counts.
pub fn read(text: &str, exceptions: Exceptions) -> Status {
    let text = pattern!(r"~~.*?~~|<[^<>]*>|\]\([^()]*\)").replace_all(text, " ");
    if is_blank(&text) {
        return Status::plain(Claim::Open);
    }
    let mark = marks::least(&text);
    let Some((entry, span)) = leading_entry(&text, exceptions) else {
        return Status::plain(claim_without_word(&text, mark));
    };
    let after = &text[span.end..];
    let status = Status {
        claim: entry.claim,
        effect: entry.effect,
        word: entry.name,
    };
    // In "Closed beta" and "✅ New form added" the word describes something else.
    let runs_on = remark::runs_on(after) && !entry.name.ends_with(" into");
    match entry.claim {
        Claim::Open
            if runs_on && mark == Some(Claim::Done) && matches!(entry.name, "new" | "no") =>
        {
            Status::plain(claim_without_word(&text, mark))
        }
        Claim::Open | Claim::Started => status,
        _ if runs_on => Status::plain(claim_without_word(&text, mark)),
        Claim::Done => match mark {
            Some(less @ (Claim::Open | Claim::Started)) => Status::plain(less),
            _ if after.trim_start_matches(['*', '_', ' ']).starts_with('?') => {
                Status::plain(Claim::Unknown)
            }
            _ if remark::has_reservation(&text) || offers_a_choice(after, exceptions) => {
                Status::plain(Claim::Started)
            }
            _ if remark::names_a_part(after) => Status::plain(Claim::Done),
            _ => status,
        },
        // What is given up leaves open work behind, so only a limit on the word itself matters.
        _ if remark::limits_the_word(after) => Status::plain(Claim::Unknown),
        _ => status,
    }
}

fn claim_without_word(text: &str, mark: Option<Claim>) -> Claim {
    match mark {
        Some(Claim::Done) if remark::has_reservation(text) => Claim::Started,
        Some(claim) => claim,
        None if remark::falls_short(text) => Claim::Started,
        None if text.trim_matches([' ', '*']) == "100%" => Claim::Done,
        None => Claim::Unknown,
    }
}

/// `Done | Draft` is a template's, and `Done → Reopened` is a history.
fn offers_a_choice(after: &str, exceptions: Exceptions) -> bool {
    let others = after.split(['|', '/', '→']).skip(1);
    others
        .filter_map(|other| leading_entry(other, exceptions).map(|found| (other, found)))
        .any(|(other, (entry, span))| entry.claim != Claim::Done && is_blank(&other[span.end..]))
}

/// The claim of words that are a status and no more, but for a date or a version, in a place
/// where they might as well be a title.
pub fn of_bare_words(words: &str) -> Option<Claim> {
    let (entry, span) = leading_entry(words, &[])?;
    let mut rest = &words[span.end..];
    match leading_entry(rest, &[]) {
        Some((next, span)) if entry.qualifies_the_next() && next.is_status_anywhere => {
            rest = &rest[span.end..]
        }
        _ if !entry.is_status_anywhere => return None,
        _ => {}
    }
    let date = pattern!(r"(?i-u)^( (in |on )?v?[0-9][0-9./-]*)?\.?$");
    (span.start == 0 && date.is_match(rest)).then_some(entry.claim)
}

/// Whether the remark after struck-through text begins by saying that it is given up.
pub fn gives_up(remark: &str) -> bool {
    let leading = leading_entry(remark, STRUCK);
    leading.is_some_and(|(entry, span)| span.start == 0 && entry.claim == Claim::Dropped)
}

/// Where the word of a status is written.
pub fn word_in(text: &str) -> Option<Range<usize>> {
    let (entry, mut span) = leading_entry(text, &[])?;
    if entry.qualifies_the_next()
        && text[span.end..].starts_with([' ', '-', '_'])
        && text[span.end + 1..].starts_with(char::is_alphabetic)
        && let Some((_, next)) = leading_entry(&text[span.end..], &[])
    {
        span.end += next.end;
    }
    Some(span)
}

/// The longest entry that the words begin with, after any marks, priorities and numbers.
fn leading_entry(text: &str, exceptions: Exceptions) -> Option<(Entry, Range<usize>)> {
    let prefix = pattern!(
        r"(?x) ^ (?: :[a-z_]+: | \[[xX]\] | [(\[] P[0-9] [)\]] | (?i-u: fully | all )\x20 | [0-9]+ (?:\ of\x20)? )"
    );
    // A Unicode class in the pattern would take longer to compile than all the searches take.
    let mut start = 0;
    while let Some(next) = text[start..].chars().next() {
        match prefix.find(&text[start..]) {
            Some(found) => start += found.end(),
            None if next.is_alphabetic() => break,
            None => start += next.len_utf8(),
        }
    }
    let is_in_word = |c: char| c.is_alphabetic() || c.is_ascii_digit() || "'’".contains(c);
    let mut key = String::new();
    let mut from = start;
    let mut longest = None;
    for _ in 0..LONGEST_ENTRY {
        let word = text[from..].split(|c| !is_in_word(c)).next()?;
        let end = from + word.len();
        if word.is_empty() {
            break;
        }
        let letters = word.chars().filter(|c| c.is_alphanumeric());
        key.extend(letters.flat_map(char::to_lowercase));
        if let Some(entry) = look_up(&key, exceptions) {
            longest = Some((entry, start..end));
        }
        if !text[end..].starts_with([' ', '-', '_']) {
            break;
        }
        from = end + 1;
    }
    // `N/A` is not `N`.
    longest.filter(|(entry, span)| entry.name.len() > 1 || is_blank(&text[span.end..]))
}

fn look_up(key: &str, exceptions: Exceptions) -> Option<Entry> {
    let is_key = |name: &str| name.bytes().filter(|&it| it != b' ').eq(key.bytes());
    let (name, claim) = match exceptions.iter().find(|(name, _)| is_key(name)) {
        Some(&exception) => exception,
        None if matches!(key, "not" | "never" | "notstarted") => ("not", Claim::Open),
        None => return ENTRIES.get(key).copied(),
    };
    Some(Entry {
        name,
        claim,
        effect: Effect::Nothing,
        is_status_anywhere: key == "notstarted",
        is_reservation: false,
    })
}
