//! The checksum guard: a file whose SHA-256 is written in the code is not edited, since that would
//! break whatever checks it.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use crate::config::Scope;
use crate::repo::{Snapshot, digest_of};
use crate::text::{Text, may_hold_sha256, sha256};

/// For each of these documents whose SHA-256 is written in a file that is not Markdown, the first
/// such file.
pub fn holders<'d>(snapshot: &Snapshot, docs: &[&'d str]) -> BTreeMap<&'d str, String> {
    holders_among(snapshot, snapshot.files.all(), docs)
}

/// As [`holders`], for a caller who knows that no other file than `paths` can hold a digest.
pub fn holders_among<'d>(
    snapshot: &Snapshot,
    paths: &[String],
    docs: &[&'d str],
) -> BTreeMap<&'d str, String> {
    let mut holders = BTreeMap::new();
    if docs.is_empty() {
        return holders;
    }
    let mut digests = Vec::new();
    for &doc in docs {
        let own = snapshot.derive(doc, "SHA-256", digests_of);
        digests.extend(own.into_iter().flatten().map(|digest| (digest, doc)));
    }
    let (digests, doc_of_digest): (Vec<String>, Vec<&str>) = digests.into_iter().unzip();
    // Most files hold no digest, or were searched before, so the finder is seldom needed.
    let finder = LazyLock::new(|| {
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).build(&digests)
    });
    let search = |bytes: &[u8]| {
        let matches = finder.iter().flat_map(|it| it.find_overlapping_iter(bytes));
        matches.map(|found| found.pattern().as_usize()).collect()
    };

    let key = ("written digests", digest_of(&digests));

    let found: Vec<Vec<usize>> = paths
        .par_iter()
        .map(|path| digests_in(snapshot, path, key, search))
        .collect();
    for (path, indices) in paths.iter().zip(found) {
        for index in indices {
            let doc = doc_of_digest[index];
            holders.entry(doc).or_insert_with(|| path.clone());
        }
    }
    holders
}

/// The digest may be of the bytes as saved, or of the decoded text with plain line ends.
fn digests_of(bytes: &[u8]) -> Vec<String> {
    let mut digests = vec![sha256(bytes)];
    if let Some(text) = Text::from_bytes(bytes)
        && text.as_str().as_bytes() != bytes
    {
        digests.push(sha256(text.as_str().as_bytes()));
    }
    digests
}

/// The index of each digest that is written in a file. `key` stands for what `search` seeks.
fn digests_in(
    snapshot: &Snapshot,
    path: &str,
    key: impl Hash,
    search: impl FnOnce(&[u8]) -> Vec<usize>,
) -> Vec<usize> {
    if Scope::is_markdown(path) {
        return Vec::new();
    }
    let mut file = snapshot.open(path);
    if file.derive("may hold a digest", may_hold_sha256) != Ok(true) {
        return Vec::new();
    }
    file.derive(key, search).unwrap_or_default()
}
