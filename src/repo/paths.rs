//! Paths relative to the repository root, always with `/`.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::file_names;

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn stem(path: &str) -> &str {
    let name = name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub fn extension(path: &str) -> &str {
    name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders that hold `path`, innermost first, ending with the root.
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |&inner| match inner {
        "" => None,
        _ => Some(folder(inner)),
    })
}

/// Whether `path` is `prefix` or lies under it.
pub fn is_within(path: &str, prefix: &str) -> bool {
    prefix.is_empty()
        || path
            .strip_prefix(prefix)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether `suffix` is the last whole parts of `path`.
pub fn ends_with(path: &str, suffix: &str) -> bool {
    path.strip_suffix(suffix)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// `relative` as seen from `base`, or `None` if it leads out of the repository.
pub fn join(base: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in base.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Whether `path` is written as a listed file is: inside the repository, with no `.` or `..`.
pub fn is_normal(path: &str) -> bool {
    !path.contains('\\') && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

/// The way from the folder `base` to `path`.
pub fn relative(base: &str, path: &str) -> String {
    let base: Vec<&str> = base.split('/').filter(|part| !part.is_empty()).collect();
    let shared = base
        .iter()
        .zip(folder(path).split('/'))
        .take_while(|(a, b)| *a == b)
        .count();
    let mut parts = vec![".."; base.len() - shared];
    parts.extend(path.split('/').skip(shared));
    parts.join("/")
}

pub fn with_slashes(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(OsStr::to_string_lossy).collect();
    parts.join("/")
}

/// The real path, without the `\\?\` that Windows puts in front and that other programs reject.
pub fn canonical(path: &Path) -> std::io::Result<PathBuf> {
    let real = path.canonicalize()?;
    if let Some(plain) = real.to_str().and_then(|text| text.strip_prefix(r"\\?\"))
        && !plain.starts_with("UNC")
    {
        return Ok(PathBuf::from(plain));
    }
    Ok(real)
}

/// A sorted list of files that can be searched by the end of a path.
pub struct FileIndex {
    paths: Vec<String>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// Paths share long beginnings, which makes a binary search slow.
    set: FxHashSet<String>,
}

impl FileIndex {
    pub fn new(mut paths: Vec<String>) -> Self {
        paths.sort_unstable();
        paths.dedup();
        let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, path) in paths.iter().enumerate() {
            file_names::note(path);
            by_name
                .entry(name(path).to_owned())
                .or_default()
                .push(index);
        }
        let set = paths.iter().cloned().collect();
        Self {
            paths,
            by_name,
            set,
        }
    }

    pub fn all(&self) -> &[String] {
        &self.paths
    }

    pub fn contains(&self, path: &str) -> bool {
        self.set.contains(path)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &str> {
        let indices = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        indices.iter().map(|&index| self.paths[index].as_str())
    }

    /// The file at `written`, or else every file whose path ends with it.
    pub fn matching(&self, written: &str) -> Vec<&str> {
        let written = written.trim_start_matches("./");
        let mut found = Vec::new();
        for path in self.named(name(written)) {
            if path == written {
                return vec![path];
            }
            if ends_with(path, written) {
                found.push(path);
            }
        }
        found
    }

    /// The files of a folder itself, without those of the folders in it.
    pub fn directly_in(&self, folder: &str) -> Vec<&str> {
        let name_start = if folder.is_empty() {
            0
        } else {
            folder.len() + 1
        };
        let (mut own, mut rest) = (Vec::new(), self.under(folder));
        while let Some(path) = rest.first() {
            if let Some(slash) = path[name_start..].find('/') {
                let inner = &path[..=name_start + slash];
                rest = &rest[rest.partition_point(|it| it.starts_with(inner))..];
            } else {
                own.push(path.as_str());
                rest = &rest[1..];
            }
        }
        own
    }

    /// The files under a folder.
    pub fn under(&self, folder: &str) -> &[String] {
        &self.paths[places_under(folder, &self.paths, |it| it)]
    }
}

/// The places of the files under a folder, among `files` that are sorted by path.
pub fn places_under<T>(folder: &str, files: &[T], path_of: impl Fn(&T) -> &str) -> Range<usize> {
    if folder.is_empty() {
        return 0..files.len();
    }
    let prefix = format!("{folder}/");
    let start = files.partition_point(|it| path_of(it) < prefix.as_str());
    start..start + files[start..].partition_point(|it| path_of(it).starts_with(&prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_s_own_files_are_listed_between_and_after_its_folders() {
        let paths = [
            "a/b.go",
            "a/b/c/d.go",
            "a/b/e.go",
            "a/b0.go",
            "a/z/f.go",
            "ab/g.go",
            "h.go",
        ];
        let index = FileIndex::new(paths.map(str::to_owned).into());
        assert_eq!(index.directly_in("a"), ["a/b.go", "a/b0.go"]);
        assert_eq!(index.directly_in(""), ["h.go"]);
    }
}
