//! OpenSpec: the requirements in force under `openspec/specs/`, and the changes to them under
//! `openspec/changes/`. A requirement is a criterion, and a change is a phase.
//!
//! Code points at a requirement by an anchor: `@spec openspec/specs/lending/spec.md#lapsed-cards`.
//! That always has the path of the spec in force, even where it was written with that of a change.
//! A mention therefore goes on working when the change is archived.

mod changes;
mod requirements;

use super::{Dialect, Notation, Part};
use crate::spec::ids::Mention;
use crate::spec::outline::listed;
use crate::spec::record::Status;
use crate::spec::{Claim, Criterion, Document, Form, Page, status};
use crate::text::pattern;

pub const DIALECT: Dialect = Dialect {
    phase_noun: "change",
    owns_folder: Some(|_| false),
    stock_file_names: &["spec.md"],
    notation: Some(Notation {
        covers: |id| id.contains(".md#"),
        marker: "openspec/",
        find_mentions,
        partial_start: None,
    }),
    is_side_file: |path| path.ends_with("/.openspec.yaml"),
    resolve_project: Some(|documents, side_files| {
        changes::find_unknown_modified(documents);
        changes::resolve(documents, side_files);
    }),
    live_root: Some(live_root),
    ..Dialect::new("openspec", "OpenSpec document", read)
};

/// Where a file stands in an `openspec` folder.
struct Place<'a> {
    /// The path of that folder.
    root: &'a str,
    change: Option<Change<'a>>,
    /// The rest of the path, from the root or from the change's folder.
    file: &'a str,
}

#[derive(Clone, Copy)]
struct Change<'a> {
    folder: &'a str,
    /// Its folder's name, without the date that archiving puts before it.
    name: &'a str,
    is_archived: bool,
}

impl<'a> Place<'a> {
    fn of(path: &'a str) -> Option<Self> {
        let layout = pattern!(
            r"(?x) ^ (?<folder> (?<root> (?:.*/)? openspec )
                       (?: /changes/ (?<archive> archive/ (?:[0-9]{4}-[0-9]{2}-[0-9]{2}-)? )?
                           (?<name> [^/]+ ) )? )
                   / (?<file> .+ ) $"
        );
        let parts = layout.captures(path)?;
        let folder = parts.name("folder")?.as_str();
        let change = parts.name("name").map(|name| Change {
            folder,
            name: name.as_str(),
            is_archived: parts.name("archive").is_some(),
        });
        // A file that lies loose in the archive is in no change.
        if change.is_some_and(|change| change.name == "archive") {
            return None;
        }
        Some(Self {
            root: parts.name("root")?.as_str(),
            change,
            file: parts.name("file")?.as_str(),
        })
    }

    /// Whether it is a spec in force, or a change's amendments to one.
    fn is_spec(&self) -> bool {
        self.file.starts_with("specs/") && self.file.ends_with("/spec.md")
    }
}

fn read(page: &Page, document: &mut Document) -> Option<Part> {
    let place = Place::of(page.path)?;
    if place.is_spec() {
        requirements::read(page, &place, document)?;
    } else if place.change.is_none() || page.front.roadmap.is_some() {
        // A plan that answers a roadmap may be kept with a change.
        return None;
    }
    document.criteria.extend(boxes_with_ids(page));
    document.criteria.sort_by_key(|each| each.span.start);
    keep_open_if_finished(page, document);
    Some(Part::Spec)
}

/// Other boxes only restate the requirements, but tests may name these.
fn boxes_with_ids(page: &Page) -> Vec<Criterion> {
    let mut boxes = listed::criteria(page);
    boxes.retain(|each| {
        each.form == Form::Checkbox && each.id.is_some() && listed::is_explicit(page, each)
    });
    boxes
}

/// An implemented spec is still in force. Only its citations describe the past.
fn keep_open_if_finished(page: &Page, document: &mut Document) {
    let source = page.source();
    let mut statuses =
        status::lines(source, 0..source.len()).map(|line| status::read(&source[line.value], &[]));
    if document.is_closed
        && let Some(status) =
            statuses.find(|it| it.claim == Claim::Done && it.word != "closed" && it.is_over())
    {
        document.is_closed = false;
        document.signs.status = Some(Status::Finished(status.word.to_owned()));
    }
}

fn live_root(path: &str) -> Option<&str> {
    let place = Place::of(path)?;
    let is_live = match place.change {
        Some(change) => !change.is_archived,
        None => place.is_spec(),
    };
    is_live.then_some(place.root)
}

/// The anchors of a heading. Some tools drop punctuation from a slug, and others put a hyphen.
fn anchors_of(place: &Place, title: &str) -> Vec<String> {
    let is_kept = |c: char| c.is_alphanumeric() || c.is_whitespace() || "-_".contains(c);
    let without_punctuation = title.replace(|c| !is_kept(c), "");
    let mut anchors = vec![anchor(place, &without_punctuation), anchor(place, title)];
    anchors.dedup();
    anchors
}

fn anchor(place: &Place, title: &str) -> String {
    let title = title.to_lowercase();
    let mut words: Vec<&str> = title.split(|c: char| !c.is_alphanumeric()).collect();
    words.retain(|word| !word.is_empty());
    while let ["requirement" | "scenario", _, ..] = words[..] {
        words.remove(0);
    }
    format!("{}/{}#{}", place.root, place.file, words.join("-"))
}

fn find_mentions(text: &str) -> Vec<Mention> {
    let link = pattern!(r"(@spec[: \t]+)?[./]*((?:[\w.-]+/)*openspec/[\w./-]+\.md)#(\w[\w-]*)");
    let mut mentions = Vec::new();
    for found in link.captures_iter(text) {
        let Some(path) = found.get(2) else { continue };
        if let Some(place) = Place::of(path.as_str())
            && place.is_spec()
        {
            mentions.push(Mention {
                id: anchor(&place, &found[3]),
                span: path.start()..found.get_match().end(),
                // Without the tag it may be an example, or a link to another repository.
                is_implied: found.get(1).is_none(),
            });
        }
    }
    mentions
}

#[cfg(test)]
mod tests {
    use super::find_mentions;

    #[test]
    fn every_spelling_of_a_link_gives_one_anchor() {
        for link in [
            "@spec openspec/specs/a/spec.md#cards-lapse.",
            "@spec: ../../openspec/specs/a/spec.md#requirement-cards--lapse",
            "@spec openspec/changes/add-a/specs/a/spec.md#Cards-Lapse",
            "(openspec/changes/archive/2025-01-02-add-a/specs/a/spec.md#scenario-cards-lapse)",
        ] {
            let ids: Vec<_> = find_mentions(link).into_iter().map(|it| it.id).collect();
            assert_eq!(ids, ["openspec/specs/a/spec.md#cards-lapse"], "{link}");
        }
        assert_eq!(find_mentions("@spec openspec/changes/a/tasks.md#3"), []);
    }
}
