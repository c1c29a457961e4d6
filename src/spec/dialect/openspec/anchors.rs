//! How code points at a requirement: `@spec openspec/specs/lending/spec.md#lapsed-cards`.
//!
//! An anchor always has the path of the spec in force, even where it was written with that of a
//! change. A mention therefore goes on working when the change is archived.

use super::Place;
use crate::spec::ids::Mention;
use crate::text::pattern;

/// The anchors of a heading. Some tools drop punctuation from a slug, and others put a hyphen.
pub fn of_heading(place: &Place, title: &str) -> Vec<String> {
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

pub fn find_mentions(text: &str) -> Vec<Mention> {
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
