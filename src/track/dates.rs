//! What a commit's two dates say: a rebase keeps the author date, and so shows what came in under it.

use super::follow::Spot;
use super::{Moment, Tracker};
use crate::repo::{Commit, Missing};

/// The longest gap, in seconds, between two commits of one rebase.
const SAME_REBASE: i64 = 120;

impl<'a> Tracker<'a> {
    /// If commits made after `commit` was authored shifted these lines, the commit they were probably
    /// written against, and the place that is meant in it.
    pub(super) fn before_rebase(
        &self,
        commit: &'a Commit,
        own: &Spot,
    ) -> Result<Option<(&'a Commit, Spot)>, Missing> {
        if commit.committed <= commit.authored {
            return Ok(None);
        }
        let history = self.history()?;
        let (mut replayed, mut onto) = (commit, history.parent(commit, 0)?);
        // The branch's own commits were replayed with it, and its author had seen those.
        while let Some(parent) = onto.filter(|parent| {
            parent.committed > parent.authored
                && parent.committed > commit.authored
                && replayed.committed - parent.committed <= SAME_REBASE
        }) {
            (replayed, onto) = (parent, history.parent(parent, 0)?);
        }
        let Some(onto) = onto.filter(|onto| onto.committed > commit.authored) else {
            return Ok(None);
        };
        let Some(base) = history
            .first_parents(onto)
            .find(|older| older.committed <= commit.authored)
        else {
            return if history.is_shallow() {
                Err(Missing)
            } else {
                Ok(None)
            };
        };
        let (Some(old), Some(new)) = (
            self.version(Moment::Commit(base), &own.path)?,
            self.version(Moment::Commit(onto), &own.path)?,
        ) else {
            return Ok(None);
        };
        let start = own.lines.start;
        if new.id == own.version.id {
            let is_unmoved = own.lines.end <= old.length()
                && old.keys().get(own.lines.clone()) == new.keys().get(own.lines.clone())
                && self.map(&old, &new).nearest(start) == start;
            return Ok((!is_unmoved && own.lines.end <= old.length()).then(|| {
                (
                    base,
                    Spot {
                        version: old,
                        ..own.clone()
                    },
                )
            }));
        }
        // The author's version is lost: it was the old base with the branch's own edits. Find the line that
        // stood at this number there by undoing the other side's shift for each line of this version.
        let (to_onto, to_base) = (self.map(&own.version, &new), self.map(&new, &old));
        let number_then = |line: usize| {
            let in_onto = to_onto.nearest(line);
            (line + to_base.nearest(in_onto)).saturating_sub(in_onto)
        };
        let meant = (0..own.version.length())
            .rfind(|&line| number_then(line) == start)
            .filter(|_| number_then(start) != start);
        let lines = meant
            .map(|line| line..line + own.lines.len())
            .filter(|lines| lines.end <= own.version.length());
        Ok(lines.map(|lines| {
            (
                commit,
                Spot {
                    lines,
                    ..own.clone()
                },
            )
        }))
    }
}
