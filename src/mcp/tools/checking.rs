//! The tools that find what is wrong, unproven or affected.

use anyhow::{Result, anyhow, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Access, Tool};
use crate::config::Severity;
use crate::mcp::call::Call;
use crate::mcp::reply::{Pager, Paging};
use crate::model::{Model, Question};
use crate::ops::check::{PassedOver, keep_new};
use crate::ops::impact::assess;
use crate::report::json::view;
use crate::report::terminal::audit::{self, Audit};
use crate::report::terminal::changes::{Affected, Reached};
use crate::report::terminal::near_misses;
use crate::report::terminal::suggestions::Entry;
use crate::rules;
use crate::suggest::{Candidate, Search};

const USUAL_CANDIDATES: usize = 3;
const MOST_CODE_LINES: usize = 60;
const MOST_CODE_BYTES: usize = 3_000;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new::<_, CheckOutput>(
            "check",
            Access::Reads,
            "Find ticks with no proof, broken dependencies and stale line references. Errors come \
             first. Call it after editing, with `since: \"HEAD\"` for only what your edits caused.",
            check,
        ),
        Tool::new::<_, SuggestOutput>(
            "suggest",
            Access::Reads,
            "Rank the existing tests for each criterion that has none, with each candidate's code. \
             A suggestion proves nothing: read the code, and link a test only if it would fail were \
             the criterion false.",
            suggest,
        ),
        Tool::new::<_, ImpactOutput>(
            "impact",
            Access::Reads,
            "What a change to some files bears on: the criteria (the most direct first), the commands \
             that prove them again, the phases downstream, and the files, paged in that order.",
            impact,
        ),
        Tool::new::<_, Audit>(
            "audit",
            Access::Reads,
            "The release gate: it passes only if every criterion is ticked and proven, or waived. \
             Without `results`, having a test is enough. The unmet criteria, the waived ones, \
             the phases and what was left out are paged in that order.",
            audit,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CheckArguments {
    /// Report only on these files and folders.
    #[serde(default)]
    paths: Vec<String>,
    /// Report only what is new since HEAD branched off from this revision.
    since: Option<String>,
    /// Fail on warnings too.
    #[serde(default)]
    strict: bool,
    /// JUnit XML files or globs. With them, only a test that passed proves anything.
    #[serde(default)]
    results: Vec<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct CheckOutput<'f> {
    passed: bool,
    /// On all pages.
    errors: usize,
    /// On all pages.
    warnings: usize,
    findings: Vec<view::Finding<'f>>,
    #[serde(flatten)]
    passed_over: &'f PassedOver,
}

fn check(call: &Call, args: CheckArguments) -> Result<Value> {
    let base = call.workspace.branch_point(args.since.as_deref())?;
    let model = call.model_for_findings(
        Question::of_check(base.is_some()),
        &args.paths,
        &args.results,
    )?;
    let findings = rules::check(&model);
    if let Some(note) = near_misses::require_something_to_check(&model, &findings)? {
        call.note(note);
    }
    let checked = keep_new(&model, findings, base)?;

    let mut findings: Vec<_> = checked.findings.iter().map(view::Finding::new).collect();
    findings.sort_by_key(|finding| finding.severity != Severity::Error);
    let errors = findings.partition_point(|finding| finding.severity == Severity::Error);
    let mut pager = Pager::new(&args.paging);
    let output = CheckOutput {
        passed: checked.passes(args.strict),
        errors,
        warnings: findings.len() - errors,
        findings: pager.take(findings)?,
        passed_over: &checked.passed_over,
    };
    call.reply(output, Some(pager.page()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SuggestArguments {
    /// Only these criteria, phases, documents and folders.
    #[serde(default)]
    names: Vec<String>,
    /// How many tests to list for each criterion; 3 by default.
    candidates: Option<std::num::NonZeroUsize>,
    /// Fill each list with long shots, whose confidence is `unlikely`.
    #[serde(default)]
    wide: bool,
    /// Search by these words, in place of those of the one criterion in `names`.
    query: Option<String>,
    /// List the criteria whose linked tests all seem to be about something else.
    #[serde(default)]
    linked: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct SuggestOutput<'s> {
    suggestions: Vec<Entry<'s, CandidateWithCode<'s>>>,
}

#[derive(Serialize, JsonSchema)]
struct CandidateWithCode<'s> {
    #[serde(flatten)]
    candidate: &'s Candidate,
    code: String,
    /// How many more lines of the test are in its file.
    lines_left_out: usize,
}

fn suggest(call: &Call, args: SuggestArguments) -> Result<Value> {
    let model = call.model(Question::Criteria, &[], &[])?;
    let search = Search {
        limit: args.candidates.map_or(USUAL_CANDIDATES, usize::from),
        is_wide: args.wide,
        query: args.query.as_deref(),
        is_for_linked: args.linked,
    };
    let criteria = search.targets(&model, &call.names.all_from_the_root(&args.names))?;
    let mut pager = Pager::new(&args.paging);
    let found = search.run(&model, pager.candidates(&criteria));
    let mut entries = Vec::new();
    for suggestion in &found {
        let tests = suggestion.tests.iter().map(|it| with_code(&model, it));
        entries.push(Entry::new(suggestion, tests.collect::<Result<_>>()?));
    }
    let suggestions = pager.fill(entries)?;
    call.reply(SuggestOutput { suggestions }, Some(pager.page()))
}

fn with_code<'s>(model: &Model, candidate: &'s Candidate) -> Result<CandidateWithCode<'s>> {
    let path = &candidate.path;
    let text = model
        .snapshot
        .text(path)
        .map_err(|error| anyhow!("{path} {error}"))?;
    let lines = candidate.test.lines;
    let mut code = String::new();
    let mut lines_left_out = lines.count();
    for number in (lines.start..=lines.end).take(MOST_CODE_LINES) {
        let line = text.line(number);
        if code.len() + line.len() > MOST_CODE_BYTES && !code.is_empty() {
            break;
        }
        code += line;
        code.push('\n');
        lines_left_out -= 1;
    }
    Ok(CandidateWithCode {
        candidate,
        code,
        lines_left_out,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ImpactArguments {
    /// Files and folders.
    #[serde(default)]
    paths: Vec<String>,
    /// Take the files that changed since HEAD branched off from this revision, such as `HEAD`.
    since: Option<String>,
    /// Results of `roadmap bite`, which tell where each criterion's code is, even once stale.
    #[serde(default)]
    results: Vec<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct ImpactOutput<'m> {
    criteria: Vec<Reached<'m>>,
    commands: Vec<String>,
    phases: Vec<view::Phase<'m>>,
    files: Vec<String>,
}

fn impact(call: &Call, args: ImpactArguments) -> Result<Value> {
    if args.paths.is_empty() && args.since.is_none() {
        bail!("no file was named\nhelp: give `paths`, or `since` for the files that changed");
    }
    let warn = |note: &str| call.note(note.to_owned());
    let (files, base) = call
        .names
        .changed(&args.paths, args.since.as_deref(), warn)?;
    let model = call.model(Question::Criteria, &[], &args.results)?;
    let affected = Affected::new(&files, assess(&model, &files, base));
    let mut pager = Pager::new(&args.paging);
    let output = ImpactOutput {
        criteria: pager.take(affected.criteria)?,
        commands: pager.take(affected.commands)?,
        phases: pager.take(affected.phases)?,
        files: pager.take(files.clone())?,
    };
    call.reply(output, Some(pager.page()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AuditArguments {
    /// Only these documents and folders.
    #[serde(default)]
    paths: Vec<String>,
    /// Only this phase, as ALIAS or DOC#ALIAS.
    phase: Option<String>,
    /// JUnit XML files or globs. With them, only a test that passed proves anything.
    #[serde(default)]
    results: Vec<String>,
    /// Count only tests that caught a mutation, in the results of `roadmap bite`.
    #[serde(default)]
    bitten: bool,
    #[serde(flatten)]
    paging: Paging,
}

fn audit(call: &Call, args: AuditArguments) -> Result<Value> {
    let model = call.model(Question::Criteria, &args.paths, &args.results)?;
    let model = model.for_the_gate(args.bitten);
    let mut audit = audit::audit(&model, args.phase.as_deref(), 100.0)?;
    let mut pager = Pager::new(&args.paging);
    audit.unmet = pager.take(audit.unmet)?;
    audit.waived = pager.take(audit.waived)?;
    audit.phases = pager.take(audit.phases)?;
    audit.omissions = pager.take_omissions(audit.omissions)?;
    call.reply(audit, Some(pager.page()))
}
