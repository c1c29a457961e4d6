//! Maps that threads share, in which each value is computed once.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

pub struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// `compute` must not use rayon: a worker that waits there may steal a job that wants this key.
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let slot = Arc::clone(lock(&self.0).entry(key).or_default());
        slot.get_or_init(compute).clone()
    }

    /// Whether some thread has computed this value, or is doing so now.
    pub fn is_claimed<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        lock(&self.0).contains_key(key)
    }
}

/// A memo that keeps only the values that were used lately, up to a total size.
pub struct Recent<K, V, const MAX_BYTES: usize>(Mutex<Entries<K, V>>);

struct Entries<K, V> {
    by_key: FxHashMap<K, Entry<V>>,
    bytes: usize,
    /// Counts the look-ups.
    clock: u64,
}

struct Entry<V> {
    value: Arc<OnceLock<V>>,
    /// 0 until the value is computed.
    bytes: usize,
    last_used: u64,
}

impl<K, V, const MAX_BYTES: usize> Default for Recent<K, V, MAX_BYTES> {
    fn default() -> Self {
        Self(Mutex::new(Entries {
            by_key: FxHashMap::default(),
            bytes: 0,
            clock: 0,
        }))
    }
}

impl<K: Hash + Eq + Copy, V: Clone, const MAX_BYTES: usize> Recent<K, V, MAX_BYTES> {
    pub fn contains(&self, key: K) -> bool {
        lock(&self.0).by_key.contains_key(&key)
    }

    pub fn remove(&self, key: K) {
        lock(&self.0).remove(key);
    }

    /// `compute` gives the value and its size. As with a [`Memo`], it must not use rayon.
    pub fn get(&self, key: K, compute: impl FnOnce() -> (V, usize)) -> V {
        let slot = lock(&self.0).slot(key);
        let value = slot.get_or_init(|| {
            let (value, bytes) = compute();
            let mut entries = lock(&self.0);
            entries.set_size(key, bytes);
            if entries.bytes > MAX_BYTES {
                // Making some room spares a sort at each of the next look-ups.
                entries.shrink_to(MAX_BYTES - MAX_BYTES / 8);
            }
            value
        });
        value.clone()
    }
}

impl<K: Hash + Eq + Copy, V> Entries<K, V> {
    fn slot(&mut self, key: K) -> Arc<OnceLock<V>> {
        self.clock += 1;
        let entry = self.by_key.entry(key).or_insert_with(|| Entry {
            value: Arc::default(),
            bytes: 0,
            last_used: 0,
        });
        entry.last_used = self.clock;
        Arc::clone(&entry.value)
    }

    fn set_size(&mut self, key: K, bytes: usize) {
        if let Some(entry) = self.by_key.get_mut(&key) {
            self.bytes = self.bytes - entry.bytes + bytes;
            entry.bytes = bytes;
        }
    }

    fn shrink_to(&mut self, bytes: usize) {
        let mut oldest_first: Vec<(u64, K)> = Vec::new();
        for (&key, entry) in &self.by_key {
            oldest_first.push((entry.last_used, key));
        }
        oldest_first.sort_unstable_by_key(|&(last_used, _)| last_used);
        for (_, key) in oldest_first {
            if self.bytes <= bytes {
                break;
            }
            self.remove(key);
        }
    }

    fn remove(&mut self, key: K) {
        if let Some(entry) = self.by_key.remove(&key) {
            self.bytes -= entry.bytes;
        }
    }
}

/// Locks a mutex even after another thread has panicked, so that only the first panic is shown.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_value_that_was_used_longest_ago_goes_first() {
        let recent = Recent::<_, _, 25>::default();
        let mut computed = String::new();
        for key in "abacab".chars() {
            let value = recent.get(key, || {
                computed.push(key);
                (key, 10)
            });
            assert_eq!(value, key);
        }
        assert_eq!(computed, "abcb");
    }
}
