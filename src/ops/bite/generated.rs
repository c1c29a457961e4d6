//! Tries generated mutations of a criterion's most telling lines, until there is a verdict.

use std::time::Duration;

use anyhow::Result;

use super::benches::{Baseline, Benches};
use super::hollow::{Contact, contact};
use super::rank::{Candidate, Ranker};
use super::{Finding, Tried, declaring};
use crate::model::{Criterion, Doc, Model};
use crate::ops::schedule::{test_runs, why_nothing_runs};
use crate::proof::Coverage;
use crate::proof::Invocation;
use crate::proof::bite::{Bite, Changes, Reaction};
use crate::proof::judgement::{GeneratedBite, Judgement, SourceLine, Verdict};
use crate::proof::sharing::{self, Group};
use crate::repo::paths;
use crate::text::Edit;
use crate::text::words::{count, is_one_of};

/// The runs that a guarded criterion gets after the unchanged one, however soon it is known.
const FEWEST_RUNS: usize = 3;
const MOST_SURVIVORS_SHOWN: usize = 2;
const MOST_EXECUTED_LINES: usize = 4;

/// A criterion, and how its tests ran before any change.
pub struct Unchanged<'m> {
    pub criterion: Criterion<'m>,
    commands: Vec<Invocation>,
    /// `None` if it has no test that can be run.
    baseline: Option<Baseline>,
}

impl<'m> Unchanged<'m> {
    pub fn run(criterion: Criterion<'m>, benches: &Benches) -> Result<Self> {
        let mut commands = test_runs(criterion);
        let joined = joined(criterion.model, &commands);
        // One process is quicker than many, but it stands for them only if both ways pass.
        if joined.len() < commands.len()
            && benches.with(|bench| bench.baseline(&commands))?.is_ok()
            && benches.baseline(&joined)?.duration.is_ok()
        {
            commands = joined;
        }
        let baseline = (!commands.is_empty()).then(|| benches.baseline(&commands));
        Ok(Self {
            criterion,
            baseline: baseline.transpose()?,
            commands,
        })
    }
}

/// As few commands as run the same tests.
fn joined(model: &Model, commands: &[Invocation]) -> Vec<Invocation> {
    let all: Vec<&Invocation> = commands.iter().collect();
    let groups = sharing::groups(&model.code.suite, &model.config.settings.allow, &all);
    let command = |group: Group| {
        group
            .joined
            .unwrap_or_else(|| all[group.members[0]].clone())
    };
    groups.into_iter().map(command).collect()
}

pub struct Generator<'a, 'm> {
    ranker: Ranker<'a>,
    benches: &'a Benches<'m>,
    tries: usize,
    /// The longest unchanged run, which is the one that had to build everything.
    longest: Duration,
}

impl<'a, 'm> Generator<'a, 'm> {
    pub fn new(
        model: &'m Model,
        all: &'a [Unchanged<'m>],
        benches: &'a Benches<'m>,
        tries: usize,
    ) -> Self {
        let mut documents: Vec<Doc> = all.iter().map(|it| it.criterion.document()).collect();
        documents.sort_by_key(|it| it.index);
        documents.dedup_by_key(|it| it.index);
        let baselines = all.iter().filter_map(|it| it.baseline.as_ref());
        let runs: Vec<&Coverage> = baselines
            .clone()
            .filter_map(|it| it.coverage.as_deref().ok())
            .collect();
        let durations = baselines.filter_map(|it| it.duration.clone().ok());
        Self {
            ranker: Ranker::new(model, &documents, &runs),
            benches,
            tries,
            longest: durations.max().unwrap_or_default(),
        }
    }

    pub fn judge(&self, unchanged: &Unchanged<'m>) -> Result<Finding<'m>> {
        let criterion = unchanged.criterion;
        let unknown = |reason| Finding::untried(criterion, Verdict::Unknown, reason);
        let Some(baseline) = &unchanged.baseline else {
            return Ok(unknown(why_nothing_runs(criterion)));
        };
        let duration = match &baseline.duration {
            Ok(duration) => *duration,
            Err(reason) => {
                return Ok(Finding {
                    bites: vec![Tried::new(criterion, Bite::BaselineFailed, reason.clone())],
                    fails: true,
                    ..unknown(reason.clone())
                });
            }
        };
        let react = |changes: &Changes| {
            let is_built = changes
                .keys()
                .any(|it| is_one_of(paths::extension(it), "rs go java"));
            let usual = if is_built { self.longest } else { duration };
            self.benches.react(&unchanged.commands, changes, usual)
        };

        let files = &self.ranker.files;
        let named = files.named_by(criterion);
        let mut coverage = baseline.coverage.as_deref().ok();
        let mut fewest = FEWEST_RUNS;
        match contact(criterion, &named, files, coverage, react)? {
            Contact::Assumed => {}
            Contact::Tripped => (coverage, fewest) = (None, fewest - 1),
            Contact::Doubtful(reason) => return Ok(unknown(reason)),
            Contact::Never(reason) => {
                return Ok(Finding::untried(criterion, Verdict::Hollow, reason));
            }
        }
        let mut candidates = self.ranker.rank(criterion, &named.definitions, coverage);
        if candidates.is_empty() && coverage.take().is_some() {
            // The work may have been done in a process that was not measured.
            candidates = self.ranker.rank(criterion, &named.definitions, None);
        }

        let (bites, diffs) = self.try_best(criterion.model, &candidates, fewest, react)?;
        let (verdict, reason) = verdict(&bites, coverage.is_some());
        let executed = coverage
            .map(|_| best_lines(&candidates))
            .unwrap_or_default();
        let mut finding = Finding::of(
            criterion,
            Judgement {
                verdict,
                reason,
                bites,
                executed,
            },
        );
        for (tried, diff) in finding.bites.iter_mut().zip(diffs) {
            tried.diff = diff;
        }
        finding.advice = baseline.coverage.clone().err();
        Ok(finding)
    }

    /// The outcomes, and for each the diff to show, if it is worth showing.
    fn try_best(
        &self,
        model: &Model,
        candidates: &[Candidate],
        fewest: usize,
        react: impl Fn(&Changes) -> Result<Reaction>,
    ) -> Result<(Vec<GeneratedBite>, Vec<Option<String>>)> {
        let (mut bites, mut diffs) = (Vec::new(), Vec::new());
        let mut is_guarded = false;
        for candidate in candidates {
            if bites.len() >= self.tries || (is_guarded && bites.len() >= fewest) {
                break;
            }
            let (path, mutant) = (&candidate.file.path, candidate.mutant());
            let edit = Edit {
                span: mutant.span.clone(),
                replacement: mutant.replacement.clone(),
            };
            let Some(changes) = candidate.file.edited(model, edit) else {
                continue;
            };
            let (outcome, reason) = outcome(react(&changes)?);
            is_guarded |= outcome == Bite::Caught;
            let is_shown = outcome == Bite::Survived
                && candidate.shares_words
                && diffs.iter().flatten().count() < MOST_SURVIVORS_SHOWN;
            let changed = changes[path].as_deref().filter(|_| is_shown);
            diffs.push(changed.and_then(|new| declaring::diff(&model.snapshot, path, new)));
            bites.push(GeneratedBite {
                path: path.clone(),
                line: mutant.line,
                change: mutant.change.clone(),
                outcome,
                reason,
            });
        }
        Ok((bites, diffs))
    }
}

/// A crash or an endless loop would stop any test, however little it checks.
fn outcome(reaction: Reaction) -> (Bite, String) {
    let no_catch = |what| {
        (
            Bite::NotApplied,
            format!("{what}, which shows nothing about the tests"),
        )
    };
    match reaction {
        Reaction::Passed => (Bite::Survived, "the tests still pass".to_owned()),
        Reaction::Caught(reason) => (Bite::Caught, reason),
        Reaction::Crashed(reason) | Reaction::Broken(reason) => no_catch(reason),
        Reaction::TimedOut => no_catch("it ran far longer than before".to_owned()),
    }
}

fn verdict(bites: &[GeneratedBite], has_coverage: bool) -> (Verdict, String) {
    let with = |outcome| bites.iter().filter(move |it| it.outcome == outcome);
    let survivors = with(Bite::Survived).count();
    if let Some(GeneratedBite {
        path, line, change, ..
    }) = with(Bite::Caught).next()
    {
        (
            Verdict::Guarded,
            format!("its tests noticed when {change} at {path}:{line}"),
        )
    } else if survivors > 0 {
        let place = if has_coverage {
            "lines that they execute"
        } else {
            "its likely source"
        };
        let missed = count(survivors, "mutation");
        (
            Verdict::Unguarded,
            format!("its tests passed with {missed} of {place}, and caught none"),
        )
    } else if bites.is_empty() {
        (
            Verdict::Unknown,
            "no source of it was found that can be mutated".to_owned(),
        )
    } else {
        (
            Verdict::Unknown,
            "no mutation got as far as a check of a value".to_owned(),
        )
    }
}

/// The best line of each of the first few definitions.
fn best_lines(candidates: &[Candidate]) -> Vec<SourceLine> {
    let mut seen = std::collections::BTreeSet::new();
    let executed = candidates.iter().filter(|it| !it.is_setting());
    let firsts = executed.filter(|it| seen.insert((&it.file.path, &it.mutant().definition)));
    let lines = firsts.take(MOST_EXECUTED_LINES).map(|it| SourceLine {
        path: it.file.path.clone(),
        line: it.mutant().line,
    });
    lines.collect()
}
