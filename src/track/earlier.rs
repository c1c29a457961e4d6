//! Finds the earlier version of a file that the names and words in a document point to.
//!
//! Throughout, `cited` is the cited lines in the file as it was when the citation was committed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::names::{self, Fit};
use super::reader::{Moment, VersionReader};
use super::version::{Snippet, Version};
use crate::repo::{Commit, Missing, Step, paths};
use crate::spec::Citation;

/// How many earlier versions of a file are tried.
const MAX_EARLIER_VERSIONS: usize = 5;
/// How many of the citations that were added along with one are checked against each version.
const MAX_COMPANIONS: usize = 40;
/// Shorter words of a sentence, and the common ones below, are found in any code by chance.
const MIN_WORD_BYTES: usize = 4;
const COMMON_WORDS: [&str; 10] = [
    "this", "that", "with", "from", "when", "then", "into", "self", "line", "lines",
];
/// One word that a sentence shares with some code may be chance. This many are evidence.
const TELLING_WORDS: usize = 2;

/// A version of a file, and a commit that has it.
#[derive(Clone)]
pub struct EarlierVersion<'a> {
    pub commit: &'a Commit,
    pub version: Arc<Version>,
}

/// The last few versions of a file before a moment, newest first.
fn versions_before<'a>(
    reader: &VersionReader<'a>,
    moment: Moment,
    path: &str,
) -> Result<Vec<EarlierVersion<'a>>, Missing> {
    let history = reader.history()?;
    let mut versions = Vec::new();
    let Some(parent) = reader.commit_before(moment)? else {
        return Ok(versions);
    };
    if history.file(parent, path)?.is_none() {
        return Ok(versions);
    }
    for (commit, change) in history.changes_to(parent, path).take(MAX_EARLIER_VERSIONS) {
        let Some(blob) = change.new else {
            continue;
        };
        // The newest version is still the parent's, which is where the author most likely stood.
        let commit = if versions.is_empty() { parent } else { commit };
        let version = reader.blob(blob)?;
        versions.push(EarlierVersion { commit, version });
    }
    Ok(versions)
}

/// How strongly a name points to a version, the weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameStrength {
    Within,
    OnFirstLine,
    DefinedOnFirstLine,
}

/// An earlier version in which the name, or code quoted nearby, is on exactly the cited lines. Of
/// equally good ones it takes the newest. `fit` is how well the name fits `cited`.
pub fn version_by_name<'a>(
    reader: &VersionReader<'a>,
    moment: Moment,
    cited: &Snippet,
    name: Option<&String>,
    hints: &[String],
    fit: Fit,
) -> Result<Option<EarlierVersion<'a>>, Missing> {
    if name.is_none() && hints.is_empty() {
        return Ok(None);
    }
    let may_use_hints = fit < Fit::Around
        && !hints
            .iter()
            .any(|hint| names::is_on(&cited.version, &cited.lines, hint));
    let versions = versions_before(reader, moment, &cited.path)?;
    let mut best = None;
    let mut best_strength = None;
    for (age, earlier) in versions.into_iter().enumerate() {
        let version = &earlier.version;
        if version.length() < cited.lines.end {
            continue;
        }
        let mut strength = name.and_then(|name| name_strength(version, cited, name, fit));
        if strength.is_none() && may_use_hints && hints_point_to(version, age == 0, cited, hints) {
            strength = Some(NameStrength::Within);
        }
        if strength > best_strength {
            best_strength = strength;
            best = Some(earlier);
        }
    }
    Ok(best)
}

/// Where the name is among the lines of `cited` too, only its definition counts against them.
fn name_strength(version: &Version, cited: &Snippet, name: &str, fit: Fit) -> Option<NameStrength> {
    match names::fit(version, &cited.lines, name) {
        Fit::OnFirstLine if names::defines(version.line(cited.lines.start), name) => {
            Some(NameStrength::DefinedOnFirstLine)
        }
        Fit::OnFirstLine if fit < Fit::Within => Some(NameStrength::OnFirstLine),
        Fit::Within if fit < Fit::Within => Some(NameStrength::Within),
        _ => None,
    }
}

/// Whether code quoted near the citation is on the cited lines of an earlier version.
fn hints_point_to(version: &Version, is_newest: bool, cited: &Snippet, hints: &[String]) -> bool {
    let line = cited.lines.start.min(cited.version.length());
    let encloses_cited = |hint: &String| names::encloses(&cited.version, line, hint);
    let mut on_the_lines = hints
        .iter()
        .filter(|hint| names::is_on(version, &cited.lines, hint));
    if is_newest {
        return on_the_lines.any(|hint| !encloses_cited(hint));
    }
    // A match further back is more likely chance. It must be a definition, and no hint at all may
    // support `cited`.
    on_the_lines.any(|hint| names::defines(version.line(cited.lines.start), hint))
        && !hints.iter().any(encloses_cited)
}

/// For a citation that its own name does not place: the earlier version that most of its
/// companions' names fit. Failing that, the previous version, if its lines suit the sentence and
/// those of `cited` do not.
pub fn version_by_context<'a>(
    reader: &VersionReader<'a>,
    moment: Moment,
    cited: &Snippet,
    citation: &Citation,
    companions: &[Citation],
) -> Result<Option<EarlierVersion<'a>>, Missing> {
    // The author saw this version, unless the commit changed the file or was rewritten.
    let changes_file = changes_file(reader, moment, &cited.path)?;
    let was_rewritten = moment
        .commit()
        .is_some_and(|commit| commit.committed != commit.authored);
    if !changes_file && !was_rewritten {
        return Ok(None);
    }
    let companions: Vec<&Citation> = companions
        .iter()
        .filter(|other| paths::name(&other.file.path) == paths::name(&cited.path))
        .take(MAX_COMPANIONS)
        .collect();
    let words_in =
        |version: &Version| shared_words(&citation.context, version.slice(cited.lines.clone()));
    let cited_votes = votes_for(&cited.version, &companions);
    let is_off_topic = changes_file
        && cited.lines.start < cited.version.length()
        && words_in(&cited.version) < TELLING_WORDS;
    if cited_votes == companions.len() && !is_off_topic {
        return Ok(None);
    }

    let versions = versions_before(reader, moment, &cited.path)?;
    let mut chosen = None;
    let mut most_votes = cited_votes;
    for earlier in &versions {
        let votes = votes_for(&earlier.version, &companions);
        if votes > most_votes {
            most_votes = votes;
            chosen = Some(earlier);
        }
    }
    if chosen.is_none()
        && is_off_topic
        && let Some(previous) = versions.first()
    {
        let cites_no_words = cited.lines.len() == 1 && !cited.version.has_words(cited.lines.start);
        let suits_better = words_in(&previous.version) >= words_in(&cited.version) + TELLING_WORDS
            && votes_for(&previous.version, &companions) >= cited_votes;
        if cites_no_words || suits_better {
            chosen = Some(previous);
        }
    }
    match chosen {
        Some(earlier) if earlier.version.has_words(cited.lines.start) => Ok(Some(earlier.clone())),
        _ => Ok(None),
    }
}

/// Whether the commit, or the uncommitted work, changes a file.
fn changes_file(reader: &VersionReader, moment: Moment, path: &str) -> Result<bool, Missing> {
    match moment {
        Moment::Commit(commit) => {
            let step = Step { commit, parent: 0 };
            Ok(reader.history()?.change_to(step, path)?.is_some())
        }
        Moment::Now => {
            let tip = reader.snapshot.tip();
            Ok(tip.is_some_and(|tip| reader.snapshot.differs_from(tip, path)))
        }
    }
}

/// How many of the citations have their name, or code quoted nearby, on their lines in a version.
fn votes_for(version: &Version, citations: &[&Citation]) -> usize {
    let mut votes = 0;
    for citation in citations {
        let lines = citation.lines.indices();
        let mut quoted = citation.name.iter().chain(&citation.hints);
        if quoted.any(|name| names::is_on(version, &lines, name)) {
            votes += 1;
        }
    }
    votes
}

/// How many of a sentence's longer words are in some code, as names or as parts of them.
fn shared_words(sentence: &str, code: &str) -> usize {
    let code = code.to_lowercase();
    let words: BTreeSet<&str> = sentence
        .split([' ', '_'])
        .filter(|word| word.len() >= MIN_WORD_BYTES && !COMMON_WORDS.contains(word))
        .collect();
    words.iter().filter(|word| code.contains(**word)).count()
}
