//! `status` for a person: what is in progress, what can start, and what is blocked.

use std::collections::BTreeMap;

use super::style::{self, BOLD, DIM, WARN, paint};
use super::view::{self, aliases};
use crate::model::{Model, Phase, Roadmap, State};
use crate::review::audit::{self, Tally};
use crate::spec::Kind;
use crate::text::words::{count, list, shorten};

/// Past this many lines of phases, roadmaps get one line each.
const MOST_PHASE_LINES: usize = 40;
const MOST_ROADMAP_LINES: usize = 30;

fn progress(tally: &Tally) -> String {
    format!("{}/{} done, {} met", tally.done, tally.total, tally.met)
}

/// What a phase still waits for.
pub fn waits_for(model: &Model, phase: &Phase) -> Vec<String> {
    let phases = phase
        .depends_on
        .iter()
        .map(|&other| &model.phases[other])
        .filter(|other| other.state != State::Done)
        .map(|other| other.alias.clone());
    phases
        .chain(
            phase
                .blockers
                .iter()
                .filter(|blocker| !blocker.merged)
                .map(|blocker| format!("PR #{}", blocker.pull_request)),
        )
        .collect()
}

fn in_detail(model: &Model, roadmap: &Roadmap, critical_path: &[usize], shows_all: bool) -> String {
    let (document, tally) = (
        &model.documents[roadmap.doc],
        Tally::of(model, &roadmap.criteria),
    );
    let frozen = if model.is_frozen(roadmap.doc) {
        ", frozen"
    } else {
        ""
    };
    let mut out = format!(
        "{} {}  {}\n",
        paint(BOLD, &document.path),
        paint(DIM, format!("({}{frozen})", document.kind.label())),
        progress(&tally)
    );
    let row = |phase: &Phase| {
        let waiting = Some(waits_for(model, phase))
            .filter(|waiting| !waiting.is_empty() && phase.state != State::Done);
        let title = shorten(&model.heading(phase).title, 48)
            + &waiting.map_or(String::new(), |waiting| {
                paint(WARN, format!("  waits for {}", list(waiting, 4)))
            });
        vec![
            style::state(phase.state),
            phase.alias.clone(),
            progress(&Tally::of(model, &phase.criteria)),
            title,
        ]
    };
    let most = if shows_all {
        usize::MAX
    } else {
        2 * MOST_PHASE_LINES
    };
    out += &style::table(
        &roadmap
            .phases
            .iter()
            .take(most)
            .map(|&index| row(&model.phases[index]))
            .collect::<Vec<_>>(),
    );
    if roadmap.phases.len() > most {
        out += &format!(
            "  … and {} more; `--all` shows them\n",
            roadmap.phases.len() - most
        );
    }
    let ready = aliases(
        model,
        roadmap
            .phases
            .iter()
            .filter(|&&index| model.phases[index].state == State::Ready),
    );
    if !ready.is_empty() {
        out += &format!("  Can start now: {}\n", list(ready, 10));
    }
    if critical_path.len() > 1 {
        out += &format!(
            "  Critical path: {}\n",
            shorten(&aliases(model, critical_path).join(" → "), 200)
        );
    }
    let blockers: std::collections::BTreeSet<_> = roadmap
        .criteria
        .iter()
        .filter(|_| roadmap.phases.is_empty())
        .flat_map(|&index| &model.criteria[index].blockers)
        .filter(|blocker| !blocker.merged)
        .collect();
    out.extend(
        blockers
            .iter()
            .map(|blocker| format!("  Waits for PR #{}\n", blocker.pull_request)),
    );
    out + "\n"
}

fn in_brief(model: &Model, heading: &str, roadmaps: &[&Roadmap], most: usize) -> String {
    let row = |roadmap: &&Roadmap| {
        let with_state = |state: State| {
            let found = aliases(
                model,
                roadmap.phases.iter().filter(|&&index| {
                    model.counts(roadmap.doc) && model.phases[index].state == state
                }),
            );
            (!found.is_empty()).then(|| format!("{} {}", style::state(state), list(found, 3)))
        };
        let states = [State::Active, State::Ready, State::Blocked]
            .into_iter()
            .filter_map(with_state)
            .collect::<Vec<_>>()
            .join("; ");
        vec![
            model.path(roadmap.doc).to_owned(),
            paint(DIM, model.documents[roadmap.doc].kind.label()),
            progress(&Tally::of(model, &roadmap.criteria)),
            states,
        ]
    };
    let more = if roadmaps.len() > most {
        format!(
            "  … and {} more; `--all` shows them\n",
            roadmaps.len() - most
        )
    } else {
        String::new()
    };
    let rows = style::table(&roadmaps.iter().take(most).map(row).collect::<Vec<_>>());
    if roadmaps.is_empty() {
        String::new()
    } else {
        format!("{}\n{rows}{more}\n", paint(BOLD, heading))
    }
}

pub fn text(model: &Model, shows_all: bool) -> String {
    let roadmaps = model.roadmaps();
    let is_finished = |roadmap: &Roadmap| {
        let tally = Tally::of(model, &roadmap.criteria);
        roadmap
            .phases
            .iter()
            .all(|&index| model.phases[index].state == State::Done)
            && tally.open + tally.unticked == 0
    };
    let is_under_way = |roadmap: &Roadmap| {
        roadmap
            .phases
            .iter()
            .any(|&index| model.phases[index].state == State::Active)
    };
    let live = || roadmaps.iter().filter(|roadmap| model.counts(roadmap.doc));
    let lines = |wanted: &dyn Fn(&Roadmap) -> bool| {
        live()
            .filter(|roadmap| wanted(roadmap))
            .map(|roadmap| roadmap.phases.len() + 3)
            .sum::<usize>()
    };
    let (all_fit, unfinished_fit) = (
        roadmaps.len() == 1 || lines(&|_| true) <= MOST_PHASE_LINES,
        lines(&|roadmap| !is_finished(roadmap)) <= MOST_PHASE_LINES,
    );
    let under_way_fit = lines(&is_under_way) <= MOST_PHASE_LINES;
    let is_detailed = |roadmap: &Roadmap| {
        shows_all
            || (model.counts(roadmap.doc)
                && (all_fit
                    || (unfinished_fit && !is_finished(roadmap))
                    || (under_way_fit && is_under_way(roadmap))))
    };
    let detailed = roadmaps
        .iter()
        .zip(view::critical_paths(model, &roadmaps))
        .filter(|(roadmap, _)| is_detailed(roadmap));
    let mut out: String = detailed
        .map(|(roadmap, path)| in_detail(model, roadmap, &path, shows_all))
        .collect();
    let brief = |wanted: &dyn Fn(&Roadmap) -> bool| {
        roadmaps
            .iter()
            .filter(|roadmap| !is_detailed(roadmap) && wanted(roadmap))
            .collect::<Vec<_>>()
    };
    out += &in_brief(
        model,
        "Unfinished",
        &brief(&|roadmap| model.counts(roadmap.doc) && !is_finished(roadmap)),
        MOST_ROADMAP_LINES,
    );
    out += &in_brief(
        model,
        "Finished",
        &brief(&|roadmap| model.counts(roadmap.doc) && is_finished(roadmap)),
        MOST_ROADMAP_LINES / 3,
    );
    out += &in_brief(
        model,
        "Frozen, and in no total",
        &brief(&|roadmap| !model.counts(roadmap.doc)),
        MOST_ROADMAP_LINES / 3,
    );
    let mut kinds: BTreeMap<Kind, Vec<&str>> = BTreeMap::new();
    model
        .documents
        .iter()
        .filter(|document| model.request.covers(&document.path))
        .for_each(|document| kinds.entry(document.kind).or_default().push(&document.path));
    for (kind, paths) in kinds.iter().filter(|(kind, _)| {
        shows_all && matches!(kind, Kind::Plan | Kind::Tasks | Kind::EvidenceTable)
    }) {
        out += &format!(
            "{}\n{}\n",
            paint(BOLD, format!("Read as {}s", kind.label())),
            paths
                .iter()
                .map(|path| format!("  {path}\n"))
                .collect::<String>()
        );
    }
    let read = kinds
        .iter()
        .map(|(kind, paths)| count(paths.len(), kind.label()))
        .collect::<Vec<_>>()
        .join(", ");
    let tally = Tally::of(model, &audit::in_scope(model));
    out += &format!(
        "{}\n",
        paint(
            DIM,
            format!(
                "Read {}.",
                if read.is_empty() {
                    "no document"
                } else {
                    &read
                }
            )
        )
    );
    out + &format!(
        "{}: {} done, {} met, {} ticked without proof, {} proven but not ticked.\n",
        count(tally.total, "criterion"),
        tally.done,
        tally.met,
        tally.unproven,
        tally.unticked
    )
}
