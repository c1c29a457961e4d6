//! One commit, parsed from its raw bytes.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use super::{Change, Missing, ObjectId};
use crate::text::pattern;

const GITLAB_TRAILER: &str = "See merge request ";

pub struct Commit {
    pub id: ObjectId,
    /// The name and address, as in `Ada <ada@example.com`.
    pub author: String,
    /// Seconds since 1970. A rebase or amend keeps this time.
    pub authored: i64,
    /// Seconds since 1970. A rebase or amend renews this time.
    pub committed: i64,
    pub subject: String,
    /// The line in which GitLab names the merge request that it merged.
    pub(super) trailer: String,
    /// Whether its message speaks of reverting, and so is worth reading in full.
    pub(super) may_revert: bool,
    pub(super) tree: ObjectId,
    pub(super) edges: Vec<Edge>,
    /// Whether a shallow clone ends here, so that the parents are named and not present.
    pub(super) is_cut_off: bool,
    /// Whether a thread has taken on comparing this commit with its first parent.
    pub(super) is_claimed: AtomicBool,
    /// Whether a snapshot stands on it, so that later runs may well start from it too.
    pub(super) is_tip: AtomicBool,
    pub(super) index: CommitIndex,
}

/// A commit's place among those that a history has read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CommitIndex(pub usize);

/// The link to one parent. A root commit has a single edge, to nothing.
#[derive(Default)]
pub(super) struct Edge {
    pub parent_id: Option<ObjectId>,
    pub parent: OnceLock<Result<CommitIndex, Missing>>,
    pub changes: OnceLock<Result<Vec<Change>, Missing>>,
    /// A bit for each changed path, which spares most searches through the changes.
    pub path_bits: OnceLock<u128>,
}

/// A commit, and the parent through which it was reached.
#[derive(Clone, Copy)]
pub struct Step<'h> {
    pub commit: &'h Commit,
    pub parent: usize,
}

impl Commit {
    /// Only the tree must be sound. gix-object is not used here because it refuses a whole commit
    /// over a malformed author, which git accepts, and history would seem to end there.
    pub(super) fn parse(id: ObjectId, raw: &[u8], is_at_boundary: bool) -> Option<Self> {
        let raw = String::from_utf8_lossy(raw);
        let (header, message) = raw.split_once("\n\n").unwrap_or((&raw, ""));
        let mut tree = None;
        let mut edges = Vec::new();
        let mut author = None;
        let mut committer = None;
        for line in header.lines() {
            match line.split_once(' ') {
                Some(("tree", hex)) if tree.is_none() => tree = ObjectId::from_hex(hex),
                Some(("parent", hex)) => edges.push(Edge {
                    parent_id: ObjectId::from_hex(hex),
                    ..Edge::default()
                }),
                Some(("author", value)) if author.is_none() => author = signature(value),
                Some(("committer", value)) => {
                    committer = signature(value);
                    // What follows, such as a long cryptographic signature, is not needed.
                    break;
                }
                _ => {}
            }
        }
        if edges.is_empty() {
            edges.push(Edge::default());
        }
        let (author, authored) = author.unwrap_or_default();
        let (_, committed) = committer.unwrap_or_default();
        let mut trailer = None;
        if message.contains(GITLAB_TRAILER) {
            trailer = message
                .lines()
                .rfind(|line| line.starts_with(GITLAB_TRAILER));
        }
        Some(Self {
            id,
            author: author.to_owned(),
            authored,
            committed,
            subject: message.lines().next().unwrap_or_default().to_owned(),
            trailer: trailer.unwrap_or_default().to_owned(),
            may_revert: message.contains("evert") || message.starts_with("Reapply"),
            tree: tree?,
            is_cut_off: is_at_boundary && edges[0].parent_id.is_some(),
            edges,
            is_claimed: AtomicBool::new(false),
            is_tip: AtomicBool::new(false),
            index: CommitIndex(0),
        })
    }

    pub fn parent_count(&self) -> usize {
        self.edges
            .iter()
            .filter(|edge| edge.parent_id.is_some())
            .count()
    }

    /// The step to this commit from one of its parents.
    pub fn step_from(&self, parent: &Self) -> Step<'_> {
        let is_it = |edge: &Edge| edge.parent_id == Some(parent.id);
        let parent = self.edges.iter().position(is_it).unwrap_or(0);
        Step {
            commit: self,
            parent,
        }
    }

    /// The pull requests that its message says it merged or squashed.
    pub fn merged_pull_requests(&self) -> impl Iterator<Item = u32> {
        merged_by(&self.subject)
            .into_iter()
            .chain(merged_by(&self.trailer))
    }
}

/// The pull request that a line of a commit message says was merged.
fn merged_by(line: &str) -> Option<u32> {
    let forms = pattern!(
        r"(?x)
          ^Merge\ pull\ request\ \#([0-9]+)          # GitHub
        | ^Merged\ PR\ ([0-9]+):                     # Azure DevOps
        | \((?:pull\ request\ )?\#([0-9]+)\)\s*$     # a squash, or Bitbucket
        | ^See\ merge\ request\ .*!([0-9]+)          # GitLab
        "
    );
    let (_, [number]) = forms.captures(line)?.extract();
    number.parse().ok()
}

/// The person and the time in `Ada <ada@example.com> 1700000000 +0100`.
fn signature(value: &str) -> Option<(&str, i64)> {
    let (person, date) = value.rsplit_once("> ")?;
    Some((person, date.split(' ').next()?.parse().unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_malformed_author_does_not_cost_a_commit_its_parent() {
        let hex = "a1".repeat(20);
        let id = ObjectId::from_hex(&hex).unwrap();
        let raw = format!(
            "tree {hex}\nparent {hex}\nauthor nobody\ncommitter A <a@b> 7 +0000\n\nSubject\n"
        );

        let commit = Commit::parse(id, raw.as_bytes(), false).unwrap();

        assert_eq!(commit.parent_count(), 1);
        assert_eq!(commit.committed, 7);
        assert_eq!(commit.subject, "Subject");
    }
}
