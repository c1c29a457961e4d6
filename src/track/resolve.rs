//! Which file a citation's path meant at the time of writing.

use std::ops::Range;

use super::names::{self, Fit};
use super::recall::Read;
use super::{Moment, Tracker};
use crate::config::Scope;
use crate::repo::{Missing, Step, paths};
use crate::spec::Citation;
use crate::spec::citation::{FileName, Naming};
use crate::text::words::has_word;
use crate::text::{Text, pattern};

/// How many commits before a citation are searched for the removal of its file.
const LOOK_BACK: usize = 200;
/// Within this many bytes of its file, a continuation is of that file even beside a name that is not in it.
const SAME_BREATH: usize = 80;

pub enum Resolution {
    File(String),
    /// The file that a continuation follows, where the words around it suggest another.
    Probably(String),
    Several(Vec<String>),
    Nothing,
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\'])
}

/// The files, among those of the right base name, that a written path can mean.
fn fitting(named: &[String], doc: &str, written: &str) -> Vec<String> {
    let exactly = |path: Option<String>| {
        path.filter(|path| named.contains(path))
            .map(|path| vec![path])
    };
    let written = written.replace('\\', "/");
    let beside_doc = paths::join(paths::folder(doc), &written);
    if is_absolute(&written) {
        let is_installed =
            pattern!(r"^/(usr|etc|lib|opt/homebrew)/|/(site-packages|dist-packages|node_modules|\.cargo|go/pkg)/")
                .is_match(&written);
        let longest = named
            .iter()
            .filter(|path| !is_installed && paths::ends_with(&written, path))
            .max_by_key(|path| path.len());
        return longest.cloned().into_iter().collect();
    }
    if written.starts_with("../") {
        return exactly(beside_doc).unwrap_or_default();
    }
    // Documents refer to their neighbours by name. For code, the nearest file would be a guess.
    let may_be_relative = written.starts_with("./") || Scope::is_markdown(&written);
    let tail = written
        .rsplit(".../")
        .next()
        .unwrap_or(&written)
        .trim_start_matches("./");
    exactly(beside_doc.filter(|_| may_be_relative))
        .or_else(|| exactly(Some(tail.to_owned())))
        .unwrap_or_else(|| {
            named
                .iter()
                .filter(|path| paths::ends_with(path, tail))
                .cloned()
                .collect()
        })
}

/// Whether a path as written still leads a reader to `path`.
pub fn leads_to(file: &FileName, doc: &str, path: &str) -> bool {
    match &file.link {
        Some((target, _)) => link_targets(doc, target).any(|target| target == path),
        None => file
            .wider
            .iter()
            .chain([&file.path])
            .any(|written| !fitting(&[path.to_owned()], doc, written).is_empty()),
    }
}

fn link_targets(doc: &str, target: &str) -> impl Iterator<Item = String> {
    let beside_doc = paths::join(paths::folder(doc), target).filter(|_| !is_absolute(target));
    beside_doc.into_iter().chain(paths::join("", target))
}

impl<'a> Tracker<'a> {
    fn named(&self, moment: Moment<'a>, written: &str) -> Result<Vec<String>, Missing> {
        let name = written.rsplit(['/', '\\']).next().unwrap_or(written);
        match moment {
            Moment::Now => {
                self.note(Read::Name(name.to_owned()));
                Ok(self.snapshot.files.named(name).map(str::to_owned).collect())
            }
            Moment::Commit(commit)
                if written.contains('/') && self.history()?.file(commit, written)?.is_some() =>
            {
                Ok(vec![written.to_owned()])
            }
            Moment::Commit(commit) => Ok(self
                .history()?
                .files(commit, Some(name))?
                .into_iter()
                .map(|(path, _)| path)
                .collect()),
        }
    }

    pub(super) fn candidates(
        &self,
        moment: Moment<'a>,
        doc: &str,
        file: &FileName,
    ) -> Result<Vec<String>, Missing> {
        if let Some((target, _)) = &file.link {
            let named = self.named(moment, paths::name(target))?;
            let linked = link_targets(doc, target).find(|path| named.contains(path));
            return Ok(linked.map_or_else(
                || {
                    if is_absolute(target) {
                        fitting(&named, doc, target)
                    } else {
                        Vec::new()
                    }
                },
                |path| vec![path],
            ));
        }
        for written in file.wider.iter().chain([&file.path]) {
            let found = fitting(&self.named(moment, written)?, doc, written);
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    /// `inherited` is the file that the citation's predecessor led to.
    pub(super) fn resolve(
        &self,
        moment: Moment<'a>,
        doc: &str,
        text: &Text,
        citation: &Citation,
        inherited: Option<&str>,
    ) -> Result<Resolution, Missing> {
        let lines = citation.lines.indices();
        let mut found = self.candidates(moment, doc, &citation.file)?;
        if let Some(path) = inherited.filter(|path| found.iter().any(|found| found == path)) {
            return Ok(Resolution::File(path.to_owned()));
        }
        if found.len() > 1 {
            let all = found.clone();
            narrow(&mut found, |path| {
                Ok(is_spelled_out(text.as_str(), path, &all))
            })?;
            narrow(&mut found, |path| {
                Ok(self.support(moment, path, citation, &lines)? >= Fit::Around)
            })?;
            narrow(&mut found, |path| {
                Ok(self.support(moment, path, citation, &lines)? >= Fit::Elsewhere)
            })?;
            narrow(&mut found, |path| self.is_long_enough(moment, path, &lines))?;
        }
        match &found[..] {
            [path] if citation.is_continuation => {
                self.settle_continuation(moment, doc, citation, path, inherited)
            }
            [path] => Ok(Resolution::File(path.clone())),
            [] => Ok(Resolution::Nothing),
            _ => Ok(Resolution::Several(found)),
        }
    }

    fn is_long_enough(
        &self,
        moment: Moment<'a>,
        path: &str,
        lines: &Range<usize>,
    ) -> Result<bool, Missing> {
        Ok(self
            .version(moment, path)?
            .is_some_and(|version| version.length() >= lines.end))
    }

    /// How well the name and the code quoted beside a citation fit its lines in one file.
    fn support(
        &self,
        moment: Moment<'a>,
        path: &str,
        citation: &Citation,
        lines: &Range<usize>,
    ) -> Result<Fit, Missing> {
        let Some(version) = self.version(moment, path)? else {
            return Ok(Fit::Foreign);
        };
        let by_hint = citation
            .hints
            .iter()
            .any(|hint| names::is_on(&version, lines, hint))
            .then_some(Fit::Within);
        Ok(citation
            .name
            .as_ref()
            .map(|name| names::fit(&version, lines, name))
            .max(by_hint)
            .unwrap_or(Fit::Foreign))
    }

    /// A continuation means the file last named, unless the evidence says that the writer had an earlier one in mind.
    fn settle_continuation(
        &self,
        moment: Moment<'a>,
        doc: &str,
        citation: &Citation,
        last_named: &str,
        inherited: Option<&str>,
    ) -> Result<Resolution, Missing> {
        let lines = citation.lines.indices();
        let mut rivals = Vec::new();
        for (rival, naming) in &citation.rivals {
            if let [path] = &self.candidates(moment, doc, rival)?[..]
                && path != last_named
                && !rivals.iter().any(|(other, _)| other == path)
            {
                rivals.push((path.clone(), *naming));
            }
        }
        if let Some((path, _)) = rivals.iter().find(|(_, naming)| *naming == Naming::Perhaps) {
            return Ok(Resolution::Several(vec![
                path.clone(),
                last_named.to_owned(),
            ]));
        }
        let has_name = |path: &str| -> Result<bool, Missing> {
            let version = self.version(moment, path)?;
            Ok(version
                .zip(citation.name.as_ref())
                .is_none_or(|(version, name)| has_word(version.text.as_str(), name)))
        };
        let is_at_home = has_name(last_named)?;
        if is_at_home && self.support(moment, last_named, citation, &lines)? >= Fit::Around {
            return Ok(Resolution::File(last_named.to_owned()));
        }
        let is_far = citation.span.start.saturating_sub(citation.file.span.end) > SAME_BREATH;
        let is_blank = self
            .version(moment, last_named)?
            .is_some_and(|version| version.slice(lines.clone()).trim().is_empty());
        let (mut fitting, mut supported, mut is_in_doubt) = (
            Vec::new(),
            Vec::new(),
            !is_at_home && (is_far || !rivals.is_empty()),
        );
        for (path, naming) in rivals {
            if self.is_long_enough(moment, &path, &lines)? {
                if inherited == Some(&path)
                    || (has_name(&path)?
                        && (!is_at_home
                            || self.support(moment, &path, citation, &lines)? >= Fit::Around))
                {
                    supported.push(path.clone());
                }
                is_in_doubt |= naming == Naming::Subject || is_blank;
                fitting.push(path);
            }
        }
        Ok(match &supported[..] {
            [path] => Resolution::File(path.clone()),
            _ if !fitting.is_empty()
                && !self.is_long_enough(moment, last_named, &(lines.start..lines.start + 1))? =>
            {
                Resolution::Several([vec![last_named.to_owned()], fitting].concat())
            }
            _ if is_in_doubt || supported.len() > 1 => Resolution::Probably(last_named.to_owned()),
            _ => Resolution::File(last_named.to_owned()),
        })
    }

    /// The last moment before `moment` at which a file of that name existed, if that is not long ago.
    pub(super) fn last_existence(
        &self,
        moment: Moment<'a>,
        doc: &str,
        file: &FileName,
    ) -> Result<Option<Moment<'a>>, Missing> {
        let history = self.history()?;
        let start = match moment {
            Moment::Commit(commit) => commit,
            Moment::Now => match self.snapshot.tip() {
                Some(tip) if !self.candidates(Moment::Commit(tip), doc, file)?.is_empty() => {
                    return Ok(Some(Moment::Commit(tip)));
                }
                Some(tip) => tip,
                None => return Ok(None),
            },
        };
        for commit in history.first_parents(start).take(LOOK_BACK) {
            let mut changes = history
                .changes(Step { commit, parent: 0 })
                .unwrap_or_default()
                .iter();
            if changes.any(|change| {
                change.new.is_none()
                    && paths::name(&change.path) == paths::name(&file.path)
                    && leads_to(file, doc, &change.path)
            }) {
                return Ok(history.parent(commit, 0)?.map(Moment::Commit));
            }
        }
        Ok(None)
    }
}

/// Keeps the paths that pass a test, unless none does.
fn narrow(
    paths: &mut Vec<String>,
    passes: impl Fn(&str) -> Result<bool, Missing>,
) -> Result<(), Missing> {
    if paths.len() > 1 {
        let verdicts = paths
            .iter()
            .map(|path| passes(path))
            .collect::<Result<Vec<_>, _>>()?;
        let mut verdict = verdicts.iter();
        paths.retain(|_| verdict.next() == Some(&true) || !verdicts.contains(&true));
    }
    Ok(())
}

/// Whether the document somewhere writes enough of `path` to tell it from the others.
fn is_spelled_out(text: &str, path: &str, all: &[String]) -> bool {
    let mut suffixes = path
        .rmatch_indices('/')
        .map(|(at, _)| &path[at + 1..])
        .chain([path]);
    let telling = suffixes.find(|suffix| {
        all.iter()
            .filter(|other| paths::ends_with(other, suffix))
            .count()
            == 1
    });
    telling.is_some_and(|suffix| {
        text.match_indices(suffix)
            .any(|(at, _)| !text[..at].ends_with(|c: char| c.is_alphanumeric() || "_-".contains(c)))
    })
}
