//! A bare number such as `AC-1` is in many plans, and not all of those are in the repository. It
//! needs a second tie to the document that declares it: a name, shared words, or history.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::past::Past;
use crate::code::{CodeMention, Site};
use crate::model::links::Inputs;
use crate::model::links::owners::group_names;
use crate::model::{CriterionId, DocId};
use crate::repo::{Memo, Missing, ObjectId};
use crate::spec::ids;
use crate::text::words::{is_one_of, stem};
use crate::text::{Text, pattern};

/// How many words a test must share with a criterion for that to be a tie.
const SHARED_WORDS: usize = 2;

pub struct BareIds<'a> {
    inputs: &'a Inputs<'a>,
    past: &'a Past<'a>,
    /// The last commit without each document.
    before: Memo<DocId, Option<ObjectId>>,
    texts: Memo<(ObjectId, String), Option<Arc<Text>>>,
}

impl<'a> BareIds<'a> {
    pub fn new(inputs: &'a Inputs<'a>, past: &'a Past<'a>) -> Self {
        Self {
            inputs,
            past,
            before: Memo::default(),
            texts: Memo::default(),
        }
    }

    /// Whether a test had the number before the document existed, and nothing else ties the two.
    pub fn is_coincidence(&self, path: &str, found: &CodeMention, criterion: CriterionId) -> bool {
        let catalog = &self.inputs.structure.catalog;
        let doc = catalog.criteria[criterion].doc;
        let id = &found.mention.id;
        let Site::Tests(tests) = &found.site else {
            return false;
        };
        let prefix = ids::prefix_of(id);
        let is_bare =
            ids::alias_of(id).is_none() && (ids::is_usual_prefix(prefix) || prefix == "EC");
        let mut groups = found.qualifiers.iter();
        if !is_bare || groups.any(|it| group_names(catalog, it, doc)) {
            return false;
        }
        let Some(commit) = self
            .before
            .get(doc, || self.commit_before(catalog.path(doc)))
        else {
            return false;
        };
        let old = self
            .texts
            .get((commit, path.to_owned()), || self.text_at(commit, path));
        let (Some(old), Ok(text)) = (old, self.inputs.code.snapshot().text(path)) else {
            return false;
        };
        let line = text.line(found.line).trim();
        if !old.as_str().lines().any(|it| it.trim() == line) {
            return false;
        }
        let mut said = stems(line);
        for name in tests.iter().flat_map(|test| &test.names) {
            said.extend(stems(name));
        }
        let claimed = stems(&catalog.written(criterion).text);
        // The criterion may have stood in another document at that commit.
        let has_moved = || matches!(self.past.heir(commit, id, &[criterion]), Ok(Some(_)));
        said.intersection(&claimed).count() < SHARED_WORDS && !has_moved()
    }

    fn commit_before(&self, path: &str) -> Option<ObjectId> {
        let snapshot = self.inputs.code.snapshot();
        let (history, tip) = (snapshot.history()?, snapshot.tip()?);
        if history.file(tip, path).ok()?.is_none() {
            return Some(tip.id);
        }
        let search = || {
            let (first, _) = history.versions(tip, path).last().ok_or(Missing)?;
            Ok::<_, Missing>(history.parent(first, 0)?.map(|parent| parent.id))
        };
        // Where a shallow clone ends, the document did not begin.
        if history.is_shallow() {
            return None;
        }
        let cache = &snapshot.repo.cache;
        cache.get(("commit before", tip.id, path), search).ok()?
    }

    fn text_at(&self, commit: ObjectId, path: &str) -> Option<Arc<Text>> {
        let history = self.inputs.code.snapshot().history()?;
        history
            .text_in(history.commit(commit).ok()?, path)
            .map(Arc::new)
    }
}

/// The stem of each word of four letters or more that says something.
fn stems(text: &str) -> BTreeSet<String> {
    let mut stems = BTreeSet::new();
    for word in pattern!(r"\p{L}\p{Ll}{3,}").find_iter(text) {
        let word = word.as_str().to_lowercase();
        if !is_one_of(
            &word,
            "test that this with when then given from must shall should have",
        ) {
            stems.insert(stem(&word));
        }
    }
    stems
}
