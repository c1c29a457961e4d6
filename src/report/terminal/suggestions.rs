//! Suggestions as data, and as text.

use schemars::JsonSchema;
use serde::Serialize;

use super::screen::next_line;
use super::style::{BOLD, DIM, GOOD, WARN, paint};
use crate::model::{Criterion, Source};
use crate::report::{nonzero, tally};
use crate::suggest::{Candidate, Confidence, Group, Passage, Remedy, Search, Subject, Suggestion};
use crate::text::words::{count, list, shorten};

/// The reasons come the weightiest first, and the JSON has them all.
const MOST_REASONS: usize = 2;

#[derive(Serialize)]
pub struct Suggestions<'s> {
    suggestions: Vec<Entry<'s, &'s Candidate>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Entry<'s, Test> {
    doc: &'s str,
    line: u32,
    id: Option<&'s str>,
    text: &'s str,
    #[schemars(with = "String")]
    kind: Subject,
    tests: Vec<Test>,
    group: Option<&'s Group>,
    sources: &'s [Source],
    passage: Option<&'s Passage>,
    next: String,
}

impl<'s> Suggestions<'s> {
    pub fn new(all: &'s [Suggestion]) -> Self {
        let mut suggestions = Vec::new();
        for suggestion in all {
            suggestions.push(Entry::new(suggestion, suggestion.tests.iter().collect()));
        }
        Self { suggestions }
    }
}

impl<'s, Test> Entry<'s, Test> {
    /// `tests` has one view of each candidate.
    pub fn new(suggestion: &'s Suggestion, tests: Vec<Test>) -> Self {
        let criterion = suggestion.criterion;
        Self {
            doc: criterion.document().path(),
            line: criterion.line(),
            id: criterion.id(),
            text: &criterion.written().text,
            kind: suggestion.subject,
            tests,
            group: suggestion.group.as_ref(),
            sources: &suggestion.sources,
            passage: suggestion.passage.as_ref(),
            next: suggestion.next_step(),
        }
    }
}

/// The list, and the last words that suit the search.
pub fn of_search(suggestions: &[Suggestion], search: &Search) -> String {
    let out: String = suggestions.iter().map(in_full).collect();
    if !search.is_for_linked {
        return match search.query {
            Some(_) => out,
            None if suggestions.is_empty() => {
                "There is nothing to suggest: no criterion here lacks a test.\n".to_owned()
            }
            None => out + &summary(suggestions),
        };
    }
    if suggestions.is_empty() {
        return "No link here looks wrong.\n".to_owned();
    }
    format!(
        "{out}{} whose linked tests seem to be about something else. Read those, and remove each \
         link that is wrong.\n",
        count(suggestions.len(), "criterion")
    )
}

fn in_full(suggestion: &Suggestion) -> String {
    let mut out = format!("{}\n", heading(suggestion.criterion, 90));
    let linked = suggestion.criterion.evidence().sound_tests();
    let linked: Vec<String> = linked
        .map(|it| format!("{}::{}", it.path, it.test.name()))
        .collect();
    if !linked.is_empty() {
        out += &format!("  linked    {}\n", list(linked, 3));
    }
    for candidate in &suggestion.tests {
        out += &format!("  {}\n", describe(candidate));
        for reason in candidate.reasons.iter().take(MOST_REASONS) {
            out += &format!("            {}\n", paint(DIM, reason));
        }
    }
    if let Some(group) = &suggestion.group {
        out += &format!(
            "  together  {} ({})\n",
            group.target(),
            count(group.tests, "test")
        );
        out += &format!("            {}\n", paint(DIM, &group.reason));
    }
    match suggestion.remedy() {
        Remedy::WriteTest => out += &format!("  {}\n", paint(WARN, "no test was found")),
        Remedy::QuoteDocument | Remedy::RunChecks | Remedy::GiveEvidence => {
            let kind = suggestion.subject.kind();
            out += &format!("  it is about a {kind}, which no unit test proves\n");
        }
        Remedy::LinkLikelyTest | Remedy::ReadPossibleTests => {}
    }
    if !suggestion.sources.is_empty() {
        let sources = suggestion.sources.iter().map(describe_source);
        out += &format!("  source    {}\n", list(sources, 3));
    }
    out + &format!("  next: {}\n\n", suggestion.next_step())
}

/// A criterion's ID, place and first words.
pub fn heading(criterion: Criterion, most_characters: usize) -> String {
    let place = paint(
        DIM,
        format!("{}:{}", criterion.document().path(), criterion.line()),
    );
    let text = shorten(&criterion.written().text, most_characters);
    match criterion.id() {
        Some(id) => format!("{}  {place}  {text}", paint(BOLD, id)),
        None => format!("{place}  {text}"),
    }
}

pub fn describe(candidate: &Candidate) -> String {
    let colour = match candidate.confidence {
        Confidence::Likely => GOOD,
        Confidence::Possible | Confidence::Unlikely => DIM,
    };
    let confidence = paint(colour, format!("{:<8}", candidate.confidence.name()));
    format!(
        "{confidence}  {}:{}  {}",
        candidate.path, candidate.line, candidate.name
    )
}

fn describe_source(source: &Source) -> String {
    match &source.name {
        Some(name) => format!("{name} ({}:{})", source.path, source.line),
        None => format!("{}:{}", source.path, source.line),
    }
}

fn summary(suggestions: &[Suggestion]) -> String {
    let remedies = tally(suggestions.iter().map(Suggestion::remedy));
    let with = |remedy| remedies.get(&remedy).copied().unwrap_or(0);
    let processes = with(Remedy::RunChecks) + with(Remedy::GiveEvidence);
    let parts = nonzero([
        (with(Remedy::LinkLikelyTest), "with a likely test"),
        (with(Remedy::ReadPossibleTests), "with only possible tests"),
        (with(Remedy::WriteTest), "with no test found"),
        (with(Remedy::QuoteDocument), "about a document"),
        (processes, "about a process"),
    ]);
    let total = count(suggestions.len(), "criterion");
    let mut out = format!("{total} without a test: {}.\n", parts.join(", "));
    if suggestions.iter().any(|it| !it.tests.is_empty()) {
        out += &next_line(
            "`roadmap link --review` shows each test's code. A suggestion proves nothing until \
             you link it.",
        );
    }
    out
}
