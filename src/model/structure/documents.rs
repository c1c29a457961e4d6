//! Reading a snapshot's documents.

use std::sync::{Arc, OnceLock};

use globset::{Glob, GlobMatcher};
use rayon::iter::Either;
use rayon::prelude::*;

use crate::config::{Config, Role, Scope};
use crate::model::{Problem, Request};
use crate::repo::{Memo, Snapshot, paths};
use crate::spec::ids::Grammar;
use crate::spec::{self, Document, SideFile, Unreadable};
use crate::text::words::is_one_of;
use crate::text::{pattern, words};

/// The documents in the natural order of their paths, and those that could not be read.
pub fn read_documents(
    snapshot: &Snapshot,
    config: &Config,
    request: &Request,
) -> (Vec<Document>, Vec<Problem>) {
    let key = (config.text.as_str(), &request.named);
    let listed = snapshot.across_edits(key, || Listed::new(snapshot, config, request));
    let grammar = Grammar::configured(config);
    let (mut documents, mut problems): (Vec<Document>, Vec<Problem>) = listed
        .documents
        .par_iter()
        .with_max_len(4)
        .partition_map(|(path, kept)| {
            if let Some(kept) = kept.get() {
                return Either::Left(Document::clone(kept));
            }
            let read = read_one(snapshot, &grammar, path);
            // Later steps change a document, so to keep one costs a copy. Only an editor gains by it.
            if let Ok(document) = &read
                && !snapshot.buffers().is_empty()
                && !snapshot.is_unsaved(path)
            {
                kept.get_or_init(|| Box::new(document.clone()));
            }
            read.map_or_else(Either::Right, Either::Left)
        });

    for (folder, why) in &snapshot.unlisted {
        let could_hold_documents = config.scope.role(&format!("{folder}/_.md")) == Role::Document;
        if could_hold_documents {
            problems.push(Problem::unreadable(
                folder,
                format!("cannot be listed: {why}"),
            ));
        }
    }
    set_aside_embedded(snapshot, &listed.embedded, &mut documents);
    let side_files = read_side_files(snapshot, &listed.side_files, &mut problems);
    spec::resolve(&mut documents, &side_files);
    (documents, problems)
}

/// The paths to read, and what was read of the saved files.
struct Listed {
    documents: Vec<(String, OnceLock<Box<Document>>)>,
    side_files: Vec<String>,
    embedded: Embedded,
}

/// By folder, what its source files embed.
type Embedded = Memo<String, Arc<[GlobMatcher]>>;

impl Listed {
    fn new(snapshot: &Snapshot, config: &Config, request: &Request) -> Self {
        let all = || snapshot.files.all().par_iter();
        let is_document = |path: &&String| {
            let is_named = request.names(path) && Scope::is_markdown(path);
            is_named || config.scope.role(path) == Role::Document
        };
        let mut documents: Vec<String> = all().filter(is_document).cloned().collect();
        documents.sort_by(|a, b| words::natural_order(a, b));
        let side_files = all().filter(|it| spec::is_side_file(it)).cloned().collect();
        Self {
            documents: documents
                .into_iter()
                .map(|it| (it, OnceLock::new()))
                .collect(),
            side_files,
            embedded: Embedded::default(),
        }
    }
}

fn read_side_files(
    snapshot: &Snapshot,
    paths: &[String],
    problems: &mut Vec<Problem>,
) -> Vec<SideFile> {
    let mut side_files = Vec::new();
    for path in paths {
        let path = path.clone();
        match snapshot.text(&path) {
            Ok(text) => side_files.push(SideFile { path, text }),
            Err(error) => problems.push(Problem::unreadable(&path, error.to_string())),
        }
    }
    side_files
}

fn read_one(snapshot: &Snapshot, grammar: &Grammar, path: &str) -> Result<Document, Problem> {
    let unreadable = |line: u32, reason: String| Problem::Unreadable {
        path: path.to_owned(),
        line,
        reason,
        is_document: true,
    };
    let text = snapshot
        .text(path)
        .map_err(|error| unreadable(1, error.to_string()))?;
    let key = (path, text.as_str(), grammar.cache_key());
    // The snapshots of other commits have most of their documents in common with this one.
    let cache = &snapshot.repo.cache;
    match cache.get_shared(key, || spec::read(path, Arc::clone(&text), grammar)) {
        // The cache leaves the text out.
        Ok(document) => Ok(Document { text, ..document }),
        Err(error) => {
            let line = match error {
                Unreadable::TooDeep { offset } => text.line_of(offset),
                Unreadable::ParserFailed => 1,
            };
            Err(unreadable(line, error.to_string()))
        }
    }
}

/// Markdown that the product's code embeds, such as a form or a prompt, is not the plan.
fn set_aside_embedded(snapshot: &Snapshot, saved: &Embedded, documents: &mut [Document]) {
    let unsaved = Embedded::default();
    let globs_of = |folder: &str| {
        let known = if snapshot.has_unsaved_in(folder) {
            &unsaved
        } else {
            saved
        };
        known.get(folder.to_owned(), || embedded_in(snapshot, folder).into())
    };
    documents.par_iter_mut().for_each(|document| {
        let path = document.path.as_str();
        // A crate shows its README, and a site its roadmap, and both are still the plan.
        let is_shown = is_one_of(&paths::stem(path).to_lowercase(), "readme roadmap");
        let declares = !document.criteria.is_empty() || !document.phases.is_empty();
        if !declares || is_shown || document.dialect.is_some() || document.signs.is_marked_live {
            return;
        }
        // Code embeds what lies beside or beneath it, or beside its `src`.
        let is_embedded = paths::folders(path)
            .flat_map(|folder| ["", "src"].map(|inner| paths::join(folder, inner)))
            .flatten()
            .any(|folder| globs_of(&folder).iter().any(|glob| glob.is_match(path)));

        if is_embedded {
            tracing::debug!("{path} declares nothing: the product's code embeds it");
            document.set_embedded();
        }
    });
}

/// What the source files directly in `folder` embed.
fn embedded_in(snapshot: &Snapshot, folder: &str) -> Vec<GlobMatcher> {
    let embedding = pattern!(
        r#"(?mx) (?: include_(?:str|bytes)! | @embedFile ) \(\s* "(?<path>[^"]+\.md)"
               | ^import\ [^\n]*\ from\ ['"] (?<import>\.[^'"?]+\.md)
               | ^//go:embed\ (?<globs>[^\n]+)"#
    );
    let mut found = Vec::new();
    for file in snapshot.files.directly_in(folder) {
        if !is_one_of(paths::extension(file), "rs go zig js mjs ts tsx jsx")
            || Scope::is_in_test_folder(file)
            || paths::stem(file).contains("test")
        {
            continue;
        }
        // A source file that cannot be read is reported when the code is.
        let Ok(text) = snapshot.text(file) else {
            continue;
        };
        for names in embedding.captures_iter(text.as_str()) {
            let written = names.iter().skip(1).flatten();
            for name in written.flat_map(|it| it.as_str().split_whitespace()) {
                let Some(path) = paths::join(paths::folder(file), name.trim_start_matches("all:"))
                else {
                    continue;
                };
                let glob = Glob::new(&format!("{{{path},{path}/**}}"));
                found.extend(glob.map(|it| it.compile_matcher()));
            }
        }
    }
    found
}
