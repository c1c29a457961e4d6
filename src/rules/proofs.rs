//! Ticks that their evidence does not bear out.

use super::Finding;
use super::finding::name;
use crate::code::Language;
use crate::config::Rule;
use crate::model::{Criterion, Model, Offered, PinState, Proof};
use crate::proof::junit::Outcome;
use crate::proof::{Emptiness, Selection};
use crate::repo::Step;
use crate::spec::Claim;
use crate::text::words::{list, shorten};

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    for criterion in model.criteria.iter().filter(|criterion| {
        criterion.waiver.is_none()
            && criterion.claim != Claim::Dropped
            && model.counts(criterion.doc)
    }) {
        let gaps = criterion.evidence.gaps.iter();
        findings.extend(gaps.map(|(spot, gap)| {
            Finding::at(
                Rule::DeclaredGap,
                model,
                spot,
                format!(
                    "the evidence for {} has a gap: {gap}",
                    name(model, criterion)
                ),
            )
            .about(criterion.doc)
        }));
        if criterion.is_done {
            commands(model, criterion, findings);
            names(model, criterion, findings);
            outcomes(model, criterion, findings);
        }
    }
    for rewording in if model.config.is_on(Rule::RewordedCriterion) {
        model.rewordings()
    } else {
        Vec::new()
    } {
        let criterion = &model.criteria[rewording.criterion];
        let when = rewording
            .commit
            .map_or("in the work tree".to_owned(), |commit| {
                format!("in {}", commit.id.short())
            });
        let message = format!(
            "{} was reworded after its tick, and its evidence has not changed since",
            name(model, criterion)
        );
        findings.push(
            Finding::on(Rule::RewordedCriterion, model, criterion, message).note([format!(
                "before the change {when} it read: {}",
                shorten(&rewording.old_text, 200)
            )]),
        );
    }
}

fn commands(model: &Model, criterion: &Criterion, findings: &mut Vec<Finding>) {
    let name = name(model, criterion);
    for offered in &criterion.evidence.commands {
        let at = |rule, message: String| {
            Finding::at(rule, model, &offered.spot, message)
                .subject(format!("{name} {}", offered.command.text))
                .about(criterion.doc)
        };
        for selection in offered.test_runs() {
            match selection {
                Selection::Empty(emptiness) => {
                    let nearest = emptiness
                        .nearest
                        .as_ref()
                        .map(|nearest| format!("; the nearest is {nearest}"))
                        .unwrap_or_default();
                    let finding = at(
                        Rule::EmptySelection,
                        format!(
                            "the command for {name} selects no test: {}{nearest}",
                            emptiness.reason
                        ),
                    );
                    findings.push(match criterion.phase.filter(|_| was_never_here(model, emptiness)).map(|phase| &model.phases[phase]) {
                        Some(phase) => finding.help(format!(
                            "that file was never in this repository; if the phase is proven in another, add `\"{}#{}\": external` under `phases:` in roadmap.yaml",
                            model.path(phase.doc),
                            phase.alias
                        )),
                        None => finding,
                    });
                }
                Selection::Tests { idle, .. } if !idle.is_empty() => findings.push(at(
                    Rule::PartialSelection,
                    format!(
                        "the command for {name} selects nothing from {}",
                        list(idle, 6)
                    ),
                )),
                _ => {}
            }
        }
    }
}

fn was_never_here(model: &Model, emptiness: &Emptiness) -> bool {
    let (Some(file), None, Some(history), Some(tip)) = (
        &emptiness.missing_file,
        &emptiness.nearest,
        model.snapshot.history(),
        model.snapshot.tip(),
    ) else {
        return false;
    };
    history.ancestry(tip).all(|commit| {
        history
            .changes(Step { commit, parent: 0 })
            .is_ok_and(|changes| {
                !changes
                    .iter()
                    .any(|change| crate::repo::paths::is_within(&change.path, file))
            })
    })
}

fn names(model: &Model, criterion: &Criterion, findings: &mut Vec<Finding>) {
    let name = name(model, criterion);
    if criterion.proof == Proof::None && criterion.id.is_some() {
        let finding = Finding::on(
            Rule::UnprovenDone,
            model,
            criterion,
            format!("{name} is ticked, and nothing proves it"),
        );
        let sources = criterion
            .evidence
            .sources
            .iter()
            .map(|source| format!("{}:{}", source.path, source.line));
        let place = (sources.len() > 0)
            .then(|| format!("{} shows where it is, and is no test", list(sources, 2)));
        let unread = criterion
            .evidence
            .sources
            .iter()
            .map(|source| &source.path)
            .find(|path| Language::of(path).is_none() && path.to_lowercase().contains("test"));
        findings.push(match unread {
            Some(path) => finding
                .note([format!(
                    "{path} mentions it, and tests in that language are not read"
                )])
                .help("add \"Proven by\" and the test's name or command"),
            None => finding.note(place),
        });
    }
    for pin in &criterion.evidence.pins {
        match &pin.state {
            PinState::Missing { nearest } => findings.push(
                Finding::at(
                    Rule::MissingSymbol,
                    model,
                    &pin.spot,
                    format!("{name} pins {}, which is not there", pin.name),
                )
                .suggest(nearest.as_ref()),
            ),
            PinState::Forbidden { path, line } => {
                findings.push(
                    Finding::at(
                        Rule::ForbiddenSymbol,
                        model,
                        &pin.spot,
                        format!("{name} says that {} is absent, and it is there", pin.name),
                    )
                    .label(format!("at {path}:{line}")),
                );
            }
            PinState::Holds | PinState::CannotTell => {}
        }
    }
    for (source, stub) in criterion
        .evidence
        .sources
        .iter()
        .filter_map(|source| Some((source, source.stub.as_ref()?)))
    {
        let message = format!("{name} is ticked, and `{stub}` only raises \"not implemented\"");
        findings.push(
            Finding::on_line(Rule::StubSource, model, &source.path, source.line, message)
                .about(criterion.doc),
        );
    }
}

fn outcomes(model: &Model, criterion: &Criterion, findings: &mut Vec<Finding>) {
    let (evidence, name) = (&criterion.evidence, name(model, criterion));
    if criterion.proof == Proof::Failing {
        let tests = evidence
            .tests
            .iter()
            .filter(|linked| linked.result.is_some_and(Outcome::is_bad))
            .map(|linked| format!("{}::{}", linked.path, linked.test.name()));
        let commands = evidence
            .commands
            .iter()
            .filter(|offered| offered.result.is_some_and(Outcome::is_bad))
            .map(|offered: &Offered| format!("`{}`", offered.command.text));
        findings.push(Finding::on(
            Rule::FailingProof,
            model,
            criterion,
            format!(
                "{name} is ticked, and its proof failed: {}",
                list(tests.chain(commands), 3)
            ),
        ));
    }
    let survivors = model
        .written(criterion)
        .offer
        .mutations
        .iter()
        .zip(&evidence.mutations)
        .filter(|(_, result)| **result == Some(Outcome::Failed));
    for hunk in survivors.filter_map(|(mutation, _)| mutation.hunks.first()) {
        let message = format!(
            "the tests of {name} pass with `{}` in {}",
            shorten(&hunk.new.join(" "), 60),
            hunk.path
        );
        findings.push(Finding::on(
            Rule::SurvivingMutation,
            model,
            criterion,
            message,
        ));
    }
}
