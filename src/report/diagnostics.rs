//! Findings for a person: grouped by rule, the first few of each in full, then what to do next.

use std::collections::BTreeMap;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::style::{self, BAD, BOLD, DIM, GOOD, WARN, paint};
use crate::config::{Rule, Severity};
use crate::model::Model;
use crate::rules::Finding;
use crate::text::words::count;
use crate::text::{Position, Text, pattern};

/// How many findings of a rule are shown when there are many in all.
const FIRST_FEW: usize = 3;
const MANY: usize = 12;
/// How many bytes of a long line are shown before and after the span.
const WINDOW: (usize, usize) = (56, 36);

/// What `check` passed over because it was known.
#[derive(Default, serde::Serialize)]
pub struct PassedOver {
    pub baselined: usize,
    pub preexisting: usize,
}

/// The part of a span's first line around it, and the span within that.
fn window(text: &Text, span: &Range<usize>) -> (String, Range<usize>) {
    let (source, line) = (text.as_str(), text.line_span(text.line_of(span.start)));
    let end = source.floor_char_boundary(span.end.min(line.end).min(span.start + 80));
    let from = source.ceil_char_boundary(span.start.saturating_sub(WINDOW.0).max(line.start));
    let to = source.floor_char_boundary((end + WINDOW.1).min(line.end));
    let (head, tail) = (
        if from > line.start { "…" } else { "" },
        if to < line.end { "…" } else { "" },
    );
    (
        format!("{head}{}{tail}", &source[from..to]),
        head.len() + span.start - from..head.len() + end - from,
    )
}

fn render(finding: &Finding) -> String {
    let level = if finding.severity == Severity::Error {
        Level::ERROR
    } else {
        Level::WARNING
    };
    let (path, Position { line, column }) = (finding.path.as_str(), finding.position);
    let mut group = Group::with_title(
        level
            .primary_title(finding.message.as_str())
            .id(finding.rule.name()),
    );
    match &finding.text {
        Some(text) => {
            let snippet = |span: &Range<usize>, kind: AnnotationKind, label| {
                let (shown, marked) = window(text, span);
                Snippet::source(shown)
                    .path(path)
                    .line_start(text.line_of(span.start) as usize)
                    .annotation(kind.span(marked).label(label))
            };
            group = group.element(snippet(
                &finding.span,
                AnnotationKind::Primary,
                finding.label.as_deref(),
            ));
            group =
                group.elements(finding.related.iter().map(|(span, label)| {
                    snippet(span, AnnotationKind::Context, Some(label.as_str()))
                }));
        }
        None => group = group.element(Origin::path(path).line(line as usize)),
    }
    let notes = finding
        .notes
        .iter()
        .map(|note| Level::NOTE.message(note.as_str()));
    let group = group
        .elements(notes)
        .element(Level::HELP.message(finding.help.as_str()));
    let rendered = (if style::has_colour() {
        Renderer::styled()
    } else {
        Renderer::plain()
    })
    .term_width(400)
    .render(&[group]);
    // The renderer counts the column within the window, and an editor needs it within the line.
    pattern!(r"(?m)^(.*--> .*:)[0-9]+$")
        .replace(&rendered, |head: &regex::Captures| {
            format!(
                "{}{}",
                &head[1],
                if finding.text.is_some() { column } else { line }
            )
        })
        .into_owned()
        + "\n\n"
}

pub fn text(
    model: &Model,
    findings: &[Finding],
    passed_over: &PassedOver,
    shows_all: bool,
) -> String {
    let mut by_rule: BTreeMap<(Severity, Rule), Vec<&Finding>> = BTreeMap::new();
    findings.iter().for_each(|finding| {
        by_rule
            .entry((finding.severity, finding.rule))
            .or_default()
            .push(finding)
    });
    let most = if shows_all || findings.len() <= MANY {
        usize::MAX
    } else {
        FIRST_FEW
    };
    let mut out = String::new();
    // Errors come last, where the terminal stops.
    for ((_, rule), group) in by_rule.iter().rev() {
        out.extend(group.iter().take(most).map(|finding| render(finding)));
        if group.len() > most {
            out += &format!(
                "{}\n\n",
                paint(
                    DIM,
                    format!(
                        "… and {} more {}; `roadmap check --all` shows them",
                        group.len() - most,
                        rule.name()
                    )
                )
            );
        }
    }
    if findings.len() > MANY {
        let row = |((severity, rule), group): (&(Severity, Rule), &Vec<&Finding>)| {
            vec![
                format!("{:>5}", group.len()),
                paint(
                    if *severity == Severity::Error {
                        BAD
                    } else {
                        WARN
                    },
                    severity.name(),
                ),
                rule.name().to_owned(),
            ]
        };
        out += &(style::table(&by_rule.iter().map(row).collect::<Vec<_>>()) + "\n");
    }
    out + &summary(model, findings, passed_over)
}

pub fn summary(model: &Model, findings: &[Finding], passed_over: &PassedOver) -> String {
    let criteria = crate::review::audit::in_scope(model);
    let (live, frozen): (Vec<_>, Vec<_>) = model
        .citing
        .iter()
        .filter(|file| model.request.covers(&file.path))
        .partition(|file| model.is_live_file(file));
    let citations: usize = live.iter().map(|file| file.references().count()).sum();
    let citing = live
        .iter()
        .filter(|file| file.references().next().is_some())
        .map(|file| file.path.as_str());
    let files: std::collections::BTreeSet<&str> = criteria
        .iter()
        .map(|&index| model.path(model.criteria[index].doc))
        .chain(citing)
        .collect();
    let errors = findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .count();
    let fixable = findings
        .iter()
        .filter(|finding| !finding.fix.is_empty())
        .count();
    let parts = [
        (errors > 0).then(|| paint(BAD, count(errors, "error"))),
        (findings.len() > errors).then(|| paint(WARN, count(findings.len() - errors, "warning"))),
        (fixable > 0).then(|| format!("{fixable} fixable")),
        findings.is_empty().then(|| {
            paint(
                GOOD,
                if passed_over.baselined + passed_over.preexisting > 0 {
                    "nothing new"
                } else {
                    "no findings"
                },
            )
        }),
    ];
    let frozen_roadmaps = model
        .roadmaps()
        .into_iter()
        .filter(|roadmap| !model.counts(roadmap.doc))
        .map(|roadmap| model.path(roadmap.doc));
    let frozen: std::collections::BTreeSet<&str> = frozen
        .iter()
        .filter(|file| {
            file.citations
                .iter()
                .any(|citation| !citation.is_doubtful())
        })
        .map(|file| file.path.as_str())
        .chain(frozen_roadmaps)
        .collect();
    let left_out = [
        (!frozen.is_empty()).then(|| count(frozen.len(), "frozen document")),
        (passed_over.baselined > 0).then(|| {
            format!(
                "{} in the baseline",
                count(passed_over.baselined, "finding")
            )
        }),
        (passed_over.preexisting > 0).then(|| {
            format!(
                "{} from before this branch",
                count(passed_over.preexisting, "finding")
            )
        }),
    ];
    let left_out = left_out
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ");
    let mut out = if left_out.is_empty() {
        String::new()
    } else {
        format!("{}\n", paint(DIM, format!("Passed over {left_out}.")))
    };
    let outcome = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    out += &format!(
        "Checked {} and {} in {}: {outcome}.\n",
        count(criteria.len(), "criterion"),
        count(citations, "citation"),
        count(files.len(), "file")
    );
    let next = match findings.iter().min_by_key(|finding| finding.severity) {
        Some(_) if fixable > 0 => format!("`roadmap fix` repairs {}.", count(fixable, "citation")),
        Some(_)
            if findings
                .iter()
                .any(|finding| finding.rule == Rule::UncheckedRef) =>
        {
            "give it the whole history, or a lock that pins every citation.".to_owned()
        }
        Some(_) if findings.len() > MANY && passed_over.baselined == 0 => {
            "`roadmap check --write-baseline` accepts these for now, so that only new ones fail."
                .to_owned()
        }
        Some(worst) => format!(
            "`roadmap explain {}` says why it matters and what to do.",
            worst.rule.name()
        ),
        None => return out,
    };
    out + &format!("{} {next}\n", paint(BOLD, "Next:"))
}
