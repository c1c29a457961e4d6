//! Any text gives no panic, and every span lies on character boundaries within its file.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::sample::select;

use super::inputs::*;
use crate::code::{self, Outline, Scanner};
use crate::proof::{Command, Suite, junit};
use crate::repo::{Cache, Repo, Snapshot};
use crate::spec::ids::Grammar;
use crate::spec::{self, Citation, Document, Offer, Snippet};
use crate::text::{Edit, Text, apply_edits};
use crate::track::{Lock, Tracker};

const DOCUMENTS: [&str; 8] = [
    "specs/v1.md",
    "plans/phase-plan-v1-a.md",
    "docs/adr/0001-a.md",
    "specs/001-a/spec.md",
    "specs/001-a/tasks.md",
    ".kiro/specs/a/requirements.md",
    ".planning/REQUIREMENTS.md",
    ".planning/ROADMAP.md",
];
const SOURCES: [&str; 7] = [
    "tests/test_a.py",
    "src/lib.rs",
    "a_test.go",
    "a.test.js",
    "a.test.tsx",
    "ATest.java",
    "a.sh",
];
const SOUND_LOCK: &str = include_str!("../../tests/fixtures/lock-v1");

/// A folder with a test in each language, for commands to select from.
static PROJECT: LazyLock<Arc<Snapshot>> = LazyLock::new(|| {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/project");
    let repo = Repo {
        root: folder,
        history: Err(crate::repo::NoHistory::NoGit),
        cache: Cache::open(None).into(),
    };
    Arc::new(Snapshot::work_tree(&Arc::new(repo)))
});
static NO_CACHE: LazyLock<Cache> = LazyLock::new(|| Cache::open(None));

#[track_caller]
fn assert_within<'s>(text: &Text, spans: impl IntoIterator<Item = &'s Range<usize>>) {
    for span in spans {
        assert!(
            text.as_str().get(span.clone()).is_some(),
            "{span:?} is no span of {:?}",
            text.as_str()
        );
    }
}

fn assert_citations_within(text: &Text, citations: &[Citation]) {
    for citation in citations {
        assert_within(text, [&citation.span, &citation.file.span]);
        assert!(1 <= citation.lines.start && citation.lines.start <= citation.lines.end);
        for number in citation
            .numbers
            .iter()
            .flat_map(|numbers| numbers.end.iter().chain([&numbers.start]))
        {
            assert!(
                text.as_str()[number.clone()].parse::<u32>().is_ok(),
                "{number:?} is no number"
            );
        }
    }
}

fn assert_document_within(document: &Document) {
    let text = &document.text;
    let assert_offer = |offer: &Offer| {
        assert_within(
            text,
            offer
                .snippets
                .iter()
                .chain(&offer.files)
                .map(|snippet| &snippet.span),
        );
        assert_within(text, offer.pins.iter().map(|pin| &pin.span));
    };
    for criterion in &document.criteria {
        assert_within(text, [&criterion.span, &criterion.lead]);
        assert_offer(&criterion.offer);
    }
    for phase in &document.phases {
        assert_within(
            text,
            phase
                .dependencies
                .iter()
                .map(|each| &each.span)
                .chain([&phase.heading]),
        );
        assert_within(text, phase.produces.iter().map(|gate| &gate.span));
    }
    for item in document.plan.iter().flat_map(|plan| &plan.items) {
        assert_within(
            text,
            item.ids
                .iter()
                .map(|mention| &mention.span)
                .chain([&item.span]),
        );
        assert_offer(&item.offer);
    }
    for row in &document.evidence {
        assert_within(
            text,
            row.subjects
                .iter()
                .chain(row.gaps.iter().map(|gap| &gap.span))
                .chain([&row.span]),
        );
    }
    assert_within(text, document.gates.iter().map(|gate| &gate.span));
    assert_within(text, document.arrows.iter().map(|arrow| &arrow.span));
    assert_within(text, document.faults.iter().map(|fault| &fault.span));
    assert_citations_within(text, &document.citations);
}

fn markdown() -> impl Strategy<Value = String> {
    prop_oneof![
        soup(MARKDOWN),
        damaged(
            include_str!("../../tests/fixtures/every-shape.md"),
            MARKDOWN
        )
    ]
}

proptest! {
    #![proptest_config(super::seeded())]

    // EC-FILES-7
    #[test]
    fn documents(source in markdown()) {
        let (text, grammar) = (Arc::new(Text::new(source)), Grammar::new(["EC"]));
        let read = |path| spec::read(path, Arc::clone(&text), &grammar).unwrap();
        let mut documents = DOCUMENTS.map(read);
        spec::settle(&mut documents);
        documents.iter().for_each(assert_document_within);
    }

    // EC-FILES-7
    #[test]
    fn citations(source in soup(CITATIONS)) {
        let text = Text::new(source);
        assert_citations_within(&text, &spec::citations(text.as_str()));
        assert_citations_within(&text, &code::citations("a.py", text.as_str()));
    }

    // EC-FILES-7
    #[test]
    fn sources(source in soup(CODE), path in select(&SOURCES[..])) {
        static SCANNER: LazyLock<Scanner> = LazyLock::new(|| Scanner::new(["EC-A-1", "EC-1"].into_iter()));
        let text = Text::new(source);
        let outline = Outline::read(path, &text).unwrap();
        assert_within(&text, outline.tests.iter().flat_map(|test| test.labels.iter().chain([&test.span])));
        let scan = SCANNER.scan(path, &text, &NO_CACHE).unwrap();
        assert_within(&text, scan.mentions.iter().map(|each| &each.mention.span));
        assert_citations_within(&text, &code::citations(path, text.as_str()));
    }

    // EC-FILES-7
    #[test]
    fn commands(runner in select(COMMANDS.split('¦').take(9).collect::<Vec<_>>()), rest in soup(COMMANDS), most in 0..60usize) {
        static SUITE: LazyLock<Suite> = LazyLock::new(|| Suite::new(Arc::clone(&PROJECT)));
        let code = Text::new(runner.chars().chain(rest.chars().take(most)).collect()).as_str().to_owned();
        let snippet = Snippet { code, span: 0..0, is_offered: true };
        let command = Command::read(&snippet, DOCUMENTS[0], &PROJECT.files, &[]).unwrap();
        for invocation in command.iter().flat_map(|command| &command.invocations) {
            let is_a_test_run = SUITE.select(invocation).is_some();
            assert!(is_a_test_run || invocation.refusal(&[]).is_some(), "{} would be executed", invocation.key());
        }
    }

    // EC-FILES-7
    #[test]
    fn locks(source in damaged(SOUND_LOCK, LOCK)) {
        match Lock::parse(source.into_bytes()) {
            Err(error) => assert!(error.to_string().starts_with("roadmap.lock") && error.to_string().contains("help:")),
            Ok(lock) => {
                let text = Arc::new(Text::new("Retries are at `sync.py:9-11`, as in requests/api.py:5.".to_owned()));
                let versions = crate::track::Versions::default();
                let verdicts = Tracker::new(&PROJECT, &lock, &versions).track("notes.md", &text, &spec::citations(text.as_str()), |_| true);
                assert_eq!(verdicts.iter().flatten().count(), 2);
            }
        }
    }

    // EC-FILES-7
    #[test]
    fn results_read_back_as_written(source in soup(JUNIT)) {
        for cases in [junit::parse(&source).ok(), Some(vec![junit::Case::new(source.clone(), source, junit::Outcome::Failed)])].into_iter().flatten() {
            let outcomes = |cases: &[junit::Case]| cases.iter().map(|case| case.outcome.is_bad()).collect::<Vec<_>>();
            assert_eq!(outcomes(&junit::parse(&junit::write("suite", &cases)).unwrap()), outcomes(&cases));
        }
    }

    // EC-FIX-2
    #[test]
    fn an_edit_keeps_every_other_byte(before in soup(CITATIONS), after in soup(CITATIONS), is_utf16 in any::<bool>()) {
        let save = |middle: &str| {
            let text = format!("\u{FEFF}{before}{middle}{after}").replace('\0', "");
            if is_utf16 { text.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { text.into_bytes() }
        };
        let text = Text::from_bytes(save("⟦8⟧")).unwrap();
        let start = text.as_str().find("⟦8⟧").unwrap();
        let edit = Edit { span: start..start + "⟦8⟧".len(), replacement: "13".to_owned() };
        assert_eq!(apply_edits(&save("⟦8⟧"), &text, &[edit]), Some(save("13")));
    }
}
