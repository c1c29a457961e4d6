//! Documents whose SHA-256 is written in the code, where an edit would break whatever checks it.

use std::collections::BTreeMap;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::config::Scope;
use crate::repo::Snapshot;

const DIGITS: usize = 64;

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// Wherever a digest starts, it covers a whole chunk of half its length. This is far quicker than the search.
fn may_hold_digest(bytes: &[u8]) -> bool {
    bytes
        .chunks_exact(DIGITS / 2)
        .any(|chunk| chunk.iter().all(u8::is_ascii_hexdigit))
}

/// For each of these documents whose SHA-256 is written in a file that is not Markdown, that file.
pub fn seals<'d>(snapshot: &Snapshot, docs: &[&'d str]) -> BTreeMap<&'d str, String> {
    let (owners, digests): (Vec<&str>, Vec<String>) = docs
        .iter()
        .flat_map(|&doc| {
            let as_saved = snapshot.bytes(doc).map(|bytes| sha256(&bytes));
            let as_read = snapshot
                .text(doc)
                .map(|text| sha256(text.as_str().as_bytes()));
            [as_saved, as_read]
                .into_iter()
                .flatten()
                .map(move |digest| (doc, digest))
        })
        .unzip();
    let Some(finder) = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .build(&digests)
        .ok()
        .filter(|_| !docs.is_empty())
    else {
        return BTreeMap::new();
    };
    let sealing = snapshot
        .files
        .all()
        .par_iter()
        .filter(|path| !Scope::is_markdown(path))
        .flat_map_iter(|path| {
            let bytes = snapshot
                .bytes(path)
                .ok()
                .filter(|bytes| may_hold_digest(bytes))
                .unwrap_or_default();
            let found = finder.find_overlapping_iter(&bytes);
            found
                .map(|each| (owners[each.pattern().as_usize()], path.clone()))
                .collect::<Vec<_>>()
        });
    sealing.collect::<Vec<_>>().into_iter().rev().collect()
}
