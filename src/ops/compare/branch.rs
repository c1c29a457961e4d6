//! What a branch ticked, gave a test and broke.
//!
//! Nothing was run at the older revision, so both sides are compared without results. Results only
//! add to what is said of a criterion that the branch changed.

use super::diff;
use crate::model::standing::{Standing, standing};
use crate::model::{Criterion, LinkedTest, Model, Proof, pairing};
use crate::spec::Claim;
use crate::text::words::list;

/// How many lost tests are named for one criterion.
const MOST_TESTS_NAMED: usize = 3;

/// The three analyses that a comparison needs.
#[derive(Clone, Copy)]
pub struct Sides<'m> {
    /// The revision that the branch left, with the configuration that it had.
    pub base: &'m Model,
    /// Today's files without results.
    pub unrun: &'m Model,
    /// Today's files with the results, if there are any. Its criteria are those of `unrun`.
    pub current: &'m Model,
}

/// Each criterion is of the current model, except those that were removed.
#[derive(Default)]
pub struct Changes<'m> {
    pub broke: Vec<Broken<'m>>,
    pub ticked: Vec<Criterion<'m>>,
    /// They had no sound test and have one, or the branch gave them a command that passed.
    pub proved: Vec<Criterion<'m>>,
    /// They had a sound test, and have more now.
    pub more_tests: Vec<Criterion<'m>>,
    pub added: Vec<Criterion<'m>>,
    pub reworded: Vec<Criterion<'m>>,
    pub dropped: Vec<Criterion<'m>>,
    pub removed: Vec<Criterion<'m>>,
}

pub struct Broken<'m> {
    pub criterion: Criterion<'m>,
    pub was_met: bool,
    /// There is at least one.
    pub losses: Vec<Loss<'m>>,
}

pub enum Loss<'m> {
    Tick,
    /// A test that was sound, and is now skipped or cannot fail.
    WeakenedTest(&'m LinkedTest),
    /// Sound tests of the older revision that were deleted, or are no longer linked.
    Tests(Vec<&'m LinkedTest>),
    /// Its proof no longer holds, for this reason.
    Proof(String),
    OpenStep,
    /// A criterion that it rests on is no longer met.
    Base,
}

impl Loss<'_> {
    pub fn cause(&self) -> String {
        match self {
            Self::Tick => "its tick was taken back".to_owned(),
            Self::WeakenedTest(linked) => {
                let weakness = linked.weakness().unwrap_or_default();
                format!("{} {weakness}", linked.test.name())
            }
            Self::Tests(gone) => {
                let names = list(gone.iter().map(|it| it.test.name()), MOST_TESTS_NAMED);
                let verb = if gone.len() == 1 { "was" } else { "were" };
                format!("{names} {verb} removed or unlinked")
            }
            Self::Proof(reason) => reason.clone(),
            Self::OpenStep => "a step beneath it is open".to_owned(),
            Self::Base => "a criterion that it rests on is no longer met".to_owned(),
        }
    }
}

pub struct Pairs<'m> {
    /// Each of today's criteria without results, after what it was in the base.
    pub kept: Vec<(Option<Criterion<'m>>, Criterion<'m>)>,
    pub removed: Vec<Criterion<'m>>,
}

pub fn pair(sides: Sides<'_>) -> Pairs<'_> {
    let mut before: Vec<Option<Criterion>> = sides.base.criteria().map(Some).collect();
    let partners = pairing::partners(
        sides.base.written_documents(),
        sides.unrun.written_documents(),
    );
    let mut kept = Vec::new();
    for (is, partner) in sides.unrun.criteria().zip(partners) {
        kept.push((partner.and_then(|partner| before[partner].take()), is));
    }
    let removed = before.into_iter().flatten().collect();
    Pairs { kept, removed }
}

pub fn compare(sides: Sides<'_>) -> Changes<'_> {
    let Pairs { kept, mut removed } = pair(sides);
    removed.retain(|was| was.document().is_asked_about());
    let mut changes = Changes {
        removed,
        ..Changes::default()
    };
    for (was, is) in kept {
        if is.document().is_asked_about() {
            let current = sides.current.criterion(is.index);
            changes.note_wording(was, current);
            changes.note_progress(was, is, current);
        }
    }
    changes
}

impl<'m> Changes<'m> {
    fn note_wording(&mut self, was: Option<Criterion>, is: Criterion<'m>) {
        let Some(was) = was else {
            self.added.push(is);
            return;
        };
        match (was.claim(), is.claim()) {
            (Claim::Dropped, Claim::Dropped) => {}
            (_, Claim::Dropped) => self.dropped.push(is),
            (Claim::Dropped, _) => self.added.push(is),
            _ if diff::is_reworded(was.written(), is.written()) => self.reworded.push(is),
            _ => {}
        }
    }

    fn note_progress(
        &mut self,
        was: Option<Criterion<'m>>,
        is: Criterion<'m>,
        current: Criterion<'m>,
    ) {
        // A branch may tick the last criteria of a document and close it.
        let counted = was.is_some_and(|was| was.document().counts());
        if is.claim() == Claim::Dropped || !(counted || is.document().counts()) {
            return;
        }
        if is.is_done() && !was.is_some_and(Criterion::is_done) {
            self.ticked.push(current);
        }
        if let Some(was) = was
            && is.document().counts()
        {
            let losses = losses(was, is);
            if !losses.is_empty() {
                self.broke.push(Broken {
                    criterion: current,
                    was_met: standing(was) == Standing::Met,
                    losses,
                });
                return;
            }
        }
        if let Some(was) = was
            && has_test(was)
        {
            if is.evidence().sound_tests().count() > was.evidence().sound_tests().count() {
                self.more_tests.push(current);
            }
        } else if has_test(is) || passed_new_command(was, current) {
            self.proved.push(current);
        }
    }
}

fn has_test(criterion: Criterion) -> bool {
    criterion.proof() >= Proof::Linked
}

/// A command that was there before might have passed before too.
fn passed_new_command(was: Option<Criterion>, current: Criterion) -> bool {
    if current.proof() < Proof::Passing {
        return false;
    }
    let Some(was) = was else {
        return true;
    };
    current.evidence().commands.iter().any(|new| {
        let mut earlier = was.evidence().commands.iter();
        !earlier.any(|old| old.command.text == new.command.text)
    })
}

pub fn losses<'m>(was: Criterion<'m>, is: Criterion<'m>) -> Vec<Loss<'m>> {
    let mut losses = lost_tests(was, is);
    // A tick alone turns a name that is not written yet into a broken proof, and breaks nothing.
    let was_just_ticked = is.is_done() && !was.is_done() && is.proof() == Proof::Broken;
    if losses.is_empty() && has_test(was) && !has_test(is) && !was_just_ticked {
        losses.push(Loss::Proof(is.reason()));
    }
    if was.is_done() && !is.is_done() {
        losses.insert(0, Loss::Tick);
    }
    if losses.is_empty() && standing(was) == Standing::Met {
        if is.has_open_step() {
            losses.push(Loss::OpenStep);
        } else if !is.is_proven() {
            losses.push(Loss::Base);
        } else if !is.is_claimed() {
            losses.push(Loss::Tick);
        }
    }
    losses
}

/// A test that moved to another file is not lost, and nor is one that another took the place of.
fn lost_tests<'m>(was: Criterion<'m>, is: Criterion<'m>) -> Vec<Loss<'m>> {
    let mut losses = Vec::new();
    let mut unmatched: Vec<&LinkedTest> = is.evidence().sound_tests().collect();
    let mut missing = Vec::new();
    for old in was.evidence().sound_tests() {
        let is_same = |new: &LinkedTest| new.path == old.path && new.test.names == old.test.names;
        if let Some(place) = unmatched.iter().position(|new| is_same(new)) {
            unmatched.remove(place);
        } else if let Some(weak) = is.evidence().tests.iter().find(|new| is_same(new))
            && weak.weakness().is_some()
        {
            losses.push(Loss::WeakenedTest(weak));
        } else {
            missing.push(old);
        }
    }
    if missing.len() > unmatched.len() {
        missing.retain(|old| {
            let moved = unmatched
                .iter()
                .position(|new| new.test.names == old.test.names);
            moved.map(|place| unmatched.remove(place)).is_none()
        });
        losses.push(Loss::Tests(missing));
    }
    losses
}
