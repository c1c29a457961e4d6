//! Results of pure computations, kept between runs in one disposable file.
//!
//! The file is a checksum and then entries, each a key, a length and a value. It is replaced
//! atomically and dropped whole if the checksum fails, so no state of it can change a result.

use std::hash::Hash;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::memo::lock;
use crate::limits::CACHE_BYTES;

const FILE_NAME: &str = "cache";

pub struct Cache {
    folder: Option<PathBuf>,
    stored: OnceLock<Stored>,
    added: Mutex<FxHashMap<u128, Vec<u8>>>,
}

#[derive(Default)]
struct Stored {
    bytes: Vec<u8>,
    entries: FxHashMap<u128, (Range<usize>, AtomicBool)>,
}

/// Tells builds apart, even two with one version number.
fn build_seed() -> u64 {
    let binary = std::env::current_exe().and_then(std::fs::metadata).ok();
    digest_of(&(
        env!("CARGO_PKG_VERSION"),
        binary.map(|file| (file.len(), file.modified().ok())),
    )) as u64
}

pub fn digest_of(key: &impl Hash) -> u128 {
    let mut hasher = Xxh3::new();
    key.hash(&mut hasher);
    hasher.digest128()
}

impl Stored {
    fn parse(bytes: Vec<u8>) -> Option<Self> {
        let (checksum, body) = bytes.split_first_chunk::<8>()?;
        if u64::from_le_bytes(*checksum) != xxh3_64_with_seed(body, build_seed()) {
            return None;
        }
        let mut entries = FxHashMap::default();
        let mut at = 8;
        while at < bytes.len() {
            let (key, rest) = bytes[at..].split_first_chunk::<16>()?;
            let value = at + 20..at + 20 + u32::from_le_bytes(*rest.first_chunk::<4>()?) as usize;
            bytes.get(value.clone())?;
            at = value.end;
            entries.insert(u128::from_le_bytes(*key), (value, AtomicBool::new(false)));
        }
        Some(Self { bytes, entries })
    }
}

impl Cache {
    /// With no folder, nothing is kept.
    pub fn open(folder: Option<PathBuf>) -> Self {
        Self {
            folder,
            stored: OnceLock::new(),
            added: Mutex::default(),
        }
    }

    fn stored(&self) -> &Stored {
        self.stored.get_or_init(|| {
            let read = |folder: &PathBuf| {
                super::read_limited(&folder.join(FILE_NAME), CACHE_BYTES as u64).ok()
            };
            self.folder
                .as_ref()
                .and_then(read)
                .and_then(Stored::parse)
                .unwrap_or_default()
        })
    }

    pub fn is_kept(&self) -> bool {
        self.folder.is_some()
    }

    pub fn find<T: DeserializeOwned>(&self, key: impl Hash) -> Option<T> {
        let stored = Some(self.stored()).filter(|stored| !stored.entries.is_empty())?;
        let (span, used) = stored
            .entries
            .get(&digest_of(&(std::any::type_name::<T>(), key)))?;
        used.store(true, Ordering::Relaxed);
        postcard::from_bytes(&stored.bytes[span.clone()]).ok()
    }

    pub fn keep<T: Serialize>(&self, key: impl Hash, value: &T) {
        if self.is_kept()
            && let Ok(bytes) = postcard::to_stdvec(value)
        {
            let key = digest_of(&(std::any::type_name::<T>(), key));
            lock(&self.added).insert(key, bytes);
        }
    }

    /// The stored value for `key`, or else the computed one. Failures are never stored.
    ///
    /// `key` must hold everything that the value depends on.
    pub fn get<T: Serialize + DeserializeOwned, E>(
        &self,
        key: impl Hash,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.find(&key)
            .map_or_else(|| compute().inspect(|value| self.keep(&key, value)), Ok)
    }

    /// Writes the file if anything was added. When it is full, what this run did not use goes first.
    pub fn save(&self) {
        let added = &std::mem::take(&mut *lock(&self.added));
        let Some(folder) = self.folder.as_ref().filter(|_| !added.is_empty()) else {
            return;
        };
        let stored = self.stored();
        let old = |wanted: bool| {
            let entries = stored.entries.iter().filter(move |(key, (_, used))| {
                used.load(Ordering::Relaxed) == wanted && !added.contains_key(key)
            });
            entries.map(|(key, (span, _))| (key, &stored.bytes[span.clone()]))
        };
        let mut body = Vec::new();
        for (key, value) in added
            .iter()
            .map(|(key, value)| (key, value.as_slice()))
            .chain(old(true))
            .chain(old(false))
        {
            if 8 + body.len() + 20 + value.len() <= CACHE_BYTES {
                body.extend_from_slice(&key.to_le_bytes());
                body.extend_from_slice(&(value.len() as u32).to_le_bytes());
                body.extend_from_slice(value);
            }
        }
        let write = || -> std::io::Result<()> {
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&xxh3_64_with_seed(&body, build_seed()).to_le_bytes())?;
            file.write_all(&body)?;
            file.persist(folder.join(FILE_NAME))?;
            Ok(())
        };
        // A cache that cannot be written costs time and nothing else.
        let _ = write();
    }
}
