//! Ticks that their evidence does not bear out.

use std::collections::BTreeMap;

use super::finding::name;
use super::moved_tests::Moves;
use super::{Finding, needs_proof};
use crate::config::Rule;
use crate::model::{
    Criterion, DocId, LinkedTest, Model, Offered, Proof, SymbolState, rewordings,
    was_never_committed,
};
use crate::proof::junit::Outcome;
use crate::proof::{Emptiness, Selection};
use crate::repo::paths;
use crate::text::words::{count, list, shorten};

pub fn check(model: &Model, moved: &Moves, findings: &mut Vec<Finding>) {
    let mut unlinked: BTreeMap<DocId, Vec<Criterion>> = BTreeMap::new();
    for criterion in model.criteria() {
        if !needs_proof(criterion) {
            continue;
        }
        declared_gaps(criterion, findings);
        if !criterion.is_done() {
            continue;
        }
        if offers_no_proof(criterion) {
            if criterion.written().is_ticked_by_id() {
                findings.push(unproven(criterion));
            } else {
                let doc = criterion.document().index;
                unlinked.entry(doc).or_default().push(criterion);
            }
        }
        open_step(criterion, findings);
        prose_proof(criterion, findings);
        failing(criterion, findings);
        missing_texts(criterion, findings);
        selections(criterion, moved, findings);
        named_symbols(criterion, moved, findings);
        stubs(criterion, findings);
        surviving_mutations(criterion, findings);
    }
    findings.extend(unlinked.values().map(|it| unlinked_document(it)));
    // This rule walks history, so it is not run only to have its findings thrown away.
    if model.config.is_on(Rule::RewordedCriterion) {
        reworded(model, findings);
    }
}

/// What is wrong with the criteria that it rests on is reported on those, where it can be.
fn offers_no_proof(criterion: Criterion) -> bool {
    (criterion.proof() == Proof::None && criterion.rests_on().len() == 0)
        || unreported_base(criterion).is_some()
}

/// A base with no sound proof that raises no finding itself, being open or in a closed document.
fn unreported_base(criterion: Criterion) -> Option<Criterion> {
    criterion.rests_on().find(|&base| {
        let is_reported = base.is_done() && base.document().counts();
        !is_reported && base.proof() <= Proof::None && !base.is_proven() && base.waiver().is_none()
    })
}

fn open_step(criterion: Criterion, findings: &mut Vec<Finding>) {
    if !criterion.has_open_step() {
        return;
    }
    let steps = &criterion.written().open_steps;
    let open = count(steps.len(), "open step");
    let message = format!("{} is ticked, and has {open}", name(criterion));
    let mut finding = Finding::on(Rule::OpenStep, criterion, message);
    finding.related = Some((steps[0].clone(), "not ticked".to_owned()));
    findings.push(finding);
}

fn declared_gaps(criterion: Criterion, findings: &mut Vec<Finding>) {
    for gap in &criterion.evidence().gaps {
        let message = format!(
            "the evidence for {} has a gap: {}",
            name(criterion),
            gap.name
        );
        let finding = Finding::at(Rule::DeclaredGap, criterion.model, &gap.spot, message);
        findings.push(finding.about(criterion.document()));
    }
}

fn unproven(criterion: Criterion) -> Finding {
    if let Some(base) = unreported_base(criterion) {
        let (name, base) = (name(criterion), base.unique_label());
        let message = format!("{name} is ticked, and rests on {base}, which has no sound proof");
        return Finding::on(Rule::UnprovenDone, criterion, message).help(format!(
            "run `roadmap show {base}` to see what it lacks; or untick {name}"
        ));
    }
    let message = format!("{} is ticked, and no test is linked", name(criterion));
    let help = if criterion.model.request.is_about_input() {
        "name its test in the text, as in \"Proven by `pytest tests/test_sync.py`\"; or untick it"
            .to_owned()
    } else {
        format!(
            "run `roadmap suggest {}` to find its test; or untick it, or waive it",
            criterion.unique_label()
        )
    };
    let finding = Finding::on(Rule::UnprovenDone, criterion, message).help(help);
    let sources = &criterion.evidence().sources;
    if sources.is_empty() {
        return finding;
    }
    let places = sources
        .iter()
        .map(|source| format!("{}:{}", source.path, source.line));
    finding.note(format!(
        "{} shows where it is, and is no test",
        list(places, 2)
    ))
}

fn unlinked_document(criteria: &[Criterion]) -> Finding {
    let path = criteria[0].document().path();
    let done = count(criteria.len(), "done criterion");
    let message = format!("no test is linked to {done} in this document");
    let quoted = shlex::try_quote(path).unwrap_or(path.into());
    Finding::on(Rule::UnlinkedDocument, criteria[0], message)
        .subject("done criteria with no test")
        .help(format!("run `roadmap suggest {quoted}` to find the tests"))
}

/// A done criterion whose only proof is words, such as "Proven by inspection".
fn prose_proof(criterion: Criterion, findings: &mut Vec<Finding>) {
    let evidence = criterion.evidence();
    let is_only_prose = criterion.proof() == Proof::Stated
        && evidence.commands.is_empty()
        && evidence.unread_test_file().is_none()
        && criterion.rests_on().len() == 0
        && !criterion.is_external();
    if is_only_prose {
        let message = format!("{} is ticked, and its only proof is prose", name(criterion));
        findings.push(Finding::on(Rule::ProseProof, criterion, message));
    }
}

fn failing(criterion: Criterion, findings: &mut Vec<Finding>) {
    let evidence = criterion.evidence();
    let tests = evidence.failed_tests().map(LinkedTest::full_name);
    let commands = evidence.failed_commands();
    let commands = commands.map(|offered| format!("`{}`", offered.command.text));
    let failed: Vec<String> = tests.chain(commands).collect();
    if failed.is_empty() {
        return;
    }
    let name = name(criterion);
    let mut message = format!(
        "{name} is ticked, and its proof failed: {}",
        list(failed, 3)
    );
    if let Some(error) = criterion.error() {
        message += &format!(": {error}");
    }
    findings.push(Finding::on(Rule::FailingProof, criterion, message));
}

fn missing_texts(criterion: Criterion, findings: &mut Vec<Finding>) {
    for text in &criterion.evidence().texts {
        if let Some(problem) = text.problem() {
            let message = format!("{} is ticked, and {problem}", name(criterion));
            let finding = Finding::at(Rule::MissingText, criterion.model, &text.spot, message);
            findings.push(finding);
        }
    }
}

/// Commands that select no test, or have a part that selects none.
fn selections(criterion: Criterion, moved: &Moves, findings: &mut Vec<Finding>) {
    for offered in &criterion.evidence().commands {
        for selection in offered.test_runs() {
            if let Selection::Empty(emptiness) = selection {
                let finding = empty_selection(criterion, offered, emptiness);
                findings.push(moved.explain(&offered.spot, finding));
            } else if let Selection::Tests { idle, .. } = selection
                && !idle.is_empty()
            {
                let problem = format!("selects nothing from {}", list(idle, 6));
                let finding = on_command(Rule::PartialSelection, criterion, offered, &problem);
                findings.push(moved.explain(&offered.spot, finding));
            }
        }
    }
}

fn empty_selection(criterion: Criterion, offered: &Offered, emptiness: &Emptiness) -> Finding {
    let mut problem = format!("selects no test: {}", emptiness.reason);
    let nearest = emptiness.nearest.find(&criterion.model.snapshot.files);
    if let Some(nearest) = nearest {
        problem += &format!("; the nearest is {nearest}");
    }
    let finding = on_command(Rule::EmptySelection, criterion, offered, &problem);
    if nearest.is_none()
        && let Some(phase) = criterion.phase()
        && let Some(file) = &emptiness.missing_file
        && was_never_committed(&criterion.model.snapshot, file, |path| {
            paths::is_within(path, file)
        })
    {
        return finding.help(format!(
            "that file was never in this repository; if the phase is proven in another, \
             add `\"{}#{}\": external` under `phases:` in roadmap.yaml",
            phase.document().path(),
            phase.alias()
        ));
    }
    finding
}

fn on_command(rule: Rule, criterion: Criterion, offered: &Offered, problem: &str) -> Finding {
    let name = name(criterion);
    let message = format!("the command for {name} {problem}");
    Finding::at(rule, criterion.model, &offered.spot, message)
        .subject(format!("{name} {}", offered.command.text))
        .about(criterion.document())
}

fn named_symbols(criterion: Criterion, moved: &Moves, findings: &mut Vec<Finding>) {
    let model = criterion.model;
    for symbol_ref in &criterion.evidence().symbol_refs {
        let symbol = &symbol_ref.name;
        match &symbol_ref.state {
            SymbolState::Missing { nearest } => {
                let name = name(criterion);
                let message = format!("{name} names {symbol}, which is not there");
                // Baselines hold the subject in these words.
                let finding = Finding::at(Rule::MissingSymbol, model, &symbol_ref.spot, message)
                    .subject(format!("{name} pins {symbol}, which is not there"));
                findings.push(moved.explain(&symbol_ref.spot, finding.suggest(nearest.as_deref())));
            }
            SymbolState::Forbidden { path, line } => {
                let message = format!(
                    "{} says that {symbol} is absent, and it is there",
                    name(criterion)
                );
                let finding = Finding::at(Rule::ForbiddenSymbol, model, &symbol_ref.spot, message);
                findings.push(finding.label(format!("at {path}:{line}")));
            }
            SymbolState::Holds | SymbolState::CannotTell => {}
        }
    }
}

fn stubs(criterion: Criterion, findings: &mut Vec<Finding>) {
    let model = criterion.model;
    for source in &criterion.evidence().sources {
        let Some(stub) = &source.stub else { continue };
        let name = name(criterion);
        let message = format!("{name} is ticked, and `{stub}` only raises \"not implemented\"");
        let finding = Finding::on_line(Rule::StubSource, model, &source.path, source.line, message);
        findings.push(finding.about(criterion.document()));
    }
}

fn surviving_mutations(criterion: Criterion, findings: &mut Vec<Finding>) {
    let declared = &criterion.written().offer.mutations;
    for (mutation, result) in declared.iter().zip(&criterion.evidence().mutations) {
        if *result == Some(Outcome::Failed)
            && let Some(hunk) = mutation.hunks.first()
        {
            let name = name(criterion);
            let mutated = shorten(&hunk.new.join(" "), 60);
            let message = format!("the tests of {name} pass with `{mutated}` in {}", hunk.path);
            findings.push(Finding::on(Rule::SurvivingMutation, criterion, message));
        }
    }
}

fn reworded(model: &Model, findings: &mut Vec<Finding>) {
    for rewording in rewordings(model) {
        let message = format!(
            "{} was reworded after its tick, and its evidence has not changed since",
            name(rewording.criterion)
        );
        let when = match rewording.commit {
            Some(commit) => format!("in {}", commit.id.short()),
            None => "in the work tree".to_owned(),
        };
        let old_text = shorten(&rewording.old_text, 200);
        let finding = Finding::on(Rule::RewordedCriterion, rewording.criterion, message);
        findings.push(finding.note(format!("before the change {when} it read: {old_text}")));
    }
}
