//! Which earlier version of a file the names in a document point to.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::follow::Spot;
use super::names::{self, Fit};
use super::{Moment, Tracker, Version};
use crate::repo::{Commit, Missing, Step, paths};
use crate::spec::Citation;
use crate::text::words::is_one_of;

/// How many earlier versions of a file a name may point to.
const EARLIER_VERSIONS: usize = 5;
/// How many of the citations that came with one are asked which version they meant.
const MOST_COMPANIONS: usize = 40;

/// A version of a file, and a commit that has it.
type Seen<'a> = (&'a Commit, Arc<Version>);

impl<'a> Tracker<'a> {
    /// The last few versions of a file before a moment, newest first.
    fn versions_before(&self, moment: Moment<'a>, path: &str) -> Result<Vec<Seen<'a>>, Missing> {
        let history = self.history()?;
        let Some(parent) = self.before(moment)? else {
            return Ok(Vec::new());
        };
        let mut versions = Vec::new();
        if history.file(parent, path)?.is_some() {
            for (commit, change) in history.changes_to(parent, path).take(EARLIER_VERSIONS) {
                let commit = if versions.is_empty() { parent } else { commit };
                versions.extend(
                    change
                        .new
                        .map(|blob| self.blob(blob))
                        .transpose()?
                        .map(|version| (commit, version)),
                );
            }
        }
        Ok(versions)
    }

    /// An earlier version in which the name, or code quoted nearby, is on exactly the cited lines.
    pub(super) fn version_by_name(
        &self,
        moment: Moment<'a>,
        own: &Spot,
        name: Option<&String>,
        hints: &[String],
        fit: Fit,
    ) -> Result<Option<Seen<'a>>, Missing> {
        if name.is_none() && hints.is_empty() {
            return Ok(None);
        }
        let line = own.lines.start.min(own.version.length());
        let hints_fit_its_own = hints
            .iter()
            .any(|hint| names::is_on(&own.version, &own.lines, hint));
        let is_enclosed = |hint: &String| names::encloses(&own.version, line, hint);
        let mut best: Option<(u8, Seen)> = None;
        for (age, (commit, version)) in self
            .versions_before(moment, &own.path)?
            .into_iter()
            .enumerate()
        {
            if version.length() < own.lines.end {
                continue;
            }
            let first_line = version.line(own.lines.start);
            let by_name = name.map(|name| {
                (
                    names::fit(&version, &own.lines, name),
                    names::defines(first_line, name),
                )
            });
            // Further back, chance puts some definition on any line, so nothing may speak for the commit's own.
            let is_hinted = |hint: &String| {
                names::is_on(&version, &own.lines, hint)
                    && if age == 0 {
                        !is_enclosed(hint)
                    } else {
                        names::defines(first_line, hint) && !hints.iter().any(is_enclosed)
                    }
            };
            let rank = match by_name {
                Some((Fit::OnFirstLine, true)) => 3,
                Some((Fit::OnFirstLine, false)) if fit < Fit::Within => 2,
                Some((Fit::Within, _)) if fit < Fit::Within => 1,
                _ if fit < Fit::Around && !hints_fit_its_own && hints.iter().any(is_hinted) => 1,
                _ => continue,
            };
            if best.as_ref().is_none_or(|(best_rank, _)| rank > *best_rank) {
                best = Some((rank, (commit, version)));
            }
        }
        Ok(best.map(|(_, seen)| seen))
    }

    /// For a citation with no name of its own: the earlier version that most of its companions' names fit, or
    /// else the last one if its lines there suit the sentence and those of its own version do not.
    pub(super) fn older_version(
        &self,
        moment: Moment<'a>,
        own: &Spot,
        citation: &Citation,
        companions: &[Citation],
    ) -> Result<Option<Seen<'a>>, Missing> {
        // The commit's own version is in doubt only if the commit changed that file, or was replayed.
        let is_edited_with_it = match moment {
            Moment::Commit(commit) => self
                .history()?
                .change_to(Step { commit, parent: 0 }, &own.path)?
                .is_some(),
            Moment::Now => self
                .snapshot
                .tip()
                .is_some_and(|tip| self.snapshot.differs_from(tip, &own.path)),
        };
        if !is_edited_with_it
            && !matches!(moment, Moment::Commit(commit) if commit.committed != commit.authored)
        {
            return Ok(None);
        }
        let of_this_file =
            |citation: &&Citation| paths::name(&citation.file.path) == paths::name(&own.path);
        let companions: Vec<&Citation> = companions
            .iter()
            .filter(of_this_file)
            .take(MOST_COMPANIONS)
            .collect();
        let support = |version: &Version| {
            let fits = |citation: &&&Citation| {
                citation
                    .name
                    .iter()
                    .chain(&citation.hints)
                    .any(|name| names::is_on(version, &citation.lines.indices(), name))
            };
            companions.iter().filter(fits).count()
        };
        let own_support = support(&own.version);
        let has_words = |version: &Version| {
            version
                .line(own.lines.start)
                .contains(char::is_alphanumeric)
        };
        let echoes =
            |version: &Version| shared_words(&citation.context, version.slice(own.lines.clone()));
        let is_unsuited = is_edited_with_it
            && own.lines.start < own.version.length()
            && echoes(&own.version) <= 1;
        if own_support == companions.len() && !is_unsuited {
            return Ok(None);
        }
        let versions = self.versions_before(moment, &own.path)?;
        let favourite = versions
            .iter()
            .rev()
            .max_by_key(|(_, version)| support(version))
            .filter(|(_, version)| support(version) > own_support);
        let suits_better = |(_, version): &&Seen| {
            (own.lines.len() == 1 && !has_words(&own.version))
                || (echoes(version) >= echoes(&own.version) + 2 && support(version) >= own_support)
        };
        let last = versions
            .first()
            .filter(|_| is_unsuited)
            .filter(suits_better);
        Ok(favourite
            .or(last)
            .filter(|(_, version)| has_words(version))
            .cloned())
    }
}

/// How many of a sentence's longer words are in some code, as names or as parts of them.
fn shared_words(sentence: &str, code: &str) -> usize {
    let code = code.to_lowercase();
    let words: BTreeSet<&str> = sentence
        .split([' ', '_'])
        .filter(|word| word.len() >= 4)
        .collect();
    words
        .into_iter()
        .filter(|word| {
            !is_one_of(word, "this that with from when then into self line lines")
                && code.contains(word)
        })
        .count()
}
