//! Diffs two versions of a file, and tells what became of some lines. It reads no history.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use imara_diff::{Algorithm, Diff, IndentHeuristic, IndentLevel, InternedInput, Interner, Token};

use super::block::{find_block, find_in_same_block};
use super::similar_lines::{AddedLines, RemovedLines};
use crate::repo::{Memo, paths};
use crate::text::words::is_one_of;
use crate::track::content::{
    BLANK, Snippet, Version, has_at_least, only, without_blanks, without_white_space,
};

const TAB_WIDTH: u8 = 8;
/// A run of this many unchanged lines, not counting blank ones, is no chance match.
const LONG_RUN_LINES: usize = 12;
/// In a replacement this short, each line is taken for an edit of the one it replaces.
pub const SHORT_HUNK_LINES: usize = 2;

// These two bound the work on very large hunks and ranges.
const MAX_REWRAP_SEARCH_LINES: usize = 400;
const MAX_LINES_TRIED: usize = 40;

/// In these, `'a'` and `"a"` are different things.
const QUOTES_DIFFER: &str = "c h cc cpp cxx hpp cs fs go java kt scala rs swift zig hs ml erl ex exs \
                             jl sql json";
/// In these they are the same, even around a `$`.
const NEVER_INTERPOLATE: &str = "py pyi js jsx mjs cjs ts tsx mts cts vue svelte";

/// A run of old items, and the run of new ones that replaces it.
pub type Hunk = (Range<usize>, Range<usize>);

/// What became of some lines, with their place in the new version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    Kept(Range<usize>),
    /// Edited, with at least half of the lines still there.
    Touched(Range<usize>),
    /// Only something like them is there.
    Rewritten(Range<usize>),
    Removed,
}

/// The differences between two sequences.
pub fn hunks<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let input = intern(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    hunks_of(&diff)
}

fn intern<'a, T: Hash + Eq>(old: &'a [T], new: &'a [T]) -> InternedInput<&'a T> {
    let mut input = InternedInput {
        before: Vec::new(),
        after: Vec::new(),
        interner: Interner::new(old.len() + 16),
    };
    input.update_before(old.iter());
    input.update_after(new.iter());
    input
}

fn hunks_of(diff: &Diff) -> Vec<Hunk> {
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks()
        .map(|hunk| (widen(hunk.before), widen(hunk.after)))
        .collect()
}

/// The diff between two versions of a file.
#[derive(Default)]
pub struct LineMap {
    hunks: Vec<Hunk>,
    /// The two sides of the hunks that have been searched, by their lines.
    added: Memo<Range<usize>, Arc<AddedLines>>,
    removed: Memo<Range<usize>, Arc<RemovedLines>>,
}

impl LineMap {
    pub fn new(old: &Version, new: &Version) -> Self {
        if old.id() == new.id() {
            return Self::default();
        }
        let input = if old.has_keys() {
            intern(old.keys(), new.keys_beside(old))
        } else {
            intern(old.keys_beside(new), new.keys())
        };
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        // Git's heuristic for the edges of a hunk needs each token's indent. A key has none, so
        // take it from one line that has the key.
        let mut line_of_token = vec![(old, 0); input.interner.num_tokens() as usize];
        for (version, tokens) in [(old, &input.before), (new, &input.after)] {
            for (index, token) in tokens.iter().enumerate() {
                line_of_token[token.0 as usize] = (version, index);
            }
        }
        let indent = |token: Token| {
            let (version, index) = line_of_token[token.0 as usize];
            IndentLevel::for_ascii_line(version.line(index).bytes(), TAB_WIDTH)
        };
        diff.postprocess_with_heuristic(&input, IndentHeuristic::new(indent));
        Self {
            hunks: hunks_of(&diff),
            ..Self::default()
        }
    }

    /// The hunks that lie wholly above an old line, and the rest.
    fn split_at(&self, line: usize) -> (&[Hunk], &[Hunk]) {
        let count = self.hunks.partition_point(|(old, _)| old.end <= line);
        self.hunks.split_at(count)
    }

    /// The hunk that removes or replaces an old line.
    fn hunk_at(&self, line: usize) -> Option<&Hunk> {
        let (_, rest) = self.split_at(line);
        rest.first().filter(|(old, _)| old.start <= line)
    }

    /// Where an old line is, or where the text that replaced it begins.
    pub fn nearest(&self, line: usize) -> usize {
        if let Some((_, new)) = self.hunk_at(line) {
            return new.start;
        }
        let (above, _) = self.split_at(line);
        match above.last() {
            Some((old, new)) => new.end + (line - old.end),
            None => line,
        }
    }

    /// Where an old line is, if the diff left it unchanged.
    fn unchanged_at(&self, line: usize) -> Option<usize> {
        self.hunk_at(line).is_none().then(|| self.nearest(line))
    }

    /// Where an old line is, if it is unchanged or in a hunk that replaces line for line.
    pub fn aligned(&self, line: usize) -> Option<usize> {
        match self.hunk_at(line) {
            Some((old, new)) => (old.len() == new.len()).then(|| new.start + line - old.start),
            None => Some(self.nearest(line)),
        }
    }

    /// Whether the diff added any of these new lines.
    pub fn adds_any(&self, lines: &Range<usize>) -> bool {
        self.hunks
            .iter()
            .any(|(_, new)| new.start.max(lines.start) < new.end.min(lines.end))
    }

    /// Whether the nearest hunks on both sides of an unchanged line replace line for line.
    fn is_between_replacements(&self, line: usize) -> bool {
        let (above, below) = self.split_at(line);
        let keeps_length = |(old, new): &Hunk| old.len() == new.len();
        above.last().is_none_or(keeps_length) && below.first().is_none_or(keeps_length)
    }

    /// `old` and `new` are the versions that this map was made from.
    pub fn fate(&self, old: &Version, new: &Version, lines: Range<usize>) -> Fate {
        let diff = FileDiff {
            map: self,
            old,
            new,
        };
        let kept = diff
            .kept_in_place(&lines)
            .or_else(|| find_block(old, new, &lines, |found| self.adds_any(found)))
            .or_else(|| find_in_same_block(old, new, &lines))
            .or_else(|| diff.rewrapped(&lines));
        kept.map_or_else(|| diff.fate_of_edited(lines), Fate::Kept)
    }
}

/// A line map, together with its two versions.
struct FileDiff<'a> {
    map: &'a LineMap,
    old: &'a Version,
    new: &'a Version,
}

impl FileDiff<'_> {
    /// Whether an unchanged line really is the same line. A diff also pairs up lines such as `}`
    /// from unrelated code, so the unchanged run around it must be long, or begin the file, or hold
    /// a line that is unique in both versions.
    fn is_reliable(&self, line: usize) -> bool {
        let (above, below) = self.map.split_at(line);
        let start = above.last().map_or(0, |(old, _)| old.end);
        let end = below
            .first()
            .map_or(self.old.length(), |(old, _)| old.start);
        let non_blank = self.old.keys()[start..end]
            .iter()
            .filter(|&&key| key != BLANK);
        if start == 0 || has_at_least(non_blank, LONG_RUN_LINES) {
            return true;
        }
        (start..end)
            .any(|line| self.old.is_landmark(line) && self.new.is_landmark(self.map.nearest(line)))
    }

    /// The lines where the diff puts them, if nothing but blank lines changed among them.
    fn kept_in_place(&self, lines: &Range<usize>) -> Option<Range<usize>> {
        let is_non_blank = |line: &usize| self.old.keys()[*line] != BLANK;
        let first = lines.clone().find(is_non_blank).unwrap_or(lines.start);
        let last = lines.clone().rfind(is_non_blank).unwrap_or(lines.end - 1);
        let new_first = self.map.unchanged_at(first)?;
        let new_last = self.map.unchanged_at(last)?;
        let old_keys = without_blanks(&self.old.keys()[first..=last]);
        let new_keys = without_blanks(&self.new.keys()[new_first..=new_last]);
        if old_keys != new_keys || !self.is_reliable(first) {
            return None;
        }
        // Allow for the blank lines at the ends of the range.
        let start = new_first.saturating_sub(first - lines.start);
        let end = (new_last + lines.end - last).min(self.new.length());
        Some(start..end)
    }

    /// The same code, broken into lines differently by a formatter.
    fn rewrapped(&self, lines: &Range<usize>) -> Option<Range<usize>> {
        let start = self.map.nearest(lines.start);
        let end = match self.map.hunk_at(lines.end - 1) {
            Some((_, added)) => added.end,
            None => self.map.nearest(lines.end - 1) + 1,
        };
        let area = start..end.min(self.new.length());
        if !self.old.is_distinctive(lines.clone()) || area.len() > MAX_REWRAP_SEARCH_LINES {
            return None;
        }
        let wanted = without_layout(self.old.slice(lines.clone()));
        let pieces: Vec<String> = area
            .map(|line| without_layout(self.new.line(line)))
            .collect();
        let mut matches = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            if !piece.is_empty()
                && let Some(count) = pieces_to_spell(&wanted, &pieces[index..])
            {
                matches.push(start + index..start + index + count);
            }
        }
        // With the same number of lines, nothing was rewrapped: a comma was added or removed.
        only(matches).filter(|found| found.len() != lines.len())
    }

    /// Places lines that were not kept whole, by those that survive and by similar ones.
    fn fate_of_edited(&self, lines: Range<usize>) -> Fate {
        let non_blank: Vec<usize> = lines
            .clone()
            .filter(|&line| self.old.keys()[line] != BLANK)
            .collect();
        let (Some(&first), Some(&last)) = (non_blank.first(), non_blank.last()) else {
            return Fate::Removed;
        };
        let top = self.counterpart(first);
        let bottom = self.counterpart(last);
        let mut survivors = non_blank.clone();
        survivors.retain(|&line| {
            self.map.hunk_at(line).is_none() && self.old.has_words(line) && self.is_reliable(line)
        });

        let most_survive = survivors.len() * 2 > non_blank.len();
        if most_survive || survivors.iter().any(|&line| self.old.is_landmark(line)) {
            let first_survivor = self.map.nearest(survivors[0]);
            let last_survivor = self.map.nearest(survivors[survivors.len() - 1]);
            let start = first_survivor.min(top.unwrap_or(first_survivor));
            let end = last_survivor.max(bottom.unwrap_or(last_survivor)) + 1;
            if survivors.len() * 2 >= non_blank.len() {
                return Fate::Touched(start..end);
            }
            return Fate::Rewritten(start..end);
        }

        let mut later_lines = non_blank.iter().take(MAX_LINES_TRIED).skip(1);
        let start = top.or_else(|| later_lines.find_map(|&line| self.counterpart(line)));
        let Some(start) = start else {
            return Fate::Removed;
        };
        let end = match bottom {
            Some(bottom) if bottom >= start => bottom + 1,
            _ => (start + lines.len()).min(self.new.length()),
        };
        Fate::Rewritten(start..end)
    }

    /// The line itself, or the new line in its hunk that is most like it.
    fn counterpart(&self, line: usize) -> Option<usize> {
        let Some((removed, added)) = self.map.hunk_at(line) else {
            let is_same = self.is_reliable(line) || self.map.is_between_replacements(line);
            return is_same.then(|| self.map.nearest(line));
        };
        // The added line that is most like one of the removed ones, if any is like it.
        let most_similar = |line: usize| {
            let index = || Arc::new(AddedLines::new(self.new, added));
            let lines = self.map.added.get(added.clone(), index);
            lines.most_like(self.old.line(line), added.start + (line - removed.start))
        };
        if let Some(best) = most_similar(line) {
            // If that is the edit of another removed line, this one is a look-alike that was deleted.
            let index = || Arc::new(RemovedLines::new(self.old, removed));
            let lines = self.map.removed.get(removed.clone(), index);
            let rival = lines.best_rival(self.old, line, self.new, best..added.end);
            return (rival.and_then(most_similar) != Some(best)).then_some(best);
        }
        let aligned = added.start + (line - removed.start);
        let is_short_replacement = removed.len() == added.len() && added.len() <= SHORT_HUNK_LINES;
        (is_short_replacement && self.new.keys()[aligned] != BLANK).then_some(aligned)
    }
}

/// Whether two snippets differ, line for line, only in a formatter's choice of quotation marks and
/// trailing commas. Keys keep both, since locks store their digests.
pub fn is_restyled(old: &Snippet, new: &Snippet) -> bool {
    let extension = paths::extension(&old.path);
    let may_interpolate =
        old.text().contains(['$', '#', '\\']) && !is_one_of(extension, NEVER_INTERPOLATE);
    let quotes_differ = may_interpolate || is_one_of(extension, QUOTES_DIFFER);
    let plain = |line: &str| {
        let line = without_white_space(line)
            .replace(",]", "]")
            .replace(",}", "}");
        let line = line.trim_end_matches(',');
        if quotes_differ {
            line.to_owned()
        } else {
            with_one_kind_of_quote(line)
        }
    };
    let old_lines = old.text().lines().map(plain);
    old.keys() != new.keys() && old_lines.eq(new.text().lines().map(plain))
}

fn with_one_kind_of_quote(code: &str) -> String {
    code.replace('\'', "\"").replace("\\\"", "\"")
}

/// Leaves out what a formatter adds and removes: white space, commas and the kind of quotation mark.
fn without_layout(code: &str) -> String {
    with_one_kind_of_quote(&without_white_space(code)).replace(',', "")
}

/// How many of the leading pieces spell out `wanted`, if they do.
fn pieces_to_spell(wanted: &str, pieces: &[String]) -> Option<usize> {
    let mut rest = wanted;
    for (index, piece) in pieces.iter().enumerate() {
        rest = rest.strip_prefix(piece.as_str())?;
        if rest.is_empty() {
            return Some(index + 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn version(lines: &[u8]) -> Version {
        let line = |kind: &u8| match kind {
            0..=3 => "\n".to_owned(),
            4..=7 => "    return None\n".to_owned(),
            _ => format!("result_{kind} = compute_{kind}()\n"),
        };
        Version::new(crate::text::Text::new(lines.iter().map(line).collect()).into())
    }

    /// Where to edit, how many lines to remove there, and the lines to add.
    fn splice() -> impl Strategy<Value = (usize, usize, Vec<u8>)> {
        (0..40usize, 0..4usize, prop::collection::vec(0u8..32, 0..4))
    }

    fn assert_fate_is_sound(old: &Version, new: &Version, lines: Range<usize>, fate: Fate) {
        let was = without_blanks(&old.keys()[lines]);
        match fate {
            // A range keeps its length where blank lines at its ends were removed.
            Fate::Kept(now) => {
                let is = without_blanks(&new.keys()[now]);
                assert!(was.is_empty() || is.windows(was.len()).any(|run| run == was));
            }
            Fate::Touched(now) | Fate::Rewritten(now) => {
                assert!(!now.is_empty() && now.end <= new.length());
            }
            Fate::Removed => assert!(old.id() != new.id() || was.is_empty()),
        }
    }

    proptest! {
        #![proptest_config(crate::properties::seeded())]

        // EC-CITE-11
        #[test]
        fn kept_lines_are_the_same_lines(
            old in prop::collection::vec(0u8..24, 1..40),
            splices in prop::collection::vec(splice(), 0..4),
        ) {
            let mut new = old.clone();
            for (at, removed, added) in splices {
                new.splice(at.min(new.len())..(at + removed).min(new.len()), added);
            }
            let old = version(&old);
            let new = version(&new);
            let map = LineMap::new(&old, &new);
            for start in 0..old.length() {
                for length in [1, 3] {
                    let lines = start..old.length().min(start + length);
                    let fate = map.fate(&old, &new, lines.clone());
                    assert_fate_is_sound(&old, &new, lines, fate);
                }
            }
        }
    }
}
