//! Stale citations, and those that could not be checked.

use super::{Finding, repairs};
use crate::config::Rule;
use crate::model::{LostSymbol, Model, Reference};
use crate::text::STDIN;
use crate::text::words::{count, list};
use crate::track::repair::{Repair, RepairMode};
use crate::track::{Doubt, Place, Verdict};

pub const RULES: [Rule; 6] = [
    Rule::MovedRef,
    Rule::ChangedRef,
    Rule::GoneRef,
    Rule::SuspectRef,
    Rule::AmbiguousRef,
    Rule::UncheckedRef,
];
const MOST_REASONS: usize = 3;

/// The subject of the one finding for all the citations whose history is missing.
pub const MISSING_HISTORY: &str = "missing history";

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    let mut unknown = Vec::new();
    for file in repairs::plan(model, RepairMode::Safe) {
        for (reference, repair) in file.decisions {
            if let Some(rule) = rule_for(reference.tracked.verdict) {
                findings.push(with_remedy(stale(rule, &reference), &reference, repair));
            } else if let Some(path) = reference.tracked.filtered_file() {
                findings.push(filtered(&reference, path));
            } else if reference.tracked.verdict == Verdict::Unknown {
                unknown.push(reference);
            }
        }
    }
    if let Some(first) = unknown.first() {
        findings.push(unchecked(model, first, unknown.len()));
    }
}

/// The rule that reports a verdict, if the verdict is a stale one.
pub fn rule_for(verdict: Verdict) -> Option<Rule> {
    match verdict {
        Verdict::Moved => Some(Rule::MovedRef),
        Verdict::Changed => Some(Rule::ChangedRef),
        Verdict::Gone => Some(Rule::GoneRef),
        Verdict::Suspect => Some(Rule::SuspectRef),
        Verdict::Ambiguous => Some(Rule::AmbiguousRef),
        Verdict::Fresh | Verdict::External | Verdict::Unknown => None,
    }
}

fn on_citation(rule: Rule, reference: &Reference, message: String) -> Finding {
    let Reference { file, citation, .. } = reference;
    Finding::new(rule, &file.path, Some(&file.text), &citation.span, message)
        .subject(citation.token())
}

/// Why citations have the verdict `unknown`, and what to do about it.
pub fn why_unchecked(model: &Model) -> (String, &'static str) {
    let repo = &model.snapshot.repo;
    let is_input = model.request.is_about_input();
    let dates = &model.request.input_commits;
    match &repo.history {
        Err(reason) => (
            repo.explain(reason),
            "check it where its history can be read",
        ),
        Ok(history) if is_input && dates.len() != 1 && !history.is_shallow() => (
            "neither the text nor the names in it tell which version was meant".to_owned(),
            "say when it was written, with `--at REV`, `--at DATE` or `--at '#PR'`",
        ),
        Ok(history) if history.is_shallow() => (
            "this clone is shallow".to_owned(),
            "fetch the whole history with `git fetch --unshallow` \
             (`fetch-depth: 0` in GitHub Actions, `GIT_DEPTH: 0` in GitLab)",
        ),
        Ok(history) if is_input && !history.git.has_missed_an_object() => (
            "the text's commit is not in the history of HEAD".to_owned(),
            "give `--at` the commit that merged it, or check out a branch that has it",
        ),
        Ok(_) => (
            "this clone lacks earlier versions of files".to_owned(),
            "fetch them with `git fetch --refetch --no-filter`, or clone without `--filter`",
        ),
    }
}

/// One finding for all the citations whose history is missing.
fn unchecked(model: &Model, first: &Reference, total: usize) -> Finding {
    let (cause, remedy) = why_unchecked(model);
    let mut help = remedy.to_owned();
    if !model.request.is_about_input() {
        help += "; or run `roadmap pin` in a full clone and commit roadmap.lock";
    }
    let message = format!(
        "{} could not be checked, because {cause}",
        count(total, "citation")
    );
    on_citation(Rule::UncheckedRef, first, message)
        .label("the first of them")
        .help(help)
        .subject(MISSING_HISTORY)
}

/// Only a warning, since no fetch would bring what is missing.
fn filtered(reference: &Reference, path: &str) -> Finding {
    let message = describe_filter(&reference.token(), path);
    let finding = on_citation(Rule::UncheckedRef, reference, message).lesser();
    let doc = &reference.file.path;
    if doc == STDIN {
        return finding.help("compare it with the file yourself");
    }
    finding.help(format!(
        "if it is right as written, say so with `roadmap pin --accept {doc}:{}`; \
         a pin is checked wherever the file is checked out in its plain form",
        reference.line()
    ))
}

fn describe_filter(token: &str, path: &str) -> String {
    format!(
        "whether {token} still holds cannot be told, because git stores {path} through a filter"
    )
}

fn stale(rule: Rule, reference: &Reference) -> Finding {
    let tracked = reference.tracked;
    let mut finding = on_citation(rule, reference, what_happened(reference));
    if let (Some(Doubt::FileDeleted), Some(source)) = (&tracked.doubt, &tracked.source) {
        finding.cause = Some(format!("{} was deleted", source.place.path));
    }
    if let Some(basis) = basis(reference) {
        finding = match &tracked.was {
            Some(was) if was.is_empty() => finding.note(format!("{basis}, where it was blank")),
            Some(was) => finding.note(format!("{basis}, where it was `{was}`")),
            None => finding.note(basis),
        };
    }
    if !tracked.reasons.is_empty() {
        let reasons = tracked.reasons.iter().take(MOST_REASONS);
        let reasons: Vec<String> = reasons.map(ToString::to_string).collect();
        finding = finding.note(format!("evidence: {}", reasons.join("; ")));
    }
    if let Some(is) = &tracked.is
        && tracked.is != tracked.was
    {
        finding = match (&tracked.doubt, &tracked.now) {
            (Some(Doubt::NameElsewhere(_)), Some(now)) => {
                finding.note(format!("line {} has it: `{is}`", now.lines.start))
            }
            _ => finding.note(format!("it is now `{is}`")),
        };
    } else if let Some(instead) = &tracked.instead {
        let line = reference.citation.lines.start;
        finding = finding.note(format!("line {line} is now `{instead}`"));
    }
    match &tracked.now {
        Some(now) if tracked.verdict == Verdict::Suspect => finding.label(format!("perhaps {now}")),
        Some(now) if tracked.verdict == Verdict::Moved && !tracked.is_confirmed() => finding
            .label(format!("now {now}"))
            .note("only followed through history: no name or quotation confirms the place"),
        Some(now) => finding.label(format!("now {now}")),
        None => finding,
    }
}

/// No commit brought the text on standard input.
fn basis(reference: &Reference) -> Option<String> {
    let tracked = reference.tracked;
    if reference.file.path == STDIN
        && let Some(commit) = tracked.source.as_ref()?.commit
    {
        return Some(format!("read against {}", commit.short()));
    }
    tracked.basis()
}

fn what_happened(reference: &Reference) -> String {
    let tracked = reference.tracked;
    let token = reference.token();
    match (tracked.verdict, &tracked.now, &tracked.doubt) {
        (Verdict::Moved, Some(now), _) => describe_move(reference, now),
        (Verdict::Changed, ..) => format!("the code cited as {token} was edited"),
        (Verdict::Ambiguous, ..) => {
            format!(
                "{token} fits several files: {}",
                list(&tracked.candidates, 4)
            )
        }
        (_, _, Some(doubt)) => describe_doubt(reference, doubt),
        (_, _, None) => describe_doubt(reference, &Doubt::LinesDeleted),
    }
}

fn describe_move(reference: &Reference, now: &Place) -> String {
    let token = reference.token();
    let cited_start = reference.citation.lines.start;
    if reference.tracked.needs_new_path {
        return format!("the code cited as {token} moved to {now}");
    }
    if now.lines.start == cited_start {
        return format!(
            "the code cited as {token} now ends on line {}",
            now.lines.end
        );
    }
    let distance = count(now.lines.start.abs_diff(cited_start) as usize, "line");
    let direction = if now.lines.start > cited_start {
        "down"
    } else {
        "up"
    };
    format!("the code cited as {token} moved {distance} {direction}")
}

fn describe_doubt(reference: &Reference, doubt: &Doubt) -> String {
    let token = reference.token();
    let file = match &reference.tracked.source {
        Some(source) => &source.place.path,
        None => &reference.citation.file.path,
    };
    match doubt {
        Doubt::Rebased => format!("a rebase probably shifted the code cited as {token}"),
        Doubt::NameElsewhere(code) | Doubt::QuotedElsewhere(code) => {
            format!("`{code}` was not at {token} when this was written")
        }
        Doubt::AmongWrongNumbers => format!(
            "nothing confirms {token}, and other numbers for {file} that were written with it \
             missed their code"
        ),
        Doubt::CloseRival(Some(place)) => {
            format!("{token} fits two versions of {file}, and the other leads to {place}")
        }
        Doubt::CloseRival(None) => {
            format!("{token} fits two versions of {file}, and the other's lines are gone")
        }
        Doubt::CitesNothing => format!("{token} began on a blank line or a lone bracket"),
        Doubt::EditedAfterRepair => {
            format!("{token} was renumbered, and the code it cited before is on another line")
        }
        Doubt::UncertainFile => format!("{token} follows {file}, and may well mean another file"),
        Doubt::OtherVersion => {
            format!("{token} seems to describe another version of {file} than its own commit's")
        }
        Doubt::WrittenWithoutFile => format!("{file} was not there when {token} was committed"),
        Doubt::PinFitsLoosely => {
            format!("the code pinned for {token} cannot be told from lines like it")
        }
        Doubt::PastTheEnd { length } => {
            let lines = count(*length as usize, "line");
            format!("{token} is past the end of {file}, which had {lines} when this was written")
        }
        Doubt::FileDeleted => format!("the file cited as {token} was deleted"),
        Doubt::Filtered(path) => describe_filter(&token, path),
        Doubt::LinesDeleted => format!("the code cited as {token} is gone"),
    }
}

fn with_remedy(finding: Finding, reference: &Reference, repair: Repair) -> Finding {
    // Text on standard input cannot be pinned.
    let is_input = reference.file.path == STDIN;
    let fix = if is_input {
        "roadmap fix -"
    } else {
        "roadmap fix"
    };
    let accept = format!(
        "`roadmap pin --accept {}:{}`",
        reference.file.path,
        reference.line()
    );
    match (&repair, reference.tracked.verdict) {
        (Repair::Make(_), _) | (Repair::Hold(_), Verdict::Moved) => {
            finding.repaired_by(fix, repair)
        }
        (Repair::Hold(_), _) if is_input => {
            finding.help("`roadmap fix - --unsafe` takes the new place")
        }
        (Repair::Hold(_), _) => finding.help(format!(
            "`roadmap fix --unsafe` takes the new place; {accept} keeps it as written"
        )),
        (Repair::Leave, Verdict::Changed | Verdict::Suspect) if !is_input => {
            finding.help(format!("if it is right as written, say so with {accept}"))
        }
        (Repair::Leave, _) => finding,
    }
}

/// Citations by name whose definition has moved or gone.
pub fn check_symbols(model: &Model, findings: &mut Vec<Finding>) {
    for (lost, repair) in repairs::plan_symbols(model) {
        findings.push(lost_symbol(&lost).repaired_by("roadmap fix", repair));
    }
}

pub fn rule_for_symbol(lost: &LostSymbol) -> Rule {
    if lost.successors.len() == 1 {
        Rule::MovedSymbol
    } else {
        Rule::GoneSymbol
    }
}

fn lost_symbol(lost: &LostSymbol) -> Finding {
    let token = lost.token();
    let message = match &lost.successors[..] {
        [] => format!("{token} is no longer defined"),
        [only] => format!("{token} is now {only}"),
        several => {
            let names: Vec<String> = several.iter().map(ToString::to_string).collect();
            format!("{token} is no longer there, and may be {}", list(&names, 4))
        }
    };
    let commit = lost.written_in.short();
    let span = &lost.symbol_ref.span;
    Finding::in_document(rule_for_symbol(lost), lost.document, span, message)
        .note(format!("it was there in {commit}, which cited it"))
        .subject(token)
}
