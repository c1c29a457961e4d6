//! The part of a large repository that is searched for one document. To compare each criterion with
//! every test would take quadratic time, and another team's tests are seldom the answer.

use std::ops::Range;

use crate::repo::paths;

/// A repository with more tests, or source files, than this is searched only around the document...
const MOST_SEARCHED: usize = 10_000;
/// ...but never in a folder with fewer than this, since they may well be kept elsewhere.
const FEWEST_SEARCHED: usize = 500;

/// The places of the `files` in the widest folder around a document that is not too large.
///
/// `files` are sorted by path, and `size_of` says how much there is to search in some of them.
pub fn around<T>(
    document: &str,
    files: &[T],
    path_of: impl Fn(&T) -> &str,
    size_of: impl Fn(&Range<usize>) -> usize,
) -> Range<usize> {
    let under = |folder| paths::places_under(folder, files, &path_of);
    let mut chosen = 0..0;
    for wider in paths::folders(document).map(under) {
        if size_of(&wider) > MOST_SEARCHED && size_of(&chosen) >= FEWEST_SEARCHED {
            break;
        }
        chosen = wider;
    }
    chosen
}
