//! The documents of a past commit that have since been edited or deleted.
//!
//! They are worked out from those of a later commit and the changes in between, which the search for
//! origins has read already. So a commit costs what it changed, however large its tree.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::config::Scope;
use crate::repo::{Commit, History, Memo, Missing, ObjectId, Snapshot, Step, lock, paths};

/// On the way to a commit, the answer is also kept at every so many others.
const STEPS_BETWEEN_KEPT: usize = 64;

/// Each with its blob in that commit, by its path.
pub type Docs = Arc<BTreeMap<Arc<str>, ObjectId>>;

/// It serves one snapshot.
#[derive(Default)]
pub struct OutdatedDocs {
    at_tips: Memo<ObjectId, Result<Docs, Missing>>,
    at_ancestors: Mutex<FxHashMap<ObjectId, Docs>>,
}

impl OutdatedDocs {
    pub fn at(&self, snapshot: &Snapshot, commit: &Commit) -> Result<Docs, Missing> {
        let history = snapshot.history().ok_or(Missing)?;
        let mut tips = snapshot.parents(None)?.into_iter();
        let with_trail = |tip| Some((tip, history.trail(commit, tip)?));
        let (tip, mut trail) = tips.find_map(with_trail).ok_or(Missing)?;

        // Each step comes with the commit that it starts from.
        let mut steps = Vec::new();
        let mut reached = commit.id;
        let mut docs = loop {
            if let Some(known) = lock(&self.at_ancestors).get(&reached) {
                break Arc::clone(known);
            }
            let Some(step) = trail.next() else {
                break self
                    .at_tips
                    .get(tip.id, || at_tip(snapshot, history, tip))?;
            };
            steps.push((reached, step));
            reached = step.commit.id;
        };
        for (distance, (parent, step)) in steps.into_iter().enumerate().rev() {
            undo(snapshot, history, step, &mut docs)?;
            if distance % STEPS_BETWEEN_KEPT == 0 {
                lock(&self.at_ancestors).insert(parent, Arc::clone(&docs));
            }
        }
        Ok(docs)
    }
}

/// A changelog only grows, so today's has all that its many large versions had.
fn may_hold_originals(path: &str) -> bool {
    Scope::is_markdown(path) && paths::stem(path) != "CHANGELOG"
}

fn at_tip(snapshot: &Snapshot, history: &History, tip: &Commit) -> Result<Docs, Missing> {
    let mut docs = BTreeMap::new();
    for (path, blob) in history.files(tip, None)? {
        if may_hold_originals(&path) && !snapshot.holds(&path, blob) {
            docs.insert(path.into(), blob);
        }
    }
    Ok(Arc::new(docs))
}

/// Turns the outdated documents of a step's commit into those of its parent.
fn undo(
    snapshot: &Snapshot,
    history: &History,
    step: Step,
    docs: &mut Docs,
) -> Result<(), Missing> {
    for change in history.changes(step)? {
        let path = change.path.as_str();
        if !may_hold_originals(path) {
            continue;
        }
        if let Some(blob) = change.old.filter(|&blob| !snapshot.holds(path, blob)) {
            Arc::make_mut(docs).insert(path.into(), blob);
        } else if docs.contains_key(path) {
            Arc::make_mut(docs).remove(path);
        }
    }
    Ok(())
}
