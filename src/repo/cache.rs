//! Results of pure computations, kept in memory and, between runs, in one disposable file.
//!
//! The file is a checksum and then entries, each a key, a length and a value. It is replaced
//! atomically and dropped whole if the checksum fails, so no state of it can change a result.

use std::fs::File;
use std::hash::Hash;
use std::io::{Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use memchr::memmem;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3, Xxh3Default, xxh3_64_with_seed};

use super::memo::lock;
use crate::limits::CACHE_BYTES;

const FILE_NAME: &str = "cache";
const CHECKSUM_BYTES: usize = size_of::<u64>();
/// The key and the length that stand before each value in the file.
const ENTRY_HEADER_BYTES: usize = size_of::<u128>() + size_of::<u32>();
/// How many analyses may pass over an entry before it is dropped from memory. More than one, so
/// that an undo, or a question about other files, finds the earlier work.
const IDLE_SWEEPS: u32 = 8;
/// An executable's headers fit in this.
const BLOCK_BYTES: u64 = 32 << 10;

/// What may differ in the next analysis of a long-lived process.
#[derive(Clone, Copy, PartialEq)]
pub enum Changed {
    /// Only unsaved text, as after a key press.
    Buffers,
    Anything,
}

#[derive(Default)]
pub struct Cache {
    is_enabled: bool,
    /// Where the file is. Outside git there is no place for one.
    folder: Mutex<Option<PathBuf>>,
    stored: OnceLock<Stored>,
    added: Mutex<FxHashMap<u128, AddedEntry>>,
    has_unsaved_entries: AtomicBool,
    /// Whether the analysis under way follows a key press.
    is_typing: AtomicBool,
    hits: AtomicU64,
}

/// The file as it was when this process first read it.
#[derive(Default)]
struct Stored {
    bytes: Vec<u8>,
    entries: FxHashMap<u128, StoredEntry>,
}

struct StoredEntry {
    /// Where the value is in [`Stored::bytes`].
    span: Range<usize>,
    is_used: AtomicBool,
}

/// An entry that this process computed.
struct AddedEntry {
    value: Arc<[u8]>,
    sweeps_since_use: u32,
    is_from_typing: bool,
}

pub fn digest_of(key: &impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    key.hash(&mut hasher);
    hasher.digest128()
}

/// The type is part of the key, so that two computations on the same input do not collide.
fn entry_key<T>(key: impl Hash) -> u128 {
    digest_of(&(std::any::type_name::<T>(), key))
}

/// The checksum depends on the build, so a file that another build wrote is never trusted.
fn checksum(body: &[u8]) -> Option<[u8; CHECKSUM_BYTES]> {
    Some(xxh3_64_with_seed(body, build_id()?).to_le_bytes())
}

/// How a linker marks its digest of the whole program: ELF's build ID, and Mach-O's UUID.
const LINKER_DIGESTS: [&[u8]; 2] = [b"\x03\0\0\0GNU\0", b"\x1b\0\0\0\x18\0\0\0"];

/// What tells this build from any other, wherever its file was copied to. `None` if the program
/// cannot read that file.
fn build_id() -> Option<u64> {
    static ID: OnceLock<Option<u64>> = OnceLock::new();
    *ID.get_or_init(|| {
        let file = std::env::current_exe().and_then(File::open).ok()?;
        let length = file.metadata().ok()?.len();
        digest_of_program(file, length).ok()
    })
}

/// Headers that hold the linker's digest stand for the megabytes after them.
fn digest_of_program(mut program: impl Read, length: u64) -> std::io::Result<u64> {
    let mut hasher = Xxh3::with_seed(length);
    let mut block = Vec::new();
    (&mut program).take(BLOCK_BYTES).read_to_end(&mut block)?;
    let has_digest = (LINKER_DIGESTS.iter()).any(|mark| memmem::find(&block, mark).is_some());
    // In a Windows program, those bytes would be a coincidence.
    let is_head_enough = has_digest && !block.starts_with(b"MZ");
    while !block.is_empty() {
        hasher.update(&block);
        block.clear();
        if !is_head_enough {
            (&mut program).take(BLOCK_BYTES).read_to_end(&mut block)?;
        }
    }
    Ok(hasher.digest())
}

impl Stored {
    fn read(folder: &Path) -> Option<Self> {
        let bytes = super::read_limited(&folder.join(FILE_NAME), CACHE_BYTES as u64).ok()?;
        let (written_checksum, body) = bytes.split_first_chunk()?;
        if *written_checksum != checksum(body)? {
            return None;
        }
        let mut entries = FxHashMap::default();
        let mut offset = CHECKSUM_BYTES;
        while offset < bytes.len() {
            let (key, rest) = bytes[offset..].split_first_chunk()?;
            let length = u32::from_le_bytes(*rest.first_chunk()?) as usize;
            let start = offset + ENTRY_HEADER_BYTES;
            offset = start + length;
            if offset > bytes.len() {
                return None;
            }
            let entry = StoredEntry {
                span: start..offset,
                is_used: AtomicBool::new(false),
            };
            entries.insert(u128::from_le_bytes(*key), entry);
        }
        Some(Self { bytes, entries })
    }
}

impl Cache {
    /// With no folder, nothing is kept.
    #[cfg(test)]
    pub fn open(folder: Option<PathBuf>) -> Self {
        Self::new(folder.is_some(), folder)
    }

    /// An enabled cache with no folder lives in memory alone.
    pub(super) fn new(is_enabled: bool, folder: Option<PathBuf>) -> Self {
        // Asked now, since an upgrade may replace the program's file while a server runs.
        if is_enabled {
            build_id();
        }
        Self {
            is_enabled,
            folder: Mutex::new(folder.filter(|_| is_enabled)),
            ..Self::default()
        }
    }

    /// Changes where the cache is saved, after a git directory has appeared or gone.
    pub(super) fn move_to(&self, folder: Option<PathBuf>) {
        *lock(&self.folder) = folder.filter(|_| self.is_enabled);
    }

    /// Reads the file now, so that no thread waits for it at the first look-up.
    pub(super) fn load(&self) {
        self.stored();
    }

    fn stored(&self) -> &Stored {
        self.stored.get_or_init(|| {
            let folder = lock(&self.folder);
            folder.as_deref().and_then(Stored::read).unwrap_or_default()
        })
    }

    pub fn is_kept(&self) -> bool {
        self.is_enabled
    }

    /// How many look-ups have found a value.
    #[cfg(test)]
    pub fn hits(&self) -> u64 {
        self.hits.load(Ordering::Relaxed)
    }

    pub fn find<T: DeserializeOwned>(&self, key: impl Hash) -> Option<T> {
        if !self.is_enabled {
            return None;
        }
        self.find_entry(entry_key::<T>(key))
    }

    /// Whether an earlier run stored a value of this type.
    pub(super) fn has<T>(&self, key: impl Hash) -> bool {
        self.is_enabled && self.stored().entries.contains_key(&entry_key::<T>(key))
    }

    pub fn keep<T: Serialize>(&self, key: impl Hash, value: &T) {
        if self.is_enabled {
            self.add_entry(entry_key::<T>(key), value);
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
        if !self.is_enabled {
            return compute();
        }
        self.get_shared(key, compute)
    }

    /// As [`Self::get`], for work that one run must not do twice even with the cache turned off.
    pub fn get_shared<T: Serialize + DeserializeOwned, E>(
        &self,
        key: impl Hash,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let key = entry_key::<T>(key);
        if let Some(value) = self.find_entry(key) {
            return Ok(value);
        }
        let value = compute()?;
        self.add_entry(key, &value);
        Ok(value)
    }

    fn find_entry<T: DeserializeOwned>(&self, key: u128) -> Option<T> {
        // What this process added comes first, since `keep` may have replaced a stored value.
        let added = self.use_added(key);
        let bytes = match &added {
            Some(bytes) => bytes,
            None => self.use_stored(key)?,
        };
        let value = postcard::from_bytes(bytes).ok()?;
        self.hits.fetch_add(1, Ordering::Relaxed);
        Some(value)
    }

    fn use_added(&self, key: u128) -> Option<Arc<[u8]>> {
        let mut added = lock(&self.added);
        let entry = added.get_mut(&key)?;
        entry.sweeps_since_use = 0;
        Some(Arc::clone(&entry.value))
    }

    fn use_stored(&self, key: u128) -> Option<&[u8]> {
        let stored = self.stored();
        let entry = stored.entries.get(&key)?;
        entry.is_used.store(true, Ordering::Relaxed);
        Some(&stored.bytes[entry.span.clone()])
    }

    fn add_entry<T: Serialize>(&self, key: u128, value: &T) {
        let Ok(bytes) = postcard::to_stdvec(value) else {
            return;
        };
        let entry = AddedEntry {
            value: bytes.into(),
            sweeps_since_use: 0,
            is_from_typing: self.is_typing.load(Ordering::Relaxed),
        };
        lock(&self.added).insert(key, entry);
        self.has_unsaved_entries.store(true, Ordering::SeqCst);
    }

    /// Ends an analysis, and drops the added entries that recent analyses did not use.
    ///
    /// Every edit adds entries, so a long-lived process would otherwise grow without end.
    /// After a key press an analysis looks at few entries, so it ages only those that typing added.
    pub fn sweep(&self, change: Changed) {
        let is_typing = change == Changed::Buffers;
        self.is_typing.store(is_typing, Ordering::Relaxed);
        lock(&self.added).retain(|_, entry| {
            entry.sweeps_since_use += u32::from(entry.is_from_typing || !is_typing);
            entry.sweeps_since_use <= IDLE_SWEEPS
        });
    }

    /// Writes the file, if anything was added since it was last written.
    pub fn save(&self) {
        let Some(folder) = lock(&self.folder).clone() else {
            return;
        };
        if self.has_unsaved_entries.swap(false, Ordering::SeqCst) {
            // A cache that cannot be written costs time and nothing else.
            let _ = write_file(&folder, &self.file_body());
        }
    }

    /// The entries, with those that this process did not use last, where a full file drops them.
    fn file_body(&self) -> Vec<u8> {
        let stored = self.stored();
        let added = lock(&self.added);
        let sizes = added.values().map(|it| ENTRY_HEADER_BYTES + it.value.len());
        let mut body =
            Vec::with_capacity(CACHE_BYTES.min(stored.bytes.len() + sizes.sum::<usize>()));
        for (&key, entry) in added.iter() {
            append_if_it_fits(&mut body, key, &entry.value);
        }
        for is_used in [true, false] {
            for (&key, entry) in &stored.entries {
                if entry.is_used.load(Ordering::Relaxed) == is_used && !added.contains_key(&key) {
                    append_if_it_fits(&mut body, key, &stored.bytes[entry.span.clone()]);
                }
            }
        }
        body
    }
}

fn append_if_it_fits(body: &mut Vec<u8>, key: u128, value: &[u8]) {
    if CHECKSUM_BYTES + body.len() + ENTRY_HEADER_BYTES + value.len() <= CACHE_BYTES {
        body.extend_from_slice(&key.to_le_bytes());
        body.extend_from_slice(&(value.len() as u32).to_le_bytes());
        body.extend_from_slice(value);
    }
}

fn write_file(folder: &Path, body: &[u8]) -> std::io::Result<()> {
    let checksum = checksum(body).ok_or(std::io::ErrorKind::NotFound)?;
    // Only the last folder is made, so a git directory that was deleted does not come back.
    // If this fails for any reason but that the folder is there, so does the next line.
    let _ = std::fs::create_dir(folder);
    let mut draft = super::write::Draft::new(&folder.join(FILE_NAME))?;
    draft.file.write_all(&checksum)?;
    draft.file.write_all(body)?;
    draft.publish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_found_before_and_after_each_save() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Cache::open(Some(folder.path().join("roadmap")));
        let cache = open();
        cache.keep("first", &1);
        assert_eq!(cache.find("first"), Some(1));
        cache.save();
        cache.keep("second", &2);
        cache.save();
        assert_eq!(cache.find("first"), Some(1));
        assert_eq!(cache.find::<i32>("third"), None);
        assert_eq!(cache.hits(), 2);

        let next_run = open();
        assert_eq!(next_run.find("first"), Some(1));
        assert_eq!(next_run.find("second"), Some(2));
        next_run.keep("first", &3);
        assert_eq!(next_run.find("first"), Some(3));
    }

    #[test]
    fn sweeping_drops_only_the_entries_that_are_no_longer_used() {
        let cache = Cache::new(true, None);
        cache.keep("in use", &0);
        for edit in 0..100 {
            cache.keep(edit, &edit);
            assert_eq!(cache.find("in use"), Some(0));
            cache.sweep(Changed::Anything);
        }
        assert_eq!(cache.find(98), Some(98));
        assert_eq!(lock(&cache.added).len(), IDLE_SWEEPS as usize + 1);
    }

    #[test]
    fn typing_drops_its_own_entries_and_not_those_of_the_last_save() {
        let cache = Cache::new(true, None);
        cache.keep("saved", &0);
        for edit in 0..100 {
            cache.sweep(Changed::Buffers);
            cache.keep(edit, &edit);
        }
        assert_eq!(cache.find("saved"), Some(0));
        assert_eq!(cache.find::<i32>(50), None);
    }

    fn digest(head: &[u8], last: u8) -> u64 {
        let program = [head, &vec![0; 100_000], &[last]].concat();
        digest_of_program(&program[..], program.len() as u64).unwrap()
    }

    #[test]
    fn builds_of_one_size_differ_by_the_linkers_digest_or_else_by_any_byte() {
        assert_ne!(
            digest(b"\x03\0\0\0GNU\0a", 0),
            digest(b"\x03\0\0\0GNU\0b", 0)
        );
        assert_ne!(digest(b"\x7fELF", 0), digest(b"\x7fELF", 1));
        assert_ne!(
            digest(b"MZ\x03\0\0\0GNU\0", 0),
            digest(b"MZ\x03\0\0\0GNU\0", 1)
        );
        assert_eq!(digest(b"\x7fELF", 1), digest(b"\x7fELF", 1));
    }
}
