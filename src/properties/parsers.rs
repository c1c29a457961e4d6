//! No text makes a parser panic, and every span lies on character boundaries within its file.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::sample::select;

use super::inputs::*;
use crate::code::{self, Language, Outline, Search};
use crate::proof::junit::{self, Case, Outcome};
use crate::proof::{Command, Suite};
use crate::repo::{Cache, Repo, Snapshot};
use crate::spec::ids::Grammar;
use crate::spec::{self, Citation, Document, Offer, SideFile, Snippet};
use crate::text::{Edit, Text, apply_edits};
use crate::track::{Lock, Tracker};

const DOCUMENTS: [&str; 17] = [
    "specs/v1.md",
    "plans/phase-plan-v1-a.md",
    "docs/adr/0001-a.md",
    "specs/001-a/spec.md",
    "specs/001-a/tasks.md",
    ".kiro/specs/a/requirements.md",
    ".planning/REQUIREMENTS.md",
    ".planning/ROADMAP.md",
    "ROADMAP.md",
    "docs/prd.md",
    "docs/epics.md",
    "docs/stories/1.2.a.md",
    "backlog/tasks/task-1 - A.md",
    "openspec/specs/a/spec.md",
    "openspec/changes/b/proposal.md",
    "openspec/changes/b/tasks.md",
    "openspec/changes/b/specs/a/spec.md",
];
const SIDE_FILES: [&str; 2] = ["backlog/config.yml", "docs/sprint-status.yaml"];
const VALID_LOCK: &str = include_str!("../../tests/fixtures/lock-v1");

/// A folder with a test in each language, for commands to select from.
static PROJECT: LazyLock<Arc<Snapshot>> = LazyLock::new(|| {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/project");
    let no_git = Err(crate::repo::NoHistory::NoGit);
    let repo = Repo::new(&folder, no_git, Cache::open(None).into());
    Arc::new(Snapshot::work_tree(&Arc::new(repo)))
});
static NO_CACHE: LazyLock<Cache> = LazyLock::new(|| Cache::open(None));

#[track_caller]
fn assert_within(text: &Text, span: &Range<usize>) {
    let source = text.as_str();
    assert!(
        source.get(span.clone()).is_some(),
        "{span:?} is no span of {source:?}"
    );
}

#[track_caller]
fn assert_number_at(text: &Text, span: &Range<usize>) {
    let written = &text.as_str()[span.clone()];
    assert!(written.parse::<u32>().is_ok(), "{span:?} is no number");
}

fn assert_citations_within(text: &Text, citations: &[Citation]) {
    for citation in citations {
        assert_within(text, &citation.span);
        assert_within(text, &citation.file.span);
        assert!(1 <= citation.lines.start && citation.lines.start <= citation.lines.end);
        for numbers in &citation.numbers {
            assert_number_at(text, &numbers.start);
            if let Some(end) = &numbers.end {
                assert_number_at(text, end);
            }
        }
    }
}

fn assert_offer_within(text: &Text, offer: &Offer) {
    for snippet in offer.snippets.iter().chain(&offer.files) {
        assert_within(text, &snippet.span);
    }
    for pin in &offer.symbol_refs {
        assert_within(text, &pin.span);
    }
}

fn assert_document_within(document: &Document) {
    let text = &document.text;
    for criterion in &document.criteria {
        assert_within(text, &criterion.span);
        assert_within(text, &criterion.lead);
        assert_offer_within(text, &criterion.offer);
    }
    for phase in &document.phases {
        assert_within(text, &phase.heading);
        for dependency in &phase.dependencies {
            assert_within(text, &dependency.span);
        }
        for gate in &phase.produces {
            assert_within(text, &gate.span);
        }
    }
    for item in document.plan.iter().flat_map(|plan| &plan.items) {
        assert_within(text, &item.span);
        for mention in &item.ids {
            assert_within(text, &mention.span);
        }
        assert_offer_within(text, &item.offer);
    }
    for row in &document.evidence {
        assert_within(text, &row.span);
        for subject in &row.subjects {
            assert_within(text, subject);
        }
        for gap in &row.gaps {
            assert_within(text, &gap.span);
        }
    }
    for gate in &document.gates {
        assert_within(text, &gate.span);
    }
    for arrow in &document.arrows {
        assert_within(text, &arrow.span);
    }
    for fault in &document.faults {
        assert_within(text, &fault.span);
    }
    assert_citations_within(text, &document.citations);
}

fn assert_failures_read_back(cases: &[Case]) {
    let read_back = junit::parse(&junit::write("suite", cases, None)).unwrap();
    assert_eq!(read_back.len(), cases.len());
    for (read, written) in read_back.iter().zip(cases) {
        assert_eq!(read.outcome.is_bad(), written.outcome.is_bad());
    }
}

fn markdown() -> impl Strategy<Value = String> {
    let valid = include_str!("../../tests/fixtures/every-shape.md");
    // The manual has an example of each dialect.
    let fences = include_str!("../../docs/formats.md").split("```markdown\n");
    let examples: Vec<&str> = fences
        .skip(1)
        .flat_map(|it| it.split("```").next())
        .collect();
    let example = select(examples).prop_flat_map(|valid| damaged(valid, MARKDOWN));
    prop_oneof![random_text(MARKDOWN), damaged(valid, MARKDOWN), example]
}

fn side_file() -> impl Strategy<Value = String> {
    let valid = "statuses: [To Do, Done]\ndevelopment_status:\n  epic-1: backlog\n  1-2-a: done\n";
    damaged(valid, MARKDOWN)
}

fn source_file() -> impl Strategy<Value = (&'static str, String)> {
    select(&TEST_FILES[..]).prop_flat_map(|(path, valid)| {
        (
            Just(path),
            prop_oneof![random_text(CODE), damaged(valid, CODE)],
        )
    })
}

/// The name of a test runner, and up to sixty random characters after it.
fn command_line() -> impl Strategy<Value = String> {
    let runners: Vec<&str> = RUNNERS.split('¦').collect();
    (select(runners), random_text(COMMANDS), 0..60usize).prop_map(|(runner, rest, length)| {
        let line = runner.chars().chain(rest.chars().take(length)).collect();
        Text::new(line).as_str().to_owned()
    })
}

/// The bytes of a file that holds `text` after a byte order mark.
fn encode(text: &str, is_utf16: bool) -> Vec<u8> {
    let text = format!("\u{FEFF}{text}").replace('\0', "");
    if is_utf16 {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else {
        text.into_bytes()
    }
}

proptest! {
    #![proptest_config(super::seeded())]

    // EC-FILES-7
    #[test]
    fn documents(source in markdown(), side_file in side_file()) {
        let text = Arc::new(Text::new(source));
        let grammar = Grammar::new(["EC"]);
        let read = |path| spec::read(path, Arc::clone(&text), &grammar).unwrap();
        let mut documents = DOCUMENTS.map(read);
        let text = Arc::new(Text::new(side_file));
        let beside = |path: &str| SideFile { path: path.to_owned(), text: Arc::clone(&text) };
        spec::resolve(&mut documents, &SIDE_FILES.map(beside));
        for document in &documents {
            assert_document_within(document);
        }
    }

    // EC-FILES-7
    #[test]
    fn citations(source in random_text(CITATIONS)) {
        let text = Text::new(source);
        assert_citations_within(&text, &spec::citations(text.as_str()));
        assert_citations_within(&text, &code::citations("a.py", text.as_str()));
    }

    // EC-FILES-7
    #[test]
    fn sources((path, source) in source_file()) {
        static SEARCH: LazyLock<Search> =
            LazyLock::new(|| Search::new(&["EC-A-1", "EC-1"], &["test_a".to_owned()], true));
        let text = Text::new(source);
        let outline = Outline::read(path, &text).unwrap();
        for test in &outline.tests {
            assert_within(&text, &test.span);
            for label in &test.labels {
                assert_within(&text, label);
            }
        }
        if let Some(language) = Language::of(path) {
            language.summarise(path, text.as_str());
        }
        if let Some(wanted) = SEARCH.wanted(SEARCH.leads(path, text.as_str())) {
            let facts = SEARCH.facts(path, &text, &wanted, &NO_CACHE);
            assert_eq!(facts.problem, None);
            for found in &facts.scan.mentions {
                assert_within(&text, &found.mention.span);
            }
            assert_citations_within(&text, &facts.citations);
        }
        assert_citations_within(&text, &code::citations(path, text.as_str()));
    }

    // EC-FILES-7
    #[test]
    fn commands(code in command_line()) {
        static SUITE: LazyLock<Suite> = LazyLock::new(|| Suite::new(Arc::clone(&PROJECT)));
        let snippet = Snippet { code, span: 0..0, is_offered: true };
        let command = Command::read(&snippet, DOCUMENTS[0], &PROJECT, &[]).unwrap();
        for invocation in command.iter().flat_map(|command| &command.invocations) {
            let is_a_test_run = SUITE.select(invocation).is_some();
            let is_refused = invocation.refusal(&PROJECT, &[]).is_some();
            assert!(is_a_test_run || is_refused, "{} would be executed", invocation.key());
        }
    }

    // EC-FILES-7
    #[test]
    fn locks(source in damaged(VALID_LOCK, LOCK)) {
        match Lock::parse(source.into_bytes()) {
            Err(error) => {
                let message = error.to_string();
                assert!(message.starts_with("roadmap.lock") && message.contains("help:"));
            }
            Ok(lock) => {
                let notes = "Retries are at `sync.py:9-11`, as in requests/api.py:5.";
                let text = Arc::new(Text::new(notes.to_owned()));
                let citations = spec::citations(text.as_str());
                let versions = crate::track::Versions::new(Default::default());
                let tracker = Tracker::new(&PROJECT, &lock, &versions);
                let verdicts = tracker.track("notes.md", &text, &citations, |_| true);
                assert_eq!(verdicts.iter().flatten().count(), 2);
            }
        }
    }

    // EC-FILES-7
    #[test]
    fn results_read_back_as_written(source in random_text(JUNIT)) {
        if let Ok(cases) = junit::parse(&source) {
            assert_failures_read_back(&cases);
        }
        assert_failures_read_back(&[Case::new(source.clone(), source, Outcome::Failed)]);
    }

    // EC-FIX-2
    #[test]
    fn an_edit_keeps_every_other_byte(
        before in random_text(CITATIONS),
        after in random_text(CITATIONS),
        is_utf16 in any::<bool>(),
    ) {
        let original = encode(&format!("{before}⟦8⟧{after}"), is_utf16);
        let expected = encode(&format!("{before}13{after}"), is_utf16);
        let text = Text::from_bytes(&original).unwrap();
        let start = text.as_str().find("⟦8⟧").unwrap();
        let edit = Edit { span: start..start + "⟦8⟧".len(), replacement: "13".to_owned() };
        assert_eq!(apply_edits(&original, &text, &[edit]), Some(expected));
    }
}
