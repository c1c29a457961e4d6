//! The commit that a revision, a date or a merged pull request stands for.

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;

use super::{Commit, History};
use crate::text::pattern;

const FORMS: &str = "give a revision, a date such as 2025-03-09 or 2025-03-09T14:30:00Z, \
                     or a merged pull request such as '#777'";
const UNSHALLOW: &str = "fetch the whole history with `git fetch --unshallow`";

impl History {
    pub fn commit_at(&self, when: &str) -> Result<&Commit> {
        let when = when.trim();
        if let Some(found) = pattern!("^[#!]([0-9]{1,9})$").captures(when) {
            return self.merge_of(found[1].parse()?);
        }
        if let Ok(commit) = self.resolve(when) {
            return Ok(commit);
        }
        if let Some(time) = seconds_of(when) {
            return self.last_commit_by(time, when);
        }
        if self.is_shallow() {
            bail!(
                "`{when}` is neither a date nor a commit in this shallow clone\n\
                 help: {UNSHALLOW}; or {FORMS}"
            );
        }
        bail!("`{when}` is neither a date nor a commit in this clone\nhelp: {FORMS}")
    }

    fn merge_of(&self, number: u32) -> Result<&Commit> {
        let head = self.head().context("this repository has no commit yet")?;
        for commit in self.ancestry(head) {
            if commit.merged_pull_requests().any(|it| it == number) {
                return Ok(commit);
            }
        }
        if self.is_shallow() {
            bail!("no commit in this shallow clone merges #{number}\nhelp: {UNSHALLOW}");
        }
        bail!(
            "no commit in the history of HEAD merges #{number}\n\
             help: if it is merged, pull first; if its commits do not have its number, as after \
             a rebase merge, give the last of them"
        )
    }

    /// What the current branch stood at, at some time.
    fn last_commit_by(&self, time: i64, written: &str) -> Result<&Commit> {
        let head = self.head().context("this repository has no commit yet")?;
        if let Some(commit) = self.first_parents(head).find(|it| it.committed <= time) {
            return Ok(commit);
        }
        if self.is_shallow() {
            bail!("this shallow clone does not reach back to {written}\nhelp: {UNSHALLOW}");
        }
        bail!("{written} is before the first commit of this branch\nhelp: give a later date")
    }
}

/// Seconds since 1970. A day stands for its end, and a time with no offset is in UTC.
fn seconds_of(written: &str) -> Option<i64> {
    // git puts a space before the offset.
    let written = written.replace(" +", "+").replace(" -", "-");
    if let Ok(time) = written.parse::<Timestamp>() {
        return Some(time.as_second());
    }
    let time: DateTime = if written.contains(':') {
        written.parse().ok()?
    } else if pattern!("^[0-9]{4}-[0-9]{2}-[0-9]{2}$").is_match(&written) {
        written.parse::<Date>().ok()?.at(23, 59, 59, 0)
    } else {
        return None;
    };
    Some(Offset::UTC.to_timestamp(time).ok()?.as_second())
}

#[cfg(test)]
mod tests {
    use super::seconds_of;

    #[test]
    fn dates_are_read_as_git_and_the_forges_write_them() {
        assert_eq!(seconds_of("1970-01-01"), Some(86_399));
        assert_eq!(seconds_of("1970-01-01T01:00:00Z"), Some(3600));
        assert_eq!(seconds_of("1970-01-01 01:00"), Some(3600));
        assert_eq!(seconds_of("1970-01-01 02:00:00 +0100"), Some(3600));
        assert_eq!(seconds_of("1970-01-01 00:00:00 -0100"), Some(3600));
        for bad in ["2025-02-30", "20250309", "yesterday", "03/09/2025", ""] {
            assert_eq!(seconds_of(bad), None, "{bad}");
        }
    }
}
