//! Judges the linked tests. Most tests of a file that was read are linked to nothing.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tracing::debug;

use super::{Evidence, LinkedTest};
use crate::code::{Strength, Test};
use crate::model::CodeIndex;

pub(super) fn judge(code: &CodeIndex, all: &mut [Evidence]) {
    let mut by_file: FxHashMap<&str, Vec<&mut Test>> = FxHashMap::default();
    for LinkedTest { path, test, .. } in all.iter_mut().flat_map(|it| &mut it.tests) {
        if test.strength == Strength::Unjudged {
            by_file.entry(path).or_default().push(test);
        }
    }
    // The largest go first, so that no worker is left with one at the end.
    let mut files = Vec::from_iter(by_file);
    files.sort_by_key(|(_, tests)| Reverse(tests.iter().map(|it| it.span.len()).sum::<usize>()));
    files
        .into_iter()
        .par_bridge()
        .for_each(|(path, tests)| code.judge(path, tests));

    for LinkedTest { path, test, .. } in all.iter().flat_map(|it| &it.tests) {
        if let Some(weakness) = test.weakness() {
            debug!(
                "{path}:{}: {} is weak: it {weakness}",
                test.line,
                test.name()
            );
        }
    }
}
