//! The files that one short path fits, as `index.ts` does: what tells them apart, and which of many
//! are worth weighing. It is worked out once for all the citations of that path.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::shorter_forms;
use crate::repo::{Missing, ObjectId, paths};
use crate::text::words;
use crate::track::content::Version;
use crate::track::reader::VersionReader;
use crate::track::version::candidates::DatedCitation;
use crate::track::version::evidence::{Reading, Reason};
use crate::track::version::ranking::Ranked;

/// To index the files' words costs about as much as this many searches through them.
const SEARCHES_BEFORE_INDEX: usize = 8;
/// A file that has none of the quoted code cannot make up for this many points from it.
const DECISIVE_QUOTATION: f32 = 8.5;

pub struct Namesake {
    pub path: String,
    /// `None` for a file of the snapshot.
    blob: Option<ObjectId>,
    /// The shortest end of its path that fits none of the others.
    pub own_ending: Option<String>,
    /// The names of the folders that it is in and the others are not.
    pub own_folders: Vec<String>,
}

impl Namesake {
    pub fn version(&self, reader: &VersionReader) -> Result<Arc<Version>, Missing> {
        reader.read(&self.path, self.blob)?.ok_or(Missing)
    }
}

/// Pairs of a word's hash and the index of a file that has the word, sorted.
type WordIndex = Vec<(u64, usize)>;

pub struct Namesakes {
    /// Sorted by path.
    pub files: Vec<Namesake>,
    /// By the first word of each of a file's own folders, in lower case.
    by_folder: FxHashMap<String, Vec<usize>>,
    searches: AtomicUsize,
    by_word: OnceLock<Result<WordIndex, Missing>>,
}

fn endings(path: &str) -> impl Iterator<Item = &str> {
    shorter_forms(path).chain([path])
}

impl Namesakes {
    pub fn new(all: &[(&str, Option<ObjectId>)]) -> Self {
        let mut ending_counts: FxHashMap<&str, usize> = FxHashMap::default();
        let mut part_counts: FxHashMap<&str, usize> = FxHashMap::default();
        for (path, _) in all {
            for ending in endings(path) {
                *ending_counts.entry(ending).or_default() += 1;
            }
            for part in path.split('/').collect::<FxHashSet<_>>() {
                *part_counts.entry(part).or_default() += 1;
            }
        }

        let mut files = Vec::new();
        let mut by_folder: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for &(path, blob) in all {
            let mut own_folders = Vec::new();
            for folder in paths::folder(path).split('/') {
                if part_counts.get(folder) != Some(&1) {
                    continue;
                }
                if let Some(word) = words::split(&folder.to_lowercase()).next() {
                    by_folder
                        .entry(word.to_owned())
                        .or_default()
                        .push(files.len());
                }
                own_folders.push(folder.to_owned());
            }
            let own_ending = endings(path).find(|ending| ending_counts.get(ending) == Some(&1));
            files.push(Namesake {
                path: path.to_owned(),
                blob,
                own_ending: own_ending.map(str::to_owned),
                own_folders,
            });
        }
        Self {
            files,
            by_folder,
            searches: AtomicUsize::new(0),
            by_word: OnceLock::new(),
        }
    }

    /// The index of the file that is in the same folder as `doc`.
    pub fn beside(&self, doc: &str) -> Option<usize> {
        let name = paths::name(&self.files.first()?.path);
        let path = paths::join(paths::folder(doc), name)?;
        self.files
            .binary_search_by(|file| file.path.cmp(&path))
            .ok()
    }

    /// The indices of the files that have a word. It may not record that it read them.
    pub fn with_word(&self, reader: &VersionReader, word: &str) -> Result<Vec<usize>, Missing> {
        if self.searches.fetch_add(1, Ordering::Relaxed) < SEARCHES_BEFORE_INDEX {
            let mut found = Vec::new();
            for (index, file) in self.files.iter().enumerate() {
                if words::has_word(file.version(reader)?.text.as_str(), word) {
                    found.push(index);
                }
            }
            return Ok(found);
        }
        let Ok(index) = self.by_word.get_or_init(|| self.index_words(reader)) else {
            return Err(Missing);
        };
        let hash = xxh3_64(word.as_bytes());
        let rest = &index[index.partition_point(|entry| entry.0 < hash)..];
        let same = rest.iter().take_while(|entry| entry.0 == hash);
        Ok(same.map(|entry| entry.1).collect())
    }

    fn index_words(&self, reader: &VersionReader) -> Result<WordIndex, Missing> {
        let mut entries = Vec::new();
        let mut seen = FxHashSet::default();
        for (index, file) in self.files.iter().enumerate() {
            seen.clear();
            for word in words::split(file.version(reader)?.text.as_str()) {
                let hash = xxh3_64(word.as_bytes());
                if seen.insert(hash) {
                    entries.push((hash, index));
                }
            }
        }
        entries.sort_unstable();
        Ok(entries)
    }
}

/// The namesakes whose paths a document spells out, by their indices.
pub type SpelledOut = BTreeMap<usize, Reading>;

/// The indices of the files that have some of the quoted code, or that the document names or is
/// beside. `None` if the code cannot be looked up by its words.
pub fn shortlist(
    dated: &DatedCitation,
    namesakes: &Namesakes,
    spelled_out: &SpelledOut,
) -> Result<Option<BTreeSet<usize>>, Missing> {
    let written = &dated.written;
    if !written.fence().is_empty() {
        return Ok(None);
    }
    let mut indices = BTreeSet::new();
    for code in dated.quoted_code() {
        let Some(word) = words::split(code).max_by_key(|word| word.len()) else {
            return Ok(None);
        };
        indices.extend(namesakes.with_word(dated.reader, word)?);
    }
    if indices.is_empty() {
        return Ok(None);
    }
    indices.extend(spelled_out.keys());
    indices.extend(namesakes.beside(dated.written_in));
    for word in words::split(&written.context) {
        indices.extend(namesakes.by_folder.get(word).into_iter().flatten());
    }
    Ok(Some(indices))
}

/// Whether the best of a shortlist fits so well that the other files need not be weighed.
pub fn is_beyond_unlisted_files(best: &Ranked) -> bool {
    let points = best.points(|reading| {
        let is_about_the_file =
            matches!(reading.reason, Reason::NameInFile(_) | Reason::DeletedCopy);
        is_about_the_file || reading.reason.is_quotation()
    });
    points >= DECISIVE_QUOTATION
}
