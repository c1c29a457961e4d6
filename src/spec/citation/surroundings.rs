//! What the words around a citation say of it: its name, hints, and the context that identifies it.

use std::ops::Range;

use super::Citation;
use super::spelling::has_known_extension;
use crate::text::{pattern, words};

/// How many words on each side identify a citation.
const CONTEXT_WORDS: usize = 10;
/// How far from a citation, in bytes, quoted code still speaks of it.
const REACH: usize = 140;

pub fn describe(source: &str, run: &Range<usize>, citations: &mut [Citation]) {
    if citations.is_empty() {
        return;
    }
    let mut edges = vec![run.start];
    for citation in citations.iter() {
        let floor = edges[edges.len() - 1];
        edges.extend([citation.span.start.max(floor), citation.span.end.max(floor)]);
    }
    edges.push(run.end.max(edges[edges.len() - 1]));
    let gaps: Vec<&str> = edges
        .chunks(2)
        .map(|pair| &source[pair[0]..pair[1]])
        .collect();
    let (mut tokens, mut places) = (Vec::new(), Vec::new());
    for gap in &gaps {
        let unboxed = gap
            .strip_prefix("[x]")
            .or_else(|| gap.strip_prefix("[X]"))
            .unwrap_or(gap);
        tokens.extend(words::split(unboxed));
        places.push(tokens.len());
        tokens.push("§");
    }
    tokens.pop();
    for (index, citation) in citations.iter_mut().enumerate() {
        let (before, after, place) = (gaps[index], gaps[index + 1], places[index]);
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..];
        let after = &after[..after.floor_char_boundary(REACH)];
        let following = &tokens[place + 1..(place + 1 + CONTEXT_WORDS).min(tokens.len())];
        citation.context = [
            &tokens[place.saturating_sub(CONTEXT_WORDS)..place],
            &["@"],
            following,
        ]
        .concat()
        .join(" ")
        .to_lowercase();
        citation.name = name_before(before)
            .or_else(|| name_after(after))
            .or_else(|| name_in_link(&source[citation.span.clone()]));
        citation.hints = hints(before, after);
    }
}

fn as_name(written: &str) -> Option<String> {
    let name = written
        .rsplit(['.', ':', '#'])
        .next()
        .filter(|name| name.len() > 1 && !has_known_extension(written))?;
    Some(name.to_owned())
}

/// `` `_send` (`a.py:12`) ``, `` `_send` at `a.py:12` `` and ``(`_send`, currently `a.py:12`)``
fn name_before(before: &str) -> Option<String> {
    let form = pattern!(
        r"(\()?`+([A-Za-z_][A-Za-z0-9_.:]*)(?:\([^`]*\))?`+\**(?:\s*\((?:at\s+)?|\s+(?:at|in|@)\s+|(,\s*))(?:(?:currently|now|around|near)\s+(?:at\s+)?)?[`\[]*$"
    );
    let found = form.captures(before)?;
    let ends_a_list = pattern!(r"`\**(,? and|,? or| ?[,/+→])\s*\**$")
        .is_match(&before[..found.get_match().start()]);
    (!ends_a_list && (found.get(3).is_none() || found.get(1).is_some()))
        .then(|| as_name(&found[2]))?
}

/// `a.py:224 (TestSave.test_conflict)` and `` `a.py:12` (`_send`) ``
fn name_after(after: &str) -> Option<String> {
    let found = pattern!(r"^`*\s*\((`*)([A-Za-z_][A-Za-z0-9_.:]*)(\(\))?`*\)").captures(after)?;
    let is_code = !found[1].is_empty()
        || found.get(3).is_some()
        || found[2].contains(['_', '.', ':'])
        || pattern!("[a-z][A-Z]").is_match(&found[2]);
    is_code.then(|| as_name(&found[2]))?
}

/// ``[`_send`](a.py#L12)``
fn name_in_link(written: &str) -> Option<String> {
    as_name(&pattern!(r"^\[`([A-Za-z_][A-Za-z0-9_.:]*)(?:\(\))?`\]").captures(written)?[1])
}

/// The code spans of the same sentence, nearest first on each side.
fn hints(before: &str, after: &str) -> Vec<String> {
    let sentence_end = pattern!(r"[.;!?]\s");
    let before = &before[sentence_end
        .find_iter(before)
        .last()
        .map_or(0, |found| found.end())..];
    let after = &after[..sentence_end
        .find(after)
        .map_or(after.len(), |found| found.start())];
    let (before, after) = (
        before.trim_end_matches('`').replace("``", "`"),
        after.trim_start_matches('`').replace("``", "`"),
    );
    let closed = |pieces: Vec<&str>| {
        pieces[..pieces.len() - 1]
            .iter()
            .skip(1)
            .step_by(2)
            .map(|code| words::collapse(code))
            .collect::<Vec<_>>()
    };
    let quoted = closed(before.rsplit('`').collect())
        .into_iter()
        .chain(closed(after.split('`').collect()));
    let usable = quoted.filter(|code| code.len() >= 4 && !has_known_extension(code));
    let is_name = |code: &str| pattern!(r"^[A-Za-z_][A-Za-z0-9_.:]*(\(.*\))?$").is_match(code);
    // `Config.rules` may well cite the line of its class.
    let names = |written: &str| {
        let owner = written
            .rsplit(['.', ':'])
            .filter(|part| !part.is_empty())
            .nth(1)
            .filter(|owner| owner.starts_with(char::is_uppercase));
        as_name(written)
            .into_iter()
            .chain(owner.map(str::to_owned))
            .collect()
    };
    usable
        .flat_map(|code| {
            if is_name(&code) {
                names(code.split('(').next().unwrap_or(&code))
            } else {
                vec![code]
            }
        })
        .take(5)
        .collect()
}
