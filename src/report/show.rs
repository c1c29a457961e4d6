//! One criterion or phase with all its evidence, and why it has its state.

use super::status::waits_for;
use super::style::{self, BAD, BOLD, DIM, GOOD, WARN, paint};
use super::view::aliases;
use crate::code::Strength;
use crate::model::{Criterion, LinkedTest, Model, Offered, Phase, PinState, State};
use crate::proof::Selection;
use crate::proof::junit::Outcome;
use crate::review::audit;
use crate::text::words::{count, list, shorten};

fn section(title: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines
        .into_iter()
        .flat_map(|entry| {
            entry
                .lines()
                .map(|line| format!("{}\n", format!("  {line}").trim_end()))
                .collect::<Vec<_>>()
        })
        .collect();
    if body.is_empty() {
        body
    } else {
        format!("\n{}\n{body}", paint(BOLD, title))
    }
}

fn outcome(result: Option<Outcome>) -> Option<String> {
    result.map(|result| {
        paint(
            if result == Outcome::Passed { GOOD } else { BAD },
            result.name(),
        )
    })
}

fn command(offered: &Offered) -> String {
    let selects = offered.test_runs().map(|selection| match selection {
        Selection::Tests { found, idle } if idle.is_empty() => {
            format!("selects {}", count(found.len(), "test"))
        }
        Selection::Tests { found, idle } => format!(
            "selects {}, and {}",
            count(found.len(), "test"),
            paint(WARN, format!("nothing from {}", list(idle, 4)))
        ),
        Selection::Everything => "runs whole folders, and so names no particular test".to_owned(),
        Selection::Unknown(why) => format!("what it selects cannot be told: {why}"),
        Selection::Empty(emptiness) => paint(BAD, format!("selects no test: {}", emptiness.reason)),
    });
    std::iter::once(format!("$ {}", offered.command.text))
        .chain(
            selects
                .chain(outcome(offered.result))
                .map(|line| format!("  {line}")),
        )
        .collect::<Vec<_>>()
        .join("\n")
}

fn tests(linked: &[LinkedTest]) -> Vec<String> {
    let line = |linked: &LinkedTest| {
        let via = paint(
            DIM,
            format!(
                "by {}",
                linked
                    .via
                    .iter()
                    .map(|via| via.name())
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        );
        let in_loop = (linked.test.strength == Strength::OnlyInLoop)
            .then(|| "asserts only inside a loop that may run zero times".to_owned());
        let remarks: String = linked
            .weakness()
            .map(|weakness| paint(WARN, weakness))
            .into_iter()
            .chain(in_loop)
            .chain(outcome(linked.result))
            .map(|remark| format!("  {remark}"))
            .collect();
        format!(
            "{:>6}  {}  {via}{remarks}",
            format!(":{}", linked.test.line),
            linked.test.name()
        )
    };
    linked
        .chunk_by(|a, b| a.path == b.path)
        .flat_map(|file| std::iter::once(file[0].path.clone()).chain(file.iter().map(line)))
        .collect()
}

fn plan_note(model: &Model, doc: usize) -> Option<String> {
    let plan = model.documents[doc].plan.as_ref()?;
    let (recorded, current) = (
        plan.roadmap_sha256.as_ref()?,
        crate::track::seal::sha256(&model.snapshot.bytes(model.path(plan.answers?)).ok()?),
    );
    let verdict = if current.starts_with(recorded.trim_end_matches(['…', '.'])) {
        "is the roadmap as it stands"
    } else {
        "is an earlier version of the roadmap"
    };
    Some(paint(
        DIM,
        format!(
            "  (its roadmap_sha256, {}, {verdict})",
            shorten(recorded, 13)
        ),
    ))
}

pub fn criterion(model: &Model, criterion: &Criterion) -> String {
    let (written, evidence) = (model.written(criterion), &criterion.evidence);
    let phase = criterion
        .phase
        .map(|phase| format!(", phase {}", model.phases[phase].alias))
        .unwrap_or_default();
    let frozen = if model.is_frozen(criterion.doc) {
        ", frozen"
    } else {
        ""
    };
    let mut out = format!(
        "{}  {}\n\n",
        paint(BOLD, criterion.id.as_deref().unwrap_or("Criterion")),
        paint(
            DIM,
            format!(
                "{}:{}{phase}{frozen}",
                model.path(criterion.doc),
                criterion.line
            )
        )
    );
    out.extend(
        written
            .markdown
            .lines()
            .map(|line| format!("{}\n", format!("  {line}").trim_end())),
    );
    let by_setting = if criterion.is_done && criterion.claim != crate::spec::Claim::Done {
        ", and its phase is done by the configuration"
    } else {
        ""
    };
    out += &format!(
        "\nClaim: {}{by_setting}\nProof: {}, because {}\n",
        criterion.claim.name(),
        style::proof(criterion.proof),
        criterion.reason(model.results.is_some())
    );
    out.extend(audit::next_step(model, criterion).map(|step| format!("Next:  {step}\n")));
    let waiver = criterion
        .waiver
        .map(|index| super::audit::describe_waiver(&model.config.settings.waivers[index]));
    out += &section("Waiver", waiver);
    let plan_item = |&(doc, item): &(usize, usize)| {
        let item = &model.documents[doc].plan.as_ref()?.items[item];
        let place = format!(
            "{}:{}",
            model.path(doc),
            model.documents[doc].text.line_of(item.span.start)
        );
        Some(format!(
            "{place}{}\n  {}",
            plan_note(model, doc).unwrap_or_default(),
            item.markdown.replace('\n', "\n  ")
        ))
    };
    out += &section("Plan", evidence.plan_items.iter().filter_map(plan_item));
    out += &section("Commands", evidence.commands.iter().map(command));
    out += &section(
        &format!("Tests ({})", evidence.tests.len()),
        tests(&evidence.tests),
    );
    let source_line = |path: &str, line| {
        model
            .snapshot
            .text(path)
            .map(|text| shorten(text.line(line), 80))
            .unwrap_or_default()
    };
    out += &section(
        "Sources",
        evidence.sources.iter().map(|source| {
            format!(
                "{}:{}  {}",
                source.path,
                source.line,
                paint(DIM, source_line(&source.path, source.line))
            )
        }),
    );
    let pin_state = |state: &PinState| match state {
        PinState::Holds => paint(GOOD, "holds"),
        PinState::CannotTell => "may be inherited or set at run time".to_owned(),
        PinState::Missing { .. } => paint(BAD, "is missing"),
        PinState::Forbidden { .. } => paint(BAD, "should be absent"),
    };
    out += &section(
        "Pinned names",
        evidence
            .pins
            .iter()
            .map(|pin| format!("{}  {}", pin.name, pin_state(&pin.state))),
    );
    let cited = model.references().filter(|reference| {
        reference.file.doc == Some(criterion.doc)
            && written.span.contains(&reference.citation.span.start)
    });
    out += &section(
        "Citations",
        cited.map(|reference| super::references::cells(&reference)[1..].join("  ")),
    );
    let bitten = |result: &Option<Outcome>| {
        result.map_or("not tried", |result| {
            if result == Outcome::Passed {
                "caught"
            } else {
                "survived"
            }
        })
    };
    let mutations = written.offer.mutations.iter().zip(&evidence.mutations);
    out += &section(
        "Mutations",
        mutations.map(|(mutation, result)| {
            format!(
                "{}  {}",
                list(mutation.hunks.iter().map(|hunk| &hunk.path), 3),
                bitten(result)
            )
        }),
    );
    out += &section(
        "Gaps",
        evidence.gaps.iter().map(|(spot, gap)| {
            format!(
                "{}:{}  {gap}",
                model.path(spot.doc),
                model.documents[spot.doc].text.line_of(spot.span.start)
            )
        }),
    );
    out + &section(
        "Blockers",
        criterion.blockers.iter().map(|blocker| {
            format!(
                "PR #{} {}",
                blocker.pull_request,
                if blocker.merged {
                    "has landed"
                } else {
                    "has not landed"
                }
            )
        }),
    )
}

pub fn phase(model: &Model, index: usize) -> String {
    let phase: &Phase = &model.phases[index];
    let (heading, tally) = (
        model.heading(phase),
        audit::Tally::of(model, &phase.criteria),
    );
    let because = match phase.state {
        State::Done if phase.setting == Some(crate::config::PhaseSetting::Done) => {
            "the configuration says so".to_owned()
        }
        State::Done => "all its criteria are".to_owned(),
        State::Active => {
            format!(
                "work has begun, and {} of its {} are done",
                tally.done,
                count(tally.total, "criterion")
            )
        }
        State::Blocked => format!("it waits for {}", list(waits_for(model, phase), 10)),
        State::Ready => "it waits for nothing".to_owned(),
    };
    let mut out = format!(
        "{}  {}  {}\n\nState: {}, because {because}\n",
        paint(BOLD, &phase.alias),
        heading.title,
        paint(DIM, format!("{}:{}", model.path(phase.doc), phase.line)),
        style::state(phase.state)
    );
    let dependents: Vec<usize> = (0..model.phases.len())
        .filter(|&other| model.phases[other].depends_on.contains(&index))
        .collect();
    let produces = heading
        .produces
        .iter()
        .map(|gate| gate.name.as_str())
        .collect();
    for (label, names) in [
        ("Depends on", aliases(model, &phase.depends_on)),
        ("Needed by", aliases(model, &dependents)),
        ("Produces", produces),
    ] {
        out.extend((!names.is_empty()).then(|| format!("{label}: {}\n", list(names, 20))));
    }
    let row = |criterion: &Criterion| {
        vec![
            model.label(criterion),
            criterion.claim.name().to_owned(),
            style::proof(criterion.proof),
            shorten(&model.written(criterion).text, 70),
        ]
    };
    let rows: Vec<_> = phase
        .criteria
        .iter()
        .map(|&index| row(&model.criteria[index]))
        .collect();
    out += &format!(
        "\n{}\n{}",
        paint(
            BOLD,
            format!("Criteria ({} of {} met)", tally.met, tally.total)
        ),
        style::table(&rows)
    );
    out += &section(
        "Plans",
        phase.plans.iter().map(|&doc| {
            format!(
                "{}{}",
                model.path(doc),
                plan_note(model, doc).unwrap_or_default()
            )
        }),
    );
    out + &section(
        "Commands for the phase as a whole",
        phase.commands.iter().map(command),
    )
}
