//! A generated mutation as the diff that would declare it.

use crate::proof::bite::mutate;
use crate::repo::Snapshot;
use crate::spec::{Hunk, Mutation};
use crate::text::Text;

/// Lines on each side. Code that repeats for longer than this is not worth a declaration.
const MOST_CONTEXT: usize = 12;

/// The smallest diff that turns the file into `changed`, and fits in one place only.
pub fn diff(snapshot: &Snapshot, path: &str, changed: &[u8]) -> Option<String> {
    let before = snapshot.text(path).ok()?;
    let after = Text::from_bytes(changed)?;
    let old: Vec<&str> = before.as_str().lines().collect();
    let new: Vec<&str> = after.as_str().lines().collect();
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let from_the_end = old[start..].iter().rev().zip(new[start..].iter().rev());
    let same_end = from_the_end.take_while(|(a, b)| a == b).count();
    let end = old.len() - same_end;
    let (removed, added) = (&old[start..end], &new[start..new.len() - same_end]);

    for context in 0..=MOST_CONTEXT {
        let above = &old[start.saturating_sub(context)..start];
        let below = &old[end..old.len().min(end + context)];
        let around = |middle: &[&str]| {
            let lines = [above, middle, below].concat();
            lines.into_iter().map(str::to_owned).collect()
        };
        let hunks = vec![Hunk {
            path: path.to_owned(),
            old: around(removed),
            new: around(added),
        }];
        if mutate(snapshot, &Mutation { hunks }).is_ok() {
            let mut diff = format!("--- {path}\n");
            for (sign, lines) in [(' ', above), ('-', removed), ('+', added), (' ', below)] {
                diff.extend(lines.iter().map(|line| format!("{sign}{line}\n")));
            }
            return Some(diff);
        }
    }
    None
}
