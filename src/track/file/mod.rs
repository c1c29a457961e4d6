//! Works out which file a citation's path meant at the time of writing, even one that its commit
//! did not have.

pub mod continuation;
pub mod namesakes;

use std::sync::Arc;

use crate::config::Scope;
use crate::repo::{Commit, Missing, Step, paths};
use crate::spec::citation::FileName;
use crate::spec::citation::path::accent_forms;
use crate::text::pattern;
use crate::track::reader::{Dependency, Moment, VersionReader};
use crate::track::verdict::Age;
use crate::track::version::candidates::DatedCitation;
use crate::track::version::evidence;
use crate::track::version::ranking::{ambiguous, rank};
use crate::track::{Doubt, Tracked, Verdict};

/// How many commits before a citation are searched for the removal of its file.
const MAX_COMMITS_BACK: usize = 200;

#[derive(Debug)]
pub enum Resolution {
    File(String),
    /// The file last named before a continuation, where the words around it suggest another.
    Probably(String),
    Several(Vec<String>),
    Nothing,
}

/// For `a/b/c.py`, gives `c.py` and then `b/c.py`.
pub fn shorter_forms(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/')
        .map(|(slash, _)| &path[slash + 1..])
}

/// Every file at some moment that a path in `doc` can mean.
pub fn candidates(
    reader: &VersionReader,
    moment: Moment,
    doc: &str,
    file: &FileName,
) -> Result<Vec<String>, Missing> {
    if let Some((target, _)) = &file.link {
        let mut named = Vec::new();
        for name in accent_forms(paths::name(target)) {
            named.extend_from_slice(&files_to_match(reader, moment, &name)?);
        }
        if let Some(path) = link_targets(doc, target).find(|path| named.contains(path)) {
            return Ok(vec![path]);
        }
        if is_absolute(target) {
            return Ok(matching_files(&named, doc, target));
        }
        return Ok(Vec::new());
    }
    for written in &file.readings() {
        let found = matching_files(&files_to_match(reader, moment, written)?, doc, written);
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

/// Whether a path as written in `doc` still leads a reader to `path`.
pub fn leads_to(file: &FileName, doc: &str, path: &str) -> bool {
    if let Some((target, _)) = &file.link {
        return link_targets(doc, target).any(|target| target == path);
    }
    // Most calls are about a file of another name, which shows without building any path.
    let has_one_reading = file.wider.is_none() && file.whole.is_none() && file.path.is_ascii();
    let name = base_name(&file.path);
    if has_one_reading && !name.ends_with('.') && !path.ends_with(name) {
        return false;
    }
    let files = [path.to_owned()];
    let readings = file.readings();
    readings
        .iter()
        .any(|written| !matching_files(&files, doc, written).is_empty())
}

/// A link starts from its document's folder, or failing that from the root.
fn link_targets(doc: &str, target: &str) -> impl Iterator<Item = String> {
    let from_doc = if is_absolute(target) {
        None
    } else {
        paths::join(paths::folder(doc), target)
    };
    let targets = [from_doc, paths::join("", target)].into_iter().flatten();
    targets.flat_map(|target| accent_forms(&target))
}

/// The files that have the base name of `written`.
fn files_to_match(
    reader: &VersionReader,
    moment: Moment,
    written: &str,
) -> Result<Arc<[String]>, Missing> {
    // A full path spares a search through the commit's whole tree.
    if let Moment::Commit(commit) = moment
        && written.contains('/')
        && reader.history()?.file(commit, written)?.is_some()
    {
        return Ok(Arc::new([written.to_owned()]));
    }
    reader.files_named(moment, base_name(written))
}

/// A written path may use either kind of slash.
fn base_name(written: &str) -> &str {
    written.rsplit(['/', '\\']).next().unwrap_or(written)
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\'])
}

/// Those of `files` that a path written in `doc` can mean.
fn matching_files(files: &[String], doc: &str, written: &str) -> Vec<String> {
    let written = written.replace('\\', "/");
    if is_absolute(&written) {
        return match_absolute_path(files, &written).into_iter().collect();
    }
    // A document names another by its path from their folder. For code, to prefer the nearest file
    // would be a guess.
    let goes_up = written.starts_with("../");
    let may_be_relative = goes_up || written.starts_with("./") || Scope::is_markdown(&written);
    if may_be_relative
        && let Some(path) = paths::join(paths::folder(doc), &written)
        && files.contains(&path)
    {
        return vec![path];
    }
    if goes_up {
        return Vec::new();
    }
    // In `src/.../a.py`, only the part after the dots is known.
    let suffix = written.rsplit(".../").next().unwrap_or(&written);
    let suffix = suffix.trim_start_matches("./");
    if files.iter().any(|path| path == suffix) {
        return vec![suffix.to_owned()];
    }
    let matching = files.iter().filter(|path| paths::ends_with(path, suffix));
    matching.cloned().collect()
}

/// A path on the author's machine means the longest of `files` that it ends with, unless it leads
/// to an installed package.
fn match_absolute_path(files: &[String], written: &str) -> Option<String> {
    let installed = pattern!(
        r"(?x)
        ^/(usr|etc|lib|opt/homebrew)/
        | /(site-packages|dist-packages|node_modules|\.cargo|go/pkg)/"
    );
    if installed.is_match(written) {
        return None;
    }
    let matching = files.iter().filter(|path| paths::ends_with(written, path));
    matching.max_by_key(|path| path.len()).cloned()
}

/// The last commit before a citation that had its file, unless that is long ago.
fn last_commit_with<'a>(dated: &DatedCitation<'a>) -> Result<Option<&'a Commit>, Missing> {
    let (history, file) = (dated.reader.history()?, &dated.written.file);
    let Some(start) = dated.moment.commit().or(dated.reader.snapshot.tip()) else {
        return Ok(None);
    };
    if dated.moment.commit().is_none() && !dated.files(Moment::Commit(start), file)?.is_empty() {
        return Ok(Some(start));
    }
    for commit in history.first_parents(start).take(MAX_COMMITS_BACK) {
        let step = Step { commit, parent: 0 };
        for change in history.changes(step).unwrap_or_default() {
            if change.new.is_none()
                && (file.whole.is_some() || paths::name(&change.path) == paths::name(&file.path))
                && leads_to(file, dated.written_in, &change.path)
            {
                return history.parent(commit, 0);
            }
        }
    }
    Ok(None)
}

/// For a path that fitted no file when it was written. The file was removed before that, or
/// added after it, or is not in this repository.
pub fn without_file(dated: &DatedCitation) -> Result<Tracked, Missing> {
    let written = &dated.written;
    // The file last named is there, and the number is of a module that is not.
    let is_of_another_module =
        written.is_continuation && !dated.files(dated.moment, &written.file)?.is_empty();
    if is_of_another_module {
        return Ok(Tracked::bare(Verdict::External));
    }
    let Some((moment, age)) = moment_with_file(dated)? else {
        return Ok(Tracked::bare(Verdict::External));
    };
    let paths = dated.files(moment, &written.file)?;
    let mut all = Vec::new();
    for file in &dated.reader.namesakes(moment, &paths)?.files {
        let mut candidate = dated.own(moment, &file.path)?;
        candidate.readings = evidence::read(written, &candidate.lines);
        if paths.len() > 1 {
            let spelled_out = evidence::file::spelled_out(dated.text.as_str(), file);
            candidate.readings.extend(spelled_out);
        }
        all.push((candidate, 0.0));
    }
    let mut ranked = rank(all);
    if ranked.is_empty() || ambiguous(&ranked).is_some() {
        return Ok(Tracked::bare(Verdict::External));
    }
    ranked[0].candidate.age = age;
    let tracked = dated.explained_verdict(&ranked[0])?;
    // A file that was not there, and did not have such a line, only shares its name.
    if age != Age::BeforeCommit && matches!(tracked.doubt, Some(Doubt::PastTheEnd { .. })) {
        return Ok(Tracked::bare(Verdict::External));
    }
    if written.is_continuation && !written.rivals.is_empty() && !ranked[0].is_quoted() {
        return Ok(tracked.doubted(Doubt::UncertainFile));
    }
    // In a source comment, the bare name of a file that was removed long before may well be
    // sample text for a test.
    let is_surely_a_path = Scope::is_markdown(dated.written_in) || written.file.path.contains('/');
    if age == Age::BeforeCommit
        || ranked[0].is_quoted()
        || (tracked.verdict == Verdict::Gone && age == Age::Earlier && is_surely_a_path)
    {
        return Ok(tracked);
    }
    Ok(tracked.doubted(Doubt::WrittenWithoutFile))
}

/// The last moment before the citation that had its file, or else the first one after it.
fn moment_with_file<'a>(dated: &DatedCitation<'a>) -> Result<Option<(Moment<'a>, Age)>, Missing> {
    let (reader, file) = (dated.reader, &dated.written.file);
    if let Some(commit) = last_commit_with(dated)? {
        let age = match reader.commit_before(dated.moment)? {
            Some(parent) if parent.id == commit.id => Age::BeforeCommit,
            _ => Age::Earlier,
        };
        return Ok(Some((Moment::Commit(commit), age)));
    }
    let today = candidates(reader, Moment::Now, dated.doc, &dated.today.file)?;
    let [path] = &today[..] else {
        return Ok(None);
    };
    if !file.path.contains('/') && dated.written.name.is_none() {
        return Ok(None);
    }
    reader.depend_on(Dependency::File(path.clone()));
    let history = reader.history()?;
    let tip = reader.snapshot.tip();
    let added = tip.and_then(|tip| history.changes_to(tip, path).last());
    let moment = added.map_or(Moment::Now, |(commit, _)| Moment::Commit(commit));
    Ok(Some((moment, Age::Later)))
}
