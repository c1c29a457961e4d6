//! Links the tests and source whose comments, titles or names have a criterion's ID.

use index_vec::IndexVec;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::owners::{Owner, is_short, is_unclaimed, lacks_story, owner_of_id_or_clause, prefix_of};
use super::phase_names::{NamedPhase, PhaseNames, is_phase_name, prefixes_of_phases_alone};
use super::shared_ids::{self, BareIds, Past, SharedMention};
use super::{Evidence, Inputs, Via};
use crate::code::{CodeMention, Site, Test};
use crate::model::code_index::SourceFile;
use crate::model::{AmbiguousMention, CriterionId, DocId, PhaseId, Problem, SourceVia, Unsettled};
use crate::proof::junit::Outcome;
use crate::spec::PhaseMention;
use crate::text::{line_end, line_start, pattern};

/// What a mention gives to one criterion.
struct Link<'a> {
    criterion: CriterionId,
    path: &'a str,
    given: Given<'a>,
}

#[derive(Clone, Copy)]
enum Given<'a> {
    Mention(&'a CodeMention),
    /// Only its ID ties it to the criterion, which may be a coincidence.
    ByIdAlone(&'a CodeMention),
    /// These two come from the name of its phase.
    Test(&'a Test),
    Line(u32),
}

/// What the mentions of some files come to.
#[derive(Default)]
struct Reading<'a> {
    links: Vec<Link<'a>>,
    shared: Vec<SharedMention<'a>>,
    problems: Vec<Problem>,
}

impl<'a> Reading<'a> {
    fn give(&mut self, criteria: &[CriterionId], path: &'a str, given: Given<'a>) {
        let link = |&criterion| Link {
            criterion,
            path,
            given,
        };
        self.links.extend(criteria.iter().map(link));
    }
}

pub fn link(inputs: &Inputs, problems: &mut Vec<Problem>) -> IndexVec<CriterionId, Evidence> {
    let catalog = &inputs.structure.catalog;
    let phase_prefixes = prefixes_of_phases_alone(catalog);
    let past = Past::new(inputs);
    let bare_ids = BareIds::new(inputs, &past);
    let files = inputs.code.files.par_iter();
    let by_file: Vec<Reading> = files
        .map(|file| read_file(inputs, &phase_prefixes, file))
        .collect();
    // In turn, since telling a coincidence may start parallel work of its own.
    let mut all = Reading::default();
    for reading in by_file {
        for link in reading.links {
            if let Given::ByIdAlone(found) = link.given
                && bare_ids.is_coincidence(link.path, found, link.criterion)
            {
                let docs = vec![catalog.criteria[link.criterion].doc];
                all.problems.push(ambiguous(
                    link.path,
                    found,
                    docs,
                    Unsettled::OlderThanDocument,
                ));
            } else {
                all.links.push(link);
            }
        }
        all.shared.extend(reading.shared);
        all.problems.extend(reading.problems);
    }
    link_shared(inputs, &past, &mut all);
    problems.append(&mut all.problems);

    all.links
        .retain(|link| !inputs.unread.has(catalog, link.criterion));
    all.links.sort_by_key(|link| link.criterion);
    let each = (0..catalog.criteria.len()).into_par_iter().map(|index| {
        let from_own = &all.links[all.links.partition_point(|it| it.criterion < index)..];
        evidence_from(from_own.iter().take_while(|it| it.criterion == index))
    });
    IndexVec::from_vec(each.collect())
}

fn read_file<'a>(
    inputs: &'a Inputs,
    phase_prefixes: &FxHashSet<Option<&str>>,
    file: &'a SourceFile,
) -> Reading<'a> {
    let catalog = &inputs.structure.catalog;
    let path = file.path.as_str();
    // Who is meant may take history to settle, which is not read where nobody asks.
    let is_file_asked = inputs.request.covers(path);
    let is_asked = |criterion| is_file_asked || !inputs.unread.has(catalog, criterion);
    let names = PhaseNames::new(catalog, &file.mentions, |found| {
        line_of(inputs, path, found)
    });
    let mut precise = PreciseTests::default();
    let mut reading = Reading::default();
    for found in &file.mentions {
        let (mention, given) = (&found.mention, Given::Mention(found));
        if let Some(versions) = catalog.with_anchor(&mention.id, path) {
            reading.give(versions, path, given);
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
            Owner::One(criterion) if in_named_phases.is_none() && is_asked(criterion) => {
                reading.give(&[criterion], path, Given::ByIdAlone(found));
            }
            Owner::One(criterion) => reading.give(&[criterion], path, given),
            Owner::Several(versions) if catalog.are_versions(&versions) => {
                reading.give(&versions, path, given)
            }
            Owner::Several(candidates) => reading.shared.push(SharedMention {
                path,
                found,
                candidates,
            }),
            // Nobody wrote this ID out: it is inside a range, or is spelled by a name.
            Owner::Nobody if mention.is_implied => {}
            Owner::Nobody if phase_prefixes.contains(&prefix_of(&mention.id)) => {}
            Owner::Nobody if is_unclaimed(catalog, found, || line_of(inputs, path, found)) => {}
            Owner::Nobody => reading.problems.push(Problem::OrphanMention {
                path: path.to_owned(),
                span: mention.span.clone(),
                id: mention.id.clone(),
            }),
        }
    }
    if !reading
        .shared
        .iter()
        .flat_map(|it| &it.candidates)
        .any(|&it| is_asked(it))
    {
        reading.shared.clear();
    }
    let samples = sample_names(inputs, path, &names);
    for name in &names.named {
        if !samples.contains(&name.found.mention.id) {
            link_phase(inputs, path, name, &precise, &mut reading);
        }
    }
    reading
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
fn link_phase<'a>(
    inputs: &Inputs,
    path: &'a str,
    name: &NamedPhase<'a>,
    precise: &PreciseTests,
    reading: &mut Reading<'a>,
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
            reading
                .problems
                .push(ambiguous(path, found, docs, Unsettled::NoClue));
        }
        return;
    }
    let phase = name.phases[0];
    let criteria = &catalog.phases[phase].criteria;
    let Site::Tests(tests) = &found.site else {
        // A stub that names a story does not say which of its criteria is missing.
        return reading.give(criteria, path, Given::Line(found.line));
    };
    for test in tests {
        if !precise.contains(&(phase, test.span.start)) {
            reading.give(criteria, path, Given::Test(test));
        }
    }
}

/// Links the mentions that no word near them assigns to a spec, where something else does.
fn link_shared<'a>(inputs: &'a Inputs, past: &'a Past<'a>, reading: &mut Reading) {
    let shared = &std::mem::take(&mut reading.shared);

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
                reading.give(&[criterion], mention.path, Given::Mention(mention.found));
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
        reading
            .problems
            .push(ambiguous(mention.path, mention.found, docs.collect(), why));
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

fn evidence_from<'a>(links: impl Iterator<Item = &'a Link<'a>>) -> Evidence {
    let mut evidence = Evidence::default();
    for &Link { path, given, .. } in links {
        match given {
            Given::Test(test) => evidence.add_test(path, test, Via::Mention),
            Given::Line(line) => evidence.add_source(path, line, None, SourceVia::Mention),
            Given::Mention(found) | Given::ByIdAlone(found) => {
                add_mention(&mut evidence, path, found)
            }
        }
    }
    evidence
}

fn add_mention(evidence: &mut Evidence, path: &str, found: &CodeMention) {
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
