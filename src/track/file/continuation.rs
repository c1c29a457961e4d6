//! Chooses the file for a continuation: a citation with no path of its own, such as `:80`.
//!
//! It means the file last named, unless the evidence points to a rival, which is another file that
//! was named shortly before.

use super::Resolution;
use crate::repo::{Missing, paths};
use crate::spec::citation::Naming;
use crate::text::pattern;
use crate::text::words::{self, has_word};
use crate::track::version::candidates::DatedCitation;
use crate::track::version::names::{self, Fit, definition};

/// A continuation this close to a file's name means that file, even if the name beside it is not in
/// the file.
const CLOSE_BYTES: usize = 80;

struct Rival {
    path: String,
    naming: Naming,
}

/// `inherited` is the file that the citation's predecessor led to.
pub fn resolve(
    dated: &DatedCitation,
    last_named: &str,
    inherited: Option<&str>,
) -> Result<Resolution, Missing> {
    let citation = &dated.written;
    let rivals = rivals(dated, last_named)?;
    if let Some(by_owner) = by_owner(dated, last_named, &rivals)? {
        return Ok(by_owner);
    }
    // A word such as `bin/deploy` has turned out to be a file, and may be the one last named.
    if let Some(rival) = rivals.iter().find(|rival| rival.naming == Naming::Perhaps) {
        let both = vec![rival.path.clone(), last_named.to_owned()];
        return Ok(Resolution::Several(both));
    }
    let last_has_name = has_name(dated, last_named)?;
    if last_has_name && fit_in_file(dated, last_named)? >= Fit::Around {
        return Ok(Resolution::File(last_named.to_owned()));
    }

    let lines = citation.lines.indices();
    let is_far = citation.span.start.saturating_sub(citation.file.span.end) > CLOSE_BYTES;
    let is_blank_in_last = dated
        .version(last_named)?
        .is_some_and(|version| version.slice(lines.clone()).trim().is_empty());
    let mut is_in_doubt = !last_has_name && (is_far || !rivals.is_empty());
    let mut long_enough = Vec::new();
    let mut supported = Vec::new();
    for Rival { path, naming } in rivals {
        if !has_lines(dated, &path, lines.end)? {
            continue;
        }
        // If both files have the name, the rival must have it at the cited lines.
        let is_supported = inherited == Some(&path)
            || (has_name(dated, &path)?
                && (!last_has_name || fit_in_file(dated, &path)? >= Fit::Around));
        if is_supported {
            supported.push(path.clone());
        }
        if naming == Naming::Subject || is_blank_in_last {
            is_in_doubt = true;
        }
        long_enough.push(path);
    }

    if let [path] = &supported[..] {
        return Ok(Resolution::File(path.clone()));
    }
    if !long_enough.is_empty() && !has_lines(dated, last_named, lines.start + 1)? {
        long_enough.insert(0, last_named.to_owned());
        return Ok(Resolution::Several(long_enough));
    }
    // A number that the file never had is likelier another file's than a slip.
    let is_past_the_end =
        is_far && !citation.is_pathless && !has_lines(dated, last_named, lines.start + 1)?;
    if is_in_doubt || is_past_the_end || supported.len() > 1 {
        return Ok(Resolution::Probably(last_named.to_owned()));
    }
    Ok(Resolution::File(last_named.to_owned()))
}

/// The file that a module or class before the name gives, unless that leaves the file last named.
fn by_owner(
    dated: &DatedCitation,
    last_named: &str,
    rivals: &[Rival],
) -> Result<Option<Resolution>, Missing> {
    let citation = &dated.written;
    let Some((owner, _)) = citation.rivals.iter().find(|it| it.1 == Naming::Owner) else {
        return Ok(None);
    };
    let files = files_of_owner(dated, &owner.path, last_named, rivals)?;
    if files.iter().any(|path| path == last_named) {
        return Ok(None);
    }
    // The number may be that of a call in the file last named.
    let fit_in_last = fit_in_file(dated, last_named)?;
    let mut fitting = Vec::new();
    for path in &files {
        let fit = fit_in_file(dated, path)?;
        if fit > Fit::NotInFile && fit >= fit_in_last {
            fitting.push(path.clone());
        }
    }
    let is_beside = citation.span.start.saturating_sub(owner.span.end) <= CLOSE_BYTES;
    let is_known_to_last = dated.version(last_named)?.is_some_and(|version| {
        words::split(&owner.path).any(|part| has_word(version.text.as_str(), part))
    });
    let points_away = !files.is_empty() || (is_beside && !is_known_to_last);
    Ok(match &fitting[..] {
        [] if !points_away || fit_in_last >= Fit::Around => None,
        [] if files.is_empty() && citation.is_pathless => Some(Resolution::Nothing),
        [] => Some(Resolution::Probably(last_named.to_owned())),
        [path] => Some(Resolution::File(path.clone())),
        _ => Some(Resolution::Several(fitting)),
    })
}

/// The files that are called after a part of `owner`, or else the named ones that define it.
fn files_of_owner(
    dated: &DatedCitation,
    owner: &str,
    last_named: &str,
    rivals: &[Rival],
) -> Result<Vec<String>, Missing> {
    let extension = paths::extension(last_named);
    for part in owner.rsplit(['.', ':']).filter(|part| !part.is_empty()) {
        let is_a_class = part.starts_with(char::is_uppercase);
        let named = rivals.iter().map(|rival| rival.path.as_str());
        for path in std::iter::once(last_named).chain(named) {
            let defines_it = is_a_class
                && (dated.version(path)?)
                    .is_some_and(|version| definition(&version, part).is_some());
            if defines_it || paths::stem(path) == part {
                return Ok(vec![path.to_owned()]);
            }
        }
        let snake_case = pattern!("([a-z0-9])([A-Z])").replace_all(part, "${1}_$2");
        let snake_case = snake_case.to_lowercase();
        for stem in [part, &snake_case, &snake_case.replace('_', "-")] {
            let files = dated
                .reader
                .files_named(dated.moment, &format!("{stem}.{extension}"))?;
            if !files.is_empty() {
                return Ok(files.to_vec());
            }
        }
    }
    Ok(Vec::new())
}

/// The rivals whose paths each fit exactly one file, nearest first.
fn rivals(dated: &DatedCitation, last_named: &str) -> Result<Vec<Rival>, Missing> {
    let mut rivals: Vec<Rival> = Vec::new();
    for (file, naming) in &dated.written.rivals {
        if *naming != Naming::Owner
            && let [path] = &dated.files(dated.moment, file)?[..]
            && path != last_named
            && !rivals.iter().any(|rival| rival.path == *path)
        {
            rivals.push(Rival {
                path: path.clone(),
                naming: *naming,
            });
        }
    }
    Ok(rivals)
}

/// Whether the name beside a citation is anywhere in a file. With no name, any file passes.
fn has_name(dated: &DatedCitation, path: &str) -> Result<bool, Missing> {
    match (dated.version(path)?, &dated.written.name) {
        (Some(version), Some(name)) => Ok(has_word(version.text.as_str(), name)),
        _ => Ok(true),
    }
}

/// Whether a file has at least `count` lines.
fn has_lines(dated: &DatedCitation, path: &str, count: usize) -> Result<bool, Missing> {
    Ok(dated.version(path)?.is_some_and(|it| it.length() >= count))
}

/// How well the name and the code quoted beside a citation fit its lines in one file.
fn fit_in_file(dated: &DatedCitation, path: &str) -> Result<Fit, Missing> {
    let Some(version) = dated.version(path)? else {
        return Ok(Fit::NotInFile);
    };
    let lines = dated.written.lines.indices();
    let name = dated.written.name.as_ref();
    let fit = name.map_or(Fit::NotInFile, |name| names::fit(&version, &lines, name));
    let mut hints = dated.written.hints.iter();
    if hints.any(|hint| names::is_on(&version, &lines, hint)) {
        return Ok(fit.max(Fit::Within));
    }
    Ok(fit)
}
