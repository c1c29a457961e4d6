//! What a phase's labels say that it needs and produces, given the other phases of its document.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::phase_title::{Noun, STAGES, slug};
use super::phases::{PhaseSection, ids_of_any_prefix};
use crate::spec::ids::{self, Grammar};
use crate::spec::labels::{self, Topic};
use crate::spec::markdown::{Block, Item};
use crate::spec::{Dependency, Fault, Page, Phase, Target, dependency};
use crate::text::words::from_first_word;
use crate::text::{line_end, lines_in, pattern, span_at};

/// Reads the `Depends on`, `Produces` and `Requirements` of each phase.
pub fn read_labels(page: &Page, sections: &mut [PhaseSection]) {
    let source = page.source();
    let names = Names::of(page, sections);
    for section in sections {
        // Under a looser heading, what a subheading needs is its own affair.
        let part = if section.is_sure {
            &section.span
        } else {
            &section.introduction
        };
        let phase = &mut section.phase;
        phase.dependencies.clear();
        for block in page.blocks_in(part) {
            if let Block::Paragraph(span) = block {
                phase.dependencies.extend(blocking_requests(source, span));
            }
            section.has_depends_on |= labels::topic_of(block) == Some(Topic::DependsOn);
        }
        for (topic, entry) in labelled_entries(page, part) {
            match topic {
                Topic::DependsOn => phase.dependencies.extend(names.read(source, entry)),
                Topic::Prerequisites => {
                    let found = names.read_loose(source, entry, phase);
                    phase.dependencies.extend(found);
                }
                Topic::Produces => phase.produces.extend(dependency::read_gates(source, entry)),
                Topic::Requirements => phase.requirements.extend(ids_of_any_prefix(source, entry)),
                Topic::Criteria => {}
            }
        }
    }
}

/// The entries under each label in a part of the document.
fn labelled_entries(page: &Page, span: &Range<usize>) -> Vec<(Topic, Range<usize>)> {
    let source = page.source();
    let blocks = page.blocks_in(span);
    let mut found = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        if let Some(topic) = labels::topic_of(block) {
            let entries = entries(source, block, &blocks[index + 1..]);
            found.extend(entries.into_iter().map(|entry| (topic, entry)));
        }
    }
    found
}

fn dependency_entries(page: &Page, span: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let entries = labelled_entries(page, span).into_iter();
    entries
        .filter(|it| matches!(it.0, Topic::DependsOn | Topic::Prerequisites))
        .map(|it| it.1)
}

/// The pull requests in a paragraph that begins "Blocked on PR #777".
fn blocking_requests(source: &str, paragraph: &Range<usize>) -> Vec<Dependency> {
    let text = &source[paragraph.clone()];
    if !text.trim_start_matches(['*', '\n']).starts_with("Blocked") {
        return Vec::new();
    }
    dependency::blockers(text)
        .into_iter()
        .map(|number| Dependency::new(Target::PullRequest(number), paragraph.clone()))
        .collect()
}

/// The entries of a label or heading: the value on its own line, or else what stands beneath it.
fn entries(source: &str, block: &Block, following: &[Block]) -> Vec<Range<usize>> {
    match block {
        Block::Label(label) if label.value.is_empty() => {
            entries_beneath(source, following, label.item_end)
        }
        Block::Label(label) => vec![with_wrapped_lines(source, &label.value, following.first())],
        _ => entries_beneath(source, following, None),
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

/// The items of the list that follows a label, or else one paragraph. A label that leads a list
/// item has only what comes before `item_end`.
fn entries_beneath(
    source: &str,
    following: &[Block],
    item_end: Option<usize>,
) -> Vec<Range<usize>> {
    match following.first() {
        Some(Block::Paragraph(span)) if item_end.is_none() => {
            let words = source[span.clone()].trim_start();
            let entry = span.end - words.len()..span.end;
            vec![entry]
        }
        Some(Block::Item(first)) => following
            .iter()
            .map_while(Block::as_item)
            .filter(|item| item.depth <= first.depth)
            .filter(|item| item_end.is_none_or(|end| item.span.start < end))
            .map(|item| first_paragraph(source, item))
            .collect(),
        _ => Vec::new(),
    }
}

/// An item's words up to a blank line or a nested list.
fn first_paragraph(source: &str, item: &Item) -> Range<usize> {
    let words = item.words_span();
    match pattern!(r"\n[ \t]*(\n|[-*+] )").find(&source[words.clone()]) {
        Some(gap) => words.start..line_end(source, words.start + gap.start()),
        None => words,
    }
}

/// Adds what a phase of a plain roadmap needs by version or by title.
pub fn add_versions_and_titles(page: &Page, section: &mut PhaseSection) {
    let dependencies = &mut section.phase.dependencies;
    for entry in dependency_entries(page, &section.introduction) {
        dependencies.extend(by_version_or_title(page.source(), entry));
    }
    let mut places = FxHashSet::default();
    dependencies.retain(|dependency| {
        // One name may have been read both as a version and in the usual way.
        matches!(dependency.target, Target::Word(_) | Target::Number(_))
            || places.insert(dependency.span.start)
    });
}

pub fn by_version_or_title(source: &str, entry: Range<usize>) -> Vec<Dependency> {
    let versions = pattern!(r"(?:^[\s*`]*| and )(v[0-9]+(?:\.[0-9x]+)*)(?: (?:of|in|from) )?");
    let mut found = Vec::new();
    let mut start = entry.start;
    for part in source[entry].split_inclusive([',', ';', '+', '&']) {
        let span = start..start + part.len();
        start = span.end;
        for words in versions.captures_iter(part) {
            // "v2 of the SDK" is no phase.
            if let Some(version) = words.get(1)
                && version.end() == words.get_match().end()
            {
                let at = span.start + version.start()..span.start + version.end();
                found.push(Dependency::new(Target::Alias(version.as_str().into()), at));
            }
        }
        if !versions.is_match(part) {
            found.push(Dependency::new(Target::Word(slug(part)), span));
        }
    }
    found
}

/// The keys under a story's `Depends on`. Other words there are libraries and services.
pub fn of_story(page: &Page, story: &PhaseSection) -> Vec<Dependency> {
    let source = page.source();
    let own_key = story.phase.alias.as_str();
    let grammar = Grammar::covering([own_key, "US-1"]);
    let mut found: Vec<Dependency> = Vec::new();
    for entry in dependency_entries(page, &story.span) {
        let text = &source[entry.clone()];
        let is_no_need = pattern!(
            r"(?i)^(none|nothing|no|n/a|blocks|enables|related|see|(required|used|needed) by)\b"
        );
        if is_no_need.is_match(from_first_word(text)) {
            continue;
        }
        // What follows a dash explains, and so does a remark in brackets.
        let end = pattern!(" [-—–]+ ")
            .find(text)
            .map_or(text.len(), |it| it.start());
        let mut list = entry.start..entry.start + end;
        if grammar.mentions(source, list.clone()).found.is_empty() {
            list = entry;
        }
        let mut has_key = false;
        for ids::Mention { id, span, .. } in grammar.mentions(source, list.clone()).found {
            let before = &source[list.start..span.start];
            let is_in_remark = before.matches('(').count() > before.matches(')').count();
            if id == own_key || (is_in_remark && has_key) {
                continue;
            }
            has_key = true;
            // `- Requires: US-1` under `## Dependencies` is an entry of both.
            let target = Target::Alias(id);
            if found.iter().all(|known| known.target != target) {
                found.push(Dependency::inferred(target, span));
            }
        }
    }
    found
}

/// How the phases of one document may be referred to.
struct Names {
    /// What is written in place of "Phase", in lower case.
    nouns: Vec<String>,
    /// Whether `M2` is short for "Milestone 2".
    has_milestones: bool,
    /// Whether some phase has an alias besides its number.
    has_aliases: bool,
    numbers: Vec<String>,
}

impl Names {
    fn of(page: &Page, sections: &[PhaseSection]) -> Self {
        let has_milestones = sections.iter().map(|it| it.noun).min() == Some(Noun::Milestone);
        let own = page.ids.labels.phase.iter();
        let mut nouns: Vec<String> = own.map(|word| word.trim().to_lowercase()).collect();
        if sections.iter().any(|it| it.noun == Noun::Stage) {
            nouns.extend(STAGES.split(' ').map(str::to_owned));
        }
        if has_milestones {
            nouns.extend(["milestones".to_owned(), "milestone".to_owned()]);
        }
        let mut phases = sections.iter().filter(|it| it.is_sure).map(|it| &it.phase);
        Self {
            nouns,
            has_milestones,
            numbers: phases.clone().map(|phase| phase.number.clone()).collect(),
            has_aliases: phases.any(|phase| phase.alias != phase.number),
        }
    }

    /// The dependencies in an entry under `Depends on`.
    fn read(&self, source: &str, entry: Range<usize>) -> Vec<Dependency> {
        let text = self.with_usual_noun(&source[entry.clone()]);
        let mut dependencies = dependency::read(&text, 0..text.len());
        for dependency in &mut dependencies {
            let before = &text[..dependency.span.start];
            if let Some(number) = self.number_meant(&dependency.target, before) {
                dependency.is_inferred = matches!(dependency.target, Target::Word(_));
                dependency.target = Target::Number(number);
            }
        }
        dependency::shifted(dependencies, entry.start)
    }

    /// The dependencies in an entry under a label such as `Requires`, which as often lists packages
    /// and tools: "Python 3.11/3.12, Docker, AWS".
    fn read_loose(&self, source: &str, entry: Range<usize>, own: &Phase) -> Vec<Dependency> {
        let reversal =
            pattern!(r"(?i-u)\b(no|blocks|before|unblocks|enables|(required|needed) by)\b");
        let end = match reversal.find(&source[entry.clone()]) {
            Some(word) => entry.start + word.start(),
            None => entry.end,
        };
        let text = &source[entry.start..end];
        let is_bare_list = !text.replace(" and ", " ").contains(char::is_lowercase);
        let mut dependencies = Vec::new();
        for mut dependency in self.read(source, entry.start..end) {
            let has_noun = source[dependency.span.clone()].contains(char::is_alphabetic);
            match &dependency.target {
                Target::Number(number) if *number == own.number => continue,
                Target::Number(_) if !has_noun && !is_bare_list => continue,
                Target::Alias(name) if !is_bare_list || !self.has_aliases => {
                    dependency.target = Target::Word(name.clone());
                }
                _ => {}
            }
            dependency.is_inferred = true;
            dependencies.push(dependency);
        }
        dependencies
    }

    /// The entry with "Phase" for each of the document's own nouns. Offsets still hold.
    fn with_usual_noun(&self, entry: &str) -> String {
        let mut text = entry.to_owned();
        let before_number = pattern!(r"(\p{L}+) ?[0-9]");
        for found in before_number.captures_iter(entry) {
            if let Some(word) = found.get(1)
                && self.nouns.contains(&word.as_str().to_lowercase())
            {
                // Where there is no room for the word, the number stands alone.
                let usual = if found[0].len() > "Phase ".len() {
                    "Phase"
                } else {
                    ""
                };
                text.replace_range(word.range(), &format!("{usual:<0$}", word.len()));
            }
        }
        text
    }

    /// The number that a name stands for: `C4` in "Phase C4", or the `2` of `M2`.
    fn number_meant(&self, target: &Target, before: &str) -> Option<String> {
        let (Target::Alias(name) | Target::Word(name)) = target else {
            return None;
        };
        if !pattern!(r"^[A-Z][0-9]+(\.[0-9]+)*$").is_match(name) {
            return None;
        }
        if self.has_milestones
            && let Some(number) = name.strip_prefix('M')
        {
            return Some(number.to_owned());
        }
        if before.ends_with("Phase ") && (!self.has_aliases || self.numbers.contains(name)) {
            return Some(name.clone());
        }
        None
    }
}

/// Where phases go by their numbers and headings, a word in capitals is as often a tool's name.
pub fn doubt_aliases(phase: &mut Phase) {
    for dependency in &mut phase.dependencies {
        dependency.is_inferred |= matches!(dependency.target, Target::Alias(_));
    }
}

/// Lines in a phase that say it waits for another phase, in a form that is not read.
pub fn unread(page: &Page, sections: &[PhaseSection]) -> Vec<Fault> {
    let source = page.source();
    let like_a_label = pattern!(concat!(
        r"^[-*+_> \t]*(?:(?:Depends (?:up)?on|Depends On|Blocked [bB]y|Requires)[*_]* ",
        r"|(?:Depends (?:up)?on|Dependencies|Requires|After|Needs|Follows|Waits (?:for|on))[*_]*:)",
        r"[*_`: \t]*(?<name>(?:Phases? |Milestones? )?[A-Z0-9][A-Z0-9_.-]*)(?-u:\b)",
    ));
    let mut faults = Vec::new();
    for section in sections {
        if section.has_depends_on || !section.phase.dependencies.is_empty() {
            continue;
        }
        let blocks = page.blocks_in(&section.span);
        let first_subheading = blocks
            .iter()
            .skip(1)
            .find(|block| matches!(block, Block::Heading(_)));
        // Under a subheading, it is a task that waits and not the phase.
        let end = first_subheading.map_or(section.span.end, Block::start);
        for (start, line) in lines_in(source, section.span.start..end) {
            if let Some(found) = like_a_label.captures(line)
                && names_another_phase(&found["name"], &section.phase, sections)
                && !page.is_literal(start + found[0].len())
                && span_at(&page.markdown.indented_code, start + found[0].len()).is_none()
            {
                let name = found["name"].trim_end_matches('.');
                faults.push(Fault::new(
                    start..start + line.len(),
                    format!("this looks like a dependency on {name}, but was not read as one"),
                    format!(
                        "write `**Depends on:** {name}` at the start of a line, or add your own \
                         word to `labels: {{depends: […]}}` in roadmap.yaml"
                    ),
                ));
            }
        }
    }
    faults
}

fn names_another_phase(name: &str, own: &Phase, sections: &[PhaseSection]) -> bool {
    let name = name.trim_end_matches('.');
    if let Some((_noun, number)) = name.split_once(' ') {
        return number != own.number;
    }
    name != own.alias
        && name.contains(char::is_alphabetic)
        && sections.iter().any(|section| section.phase.alias == name)
}
