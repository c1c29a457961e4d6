//! Dependencies on another document: `specs/api.md#CORE`, a link, or "Phase 2 of v1".

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Dependency, Target, read_list};
use crate::text::pattern;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct External {
    pub document: DocName,
    /// With neither this nor an anchor, the whole document is meant.
    pub phase: Option<Box<Target>>,
    /// What follows a `#`.
    pub anchor: Option<Box<Target>>,
    /// How findings quote it.
    pub written: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DocName {
    Path(String),
    /// The target of a link, which may only lead to more about a phase of this document.
    Link(String),
    /// `v1`, for the file beside this one whose name ends so.
    Version(String),
}

/// A document, where an entry names it.
struct Naming {
    span: Range<usize>,
    document: DocName,
    anchor: Option<Target>,
}

/// The dependencies of an entry, with their spans in it, if it names a document. `list` is the entry
/// without its remarks and markup, at the same offsets.
pub fn read(entry: &str, list: &str) -> Option<Vec<Dependency>> {
    let namings = namings(entry, list);
    if namings.is_empty() {
        return None;
    }
    let mut list = list.to_owned();
    for naming in &namings {
        if !matches!(naming.document, DocName::Link(_)) {
            list.replace_range(naming.span.clone(), &" ".repeat(naming.span.len()));
        }
    }
    let mut dependencies = Vec::new();
    let mut is_past_a_name = false;
    for part in parts(&list, &namings) {
        let mut found = match namings.iter().find(|it| part.contains(&it.span.start)) {
            Some(naming) => read_named_part(entry, &list, &part, naming),
            None => read_list(&list, &part),
        };
        // After a document's name, a bare phase may be of either document.
        for dependency in &mut found {
            dependency.is_inferred |= is_past_a_name;
        }
        is_past_a_name |= found.iter().any(names_a_document);
        dependencies.extend(found);
    }
    Some(dependencies)
}

/// `[CORE](plan.md)` only names a phase, as plainly as `CORE` does.
fn names_a_document(dependency: &Dependency) -> bool {
    let Target::External(external) = &dependency.target else {
        return false;
    };
    dependency.is_inferred || !matches!(external.document, DocName::Link(_))
}

fn namings(entry: &str, list: &str) -> Vec<Naming> {
    let mut found: Vec<Naming> = Vec::new();
    let link = pattern!(r"\[([^\[\]]+)\]\(<?([^()#\s:]+\.md)(?:#([^()\s>]+))?>?\)");
    for link in link.captures_iter(entry) {
        let Some(label) = link.get(1) else { continue };
        let is_in_the_list = list
            .get(label.range())
            .is_some_and(|it| !it.trim().is_empty());
        if is_in_the_list && !label.as_str().contains(".md") {
            found.push(Naming {
                span: label.range(),
                document: DocName::Link(link[2].to_owned()),
                anchor: link.get(3).map(|anchor| read_anchor(anchor.as_str())),
            });
        }
    }
    if !list.contains(".md") && !pattern!("v[0-9]").is_match(list) {
        return found;
    }
    let name = pattern!(
        r"(?x) (?<path>[\w./-]+\.md)(?-u:\b) (?:\#(?<anchor>[\w.-]*\w))?
        | (?-u:\b)(?<version>v[0-9]+) (?:'s)? (?:[\s,;]|\.?$)"
    );
    for name in name.captures_iter(list) {
        let whole = name.get_match();
        let span = whole.start()..whole.start() + whole.as_str().trim_end_matches([',', ';']).len();
        if found.iter().any(|link| link.span.contains(&span.start)) {
            continue;
        }
        let document = match name.name("path") {
            Some(path) => DocName::Path(path.as_str().to_owned()),
            None => DocName::Version(name["version"].to_owned()),
        };
        found.push(Naming {
            span,
            document,
            anchor: name.name("anchor").map(|it| read_anchor(it.as_str())),
        });
    }
    found.sort_by_key(|naming| naming.span.start);
    found
}

/// An alias, or the anchor that GitHub gives a phase's heading, as in `phase-2--sync`.
fn read_anchor(anchor: &str) -> Target {
    match pattern!(r"^(?i:phase|milestone)-?([0-9]+[a-z]?)(-|$)").captures(anchor) {
        Some(heading) => Target::Number(heading[1].to_owned()),
        None => Target::Alias(anchor.to_owned()),
    }
}

/// Splits the list so that each part names at most one document. "Phases 1 and 2 of v1" is one part.
fn parts(list: &str, namings: &[Naming]) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = 0;
    for separator in pattern!(r"[,;+&]| and | or |\z").find_iter(list) {
        let at = separator.start();
        let is_in_a_label = namings
            .iter()
            .any(|it| it.span.start < at && at < it.span.end);
        let has_a_name = namings
            .iter()
            .any(|it| (start..at).contains(&it.span.start));
        let joins_numbers = separator.as_str() == " and "
            && list[..at]
                .trim_end()
                .ends_with(|c: char| c.is_ascii_digit());
        if !is_in_a_label && (has_a_name || !joins_numbers) {
            parts.push(start..at);
            start = separator.end();
        }
    }
    parts
}

fn read_named_part(
    entry: &str,
    list: &str,
    part: &Range<usize>,
    naming: &Naming,
) -> Vec<Dependency> {
    let is_link = matches!(naming.document, DocName::Link(_));
    let before = &list[part.start..naming.span.start];
    let preposition = pattern!(r"(?-u:\b)(of|from|in) +(the +)?$").find(before);
    let mut named = match preposition {
        Some(preposition) => read_list(list, &(part.start..part.start + preposition.start())),
        None if is_link || before.trim().is_empty() => read_list(list, part),
        // As in "STORE per schema.md", where the document is only a remark.
        None => return read_list(list, &(part.start..naming.span.start)),
    };
    let words = list[part.clone()].trim_end();
    let start = (part.end - list[part.clone()].trim_start().len()).min(naming.span.start);
    let span = start..(part.start + words.len()).max(naming.span.end);
    let written =
        crate::text::words::collapse(&entry[span.clone()].replace(['`', '*', '[', ']'], ""));
    let external = |phase: Option<Target>| Dependency {
        target: Target::External(External {
            document: naming.document.clone(),
            phase: phase.map(Box::new),
            anchor: naming.anchor.clone().map(Box::new),
            written: written.clone(),
        }),
        span: span.clone(),
        is_inferred: true,
    };
    let stands_alone = is_link || naming.anchor.is_some() || !words.contains(char::is_alphanumeric);
    if named.is_empty() && stands_alone {
        return vec![external(None)];
    }
    for dependency in &mut named {
        let is_sure = matches!(dependency.target, Target::Alias(_) | Target::Number(_));
        let is_word = matches!(dependency.target, Target::Word(_));
        if is_sure || (is_word && is_link) {
            *dependency = Dependency {
                // "v2" may be the version of anything.
                is_inferred: !is_sure || matches!(naming.document, DocName::Version(_)),
                ..external(Some(dependency.target.clone()))
            };
        }
    }
    named
}
