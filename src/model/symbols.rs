//! Citations by name, written `path::Symbol`, and what became of those that no longer hold.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::links::tests_referred_to;
use super::{Criterion, Doc, DocId, Model};
use crate::code::{self, Language, Shape, Symbol};
use crate::repo::{Commit, History, ObjectId, paths};
use crate::spec::{Claim, SymbolRef};
use crate::text::{Lines, STDIN, Text};
use crate::track::Place;
use crate::track::content::only;
use crate::track::definitions::{Body, find, parts_of, symbols_in};

/// How many versions of a file are parsed for a citation that nothing dates.
const MAX_UNDATED_VERSIONS: usize = 50;

/// A `path::Symbol` that held when it was written, and does not now.
pub struct LostSymbol<'m> {
    pub document: Doc<'m>,
    pub symbol_ref: &'m SymbolRef,
    /// The commit that brought the citation.
    pub written_in: ObjectId,
    /// The definitions that it may have become.
    pub successors: Vec<Successor>,
}

/// Where a definition is after a move or a rename.
pub struct Successor {
    pub path: String,
    pub symbol: String,
}

impl std::fmt::Display for Successor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}::{}", self.path, self.symbol)
    }
}

impl LostSymbol<'_> {
    pub fn line(&self) -> u32 {
        self.document.text().line_of(self.symbol_ref.span.start)
    }

    pub fn token(&self) -> String {
        format!("{}::{}", self.symbol_ref.path, self.symbol_ref.symbol)
    }
}

impl Model {
    /// The test or definition that a citation by name means today.
    pub fn place_of(&self, symbol_ref: &SymbolRef) -> Option<Place> {
        if let [only] =
            &tests_referred_to(&self.code.suite, &symbol_ref.path, &symbol_ref.symbol)[..]
        {
            return Some(Place {
                path: only.path.clone(),
                lines: only.test.lines,
            });
        }
        let parts = parts_of(&symbol_ref.symbol);
        for path in self.snapshot.files.matching(&symbol_ref.path) {
            if let Ok(text) = self.snapshot.text(path)
                && let Some(symbol) = find(&self.snapshot, path, &text, &parts)
            {
                let lines = lines_of(&text, &symbol);
                let path = path.to_owned();
                return Some(Place { path, lines });
            }
        }
        None
    }

    /// The citations by name in the live documents asked about, but for the promises of criteria.
    pub fn live_symbols(&self) -> Vec<(Doc<'_>, &SymbolRef)> {
        let mut promises: FxHashMap<DocId, Vec<_>> = FxHashMap::default();
        for criterion in self.criteria() {
            let document = criterion.document();
            if !document.written().symbols.is_empty() && makes_promises(criterion) {
                let spans = promises.entry(document.index).or_default();
                spans.push(&criterion.written().span);
            }
        }
        let mut live = Vec::new();
        for document in self.documents() {
            let symbols = &document.written().symbols;
            if symbols.is_empty() || !document.is_asked_about() {
                continue;
            }
            if document.lifecycle() != super::Lifecycle::Live
                && !self.request.names(document.path())
            {
                continue;
            }
            let promised = promises.remove(&document.index).unwrap_or_default();
            for symbol_ref in symbols {
                if !promised
                    .iter()
                    .any(|span| span.contains(&symbol_ref.span.start))
                {
                    live.push((document, symbol_ref));
                }
            }
        }
        live
    }

    /// Those of [`Self::live_symbols`] that have stopped holding, in the same order.
    pub fn lost_symbols(&self) -> Vec<LostSymbol<'_>> {
        self.live_symbols()
            .into_par_iter()
            .filter_map(|(document, symbol_ref)| follow(self, document, symbol_ref))
            .collect()
    }
}

/// Whether a criterion's names are for the rules on proof to judge, and for its author to amend.
fn makes_promises(criterion: Criterion) -> bool {
    let is_to_do = matches!(
        criterion.claim(),
        Claim::Open | Claim::Started | Claim::Unknown
    );
    !is_to_do || criterion.written().text.contains("Absent:")
}

/// The name of the one definition that `place` is the whole or the first line of, provided that
/// the name means nothing else in that file.
pub fn symbol_for(model: &Model, place: &Place) -> Option<String> {
    let text = model.snapshot.text(&place.path).ok()?;
    let symbols = symbols_in(&model.snapshot, &place.path, &text);
    let symbol = only(symbols.iter().filter(|symbol| {
        // Decorators and attributes come before the line of the name.
        let whole = lines_of(&text, symbol);
        let is_from_its_name = place.lines.start == symbol.line
            && (place.lines.end == whole.end || place.lines.count() == 1);
        place.lines == whole || is_from_its_name
    }))?;
    let name = symbol.names.join("::");
    let parts = parts_of(&name);
    let namesakes = symbols.iter().filter(|it| it.names.ends_with(&parts));
    if parts != symbol.names || namesakes.count() != 1 {
        return None;
    }
    Some(name)
}

/// Follows one `path::Symbol` from the commit that brought it to the files of today.
struct Search<'m> {
    model: &'m Model,
    history: &'m History,
    symbol_ref: &'m SymbolRef,
    parts: Vec<String>,
}

/// A definition, in one version of its file.
struct Version {
    path: String,
    text: Arc<Text>,
    symbol: Symbol,
}

/// `None` if the citation holds, never held, or cannot be judged.
fn follow<'m>(
    model: &'m Model,
    document: Doc<'m>,
    symbol_ref: &'m SymbolRef,
) -> Option<LostSymbol<'m>> {
    Language::of(&symbol_ref.path)?;
    let search = Search {
        model,
        history: model.snapshot.history()?,
        symbol_ref,
        parts: parts_of(&symbol_ref.symbol),
    };
    let files = model.snapshot.files.matching(&symbol_ref.path);
    if files.iter().any(|path| search.is_defined_in(path)) {
        return None;
    }
    let tip = model.snapshot.tip()?;
    let written_in = if document.path() == STDIN {
        search.commit_for_input(tip, &files)?
    } else {
        let written = &document.text().as_str()[symbol_ref.span.clone()];
        search
            .history
            .commits_with(tip, document.path(), written)
            .pop()?
    };
    let first = search.version_in(written_in)?;
    let last = search.last_version(tip, &first.path).unwrap_or(first);
    let old_body = body(&last.text, &last.symbol);

    let mut successors = search.moves(written_in, &last, &old_body);
    if successors.is_empty() {
        if files.iter().any(|path| search.may_still_offer_it(path)) {
            return None;
        }
        successors = search.renames(&last, &old_body);
    }
    Some(LostSymbol {
        document,
        symbol_ref,
        written_in: written_in.id,
        successors,
    })
}

impl<'m> Search<'m> {
    fn is_defined_in(&self, path: &str) -> bool {
        let text = self.model.snapshot.text(path);
        text.is_ok_and(|text| find(&self.model.snapshot, path, &text, &self.parts).is_some())
    }

    /// Whether a file may have the name without defining it: as an import, an alias or an
    /// inherited member. So may a file that cannot be read.
    fn may_still_offer_it(&self, path: &str) -> bool {
        let Ok(text) = self.model.snapshot.text(path) else {
            return true;
        };
        let Some((_, owners)) = self.parts.split_last() else {
            return true;
        };
        let is_in_code = |word: &String| code::has_word_in_code(path, text.as_str(), word);
        let owner = find(&self.model.snapshot, path, &text, owners);
        self.parts.iter().all(is_in_code) || owner.is_some_and(|it| it.shape == Shape::Derived)
    }

    /// For text on standard input: a commit that dates the text and has the definition. With no
    /// date, it is the last commit that had it in one of `files`.
    fn commit_for_input(&self, tip: &'m Commit, files: &[&str]) -> Option<&'m Commit> {
        let dates = &self.model.request.input_commits;
        if !dates.is_empty() {
            let mut commits = dates.iter().filter_map(|&id| self.history.commit(id).ok());
            return commits.find(|commit| self.version_in(commit).is_some());
        }
        files.iter().find_map(|path| {
            let mut changes = self
                .history
                .changes_to(tip, path)
                .take(MAX_UNDATED_VERSIONS);
            changes.find_map(|(commit, change)| self.read(path, change.new?).and(Some(commit)))
        })
    }

    fn read(&self, path: &str, blob: ObjectId) -> Option<Version> {
        let text = self.history.kept_text(blob).ok()?;
        let symbol = find(&self.model.snapshot, path, &text, &self.parts)?;
        let path = path.to_owned();
        Some(Version { path, text, symbol })
    }

    fn read_in(&self, commit: &Commit, path: &str) -> Option<Version> {
        self.read(path, self.history.file(commit, path).ok()??)
    }

    /// The definition in a commit, if just one of the files that the path fits had it.
    fn version_in(&self, commit: &Commit) -> Option<Version> {
        let written = self.symbol_ref.path.trim_start_matches("./");
        let mut files = self
            .history
            .files(commit, Some(paths::name(written)))
            .ok()?;
        files.retain(|(path, _)| paths::ends_with(path, written));
        only(
            files
                .iter()
                .filter_map(|(path, blob)| self.read(path, *blob)),
        )
    }

    /// The definition just before it left its file.
    fn last_version(&self, tip: &'m Commit, path: &str) -> Option<Version> {
        let mut changes = self.history.changes_to(tip, path);
        let committed = self.read_in(tip, path);
        committed.or_else(|| changes.find_map(|(_, change)| self.read(path, change.old?)))
    }

    /// The like definitions of this name that other files have gained.
    fn moves(&self, since: &Commit, last: &Version, old: &Body) -> Vec<Successor> {
        let family = Language::of(&last.path).map(Language::family);
        let mut found = Vec::new();
        for path in self.model.snapshot.files.all() {
            if Language::of(path).map(Language::family) != family {
                continue;
            }
            if let Ok(text) = self.model.snapshot.text(path)
                && let Some(symbol) = find(&self.model.snapshot, path, &text, &self.parts)
                && old.may_have_become(&body(&text, &symbol))
                && self.read_in(since, path).is_none()
            {
                found.push(Successor {
                    path: path.clone(),
                    symbol: self.symbol_ref.symbol.clone(),
                });
            }
        }
        found
    }

    /// The definitions that the same file has gained with nearly the same body.
    fn renames(&self, last: &Version, old: &Body) -> Vec<Successor> {
        let mut found = Vec::new();
        let Ok(text) = self.model.snapshot.text(&last.path) else {
            return found;
        };
        if !old.is_distinctive() {
            return found;
        }
        let before = symbols_in(&self.model.snapshot, &last.path, &last.text);
        for symbol in symbols_in(&self.model.snapshot, &last.path, &text) {
            let is_new = !before.iter().any(|it| it.names == symbol.names);
            if is_new && old.may_have_become(&body(&text, &symbol)) {
                found.push(Successor {
                    path: self.symbol_ref.path.clone(),
                    symbol: self.spell_like_the_citation(&symbol.names),
                });
            }
        }
        found
    }

    /// With as many parts as were written, and the same mark between them.
    fn spell_like_the_citation(&self, names: &[String]) -> String {
        let mut marks = [".", "#"].into_iter();
        let mark = marks.find(|mark| self.symbol_ref.symbol.contains(mark));
        names[names.len().saturating_sub(self.parts.len())..].join(mark.unwrap_or("::"))
    }
}

fn body(text: &Text, symbol: &Symbol) -> Body {
    Body::new(text, &symbol.span, &symbol.names)
}

fn lines_of(text: &Text, symbol: &Symbol) -> Lines {
    Lines {
        start: text.line_of(symbol.span.start),
        end: text.line_of(symbol.span.end.saturating_sub(1)),
    }
}
