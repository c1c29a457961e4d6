//! Links the tests and source whose comments, titles or names have a criterion's ID.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::owners::{Owner, is_short, is_unclaimed, lacks_story, owner_of_id_or_clause, prefix_of};
use super::phase_names::{NamedPhase, PhaseNames, is_phase_name, prefixes_of_phases_alone};
use super::shared_ids::{self, BareIds, Past, SharedMention};
use super::{Evidence, Inputs, Via};
use crate::code::{CodeMention, Site};
use crate::model::{AmbiguousMention, CriterionId, DocId, PhaseId, Problem, SourceVia, Unsettled};
use crate::proof::junit::Outcome;
use crate::spec::PhaseMention;
use crate::text::{line_end, line_start, pattern};

pub fn link(inputs: &Inputs, problems: &mut Vec<Problem>) -> IndexVec<CriterionId, Evidence> {
    let catalog = &inputs.structure.catalog;
    let mut shared = Vec::new();
    let mut evidence = index_vec![Evidence::default(); catalog.criteria.len()];
    let phase_prefixes = prefixes_of_phases_alone(catalog);
    let past = Past::new(inputs);
    let bare_ids = BareIds::new(inputs, &past);
    for file in &inputs.code.files {
        let names = PhaseNames::new(catalog, &file.mentions, |found| {
            line_of(inputs, &file.path, found)
        });
        let mut precise = PreciseTests::default();
        let mut shared_here = Vec::new();
        for found in &file.mentions {
            let mention = &found.mention;
            if let Some(versions) = catalog.with_anchor(&mention.id, &file.path) {
                for &criterion in versions {
                    add(&mut evidence[criterion], &file.path, found);
                }
                continue;
            }
            if is_phase_name(catalog, &mention.id) {
                continue;
            }
            let in_named_phases = names.criteria_meant_by(found);
            let owner = match in_named_phases.as_deref() {
                None => owner_of_id_or_clause(catalog, &mention.id, &found.qualifiers),
                Some([]) => Owner::Nobody,
                Some([only]) => Owner::One(*only),
                Some(several) => Owner::Several(several.to_vec()),
            };
            if let Site::Tests(tests) = &found.site {
                for phase in names.phases_around(found, &owner) {
                    precise.extend(tests.iter().map(|test| (phase, test.span.start)));
                }
            }
            match owner {
                Owner::One(criterion)
                    if inputs.unread.has(catalog, criterion)
                        && !inputs.request.covers(&file.path) => {}
                Owner::One(criterion)
                    if in_named_phases.is_none()
                        && bare_ids.is_coincidence(&file.path, found, criterion) =>
                {
                    let docs = vec![catalog.criteria[criterion].doc];
                    problems.push(ambiguous(
                        &file.path,
                        found,
                        docs,
                        Unsettled::OlderThanDocument,
                    ));
                }
                Owner::One(criterion) => add(&mut evidence[criterion], &file.path, found),
                Owner::Several(versions) if catalog.are_versions(&versions) => {
                    for criterion in versions {
                        add(&mut evidence[criterion], &file.path, found);
                    }
                }
                Owner::Several(candidates) => shared_here.push(SharedMention {
                    path: &file.path,
                    found,
                    candidates,
                }),
                // Nobody wrote this ID out: it is inside a range, or is spelled by a name.
                Owner::Nobody if mention.is_implied => {}
                Owner::Nobody if phase_prefixes.contains(&prefix_of(&mention.id)) => {}
                Owner::Nobody
                    if is_unclaimed(catalog, found, || line_of(inputs, &file.path, found)) => {}
                Owner::Nobody => problems.push(Problem::OrphanMention {
                    path: file.path.clone(),
                    span: mention.span.clone(),
                    id: mention.id.clone(),
                }),
            }
        }
        // To settle these takes history, which is not read for a file that nobody asks about.
        let mut candidates = shared_here.iter().flat_map(|it| &it.candidates);
        if inputs.request.covers(&file.path)
            || candidates.any(|&it| !inputs.unread.has(catalog, it))
        {
            shared.append(&mut shared_here);
        }
        let samples = sample_names(inputs, &file.path, &names);
        for name in &names.named {
            if samples.contains(&name.found.mention.id) {
                continue;
            }
            link_phase(inputs, &file.path, name, &precise, &mut evidence, problems);
        }
    }
    link_shared(inputs, &past, &shared, &mut evidence, problems);
    evidence
}

/// The tests of one file, by where they begin, that name a single criterion of a phase.
type PreciseTests = FxHashSet<(PhaseId, usize)>;

fn line_of(inputs: &Inputs, path: &str, found: &CodeMention) -> String {
    let Ok(text) = inputs.code.snapshot().text(path) else {
        return String::new();
    };
    let source = text.as_str();
    let at = found.mention.span.start;
    source[line_start(source, at)..line_end(source, at)].to_owned()
}

/// The names that a file uses as data, as in `make_task("DESK-1")`. Its comments then speak of that
/// sample, and not of the real task. A string that labels a test is a mention, and no data.
fn sample_names(inputs: &Inputs, path: &str, names: &PhaseNames) -> FxHashSet<String> {
    let mut samples = FxHashSet::default();
    if names.named.is_empty() {
        return samples;
    }
    let Ok(text) = inputs.code.snapshot().text(path) else {
        return samples;
    };
    let mentions = names.named.iter().map(|name| &name.found.mention);
    let starts: FxHashSet<usize> = mentions.map(|mention| mention.span.start).collect();
    for quoted in pattern!(r#"["']([A-Z][A-Z0-9]*-[0-9.]+)["']"#).captures_iter(text.as_str()) {
        if !starts.contains(&(quoted.get_match().start() + 1)) {
            samples.insert(quoted[1].to_owned());
        }
    }
    samples
}

/// Links each criterion of a phase that is named as a whole.
fn link_phase(
    inputs: &Inputs,
    path: &str,
    name: &NamedPhase,
    precise: &PreciseTests,
    evidence: &mut IndexVec<CriterionId, Evidence>,
    problems: &mut Vec<Problem>,
) {
    let catalog = &inputs.structure.catalog;
    let found = name.found;
    let mut docs = Vec::from_iter(name.phases.iter().map(|&it| catalog.phases[it].doc));
    docs.dedup();
    if catalog.documents[docs[0]].phase_mention() != PhaseMention::Links {
        return;
    }
    if docs.len() > 1 {
        if let Site::Tests(_) = found.site {
            problems.push(ambiguous(path, found, docs, Unsettled::NoClue));
        }
        return;
    }
    let phase = name.phases[0];
    for &criterion in &catalog.phases[phase].criteria {
        let evidence = &mut evidence[criterion];
        let Site::Tests(tests) = &found.site else {
            // A stub that names a story does not say which of its criteria is missing.
            evidence.add_source(path, found.line, None, SourceVia::Mention);
            continue;
        };
        for test in tests {
            if !precise.contains(&(phase, test.span.start)) {
                evidence.add_test(path, test, Via::Mention);
            }
        }
    }
}

/// Links the mentions that no word near them assigns to a spec, where something else does.
fn link_shared<'a>(
    inputs: &'a Inputs,
    past: &'a Past<'a>,
    shared: &[SharedMention],
    evidence: &mut IndexVec<CriterionId, Evidence>,
    problems: &mut Vec<Problem>,
) {
    let criteria = &inputs.structure.catalog.criteria;
    let mut answers = shared_ids::resolve(inputs, past, shared);
    for (mention, answer) in shared.iter().zip(&mut answers) {
        if lacks_story(&inputs.structure.catalog, mention) {
            *answer = Err(Unsettled::NoClue);
        }
    }
    // A link that nobody wrote must not fail `check`. Such a criterion gets no inferred link at
    // all, since its passing tests alone would make it look proven.
    let mut would_fail = Vec::new();
    for (mention, answer) in shared.iter().zip(&answers) {
        if let Ok(criterion) = *answer
            && inputs.structure.is_done(criterion)
            && has_failed_test(inputs, mention)
        {
            would_fail.push(criterion);
        }
    }
    for (mention, answer) in shared.iter().zip(answers) {
        let why = match answer {
            Ok(criterion) if would_fail.contains(&criterion) => {
                Unsettled::WouldFail(criteria[criterion].doc)
            }
            Ok(criterion) => {
                add(&mut evidence[criterion], mention.path, mention.found);
                continue;
            }
            Err(why) => why,
        };
        // Developers note `AC1` all over their source. Only in a test is a link lost by that.
        let is_short = is_short(&inputs.structure.catalog, mention);
        if is_short && matches!(mention.found.site, Site::Source { .. }) {
            continue;
        }
        let docs = mention.candidates.iter().map(|&it| criteria[it].doc);
        problems.push(ambiguous(mention.path, mention.found, docs.collect(), why));
    }
}

fn ambiguous(path: &str, found: &CodeMention, docs: Vec<DocId>, why: Unsettled) -> Problem {
    Problem::AmbiguousMention(AmbiguousMention {
        path: path.to_owned(),
        span: found.mention.span.clone(),
        id: found.mention.id.clone(),
        docs,
        why,
    })
}

fn has_failed_test(inputs: &Inputs, mention: &SharedMention) -> bool {
    let (Some(results), Site::Tests(tests)) = (inputs.results, &mention.found.site) else {
        return false;
    };
    tests.iter().any(|test| {
        let result = results.of_test(&inputs.code.suite, mention.path, test);
        result.is_some_and(Outcome::is_bad)
    })
}

fn add(evidence: &mut Evidence, path: &str, found: &CodeMention) {
    evidence
        .mentions
        .push((path.to_owned(), found.mention.clone()));
    match &found.site {
        Site::Tests(tests) => {
            for test in tests {
                evidence.add_test(path, test, Via::Mention);
            }
        }
        Site::Source { stub } => {
            evidence.add_source(path, found.line, stub.clone(), SourceVia::Mention)
        }
    }
}
