//! Where lines of one version of a file are in another. Pure line arithmetic.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, IndentHeuristic, IndentLevel, InternedInput, Interner};

use super::version::{BLANK, Version, only, squeeze};
use crate::text::{indent_of, words};

/// Into how many lines one line may have been broken.
const LONGEST_WRAP: usize = 12;

/// A run of old items, and the run of new ones that replaces it.
pub type Hunk = (Range<usize>, Range<usize>);

/// What became of some lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    Kept(Range<usize>),
    /// Edited, with most of the lines still there.
    Touched(Range<usize>),
    /// Only something like them is there.
    Rewritten(Range<usize>),
    Left,
}

pub struct LineMap {
    hunks: Vec<Hunk>,
}

fn ranges(diff: &Diff) -> Vec<Hunk> {
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks()
        .map(|hunk| (widen(hunk.before), widen(hunk.after)))
        .collect()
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

/// The differences between two sequences.
pub fn hunks<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let input = intern(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    ranges(&diff)
}

impl LineMap {
    pub fn new(old: &Version, new: &Version) -> Self {
        if old.id == new.id {
            return Self { hunks: Vec::new() };
        }
        let input = intern(old.keys(), new.keys());
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        let mut samples = vec![(old, 0); input.interner.num_tokens() as usize];
        for (version, tokens) in [(old, &input.before), (new, &input.after)] {
            tokens
                .iter()
                .enumerate()
                .for_each(|(index, token)| samples[token.0 as usize] = (version, index));
        }
        let indent = |token: imara_diff::Token| {
            let (version, index) = samples[token.0 as usize];
            IndentLevel::for_ascii_line(version.line(index).bytes(), 8)
        };
        diff.postprocess_with_heuristic(&input, IndentHeuristic::new(indent));
        Self {
            hunks: ranges(&diff),
        }
    }

    fn hunk_at(&self, line: usize) -> Option<&Hunk> {
        self.hunks
            .get(self.hunks.partition_point(|(old, _)| old.end <= line))
            .filter(|(old, _)| old.start <= line)
    }

    /// Where an old line is, or where the text that replaced it begins.
    pub fn nearest(&self, line: usize) -> usize {
        let earlier = self.hunks[..self.hunks.partition_point(|(old, _)| old.end <= line)].last();
        self.hunk_at(line).map_or_else(
            || earlier.map_or(line, |(old, new)| new.end + (line - old.end)),
            |(_, new)| new.start,
        )
    }

    fn target(&self, line: usize) -> Option<usize> {
        self.hunk_at(line).is_none().then(|| self.nearest(line))
    }

    pub fn adds_any(&self, lines: &Range<usize>) -> bool {
        self.hunks
            .iter()
            .any(|(_, new)| new.start.max(lines.start) < new.end.min(lines.end))
    }

    /// Whether the unchanged run around a line is more than a chance match of common lines.
    fn is_anchored(&self, old: &Version, new: &Version, line: usize) -> bool {
        let next = self.hunks.partition_point(|(old, _)| old.end <= line);
        let run = next
            .checked_sub(1)
            .map_or(0, |previous| self.hunks[previous].0.end)
            ..self
                .hunks
                .get(next)
                .map_or(old.length(), |(old, _)| old.start);
        let is_long = old.keys()[run.clone()]
            .iter()
            .filter(|&&key| key != BLANK)
            .nth(11)
            .is_some();
        self.hunks.is_empty()
            || is_long
            || run.start == 0
            || run
                .into_iter()
                .any(|index| old.is_landmark(index) && new.is_landmark(self.nearest(index)))
    }

    pub fn fate(&self, old: &Version, new: &Version, lines: Range<usize>) -> Fate {
        if let Some(kept) = self
            .in_place(old, new, &lines)
            .or_else(|| find_block(old, new, &lines, |found| self.adds_any(found)))
            .or_else(|| self.rewrapped(old, new, &lines))
        {
            return Fate::Kept(kept);
        }
        let content: Vec<usize> = lines
            .clone()
            .filter(|&line| old.keys()[line] != BLANK)
            .collect();
        let survivors: Vec<(usize, usize)> = content
            .iter()
            .filter_map(|&line| Some((line, self.target(line)?)))
            .filter(|&(line, _)| {
                self.is_anchored(old, new, line) && old.line(line).contains(char::is_alphanumeric)
            })
            .collect();
        let (Some(&first), Some(&last)) = (content.first(), content.last()) else {
            return Fate::Left;
        };
        let (top, bottom) = (
            self.counterpart(old, new, first),
            self.counterpart(old, new, last),
        );
        let has_landmark = survivors.iter().any(|&(line, _)| old.is_landmark(line));
        match survivors
            .first()
            .zip(survivors.last())
            .filter(|_| has_landmark || survivors.len() * 2 > content.len())
        {
            Some((&(_, from), &(_, to))) => {
                let extent = top.filter(|&top| top <= from).unwrap_or(from)
                    ..bottom.filter(|&bottom| bottom >= to).unwrap_or(to) + 1;
                if survivors.len() * 2 >= content.len() {
                    Fate::Touched(extent)
                } else {
                    Fate::Rewritten(extent)
                }
            }
            None => match top.or_else(|| {
                content
                    .iter()
                    .take(40)
                    .find_map(|&line| self.counterpart(old, new, line))
            }) {
                Some(start) => Fate::Rewritten(
                    start
                        ..bottom
                            .filter(|&bottom| bottom >= start)
                            .map_or((start + lines.len()).min(new.length()), |bottom| bottom + 1),
                ),
                None => Fate::Left,
            },
        }
    }

    /// The lines where the diff puts them, if nothing but blank lines changed among them.
    fn in_place(&self, old: &Version, new: &Version, lines: &Range<usize>) -> Option<Range<usize>> {
        let is_content = |line: &usize| old.keys()[*line] != BLANK;
        let (first, last) = lines
            .clone()
            .find(is_content)
            .zip(lines.clone().rfind(is_content))
            .unwrap_or((lines.start, lines.end - 1));
        let (from, to) = (self.target(first)?, self.target(last)?);
        let content = |keys: &[u64]| {
            keys.iter()
                .copied()
                .filter(|&key| key != BLANK)
                .collect::<Vec<_>>()
        };
        let is_same = content(&old.keys()[first..=last]) == content(&new.keys()[from..=to])
            && self.is_anchored(old, new, first);
        is_same.then(|| {
            from.saturating_sub(first - lines.start)..(to + lines.end - last).min(new.length())
        })
    }

    /// The same code, broken into lines differently by a formatter.
    fn rewrapped(
        &self,
        old: &Version,
        new: &Version,
        lines: &Range<usize>,
    ) -> Option<Range<usize>> {
        let flat = |text: &str| squeeze(text).replace(',', "");
        let wanted = flat(old.slice(lines.clone()));
        let end = self
            .hunk_at(lines.end - 1)
            .map_or_else(|| self.nearest(lines.end - 1) + 1, |(_, new)| new.end);
        let area = self.nearest(lines.start)..end.min(new.length());
        if !old.is_distinctive(lines.clone()) || area.len() > 400 {
            return None;
        }
        let pieces: Vec<String> = area.clone().map(|line| flat(new.line(line))).collect();
        let matches = (0..pieces.len())
            .filter(|&start| !pieces[start].is_empty())
            .filter_map(|start| {
                let mut rest = wanted.as_str();
                let length = pieces[start..]
                    .iter()
                    .map_while(|piece| {
                        rest.strip_prefix(piece.as_str())
                            .inspect(|left| rest = left)
                    })
                    .position(str::is_empty)?;
                Some(area.start + start..area.start + start + length + 1)
            });
        // With the same number of lines, a comma was the edit.
        only(matches).filter(|found| found.len() != lines.len())
    }

    /// The line itself, or the new line in its hunk that is most like it.
    fn counterpart(&self, old: &Version, new: &Version, line: usize) -> Option<usize> {
        let Some((removed, added)) = self.hunk_at(line) else {
            return Some(self.nearest(line)).filter(|_| {
                self.is_anchored(old, new, line) || self.is_between_replacements(line)
            });
        };
        let alike = |text: &str| words::overlap(words::split(old.line(line)), words::split(text));
        let likeness = |other: usize| {
            let whole = wrapped_statement(new, other..added.end)
                .map_or(0.0, |lines| alike(new.slice(lines)));
            whole.max(alike(new.line(other)))
        };
        let aligned = added.start + (line - removed.start);
        let scored = added
            .clone()
            .take(2000)
            .filter(|&other| new.keys()[other] != BLANK)
            .map(|other| {
                (
                    likeness(other) - 0.0001 * other.abs_diff(aligned) as f32,
                    other,
                )
            });
        let best = scored
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|&(score, _)| score >= 0.5)
            .map(|(_, other)| other);
        best.or((removed.len() == added.len()
            && removed.len() <= 2
            && new.keys()[aligned] != BLANK)
            .then_some(aligned))
    }

    /// Whether the nearest hunks on both sides of an unchanged line replace line for line.
    fn is_between_replacements(&self, line: usize) -> bool {
        let next = self.hunks.partition_point(|(old, _)| old.end <= line);
        self.hunks[next.saturating_sub(1)..(next + 1).min(self.hunks.len())]
            .iter()
            .all(|(old, new)| old.len() == new.len())
    }
}

/// The first of `lines` up to the line that closes its bracket, as a formatter breaks a statement that grew too long.
fn wrapped_statement(version: &Version, lines: Range<usize>) -> Option<Range<usize>> {
    let opener =
        Some(version.line(lines.start)).filter(|line| line.trim_end().ends_with(['(', '[']))?;
    let is_outside = |line: &usize| indent_of(version.line(*line)) <= indent_of(opener);
    let closer = lines.clone().skip(1).take(LONGEST_WRAP).find(is_outside)?;
    version
        .line(closer)
        .trim_start()
        .starts_with([')', ']'])
        .then(|| lines.start..closer + 1)
}

/// The single place in `new` that has these lines, told by their own text or else by their surroundings.
///
/// `is_new` says whether a place was added by the change. What was there before is another copy.
pub fn find_block(
    old: &Version,
    new: &Version,
    lines: &Range<usize>,
    is_new: impl Fn(&Range<usize>) -> bool,
) -> Option<Range<usize>> {
    new.positions(&old.keys()[lines.clone()]).next()?;
    let mut found = None;
    for (above, below) in [
        (0, 0),
        (1, 1),
        (2, 2),
        (2, 0),
        (0, 2),
        (4, 4),
        (4, 0),
        (0, 4),
        (8, 0),
        (0, 8),
    ] {
        let window = lines.start.saturating_sub(above)..(lines.end + below).min(old.length());
        let block = &old.keys()[window.clone()];
        // Context beyond a blank line is the next function's, and it moves on its own.
        let is_own =
            |context: Range<usize>| above == below || !old.keys()[context].contains(&BLANK);
        if old.is_distinctive(window.clone())
            && is_own(window.start..lines.start)
            && is_own(lines.end..window.end)
            && only(old.positions(block)).is_some()
        {
            found = found.or_else(|| {
                only(
                    new.positions(block)
                        .filter(|&at| is_new(&(at..at + block.len()))),
                )
                .map(|at| at + lines.start - window.start)
            });
        }
    }
    found.map(|start| start..start + lines.len())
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

    proptest! {
        #![proptest_config(crate::properties::seeded())]

        // EC-CITE-11
        #[test]
        fn kept_lines_are_the_same_lines(
            old in prop::collection::vec(0u8..24, 1..40),
            splices in prop::collection::vec((0..40usize, 0..4usize, prop::collection::vec(0u8..32, 0..4)), 0..4),
        ) {
            let mut new = old.clone();
            for (at, removed, added) in splices {
                new.splice(at.min(new.len())..(at + removed).min(new.len()), added);
            }
            let (old, new) = (version(&old), version(&new));
            let map = LineMap::new(&old, &new);
            let content = |keys: &[u64]| keys.iter().copied().filter(|&key| key != BLANK).collect::<Vec<_>>();
            for lines in (0..old.length()).flat_map(|start| [1, 3].map(|length| start..old.length().min(start + length))) {
                match map.fate(&old, &new, lines.clone()) {
                    // A range keeps its length where blank lines at its ends were removed.
                    Fate::Kept(now) => {
                        let (was, is) = (content(&old.keys()[lines]), content(&new.keys()[now]));
                        prop_assert!(was.is_empty() || is.windows(was.len()).any(|run| run == was));
                    }
                    Fate::Touched(now) | Fate::Rewritten(now) => prop_assert!(!now.is_empty() && now.end <= new.length()),
                    Fate::Left => prop_assert!(old.id != new.id || content(&old.keys()[lines]).is_empty()),
                }
            }
        }
    }
}
