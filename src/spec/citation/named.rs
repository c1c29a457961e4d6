//! The files that a section has named so far, one of which a continuation such as `:12` means.

use super::{FileName, Naming};

/// How many earlier files a continuation keeps as rivals.
const MOST_RIVALS: usize = 4;
/// How many words that may be files are kept.
const MOST_POSSIBLE_FILES: usize = 2;

#[derive(Clone, Default)]
pub struct NamedFiles {
    /// Oldest first.
    files: Vec<(FileName, Naming)>,
    /// Words such as `bin/deploy` since the last of `files`, oldest first.
    possible_files: Vec<FileName>,
}

impl NamedFiles {
    pub fn add(&mut self, file: &FileName, naming: Naming) {
        if naming == Naming::Perhaps {
            if self.possible_files.len() == MOST_POSSIBLE_FILES {
                self.possible_files.remove(0);
            }
            self.possible_files.push(file.clone());
            return;
        }
        self.possible_files.clear();
        self.files.retain(|(earlier, _)| earlier.path != file.path);
        if self.files.len() > MOST_RIVALS {
            self.files.remove(0);
        }
        self.files.push((file.clone(), naming));
    }

    pub fn clear(&mut self) {
        self.files.clear();
        self.possible_files.clear();
    }

    pub fn last(&self) -> Option<&(FileName, Naming)> {
        self.files.last()
    }

    /// The files other than the last, nearest first. An earlier subject stays one only if the last
    /// file was named in passing.
    pub fn rivals(&self, last_is_in_passing: bool) -> Vec<(FileName, Naming)> {
        let mut rivals = Vec::new();
        for file in self.possible_files.iter().rev() {
            rivals.push((file.clone(), Naming::Perhaps));
        }
        for (file, naming) in self.files.iter().rev().skip(1) {
            let naming = if last_is_in_passing {
                *naming
            } else {
                Naming::Aside
            };
            rivals.push((file.clone(), naming));
        }
        rivals
    }
}
