//! Breaks the code behind each criterion in a copy of the repository, and sees whether its own
//! tests notice.

mod benches;
mod declared;
mod declaring;
mod generated;
mod hollow;
mod rank;
mod sources;
mod test_code;
mod wording;

use anyhow::Result;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::impact::{Reach, assess, changed_since};
use super::run::Portion;
use super::schedule::test_runs;
use crate::model::{Criterion, Model};
use crate::proof::Results;
use crate::proof::bite::Bite;
use crate::proof::execute::Limit;
use crate::proof::fingerprint::Fingerprint;
use crate::proof::judgement::{Judgement, Verdict};
use crate::proof::junit::{self, Case};
use crate::proof::workers::in_parallel;
use crate::spec::Claim;
use benches::Benches;
use declared::Rewind;
use generated::{Generator, Unchanged};
use sources::SourceFiles;

/// The most generated mutations for one criterion, unless the user says otherwise.
pub const USUAL_TRIES: usize = 16;

pub struct Options<'a> {
    pub method: Method<'a>,
    /// For each command on the unchanged code, and for one with a declared mutation.
    pub limit: Limit<'a>,
}

/// How the code is broken.
#[derive(Clone, Copy)]
pub enum Method<'a> {
    /// By the mutations that criteria declare.
    Declared,
    /// Likewise, and by generated ones for a criterion that declares none.
    Generated { tries: usize },
    /// By putting the source back to a revision.
    Against(&'a str),
}

/// What a caller may show while it waits.
pub enum Progress<'m> {
    /// How many steps there are.
    Planned(usize),
    Started(Criterion<'m>),
    Ended,
}

#[derive(Serialize, JsonSchema)]
pub struct Judged {
    pub criterion: String,
    pub doc: String,
    pub verdict: Verdict,
    pub reason: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Tried {
    pub criterion: String,
    pub doc: String,
    pub outcome: Bite,
    pub reason: String,
    pub generated: bool,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub change: Option<String>,
    /// For the few survivors that are worth reading: the diff that would declare it.
    pub diff: Option<String>,
}

/// All that was learnt of one criterion.
pub struct Finding<'m> {
    pub criterion: Criterion<'m>,
    /// A rewind gives none.
    pub judgement: Option<Judgement>,
    pub bites: Vec<Tried>,
    /// Why its lines were chosen without coverage, and what would do better.
    pub advice: Option<String>,
    pub fails: bool,
    /// The results of its declared mutations.
    cases: Vec<Case>,
}

pub struct Bitten<'m> {
    /// In the order of the criteria.
    pub findings: Vec<Finding<'m>>,
    /// Why it ended early. The findings are then those that were finished.
    pub interruption: Option<anyhow::Error>,
    /// The unchanged runs, the declared mutations and the verdicts.
    pub cases: Vec<Case>,
    fingerprint: Fingerprint,
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    pub criteria: Vec<Judged>,
    pub bites: Vec<Tried>,
}

/// Whether `method` has anything to try on a criterion.
pub fn applies(method: Method, criterion: Criterion) -> bool {
    let declares = !criterion.written().offer.mutations.is_empty();
    criterion.claim() != Claim::Dropped
        && match method {
            Method::Declared => declares,
            Method::Generated { .. } => declares || !test_runs(criterion).is_empty(),
            Method::Against(_) => {
                !criterion.evidence().tests.is_empty() || !test_runs(criterion).is_empty()
            }
        }
}

/// Whether a criterion is among "all that are done", and is to be proven here.
pub fn is_due(criterion: Criterion) -> bool {
    criterion.is_claimed() && !criterion.is_external() && criterion.waiver().is_none()
}

/// Keeps the done criteria whose tests or source have changed since the branch left `revision`.
/// The tests of work that is still open may fail, which is no fault of the branch.
pub fn keep_touched(model: &Model, revision: &str, criteria: &mut Vec<Criterion>) -> Result<()> {
    let base = model
        .snapshot
        .repo
        .require_history()?
        .merge_base(revision)?;
    let changed = changed_since(&model.snapshot, base)?;
    let files = SourceFiles::new(model);
    let mut touched = FxHashSet::default();
    for (criterion, reach) in assess(model, &changed, Some(base)).criteria {
        // Tests import far more than they use, so the calls must lead to the change.
        let is_called = || {
            let called = files.around(criterion).into_keys();
            called.into_iter().any(|(path, _)| changed.contains(&path))
        };
        if reach != Reach::Import || criterion.rests_on().len() > 0 || is_called() {
            touched.insert(criterion.index);
        }
    }
    criteria.retain(|it| it.is_claimed() && touched.contains(&it.index));
    Ok(())
}

enum Event<'m> {
    Started(Criterion<'m>),
    Measured(Unchanged<'m>),
    Found(Finding<'m>),
}

/// Bites the criteria. An error from `watch` ends it, as an interruption does.
pub fn bite<'m>(
    model: &'m Model,
    criteria: &[Criterion<'m>],
    options: &Options<'m>,
    portion: &Portion,
    mut watch: impl FnMut(Progress<'m>) -> Result<()>,
) -> Result<Bitten<'m>> {
    let (rewind, tries) = match options.method {
        Method::Declared => (None, 0),
        Method::Generated { tries } => (None, tries),
        Method::Against(revision) => (Some(Rewind::to(model, revision)?), 0),
    };
    let is_generated = |it: Criterion| tries > 0 && it.written().offer.mutations.is_empty();
    let (to_do, mut findings) = divide(criteria, options.method, portion);
    let kept = findings.len();
    let second_steps = to_do.iter().filter(|&&it| is_generated(it)).count();
    watch(Progress::Planned(to_do.len() + second_steps))?;
    let fingerprint = Fingerprint::take(&model.snapshot, model.written_documents());
    let benches = Benches::new(&model.code.suite, options.limit);

    let mut take = |event, measured: &mut Vec<Unchanged<'m>>| {
        match event {
            Event::Started(criterion) => return watch(Progress::Started(criterion)),
            Event::Measured(unchanged) => measured.push(unchanged),
            Event::Found(finding) => findings.push(finding),
        }
        watch(Progress::Ended)
    };
    // Every unchanged run comes first, since a line is ranked by how few criteria execute it.
    let mut measured = Vec::new();
    let mut outcome = in_parallel(
        &to_do,
        portion.jobs,
        |&criterion, worker| {
            worker.tell(Event::Started(criterion));
            worker.tell(match &rewind {
                Some(rewind) => Event::Found(rewind.try_on(criterion, &benches)?),
                None if is_generated(criterion) => {
                    Event::Measured(Unchanged::run(criterion, &benches)?)
                }
                None => Event::Found(declared::try_all(criterion, &benches)?),
            });
            Ok(())
        },
        |event| take(event, &mut measured),
    );
    if outcome.is_ok() && !measured.is_empty() {
        let generator = Generator::new(model, &measured, &benches, tries);
        outcome = in_parallel(
            &measured,
            portion.jobs,
            |unchanged, worker| {
                worker.tell(Event::Started(unchanged.criterion));
                worker.tell(Event::Found(generator.judge(unchanged)?));
                Ok(())
            },
            |event| take(event, &mut Vec::new()),
        );
    }

    let mut cases = benches.unchanged_cases(&to_do);
    for finding in &findings[kept..] {
        cases.extend(finding.cases.iter().cloned());
        let judgement = finding.judgement.clone();
        cases.extend(judgement.map(|it| finding.criterion.verdict_case(it)));
    }
    if let Some(earlier) = &portion.earlier {
        let commands = criteria.iter().flat_map(|&it| test_runs(it));
        cases = earlier.followed_by(cases, &commands.map(|it| it.key()).collect());
    }
    findings.sort_by_key(|finding| finding.criterion.index);
    Ok(Bitten {
        findings,
        interruption: outcome.err(),
        cases,
        fingerprint,
    })
}

/// This shard's criteria: those to try, and those that earlier results show to be guarded.
fn divide<'m>(
    criteria: &[Criterion<'m>],
    method: Method,
    portion: &Portion,
) -> (Vec<Criterion<'m>>, Vec<Finding<'m>>) {
    let mut seen = FxHashSet::default();
    let all = criteria.iter().copied().filter(|&it| {
        let is_wanted = match method {
            // One with no test is still given its verdict.
            Method::Generated { .. } => it.claim() != Claim::Dropped,
            Method::Declared | Method::Against(_) => applies(method, it),
        };
        is_wanted && seen.insert(it.index)
    });
    let earlier = portion.earlier.as_ref();
    let earlier = earlier.filter(|_| !matches!(method, Method::Against(_)));
    let (mut to_do, mut kept) = (Vec::new(), Vec::new());
    for (_, criterion) in all.enumerate().filter(|(at, _)| portion.shard.has(*at)) {
        match earlier.and_then(|results| guarded_in(results, criterion)) {
            Some(judgement) => kept.push(Finding::of(criterion, judgement)),
            None => to_do.push(criterion),
        }
    }
    (to_do, kept)
}

fn guarded_in(results: &Results, criterion: Criterion) -> Option<Judgement> {
    let key = criterion.result_key();
    let mut records = results.verdicts(&key);
    let record = records.find(|record| {
        let now = || criterion.verdict_case(record.judgement.clone()).record;
        record.judgement.verdict == Verdict::Guarded
            && now().is_some_and(|now| now.subject == record.subject)
    })?;
    Some(record.judgement.clone())
}

impl<'m> Finding<'m> {
    fn of(criterion: Criterion<'m>, judgement: Judgement) -> Self {
        let mut bites = Vec::new();
        for bite in &judgement.bites {
            bites.push(Tried {
                generated: true,
                path: Some(bite.path.clone()),
                line: Some(bite.line),
                change: Some(bite.change.clone()),
                ..Tried::new(criterion, bite.outcome, bite.reason.clone())
            });
        }
        Self {
            criterion,
            fails: judgement.verdict == Verdict::Hollow,
            judgement: Some(judgement),
            bites,
            advice: None,
            cases: Vec::new(),
        }
    }

    /// For a verdict that no mutation led to.
    fn untried(criterion: Criterion<'m>, verdict: Verdict, reason: String) -> Self {
        let judgement = Judgement {
            verdict,
            reason,
            bites: Vec::new(),
            executed: Vec::new(),
        };
        Self::of(criterion, judgement)
    }
}

impl Tried {
    fn new(criterion: Criterion, outcome: Bite, reason: String) -> Self {
        Self {
            criterion: criterion.label(),
            doc: criterion.document().path().to_owned(),
            outcome,
            reason,
            generated: false,
            path: None,
            line: None,
            change: None,
            diff: None,
        }
    }
}

impl Bitten<'_> {
    pub fn passed(&self) -> bool {
        self.interruption.is_none() && !self.findings.iter().any(|finding| finding.fails)
    }

    pub fn report(&self) -> Report {
        let (mut criteria, mut bites) = (Vec::new(), Vec::new());
        for finding in &self.findings {
            bites.extend(finding.bites.iter().cloned());
            criteria.extend(finding.judgement.iter().map(|judgement| Judged {
                criterion: finding.criterion.label(),
                doc: finding.criterion.document().path().to_owned(),
                verdict: judgement.verdict,
                reason: judgement.reason.clone(),
            }));
        }
        Report { criteria, bites }
    }

    /// The results as a file that `--results` reads.
    pub fn junit(&self) -> String {
        junit::write("roadmap bite", &self.cases, Some(&self.fingerprint))
    }
}
