//! Puts first the mutations of the lines that most likely carry a criterion out.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::sources::{DefinitionId, Site, SourceFile, SourceFiles, Steps};
use super::wording::{self, Vocabularies, Wording, rarity};
use crate::code::mutate::{Mutant, Operator};
use crate::model::{Criterion, Doc, Model, Source, SourceVia};
use crate::proof::Coverage;
use crate::suggest::Timeline;

/// What each sign adds to a line's score, at its strongest.
const WORDS: f32 = 6.0;
const PARTICULAR: f32 = 3.0;
const UNDER_ITS_ID: f32 = 3.0;
const NEAR_ITS_SOURCES: f32 = 2.0;
const IN_THE_FILE_IT_NAMES: f32 = 1.5;
const EXACT_NAME_OR_NUMBER: f32 = 1.5;
const ARRIVED_WITH_TICK: f32 = 1.0;
/// What is left of a score for each better mutation of the same line, and for each of the same kind
/// in the same definition.
const SAME_LINE_SHARE: f32 = 0.7;
const SAME_KIND_SHARE: f32 = 0.9;
/// What is left for a setting that it does not name, and for a change that the tests cannot feel.
const UNLIKELY_SHARE: f32 = 0.4;

pub struct Ranker<'m> {
    pub files: SourceFiles<'m>,
    timeline: Timeline<'m>,
    vocabularies: Vocabularies,
    /// For each line, how many of the measured runs executed it.
    executions: FxHashMap<&'m str, FxHashMap<u32, u32>>,
    runs: usize,
}

pub struct Candidate {
    pub file: Arc<SourceFile>,
    site: usize,
    score: f32,
    /// Whether it bears on what the criterion says, and not only on what its neighbours say too.
    pub shares_words: bool,
}

impl Candidate {
    fn site(&self) -> &Site {
        &self.file.sites[self.site]
    }

    pub fn mutant(&self) -> &Mutant {
        &self.site().mutant
    }

    pub fn is_setting(&self) -> bool {
        self.site().is_setting
    }
}

impl<'m> Ranker<'m> {
    pub fn new(model: &'m Model, documents: &[Doc], runs: &[&'m Coverage]) -> Self {
        let mut executions: FxHashMap<&str, FxHashMap<u32, u32>> = FxHashMap::default();
        for (path, lines) in runs.iter().flat_map(|run| &run.files) {
            let counts = executions.entry(path).or_default();
            for &line in lines {
                *counts.entry(line).or_default() += 1;
            }
        }
        Self {
            files: SourceFiles::new(model),
            timeline: Timeline::of_ticks(model, documents),
            vocabularies: Vocabularies::of(documents),
            executions,
            runs: runs.len(),
        }
    }

    /// The mutations that count for a criterion, the most telling first.
    pub fn rank(
        &self,
        criterion: Criterion,
        named: &[DefinitionId],
        coverage: Option<&Coverage>,
    ) -> Vec<Candidate> {
        let near = self.files.around(criterion);
        let wording = Wording::of(criterion, &self.vocabularies);
        let mut candidates = self.reached(&near, coverage, &wording);
        if !named.is_empty() {
            self.keep_within(named, &mut candidates);
        }

        let fits: Vec<_> = (candidates.iter())
            .map(|it| wording.fit(&it.file, it.site()))
            .collect();
        let word_scores = wording::scores(&fits);
        let mut mentions = criterion.sources();
        mentions.retain(|it| matches!(it.via, SourceVia::Mention | SourceVia::Citation));

        let tick = self.timeline.tick(criterion.document(), criterion.line());
        let mut arrivals: FxHashMap<String, FxHashSet<String>> = FxHashMap::default();
        for (at, candidate) in candidates.iter_mut().enumerate() {
            let (file, site) = (&candidate.file, &candidate.file.sites[candidate.site]);
            let line = file.text.line(site.mutant.line);
            let is_exact = wording.is_spelled_in(line);
            let under_id = under_id(&mentions, file, site);
            let arrived = arrivals.entry(file.path.clone()).or_insert_with(|| {
                let added = tick.map(|commit| self.timeline.lines_added(commit, &file.path));
                added.unwrap_or_default()
            });
            let steps = steps_to(&near, file, site);
            let mut score = 1.0
                + WORDS * word_scores[at]
                + UNDER_ITS_ID * under_id
                + IN_THE_FILE_IT_NAMES * f32::from(wording.has_any(&file.name_terms))
                + EXACT_NAME_OR_NUMBER * f32::from(is_exact)
                + ARRIVED_WITH_TICK * f32::from(arrived.contains(line.trim()))
                + steps.map_or(0.0, |steps| NEAR_ITS_SOURCES / (1 + steps) as f32);
            let mut is_unlikely = site.is_setting && !is_exact;
            if let Some(lines) = coverage.and_then(|it| it.files.get(&file.path)) {
                let branch = branch_line(file, &site.mutant);
                // A guard is executed by all, and is as particular as the branch that it opens.
                let telling = branch.filter(|it| lines.contains(it));
                score += PARTICULAR
                    * self.particularity(file, telling.unwrap_or(site.mutant.statement_line));
                is_unlikely |= branch.is_some()
                    && telling.is_none()
                    && site.mutant.operator != Operator::ForceTrue;
            }
            candidate.score = if is_unlikely {
                score * UNLIKELY_SHARE
            } else {
                score
            };
            candidate.shares_words = is_exact || under_id > 0.0 || wording.is_own(&fits[at]);
        }
        spread(&mut candidates, wording.denies);
        candidates
    }

    /// What the tests executed, or without coverage what they may. Coverage says nothing of a
    /// setting, which counts if that code reads it or the criterion names it.
    fn reached(
        &self,
        near: &Steps,
        coverage: Option<&Coverage>,
        wording: &Wording,
    ) -> Vec<Candidate> {
        let mut paths: BTreeSet<&String> = near.keys().map(|(path, _)| path).collect();
        paths.extend(coverage.iter().flat_map(|it| it.files.keys()));
        let mut candidates = Vec::new();
        for file in paths.into_iter().filter_map(|path| self.files.get(path)) {
            let executed = coverage.and_then(|it| it.files.get(&file.path));
            for (index, site) in file.sites.iter().enumerate() {
                let is_near = || steps_to(near, &file, site).is_some();
                let counts = if site.is_setting {
                    is_near() || wording.has_any(file.terms_of(site.mutant.line))
                } else if coverage.is_some() {
                    let lines = [site.mutant.line, site.mutant.statement_line];
                    executed.is_some_and(|all| lines.iter().any(|line| all.contains(line)))
                } else {
                    is_near()
                };
                if counts {
                    candidates.push(Candidate {
                        file: Arc::clone(&file),
                        site: index,
                        score: 0.0,
                        shares_words: false,
                    });
                }
            }
        }
        candidates
    }

    /// Keeps what is in the named definitions or in what they call. A type or a constant does
    /// little by itself, so the functions that use one count too.
    fn keep_within(&self, named: &[DefinitionId], candidates: &mut Vec<Candidate>) {
        let scope = self
            .files
            .follow(named.iter().map(|id| (id.clone(), 0)).collect());
        let mut passive = Vec::new();
        for (path, index) in named {
            let definition = self
                .files
                .get(path)
                .map(|file| file.definitions[*index].clone());
            passive.extend(definition.filter(|it| it.body.is_none()).map(|it| it.name));
        }
        candidates.retain(|candidate| {
            let (file, site) = (&candidate.file, candidate.site());
            let mut around = site.within.iter().map(|&index| &file.definitions[index]);
            steps_to(&scope, file, site).is_some()
                || around.any(|it| {
                    it.body.is_some() && passive.iter().any(|name| it.uses.contains(name))
                })
        });
    }

    fn particularity(&self, file: &SourceFile, line: u32) -> f32 {
        let counts = self.executions.get(file.path.as_str());
        let count = counts.and_then(|counts| counts.get(&line));
        count.map_or(0.0, |&count| rarity(count, self.runs))
    }
}

/// 1 if a comment that leads to the line names the criterion. One above the whole definition may
/// name several, and counts for half.
fn under_id(mentions: &[Source], file: &SourceFile, site: &Site) -> f32 {
    let explaining = file.explaining_lines(site);
    let start = site
        .within
        .last()
        .map_or(0, |&it| file.definitions[it].lines.start);
    let mut best = 0.0;
    for &line in explaining.iter().chain([&site.mutant.line]) {
        if mentions
            .iter()
            .any(|it| it.line == line && it.path == file.path)
        {
            best = f32::max(best, if line < start { 0.5 } else { 1.0 });
        }
    }
    best
}

/// A method is a step further than its type.
fn steps_to(steps: &Steps, file: &SourceFile, site: &Site) -> Option<u32> {
    let outwards = site.within.iter().rev().zip(0..);
    let known =
        outwards.filter_map(|(&index, out)| Some(steps.get(&(file.path.clone(), index))? + out));
    known.min()
}

/// The first line of the block that a mutated condition opens.
fn branch_line(file: &SourceFile, mutant: &Mutant) -> Option<u32> {
    let head = match mutant.operator {
        Operator::ForceFalse | Operator::ForceTrue => file.text.line_of(mutant.span.end),
        Operator::MoveGuard => mutant.line,
        _ => return None,
    };
    let is_code = |&line: &u32| !file.is_comment(line) && !file.text.line(line).trim().is_empty();
    let opens_block = file.text.line(head).trim_end().ends_with([':', '{']);
    (head + 1..=file.text.line_count())
        .find(is_code)
        .filter(|_| opens_block)
}

/// Sorts so that a few tries cover several lines and kinds of change. Where a criterion says that
/// something does not happen, doing it before the guard is the very break to try, so that does not
/// wait its turn.
fn spread(candidates: &mut [Candidate], denies: bool) {
    let best_first = |a: &Candidate, b: &Candidate| b.score.total_cmp(&a.score);
    candidates.sort_by(best_first);
    let mut shares: FxHashMap<(String, u32), f32> = FxHashMap::default();
    let mut kind_shares: FxHashMap<_, f32> = FxHashMap::default();
    for candidate in candidates.iter_mut() {
        if denies && candidate.mutant().operator == Operator::MoveGuard {
            continue;
        }
        let line = (candidate.file.path.clone(), candidate.mutant().line);
        let share = shares.entry(line).or_insert(1.0);
        candidate.score *= *share;
        *share *= SAME_LINE_SHARE;
        let definition = candidate.site().within.last().copied();
        let kind = (
            candidate.file.path.clone(),
            definition,
            candidate.mutant().operator,
        );
        let share = kind_shares.entry(kind).or_insert(1.0);
        candidate.score *= *share;
        *share *= SAME_KIND_SHARE;
    }
    candidates.sort_by(best_first);
}
