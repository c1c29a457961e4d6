//! Evidence for one of several files that a short path fits.

use rustc_hash::FxHashSet;

use super::{Reading, Reason};
use crate::config::Scope;
use crate::repo::paths;
use crate::spec::Citation;
use crate::text::pattern;
use crate::text::words::has_word;
use crate::track::content::Snippet;
use crate::track::file::namesakes::Namesake;

/// Whether the document somewhere writes enough of the path to tell the file from its namesakes.
pub fn spelled_out(document: &str, file: &Namesake) -> Option<Reading> {
    let ending = file.own_ending.as_ref()?;
    let is_name_char = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    memchr::memmem::find_iter(document.as_bytes(), ending)
        .find(|&start| !document[..start].ends_with(is_name_char))?;
    Some(Reading::new(Reason::SpelledOut, 4.0))
}

/// Whether the words around the citation name a folder that none of the file's namesakes is in.
pub fn folder_named(citation: &Citation, file: &Namesake) -> Option<Reading> {
    for folder in &file.own_folders {
        if has_word(&citation.context, &folder.to_lowercase())
            && !has_word(&citation.file.path, folder)
        {
            return Some(Reading::new(Reason::FolderNamed(folder.clone()), 2.5));
        }
    }
    None
}

/// A comment in code tends to mean the file beside its own.
pub fn same_folder(doc: &str, path: &str) -> Option<Reading> {
    if Scope::is_markdown(doc) || paths::folder(doc) != paths::folder(path) {
        return None;
    }
    Some(Reading::new(Reason::SameFolder, 3.0))
}

/// Whether the name beside the citation is anywhere in the file.
pub fn has_name(citation: &Citation, file: &Snippet) -> Option<Reading> {
    let name = citation.name.as_ref()?;
    if !has_word(file.version.text.as_str(), name) {
        return None;
    }
    Some(Reading::new(Reason::NameInFile(name.clone()), 3.0))
}

/// For a file that is gone today: whether it was a build's output, or a copy of one that is left.
/// `survivors` has the IDs that the versions of those had.
pub fn deleted_copy(deleted: &Snippet, survivors: &FxHashSet<u64>) -> Option<Reading> {
    let is_built = pattern!(r"(^|/)(build|dist|out|target)/").is_match(&deleted.path);
    if survivors.is_empty() || !(is_built || survivors.contains(&deleted.version.id())) {
        return None;
    }
    Some(Reading::new(Reason::DeletedCopy, -6.0))
}

#[cfg(test)]
mod tests {
    use super::super::samples::{CLIENT, cite};
    use super::*;
    use crate::track::file::namesakes::Namesakes;

    fn namesakes() -> Vec<Namesake> {
        Namesakes::new(&[("src/api/util.py", None), ("src/cli/util.py", None)]).files
    }

    #[test]
    fn a_path_is_spelled_out_by_enough_of_its_folders() {
        let all = namesakes();
        assert!(spelled_out("See api/util.py.", &all[0]).is_some());
        assert_eq!(spelled_out("See api/util.py.", &all[1]), None);
        assert_eq!(spelled_out("See webapi/util.py.", &all[0]), None);
    }

    #[test]
    fn a_folder_counts_if_the_sentence_names_it_or_the_comment_is_in_it() {
        let all = namesakes();
        let (citation, _) = cite("In src, the CLI trims it at util.py:3.", CLIENT);
        assert_eq!(folder_named(&citation, &all[0]), None);
        assert!(folder_named(&citation, &all[1]).is_some());
        assert!(same_folder("src/api/main.py", &all[0].path).is_some());
        assert_eq!(same_folder("src/api/main.py", &all[1].path), None);
        assert_eq!(same_folder("src/api/README.md", &all[0].path), None);
    }

    #[test]
    fn a_name_counts_anywhere_in_the_file() {
        let (citation, file) = cite("`logout` (`a.rs:1`)", CLIENT);
        assert!(has_name(&citation, &file).is_some());
        let (citation, file) = cite("`log` (`a.rs:1`)", CLIENT);
        assert_eq!(has_name(&citation, &file), None);
    }

    #[test]
    fn a_deleted_file_is_discounted_only_if_it_was_a_copy() {
        let (_, source) = cite("src/a.rs:1", CLIENT);
        let survivors = FxHashSet::from_iter([source.version.id()]);
        let is_copy = |path, text| deleted_copy(&cite(path, text).1, &survivors).is_some();
        assert!(is_copy("old/a.rs:1", CLIENT));
        assert!(is_copy("build/lib/a.rs:1", "older"));
        assert!(!is_copy("old/a.rs:1", "other code"));
    }
}
