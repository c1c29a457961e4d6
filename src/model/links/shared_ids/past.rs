//! What the documents declared at an earlier commit.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::model::links::Inputs;
use crate::model::pairing::{PastCriterion, past_criteria};
use crate::model::structure::{Catalog, read_documents};
use crate::model::wording::claim_words;
use crate::model::{CriterionId, Request};
use crate::repo::{History, Memo, Missing, ObjectId, Snapshot};
use crate::spec::ids::Grammar;

type Criteria = Arc<[PastCriterion]>;
/// The IDs that exactly one document declared at some commit.
type SoleDeclarations = BTreeMap<String, Declaration>;

/// How alike two wordings must be to count as one criterion, from 0 to 1.
const SAME_CRITERION_SIMILARITY: f64 = 0.6;

pub struct Past<'a> {
    snapshot: &'a Snapshot,
    config: &'a Config,
    catalog: &'a Catalog,
    grammar: Grammar,
    /// The criteria in each version of a document.
    criteria: Memo<(String, ObjectId), Result<Criteria, Missing>>,
    declarations: Memo<ObjectId, Result<Arc<SoleDeclarations>, Missing>>,
}

#[derive(Serialize, Deserialize)]
pub struct Declaration {
    path: String,
    text: String,
}

impl<'a> Past<'a> {
    pub fn new(inputs: &'a Inputs) -> Self {
        Self {
            snapshot: inputs.code.snapshot(),
            config: inputs.config,
            catalog: &inputs.structure.catalog,
            grammar: Grammar::configured(inputs.config),
            declarations: Memo::default(),
            criteria: Memo::default(),
        }
    }

    fn history(&self) -> Result<&'a History, Missing> {
        self.snapshot.history().ok_or(Missing)
    }

    /// Whether a criterion's document had its ID at a commit.
    pub fn declared(&self, commit: ObjectId, criterion: CriterionId) -> Result<bool, Missing> {
        let (path, id) = (self.path_of(criterion), &self.catalog.written(criterion).id);
        let history = self.history()?;
        let cache = &self.snapshot.repo.cache;
        let blob: Option<ObjectId> = cache.get(("document at", commit, path), || {
            history.file(history.commit(commit)?, path)
        })?;
        let Some(blob) = blob else {
            return Ok(false);
        };
        let criteria = self.criteria.get((path.to_owned(), blob), || {
            past_criteria(self.snapshot, &self.grammar, path, blob).map(Arc::from)
        })?;
        Ok(id.is_some() && criteria.iter().any(|it| it.id == *id))
    }

    /// This reads every document of the commit, since one may have been renamed or deleted since.
    fn sole_declarations(&self, commit: ObjectId) -> Result<SoleDeclarations, Missing> {
        let repo = &self.snapshot.repo;
        repo.cache.get((commit, self.config.text.as_str()), || {
            let then = Snapshot::at(repo, self.history()?.commit(commit)?).map_err(|_| Missing)?;
            let (documents, unread) = read_documents(&then, self.config, &Request::default());

            if !unread.is_empty() {
                return Err(Missing);
            }
            let mut sole = SoleDeclarations::new();
            let mut shared = Vec::new();
            for document in &documents {
                for criterion in &document.criteria {
                    let Some(id) = &criterion.id else { continue };
                    let declaration = Declaration {
                        path: document.path.clone(),
                        text: criterion.text.clone(),
                    };
                    if sole.insert(id.clone(), declaration).is_some() {
                        shared.push(id);
                    }
                }
            }
            for id in shared {
                sole.remove(id);
            }
            Ok(sole)
        })
    }

    /// The first call for a commit reads documents in parallel, so no parallel loop may make it.
    pub fn declarations_at(&self, commit: ObjectId) -> Result<Arc<SoleDeclarations>, Missing> {
        let read = || self.sole_declarations(commit).map(Arc::new);
        self.declarations.get(commit, read)
    }

    /// Which of `candidates` the only declaration of an ID at a commit became, and the path that
    /// it had then. The path alone does not tell: a roadmap may have been moved away to make room
    /// for the next. It asks for [`Self::declarations_at`].
    pub fn heir(
        &self,
        commit: ObjectId,
        id: &str,
        candidates: &[CriterionId],
    ) -> Result<Option<(CriterionId, String)>, Missing> {
        let declarations = self.declarations_at(commit)?;
        let Some(then) = declarations.get(id) else {
            return Ok(None);
        };
        let old_words = claim_words(&then.text).join(" ");
        let mut alike = Vec::new();
        for &criterion in candidates {
            let words = claim_words(&self.catalog.written(criterion).text).join(" ");
            alike.push((criterion, strsim::sorensen_dice(&words, &old_words)));
        }
        let best = alike
            .iter()
            .map(|(_, it)| *it)
            .fold(SAME_CRITERION_SIMILARITY, f64::max);
        alike.retain(|(_, similarity)| *similarity >= best);
        if alike.len() > 1 {
            alike.retain(|(criterion, _)| self.path_of(*criterion) == then.path);
        }
        Ok(alike.first().map(|(it, _)| (*it, then.path.clone())))
    }

    fn path_of(&self, criterion: CriterionId) -> &'a str {
        self.catalog.path(self.catalog.criteria[criterion].doc)
    }
}
