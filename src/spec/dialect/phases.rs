//! Phase headings, and the `Depends on`, `Produces` and `Requirements` beneath them.

use std::ops::Range;

use crate::spec::labels::{self, Topic};
use crate::spec::markdown::Block;
use crate::spec::page::{Section, plain};
use crate::spec::{Dependency, Page, Phase, Target, dependency};
use crate::text::words::is_one_of;
use crate::text::{line_end, pattern};

/// Words in brackets after a title that give its state, not its alias.
const STATES: &str =
    "DONE TODO WIP TBD OPTIONAL INSERTED DEFERRED COMPLETED BLOCKED CURRENT FUTURE PLANNED SHIPPED";

/// A phase, and the part of the document that belongs to it.
pub struct Found {
    pub phase: Phase,
    pub span: Range<usize>,
    pub names_dependencies: bool,
}

pub fn find(page: &Page) -> Vec<Found> {
    let mut found: Vec<Found> = Vec::new();
    let mut level = 0;
    for section in page.sections() {
        if let Some(phase) = read_heading(&section) {
            // A phase inside another, such as 2.1 under 2, ends the outer one's own text.
            if let Some(outer) = found.last_mut() {
                outer.span.end = outer.span.end.min(section.heading.span.start);
            }
            found.push(Found {
                phase,
                span: section.heading.span.start..section.end,
                names_dependencies: false,
            });
            level = section.heading.level;
        } else if let Some(last) = found.last_mut().filter(|last| {
            last.span.end == section.heading.span.start && level == section.heading.level
        }) {
            let is_its_label = labels::topic(section.title).is_some_and(|topic| {
                topic != Topic::Criteria || !page.source()[last.span.clone()].contains("] ")
            });
            if is_its_label {
                last.span.end = section.end;
            }
        }
    }
    for each in &mut found {
        read_labels(page, each);
    }
    found
}

fn read_heading(section: &Section) -> Option<Phase> {
    let title = plain(section.title);
    let form = pattern!(
        r"^[^A-Za-z0-9]*(?i:phase)[ \t]+([0-9]+(?:\.[0-9]+)*[A-Za-z]?|[A-Z])[ \t]*(?:[-—–―‒−:]+[ \t]*|\.[ \t]+|$|(\())"
    );
    let head = form.captures(&title)?;
    let rest = &title[head.get(2).map_or(head[0].len(), |bracket| bracket.start())..];
    let brackets =
        pattern!(r"\(([A-Z][A-Z0-9_]*(?:[-.][A-Z0-9]+)*)(?:[,;][^()]*)?\)").captures_iter(rest);
    let is_last = |each: &regex::Captures| {
        !rest[each.get_match().end()..]
            .trim_start()
            .starts_with(char::is_alphanumeric)
    };
    let alias = brackets
        .filter(|each| !is_one_of(&each[1], STATES) && is_last(each))
        .last();
    Some(Phase {
        alias: alias
            .as_ref()
            .map_or(&head[1], |alias| &alias[1])
            .to_owned(),
        number: head[1].to_owned(),
        title: alias
            .map_or(rest, |alias| &rest[..alias.get_match().start()])
            .trim()
            .to_owned(),
        heading: section.heading.words.clone(),
        ..Phase::default()
    })
}

fn read_labels(page: &Page, found: &mut Found) {
    let source = page.source();
    let blocks = crate::spec::page::within(&page.markdown.blocks, &found.span, Block::start);
    for (index, block) in blocks.iter().enumerate() {
        let (topic, entries) = match block {
            Block::Label(label) if label.value.is_empty() => (
                label.topic,
                entries_in(source, &blocks[index + 1..], label.until),
            ),
            Block::Label(label) => (
                label.topic,
                vec![with_wrapped_lines(
                    source,
                    &label.value,
                    blocks.get(index + 1),
                )],
            ),
            Block::Heading(heading) => (
                labels::topic(&source[heading.words.clone()]),
                entries_in(source, &blocks[index + 1..], None),
            ),
            Block::Paragraph(span)
                if source[span.clone()]
                    .trim_start_matches(['*', '\n'])
                    .starts_with("Blocked") =>
            {
                let requests = dependency::blockers(&source[span.clone()])
                    .into_iter()
                    .map(Target::PullRequest);
                found
                    .phase
                    .dependencies
                    .extend(requests.map(|target| Dependency {
                        target,
                        span: span.clone(),
                    }));
                continue;
            }
            _ => continue,
        };
        found.names_dependencies |= topic == Some(Topic::DependsOn);
        for entry in entries {
            match topic {
                Some(Topic::DependsOn) => found
                    .phase
                    .dependencies
                    .extend(dependency::read(source, entry)),
                Some(Topic::Produces) => found
                    .phase
                    .produces
                    .extend(dependency::read_gates(source, entry)),
                Some(Topic::Requirements) => {
                    let prefixes = pattern!("[A-Z][A-Z0-9]*-")
                        .find_iter(&source[entry.clone()])
                        .map(|prefix| prefix.as_str().trim_end_matches('-'));
                    let grammar = crate::spec::ids::Grammar::new(
                        prefixes.collect::<std::collections::BTreeSet<_>>(),
                    );
                    found.phase.requirements.extend(
                        grammar
                            .mentions(source, entry)
                            .found
                            .into_iter()
                            .map(|mention| mention.id),
                    );
                }
                Some(Topic::Criteria) | None => {}
            }
        }
    }
}

/// A value on the label's line, with the next lines if it visibly goes on there.
fn with_wrapped_lines(source: &str, value: &Range<usize>, next: Option<&Block>) -> Range<usize> {
    let written = source[value.clone()].trim_end();
    let goes_on = written.ends_with(',')
        || written.ends_with(" and")
        || written.matches('(').count() > written.matches(')').count();
    match next {
        Some(Block::Paragraph(rest)) if goes_on && rest.start == value.end => value.start..rest.end,
        _ => value.clone(),
    }
}

/// The entries beneath a label: the items of the list that follows it, or else one paragraph.
fn entries_in(source: &str, following: &[Block], until: Option<usize>) -> Vec<Range<usize>> {
    let first_paragraph = |start: usize, end: usize| {
        let nested = pattern!(r"\n[ \t]*(\n|[-*+] )").find(&source[start..end]);
        start..nested.map_or(end, |found| line_end(source, start + found.start()))
    };
    match following.first() {
        Some(Block::Paragraph(span)) if until.is_none() => {
            std::iter::once(span.end - source[span.clone()].trim_start().len()..span.end).collect()
        }
        Some(Block::Item(first)) => following
            .iter()
            .map_while(|block| {
                if let Block::Item(item) = block {
                    Some(item)
                } else {
                    None
                }
            })
            .filter(|item| {
                item.depth <= first.depth && until.is_none_or(|end| item.span.start < end)
            })
            .map(|item| first_paragraph(item.words, item.span.end))
            .collect(),
        _ => Vec::new(),
    }
}
