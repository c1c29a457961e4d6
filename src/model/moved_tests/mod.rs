//! Proofs that name a test which has been moved or renamed since.

mod rewrite;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::links::{names_a_missing_test, tests_referred_to};
use super::{Criterion, DocSpan, Model, Offered, SymbolState};
use crate::code::Language;
use crate::proof::{FoundTest, Selection, Suite};
use crate::repo::{Commit, History, Memo, ObjectId, Snapshot, Step, paths};
use crate::spec::Snippet;
use crate::text::{Edit, pattern};
use crate::track::definitions::Body;

/// How many changes to each named file are searched for the last version in which a proof held.
const MOST_CHANGES: usize = 12;
/// A command that selected more tests than this names none in particular.
const MOST_TESTS: usize = 300;

/// A proof that held at some commit, and where its tests are today.
pub struct MovedProof<'m> {
    pub criterion: Criterion<'m>,
    pub spot: DocSpan,
    pub kind: ProofKind,
    pub held_in: ObjectId,
    /// There is at least one.
    pub moves: Vec<Move>,
    /// The edit after which it names those same tests, if there is one.
    pub edit: Option<Edit>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProofKind {
    Command,
    Symbol,
    Name,
}

/// What a proof says, in a form that can be tried on any version of the repository.
#[derive(Clone, Copy)]
enum Naming<'m> {
    Command(&'m Offered),
    /// `path::symbol`
    Symbol(&'m str),
    Name(&'m Snippet),
}

struct Search<'m> {
    model: &'m Model,
    history: &'m History,
    tip: &'m Commit,
    suites: Memo<ObjectId, Option<Arc<Suite>>>,
}

impl Model {
    /// The broken proofs of done criteria whose tests can be followed, each place once.
    pub fn moved_proofs(&self) -> Vec<MovedProof<'_>> {
        let (Some(history), Some(tip)) = (self.snapshot.history(), self.snapshot.tip()) else {
            return Vec::new();
        };
        let mut broken = Vec::new();
        for criterion in self.criteria() {
            let is_checked = criterion.document().counts() && criterion.waiver().is_none();
            if criterion.is_read() && criterion.is_done() && is_checked {
                add_broken(criterion, &mut broken);
            }
        }
        broken.sort_by_key(|(_, spot, _)| (spot.doc, spot.span.start));
        broken.dedup_by_key(|(_, spot, _)| (spot.doc, spot.span.start));
        let search = Search {
            model: self,
            history,
            tip,
            suites: Memo::default(),
        };
        broken
            .into_par_iter()
            .filter_map(|(criterion, spot, naming)| search.follow(criterion, spot, naming))
            .collect()
    }
}

fn add_broken<'m>(
    criterion: Criterion<'m>,
    broken: &mut Vec<(Criterion<'m>, DocSpan, Naming<'m>)>,
) {
    let evidence = criterion.evidence();
    for offered in &evidence.commands {
        let has_lost_some = |selection: &Selection| match selection {
            Selection::Empty(_) => true,
            Selection::Tests { idle, .. } => !idle.is_empty(),
            Selection::Everything | Selection::Unknown(_) => false,
        };
        if offered.test_runs().any(has_lost_some) {
            broken.push((criterion, offered.spot.clone(), Naming::Command(offered)));
        }
    }
    for symbol_ref in &evidence.symbol_refs {
        if let SymbolState::Missing { .. } = symbol_ref.state {
            let naming = Naming::Symbol(&symbol_ref.name);
            broken.push((criterion, symbol_ref.spot.clone(), naming));
        }
    }
    for snippet in &criterion.written().offer.snippets {
        if snippet.is_offered && names_a_missing_test(&criterion.model.code, snippet) {
            let spot = DocSpan::new(criterion.document().index, &snippet.span);
            broken.push((criterion, spot, Naming::Name(snippet)));
        }
    }
}

impl<'m> Search<'m> {
    fn follow(
        &self,
        criterion: Criterion<'m>,
        spot: DocSpan,
        naming: Naming<'m>,
    ) -> Option<MovedProof<'m>> {
        let document = self.model.document(spot.doc);
        let written = &document.text().as_str()[spot.span.clone()];
        let today = &self.model.code.suite;
        for commit in self.commits_to_try(document.path(), written) {
            let Some(then) = self.suite_at(commit) else {
                continue;
            };
            let Some(tests) = tests_named(&then, today, naming) else {
                continue;
            };
            let lost: Vec<&FoundTest> = tests.iter().filter(|it| !is_in(today, it)).collect();
            if lost.is_empty() || tests.len() > MOST_TESTS {
                return None;
            }
            let moves = successors(&then, today, &lost);
            if moves.is_empty() {
                return None;
            }
            let mut edit = None;
            // A proof that has also lost a test for good is for its author to rewrite.
            if moves.len() == lost.len()
                && let Some(replacement) = rewrite::respell(written, &moves)
                && rewrite::holds(self.model, document, naming, &replacement, &moves, &then)
            {
                let span = spot.span.clone();
                edit = Some(Edit { span, replacement });
            }
            return Some(MovedProof {
                criterion,
                spot,
                kind: naming.kind(),
                held_in: commit.id,
                moves,
                edit,
            });
        }
        None
    }

    /// The moments at which the proof may last have held, the newest first.
    fn commits_to_try(&self, doc: &str, written: &str) -> Vec<&'m Commit> {
        let with_proof = self.history.commits_with(self.tip, doc, written);
        let oldest = with_proof.last().copied().unwrap_or(self.tip);
        let mut commits = vec![self.tip];
        commits.extend(with_proof.first());
        commits.push(oldest);

        let words = pattern!(r"[\w./-]+\.\w+").find_iter(written);
        let names: Vec<&str> = words.map(|word| paths::name(word.as_str())).collect();
        let mut edits = Vec::new();
        for &name in &names {
            let edits_it = |commit: &&Commit| {
                let changes = self.history.changes(Step { commit, parent: 0 });
                let mut changes = changes.unwrap_or_default().iter();
                changes.any(|it| it.old.is_some() && paths::name(&it.path) == name)
            };
            let changers = self.history.changers_of_name(self.tip, name);
            let recent = changers.take_while(|commit| commit.committed >= oldest.committed);
            edits.extend(recent.filter(edits_it).take(MOST_CHANGES));
        }
        edits.sort_by_key(|commit| std::cmp::Reverse(commit.committed));
        let mut seen = FxHashSet::default();
        edits.retain(|commit| seen.insert(commit.id));
        for commit in edits.into_iter().take(MOST_CHANGES) {
            commits.extend(self.history.parent(commit, 0).ok().flatten());
        }
        commits.sort_by_key(|commit| std::cmp::Reverse(commit.committed));
        commits.dedup_by_key(|commit| commit.id);
        commits
    }

    fn suite_at(&self, commit: &Commit) -> Option<Arc<Suite>> {
        self.suites.get(commit.id, || {
            let snapshot = Snapshot::at(&self.model.snapshot.repo, commit).ok()?;
            Some(Arc::new(Suite::new(Arc::new(snapshot))))
        })
    }
}

impl Naming<'_> {
    fn kind(self) -> ProofKind {
        match self {
            Self::Command(_) => ProofKind::Command,
            Self::Symbol(_) => ProofKind::Symbol,
            Self::Name(_) => ProofKind::Name,
        }
    }
}

/// The tests that a proof named in an earlier version, if all of it held there.
fn tests_named(then: &Suite, today: &Suite, naming: Naming) -> Option<Vec<FoundTest>> {
    let tests = match naming {
        Naming::Command(offered) => rewrite::selected(then, &offered.command)?,
        Naming::Symbol(symbol_ref) => {
            let (path, symbol) = symbol_ref.split_once("::")?;
            tests_referred_to(then, path, symbol)
        }
        Naming::Name(snippet) => {
            let mut tests = tests_in_changed_files(then, today, &snippet.code);
            tests.retain(|found| found.test.own_name() == snippet.code);
            if tests.len() > 1 {
                return None;
            }
            tests
        }
    };
    if tests.is_empty() { None } else { Some(tests) }
}

fn is_in(suite: &Suite, found: &FoundTest) -> bool {
    if !suite.snapshot.files.contains(&found.path) {
        return false;
    }
    let outline = suite.outline(&found.path);
    outline.tests.iter().any(|it| it.names == found.test.names)
}

pub struct Move {
    pub old: FoundTest,
    pub new: FoundTest,
}

/// A move for each lost test that has exactly one successor among the tests that are new.
fn successors(then: &Suite, today: &Suite, lost: &[&FoundTest]) -> Vec<Move> {
    let family = Language::of(&lost[0].path).map(Language::family);
    let mut newcomers = Vec::new();
    for found in tests_in_changed_files(today, then, "") {
        if Language::of(&found.path).map(Language::family) == family && !is_in(then, &found) {
            newcomers.push((body(today, &found), found));
        }
    }
    let mut moves = Vec::new();
    for &old in lost {
        let old_body = body(then, old);
        let mut namesakes = Vec::new();
        let mut renamed = Vec::new();
        for (new_body, new) in &newcomers {
            if !old_body.may_have_become(new_body) {
                continue;
            }
            if new.test.own_name() == old.test.own_name() {
                namesakes.push(new);
            } else if old_body.is_distinctive() || new.path == old.path {
                renamed.push(new);
            }
        }
        if let ([new], _) | ([], [new]) = (&namesakes[..], &renamed[..]) {
            moves.push(Move {
                old: old.clone(),
                new: (*new).clone(),
            });
        }
    }
    moves
}

/// The tests of `suite` in the files that hold `word` and are not the same in `other`.
fn tests_in_changed_files(suite: &Suite, other: &Suite, word: &str) -> Vec<FoundTest> {
    let mut tests = Vec::new();
    for path in suite.snapshot.files.all() {
        let Some(language) = Language::of(path) else {
            continue;
        };
        if !language.finds_tests_by_content() && !language.may_hold_tests(path, "") {
            continue;
        }
        let is_same = match (suite.snapshot.blob(path), other.snapshot.blob(path)) {
            (Some(blob), _) => other.snapshot.holds(path, blob),
            (None, Some(blob)) => suite.snapshot.holds(path, blob),
            (None, None) => false,
        };
        if is_same {
            continue;
        }
        if let Ok(text) = suite.snapshot.text(path)
            && text.as_str().contains(word)
            && language.may_hold_tests(path, text.as_str())
        {
            for test in &suite.outline(path).tests {
                tests.push(FoundTest {
                    path: path.clone(),
                    test: test.clone(),
                });
            }
        }
    }
    tests
}

fn body(suite: &Suite, found: &FoundTest) -> Body {
    let text = suite.snapshot.text(&found.path).unwrap_or_default();
    Body::new(&text, &found.test.span, &found.test.names)
}
