//! Stale citations, and those that could not be checked.

use std::sync::Arc;

use super::Finding;
use crate::config::Rule;
use crate::model::{Citations, Model, Reference};
use crate::text::words::{count, list};
use crate::track::repair::{Obstacle, Repair, RepairMode};
use crate::track::seal::seals;
use crate::track::{Doubt, Verdict};

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    if model.request.citations == Citations::Linking {
        return;
    }
    let mut planned: Vec<_> = model
        .live_files()
        .flat_map(|file| model.repairs(file, RepairMode::Safe))
        .collect();
    // Only the work tree is ever repaired, so an earlier revision is spared the search.
    if model.snapshot.is_work_tree {
        hold_sealed(model, &mut planned);
    }
    let unknown: Vec<Reference> = planned
        .iter()
        .map(|(reference, _)| *reference)
        .filter(|each| each.tracked.verdict == Verdict::Unknown)
        .collect();
    findings.extend(
        planned
            .into_iter()
            .filter_map(|(reference, repair)| stale(&reference, repair)),
    );
    let Some(first) = unknown.first() else { return };
    let (cause, remedy) = match &model.snapshot.repo.history {
        Err(reason) => (
            model.snapshot.repo.explain(reason),
            "check it where its history can be read",
        ),
        Ok(history) if history.is_shallow() => (
            "this clone is shallow".to_owned(),
            "fetch the whole history with `git fetch --unshallow` (`fetch-depth: 0` in GitHub Actions, `GIT_DEPTH: 0` in GitLab)",
        ),
        Ok(_) => (
            "this clone lacks earlier versions of files".to_owned(),
            "fetch them with `git fetch --refetch --no-filter`, or clone without `--filter`",
        ),
    };
    let message = format!(
        "{} could not be checked, because {cause}",
        count(unknown.len(), "citation")
    );
    let help = format!("{remedy}; or run `roadmap pin` in a full clone and commit roadmap.lock");
    findings.push(
        on(Rule::UncheckedRef, first, message)
            .label("the first of them")
            .help(help)
            .subject("missing history"),
    );
}

/// A finding must not offer a repair that `fix` refuses.
fn hold_sealed(model: &Model, planned: &mut [(Reference, Repair)]) {
    let mut offered: Vec<_> = planned
        .iter_mut()
        .filter(|(_, repair)| matches!(repair, Repair::Make(_)))
        .collect();
    let mut edited: Vec<&str> = offered
        .iter()
        .map(|(reference, _)| reference.file.path.as_str())
        .collect();
    edited.dedup();
    let seals = seals(model.snapshot, &edited);
    for (reference, repair) in &mut offered {
        if let Some(sealer) = seals.get(reference.file.path.as_str()) {
            *repair = Repair::Hold(Obstacle::SealedBy(sealer.clone()));
        }
    }
}

fn on(rule: Rule, reference: &Reference, message: String) -> Finding {
    Finding::new(
        rule,
        &reference.file.path,
        Some(Arc::clone(&reference.file.text)),
        reference.citation.span.clone(),
        message,
    )
    .subject(reference.citation.token())
}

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

fn stale(reference: &Reference, repair: Repair) -> Option<Finding> {
    let (tracked, cited) = (reference.tracked, reference.citation.lines);
    let rule = rule_for(tracked.verdict)?;
    let token = reference.token();
    let file = tracked
        .source
        .as_ref()
        .map_or(reference.citation.file.path.as_str(), |source| {
            &source.place.path
        });
    let message = match (tracked.verdict, &tracked.now, &tracked.doubt) {
        (Verdict::Moved, Some(now), _) if tracked.needs_new_path => {
            format!("the code cited as {token} moved to {now}")
        }
        (Verdict::Moved, Some(now), _) if now.lines.start == cited.start => {
            format!(
                "the code cited as {token} now ends on line {}",
                now.lines.end
            )
        }
        (Verdict::Moved, Some(now), _) => {
            let direction = if now.lines.start > cited.start {
                "down"
            } else {
                "up"
            };
            format!(
                "the code cited as {token} moved {} {direction}",
                count(now.lines.start.abs_diff(cited.start) as usize, "line")
            )
        }
        (Verdict::Changed, ..) => format!("the code cited as {token} was edited"),
        (Verdict::Ambiguous, ..) => format!(
            "{token} fits several files: {}",
            list(&tracked.candidates, 4)
        ),
        (_, _, Some(Doubt::Rebased)) => {
            format!("a rebase probably shifted the code cited as {token}")
        }
        (_, _, Some(Doubt::NameElsewhere(name))) => {
            format!("`{name}` was not at {token} when this was written")
        }
        (_, _, Some(Doubt::TwoReadings(name))) => {
            format!(
                "{token} is inside `{name}`, and an earlier version had `{name}` on that very line"
            )
        }
        (_, _, Some(Doubt::EditedAfterRepair)) => {
            format!("{token} was renumbered, and the code it cited before is on another line")
        }
        (_, _, Some(Doubt::UncertainFile)) => {
            format!("{token} follows {file}, and may well mean another file")
        }
        (_, _, Some(Doubt::OlderVersion)) => {
            format!("{token} seems to describe {file} from before its own commit")
        }
        (_, _, Some(Doubt::WrittenWithoutFile)) => {
            format!("{file} was not there when {token} was committed")
        }
        (_, _, Some(Doubt::PinFitsLoosely)) => {
            format!("the code pinned for {token} cannot be told from lines like it")
        }
        (_, _, Some(Doubt::PastTheEnd { length })) => format!(
            "{token} is past the end of {file}, which had {} when this was written",
            count(*length as usize, "line")
        ),
        (_, _, Some(Doubt::FileDeleted)) => format!("the file cited as {token} was deleted"),
        _ => format!("the code cited as {token} is gone"),
    };
    let mut finding =
        on(rule, reference, message).note(tracked.basis().map(|basis| match &tracked.was {
            Some(was) => format!("{basis}, where it was `{was}`"),
            None => basis,
        }));
    let is_now = tracked
        .is
        .as_ref()
        .filter(|_| tracked.is != tracked.was)
        .map(|is| format!("it is now `{is}`"));
    let at_that_number = tracked
        .instead
        .as_ref()
        .map(|instead| format!("line {} is now `{instead}`", cited.start));
    finding = finding.note(is_now.or(at_that_number));
    finding.label = tracked.now.as_ref().map(|now| {
        format!(
            "{} {now}",
            if tracked.verdict == Verdict::Suspect {
                "perhaps"
            } else {
                "now"
            }
        )
    });
    let accept = format!(
        "`roadmap pin --accept {}:{}`",
        reference.file.path,
        reference.line()
    );
    Some(match (repair, tracked.verdict) {
        (Repair::Make(fix), _) => Finding {
            fix,
            ..finding.help("`roadmap fix` repairs this")
        },
        (Repair::Hold(obstacle), Verdict::Moved) => {
            finding.help(format!("`roadmap fix` holds this back: {obstacle}"))
        }
        (Repair::Hold(_), _) => finding.help(format!(
            "`roadmap fix --unsafe` takes the new place; {accept} keeps it as written"
        )),
        (Repair::Leave, Verdict::Changed | Verdict::Suspect) => {
            finding.help(format!("if it is right as written, say so with {accept}"))
        }
        (Repair::Leave, _) => finding,
    })
}
