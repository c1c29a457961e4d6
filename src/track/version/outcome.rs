//! The verdict on a citation, given the lines that its author saw.

use super::candidates::{Candidate, DatedCitation};
use super::evidence::shape;
use super::ranking::Ranked;
use crate::repo::{Commit, Missing};
use crate::text::Lines;
use crate::track::content::Snippet;
use crate::track::follow::{Whereabouts, follow};
use crate::track::lock::fingerprint::digest;
use crate::track::verdict::{Age, Source, excerpt};
use crate::track::{Basis, Doubt, Place, Tracked, Verdict};

impl<'a> DatedCitation<'a> {
    /// The verdict from the best candidate, with the reasons for it.
    pub fn explained_verdict(&self, best: &Ranked<'a>) -> Result<Tracked, Missing> {
        let mut tracked = self.verdict_of(&best.candidate)?;
        let age = best.candidate.age;
        tracked.reasons = best.reasons();
        tracked.evidence = Some(if age == Age::Own && self.basis == Basis::Reflog {
            Basis::Reflog
        } else if best.is_quoted() {
            Basis::Name
        } else if age == Age::BeforeRebase {
            Basis::Dates
        } else {
            Basis::Commit
        });
        Ok(tracked)
    }

    /// The verdict if the author saw this candidate.
    pub fn verdict_of(&self, candidate: &Candidate<'a>) -> Result<Tracked, Missing> {
        let cited = &candidate.lines;
        let commit = candidate.moment.commit();
        let length = cited.version.length();
        let mut source = Source {
            place: Place {
                path: cited.path.clone(),
                lines: Lines::from_indices(cited.lines.clone()),
            },
            commit: candidate.moment.id(),
            digest: 0,
        };
        let mut tracked = Tracked::bare(Verdict::Gone);
        tracked.evidence = Some(self.basis);
        tracked.age = candidate.age;
        if shape::past_the_end(cited).is_some() {
            tracked.source = Some(source);
            let length = length as u32;
            return Ok(tracked.gone(Doubt::PastTheEnd { length }));
        }

        let overshoot = cited.lines.end.saturating_sub(length);
        let seen = cited.at(
            &cited.version,
            cited.lines.start..cited.lines.end - overshoot,
        );
        source.digest = digest(&seen.keys());
        tracked.source = Some(source);
        tracked.was = Some(excerpt(seen.version.line(seen.lines.start)));
        let whereabouts = self.follow_from(&seen, commit)?;
        let is_intact = matches!(whereabouts, Whereabouts::Intact(_));
        let now = match whereabouts {
            Whereabouts::Intact(now) | Whereabouts::Edited(now) => now,
            Whereabouts::LinesDeleted => return Ok(tracked.gone(Doubt::LinesDeleted)),
            Whereabouts::FileDeleted => return Ok(tracked.gone(Doubt::FileDeleted)),
        };

        // The message shows the first line that differs.
        let mut shown = 0;
        if !is_intact {
            let mut pairs = seen.keys().into_iter().zip(now.keys());
            shown = pairs.position(|(old, new)| old != new).unwrap_or(0);
        }
        tracked.was = Some(excerpt(seen.version.line(seen.lines.start + shown)));
        tracked.is = Some(excerpt(now.version.line(now.lines.start + shown)));
        tracked.was_offset = shown as u32;
        tracked.is_offset = shown as u32;
        let place = Place {
            lines: Lines::from_indices(now.lines.start..now.lines.end + overshoot),
            path: now.path,
        };
        Ok(tracked.found_at(self.today, self.doc, place, is_intact))
    }

    /// A commit from before a rebase is not in today's history. Its lines are followed from the commit
    /// that replaced it, or failing that from its newest ancestor that is.
    fn follow_from(
        &self,
        seen: &Snippet,
        commit: Option<&'a Commit>,
    ) -> Result<Whereabouts, Missing> {
        let (Some(commit), Basis::Reflog, Some(tip)) =
            (commit, self.basis, self.reader.snapshot.tip())
        else {
            return follow(self.reader, seen, commit);
        };
        match follow(self.reader, seen, self.brought_by)? {
            Whereabouts::LinesDeleted | Whereabouts::FileDeleted => {
                let history = self.reader.history()?;
                let mut ancestors = history.first_parents(commit);
                let kept = ancestors.find(|older| history.trail(older, tip).is_some());
                follow(self.reader, seen, kept.or(self.brought_by))
            }
            found => Ok(found),
        }
    }
}
